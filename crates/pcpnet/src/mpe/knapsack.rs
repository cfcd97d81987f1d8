//! Lagrangian relaxation of limits on sums (Fisher, 1981). Each unit of a sum is charged a price,
//! and what is left of the limit is charged back, so no total changes. The tables then know of
//! the limit.

use cpnet_core::{Exhausted, Meter};

use super::buckets::Buckets;
use super::costs::{Costs, UNIT, on_grid};
use super::tree::Tree;
use super::{FIRST_TABLE, Factor, Problem};

/// The terms add up to at most the limit. None is larger than 1.
pub(crate) struct Knapsack {
    terms: Vec<Factor>,
    limit: f64,
}

impl Knapsack {
    /// `None` if the terms cannot pass the limit.
    pub fn new(terms: Vec<Factor>, limit: f64) -> Option<Self> {
        let most = |term: &Factor| term.values.iter().copied().fold(f64::MIN, f64::max);
        let amounts = terms.iter().flat_map(|term| &term.values);
        let scale = amounts.fold(0.0, |scale, amount| amount.abs().max(scale));
        (scale.is_normal() && terms.iter().map(most).sum::<f64>() > limit).then(|| Self {
            terms: Vec::from_iter(terms.iter().map(|term| term.map(|amount| amount / scale))),
            limit: limit / scale,
        })
    }

    pub(super) fn at(&self, price: f64) -> Slack {
        let priced = |term: &Factor| term.map(|amount| on_grid(price * amount));
        Slack {
            terms: self.terms.iter().map(priced).collect(),
            // Rounding must not make an assignment at the limit pass it.
            allowance: on_grid(price * self.limit) + UNIT * (self.terms.len() + 2) as f64,
        }
    }
}

/// The price of what an assignment leaves of a limit.
pub(crate) struct Slack {
    pub terms: Vec<Factor>,
    allowance: f64,
}

impl Slack {
    /// The tables that cancel it.
    pub fn charges(&self) -> impl Iterator<Item = Factor> {
        let refund = Factor::filled(Vec::new(), &[], -self.allowance);
        self.terms.iter().cloned().chain([refund])
    }

    pub fn at(&self, assignment: &[usize], sizes: &[usize]) -> f64 {
        let used: f64 = self.terms.iter().map(|t| t.at(assignment, sizes)).sum();
        match self.allowance - used {
            left @ 0.0.. => left,
            _ => f64::INFINITY,
        }
    }
}

/// The prices that give the highest bound, found one at a time by golden-section search.
pub(super) fn prices(
    problem: &Problem,
    tree: &Tree,
    near: &[usize],
    meter: &mut Meter,
) -> Result<Vec<f64>, Exhausted> {
    const GOLDEN: f64 = 0.618_033_988_75;
    const CUTS: usize = 16;
    let count = problem.knapsacks.len();
    let mut prices = vec![0.0; count];
    for at in (0..count.min(3)).flat_map(|_| 0..count) {
        // Larger totals would leave the range in which costs add up exactly.
        let highest =
            (f64::from(1 << 20) / (count * problem.knapsacks[at].terms.len()) as f64).min(128.0);
        let mut probe = |log: f64| {
            prices[at] = log.exp2();
            let costs = Costs::new(problem, near, &prices);
            Buckets::new(problem, tree, costs, FIRST_TABLE, meter)
                .map(|buckets| (log, buckets.bound))
        };
        // `best` lies nearer to `close` than to `far`.
        let (mut far, mut close) = (highest.log2() - 16.0, highest.log2());
        let mut best = probe(far + GOLDEN * (close - far))?;
        for _ in 0..CUTS {
            let next = probe(far + GOLDEN * (best.0 - far))?;
            if next.1 > best.1 {
                (close, best) = (best.0, next);
            } else {
                (far, close) = (close, next.0);
            }
        }
        prices[at] = best.0.exp2();
    }
    Ok(prices)
}
