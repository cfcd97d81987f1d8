//! Random nets under random clauses, a budget, or the constraints of a file.

use std::path::Path;

use anyhow::Result;
use cpnet_constraints::{Constraints, Feasible, Rule};
use cpnet_core::{
    Budget, Condition, CpNet, Fraction, Order, Parents, Table, Value, Var, Variables,
};
use cpnet_formats::{Source, read_constraints};
use pcpnet::{Distribution, PcpNet};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};

/// Constraints, with a PCP-net and its most probable induced net.
pub struct Case {
    pub net: CpNet,
    pub probable: PcpNet,
    pub constraints: Constraints,
}

impl Case {
    /// Each variable has so many parents among those before it in a random order.
    pub fn new(constraints: Constraints, parents: usize, rng: &mut impl Rng) -> Result<Self> {
        let variables = constraints.variables();
        let mut order = Vec::from_iter(variables.vars());
        order.shuffle(rng);
        let mut tables = Vec::new();
        for (at, &var) in order.iter().enumerate() {
            let parents = Parents::new(variables, var, order[..at].sample(rng, parents).copied())?;
            tables.push((
                var,
                Table::from_fn(parents, |_| row(variables.size(var), rng)),
            ));
        }
        tables.sort_by_key(|table| table.0);
        let tables = tables.into_iter().map(|table| table.1.into());
        let probable = PcpNet::new(variables.clone(), tables.collect())?;
        Ok(Self {
            net: probable.most_probable_net()?,
            probable,
            constraints,
        })
    }
}

/// The rotations of a random ranking, with random weights.
fn row(size: usize, rng: &mut impl Rng) -> Distribution {
    let mut ranking = Vec::from_iter(Value::range(size));
    ranking.shuffle(rng);
    let weights = Vec::from_iter((0..size).map(|_| rng.random_range(1..=1000)));
    let total = weights.iter().sum();
    let orders = weights.iter().map(|&weight| {
        ranking.rotate_left(1);
        let order = Order::chain(&ranking).expect("no value repeats");
        (order, Fraction::new(weight, total))
    });
    Distribution::new(size, orders).expect("the weights add up")
}

/// Twice as many clauses of three literals as binary variables, which allow some outcome.
pub fn clauses(count: usize, rng: &mut impl Rng) -> Result<Constraints> {
    let none = Constraints::none(&Variables::numbered(vec![2; count])?);
    let vars = Vec::from_iter(Var::range(count));
    loop {
        let clause = |_| {
            let chosen = Vec::from_iter(vars.sample(rng, 3));
            let literal = |&var| Condition::is(var, Value::new(rng.random_range(0..2)));
            Rule::Clause(chosen.into_iter().map(literal).collect())
        };
        let constraints = none.and(Vec::new(), (0..2 * count).map(clause))?;
        if Feasible::new(&constraints).can_complete(&[], &mut Budget::UNLIMITED.start())? {
            return Ok(constraints);
        }
    }
}

/// Projects that cost up to 100,000.00 each, and a limit of a fifth of their total.
pub fn budget(count: usize, rng: &mut impl Rng) -> Result<Constraints> {
    let cents = Vec::from_iter((0..count).map(|_| rng.random_range(100_000..10_000_000)));
    let builder = Constraints::builder(&Variables::numbered(vec![2; count])?);
    let builder = (0..).zip(&cents).fold(builder, |builder, (at, &cents)| {
        builder.cost([(format!("x{at}"), "1")], Fraction::new(cents, 100))
    });
    Ok(builder
        .limit(Fraction::new(cents.iter().sum(), 500))
        .build()?)
}

/// The constraints of a file, for a model with one in so many of its variables, from the first.
pub fn file(path: &Path, part: usize) -> Result<Constraints> {
    let read = |variables: &Variables| {
        read_constraints(&Constraints::none(variables), [Source::file(path)])
    };
    let all = read(&Variables::new([])?)?.0.all_variables().clone();
    let visible = all
        .vars()
        .take(all.len() / part)
        .map(|var| all[var].clone());
    Ok(read(&Variables::new(visible)?)?.0)
}
