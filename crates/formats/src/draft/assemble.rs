//! From statements to tables, and from tables to a model.

use std::ops::Range;

use cpnet_core::{CpNet, Cpt, Error, Fraction, Order, Parents, Profile, TableId, Var, Variables};
use pcpnet::{PcpNet, PcpTable, Term};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::agents::Member;
use super::{Claim, Holder, Roll, Said, Use, probabilities};
use crate::limits::{MAX_IMPLIED_ROWS, MAX_PROFILE_TABLES};
use crate::log::{Log, Place, Stop};
use crate::spelling::slips;
use crate::{Cited, Model};

/// Agents' names are searched for slips only in a table that somebody could have typed.
const MOST_TYPED_AGENTS: usize = 2000;

pub struct Assembly {
    variables: Variables,
    /// Sorted by variable.
    claims: Vec<Claim>,
    uses: Vec<Use>,
}

/// The statements that make one table, each with a line that makes it.
pub(super) type Sources<'a> = [(&'a Claim, Place)];

/// The distinct sets of statements that make a table.
struct Groups {
    /// For each set, the uses of its first holder, and its parents unless they are refused.
    distinct: Vec<(Range<usize>, Option<Parents>)>,
    /// Each holder's sets, by holder.
    held: Vec<(Holder, u32)>,
}

impl Assembly {
    /// Leaves out the statements that mean nothing, whose problems have been reported.
    pub(super) fn new(
        variables: Variables,
        claims: Vec<Option<Claim>>,
        mut uses: Vec<Use>,
    ) -> Self {
        let mut renumbered = vec![None; claims.len()];
        let mut claims: Vec<_> = claims
            .into_iter()
            .enumerate()
            .filter_map(|(at, c)| Some((at, c?)))
            .collect();
        claims.sort_by_key(|(_, claim)| claim.var);
        (claims.iter().zip(0..)).for_each(|((old, _), new)| renumbered[*old] = Some(Said(new)));
        uses.retain_mut(|used| {
            renumbered[used.said.0 as usize]
                .map(|new| used.said = new)
                .is_some()
        });
        Self {
            variables,
            claims: claims.into_iter().map(|entry| entry.1).collect(),
            uses,
        }
    }

    pub fn cp_net(mut self, log: &mut Log) -> Result<(Model, Vec<Cited>), Stop> {
        let mut tables = vec![Cpt::unconditional(Order::EMPTY); self.variables.len()];
        for (uses, parents) in self.group(1, log)?.distinct {
            if let Some(table) = parents.and_then(|_| self.cpt(uses.clone(), log)) {
                tables[self.claim(uses.start).var.index()] = table;
            }
        }
        let net = log.check(Place::default(), CpNet::new(self.variables, tables))?;
        let cite = |claim: Claim| Cited {
            var: claim.var,
            statement: claim.statement,
            line: claim.place.line,
        };
        Ok((
            Model::CpNet(net),
            self.claims.into_iter().map(cite).collect(),
        ))
    }

    pub fn pcp_net(
        mut self,
        weights: &[(Fraction, Place)],
        file: Place,
        log: &mut Log,
    ) -> Result<Model, Stop> {
        let mut terms = vec![(Vec::new(), None); self.variables.len()];
        let groups = self.group(8, log)?;
        for (holder, group) in groups.held {
            let (uses, parents) = groups.distinct[group as usize].clone();
            let sources = self.sources(uses);
            let var = sources[0].0.var;
            let (weight, place) = match holder.0.checked_sub(1) {
                Some(term) => weights[term as usize].clone(),
                None => (Fraction::ONE, sources[0].1),
            };
            let table = parents.and_then(|parents| {
                probabilities::table(&self.variables, var, parents, &sources, log)
            });
            terms[var.index()]
                .0
                .push(table.map(|table| Term { weight, table }));
            terms[var.index()].1.get_or_insert(place);
        }
        let mut tables = Vec::new();
        for (var, (terms, place)) in self.variables.vars().zip(terms) {
            let name = self.variables.name(var);
            match (terms.into_iter().collect::<Option<Vec<_>>>(), place) {
                (Some(terms), Some(place)) => {
                    let sum = PcpTable::sum(terms)
                        .map_err(|cause| format!("in the terms of `{name}`, {cause}"));
                    tables.extend(log.check(place, sum));
                }
                (_, None) if log.is_clean() => {
                    _ = log.problem(file, format!("`{name}` has no probabilities"))
                }
                _ => {}
            }
        }
        if !log.is_clean() {
            return Err(Stop);
        }
        log.check(file, PcpNet::new(self.variables, tables))
            .map(Model::PcpNet)
    }

    pub fn profile(mut self, roll: Roll, file: Place, log: &mut Log) -> Result<Model, Stop> {
        let (members, agent_of) = roll.settle(log);
        if members.len().saturating_mul(self.variables.len()) > MAX_PROFILE_TABLES {
            let cause = format!(
                "agents times variables is more than {MAX_PROFILE_TABLES}, which is the limit"
            );
            return Err(log.problem(file, cause));
        }
        self.uses
            .iter_mut()
            .for_each(|used| used.holder = Holder(agent_of[used.holder.0 as usize]));
        let groups = self.group(1, log)?;
        self.report_strays(&members, log);

        let mut builder = Profile::builder(self.variables.clone());
        let silent = self
            .variables
            .vars()
            .map(|var| builder.share(var, Cpt::unconditional(Order::EMPTY)));
        let silent: Vec<TableId> = log.check(file, silent.collect::<Result<_, _>>())?;
        let mut shared = Vec::with_capacity(groups.distinct.len());
        for (uses, parents) in groups.distinct {
            let var = self.claim(uses.start).var;
            let table = parents.and_then(|_| self.cpt(uses, log));
            let id = table.map_or(Ok(silent[var.index()]), |table| builder.share(var, table));
            shared.push((var, log.check(file, id)?));
        }
        let (mut held, mut tables) = (groups.held.into_iter().peekable(), silent.clone());
        for (agent, Member { name, weight }) in (0..).zip(members) {
            tables.copy_from_slice(&silent);
            while let Some((_, group)) = held.next_if(|entry| entry.0 == Holder(agent)) {
                let (var, id) = shared[group as usize];
                tables[var.index()] = id;
            }
            let weight = weight.cloned().unwrap_or(Fraction::ONE);
            log.check(
                name.mention.place,
                builder.add_shared(name.text, weight, &tables),
            )?;
        }
        log.check(file, builder.build()).map(Model::Profile)
    }

    fn claim(&self, used: usize) -> &Claim {
        &self.claims[self.uses[used].said.0 as usize]
    }

    fn sources(&self, uses: Range<usize>) -> Vec<(&Claim, Place)> {
        uses.map(|used| {
            (
                self.claim(used),
                self.claim(used).place.on(self.uses[used].line),
            )
        })
        .collect()
    }

    /// Finds the tables to make, and refuses before any is made if they imply too many rows.
    fn group(&mut self, row_cost: usize, log: &mut Log) -> Result<Groups, Stop> {
        let key = |used: &Use| u64::from(used.holder.0) << 32 | u64::from(used.said.0);
        // Lines mostly come by agent, and then the first sort has nothing to do.
        self.uses.sort_unstable_by_key(|used| used.holder);
        for uses in self.uses.chunk_by_mut(|a, b| a.holder == b.holder) {
            uses.sort_unstable_by_key(key);
        }
        self.uses.dedup_by(|later, first| {
            let repeats = key(later) == key(first);
            first.line = if repeats {
                first.line.min(later.line)
            } else {
                first.line
            };
            repeats
        });
        let var_of: Vec<Var> = self.claims.iter().map(|claim| claim.var).collect();
        let table = |used: &Use| (used.holder, var_of[used.said.0 as usize]);
        let mut known = FxHashMap::<SmallVec<[Said; 4]>, u32>::default();
        let mut distinct = Vec::new();
        let (mut held, mut said, mut start, mut implied) = (Vec::new(), Vec::new(), 0, 0usize);
        for uses in self.uses.chunk_by(|a, b| table(a) == table(b)) {
            let range = start..start + uses.len();
            start = range.end;
            said.clear();
            said.extend(uses.iter().map(|used| used.said));
            let group = known
                .get(&*said)
                .map_or(distinct.len(), |&group| group as usize);
            held.push((uses[0].holder, group as u32));
            if group == distinct.len() {
                let sources = self.sources(range.clone());
                let place = sources[sources.len() - 1].1;
                let sized = log.check(place, self.size(&sources)).ok();
                implied = implied
                    .saturating_add(sized.as_ref().map_or(0, |s| s.1.saturating_mul(row_cost)));
                if implied > MAX_IMPLIED_ROWS {
                    let cause = "the conditions imply more rows than the limit for one model";
                    return Err(log.problem(place, format!("{cause}, {MAX_IMPLIED_ROWS}")));
                }
                known.insert(said[..].into(), group as u32);
                distinct.push((range, sized.map(|s| s.0)));
            }
        }
        Ok(Groups { distinct, held })
    }

    /// A table's parents, and the work of filling it beyond what its lines have paid for.
    fn size(&self, sources: &Sources) -> Result<(Parents, usize), Error> {
        let var = sources[0].0.var;
        let conditions = sources.iter().map(|(claim, _)| &claim.statement.when);
        let parents = Parents::new(
            &self.variables,
            var,
            conditions.clone().flatten().map(|c| c.0),
        )?;
        let rows = parents.row_count();
        let covered = conditions.map(|when| {
            when.iter()
                .fold(rows, |rows, c| rows / self.variables.size(c.0))
        });
        let width = Some(2 * self.variables.size(var))
            .filter(|&width| width > 16)
            .unwrap_or(1);
        Ok((
            parents,
            (rows.max(covered.sum()) - sources.len()).saturating_mul(width),
        ))
    }

    fn cpt(&self, uses: Range<usize>, log: &mut Log) -> Option<Cpt> {
        let sources = self.sources(uses);
        let var = sources[0].0.var;
        let statements: Vec<_> = sources.iter().map(|(claim, _)| &claim.statement).collect();
        let error = match Cpt::from_statements(&self.variables, var, &statements) {
            Ok(table) => return Some(table),
            Err(error) => error,
        };
        let mut shown = match &error {
            Error::Contradiction { statements, .. } => {
                statements.iter().map(|&at| sources[at]).collect()
            }
            _ => sources,
        };
        shown.sort_by_key(|source| source.1);
        let lines = shown.iter().map(|(Claim { statement, .. }, place)| {
            let order = self.variables.describe_order(var, &statement.order);
            let when = self.variables.describe_when(statement.when.iter().copied());
            format!("\n  line {}: {order}{when}", place.line)
        });
        log.problem(
            shown[shown.len() - 1].1,
            format!("{error}:{}", lines.collect::<String>()),
        );
        None
    }

    /// Reports names in the agents' column that are likely not agents, and would get a vote.
    fn report_strays(&self, members: &[Member], log: &mut Log) {
        const REMEDY: &str = "give it a line with just its name and weight";
        let uses_of = |agent: usize| {
            let end = |agent| {
                self.uses
                    .partition_point(|used| (used.holder.0 as usize) < agent)
            };
            end(agent)..end(agent + 1)
        };
        let is_declared = |agent: usize| members[agent].name.mention.declared.is_some();
        if members.len() > MOST_TYPED_AGENTS || !log.is_clean() {
            return;
        }
        for (agent, Member { name, .. }) in members.iter().enumerate() {
            if uses_of(agent).is_empty() && !is_declared(agent) {
                let cause = format!(
                    "`{}` states nothing; if it is a silent agent, {REMEDY}",
                    name.text
                );
                log.problem(name.mention.place, cause);
            }
        }
        let names: Vec<&str> = members.iter().map(|member| member.name.text).collect();
        for (a, b) in slips(&names) {
            let (rare, common) = if uses_of(a).len() < uses_of(b).len() {
                (a, b)
            } else {
                (b, a)
            };
            // Two real agents speak about the same things, and halves of one agent do not.
            let overlap = uses_of(rare)
                .any(|one| uses_of(common).any(|other| self.claim(one).meets(self.claim(other))));
            if !overlap && !is_declared(rare) {
                let cause = format!(
                    "the agent `{}` looks like a slip for `{}`",
                    names[rare], names[common]
                );
                log.problem(
                    members[rare].name.mention.place,
                    format!("{cause}; correct it, or {REMEDY}"),
                );
            }
        }
    }
}

impl Claim {
    /// Whether some row is covered by both.
    fn meets(&self, other: &Self) -> bool {
        let clash = |a: &(Var, _)| {
            other
                .statement
                .when
                .iter()
                .any(|b| a.0 == b.0 && a.1 != b.1)
        };
        self.var == other.var && !self.statement.when.iter().any(clash)
    }
}
