//! Complete methods that each suit one kind of query, and the effort that they get.

use cpnet_core::{Exhausted, Meter};

use super::bounds::Bounds;
use super::frontiers::Frontiers;
use super::precedence::{self, Precedence};
use super::{descent, patterns};
use crate::budget::attempt;
use crate::change::Reach;
use crate::flat::Query;
use crate::listing;
use crate::part::Part;
use crate::potential::Potential;

/// Outcomes are not visited one by one where two to this power can surely be reached from each end.
const MAX_BREADTH: usize = 23;

/// The search from both ends has most of the time until it has met this many outcomes.
const MANY_OUTCOMES: usize = 10_000_000;

/// Its steps for each step of timelines, with most of the time and without.
const VISITING_RATIOS: [u64; 2] = [32, 2];

/// On an acyclic net it starts at this effort. It has most of the time only from the second on,
/// unless its breadth is at most `NARROW`, since IC3 soon settles a random query.
const EFFORTS: [u64; 2] = [1 << 14, 1 << 21];
const NARROW: usize = 3;

/// With at most this many variables it leads from the first round on, as it does on a cyclic net.
const FEW_VARIABLES: usize = 14;

/// The steps of depth-first search, and of the neighbourhoods, for each step of timelines.
const DESCENT_RATIO: u64 = 8;

/// The most outcomes of a neighbourhood.
const NEIGHBOURHOOD: usize = 256;

/// The steps of the precedence encoding for each step of timelines.
const PRECEDENCE_RATIO: u64 = 4;

/// The steps of the search for a potential for each step of timelines.
const POTENTIAL_RATIO: u64 = 8;

/// The most slots of a variable in it.
const MAX_SLOTS: usize = 4;

/// A method that is set up in its first turn, and dropped when it is of no more use.
#[derive(Default)]
enum Turns<T> {
    #[default]
    Waiting,
    Running(T),
    Dropped,
}

/// The state of the methods during one query.
#[derive(Default)]
pub(super) struct Specialists<'a> {
    vars: Vec<usize>,
    frontiers: Turns<Frontiers<'a>>,
    breadth: usize,
    precedence: Turns<Precedence>,
    /// The slots of the last precedence encoding.
    slots: Vec<(usize, usize)>,
    /// All active variables.
    whole: Option<Part>,
    /// How many of its members' neighbourhoods can reach their goals.
    cleared: usize,
    potential: Option<Potential>,
}

impl<'a> Specialists<'a> {
    /// Gives each a turn on the active variables, `vars`. Most need to know that these have
    /// `only_flips`. A result is by positions, and says whether its sequence is a shortest.
    pub fn run(
        &mut self,
        query: Query<'a>,
        bounds: &Bounds,
        vars: &[usize],
        only_flips: bool,
        effort: u64,
        meter: &mut Meter,
    ) -> Result<Option<(Reach, bool)>, Exhausted> {
        if self.vars != vars {
            // Finer flip bounds have frozen more variables.
            (*self, self.vars) = (Self::default(), vars.to_vec());
        }
        let is_cyclic = vars.iter().any(|&x| query.net.closes_cycle(x));
        if is_cyclic || vars.len() <= FEW_VARIABLES || effort >= EFFORTS[0] {
            if let Turns::Waiting = self.frontiers {
                let frontiers = Frontiers::new(query, vars, |x| bounds.alive(x).clone(), meter);
                self.breadth = frontiers.breadth();
                self.frontiers = match only_flips && self.breadth < MAX_BREADTH {
                    true => Turns::Running(frontiers),
                    false => Turns::Dropped,
                };
            }
            let leads = is_cyclic
                || self.breadth <= NARROW
                || vars.len() <= FEW_VARIABLES
                || effort >= EFFORTS[1];
            if let Some(reach) = self.visit(effort, leads, meter)? {
                return Ok(Some((reach, true)));
            }
            let descend = |meter: &mut Meter| self.descend(query, bounds, vars, meter);
            if leads
                && let Some(reach) = attempt(effort.saturating_mul(DESCENT_RATIO), meter, descend)?
            {
                return Ok(Some((reach, false)));
            }
        }
        if !only_flips {
            return Ok(None);
        }
        if is_cyclic && let Some(whole) = &self.whole {
            let separate = |meter: &mut Meter| {
                let potential = match &mut self.potential {
                    Some(potential) => potential,
                    none => {
                        let (start, goal) = (whole.project(query.start), whole.project(query.goal));
                        none.insert(Potential::new(whole, meter)?.separating(whole, &start, &goal))
                    }
                };
                potential.run(whole, meter)
            };
            if attempt(effort.saturating_mul(POTENTIAL_RATIO), meter, separate)?.is_some() {
                return Ok(Some((Reach::Never(query.differences().collect()), false)));
            }
        }
        let reach = self.order(query, bounds, vars, effort, meter)?;
        Ok(reach.map(|reach| (reach, false)))
    }

    fn visit(
        &mut self,
        effort: u64,
        leads: bool,
        meter: &mut Meter,
    ) -> Result<Option<Reach>, Exhausted> {
        let Turns::Running(frontiers) = &mut self.frontiers else {
            return Ok(None);
        };
        let leads = leads && frontiers.met() < MANY_OUTCOMES;
        let steps = effort.saturating_mul(VISITING_RATIOS[usize::from(!leads)]);
        let mut is_full = false;
        let found = attempt(steps, meter, |meter| {
            let found = frontiers.run(meter);
            is_full = matches!(found, Err(Exhausted::Memory));
            found
        })?;
        if is_full {
            self.frontiers = Turns::Dropped;
        }
        Ok(found)
    }

    /// Searches each variable's neighbourhood, since the other stages never get to a conflict that
    /// lies below a long sequence; and then the whole, depth first.
    fn descend(
        &mut self,
        query: Query,
        bounds: &Bounds,
        vars: &[usize],
        meter: &mut Meter,
    ) -> Result<Reach, Exhausted> {
        let alive = |x| bounds.alive(x).clone();
        let whole = match &mut self.whole {
            Some(whole) => whole,
            none => none.insert(Part::new(query.net, vars, alive, meter)?),
        };
        let children = whole.children();
        while self.cleared < whole.members.len() {
            let vars =
                patterns::neighbourhood(whole, &children, self.cleared, NEIGHBOURHOOD, |_| true);
            let part = Part::new(query.net, &vars, alive, meter)?;
            let (start, goal) = (part.project(query.start), part.project(query.goal));
            if let never @ Reach::Never(_) = listing::reach(&part, &start, &goal, meter)? {
                return Ok(part.lift_reach(never));
            }
            self.cleared += 1;
        }
        Ok(match descent::path(query, whole, meter)? {
            Some(path) => whole.lift_reach(Reach::Path(path)),
            None => Reach::Never(query.differences().collect()),
        })
    }

    fn order(
        &mut self,
        query: Query,
        bounds: &Bounds,
        vars: &[usize],
        effort: u64,
        meter: &mut Meter,
    ) -> Result<Option<Reach>, Exhausted> {
        // With many variables left free it would prove nothing.
        let slots = precedence::slots(query, bounds, vars, MAX_SLOTS);
        if 10 * slots.len() < 9 * vars.len() {
            return Ok(None);
        }
        if self.slots != slots {
            (self.slots, self.precedence) = (slots, Turns::Waiting);
        }
        let steps = effort.saturating_mul(PRECEDENCE_RATIO);
        if let Turns::Waiting = self.precedence {
            let encode = |meter: &mut Meter| Precedence::new(query, bounds, &self.slots, meter);
            self.precedence = attempt(steps, meter, encode)?.map_or(Turns::Waiting, Turns::Running);
        }
        let Turns::Running(precedence) = &mut self.precedence else {
            return Ok(None);
        };
        Ok(
            match attempt(steps, meter, |meter| precedence.run(meter))? {
                // Free parents may have allowed that sequence.
                Some(Reach::Path(_)) if self.slots.len() < vars.len() => {
                    self.precedence = Turns::Dropped;
                    None
                }
                reach => reach.map(|reach| precedence.part.lift_reach(reach)),
            },
        )
    }
}
