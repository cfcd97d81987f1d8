//! Schulze's method with winning votes (*A new monotonic, clone-independent, reversal symmetric,
//! and Condorcet-consistent single-winner election method*, 2011).
//!
//! An option wins when, at every strength, it lies in a strongly connected component of the defeats
//! of at least that strength which no such defeat enters. So the winners are found by raising the
//! strength inside those components, without the cubic closure of all paths.

use std::collections::VecDeque;

use super::support::Support;

/// The side of the squares in which the matrix is turned, so that both stay in the cache.
const TILE: usize = 32;

/// The winners, ascending.
pub fn winners(support: &Support) -> Vec<usize> {
    let all = 0..support.len();
    let survivor = (all.clone()).fold(0, |held, next| {
        if support.beats(held, next) {
            held
        } else {
            next
        }
    });
    if (all.clone()).all(|other| other == survivor || support.beats(survivor, other)) {
        return vec![survivor];
    }
    let defeats = Defeats::new(support);
    let mut open = vec![true; support.len()];
    let (mut parts, mut winners) = (vec![(all.collect::<Vec<_>>(), 0)], Vec::new());
    while let Some((part, floor)) = parts.pop() {
        for source in defeats.sources(&part, floor) {
            match defeats.narrow(&source, &mut open) {
                Some(floor) => parts.push((source, floor)),
                None => winners.extend(source.iter().filter(|&&option| open[option])),
            }
        }
    }
    winners.sort_unstable();
    winners
}

/// The fewest wins that lead from an option to a rival that beats it, each at least as strong as
/// that defeat. A winner has such a way to every rival.
pub fn way(support: &Support, from: usize, rival: usize) -> Option<Vec<usize>> {
    let strength = support.level(rival, from);
    let mut next = vec![None; support.len()];
    let mut queue = VecDeque::from([rival]);
    while let Some(loser) = queue.pop_front().filter(|_| next[from].is_none()) {
        for (option, next) in next.iter_mut().enumerate() {
            let is_strong = support.level(option, loser) >= strength;
            if is_strong && option != rival && next.is_none() && support.beats(option, loser) {
                *next = Some(loser);
                queue.push_back(option);
            }
        }
    }
    next[from]?;
    Some(std::iter::successors(Some(from), |&option| next[option]).collect())
}

/// For each option, the strength of its win over each other, or less that of its defeat.
struct Defeats {
    options: usize,
    strengths: Vec<i32>,
}

#[derive(Clone, Copy)]
enum Direction {
    Wins = 1,
    Defeats = -1,
}

impl Defeats {
    fn new(support: &Support) -> Self {
        let options = support.len();
        let mut strengths = vec![0; options * options];
        let tiles = || {
            (0..options)
                .step_by(TILE)
                .map(|at| at..options.min(at + TILE))
        };
        for (rows, columns) in tiles().flat_map(|rows| tiles().map(move |c| (rows.clone(), c))) {
            for a in rows {
                for b in columns.clone() {
                    let (own, other) = (support.level(a, b) as i32, support.level(b, a) as i32);
                    strengths[a * options + b] = (own - other).signum() * own.max(other);
                }
            }
        }
        Self { options, strengths }
    }

    fn row(&self, option: usize) -> &[i32] {
        &self.strengths[option * self.options..][..self.options]
    }

    /// The components of `part` that no defeat stronger than `floor` enters.
    fn sources(&self, part: &[usize], floor: i32) -> Vec<Vec<usize>> {
        // Of searches that each start outside all before, the last starts in such a component.
        let (mut left, mut starts) = (part.to_vec(), Vec::new());
        while let Some(&start) = left.last() {
            self.take_reached(start, Direction::Wins, floor, &mut left);
            starts.push(start);
        }
        let (mut left, mut sources) = (part.to_vec(), Vec::new());
        for start in starts.into_iter().rev() {
            if left.contains(&start) {
                let mut reached = self.take_reached(start, Direction::Wins, floor, &mut left);
                sources.push(self.take_reached(start, Direction::Defeats, floor, &mut reached));
            }
        }
        sources
    }

    /// Takes `start` out of `left`, with all that links stronger than `floor` lead to.
    fn take_reached(
        &self,
        start: usize,
        direction: Direction,
        floor: i32,
        left: &mut Vec<usize>,
    ) -> Vec<usize> {
        left.retain(|&option| option != start);
        let (mut reached, mut done) = (vec![start], 0);
        while let Some(&option) = reached.get(done) {
            let row = self.row(option);
            reached.extend(left.extract_if(.., |other| direction as i32 * row[*other] > floor));
            done += 1;
        }
        reached
    }

    /// Closes the options of a component that its most promising one outranks. Unless at most one
    /// is then open, it gives the strength up to which the open ones stay connected.
    fn narrow(&self, component: &[usize], open: &mut [bool]) -> Option<i32> {
        let contenders =
            |open: &[bool]| Vec::from_iter(component.iter().copied().filter(|&o| open[o]));
        let worst_defeat = |option: &usize| self.row(*option).iter().min();
        let before = contenders(open);
        let pivot =
            (before.iter().copied().filter(|_| before.len() > 1)).max_by_key(worst_defeat)?;
        let from = self.strongest_paths(pivot, Direction::Wins, component);
        let to = self.strongest_paths(pivot, Direction::Defeats, component);
        for &option in component {
            open[option] &= from[option] <= to[option];
            open[pivot] &= to[option] <= from[option];
        }
        let after = contenders(open);
        let connected = after.iter().map(|&option| from[option].min(to[option]));
        connected.min().filter(|_| after.len() > 1)
    }

    /// The strength of the strongest path between `start` and each option of a component, by
    /// Dijkstra's algorithm.
    fn strongest_paths(&self, start: usize, direction: Direction, component: &[usize]) -> Vec<i32> {
        let mut strongest = vec![0; self.options];
        strongest[start] = i32::MAX;
        let mut left = component.to_vec();
        while let Some(at) = (0..left.len()).max_by_key(|&at| strongest[left[at]]) {
            let option = left.remove(at);
            let (reached, row) = (strongest[option], self.row(option));
            for &other in &left {
                strongest[other] = strongest[other].max(reached.min(direction as i32 * row[other]));
            }
        }
        strongest
    }
}

#[cfg(test)]
mod tests {
    use cpnet_core::rand::RngExt;
    use cpnet_core::{Fraction, Order, Value, rng};

    use super::super::support::Counter;
    use super::*;

    /// Ballots that each compare one pair can make any matrix, with as many draws as one likes.
    #[test]
    fn the_winners_are_those_of_the_cubic_closure() {
        for seed in 0..3000 {
            let rng = &mut rng(seed, 0);
            let (options, heaviest) = (rng.random_range(1..12), rng.random_range(1..6));
            let (mut ballots, mut weights) = (Vec::new(), Vec::new());
            for _ in 0..rng.random_range(0..2 * options * options) {
                let pair = [(); 2].map(|()| Value::new(rng.random_range(0..options)));
                ballots.push(Order::chain(&pair).unwrap_or_default());
                let weight = rng.random_range(1..=heaviest) << (40 * (seed % 2));
                weights.push(Fraction::from(weight + seed % 2));
            }
            let mut counter = Counter::new(options, &weights);
            counter.add(&ballots);
            let support = counter.finish();

            let weight = |a, b| -> Fraction {
                let cast = ballots.iter().zip(&weights);
                let agrees = cast.filter(|(order, _)| order.prefers(Value::new(a), Value::new(b)));
                agrees.map(|(_, weight)| weight).sum()
            };
            let link = |a, b| Some(weight(a, b)).filter(|own| *own > weight(b, a));
            let all = || 0..options;
            let mut paths =
                Vec::from_iter(all().map(|a| Vec::from_iter(all().map(|b| link(a, b)))));
            for (via, a, b) in itertools::iproduct!(all(), all(), all()) {
                let through = paths[a][via].clone().min(paths[via][b].clone());
                paths[a][b] = paths[a][b].clone().max(through);
            }
            let wins = |&a: &usize| all().all(|b| paths[a][b] >= paths[b][a]);
            let found = winners(&support);
            assert_eq!(found, Vec::from_iter(all().filter(wins)), "{seed}");
            for rival in all().filter(|&rival| support.beats(rival, found[0])) {
                assert_eq!(support.weight(rival, found[0]), weight(rival, found[0]));
                let way = way(&support, found[0], rival).unwrap();
                assert_eq!([way[0], way[way.len() - 1]], [found[0], rival]);
                assert!(
                    (way.windows(2)).all(|step| link(step[0], step[1]) >= link(rival, found[0]))
                );
            }
        }
    }
}
