//! Look-alike names. A vote is counted both ways, and any other use refuses them.

use cpnet_core::Outcome;
use cpnet_voting::{Decision, Election};

use crate::{Model, Result, VoteRequest};

impl Model {
    /// Refuses names that are likely slips, where no decision can show that they do no harm.
    pub(crate) fn refuse_doubts(&self) -> Result<()> {
        Ok(self.document().doubts.refuse()?)
    }

    /// The decision with the names as typed, unless merging look-alike ones gives another.
    pub(crate) fn decide(&self, request: &VoteRequest) -> Result<(Election<'_>, Decision)> {
        let profile = self
            .preferences()
            .as_profile()
            .map_or_else(|| self.group(), Ok)?;
        let (election, typed) = self.decide_for(profile, request)?;
        let describe = |decision: &Decision| match decision.winners.first() {
            Some(winner) => self.variables().describe(winner),
            None => "nothing".to_owned(),
        };
        for other in self.document().doubts.other_readings() {
            let merged = self.decide_for(&other.profile, request)?.1;
            let meant = |decision: &Decision| -> Option<Outcome> {
                let values = decision.winners.first()?.into_iter();
                Some(
                    values
                        .map(|(var, value)| other.meaning(var, value))
                        .collect(),
                )
            };
            if meant(&typed) != meant(&merged) {
                let (typed, merged) = (describe(&typed), describe(&merged));
                let reason =
                    format!("as typed, the vote gives {typed}; with these names merged, {merged}");
                return Err(other.refusal(&reason).into());
            }
        }
        Ok((election, typed))
    }
}
