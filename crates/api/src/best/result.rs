//! A best outcome, as text and JSON.

use std::fmt;

use cpnet_core::{Assignment, Exhausted, Optimum, Outcome};
use pcpnet::Probability;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::{Model, Response, Spent};

/// One of the best outcomes, or the finding that there is none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Best {
    /// The outcome. A cyclic net may have none.
    pub outcome: Option<Assignment>,
    /// Its name in the list of alternatives.
    pub name: Option<String>,
    /// What each sum of the constraints comes to.
    pub sums: Vec<Spent>,
    /// Whether another is as good.
    pub tied: bool,
    /// In a PCP-net, the probability that it is optimal.
    pub probability: Option<Probability>,
    /// False when the search was cut short.
    pub proven: bool,
    /// The first few outcomes that are as good, where only one was asked for.
    pub rivals: Vec<Assignment>,
    /// What cut the search short before it found any.
    pub reason: Option<Exhausted>,
    /// Why there is none, where constraints or observations play a part.
    pub obstacle: Option<String>,
    /// The line of the table that it completes.
    pub line: Option<u32>,
    /// The name of each rival in the list of alternatives.
    pub(super) rival_names: Vec<Option<String>>,
}

impl Best {
    pub(super) fn none(reason: Option<Exhausted>) -> Self {
        Self {
            outcome: None,
            name: None,
            sums: Vec::new(),
            tied: false,
            probability: None,
            proven: reason.is_none(),
            rivals: Vec::new(),
            reason,
            obstacle: None,
            line: None,
            rival_names: Vec::new(),
        }
    }

    pub(super) fn prevented(obstacle: impl ToString) -> Self {
        Self {
            obstacle: Some(obstacle.to_string()),
            ..Self::none(None)
        }
    }

    pub(super) fn listed(model: &Model, outcome: &Outcome, tied: bool) -> Self {
        Self {
            outcome: Some(model.variables().named(outcome)),
            name: model.name_of(outcome),
            sums: Vec::from_iter(
                model
                    .constraints()
                    .totals(outcome)
                    .into_iter()
                    .map(Spent::from),
            ),
            tied,
            ..Self::none(None)
        }
    }

    pub(super) fn of(model: &Model, optimum: &Optimum) -> Self {
        Self {
            rivals: optimum
                .rivals
                .iter()
                .map(|rival| model.variables().named(rival))
                .collect(),
            rival_names: optimum
                .rivals
                .iter()
                .map(|rival| model.name_of(rival))
                .collect(),
            ..Self::listed(model, &optimum.outcome, optimum.is_tied())
        }
    }

    pub(super) fn with(self, probability: Probability, proven: bool) -> Self {
        Self {
            probability: Some(probability),
            proven,
            ..self
        }
    }
}

impl Response for Best {
    fn is_proven(&self) -> bool {
        self.proven
    }
}

impl Serialize for Best {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("outcome", &self.outcome)?;
        (self.name.iter()).try_for_each(|name| map.serialize_entry("name", name))?;
        if !self.sums.is_empty() {
            map.serialize_entry("sums", &self.sums)?;
        }
        map.serialize_entry("tied", &self.tied)?;
        if let Some(chance) = self.probability {
            map.serialize_entry("probability", &chance.value())?;
            map.serialize_entry("log_probability", &chance.ln())?;
        }
        map.serialize_entry("proven", &self.proven)?;
        if !self.rivals.is_empty() {
            map.serialize_entry("rivals", &self.rivals)?;
        }
        if let Some(cause) = (self.reason.map(|cause| cause.to_string())).or(self.obstacle.clone())
        {
            map.serialize_entry("reason", &cause)?;
        }
        (self.line.iter()).try_for_each(|line| map.serialize_entry("line", line))?;
        map.end()
    }
}

impl fmt::Display for Best {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = |name: &Option<String>| {
            name.iter()
                .map(|name| format!("{name}: "))
                .collect::<String>()
        };
        (self.line.iter()).try_for_each(|line| write!(f, "line {line}: "))?;
        match (&self.outcome, self.reason) {
            (Some(outcome), _) => write!(f, "{}{outcome}", label(&self.name))?,
            (None, Some(cause)) => return write!(f, "Unknown: {cause}."),
            (None, None) => {
                let obstacle = self
                    .obstacle
                    .as_deref()
                    .unwrap_or("a flip improves every one");
                return write!(f, "There is no best outcome: {obstacle}.");
            }
        }
        let remarks = [
            (self.probability).map(|chance| format!("optimal with probability {chance}")),
            (!self.proven).then(|| "best found, not proven".to_owned()),
            (self.tied && (self.rivals.is_empty() || self.line.is_some()))
                .then(|| "tied".to_owned()),
        ];
        let remarks = Vec::from_iter(remarks.into_iter().flatten());
        if !remarks.is_empty() {
            write!(f, "  ({})", remarks.join("; "))?;
        }
        if self.line.is_some() {
            return Ok(());
        }
        (self.sums.iter()).try_for_each(|total| write!(f, "\n  {}", total.describe()))?;
        for (rival, name) in self.rivals.iter().zip(&self.rival_names) {
            write!(f, "\n  tied with {}{rival}", label(name))?;
        }
        if self.rivals.len() == Optimum::RIVALS {
            f.write_str("\n  and perhaps more, which --all lists")?;
        }
        Ok(())
    }
}
