//! Keeps a likely typo from quietly becoming a new variable or value.

use cpnet_core::{Value, Var};

use super::domain::Domain;
use super::names::Name;
use super::vocabulary::{Evidence, Literal, Meanings};
use crate::log::Log;
use crate::spelling::{fold, slips};

/// Reports undeclared names that are likely slips for others. Two names that one line sets side
/// by side are meant to differ.
pub fn report_slips(domains: &[Domain], meanings: &Meanings, evidence: &Evidence, log: &mut Log) {
    let mut lines_about = vec![Vec::new(); domains.len()];
    for &(subject, literals) in &evidence.together {
        if let Some(var) = meanings.var(subject) {
            lines_about[var.index()].push(literals);
        }
    }
    let names_on = |line: &[Literal], wanted: &dyn Fn(Var, Value) -> bool| {
        line.iter()
            .filter_map(|&literal| meanings.value(literal))
            .any(|(var, value)| wanted(var, value))
    };
    let mut report = |rare: Name, common: Name, what: &str| {
        let (rare_text, common_text, remedy) = (rare.text, common.text, evidence.remedy);
        let other = log.refer(rare.mention.place, common.mention.place);
        log.problem(
            rare.mention.place,
            format!("{what} `{rare_text}` looks like a slip for `{common_text}` ({other}); correct it, or {remedy}"),
        );
    };

    let names: Vec<Name> = domains.iter().map(|domain| domain.name).collect();
    for (rare, common) in suspects(&names, |at| !domains[at].is_declared()) {
        let depends = |child: usize, parent: usize| {
            lines_about[child]
                .iter()
                .any(|line| names_on(line, &|var, _| var.index() == parent))
        };
        let shares_value = domains[rare].values.iter().any(|value| {
            domains[common]
                .values
                .iter()
                .any(|other| fold(other.text) == fold(value.text))
        });
        if shares_value && !depends(rare, common) && !depends(common, rare) {
            report(names[rare], names[common], "the variable");
        }
    }
    for (at, domain) in domains
        .iter()
        .enumerate()
        .filter(|entry| !entry.1.is_declared())
    {
        for (rare, common) in suspects(&domain.values, |_| true) {
            let has =
                |line, value| names_on(line, &|var, v| (var.index(), v.index()) == (at, value));
            if !lines_about[at]
                .iter()
                .any(|line| has(line, rare) && has(line, common))
            {
                report(domain.values[rare], domain.values[common], "the value");
            }
        }
    }
}

/// Pairs of a name and a commoner one a slip away, where the first is one agent's or much rarer.
pub fn suspects(names: &[Name], undeclared: impl Fn(usize) -> bool) -> Vec<(usize, usize)> {
    if !(0..names.len()).any(&undeclared) {
        return Vec::new();
    }
    let usage = |at: usize| names[at].mention.usage;
    let standing = |at: usize| {
        let earlier = std::cmp::Reverse(names[at].mention.place);
        (!undeclared(at), usage(at).shared, usage(at).lines, earlier)
    };
    let texts: Vec<&str> = names.iter().map(|name| name.text).collect();
    (slips(&texts).into_iter())
        .map(|(a, b)| {
            if standing(a) < standing(b) {
                (a, b)
            } else {
                (b, a)
            }
        })
        .filter(|&(rare, common)| {
            undeclared(rare)
                && (!usage(rare).shared || usage(rare).lines <= usage(common).lines / 10)
        })
        .collect()
}
