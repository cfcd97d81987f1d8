//! The sentences on a whole vote, which the text and the page share.

use cpnet_core::prose::{amount, counted, list, percent};
use cpnet_core::{Assignment, Fraction};

use super::{Against, Count, Inconsistency, Other, Ruling, Vote};
use crate::{Conflict, Decision, Error, Rule};

/// The most steps of a member's circle that are spelled out.
const STEPS: usize = 8;

impl Vote {
    /// `5, with a total weight of 25`.
    pub(super) fn turnout(&self) -> String {
        if self.is_weighted {
            format!(
                "{}, with a total weight of {}",
                self.voters,
                amount(&self.total_weight)
            )
        } else {
            format!("{}, with weight 1 each", self.voters)
        }
    }

    /// An outcome as what it changes in the decision, which is all that a reader needs of it.
    pub(super) fn changes(&self, other: &Assignment) -> String {
        match self.outcome().map(|decision| other.changes_from(decision)) {
            Some(changes) if changes.iter().len() == 0 => "the same decision".to_owned(),
            Some(changes) if changes.iter().len() < other.iter().len() => {
                format!("the decision, but with {changes}")
            }
            _ => other.to_string(),
        }
    }

    /// The sentence that introduces the outcomes that do as well, if there are any.
    pub(super) fn tie(&self) -> Option<String> {
        let Ruling { rule, rivals, .. } = &self.decision;
        let others = match 1 + rivals.len() {
            1 => return None,
            2 => "This outcome does",
            Decision::LISTED if *rule != Rule::LocalCondorcet => {
                "These outcomes, and perhaps more, do"
            }
            _ => "These outcomes do",
        };
        Some(match rule {
            Rule::Majority => format!("There is a tie. {others} just as well:"),
            _ => format!(
                "There is a tie, which goes to the option that its issue declares first, or else to the first by name.\n{others} just as well:"
            ),
        })
    }

    /// Sentences on how far the decision can be trusted. Without `figures`, they give no shares.
    pub(super) fn remarks(&self, figures: bool) -> Vec<String> {
        let decision = &self.decision;
        let weight = decision.weight.iter().filter(|_| figures).map(|backing| {
            let (total, share) = (
                amount(&self.total_weight),
                percent(&(backing / &self.total_weight)),
            );
            format!(
                "It is the favourite of weight {} out of {total} ({share}).",
                amount(backing)
            )
        });
        let chance = (decision.probability.iter().filter(|_| figures))
            .map(|chance| format!("It is the best outcome with probability {chance:.4}."));
        let beaten = decision.beaten_by.iter().map(|beaten| {
            let share = if figures { format!(" ({})", percent(&beaten.share)) } else { String::new() };
            format!("A majority{share} would rather have {}. The count below shows why that does not win.", self.changes(&beaten.outcome))
        });
        let doubt = match (decision.proven, &decision.outcome, decision.rule) {
            (true, Some(_), _) => self.reassurance(),
            (true, None, _) => Some(
                "There is no such outcome: whatever is chosen, a majority would change some issue.",
            ),
            (false, None, _) => Some(
                "The search was cut short before it found such an outcome or showed that there is none.",
            ),
            (false, _, Rule::LocalCondorcet) => {
                Some("The search was cut short, so there may be more such outcomes.")
            }
            (false, _, Rule::Majority) => Some(
                "Some comparisons could not be finished within the limits, so this is the best outcome found and not a proven winner.",
            ),
            (false, ..) => Some(
                "The search was cut short, so this is the best outcome found and not a proven winner.",
            ),
        };
        let candidates = (!decision.exhaustive)
            .then_some("Some issues have too many combinations to compare them all, so they were decided among candidates.");
        let plain = candidates.into_iter().chain(doubt).map(str::to_owned);
        weight.chain(chance).chain(beaten).chain(plain).collect()
    }

    /// With consistent members and every pair compared, an outcome that dominates the decision for
    /// a majority would show in the first block where the two differ. So this covers every outcome.
    fn reassurance(&self) -> Option<&'static str> {
        let decision = &self.decision;
        let is_checked = decision.rule == Rule::Majority
            && decision.exhaustive
            && decision.inconsistent.len() + decision.unchecked == 0;
        let sentence = match (&decision.constraints, self.settled.iter().len()) {
            (None, 0) => {
                "By what the members stated, no majority would rather have any other outcome."
            }
            (None, _) => {
                "By what the members stated, and with the settled issues fixed, no majority would rather have any other outcome."
            }
            (_, 0) => {
                "By what the members stated, no majority would rather have any other outcome that can be had."
            }
            _ => {
                "By what the members stated, and with the settled issues fixed, no majority would rather have any other outcome that can be had."
            }
        };
        (is_checked && decision.beaten_by.is_none()).then_some(sentence)
    }

    /// `Park Road`, where the decision is one of some listed alternatives.
    pub(super) fn listed_as(&self) -> Option<String> {
        let Ruling {
            name, also_named, ..
        } = &self.decision;
        let alike = (!also_named.is_empty())
            .then(|| format!(" (or {}, alike in all that was voted on)", list(also_named)));
        Some(name.clone()? + &alike.unwrap_or_default())
    }

    /// What the group would have had without the constraints, and those that prevented it.
    pub(super) fn forgone(&self) -> Option<(String, &[String])> {
        let constraints = self.decision.constraints.as_ref()?;
        let free = constraints.unconstrained.as_ref()?;
        let changes = self
            .outcome()
            .map_or(free.clone(), |decision| free.changes_from(decision));
        let instead = format!("Without the constraints the vote would give {changes} instead.");
        let sentence = match &constraints.prevented_by[..] {
            _ if Some(free) == self.outcome() => {
                "The decision would be the same without the constraints.".to_owned()
            }
            [] => instead + " That can be had, but the constraints change which options meet.",
            _ => instead + " That cannot be had:",
        };
        Some((sentence, &constraints.prevented_by))
    }

    /// The sentence that introduces the members whose statements run in a circle.
    pub(super) fn inconsistency(&self) -> Option<String> {
        let count = self.decision.inconsistent.len();
        (count > 0).then(|| {
            format!(
                "The statements of {} run in a circle: each step is an improvement, yet they end where they began. A member abstains between two options on such a circle, unless gaps in their statements decide it.",
                counted(count, "member")
            )
        })
    }

    /// How much weight spoke on an issue, and anything else that its tally does not show.
    pub(super) fn spoke(&self, count: &Count) -> String {
        let spoke = format!(
            "Weight {} of {} spoke.",
            amount(&count.spoke),
            amount(&self.total_weight)
        );
        let own = &count.votes[count.chosen].1;
        let at_least = count.votes.iter().filter(|(_, votes)| votes >= own);
        let spoke = match &count.ruled_out[..] {
            [] => spoke,
            values => format!("{spoke} By now the constraints rule out {}.", list(values)),
        };
        match &count.challenge {
            _ if count.is_settled => format!("{spoke} This issue was settled beforehand."),
            Some((to, in_favour, against)) => format!(
                "{spoke} The closest challenge, {}, fails with {} for and {} against.",
                count.votes[*to].0,
                amount(in_favour),
                amount(against)
            ),
            None if at_least.clone().any(|(_, votes)| votes > own) => {
                format!("{spoke} The rule goes against this tally.")
            }
            None if at_least.count() > 1 => format!("{spoke} It is a tie."),
            None => spoke,
        }
    }

    /// The sentences on a least-squares fit behind the other rules.
    pub(super) fn fit_behind(&self) -> Option<String> {
        let mut fits = self.rulings().filter_map(|ruling| ruling.fit.as_ref());
        fits.next()
            .filter(|_| self.decision.fit.is_none())
            .map(ToString::to_string)
    }

    /// What the comparison of the rules comes to.
    pub(super) fn conclusions(&self) -> Vec<String> {
        let half = Fraction::new(1, 2);
        let preferred =
            (self.other_winners.iter()).filter(|rival| rival.against_decision.prefer_this > half);
        let mut sentences = Vec::from_iter(preferred.map(|rival| {
            let share = percent(&rival.against_decision.prefer_this);
            format!(
                "A majority ({share} of the weight) prefers {} to the decision.",
                rival.outcome
            )
        }));
        let agrees =
            |other: &Ruling| other.outcome.is_some() && other.outcome.as_ref() == self.outcome();
        if !self.is_proven() {
            sentences.push("Some searches reached their limit, so the comparison of the rules is not complete.".to_owned());
        } else if self.other_winners.is_empty() && self.rulings().all(agrees) {
            sentences.push("Every rule that applies reaches this decision.".to_owned());
        }
        sentences
    }
}

impl Other {
    /// Its result in a line, with its winner as `name` puts it.
    pub(super) fn verdict(&self, name: impl Fn(&Assignment) -> String) -> String {
        match self {
            Self::Refused {
                refusal: Error::NoSharedOrder { .. },
                ..
            } => "does not apply: it needs an order of the issues that suits everyone".to_owned(),
            Self::Refused { refusal, .. } => format!("does not apply: {refusal}"),
            Self::Ruled(ruling) => {
                let tied = if ruling.tied { " (tied)" } else { "" };
                let cut_short = if ruling.proven {
                    ""
                } else {
                    " (search cut short)"
                };
                ruling.outcome.as_ref().map_or("none".to_owned(), name) + tied + cut_short
            }
        }
    }
}

impl Against {
    /// Its parts, each with what that weight thinks.
    pub(super) fn shares(&self) -> impl Iterator<Item = (&Fraction, &'static str)> {
        let known = [
            (&self.prefer_decision, "prefers the decision"),
            (&self.prefer_this, "prefers this outcome"),
            (&self.incomparable, "cannot compare the two"),
        ];
        let unknown =
            (!self.unknown.is_zero()).then_some((&self.unknown, "could not be worked out in time"));
        known.into_iter().chain(unknown)
    }
}

impl Inconsistency {
    /// `ana: a=x, b=y → a=z → b=w → …`.
    pub(super) fn describe(&self) -> String {
        let steps = self
            .circle
            .windows(2)
            .map(|step| step[1].changes_from(&step[0]));
        let mut words = Vec::from_iter(steps.take(STEPS).map(|step| format!(" → {step}")));
        words.extend((self.circle.len() > STEPS + 1).then(|| " → …".to_owned()));
        format!("{}: from {}{}", self.agent, self.circle[0], words.concat())
    }
}

impl Conflict {
    /// The sentences that introduce its dependences.
    pub(super) fn heading(&self) -> String {
        let issues = list(self.dependences.iter().map(|dependence| &dependence.parent));
        format!("No order of the issues suits everyone, because {issues} depend on each other:")
    }
}
