//! DIMACS CNF, with variables named in comments as the tools for feature models write them.

use std::collections::BTreeMap;

use cpnet_constraints::Rule;
use cpnet_core::limits::MAX_VARIABLES;
use cpnet_core::{Condition, Error, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Reader;
use crate::ErrorKind;
use crate::log::{Log, Place, Stop, numbered_lines};
use crate::spelling::clean;

#[derive(Default)]
struct Formula<'a> {
    /// The numbers of variables and of clauses that the `p` line gives.
    header: Option<(usize, usize, Place)>,
    comments: Vec<(usize, &'a str, Place)>,
    clauses: Vec<(Vec<isize>, Place)>,
}

pub fn read(reader: &mut Reader, text: &str, file: Place, log: &mut Log) -> Result<(), Stop> {
    let Formula {
        header,
        comments,
        clauses,
    } = parse(text, file, log)?;
    let missing = || log.problem(file, "there is no line `p cnf VARIABLES CLAUSES`");
    let (count, promised, place) = header.ok_or_else(missing)?;
    if promised != clauses.len() {
        let cause = format!(
            "this promises {promised} clauses, but there are {}",
            clauses.len()
        );
        return Err(log.problem(place, cause));
    }

    // A variable that is in no clause and not in the model plays no part.
    let model = reader.known.variables();
    let numbered = model
        .vars()
        .filter_map(|var| model.name(var).strip_prefix('x')?.parse().ok());
    let used = clauses
        .iter()
        .flat_map(|clause| &clause.0)
        .map(|lit| lit.unsigned_abs());
    let numbers = used.chain(numbered.filter(|number| (1..=count).contains(number)));
    let mut names: BTreeMap<usize, _> = numbers.map(|number| (number, None)).collect();
    for (number, name, place) in comments.into_iter().filter(|c| (1..=count).contains(&c.0)) {
        if let Some(Some((_, first))) = names.insert(number, Some((name, place))) {
            let cause = format!(
                "variable {number} has a name on {} already",
                log.refer(place, first)
            );
            log.problem(place, ErrorKind::Name.because(cause));
        }
    }
    let (mut taken, mut declared) = (FxHashSet::default(), Vec::new());
    for (number, named) in &names {
        let (mut name, place) = named.map_or_else(
            || (format!("x{number}"), place),
            |(name, place)| (clean(name).into_owned(), place),
        );
        while !taken.insert(name.clone()) {
            if model.var(&name).is_ok() {
                log.problem(place, Error::RepeatedVariable(name.clone()));
            }
            name += &format!(" ({number})");
        }
        declared.push((Variable::new(name, ["0", "1"]), place));
    }
    let vars: FxHashMap<_, _> = names
        .into_keys()
        .zip(reader.declare(declared, log))
        .collect();
    for (lits, place) in clauses {
        let conditions = lits.into_iter().filter_map(|lit| {
            let var = vars[&lit.unsigned_abs()];
            let value = reader
                .names
                .find_value(var, if lit > 0 { "1" } else { "0" })?;
            Some(Condition::is(var, value))
        });
        let rule = Rule::Clause(conditions.collect());
        reader.add(rule, place);
    }
    Ok(())
}

fn parse<'a>(text: &'a str, file: Place, log: &mut Log) -> Result<Formula<'a>, Stop> {
    let (mut formula, mut open) = (Formula::default(), None);
    for (place, line) in numbered_lines(file, text) {
        let line = line.trim();
        if let Some(comment) = line.strip_prefix('c') {
            let named = comment.trim_start().split_once(char::is_whitespace);
            let named = named.and_then(|(number, name)| Some((number.parse().ok()?, name, place)));
            formula.comments.extend(named);
        } else if line == "%" {
            break;
        } else if line.starts_with('p') && formula.header.is_none() {
            let (variables, clauses) = match Vec::from_iter(line.split_whitespace())[..] {
                ["p", "cnf", variables, clauses] => {
                    variables.parse().ok().zip(clauses.parse().ok())
                }
                _ => None,
            }
            .ok_or_else(|| log.problem(place, "expected `p cnf VARIABLES CLAUSES`"))?;
            if variables > MAX_VARIABLES {
                return Err(log.problem(place, Error::TooManyVariables));
            }
            formula.header = Some((variables, clauses, place));
        } else {
            for word in line.split_whitespace() {
                let early =
                    || log.problem(place, "expected a comment, or `p cnf VARIABLES CLAUSES`");
                let (count, ..) = formula.header.ok_or_else(early)?;
                let lit = (word.parse::<isize>().ok()).filter(|lit| lit.unsigned_abs() <= count);
                let wrong =
                    || format!("expected a number from -{count} to {count}, but found `{word}`");
                let clause = open.get_or_insert_with(|| (Vec::new(), place));
                match lit.ok_or_else(|| log.problem(place, wrong()))? {
                    0 => formula.clauses.extend(open.take()),
                    lit => clause.0.push(lit),
                }
            }
        }
    }
    match open {
        Some((_, place)) => Err(log.problem(place, "the last clause does not end in 0")),
        None => Ok(formula),
    }
}
