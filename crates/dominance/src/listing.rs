//! Searches that visit the outcomes of a small part one by one.

use cpnet_core::{Exhausted, Meter, Value};

use crate::part::{Loop, Part, Reach, steps_along};

/// The outcomes of a part by number, the first member changing fastest.
struct Listing<'a> {
    part: &'a Part,
    strides: Vec<usize>,
}

impl<'a> Listing<'a> {
    fn new(part: &'a Part) -> Self {
        Self {
            part,
            strides: part.strides(),
        }
    }

    fn number(&self, outcome: &[Value]) -> usize {
        outcome
            .iter()
            .zip(&self.strides)
            .map(|(value, stride)| value.index() * stride)
            .sum()
    }

    /// Calls `visit` with the number of each outcome that one improving flip leads to.
    fn improve(&self, number: usize, at: &mut Vec<Value>, mut visit: impl FnMut(usize)) {
        at.clear();
        at.extend(self.part.outcome(number));
        for ((member, stride), &from) in self.part.members.iter().zip(&self.strides).zip(&*at) {
            let moves = member.moves(member.row(at), from).iter();
            moves.for_each(|to| visit(number - from.index() * stride + to.index() * stride));
        }
    }

    fn outcomes(&self, numbers: impl Iterator<Item = usize>) -> Vec<Vec<Value>> {
        numbers
            .map(|number| self.part.outcome(number).collect())
            .collect()
    }
}

/// Decides whether flips lead from `start` to `goal`, by breadth-first search.
pub(crate) fn reach(
    part: &Part,
    start: &[Value],
    goal: &[Value],
    meter: &mut Meter,
) -> Result<Reach, Exhausted> {
    const UNSEEN: u32 = u32::MAX;
    let listing = Listing::new(part);
    let (first, last) = (listing.number(start), listing.number(goal));
    let mut sources = vec![UNSEEN; part.outcomes()];
    sources[first] = first as u32;
    let (mut queue, mut done, mut at, mut visited) = (vec![first], 0, Vec::new(), Vec::new());
    while sources[last] == UNSEEN {
        let Some(&number) = queue.get(done) else {
            return Ok(Reach::Never(conflict(&visited, goal)));
        };
        meter.spend(part.facts() as u64)?;
        listing.improve(number, &mut at, |next| {
            if sources[next] == UNSEEN {
                sources[next] = number as u32;
                queue.push(next);
            }
        });
        visited.extend_from_slice(&at);
        done += 1;
    }
    let back = std::iter::successors(Some(last), |&number| {
        (number != first).then(|| sources[number] as usize)
    });
    let mut outcomes = listing.outcomes(back);
    outcomes.reverse();
    Ok(Reach::Path(steps_along(&outcomes)))
}

/// Members, none of which can be left out, on which no visited outcome agrees with the goal.
fn conflict(visited: &[Value], goal: &[Value]) -> Vec<usize> {
    let outcomes = || visited.chunks_exact(goal.len());
    let differences = |outcome: &[Value]| outcome.iter().zip(goal).filter(|(a, b)| a != b).count();
    let mut left: Vec<usize> = outcomes().map(differences).collect();
    let needed = |&x: &usize| {
        let needed = outcomes()
            .zip(&left)
            .any(|(outcome, &left)| left == 1 && outcome[x] != goal[x]);
        if !needed {
            outcomes()
                .zip(&mut left)
                .for_each(|(outcome, left)| *left -= usize::from(outcome[x] != goal[x]));
        }
        needed
    };
    (0..goal.len()).filter(needed).collect()
}

/// Finds an improving cycle, if there is one, by depth-first search.
pub(crate) fn cycle(part: &Part, meter: &mut Meter) -> Result<Option<Loop>, Exhausted> {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    enum State {
        Done,
        New,
        Open,
    }
    let listing = Listing::new(part);
    meter.hold(part.outcomes())?;
    let mut states = vec![State::New; part.outcomes()];
    let (mut path, mut at) = (Vec::new(), Vec::new());
    for root in 0..states.len() {
        path.extend((states[root] == State::New).then_some(root));
        while let Some(&number) = path.last() {
            meter.spend(part.facts() as u64)?;
            states[number] = State::Open;
            // An open outcome goes first, which keeps the cycle short.
            let mut next = (State::Done, number);
            listing.improve(number, &mut at, |other| {
                next = next.max((states[other], other))
            });
            match next {
                (State::Open, next) => {
                    let cycle = path.into_iter().skip_while(|&number| number != next);
                    return Ok(Some(listing.outcomes(cycle.chain([next]))));
                }
                (State::New, next) => path.push(next),
                (State::Done, _) => {
                    states[number] = State::Done;
                    path.pop();
                }
            }
        }
    }
    Ok(None)
}
