use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use cpnet_core::{Fraction, Profile};
use cpnet_formats::{Dataset, Format, Model, Observations};
use cpnet_learn::{Learned, Observation, cross_validate, learn, learn_agents};
use serde_json::json;

use super::interim as input;
use super::interim::{Limits, Seed, usage};
use super::interim::{Output, Status, counted, spinner};
use super::report::{Compared, support_json, write_agreements, write_net};
use super::{MaxParents, by_agent, load_data};

/// The rows of a net, and the agents, that are shown without --all.
const ROWS_SHOWN: usize = 40;
const AGENTS_SHOWN: usize = 5;

/// Learn a net from compared pairs or from choices
///
/// With an `agent` column, each agent gets a net, and all follow one order of the variables, so
/// that `cpnet vote` takes the result.
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet learn testdata/learning/trip-pairs.csv -o learned.csv")]
pub struct Args {
    /// A table of pairs, a .dat file, or a table of choices
    data: PathBuf,
    /// The file to write the net or the profile to
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    parents: MaxParents,
    /// A table of variables and values, or any net [default: those that the data names]
    #[arg(long, value_name = "FILE")]
    variables: Option<PathBuf>,
    /// Also test the learning on rows that it has not seen, in this many folds
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// Show every row of every net
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    limits: Limits,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Status> {
        let inputs: Vec<_> = [&self.data].into_iter().chain(&self.variables).collect();
        input::keep_inputs(&self.output, &inputs)?;
        Format::of(&self.output)?;
        let about = self
            .variables
            .as_ref()
            .map(|path| input::load(&[path]))
            .transpose()?;
        let dataset = load_data(&self.data, about.as_ref())?;

        let waiting = spinner("learning");
        let (held_out, learned) = match &dataset.observations {
            Observations::Pairs(rows) => {
                (self.validate(&dataset, rows)?, self.learn(&dataset, rows))
            }
            Observations::Choices(rows) => {
                (self.validate(&dataset, rows)?, self.learn(&dataset, rows))
            }
        };
        let learned = learned.with_context(|| self.data.display().to_string())?;
        drop(waiting);
        let model = model(&dataset, &learned)?;
        if out.json {
            cpnet_formats::write(&self.output, &model)?;
            self.write_json(out, &dataset, &learned, held_out.as_ref())?;
        } else {
            self.write_text(out, &dataset, &learned)?;
            if held_out.is_some() {
                write_agreements(out, held_out.as_slice())?;
            }
            input::save(out, &self.output, &model)?;
        }
        Ok(Status::open_if(
            held_out.is_some_and(|found| found.has_unknown()),
        ))
    }

    /// One net, or one for each agent.
    fn learn(&self, dataset: &Dataset, rows: &[impl Observation]) -> Result<Vec<Learned>> {
        let (variables, most) = (&dataset.variables, self.parents.max_parents);
        let learned = match &dataset.agents {
            None => vec![learn(variables, rows, most)?],
            Some(agents) => learn_agents(variables, &by_agent(rows, agents), most)?,
        };
        ensure!(
            totals(&learned)[0] > 0,
            "no row says anything about a preference"
        );
        Ok(learned)
    }

    fn validate(&self, dataset: &Dataset, rows: &[impl Observation]) -> Result<Option<Compared>> {
        let Some(folds) = self.folds else {
            return Ok(None);
        };
        if dataset.agents.is_some() {
            bail!(usage(
                "--folds takes the rows of one agent, without an `agent` column".to_owned()
            ));
        }
        let found = cross_validate(
            &dataset.variables,
            rows,
            self.parents.max_parents,
            folds,
            self.seed.seed,
            self.limits.budget(),
        )?;
        Ok(Some(Compared {
            label: "held-out rows".to_owned(),
            net: found.learned,
            baseline: found.baseline,
        }))
    }

    fn write_json(
        &self,
        out: &mut Output,
        dataset: &Dataset,
        learned: &[Learned],
        held_out: Option<&Compared>,
    ) -> Result<()> {
        let counts = |learned: &[Learned]| {
            let [used, unused, repeated] = totals(learned);
            json!({"rows_used": used, "rows_unused": unused, "rows_repeated": repeated})
        };
        let details = |one: &Learned| {
            let mut object = counts(std::slice::from_ref(one));
            object["edges"] = json!(one.net.graph().edge_count());
            object["support"] = support_json(&one.net, &one.support);
            object
        };
        let mut object = match &dataset.agents {
            None => details(&learned[0]),
            Some(agents) => {
                let mut object = counts(learned);
                object["agents"] = agents
                    .names
                    .iter()
                    .zip(learned.iter().map(details))
                    .collect();
                object
            }
        };
        object["file"] = json!(self.output.to_string_lossy());
        if let Some(found) = held_out {
            object["held_out"] = found.json();
        }
        Ok(out.object(&object)?)
    }

    fn write_text(&self, out: &mut Output, dataset: &Dataset, learned: &[Learned]) -> Result<()> {
        let [used, unused, repeated] = totals(learned);
        let kind = match dataset.observations {
            Observations::Pairs(_) => "pair",
            Observations::Choices(_) => "choice",
        };
        let why = if unused > 0 {
            ", whose two outcomes are the same"
        } else {
            ""
        };
        writeln!(
            out,
            "Used {} ({repeated} repeated); {unused} unused{why}.",
            counted(used, kind)
        )?;
        let [rows, agents] =
            [ROWS_SHOWN, AGENTS_SHOWN].map(|most| if self.all { usize::MAX } else { most });
        for (at, one) in learned.iter().enumerate().take(agents) {
            if let Some(agents) = &dataset.agents {
                writeln!(
                    out,
                    "{}, from {}:",
                    agents.names[at],
                    counted(one.rows_used, kind)
                )?;
            }
            write_net(out, &one.net, Some(&one.support), rows)?;
        }
        if learned.len() > agents {
            writeln!(
                out,
                "… and {} (--all shows them)",
                counted(learned.len() - agents, "more agent")
            )?;
        }
        Ok(())
    }
}

/// The rows that were used, unused and repeated.
fn totals(learned: &[Learned]) -> [usize; 3] {
    learned
        .iter()
        .fold([0; 3], |[used, unused, repeated], one| {
            [
                used + one.rows_used,
                unused + one.rows_unused,
                repeated + one.rows_repeated,
            ]
        })
}

fn model(dataset: &Dataset, learned: &[Learned]) -> Result<Model> {
    let Some(agents) = &dataset.agents else {
        return Ok(Model::CpNet(learned[0].net.clone()));
    };
    let mut profile = Profile::builder(dataset.variables.clone());
    for (name, one) in agents.names.iter().zip(learned) {
        profile.add(name, Fraction::ONE, &one.net)?;
    }
    Ok(Model::Profile(profile.build()?))
}
