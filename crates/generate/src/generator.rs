//! Nets and profiles: a random graph, filled with random tables.

use cpnet_core::limits::{MAX_MODEL_ROWS, MAX_TABLE_ROWS, MAX_VALUES, row_cost};
use cpnet_core::{CpNet, Cpt, Fraction, Parents, Profile, Table, Var, Variables};
use pcpnet::PcpNet;
use rand::Rng;

use crate::polytree::polytree;
use crate::rows::{orders_in_a_row, random_distribution, random_order};
use crate::shape::Dag;
use crate::uniform::UniformGraphs;
use crate::{Arcs, Error, Shape};

/// The size and family of the models to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    /// The number of variables, which are named `x0`, `x1`, ….
    pub variables: usize,
    /// The most parents of a variable. From `variables - 1` up there is no bound.
    pub max_parents: usize,
    /// The number of values of each variable, which are named `0`, `1`, ….
    pub values: usize,
    /// How the graph is drawn.
    pub shape: Shape,
}

impl Spec {
    /// Checks the sizes, and lowers `max_parents` to what the shape can reach.
    pub(crate) fn checked(mut self) -> Result<Self, Error> {
        if !(2..=MAX_VALUES).contains(&self.values) {
            return Err(Error::Values(self.values));
        }
        self.max_parents = self
            .max_parents
            .min(self.variables.checked_sub(1).ok_or(Error::NoVariables)?);
        let most_that_fit = MAX_TABLE_ROWS.ilog(self.values) as usize;
        match self.shape {
            // These stay sparse under a loose bound, so only the graph that is drawn can be too dense.
            Shape::Polytree => return Ok(self),
            Shape::Edges(asked) => {
                let most = self.max_parents.min(most_that_fit);
                let room = most.saturating_mul(self.variables) - most * (most + 1) / 2;
                return if asked > room {
                    Err(Error::TooManyEdges { asked, room })
                } else {
                    Ok(self)
                };
            }
            Shape::Window(width) => self.max_parents = self.max_parents.min(width),
            Shape::Uniform | Shape::Paper | Shape::Exact => {}
        }
        if self.max_parents > most_that_fit {
            Err(Error::TooManyParents(self.max_parents))
        } else {
            Ok(self)
        }
    }
}

/// Draws acyclic models with complete tables. Build it once for many draws: it can be shared
/// between threads, and for [`Shape::Uniform`] it holds the counts.
#[derive(Clone, Debug)]
pub struct Generator {
    spec: Spec,
    variables: Variables,
    uniform: Option<UniformGraphs>,
    arcs: Arcs,
}

impl Generator {
    /// The generator of models of this kind.
    pub fn new(spec: Spec) -> Result<Self, Error> {
        let spec = spec.checked()?;
        let uniform = (spec.shape == Shape::Uniform)
            .then(|| UniformGraphs::new(spec))
            .transpose()?;
        let variables = Variables::numbered(std::iter::repeat_n(spec.values, spec.variables))?;
        Ok(Self {
            spec,
            variables,
            uniform,
            arcs: Arcs::None,
        })
    }

    /// The same generator, whose nets and agents also have this importance.
    pub fn with_importance(self, arcs: Arcs) -> Result<Self, Error> {
        arcs.check(self.spec.variables)?;
        Ok(Self { arcs, ..self })
    }

    /// The variables of every model that it draws.
    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// A CP-net.
    pub fn net(&self, rng: &mut impl Rng) -> Result<CpNet, Error> {
        let net = self.fill(self.parents(self.dag(rng).labelled())?, rng)?;
        self.weigh(net, None, rng)
    }

    /// A PCP-net (Cornelio et al., 2015, Section 4.1). Each row's probabilities are drawn evenly
    /// among the positive millionths that add up to 1. From five values up, a row gives them to 24
    /// random orders and none to the rest.
    pub fn pcp_net(&self, rng: &mut impl Rng) -> Result<PcpNet, Error> {
        if self.arcs != Arcs::None {
            return Err(Error::ImportanceInPcpNet);
        }
        let (graph, values) = (self.parents(self.dag(rng).labelled())?, self.spec.values);
        self.check_rows(
            graph.iter().map(Parents::row_count).sum::<usize>() * (orders_in_a_row(values) - 1),
        )?;
        let tables = graph
            .into_iter()
            .map(|parents| Table::from_fn(parents, |_| random_distribution(values, rng)).into());
        Ok(PcpNet::new(self.variables.clone(), tables.collect())?)
    }

    /// An O-legal profile of agents `a0`, `a1`, … with weight 1 (Cornelio et al., 2015,
    /// Section 4.1). Each has a graph of its own, laid along the declared order.
    pub fn profile(&self, agents: usize, rng: &mut impl Rng) -> Result<Profile, Error> {
        let declared = Vec::from_iter(self.variables.vars());
        self.gather(agents, || {
            let net = self.fill(self.parents(self.dag(rng).parents)?, rng)?;
            self.weigh(net, Some(&declared), rng)
        })
    }

    /// A profile whose agents all have one graph, and differ only in their tables.
    pub fn shared_graph_profile(
        &self,
        agents: usize,
        rng: &mut impl Rng,
    ) -> Result<Profile, Error> {
        let graph = self.parents(self.dag(rng).labelled())?;
        self.gather(agents, || {
            self.weigh(self.fill(graph.clone(), rng)?, None, rng)
        })
    }

    fn dag(&self, rng: &mut impl Rng) -> Dag {
        let Spec {
            variables,
            max_parents,
            shape,
            ..
        } = self.spec;
        match (&self.uniform, shape) {
            (Some(graphs), _) => graphs.draw(rng),
            (_, Shape::Polytree) => polytree(variables, max_parents, rng),
            (_, Shape::Edges(edges)) => Dag::with_edges(variables, max_parents, edges, rng),
            (_, Shape::Exact) => Dag::window(variables, max_parents, variables, rng),
            (_, Shape::Window(width)) => Dag::window(variables, max_parents, width, rng),
            (_, Shape::Paper | Shape::Uniform) => Dag::paper(variables, max_parents, rng),
        }
    }

    fn parents(&self, graph: Vec<Vec<usize>>) -> Result<Vec<Parents>, Error> {
        let listed = |(child, parents): (Var, Vec<usize>)| {
            Parents::new(&self.variables, child, parents.into_iter().map(Var::new))
        };
        let graph = self
            .variables
            .vars()
            .zip(graph)
            .map(listed)
            .collect::<Result<Vec<_>, _>>()?;
        self.check_rows(graph.iter().map(Parents::row_count).sum())?;
        Ok(graph)
    }

    fn fill(&self, graph: Vec<Parents>, rng: &mut impl Rng) -> Result<CpNet, Error> {
        let tables = graph.into_iter().map(|parents| self.table(parents, rng));
        Ok(CpNet::new(self.variables.clone(), tables.collect())?)
    }

    /// Adds the importance along an order, or else along that of the net's graph.
    fn weigh(&self, net: CpNet, order: Option<&[Var]>, rng: &mut impl Rng) -> Result<CpNet, Error> {
        if self.arcs == Arcs::None {
            return Ok(net);
        }
        let order = order.map_or_else(|| net.graph().order(), Ok);
        self.arcs
            .add(&net, order.map_err(cpnet_core::Error::from)?, rng)
    }

    fn table(&self, parents: Parents, rng: &mut impl Rng) -> Cpt {
        let mut table = Cpt::from_fn(parents, |_| random_order(self.spec.values, rng));
        // At least half of all tables depend on every parent, so this ends quickly.
        while self.uniform.is_some()
            && table
                .parents()
                .iter()
                .any(|&parent| table.dependence_on(parent).is_none())
        {
            table = table.map(|_| random_order(self.spec.values, rng));
        }
        table
    }

    fn check_rows(&self, rows: usize) -> Result<(), Error> {
        let most = MAX_MODEL_ROWS / row_cost(self.spec.values);
        if rows > most {
            Err(Error::TooManyRows(most))
        } else {
            Ok(())
        }
    }

    fn gather(
        &self,
        agents: usize,
        mut draw: impl FnMut() -> Result<CpNet, Error>,
    ) -> Result<Profile, Error> {
        self.check_rows(agents.saturating_mul(self.spec.variables))?;
        if agents.saturating_mul(self.arcs.count(self.spec.variables)) > MAX_MODEL_ROWS {
            return Err(Error::TooManyRows(MAX_MODEL_ROWS));
        }
        let mut builder = Profile::builder(self.variables.clone());
        let mut rows = 0;
        for agent in 0..agents {
            let net = draw()?;
            rows += net
                .tables()
                .iter()
                .map(|table| table.rows().len())
                .sum::<usize>();
            self.check_rows(rows)?;
            builder.add(format!("a{agent}"), Fraction::ONE, &net)?;
        }
        Ok(builder.build()?)
    }
}
