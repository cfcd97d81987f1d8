//! The part of the report on what depends on what: the issues in the order in which they are
//! decided, one on a line, with arcs beside them. Unlike a laid-out graph, that fits a phone and
//! stays readable with many issues.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cpnet_core::prose::{list, percent};
use cpnet_core::{Fraction, Var};
use maud::{Markup, html};

use crate::Election;

/// The most issues that are listed, and how many more arcs than those can still be followed.
const ISSUES: usize = 200;
const SPARE_ARCS: usize = 6;

/// The height of a line and the width of the arcs, in pixels.
const LINE: usize = 52;
const WIDTH: usize = 110;

/// The parents that are named on an issue's line.
const NAMED: usize = 3;

struct Edge {
    parent: Var,
    child: Var,
    share: Fraction,
}

/// An anonymous page leaves out what only one member says, and the shares.
pub(super) fn section(election: &Election, anonymous: bool) -> Markup {
    let (variables, agenda) = (election.variables(), election.block_agenda());
    let mut edges = edges(election, if anonymous { 2 } else { 1 });
    edges.sort_by_cached_key(|edge| Reverse(edge.share.clone()));
    let mut is_linked = vec![false; variables.len()];
    for edge in &edges {
        (
            is_linked[edge.parent.index()],
            is_linked[edge.child.index()],
        ) = (true, true);
    }
    (election.groups().iter().flatten()).for_each(|var| is_linked[var.index()] = true);
    let linked: Vec<Var> = (agenda.order.iter().copied())
        .filter(|var| is_linked[var.index()])
        .collect();
    let shown = &linked[..linked.len().min(ISSUES)];
    let middle = |var: Var| {
        shown
            .iter()
            .position(|&other| other == var)
            .map(|line| line * LINE + LINE / 2)
    };
    let arcs =
        (edges.iter()).filter_map(|edge| Some((middle(edge.parent)?, middle(edge.child)?, edge)));
    let arcs: Vec<_> = arcs.take(shown.len() + SPARE_ARCS).collect();
    let longest = arcs
        .iter()
        .map(|(from, to, _)| from.abs_diff(*to))
        .max()
        .unwrap_or(1);
    let arc = |&(from, to, edge): &(usize, usize, &Edge)| {
        let reach = (WIDTH as f64 - 14.0)
            * (from.abs_diff(to) as f64 / longest.max(4 * LINE) as f64).sqrt();
        let (x, control) = (WIDTH - 8, (WIDTH - 8) as f64 - reach * 4.0 / 3.0);
        // Arcs leave below a line's middle and arrive above it, so that heads and tails stay apart.
        let (from, to) = (from + 5, to - 5);
        let share = if anonymous { 0.3 } else { edge.share.to_f64() };
        html! {
            path d=(format!("M{WIDTH} {from}H{x}C{control:.0} {from} {control:.0} {to} {x} {to}"))
                stroke-width=(format!("{:.1}", 1.0 + 3.0 * share)) opacity=(format!("{:.2}", 0.45 + 0.5 * share)) {}
            path.head d=(format!("M{x} {}l8 4l-8 4z", to - 4)) {}
        }
    };
    let parents = |var: Var| {
        let name = |edge: &Edge| match variables.name(edge.parent) {
            name if anonymous => name.to_owned(),
            name => format!("{name} ({})", percent(&edge.share)),
        };
        let mut own = edges.iter().filter(|edge| edge.child == var);
        let mut names: Vec<String> = own.by_ref().take(NAMED).map(name).collect();
        names.extend(
            Some(own.count())
                .filter(|&more| more > 0)
                .map(|more| format!("{more} more")),
        );
        (!names.is_empty()).then(|| format!("depends on {}", list(names)))
    };
    html! {
        @if !edges.is_empty() { section {
            h2 { "What depends on what" }
            p.quiet {
                "An arrow leads from an issue to one whose choice depends on it"
                @if anonymous { ", for at least two voters." } @else { ", for the share of the weight in brackets." }
                " Issues are decided from the top, and those that share a shaded box are decided together."
                @if arcs.len() < edges.len() { " Only the " (arcs.len()) " heaviest of " (edges.len()) " arrows are drawn." }
                @if shown.len() < linked.len() { " Only the first " (ISSUES) " issues are shown." }
            }
            div.graph style=(format!("--line-height:{LINE}px")) {
                svg width=(WIDTH) height=(shown.len() * LINE) aria-hidden="true" { @for drawn in &arcs { (arc(drawn)) } }
                div { @for block in shown.chunk_by(|&a, &b| agenda.block_of(a) == agenda.block_of(b)) {
                    ul.together[block.len() > 1] { @for &var in block {
                        @let parents = parents(var);
                        li title=[parents.as_ref()] { b { (variables.name(var)) } small { (parents.unwrap_or_default()) } }
                    } }
                } }
            }
        } }
    }
}

/// The dependences that at least so many voters have.
fn edges(election: &Election, fewest: usize) -> Vec<Edge> {
    let profile = election.profile;
    let mut edges = Vec::new();
    for child in election
        .variables()
        .vars()
        .filter(|&var| election.is_open(var))
    {
        let mut holders = vec![(0, Fraction::ZERO); profile.tables(child).len()];
        for agent in election.voters() {
            let (count, weight) = &mut holders[profile.table_id(agent, child).index()];
            *count += 1;
            *weight += profile.weight(agent);
        }
        let mut parents = BTreeMap::<Var, (usize, Fraction)>::new();
        for (table, (count, weight)) in profile.tables(child).zip(holders) {
            for &parent in election.effective(child, table).parents().iter() {
                let sum = parents.entry(parent).or_default();
                *sum = (sum.0 + count, &sum.1 + &weight);
            }
        }
        let held = parents
            .into_iter()
            .filter(|(_, (count, _))| *count >= fewest);
        edges.extend(held.map(|(parent, (_, weight))| Edge {
            parent,
            child,
            share: weight / profile.total_weight(),
        }));
    }
    edges
}
