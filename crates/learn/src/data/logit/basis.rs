//! The factors that the terms of a utility are made of.

use cpnet_core::{Value, Var, Variables};
use itertools::Itertools;

use crate::data::columns::Columns;
use crate::data::shape::Numbers;
use crate::utility::Factor;

/// A variable with more values interacts only through its number.
const INTERACTING: usize = 32;

/// What a term's prior says of its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// A value of a variable, or the trend along its numbers. All these share one scale.
    Main,
    /// A departure from that trend, on the variable's own scale.
    Bend(Var),
    /// A product of so many factors.
    Interaction(usize),
}

pub(super) struct Basis {
    /// The terms of one factor, each with the value that it singles out, if any.
    pub mains: Vec<(Factor, Role, Option<Value>)>,
    /// The factors of interactions.
    pub factors: Vec<Factor>,
}

impl Basis {
    /// The factors, centred on how often each value occurs, so that terms hardly overlap.
    pub fn new(variables: &Variables, numbers: &[Option<Numbers>], sides: &[Columns; 2]) -> Self {
        let (mut mains, mut factors) = (Vec::new(), Vec::new());
        for var in variables.vars() {
            let (size, [first, second]) = (
                variables.size(var),
                sides.each_ref().map(|side| side.column(var)),
            );
            let (mut shares, mut compared) = (vec![0.0; size], vec![false; size]);
            for (&a, &b) in first.iter().zip(second) {
                for value in [a, b].map(Value::index) {
                    shares[value] += 0.5 / first.len() as f64;
                    compared[value] |= a != b;
                }
            }
            let mean = |levels: &[f64]| {
                levels
                    .iter()
                    .zip(&shares)
                    .map(|(level, share)| level * share)
                    .sum::<f64>()
            };
            let centred = |levels: Vec<f64>| {
                let centre = mean(&levels);
                levels.into_iter().map(|level| level - centre).collect_vec()
            };
            let factor = |levels: &[f64]| Factor {
                var,
                levels: levels.iter().map(|&level| level as f32).collect(),
            };
            // As widely spread as a factor of two equally common values.
            let scaled = |levels: Vec<f64>| {
                let levels = centred(levels);
                let spread = mean(&levels.iter().map(|level| level * level).collect_vec()).sqrt();
                (spread > 1e-9).then(|| {
                    levels
                        .iter()
                        .map(|level| level / (2.0 * spread))
                        .collect_vec()
                })
            };
            let trend = numbers[var.index()]
                .as_ref()
                .and_then(|numbers| scaled(numbers.of_value.clone()));
            if let Some(trend) = &trend {
                mains.push((factor(trend), Role::Main, None));
                factors.push(factor(trend));
                let curve =
                    scaled(trend.iter().map(|level| level * level).collect()).filter(|_| size > 3);
                mains.extend(curve.map(|curve| (factor(&curve), Role::Bend(var), None)));
            }
            // Of two values, one says it all.
            for at in (usize::from(size == 2)..size)
                .filter(|&at| shares[at] > 0.0 && shares[at] < 1.0 - 1e-9)
            {
                let indicator = factor(&centred(
                    (0..size).map(|other| f64::from(other == at)).collect(),
                ));
                factors.extend((size <= INTERACTING).then(|| indicator.clone()));
                let role = if trend.is_some() {
                    Role::Bend(var)
                } else {
                    Role::Main
                };
                mains.extend(compared[at].then(|| (indicator, role, Some(Value::new(at)))));
            }
        }
        Self { mains, factors }
    }
}
