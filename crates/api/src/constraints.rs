//! A model's constraints: loading them, and what results say about them.

use std::fmt;
use std::sync::OnceLock;

use cpnet_constraints::{Constraints, Feasible};
use cpnet_core::prose::{counted, join};
use cpnet_core::{Budget, Given, Outcome, Variables};
use cpnet_formats::{Problem, Source};
use indexmap::IndexMap;
use serde::Serialize;

use crate::{Error, ErrorKind, Model, Place, Result};

/// The most lines that a message lists.
const MOST_LINES: usize = 100;

/// Constraints, with the notes on their files and their compiled form.
pub(crate) struct Restriction {
    constraints: Constraints,
    pub notes: Vec<Problem>,
    compiled: OnceLock<Feasible>,
}

impl Restriction {
    pub fn none(variables: &Variables) -> Self {
        Self::new(Constraints::none(variables), Vec::new())
    }

    fn new(constraints: Constraints, notes: Vec<Problem>) -> Self {
        let compiled = OnceLock::new();
        Self {
            constraints,
            notes,
            compiled,
        }
    }
}

/// What constraints allow.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Feasibility {
    /// The number of constraints.
    pub constraints: usize,
    /// The number of variables that only they name.
    pub hidden: usize,
    /// True, or `None` when the budget ran out.
    pub feasible: Option<bool>,
    /// Each variable's values that no feasible outcome has. `None` when the budget ran out.
    pub impossible: Option<IndexMap<String, Vec<String>>>,
}

impl Model {
    /// As [`read`](Self::read), with a table of the only alternatives there are. Its values join
    /// their variables' domains.
    pub fn read_among<'a>(
        sources: impl IntoIterator<Item = Source<'a>>,
        among: Source,
    ) -> Result<Self> {
        let mut listed = None;
        let model = Self::read_by(sources, |sources| {
            let (document, constraints) = cpnet_formats::read_among(sources, among)?;
            listed = Some(constraints);
            Ok(document)
        })?;
        listed.map_or(Ok(model.clone()), |listed| model.with_constraints(listed))
    }

    /// The same model, with the constraints in these sources added to its own. They hold for
    /// [`best`](Self::best), [`vote`](Self::vote) and [`check`](Self::check).
    pub fn read_constraints<'a>(
        &self,
        sources: impl IntoIterator<Item = Source<'a>>,
    ) -> Result<Self> {
        let (constraints, notes) = cpnet_formats::read_constraints(self.constraints(), sources)?;
        Ok(self.restricted(constraints, [&self.1.notes[..], &notes].concat()))
    }

    /// The same model, with these constraints in place of its own.
    pub fn with_constraints(&self, constraints: Constraints) -> Result<Self> {
        if constraints.variables() != self.variables() {
            return Err(cpnet_core::Error::Mismatch("the set of constraints".to_owned()).into());
        }
        Ok(self.restricted(constraints, Vec::new()))
    }

    fn restricted(&self, constraints: Constraints, notes: Vec<Problem>) -> Self {
        let mut model = self.clone();
        model.1 = Restriction::new(constraints, notes).into();
        model
    }

    /// Its constraints, which may be none.
    pub fn constraints(&self) -> &Constraints {
        &self.1.constraints
    }

    /// The feasible outcomes, which are compiled once.
    pub(crate) fn feasible(&self) -> Feasible {
        let compile = || Feasible::new(self.constraints());
        self.1.compiled.get_or_init(compile).clone()
    }

    /// Fails, with constraints that conflict, if no feasible outcome has the given values. It passes
    /// if the budget does not settle that.
    pub(crate) fn require_feasible(&self, given: &Given, budget: Budget) -> Result<()> {
        let values = Vec::from_iter(given.iter());
        if self.constraints().is_empty()
            || self.feasible().can_complete(&values, &mut budget.start()) != Ok(false)
        {
            return Ok(());
        }
        let plain = || Error::new(ErrorKind::Contradiction, "nothing is feasible");
        Err(self
            .conflict(&[(given, "--given")], budget)
            .unwrap_or_else(plain))
    }

    /// The error that shows a conflict among the constraints and the values that options fix.
    pub(crate) fn conflict(&self, fixed: &[(&Given, &str)], budget: Budget) -> Option<Error> {
        let mut all = self.constraints().clone();
        for (given, option) in fixed {
            all = all.and_given(given, option).ok()?;
        }
        let conflict = all.conflict(&[], &mut budget.start()).ok()??;
        let mut message = match conflict.len() {
            1 => "nothing is feasible, because this cannot hold:".to_owned(),
            _ => "nothing is feasible, because these cannot all hold:".to_owned(),
        };
        message.extend(lines(conflict.iter().map(|&at| all.describe(at))));
        let places = conflict
            .iter()
            .map(|&at| &all.list()[at])
            .map(|stated| Place {
                file: stated.origin.source.as_deref().map(str::to_owned),
                line: stated.origin.line,
                cell: None,
                cause: stated.rule.describe(all.all_variables()),
            });
        Some(Error::new(ErrorKind::Contradiction, message).with_places(places.collect()))
    }

    /// What the constraints allow, if there are any.
    pub(crate) fn feasibility(&self, budget: Budget) -> Result<Option<Feasibility>> {
        let (constraints, variables) = (self.constraints(), self.variables());
        if constraints.is_empty() {
            return Ok(None);
        }
        let (mut set, meter) = (self.feasible(), &mut budget.start());
        let feasible = set.can_complete(&[], meter).ok();
        if feasible == Some(false) {
            self.require_feasible(&Given::none(), budget)?;
        }
        let impossible = set.impossible(meter).ok().map(|options| {
            let mut named: IndexMap<String, Vec<String>> = IndexMap::new();
            for (var, value) in options {
                let values = named.entry(variables.name(var).to_owned()).or_default();
                values.push(variables.value_name(var, value).to_owned());
            }
            named
        });
        Ok(Some(Feasibility {
            constraints: constraints.list().len(),
            hidden: constraints.all_variables().len() - variables.len(),
            feasible,
            impossible,
        }))
    }

    /// The outcome's name in the list of alternatives. Those that are alike in all but name share it.
    pub(crate) fn name_of(&self, outcome: &Outcome) -> Option<String> {
        let names = self.constraints().names(outcome);
        (!names.is_empty()).then(|| join(names, "or"))
    }
}

/// The first of these, each indented on a new line, and how many more there are.
fn lines(all: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let more = (all.len() > MOST_LINES).then(|| format!("and {} more", all.len() - MOST_LINES));
    all.take(MOST_LINES)
        .chain(more)
        .map(|line| format!("\n  {line}"))
}

impl fmt::Display for Feasibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let answer = self.feasible.map_or("unknown", |_| "yes");
        write!(
            f,
            "feasible:   {answer}, under {}",
            counted(self.constraints, "constraint")
        )?;
        if self.hidden > 0 {
            write!(f, " with {}", counted(self.hidden, "hidden variable"))?;
        }
        let Some(impossible) = &self.impossible else {
            return f.write_str("\n  the budget ran out before every option was tried");
        };
        let never = |(name, values)| format!("`{name}` can never be {}", join(values, "or"));
        lines(impossible.iter().map(never)).try_for_each(|line| f.write_str(&line))
    }
}
