//! A variable's table under one set of parents, as far as the answers give it.

use cpnet_core::{Cpt, Row, Table, Value, Var};
use itertools::Itertools;

use super::answers::{AnswerModel, CellPosterior, Counts, doubt};
use super::history::{History, Swap};
use crate::family::numbering;
use crate::question::Preference;
use crate::ranked_pairs::RankedPairs;

/// A pair of values in a row, with the answers about it.
#[derive(Clone)]
pub(super) struct Cell<'a> {
    pub row: Row,
    pub values: [Value; 2],
    pub answers: Vec<&'a (Swap, Preference)>,
    pub counts: Counts,
    pub posterior: CellPosterior,
}

impl Cell<'_> {
    pub fn doubt(&self) -> f64 {
        doubt(self.posterior.truth)
    }

    /// The preference, if there is one, as a verdict for ranked pairs.
    fn preference(&self) -> Option<(f64, Value, Value)> {
        let ([low, high], [first, second, _]) = (self.values, self.counts.0);
        let margin = f64::from(first.abs_diff(second));
        let (better, worse) = if first > second {
            (low, high)
        } else {
            (high, low)
        };
        (margin > 0.0 && self.posterior.verdict() != Preference::Neither)
            .then_some((margin, better, worse))
    }
}

pub(super) struct Estimate<'a> {
    pub history: &'a History,
    pub rankings: Table<RankedPairs>,
    /// The cells that hold answers, in each row, by their values.
    cells: Table<Vec<Cell<'a>>>,
    blank: CellPosterior,
}

impl<'a> Estimate<'a> {
    pub fn new(history: &'a History, parents: &[Var], model: &mut AnswerModel) -> Self {
        let numbering = numbering(&history.variables, history.var, parents);
        let mut cells = Table::from_fn(numbering.clone(), |_| Vec::new());
        let key = |(swap, _): &&(Swap, Preference)| (numbering.row(&swap.context), swap.values);
        let sorted = history.answers.iter().sorted_by_cached_key(key);
        for answers in sorted.as_slice().chunk_by(|a, b| key(a) == key(b)) {
            let (row, values) = key(&answers[0]);
            let mut counts = Counts::default();
            answers.iter().for_each(|(_, answer)| counts.add(*answer));
            cells[row].push(Cell {
                row,
                values,
                answers: answers.to_vec(),
                counts,
                posterior: *model.read(counts),
            });
        }
        let size = history.variables.size(history.var);
        let rank = |cells: &Vec<Cell>| {
            RankedPairs::from_verdicts(size, cells.iter().filter_map(Cell::preference).collect())
        };
        Self {
            history,
            rankings: cells.map(rank),
            cells,
            blank: *model.read(Counts::default()),
        }
    }

    pub fn answered_cells(&self) -> impl Iterator<Item = &Cell<'a>> + Clone {
        self.cells.rows().iter().flatten()
    }

    /// The cells, answered or not, whose preference does not follow from others in their row.
    pub fn open_cells(&self) -> Vec<Cell<'a>> {
        let values = Value::range(self.history.variables.size(self.history.var));
        let pairs = values.tuple_combinations().map(|(low, high)| [low, high]);
        itertools::iproduct!(self.cells.parents().rows(), pairs)
            .filter(|&(row, [low, high])| !self.rankings[row].implies(low, high))
            .map(|(row, values)| {
                self.cell(row, values).cloned().unwrap_or(Cell {
                    row,
                    values,
                    answers: Vec::new(),
                    counts: Counts::default(),
                    posterior: self.blank,
                })
            })
            .collect()
    }

    fn cell(&self, row: Row, values: [Value; 2]) -> Option<&Cell<'a>> {
        let at = self.cells[row].binary_search_by_key(&values, |cell| cell.values);
        Some(&self.cells[row][at.ok()?])
    }

    /// The table. What a row's own answers leave open follows the answers in all rows together,
    /// unless the user had no preference there.
    pub fn table(&self, model: &mut AnswerModel) -> Cpt {
        let pooled = Estimate::new(self.history, &[], model);
        let table = Table::from_fn(self.cells.parents().clone(), |row| {
            let mut ranking = self.rankings[row].clone();
            let indifferent = |cell: &Cell| cell.posterior.verdict() == Preference::Neither;
            let open = |cell: &&Cell| !self.cell(row, cell.values).is_some_and(indifferent);
            for (_, better, worse) in pooled
                .answered_cells()
                .filter(open)
                .filter_map(Cell::preference)
            {
                ranking.offer(better, worse);
            }
            ranking.order()
        });
        table.without_idle_parents()
    }
}
