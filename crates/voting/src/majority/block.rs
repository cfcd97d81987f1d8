//! How a block was decided, as a member would want to hear it.

use cpnet_core::{Assignment, Fraction, Outcome};
use serde::Serialize;

use super::standing::Standing;

/// The most rivals, and the most contenders in a tie, that are listed.
const LISTED: usize = 6;

/// The count of one block: an issue, or several that depend on each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Block {
    /// The values that its issues got.
    pub choice: Assignment,
    /// The earlier issues on which somebody's preferences here depend, as they were decided.
    pub given: Assignment,
    /// Whether a constraint names one of its issues, so that only feasible options were compared.
    pub constrained: bool,
    /// The number of options that were compared, the choice among them.
    pub options: usize,
    /// False when those were only candidates, out of more combinations.
    pub exhaustive: bool,
    /// The number of them that the choice beats head to head.
    pub wins: usize,
    /// The number of them that beat the choice.
    pub losses: usize,
    /// The choice against its closest rivals: those that beat it, and then those that the most
    /// weight prefers to it.
    pub rivals: Vec<HeadToHead>,
    /// Where the choice is beaten: wins that lead from it to the strongest rival that beats it,
    /// each with at least that rival's weight, and last that rival's win.
    pub circle: Vec<HeadToHead>,
    /// How it was chosen, if the head-to-head votes left several options.
    pub tie: Option<Tie>,
}

/// The vote between two options of a block. The rest of the weight abstains.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HeadToHead {
    /// One option.
    pub first: Assignment,
    /// The other.
    pub second: Assignment,
    /// The weight that prefers the first.
    pub for_first: Fraction,
    /// The weight that prefers the second.
    pub for_second: Fraction,
}

/// Several winners under Schulze's method, and what separated them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tie {
    /// The number of winners.
    pub winners: usize,
    /// The number of them that dropped out, because everybody prefers some one other option.
    pub dominated: usize,
    /// The first few of the rest, by total margin, starting with the choice.
    pub contenders: Vec<Contender>,
    /// The step that left one.
    pub settled_by: TieBreak,
}

/// An option in a tie.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Contender {
    /// The option.
    pub option: Assignment,
    /// Over its issues, the sum of its value's mean margin against the other values.
    pub total_margin: Fraction,
}

/// What settled a tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TieBreak {
    /// The others were dominated for everybody.
    Unanimity,
    /// The choice has the greatest total margin.
    TotalMargin,
    /// Nothing did, and the choice comes first under the tie rule.
    Order,
    /// Nothing did, and the choice was drawn.
    Lot {
        /// The seed of the draw.
        seed: u64,
    },
}

/// The decision with one block changed, which more than half of the weight prefers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BeatenBy {
    /// The outcome.
    pub outcome: Assignment,
    /// The share of the total weight that prefers it.
    pub share: Fraction,
    /// The share as text that loses nothing, such as `2/3`.
    pub exact_share: String,
}

impl BeatenBy {
    pub(super) fn new(outcome: Assignment, share: Fraction) -> Self {
        Self {
            outcome,
            exact_share: share.to_string(),
            share,
        }
    }
}

impl Block {
    /// The account of the option `chosen`, where `last_resort` is what settles a level tie.
    pub(super) fn new(
        standing: &Standing,
        chosen: usize,
        last_resort: TieBreak,
        given: Assignment,
        constrained: bool,
        name: impl Fn(&Outcome) -> Assignment,
    ) -> Self {
        let support = &standing.support;
        let name = |option: usize| name(&standing.options[option]);
        let contest = |first: usize, second: usize| HeadToHead {
            first: name(first),
            second: name(second),
            for_first: support.weight(first, second),
            for_second: support.weight(second, first),
        };
        let mut others: Vec<usize> = (0..support.len()).filter(|&at| at != chosen).collect();
        let wins = others.iter().filter(|&&at| support.beats(chosen, at));
        let losses = others.iter().filter(|&&at| support.beats(at, chosen));
        let (wins, losses) = (wins.count(), losses.count());
        others.sort_by_key(|&at| {
            let threat = (support.beats(at, chosen), support.level(at, chosen));
            (std::cmp::Reverse(threat), support.level(chosen, at))
        });
        let way_back = (others.first().filter(|_| losses > 0))
            .and_then(|&rival| Some((rival, super::schulze::way(support, chosen, rival)?)));
        let circle = way_back.map_or_else(Vec::new, |(rival, way)| {
            let steps = way.windows(2).map(|step| contest(step[0], step[1]));
            steps.chain([contest(rival, chosen)]).collect()
        });
        Self {
            choice: name(chosen),
            given,
            constrained,
            options: support.len(),
            exhaustive: standing.exhaustive,
            wins,
            losses,
            rivals: (others.iter().take(LISTED).map(|&at| contest(chosen, at))).collect(),
            circle,
            tie: (standing.winners > 1).then(|| Tie::new(standing, chosen, last_resort, name)),
        }
    }
}

impl Tie {
    fn new(
        standing: &Standing,
        chosen: usize,
        last_resort: TieBreak,
        name: impl Fn(usize) -> Assignment,
    ) -> Self {
        let mut margins: Vec<_> = standing.margins.iter().collect();
        margins.sort_by_key(|(option, margin)| (*option != chosen, std::cmp::Reverse(margin)));
        let contender = |(option, margin): &(usize, Fraction)| Contender {
            option: name(*option),
            total_margin: margin.clone(),
        };
        Self {
            winners: standing.winners,
            dominated: standing.winners - margins.len(),
            settled_by: match (margins.len(), standing.level.len()) {
                (1, _) => TieBreak::Unanimity,
                (_, 1) => TieBreak::TotalMargin,
                _ => last_resort,
            },
            contenders: margins.into_iter().take(LISTED).map(contender).collect(),
        }
    }
}
