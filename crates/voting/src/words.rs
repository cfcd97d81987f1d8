//! Results in plain words, for people who did not read the paper.

use std::fmt::Display;

use cpnet_aggregate::LeastSquares;
use cpnet_core::{Fraction, Outcome, Profile, name_key};

use crate::{Decision, Election, Rival, Rule, Support, Tally};

/// The most names that one sentence lists.
const NAMES: usize = 6;

/// `a`, `a and b`, `a, b and c`, or the first few and how many more.
pub fn list(items: impl ExactSizeIterator<Item: Display>) -> String {
    let count = items.len();
    let shown = if count > NAMES { NAMES - 1 } else { count };
    let mut words: Vec<String> = items.take(shown).map(|item| item.to_string()).collect();
    words.extend((shown < count).then(|| format!("{} more", count - shown)));
    match words.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// A weight: exact where that is short, and otherwise marked as rounded.
pub fn weight(weight: &Fraction) -> String {
    match weight.to_string() {
        exact if exact.len() <= 16 => exact,
        _ => format!("~{:.6e}", weight.to_f64()),
    }
}

/// A share as a whole percentage, which says none, half or all only when that is exact.
pub fn percent(share: &Fraction) -> String {
    let rounded = (share.to_f64() * 100.0).round() as u64;
    let mark = match share.cmp(&Fraction::new(rounded, 100)) {
        std::cmp::Ordering::Less if rounded.is_multiple_of(50) => "<",
        std::cmp::Ordering::Greater if rounded.is_multiple_of(50) => ">",
        _ => "",
    };
    format!("{mark}{rounded}%")
}

/// Sentences on how good a least-squares fit is, and whom it fits.
pub fn fit(fit: &LeastSquares, profile: &Profile) -> Vec<String> {
    let mut names: Vec<&str> = fit
        .fitted
        .iter()
        .map(|&agent| profile.name(agent))
        .collect();
    names.sort_by_cached_key(|name| name_key(name));
    let whom = match list(names.iter()) {
        names if fit.is_one_net => {
            format!("The fit is just the net of {names}; it ignores every other net.")
        }
        names if names.is_empty() => {
            "The fit gives no agent's net even half of its share.".to_owned()
        }
        names => format!("The fit gives at least half of their share to the nets of {names}."),
    };
    let quality = format!(
        "The least-squares objective is {:.7} and cannot be below {:.7}; {}.",
        fit.objective, fit.lower_bound, fit.stop
    );
    let ties = match fit.rivals().len() {
        0 => None,
        1 => Some("Another fit, which favours other agents, is just as good.".to_owned()),
        ties => Some(format!(
            "{ties} other fits, which favour other agents, are just as good."
        )),
    };
    [quality, whom].into_iter().chain(ties).collect()
}

/// Why a rival matters, if a majority prefers it to the winner.
pub fn majority(election: &Election, rival: &Rival) -> Option<String> {
    let (share, outcome) = (
        percent(&rival.comparison.worse),
        outcome(election, &rival.outcome),
    );
    rival
        .comparison
        .majority_prefers_second()
        .then(|| format!("A majority ({share} of the weight) prefers {outcome} to the decision."))
}

/// An outcome, with its issues in the order in which they are taken.
pub fn outcome(election: &Election, outcome: &Outcome) -> String {
    election
        .variables()
        .describe(election.order().iter().map(|&var| (var, outcome[var])))
}

/// The earlier choices under which an issue was counted, as `a=x and b=y`, if it depends on any.
pub fn context(election: &Election, tally: &Tally, outcome: &Outcome) -> Option<String> {
    let parents: Vec<String> = election
        .graph
        .parents(tally.var)
        .map(|var| election.variables().describe([(var, outcome[var])]))
        .collect();
    (!parents.is_empty()).then(|| list(parents.iter()))
}

/// What a decision comes to when it has no winner.
pub fn no_winner(decision: &Decision) -> &'static str {
    if decision.proven {
        "There is no such outcome: whatever is chosen, a majority would change some issue."
    } else {
        "The search was cut short before it found such an outcome or showed that there is none."
    }
}

/// The sentence that introduces the winners after the first, if there are any.
pub fn tie(decision: &Decision) -> Option<String> {
    decision.is_tied().then(|| match decision.rule {
        Rule::LocalCondorcet => format!(
            "This is a tie: no majority would change any of {} outcomes. The others:",
            decision.winners.len()
        ),
        _ => "This is a tie, broken by taking the option that is listed first. Just as good:"
            .to_owned(),
    })
}

/// Sentences on how a decision was reached, and how far it can be trusted.
pub fn remarks(election: &Election, decision: &Decision) -> Vec<String> {
    let total = election.profile.total_weight();
    let support = decision.support.as_ref().map(|support| match support {
        Support::Weight(backing) => format!(
            "It is the favourite of weight {} out of {} ({}).",
            weight(backing),
            weight(total),
            percent(&(backing / total))
        ),
        Support::Probability(probability) => {
            format!("It is the best outcome with probability {probability:.4}.")
        }
    });
    let mut remarks = Vec::from_iter(support);
    if matches!(decision.rule, Rule::LsO | Rule::LsI) {
        remarks.extend(
            election
                .least_squares()
                .into_iter()
                .flat_map(|found| fit(found, election.profile)),
        );
    }
    if !decision.proven && decision.winner().is_some() {
        remarks.push(match decision.rule {
            Rule::LocalCondorcet => "The search was cut short, so there may be more such outcomes.".to_owned(),
            _ => "The search was cut short, so this is the best outcome found and not a proven winner.".to_owned(),
        });
    }
    remarks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english_and_stay_short() {
        let lists = [0, 1, 2, 3, 100].map(|count| list(0..count));
        assert_eq!(
            lists,
            [
                "",
                "0",
                "0 and 1",
                "0, 1 and 2",
                "0, 1, 2, 3, 4 and 95 more"
            ]
        );
    }

    #[test]
    fn rounding_never_fakes_none_half_or_all() {
        let shares =
            [0, 1, 333, 499, 500, 501, 999, 1000].map(|part| percent(&Fraction::new(part, 1000)));
        assert_eq!(
            shares,
            ["0%", ">0%", "33%", "<50%", "50%", ">50%", "<100%", "100%"]
        );
    }
}
