//! Exactly uniform CP-nets, by counting (Allen, Goldsmith, Justice, Mattei and Raines,
//! *Generating CP-nets uniformly at random*, AAAI 2016).
//!
//! A draw compares one random number with ratios of huge counts. Floating point settles nearly
//! every comparison, and the exact integers are computed only when the number falls within the
//! rounding error of a boundary, so the result is the one that exact arithmetic would give.

mod census;
mod wide;

use std::collections::BinaryHeap;
use std::f64::consts::LOG10_2;

use dashu_int::UBig;
use rand::{Rng, RngExt, seq::index};

use self::census::{Census, Split, sum};
use self::wide::Wide;
use crate::shape::Dag;
use crate::{Error, Shape, Spec};

/// The most variables of a [`Shape::Uniform`] net, whose counts grow with their square.
pub const MAX_UNIFORM_VARIABLES: usize = 5_000;

/// The most work that a count may take, in products of machine words: about half a minute.
const MAX_COUNT_WORK: f64 = 3e10;

/// The number of acyclic CP-nets of this size with complete tables in which every parent matters:
/// the nets that [`Shape::Uniform`] draws from.
pub fn count_nets(variables: usize, max_parents: usize, values: usize) -> Result<UBig, Error> {
    let spec = Spec {
        variables,
        max_parents,
        values,
        shape: Shape::Uniform,
    }
    .checked()?;
    let (n, k) = (variables as f64, spec.max_parents as f64);
    let row_bits: f64 = (2..=values).map(|factor| (factor as f64).log2()).sum();
    let table_bits = row_bits * (values as f64).powf(k) + k * n.log2();
    // Each of the n²k/2 terms multiplies the count for one table by that for a third of a net.
    let table_words = table_bits / 64.0 + 1.0;
    if n.powi(3) * (k + 1.0) / 6.0 * table_words * table_words.min(256.0) > MAX_COUNT_WORK {
        return Err(Error::CountTooLarge {
            variables,
            digits: (n * table_bits * LOG10_2) as u64,
        });
    }
    Ok(sum(Census::<UBig>::new(spec)
        .completions()
        .last()
        .into_iter()
        .flatten()))
}

/// Draws graphs, each in proportion to the number of nets that have it.
#[derive(Clone, Debug)]
pub(crate) struct UniformGraphs {
    spec: Spec,
    census: Census<Wide>,
    /// Last position first, as [`Census::completions`] gives them.
    completions: Vec<Vec<Wide>>,
    /// A bound on the rounding error of any cumulative share.
    margin: f64,
}

impl UniformGraphs {
    pub(crate) fn new(spec: Spec) -> Result<Self, Error> {
        let Spec {
            variables,
            max_parents,
            ..
        } = spec;
        if variables > MAX_UNIFORM_VARIABLES {
            return Err(Error::TooManyVariables);
        }
        let census = Census::new(spec);
        let completions = census.completions().collect();
        // Nothing is subtracted, so errors add up along the longest chain of operations: at most
        // 2k + 4 for each position and 2(k + 1)² to share out, in numerator and denominator.
        let operations = variables * (2 * max_parents + 4) + 2 * (max_parents + 1).pow(2);
        let margin = 4.0 * operations as f64 * f64::EPSILON;
        Ok(Self {
            spec,
            census,
            completions,
            margin,
        })
    }

    pub(crate) fn draw(&self, rng: &mut impl Rng) -> Dag {
        // The variables in order of first use; those from `used` on are still fresh.
        let mut labels: Vec<usize> = (0..self.spec.variables).collect();
        let mut used = 0;
        let mut code = Vec::with_capacity(self.spec.variables);
        for position in 0..self.spec.variables {
            let split = self.split(position, used, rng);
            let mut set: Vec<usize> = index::sample(rng, used, split.used)
                .iter()
                .map(|i| labels[i])
                .collect();
            for _ in 0..split.fresh {
                labels.swap(used, rng.random_range(used..self.spec.variables));
                set.push(labels[used]);
                used += 1;
            }
            code.push((set, used));
        }
        decode(code, labels)
    }

    fn split(&self, position: usize, used: usize, rng: &mut impl Rng) -> Split {
        let row = self.spec.variables - position;
        let (total, later) = (self.completions[row][used], &self.completions[row - 1]);
        let bits = rng.next_u64();
        let mut left = bits as f64 / 2f64.powi(64);
        for (split, nets) in self.census.splits(position, used, later) {
            left -= nets.share_of(total);
            if left < -self.margin {
                return split;
            } else if left <= self.margin {
                break;
            }
        }
        self.exact_split(position, used, bits, rng)
    }

    /// Finds the split that holds the random real whose first bits are `bits`.
    fn exact_split(&self, position: usize, used: usize, bits: u64, rng: &mut impl Rng) -> Split {
        let census = Census::<UBig>::new(self.spec);
        let later = census
            .completions()
            .nth(self.spec.variables - position - 1)
            .unwrap_or_default();
        let splits: Vec<_> = census.splits(position, used, &later).collect();
        let total = sum(splits.iter().map(|(_, nets)| nets.clone()));
        let (mut point, mut precision) = (UBig::from(bits), 64);
        loop {
            let (low, high) = (&point * &total, (&point + 1u8) * &total);
            let mut start = UBig::ZERO;
            for (split, nets) in &splits {
                let end = &start + (nets << precision);
                if start <= low && high <= end {
                    return *split;
                }
                start = end;
            }
            point = (point << 64) + rng.next_u64();
            precision += 64;
        }
    }
}

/// Gives each set of a code, last first, to the highest variable that no set so far holds.
///
/// Each set comes with the length of the prefix of `by_first_use` that it and the earlier sets use.
fn decode(code: Vec<(Vec<usize>, usize)>, mut by_first_use: Vec<usize>) -> Dag {
    let (mut labels, mut positions) = (vec![0; code.len()], vec![0; code.len()]);
    let mut sinks = BinaryHeap::new();
    for (position, &(_, used)) in code.iter().enumerate().rev() {
        sinks.extend(by_first_use.drain(used..));
        labels[position] = sinks
            .pop()
            .expect("the sets up to position j use at most j variables");
        positions[labels[position]] = position;
    }
    let parents = code
        .iter()
        .map(|(set, _)| set.iter().map(|&label| positions[label]).collect());
    Dag {
        parents: parents.collect(),
        labels: Some(labels),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graphs(variables: usize, max_parents: usize, values: usize) -> UniformGraphs {
        UniformGraphs::new(Spec {
            variables,
            max_parents,
            values,
            shape: Shape::Uniform,
        })
        .unwrap()
    }

    #[test]
    fn floating_point_draws_what_exact_arithmetic_draws() {
        for (variables, max_parents, values) in [(1, 0, 2), (5, 4, 2), (14, 3, 2), (9, 3, 4)] {
            let quick = graphs(variables, max_parents, values);
            let exact = UniformGraphs {
                margin: f64::INFINITY,
                ..quick.clone()
            };
            for trial in 0..10 {
                let draw =
                    |graphs: &UniformGraphs| graphs.draw(&mut cpnet_core::rng(1, trial)).labelled();
                assert_eq!(draw(&quick), draw(&exact));
            }
        }
    }

    #[test]
    fn rounding_errors_stay_inside_the_margin() {
        let graphs = graphs(120, 4, 3);
        let exact = Wide::from(count_nets(120, 4, 3).unwrap());
        let error = (graphs.completions[120][0].share_of(exact) - 1.0).abs();
        assert!(error < graphs.margin / 4.0, "{error}");
    }
}
