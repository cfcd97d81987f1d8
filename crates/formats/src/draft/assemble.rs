//! From statements to tables.

use std::ops::Range;

use cpnet_core::{CpNet, Cpt, Error, Order, Parents, Statement, Var, Variables, limits};
use rustc_hash::FxHashMap;

use super::statements::{Claim, Claims};
use super::{Holder, Said, Use};
use crate::ErrorKind;
use crate::limits::MAX_IMPLIED_ROWS;
use crate::log::{Log, Place, Stop};
use crate::{Cited, Few, Model};

/// What the files say, in terms of their variables.
pub(super) struct Assembly {
    pub variables: Variables,
    pub claims: Claims,
    /// Here a statement is numbered by its position among the claims.
    pub uses: Vec<Use>,
}

/// The statements that make one table, by the uses of the first holder that makes them.
pub(super) struct Group {
    pub var: Var,
    pub uses: Range<usize>,
    /// Whether the table is within the limits.
    pub fits: bool,
}

pub(super) struct Groups {
    pub distinct: Vec<Group>,
    /// Each holder with the positions of its groups, by holder.
    pub held: Vec<(Holder, u32)>,
}

impl Assembly {
    /// Leaves out the statements that mean nothing, whose problems have been reported.
    pub fn new(variables: Variables, claims: Claims, mut uses: Vec<Use>) -> Self {
        let positions = claims.positions();
        uses.retain_mut(|used| {
            let position = positions[used.said.0 as usize];
            position.map(|position| used.said = position).is_some()
        });
        Self {
            variables,
            claims,
            uses,
        }
    }

    /// The net, and its statements.
    pub fn cp_net(mut self, log: &mut Log) -> Result<(Model, Vec<Cited>), Stop> {
        let mut groups = self.group(1, log)?.distinct.into_iter().peekable();
        let table = |var| {
            let group = groups.next_if(|group| group.var == var);
            let table = group.and_then(|group| self.cpt(&group, log));
            table.unwrap_or_else(|| Cpt::unconditional(Order::EMPTY))
        };
        let tables = self.variables.vars().map(table).collect();
        let net = log.check(Place::default(), CpNet::new(self.variables, tables))?;
        let cite = |claim: Claim| Cited {
            var: claim.var,
            statement: claim.statement,
            line: claim.place.line,
        };
        Ok((
            Model::CpNet(net),
            self.claims.list.into_iter().map(cite).collect(),
        ))
    }

    pub fn claim(&self, used: usize) -> &Claim {
        &self.claims.list[self.uses[used].said.0 as usize]
    }

    pub fn line(&self, used: usize) -> Place {
        self.claim(used).place.on(self.uses[used].line)
    }

    pub fn statements(
        &self,
        uses: &Range<usize>,
    ) -> impl Iterator<Item = &Statement> + Clone + use<'_> {
        uses.clone().map(|used| &self.claim(used).statement)
    }

    /// Finds the tables to make, and refuses before any is made if they imply too many rows.
    pub fn group(&mut self, row_cost: usize, log: &mut Log) -> Result<Groups, Stop> {
        self.sort_uses();
        let var_of: Vec<Var> = self.claims.list.iter().map(|claim| claim.var).collect();
        let table = |used: &Use| (used.holder, var_of[used.said.0 as usize]);
        let shared = self.uses.len() > var_of.len();
        let mut known = FxHashMap::<Few<Said>, u32>::default();
        let (mut distinct, mut held, mut said) = (Vec::new(), Vec::new(), Vec::new());
        let (mut end, mut implied) = (0, 0usize);
        for run in self.uses.chunk_by(|a, b| table(a) == table(b)) {
            let ((holder, var), uses) = (table(&run[0]), end..end + run.len());
            end = uses.end;
            if shared {
                said.clear();
                said.extend(run.iter().map(|used| used.said));
                if let Some(&group) = known.get(&*said) {
                    held.push((holder, group));
                    continue;
                }
                known.insert(said[..].into(), distinct.len() as u32);
            }
            held.push((holder, distinct.len() as u32));
            let rows = log
                .check(self.line(end - 1), self.implied_rows(var, &uses))
                .ok();
            implied = implied.saturating_add(rows.unwrap_or(0).saturating_mul(row_cost));
            if implied > MAX_IMPLIED_ROWS {
                let cause = "the conditions imply more rows than the limit for one model";
                return Err(log.problem(
                    self.line(end - 1),
                    ErrorKind::Limit.because(format!("{cause}, {MAX_IMPLIED_ROWS}")),
                ));
            }
            distinct.push(Group {
                var,
                uses,
                fits: rows.is_some(),
            });
        }
        Ok(Groups { distinct, held })
    }

    /// Sorts by holder and statement, and keeps the first line of each.
    fn sort_uses(&mut self) {
        // Lines mostly come by agent, and then the first sort has nothing to do.
        self.uses.sort_unstable_by_key(|used| used.holder);
        for uses in self.uses.chunk_by_mut(|a, b| a.holder == b.holder) {
            uses.sort_unstable_by_key(|used| u64::from(used.said.0) << 32 | u64::from(used.line));
        }
        self.uses.dedup_by_key(|used| (used.holder, used.said));
    }

    /// The work of filling a table, beyond what its lines have paid for.
    fn implied_rows(&self, var: Var, uses: &Range<usize>) -> Result<usize, Error> {
        let parents = Parents::named_by(&self.variables, var, self.statements(uses))?;
        let covered = self
            .statements(uses)
            .map(|said| parents.matching(said.when()).len());
        let size = self.variables.size(var);
        let width = if size > 8 {
            2 * limits::row_cost(size)
        } else {
            1
        };
        Ok((parents.row_count().max(covered.sum()) - uses.len()).saturating_mul(width))
    }

    /// The group's table, unless it has a problem.
    pub fn cpt(&self, Group { var, uses, fits }: &Group, log: &mut Log) -> Option<Cpt> {
        let made = fits.then(|| Cpt::from_statements(&self.variables, *var, self.statements(uses)));
        let error = match made? {
            Ok(table) => return Some(table),
            Err(error) => error,
        };
        let mut shown: Vec<usize> = match &error {
            Error::Contradiction { statements, .. } => {
                statements.iter().map(|at| uses.start + at).collect()
            }
            _ => uses.clone().collect(),
        };
        shown.sort_by_key(|&used| self.line(used));
        let lines = shown.iter().map(|&used| {
            let statement = self.claim(used).statement.describe(&self.variables, *var);
            format!("\n  line {}: {statement}", self.line(used).line)
        });
        let cause = format!("{error}:{}", lines.collect::<String>());
        log.problem(
            self.line(shown[shown.len() - 1]),
            ErrorKind::from(&error).because(cause),
        );
        None
    }
}
