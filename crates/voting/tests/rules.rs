//! Every rule against brute force, and what no rule may depend on.

use cpnet_core::{Agent, Budget, Fraction, Given, Order, Outcome, Profile, Value, Var};
use cpnet_voting::{Comparison, Election, Error, Rule, Scores, majority_entails};
use proptest::prelude::*;
use testkit::{Family, dominates};

/// Profiles of every kind, with some issues settled in half of them.
fn elections() -> impl Strategy<Value = (Profile, Given)> {
    let families = [
        Family::BINARY,
        Family::ACYCLIC,
        Family::ANY,
        Family {
            cyclic: true,
            parents: 1,
            ..Family::BINARY
        },
        Family {
            cyclic: true,
            incomplete: true,
            variables: 8,
            parents: 1,
            ..Family::BINARY
        },
    ];
    (
        prop::sample::select(families.to_vec()).prop_flat_map(|family| family.profiles(5)),
        any::<[bool; 2]>(),
        any::<[u8; 2]>(),
    )
        .prop_map(|(profile, [settle, second], picks)| {
            let pick = |pick: u8| {
                (
                    Var::new(usize::from(pick) % profile.variables().len()),
                    Value::new(second.into()),
                )
            };
            let given = picks.into_iter().filter(|_| settle).map(pick).collect();
            (profile, given)
        })
}

/// The outcomes with the given values, in the order of the tie rule.
fn candidates(election: &Election) -> Vec<Outcome> {
    let allowed = |outcome: &Outcome| {
        election
            .given()
            .iter()
            .all(|(var, value)| outcome[var] == value)
    };
    let mut outcomes: Vec<_> = election
        .profile()
        .variables()
        .outcomes()
        .filter(allowed)
        .collect();
    outcomes
        .sort_by_key(|outcome| Vec::from_iter(election.order().iter().map(|&var| outcome[var])));
    outcomes
}

fn open_issues(election: &Election) -> Vec<Var> {
    election
        .order()
        .iter()
        .copied()
        .filter(|&var| election.given().get(var).is_none())
        .collect()
}

fn weight_where(profile: &Profile, holds: impl Fn(Agent) -> bool) -> Fraction {
    profile
        .agents()
        .filter(|&agent| holds(agent))
        .map(|agent| profile.weight(agent))
        .sum()
}

fn choice_order(profile: &Profile, agent: Agent, var: Var, outcome: &Outcome) -> Order {
    profile
        .table(agent, var)
        .at(outcome)
        .with_unmentioned_last(profile.variables().size(var))
}

/// The part of an agent's weight that goes to the outcome's value on one issue.
fn part(profile: &Profile, agent: Agent, var: Var, outcome: &Outcome) -> Fraction {
    let order = choice_order(profile, agent, var, outcome);
    let tops: Vec<Value> = Value::range(profile.variables().size(var))
        .filter(|&value| order.better_than(value).is_empty())
        .collect();
    Fraction::new(tops.contains(&outcome[var]).into(), tops.len() as u64)
}

/// The first few outcomes with the highest score.
fn highest(election: &Election, score: impl Fn(&Outcome) -> Fraction) -> Vec<Outcome> {
    let scored: Vec<_> = candidates(election)
        .into_iter()
        .map(|outcome| (score(&outcome), outcome))
        .collect();
    let best = scored.iter().map(|(score, _)| score).max().cloned();
    scored
        .into_iter()
        .filter(|(score, _)| Some(score) == best.as_ref())
        .map(|(_, outcome)| outcome)
        .take(6)
        .collect()
}

/// Where only needless parents close a cycle, ties follow the order that is left without them.
fn assert_same_winners(election: &Election, found: &[Outcome], mut expected: Vec<Outcome>) {
    let stated = |var| {
        election
            .profile()
            .graph()
            .parents(var)
            .filter(move |_| election.given().get(var).is_none())
    };
    let mut found = found.to_vec();
    if !cpnet_core::Graph::new(election.profile().variables(), stated).is_acyclic() {
        assert_eq!(found.len(), expected.len());
        if found.len() == 6 {
            return;
        }
        found.sort();
        expected.sort();
    }
    assert_eq!(found, expected);
}

fn all_winners(profile: &Profile, given: &Given) -> Vec<Option<Vec<Outcome>>> {
    let election = Election::new(profile).with_given(given.clone()).unwrap();
    Rule::ALL
        .iter()
        .map(|&rule| election.decide(rule).ok().map(|decision| decision.winners))
        .collect()
}

fn rebuilt(profile: &Profile, agents: impl Iterator<Item = (Agent, Fraction)>) -> Profile {
    let mut builder = Profile::builder(profile.variables().clone());
    for (index, (agent, weight)) in agents.enumerate() {
        builder
            .add(format!("b{index}"), weight, &profile.net(agent))
            .unwrap();
    }
    builder.build().unwrap()
}

proptest! {
    #![proptest_config(testkit::config(400))]

    #[test]
    fn local_condorcet_finds_every_stable_outcome((profile, given) in elections()) {
        let election = Election::new(&profile).with_given(given).unwrap();
        let is_stable = |outcome: &Outcome| open_issues(&election).into_iter().all(|var| {
            let weight = |a, b| weight_where(&profile, |agent| choice_order(&profile, agent, var, outcome).prefers(a, b));
            Value::range(profile.variables().size(var)).all(|to| weight(to, outcome[var]) <= weight(outcome[var], to))
        });
        let decision = election.decide(Rule::LocalCondorcet).unwrap();
        prop_assert!(decision.proven);
        prop_assert_eq!(decision.winners, Vec::from_iter(candidates(&election).into_iter().filter(is_stable)));
    }

    #[test]
    fn plurality_finds_the_outcomes_with_the_most_weight((profile, given) in elections()) {
        let election = Election::new(&profile).with_given(given).unwrap();
        let issues = open_issues(&election);
        let backing = |agent, outcome: &Outcome| issues.iter().map(|&var| part(&profile, agent, var, outcome)).product::<Fraction>() * profile.weight(agent);
        match election.decide(Rule::Plurality) {
            Ok(decision) => prop_assert_eq!(decision.winners, highest(&election, |outcome| profile.agents().map(|agent| backing(agent, outcome)).sum())),
            Err(error) => prop_assert!(matches!(error, Error::CyclicAgent { .. }) && profile.agents().any(|agent| !profile.net(agent).graph().is_acyclic()), "{}", error),
        }
    }

    #[test]
    fn sequential_gives_each_issue_to_the_most_weight((profile, given) in elections()) {
        let election = Election::new(&profile).with_given(given).unwrap();
        let votes = |var, outcome: &Outcome| -> Fraction {
            let speakers = profile.agents().filter(|&agent| !profile.table(agent, var).at(outcome).is_empty());
            speakers.map(|agent| part(&profile, agent, var, outcome) * profile.weight(agent)).sum()
        };
        let leads = |var, outcome: &Outcome| Value::range(profile.variables().size(var)).all(|other| votes(var, &outcome.with(var, other)) <= votes(var, outcome));
        let wins = |outcome: &Outcome| Fraction::from(u64::from(open_issues(&election).into_iter().all(|var| leads(var, outcome))));
        match election.decide(Rule::Sequential) {
            Ok(decision) => {
                assert_same_winners(&election, &decision.winners, highest(&election, wins));
                for tally in election.tallies(&decision.winners[0]).unwrap() {
                    prop_assert_eq!(&tally.votes[decision.winners[0][tally.var].index()], &votes(tally.var, &decision.winners[0]));
                }
            }
            Err(_) => prop_assert!(election.conflict().is_some() && profile.shared_order().is_err()),
        }
    }

    #[test]
    fn pr_o_finds_the_likeliest_optimum((profile, given) in elections()) {
        let election = Election::new(&profile).with_given(given).unwrap();
        let (net, issues) = (election.proportion().unwrap(), open_issues(&election));
        let chance = |outcome: &Outcome| issues.iter().map(|&var| net.table(var).at(outcome).top(outcome[var])).product();
        match election.decide(Rule::PrO) {
            Ok(decision) => assert_same_winners(&election, &decision.winners, highest(&election, chance)),
            Err(_) => prop_assert!(election.conflict().is_some()),
        }
    }

    #[test]
    fn pr_i_is_the_optimum_of_the_most_probable_net(profile in Family { values: 5, variables: 2, ..Family::ACYCLIC }.profiles(6)) {
        let election = Election::new(&profile);
        let expected = Vec::from_iter(election.proportion().unwrap().induced_optima(election.given()).unwrap().take(6));
        prop_assert_eq!(election.decide(Rule::PrI).unwrap().winners, expected);
    }

    #[test]
    fn a_rule_of_ones_own_runs_in_sequence(profile in Family::BINARY.profiles(5)) {
        let election = Election::new(&profile);
        let own = election.in_sequence(|_, _, orders| {
            let weight = |value| orders.iter().filter(|(order, _)| order.tops().contains(value)).map(|(_, weight)| weight).sum::<Fraction>();
            Value::range(2).filter(|&value| Value::range(2).all(|other| weight(other) <= weight(value))).collect()
        });
        prop_assert_eq!(own, election.decide(Rule::Sequential));
    }

    #[test]
    fn no_winner_depends_on_the_order_of_the_agents_or_on_a_split_weight((profile, given) in elections()) {
        let weighted = || profile.agents().map(|agent| (agent, profile.weight(agent).clone()));
        let third = profile.weight(Agent::new(0)) / Fraction::from(3);
        let copies = [(Agent::new(0), third.clone()), (Agent::new(0), &third + &third)];
        let expected = all_winners(&profile, &given);
        prop_assert_eq!(&expected, &all_winners(&rebuilt(&profile, weighted().rev()), &given));
        prop_assert_eq!(&expected, &all_winners(&rebuilt(&profile, weighted().skip(1).chain(copies)), &given));
    }

    #[test]
    fn an_agent_without_weight_changes_nothing((profile, given) in elections()) {
        prop_assume!(profile.agents().len() > 1);
        let others = || profile.agents().skip(1).map(|agent| (agent, profile.weight(agent).clone()));
        let observed = rebuilt(&profile, others().chain([(Agent::new(0), Fraction::ZERO)]));
        prop_assert_eq!(all_winners(&observed, &given), all_winners(&rebuilt(&profile, others()), &given));
    }

    #[test]
    fn comparisons_and_scores_follow_section_4_1((profile, _) in elections(), picks: [prop::sample::Index; 3]) {
        let outcomes: Vec<Outcome> = profile.variables().outcomes().collect();
        let winners = picks.map(|pick| pick.get(&outcomes).clone());
        let counts = |a: &Outcome, b: &Outcome| {
            let entails = |agent, a, b| dominates(&profile.net(agent), a, b);
            let neither = weight_where(&profile, |agent| !entails(agent, a, b) && !entails(agent, b, a));
            [weight_where(&profile, |agent| entails(agent, a, b)), weight_where(&profile, |agent| entails(agent, b, a)), neither]
        };
        let [a, b, _] = &winners;
        let found = Comparison::new(&profile, a, b, Budget::UNLIMITED).unwrap();
        let expected = counts(a, b);
        prop_assert_eq!(&[found.better, found.worse, found.incomparable].map(|share| share * profile.total_weight()), &expected);
        let majority = expected[0] > profile.total_weight() - &expected[0];
        prop_assert_eq!(majority_entails(&profile, a, b, Budget::UNLIMITED), Ok(Some(majority)));

        let dom = winners.each_ref().map(|other| {
            let [more, less, neither] = counts(a, other);
            f64::from(more > less && more > neither) - f64::from(less > more && less > neither)
        });
        let all_equal = Scores::new(&profile, &[a.clone(), a.clone(), a.clone()], Budget::UNLIMITED).unwrap();
        let scores = Scores::default() + Scores::new(&profile, &winners, Budget::UNLIMITED).unwrap() + all_equal;
        prop_assert_eq!((scores.pair(0, 1), scores.pair(1, 0)), (dom[1] / 2.0, -dom[1] / 2.0));
        prop_assert_eq!((scores.copeland(0), scores.unknown()), (dom.iter().sum::<f64>() / 2.0, 0));
    }
}
