//! The rule `majority`, spelled out with no regard for speed.

use std::collections::{BTreeMap, BTreeSet};

use cpnet_constraints::Constraints;
use cpnet_core::{Agent, Fraction, Given, Importance, Outcome, Profile, Value, Var};
use itertools::{Itertools, iproduct};

pub struct Definition<'a> {
    profile: &'a Profile,
    given: &'a Given,
    constraints: &'a Constraints,
    /// The feasible outcomes with the given values.
    pub feasible: BTreeSet<Outcome>,
}

/// For each option, those that improving flips inside the block lead to.
type Reach = BTreeMap<Outcome, BTreeSet<Outcome>>;

impl<'a> Definition<'a> {
    pub fn new(profile: &'a Profile, given: &'a Given, constraints: &'a Constraints) -> Self {
        let mut feasible = BTreeSet::from_iter(testkit::feasible_outcomes(constraints));
        feasible.retain(|outcome| given.iter().all(|(var, value)| outcome[var] == value));
        Self {
            profile,
            given,
            constraints,
            feasible,
        }
    }

    fn allowed(&self) -> impl Iterator<Item = Outcome> {
        let keeps = |outcome: &Outcome| self.given.iter().all(|(var, value)| outcome[var] == value);
        self.profile.variables().outcomes().filter(keeps)
    }

    fn values(&self, var: Var) -> impl Iterator<Item = Value> + Clone + use<> {
        Value::range(self.profile.variables().size(var))
    }

    fn above(
        &self,
        agent: Agent,
        var: Var,
        at: &Outcome,
        [a, b]: [Value; 2],
        completed: bool,
    ) -> bool {
        let row = self.profile.table(agent, var).at(at);
        let mentions = |v| {
            self.values(var)
                .any(|w| row.prefers(v, w) || row.prefers(w, v))
        };
        row.prefers(a, b) || (completed && mentions(a) && !mentions(b))
    }

    /// The blocks, each after those that lead to it.
    pub fn blocks(&self) -> Vec<Vec<Var>> {
        let is_open = |var: &Var| self.given.get(*var).is_none();
        let open = self.profile.variables().vars().filter(is_open);
        let with_hidden = self.constraints.all_variables().vars().filter(is_open);
        let changes = |parent, child| {
            iproduct!(self.allowed(), self.profile.agents(), self.values(parent)).any(
                |(at, agent, value)| {
                    let table = self.profile.table(agent, child);
                    table.at(&at) != table.at(&at.with(parent, value))
                },
            )
        };
        let pairs = iproduct!(open.clone(), open.clone());
        let mut leads: BTreeSet<_> = pairs.filter(|&(a, b)| a == b || changes(a, b)).collect();
        for rule in self
            .profile
            .agents()
            .flat_map(|agent| self.profile.importance(agent))
        {
            let can_hold = self
                .allowed()
                .any(|at| rule.when().iter().all(|test| test.holds(at[test.var()])));
            if can_hold && is_open(&rule.var()) && rule.outweighs().iter().any(is_open) {
                leads.extend(rule.when().iter().map(|test| (test.var(), rule.var())));
                leads.extend(rule.outweighs().iter().map(|&less| (rule.var(), less)));
            }
        }
        for constraint in self.constraints.list() {
            leads.extend(iproduct!(constraint.rule.scope(), constraint.rule.scope()));
        }
        leads.retain(|(a, b)| is_open(a) && is_open(b));
        for (via, a, b) in iproduct!(
            with_hidden.clone(),
            with_hidden.clone(),
            with_hidden.clone()
        ) {
            if leads.contains(&(a, via)) && leads.contains(&(via, b)) {
                leads.insert((a, b));
            }
        }
        let together = |a, b| leads.contains(&(a, b)) && leads.contains(&(b, a));
        let blocks = open
            .clone()
            .map(|a| open.clone().filter(|&b| together(a, b)).collect_vec());
        let ancestors = |block: &Vec<Var>| leads.iter().filter(|pair| pair.1 == block[0]).count();
        blocks.unique().sorted_by_key(ancestors).collect()
    }

    fn options(&self, block: &[Var], at: &Outcome) -> Vec<Outcome> {
        let fits = |option: &Outcome| option.differences(at).all(|var| block.contains(&var));
        self.feasible.iter().filter(|&x| fits(x)).cloned().collect()
    }

    /// Where one improving step inside the block leads.
    fn steps(&self, agent: Agent, block: &[Var], at: &Outcome, completed: bool) -> Vec<Outcome> {
        let mut ends = Vec::new();
        for &var in block {
            for to in self
                .values(var)
                .filter(|&to| self.above(agent, var, at, [to, at[var]], completed))
            {
                ends.push(at.with(var, to));
                let is_added = !self.above(agent, var, at, [to, at[var]], false);
                let covers = |rule: &&Importance| {
                    rule.var() == var
                        && rule.when().iter().all(|test| test.holds(at[test.var()]))
                        && rule.order().is_none_or(|line| {
                            line.prefers(to, at[var]) || (is_added && line.mentioned().contains(to))
                        })
                };
                for rule in self.profile.importance(agent).iter().filter(covers) {
                    let free = rule.outweighs().iter().filter(|less| block.contains(less));
                    ends.extend(free.fold(vec![at.with(var, to)], |ends, &less| {
                        iproduct!(ends, self.values(less))
                            .map(|(end, value)| end.with(less, value))
                            .collect()
                    }));
                }
            }
        }
        ends
    }

    fn reach(&self, agent: Agent, block: &[Var], at: &Outcome, completed: bool) -> Reach {
        let all = self
            .allowed()
            .filter(|other| other.differences(at).all(|var| block.contains(&var)));
        let steps: BTreeMap<_, _> = all
            .map(|from| (from.clone(), self.steps(agent, block, &from, completed)))
            .collect();
        let from = |start: &Outcome| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
            while let Some(at) = open.pop() {
                open.extend(steps[at].iter().filter(|&next| seen.insert(next.clone())));
            }
            seen.remove(start);
            (start.clone(), seen)
        };
        steps.keys().map(from).collect()
    }

    /// For each pair, the weight that prefers the first, and that which does by its statements.
    fn votes(&self, block: &[Var], options: &[Outcome]) -> Vec<Vec<[Fraction; 2]>> {
        let mut votes = vec![vec![[Fraction::ZERO, Fraction::ZERO]; options.len()]; options.len()];
        for agent in self.profile.agents() {
            let [stated, completed] =
                [false, true].map(|kind| self.reach(agent, block, &options[0], kind));
            let states = |a: &Outcome, b: &Outcome| stated[b].contains(a) && !stated[a].contains(b);
            let generous = |a: &Outcome, b: &Outcome| {
                let ordered = |var: Var| {
                    iproduct!([a, b], [[a[var], b[var]], [b[var], a[var]]])
                        .any(|(at, pair)| self.above(agent, var, at, pair, true))
                };
                let moved = b
                    .iter()
                    .map(|(var, own)| if ordered(var) { own } else { a[var] });
                completed[&moved.collect()].contains(a)
            };
            for ((i, a), (j, b)) in
                iproduct!(options.iter().enumerate(), options.iter().enumerate())
            {
                let prefers = states(a, b) || (!states(b, a) && generous(a, b) && !generous(b, a));
                for (sum, counts) in votes[i][j].iter_mut().zip([prefers, states(a, b)]) {
                    *sum += self.profile.weight(agent) * Fraction::from(u64::from(counts));
                }
            }
        }
        votes
    }

    fn total_margin(&self, block: &[Var], option: &Outcome) -> Fraction {
        let mut sum = Fraction::ZERO;
        for (agent, &var) in iproduct!(self.profile.agents(), block) {
            let part =
                self.profile.weight(agent) / Fraction::from(self.values(var).count() as u64 - 1);
            for other in self.values(var) {
                if self.above(agent, var, option, [option[var], other], true) {
                    sum += &part;
                } else if self.above(agent, var, option, [other, option[var]], true) {
                    sum -= &part;
                }
            }
        }
        sum
    }

    pub fn level(&self, block: &[Var], at: &Outcome) -> Vec<Outcome> {
        let options = self.options(block, at);
        let (votes, all) = (self.votes(block, &options), || 0..options.len());
        // Tenths are exact here.
        let tenths = |a: usize, b: usize| (votes[a][b][0].to_f64() * 10.0).round() as u32;
        let link = |a, b| {
            if tenths(a, b) > tenths(b, a) {
                tenths(a, b)
            } else {
                0
            }
        };
        let mut paths = all()
            .map(|a| all().map(|b| link(a, b)).collect_vec())
            .collect_vec();
        for (via, a, b) in iproduct!(all(), all(), all()) {
            paths[a][b] = paths[a][b].max(paths[a][via].min(paths[via][b]));
        }
        let winners = all().filter(|&a| all().all(|b| paths[a][b] >= paths[b][a]));
        let left =
            winners.filter(|&a| all().all(|b| votes[b][a][1] != *self.profile.total_weight()));
        left.map(|a| options[a].clone())
            .max_set_by_key(|option| self.total_margin(block, option))
    }

    /// The winner under the tie rule, whether it is tied, and the greatest majority against it.
    pub fn decide(&self) -> (Outcome, bool, Option<Fraction>) {
        let (mut winner, mut tied) = (self.feasible.first().unwrap().clone(), false);
        for block in self.blocks() {
            let level = self.level(&block, &winner);
            tied |= level.len() > 1;
            // The names are in declared order.
            winner = level.into_iter().min().unwrap();
        }
        let shares = self
            .blocks()
            .into_iter()
            .flat_map(|block| self.shares_against(&block, &winner));
        let majority = shares
            .map(|(_, share)| share)
            .max()
            .filter(|share| *share > Fraction::new(1, 2));
        (winner, tied, majority)
    }

    pub fn shares_against(&self, block: &[Var], winner: &Outcome) -> Vec<(Outcome, Fraction)> {
        let options = self.options(block, winner);
        let at = options.iter().position(|option| option == winner).unwrap();
        let votes = self.votes(block, &options);
        let shares = votes
            .iter()
            .map(|row| &row[at][0] / self.profile.total_weight());
        options.iter().cloned().zip(shares).collect()
    }
}
