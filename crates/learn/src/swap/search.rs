//! Finds the sets of parents worth weighing, one size after another.
//!
//! Each size grows from a few sets of the size below. When all sets fit, all are kept. Otherwise
//! the promising ones are kept and the rest are sampled, each standing for those that were dropped,
//! so that sums over the sample estimate sums over all sets.

use cpnet_core::Var;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::answers::AnswerModel;
use super::history::History;
use super::prior::Prior;
use crate::family::{ParentSet, row_count, with, without_one};

/// The most sets of one size that are kept, and that are grown further.
const KEPT: usize = 400;
const GROWN: usize = 100;

/// The most values of contexts to look at for one size, which bounds the time for a question.
const WORK: usize = 1 << 20;

/// The weight of the chance that a cell's answers are mixed because a parent is still missing.
const MIXED: f32 = 0.25;

/// A set of parents, and the number of sets that it stands for.
#[derive(Clone, Debug)]
pub(super) struct Sampled {
    pub parents: ParentSet,
    pub copies: f64,
    /// Its weight in the sampling, or 0 if it was certain to be there.
    proposal: f64,
}

impl Sampled {
    fn certain(parents: ParentSet) -> Self {
        Self {
            parents,
            copies: 1.0,
            proposal: 0.0,
        }
    }
}

/// Samples the sets of parents. Those in `favourites` are always among them, and so are their
/// neighbours, so that nothing found is lost and the closest rivals are never overlooked.
///
/// Unless the search is `thorough`, unlikely sizes get less effort.
pub(super) fn search(
    history: &History,
    model: &AnswerModel,
    prior: &Prior,
    favourites: &[ParentSet],
    thorough: bool,
    rng: &mut ChaCha8Rng,
) -> Vec<Sampled> {
    let mut pinned = favourites.to_vec();
    pinned.extend(favourites.iter().flat_map(|set| without_one(set)));
    let mut neighbours = pinned.clone();
    for leader in favourites.iter().take(1) {
        let added = history.others().filter(|other| !leader.contains(other));
        let larger = added.map(|other| with(leader, other));
        neighbours.extend(larger.filter(|set| history.has_room_for(set)));
    }

    let answers = history.answers.len();
    let mut proposals = Proposals::new(history, model, prior);
    let mut found = vec![Sampled::certain(ParentSet::new())];
    let mut bases = found.clone();
    for size in 1..=prior.max_parents() {
        let effort = if thorough {
            1.0
        } else {
            (4.0 * prior.at_least(size)).clamp(0.05, 1.0)
        };
        let width =
            |most: usize, cost: usize| ((most as f64 * effort) as usize).min(WORK / cost).max(1);
        let kept = if size == 1 {
            usize::MAX
        } else {
            width(KEPT, 8 * answers)
        };
        let level = merge(proposals.grow(&bases, kept, rng), [].iter());

        let weights: Vec<f64> = level.iter().map(|set| set.proposal).collect();
        let next =
            thin(&weights, width(GROWN, answers * history.width()), rng).map(|(at, chance)| {
                Sampled {
                    copies: level[at].copies / chance,
                    ..level[at].clone()
                }
            });
        let of_size = |set: &&ParentSet| set.len() == size;
        bases = merge(next.collect(), pinned.iter().filter(of_size));
        found.extend(merge(level, neighbours.iter().filter(of_size)));
    }
    found
}

/// Adds up repeated sets. One that is `certain` to be there stands for itself alone.
fn merge<'a>(sampled: Vec<Sampled>, certain: impl Iterator<Item = &'a ParentSet>) -> Vec<Sampled> {
    let mut all: Vec<Sampled> = certain
        .cloned()
        .map(Sampled::certain)
        .chain(sampled)
        .collect();
    all.sort_by(|a, b| a.parents.cmp(&b.parents));
    all.dedup_by(|repeat, first| {
        let same = repeat.parents == first.parents;
        if same && first.proposal > 0.0 {
            first.copies += repeat.copies;
            first.proposal += repeat.proposal;
        }
        same
    });
    all
}

/// Turns logarithms into positive weights.
fn exponentiate(logs: &mut [f64]) {
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    for log in logs {
        *log = f64::from(((*log - top) as f32).max(-60.0).exp());
    }
}

/// Picks about `most` positions, each with its chance of being picked: the heavy ones for certain,
/// and the others in proportion to their weight (Fearnhead and Clifford, 2003).
pub(super) fn thin<'a>(
    weights: &'a [f64],
    most: usize,
    rng: &mut ChaCha8Rng,
) -> impl Iterator<Item = (usize, f64)> + use<'a> {
    let mut threshold = 0.0;
    if weights.len() > most {
        threshold = f64::INFINITY;
        for _ in 0..6 {
            let light = weights.iter().filter(|&&weight| weight < threshold);
            let (count, sum) = light.fold((0, 0.0), |(count, sum), w| (count + 1, sum + w));
            let lower = sum / (most + count).saturating_sub(weights.len()).max(1) as f64;
            if lower > 0.7 * std::mem::replace(&mut threshold, lower) {
                break;
            }
        }
    }
    let mut credit: f64 = rng.random();
    weights.iter().enumerate().filter_map(move |(at, &weight)| {
        if weight >= threshold {
            return Some((at, 1.0));
        }
        credit += weight / threshold;
        (credit >= 1.0).then(|| {
            credit -= 1.0;
            (at, weight / threshold)
        })
    })
}

/// Scores all one-parent extensions of a set in one pass over the answers. The score is roughly the
/// logarithm of their likelihood, but forgives mixed cells, so that part of the true set does well.
struct Proposals<'a> {
    history: &'a History,
    prior: &'a Prior,
    weights: [[f32; 3]; 3],
    truths: [f32; 3],
    counts: [Vec<f32>; 3],
    scores: Vec<f32>,
}

impl<'a> Proposals<'a> {
    fn new(history: &'a History, model: &AnswerModel, prior: &'a Prior) -> Self {
        let zeros = || vec![0.0; history.width()];
        Self {
            history,
            weights: (model.typical_weights()).map(|row| row.map(|weight| weight as f32)),
            prior,
            truths: model.prior.map(|chance| chance.ln() as f32),
            counts: [zeros(), zeros(), zeros()],
            scores: zeros(),
        }
    }

    /// Samples about `most` of the sets that add one parent to a base.
    fn grow(&mut self, bases: &[Sampled], most: usize, rng: &mut ChaCha8Rng) -> Vec<Sampled> {
        let (history, prior) = (self.history, self.prior);
        let others: Vec<Var> = history.others().collect();
        let mut grown = Vec::with_capacity(bases.len() * others.len());
        let mut weights = Vec::with_capacity(grown.capacity());
        for (at, base) in (0u32..).zip(bases) {
            let scores = self.of_extensions(&base.parents);
            let room = history.most_rows() / row_count(&history.variables, &base.parents);
            let before = base.copies.ln() + prior.ln_affinity(&base.parents);
            for &other in &others {
                if !base.parents.contains(&other) && history.variables.size(other) <= room {
                    grown.push((at, other));
                    weights.push(before + prior.ln_affinity(&[other]) + f64::from(scores(other)));
                }
            }
        }
        exponentiate(&mut weights);
        let sampled = thin(&weights, most, rng).map(|(at, chance)| {
            let (base, other) = (&bases[grown[at].0 as usize], grown[at].1);
            Sampled {
                parents: with(&base.parents, other),
                // A set is reached from each of its subsets.
                copies: base.copies / ((base.parents.len() + 1) as f64 * chance),
                proposal: weights[at] / chance,
            }
        });
        sampled.collect()
    }

    fn of_extensions(&mut self, base: &[Var]) -> impl Fn(Var) -> f32 {
        let offsets = &self.history.offsets;
        self.scores.fill(0.0);
        let cells = self.history.cells(base);
        // No parent can split a single answer.
        for cell in cells.iter(self.history).filter(|cell| cell.len() > 1) {
            for (swap, answer) in cell {
                let counts = &mut self.counts[*answer as usize][..];
                for (offset, value) in offsets.iter().zip(swap.context.values()) {
                    counts[offset + value.index()] += 1.0;
                }
            }
            self.score_columns();
        }
        |other| {
            self.scores[offsets[other.index()]..offsets[other.index() + 1]]
                .iter()
                .sum()
        }
    }

    /// Moves one cell's counts into the scores. It is written for the compiler to vectorise.
    fn score_columns(&mut self) {
        let (weights, prior, mixed) = (self.weights, self.truths, MIXED.ln());
        let [first, second, unsaid] = &mut self.counts;
        for (score, a, b, c) in itertools::izip!(&mut self.scores, first, second, unsaid) {
            let counts = [a, b, c].map(std::mem::take);
            let mut best = mixed;
            for (weights, prior) in weights.iter().zip(prior) {
                let fit = prior
                    + counts[0] * weights[0]
                    + counts[1] * weights[1]
                    + counts[2] * weights[2];
                best = if fit > best { fit } else { best };
            }
            *score += if counts[0] + counts[1] + counts[2] > 1.0 {
                best
            } else {
                0.0
            };
        }
    }
}
