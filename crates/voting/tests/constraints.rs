//! The rules other than `majority` under constraints, against brute force.

use cpnet_constraints::Constraints;
use cpnet_core::{Agent, Fraction, Given, Order, Outcome, Profile, Value, Var};
use cpnet_voting::{Election, Error, Rule};
use itertools::Itertools;
use proptest::prelude::*;
use testkit::Family;

struct Case {
    profile: Profile,
    given: Given,
    constraints: Constraints,
    /// The feasible outcomes with the given values, in the order of the tie rule.
    feasible: Vec<Outcome>,
}

impl Case {
    fn new(profile: Profile, seed: u64) -> Self {
        let settled = seed
            .is_multiple_of(3)
            .then_some((Var::new(0), Value::new(1)));
        let mut case = Self {
            given: settled.into_iter().collect(),
            constraints: testkit::random_constraints(profile.variables(), seed),
            profile,
            feasible: Vec::new(),
        };
        let order = case.election().order().to_vec();
        case.feasible = testkit::feasible_outcomes(&case.constraints);
        (case.feasible).retain(|outcome| settled.is_none_or(|(var, value)| outcome[var] == value));
        (case.feasible).sort_by_key(|outcome| order.iter().map(|&var| outcome[var]).collect_vec());
        case
    }

    fn election(&self) -> Election<'_> {
        let election = Election::new(&self.profile).with_given(self.given.clone());
        (election.unwrap().with_constraints(self.constraints.clone())).unwrap()
    }

    fn row(&self, agent: Agent, var: Var, at: &Outcome) -> Order {
        let row = self.profile.table(agent, var).at(at);
        row.with_unmentioned_last(self.profile.variables().size(var))
    }

    /// Each open issue in order, with the values that it has in the feasible outcomes that begin
    /// as this one does.
    fn open(&self, at: &Outcome) -> Vec<(Var, Vec<Value>)> {
        let order = self.election().order().to_vec();
        let open = |(place, &var): (usize, &Var)| {
            let alike = self
                .feasible
                .iter()
                .filter(|other| order[..place].iter().all(|&x| other[x] == at[x]));
            (var, alike.map(|other| other[var]).unique().collect())
        };
        order
            .iter()
            .enumerate()
            .map(open)
            .filter(|(var, _)| self.given.get(*var).is_none())
            .collect()
    }

    /// The part of an agent's weight that goes to a value.
    fn part(&self, agent: Agent, var: Var, at: &Outcome, open: &[Value], value: Value) -> Fraction {
        let row = self.row(agent, var, at);
        let tops = open
            .iter()
            .filter(|&&own| open.iter().all(|&other| !row.prefers(other, own)))
            .collect_vec();
        Fraction::new(tops.contains(&&value).into(), tops.len() as u64)
    }

    fn winners(&self, rule: Rule) -> Vec<Outcome> {
        self.election()
            .decide(rule)
            .map(|decision| decision.winners)
            .unwrap_or_default()
    }

    fn highest<S: Ord>(&self, score: impl Fn(&Outcome) -> S) -> Vec<Outcome> {
        self.feasible
            .iter()
            .cloned()
            .max_set_by_key(score)
            .into_iter()
            .take(6)
            .collect()
    }
}

proptest! {
    #![proptest_config(testkit::config(250))]

    #[test]
    fn every_winner_is_feasible_or_the_conflict_is_shown(profile in prop_oneof![Family::ANY.profiles(4), Family::BINARY.profiles(4)], seed: u64) {
        let case = Case::new(profile, seed);
        for rule in Rule::ALL {
            match case.election().decide(rule) {
                Ok(decision) => prop_assert!(!case.feasible.is_empty() && decision.winners.iter().all(|winner| case.feasible.contains(winner))),
                Err(error) => prop_assert_eq!(matches!(error, Error::Infeasible(lines) if !lines.is_empty()), case.feasible.is_empty()),
            }
        }
    }

    #[test]
    fn the_rules_with_an_order_keep_to_values_that_can_be_completed(profile in Family::ACYCLIC.profiles(4), seed: u64) {
        let case = Case::new(profile, seed);
        let (profile, pr) = (&case.profile, cpnet_aggregate::proportion(&case.profile).unwrap());
        let leads = |at: &Outcome| case.open(at).into_iter().all(|(var, open)| {
            let speaks = |agent: &Agent| open.iter().any(|&value| profile.table(*agent, var).at(at).mentioned().contains(value));
            let votes = |&value: &Value| profile.agents().filter(speaks).map(|agent| case.part(agent, var, at, &open, value) * profile.weight(agent)).sum::<Fraction>();
            open.iter().map(votes).max() == Some(votes(&at[var]))
        });
        prop_assert_eq!(case.winners(Rule::Sequential), case.highest(leads));

        let follows_a_mode = |at: &Outcome| case.open(at).into_iter().all(|(var, open)| {
            pr.table(var).at(at).modes().any(|mode| open.iter().all(|&other| !mode.prefers(other, at[var])))
        });
        prop_assert_eq!(case.winners(Rule::PrI), case.highest(follows_a_mode));

        let chance = |at: &Outcome| case.open(at).into_iter().map(|(var, _)| pr.table(var).at(at).top(at[var])).product::<Fraction>();
        if case.feasible.iter().any(|at| !chance(at).is_zero()) {
            prop_assert_eq!(case.winners(Rule::PrO), case.highest(chance));
        }

        let backing = |at: &Outcome| -> Fraction {
            let part = |agent| case.open(at).iter().map(|(var, open)| case.part(agent, *var, at, open, at[*var])).product::<Fraction>();
            profile.agents().map(|agent| part(agent) * profile.weight(agent)).sum()
        };
        prop_assert_eq!(case.winners(Rule::Plurality), case.highest(backing));
    }

    #[test]
    fn local_condorcet_winners_withstand_every_feasible_change(profile in Family::ANY.profiles(5), seed: u64) {
        let case = Case::new(profile, seed);
        let weight = |var, a: &Outcome, b: &Outcome| -> Fraction {
            let agents = case.profile.agents().filter(|&agent| case.row(agent, var, a).prefers(a[var], b[var]));
            agents.map(|agent| case.profile.weight(agent)).sum()
        };
        let is_stable = |at: &&Outcome| case.feasible.iter().all(|other| {
            at.differences(other).exactly_one().map_or(true, |var| weight(var, other, at) <= weight(var, at, other))
        });
        prop_assert_eq!(case.winners(Rule::LocalCondorcet), case.feasible.iter().filter(is_stable).cloned().collect_vec());
    }
}
