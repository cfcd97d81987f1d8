use crate::Outcome;

/// Some alternatives that were on offer together, and which of them were taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ChoiceSet {
    /// What was taken: usually one alternative.
    pub chosen: Vec<Outcome>,
    /// The other alternatives.
    pub rejected: Vec<Outcome>,
}

impl ChoiceSet {
    /// Each chosen alternative with each rejected one that differs from it.
    pub fn pairs(&self) -> impl Iterator<Item = (&Outcome, &Outcome)> {
        let against = |chosen| self.rejected.iter().map(move |rejected| (chosen, rejected));
        self.chosen.iter().flat_map(against).filter(|(a, b)| a != b)
    }
}
