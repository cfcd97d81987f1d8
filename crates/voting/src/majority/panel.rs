//! Every member's vote on some of a block's combinations, by a dominance query for each pair.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cpnet_core::{Budget, Exhausted, Fraction, Meter, Outcome};
use cpnet_dominance::{Solver, Verdict};
use rayon::prelude::*;

use super::electorate::{Electorate, Member};
use super::pairs::Pairs;
use super::standing::Standing;
use super::support::{Ballot, Counter};

/// The most steps for one query. A limit in time would let the decision differ between machines.
const STEPS_A_QUERY: u64 = 2_000_000;

/// Options that have all been compared with each other.
pub struct Panel<'a> {
    electorate: &'a Electorate,
    judges: Vec<Judge<'a>>,
    pub options: Vec<Outcome>,
    /// Whether some comparison stayed unknown, so that its member abstained.
    unsure: AtomicBool,
}

struct Judge<'a> {
    member: &'a Member,
    stated: Solver<'a>,
    /// For the generous test, where that can differ from the stated one.
    completed: Option<Solver<'a>>,
    /// What it prefers by its statements, and in all.
    pairs: [Pairs; 2],
}

/// A member's choice between two options.
#[derive(Clone, Copy)]
struct Vote {
    for_first: bool,
    /// Whether it follows from the statements alone.
    is_stated: bool,
}

impl<'a> Panel<'a> {
    /// An empty panel, with room for this many options.
    pub fn new(
        electorate: &'a Electorate,
        members: &'a [Member],
        room: usize,
        meter: &Meter,
    ) -> Self {
        let budget = meter.remaining();
        let steps = budget.steps.unwrap_or(u64::MAX).min(STEPS_A_QUERY);
        let budget = Budget {
            steps: Some(steps),
            ..budget
        };
        let solver = |net| Solver::new(net).with_budget(budget);
        let judge = |member: &'a Member| Judge {
            member,
            stated: solver(&member.stated),
            completed: (!member.stated.is_complete()).then(|| solver(member.completed())),
            pairs: [Pairs::new(room), Pairs::new(room)],
        };
        Self {
            electorate,
            judges: members.par_iter().map(judge).collect(),
            options: Vec::new(),
            unsure: AtomicBool::new(false),
        }
    }

    /// Compares an option with all before it, unless it is among them. After a failure, the panel
    /// is as it was and can take no more.
    pub fn admit(&mut self, option: &Outcome, meter: &Meter) -> Result<(), Exhausted> {
        if self.options.contains(option) {
            return Ok(());
        }
        let new = self.options.len();
        self.judges.par_iter_mut().try_for_each(|judge| {
            for (old, other) in self.options.iter().enumerate() {
                meter.check()?;
                if let Some(vote) = judge.vote(option, other, &self.unsure) {
                    let (better, worse) = if vote.for_first {
                        (new, old)
                    } else {
                        (old, new)
                    };
                    let counted = judge.pairs.iter_mut().skip(usize::from(!vote.is_stated));
                    counted.for_each(|pairs| pairs.insert(better, worse));
                }
            }
            Ok(())
        })?;
        self.options.push(option.clone());
        Ok(())
    }

    /// The weight that prefers each of two options, which need not be on the panel.
    pub fn contest(
        &self,
        first: &Outcome,
        second: &Outcome,
        meter: &Meter,
    ) -> Result<[Fraction; 2], Exhausted> {
        // This only decides who is admitted, so an unknown spoils nothing.
        let vote = |judge: &Judge| {
            meter
                .check()
                .map(|()| judge.vote(first, second, &AtomicBool::new(false)))
        };
        let votes: Vec<Option<Vote>> =
            self.judges.par_iter().map(vote).collect::<Result<_, _>>()?;
        Ok([true, false].map(|side| {
            let cast = votes.iter().zip(&self.electorate.weights);
            let agreeing = cast.filter(|(vote, _)| vote.is_some_and(|vote| vote.for_first == side));
            agreeing.map(|(_, weight)| weight).sum()
        }))
    }

    /// The count among the first so many options.
    pub fn standing(&self, count: usize) -> Standing {
        let ballots = |which: usize| {
            self.judges
                .iter()
                .map(move |judge| First(&judge.pairs[which], count))
        };
        let mut counter = Counter::new(count, &self.electorate.weights);
        counter.add(&Vec::from_iter(ballots(1)));
        let stated = self.judges.iter().map(|judge| &judge.pairs[0]);
        let unanimous = (stated.clone().skip(1))
            .fold(self.judges[0].pairs[0].clone(), |all, own| {
                all.zip(own, |a, b| a & b)
            });
        let standing = Standing::new(
            self.options[..count].to_vec(),
            counter.finish(),
            |option| First(&unanimous, count).above(option).next().is_some(),
            |option| self.electorate.total_margin(&self.options[option]),
        );
        Standing {
            proven: !self.unsure.load(Relaxed),
            ..standing
        }
    }
}

/// A ballot on only the first so many options.
struct First<'a>(&'a Pairs, usize);

impl Ballot for First<'_> {
    fn above(&self, option: usize) -> impl Iterator<Item = usize> {
        self.0.above(option).take_while(|&better| better < self.1)
    }
}

impl Judge<'_> {
    fn vote(&self, first: &Outcome, second: &Outcome, unsure: &AtomicBool) -> Option<Vote> {
        let vote = self.try_vote(first, second);
        vote.inspect_err(|_| unsure.store(true, Relaxed)).ok()?
    }

    fn try_vote(&self, a: &Outcome, b: &Outcome) -> Result<Option<Vote>, Exhausted> {
        let vote = |is_stated| {
            move |for_first| Vote {
                for_first,
                is_stated,
            }
        };
        let forth = dominates(&self.stated, a, b)?;
        let is_settled = forth && self.member.is_acyclic;
        if is_settled || forth != dominates(&self.stated, b, a)? {
            return Ok(Some(vote(true)(forth)));
        }
        let Some(solver) = &self.completed else {
            return Ok(None);
        };
        let (mut moved_a, mut moved_b) = (a.clone(), b.clone());
        for var in a.differences(b) {
            let orders = |at: &Outcome| {
                let row = solver.net().table(var).at(at);
                row.prefers(a[var], b[var]) || row.prefers(b[var], a[var])
            };
            if !orders(a) && !orders(b) {
                (moved_a[var], moved_b[var]) = (b[var], a[var]);
            }
        }
        let forth = dominates(solver, a, &moved_b)?;
        Ok((forth != dominates(solver, b, &moved_a)?)
            .then_some(forth)
            .map(vote(false)))
    }
}

fn dominates(solver: &Solver, better: &Outcome, worse: &Outcome) -> Result<bool, Exhausted> {
    match solver
        .verdict(better, worse)
        .expect("the options fit the block")
    {
        Verdict::Yes => Ok(true),
        Verdict::No => Ok(false),
        Verdict::Unknown(cause) => Err(cause),
    }
}
