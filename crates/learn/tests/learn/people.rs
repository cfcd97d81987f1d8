//! Simulated people whose tastes are a utility, which the tests and the benchmark share.

use cpnet_core::{CpNet, Order, Outcome, Parents, Table, Value, Var, Variables};
use cpnet_learn::Question;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// A standard normal draw (Box and Muller).
pub fn normal(rng: &mut ChaCha8Rng) -> f64 {
    let radius = (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt();
    radius * (std::f64::consts::TAU * rng.random::<f64>()).cos()
}

/// Somebody with a standard normal term for each option, and for each of some pairs of issues, a
/// term with deviation 1.2 for each pair of their options.
pub struct Person {
    pub variables: Variables,
    mains: Vec<Vec<f64>>,
    interactions: Vec<(Var, Var, Vec<f64>)>,
}

impl Person {
    /// A person with this many issues, each of three or four options.
    pub fn new(issues: usize, interactions: usize, rng: &mut ChaCha8Rng) -> Self {
        let variables = Variables::numbered((0..issues).map(|_| rng.random_range(3..=4))).unwrap();
        let mut pairs: Vec<(Var, Var)> = variables.vars().tuple_combinations().collect();
        pairs.shuffle(rng);
        let mut draw =
            |count: usize, scale: f64| (0..count).map(|_| scale * normal(rng)).collect_vec();
        let mains = variables
            .vars()
            .map(|var| draw(variables.size(var), 1.0))
            .collect();
        let interactions = pairs[..interactions]
            .iter()
            .map(|&(a, b)| (a, b, draw(16, 1.2)))
            .collect();
        Self {
            variables,
            mains,
            interactions,
        }
    }

    pub fn utility(&self, outcome: &Outcome) -> f64 {
        let mains = outcome
            .iter()
            .map(|(var, value)| self.mains[var.index()][value.index()]);
        let joint = |(a, b, terms): &(Var, Var, Vec<f64>)| {
            terms[4 * outcome[*a].index() + outcome[*b].index()]
        };
        mains.chain(self.interactions.iter().map(joint)).sum()
    }

    pub fn favourite(&self) -> Outcome {
        let outcomes = self.variables.outcomes();
        outcomes
            .max_by(|a, b| self.utility(a).total_cmp(&self.utility(b)))
            .unwrap()
    }

    /// The positions of the options, best first.
    pub fn ranking(&self, question: &Question) -> Vec<usize> {
        let worth = |option: Vec<(Var, Value)>| {
            self.utility(&option.into_iter().map(|held| held.1).collect())
        };
        let worths = question.options().into_iter().map(worth).collect_vec();
        (0..worths.len())
            .sorted_by(|&a, &b| worths[b].total_cmp(&worths[a]))
            .collect()
    }

    /// The net that orders every swap as the utility does.
    pub fn net(&self) -> CpNet {
        let table = |var: Var| {
            let own = self
                .interactions
                .iter()
                .filter(|(a, b, _)| [*a, *b].contains(&var));
            let others = own.map(|&(a, b, _)| if a == var { b } else { a });
            let parents = Parents::new(&self.variables, var, others).unwrap();
            Table::from_fn(parents.clone(), |row| {
                let mut context = Outcome::first(self.variables.len());
                parents
                    .context(row)
                    .for_each(|(parent, value)| context[parent] = value);
                let worth = |value: &Value| self.utility(&context.with(var, *value));
                let values = Value::range(self.variables.size(var));
                Order::chain(
                    &values
                        .sorted_by(|a, b| worth(b).total_cmp(&worth(a)))
                        .collect_vec(),
                )
                .unwrap()
            })
        };
        CpNet::new(
            self.variables.clone(),
            self.variables.vars().map(table).collect(),
        )
        .unwrap()
    }
}
