//! Binary search for a parent between two answers that contradict each other. As in Koriche and
//! Zanuttini (2010), the questions grow only with the logarithm of the number of variables. It
//! finds the parents that give no sign of themselves one at a time, such as those of a parity,
//! where there are too many sets to try them all.

use cpnet_core::Var;
use itertools::Itertools;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::history::{History, Swap};
use crate::family::{ParentSet, with};

/// Only this many of a cell's latest answers are set against each other.
const RECENT: usize = 64;

/// Variables that changed an answer all by themselves.
pub(super) fn witnessed(history: &History, most: usize) -> ParentSet {
    let mut known = ParentSet::new();
    while known.len() < most {
        let alone = |(a, b): (&Swap, &Swap)| a.context.differences(&b.context).exactly_one().ok();
        let larger = (contradictions(history, &known)
            .into_iter()
            .filter_map(alone))
        .map(|parent| with(&known, parent))
        .find(|larger| history.has_room_for(larger));
        match larger {
            Some(larger) => known = larger,
            None => break,
        }
    }
    known
}

/// A swap halfway between the two closest answers that these parents do not reconcile.
pub(super) fn bisect(history: &History, known: &[Var], rng: &mut ChaCha8Rng) -> Option<Swap> {
    let distance = |(a, b): &(&Swap, &Swap)| a.context.differences(&b.context).count();
    let (a, b) = contradictions(history, known)
        .into_iter()
        .min_by_key(distance)?;
    let mut differing: Vec<Var> = a.context.differences(&b.context).collect();
    differing.shuffle(rng);
    let mut middle = a.clone();
    for &var in &differing[..differing.len() / 2] {
        middle.context[var] = b.context[var];
    }
    (differing.len() > 1).then_some(middle)
}

fn contradictions<'a>(history: &'a History, parents: &[Var]) -> Vec<(&'a Swap, &'a Swap)> {
    (history.cells(parents).iter(history))
        .flat_map(|cell| {
            cell.tail(RECENT)
                .collect_vec()
                .into_iter()
                .tuple_combinations()
        })
        .filter(|(a, b): &(&(Swap, _), &(Swap, _))| a.1 != b.1)
        .map(|(a, b)| (&a.0, &b.0))
        .collect()
}
