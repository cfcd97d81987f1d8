//! What a caller may choose about an interview, or about learning from data.

use cpnet_core::Budget;

use crate::DEFAULT_MAX_PARENTS;

/// A way of choosing questions and of turning the answers into a net.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Learner {
    /// Asks the swap whose answer is most in doubt. It takes any domains and wrong answers.
    #[default]
    Swap,
    /// Asks for the ranking of one variable's values, in the context where that teaches most. It
    /// needs far fewer questions, and suits people, whose tastes seldom join more than two
    /// variables at a time.
    Ranking,
    /// Algorithms 1 and 2 of Guerin, Allen and Goldsmith (2013), for binary variables.
    Paper {
        /// The parameter q: how many answers each row needs before a table is accepted.
        evidence: usize,
        /// How outcomes are drawn.
        queries: Queries,
    },
}

impl Learner {
    /// The paper's best q at ten variables.
    pub const EVIDENCE: usize = 6;

    /// The paper's learner with adaptive queries and q = [`EVIDENCE`](Self::EVIDENCE).
    pub const PAPER: Self = Self::Paper {
        evidence: Self::EVIDENCE,
        queries: Queries::Adaptive,
    };
}

/// How the paper's learner draws two outcomes that differ in the variable at hand (Definition 4).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Queries {
    /// Every other value is uniformly random.
    Random,
    /// The two outcomes also agree on the variables that the learner is confident of.
    #[default]
    Adaptive,
}

/// The settings of an [`Interview`](crate::Interview).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The learner.
    pub learner: Learner,
    /// The most parents that a variable may get: the paper's parameter p.
    pub max_parents: usize,
    /// Whether the net must be acyclic. If not, it has cycles where the answers call for them, and
    /// is consistent all the same.
    pub acyclic: bool,
    /// The most questions to ask.
    pub budget: usize,
    /// The seed of the learner's random choices.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            learner: Learner::default(),
            max_parents: DEFAULT_MAX_PARENTS,
            acyclic: false,
            budget: 100_000,
            seed: cpnet_core::DEFAULT_SEED,
        }
    }
}

impl Settings {
    /// Sets the [`learner`](Self::learner).
    #[must_use]
    pub fn with_learner(self, learner: Learner) -> Self {
        Self { learner, ..self }
    }

    /// Sets [`max_parents`](Self::max_parents).
    #[must_use]
    pub fn with_max_parents(self, max_parents: usize) -> Self {
        Self {
            max_parents,
            ..self
        }
    }

    /// Sets whether the net must be [`acyclic`](Self::acyclic).
    #[must_use]
    pub fn with_acyclic(self, acyclic: bool) -> Self {
        Self { acyclic, ..self }
    }

    /// Sets the most questions to ask.
    #[must_use]
    pub fn with_budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    /// Sets the [`seed`](Self::seed).
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// How to learn from data. A number stands for the default with that many parents at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Training {
    /// The most parents that a variable may get.
    pub max_parents: usize,
    /// Whether to learn which variables outweigh which, where the data has trade-offs.
    pub importance: bool,
    /// What all the learning may use. When it runs out, the result is an error.
    pub budget: Budget,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            max_parents: DEFAULT_MAX_PARENTS,
            importance: true,
            budget: Budget::default(),
        }
    }
}

impl From<usize> for Training {
    fn from(max_parents: usize) -> Self {
        Self::default().with_max_parents(max_parents)
    }
}

impl Training {
    /// Sets [`max_parents`](Self::max_parents).
    #[must_use]
    pub fn with_max_parents(self, max_parents: usize) -> Self {
        Self {
            max_parents,
            ..self
        }
    }

    /// Sets whether to learn [`importance`](Self::importance).
    #[must_use]
    pub fn with_importance(self, importance: bool) -> Self {
        Self { importance, ..self }
    }

    /// Sets the [`budget`](Self::budget).
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }
}
