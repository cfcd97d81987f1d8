//! Table 1 and Section 5.4.

use super::{VARIABLES, extremes, sampling_note};
use crate::mean::rounded;
use crate::measure::{self, Answers, Difference, Profiles};
use crate::report::{Panel, Series};
use crate::{Cell, Error, Mean, Runner, Section, Verdict};

const TABLE_1: [f64; 6] = [0.0, 0.023, 0.028, 0.037, 0.045, 0.047];

/// The paper does not say how many profiles are behind Table 1. It has this many elsewhere.
const TABLE_1_TRIALS: usize = 100;

pub(super) fn table_1(runner: &Runner, section: &mut Section) -> Result<(), Error> {
    let cells = measure::aggregation_error(runner)?;
    section.text(format!(
        "The paper gives no settings for this table. We take those of Figure 3 (20 agents, up to two parents), {} profiles with {} random pairs of \
         different outcomes each, and the mean absolute difference between the share of the agents who entail a dominance and its probability under PR. \
         Its generator gives each agent a graph of its own; we also try one graph shared by all. {}",
        cells[0].trials.len(),
        cells[0].trials[0].len(),
        sampling_note(cells.iter().flat_map(Cell::queries).map(|query| query.aggregate.sampled)),
    ));
    let both = |of: fn(&Difference) -> f64| {
        [("own graphs", false), ("shared graph", true)].map(|(name, shared)| {
            let point = |cell: &Cell<Profiles, Vec<Difference>>| {
                (
                    cell.at.variables,
                    cell.query_mean(of)
                        .marked(cell.queries().any(|query| query.aggregate.sampled)),
                )
            };
            Series::new(
                name,
                cells
                    .iter()
                    .filter(|cell| cell.at.shared_graph == shared)
                    .map(point),
            )
        })
    };
    let [own, shared] = both(|query| (query.aggregate.value - query.profile).abs());
    let excess = both(|query| query.aggregate.value - query.profile);
    let [own_excess, shared_excess] = excess.each_ref().map(Series::last);
    let panels = [
        Panel::new(
            "",
            VARIABLES,
            "Mean absolute difference",
            [own.clone(), shared.clone(), own.beside(TABLE_1)],
        ),
        Panel::new("", VARIABLES, "Aggregate minus profile", excess),
    ];
    section.figure(
        "table-1",
        "Table 1, and the direction of the difference.",
        &panels,
    )?;
    section.table(&panels[..1], 3);
    section.text(format!(
        "At six variables the aggregate exceeds the profile by {own_excess} on average with own graphs, and by {shared_excess} with a shared one. \
         PR draws every row of the union graph independently, so its induced nets have more parents than any agent's, and with them more ways to flip.",
    ));
    for (series, graphs) in [
        (own, "the generator as described"),
        (shared, "one shared graph"),
    ] {
        let (verdict, count) = Verdict::matching(series.means().zip(TABLE_1), TABLE_1_TRIALS);
        let gaps = series
            .means()
            .zip(TABLE_1)
            .map(|(ours, paper)| (ours.value - paper).abs());
        let widest = rounded(gaps.fold(0.0, f64::max), 2);
        section.claim(
            &format!("The values of Table 1, with {graphs}"),
            verdict,
            format!(
                "{count}, if the paper has {TABLE_1_TRIALS} profiles; the widest gap is {widest}"
            ),
        );
        let greatest = format!("The greatest is {}", extremes(series.means())[1]);
        section.claim(
            &format!("The difference is at most 0.047, with {graphs}"),
            Verdict::at_most(0.047, series.means()),
            greatest,
        );
    }
    Ok(())
}

pub(super) fn section_5_4(runner: &Runner, section: &mut Section) -> Result<(), Error> {
    let cells = measure::decisions(runner)?;
    section.text(format!(
        "The paper omits both settings and results. We take up to two parents, and {} profiles with {} random pairs of different outcomes each. \
         MP-dominance in the PR aggregate is compared with the majority of the profile, and with whether the induced nets that entail the dominance \
         have a probability above one half. Most random pairs are not ordered by a majority, so the baseline is to answer no every time. {}",
        cells[0].trials.len(),
        cells[0].trials[0].len(),
        sampling_note(cells.iter().flat_map(Cell::queries).map(|answers| answers.sampled)),
    ));
    type Decisions = Cell<Profiles, Vec<Answers>>;
    let with_profile = |cell: &Decisions| {
        cell.query_mean(|answers| (answers.most_probable == answers.profile).into())
    };
    let with_induced = |cell: &Decisions| {
        let share = cell.query_mean(|answers| (answers.most_probable == answers.induced).into());
        share.marked(cell.queries().any(|answers| answers.sampled))
    };
    let baseline = |cell: &Decisions| cell.query_mean(|answers| (!answers.profile).into());
    let panel = |cells: &[Decisions]| {
        let series = |name: &str, of: &dyn Fn(&Decisions) -> Mean| {
            Series::new(name, cells.iter().map(|cell| (cell.at.variables, of(cell))))
        };
        let series = [
            series("MP with the profile", &with_profile),
            series("MP with the induced nets", &with_induced),
            series("always no with the profile", &baseline),
        ];
        Panel::new(
            format!("{} agents", cells[0].at.agents),
            VARIABLES,
            "Share of equal answers",
            series,
        )
    };
    let panels = Vec::from_iter(cells.chunk_by(|a, b| a.at.agents == b.at.agents).map(panel));
    section.figure(
        "section-5-4",
        "How often MP-dominance gives the majority's answer.",
        &panels,
    )?;
    for panel in panels.chunks(1) {
        section.table(panel, 3);
    }

    let mut above_90 = |text, shares: Vec<Mean>| {
        let (verdict, count) =
            Verdict::throughout(shares.iter().map(|&share| share - Mean::constant(0.9)));
        let [least, greatest] = extremes(shares);
        section.claim(
            text,
            verdict,
            format!("From {least} to {greatest}; {count}"),
        );
    };
    above_90(
        "MP-dominance agrees with the profile more than 90% of the time",
        cells.iter().map(with_profile).collect(),
    );
    above_90(
        "MP-dominance agrees with the induced nets more than 90% of the time",
        cells.iter().map(with_induced).collect(),
    );
    let gain = |cell: &Decisions| {
        cell.query_mean(|answers| {
            f64::from(answers.most_probable == answers.profile) - f64::from(!answers.profile)
        })
    };
    let (verdict, count) = Verdict::throughout(cells.iter().map(gain));
    let [least, greatest] = extremes(cells.iter().map(gain));
    section.claim(
        "Implied: MP-dominance does better than always answering no",
        verdict,
        format!("It gains from {least} to {greatest}; {count}"),
    );
    Ok(())
}
