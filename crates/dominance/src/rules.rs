//! A net's rules of importance, by position.
//!
//! A step may change several variables (Wilson, 2004). One of them *flips*, as its row allows, and
//! the others *jump* to any values, under one rule of that variable.

use std::sync::OnceLock;

use cpnet_core::{Importance, Value, ValueSet, Var};

use crate::lists::{Link, Lists};

/// A rule of importance. What it outweighs is left in the net, since that can be very much.
#[derive(Clone, Debug)]
pub(crate) struct Rule<'a> {
    /// The position of the variable that flips.
    pub var: usize,
    /// The values that the variables at some positions must hold before the step.
    pub when: Vec<(usize, ValueSet)>,
    pub stated: &'a Importance,
}

impl Rule<'_> {
    /// Whether it covers this change of its variable, if that is an improvement.
    pub fn covers_pair(&self, from: Value, to: Value) -> bool {
        (self.stated.order()).is_none_or(|order| order.prefers(to, from))
    }

    /// Whether it covers that improvement where the other positions hold these values.
    pub fn covers(&self, from: Value, to: Value, held: impl Fn(usize) -> Value) -> bool {
        let held = |x| if x == self.var { from } else { held(x) };
        self.covers_pair(from, to) && self.when.iter().all(|(x, set)| set.contains(held(*x)))
    }

    /// Whether its conditions can hold while each position keeps to some values.
    pub fn may_hold(&self, alive: impl Fn(usize) -> ValueSet) -> bool {
        self.when.iter().all(|(x, set)| set.intersects(&alive(*x)))
    }

    pub fn outweighs(&self, var: Var) -> bool {
        self.stated.outweighs().binary_search(&var).is_ok()
    }
}

/// The rules of a net, which may be none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rules<'a> {
    /// Sorted by position.
    all: Vec<Rule<'a>>,
    /// For each position, the rules that outweigh it and the rules that test it: each as its
    /// variable, with its number for a stride. Many queries need neither.
    reverse: OnceLock<[Lists; 2]>,
}

impl<'a> Rules<'a> {
    pub fn new(importance: &'a [Importance], positions: &[u32]) -> Self {
        let position = |var: Var| positions[var.index()] as usize;
        let rule = |stated: &'a Importance| Rule {
            var: position(stated.var()),
            when: (stated.when().iter())
                .map(|test| (position(test.var()), test.named()))
                .collect(),
            stated,
        };
        let mut all = Vec::from_iter(importance.iter().map(rule));
        all.sort_by_key(|rule| rule.var);
        Self {
            all,
            reverse: OnceLock::new(),
        }
    }

    pub fn all(&self) -> &[Rule<'a>] {
        &self.all
    }

    pub fn of(&self, x: usize) -> &[Rule<'a>] {
        let rest = &self.all[self.all.partition_point(|rule| rule.var < x)..];
        &rest[..rest.partition_point(|rule| rule.var == x)]
    }

    /// The links to the rules that outweigh `x`, and to those that test it, ascending.
    #[inline]
    pub fn towards(&self, x: usize, positions: &[u32]) -> [&[Link]; 2] {
        if self.all.is_empty() {
            return [&[]; 2];
        }
        let lists = self.reverse.get_or_init(|| {
            let links = || {
                let rules = self.all.iter().enumerate();
                rules.map(|(number, rule)| (Link::new(rule.var, number), rule))
            };
            let outweighed = || {
                links().flat_map(|(link, rule)| {
                    let vars = rule.stated.outweighs().iter();
                    vars.map(move |var| (positions[var.index()] as usize, link))
                })
            };
            let tested = || {
                links().flat_map(|(link, rule)| rule.when.iter().map(move |test| (test.0, link)))
            };
            let count = positions.len();
            [
                Lists::sorted(count, outweighed),
                Lists::sorted(count, tested),
            ]
        });
        [lists[0].of(x), lists[1].of(x)]
    }
}
