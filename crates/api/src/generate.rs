//! `generate`: random models and queries, and counts of nets.

use std::num::NonZeroUsize;

use cpnet_core::{DEFAULT_SEED, UBig, rng};
use cpnet_generate::{Arcs, Generator, Spec, count_nets, query, random_pair};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Model, Queries, Result};

/// The most values in one set of queries, which would pass the limit on a file's size.
const MOST_QUERY_VALUES: usize = 1 << 27;

/// How large a net is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct Size {
    /// The number of variables
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub variables: usize,
    /// The most parents of a variable
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub max_parents: usize,
    /// The number of values of each variable
    #[cfg_attr(feature = "clap", arg(long, value_name = "D", default_value_t = Size::two()))]
    #[serde(default = "Size::two")]
    pub values: usize,
}

/// What random models are like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GenerateRequest {
    /// How large they are
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub size: Size,
    /// How the graph is drawn
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    #[serde(default)]
    pub shape: Shape,
    /// Draw exactly this many edges, in place of a shape
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "E", conflicts_with = "shape")
    )]
    #[serde(default)]
    pub edges: Option<usize>,
    /// Draw this many pairs of variables in which one outweighs the other
    #[cfg_attr(feature = "clap", arg(long, value_name = "A"))]
    #[serde(default)]
    pub importance: Option<usize>,
    /// Give each of those pairs a condition
    #[cfg_attr(feature = "clap", arg(long, requires = "importance"))]
    #[serde(default)]
    pub conditional: bool,
    /// Let each variable outweigh all later ones
    #[cfg_attr(feature = "clap", arg(long, conflicts_with = "importance"))]
    #[serde(default)]
    pub lexicographic: bool,
    /// The seed of the random numbers
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEFAULT_SEED))]
    #[serde(default)]
    pub seed: u64,
}

/// How a random graph is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Shape {
    /// Every net in which each parent matters is equally likely
    Uniform,
    /// Each variable draws a number of parents, and then the parents
    #[default]
    Paper,
    /// As paper, without undirected cycles
    Polytree,
    /// Each variable has exactly K parents, where so many come before it
    Exact,
    /// Each variable depends on the K variables just before it
    Chain,
}

/// Which models are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ModelKind {
    /// CP-nets.
    Net,
    /// PCP-nets.
    PcpNet,
    /// O-legal profiles of this many agents.
    Profile(NonZeroUsize),
}

/// Random models by number, each from its own stream of the seed.
#[derive(Debug)]
pub struct Models {
    generator: Generator,
    kind: ModelKind,
    seed: u64,
}

/// The options of [`Model::queries`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct QueriesRequest {
    /// The number of queries
    #[cfg_attr(feature = "clap", arg(long, value_name = "C"))]
    pub count: NonZeroUsize,
    /// How a query is drawn
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    #[serde(default)]
    pub kind: QueryKind,
    /// The seed of the random numbers
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEFAULT_SEED))]
    #[serde(default)]
    pub seed: u64,
}

/// How a random query is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum QueryKind {
    /// Two random outcomes
    #[default]
    Random,
    /// The ends of a random improving walk in a CP-net, so the answer is yes
    Planted,
    /// A planted query with one value changed
    Near,
}

impl Size {
    /// This many two-valued variables, each with at most so many parents.
    pub fn new(variables: usize, max_parents: usize) -> Self {
        Self {
            variables,
            max_parents,
            values: Self::two(),
        }
    }

    const fn two() -> usize {
        2
    }

    /// The number of acyclic CP-nets of this size with complete tables in which every parent matters.
    pub fn count(&self) -> Result<UBig> {
        Ok(count_nets(self.variables, self.max_parents, self.values)?)
    }
}

impl GenerateRequest {
    /// Models of this size, with the default shape and seed.
    pub fn new(size: Size) -> Self {
        Self {
            size,
            shape: Shape::default(),
            edges: None,
            importance: None,
            conditional: false,
            lexicographic: false,
            seed: DEFAULT_SEED,
        }
    }

    /// The models of this kind.
    pub fn models(&self, kind: ModelKind) -> Result<Models> {
        use cpnet_generate::Shape as Graph;
        let Size {
            variables,
            max_parents,
            values,
        } = self.size;
        let shape = self.edges.map(Graph::Edges).unwrap_or(match self.shape {
            Shape::Uniform => Graph::Uniform,
            Shape::Paper => Graph::Paper,
            Shape::Polytree => Graph::Polytree,
            Shape::Exact => Graph::Exact,
            Shape::Chain => Graph::Window(max_parents),
        });
        let arcs = match (self.importance, self.conditional, self.lexicographic) {
            (None, false, false) => Arcs::None,
            (None, false, true) => Arcs::Lexicographic,
            (Some(count), false, false) => Arcs::Plain(count),
            (Some(count), true, false) => Arcs::Conditional(count),
            _ => {
                let message =
                    "`conditional` needs `importance`, and `lexicographic` goes with neither";
                return Err(Error::new(ErrorKind::Usage, message));
            }
        };
        Ok(Models {
            generator: Generator::new(Spec {
                variables,
                max_parents,
                values,
                shape,
            })?
            .with_importance(arcs)?,
            kind,
            seed: self.seed,
        })
    }
}

impl Models {
    /// The model with this number.
    pub fn get(&self, number: u64) -> Result<Model> {
        let (from, rng) = (&self.generator, &mut rng(self.seed, number));
        Ok(match self.kind {
            ModelKind::Net => from.net(rng)?.into(),
            ModelKind::PcpNet => from.pcp_net(rng)?.into(),
            ModelKind::Profile(agents) => from.profile(agents.get(), rng)?.into(),
        })
    }
}

impl QueriesRequest {
    /// This many random queries, with the default seed.
    pub fn new(count: NonZeroUsize) -> Self {
        Self {
            count,
            kind: QueryKind::default(),
            seed: DEFAULT_SEED,
        }
    }
}

impl Model {
    /// Draws dominance queries about the model.
    pub fn queries(&self, request: &QueriesRequest) -> Result<Queries> {
        let (variables, count) = (self.variables(), request.count.get());
        if count.saturating_mul(2 * variables.len()) > MOST_QUERY_VALUES {
            let message = format!(
                "the queries would hold more than {MOST_QUERY_VALUES} values, which is the limit"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let walk = match (request.kind, self.preferences().as_cp_net()) {
            (QueryKind::Random, _) => None,
            (QueryKind::Planted, Some(net)) => Some((net, cpnet_generate::QueryKind::Planted)),
            (QueryKind::Near, Some(net)) => Some((net, cpnet_generate::QueryKind::Near)),
            _ => {
                return Err(Error::new(
                    ErrorKind::Usage,
                    "planted and near queries need a CP-net",
                ));
            }
        };
        let pairs = (0..count as u64).into_par_iter().map(|trial| {
            let rng = &mut rng(request.seed, trial);
            match walk {
                Some((net, kind)) => query(net, kind, rng),
                None => random_pair(variables, rng),
            }
        });
        let pairs = pairs.collect::<Result<_, _>>();
        Ok(Queries::new(
            self,
            pairs.map_err(|error| self.blame(error))?,
        ))
    }
}
