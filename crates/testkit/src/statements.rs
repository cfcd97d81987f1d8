//! Random statements of every form.

use cpnet_core::{Condition, CpNet, Outweighs, Prefer, Statement, Value, ValueSet, Var, Variables};
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rand::{Rng, RngExt};

use crate::Family;

impl Family {
    /// The net with what this family has beyond tables. Unless the family is cyclic, all arrows go
    /// along `order`.
    pub(crate) fn restated(self, mut net: CpNet, order: &[Var], rng: &mut impl Rng) -> CpNet {
        let variables = net.variables().clone();
        let sides = |at: usize| match self.cyclic {
            true => [(); 2].map(|()| [&order[..at], &order[at + 1..]].concat()),
            false => [order[..at].to_vec(), order[at + 1..].to_vec()],
        };
        if self.stated {
            net = CpNet::from_statements(variables.clone(), Vec::new()).unwrap();
            for at in (0..4).flat_map(|_| 0..order.len()) {
                let (var, [before, after]) = (order[at], sides(at));
                let when = conditions(&variables, &before[..before.len().min(self.parents)], rng);
                let prefer = prefer(variables.size(var), rng);
                let mut statement = Statement::stated(&variables, var, when, &prefer).unwrap();
                if rng.random_bool(0.2) {
                    statement = statement.otherwise();
                }
                if self.importance && rng.random_bool(0.25) {
                    statement = statement.outweighing(self.outweighs(&after, rng));
                }
                net = net.with_statements([statement]).unwrap_or(net);
            }
        } else if self.importance {
            for _ in 0..rng.random_range(1..=order.len() + 1) {
                let at = rng.random_range(0..order.len());
                let (var, [before, after]) = (order[at], sides(at));
                let (row, own) = net.table(var).iter().choose(rng).unwrap();
                let statement = match own.chains().choose(rng).filter(|_| rng.random_bool(0.4)) {
                    Some(chain) => {
                        let pair = variables.order(var, &chain[..2]).unwrap();
                        Statement::new(var, net.table(var).parents().context(row), pair)
                    }
                    None => Statement::new(
                        var,
                        conditions(&variables, &before, rng),
                        Default::default(),
                    ),
                };
                let statement = statement.outweighing(self.outweighs(&after, rng));
                if statement.outweighs().is_some() {
                    net = net.with_statements([statement]).unwrap_or(net);
                }
            }
        }
        net
    }

    fn outweighs(self, among: &[Var], rng: &mut impl Rng) -> Outweighs {
        if self.cyclic && rng.random_bool(0.15) {
            return Outweighs::TheRest;
        }
        Outweighs::Variables(
            among
                .iter()
                .copied()
                .filter(|_| rng.random_bool(0.6))
                .collect(),
        )
    }
}

fn conditions(variables: &Variables, among: &[Var], rng: &mut impl Rng) -> Vec<Condition> {
    let mut conditions = Vec::new();
    for &var in among {
        let values = some_values(variables.size(var), rng);
        match rng.random_range(0..5) {
            0 => conditions.push(Condition::any(var, values)),
            1 => conditions.push(Condition::none(var, values)),
            _ => {}
        }
    }
    conditions
}

fn some_values(size: usize, rng: &mut impl Rng) -> ValueSet {
    let count = rng.random_range(1..size);
    Value::range(size).sample(rng, count).into_iter().collect()
}

fn prefer(size: usize, rng: &mut impl Rng) -> Prefer {
    match rng.random_range(0..10) {
        0 => Prefer::Lowest,
        1 => Prefer::Highest,
        2 => Prefer::Not(some_values(size, rng)),
        3 => Prefer::Ranks(Vec::new()),
        _ => {
            let mut values: Vec<Value> = Value::range(size).collect();
            values.shuffle(rng);
            values.truncate(rng.random_range(1..=size));
            let ranks = values.chunk_by(|_, _| rng.random_bool(0.3));
            Prefer::Ranks(ranks.map(|rank| rank.iter().copied().collect()).collect())
        }
    }
}
