//! Results by name and in plain words, for people who did not read the paper.
//!
//! A [`Vote`] owns all that it says. It prints as text, its [`lines`](Vote::lines) are the JSON,
//! and [`Vote::page`] is the report to hand round. A decision or a review must come from the
//! election that is given with it, or these may panic.
//!
//! ```
//! use cpnet_core::{CpNet, Profile};
//! use cpnet_voting::report::{Page, Vote};
//! use cpnet_voting::{Election, Rule};
//!
//! let likes = |venue| CpNet::builder().variable("venue", ["city", "coast"]).prefer("venue", [venue]).build();
//! let profile = Profile::from_nets([likes("coast")?, likes("coast")?, likes("city")?])?;
//! let election = Election::new(&profile);
//! let vote = Vote::reviewed(&election, &election.review(Rule::Majority)?);
//!
//! assert_eq!(&vote.outcome().unwrap()["venue"], "coast");
//! assert!(vote.to_string().starts_with("Decision: venue=coast"));
//! assert!(vote.page(&election, &Page::titled("Retreat")).contains("<h1>Retreat</h1>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocks;
mod constraints;
mod dependence;
mod fit;
mod html;
mod members;
mod ruling;
mod satisfaction;
mod text;
mod vote;
mod words;

pub use cpnet_core::prose::{list, percent};

pub use self::constraints::{Constrained, Spent};
pub use self::fit::Fit;
pub use self::html::Page;
pub use self::ruling::{Against, Count, Inconsistency, Ruling};
pub use self::vote::{Other, Rival, Vote};
use crate::{Decision, Election, Review};

/// A decision as text, with the count behind it.
pub fn tallies(election: &Election, decision: &Decision) -> String {
    Vote::new(election, decision).to_string()
}

/// A decision as text, with those of the other rules and what the group thinks of them.
pub fn rules(election: &Election, review: &Review) -> String {
    Vote::reviewed(election, review).to_string()
}

/// The [page](Vote::page) of a review. The `picture`, an `<svg>` element, goes in as it is.
pub fn html(election: &Election, review: &Review, title: &str, picture: Option<&str>) -> String {
    let mut page = Page::titled(title);
    page.picture = picture.map(str::to_owned);
    Vote::reviewed(election, review).page(election, &page)
}
