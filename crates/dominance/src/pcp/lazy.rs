//! Flip sequences through tables that are too long to list, whose rows are decided on demand.
//!
//! The solver decides the *head* of a query: the variables that are listed, and whose ancestors
//! all are. A no there is a no. A yes gives a sequence into which the *tail* is inserted.

use cpnet_core::{Error, Flip, Order, Outcome, Var};
use rand::{Rng, RngExt};

use super::Query;

const ATTEMPTS: usize = 16;

/// While a sequence is shorter than this, variables flip as often as they can, so that later ones
/// meet more rows.
const SHORT: usize = 32;

/// The split of some parts of a query.
pub(super) struct Split {
    pub head: Vec<Var>,
    pub tail: Vec<Var>,
    /// The better outcome in the head, and the worse elsewhere.
    pub goal: Outcome,
}

impl Split {
    /// Splits `vars`, which have parents first. A cyclic net can have no tail.
    pub fn new(
        query: &Query,
        vars: &[Var],
        is_listed: impl Fn(Var) -> bool,
    ) -> Result<Self, Error> {
        let mut split = Self {
            head: Vec::new(),
            tail: Vec::new(),
            goal: query.worse.clone(),
        };
        let mut in_tail = vec![false; query.net.variables().len()];
        for &var in vars {
            if is_listed(var) && !query.parents(var).any(|parent| in_tail[parent.index()]) {
                split.goal[var] = query.better[var];
                split.head.push(var);
            } else if query.is_acyclic() {
                in_tail[var.index()] = true;
                split.tail.push(var);
            } else {
                return Err(Error::TooManyRows(query.name(var)));
            }
        }
        Ok(split)
    }

    /// A sequence for all variables from one for the head, if a few attempts find one.
    pub fn complete<R: Rng>(
        &self,
        query: &Query,
        head: &[Flip],
        rng: &mut R,
        mut order: impl FnMut(Var, &Outcome, &mut R) -> Order,
    ) -> Option<Vec<Flip>> {
        (0..ATTEMPTS).find_map(|attempt| {
            // The solver's sequence is sure, but as short as can be.
            let (mut flips, redo) = if attempt % 4 == 0 {
                (head.to_vec(), &[][..])
            } else {
                (Vec::new(), &*self.head)
            };
            let mut vars = redo.iter().chain(&self.tail);
            vars.all(|&var| insert(query, &mut flips, var, rng, &mut order))
                .then_some(flips)
        })
    }
}

/// Adds flips of `var` that end on its better value. No variable in the sequence may be its child.
fn insert<R: Rng>(
    query: &Query,
    flips: &mut Vec<Flip>,
    var: Var,
    rng: &mut R,
    mut order: impl FnMut(Var, &Outcome, &mut R) -> Order,
) -> bool {
    let (goal, spare) = (query.better[var], flips.len() < SHORT);
    let mut outcome = query.worse.clone();
    // Each own flip, with the first and last place where it can go.
    let mut own: Vec<(usize, usize, Flip)> = Vec::new();
    for place in 0..=flips.len() {
        if outcome[var] == goal && !spare {
            break;
        }
        let row = order(var, &outcome, rng);
        let above = row.better_than(outcome[var]);
        if let Some(to) = above.contains(goal).then_some(goal).or(above.first()) {
            own.push((place, place, Flip { var, to }));
            outcome[var] = to;
        } else if let Some((_, last, _)) = own.last_mut().filter(|(_, last, _)| *last + 1 == place)
        {
            // No value beats the new one here, so the flip to it improves here too.
            *last = place;
        }
        flips.get(place).inspect(|flip| outcome[flip.var] = flip.to);
    }
    own.truncate(
        own.iter()
            .rposition(|(_, _, flip)| flip.to == goal)
            .map_or(0, |last| last + 1),
    );
    for &(first, last, flip) in own.iter().rev() {
        flips.insert(rng.random_range(first..=last), flip);
    }
    !own.is_empty() || !query.differs(var)
}
