//! The distribution of the most flips that a binary variable can make, given those of parents
//! that move independently of each other (after Brafman and Domshlak, 2003).
//!
//! A *cell* says how often each parent has flipped so far. The variable's count there is the best
//! in the cells just before, and one more if the cell's row prefers the value that it does not
//! then hold. Rows are decided only when a cell reads them.

use cpnet_core::{Exhausted, Meter};

/// The chance of each count from 0 to the cap, which stands for that many or more.
pub(super) struct Counts {
    pub chances: Vec<f64>,
    /// The chance of tables that were not followed up, by the count that they are sure to reach.
    pub unfinished: Vec<f64>,
}

/// A row that was decided in the variable's favour, and has yet to be decided against it.
struct Branch {
    cell: usize,
    /// The chance of the rows so far, once this one is reversed.
    chance: f64,
    /// The rows that were decided before it.
    decided: usize,
}

/// Follows every table of `rows` (see `Query::binary_rows`) down to the chance `threshold`.
pub(super) fn counts(
    rows: &[[f64; 2]],
    parents: &[usize],
    cap: usize,
    threshold: f64,
    meter: &mut Meter,
) -> Result<Counts, Exhausted> {
    let mut counts = Counts {
        chances: vec![0.0; cap + 1],
        unfinished: vec![0.0; cap + 1],
    };
    let mut grid = Grid::new(parents);
    // The parity of the counts that each row lets the variable flip from.
    let mut flips_from: Vec<Option<usize>> = vec![None; rows.len()];
    let (mut decided, mut branches) = (Vec::new(), Vec::new());
    let (mut cell, mut chance) = (0, 1.0);
    loop {
        let start = cell;
        let mut count = 0;
        while cell < grid.len && count < cap && chance > threshold {
            let row;
            (row, count) = grid.enter(cell);
            let parity = *flips_from[row].get_or_insert_with(|| {
                let (yes, no) = (rows[row][count % 2], rows[row][1 - count % 2]);
                if no > 0.0 {
                    branches.push(Branch {
                        cell,
                        chance: chance * no,
                        decided: decided.len(),
                    });
                }
                decided.push(row);
                chance = if yes > 0.0 {
                    (chance * yes).max(f64::MIN_POSITIVE)
                } else {
                    0.0
                };
                count % 2
            });
            count += usize::from(parity == count % 2);
            grid.counts[cell] = count;
            cell += 1;
        }
        meter.spend(4 + 2 * (cell - start) as u64)?;
        meter.hold(grid.counts.len() * 64)?;
        match cell == grid.len || count == cap {
            true => counts.chances[count] += chance,
            false => {
                counts.unfinished[grid.counts[..cell].last().map_or(0, |&count| count)] += chance
            }
        }

        let Some(branch) = branches.pop() else {
            return Ok(counts);
        };
        decided
            .drain(branch.decided + 1..)
            .for_each(|row| flips_from[row] = None);
        let row = decided[branch.decided];
        flips_from[row] = flips_from[row].map(|parity| 1 - parity);
        (cell, chance) = (branch.cell, branch.chance.max(f64::MIN_POSITIVE));
    }
}

/// The cells, with the first parent changing fastest. They are laid out as they are reached,
/// because with many parents the cap is nearly always met in the first few.
struct Grid<'a> {
    parents: &'a [usize],
    strides: Vec<usize>,
    len: usize,
    /// Each cell's row, and the set of parents that have flipped.
    cells: Vec<(usize, usize)>,
    counts: Vec<usize>,
}

impl<'a> Grid<'a> {
    fn new(parents: &'a [usize]) -> Self {
        let mut len = 1usize;
        let stride = |flips: &usize| {
            let stride = len;
            len = len.saturating_mul(flips + 1);
            stride
        };
        let strides = parents.iter().map(stride).collect();
        Self {
            parents,
            strides,
            len,
            cells: Vec::new(),
            counts: Vec::new(),
        }
    }

    /// A cell's row, and the best count in the cells just before it.
    fn enter(&mut self, cell: usize) -> (usize, usize) {
        if cell == self.cells.len() {
            let flips = self
                .strides
                .iter()
                .zip(self.parents)
                .map(|(stride, most)| cell / stride % (most + 1));
            let add = |(row, moved), flips: usize| (2 * row + flips % 2, 2 * moved + flips.min(1));
            self.cells.push(flips.rev().fold((0, 0), add));
            self.counts.push(0);
        }
        let ((row, mut moved), mut best) = (self.cells[cell], 0);
        while moved != 0 {
            best = best.max(self.counts[cell - self.strides[moved.trailing_zeros() as usize]]);
            moved &= moved - 1;
        }
        (row, best)
    }
}

#[cfg(test)]
mod tests {
    use cpnet_core::Budget;

    use super::*;

    #[test]
    fn unfinished_tables_bound_the_counts() {
        let rows: Vec<_> = (1..=16)
            .map(|row| [f64::from(row) / 17.0, 1.0 - f64::from(row) / 17.0])
            .collect();
        let run = |threshold| {
            counts(
                &rows,
                &[1, 2, 1, 1],
                4,
                threshold,
                &mut Budget::UNLIMITED.start(),
            )
            .unwrap()
        };
        let (all, some) = (run(0.0), run(1e-3));
        let open: f64 = some.unfinished.iter().sum();
        assert!(open > 0.0 && all.unfinished.iter().all(|&chance| chance == 0.0));
        for count in 0..=4 {
            let at_least = |chances: &[f64]| chances[count..].iter().sum::<f64>();
            let (truth, found) = (at_least(&all.chances), at_least(&some.chances));
            assert!(
                found + at_least(&some.unfinished) <= truth + 1e-12
                    && truth <= found + open + 1e-12
            );
        }
    }
}
