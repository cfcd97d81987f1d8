//! Every member's vote on some of a block's combinations, by a dominance query for each pair.

use cpnet_core::{Budget, Exhausted, Fraction, Meter, Outcome};
use cpnet_dominance::{Solver, Verdict};
use rayon::prelude::*;

use super::electorate::{Electorate, Member};
use super::pairs::Pairs;
use super::standing::Standing;
use super::support::{Ballot, Counter};

/// The most steps for one query. A limit in time would let the decision differ between machines.
const STEPS_A_QUERY: u64 = 2_000_000;

/// The same for a member about whom one query has stayed unknown, and more are likely to.
const STEPS_IN_HASTE: u64 = 10_000;

/// Options that have all been compared with each other.
pub struct Panel<'a> {
    electorate: &'a Electorate,
    judges: Vec<Judge<'a>>,
    pub options: Vec<Outcome>,
}

struct Judge<'a> {
    member: &'a Member,
    stated: Solver<'a>,
    /// For the generous test, where that can differ from the stated one.
    completed: Option<Solver<'a>>,
    /// What it prefers by its statements, and in all.
    pairs: [Pairs; 2],
    /// Its budget once it is unsure.
    hasty: Budget,
    /// Whether some query stayed unknown, and was taken for a no.
    is_unsure: bool,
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
            hasty: Budget {
                steps: Some(steps.min(STEPS_IN_HASTE)),
                ..budget
            },
            is_unsure: false,
        };
        Self {
            electorate,
            judges: members.par_iter().map(judge).collect(),
            options: Vec::new(),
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
                if let Some(vote) = judge.vote(option, other) {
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
        &mut self,
        first: &Outcome,
        second: &Outcome,
        meter: &Meter,
    ) -> Result<[Fraction; 2], Exhausted> {
        let vote = |judge: &mut Judge| meter.check().map(|()| judge.vote(first, second));
        let votes: Vec<Option<Vote>> = self
            .judges
            .par_iter_mut()
            .map(vote)
            .collect::<Result<_, _>>()?;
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
            proven: self.judges.iter().all(|judge| !judge.is_unsure),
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
    fn vote(&mut self, a: &Outcome, b: &Outcome) -> Option<Vote> {
        let vote = |is_stated| {
            move |for_first| Vote {
                for_first,
                is_stated,
            }
        };
        let forth = self.dominates(false, a, b);
        if (forth && self.member.is_acyclic) || forth != self.dominates(false, b, a) {
            return Some(vote(true)(forth));
        }
        let net = self.completed.as_ref()?.net();
        let (mut moved_a, mut moved_b) = (a.clone(), b.clone());
        for var in a.differences(b) {
            let orders = |at: &Outcome| {
                let row = net.table(var).at(at);
                row.prefers(a[var], b[var]) || row.prefers(b[var], a[var])
            };
            if !orders(a) && !orders(b) {
                (moved_a[var], moved_b[var]) = (b[var], a[var]);
            }
        }
        let forth = self.dominates(true, a, &moved_b);
        (forth != self.dominates(true, b, &moved_a))
            .then_some(forth)
            .map(vote(false))
    }

    fn dominates(&mut self, generously: bool, better: &Outcome, worse: &Outcome) -> bool {
        let solver = (self.completed.as_ref().filter(|_| generously)).unwrap_or(&self.stated);
        let verdict = match self.is_unsure {
            true => solver
                .clone()
                .with_budget(self.hasty)
                .verdict(better, worse),
            false => solver.verdict(better, worse),
        };
        let verdict = verdict.expect("the options fit the block");
        self.is_unsure |= matches!(verdict, Verdict::Unknown(_));
        verdict == Verdict::Yes
    }
}
