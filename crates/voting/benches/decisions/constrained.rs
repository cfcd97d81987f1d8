//! Simulated committees that cannot have everything.

use cpnet_constraints::Constraints;
use cpnet_core::rand::seq::{IteratorRandom, index::sample};
use cpnet_core::rand::{Rng, RngExt};
use cpnet_core::{Outcome, Variables};

use crate::committee::Committee;

/// What limits a committee of 25.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    /// So many projects, with costs of 1 to 9 and a budget of 35% of their sum.
    Budget(usize),
    /// So many alternatives with so many attributes of three options, all of about middling worth.
    Shortlist(usize, usize),
    /// So many forbidden pairs among four issues of three options.
    Pairs(usize),
}

impl Limit {
    pub fn draw(self, rng: &mut impl Rng) -> (Committee, Constraints) {
        let (sizes, trend) = match self {
            Self::Budget(projects) => (vec![2; projects], 0.8),
            Self::Shortlist(_, issues) => (vec![3; issues], 0.8),
            Self::Pairs(_) => (vec![3; 4], 0.0),
        };
        let variables = Variables::numbered(sizes).expect("the sizes are small");
        let names = Vec::from_iter(variables.vars().map(|var| variables.name(var)));
        let value = |value: usize| ["0", "1", "2"][value];
        let builder = Constraints::builder(&variables);
        let builder = match self {
            Self::Budget(_) => {
                let costs = Vec::from_iter(names.iter().map(|_| rng.random_range(1..=9)));
                let limit = format!("{}/100", 35 * costs.iter().sum::<u32>());
                (names.iter().zip(costs)).fold(builder.limit(limit), |sum, (&name, cost)| {
                    sum.cost([(name, "1")], cost)
                })
            }
            Self::Shortlist(count, issues) => {
                let worth =
                    |at: &Outcome| at.values().iter().map(|value| value.index()).sum::<usize>();
                let middling = variables
                    .outcomes()
                    .filter(|at| worth(at).abs_diff(issues) <= 1);
                let listed = middling.sample(rng, count);
                let rows = listed
                    .iter()
                    .map(|at| ("", at.values().iter().map(|own| value(own.index()))));
                builder.among(names.iter().copied(), rows)
            }
            Self::Pairs(count) => (0..count).fold(builder, |builder, _| {
                let issues = sample(rng, names.len(), 2).into_iter();
                builder.forbid(issues.map(|at| (names[at], value(rng.random_range(0..3)))))
            }),
        };
        let constraints = builder.build().expect("the names are the variables'");
        (
            Committee::additive(25, variables.clone(), trend, rng),
            constraints,
        )
    }
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Budget(projects) => write!(f, "A budget over {projects} projects"),
            Self::Shortlist(count, issues) => {
                write!(f, "A shortlist of {count}, with {issues} attributes")
            }
            Self::Pairs(count) => write!(f, "{count} forbidden pairs"),
        }
    }
}
