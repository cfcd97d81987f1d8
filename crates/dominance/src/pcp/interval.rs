//! Confidence intervals for a proportion that never fall short of their level (Clopper and
//! Pearson, 1934).

/// The least proportion under which so many successes or more have a chance of `risk`.
pub(super) fn lower(successes: u64, trials: u64, risk: f64) -> f64 {
    let (mut low, mut high) = (0.0, successes as f64 / trials.max(1) as f64);
    while high - low > 1e-9 * high {
        let middle = (low + high) / 2.0;
        *if at_least(successes, trials, middle) < risk {
            &mut low
        } else {
            &mut high
        } = middle;
    }
    low
}

/// The greatest proportion under which so many successes or fewer have a chance of `risk`.
pub(super) fn upper(successes: u64, trials: u64, risk: f64) -> f64 {
    1.0 - lower(trials - successes, trials, risk)
}

/// The binomial tail. Terms are built outwards from the mode, relative to it, until they vanish.
fn at_least(successes: u64, trials: u64, p: f64) -> f64 {
    let mode = (((trials + 1) as f64 * p) as u64).min(trials);
    let rise = |k: u64| (trials - k) as f64 / (k + 1) as f64 * p / (1.0 - p);
    let running = |term: &mut f64, (k, ratio): (u64, f64)| {
        *term *= ratio;
        (*term > 1e-18).then_some((k, *term))
    };
    let above = (mode..trials).map(|k| (k + 1, rise(k))).scan(1.0, running);
    let below = (0..mode)
        .rev()
        .map(|k| (k, 1.0 / rise(k)))
        .scan(1.0, running);
    let (mut tail, mut all) = (0.0, 0.0);
    for (k, term) in above.chain(below).chain([(mode, 1.0)]) {
        all += term;
        tail += if k >= successes { term } else { 0.0 };
    }
    tail / all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_cover_every_proportion_at_their_level() {
        let trials = 30;
        let ends: Vec<_> = (0..=trials)
            .map(|k| lower(k, trials, 0.025)..=upper(k, trials, 0.025))
            .collect();
        for p in (1..200).map(|step| f64::from(step) / 200.0) {
            let choose = |k: i32| {
                (0..k)
                    .map(|i| f64::from(30 - i) / f64::from(i + 1))
                    .product::<f64>()
            };
            let covering = (0..).zip(&ends).filter(|(_, ends)| ends.contains(&p));
            let coverage: f64 = covering
                .map(|(k, _)| choose(k) * p.powi(k) * (1.0 - p).powi(30 - k))
                .sum();
            assert!((0.95..0.999).contains(&coverage), "{p}: {coverage}");
        }
    }

    #[test]
    fn the_ends_have_their_closed_forms() {
        assert!((upper(0, 1000, 0.025) - (1.0 - 0.025f64.powf(0.001))).abs() < 1e-8);
        assert!((lower(500_000, 1_000_000, 0.025) - (0.5 - 1.96 * 0.0005)).abs() < 1e-6);
        assert_eq!((lower(0, 0, 0.025), upper(0, 0, 0.025)), (0.0, 1.0));
    }
}
