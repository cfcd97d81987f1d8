//! Reads a dominance query.

use roxmltree::Node;

use super::source::{Source, children, parse, tag, text_of};
use crate::data::Collector;
use crate::log::{Log, Place, Stop};

pub fn read_query(
    pair: &mut Collector,
    text: &str,
    file: Place,
    log: &mut Log,
) -> Result<(), Stop> {
    let document = parse(text, file, log)?;
    let mut source = Source::new(file, text, log);
    let root = document.root_element();
    if tag(root) != "PREFERENCE-QUERY" {
        return Err(source.problem(
            root,
            format!("expected a PREFERENCE-QUERY, but found {}", tag(root)),
        ));
    }
    if let Some(kind) =
        children(root, "QUERY-TYPE").find(|&kind| !text_of(kind).eq_ignore_ascii_case("DOMINANCE"))
    {
        return Err(source.problem(
            kind,
            format!("the query is of type `{}`, not DOMINANCE", text_of(kind)),
        ));
    }
    for named in children(root, "PREFERENCE-SPECIFICATION-FILENAME") {
        let (meant, own) = (text_of(named), pair.model_file().filter(|own| *own != "-"));
        if let Some(own) = own.filter(|own| !meant.is_empty() && stem(own) != stem(&meant)) {
            let text = format!("the query is about `{meant}`, but is put to `{own}`");
            source.log.note(source.place(named), text);
        }
    }
    for label in ["BETTER", "WORSE"] {
        let labelled = |outcome: &Node| {
            children(*outcome, "LABEL").any(|l| text_of(l).eq_ignore_ascii_case(label))
        };
        let [outcome] = children(root, "OUTCOME")
            .filter(labelled)
            .collect::<Vec<_>>()[..]
        else {
            return Err(
                source.problem(root, format!("expected one OUTCOME with the LABEL {label}"))
            );
        };
        for assignment in children(outcome, "ASSIGNMENT") {
            let name = text_of(source.one(assignment, "PREFERENCE-VARIABLE")?);
            let value = text_of(source.one(assignment, "VALUATION")?);
            pair.assign(&name, &value, source.place(assignment));
        }
        pair.end_outcome(source.place(outcome));
    }
    Ok(())
}

/// A file's name without its folders, on any system, and without its extension.
fn stem(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.')
        .map_or(name, |parts| parts.0)
        .to_lowercase()
}
