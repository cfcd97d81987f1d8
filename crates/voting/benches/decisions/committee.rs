//! Simulated members, whose nets come from utilities by which a decision can be judged.

use cpnet_core::rand::seq::index::sample;
use cpnet_core::rand::{Rng, RngExt};
use cpnet_core::{
    Condition, CpNet, Cpt, Order, Outcome, Outweighs, Parents, Profile, Statement, Value, Var,
    Variables,
};
use rand_distr::StandardNormal;

/// A sum of a term for each option, and of terms for pairs of options of two issues.
pub struct Utility {
    own: Vec<Vec<f64>>,
    joint: Vec<([Var; 2], Vec<Vec<f64>>)>,
}

pub struct Committee {
    pub variables: Variables,
    pub members: Vec<Utility>,
}

fn normal(rng: &mut impl Rng) -> f64 {
    rng.sample(StandardNormal)
}

impl Committee {
    /// Every option has a standard normal term. An interaction joins two random issues, with a term
    /// for each pair of options: 0.8 times a shared draw plus 0.6 times the member's own, both
    /// normal with deviation 1.2. These `joined` issues have one too.
    pub fn new(
        members: usize,
        variables: Variables,
        joined: impl IntoIterator<Item = [usize; 2]>,
        interactions: usize,
        rng: &mut impl Rng,
    ) -> Self {
        let mut joined: Vec<[Var; 2]> = joined.into_iter().map(|pair| pair.map(Var::new)).collect();
        joined.extend((0..interactions).map(|_| {
            let drawn = sample(rng, variables.len(), 2);
            [0, 1].map(|at| Var::new(drawn.index(at)))
        }));
        let mut draws = |var| Vec::from_iter((0..variables.size(var)).map(|_| normal(rng)));
        let mut grids = |pairs: &[[Var; 2]]| -> Vec<Vec<Vec<f64>>> {
            let grid = |&[a, b]: &[Var; 2]| (0..variables.size(a)).map(|_| draws(b)).collect();
            pairs.iter().map(grid).collect()
        };
        let shared = grids(&joined);
        let mut joint: Vec<_> = (0..members).map(|_| grids(&joined)).collect();
        for own in &mut joint {
            let terms = own
                .iter_mut()
                .flatten()
                .flatten()
                .zip(shared.iter().flatten().flatten());
            terms.for_each(|(own, shared)| *own = 1.2 * (0.8 * shared + 0.6 * *own));
        }
        let member = |joint: Vec<_>| Utility {
            own: variables.vars().map(&mut draws).collect(),
            joint: joined.iter().copied().zip(joint).collect(),
        };
        Self {
            members: joint.into_iter().map(member).collect(),
            variables,
        }
    }

    /// Option v is worth s × (c + trend × v + e). The member's own e is standard normal, and c is
    /// shared, with deviation 0.5. ln s is the issue's shared draw (0.5) plus the member's (0.6).
    pub fn additive(members: usize, variables: Variables, trend: f64, rng: &mut impl Rng) -> Self {
        let mut shared = |var| {
            let worth = |value: usize| 0.5 * normal(rng) + trend * value as f64;
            (
                Vec::from_iter((0..variables.size(var)).map(worth)),
                0.5 * normal(rng),
            )
        };
        let shared: Vec<(Vec<f64>, f64)> = variables.vars().map(&mut shared).collect();
        let mut own = |(worth, scale): &(Vec<f64>, f64)| {
            let scale = (scale + 0.6 * normal(rng)).exp();
            worth
                .iter()
                .map(|worth| scale * (worth + normal(rng)))
                .collect()
        };
        let member = |_| Utility {
            own: shared.iter().map(&mut own).collect(),
            joint: Vec::new(),
        };
        Self {
            members: (0..members).map(member).collect(),
            variables,
        }
    }

    /// As [`profile`](Self::profile), and each says that the issue with the widest range outweighs
    /// the rest.
    pub fn profile_with_top_issues(&self) -> Profile {
        let net = |member: &Utility| {
            let range = |var: &Var| {
                let terms = member.own[var.index()].iter().copied();
                terms.clone().fold(f64::MIN, f64::max) - terms.fold(f64::MAX, f64::min)
            };
            let top = (self.variables.vars()).max_by(|a, b| range(a).total_cmp(&range(b)));
            let statement = |top| {
                Statement::new(top, Vec::<Condition>::new(), Order::EMPTY)
                    .outweighing(Outweighs::TheRest)
            };
            (member
                .net(&self.variables)
                .with_statements(top.map(statement)))
            .expect("it fits")
        };
        Profile::from_nets(self.members.iter().map(net)).expect("there are members")
    }

    /// The members state all their rows.
    pub fn profile(&self) -> Profile {
        let nets = self
            .members
            .iter()
            .map(|member| member.net(&self.variables));
        Profile::from_nets(nets).expect("there are members")
    }

    /// The commonest value of each issue among the members' favourites.
    pub fn poll(&self) -> Outcome {
        let favourite = |member: &Utility| {
            (self.variables.outcomes()).max_by(|a, b| member.of(a).total_cmp(&member.of(b)))
        };
        let favourites: Vec<Outcome> = self.members.iter().flat_map(favourite).collect();
        let commonest = |var| {
            let count = |value: &Value| favourites.iter().filter(|own| own[var] == *value).count();
            Value::range(self.variables.size(var))
                .rev()
                .max_by_key(count)
        };
        self.variables.vars().flat_map(commonest).collect()
    }

    /// The sum of the utilities, scaled to 0 for a random one of these outcomes and 1 for the best.
    pub fn welfare(&self, among: impl Iterator<Item = Outcome>) -> impl Fn(&Outcome) -> f64 {
        let sum = |outcome: &Outcome| {
            self.members
                .iter()
                .map(|member| member.of(outcome))
                .sum::<f64>()
        };
        let sums: Vec<f64> = among.map(|outcome| sum(&outcome)).collect();
        let mean = sums.iter().sum::<f64>() / sums.len() as f64;
        let best = sums.into_iter().fold(f64::MIN, f64::max);
        move |outcome| (sum(outcome) - mean) / (best - mean)
    }
}

impl Utility {
    fn of(&self, outcome: &Outcome) -> f64 {
        let own = outcome
            .iter()
            .map(|(var, value)| self.own[var.index()][value.index()]);
        let joint = (self.joint.iter())
            .map(|([a, b], terms)| terms[outcome[*a].index()][outcome[*b].index()]);
        own.chain(joint).sum()
    }

    fn net(&self, variables: &Variables) -> CpNet {
        let table = |var: Var| {
            let linked = self
                .joint
                .iter()
                .map(|(pair, _)| pair)
                .filter(|pair| pair.contains(&var));
            let parents = linked.flatten().copied().filter(|&other| other != var);
            let parents = Parents::new(variables, var, parents).expect("the table is small");
            Cpt::from_fn(parents.clone(), |row| {
                let mut outcome = Outcome::first(variables.len());
                parents
                    .context(row)
                    .for_each(|(parent, value)| outcome[parent] = value);
                let mut values = Vec::from_iter(Value::range(variables.size(var)));
                let worth = Vec::from_iter(
                    values
                        .iter()
                        .map(|&value| self.of(&outcome.with(var, value))),
                );
                values.sort_by(|a, b| worth[b.index()].total_cmp(&worth[a.index()]));
                Order::chain(&values).expect("the values are distinct")
            })
        };
        CpNet::new(variables.clone(), variables.vars().map(table).collect())
            .expect("the tables fit")
    }
}
