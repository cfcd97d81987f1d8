//! The problem in additive form: costs are negative log probabilities.

use super::Problem;
use super::factor::Factor;
use super::knapsack::Slack;

/// Costs are whole multiples of this, so that adding and subtracting them is exact
/// (up to 2^23). The only error is then the first rounding, which is easy to bound.
pub(crate) const UNIT: f64 = 1.0 / (1u64 << 30) as f64;

pub(crate) fn on_grid(cost: f64) -> f64 {
    (cost / UNIT).round() * UNIT
}

/// Small tables of costs, and what they leave out.
pub(crate) struct Costs {
    pub factors: Vec<Factor>,
    pub remainders: Vec<Remainder>,
    /// Totals further apart than this are in the same order as the exact ones.
    pub tolerance: f64,
}

impl Costs {
    /// The cost of a sum p is no sum of small tables, but its tangent at any p₀ is,
    /// and lies below it. Tangents are taken at the assignment `near`.
    /// Each knapsack is charged at its price.
    pub fn new(problem: &Problem, near: &[usize], prices: &[f64]) -> Self {
        let (mut factors, mut remainders) = (Vec::new(), Vec::new());
        for (family, terms) in problem.families.iter().enumerate() {
            if let [table] = terms.as_slice() {
                factors.push(table.map(|p| on_grid(-p.ln())));
                continue;
            }
            // Any point is sound; a tiny one would give a uselessly steep tangent.
            let point = problem.probability(family, near).max(0.01);
            factors.push(Factor::filled(Vec::new(), &[], on_grid(1.0 - point.ln())));
            factors.extend(terms.iter().map(|term| term.map(|p| on_grid(-p / point))));
            remainders.push(Remainder::Tangent { family, point });
        }
        for (knapsack, &price) in problem.knapsacks.iter().zip(prices) {
            let slack = knapsack.at(price);
            factors.extend(slack.charges());
            remainders.push(Remainder::Slack(slack));
        }
        let tolerance = 2.0 * UNIT * (factors.len() + remainders.len()) as f64;
        Costs {
            factors,
            remainders,
            tolerance,
        }
    }
}

/// A cost that is never negative, and depends on too many variables for a table.
pub(crate) enum Remainder {
    /// How far the cost of a sum lies above its tangent at `point`.
    Tangent {
        family: usize,
        point: f64,
    },
    Slack(Slack),
}

impl Remainder {
    pub fn at(&self, problem: &Problem, assignment: &[usize]) -> f64 {
        match self {
            &Self::Tangent { family, point } => {
                let ratio = problem.probability(family, assignment) / point;
                on_grid(ratio - 1.0 - ratio.ln())
            }
            Self::Slack(slack) => slack.at(assignment, &problem.sizes),
        }
    }

    /// The tables that it reads.
    pub fn terms<'a>(&'a self, problem: &'a Problem) -> &'a [Factor] {
        match self {
            Self::Tangent { family, .. } => &problem.families[*family],
            Self::Slack(slack) => &slack.terms,
        }
    }
}
