//! A net that is compiled for queries.

use std::sync::{Arc, Mutex, PoisonError};

use cpnet_core::{Budget, CpNet, Error, Exhausted, Meter, Outcome, Pair, Step};
use rayon::prelude::*;

use crate::chunks::in_chunks;
use crate::flat::Flat;
use crate::search::{Finding, Search};
use crate::{Answer, Reason, Shortest, Verdict};

/// The queries for each thread in the first chunk, and in the smallest.
const SMALLEST_CHUNK: usize = 8;

/// Answers questions about one CP-net. Build it once; it can be shared between threads, and a clone
/// shares what was compiled.
///
/// With a budget in steps, results depend only on the net, the question and the budget.
#[derive(Clone, Debug)]
pub struct Solver<'a> {
    pub(crate) net: &'a CpNet,
    pub(crate) flat: Arc<Flat<'a>>,
    pub(crate) budget: Budget,
    /// Buffers that no query is using now.
    idle: Arc<Mutex<Vec<Search>>>,
}

impl<'a> Solver<'a> {
    /// Compiles a net, in time linear in its graph. The budget is [`Budget::default`].
    pub fn new(net: &'a CpNet) -> Self {
        let flat = Flat::of_net(net);
        Self {
            net,
            flat: Arc::new(flat),
            budget: Budget::default(),
            idle: Arc::default(),
        }
    }

    /// Sets what each query may use.
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// The net.
    pub fn net(&self) -> &'a CpNet {
        self.net
    }

    /// Whether `better` dominates `worse`, with a flip sequence or a reason. Fails only on an
    /// outcome that does not fit the net.
    pub fn answer(&self, better: &Outcome, worse: &Outcome) -> Result<Answer, Error> {
        self.with_search(|search| self.answer_by(search, better, worse))
    }

    /// Whether `better` dominates `worse`: [`answer`](Self::answer) without shortening the flips
    /// or finding a reason. A yes is checked all the same.
    pub fn verdict(&self, better: &Outcome, worse: &Outcome) -> Result<Verdict, Error> {
        self.with_search(|search| self.verdict_by(search, better, worse))
    }

    /// The [`answer`](Self::answer) for each pair, in order. They are found on all cores, a chunk at
    /// a time, as the iterator is consumed.
    pub fn answers(&self, pairs: &[Pair]) -> impl Iterator<Item = Result<Answer, Error>> {
        self.batch(pairs, Self::answer_by)
    }

    /// The [`verdict`](Self::verdict) for each pair, as in [`answers`](Self::answers).
    pub fn verdicts(&self, pairs: &[Pair]) -> impl Iterator<Item = Result<Verdict, Error>> {
        self.batch(pairs, Self::verdict_by)
    }

    /// The [`answer`](Self::answer) with a sequence of the fewest steps. If the budget runs out
    /// after some sequence has been found, it is the answer with that one.
    pub fn shortest(&self, better: &Outcome, worse: &Outcome) -> Result<Shortest, Error> {
        self.with_search(|search| self.shortest_by(search, better, worse))
    }

    /// The [`shortest`](Self::shortest) for each pair, as in [`answers`](Self::answers).
    pub fn all_shortest(&self, pairs: &[Pair]) -> impl Iterator<Item = Result<Shortest, Error>> {
        self.batch(pairs, Self::shortest_by)
    }

    fn answer_by(
        &self,
        search: &mut Search,
        better: &Outcome,
        worse: &Outcome,
    ) -> Result<Answer, Error> {
        let found = self.find(search, better, worse, &mut self.budget.start())?;
        if found == Ok(Finding::Path) {
            search.shorten(&self.flat);
        }
        Ok(self.evidence(search, better, worse, found))
    }

    fn shortest_by(
        &self,
        search: &mut Search,
        better: &Outcome,
        worse: &Outcome,
    ) -> Result<Shortest, Error> {
        let meter = &mut self.budget.start();
        let found = self.find(search, better, worse, meter)?;
        let mut proven = found.is_ok();
        if found == Ok(Finding::Path) {
            search.shorten(&self.flat);
            proven = search.minimise(&self.flat, meter).is_ok();
        }
        let answer = self.evidence(search, better, worse, found);
        Ok(Shortest { answer, proven })
    }

    fn verdict_by(
        &self,
        search: &mut Search,
        better: &Outcome,
        worse: &Outcome,
    ) -> Result<Verdict, Error> {
        let verdict = Verdict::of(self.find(search, better, worse, &mut self.budget.start())?);
        if verdict == Verdict::Yes {
            checked(self.net, better, worse, search.steps(&self.flat));
        }
        Ok(verdict)
    }

    fn find(
        &self,
        search: &mut Search,
        better: &Outcome,
        worse: &Outcome,
        meter: &mut Meter,
    ) -> Result<Result<Finding, Exhausted>, Error> {
        self.net.variables().check(better)?;
        self.net.variables().check(worse)?;
        Ok(search.run(&self.flat, better, worse, meter))
    }

    fn evidence(
        &self,
        search: &Search,
        better: &Outcome,
        worse: &Outcome,
        found: Result<Finding, Exhausted>,
    ) -> Answer {
        match found {
            Ok(Finding::Path) => {
                Answer::Yes(checked(self.net, better, worse, search.steps(&self.flat)))
            }
            Ok(Finding::Equal) => Answer::No(Reason::Equal),
            Ok(Finding::Stuck(x)) => Answer::No(search.why_stuck(&self.flat, x)),
            Ok(Finding::Conflict(positions)) => {
                let mut vars: Vec<_> = positions.iter().map(|&x| self.flat.vars()[x]).collect();
                vars.sort_unstable();
                Answer::No(Reason::Conflict(vars))
            }
            Err(cause) => Answer::Unknown(cause),
        }
    }

    fn with_search<T>(&self, work: impl FnOnce(&mut Search) -> T) -> T {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut search = idle().pop().unwrap_or_default();
        let result = work(&mut search);
        idle().push(search);
        result
    }

    fn batch<T: Send>(
        &self,
        pairs: &[Pair],
        ask: fn(&Self, &mut Search, &Outcome, &Outcome) -> T,
    ) -> impl Iterator<Item = T> {
        in_chunks(pairs, SMALLEST_CHUNK, move |chunk, factor| {
            // A group of queries shares one set of buffers, so that threads seldom meet at the lock.
            let groups = chunk.par_chunks(factor.min(64)).flat_map_iter(|group| {
                self.with_search(|search| {
                    let ask = |pair: &Pair| ask(self, search, &pair.better, &pair.worse);
                    Vec::from_iter(group.iter().map(ask))
                })
            });
            groups.collect()
        })
    }
}

/// The flips that a search found, once the checker has replayed them. A fault in the search thus
/// stops the program, and never gives a wrong yes.
pub(crate) fn checked(
    net: &CpNet,
    better: &Outcome,
    worse: &Outcome,
    flips: Vec<Step>,
) -> Vec<Step> {
    let checked = net.check_steps(better, worse, &flips);
    checked.expect("a search gives only improving flips that end on its goal");
    flips
}

impl Verdict {
    pub(crate) fn of(finding: Result<Finding, Exhausted>) -> Self {
        match finding {
            Ok(Finding::Path) => Self::Yes,
            Ok(_) => Self::No,
            Err(cause) => Self::Unknown(cause),
        }
    }
}
