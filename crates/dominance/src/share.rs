//! Dominance in a profile.

use std::cell::LazyCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use cpnet_core::{Budget, Error, Fraction, Outcome, Pair, Profile};
use rayon::prelude::*;
use web_time::Instant;

use crate::Verdict;
use crate::flat::Flat;
use crate::search::{Finding, Search};
use crate::solver::checked;

/// The queries that an agent's net answers once it is compiled.
const CHUNK: usize = 64;

/// How much of a profile's weight holds that one outcome dominates another (Cornelio et al., 2015,
/// Section 5). The true share lies between `yes` and `yes + unknown`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    /// The share of the total weight whose nets entail it.
    pub yes: Fraction,
    /// The share for whose nets the budget ran out.
    pub unknown: Fraction,
}

/// The share of a profile for which `better` dominates `worse`, found on all cores.
///
/// The budget's time is for all agents together; its steps and memory are for each.
pub fn share(
    profile: &Profile,
    better: &Outcome,
    worse: &Outcome,
    budget: Budget,
) -> Result<Share, Error> {
    let pair = Pair {
        better: better.clone(),
        worse: worse.clone(),
    };
    fits(profile, &pair)?;
    Ok(tally(profile, &[&pair], budget).swap_remove(0))
}

/// The [`share`] for each pair, in order. They are found a chunk at a time, as the iterator is
/// consumed.
pub fn shares(
    profile: &Profile,
    pairs: &[Pair],
    budget: Budget,
) -> impl Iterator<Item = Result<Share, Error>> {
    pairs.chunks(CHUNK).flat_map(move |chunk| {
        let fitting: Vec<&Pair> = chunk
            .iter()
            .filter(|pair| fits(profile, pair).is_ok())
            .collect();
        let mut shares = tally(profile, &fitting, budget).into_iter();
        chunk
            .iter()
            .filter_map(move |pair| fits(profile, pair).map(|()| shares.next()).transpose())
    })
}

fn fits(profile: &Profile, pair: &Pair) -> Result<(), Error> {
    profile.variables().check(&pair.better)?;
    profile.variables().check(&pair.worse)
}

fn tally(profile: &Profile, pairs: &[&Pair], budget: Budget) -> Vec<Share> {
    // For each pair, the nanoseconds that it has taken, spread over the threads.
    let taken: Vec<AtomicU64> = pairs.iter().map(|_| AtomicU64::new(0)).collect();
    let threads = rayon::current_num_threads().min(profile.agents().len()) as u64;
    let agents: Vec<_> = profile
        .agents()
        .filter(|&agent| !profile.weight(agent).is_zero())
        .collect();
    let verdicts = agents
        .par_iter()
        .map_init(Search::default, |search, &agent| {
            let net = Flat::of_tables(
                profile.variables(),
                |var| profile.table(agent, var),
                profile.importance(agent),
            );
            let own = LazyCell::new(|| profile.net(agent));
            let ask = |(pair, taken): (&&Pair, &AtomicU64)| {
                let time = budget
                    .time
                    .map(|time| time.saturating_sub(Duration::from_nanos(taken.load(Relaxed))));
                let began = Instant::now();
                let finding = search.run(
                    &net,
                    &pair.better,
                    &pair.worse,
                    &mut Budget { time, ..budget }.start(),
                );
                taken.fetch_add(began.elapsed().as_nanos() as u64 / threads, Relaxed);
                if finding == Ok(Finding::Path) {
                    checked(&own, &pair.better, &pair.worse, search.steps(&net));
                }
                Verdict::of(finding)
            };
            pairs.iter().zip(&taken).map(ask).collect()
        });
    let verdicts: Vec<Vec<Verdict>> = verdicts.collect();
    let weight = |index: usize, counts: fn(Verdict) -> bool| {
        let agents = agents
            .iter()
            .zip(&verdicts)
            .filter(|(_, verdicts)| counts(verdicts[index]));
        &agents
            .map(|(&agent, _)| profile.weight(agent))
            .sum::<Fraction>()
            / profile.total_weight()
    };
    let share = |index| Share {
        yes: weight(index, |verdict| verdict == Verdict::Yes),
        unknown: weight(index, |verdict| matches!(verdict, Verdict::Unknown(_))),
    };
    (0..pairs.len()).into_par_iter().map(share).collect()
}
