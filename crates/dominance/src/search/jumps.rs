//! Jumps on timelines. A jump names the variable that it goes with, and needs a flip of that one at
//! the same time, under a rule that outweighs it.
//!
//! All jumps of a step must be under one rule. So where several rules cover a flip, its time picks
//! one of them, and no variable has to agree with another.

use cpnet_core::Value;

use super::event::Event;
use crate::flat::Query;
use crate::rules::Rule;

/// All timelines of a query.
#[derive(Clone, Copy)]
pub(super) struct History<'a> {
    pub query: Query<'a>,
    pub lines: &'a [Vec<Event>],
}

impl<'a> History<'a> {
    /// The value of `y` just before `x` flips at some time.
    fn held(self, y: usize, x: usize, time: u64) -> Value {
        let line = &self.lines[y];
        let made = line.partition_point(|event| event.moment(y) < (time, 2 * x as u32));
        made.checked_sub(1)
            .map_or(self.query.start[y], |last| line[last].to)
    }

    /// The rule for a flip of `x` at some time, if another variable is `assumed` to hold some value.
    pub fn rule(
        self,
        x: usize,
        (from, to): (Value, Value),
        time: u64,
        assumed: Option<(usize, Value)>,
    ) -> Option<&'a Rule<'a>> {
        let held = |y| match assumed {
            Some((var, value)) if var == y => value,
            _ => self.held(y, x, time),
        };
        let rules = self.query.net.rules(x).iter();
        let mut covering = rules.filter(|rule| rule.covers(from, to, held));
        let first = covering.next()?;
        match time % (1 + covering.clone().count() as u64) {
            0 => Some(first),
            place => covering.nth(place as usize - 1),
        }
    }

    /// Whether `y` may jump with `by` at some time.
    pub fn allows(self, y: usize, by: usize, time: u64, assumed: Option<(usize, Value)>) -> bool {
        let (line, moment) = (&self.lines[by], (time, 2 * by as u32));
        let made = &line[..line.partition_point(|event| event.moment(by) <= moment)];
        let flip = made.last().filter(|event| event.moment(by) == moment);
        flip.and_then(|flip| self.rule(by, (flip.from, flip.to), time, assumed))
            .is_some_and(|rule| rule.outweighs(self.query.net.vars()[y]))
    }

    /// Each jump that goes with `by`, as a variable and a place on its timeline.
    pub fn jumps_with(self, by: usize) -> impl Iterator<Item = (usize, usize)> {
        let net = self.query.net;
        let outweighed = net.rules(by).iter().flat_map(|rule| net.outweighed(rule));
        outweighed.flat_map(move |y| {
            let places = 0..self.lines[y].len();
            places.filter_map(move |at| (self.lines[y][at].by() == Some(by)).then_some((y, at)))
        })
    }

    /// Whether an event of `x` is neither an improvement nor an allowed jump.
    #[inline]
    pub fn is_fault(self, x: usize, event: &Event) -> bool {
        match event.by() {
            None => !self.query.net.rows(x)[event.row as usize].prefers(event.to, event.from),
            Some(by) => !self.allows(x, by, event.time, None),
        }
    }
}

/// The first time from `earliest` on that picks a rule for this flip in the outcome `at`, under which
/// these variables may jump.
pub(super) fn time_for(
    query: Query,
    at: &[Value],
    (x, to): (usize, Value),
    jumping: impl Iterator<Item = usize> + Clone,
    earliest: u64,
) -> u64 {
    let rules = query.net.rules(x).iter();
    let mut covering = rules.filter(|rule| rule.covers(at[x], to, |y| at[y]));
    let count = covering.clone().count() as u64;
    let place =
        covering.position(|rule| (jumping.clone()).all(|y| rule.outweighs(query.net.vars()[y])));
    earliest.next_multiple_of(count) + place.expect("a step has its rule") as u64
}
