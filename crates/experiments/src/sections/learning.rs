//! The accuracy of the learner of Guerin, Allen and Goldsmith (2013).

use super::effort::EVIDENCE;
use super::extremes;
use crate::measure::{self, Accuracy, Lesson, MOST_QUESTIONS};
use crate::report::{Panel, Series};
use crate::{Cell, Error, Mean, Runner, Section, Verdict};

type Lessons = Cell<Lesson, Accuracy>;
type Share = fn(&Accuracy) -> f64;

/// A row for each of n = 3, 5, 7 and 10, and a column for each of q = 4, 6, …, 20.
type Published = [[f64; 9]; 4];

const TABLE_1: Published = [
    [
        0.9964, 0.9964, 1.0, 0.9964, 0.9964, 1.0, 0.9929, 1.0, 0.9964,
    ],
    [
        0.7996, 0.9221, 0.9667, 0.9735, 0.9621, 0.9816, 0.9434, 0.9646, 0.9731,
    ],
    [
        0.6086, 0.7653, 0.8918, 0.8583, 0.9171, 0.8512, 0.9062, 0.9237, 0.8395,
    ],
    [
        0.5118, 0.7677, 0.6990, 0.6760, 0.6597, 0.5518, 0.5539, 0.4367, 0.5886,
    ],
];
const TABLE_2: Published = [
    [
        0.0036, 0.0036, 0.0, 0.0036, 0.0036, 0.0, 0.0071, 0.0, 0.0036,
    ],
    [
        0.0696, 0.0430, 0.0238, 0.0216, 0.0174, 0.0184, 0.0309, 0.0228, 0.0269,
    ],
    [
        0.0880, 0.0545, 0.0375, 0.0257, 0.0188, 0.0259, 0.0250, 0.0186, 0.0236,
    ],
    [
        0.0426, 0.0389, 0.0280, 0.0254, 0.0150, 0.0118, 0.0127, 0.0095, 0.0110,
    ],
];
const PUBLISHED_TRIALS: usize = 10;

/// The most by which we take "very similar" agreements to differ.
const SIMILAR: f64 = 0.1;

const AGREEMENT: Share = |trial| trial.ordered.agreement;
const DISAGREEMENT: Share = |trial| trial.ordered.disagreement;
const INDECISION: Share = |trial| trial.ordered.indecision;

pub(super) fn tables(runner: &Runner, section: &mut Section) -> Result<(), Error> {
    let cells = measure::accuracy_by_size(runner)?;
    section.text(format!(
        "Each point is {} target nets (the paper has {PUBLISHED_TRIALS}) with p = 5. The paper leaves much open, CREATE-CPT above all, \
         so its tables are a comparison and not a test of either program. We chose:\n\n\
         - A target has n random edges along a random order, and uniformly random tables.\n\
         - CREATE-CPT has one Boolean for each row. Each strict answer that differs in the variable asks that the row of one of its two outcomes prefers the winning value. \
         Rows that stay free take the default of phase 1.\n\
         - The evidence for a table is the fewest such answers that touch any one row. Queries are adaptive.\n\
         - The user answers by dominance. An incomparable pair counts as a question and adds no evidence. An attribute query gets the value in the best outcome.\n\
         - Agreement is counted over all the pairs that the target orders.\n\n{}",
        cells[0].trials.len(),
        budget_note(&cells),
    ));
    let sizes = Vec::from_iter(cells.chunk_by(|a, b| a.at.variables == b.at.variables));
    let indecision: Published =
        std::array::from_fn(|n| std::array::from_fn(|q| 1.0 - TABLE_1[n][q] - TABLE_2[n][q]));
    let tables = [
        (
            "learning-table-1",
            "Agreement",
            "Table 1: agreement with the target.",
            AGREEMENT,
            TABLE_1,
        ),
        (
            "learning-table-2",
            "Disagreement",
            "Table 2: disagreement with the target.",
            DISAGREEMENT,
            TABLE_2,
        ),
        (
            "learning-indecision",
            "Indecision",
            "The table that the paper omits: indecision. Its values are what Tables 1 and 2 leave.",
            INDECISION,
            indecision,
        ),
    ];
    for (name, axis, caption, share, published) in tables {
        let panel = |(cells, published): (&&[Lessons], [f64; 9])| {
            let ours = curve("cpnet", cells, share);
            Panel::new(
                format!("n = {}", cells[0].at.variables),
                EVIDENCE,
                axis,
                [ours.clone(), ours.beside(published)],
            )
        };
        let panels = Vec::from_iter(sizes.iter().zip(published).map(panel));
        section.figure(name, caption, &panels)?;
        section.table(&panels, 4);
        let values = cells
            .iter()
            .map(|cell| cell.mean(share))
            .zip(published.into_iter().flatten());
        let (_, singly) = Verdict::matching(values, PUBLISHED_TRIALS);
        // Ten trials scatter so widely that single values would hide a steady difference.
        let averages = sizes.iter().zip(published).map(|(cells, row)| {
            (
                over_evidence(cells, share),
                row.iter().sum::<f64>() / row.len() as f64,
            )
        });
        let (verdict, averaged) =
            Verdict::matching(averages, PUBLISHED_TRIALS * published[0].len());
        section.claim(
            &format!("The published values of {}", axis.to_lowercase()),
            verdict,
            format!("Averaged over q for each n, {averaged}; taken singly, {singly}"),
        );
    }
    section.text(
        "More evidence can hurt because the clause is not sound: a dominance can run through rows that neither of its outcomes selects. \
         With A and B preferring 1, and C preferring 1 only when A = 1 and B = 0, 111 dominates 000, yet C's true table breaks the clause. \
         The more answers there are, the likelier it is that one rules out the true parents.",
    );
    claims(section, &cells, &sizes);
    Ok(())
}

fn claims(section: &mut Section, cells: &[Lessons], sizes: &[&[Lessons]]) {
    let listed =
        |means: &[Mean]| Vec::from_iter(means.iter().map(|mean| format!("{mean:.2}"))).join(", ");

    let best = Vec::from_iter(
        sizes
            .iter()
            .map(|cells| extremes(cells.iter().map(|cell| cell.mean(AGREEMENT)))[1]),
    );
    let (verdict, count) =
        Verdict::throughout(best.iter().map(|&mean| mean - Mean::constant(0.75)));
    section.claim(
        "With the right q, agreement is generally 75% or more",
        verdict,
        format!("The best for each n: {}; {count}", listed(&best)),
    );

    let disagreement = cells.iter().map(|cell| cell.mean(DISAGREEMENT));
    let greatest = format!("The greatest is {}", extremes(disagreement.clone())[1]);
    section.claim(
        "Disagreement is rare, which we read as at most 10%",
        Verdict::at_most(0.1, disagreement),
        greatest,
    );

    let indecision = Vec::from_iter(sizes.iter().map(|cells| over_evidence(cells, INDECISION)));
    let (verdict, _) = Verdict::throughout(indecision.windows(2).map(|pair| pair[1] - pair[0]));
    section.claim(
        "Indecision grows with n",
        verdict,
        format!("Averaged over q: {}", listed(&indecision)),
    );

    // These two are the paper's best q and its highest, so that ours are not picked to fit.
    let [early, late] = [1, 8].map(|q| sizes[3][q].mean(AGREEMENT));
    section.claim(
        "Too high a q overtrains",
        Verdict::positive(early - late),
        format!("At n = 10, agreement is {early} with q = 6 and {late} with q = 20"),
    );

    let trials = Vec::from_iter(cells.iter().flat_map(|cell| &cell.trials));
    let consistent = trials.iter().filter(|trial| trial.consistent).count();
    let evidence = format!(
        "{consistent} of {} learned nets are acyclic and complete",
        trials.len()
    );
    section.claim(
        "The learner always gives a consistent net (its Theorem 1)",
        Verdict::of(consistent == trials.len()),
        evidence,
    );
}

pub(super) fn edges(runner: &Runner, section: &mut Section) -> Result<(), Error> {
    let cells = measure::accuracy_by_edges(runner)?;
    section.text(format!(
        "The paper reports these trials in one sentence. We run them at n = 10, the only one of its sizes with room for 3n edges, on {} targets for each point. {}",
        cells[0].trials.len(),
        budget_note(&cells),
    ));
    let densities = Vec::from_iter(cells.chunk_by(|a, b| a.at.density == b.at.density));
    let panel = |(axis, share): (&'static str, Share)| {
        let series = densities
            .iter()
            .zip(["n edges", "2n edges", "3n edges"])
            .map(|(cells, name)| curve(name, cells, share));
        Panel::new("", EVIDENCE, axis, series)
    };
    let panels = [
        ("Agreement", AGREEMENT),
        ("Disagreement", DISAGREEMENT),
        ("Indecision", INDECISION),
    ]
    .map(panel);
    section.figure("learning-edges", "The learner on denser targets.", &panels)?;
    section.table(&panels[..1], 3);

    let [sparse, double, triple] = [0, 1, 2].map(|at| over_evidence(densities[at], AGREEMENT));
    let changes = [double, triple]
        .into_iter()
        .flat_map(|dense| [sparse - dense, dense - sparse]);
    section.claim(
        &format!("Results with 2n and 3n edges are very similar, which we read as agreement within {SIMILAR}"),
        Verdict::at_most(SIMILAR, changes),
        format!("Averaged over q: {sparse:.2} with n edges, {double:.2} with 2n, {triple:.2} with 3n"),
    );
    Ok(())
}

fn curve(name: &str, cells: &[Lessons], share: Share) -> Series {
    Series::new(
        name,
        cells
            .iter()
            .map(|cell| (cell.at.evidence, cell.mean(share))),
    )
}

fn over_evidence(cells: &[Lessons], share: Share) -> Mean {
    Mean::average(cells.iter().map(|cell| cell.mean(share)))
}

fn budget_note(cells: &[Lessons]) -> String {
    let trials = cells.iter().flat_map(|cell| &cell.trials);
    let stopped = trials.clone().filter(|trial| !trial.finished).count();
    format!(
        "The paper's inner loop need not end, so an interview stops at {MOST_QUESTIONS} questions; {stopped} of {} did.",
        trials.count()
    )
}
