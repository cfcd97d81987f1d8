use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use cpnet_core::rng;
use cpnet_formats::Model;
use cpnet_generate::{Generator, QueryKind, Shape, Spec, count_nets, query, random_pair};
use rayon::prelude::*;
use serde_json::json;

use crate::input;
use crate::options::{Seed, Usage};
use crate::output::{Output, Status, counted, progress};

/// The most values in the queries of one file, which would pass the limit on a file's size.
const MOST_QUERY_VALUES: usize = 1 << 27;

/// Draw random nets, profiles or queries, or count the nets of a size
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet generate net --variables 20 --max-parents 3 -o net.xml")]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// A random CP-net
    #[command(
        after_help = "Example: cpnet generate net --variables 20 --max-parents 3 --shape uniform --count 5 --format xml -o nets"
    )]
    Net(Models),
    /// A random PCP-net
    #[command(
        after_help = "Example: cpnet generate pcp-net --variables 30 --max-parents 3 --shape polytree -o tree.ron"
    )]
    PcpNet(Models),
    /// A random O-legal profile
    #[command(
        after_help = "Example: cpnet generate profile --variables 10 --max-parents 2 --agents 21 -o profile.csv"
    )]
    Profile {
        /// The number of agents
        #[arg(long, value_name = "M", default_value = "20")]
        agents: NonZeroUsize,
        #[command(flatten)]
        models: Models,
    },
    /// Dominance queries about a model
    #[command(
        after_help = "Example: cpnet generate queries testdata/dinner.csv --count 10 --kind planted -o queries.csv"
    )]
    Queries(Queries),
    /// The number of acyclic CP-nets with complete tables in which every parent matters
    #[command(after_help = "Example: cpnet generate count --variables 10 --max-parents 2")]
    Count(Size),
}

#[derive(clap::Args)]
struct Size {
    /// The number of variables
    #[arg(long, value_name = "N")]
    variables: usize,
    /// The most parents of a variable
    #[arg(long, value_name = "K")]
    max_parents: usize,
    /// The number of values of each variable
    #[arg(long, value_name = "D", default_value_t = 2)]
    values: usize,
}

#[derive(clap::Args)]
struct Models {
    #[command(flatten)]
    size: Size,
    /// How the graph is drawn
    #[arg(long, value_enum, default_value = "paper")]
    shape: ShapeName,
    /// Draw exactly this many edges, in place of a shape
    #[arg(long, value_name = "E", conflicts_with = "shape")]
    edges: Option<usize>,
    /// Draw this many, into the folder OUT
    #[arg(long, value_name = "C")]
    count: Option<NonZeroUsize>,
    /// The extension of the files in the folder
    #[arg(long, requires = "count", default_value = "ron", value_parser = ["ron", "json", "csv", "tsv", "xml"])]
    format: String,
    /// The file to write, or with --count the folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    seed: Seed,
}

#[derive(Clone, Copy, ValueEnum)]
enum ShapeName {
    /// Every net in which each parent matters is equally likely
    Uniform,
    /// Each variable draws a number of parents, and then the parents
    Paper,
    /// As paper, without undirected cycles
    Polytree,
    /// Each variable has exactly K parents, where so many come before it
    Exact,
    /// Each variable depends on the K variables just before it
    Chain,
}

#[derive(clap::Args)]
struct Queries {
    /// The model that the queries are about
    file: PathBuf,
    /// The number of queries
    #[arg(long, value_name = "C")]
    count: NonZeroUsize,
    /// How a query is drawn
    #[arg(long, value_enum, default_value = "random")]
    kind: KindName,
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    seed: Seed,
}

#[derive(Clone, Copy, ValueEnum)]
enum KindName {
    /// Two random outcomes
    Random,
    /// The ends of a random improving walk in a CP-net, so the answer is yes
    Planted,
    /// A planted query with one value changed
    Near,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Status> {
        match self.what {
            What::Net(models) => models.write("net", out, |from, seed, at| {
                from.net(&mut rng(seed, at)).map(Model::CpNet)
            })?,
            What::PcpNet(models) => {
                models.write("pcp-net", out, |from, seed, at| {
                    from.pcp_net(&mut rng(seed, at)).map(Model::PcpNet)
                })?;
            }
            What::Profile { agents, models } => {
                models.write("profile", out, |from, seed, at| {
                    from.profile(agents.get(), &mut rng(seed, at))
                        .map(Model::Profile)
                })?
            }
            What::Queries(queries) => queries.write(out)?,
            What::Count(size) => {
                let count = count_nets(size.variables, size.max_parents, size.values)?.to_string();
                if out.json {
                    out.object(&json!({"count": count}))?
                } else {
                    writeln!(out, "{count}")?
                }
            }
        }
        Ok(Status::Done)
    }
}

impl Models {
    fn write(
        &self,
        stem: &str,
        out: &mut Output,
        draw: impl Fn(&Generator, u64, u64) -> Result<Model, cpnet_generate::Error> + Sync,
    ) -> Result<()> {
        let shape = self.edges.map(Shape::Edges).unwrap_or(match self.shape {
            ShapeName::Uniform => Shape::Uniform,
            ShapeName::Paper => Shape::Paper,
            ShapeName::Polytree => Shape::Polytree,
            ShapeName::Exact => Shape::Exact,
            ShapeName::Chain => Shape::Window(self.size.max_parents),
        });
        let Size {
            variables,
            max_parents,
            values,
        } = self.size;
        let generator = Generator::new(Spec {
            variables,
            max_parents,
            values,
            shape,
        })?;
        let draw = |trial: usize| draw(&generator, self.seed.seed, trial as u64);
        let Some(count) = self.count.map(NonZeroUsize::get) else {
            return input::save(out, &self.output, &draw(0)?);
        };

        let folder = self.output.display();
        std::fs::create_dir_all(&self.output)
            .with_context(|| format!("{folder}: cannot make the folder"))?;
        let (bar, width) = (
            progress(count, "drawing"),
            (count - 1).to_string().len().max(4),
        );
        (0..count).into_par_iter().try_for_each(|trial| {
            let name = format!("{stem}-{trial:0width$}.{}", self.format);
            cpnet_formats::write(self.output.join(name), &draw(trial)?)?;
            bar.inc(1);
            anyhow::Ok(())
        })?;
        drop(bar);
        wrote(out, count, &counted(count, "file"), &self.output)
    }
}

impl Queries {
    fn write(&self, out: &mut Output) -> Result<()> {
        input::keep_inputs(&self.output, &[&self.file])?;
        let model = input::load(&[&self.file])?.model;
        let (variables, count) = (model.variables(), self.count.get());
        if count.saturating_mul(2 * variables.len()) > MOST_QUERY_VALUES {
            bail!(
                "the queries would hold more than {MOST_QUERY_VALUES} values, which is the limit"
            );
        }
        let walk = match (self.kind, &model) {
            (KindName::Random, _) => None,
            (KindName::Planted, Model::CpNet(net)) => Some((net, QueryKind::Planted)),
            (KindName::Near, Model::CpNet(net)) => Some((net, QueryKind::Near)),
            _ => bail!(Usage("planted and near queries need a CP-net".to_owned())),
        };
        let pairs = (0..count as u64).into_par_iter().map(|trial| {
            let rng = &mut rng(self.seed.seed, trial);
            match walk {
                Some((net, kind)) => query(net, kind, rng),
                None => random_pair(variables, rng),
            }
        });
        let pairs: Vec<_> = pairs
            .collect::<Result<_, _>>()
            .with_context(|| self.file.display().to_string())?;
        let net_file = self.file.file_name().unwrap_or_default().to_string_lossy();
        cpnet_formats::write_pairs(&self.output, variables, &pairs, &net_file)?;
        wrote(out, count, &counted(count, "pair"), &self.output)
    }
}

fn wrote(out: &mut Output, count: usize, what: &str, path: &std::path::Path) -> Result<()> {
    if out.json {
        return Ok(out.object(&json!({"file": path.to_string_lossy(), "count": count}))?);
    }
    Ok(writeln!(out, "Wrote {what} to {}.", path.display())?)
}
