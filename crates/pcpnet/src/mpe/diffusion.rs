//! Min-sum diffusion (Werner, 2007): moving cost between tables without changing
//! any total, so that they agree on which values are good.

use super::costs::on_grid;
use super::factor::Factor;

/// Visits each variable `sweeps` times, and gives every table that reads it the
/// same least cost for each of its values.
pub(crate) fn diffuse(factors: &mut [Factor], sizes: &[usize], sweeps: usize) {
    let mut readers = vec![Vec::new(); sizes.len()];
    for (number, factor) in factors.iter().enumerate() {
        for &var in &factor.scope {
            readers[var].push((number, factor.stride(var, sizes)));
        }
    }
    let mut minima = Vec::new();
    for _ in 0..sweeps {
        for (readers, &size) in readers.iter().zip(sizes).filter(|(r, _)| r.len() > 1) {
            for value in 0..size {
                minima.clear();
                for &(number, stride) in readers {
                    minima.push(
                        slice(&mut factors[number], stride, size, value)
                            .fold(f64::INFINITY, |a, &mut b| a.min(b)),
                    );
                }
                let total: f64 = minima.iter().sum();
                let share = on_grid(total / readers.len() as f64);
                // The first table takes what rounding leaves over.
                let mut target = total - share * (readers.len() - 1) as f64;
                for (&(number, stride), least) in readers.iter().zip(&minima) {
                    let shift = if total.is_finite() {
                        target - least
                    } else {
                        total
                    };
                    slice(&mut factors[number], stride, size, value)
                        .for_each(|cost| *cost += shift);
                    target = share;
                }
            }
        }
    }
}

/// The entries in which the variable with this stride and size has `value`.
fn slice(
    factor: &mut Factor,
    stride: usize,
    size: usize,
    value: usize,
) -> impl Iterator<Item = &mut f64> {
    let blocks = factor.values.chunks_exact_mut(stride * size);
    blocks.flat_map(move |block| &mut block[value * stride..][..stride])
}
