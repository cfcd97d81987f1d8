//! XCSP 2.1 (Roussel and Lecoutre, 2009), as far as its constraints are tables.

use cpnet_constraints::{Rule, Tuples};
use cpnet_core::limits::MAX_VALUES;
use cpnet_core::{Error, Var, Variable};
use indexmap::IndexMap;
use roxmltree::Node;
use rustc_hash::FxHashSet;

use super::Reader;
use crate::ErrorKind;
use crate::log::{Log, Place, Stop};
use crate::xml::source::{Source, children, parse, tag, text_of};

struct Relation {
    arity: usize,
    /// The tuples, end to end.
    cells: Vec<String>,
    supports: bool,
}

pub fn read(reader: &mut Reader, text: &str, file: Place, log: &mut Log) -> Result<(), Stop> {
    let document = parse(text, file, log)?;
    let (root, xml) = (document.root_element(), &mut Source::new(file, text, log));
    if tag(root) != "instance" || root.attribute("format") == Some("XCSP3") {
        let cause = "constraints in XML must be XCSP 2.1, whose root is `instance`";
        return Err(xml
            .log
            .problem(xml.place(root), ErrorKind::Format.because(cause)));
    }
    let parts = [
        "presentation",
        "domains",
        "variables",
        "relations",
        "predicates",
        "constraints",
    ];
    xml.expect_only(root, &parts);

    let domains = named(xml, root, ["domains", "domain"], |xml, node, name| {
        let values = domain(xml, node, name)?;
        reader
            .count(values.len(), xml.place(node), xml.log)
            .map(|()| values)
    })?;
    let variables = named(xml, root, ["variables", "variable"], |xml, node, name| {
        let values = referred(xml, node, "domain", &domains)?;
        reader.count(values.len(), xml.place(node), xml.log)?;
        Ok((Variable::new(name, values), xml.place(node)))
    })?;
    let (names, declared): (Vec<&str>, _) = variables.into_iter().unzip();
    let vars: IndexMap<&str, Var> = names
        .into_iter()
        .zip(reader.declare(declared, xml.log))
        .collect();
    let relations = named(xml, root, ["relations", "relation"], |xml, node, _| {
        relation(xml, node)
    })?;

    for node in members(xml, root, ["constraints", "constraint"]) {
        let reference = attribute(xml, node, "reference")?;
        let Some(relation) = relations.get(reference) else {
            let cause = format!(
                "`{reference}` is no `relation`; predicates and global constraints are not read"
            );
            return Err(xml.problem(node, cause));
        };
        let scope = attribute(xml, node, "scope")?
            .split_whitespace()
            .map(|name| {
                let unknown = || Error::UnknownVariable(name.to_owned());
                xml.log
                    .check(xml.place(node), vars.get(name).copied().ok_or_else(unknown))
            });
        let vars: Vec<Var> = scope.collect::<Result<_, _>>()?;
        if vars.len() != relation.arity || FxHashSet::from_iter(&vars).len() != vars.len() {
            let cause = format!(
                "`{reference}` needs a scope of {} different variables",
                relation.arity
            );
            return Err(xml.problem(node, cause));
        }
        reader.count(relation.cells.len(), xml.place(node), xml.log)?;
        // A tuple with a value that its variable lacks can never be met.
        let rows = relation.cells.chunks(relation.arity).filter_map(|tuple| {
            let cells = vars.iter().zip(tuple);
            cells
                .map(|(&var, name)| reader.names.find_value(var, name))
                .collect()
        });
        let (rows, names) = (rows.collect(), Vec::new());
        let rule = if relation.supports {
            Rule::Among
        } else {
            Rule::Except
        };
        reader.add(rule(Tuples { vars, rows, names }), xml.place(node));
    }
    Ok(())
}

/// The elements of a part such as `domains`.
fn members<'a, 'i>(
    xml: &mut Source,
    root: Node<'a, 'i>,
    [part, member]: [&'static str; 2],
) -> Vec<Node<'a, 'i>> {
    let parts = children(root, part).inspect(|&part| xml.expect_only(part, &[member]));
    parts.flat_map(|part| children(part, member)).collect()
}

/// What the elements of a part hold, by their names.
fn named<'a, T>(
    xml: &mut Source,
    root: Node<'a, '_>,
    tags: [&'static str; 2],
    mut read: impl FnMut(&mut Source, Node, &str) -> Result<T, Stop>,
) -> Result<IndexMap<&'a str, T>, Stop> {
    let mut all = IndexMap::new();
    for node in members(xml, root, tags) {
        let name = attribute(xml, node, "name")?;
        if all.insert(name, read(xml, node, name)?).is_some() {
            return Err(xml.problem(node, format!("the {} `{name}` appears twice", tags[1])));
        }
    }
    Ok(all)
}

fn attribute<'a>(xml: &mut Source, node: Node<'a, '_>, name: &str) -> Result<&'a str, Stop> {
    let value = node
        .attribute(name)
        .map(str::trim)
        .filter(|value| !value.is_empty());
    value.ok_or_else(|| xml.problem(node, format!("this {} has no `{name}`", tag(node))))
}

fn referred<'m, T>(
    xml: &mut Source,
    node: Node,
    what: &str,
    all: &'m IndexMap<&str, T>,
) -> Result<&'m T, Stop> {
    let name = attribute(xml, node, what)?;
    (all.get(name)).ok_or_else(|| xml.problem(node, format!("there is no {what} `{name}`")))
}

fn integer(xml: &mut Source, node: Node, word: &str) -> Result<i64, Stop> {
    let wrong = |_| xml.problem(node, format!("expected a whole number, but found `{word}`"));
    word.parse().map_err(wrong)
}

/// `1..3 7`.
fn domain(xml: &mut Source, node: Node, name: &str) -> Result<Vec<String>, Stop> {
    let mut values = indexmap::IndexSet::new();
    for word in text_of(node).split_whitespace() {
        let (first, last) = word.split_once("..").unwrap_or((word, word));
        let range = integer(xml, node, first)?..=integer(xml, node, last)?;
        values.extend(range.take(MAX_VALUES + 1));
        if values.len() > MAX_VALUES {
            return Err(xml
                .log
                .problem(xml.place(node), Error::TooManyValues(name.to_owned())));
        }
    }
    if values.is_empty() {
        return Err(xml
            .log
            .problem(xml.place(node), Error::NoValues(name.to_owned())));
    }
    Ok(values.iter().map(i64::to_string).collect())
}

/// `0 1|1 2`.
fn relation(xml: &mut Source, node: Node) -> Result<Relation, Stop> {
    xml.expect_only(node, &[]);
    let supports = match attribute(xml, node, "semantics")? {
        "supports" => true,
        "conflicts" => false,
        other => {
            let cause =
                format!("expected the semantics `supports` or `conflicts`, but found `{other}`");
            return Err(xml.problem(node, cause));
        }
    };
    let arity = attribute(xml, node, "arity")?
        .parse()
        .ok()
        .filter(|&arity: &usize| arity > 0);
    let arity = arity.ok_or_else(|| xml.problem(node, "the arity must be 1 or more".to_owned()))?;
    let mut cells = Vec::new();
    for tuple in text_of(node)
        .split('|')
        .map(str::trim)
        .filter(|tuple| !tuple.is_empty())
    {
        if tuple.split_whitespace().count() != arity {
            return Err(xml.problem(
                node,
                format!("the tuple `{tuple}` does not have {arity} values"),
            ));
        }
        for word in tuple.split_whitespace() {
            cells.push(integer(xml, node, word)?.to_string());
        }
    }
    Ok(Relation {
        arity,
        cells,
        supports,
    })
}
