//! The search against a listing of every outcome.

use cpnet_constraints::{Constraints, Error, Feasible, NamedCondition, Rule, Walk};
use cpnet_core::{
    Budget, Condition, Exhausted, Given, Meter, Outcome, Value, ValueSet, Var, Variable, Variables,
    random_outcome, rng,
};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use testkit::{config, feasible_outcomes, random_constraints};

fn meter() -> Meter {
    Budget::UNLIMITED.start()
}

fn cases() -> impl Strategy<Value = (Constraints, u64)> {
    (prop::collection::vec(1..=5usize, 1..=4), any::<u64>()).prop_map(|(sizes, seed)| {
        let variables = Variables::numbered(sizes).unwrap();
        (random_constraints(&variables, seed), seed)
    })
}

fn some_values(variables: &Variables, seed: u64, stream: u64) -> Vec<(Var, Value)> {
    let rng = &mut rng(seed, stream);
    let mut given = Vec::from_iter(&random_outcome(variables, rng));
    given.retain(|_| rng.random_bool(0.4));
    given
}

fn has(outcome: &Outcome, given: &[(Var, Value)]) -> bool {
    given.iter().all(|&(var, value)| outcome[var] == value)
}

/// The constraints at these positions.
fn only(constraints: &Constraints, positions: impl Iterator<Item = usize>) -> Constraints {
    let all = constraints.all_variables();
    let hidden = all.vars().filter(|&var| constraints.is_hidden(var));
    let hidden = hidden.map(|var| all[var].clone()).collect();
    let chosen = positions.map(|at| constraints.list()[at].clone());
    let none = Constraints::none(constraints.variables());
    none.and(hidden, chosen).unwrap()
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn questions_agree_with_a_listing((constraints, seed) in cases()) {
        let (variables, listed) = (constraints.variables(), feasible_outcomes(&constraints));
        let (mut feasible, meter) = (Feasible::new(&constraints), &mut meter());
        for stream in 0..4 {
            let given = some_values(variables, seed, stream);
            let left = Vec::from_iter(listed.iter().filter(|outcome| has(outcome, &given)));
            let found = feasible.completion(&given, meter)?;
            prop_assert!(found.map_or(left.is_empty(), |found| left.contains(&&found)));
            for var in variables.vars() {
                let values: ValueSet = left.iter().map(|outcome| outcome[var]).collect();
                prop_assert_eq!(&feasible.values(&given, var, meter)?, &values);
                prop_assert!(values.is_empty() || feasible.propagate(&given, meter)?
                    && values.is_subset(&feasible.open_values(var)));
            }
            let vars = Vec::from_iter(some_values(variables, seed, 9).iter().rev().map(|v| v.0));
            let project = |o: &&Outcome| Vec::from_iter(vars.iter().map(|&var| o[var]));
            let mut combinations = Vec::from_iter(left.iter().map(project));
            combinations.sort();
            combinations.dedup();
            let expected = Some(combinations).filter(|all| all.len() <= 6);
            prop_assert_eq!(feasible.combinations(&given, &vars, 6, meter)?, expected);
        }
        for outcome in variables.outcomes() {
            prop_assert_eq!(feasible.allows(&outcome, meter)?, listed.contains(&outcome));
        }
        let options = variables.vars().flat_map(|x| Value::range(variables.size(x)).map(move |v| (x, v)));
        let never = options.filter(|&option| !listed.iter().any(|o| has(o, &[option])));
        prop_assert_eq!(feasible.impossible(meter)?, Vec::from_iter(never));
    }

    #[test]
    fn a_walk_is_lexicographic_under_rankings_that_depend_on_earlier_values((constraints, seed) in cases()) {
        let variables = constraints.variables();
        let mut order = Vec::from_iter(variables.vars());
        order.shuffle(&mut rng(seed, 2));
        let rank = |var: Var, outcome: &Outcome, value: Value| {
            let earlier = order.iter().take_while(|&&other| other != var);
            (value.index() + earlier.map(|&x| outcome[x].index()).sum::<usize>()) % variables.size(var)
        };
        let mut expected = feasible_outcomes(&constraints);
        expected.sort_by_key(|o| Vec::from_iter(order.iter().map(|&var| rank(var, o, o[var]))));

        let (mut feasible, meter) = (Feasible::new(&constraints), &mut meter());
        let choose = |var, o: &Outcome, open: &ValueSet| open.iter().min_by_key(|&v| rank(var, o, v)).unwrap();
        let (mut walk, mut walked) = (Walk::new(&feasible, &[], &order), Vec::new());
        while let Some(outcome) = walk.next(&mut feasible, choose, meter)? {
            feasible.can_complete(&some_values(variables, seed, walked.len() as u64), meter)?;
            walked.push(outcome);
        }
        prop_assert_eq!(walked, expected);
    }

    #[test]
    fn conflicts_are_minimal((constraints, seed) in cases()) {
        let given = some_values(constraints.variables(), seed, 0);
        let allows = |c: &Constraints, given: &[_]| feasible_outcomes(c).iter().any(|o| has(o, given));
        let conflict = constraints.conflict(&given, &mut meter())?;
        prop_assert_eq!(conflict.is_none(), allows(&constraints, &given));
        if let Some(conflict) = conflict {
            prop_assert!(!allows(&only(&constraints, conflict.iter().copied()), &given));
            for spared in &conflict {
                let others = conflict.iter().copied().filter(|at| at != spared);
                prop_assert!(allows(&only(&constraints, others), &given));
            }
        }
        let outcome = random_outcome(constraints.variables(), &mut rng(seed, 3));
        let broken = constraints.broken_by(&outcome, &mut meter())?;
        let whole = Vec::from_iter(&outcome);
        prop_assert_eq!(broken.is_empty(), allows(&constraints, &whole));
        prop_assert_eq!(broken.is_empty(), allows(&only(&constraints, broken.iter().copied()), &whole));
    }

    #[test]
    fn only_outcomes_that_can_make_the_same_change_are_excluded((constraints, seed) in cases()) {
        let mut listed = feasible_outcomes(&constraints);
        listed.shuffle(&mut rng(seed, 4));
        let [from, to, ..] = &listed[..] else { return Ok(()) };
        let (mut within, meter) = (Feasible::new(&constraints), &mut meter());
        let mut narrowed = within.clone();
        narrowed.exclude_like(&mut within, [from, to], [], meter)?;
        if constraints.all_variables() == constraints.variables() {
            prop_assert!(!narrowed.allows(from, meter)?);
        }
        for outcome in &listed {
            if !narrowed.allows(outcome, meter)? {
                let changed = from.differences(to).fold(outcome.clone(), |o, x| o.with(x, to[x]));
                prop_assert!(from.differences(to).all(|x| outcome[x] == from[x]));
                prop_assert!(listed.contains(&changed));
            }
        }
    }
}

/// Each pigeon has a hole of its own, which takes thousands of conflicts to refute.
fn pigeons(pigeons: usize, holes: usize) -> Constraints {
    let variables = Variables::numbered(vec![holes; pigeons]).unwrap();
    let mut rules = Vec::new();
    for (a, b) in (0..pigeons).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let both = |hole| [a, b].map(|pigeon| Condition::is(Var::new(pigeon), hole));
        rules.extend(Value::range(holes).map(|hole| Rule::Forbid(both(hole).into())));
    }
    Constraints::none(&variables)
        .and(Vec::new(), rules)
        .unwrap()
}

#[test]
fn a_long_search_can_be_stopped_and_taken_up_again() {
    let mut feasible = Feasible::new(&pigeons(8, 7));
    let short = || Budget::steps(100_000).start();
    assert_eq!(
        feasible.can_complete(&[], &mut short()),
        Err(Exhausted::Steps)
    );
    assert_eq!(feasible.can_complete(&[], &mut meter()), Ok(false));
}

#[test]
fn a_walk_through_hard_constraints_still_finds_the_first_outcome() {
    // The last hole is closed unless the first pigeon, which would rather not, goes there.
    let holes = pigeons(8, 8);
    let last = |pigeon| Condition::is(Var::new(pigeon), Value::new(7));
    let closed = (1..8).map(|pigeon| Rule::Forbid(vec![last(pigeon)]));
    let mut feasible = Feasible::new(&holes.and(Vec::new(), closed).unwrap());
    let order = Vec::from_iter(Var::range(8));
    let first = feasible.first(
        &[],
        &order,
        |_, _, open| open.first().unwrap(),
        &mut meter(),
    );
    assert_eq!(first, Ok(Some(testkit::bits("70123456"))));
}

#[test]
fn the_builder_takes_names_and_exact_amounts() {
    let yes_or_no = |name| Variable::new(name, ["yes", "no"]);
    let variables = Variables::new(["a", "b", "c", "d"].map(yes_or_no)).unwrap();
    let builder = || Constraints::builder(&variables);
    let constraints = (builder().hidden([yes_or_no("h")]))
        .require_any([("c", "yes"), ("h", "yes")])
        .forbid([NamedCondition::none("h", ["no"]), ("d", "no").into()])
        .cost([("a", "yes")], 0.1)
        .cost([("b", "yes")], 0.2)
        .limit(0.3)
        .minimum("3/10")
        .build()
        .unwrap();
    assert_eq!(feasible_outcomes(&constraints).len(), 3);
    let words = Vec::from_iter((0..3).map(|at| constraints.describe(at)));
    assert_eq!(
        words,
        [
            "c=yes or h=yes is required",
            "h!=no and d=no cannot go together",
            "the total cost must be at least 0.3 and at most 0.3"
        ]
    );
    let [a, b, c, d] = [0, 1, 2, 3].map(Var::new);
    assert_eq!(constraints.groups(&Given::none()), [[a, b], [c, d]]);
    let given = variables.given([("a", "yes")]).unwrap();
    assert_eq!(constraints.groups(&given), [[c, d]]);

    let error = |builder: cpnet_constraints::ConstraintsBuilder| builder.build().unwrap_err();
    let unknown = cpnet_core::Error::UnknownVariable("e".to_owned());
    assert_eq!(error(builder().forbid([("e", "yes")])), unknown.into());
    assert_eq!(
        error(builder().limit("much")),
        Error::Amount("much".to_owned())
    );
    assert_eq!(
        error(builder().limit(1).minimum("1e-40")),
        Error::TooFine(0)
    );
}
