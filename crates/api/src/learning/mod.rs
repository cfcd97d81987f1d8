//! `elicit`, `learn` and `evaluate`: making a net from answers or data, and measuring one.

mod agreement;
mod data;
mod elicit;
mod evaluate;
mod learn;
mod log;
mod question;
mod rows;

pub use self::agreement::{Compared, Shares};
pub use self::data::Data;
pub use self::elicit::{Ask, ElicitRequest, Elicited, Interview, LearnerKind};
pub use self::evaluate::{Against, EvaluateRequest, OnData, OnRows};
pub use self::learn::{LearnRequest, Learned, LearnedKind, LearnedNet, RowCounts};
pub use self::question::Question;
pub use self::rows::{Priority, RowSupport};
