//! The part of the report on who gets what they wanted.

use std::cmp::Reverse;

use cpnet_core::prose::{amount, list};
use cpnet_core::{Agent, Fraction, Outcome, ValueSet, Var, name_key};
use maud::{Markup, html};

use super::html::bar;
use super::satisfaction::Satisfaction;
use crate::Election;

/// The most voters that are named. A larger group is summed up, and its heaviest are named.
pub(super) const NAMED: usize = 40;

const BANDS: [&str; 6] = [
    "on every issue",
    "on more than half",
    "on half",
    "on fewer than half",
    "on none",
    "said nothing",
];

pub(super) fn section(election: &Election, winner: &Outcome) -> Markup {
    let profile = election.profile;
    let mut agents: Vec<Agent> = profile.agents().collect();
    agents.sort_by_cached_key(|&agent| {
        (
            Reverse(profile.weight(agent)),
            name_key(profile.name(agent)),
        )
    });
    let table = html! {
        table.rows {
            thead { tr { th { "Voter" } th.number { "Weight" } th.number { "Gets" } th { "Would rather have" } } }
            tbody { @for &agent in agents.iter().take(NAMED) { (row(election, agent, winner)) } }
        }
    };
    html! {
        section {
            h2 { "Who gets what they wanted" }
            p.quiet { "On how many issues each voter gets a first choice, given how the other issues went. Issues on which they said nothing are left out." }
            @if agents.len() > NAMED {
                (bands(election, winner))
                details { summary { "The " (NAMED) " voters with the most weight, of " (agents.len()) } (table) }
            } @else {
                (table)
            }
        }
    }
}

fn row(election: &Election, agent: Agent, winner: &Outcome) -> Markup {
    let (profile, fares) = (election.profile, election.satisfaction(agent, winner));
    let wanted = |&(var, ref tops): &(Var, ValueSet)| {
        let values: Vec<&str> = tops
            .iter()
            .map(|value| profile.variables().value_name(var, value))
            .collect();
        format!("{}={}", profile.variables().name(var), values.join(" or "))
    };
    html! {
        tr {
            th scope="row" { (profile.name(agent)) }
            td.number { (amount(profile.weight(agent))) }
            td.number { (fares.met) " of " (fares.spoken()) }
            td { @if fares.unmet.is_empty() { "–" } @else { (list(fares.unmet.iter().map(wanted))) } }
        }
    }
}

fn bands(election: &Election, winner: &Outcome) -> Markup {
    let mut weights = BANDS.map(|_| Fraction::ZERO);
    for agent in election.voters() {
        weights[band(&election.satisfaction(agent, winner))] += election.profile.weight(agent);
    }
    html! {
        article {
            h3 { "The weight that gets its first choice" }
            table.bars { @for (name, weight) in BANDS.iter().zip(weights) { tr {
                th scope="row" { (name) }
                (bar(&(weight / election.profile.total_weight())))
            } } }
        }
    }
}

/// A position in [`BANDS`].
fn band(fares: &Satisfaction) -> usize {
    match (fares.met, fares.unmet.len()) {
        (0, 0) => 5,
        (_, 0) => 0,
        (0, _) => 4,
        (met, unmet) => 1 + usize::from(met <= unmet) + usize::from(met < unmet),
    }
}
