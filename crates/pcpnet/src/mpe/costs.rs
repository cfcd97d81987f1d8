//! The problem in additive form: costs are negative log probabilities.

use super::Problem;
use super::factor::Factor;

/// Costs are whole multiples of this, so that adding and subtracting them is exact
/// (up to 2^23). The only error is then the first rounding, which is easy to bound.
const UNIT: f64 = 1.0 / (1u64 << 30) as f64;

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
    pub fn new(problem: &Problem, near: &[usize]) -> Self {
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
            remainders.push(Remainder { family, point });
        }
        let tolerance = 2.0 * UNIT * (factors.len() + remainders.len()) as f64;
        Costs {
            factors,
            remainders,
            tolerance,
        }
    }
}

/// How far the cost of a sum lies above its tangent at `point`.
#[derive(Clone, Copy)]
pub(crate) struct Remainder {
    pub family: usize,
    point: f64,
}

impl Remainder {
    pub fn at(&self, problem: &Problem, assignment: &[usize]) -> f64 {
        let ratio = problem.probability(self.family, assignment) / self.point;
        on_grid(ratio - 1.0 - ratio.ln())
    }
}
