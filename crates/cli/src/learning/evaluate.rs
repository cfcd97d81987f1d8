use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cpnet_core::{CpNet, Order, Table, Variable, Variables};
use cpnet_formats::{Dataset, Document, Model, Observations};
use cpnet_learn::{
    Evaluation, Measure, Observation, agreement, agreement_on, learn, no_edges, restate,
};
use itertools::Itertools;
use serde_json::json;

use super::interim as input;
use super::interim::{Limits, Seed};
use super::interim::{Output, Status, note, spinner};
use super::report::{Compared, write_agreements};
use super::{by_agent, load_data, load_net};

/// Measure how far a net agrees with another net, or with data
///
/// Beside each figure stands that of a net without edges, which is fitted to the target or to the
/// data itself.
#[derive(clap::Args)]
#[command(
    after_help = "Example: cpnet evaluate testdata/learning/trip.csv --on testdata/learning/trip-pairs.csv",
    group = clap::ArgGroup::new("reference").required(true).args(["against", "on"]),
)]
pub struct Args {
    /// A CP-net; or with --on, a profile that has the data's agents
    net: PathBuf,
    /// The CP-net that it should be
    #[arg(long, value_name = "NET")]
    against: Option<PathBuf>,
    /// A table of pairs, a .dat file, or a table of choices
    #[arg(long, value_name = "DATA")]
    on: Option<PathBuf>,
    /// The pairs to draw when the nets are too large to compare on all
    #[arg(long, value_name = "N", default_value = "10000")]
    samples: NonZeroUsize,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    limits: Limits,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Status> {
        let rows = match (&self.against, &self.on) {
            (Some(target), _) => self.against(out, target)?,
            (_, Some(data)) => self.on(out, data)?,
            _ => unreachable!("one of the two is required"),
        };
        if !out.json {
            write_agreements(out, &rows)?;
        }
        Ok(Status::open_if(rows.iter().any(Compared::has_unknown)))
    }

    fn against(&self, out: &mut Output, path: &Path) -> Result<Vec<Compared>> {
        let (net, target) = (load_net(&self.net)?, load_net(path)?);
        let net = restate(&net, target.variables()).with_context(|| self.mismatch(path))?;
        let evaluation = Evaluation::default()
            .with_samples(self.samples.get())
            .with_seed(self.seed.seed)
            .with_budget(self.limits.budget());
        let (baseline, _waiting) = (no_edges(&target), spinner("comparing"));
        let compare = |(label, measure): (&str, Measure)| -> Result<Compared> {
            let [net, baseline] =
                [&net, &baseline].map(|net| agreement(net, &target, measure, &evaluation));
            Ok(Compared {
                label: label.to_owned(),
                net: net?,
                baseline: baseline?,
            })
        };
        let measures = [
            ("pairs that the target orders", Measure::Ordered),
            ("all pairs", Measure::AllPairs),
            ("swaps", Measure::Swaps),
        ];
        let rows: Vec<Compared> = measures.into_iter().map(compare).try_collect()?;
        if out.json {
            let mut object = rows[0].json();
            (object["all_pairs"], object["swaps"]) = (rows[1].json(), rows[2].json());
            out.object(&object)?;
        }
        Ok(rows)
    }

    fn on(&self, out: &mut Output, path: &Path) -> Result<Vec<Compared>> {
        let document = input::load(&[&self.net])?;
        let dataset = load_data(path, Some(&document))
            .or_else(|error| with_new_values(path, &document).ok_or(error))?;
        let _waiting = spinner("comparing");
        let (model, mismatch) = (&document.model, || self.mismatch(path));
        let rows = match &dataset.observations {
            Observations::Pairs(rows) => self.on_rows(model, &dataset, rows, "pairs", mismatch),
            Observations::Choices(rows) => {
                self.on_rows(model, &dataset, rows, "chosen values", mismatch)
            }
        }?;
        for row in if out.json { &rows[..] } else { &[] } {
            let mut object = row.json();
            if matches!(document.model, Model::Profile(_)) {
                object["agent"] = json!(row.label);
            }
            out.object(&object)?;
        }
        Ok(rows)
    }

    /// A net's agreement with the rows, or that of each agent's net with its own.
    fn on_rows<O: Observation>(
        &self,
        model: &Model,
        dataset: &Dataset,
        rows: &[O],
        label: &str,
        mismatch: impl Fn() -> String,
    ) -> Result<Vec<Compared>> {
        let compare = |label: &str, net: &CpNet, rows: &[O]| -> Result<Compared> {
            let net = restate(net, &dataset.variables).with_context(&mismatch)?;
            let baseline =
                learn(&dataset.variables, rows, 0).context("in the net without edges")?;
            Ok(Compared {
                label: label.to_owned(),
                net: agreement_on(&net, rows, self.limits.budget())?,
                baseline: agreement_on(&baseline.net, rows, self.limits.budget())?,
            })
        };
        match (model, &dataset.agents) {
            (Model::CpNet(net), _) => Ok(vec![compare(label, net, rows)?]),
            (Model::Profile(profile), Some(agents)) => {
                let known: HashMap<_, _> = profile
                    .agents()
                    .map(|agent| (profile.name(agent), agent))
                    .collect();
                let of_agent = |(name, rows): (&String, Vec<O>)| {
                    let missing = || format!("{}: there is no agent `{name}`", self.net.display());
                    let agent = *known.get(name.as_str()).with_context(missing)?;
                    compare(name, &profile.net(agent), &rows)
                };
                agents
                    .names
                    .iter()
                    .zip(by_agent(rows, agents))
                    .map(of_agent)
                    .collect()
            }
            (other, _) => bail!(
                "{}: it holds {}; a CP-net is needed, or a profile and data with an `agent` column",
                self.net.display(),
                input::describe(other)
            ),
        }
    }

    fn mismatch(&self, other: &Path) -> String {
        format!("{} does not match {}", self.net.display(), other.display())
    }
}

/// The data over the model's variables and any further values that it gives them, as data often
/// does that was held out from learning.
fn with_new_values(path: &Path, document: &Document) -> Option<Dataset> {
    let (known, found) = (
        document.model.variables(),
        cpnet_formats::read_dataset(path, None).ok()?.variables,
    );
    let mut new = Vec::new();
    let widened = known.vars().map(|var| {
        let Variable { name, values } = &known[var];
        let further = found[found.var(name).ok()?]
            .values
            .iter()
            .filter(|value| !values.contains(value));
        new.extend(further.clone().map(|value| format!("{name}={value}")));
        Some(Variable::new(name, values.iter().chain(further)))
    });
    let variables = Variables::new(widened.collect::<Option<Vec<_>>>()?).ok()?;
    let blank = vec![Table::unconditional(Order::EMPTY); variables.len()];
    let mut widened = document.clone();
    widened.model = Model::CpNet(CpNet::new(variables, blank).ok()?);
    let dataset = load_data(path, Some(&widened)).ok()?;
    note(format!(
        "the net says nothing of these values in the data: {}",
        new.join(", ")
    ));
    Some(dataset)
}
