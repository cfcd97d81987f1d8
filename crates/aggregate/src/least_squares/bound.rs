//! A proven lower bound on the objective.
//!
//! Let net `t` have the largest probability, `x`. A net that differs from it in `d` rows then has
//! probability at most `min(x, (1 − x^(1/d))^d)`, which limits how well that net can be fitted.
//! The least total error that this allows, over all `x`, bounds every point where `t` leads.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::problem::Observed;

/// The precision of a bound, relative to the sum of squared frequencies.
const PRECISION: f64 = 1e-12;

/// The bound for one leading net, which [`Leader::refine`] tightens on demand.
pub(super) struct Leader {
    frequency: f64,
    rivals: Vec<Rivals>,
    /// Ranges that cover every `x`, the one with the lowest bound on top.
    ranges: BinaryHeap<Range>,
    /// The least error seen at any one `x`, above which the bound cannot rise.
    pub ceiling: f64,
    precision: f64,
}

/// Nets with the same frequency and the same distance from the leader.
struct Rivals {
    distance: f64,
    frequency: f64,
    count: f64,
}

struct Range {
    bound: f64,
    ends: [End; 2],
}

/// A value of `x`, with `(1 − x^(1/d))^d` for each set of rivals.
#[derive(Clone)]
struct End {
    x: f64,
    caps: Vec<f64>,
}

impl Leader {
    pub(super) fn new(nets: &[Observed], leader: usize, distances: &[usize]) -> Self {
        let others = nets
            .iter()
            .zip(distances)
            .filter(|&(_, &distance)| distance > 0);
        let mut others: Vec<_> = others
            .map(|(net, &distance)| (distance, net.frequency.to_bits()))
            .collect();
        others.sort_unstable();
        let rivals = others.chunk_by(PartialEq::eq).map(|same| Rivals {
            distance: same[0].0 as f64,
            frequency: f64::from_bits(same[0].1),
            count: same.len() as f64,
        });
        let frequency = nets[leader].frequency;
        let precision = PRECISION * nets.iter().map(|net| net.frequency.powi(2)).sum::<f64>();
        let mut leader = Self {
            frequency,
            rivals: rivals.collect(),
            ranges: BinaryHeap::new(),
            ceiling: f64::INFINITY,
            precision,
        };
        let [zero, one] = [0.0, 1.0].map(|x| End {
            x,
            caps: vec![1.0 - x; leader.rivals.len()],
        });
        // Past both its frequency and a half, the leader's own error and every rival's only grow.
        let fitted = leader.end(frequency);
        if frequency < 0.5 {
            leader.add([fitted.clone(), one]);
        }
        leader.add([zero, fitted]);
        leader
    }

    /// Tightens the bound until it passes the first of `targets` that it may still reach, or else
    /// as far as it goes, and returns it.
    pub(super) fn refine(&mut self, targets: [f64; 2]) -> f64 {
        let target = |ceiling: f64| {
            targets
                .into_iter()
                .find(|&target| target < ceiling)
                .unwrap_or(ceiling)
        };
        while self.bound() <= target(self.ceiling) && self.bound() < self.ceiling - self.precision {
            let Some(Range {
                ends: [low, high], ..
            }) = self.ranges.pop()
            else {
                break;
            };
            // The caps fall steeply near zero, so that end is approached in larger strides.
            let middle = self.end(if low.x == 0.0 {
                high.x / 8.0
            } else {
                (low.x * high.x).sqrt()
            });
            self.add([low, middle.clone()]);
            self.add([middle, high]);
        }
        self.bound()
    }

    fn bound(&self) -> f64 {
        self.ranges.peek().map_or(0.0, |range| range.bound)
    }

    fn end(&mut self, x: f64) -> End {
        let log = x.ln();
        let cap =
            |rivals: &Rivals| (-(log / rivals.distance).exp_m1()).powi(rivals.distance as i32);
        let caps: Vec<f64> = self.rivals.iter().map(cap).collect();
        let misses =
            self.rivals.iter().zip(&caps).map(|(rivals, cap)| {
                rivals.count * (rivals.frequency - cap.min(x)).max(0.0).powi(2)
            });
        self.ceiling = self
            .ceiling
            .min((x - self.frequency).powi(2) + misses.sum::<f64>());
        End { x, caps }
    }

    /// Bounds the error on a range. Each cap is convex, so its chord lies above it. With chords in
    /// their place the rivals' error is convex, so its tangent at the middle lies below it.
    fn add(&mut self, ends: [End; 2]) {
        let [low, high] = &ends;
        let middle = low.x.midpoint(high.x);
        let (mut error, mut slope) = (0.0, 0.0);
        for ((rivals, left), right) in self.rivals.iter().zip(&low.caps).zip(&high.caps) {
            let chord = left.midpoint(*right);
            let (fit, rate) = if chord < middle {
                (chord, (right - left) / (high.x - low.x))
            } else {
                (middle, 1.0)
            };
            let miss = (rivals.frequency - fit).max(0.0);
            error += rivals.count * miss * miss;
            slope -= rivals.count * 2.0 * miss * rate;
        }
        let x = (self.frequency - slope / 2.0).clamp(low.x, high.x);
        let bound = (x - self.frequency).powi(2) + error + slope * (x - middle);
        self.ranges.push(Range { bound, ends });
    }
}

impl Ord for Range {
    fn cmp(&self, other: &Self) -> Ordering {
        other.bound.total_cmp(&self.bound)
    }
}

impl PartialOrd for Range {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Range {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Range {}
