//! The feasible outcomes, compiled for search.

use std::sync::Arc;

use cpnet_core::{Exhausted, Meter, Outcome, Value, ValueSet, Var};

use crate::encoding::{Facts, encode};
use crate::rule::all_hold;
use crate::sat::{Lit, Sat};
use crate::{Constraints, Rule, Walk};

/// The set of feasible outcomes. It learns as it is asked, so clone it for each thread.
///
/// A partial outcome, `given`, is a list of variables with their values. Calls are quickest when
/// their lists start alike. Every outcome that it returns has passed [`Rule::holds`], so a fault in
/// the search stops the program, and never gives an infeasible result.
///
/// # Panics
///
/// Its methods panic on a variable, value or outcome that does not fit the constraints.
#[derive(Clone)]
pub struct Feasible {
    constraints: Constraints,
    pub(crate) facts: Arc<Facts>,
    pub(crate) sat: Sat,
    is_narrowed: bool,
}

impl Feasible {
    /// Compiles the constraints, without any search.
    pub fn new(constraints: &Constraints) -> Self {
        let (sat, facts, _) = encode(constraints, false);
        Self {
            constraints: constraints.clone(),
            facts: facts.into(),
            sat,
            is_narrowed: false,
        }
    }

    /// The constraints.
    pub fn constraints(&self) -> &Constraints {
        &self.constraints
    }

    /// Whether some feasible outcome has the given values.
    pub fn can_complete(
        &mut self,
        given: &[(Var, Value)],
        meter: &mut Meter,
    ) -> Result<bool, Exhausted> {
        self.run(given.iter().copied(), true, meter)
    }

    /// A feasible outcome with the given values.
    pub fn completion(
        &mut self,
        given: &[(Var, Value)],
        meter: &mut Meter,
    ) -> Result<Option<Outcome>, Exhausted> {
        let found = self.can_complete(given, meter)?;
        found.then(|| self.checked(meter)).transpose()
    }

    /// Whether a whole outcome is feasible. Without hidden variables this takes no search.
    pub fn allows(&mut self, outcome: &Outcome, meter: &mut Meter) -> Result<bool, Exhausted> {
        let constraints = &self.constraints;
        if self.is_narrowed || constraints.all_variables().len() > outcome.values().len() {
            return self.run(outcome, true, meter);
        }
        meter.spend((outcome.values().len() + constraints.list().len()) as u64)?;
        let mut units = constraints.units.values();
        Ok(constraints.list().iter().all(|stated| match &stated.rule {
            Rule::Sum(sum) if let Some(units) = units.next() => {
                let costs = sum.costs.iter().zip(&units.costs);
                let counted = costs.filter(|(cost, _)| all_hold(&cost.when, outcome));
                (units.minimum..=units.limit).contains(&counted.map(|pair| pair.1).sum())
            }
            rule => rule.holds(outcome),
        }))
    }

    /// The values that a variable has in the feasible outcomes with the given values.
    pub fn values(
        &mut self,
        given: &[(Var, Value)],
        var: Var,
        meter: &mut Meter,
    ) -> Result<ValueSet, Exhausted> {
        let mut values = ValueSet::EMPTY;
        for value in Value::range(self.constraints.all_variables().size(var)) {
            if self.run(given.iter().copied().chain([(var, value)]), true, meter)? {
                values.insert(value);
            }
        }
        Ok(values)
    }

    /// The values of the model's variables that no feasible outcome has.
    pub fn impossible(&mut self, meter: &mut Meter) -> Result<Vec<(Var, Value)>, Exhausted> {
        let variables = self.constraints.variables().clone();
        let (mut met, mut impossible) = (vec![ValueSet::EMPTY; variables.len()], Vec::new());
        for var in variables.vars() {
            for value in Value::range(variables.size(var)) {
                if met[var.index()].contains(value) {
                    continue;
                }
                // A solution that has many values that are still in doubt saves asking for them.
                for other in variables.vars().skip(var.index() + 1) {
                    let wanted = self.facts.lits(other);
                    wanted
                        .for_each(|(v, lit)| self.sat.prefer(lit, !met[other.index()].contains(v)));
                }
                match self.completion(&[(var, value)], meter)? {
                    Some(found) => found.iter().for_each(|(x, v)| met[x.index()].insert(v)),
                    None => impossible.push((var, value)),
                }
            }
        }
        Ok(impossible)
    }

    /// The first feasible outcome with the given values, lexicographically along `order`: see
    /// [`Walk`].
    pub fn first(
        &mut self,
        given: &[(Var, Value)],
        order: &[Var],
        choose: impl FnMut(Var, &Outcome, &ValueSet) -> Value,
        meter: &mut Meter,
    ) -> Result<Option<Outcome>, Exhausted> {
        Walk::new(self, given, order).next(self, choose, meter)
    }

    /// The combinations of values that `vars` have in the feasible outcomes with the given values,
    /// ascending, or `None` if there are more than `cap`.
    pub fn combinations(
        &mut self,
        given: &[(Var, Value)],
        vars: &[Var],
        cap: usize,
        meter: &mut Meter,
    ) -> Result<Option<Vec<Vec<Value>>>, Exhausted> {
        let (mut walk, mut found) = (Walk::new(self, given, vars), Vec::new());
        let lowest = |_, _: &Outcome, open: &ValueSet| open.first().unwrap_or_default();
        while let Some(outcome) = walk.next(self, lowest, meter)? {
            if found.len() == cap {
                return Ok(None);
            }
            found.push(vars.iter().map(|&var| outcome[var]).collect());
            meter.hold(found.len() * (24 + size_of::<Value>() * vars.len()))?;
        }
        Ok(Some(found))
    }

    /// Draws the plain consequences of the given values, without search. False means that they
    /// cannot be completed; otherwise [`open_values`](Self::open_values) shows what is left.
    pub fn propagate(
        &mut self,
        given: &[(Var, Value)],
        meter: &mut Meter,
    ) -> Result<bool, Exhausted> {
        self.run(given.iter().copied(), false, meter)
    }

    /// The values that the last [`propagate`](Self::propagate) did not rule out.
    pub fn open_values(&self, var: Var) -> ValueSet {
        let lits = self.facts.lits(var);
        let open = lits.filter(|&(_, lit)| self.sat.value(lit) != Some(false));
        open.map(|(value, _)| value).collect()
    }

    /// Takes the outcomes with all of these values out of the set.
    pub fn exclude(&mut self, values: impl IntoIterator<Item = (Var, Value)>) {
        self.is_narrowed = true;
        (self.sat).add_clause(values.into_iter().map(|pair| !self.facts.lit(pair)));
    }

    /// Keeps only the outcomes with all of these values.
    pub fn require(&mut self, values: impl IntoIterator<Item = (Var, Value)>) {
        for pair in values {
            self.is_narrowed = true;
            self.sat.add_clause([self.facts.lit(pair)]);
        }
    }

    /// Takes outcomes like `from` out of the set: only ones that agree with it on `context`, and
    /// that the changes from `from` to `to` turn into an outcome of `within`. If those changes are
    /// an improvement in that context, this is a dominance-breaking constraint (Chu and Stuckey,
    /// 2012).
    ///
    /// This set must be a clone of `within`, and nothing happens unless that has both outcomes.
    pub fn exclude_like(
        &mut self,
        within: &mut Self,
        [from, to]: [&Outcome; 2],
        context: impl IntoIterator<Item = Var>,
        meter: &mut Meter,
    ) -> Result<(), Exhausted> {
        if !within.run(from, true, meter)? {
            return Ok(());
        }
        let before = within.sat.model().to_vec();
        if within.run(to, true, meter)? {
            meter.spend((before.len() + self.constraints.list().len()) as u64)?;
            let mut pattern = within.sat.pattern(&before, within.sat.model());
            pattern.extend(context.into_iter().map(|x| self.facts.lit((x, from[x]))));
            self.is_narrowed = true;
            self.sat
                .add_clause(pattern.into_iter().map(|lit: Lit| !lit));
        }
        Ok(())
    }

    fn run(
        &mut self,
        given: impl IntoIterator<Item = (Var, Value)>,
        search: bool,
        meter: &mut Meter,
    ) -> Result<bool, Exhausted> {
        (self.sat).assume(given.into_iter().map(|pair| self.facts.lit(pair)));
        Ok(self.sat.run(search, meter)?.is_none())
    }

    /// The outcome of the last solution, once the constraints as stated have accepted it.
    pub(crate) fn checked(&self, meter: &mut Meter) -> Result<Outcome, Exhausted> {
        let (constraints, model) = (&self.constraints, self.sat.model());
        meter.spend((model.len() + constraints.list().len()) as u64)?;
        let vars = constraints.all_variables().vars();
        let whole: Outcome = vars.map(|var| self.facts.read(var, model)).collect();
        assert!(
            (constraints.list().iter()).all(|stated| stated.rule.holds(&whole)),
            "a search gives only feasible outcomes"
        );
        let visible = &whole.values()[..constraints.variables().len()];
        Ok(visible.iter().copied().collect())
    }
}

impl std::fmt::Debug for Feasible {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Feasible").field(&self.constraints).finish()
    }
}
