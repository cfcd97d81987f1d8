//! Random nets with relative importance. The tests use them too.

use clap::ValueEnum;
use cpnet_core::{Condition, CpNet, Outweighs, Pair, Statement, Value, Var, random_outcome};
use rand::seq::IteratorRandom;
use rand::{Rng, RngExt};

/// How much importance is added to a net whose declared order is topological.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Arcs {
    /// One variable in ten outweighs a later one.
    Few,
    /// Each outweighs three later ones.
    Many,
    /// Each outweighs two later ones under a condition. Of every other two neighbours, a condition
    /// says which outweighs the other.
    Conditional,
    /// Each outweighs all later ones.
    Lexicographic,
}

impl Arcs {
    pub fn add_to(self, net: &CpNet, rng: &mut impl Rng) -> CpNet {
        let (variables, mut statements) = (net.variables(), Vec::new());
        let mut say = |x: usize, when: Option<Condition>, less: Vec<usize>| {
            let less = Outweighs::Variables(less.into_iter().map(Var::new).collect());
            statements.push(Statement::importance(Var::new(x), when, less));
        };
        for x in 0..variables.len().saturating_sub(1) {
            let later = x + 1..variables.len();
            match self {
                Self::Few if x % 10 == 0 => say(x, None, later.sample(rng, 1)),
                Self::Many => say(x, None, later.sample(rng, 3)),
                Self::Conditional if x > 0 => {
                    let mut condition = || {
                        let var = Var::new(rng.random_range(0..x));
                        (var, Value::new(rng.random_range(0..variables.size(var))))
                    };
                    let [(first, one), (second, other)] = [condition(), condition()];
                    let is_parent = net.table(Var::new(x + 1)).parents().contains(&Var::new(x));
                    if x % 4 == 1 && !is_parent {
                        say(x, Some(Condition::is(first, one)), vec![x + 1]);
                        say(x + 1, Some(Condition::none(first, one.into())), vec![x]);
                    }
                    let less = later.skip(1).sample(rng, 2);
                    if !less.is_empty() {
                        say(x, Some(Condition::is(second, other)), less);
                    }
                }
                Self::Lexicographic => say(x, None, later.collect()),
                Self::Few | Self::Conditional => {}
            }
        }
        net.with_statements(statements)
            .expect("importance contradicts no row")
    }
}

/// The ends of a walk of up to twice as many steps as there are variables. A step uses a rule where
/// it can, and gives random values to all that the rule outweighs.
pub fn planted(net: &CpNet, rng: &mut impl Rng) -> Pair {
    loop {
        let worse = random_outcome(net.variables(), rng);
        let mut better = worse.clone();
        for _ in 0..rng.random_range(1..=2 * net.variables().len()) {
            let Some(flip) = net.improving_flips(&better).choose(rng) else {
                break;
            };
            let rules = net.importance_of(flip.var).iter();
            let rule = rules.filter(|rule| rule.covers(&better, flip)).choose(rng);
            for &var in rule.iter().flat_map(|rule| rule.outweighs()) {
                better[var] = Value::new(rng.random_range(0..net.variables().size(var)));
            }
            better[flip.var] = flip.to;
        }
        if better != worse {
            return Pair { better, worse };
        }
    }
}

/// A planted query with one value of the better outcome changed.
pub fn near(net: &CpNet, rng: &mut impl Rng) -> Pair {
    let mut pair = planted(net, rng);
    let var = Var::new(rng.random_range(0..net.variables().len()));
    let size = net.variables().size(var);
    pair.better[var] = Value::new((pair.better[var].index() + rng.random_range(1..size)) % size);
    pair
}
