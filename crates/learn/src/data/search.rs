//! The search for parents, which is the same for every kind of data.

use cpnet_core::{Var, Variables};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::family::{Candidate, ParentSet, ln_choose, row_count, with};
use crate::limits::MAX_TABLE_ENTRIES;
use crate::structure::{Candidates, OrderSearch};
use crate::work::Work;

/// How many examples the sets of one size may look at together. It sets the width of the beam.
const WORK: usize = 1 << 20;
const NARROWEST: usize = 3;
const WIDEST: usize = 256;

/// Among more variables than this, only so many of the most associated are tried as parents.
const SCREENED: usize = 100;

/// The most scores that all searches together remember for their refinements.
const REMEMBERED: usize = 1 << 20;

/// How often the search is repeated among the variables that the best order puts first.
const REFINEMENTS: usize = 3;

/// The data about one variable.
pub(super) trait Scorer: Send + Sync {
    /// The number of distinct examples.
    fn examples(&self) -> usize;
    /// The entries of a row of the variable's table.
    fn row_entries(&self) -> usize;
    /// Minus the nats that it takes to describe the table for these parents and, with its help,
    /// the examples.
    fn score(&self, parents: &[Var], scratch: &mut Scratch) -> f64;
    /// How much one other variable has to do with this one, if that is quick to tell.
    fn association(&self, _: Var, _: &mut Scratch) -> Option<f64> {
        None
    }
}

/// Buffers that scorers reuse. `sums` is all zero between calls.
#[derive(Default)]
pub(super) struct Scratch {
    pub keys: [Vec<u32>; 2],
    pub sums: Vec<f64>,
    pub masks: Vec<u64>,
}

impl Scratch {
    pub fn make_room(&mut self, cells: usize) {
        self.sums.resize(cells.max(self.sums.len()), 0.0);
    }
}

/// The best parents for each variable and, within it, each net. `rival` may name a set that is to
/// go before the best that was found.
pub(super) fn best_parents<S: Scorer>(
    variables: &Variables,
    scorers: &[Vec<S>],
    max_parents: usize,
    work: &Work,
    rival: impl Fn(Var, usize, &[Var]) -> Option<ParentSet> + Sync,
) -> Vec<Vec<ParentSet>> {
    let nets = scorers.len();
    let width = |scorer: &S| WORK / (scorer.examples() * variables.len() * nets).max(1);
    let mut beams: Vec<Vec<Beam<S>>> = (variables.vars())
        .map(|var| {
            let beam = |scorer| Beam {
                variables,
                var,
                scorer,
                max_parents,
                work,
                width: width(scorer),
                scores: FxHashMap::default(),
                others: None,
                room: REMEMBERED / (variables.len() * nets),
            };
            scorers
                .iter()
                .map(|all| &all[var.index()])
                .map(beam)
                .collect()
        })
        .collect();
    work.expect(variables.len() * nets);
    let mut lists: Vec<Vec<Candidates>> = (beams.par_iter_mut())
        .map(|beams| {
            beams
                .par_iter_mut()
                .map(|beam| Candidates::new(beam.search(|_| true)))
                .inspect(|_| work.advance())
                .collect()
        })
        .collect();

    for (var, lists) in variables.vars().zip(&mut lists) {
        lists.par_iter_mut().enumerate().for_each(|(at, list)| {
            let Candidate { parents, score } = list.best(|_| true).clone();
            let score = score + 0.01;
            list.extend(Vec::from_iter(
                rival(var, at, &parents).map(|parents| Candidate { parents, score }),
            ));
        });
    }
    let restarts = OrderSearch::new(&lists, work).affordable_restarts();
    let mut order = OrderSearch::new(&lists, work).best_order(restarts);
    for _ in 0..REFINEMENTS {
        let refine = |(beam, list): (&mut Beam<S>, &mut Candidates)| {
            let before = order.before(beam.var);
            let held = list.best(before).score;
            list.extend(beam.search(before));
            usize::from(list.best(before).score > held)
        };
        let improved: usize = (beams.par_iter_mut().zip(&mut lists))
            .flat_map(|(beams, lists)| beams.par_iter_mut().zip(lists).map(refine))
            .sum();
        if improved == 0 {
            break;
        }
        order = OrderSearch::new(&lists, work).improve(order, restarts);
    }
    let chosen = |(var, lists): (Var, &Vec<Candidates>)| {
        let best = |list: &Candidates| list.best(order.before(var)).parents.clone();
        lists.iter().map(best).collect()
    };
    variables.vars().zip(&lists).map(chosen).collect()
}

/// Grows the best sets of each size by one parent. On small problems that is every set.
struct Beam<'a, S> {
    variables: &'a Variables,
    var: Var,
    scorer: &'a S,
    max_parents: usize,
    work: &'a Work,
    width: usize,
    /// The first scores that were worked out, at most `room` of them.
    scores: FxHashMap<ParentSet, f64>,
    room: usize,
    /// The variables that may be parents, ascending, once they are known.
    others: Option<Vec<Var>>,
}

impl<S: Scorer> Beam<'_, S> {
    /// The empty set, and the sets of allowed parents that were found to beat it.
    fn search(&mut self, allowed: impl Fn(Var) -> bool) -> Vec<Candidate> {
        let variables = self.variables;
        let screened = self.others.take().unwrap_or_else(|| self.screen());
        let others = screened
            .iter()
            .copied()
            .filter(|&other| allowed(other))
            .collect_vec();
        self.others = Some(screened);
        let most_rows = MAX_TABLE_ENTRIES / self.scorer.row_entries().max(1);
        let mut scratch = Scratch::default();
        let mut level = vec![self.candidate(ParentSet::new(), &mut scratch)];
        let mut found = level.clone();
        let (floor, mut best, mut best_size) = (level[0].score, level[0].score, 0);
        let mut exhaustive = true;
        for size in 1..=self.max_parents.min(others.len()) {
            let hopeless = -self.naming_cost(size) <= best;
            if hopeless || (!exhaustive && size > best_size + 2) {
                break;
            }
            let grown = itertools::iproduct!(&level, &others)
                .filter(|(base, other)| !base.parents.contains(other))
                .map(|(base, &other)| with(&base.parents, other))
                .filter(|set| row_count(variables, set) <= most_rows);
            let (work, examples) = (self.work, self.scorer.examples());
            let sets = grown.sorted_unstable().dedup().collect_vec();
            let sets = sets
                .chunks(64)
                .take_while(|sets| work.allows(sets.len() * examples))
                .flatten()
                .cloned();
            level = sets.map(|set| self.candidate(set, &mut scratch)).collect();
            level.sort_by(|a, b| b.score.total_cmp(&a.score));
            if let Some(top) = level.first().filter(|top| top.score > best) {
                (best, best_size) = (top.score, size);
            }
            found.extend(level.iter().filter(|set| set.score > floor).cloned());
            // Two parents may matter only together, and all pairs cost little more than a level.
            let width = if size == 1 {
                8 * self.width
            } else {
                self.width
            }
            .clamp(NARROWEST, WIDEST);
            exhaustive &= level.len() <= width;
            level.truncate(width);
        }
        found
    }

    fn screen(&self) -> Vec<Var> {
        let useful = |&other: &Var| other != self.var && self.variables.size(other) > 1;
        let others = self.variables.vars().filter(useful).collect_vec();
        if others.len() <= SCREENED || self.max_parents == 0 {
            return others;
        }
        let mut scratch = Scratch::default();
        let associations = others
            .iter()
            .map(|&other| Some((self.scorer.association(other, &mut scratch)?, other)));
        let strongest = |all: Vec<(f64, Var)>| {
            // The more variables there are, the fewer of them each can afford to try.
            let kept = all
                .into_iter()
                .k_largest_by((SCREENED * SCREENED / others.len()).max(32), |a, b| {
                    a.0.total_cmp(&b.0)
                });
            kept.map(|entry| entry.1).sorted().collect()
        };
        associations
            .collect::<Option<_>>()
            .map_or_else(|| others.clone(), strongest)
    }

    fn candidate(&mut self, parents: ParentSet, scratch: &mut Scratch) -> Candidate {
        let known = self.scores.get(&parents).copied();
        let score = known.unwrap_or_else(|| {
            self.scorer.score(&parents, scratch) - self.naming_cost(parents.len())
        });
        if known.is_none() && self.scores.len() < self.room {
            self.scores.insert(parents.clone(), score);
        }
        Candidate { parents, score }
    }

    /// The nats that it takes to say how many parents there are, and which.
    fn naming_cost(&self, size: usize) -> f64 {
        size as f64 * std::f64::consts::LN_2 + ln_choose(self.variables.len() - 1, size)
    }
}
