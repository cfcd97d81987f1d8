//! The commands that find and compare outcomes.

use std::path::PathBuf;

use anyhow::Result;
use cpnet_api::{BestRequest, DominatesRequest, Values};

use crate::console::{Console, Waiting, note};
use crate::files::ConstraintFiles;

/// Find the best outcome of a CP-net or a PCP-net
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet best testdata/dinner.csv --given main=meat --top 3")]
pub struct Best {
    /// A CP-net or a PCP-net
    file: PathBuf,
    #[command(flatten)]
    constraints: ConstraintFiles,
    /// Fill in the empty cells in each row of this table of choices
    #[arg(long, value_name = "TABLE")]
    complete: Option<PathBuf>,
    #[command(flatten)]
    request: BestRequest,
}

impl Best {
    pub fn run(mut self, console: &mut Console) -> Result<()> {
        let model = console.load_within(&[&self.file], &self.constraints)?;
        if let Some(path) = &self.complete {
            let partials = model.read_partials(console.source(path)?)?;
            partials.notes().iter().for_each(note);
            let waiting = Waiting::on(&mut self.request.limits, "completing");
            return console.show_each(model.complete(&partials, &self.request)?, &waiting, false);
        }
        let waiting = Waiting::on(&mut self.request.limits, "searching");
        console.show_each(model.best(&self.request)?, &waiting, false)
    }
}

/// Say whether, for how many, or how probably one outcome is preferred to another
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet dominates testdata/dinner.csv \
    main=fish,wine=red,dessert=cheese main=meat,wine=white,dessert=cake --explain")]
pub struct Dominates {
    /// A CP-net, a PCP-net or a profile
    file: PathBuf,
    /// The outcome that may be preferred: a=x,b=y
    #[arg(
        required_unless_present = "queries",
        conflicts_with = "queries",
        requires = "worse"
    )]
    better: Option<Values>,
    /// The other outcome
    worse: Option<Values>,
    /// Answer every pair in this file, in order
    #[arg(long, value_name = "PAIRS")]
    queries: Option<PathBuf>,
    #[command(flatten)]
    request: DominatesRequest,
}

impl Dominates {
    pub fn run(self, console: &mut Console) -> Result<()> {
        let (model, mut request) = (console.load(&[&self.file])?, self.request);
        request.notes(&model).iter().for_each(note);
        if let Some((better, worse)) = self.better.zip(self.worse) {
            request.reverse |= !console.json;
            let waiting = Waiting::on(&mut request.limits, "answering");
            return Ok(console.show(&waiting.until(model.dominates(better, worse, &request))?)?);
        }
        let queries = model.read_queries(console.source(&self.queries.unwrap_or_default())?)?;
        queries.notes().iter().for_each(note);
        let waiting = Waiting::on(&mut request.limits, "answering");
        console.show_each(model.answer_queries(&queries, &request)?, &waiting, true)
    }
}
