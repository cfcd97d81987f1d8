use cpnet_constraints::{Constraints, Cost, Rule, Sum, Tuples};
use cpnet_core::{Condition, Fraction, Outcome, Value, ValueSet, Var, Variable, Variables, rng};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

/// A few random constraints of every kind on these variables, with up to two hidden ones.
pub fn random_constraints(variables: &Variables, seed: u64) -> Constraints {
    let rng = &mut rng(seed, 1);
    let hidden = (0..rng.random_range(0..3)).map(|at| {
        let values = (0..rng.random_range(1..=3)).map(|value| value.to_string());
        Variable::new(format!("hidden{at}"), values)
    });
    let none = Constraints::none(variables);
    let none = none.and(hidden.collect(), None::<Rule>).unwrap();
    let all = none.all_variables();
    let rules = (0..rng.random_range(1..=4)).map(|_| match rng.random_range(0..7) {
        0 => Rule::Forbid(conditions(all, 1, rng)),
        1 => Rule::Require {
            when: conditions(all, 0, rng),
            then: conditions(all, 1, rng),
        },
        2 => Rule::Clause(conditions(all, 1, rng)),
        3 => Rule::Among(tuples(all, 0.6, rng)),
        4 => Rule::Except(tuples(all, 0.3, rng)),
        _ => Rule::Sum(sum(variables, rng)),
    });
    none.and(Vec::new(), Vec::from_iter(rules)).unwrap()
}

/// The outcomes that some values of the hidden variables make satisfy every constraint, ascending.
pub fn feasible_outcomes(constraints: &Constraints) -> Vec<Outcome> {
    let holds = |whole: &Outcome| constraints.list().iter().all(|c| c.rule.holds(whole));
    let count = constraints.variables().len();
    let visible = |whole: Outcome| whole.values()[..count].iter().copied().collect();
    let wholes = constraints.all_variables().outcomes();
    let mut outcomes: Vec<Outcome> = wholes.filter(holds).map(visible).collect();
    outcomes.dedup();
    outcomes
}

fn conditions(variables: &Variables, fewest: usize, rng: &mut impl Rng) -> Vec<Condition> {
    let count = rng.random_range(fewest..=3);
    let mut condition = || {
        let var = Var::new(rng.random_range(0..variables.len()));
        let draws = (0..rng.random_range(1..=2)).map(|_| rng.random_range(0..variables.size(var)));
        let values: ValueSet = draws.map(Value::new).collect();
        match rng.random_bool(0.3) {
            true => Condition::none(var, values),
            false => Condition::any(var, values),
        }
    };
    (0..count).map(|_| condition()).collect()
}

fn tuples(variables: &Variables, share: f64, rng: &mut impl Rng) -> Tuples {
    let mut vars = Vec::from_iter(variables.vars());
    vars.shuffle(rng);
    vars.truncate(rng.random_range(1..=4));
    let columns = Variables::numbered(vars.iter().map(|&var| variables.size(var))).unwrap();
    let rows = columns.outcomes().filter(|_| rng.random_bool(share));
    Tuples {
        rows: rows.map(|row| row.values().to_vec()).collect(),
        vars,
        names: Vec::new(),
    }
}

fn sum(variables: &Variables, rng: &mut impl Rng) -> Sum {
    let tenths = |count: i32| format!("{count}e-1").parse::<Fraction>().unwrap();
    let costs = (0..rng.random_range(0..=3 * variables.len())).map(|_| {
        let mut when = conditions(variables, 0, rng);
        when.truncate(rng.random_range(1..=2));
        let amount = tenths(rng.random_range(-4..=8));
        Cost { when, amount }
    });
    let mut sum = Sum {
        costs: costs.collect(),
        ..Sum::default()
    };
    let usual = sum.total(&cpnet_core::random_outcome(variables, rng));
    sum.limit = (rng.random_bool(0.8)).then(|| &usual + tenths(rng.random_range(-1..=3)));
    sum.minimum = (rng.random_bool(0.3)).then(|| &usual - tenths(rng.random_range(-1..=5)));
    sum
}
