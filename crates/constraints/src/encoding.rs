//! Constraints as clauses and sums over Boolean variables. The values of the variables, hidden ones
//! included, settle all the others.

use std::hash::Hash;

use cpnet_core::{Condition, Value, ValueSet, Var, Variables};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::sat::{Lit, Sat};
use crate::units::Units;
use crate::{Constraints, Rule, Sum, Tuples};

type Map<K, V> = IndexMap<K, V, FxBuildHasher>;

/// The literals that say which value each variable has.
#[derive(Clone)]
pub(crate) struct Facts {
    /// Each variable's literal for its first value, and its size.
    domains: Vec<(Lit, usize)>,
}

impl Facts {
    fn new(variables: &Variables, sat: &mut Sat) -> Self {
        let domain = |var| match variables.size(var) {
            1 => (Lit::TRUE, 1),
            2 => (sat.boolean(true), 2),
            size => (sat.one_of(size), size),
        };
        let domains = variables.vars().map(domain).collect();
        Self { domains }
    }

    #[inline]
    pub fn lit(&self, (var, value): (Var, Value)) -> Lit {
        let (first, size) = self.domains[var.index()];
        assert!(value.index() < size, "a value does not fit its variable");
        match (size, value.index()) {
            (2, 1) => !first,
            (_, value) => first.after(value),
        }
    }

    pub fn lits(&self, var: Var) -> impl Iterator<Item = (Value, Lit)> + Clone {
        Value::range(self.domains[var.index()].1).map(move |value| (value, self.lit((var, value))))
    }

    /// The variable's value in a solution.
    pub fn read(&self, var: Var, model: &[bool]) -> Value {
        let held = self.lits(var).find(|(_, lit)| lit.holds_in(model));
        held.expect("a solution gives each variable a value").0
    }
}

/// The encoding, and for each constraint a literal under which it holds. Unless they are
/// `optional`, those are all true.
pub(crate) fn encode(constraints: &Constraints, optional: bool) -> (Sat, Facts, Vec<Lit>) {
    let mut sat = Sat::new();
    let mut encoder = Encoder {
        variables: constraints.all_variables(),
        facts: Facts::new(constraints.all_variables(), &mut sat),
        sat,
        sets: FxHashMap::default(),
        guard: Lit::TRUE,
    };
    let mut guards = Vec::new();
    for (at, constraint) in constraints.list().iter().enumerate() {
        if optional {
            encoder.guard = encoder.sat.boolean(false);
        }
        guards.push(encoder.guard);
        encoder.rule(&constraint.rule, constraints.units.get(&at));
    }
    (encoder.sat, encoder.facts, guards)
}

struct Encoder<'a> {
    variables: &'a Variables,
    sat: Sat,
    facts: Facts,
    sets: FxHashMap<(Var, ValueSet), Lit>,
    guard: Lit,
}

impl Encoder<'_> {
    fn rule(&mut self, rule: &Rule, units: Option<&Units>) {
        match rule {
            Rule::Forbid(tests) => {
                let lits = self.conditions(tests);
                self.require(lits.into_iter().map(|lit| !lit));
            }
            Rule::Require { when, then } => {
                let when = self.conditions(when);
                for lit in self.conditions(then) {
                    self.require(when.iter().map(|&lit| !lit).chain([lit]));
                }
            }
            Rule::Clause(tests) => {
                let lits = self.conditions(tests);
                self.require(lits);
            }
            Rule::Sum(sum) => self.sum(sum, units.expect("every sum has its units")),
            Rule::Among(tuples) => self.among(tuples),
            Rule::Except(tuples) => {
                for row in merged(tuples) {
                    let lits = self.cells(&tuples.vars, &row);
                    self.require(lits.into_iter().map(|lit| !lit));
                }
            }
        }
    }

    fn require(&mut self, any: impl IntoIterator<Item = Lit>) {
        self.sat.add_clause(any.into_iter().chain([!self.guard]));
    }

    fn conditions(&mut self, tests: &[Condition]) -> Vec<Lit> {
        let lit = |test: &Condition| match self.set(test.var(), test.named()) {
            lit if test.is_negated() => !lit,
            lit => lit,
        };
        tests.iter().map(lit).collect()
    }

    fn cells(&mut self, vars: &[Var], row: &[ValueSet]) -> Vec<Lit> {
        let cells = vars.iter().zip(row);
        (cells.map(|(&var, values)| self.set(var, values.clone()))).collect()
    }

    /// The literal that says that the variable has one of these values.
    fn set(&mut self, var: Var, values: ValueSet) -> Lit {
        let size = self.variables.size(var);
        let Some(first) = values.first() else {
            return !Lit::TRUE;
        };
        if 2 * values.len() > size {
            return !self.set(var, ValueSet::full(size) - values);
        } else if values.len() == 1 {
            return self.facts.lit((var, first));
        } else if let Some(&known) = self.sets.get(&(var, values.clone())) {
            return known;
        }
        let members = values.iter().map(|value| !self.facts.lit((var, value)));
        let set = !self.all(Vec::from_iter(members));
        // Implied, but it lets the set rule the other values out before one is chosen.
        for (_, other) in self.facts.lits(var).filter(|v| !values.contains(v.0)) {
            self.sat.add_clause([!set, !other]);
        }
        self.sets.insert((var, values), set);
        set
    }

    /// The literal that says that all of these hold.
    fn all(&mut self, mut lits: Vec<Lit>) -> Lit {
        lits.retain(|&lit| lit != Lit::TRUE);
        if lits.len() < 2 {
            return lits.pop().unwrap_or(Lit::TRUE);
        }
        let all = self.sat.boolean(false);
        for &lit in &lits {
            self.sat.add_clause([!all, lit]);
        }
        (self.sat).add_clause(lits.into_iter().map(|lit| !lit).chain([all]));
        all
    }

    /// Each value needs a row that has it, which makes propagation arc consistent (Bacchus, 2007).
    fn among(&mut self, tuples: &Tuples) {
        let rows = merged(tuples);
        let chosen = rows.iter().map(|row| {
            let cells = self.cells(&tuples.vars, row);
            self.all(cells)
        });
        let chosen: Vec<Lit> = chosen.collect();
        self.require(chosen.iter().copied());
        for (column, &var) in tuples.vars.iter().enumerate() {
            let mut supports = Vec::from_iter(self.facts.lits(var).map(|(_, lit)| vec![!lit]));
            for (row, &lit) in rows.iter().zip(&chosen) {
                (row[column].iter()).for_each(|value| supports[value.index()].push(lit));
            }
            supports.into_iter().for_each(|any| self.require(any));
        }
    }

    fn sum(&mut self, sum: &Sum, units: &Units) {
        let (mut base, mut terms) = (0, Vec::new());
        let mut prices: Map<Var, Vec<i128>> = Map::default();
        for (cost, &amount) in sum.costs.iter().zip(&units.costs) {
            if let [test] = &cost.when[..] {
                let size = self.variables.size(test.var());
                let prices = prices.entry(test.var()).or_insert_with(|| vec![0; size]);
                (test.allowed(size).iter()).for_each(|value| prices[value.index()] += amount);
            } else {
                let lits = self.conditions(&cost.when);
                let counts = self.all(lits);
                base += amount.min(0);
                terms.push((amount.abs(), if amount < 0 { !counts } else { counts }));
            }
        }
        for (var, prices) in prices {
            base += self.ladder(var, &prices, &mut terms);
        }
        terms.retain(|term| term.0 > 0);
        let range: i128 = terms.iter().map(|term| term.0).sum();
        let missed = terms.iter().map(|&(weight, lit)| (weight, !lit)).collect();
        for (mut terms, limit) in [
            (terms, units.limit - base),
            (missed, base + range - units.minimum),
        ] {
            if limit < range {
                terms.push((range - limit, self.guard));
                self.sat.add_sum(terms, range);
            }
        }
    }

    /// Writes the price of a variable as its lowest, which it returns, and a term for each step up.
    /// The sum then knows the least that the variable can cost before it has a value.
    fn ladder(&mut self, var: Var, prices: &[i128], terms: &mut Vec<(i128, Lit)>) -> i128 {
        let priced = self
            .facts
            .lits(var)
            .map(|(v, lit)| (prices[v.index()], lit));
        let mut priced = Vec::from_iter(priced);
        priced.sort_unstable();
        let rungs: Vec<_> = priced.chunk_by(|a, b| a.0 == b.0).collect();
        let mut reached = Lit::TRUE;
        for (at, rung) in rungs.iter().enumerate() {
            let higher = match rungs[at + 1..] {
                [] => !Lit::TRUE,
                [&[(_, only)]] => only,
                _ => self.sat.boolean(false),
            };
            self.sat.add_clause([!higher, reached]);
            for &(_, lit) in *rung {
                self.sat.add_clause([!lit, reached]);
                self.sat.add_clause([!lit, !higher]);
            }
            (self.sat).add_clause(rung.iter().map(|pair| pair.1).chain([!reached, higher]));
            terms.extend(
                rungs
                    .get(at + 1)
                    .map(|next| (next[0].0 - rung[0].0, higher)),
            );
            reached = higher;
        }
        priced[0].0
    }
}

/// The same combinations in fewer rows, whose cells are sets. Rows that differ in one column are
/// merged, column by column, which shrinks the tables of product catalogues many times over.
fn merged(tuples: &Tuples) -> Vec<Vec<ValueSet>> {
    /// Wider rows seldom differ in one column only, and each column takes a pass over all cells.
    const MAX_COLUMNS: usize = 16;
    let sets = |row: &Vec<Value>| row.iter().map(|&value| value.into()).collect();
    let mut rows: Vec<Vec<ValueSet>> = tuples.rows.iter().map(sets).collect();
    for column in (0..tuples.vars.len()).rev().take(MAX_COLUMNS) {
        let cells = rows.into_iter().map(|mut row| {
            let cell = std::mem::take(&mut row[column]);
            (row, cell)
        });
        let joined = unions(cells).into_iter().map(|(mut row, cell)| {
            row[column] = cell;
            row
        });
        rows = joined.collect();
    }
    rows
}

fn unions<K: Hash + Eq>(pairs: impl Iterator<Item = (K, ValueSet)>) -> Map<K, ValueSet> {
    let mut unions: Map<K, ValueSet> = Map::default();
    pairs.for_each(|(key, values)| *unions.entry(key).or_default() |= values);
    unions
}
