//! The most probable assignments of a product of tables (MPE, in the language of Bayesian
//! networks). This module knows nothing of preferences.
//!
//! It works in rounds of growing effort. Each eliminates variables with tables up to some size,
//! and searches with the bounds that this gives for about as long. A narrow problem ends in the
//! first round, where elimination is exact.
//!
//! A small constraint is one more table, of ones and zeros. For the others the search asks an oracle.
//! Such tables make a problem wide, so a second search then takes its turn in each round.

mod anneal;
mod branching;
mod buckets;
mod costs;
mod diffusion;
mod factor;
mod knapsack;
mod problem;
mod search;
mod solutions;
#[cfg(test)]
mod tests;
mod tree;

use cpnet_core::{Budget, DEFAULT_SEED, Exhausted, Fraction, Meter, rng};

use anneal::Walk;
use branching::Branching;
use buckets::Buckets;
use costs::Costs;
pub(crate) use factor::{Factor, entries};
pub(crate) use knapsack::Knapsack;
pub(crate) use problem::Problem;
use search::{Search, Stop};
use tree::Tree;

/// The largest table of the first round.
const FIRST_TABLE: usize = 1 << 7;

/// From round to round, tables grow by this factor.
const GROWTH: usize = 8;

/// Under constraints, the search that picks its own order gets this many times the steps of a round.
const BRANCHING_SHARE: u64 = 1024;

/// A search that leaves this many branches open, one above the other, is out of reach of any budget.
const HOPELESS_BRANCHES: usize = 48;

/// A hopeless search still gets one part in so many of its budget, to improve what it has found.
const LEAST_SHARE: u32 = 16;

/// The exact probability of a family, given each variable's value.
pub(crate) type Exact<'a> = &'a dyn Fn(usize, &dyn Fn(usize) -> usize) -> Fraction;

/// Whether these values of variables may be part of an assignment. Unless it is told to be sure,
/// a yes can be wrong.
pub(crate) type Oracle<'a> = &'a dyn Fn(
    &mut dyn Iterator<Item = (usize, usize)>,
    bool,
    &mut Meter,
) -> Result<bool, Exhausted>;

/// What the oracle may spend on a guess, even once the budget has run out.
const VETTING: Budget = Budget::steps(1 << 22);

/// Which assignments are wanted. They come by falling probability, and those that tie in
/// lexicographic order. None has probability zero.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub keep: usize,
    /// Only those that tie with the best.
    pub ties_only: bool,
}

impl Goal {
    const WINNER: Self = Self {
        keep: 1,
        ties_only: true,
    };

    /// The member of a sorted list that a newcomer must at least match.
    fn rival<'a, T>(&self, best: &'a [T]) -> Option<&'a T> {
        best.get(if self.ties_only { 0 } else { self.keep - 1 })
    }
}

/// The best assignments, and whether they are proven so. The oracle must accept `start`.
pub(crate) fn solve(
    problem: &Problem,
    exact: Exact,
    oracle: Oracle,
    goal: Goal,
    start: Vec<usize>,
    budget: Budget,
) -> (Vec<Vec<usize>>, Result<bool, Exhausted>) {
    let is_possible = (0..problem.families.len()).all(|f| problem.probability(f, &start) > 0.0);
    let mut rounds = Rounds {
        problem,
        exact,
        oracle,
        goal,
        best: Vec::from_iter(is_possible.then(|| start.clone())),
        start,
        budget,
        meter: budget.start(),
    };
    let proven = rounds.run();
    (rounds.best, proven)
}

struct Rounds<'a> {
    problem: &'a Problem,
    exact: Exact<'a>,
    oracle: Oracle<'a>,
    goal: Goal,
    start: Vec<usize>,
    /// The best found so far.
    best: Vec<Vec<usize>>,
    budget: Budget,
    meter: Meter,
}

impl Rounds<'_> {
    /// Goes on until `best` is proven, the budget is spent, or neither a proof nor anything better
    /// can be expected. Says whether it is proven.
    fn run(&mut self) -> Result<bool, Exhausted> {
        let (mut table, mut steps, mut prices) = (FIRST_TABLE, 0u64, Vec::new());
        let mut branching = None;
        loop {
            let before = self.best.clone();
            let tree = Tree::new(self.problem, table);
            let near = self.best.first().unwrap_or(&self.start);
            if steps == 0 {
                prices = knapsack::prices(self.problem, &tree, near, &mut self.meter)?;
            }
            let mut costs = Costs::new(self.problem, near, &prices);
            // The first round may well be exact, and then diffusion gains nothing.
            if steps > 0 {
                diffusion::diffuse(&mut costs.factors, &self.problem.sizes, &mut self.meter)?;
            }
            let buckets = Buckets::new(self.problem, &tree, costs, table, &mut self.meter)?;
            if buckets.bound.is_infinite() {
                return Ok(true);
            }
            steps = steps
                .saturating_mul(2)
                .max(1 + (buckets.entries / 2) as u64);
            // The winner's neighbours give a ranking a close limit, which prunes nearly all else.
            if buckets.is_exact() && self.goal.rival(&self.best).is_none() {
                self.search(&tree, &buckets, Goal::WINNER, steps)
                    .map_err(|stop| stop.cause)?;
                self.offer_neighbours();
            }
            let Err(stop) = self.search(&tree, &buckets, self.goal, steps) else {
                return Ok(true);
            };
            self.improve(steps.saturating_mul(3));
            self.meter.spend(1)?;
            if self.problem.is_constrained
                && let Some(search) = branching.get_or_insert_with(|| Branching::new(self.problem))
                && self.branch(search, steps.saturating_mul(BRANCHING_SHARE))?
            {
                return Ok(true);
            }
            let is_hopeless = tree.is_dense && stop.open_branches >= HOPELESS_BRANCHES;
            if is_hopeless && self.best == before && !before.is_empty() && self.has_had_its_share()
            {
                return Ok(false);
            }

            // Half of the memory is for the tables, and half for the search.
            if buckets.split && self.meter.hold(2 * GROWTH * buckets.bytes()).is_ok() {
                table = table.saturating_mul(GROWTH);
            } else if stop.cause == Exhausted::Memory {
                return Err(stop.cause);
            }
        }
    }

    /// Goes on with that search for some steps, and says whether it has ended.
    fn branch(&mut self, search: &mut Branching, steps: u64) -> Result<bool, Exhausted> {
        let end = self.meter.spent().saturating_add(steps);
        while let Some(found) = search.next(self.limit(self.goal), end, &mut self.meter)? {
            self.meter
                .spend((self.best.len() * self.problem.families.len()) as u64 * 8)?;
            self.offer(vec![found]);
        }
        Ok(search.is_done())
    }

    /// The most that an assignment may cost to be of use.
    fn limit(&self, goal: Goal) -> f64 {
        (goal.rival(&self.best)).map_or(f64::INFINITY, |rival| self.problem.cost(rival))
    }

    fn has_had_its_share(&self) -> bool {
        let (whole, left) = (self.budget, self.meter.remaining());
        let time = whole.time.zip(left.time);
        time.is_some_and(|(whole, left)| whole - left >= whole / LEAST_SHARE)
            || whole
                .steps
                .is_some_and(|whole| self.meter.spent() >= whole / u64::from(LEAST_SHARE))
    }

    fn search(
        &mut self,
        tree: &Tree,
        buckets: &Buckets,
        goal: Goal,
        steps: u64,
    ) -> Result<(), Stop> {
        let limit = self.limit(goal);
        let steps = if buckets.is_exact() { u64::MAX } else { steps };
        let search = Search::new(self.problem, tree, buckets, self.exact, goal);
        let (found, proof) = search.run(limit, steps, self.oracle, &mut self.meter);
        match proof {
            Ok(()) => self.offer(found),
            Err(_) => self.offer_guesses(found),
        }
        proof
    }

    fn improve(&mut self, steps: u64) {
        let walk = Walk::new(self.problem, self.near());
        let annealed = walk.anneal(steps, &mut rng(DEFAULT_SEED, steps), &mut self.meter);
        self.offer_guesses(vec![annealed]);
        self.offer_neighbours();
    }

    fn offer_neighbours(&mut self) {
        self.offer_guesses(Walk::new(self.problem, self.near()).neighbours(self.goal.keep));
    }

    fn near(&self) -> &[usize] {
        self.best.first().unwrap_or(&self.start)
    }

    fn offer_guesses(&mut self, mut guesses: Vec<Vec<usize>>) {
        let meter = &mut VETTING.start();
        guesses.retain(|guess| {
            let values = guess.iter().copied().enumerate();
            let mut tied = values.filter(|&(var, _)| self.problem.is_tied(var));
            (self.oracle)(&mut tied, true, meter) == Ok(true)
        });
        self.offer(guesses);
    }

    fn offer(&mut self, mut found: Vec<Vec<usize>>) {
        found.append(&mut self.best);
        self.best = self.problem.ranked(found, self.exact, self.goal);
    }
}
