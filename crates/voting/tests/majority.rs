//! The rule `majority` against its definition, spelled out with no regard for speed.

use std::collections::{BTreeMap, BTreeSet};

use cpnet_core::rand::RngExt;
use cpnet_core::rand::seq::SliceRandom;
use cpnet_core::{
    Agent, Budget, CpNet, Cpt, Fraction, Given, Order, Outcome, Parents, Profile, Value, Var,
    Variable, Variables, rng,
};
use cpnet_voting::{Decision, Election, Rule, TieBreak, Ties};
use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use testkit::Family;

fn profiles() -> impl Strategy<Value = Profile> {
    let cyclic = Family {
        cyclic: true,
        ..Family::BINARY
    };
    let families = vec![
        Family::ACYCLIC,
        Family {
            variables: 3,
            ..Family::ANY
        },
        Family {
            values: 3,
            parents: 1,
            ..Family::ANY
        },
        Family {
            variables: 5,
            parents: 1,
            ..cyclic
        },
        Family {
            variables: 5,
            parents: 2,
            incomplete: true,
            ..cyclic
        },
    ];
    prop::sample::select(families).prop_flat_map(|family| family.profiles(6))
}

/// Profiles, with an issue settled in a third of them.
fn elections() -> impl Strategy<Value = (Profile, Given)> {
    (profiles(), 0..3, 0..60usize).prop_map(|(profile, settle, pick)| {
        let settled = (
            Var::new(pick % profile.variables().len()),
            Value::new(pick / 30),
        );
        (
            profile,
            (settle == 0).then_some(settled).into_iter().collect(),
        )
    })
}

fn decide(profile: &Profile, given: &Given) -> Decision {
    let election = Election::new(profile).with_given(given.clone()).unwrap();
    election.decide(Rule::Majority).unwrap()
}

struct Definition<'a> {
    profile: &'a Profile,
    given: &'a Given,
}

/// For each option, those that improving flips inside the block lead to.
type Reach = BTreeMap<Outcome, BTreeSet<Outcome>>;

impl Definition<'_> {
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
    fn blocks(&self) -> Vec<Vec<Var>> {
        let open = self
            .profile
            .variables()
            .vars()
            .filter(|&var| self.given.get(var).is_none());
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
        for (via, a, b) in iproduct!(open.clone(), open.clone(), open.clone()) {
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
        self.allowed().filter(fits).collect()
    }

    fn reach(&self, agent: Agent, block: &[Var], options: &[Outcome], completed: bool) -> Reach {
        let from = |start: &Outcome| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![start.clone()]);
            while let Some(at) = open.pop() {
                for &var in block {
                    let better = self
                        .values(var)
                        .filter(|&to| self.above(agent, var, &at, [to, at[var]], completed));
                    open.extend(
                        better
                            .map(|to| at.with(var, to))
                            .filter(|next| seen.insert(next.clone())),
                    );
                }
            }
            seen.remove(start);
            (start.clone(), seen)
        };
        options.iter().map(from).collect()
    }

    /// For each pair, the weight that prefers the first, and that which does by its statements.
    fn votes(&self, block: &[Var], options: &[Outcome]) -> Vec<Vec<[Fraction; 2]>> {
        let mut votes = vec![vec![[Fraction::ZERO, Fraction::ZERO]; options.len()]; options.len()];
        for agent in self.profile.agents() {
            let [stated, completed] =
                [false, true].map(|kind| self.reach(agent, block, options, kind));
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

    fn level(&self, block: &[Var], at: &Outcome) -> Vec<Outcome> {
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
    fn decide(&self) -> (Outcome, bool, Option<Fraction>) {
        let (mut winner, mut tied) = (self.allowed().next().unwrap(), false);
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

    fn shares_against(&self, block: &[Var], winner: &Outcome) -> Vec<(Outcome, Fraction)> {
        let options = self.options(block, winner);
        let at = options.iter().position(|option| option == winner).unwrap();
        let votes = self.votes(block, &options);
        let shares = votes
            .iter()
            .map(|row| &row[at][0] / self.profile.total_weight());
        options.iter().cloned().zip(shares).collect()
    }
}

/// The profile with its issues and values in another order and under other names, and the way
/// from an outcome to its new form.
fn renamed(profile: &Profile, seed: u64) -> (Profile, impl Fn(&Outcome) -> Outcome + use<>) {
    let (old, rng) = (profile.variables(), &mut rng(seed, 0));
    let mut vars = old.vars().collect_vec();
    vars.shuffle(rng);
    let mut values = vars
        .iter()
        .map(|&var| Value::range(old.size(var)).collect_vec())
        .collect_vec();
    values.iter_mut().for_each(|values| values.shuffle(rng));
    let declare = |&var: &Var| {
        Variable::new(
            format!("{}{}", rng.random::<u8>(), old.name(var)),
            old[var].values.clone(),
        )
    };
    let variables = Variables::new(vars.iter().map(declare)).unwrap();
    let place = |var: &Var| Var::new(vars.iter().position(|other| other == var).unwrap());
    let net = |agent| {
        let table = |var: Var| {
            let table = profile.table(agent, vars[var.index()]);
            let parents = Parents::new(&variables, var, table.parents().iter().map(place)).unwrap();
            Cpt::from_fn(parents.clone(), |row| {
                let mut at = Outcome::first(vars.len());
                for (parent, value) in parents.context(row) {
                    at[vars[parent.index()]] = values[parent.index()][value.index()];
                }
                let (row, was) = (table.at(&at), &values[var.index()]);
                let above = |worse: Value| {
                    Value::range(was.len())
                        .filter(|better| row.prefers(was[better.index()], was[worse.index()]))
                        .collect()
                };
                Order::closure(was.len(), above).unwrap()
            })
        };
        CpNet::new(variables.clone(), variables.vars().map(table).collect()).unwrap()
    };
    let mut builder = Profile::builder(variables.clone());
    for agent in profile.agents() {
        builder
            .add(
                profile.name(agent),
                profile.weight(agent).clone(),
                &net(agent),
            )
            .unwrap();
    }
    let translate = move |outcome: &Outcome| {
        let position = |(&var, values): (&Var, &Vec<Value>)| {
            values
                .iter()
                .position(|&value| value == outcome[var])
                .unwrap()
        };
        Outcome::from_indices(vars.iter().zip(&values).map(position))
    };
    (builder.build().unwrap(), translate)
}

/// The profile with the nets that are consistent, if there are any.
fn consistent(profile: &Profile) -> Option<Profile> {
    let mut builder = Profile::builder(profile.variables().clone());
    for agent in profile
        .agents()
        .filter(|&agent| testkit::is_consistent(&profile.net(agent)))
    {
        builder
            .add(
                profile.name(agent),
                profile.weight(agent).clone(),
                &profile.net(agent),
            )
            .unwrap();
    }
    builder.build().ok()
}

proptest! {
    #![proptest_config(testkit::config(300))]

    #[test]
    fn the_rule_is_its_definition((profile, given) in elections()) {
        let (decision, definition) = (decide(&profile, &given), Definition { profile: &profile, given: &given });
        let (winner, tied, majority) = definition.decide();
        prop_assert_eq!((decision.winner(), decision.is_tied()), (Some(&winner), tied));
        prop_assert!(decision.proven && decision.is_exhaustive());
        prop_assert_eq!(decision.beaten_by.as_ref().map(|beaten| &beaten.share), majority.as_ref());
        prop_assert!(decision.winners.iter().all_unique());
        for block in definition.blocks() {
            let shares = definition.shares_against(&block, &winner);
            let counted = decision.blocks.iter().find(|own| own.choice.values()[0].0 == block[0]).unwrap();
            for contest in &counted.rivals {
                let rival = contest.second.values().iter().fold(winner.clone(), |at, &(var, value)| at.with(var, value));
                prop_assert!(shares.contains(&(rival, &contest.for_second / profile.total_weight())));
            }
            prop_assert_eq!(counted.circle.is_empty(), counted.losses == 0);
            prop_assert!(decision.winners.iter().all(|rival| definition.level(&block, rival).contains(rival)));
        }
    }

    #[test]
    fn the_votes_among_candidates_are_those_of_the_definition((profile, given) in elections()) {
        let election = Election::new(&profile).with_given(given.clone()).unwrap().with_most_combinations(0);
        let (decision, definition) = (election.decide(Rule::Majority).unwrap(), Definition { profile: &profile, given: &given });
        let winner = decision.winner().unwrap();
        prop_assert!(decision.proven);
        for block in &decision.blocks {
            let issues = block.choice.values().iter().map(|pair| pair.0).collect_vec();
            prop_assert_eq!(block.exhaustive, issues.len() == 1);
            let shares = definition.shares_against(&issues, winner);
            for contest in &block.rivals {
                let rival = contest.second.values().iter().fold(winner.clone(), |at, &(var, value)| at.with(var, value));
                prop_assert!(shares.contains(&(rival, &contest.for_second / profile.total_weight())));
            }
        }
    }

    #[test]
    fn no_outcome_is_better_for_everybody_and_a_majority_for_one_is_reported(profile in profiles().prop_filter_map("inconsistent", |all| consistent(&all))) {
        let decision = decide(&profile, &Given::none());
        let mut weights = BTreeMap::<Outcome, Fraction>::new();
        for agent in profile.agents() {
            for better in testkit::reachable(&profile.net(agent), decision.winner().unwrap()) {
                *weights.entry(better).or_default() += profile.weight(agent);
            }
        }
        let share = weights.into_values().max().unwrap_or_default() / profile.total_weight();
        prop_assert!(share < Fraction::ONE);
        prop_assert!(share <= Fraction::new(1, 2) || decision.beaten_by.is_some());
    }

    #[test]
    fn renaming_changes_nothing_but_ties(profile in profiles(), seed: u64) {
        let (other, translate) = renamed(&profile, seed);
        let [before, after] = [&profile, &other].map(|profile| decide(profile, &Given::none()));
        prop_assert_eq!(before.winners.len(), after.winners.len());
        if before.winners.len() <= cpnet_core::Optimum::RIVALS {
            prop_assert_eq!(BTreeSet::from_iter(before.winners.iter().map(translate)), BTreeSet::from_iter(after.winners));
        }
    }

    #[test]
    fn on_two_values_with_a_shared_order_it_is_sequential(profile in Family { incomplete: true, ..Family::BINARY }.profiles(6)) {
        let [majority, sequential] = [Rule::Majority, Rule::Sequential].map(|rule| Election::new(&profile).decide(rule).unwrap());
        prop_assert_eq!((majority.winner(), majority.is_tied()), (sequential.winner(), sequential.is_tied()));
    }

    #[test]
    fn long_weights_count_as_short_ones_do(profile in profiles()) {
        // A member who is too light to matter leaves the others no small unit.
        let mut builder = Profile::builder(profile.variables().clone());
        for agent in profile.agents() {
            builder.add(profile.name(agent), profile.weight(agent).clone(), &profile.net(agent)).unwrap();
        }
        let mut short = builder.clone();
        short.add("light", "1e-3".parse().unwrap(), &profile.net(Agent::new(0))).unwrap();
        builder.add("light", "1e-30".parse().unwrap(), &profile.net(Agent::new(0))).unwrap();
        let [long, short] = [builder, short].map(|builder| decide(&builder.build().unwrap(), &Given::none()).winners);
        prop_assert_eq!(long, short);
    }
}

/// The words of a ballot are 64 pairs wide, so this needs more combinations than that.
#[test]
fn wide_blocks_are_counted_as_the_definition_says() {
    use proptest::strategy::ValueTree;
    let family = Family {
        values: 4,
        variables: 4,
        parents: 2,
        ..Family::ANY
    };
    let (mut runner, given) = (
        proptest::test_runner::TestRunner::deterministic(),
        Given::none(),
    );
    let drawn =
        std::iter::repeat_with(|| family.profiles(4).new_tree(&mut runner).unwrap().current());
    let wide = drawn.filter(|profile| {
        decide(profile, &given)
            .blocks
            .iter()
            .any(|block| block.options > 128)
    });
    for profile in wide.take(3) {
        let (winner, tied, majority) = Definition {
            profile: &profile,
            given: &given,
        }
        .decide();
        let decision = decide(&profile, &given);
        assert_eq!(
            (decision.winner(), decision.is_tied()),
            (Some(&winner), tied)
        );
        assert_eq!(decision.beaten_by.map(|beaten| beaten.share), majority);
    }
}

fn ballots(rankings: &[&str]) -> Profile {
    let member = |ranking: &&str| {
        let net = CpNet::builder().variable("x", ["a", "b", "c"]);
        net.prefer("x", ranking.chars().map(String::from))
            .build()
            .unwrap()
    };
    Profile::from_nets(rankings.iter().map(member)).unwrap()
}

#[test]
fn a_lot_is_fair_among_the_tied_and_repeats_with_its_seed() {
    let profile = ballots(&["abc", "bac"]);
    let draw = |seed| {
        Election::new(&profile)
            .with_ties(Ties::Lot(seed))
            .decide(Rule::Majority)
            .unwrap()
    };
    let counts = (0..400)
        .map(|seed| draw(seed).winners[0].values()[0].index())
        .counts();
    assert!(
        counts.len() == 2 && counts[&0].abs_diff(counts[&1]) < 80,
        "{counts:?}"
    );
    assert_eq!(draw(7), draw(7));
    assert_eq!(
        draw(7).blocks[0].tie.as_ref().unwrap().settled_by,
        TieBreak::Lot { seed: 7 }
    );
    assert!(draw(7).is_tied());
}

#[test]
fn there_is_a_decision_even_when_the_budget_runs_out() {
    let net = |[child, parent]: [&str; 2]| {
        let net = CpNet::builder()
            .variable("a", ["0", "1"])
            .variable("b", ["0", "1"]);
        let net = net
            .prefer(parent, ["1"])
            .prefer_when(child, [(parent, "1")], ["1"]);
        net.prefer_when(child, [(parent, "0")], ["0"])
            .build()
            .unwrap()
    };
    let profile = Profile::from_nets([net(["a", "b"]), net(["b", "a"])]).unwrap();
    for budget in [Budget::steps(0), Budget::time(std::time::Duration::ZERO)] {
        let decision = Election::new(&profile)
            .with_budget(budget)
            .decide(Rule::Majority)
            .unwrap();
        assert_eq!(
            (decision.winner(), decision.proven),
            (Some(&testkit::bits("11")), false)
        );
    }
}
