/// Why an experiment has no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A dominance query ran out of budget. It is never counted as a no.
    #[error("a dominance query was left unknown")]
    Unknown,
    /// A standard error needs two trials.
    #[error("at least two trials are needed, not {0}")]
    TooFewTrials(usize),
    /// A net or figure could not be drawn.
    #[error("cannot draw a picture: {0}")]
    Picture(String),
    /// A model is not valid.
    #[error(transparent)]
    Model(#[from] cpnet_core::Error),
    /// A model could not be drawn at random.
    #[error(transparent)]
    Generate(#[from] cpnet_generate::Error),
    /// A PCP-net could not be used.
    #[error(transparent)]
    PcpNet(#[from] pcpnet::Error),
    /// A profile could not be aggregated.
    #[error(transparent)]
    Aggregate(#[from] cpnet_aggregate::Error),
    /// A rule could not be applied.
    #[error(transparent)]
    Voting(#[from] cpnet_voting::Error),
    /// The probability of a dominance could not be found.
    #[error(transparent)]
    Dominance(#[from] cpnet_dominance::pcp::Error),
    /// A net is too large to list its dominances.
    #[error(transparent)]
    Relation(#[from] cpnet_dominance::TooManyOutcomes),
    /// A net could not be learned.
    #[error(transparent)]
    Learn(#[from] cpnet_learn::Error),
}
