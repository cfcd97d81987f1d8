use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cpnet_api::cpnet_core::prose::counted;
use cpnet_api::{Format, GenerateRequest, ModelKind, QueriesRequest, Size};
use rayon::prelude::*;
use serde_json::json;

use crate::console::{Console, Waiting};
use crate::files::{Nothing, Saved, is_standard, keep_inputs, usage};

/// Draw random nets, profiles or queries, or count the nets of a size
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet generate net --variables 20 --max-parents 3 -o net.xml")]
pub struct Generate {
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
struct Models {
    #[command(flatten)]
    request: GenerateRequest,
    /// Draw this many into the folder OUT, in RON or the --format
    #[arg(long, value_name = "C")]
    count: Option<NonZeroUsize>,
    /// The file to write, or with --count the folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

#[derive(clap::Args)]
struct Queries {
    /// The model that the queries are about
    file: PathBuf,
    #[command(flatten)]
    request: QueriesRequest,
    /// The file to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Generate {
    pub fn run(self, console: &mut Console) -> Result<()> {
        match self.what {
            What::Net(models) => models.write(ModelKind::Net, "net", console),
            What::PcpNet(models) => models.write(ModelKind::PcpNet, "pcp-net", console),
            What::Profile { agents, models } => {
                models.write(ModelKind::Profile(agents), "profile", console)
            }
            What::Queries(queries) => queries.write(console),
            What::Count(size) if console.json => {
                Ok(console.object(&json!({"count": size.count()?.to_string()}))?)
            }
            What::Count(size) => Ok(writeln!(console, "{}", size.count()?)?),
        }
    }
}

impl Models {
    fn write(&self, kind: ModelKind, stem: &str, console: &mut Console) -> Result<()> {
        let (models, folder) = (self.request.models(kind)?, &self.output);
        let Some(count) = self.count.map(NonZeroUsize::get) else {
            return console.save(&self.output, &models.get(0)?, Nothing {});
        };
        ensure!(
            !is_standard(folder),
            usage("--count writes a folder, so OUT cannot be -")
        );
        let format: Format =
            (console.formats.format.as_deref().unwrap_or("ron").parse()).map_err(usage)?;
        std::fs::create_dir_all(folder)
            .with_context(|| format!("{}: cannot make the folder", folder.display()))?;
        let (waiting, width) = (
            Waiting::new("drawing"),
            (count - 1).to_string().len().max(4),
        );
        let write = |number| {
            models
                .get(number)?
                .save(folder.join(format!("{stem}-{number:0width$}.{format}")))?;
            waiting.count(count);
            anyhow::Ok(())
        };
        (0..count as u64).into_par_iter().try_for_each(write)?;
        drop(waiting);
        let words = format!("Wrote {} to", counted(count, "file"));
        Ok(console.show(&Saved::new(folder, words, json!({"count": count})))?)
    }
}

impl Queries {
    fn write(&self, console: &mut Console) -> Result<()> {
        keep_inputs(&self.output, &[&self.file])?;
        let queries = console.load(&[&self.file])?.queries(&self.request)?;
        match console.piped(&self.output)? {
            Some(format) => {
                console.pipe(|out| queries.write(out, format.parse().map_err(usage)?))?
            }
            None => queries.save(&self.output)?,
        }
        let words = format!("Wrote {} to", counted(queries.len(), "pair"));
        Ok(console.show(&Saved::new(
            &self.output,
            words,
            json!({"count": queries.len()}),
        ))?)
    }
}
