//! Pairs that trade one variable off against another.
//!
//! Counting such a pair for each variable would credit one variable with what another did: if dear
//! things are mostly better made, dear would seem to be liked. So the pairs are first explained by
//! a utility, and the tables are read from that.

mod basis;
mod interactions;
mod model;
mod priors;
mod reversal;

use cpnet_core::{CpNet, Cpt, Order, Table, Var, Variables};
use itertools::{Itertools, izip};
use rayon::prelude::*;

use self::basis::Basis;
use self::interactions::Interactions;
use self::model::Model;
use super::columns::Columns;
use super::designs::Design;
use super::shape::{Numbers, Shape};
use crate::family::{ParentSet, assemble, has_room_for, numbering};
use crate::structure::OrderSearch;
use crate::utility::{Local, Term, order_by};
use crate::work::Work;

/// A utility for each agent.
pub(super) struct Utilities<'a> {
    variables: &'a Variables,
    numbers: &'a [Option<Numbers>],
    /// That of all agents together, if there are several.
    group: Option<Utility>,
    pub agents: Vec<Utility>,
}

pub(super) struct Utility {
    pub terms: Vec<Term>,
    /// For each variable, those with which its preference reverses.
    parents: Vec<ParentSet>,
    /// For each value of each variable, how precisely the answers give its worth.
    precisions: Vec<Vec<f64>>,
}

impl<'a> Utilities<'a> {
    /// `all` holds the designs of all agents together.
    pub fn fit(
        variables: &'a Variables,
        numbers: &'a [Option<Numbers>],
        all: &[Design],
        agents: &[Vec<Design>],
        max_parents: usize,
        work: &Work,
    ) -> Self {
        work.expect(2 + agents.len());
        let mut group = Model::new(all, Columns::of_sides(variables, all));
        let basis = Basis::new(variables, numbers, &group.sides);
        let mains = basis
            .mains
            .iter()
            .map(|(factor, role, _)| group.feature(vec![factor.clone()], *role));
        group.features = mains.collect();
        priors::fit_scales(&mut group, work);
        work.advance();
        let search = |models| Interactions {
            factors: &basis.factors,
            max_parents,
            models,
            work,
        };
        search(if agents.len() > 1 { 2 } else { 1 }).add_to(&mut group);
        work.advance();
        let read = |model: &Model| {
            work.advance();
            Utility::new(variables, &basis, model)
        };
        if agents.len() < 2 {
            return Self {
                variables,
                numbers,
                group: None,
                agents: vec![read(&group)],
            };
        }
        let own_model = |designs| {
            let mut model = Model::new(designs, Columns::of_sides(variables, designs));
            let features = group
                .features
                .iter()
                .map(|shared| model.feature(shared.term.factors.clone(), shared.role));
            model.features = features.collect();
            model
        };
        let mut models: Vec<Model> = agents
            .par_iter()
            .map(Vec::as_slice)
            .map(own_model)
            .collect();
        priors::fit_agents(&group, &mut models, work);
        let finish = |mut model: Model| {
            search(2 * agents.len()).add_to(&mut model);
            read(&model)
        };
        let agents = models.into_par_iter().map(finish).collect();
        Self {
            variables,
            numbers,
            group: Some(Utility::new(variables, &basis, &group)),
            agents,
        }
    }

    /// The nets, which share an order of the variables.
    pub fn nets(&self, max_parents: usize, work: &Work) -> Vec<CpNet> {
        let variables = self.variables;
        let locals = self
            .agents
            .iter()
            .map(|agent| Local::of_each(variables, &agent.terms))
            .collect_vec();
        let of_var = |var: Var| {
            let of_agent = |(agent, locals): (&Utility, &Vec<Local>)| {
                let shared = self
                    .group
                    .iter()
                    .flat_map(|group| &group.parents[var.index()]);
                let own = &agent.parents[var.index()];
                let both: ParentSet = shared.chain(own).copied().sorted().dedup().collect();
                let fits = has_room_for(variables, var, &both);
                locals[var.index()].candidates(if fits { &both } else { own }, max_parents)
            };
            izip!(&self.agents, &locals).map(of_agent).collect_vec()
        };
        let lists = variables.vars().map(of_var).collect_vec();
        let search = OrderSearch::new(&lists, work);
        let order = search.best_order(search.affordable_restarts());
        let group = self.group.as_ref().map(|group| {
            let tables = Local::of_each(variables, &group.terms).into_iter();
            tables
                .map(|local| self.table(group, &local, &group.parents[local.var.index()], None))
                .collect_vec()
        });
        let net = |(at, locals): (usize, &Vec<Local>)| {
            let table = |local: &Local| {
                let parents = &lists[local.var.index()][at]
                    .best(order.before(local.var))
                    .parents;
                let shared = group.as_ref().map(|tables| &tables[local.var.index()]);
                self.table(&self.agents[at], local, parents, shared)
            };
            assemble(variables, locals.iter().map(table))
        };
        locals.par_iter().enumerate().map(net).collect()
    }

    /// Numbers get the simplest shape that the answers do not refute. What the group's table shows
    /// to be needed takes no further evidence from an agent.
    fn table(
        &self,
        utility: &Utility,
        local: &Local,
        parents: &[Var],
        shared: Option<&Cpt>,
    ) -> Cpt {
        let at = local.var.index();
        let (known, parents) = (
            &self.group.as_ref().unwrap_or(utility).precisions[at],
            numbering(self.variables, local.var, parents),
        );
        let weights = izip!(&utility.precisions[at], known)
            .map(|(own, known)| (own + 1e-6 * known) / parents.row_count() as f64)
            .collect_vec();
        let seen = weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
        let shaped = |numbers: &Numbers, scores: &[f64]| {
            let shapes = shared
                .into_iter()
                .flat_map(Table::rows)
                .map(|order| numbers.shape(order))
                .collect_vec();
            let [monotone, peaked] = numbers.fit(scores, &weights)?;
            // A misfit is about chi-square, and a peak must also pay for naming its place.
            let is_free =
                shapes.contains(&None) || peaked.misfit > seen - 2.0 + 2.0 * (2.0 * seen).sqrt();
            let has_peak = shapes
                .iter()
                .any(|shape| matches!(shape, Some(Shape::Best(_))))
                || monotone.misfit - peaked.misfit > 1.0 + 2.0 * seen.ln();
            (!is_free).then_some(if has_peak { peaked } else { monotone }.order)
        };
        let order = |row| -> Order {
            let scores = local.scores(&parents.context(row).collect_vec());
            let shaped = self.numbers[at]
                .as_ref()
                .and_then(|numbers| shaped(numbers, &scores));
            shaped.unwrap_or_else(|| {
                order_by(
                    izip!(scores, &weights).map(|(score, &weight)| (weight > 0.0).then_some(score)),
                )
            })
        };
        Table::from_fn(parents.clone(), order).without_idle_parents()
    }
}

impl Utility {
    fn new(variables: &Variables, basis: &Basis, model: &Model) -> Self {
        let terms = model
            .features
            .iter()
            .map(|feature| feature.term.clone())
            .collect_vec();
        let mut features = vec![Vec::new(); variables.len()];
        for (at, term) in terms.iter().enumerate() {
            term.vars().for_each(|var| features[var.index()].push(at));
        }
        let locals = Local::of_each(variables, &terms);
        let parents = izip!(&locals, &features)
            .map(|(local, features)| reversal::parents(model, local, features))
            .collect();
        let mut precisions = variables
            .vars()
            .map(|var| vec![0.0; variables.size(var)])
            .collect_vec();
        for ((factor, _, value), feature) in izip!(&basis.mains, &model.features) {
            let precision = feature.derivatives(&model.slopes, &model.curvatures).1;
            match (&mut precisions[factor.var.index()][..], value) {
                (both @ [_, _], _) => both.fill(precision),
                (all, Some(value)) => all[value.index()] = precision,
                _ => {}
            }
        }
        Self {
            terms,
            parents,
            precisions,
        }
    }
}
