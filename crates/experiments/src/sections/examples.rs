//! Examples 1 to 4, and Observation 1.

use cpnet_core::{Agent, Outcome, Profile, Value, Variables};
use cpnet_formats::Model;
use pcpnet::PcpNet;

use crate::measure::{self, TOLERANCE, Witness};
use crate::{Error, Runner, Section, Verdict};

pub(super) fn examples(_: &Runner, section: &mut Section) -> Result<(), Error> {
    let found = measure::examples()?;
    section.text("The three nets below are reconstructions from the text. For Example 1 it gives the graph and a formula, and the probabilities are ours: x ≻ ¬x has 0.8 for X1, and 0.7 and 0.4 in the rows of X2. A picture shows the likelier order of each row.");
    section.net(
        "figure-1",
        "Reconstruction of Figure 1: a PCP-net.",
        Model::PcpNet(found.figure_1),
    )?;
    section.net(
        "figure-2",
        "Reconstruction of Figure 2: a CP-net that it induces.",
        Model::CpNet(found.figure_2),
    )?;
    section.text(
        "For Examples 3 and 4 it gives three probabilities, the edges X1 → X3 and X4 → X5, and that X2 is an ancestor of X5. \
         We add the edge X2 → X4 and put 0.5 in the other rows, which changes neither bound. \
         The query is x1 x2 ¬x3 x4 x5 ≻ x1 ¬x2 x3 x4 ¬x5.",
    );
    section.net(
        "figure-5",
        "Reconstruction of Figure 5: the PCP-net of Examples 3 and 4.",
        Model::PcpNet(found.figure_5),
    )?;

    let (fit, bounds) = (&found.least_squares, found.query.found.paper);
    let number = |value: f64| format!("{value:.4}");
    let rows = [
        (
            "1",
            "Probability of the induced net",
            number(found.induced),
            "(1 − 0.8) · (1 − 0.7) · 0.4",
        ),
        (
            "2",
            "PR: the three rows",
            first_value_chances(&found.proportion),
            "",
        ),
        (
            "2",
            "PR: sum of squared errors",
            number(found.proportion_objective),
            "",
        ),
        ("2", "LS: the three rows", first_value_chances(&fit.net), ""),
        (
            "2",
            "LS: sum of squared errors",
            number(fit.objective),
            "above 0",
        ),
        ("3", "Lower bound", number(bounds.lower), "0.108"),
        ("4", "Upper bound", number(bounds.upper), "0.12"),
        (
            "3 and 4",
            "Exact probability in the reconstruction",
            number(found.query.truth),
            "",
        ),
    ];
    let rows = rows
        .map(|(example, what, ours, paper)| vec![example.into(), what.into(), ours, paper.into()]);
    section.list("examples", &["Example", "Quantity", "cpnet", "Paper"], rows);

    let mut equal = |text, ours: f64, paper: f64| {
        section.claim(
            text,
            Verdict::of((ours - paper).abs() < TOLERANCE),
            number(ours),
        )
    };
    equal(
        "Example 1: an induced net's probability is the product over its rows",
        found.induced,
        (1.0 - 0.8) * (1.0 - 0.7) * 0.4,
    );
    equal("Example 3: the lower bound is 0.108", bounds.lower, 0.108);
    equal("Example 4: the upper bound is 0.12", bounds.upper, 0.12);
    section.claim(
        "Example 2: no PCP-net gives the three nets their frequencies",
        Verdict::of(fit.lower_bound > TOLERANCE),
        format!(
            "The squared errors are proven to add up to at least {:.3}",
            (fit.lower_bound * 1e3).floor() / 1e3
        ),
    );
    Ok(())
}

/// P(x ≻ ¬x) for X1, and for X2 under x1 and under ¬x1.
fn first_value_chances(net: &PcpNet) -> String {
    let chance = |(var, x1): (usize, usize)| {
        let row = net.tables()[var]
            .at(&Outcome::from_indices([x1, 0]))
            .top(Value::new(0));
        format!("{:.3}", row.to_f64())
    };
    [(0, 0), (1, 0), (1, 1)].map(chance).join(", ")
}

pub(super) fn observation_1(_: &Runner, section: &mut Section) -> Result<(), Error> {
    let witnesses = measure::observation_1()?;
    section.text(
        "The paper gives no profiles, so these are ours. X2 depends on X1. \
         Each net is written as its number of agents and the values that it prefers: for X1, for X2 under x1, and for X2 under ¬x1.",
    );
    let row = |(Witness { profile, decisions }, name): (&Witness, &str)| {
        let nets = Vec::from_iter(
            profile
                .agents()
                .map(|agent| preferred_values(profile, agent)),
        );
        let mut row = vec![name.to_owned(), nets.join("; ")];
        row.extend(decisions.iter().map(|decision| {
            Vec::from_iter(
                decision
                    .winners
                    .iter()
                    .map(|winner| values(profile.variables(), winner)),
            )
            .join(" or ")
        }));
        row
    };
    let headings = ["Profile", "Nets", "PR_O", "PR_I", "LS_O", "LS_I"];
    section.list(
        "observation-1",
        &headings,
        witnesses.iter().zip(["A", "B", "C"]).map(row),
    );

    let claims: [(&str, &[usize], &[usize], &str); 3] = [
        (
            "Both PR rules can differ from both LS rules",
            &[0, 1],
            &[2, 3],
            "A",
        ),
        ("PR_O can differ from PR_I", &[0], &[1], "B"),
        ("LS_O can differ from LS_I", &[2], &[3], "C"),
    ];
    for ((text, these, those, name), witness) in claims.into_iter().zip(&witnesses) {
        let winners = |rules: &[usize]| {
            Vec::from_iter(
                rules
                    .iter()
                    .flat_map(|&rule| &witness.decisions[rule].winners),
            )
        };
        let apart = winners(these)
            .iter()
            .all(|winner| !winners(those).contains(winner));
        section.claim(
            text,
            Verdict::of(apart),
            format!("Profile {name}, however ties are broken"),
        );
    }
    Ok(())
}

fn preferred_values(profile: &Profile, agent: Agent) -> String {
    let variables = profile.variables();
    let tops = variables.vars().flat_map(|var| {
        let tops = profile
            .table(agent, var)
            .rows()
            .iter()
            .flat_map(|order| order.tops().iter());
        tops.map(move |value| variables.value_name(var, value))
    });
    format!(
        "{} × ({})",
        profile.weight(agent),
        Vec::from_iter(tops).join(", ")
    )
}

fn values(variables: &Variables, outcome: &Outcome) -> String {
    Vec::from_iter(
        outcome
            .iter()
            .map(|(var, value)| variables.value_name(var, value)),
    )
    .join(" ")
}
