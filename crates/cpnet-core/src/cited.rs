//! The statements that a net keeps, and those among them that support a step.

use std::borrow::Cow;
use std::collections::VecDeque;

use crate::{CpNet, Cpt, Order, Outcome, Outweighs, Row, Statement, Step, ValueSet, Var};

/// A statement of a net, and where it was made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cited<'a> {
    /// What it says. In a net that was made from tables, each row stands for a statement.
    pub statement: Cow<'a, Statement>,
    /// Its line, counted from 1, if it was read from a file.
    pub line: Option<u32>,
}

/// One making of a statement, which many agents may share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    /// The statement's position in its pool.
    pub id: u32,
    /// 0 for none.
    pub line: u32,
}

/// One agent's statements.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stated<'a> {
    pub pool: &'a [Statement],
    /// Sorted by variable.
    pub uses: &'a [Use],
}

impl<'a> Stated<'a> {
    pub fn iter(self) -> impl Iterator<Item = &'a Statement> + Clone {
        self.uses.iter().map(|used| &self.pool[used.id as usize])
    }

    pub fn cited(self) -> impl Iterator<Item = Cited<'a>> {
        (self.iter().zip(self.uses)).map(|(statement, used)| Cited {
            statement: Cow::Borrowed(statement),
            line: (used.line > 0).then_some(used.line),
        })
    }

    pub fn about(self, var: Var) -> Self {
        let var_of = |used: &Use| self.pool[used.id as usize].var();
        let from = &self.uses[self.uses.partition_point(|used| var_of(used) < var)..];
        let uses = &from[..from.iter().take_while(|used| var_of(used) == var).count()];
        Self { uses, ..self }
    }

    /// Whether the table of the one variable that they are about was compiled from them.
    pub fn make_table(self) -> bool {
        self.iter().any(Statement::is_tabled)
    }

    /// Statements that make this table of `var`, and its importance.
    pub fn with_table(self, var: Var, table: &'a Cpt) -> impl Iterator<Item = Cited<'a>> {
        let about = self.about(var);
        let rows = (!about.make_table()).then(|| spelled_out(var, table));
        rows.into_iter().flatten().chain(about.cited())
    }
}

/// A statement for each row. A table with parents and no preference gets one that keeps them.
pub(crate) fn spelled_out(var: Var, table: &Cpt) -> impl Iterator<Item = Cited<'_>> {
    let bare = !table.parents().is_empty() && table.rows().iter().all(Order::is_empty);
    let rows =
        (table.iter()).filter(move |(row, order)| !order.is_empty() || bare && row.index() == 0);
    rows.map(move |(row, _)| of_row(var, table, row))
}

fn of_row(var: Var, table: &Cpt, row: Row) -> Cited<'_> {
    let statement = Statement::new(var, table.parents().context(row), table[row].clone());
    Cited {
        statement: Cow::Owned(statement),
        line: None,
    }
}

impl CpNet {
    /// The statements that allow a [`Flip`](crate::Flip) or a [`Step`] from an outcome: the fewest
    /// that make the improvement, and then those that make it outweigh what else changes. There are
    /// none for a step that the net does not allow.
    ///
    /// # Panics
    ///
    /// As [`improves`](Self::improves) does.
    pub fn support(&self, outcome: &Outcome, step: impl Into<Step>) -> Vec<Cited<'_>> {
        let step = step.into();
        if !self.allows(outcome, &step) {
            return Vec::new();
        }
        let (var, about) = (step.flip.var, self.stated().about(step.flip.var));
        let mut applying: Vec<Cited> = (about.cited())
            .filter(|cited| cited.statement.applies(|var| Some(outcome[var])))
            .collect();
        if (applying.iter()).any(|cited| cited.statement.ranks() && !cited.statement.is_otherwise())
        {
            applying.retain(|cited| !cited.statement.is_otherwise());
        }
        if !about.make_table() {
            let table = self.table(var);
            applying.push(of_row(var, table, table.parents().row(outcome)));
        }
        let mut cited = self.licence(outcome, &step, &applying);
        if !cited.iter().any(|cited| cited.statement.ranks()) {
            cited.splice(..0, improvement(outcome, &step, &applying));
        }
        cited.into_iter().cloned().collect()
    }

    /// The statements behind a rule that allows the step's other changes.
    fn licence<'a, 'b>(
        &self,
        outcome: &Outcome,
        step: &Step,
        applying: &'b [Cited<'a>],
    ) -> Vec<&'b Cited<'a>> {
        let rules = self.importance_of(step.flip.var).iter();
        let mut rules =
            rules.filter(|rule| !step.also.is_empty() && step.is_licensed_by(rule, outcome));
        let Some(rule) = rules.next() else {
            return Vec::new();
        };
        let behind = applying.iter().filter(|Cited { statement, .. }| {
            let is_within = |listed: &[Var]| {
                listed
                    .iter()
                    .all(|v| rule.outweighs().binary_search(v).is_ok())
            };
            statement.ranks().then(|| statement.order()) == rule.order()
                && match statement.outweighs() {
                    Some(Outweighs::Variables(listed)) => is_within(listed),
                    other => other.is_some(),
                }
        });
        // A statement that names a variable is cited before one about the rest.
        let mut behind: Vec<&Cited> = behind.collect();
        behind.sort_by_key(|cited| cited.statement.outweighs() == Some(&Outweighs::TheRest));
        let mut left: Vec<Var> = step.also.iter().map(|change| change.0).collect();
        let names = |cited: &Cited, var: &Var| match cited.statement.outweighs() {
            Some(Outweighs::Variables(listed)) => listed.contains(var),
            _ => true,
        };
        if let Some(&alone) = behind
            .iter()
            .find(|cited| left.iter().all(|var| names(cited, var)))
        {
            return vec![alone];
        }
        behind.retain(|cited| left.extract_if(.., |var| names(cited, var)).count() > 0);
        behind
    }
}

/// The fewest statements that lead from the outcome's value to the step's.
fn improvement<'a, 'b>(
    outcome: &Outcome,
    step: &Step,
    applying: &'b [Cited<'a>],
) -> Vec<&'b Cited<'a>> {
    let mut seen = ValueSet::EMPTY;
    let mut open = VecDeque::from([(outcome[step.flip.var], Vec::new())]);
    while let Some((value, path)) = open.pop_front() {
        if value == step.flip.to {
            return path;
        }
        for cited in applying {
            for better in (cited.statement.order().better_than(value) - &seen).iter() {
                seen.insert(better);
                open.push_back((better, [&path[..], &[cited]].concat()));
            }
        }
    }
    Vec::new()
}
