//! `draw`: a model as a picture.

use cpnet_core::Budget;
use cpnet_dominance::Answer;
use cpnet_formats::Picture;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Model, Result, Values};

/// The options of [`Model::draw`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DrawRequest {
    /// Draw a CP-net's outcomes and the improving flips between them
    #[cfg_attr(feature = "clap", arg(long))]
    pub outcomes: bool,
    /// Draw the outcomes, with the flips marked that improve WORSE into BETTER
    #[cfg_attr(feature = "clap", arg(long, num_args = 2, value_names = ["BETTER", "WORSE"], action = clap::ArgAction::Set))]
    pub flips: Vec<Values>,
}

impl Model {
    /// The model's graph with its tables, or the graph of a small net's outcomes.
    pub fn draw(&self, request: &DrawRequest) -> Result<Picture> {
        self.refuse_doubts()?;
        if !request.outcomes && request.flips.is_empty() {
            return Ok(Picture::of(self.preferences()));
        }
        let solver = self.solver(Budget::default());
        let solver =
            solver.ok_or_else(|| self.is_not("and only a CP-net has a graph of outcomes"))?;
        let unmarked =
            Picture::of_outcomes(solver.net(), None).map_err(|error| self.blame(error))?;
        let pair = match &request.flips[..] {
            [] => return Ok(unmarked),
            [better, worse] => self.pair(better, worse)?,
            _ => return Err(Error::new(ErrorKind::Usage, "--flips takes two outcomes")),
        };
        match solver.answer(&pair.better, &pair.worse)? {
            Answer::Yes(flips) => Ok(Picture::of_steps(
                solver.net(),
                Some((&pair.worse, &flips)),
            )?),
            Answer::No(reason) => {
                let message = format!(
                    "there are no flips to mark: {}",
                    reason.describe(self.variables())
                );
                Err(self.blame(Error::new(ErrorKind::Inapplicable, message)))
            }
            Answer::Unknown(cause) => Err(self.blame(cause)),
        }
    }
}
