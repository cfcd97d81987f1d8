//! The rule `majority` against its definition, and what that promises.

mod definition;

use std::collections::{BTreeMap, BTreeSet};

use cpnet_constraints::Constraints;
use cpnet_core::rand::RngExt;
use cpnet_core::rand::seq::SliceRandom;
use cpnet_core::{
    Agent, Budget, CpNet, Cpt, Fraction, Given, Order, Outcome, Parents, Profile, Value, Var,
    Variable, Variables, rng,
};
use cpnet_voting::{Decision, Election, Rule, TieBreak, Ties};
use itertools::Itertools;
use proptest::prelude::*;
use testkit::Family;

use crate::definition::Definition;

fn families() -> impl Strategy<Value = Family> {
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
    prop::sample::select(families)
}

/// Profiles, with importance in half of them.
fn profiles() -> impl Strategy<Value = Profile> {
    (families(), any::<bool>()).prop_flat_map(|(family, importance)| {
        Family {
            importance,
            ..family
        }
        .profiles(6)
    })
}

/// Profiles, with an issue settled in a third of them, and in half with constraints that can be met.
fn elections() -> impl Strategy<Value = (Profile, Given, Constraints)> {
    (profiles(), 0..3, 0..60usize, any::<Option<u64>>()).prop_map(
        |(profile, settle, pick, seed)| {
            let variables = profile.variables();
            let settled = (Var::new(pick % variables.len()), Value::new(pick / 30));
            let given: Given = (settle == 0).then_some(settled).into_iter().collect();
            let constraints = seed.map(|seed| testkit::random_constraints(variables, seed));
            let constraints = constraints
                .filter(|drawn| !Definition::new(&profile, &given, drawn).feasible.is_empty());
            let constraints = constraints.unwrap_or_else(|| Constraints::none(variables));
            (profile, given, constraints)
        },
    )
}

fn election<'a>(profile: &'a Profile, given: &Given, constraints: &Constraints) -> Election<'a> {
    let election = Election::new(profile).with_given(given.clone()).unwrap();
    election.with_constraints(constraints.clone()).unwrap()
}

fn decide(profile: &Profile, given: &Given) -> Decision {
    let election = Election::new(profile).with_given(given.clone()).unwrap();
    election.decide(Rule::Majority).unwrap()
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
    #![proptest_config(testkit::config(400))]

    #[test]
    fn the_rule_is_its_definition((profile, given, constraints) in elections()) {
        let (election, definition) = (election(&profile, &given, &constraints), Definition::new(&profile, &given, &constraints));
        let decision = election.decide(Rule::Majority).unwrap();
        if decision.blocks.iter().all(|block| block.constrained) {
            // A query for each pair must give what the bits for all pairs give.
            prop_assert_eq!(&election.with_most_combinations(0).decide(Rule::Majority).unwrap().winners, &decision.winners);
        }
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
    fn the_votes_among_candidates_are_those_of_the_definition((profile, given, constraints) in elections()) {
        let election = election(&profile, &given, &constraints).with_most_combinations(0);
        let (decision, definition) = (election.decide(Rule::Majority).unwrap(), Definition::new(&profile, &given, &constraints));
        let winner = decision.winner().unwrap();
        prop_assert!(decision.proven);
        for block in &decision.blocks {
            let issues = block.choice.values().iter().map(|pair| pair.0).collect_vec();
            prop_assert_eq!(block.exhaustive, issues.len() == 1 || block.constrained);
            let shares = definition.shares_against(&issues, winner);
            for contest in &block.rivals {
                let rival = contest.second.values().iter().fold(winner.clone(), |at, &(var, value)| at.with(var, value));
                prop_assert!(shares.contains(&(rival, &contest.for_second / profile.total_weight())));
            }
        }
    }

    #[test]
    fn no_outcome_is_better_for_everybody_and_a_majority_for_one_is_reported((profile, _, constraints) in elections()) {
        let Some(profile) = consistent(&profile) else { return Ok(()) };
        let (decision, feasible) = (election(&profile, &Given::none(), &constraints).decide(Rule::Majority).unwrap(), testkit::feasible_outcomes(&constraints));
        let mut weights = BTreeMap::<Outcome, Fraction>::new();
        for agent in profile.agents() {
            for better in testkit::reachable(&profile.net(agent), decision.winner().unwrap()) {
                *weights.entry(better).or_default() += profile.weight(agent);
            }
        }
        weights.retain(|better, _| feasible.contains(better));
        let share = weights.into_values().max().unwrap_or_default() / profile.total_weight();
        prop_assert!(share < Fraction::ONE);
        prop_assert!(share <= Fraction::new(1, 2) || decision.beaten_by.is_some());
    }

    #[test]
    fn renaming_changes_nothing_but_ties(profile in families().prop_flat_map(|family| family.profiles(6)), seed: u64) {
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
        let (winner, tied, majority) =
            Definition::new(&profile, &given, &Constraints::none(profile.variables())).decide();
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

/// Every project has a majority, so none that still fits may be left out.
#[test]
fn a_large_budget_is_kept_and_used() {
    for seed in 0..4 {
        let rng = &mut rng(seed, 0);
        let variables = Variables::numbered([2; 24]).unwrap();
        let costs = variables
            .vars()
            .map(|_| rng.random_range(1..10usize))
            .collect_vec();
        let backers = variables
            .vars()
            .map(|_| rng.random_range(5..=9))
            .collect_vec();
        let net = |member| {
            let wish = |&backers: &usize| {
                Cpt::unconditional(Order::binary(Value::new(usize::from(
                    (member + backers) % 9 < backers,
                ))))
            };
            CpNet::new(variables.clone(), backers.iter().map(wish).collect()).unwrap()
        };
        let (profile, limit) = (
            Profile::from_nets((0..9).map(net)).unwrap(),
            costs.iter().sum::<usize>() / 3,
        );
        let budget = variables
            .vars()
            .fold(Constraints::builder(&variables), |budget, var| {
                budget.cost([(variables.name(var), "1")], costs[var.index()])
            });
        let decision = election(
            &profile,
            &Given::none(),
            &budget.limit(limit).build().unwrap(),
        )
        .decide(Rule::Majority)
        .unwrap();
        assert!(decision.proven && !decision.is_exhaustive());

        let (funded, left_out): (Vec<_>, Vec<_>) =
            (decision.winners[0].values().iter().zip(&costs))
                .partition(|(value, _)| value.index() == 1);
        let spent: usize = funded.into_iter().map(|(_, cost)| cost).sum();
        assert!(spent <= limit && left_out.iter().all(|(_, cost)| spent + *cost > limit));
        assert_eq!((decision.blocks[0].losses, &decision.beaten_by), (0, &None));
    }
}
