//! The count of a block that is too large to list: among its few feasible combinations, or else
//! among candidates.
//!
//! Two combinations that are far apart can be compared by few members, so one member's favourite
//! may beat a broad compromise by one vote to none. Among all combinations that counts for nothing,
//! since the favourite loses heavily to its own neighbours. Among a few it would decide. So the
//! candidates are the combinations to which changes of single issues lead, and a winner stands only
//! once the changes that beat it are candidates too.

use std::cmp::Reverse;

use cpnet_core::{Exhausted, Fraction, Meter, Outcome};

use super::MAX_FEASIBLE;
use super::electorate::Electorate;
use super::ground::{Change, Ground};
use super::panel::Panel;
use super::room::Room;
use super::standing::Standing;

/// The candidates that the searches give, and the most with those that challenge a winner.
const FIRST_CANDIDATES: usize = 8;
const MOST_CANDIDATES: usize = 32;

/// The changes, and the exchanges, that are tried against a winner, and that are shown beside it.
const CHALLENGES: usize = 8;
const RIVALS: usize = 4;

/// Decides a block, whose `feasible` combinations may be known. Once the budget has run out, the
/// best that was found stands.
pub fn count(
    electorate: &Electorate,
    room: Option<&Room>,
    feasible: Option<Vec<Outcome>>,
    meter: &Meter,
) -> Standing {
    let (members, ground) = (electorate.members(), Ground::new(electorate, room));
    let feasible = ground.by_margin(feasible.unwrap_or_default());
    if (1..=MAX_FEASIBLE).contains(&feasible.len()) {
        let mut panel = Panel::new(electorate, &members, feasible.len(), meter);
        let admit = |(at, option)| {
            panel
                .admit(option, meter)
                .and(meter.advance(at + 1, feasible.len()))
        };
        let is_whole = feasible.iter().enumerate().try_for_each(admit).is_ok();
        let standing = panel.standing(panel.options.len());
        return Standing {
            exhaustive: is_whole,
            proven: is_whole && standing.proven,
            ..standing
        };
    }

    let (ends, favourites) = ground.search(
        &members,
        &feasible[..feasible.len().min(FIRST_CANDIDATES)],
        meter,
    );
    let (first, rest) = ends.split_at(ends.len().min(FIRST_CANDIDATES));
    let mut rounds = Rounds {
        panel: Panel::new(electorate, &members, MOST_CANDIDATES + 2 * RIVALS, meter),
        half: electorate.weights.iter().sum::<Fraction>() / Fraction::from(2),
        ground: &ground,
        outsiders: rest.iter().chain(&favourites).collect(),
        best: None,
        meter,
    };
    let held = (first
        .iter()
        .try_for_each(|end| rounds.panel.admit(end, meter)))
    .and_then(|()| rounds.hold());
    let mut panel = rounds.panel;
    let standing = panel.standing(rounds.best.map_or(1, |(_, count)| count));

    let winner = &standing.options[standing.level[0]];
    let changes = ground
        .changes(winner)
        .take(RIVALS)
        .map(|change| change.of(winner));
    let mut rivals = changes.chain(ground.exchanges(winner, meter).into_iter().take(RIVALS));
    let shown = held.and_then(|()| rivals.try_for_each(|rival| panel.admit(&rival, meter)));
    drop(rivals);
    let all = panel.standing(panel.options.len());
    Standing {
        options: all.options,
        support: all.support,
        exhaustive: false,
        proven: all.proven && shown.is_ok(),
        ..standing
    }
}

struct Rounds<'a> {
    panel: Panel<'a>,
    ground: &'a Ground<'a>,
    half: Fraction,
    /// Combinations that join only if more than half of the weight prefers them to a winner.
    outsiders: Vec<&'a Outcome>,
    /// The number of candidates that counts: all, once their winner has no more challengers, or
    /// else those whose winner had the mildest defeat, with the weight behind that.
    best: Option<(Fraction, usize)>,
    meter: &'a Meter,
}

impl Rounds<'_> {
    /// Admits challengers until the winner has no more, or there is no room.
    fn hold(&mut self) -> Result<(), Exhausted> {
        loop {
            let standing = self.panel.standing(self.panel.options.len());
            let winner = &standing.options[standing.level[0]];
            let defeats = self.defeats(winner)?;
            let worst = defeats.first().map(|(weight, _)| weight.clone());
            let round = (worst.unwrap_or_default(), standing.options.len());

            let is_new = |option: &&Outcome| !standing.options.contains(option);
            let mut challenger = defeats.iter().map(|(_, option)| option).find(is_new);
            for other in self.outsiders.iter().copied().filter(is_new) {
                if challenger.is_none()
                    && self.panel.contest(other, winner, self.meter)?[0] > self.half
                {
                    challenger = Some(other);
                }
            }
            if challenger.is_none() || self.best.as_ref().is_none_or(|best| round.0 <= best.0) {
                self.best = Some(round);
            }
            match challenger.filter(|_| standing.options.len() < MOST_CANDIDATES) {
                Some(challenger) => self.panel.admit(challenger, self.meter)?,
                None => return Ok(()),
            }
        }
    }

    /// The neighbours that beat an option, with the weight for each, the strongest first.
    fn defeats(&mut self, option: &Outcome) -> Result<Vec<(Fraction, Outcome)>, Exhausted> {
        let changes = self
            .ground
            .changes(option)
            .take_while(Change::carries)
            .take(CHALLENGES);
        let exchanges = self
            .ground
            .exchanges(option, self.meter)
            .into_iter()
            .take(CHALLENGES);
        let mut defeats = Vec::new();
        for rival in changes.map(|change| change.of(option)).chain(exchanges) {
            let [own, other] = self.panel.contest(&rival, option, self.meter)?;
            defeats.extend((own > other).then_some((own, rival)));
        }
        defeats.sort_by_cached_key(|(weight, _)| Reverse(weight.clone()));
        Ok(defeats)
    }
}
