//! Outcomes stored by variable, in the forms that are quick to count.

use cpnet_core::{Outcome, Value, Var, Variables};

use super::designs::Design;

/// Outcomes stored by variable, so that finding their rows is a few passes over memory.
pub(super) struct Columns {
    variables: Variables,
    values: Vec<Value>,
    len: usize,
}

impl Columns {
    pub fn new(variables: &Variables, outcomes: &[&Outcome]) -> Self {
        let column = |var: Var| outcomes.iter().map(move |o| o[var]);
        Self {
            variables: variables.clone(),
            values: variables.vars().flat_map(column).collect(),
            len: outcomes.len(),
        }
    }

    /// The first sides and the second ones.
    pub fn of_sides(variables: &Variables, designs: &[Design]) -> [Self; 2] {
        let outcomes =
            |side: usize| Vec::from_iter(designs.iter().map(|design| design.sides[side]));
        [0, 1].map(|side| Self::new(variables, &outcomes(side)))
    }

    pub fn column(&self, var: Var) -> &[Value] {
        &self.values[var.index() * self.len..][..self.len]
    }

    /// Sets `rows` to each outcome's row under these parents.
    pub fn rows(&self, parents: &[Var], rows: &mut Vec<u32>) {
        rows.clear();
        rows.resize(self.len, 0);
        for &parent in parents {
            // Row numbers fit in 16 bits, in which the multiplication is vectorised.
            let size = self.variables.size(parent) as u16;
            for (row, &value) in rows.iter_mut().zip(self.column(parent)) {
                *row = u32::from(*row as u16 * size + value.index() as u16);
            }
        }
    }

    /// As [`rows`](Self::rows), for the outcomes at these positions.
    pub fn rows_at(&self, positions: &[u32], parents: &[Var], rows: &mut Vec<u32>) {
        rows.clear();
        rows.resize(positions.len(), 0);
        for &parent in parents {
            let (size, column) = (self.variables.size(parent) as u32, self.column(parent));
            for (row, &at) in rows.iter_mut().zip(positions) {
                *row = *row * size + column[at as usize].index() as u32;
            }
        }
    }
}

/// For each value of each narrow variable, the outcomes that have it, as a bit for each.
pub(super) struct Masks {
    by_value: Vec<Vec<Vec<u64>>>,
    words: usize,
}

impl Masks {
    /// Variables with more values have no masks.
    const NARROW: usize = 8;

    /// The masks of outcomes that each occur so many times.
    pub fn new(variables: &Variables, counted: &[(&Outcome, usize)]) -> Self {
        let words = counted
            .iter()
            .map(|(_, count)| count)
            .sum::<usize>()
            .div_ceil(64);
        // With many repeats, a pass over the distinct outcomes is quicker.
        let counted = if words > counted.len() { &[] } else { counted };
        let blank = |size| {
            vec![
                vec![0; words];
                if size <= Self::NARROW && !counted.is_empty() {
                    size
                } else {
                    0
                }
            ]
        };
        let mut by_value: Vec<_> = variables
            .vars()
            .map(|var| blank(variables.size(var)))
            .collect();
        let outcomes = counted
            .iter()
            .flat_map(|&(outcome, count)| std::iter::repeat_n(outcome, count));
        for (at, outcome) in outcomes.enumerate() {
            for (masks, value) in by_value.iter_mut().zip(outcome.values()) {
                if let Some(mask) = masks.get_mut(value.index()) {
                    mask[at / 64] |= 1 << (at % 64);
                }
            }
        }
        Self { by_value, words }
    }

    /// The words that it takes to [`count`](Self::count) these variables, if they all have masks.
    pub fn cost(&self, vars: &[Var]) -> Option<usize> {
        let cells: usize = vars
            .iter()
            .map(|var| self.by_value[var.index()].len())
            .product();
        (cells > 0).then_some(cells * self.words)
    }

    /// Sets `counts` to how many outcomes have each assignment of the variables, of which the last
    /// changes fastest.
    pub fn count(&self, vars: &[Var], room: &mut Vec<u64>, counts: &mut [f64]) {
        room.resize(vars.len() * self.words, 0);
        let (all, room) = room.split_at_mut(self.words);
        all.fill(u64::MAX);
        self.count_within(all, vars, room, counts);
    }

    fn count_within(&self, within: &[u64], vars: &[Var], room: &mut [u64], counts: &mut [f64]) {
        let (masks, later) = (&self.by_value[vars[0].index()], &vars[1..]);
        for (mask, counts) in masks
            .iter()
            .zip(counts.chunks_mut(counts.len() / masks.len()))
        {
            let both = within.iter().zip(mask).map(|(within, mask)| within & mask);
            if later.is_empty() {
                counts[0] = both.map(|word| u64::from(word.count_ones())).sum::<u64>() as f64;
            } else {
                let (narrower, room) = room.split_at_mut(self.words);
                narrower
                    .iter_mut()
                    .zip(both)
                    .for_each(|(word, both)| *word = both);
                self.count_within(narrower, later, room, counts);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use cpnet_core::{random_outcome, rng};

    use super::*;

    #[test]
    fn masks_count_what_a_pass_over_the_outcomes_counts() {
        let variables = Variables::numbered([2, 3, 9, 2]).unwrap();
        let outcomes =
            Vec::from_iter((0..50).map(|trial| random_outcome(&variables, &mut rng(0, trial))));
        let counted = Vec::from_iter(outcomes.iter().zip(1..));
        let (masks, vars) = (Masks::new(&variables, &counted), [3, 1, 0].map(Var::new));
        let (mut found, mut expected) = ([0.0; 12], [0.0; 12]);
        masks.count(&vars, &mut Vec::new(), &mut found);
        for (outcome, count) in counted {
            let [a, b, c] = vars.map(|var| outcome[var].index());
            expected[6 * a + 2 * b + c] += count as f64;
        }
        assert_eq!((found, masks.cost(&[Var::new(2)])), (expected, None));
    }
}
