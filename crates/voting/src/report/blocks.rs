//! The sentences on how a block was decided, which the text and the page share.

use cpnet_core::Assignment;
use cpnet_core::prose::{amount, counted, list};

use crate::{Block, HeadToHead, Tie, TieBreak};

/// The most issues of a block whose options are spelled out in full.
const SPELLED_OUT: usize = 3;

/// A block in words. Without `figures`, they give no weights.
#[derive(Clone, Copy)]
pub struct Told<'a> {
    pub block: &'a Block,
    pub figures: bool,
}

/// `given a=x and b=y`, if there is anything.
pub fn given(context: &Assignment) -> Option<String> {
    let choices = context
        .iter()
        .map(|(issue, value)| format!("{issue}={value}"));
    (context.iter().len() > 0).then(|| format!("given {}", list(choices)))
}

impl Told<'_> {
    fn issue_count(self) -> usize {
        self.block.choice.iter().len()
    }

    /// `venue`, or `date and venue`.
    pub fn issues(self) -> String {
        list(self.block.choice.iter().map(|(issue, _)| issue))
    }

    /// An option: `coast`, `june + coast`, or in a large block how it differs from the choice.
    pub fn option(self, option: &Assignment) -> String {
        if self.issue_count() <= SPELLED_OUT {
            let values: Vec<&str> = option.iter().map(|(_, value)| value).collect();
            return values.join(" + ");
        }
        let changes = option.changes_from(&self.block.choice);
        match list(
            changes
                .iter()
                .map(|(issue, value)| format!("{issue}={value}")),
        ) {
            changes if changes.is_empty() => "the choice".to_owned(),
            changes => format!("the choice but with {changes}"),
        }
    }

    /// `coast`, or `date=june, venue=coast`.
    pub fn choice(self) -> String {
        match self.issue_count() {
            1 => self.option(&self.block.choice),
            _ => self.block.choice.to_string(),
        }
    }

    /// Why the issues are a block, and how its choice fared against all the others.
    pub fn record(self) -> Vec<String> {
        let Block {
            options,
            wins,
            losses,
            exhaustive,
            constrained,
            ..
        } = *self.block;
        let (others, draws) = (options - 1, options - 1 - wins - losses);
        let noun = match (exhaustive, self.issue_count()) {
            (false, _) => "candidate",
            (_, 1) if constrained => "possible option",
            (_, 1) => "option",
            _ if constrained => "possible combination",
            _ => "combination",
        };
        let together = (self.issue_count() > 1).then(|| {
            format!(
                "These issues {}, so they are decided together.",
                if constrained {
                    "are tied by constraints or depend on each other"
                } else {
                    "depend on each other"
                }
            )
        });
        let candidates = (!exhaustive).then(|| {
            format!(
                "Not every combination could be compared, so the vote was among {}, found by a search from the members' favourites.",
                counted(options, "candidate")
            )
        });
        let parts = [(wins, "beats"), (draws, "draws with"), (losses, "loses to")];
        let parts = parts.into_iter().filter(|&(count, _)| count > 0);
        let record = match list(parts.map(|(count, verb)| format!("{verb} {count}"))) {
            _ if others == 0 => format!("There is no other {noun}."),
            _ if draws == others && self.block.rivals.iter().all(|c| c.for_second.is_zero()) => {
                format!("Nobody has a preference between it and any other {noun}.")
            }
            _ if others == 1 && wins == 1 => format!("It beats the other {noun} head to head."),
            _ if others == 1 && draws == 1 => format!("It draws with the other {noun}."),
            _ if others == 2 && wins == 2 => format!("It beats both other {noun}s head to head."),
            _ if wins == others => format!("It beats all {others} other {noun}s head to head."),
            parts => format!(
                "Head to head with the {}, it {parts}.",
                counted(others, &format!("other {noun}"))
            ),
        };
        together
            .into_iter()
            .chain(candidates)
            .chain([record])
            .collect()
    }

    /// How the choice did in a contest: `wins`, `draws` or `loses`.
    pub fn result(contest: &HeadToHead) -> &'static str {
        match contest.for_first.cmp(&contest.for_second) {
            std::cmp::Ordering::Greater => "wins",
            std::cmp::Ordering::Equal => "draws",
            std::cmp::Ordering::Less => "loses",
        }
    }

    /// Why the choice stands although it is beaten: a sentence, and the circle's steps.
    pub fn circle(self) -> Option<(String, Vec<String>)> {
        let rival = self.option(
            &self
                .block
                .rivals
                .first()
                .filter(|_| self.block.losses > 0)?
                .second,
        );
        if self.block.circle.is_empty() {
            let sentence = format!(
                "The search reached its limit before it had tested {rival} against its own rivals."
            );
            return Some((sentence, Vec::new()));
        }
        let step = |contest: &HeadToHead| {
            let [first, second] =
                [&contest.first, &contest.second].map(|option| self.option(option));
            let score = format!(
                " by {} to {}",
                amount(&contest.for_first),
                amount(&contest.for_second)
            );
            format!(
                "{first} beats {second}{}",
                if self.figures { &score } else { "" }
            )
        };
        let sentence = format!(
            "It stands although {rival} beats it, because the votes run in a circle, and no win in that circle has less weight behind it than that one:"
        );
        Some((sentence, self.block.circle.iter().map(step).collect()))
    }

    /// How a tie was settled.
    pub fn tie(self) -> Option<String> {
        let Tie {
            winners,
            dominated,
            contenders,
            settled_by,
        } = self.block.tie.as_ref()?;
        let choice = self.option(&self.block.choice);
        let mut sentences = vec![format!(
            "The head-to-head votes leave {winners} options level."
        )];
        if *dominated > 0 {
            let (verb, them) = if *dominated == 1 {
                ("drops", "it")
            } else {
                ("drop", "each")
            };
            sentences.push(format!("Of these, {dominated} {verb} out, because everybody puts some other option above {them}."));
        }
        let margins = contenders.iter().map(|contender| {
            format!(
                "{} for {}",
                amount(&contender.total_margin),
                self.option(&contender.option)
            )
        });
        let margins = if self.figures {
            format!(" ({})", list(margins))
        } else {
            String::new()
        };
        let level = "Counting each one's average lead over the other options leaves no single one";
        sentences.push(match settled_by {
            TieBreak::Unanimity => format!("That leaves {choice}."),
            TieBreak::TotalMargin => format!("The greatest average lead over the other options settles it{margins}."),
            TieBreak::Order => format!("{level} ahead, so it is a tie. It goes to {choice}, which is declared first, or else is first by name."),
            TieBreak::Lot { seed } => format!("{level} ahead, so it is a tie. The lot, with seed {seed}, fell on {choice}."),
        });
        Some(sentences.join(" "))
    }
}
