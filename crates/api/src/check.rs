//! `check`: what a sound model holds, and what in it may not be meant.

use std::fmt;

use cpnet_core::{Assignment, Cpt, Table, Var, Variables};
use cpnet_dominance::{Consistency, inconsistent_agent, pcp};
use cpnet_formats::Model as Preferences;
use serde::{Deserialize, Serialize};

use crate::{Feasibility, Limits, Model, Response, Result, Summary};

/// The most remarks that are listed. One more shows that there are others.
const MOST_REMARKS: usize = 100;

/// The options of [`Model::check`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckRequest {
    /// What the search for an improving cycle may use
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub limits: Limits,
}

/// What [`Model::check`] finds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// What the model is.
    #[serde(flatten)]
    pub summary: Summary,
    /// Whether its graph has no cycle. For a profile, whether it is O-legal.
    pub acyclic: bool,
    /// Whether every row is a total order.
    pub complete: bool,
    /// Whether no outcome can be improved into itself: in each agent's net, or in every net that a
    /// PCP-net can induce. It is `None` when the budget ran out.
    pub consistent: Option<bool>,
    /// The number of edges.
    pub edges: usize,
    /// The most parents of a variable.
    pub max_parents: usize,
    /// Outcomes that each improve on the one before, with the first again at the end.
    pub improving_cycle: Option<Vec<Assignment>>,
    /// Gaps in rows, and parents that change nothing.
    pub remarks: Vec<String>,
    /// The agent whose net has the improving cycle.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// A cycle of the graph, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycle: Option<String>,
    /// What its constraints allow, if it has any.
    #[serde(flatten)]
    pub feasibility: Option<Feasibility>,
    /// Why consistency is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Model {
    /// Says what the model holds, whether it is consistent, and what in it may not be meant.
    /// Constraints that allow nothing are an error.
    pub fn check(&self, request: &CheckRequest) -> Result<Findings> {
        self.refuse_doubts()?;
        let (preferences, budget) = (self.preferences(), request.limits.budget()?);
        let feasibility = self.feasibility(budget)?;
        let (complete, agent, consistency) = match preferences {
            Preferences::CpNet(net) => {
                let consistency = self.solver(budget).map(|solver| solver.consistency());
                (net.is_complete(), None, consistency)
            }
            Preferences::PcpNet(net) => (true, None, Some(pcp::consistency(net, budget))),
            Preferences::Profile(profile) => {
                let (agent, found) = inconsistent_agent(profile, budget).unzip();
                (
                    profile.is_complete(),
                    agent.map(|agent| profile.name(agent)),
                    found,
                )
            }
        };
        let (cycle, reason) = match consistency {
            Some(Consistency::Inconsistent(cycle)) => (Some(cycle), None),
            Some(Consistency::Unknown(cause)) => (None, Some(cause.to_string())),
            _ => (None, None),
        };
        let (variables, graph) = (self.variables(), preferences.graph());
        request.limits.unless_cancelled(Findings {
            summary: self.summary(),
            acyclic: graph.is_acyclic(),
            complete,
            consistent: reason.is_none().then_some(cycle.is_none()),
            edges: graph.edge_count(),
            max_parents: graph.max_parents(),
            remarks: remarks(preferences).take(MOST_REMARKS + 1).collect(),
            agent: agent.filter(|_| cycle.is_some()).map(str::to_owned),
            improving_cycle: cycle
                .map(|cycle| cycle.outcomes().map(|at| variables.named(&at)).collect()),
            cycle: graph.order().err().map(|cycle| cycle.to_string()),
            feasibility,
            reason,
        })
    }
}

impl Response for Findings {
    fn is_proven(&self) -> bool {
        self.consistent.is_some() && (self.feasibility.iter()).all(|own| own.impossible.is_some())
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "This is {}.\nacyclic:    ", self.summary)?;
        match (&self.cycle, self.summary.agents) {
            (Some(cycle), _) => write!(f, "no, {cycle}"),
            (None, Some(_)) => f.write_str("yes, the agents share an order of the variables"),
            (None, None) => f.write_str("yes"),
        }?;
        let complete = if self.complete { "yes" } else { "no" };
        write!(f, "\ncomplete:   {complete}\nconsistent: ")?;
        let whose = match &self.agent {
            Some(agent) => format!("for `{agent}` "),
            None if self.summary.kind == "pcp-net" => "in a net that it can induce ".to_owned(),
            None => String::new(),
        };
        match (&self.improving_cycle, &self.reason) {
            (Some(_), _) => write!(f, "no, {whose}each of these improves on the one before"),
            (_, Some(cause)) => write!(f, "unknown, {cause}"),
            _ => f.write_str("yes"),
        }?;
        (self.improving_cycle.iter().flatten())
            .try_for_each(|outcome| write!(f, "\n  {outcome}"))?;
        (self.feasibility.iter()).try_for_each(|feasibility| write!(f, "\n{feasibility}"))?;
        let more = (self.remarks.len() > MOST_REMARKS).then_some("and more");
        let remarks = self.remarks.iter().take(MOST_REMARKS).map(String::as_str);
        (remarks.chain(more)).try_for_each(|remark| write!(f, "\n- {remark}"))
    }
}

/// What is allowed but may not be meant: gaps in rows, and parents that change nothing.
fn remarks(model: &Preferences) -> Box<dyn Iterator<Item = String> + '_> {
    let variables = model.variables();
    let vars = variables.vars();
    match model {
        Preferences::CpNet(net) => {
            Box::new(vars.flat_map(move |var| on_table(variables, var, net.table(var))))
        }
        Preferences::PcpNet(net) => Box::new(vars.flat_map(move |var| {
            net.table(var)
                .as_dense()
                .into_iter()
                .flat_map(move |table| idle_parents(variables, var, table))
        })),
        Preferences::Profile(profile) => Box::new(profile.agents().flat_map(move |agent| {
            let remarks = vars
                .clone()
                .flat_map(move |var| on_table(variables, var, profile.table(agent, var)));
            remarks.map(move |remark| format!("{}: {remark}", profile.name(agent)))
        })),
    }
}

fn on_table<'a>(
    variables: &'a Variables,
    var: Var,
    table: &'a Cpt,
) -> impl Iterator<Item = String> + 'a {
    let gaps = table.incomplete_rows(variables.size(var)).map(move |row| {
        let (name, when) = (
            variables.name(var),
            variables.describe_when(table.parents().context(row)),
        );
        match &table[row] {
            order if order.is_empty() => format!("`{name}` has no preference{when}"),
            order => format!(
                "`{name}` is only partly ordered{when} ({})",
                variables.describe_order(var, order)
            ),
        }
    });
    gaps.chain(idle_parents(variables, var, table))
}

fn idle_parents<'a, R: PartialEq>(
    variables: &'a Variables,
    var: Var,
    table: &'a Table<R>,
) -> impl Iterator<Item = String> + 'a {
    let idle = table
        .parents()
        .iter()
        .filter(|&&parent| table.dependence_on(parent).is_none());
    idle.map(move |&parent| {
        format!(
            "`{}` changes nothing about `{}`",
            variables.name(parent),
            variables.name(var)
        )
    })
}
