//! Theorems 1 to 5, checked on random cases.

use cpnet_formats::Model;

use super::sampling_note;
use crate::measure::{self, Audit, Graphs, Profiles, Sequential, TOLERANCE};
use crate::{Cell, Error, Runner, Section, Verdict};

pub(super) fn theorem_1(runner: &Runner, section: &mut Section) -> Result<(), Error> {
    let cells = measure::sequential_voting(runner)?;
    section.text(
        "Random profiles have ten variables with up to two parents. Votes are counted exactly, and both rules break ties \
         towards the value declared first. Both matter: ten frequencies of 0.05 add up to just under one half in floating point, \
         and the last column shows what that does to PR_I. The theorem is about two values; with three, the likeliest order \
         need not start with the value that most agents put first.",
    );
    let row = |cell: &Cell<Profiles, Sequential>| {
        let count = |holds: fn(&Sequential) -> bool| {
            cell.trials.iter().filter(|trial| holds(trial)).count()
        };
        let counts = [
            cell.at.values,
            cell.at.agents,
            cell.trials.len(),
            count(|trial| trial.tied),
            count(|trial| !trial.same_winner),
        ];
        let mut row = counts.map(|count| count.to_string()).to_vec();
        let in_floats = (cell.at.values == 2)
            .then(|| count(|trial| trial.same_in_floats == Some(false)).to_string());
        row.push(in_floats.unwrap_or_default());
        row
    };
    let headings = [
        "Values",
        "Agents",
        "Profiles",
        "With a tie",
        "Winners differ",
        "Differ in floating point",
    ];
    section.list("theorem-1", &headings, cells.iter().map(row));

    let binary = Vec::from_iter(
        cells
            .iter()
            .filter(|cell| cell.at.values == 2)
            .flat_map(|cell| &cell.trials),
    );
    let same = binary.iter().filter(|trial| trial.same_winner).count();
    section.claim(
        "PR_I chooses what sequential majority chooses",
        Verdict::of(same == binary.len()),
        format!(
            "The same winner in {same} of {} binary profiles",
            binary.len()
        ),
    );
    Ok(())
}

type Fault = fn(&Audit) -> bool;

const LOWER_TOO_HIGH: Fault = |audit| audit.found.paper.lower > audit.truth + TOLERANCE;
const LOWER_TOO_LOW: Fault = |audit| audit.found.paper.lower < audit.truth - TOLERANCE;
const UPPER_TOO_LOW: Fault = |audit| audit.found.paper.upper < audit.truth - TOLERANCE;
const OURS_WRONG: Fault = |Audit { truth, found }| {
    found.tight.lower > truth + TOLERANCE
        || found.tight.upper < truth - TOLERANCE
        || (found.exact.value - truth).abs() > TOLERANCE
};

pub(super) fn bounds(runner: &Runner, section: &mut Section) -> Result<(), Error> {
    let cells = measure::audit_bounds(runner)?;
    section.text(format!(
        "For each kind of graph, {} random PCP-nets have four variables with up to two parents. Every pair of different outcomes \
         is a query, and the truth is the sum over all induced nets, listed one by one. (For equal outcomes both of the paper's formulas give 1, \
         and the truth is 0.) {}",
        cells[0].trials.len(),
        sampling_note(cells.iter().flat_map(Cell::queries).map(|audit| audit.found.exact.sampled)),
    ));
    let count = |cell: &Cell<Graphs, Vec<Audit>>, fault: Fault| {
        cell.queries().filter(|audit| fault(audit)).count()
    };
    let row = |cell: &Cell<Graphs, Vec<Audit>>| {
        let mut row = vec![format!("{:?}", cell.at), cell.queries().count().to_string()];
        row.extend(
            [LOWER_TOO_LOW, LOWER_TOO_HIGH, UPPER_TOO_LOW, OURS_WRONG]
                .map(|fault| count(cell, fault).to_string()),
        );
        row
    };
    let headings = [
        "Graphs",
        "Queries",
        "Definition 8 below the truth",
        "Definition 8 above the truth",
        "Definition 10 below the truth",
        "cpnet's bounds or exact value wrong",
    ];
    section.list("theorems-2-5", &headings, cells.iter().map(row));

    let mut never = |text, graphs: &[Graphs], fault: Fault| {
        let cells = cells.iter().filter(|cell| graphs.contains(&cell.at));
        let faults: usize = cells.clone().map(|cell| count(cell, fault)).sum();
        let queries = cells.flat_map(Cell::queries).count();
        section.claim(
            text,
            Verdict::of(faults == 0),
            format!("Broken by {faults} of {queries} queries"),
        );
    };
    never(
        "Theorem 2 within its section's scope: Definition 8 is a lower bound on polytrees",
        &[Graphs::Polytree],
        LOWER_TOO_HIGH,
    );
    never(
        "Theorems 3 and 4: Definition 8 is exact without edges",
        &[Graphs::Separable],
        |audit| LOWER_TOO_HIGH(audit) || LOWER_TOO_LOW(audit),
    );
    never(
        "Theorem 5: Definition 10 is an upper bound",
        &[Graphs::Polytree, Graphs::Acyclic],
        UPPER_TOO_LOW,
    );
    counterexample(section)
}

fn counterexample(section: &mut Section) -> Result<(), Error> {
    let [(net, certain), (_, uncertain)] = measure::counterexamples()?;
    section.text(
        "The paper keeps its lower bound to polytrees, but the union graph of a profile is seldom one. In the net below, try to improve x1 x2 x3 \
         into ¬x1 ¬x2 ¬x3. X2 can flip only before X1 does, and X3 only after X1 and before X2. Definition 8 finds a row for each flip, \
         and misses that no order of the flips uses all three.",
    );
    section.net(
        "counterexample",
        "A net on which Definition 8 is no lower bound.",
        Model::PcpNet(net),
    )?;
    let row = |(name, Audit { truth, found }): (&str, Audit)| {
        let values = [
            found.paper.lower,
            truth,
            found.tight.lower,
            found.tight.upper,
            found.paper.upper,
        ];
        std::iter::once(name.to_owned())
            .chain(values.map(|value| format!("{value:.4}")))
            .collect()
    };
    let headings = [
        "Net",
        "Definition 8",
        "Truth",
        "cpnet's lower bound",
        "cpnet's upper bound",
        "Definition 10",
    ];
    section.list(
        "counterexample",
        &headings,
        [
            ("As drawn", certain),
            ("With 0.1 and 0.9 for 0 and 1", uncertain),
        ]
        .map(row),
    );
    section.claim(
        "Theorem 2 as worded, for any PCP-net: Definition 8 is a lower bound",
        Verdict::of(!LOWER_TOO_HIGH(&certain) && !LOWER_TOO_HIGH(&uncertain)),
        format!(
            "On the triangle it gives {:.0}, and the truth is {:.0}",
            certain.found.paper.lower, certain.truth
        ),
    );
    Ok(())
}
