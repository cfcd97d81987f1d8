//! Whether a preference reverses. An interaction alone does not show that: it may only make the
//! same preference stronger or weaker.

use cpnet_core::{Value, Var};
use itertools::Itertools;

use super::model::Model;
use crate::family::{ParentSet, has_room_for, with};
use crate::limits::MAX_PARENTS;
use crate::utility::Local;

/// The standard errors by which a preference must hold on either side, and how many more for each
/// unit in the logarithm of the cells where it might have reversed. The interaction itself has
/// passed a far stricter test.
const CLEAR: (f64, f64) = (1.2, 0.15);

/// How many of a variable's clearest reversals are tested.
const TESTED: usize = 6;

/// The variables with which the preference for some two values is significantly one way for one of
/// their values, and the other way for another. `features` are the positions of the local terms.
pub(super) fn parents(model: &Model, local: &Local, features: &[usize]) -> ParentSet {
    let strength = |other: Var| {
        let shared = local
            .terms
            .iter()
            .zip(features)
            .filter(|(term, _)| term.vars().contains(&other));
        shared
            .map(|(term, &at)| term.coefficient.powi(2) / model.covariance(at, at))
            .sum::<f64>()
    };
    let mut neighbours = ParentSet::new();
    for other in local
        .neighbours()
        .into_iter()
        .sorted_by(|&a, &b| strength(b).total_cmp(&strength(a)))
    {
        let more = with(&neighbours, other);
        if more.len() <= MAX_PARENTS && has_room_for(local.variables, local.var, &more) {
            neighbours = more;
        }
    }
    if neighbours.is_empty() {
        return neighbours;
    }
    let contexts = local.contexts(&neighbours);
    let scores = contexts
        .iter()
        .map(|context| local.scores(context))
        .collect_vec();
    let lead = |row: usize, (a, b): (Value, Value)| scores[row][a.index()] - scores[row][b.index()];
    let deviation = |row: usize, (a, b): (Value, Value)| {
        let weights = local.terms.iter().zip(features).map(|(term, &at)| {
            let (own, others) = term.split(local.var, &contexts[row]);
            (at, others * f64::from(own[a.index()] - own[b.index()]))
        });
        let weights = weights.filter(|weight| weight.1 != 0.0).collect_vec();
        let products = weights.iter().cartesian_product(&weights);
        let variance = products.map(|(x, y)| x.1 * y.1 * model.covariance(x.0, y.0));
        model
            .without_scale(lead(row, (a, b)), variance.sum())
            .sqrt()
    };
    let reverses = |position: usize| {
        let stride: usize = neighbours[position + 1..]
            .iter()
            .map(|&later| local.variables.size(later))
            .product();
        let size = local.variables.size(neighbours[position]);
        let starts = (0..contexts.len()).filter(|&row| contexts[row][position].1.index() == 0);
        let cells = starts.cartesian_product(Value::range(scores[0].len()).tuple_combinations());
        let count = cells.clone().count() as f64;
        let extremes = cells.filter_map(|(start, pair)| {
            let rows = (0..size).map(|value| start + value * stride);
            let (low, high) = rows
                .minmax_by(|&a, &b| lead(a, pair).total_cmp(&lead(b, pair)))
                .into_option()?;
            Some((lead(high, pair).min(-lead(low, pair)), [low, high], pair))
                .filter(|found| found.0 > 0.0)
        });
        let needed = CLEAR.0 + CLEAR.1 * count.ln();
        let mut clearest = extremes.k_largest_by(TESTED, |a, b| a.0.total_cmp(&b.0));
        clearest.any(|(_, rows, pair)| {
            rows.iter()
                .all(|&row| lead(row, pair).abs() > needed * deviation(row, pair))
        })
    };
    (0..neighbours.len())
        .filter(|&at| reverses(at))
        .map(|at| neighbours[at])
        .collect()
}
