//! The weight that prefers each option to each other, counted exactly.

use std::ops::AddAssign;

use cpnet_core::{Fraction, Order, UBig, Value};
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

/// The additions that make it worth handing rows to another thread.
const SHARE_OF_WORK: usize = 1 << 16;

/// One member's preferences between the options.
pub trait Ballot: Sync {
    /// The options that it prefers to this one.
    fn above(&self, option: usize) -> impl Iterator<Item = usize>;
}

impl Ballot for Order {
    fn above(&self, option: usize) -> impl Iterator<Item = usize> {
        self.better_than(Value::new(option))
            .iter()
            .map(Value::index)
    }
}

/// Adds up ballots, whose weights are whole multiples of one unit.
pub struct Counter {
    options: usize,
    unit: Fraction,
    counted: usize,
    sums: Sums,
}

/// The weight of each ballot, and the sum for each pair.
enum Sums {
    Short(Vec<u32>, Vec<u32>),
    Long(Vec<UBig>, Vec<UBig>),
}

/// The sums, each as a level: a number that is ordered as the weights are.
pub struct Support {
    options: usize,
    /// At `worse * options + better`.
    levels: Vec<u32>,
    unit: Fraction,
    /// The units that each level stands for, where they are too many to be the level itself.
    units: Option<Vec<UBig>>,
}

impl Counter {
    /// A count of ballots with these weights.
    pub fn new(options: usize, weights: &[Fraction]) -> Self {
        let (weights, unit) = Fraction::in_units(weights.iter());
        let pairs = options * options;
        let sums = if i32::try_from(weights.iter().sum::<UBig>()).is_ok() {
            let short = weights.iter().flat_map(u32::try_from);
            Sums::Short(short.collect(), vec![0; pairs])
        } else {
            Sums::Long(weights, vec![UBig::ZERO; pairs])
        };
        Self {
            options,
            unit,
            counted: 0,
            sums,
        }
    }

    /// Adds the ballots that have the next weights.
    pub fn add(&mut self, ballots: &[impl Ballot]) {
        let (options, from) = (self.options, self.counted);
        match &mut self.sums {
            Sums::Short(weights, sums) => add(options, ballots, &weights[from..], sums),
            Sums::Long(weights, sums) => add(options, ballots, &weights[from..], sums),
        }
        self.counted += ballots.len();
    }

    pub fn finish(self) -> Support {
        let (levels, units) = match self.sums {
            Sums::Short(_, sums) => (sums, None),
            Sums::Long(_, sums) => {
                let mut distinct: IndexSet<&UBig, FxBuildHasher> = sums.iter().collect();
                distinct.sort_unstable();
                let levels = sums.iter().flat_map(|sum| distinct.get_index_of(sum));
                let levels = levels.map(|level| level as u32).collect();
                (levels, Some(distinct.into_iter().cloned().collect()))
            }
        };
        Support {
            options: self.options,
            levels,
            unit: self.unit,
            units,
        }
    }
}

fn add<W>(options: usize, ballots: &[impl Ballot], weights: &[W], sums: &mut [W])
where
    W: for<'a> AddAssign<&'a W> + Send + Sync,
{
    let add_row = |(worse, row): (usize, &mut [W])| {
        for (ballot, weight) in ballots.iter().zip(weights) {
            ballot.above(worse).for_each(|better| row[better] += weight);
        }
    };
    if sums.len() * ballots.len() < 16 * SHARE_OF_WORK {
        sums.chunks_mut(options).enumerate().for_each(add_row);
    } else {
        let rows = sums.par_chunks_mut(options).enumerate();
        (rows.with_min_len(SHARE_OF_WORK / (options * ballots.len()) + 1)).for_each(add_row);
    }
}

impl Support {
    /// The votes between just these options, which ascend, numbered afresh.
    pub fn among(self, options: &[usize]) -> Self {
        if options.len() == self.options {
            return self;
        }
        let row = |&worse: &usize| options.iter().map(move |&better| (better, worse));
        Self {
            levels: (options.iter().flat_map(row).map(|(a, b)| self.level(a, b))).collect(),
            options: options.len(),
            ..self
        }
    }

    /// The number of options.
    pub fn len(&self) -> usize {
        self.options
    }

    /// The level of the weight that prefers `better` to `worse`. It is 0 for no weight, and every
    /// level fits an `i32`.
    #[inline]
    pub fn level(&self, better: usize, worse: usize) -> u32 {
        self.levels[worse * self.options + better]
    }

    /// Whether more weight prefers the first than the second.
    #[inline]
    pub fn beats(&self, first: usize, second: usize) -> bool {
        self.level(first, second) > self.level(second, first)
    }

    /// The weight that prefers `better` to `worse`.
    pub fn weight(&self, better: usize, worse: usize) -> Fraction {
        let level = self.level(better, worse);
        self.unit.times(match &self.units {
            Some(units) => units[level as usize].clone(),
            None => level.into(),
        })
    }
}
