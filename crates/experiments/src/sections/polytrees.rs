//! Figure 6 and Table 2, and the tighter bounds beside them.

use super::{VARIABLES, extremes, sampling_note};
use crate::measure::{self, Interval, ParentBound, Polytrees, Probabilities};
use crate::report::{Panel, Series};
use crate::{Cell, Error, Mean, Runner, Section, Verdict};

type Exact = Cell<Polytrees, Vec<Probabilities>>;

/// A row for each of [`ParentBound::EACH`].
const TABLE_2: [[f64; 7]; 3] = [
    [0.0, 0.0, 0.002, 0.002, 0.002, 0.008, 0.004],
    [0.0, 0.0, 0.008, 0.006, 0.0, 0.004, 0.004],
    [0.0, 0.0, 0.0, 0.0, 0.0034, 0.002, 0.006],
];
const TABLE_2_TRIALS: usize = 20;

/// The widest mean interval that we take the paper's "small" to allow.
const SMALL: f64 = 0.2;

pub(super) fn figure_6(runner: &Runner, section: &mut Section) -> Result<(), Error> {
    let cells = measure::intervals(runner)?;
    section.text(format!(
        "Each point is {} random polytrees with {} pairs of outcomes each; the paper has 100 of each. We chose: the two outcomes differ, \
         probabilities are uniform, and k is rounded down. The interval runs from Definition 8 to Definition 10.",
        cells[0].trials.len(),
        cells[0].trials[0].len(),
    ));
    let widths = ParentBound::EACH.map(|parents| {
        curve(parents, &cells, parents, |cell| {
            cell.query_mean(Interval::width)
        })
    });
    let [_, widest] = extremes(widths.iter().flat_map(Series::means));
    let verdict = Verdict::at_most(SMALL, widths.iter().flat_map(Series::means));
    section.figure(
        "figure-6",
        "Figure 6: the width of the paper's interval.",
        &[Panel::new(
            "",
            VARIABLES,
            "Mean width of the interval",
            widths,
        )],
    )?;
    section.claim(
        &format!("The mean interval is small, which we read as at most {SMALL}"),
        verdict,
        format!("The widest is {widest}"),
    );
    Ok(())
}

pub(super) fn tight_bounds(runner: &Runner, section: &mut Section) -> Result<(), Error> {
    let cells = measure::tight_intervals(runner)?;
    section.text(format!(
        "The paper only bounds dominance on polytrees; cpnet computes it. Its upper bound also asks that every variable that differs has a row to flip in, \
         where Definition 10 asks it only of those with fixed ancestors. On polytrees its lower bound is Definition 8. \
         Each point is {} nets like those of Figure 6, with {} pairs each. {}",
        cells[0].trials.len(),
        cells[0].trials[0].len(),
        sampling_note(cells.iter().flat_map(Cell::queries).map(|query| query.exact.sampled)),
    ));
    let paper = |cell: &Exact| cell.query_mean(|query| query.paper.width());
    let tight = |cell: &Exact| cell.query_mean(|query| query.tight.width());
    let truth = |cell: &Exact| with_exact(cell, |query| query.exact.value);
    let panel = |parents| {
        let series = [
            curve("width of the paper's interval", &cells, parents, paper),
            curve("width of cpnet's interval", &cells, parents, tight),
            curve("exact probability", &cells, parents, truth),
        ];
        Panel::new(parents, VARIABLES, "Mean (logarithmic)", series).logarithmic()
    };
    section.figure(
        "tight-bounds",
        "Both intervals beside the probability that they enclose. Widths of zero are not drawn.",
        &ParentBound::EACH.map(panel),
    )?;
    let largest = Vec::from_iter(cells.iter().filter(|cell| cell.at.variables == 30));
    let row = |cell: &&Exact| {
        let means = [
            paper(cell),
            tight(cell),
            truth(cell),
            with_exact(cell, distance),
        ];
        std::iter::once(cell.at.parents.to_string())
            .chain(means.map(|mean| format!("{mean:.5}")))
            .collect()
    };
    let headings = [
        "At 30 variables",
        "The paper's interval",
        "cpnet's interval",
        "Exact probability",
        "Exact minus Definition 8",
    ];
    section.list("tight-bounds-30", &headings, largest.iter().map(row));

    let margin = Mean::average(
        largest
            .iter()
            .map(|cell| with_exact(cell, |query| query.exact.value - query.paper.width())),
    );
    let [width, probability] =
        [paper, truth].map(|of| Mean::average(largest.iter().map(|cell| of(cell))));
    section.claim(
        "Implied: the paper's interval is small beside the probability that it encloses",
        Verdict::positive(margin),
        format!("At 30 variables its width is {width:.4}, and the probability {probability:.4}"),
    );
    Ok(())
}

pub(super) fn table_2(runner: &Runner, section: &mut Section) -> Result<(), Error> {
    let cells = measure::distances(runner)?;
    section.text(format!(
        "Each point is {} polytrees like those of Figure 6 (the paper has 20) with 25 pairs each. The paper's text speaks of 100 cases, \
         although 20 × 25 is 500, and of a greatest distance of 0.0034, although its table goes up to 0.008. {}",
        cells[0].trials.len(),
        sampling_note(cells.iter().flat_map(Cell::queries).map(|query| query.exact.sampled)),
    ));
    let panel = |(parents, published): (ParentBound, [f64; 7])| {
        let ours = curve("cpnet", &cells, parents, |cell| with_exact(cell, distance));
        Panel::new(
            parents,
            VARIABLES,
            "Exact minus Definition 8",
            [ours.clone(), ours.beside(published)],
        )
    };
    let panels = Vec::from_iter(ParentBound::EACH.into_iter().zip(TABLE_2).map(panel));
    section.figure(
        "table-2",
        "Table 2: how far the lower bound lies below the exact probability.",
        &panels,
    )?;
    section.table(&panels, 4);

    let means = panels.iter().flat_map(|panel| panel.series[0].means());
    let (verdict, count) = Verdict::matching(
        means.clone().zip(TABLE_2.into_iter().flatten()),
        TABLE_2_TRIALS,
    );
    section.claim("The values of Table 2", verdict, count);
    let greatest = format!("The greatest mean is {:.4}", extremes(means.clone())[1]);
    section.claim(
        "The lower bound is close to the truth: within the table's 0.008 on average",
        Verdict::at_most(0.008, means.clone()),
        &greatest,
    );
    section.claim(
        "The mean distance is at most 0.0034",
        Verdict::at_most(0.0034, means),
        greatest,
    );
    Ok(())
}

fn distance(query: &Probabilities) -> f64 {
    query.exact.value - query.paper.lower
}

/// The mean of something that uses the exact probability, marked if any was sampled after all.
fn with_exact(cell: &Exact, of: fn(&Probabilities) -> f64) -> Mean {
    cell.query_mean(of)
        .marked(cell.queries().any(|query| query.exact.sampled))
}

fn curve<T>(
    name: impl ToString,
    cells: &[Cell<Polytrees, T>],
    parents: ParentBound,
    of: impl Fn(&Cell<Polytrees, T>) -> Mean,
) -> Series {
    let cells = cells.iter().filter(|cell| cell.at.parents == parents);
    Series::new(name, cells.map(|cell| (cell.at.variables, of(cell))))
}
