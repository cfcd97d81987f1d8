//! A profile made ready for voting.

use std::sync::OnceLock;

use cpnet_aggregate::LeastSquares;
use cpnet_constraints::Constraints;
use cpnet_core::{
    Agent, Assignment, Budget, Cpt, Fraction, Given, Graph, Outcome, Profile, ValueSet, Var,
    Variables,
};
use pcpnet::PcpNet;

use crate::agenda::Agenda;
use crate::constrained::Constrained;
use crate::{Decision, Error, MAX_COMBINATIONS, Rule, Ties};

/// A profile put to the vote. Agents without weight play no part.
///
/// The aggregates are made when a rule first needs them, and kept for the other rules.
#[derive(Debug)]
pub struct Election<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) given: Given,
    pub(crate) budget: Budget,
    pub(crate) constrained: Option<Constrained>,
    pub(crate) ties: Ties,
    pub(crate) most_combinations: usize,
    pub(crate) agenda: Agenda,
    /// For each variable, its distinct tables with the weight behind each.
    tables: Vec<Vec<(&'a Cpt, Fraction)>>,
    pub(crate) graph: Graph,
    /// What the rows really depend on, and the same with importance and constraints.
    pub(crate) effective: OnceLock<(Graph, Agenda)>,
    pub(crate) blocks: OnceLock<(Graph, Agenda)>,
    pub(crate) effective_profile: OnceLock<Profile>,
    pub(crate) proportion: OnceLock<Result<PcpNet, cpnet_aggregate::Error>>,
    pub(crate) least_squares: OnceLock<Result<LeastSquares, cpnet_aggregate::Error>>,
}

impl<'a> Election<'a> {
    /// The election in which every issue is open, with the default [`Budget`] for each rule.
    pub fn new(profile: &'a Profile) -> Self {
        let variables = profile.variables();
        let tables: Vec<_> = variables
            .vars()
            .map(|var| profile.weighted_tables(var))
            .collect();
        let graph = Graph::new(variables, |var| {
            tables[var.index()]
                .iter()
                .flat_map(|(table, _)| table.parents().iter().copied())
        });
        Self {
            profile,
            given: Given::none(),
            budget: Budget::default(),
            constrained: None,
            ties: Ties::default(),
            most_combinations: MAX_COMBINATIONS,
            agenda: Agenda::new(variables, &graph, &Given::none()),
            tables,
            graph,
            effective: OnceLock::new(),
            blocks: OnceLock::new(),
            effective_profile: OnceLock::new(),
            proportion: OnceLock::new(),
            least_squares: OnceLock::new(),
        }
    }

    /// The election in which these issues are already settled.
    pub fn with_given(mut self, given: Given) -> Result<Self, Error> {
        self.constrained
            .iter_mut()
            .for_each(|own| _ = own.witness.take());
        let variables = self.variables();
        variables.check_given(&given)?;
        Ok(Self {
            agenda: Agenda::new(variables, &self.graph, &given),
            given,
            effective: OnceLock::new(),
            blocks: OnceLock::new(),
            effective_profile: OnceLock::new(),
            least_squares: OnceLock::new(),
            ..self
        })
    }

    /// The election in which only the outcomes that meet these constraints can be had.
    pub fn with_constraints(self, constraints: Constraints) -> Result<Self, Error> {
        if constraints.variables() != self.variables() {
            return Err(cpnet_core::Error::Mismatch("the set of constraints".to_owned()).into());
        }
        Ok(Self {
            constrained: (!constraints.is_empty()).then(|| Constrained::new(constraints)),
            blocks: OnceLock::new(),
            ..self
        })
    }

    /// The same election, with every outcome to be had.
    pub fn without_constraints(&self) -> Self {
        let election = Self::new(self.profile).with_given(self.given.clone());
        Self {
            budget: self.budget,
            ties: self.ties,
            most_combinations: self.most_combinations,
            ..election.expect("these values were settled before")
        }
    }

    /// The election in which each search has this budget.
    pub fn with_budget(self, budget: Budget) -> Self {
        Self {
            budget,
            least_squares: OnceLock::new(),
            ..self
        }
    }

    /// The election in which [`Rule::Majority`] settles its ties in this way.
    pub fn with_ties(self, ties: Ties) -> Self {
        Self { ties, ..self }
    }

    /// The election in which [`Rule::Majority`] decides among candidates in any block of several
    /// issues with more combinations than this, which is at most [`MAX_COMBINATIONS`].
    pub fn with_most_combinations(self, most: usize) -> Self {
        Self {
            most_combinations: most.min(MAX_COMBINATIONS),
            ..self
        }
    }

    /// The profile.
    pub fn profile(&self) -> &'a Profile {
        self.profile
    }

    /// The issues that are already settled.
    pub fn given(&self) -> &Given {
        &self.given
    }

    /// The order of the issues: the topological order that takes the smallest name first. Where
    /// issues depend on each other in a cycle, they follow each other by name.
    pub fn order(&self) -> &[Var] {
        &self.agenda.order
    }

    /// [`Rule::Majority`], which applies to every profile.
    pub fn default_rule(&self) -> Rule {
        Rule::default()
    }

    /// Applies a rule. Under constraints, every winner is feasible, and has been checked.
    pub fn decide(&self, rule: Rule) -> Result<Decision, Error> {
        let witness = self.witness()?;
        let decision = match rule {
            Rule::Majority => Ok(self.majority(witness)),
            Rule::Plurality if self.constrained.is_some() => self.plurality_among_feasible(),
            Rule::Plurality => self.plurality(),
            Rule::LocalCondorcet => Ok(self.local_condorcet()),
            Rule::Sequential => self.sequential(),
            Rule::PrO => self.pr_o(),
            Rule::PrI => self.pr_i(),
            Rule::LsO | Rule::LsI => self.fitted(rule),
        }?;
        self.assert_feasible(&decision.winners);
        Ok(decision)
    }

    /// An order that suits every agent: that of the stated parents, or failing that, of those that
    /// change something.
    pub(crate) fn shared_order(&self, rule: Rule) -> Result<&[Var], Error> {
        let agenda = self.agenda_for(rule);
        (agenda.cycle.clone()).map_or(Ok(&agenda.order), |cycle| {
            Err(Error::NoSharedOrder { rule, cycle })
        })
    }

    /// The order in which a rule takes the issues.
    pub(crate) fn agenda_for(&self, rule: Rule) -> &Agenda {
        match rule {
            Rule::Majority => self.block_agenda(),
            Rule::Plurality | Rule::LocalCondorcet => &self.agenda,
            _ if self.agenda.cycle.is_some() => self.effective_agenda(),
            _ => &self.agenda,
        }
    }

    /// An outcome, with its issues in the order in which the rule takes them.
    pub(crate) fn named(&self, rule: Rule, outcome: &Outcome) -> Assignment {
        let order = &self.agenda_for(rule).order;
        (self.variables()).named(order.iter().map(|&var| (var, outcome[var])))
    }

    pub(crate) fn variables(&self) -> &'a Variables {
        self.profile.variables()
    }

    /// The agents that have weight.
    pub(crate) fn voters(&self) -> impl Iterator<Item = Agent> + Clone {
        self.profile
            .agents()
            .filter(|&agent| !self.profile.weight(agent).is_zero())
    }

    pub(crate) fn tables(&self, var: Var) -> &[(&'a Cpt, Fraction)] {
        &self.tables[var.index()]
    }

    pub(crate) fn is_open(&self, var: Var) -> bool {
        self.given.get(var).is_none()
    }

    /// The values that an issue may take.
    pub(crate) fn allowed(&self, var: Var) -> ValueSet {
        self.given
            .get(var)
            .map_or(ValueSet::full(self.variables().size(var)), ValueSet::single)
    }
}
