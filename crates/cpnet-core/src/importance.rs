//! Relative importance (Wilson, "Extending CP-nets with stronger conditional preference
//! statements", 2004), compiled from statements.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{
    Condition, Cpt, Error, Flip, Graph, Order, Outcome, Outweighs, Statement, ValueSet, Var,
    Variables,
};

/// A rule of importance: where its conditions hold in the worse outcome and its variable improves,
/// the variables that it outweighs may take any values in the same [`Step`](crate::Step).
///
/// A step uses one rule. The improvement is always one that the variable's row makes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Importance {
    var: Var,
    when: Vec<Condition>,
    order: Option<Order>,
    outweighs: Vec<Var>,
}

impl Importance {
    /// The more important variable.
    pub fn var(&self) -> Var {
        self.var
    }

    /// The conditions: at most one for a variable, ascending, and none of them negated. They may
    /// name variables that are no parents, and ones that it outweighs.
    pub fn when(&self) -> &[Condition] {
        &self.when
    }

    /// The improvements that it covers, or `None` for all that the variable's row makes.
    pub fn order(&self) -> Option<&Order> {
        self.order.as_ref()
    }

    /// The less important variables, ascending. There is at least one.
    pub fn outweighs(&self) -> &[Var] {
        &self.outweighs
    }

    /// Whether it covers this flip from this outcome, given that the flip improves it.
    #[inline]
    pub fn covers(&self, outcome: &Outcome, flip: Flip) -> bool {
        flip.var == self.var
            && (self.when.iter()).all(|test| test.holds(outcome[test.var()]))
            && (self.order.as_ref()).is_none_or(|order| order.prefers(flip.to, outcome[flip.var]))
    }

    /// The statement that says it.
    pub fn to_statement(&self) -> Statement {
        let order = self.order.clone().unwrap_or_default();
        Statement::new(self.var, self.when.iter().cloned(), order)
            .outweighing(Outweighs::Variables(self.outweighs.clone()))
    }

    /// The rules that stand for this one once the rows of its variable's table, over a domain of
    /// this size, are [completed](Order::with_unmentioned_last). They also cover the pairs that
    /// this adds below the values of its order.
    pub fn completed(&self, table: &Cpt, size: usize) -> Vec<Self> {
        let Some(order) = &self.order else {
            return vec![self.clone()];
        };
        let rows = || table.parents().satisfying(&self.when);
        let extended = |row| {
            let last = ValueSet::full(size) - table[row].mentioned();
            Order::tiers([order.mentioned(), last]).and_then(|added| order.union(&added))
        };
        let orders: Vec<Option<Order>> = rows().map(extended).collect();
        let alike = orders.iter().all(|other| *other == orders[0]);
        let rule = |(row, order)| Self {
            when: match alike {
                true => self.when.clone(),
                false => table.parents().context(row).map(Into::into).collect(),
            },
            order,
            ..self.clone()
        };
        let count = if alike { 1 } else { orders.len() };
        rows().zip(orders).take(count).map(rule).collect()
    }

    /// The arrows that it adds to the dependency graph: from its conditions to its variable, and
    /// from there to what it outweighs.
    pub fn arrows(&self) -> impl Iterator<Item = (Var, Var)> + '_ {
        let to = self.when.iter().map(|test| (test.var(), self.var));
        to.chain(self.outweighs.iter().map(|&less| (self.var, less)))
    }
}

/// The rules, sorted, that one agent's statements make. Those come sorted by variable.
pub(crate) fn compile<'a>(
    variables: &Variables,
    statements: impl Iterator<Item = &'a Statement>,
    table: impl Fn(Var) -> &'a Cpt,
) -> Result<Vec<Importance>, Error> {
    let statements: Vec<&Statement> = statements.collect();
    let (mut rules, mut of_the_rest) = (Vec::new(), Vec::<usize>::new());
    for about in statements.chunk_by(|a, b| a.var() == b.var()) {
        let (var, mut unranked) = (about[0].var(), None);
        for statement in about {
            let Some(outweighs) = statement.outweighs() else {
                continue;
            };
            let contexts = match statement.is_otherwise() {
                true => (unranked.get_or_insert_with(|| unranked_in(variables, table(var), about)))
                    .clone(),
                false => Vec::from_iter(simplified(variables, statement.when())),
            };
            let first = rules.len();
            rules.extend(contexts.into_iter().map(|when| Importance {
                var,
                when,
                order: statement.ranks().then(|| statement.order().clone()),
                outweighs: match outweighs {
                    Outweighs::Variables(listed) => listed.clone(),
                    Outweighs::TheRest => Vec::new(),
                },
            }));
            if *outweighs == Outweighs::TheRest {
                of_the_rest.extend(first..rules.len());
            }
        }
    }
    if let (Some(&first), Some(&last)) = (of_the_rest.first(), of_the_rest.last()) {
        let [var, other] = [first, last].map(|at| rules[at].var);
        if var != other {
            return Err(Error::TheRestTwice(
                [var, other].map(|var| variables.name(var).to_owned()),
            ));
        }
        let rest = the_rest(variables, var, &rules, table);
        (of_the_rest.into_iter()).for_each(|at| rules[at].outweighs.clone_from(&rest));
    }
    // Statements of importance alone add up where their conditions are the same.
    rules.sort();
    rules.dedup_by(|next, kept| {
        let adds = (next.var, &next.when, &next.order, &None)
            == (kept.var, &kept.when, &None, &kept.order);
        if adds {
            kept.outweighs.append(&mut next.outweighs);
        }
        adds
    });
    rules.retain_mut(|rule| {
        rule.outweighs.sort_unstable();
        rule.outweighs.dedup();
        !rule.outweighs.is_empty() && rule.order != Some(Order::EMPTY)
    });
    rules.sort();
    rules.dedup();
    Ok(rules)
}

/// The same conditions as a rule holds them, unless they never hold.
fn simplified(variables: &Variables, when: &[Condition]) -> Option<Vec<Condition>> {
    let mut simple = Vec::new();
    for tests in when.chunk_by(|a, b| a.var() == b.var()) {
        let var = tests[0].var();
        let values = (variables.values(var)).filter(|&v| tests.iter().all(|test| test.holds(v)));
        let values = Some(values.collect::<ValueSet>()).filter(|values| !values.is_empty())?;
        if values.len() < variables.size(var) {
            simple.push(Condition::any(var, values));
        }
    }
    Some(simple)
}

/// Disjoint conditions for the rows that none of these statements ranks.
fn unranked_in(variables: &Variables, table: &Cpt, about: &[&Statement]) -> Vec<Vec<Condition>> {
    let ranking = about.iter().filter(|s| s.ranks() && !s.is_otherwise());
    let mut open = vec![(0, Vec::new(), Vec::from_iter(ranking.map(|s| s.when())))];
    let mut found = Vec::new();
    // Each statement is left with its conditions on the parents that are yet to be split.
    while let Some((depth, context, live)) = open.pop() {
        if live.is_empty() {
            found.extend(simplified(variables, &context));
        } else if live.iter().all(|left| !left.is_empty()) {
            let parent = table.parents()[depth];
            let split =
                |at: usize| live[at].split_at(live[at].partition_point(|c| c.var() == parent));
            let mut alike = BTreeMap::<Vec<usize>, ValueSet>::new();
            for value in variables.values(parent) {
                let holds = |&at: &usize| split(at).0.iter().all(|test| test.holds(value));
                (alike
                    .entry((0..live.len()).filter(holds).collect())
                    .or_default())
                .insert(value);
            }
            open.extend(alike.into_iter().map(|(holding, values)| {
                let narrower = [&context[..], &[Condition::any(parent, values)]].concat();
                (
                    depth + 1,
                    narrower,
                    holding.into_iter().map(|at| split(at).1).collect(),
                )
            }));
        }
    }
    found
}

/// All variables but this one and its ancestors. A parent that changes no row is no parent.
fn the_rest<'a>(
    variables: &Variables,
    var: Var,
    rules: &[Importance],
    table: impl Fn(Var) -> &'a Cpt,
) -> Vec<Var> {
    let above = arrows_into(rules);
    let (mut open, mut seen) = (vec![var], vec![false; variables.len()]);
    while let Some(next) = open.pop() {
        if !std::mem::replace(&mut seen[next.index()], true) {
            let parents = table(next).parents().iter();
            open.extend(parents.filter(|&&parent| table(next).dependence_on(parent).is_some()));
            open.extend(above.get(&next).into_iter().flatten());
        }
    }
    variables.vars().filter(|var| !seen[var.index()]).collect()
}

fn arrows_into<'a>(rules: impl IntoIterator<Item = &'a Importance>) -> FxHashMap<Var, Vec<Var>> {
    let mut into = FxHashMap::<Var, Vec<Var>>::default();
    for (from, to) in rules.into_iter().flat_map(Importance::arrows) {
        into.entry(to).or_default().push(from);
    }
    into
}

/// A dependency graph with the rules' arrows added.
pub(crate) fn graph_with<'a>(
    variables: &Variables,
    graph: &Graph,
    rules: impl IntoIterator<Item = &'a Importance>,
) -> Graph {
    let mut into = arrows_into(rules);
    Graph::new(variables, |var| {
        graph
            .parents(var)
            .chain(into.remove(&var).unwrap_or_default())
    })
}
