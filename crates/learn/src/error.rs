use crate::limits::{
    MAX_PAPER_PARENT_SETS, MAX_PARENTS, MAX_RANKING_COEFFICIENTS, MAX_TOTAL_COUNT, MAX_VARIABLES,
};

/// Why learning or measuring could not be done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are this many variables, which is more than [`MAX_VARIABLES`].
    #[error("there are {0} variables, and the limit for learning is {MAX_VARIABLES}")]
    TooManyVariables(usize),
    /// This many parents were allowed, which is more than [`MAX_PARENTS`].
    #[error("a variable cannot be given {0} parents: the limit for learning is {MAX_PARENTS}")]
    TooManyParents(usize),
    /// The counts of some rows add up to more than [`MAX_TOTAL_COUNT`].
    #[error("the counts add up to more than {MAX_TOTAL_COUNT}, which is the limit for learning")]
    TooManyRows,
    /// A variable has more values than one of the [`limits`](crate::limits) allows.
    #[error("`{variable}` has {values} values, and the limit for {purpose} is {limit}")]
    TooManyValues {
        /// The variable's name.
        variable: String,
        /// The number of its values.
        values: usize,
        /// The most that it may have.
        limit: usize,
        /// What that limit is for.
        purpose: &'static str,
    },
    /// The ranking learner would need this many coefficients, more than [`MAX_RANKING_COEFFICIENTS`].
    #[error(
        "these variables are too many to ask about by rankings: they need {0} coefficients, and \
         the limit is {MAX_RANKING_COEFFICIENTS}; ask about pairs"
    )]
    TooLargeToRank(usize),
    /// A reply names a position twice, or one that is not among this many options.
    #[error("a ranking must name each of the {0} options at most once, and no other")]
    Ranking(usize),
    /// The paper's learner was given a variable without exactly two values.
    #[error(
        "the paper's learner needs two values for each variable, and `{variable}` has {values}"
    )]
    NotBinary {
        /// The variable's name.
        variable: String,
        /// The number of its values.
        values: usize,
    },
    /// The paper's learner would try more than [`MAX_PAPER_PARENT_SETS`] sets of parents.
    #[error(
        "the paper's learner tries every set of parents, and {parents} among {variables} \
         variables make more than {MAX_PAPER_PARENT_SETS} sets; allow fewer parents"
    )]
    TooManyParentSets {
        /// The number of variables.
        variables: usize,
        /// The most parents allowed.
        parents: usize,
    },
    /// The paper's parameter q is 0.
    #[error("the paper's learner needs at least one answer for each row")]
    NoEvidence,
    /// An answer came when no question was open.
    #[error("the interview is over")]
    Finished,
    /// The question at this place, counted from 1, is not one that this learner can take.
    #[error("question {0} was asked by another learner, or with other settings")]
    ForeignQuestion(usize),
    /// This rate of wrong answers is not a probability.
    #[error("the rate of wrong answers must be from 0 to 1, not {0}")]
    Noise(f64),
    /// The data cannot be split into this many folds.
    #[error(
        "the number of folds must be from 2 to the number of distinct rows ({distinct}), not {folds}"
    )]
    Folds {
        /// The number of folds that was asked for.
        folds: usize,
        /// The number of rows that can be kept apart.
        distinct: usize,
    },
    /// The budget ran out before the net was learned, or the work was cancelled.
    #[error(transparent)]
    Exhausted(#[from] cpnet_core::Exhausted),
    /// Outcomes, nets and variables do not belong together, or a net that must be acyclic is not.
    #[error(transparent)]
    Model(#[from] cpnet_core::Error),
}
