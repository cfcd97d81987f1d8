use crate::limits::{MAX_PAPER_PARENT_SETS, MAX_PARENTS, MAX_VARIABLES};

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
