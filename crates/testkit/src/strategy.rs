use cpnet_core::{
    CpNet, Cpt, Fraction, Order, Outcome, Pair, Parents, Profile, Value, Var, Variables,
    random_outcome, rng,
};
use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngSeed};
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

/// The settings for `#![proptest_config(…)]`: this many cases from a fixed seed.
pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    }
}

/// The outcome that a string of digits spells, variable 0 first.
pub fn bits(digits: &str) -> Outcome {
    Outcome::from_indices(digits.bytes().map(|digit| usize::from(digit - b'0')))
}

/// A family of small random nets. Declared order is not topological order.
#[derive(Clone, Copy, Debug)]
pub struct Family {
    /// The most variables.
    pub variables: usize,
    /// The most values of a variable. The fewest is two.
    pub values: usize,
    /// The most parents of a variable.
    pub parents: usize,
    /// Whether rows may be missing or partly ordered.
    pub incomplete: bool,
    /// Whether the graph may have cycles.
    pub cyclic: bool,
    /// Whether most nets have importance. It closes no cycle unless the family is cyclic.
    pub importance: bool,
    /// Whether the nets are made from statements of every form, and so mostly incomplete.
    pub stated: bool,
}

impl Family {
    /// The papers' nets: binary, acyclic and complete.
    pub const BINARY: Self = Self {
        variables: 6,
        values: 2,
        parents: 3,
        incomplete: false,
        cyclic: false,
        importance: false,
        stated: false,
    };

    /// Acyclic nets with wider domains and incomplete rows.
    pub const ACYCLIC: Self = Self {
        variables: 4,
        values: 4,
        incomplete: true,
        ..Self::BINARY
    };

    /// Any net without importance.
    pub const ANY: Self = Self {
        cyclic: true,
        ..Self::ACYCLIC
    };

    /// The same family with importance.
    pub const fn with_importance(self) -> Self {
        Self {
            importance: true,
            ..self
        }
    }

    /// Nets of the family.
    pub fn nets(self) -> impl Strategy<Value = CpNet> {
        self.profiles(1)
            .prop_map(|profile| profile.net(cpnet_core::Agent::new(0)))
    }

    /// Nets of the family, each with a random pair of outcomes.
    pub fn queries(self) -> impl Strategy<Value = (CpNet, Pair)> {
        (self.nets(), any::<u64>()).prop_map(|(net, seed)| {
            let mut rng = rng(seed, 0);
            let mut outcome = || random_outcome(net.variables(), &mut rng);
            let pair = Pair {
                better: outcome(),
                worse: outcome(),
            };
            (net, pair)
        })
    }

    /// Profiles of up to this many agents, O-legal unless the family is cyclic. Weights are 0.1,
    /// 0.2 or 0.3, so that ties are common and floating point would miss them.
    pub fn profiles(self, agents: usize) -> impl Strategy<Value = Profile> {
        (1..=self.variables, 1..=agents, any::<u64>()).prop_map(move |(count, agents, seed)| {
            let mut rng = rng(seed, 0);
            let sizes = (0..count).map(|_| rng.random_range(2..=self.values));
            let variables = Variables::numbered(sizes).unwrap();
            let mut order: Vec<Var> = variables.vars().collect();
            order.shuffle(&mut rng);
            let mut builder = Profile::builder(variables.clone());
            for agent in 0..agents {
                let tables = variables
                    .vars()
                    .map(|v| self.table(&variables, &order, v, &mut rng));
                let net = CpNet::new(variables.clone(), tables.collect()).unwrap();
                let net = self.restated(net, &order, &mut rng);
                let weight = Fraction::new(rng.random_range(1..=3), 10);
                builder.add(format!("a{agent}"), weight, &net).unwrap();
            }
            builder.build().unwrap()
        })
    }

    fn table(self, variables: &Variables, order: &[Var], var: Var, rng: &mut impl Rng) -> Cpt {
        let allowed = order
            .iter()
            .copied()
            .take_while(|&other| self.cyclic || other != var);
        let mut parents: Vec<Var> = allowed.filter(|&other| other != var).collect();
        parents.shuffle(rng);
        parents.truncate(rng.random_range(0..=self.parents));
        let parents = Parents::new(variables, var, parents).unwrap();
        Cpt::from_fn(parents, |_| self.order(variables.size(var), rng))
    }

    fn order(self, size: usize, rng: &mut impl Rng) -> Order {
        let mut ranking: Vec<Value> = Value::range(size).collect();
        ranking.shuffle(rng);
        if !self.incomplete || rng.random_bool(0.6) {
            return Order::chain(&ranking).unwrap();
        }
        (0..rng.random_range(0..size)).fold(Order::EMPTY, |order, _| {
            let worse = rng.random_range(1..size);
            let pair = [ranking[rng.random_range(0..worse)], ranking[worse]];
            order.union(&Order::chain(&pair).unwrap()).unwrap()
        })
    }
}
