//! From statements to tables.

use std::ops::Range;

use cpnet_core::{CpNet, Cpt, Error, Parents, Statement, Var, Variables, limits};
use rustc_hash::FxHashMap;

use super::resolve::Resolved;
use super::{Owner, StatementId, Use};
use crate::limits::MAX_IMPLIED_ROWS;
use crate::log::{Log, Place, Stop};
use crate::{ErrorKind, Few, Model};

/// What the files say, in terms of their variables.
pub(super) struct Assembly {
    pub variables: Variables,
    pub statements: Resolved,
    /// Here a statement is numbered by its position among the resolved ones.
    pub uses: Vec<Use>,
    /// Each agent's file. Other owners are in the only one.
    pub files: Vec<u32>,
}

/// The statements that make one table, by the uses of the first owner that makes them.
pub(super) struct Group {
    pub var: Var,
    pub uses: Range<usize>,
    /// Whether the table is within the limits.
    pub fits: bool,
}

pub(super) struct Groups {
    pub distinct: Vec<Group>,
    /// Each owner with the positions of its groups, by owner.
    pub held: Vec<(Owner, u32)>,
}

impl Assembly {
    /// Leaves out the statements that mean nothing, whose problems have been reported.
    pub fn new(variables: Variables, statements: Resolved, mut uses: Vec<Use>) -> Self {
        uses.retain_mut(|used| {
            let position = statements.positions[used.id.0 as usize];
            position.map(|position| used.id = position).is_some()
        });
        Self {
            variables,
            statements,
            uses,
            files: Vec::new(),
        }
    }

    pub fn cp_net(mut self, log: &mut Log) -> Result<Model, Stop> {
        let groups = self.group(1, log)?.distinct;
        let made = (groups.iter().all(|group| group.fits))
            .then(|| CpNet::from_statements(self.variables.clone(), self.statements.list.clone()));
        match made {
            Some(Ok(net)) => {
                let lines =
                    Vec::from_iter(self.statements.origins.iter().map(|origin| origin.0.line));
                return Ok(net.with_lines(&lines).into());
            }
            Some(Err(error @ Error::TheRestTwice(_))) => {
                _ = self.blame(0..self.uses.len(), error, log)
            }
            _ => {}
        }
        // The net stops at its first contradiction, and a file lists them all.
        for Group { var, uses, .. } in groups.into_iter().filter(|group| group.fits) {
            if let Err(error) = Cpt::from_statements(&self.variables, var, self.stated(&uses)) {
                self.blame(uses, error, log);
            }
        }
        Err(Stop)
    }

    pub fn statement(&self, used: usize) -> &Statement {
        &self.statements.list[self.uses[used].id.0 as usize]
    }

    pub fn line(&self, used: usize) -> Place {
        let Use { owner, line, .. } = self.uses[used];
        let file = self.files.get(owner.0 as usize).copied().unwrap_or(0);
        Place {
            file,
            line,
            column: None,
        }
    }

    pub fn stated(
        &self,
        uses: &Range<usize>,
    ) -> impl Iterator<Item = &Statement> + Clone + use<'_> {
        uses.clone().map(|used| self.statement(used))
    }

    /// Finds the tables to make, and refuses before any is made if they imply too many rows.
    pub fn group(&mut self, row_cost: usize, log: &mut Log) -> Result<Groups, Stop> {
        self.sort_uses();
        let var_of: Vec<Var> = self.statements.list.iter().map(Statement::var).collect();
        let table = |used: &Use| (used.owner, var_of[used.id.0 as usize]);
        let shared = self.uses.len() > var_of.len();
        let mut known = FxHashMap::<Few<StatementId>, u32>::default();
        let (mut distinct, mut held, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        let (mut end, mut implied) = (0, 0usize);
        for run in self.uses.chunk_by(|a, b| table(a) == table(b)) {
            let ((owner, var), uses) = (table(&run[0]), end..end + run.len());
            end = uses.end;
            if shared {
                ids.clear();
                ids.extend(run.iter().map(|used| used.id));
                if let Some(&group) = known.get(&*ids) {
                    held.push((owner, group));
                    continue;
                }
                known.insert(ids[..].into(), distinct.len() as u32);
            }
            held.push((owner, distinct.len() as u32));
            let rows = log
                .check(self.line(end - 1), self.implied_rows(var, &uses))
                .ok();
            implied = implied.saturating_add(rows.unwrap_or(0).saturating_mul(row_cost));
            if implied > MAX_IMPLIED_ROWS {
                let cause = format!(
                    "the conditions imply more rows than the limit for one model, {MAX_IMPLIED_ROWS}"
                );
                return Err(log.problem(self.line(end - 1), ErrorKind::Limit.because(cause)));
            }
            distinct.push(Group {
                var,
                uses,
                fits: rows.is_some(),
            });
        }
        Ok(Groups { distinct, held })
    }

    /// Sorts by owner and statement, and keeps the first line of each.
    fn sort_uses(&mut self) {
        // Lines mostly come by agent, and then the first sort has nothing to do.
        self.uses.sort_unstable_by_key(|used| used.owner);
        for uses in self.uses.chunk_by_mut(|a, b| a.owner == b.owner) {
            uses.sort_unstable_by_key(|used| u64::from(used.id.0) << 32 | u64::from(used.line));
        }
        self.uses.dedup_by_key(|used| (used.owner, used.id));
    }

    /// The work of filling a table, beyond what its lines have paid for.
    fn implied_rows(&self, var: Var, uses: &Range<usize>) -> Result<usize, Error> {
        let tabled = self.stated(uses).filter(|statement| statement.is_tabled());
        let conditions = tabled.clone().flat_map(Statement::when);
        let parents = Parents::new(&self.variables, var, conditions.map(|test| test.var()))?;
        let covered = tabled.map(|statement| match statement.is_row_of(&parents) {
            true => 1,
            false => parents.satisfying(statement.when()).len(),
        });
        let size = self.variables.size(var);
        let width = if size > 8 {
            2 * limits::row_cost(size)
        } else {
            1
        };
        let rows = parents
            .row_count()
            .max(covered.sum())
            .saturating_sub(uses.len());
        Ok(rows.saturating_mul(width))
    }

    /// Logs an error that these uses make together, and shows those that are to blame.
    pub fn blame(&self, uses: Range<usize>, error: Error, log: &mut Log) -> Stop {
        let is_the_rest = |&used: &usize| {
            self.statement(used).outweighs() == Some(&cpnet_core::Outweighs::TheRest)
        };
        let mut shown: Vec<usize> = match &error {
            Error::Contradiction { statements, .. } => {
                statements.iter().map(|at| uses.start + at).collect()
            }
            Error::TheRestTwice(_) => uses.filter(is_the_rest).collect(),
            _ => uses.collect(),
        };
        shown.sort_by_key(|&used| self.line(used));
        let mut cause = format!("{error}:");
        for &used in &shown {
            let words = self.statement(used).describe(&self.variables);
            cause += &format!("\n  line {}: {words}", self.line(used).line);
        }
        let is_general = |&used: &usize| self.statement(used).when().is_empty();
        if matches!(error, Error::Contradiction { .. })
            && shown.iter().any(is_general)
            && !shown.iter().all(is_general)
        {
            cause += "\n  a line without a condition always holds; to make it a default, write `otherwise` in its `when`";
        }
        let last = shown
            .last()
            .map_or_else(Place::default, |&used| self.line(used));
        log.problem(last, ErrorKind::from(&error).because(cause))
    }
}
