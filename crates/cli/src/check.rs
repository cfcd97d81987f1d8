use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use cpnet_core::{Budget, Cpt, Table, Var, Variables};
use cpnet_dominance::{Consistency, ImprovingCycle, Solver, inconsistent_agent};
use cpnet_formats::Model;
use serde_json::json;

use crate::input;
use crate::options::Limits;
use crate::output::{Named, Output, Status, spinner};

/// The most remarks that are listed.
const MOST_REMARKS: usize = 100;

/// List everything that is wrong with a file, or say what it holds
#[derive(clap::Args)]
#[command(after_help = "Example: cpnet check testdata/retreat.csv")]
pub struct Args {
    /// A model; or several nets, or a folder of them, as a profile
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

impl Args {
    pub fn run(self, out: &mut Output) -> Result<Status> {
        let model = input::load(&self.files)?.model;
        let waiting = spinner("checking");
        let (consistency, whose) = consistency(&model, self.limits.budget());
        let remarks: Vec<String> = remarks(&model).take(MOST_REMARKS + 1).collect();
        drop(waiting);
        let (variables, graph) = (model.variables(), model.graph());
        let complete = match &model {
            Model::CpNet(net) => net.is_complete(),
            Model::PcpNet(_) => true,
            Model::Profile(profile) => profile.is_complete(),
        };
        let (consistent, cycle) = match &consistency {
            Some(Consistency::Consistent) => (Some(true), None),
            Some(Consistency::Inconsistent(cycle)) => (Some(false), Some(cycle)),
            _ => (None, None),
        };
        if out.json {
            let outcomes = cycle.map(outcomes_on).unwrap_or_default();
            let outcomes: Vec<_> = outcomes
                .iter()
                .map(|outcome| Named(variables, outcome))
                .collect();
            out.object(&json!({
                "kind": model.kind(),
                "variables": variables.len(),
                "acyclic": graph.is_acyclic(),
                "complete": complete,
                "consistent": consistent,
                "edges": graph.edge_count(),
                "max_parents": graph.max_parents(),
                "improving_cycle": cycle.map(|_| outcomes),
                "remarks": remarks,
            }))?;
            return Ok(Status::open_if(consistent.is_none()));
        }

        writeln!(out, "This is {}.", input::describe(&model))?;
        match (graph.order(), &model) {
            (Ok(_), Model::Profile(_)) => writeln!(
                out,
                "acyclic:    yes, the agents share an order of the variables"
            )?,
            (Ok(_), _) => writeln!(out, "acyclic:    yes")?,
            (Err(cycle), _) => writeln!(out, "acyclic:    no, {cycle}")?,
        }
        writeln!(out, "complete:   {}", if complete { "yes" } else { "no" })?;
        match &consistency {
            Some(Consistency::Consistent) => writeln!(out, "consistent: yes")?,
            Some(Consistency::Unknown(cause)) => writeln!(out, "consistent: unknown, {cause}")?,
            None => writeln!(
                out,
                "consistent: unknown, only the most probable induced net is checked"
            )?,
            Some(Consistency::Inconsistent(cycle)) => {
                writeln!(
                    out,
                    "consistent: no, {whose}each of these improves on the one before"
                )?;
                for outcome in outcomes_on(cycle) {
                    writeln!(out, "  {}", variables.describe(&outcome))?;
                }
            }
        }
        for (count, remark) in remarks.iter().enumerate() {
            writeln!(
                out,
                "- {}",
                if count < MOST_REMARKS {
                    remark
                } else {
                    "and more"
                }
            )?;
        }
        Ok(Status::open_if(consistent.is_none()))
    }
}

/// The model's consistency where it can be decided, with words for whose net is at fault.
fn consistency(model: &Model, budget: Budget) -> (Option<Consistency>, String) {
    let of = |net| Solver::new(net).with_budget(budget).consistency();
    match model {
        _ if model.graph().is_acyclic() => (Some(Consistency::Consistent), String::new()),
        Model::CpNet(net) => (Some(of(net)), String::new()),
        Model::PcpNet(net) => {
            let likeliest = net.most_probable_net().ok();
            let found = likeliest
                .as_ref()
                .map(of)
                .filter(|found| !matches!(found, Consistency::Consistent));
            (found, "in the most probable induced net ".to_owned())
        }
        Model::Profile(profile) => match inconsistent_agent(profile, budget) {
            Some((agent, found)) => (Some(found), format!("for `{}` ", profile.name(agent))),
            None => (Some(Consistency::Consistent), String::new()),
        },
    }
}

/// The outcomes along a cycle, with the first again at the end.
fn outcomes_on(cycle: &ImprovingCycle) -> Vec<cpnet_core::Outcome> {
    let mut outcomes = vec![cycle.outcome.clone()];
    for flip in &cycle.flips {
        outcomes.push(outcomes[outcomes.len() - 1].with(flip.var, flip.to));
    }
    outcomes
}

/// What is allowed but may not be meant: gaps in rows, and parents that change nothing.
fn remarks(model: &Model) -> Box<dyn Iterator<Item = String> + '_> {
    let variables = model.variables();
    let vars = variables.vars();
    match model {
        Model::CpNet(net) => {
            Box::new(vars.flat_map(move |var| on_table(variables, var, net.table(var))))
        }
        Model::PcpNet(net) => Box::new(vars.flat_map(move |var| {
            net.table(var)
                .as_dense()
                .into_iter()
                .flat_map(move |table| idle_parents(variables, var, table))
        })),
        Model::Profile(profile) => Box::new(profile.agents().flat_map(move |agent| {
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
