//! The search for parents, which is the same for every kind of data.

use cpnet_core::{CpNet, Cpt, Var, Variables};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::family::{Candidate, ParentSet, assemble, ln_choose, row_count, with};
use crate::limits::MAX_TABLE_ENTRIES;
use crate::structure::{Candidates, OrderSearch};
use crate::work::Work;

/// How many examples the sets of one size may look at together. It sets the width of the beam.
const WORK: usize = 1 << 20;
const NARROWEST: usize = 3;
const WIDEST: usize = 256;

/// The most scores that all searches together remember for their refinements.
const REMEMBERED: usize = 1 << 20;

/// How often the search is repeated among the variables that the best order puts first.
const REFINEMENTS: usize = 3;

/// How many lists the restarts of an order may consult in one pass, and the most restarts.
const RESTART_WORK: usize = 100_000;
const MOST_RESTARTS: usize = 100;

/// The data about one variable.
pub(super) trait Scorer: Send + Sync {
    /// The number of distinct examples.
    fn examples(&self) -> usize;
    /// The entries of a row of the variable's table.
    fn row_entries(&self) -> usize;
    /// Minus the nats that it takes to describe the table for these parents and, with its help,
    /// the examples.
    fn score(&self, parents: &[Var], scratch: &mut Scratch) -> f64;
    /// The table that earns that score.
    fn table(&self, parents: &[Var]) -> Cpt;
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

/// The best nets that share an order, from each one's scorers for all variables.
pub(super) fn best_nets<S: Scorer>(
    variables: &Variables,
    scorers: &[Vec<S>],
    max_parents: usize,
    work: &Work,
) -> Vec<CpNet> {
    let parents = best_parents(variables, scorers, max_parents, work);
    let net = |(at, scorers): (usize, &Vec<S>)| {
        let table = |var: Var| {
            let table = scorers[var.index()].table(&parents[var.index()][at]);
            table.without_idle_parents()
        };
        assemble(variables, variables.vars().map(table))
    };
    scorers.par_iter().enumerate().map(net).collect()
}

/// The best parents for each variable and, within it, each net.
fn best_parents<S: Scorer>(
    variables: &Variables,
    scorers: &[Vec<S>],
    max_parents: usize,
    work: &Work,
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

    let restarts = (RESTART_WORK / (variables.len().pow(2) * nets).max(1)).min(MOST_RESTARTS);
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
}

impl<S: Scorer> Beam<'_, S> {
    /// The empty set, and the sets of allowed parents that were found to beat it.
    fn search(&mut self, allowed: impl Fn(Var) -> bool) -> Vec<Candidate> {
        let variables = self.variables;
        let useful =
            |&other: &Var| other != self.var && variables.size(other) > 1 && allowed(other);
        let others: Vec<Var> = variables.vars().filter(useful).collect();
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
