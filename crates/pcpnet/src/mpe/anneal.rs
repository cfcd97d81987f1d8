//! Simulated annealing, which gives the search a good solution to beat, and is the
//! main source of answers where nothing can be proven in time.

use cpnet_core::Meter;
use rand::{Rng, RngExt};

use super::Problem;
use super::factor::index;

/// Stands in for zero, so that moves can cross impossible assignments, and is
/// above the drift of the running sums.
const FLOOR: f64 = 1e-9;

/// A term that reads some variable.
struct Reader {
    /// Its number among the terms of all families.
    term: usize,
    stride: usize,
}

/// An assignment that knows what changing one variable would cost.
pub(crate) struct Walk<'a> {
    problem: &'a Problem,
    assignment: Vec<usize>,
    /// For each variable, the families that read it, and through which terms.
    readers: Vec<Vec<(usize, Vec<Reader>)>>,
    /// Each term's values, and the index of the current one.
    terms: Vec<(&'a [f64], usize)>,
    probabilities: Vec<f64>,
}

impl<'a> Walk<'a> {
    pub fn new(problem: &'a Problem, start: &[usize]) -> Self {
        let sizes = &problem.sizes;
        let mut readers: Vec<Vec<(usize, Vec<Reader>)>> =
            sizes.iter().map(|_| Vec::new()).collect();
        let mut terms = Vec::new();
        for (family, factors) in problem.families.iter().enumerate() {
            for factor in factors {
                for &var in &factor.scope {
                    let reader = Reader {
                        term: terms.len(),
                        stride: factor.stride(var, sizes),
                    };
                    match readers[var].last_mut() {
                        Some((last, list)) if *last == family => list.push(reader),
                        _ => readers[var].push((family, vec![reader])),
                    }
                }
                terms.push((factor.values.as_slice(), index(&factor.scope, start, sizes)));
            }
        }
        let probabilities = (0..problem.families.len())
            .map(|f| problem.probability(f, start))
            .collect();
        Walk {
            problem,
            assignment: start.to_vec(),
            readers,
            terms,
            probabilities,
        }
    }

    /// The work of trying a move for each variable.
    fn steps_per_sweep(&self) -> u64 {
        self.readers
            .iter()
            .flatten()
            .map(|(_, list)| 8 + list.len() as u64)
            .sum::<u64>()
            + 1
    }

    /// Cools from the size of a typical move to nothing in about so many `steps`, and
    /// returns the best assignment seen after a pass.
    pub fn anneal(mut self, steps: u64, rng: &mut impl Rng, meter: &mut Meter) -> Vec<usize> {
        let sizes = &self.problem.sizes;
        let free: Vec<_> = (0..sizes.len()).filter(|&v| sizes[v] > 1).collect();
        let other =
            |walk: &Self, var: usize, step: usize| (walk.assignment[var] + step) % sizes[var];
        let rises = free
            .iter()
            .map(|&v| self.rise(v, other(&self, v, 1)).abs().min(3.0));
        let hot = 0.6 * rises.sum::<f64>() / free.len() as f64;

        let (mut cost, mut best) = (0.0, (0.0, self.assignment.clone()));
        let sweep = self.steps_per_sweep();
        let sweeps = steps / sweep + 2;
        for left in (0..sweeps).rev().take_while(|_| meter.spend(sweep).is_ok()) {
            let temperature = hot * left as f64 / sweeps as f64;
            for &var in &free {
                let value = other(&self, var, rng.random_range(1..sizes[var]));
                let rise = self.rise(var, value);
                if rise < -temperature * rng.random::<f64>().ln() {
                    self.change(var, value);
                    cost += rise;
                }
            }
            if cost < best.0 {
                best = (cost, self.assignment.clone());
            }
        }
        best.1
    }

    /// The `count` best assignments that differ from this one in a single variable.
    pub fn neighbours(&self, count: usize) -> Vec<Vec<usize>> {
        let moves = (0..)
            .zip(&self.problem.sizes)
            .flat_map(|(var, &size)| (0..size).map(move |value| (var, value)));
        let moves = moves.filter(|&(var, value)| value != self.assignment[var]);
        let mut moves: Vec<_> = moves
            .map(|(var, value)| (self.rise(var, value), var, value))
            .collect();
        moves.sort_by(|a, b| a.0.total_cmp(&b.0));
        let moved = |(_, var, value): (f64, usize, usize)| {
            let mut assignment = self.assignment.clone();
            assignment[var] = value;
            assignment
        };
        moves.into_iter().take(count).map(moved).collect()
    }

    /// How much the cost would rise if `var` took `value`.
    fn rise(&self, var: usize, value: usize) -> f64 {
        let rise = |(family, readers): &(usize, Vec<Reader>)| {
            let before = self.probabilities[*family];
            (before.max(FLOOR) / (before + self.gain(readers, var, value)).max(FLOOR)).ln()
        };
        self.readers[var].iter().map(rise).sum()
    }

    fn gain(&self, readers: &[Reader], var: usize, value: usize) -> f64 {
        let gain = |reader: &Reader| {
            let (values, at) = self.terms[reader.term];
            values[at + value * reader.stride - self.assignment[var] * reader.stride] - values[at]
        };
        readers.iter().map(gain).sum()
    }

    fn change(&mut self, var: usize, value: usize) {
        for (family, readers) in &self.readers[var] {
            self.probabilities[*family] += self.gain(readers, var, value);
            for reader in readers {
                let at = &mut self.terms[reader.term].1;
                *at = *at + value * reader.stride - self.assignment[var] * reader.stride;
            }
        }
        self.assignment[var] = value;
    }
}
