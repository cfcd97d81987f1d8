//! What both benchmarks need.

use std::error::Error;

use cpnet_generate::{Generator, Shape, Spec};

pub type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

pub fn generator(
    shape: Shape,
    variables: usize,
    max_parents: usize,
    values: usize,
) -> Result<Generator> {
    Ok(Generator::new(Spec {
        variables,
        max_parents,
        values,
        shape,
    })?)
}

/// The result of some work, and the milliseconds of processor time that it took on all threads.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = cpu_time::ProcessTime::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

/// The value that this share of the values does not pass.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = (share * sorted.len() as f64).ceil() as usize;
    sorted
        .get(rank.saturating_sub(1))
        .copied()
        .unwrap_or(f64::NAN)
}

/// Starts a Markdown table.
pub fn heading(title: &str, columns: &str) {
    println!(
        "\n{title}\n\n| {columns} |\n|{}",
        "--:|".repeat(columns.split('|').count())
    );
}
