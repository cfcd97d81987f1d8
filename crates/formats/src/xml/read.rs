use std::path::Path;

use roxmltree::{Document, Node, ParsingOptions};
use rustc_hash::FxHashSet;

use super::split;
use crate::data::Collector;
use crate::draft::{Draft, Holder, Kind, Spelled};
use crate::file;
use crate::log::{Lines, Log, Place, Stop};

pub fn read(draft: &mut Draft, path: &Path, file: Place, log: &mut Log) -> Result<(), Stop> {
    let text = log.check(file, file::read_text(path))?;
    let document = parse(&text, file, log)?;
    let holder = draft.holds(Kind::CpNet, log)?;
    let mut reader = Reader {
        draft,
        holder,
        declared: FxHashSet::default(),
        source: Source {
            lines: Lines::new(file, &text),
            log,
        },
    };
    let root = document.root_element();
    match tag(root) {
        "PREFERENCE-SPECIFICATION" => reader.specification(root),
        "NETWORK" => reader.network(root),
        "BIF" => {
            let network = reader.source.one(root, "NETWORK")?;
            reader.network(network)
        }
        other => Err(reader.source.problem(
            root,
            format!("expected a PREFERENCE-SPECIFICATION or a NETWORK, but found {other}"),
        )),
    }
}

pub fn read_query(
    pair: &mut Collector,
    path: &Path,
    file: Place,
    log: &mut Log,
) -> Result<(), Stop> {
    let text = log.check(file, file::read_text(path))?;
    let document = parse(&text, file, log)?;
    let mut source = Source {
        lines: Lines::new(file, &text),
        log,
    };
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

fn parse<'a>(text: &'a str, file: Place, log: &mut Log) -> Result<Document<'a>, Stop> {
    // Older files have a DTD. Entities could make a small file huge, and no tool writes them.
    let options = ParsingOptions {
        allow_dtd: !text.contains("<!ENTITY"),
        ..Default::default()
    };
    Document::parse_with_options(text, options).map_err(|error| {
        log.problem(
            file.on(error.pos().row),
            format!("it is not valid XML: {error}"),
        )
    })
}

fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn children<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |&child| tag(child) == name)
}

/// An element's text, around any comments in it.
fn text_of(node: Node) -> String {
    let text: String = node
        .children()
        .filter(Node::is_text)
        .filter_map(|text| text.text())
        .collect();
    text.trim().to_owned()
}

struct Source<'a> {
    lines: Lines,
    log: &'a mut Log,
}

impl Source<'_> {
    fn place(&self, node: Node) -> Place {
        self.lines.place(node.range().start)
    }

    fn problem(&mut self, node: Node, cause: String) -> Stop {
        self.log.problem(self.place(node), cause)
    }

    fn one<'a, 'i>(
        &mut self,
        node: Node<'a, 'i>,
        name: &'static str,
    ) -> Result<Node<'a, 'i>, Stop> {
        let mut found = children(node, name);
        match (found.next(), found.next()) {
            (Some(child), None) => Ok(child),
            _ => Err(self.problem(node, format!("expected one {name} in this {}", tag(node)))),
        }
    }

    /// An element that is not understood may change the meaning, so it is refused.
    fn expect_only(&mut self, node: Node, known: &[&str]) {
        for child in node
            .children()
            .filter(|&child| child.is_element() && !known.contains(&tag(child)))
        {
            self.problem(
                child,
                format!("a {} cannot hold a {}", tag(node), tag(child)),
            );
        }
    }

    fn refuse_importance(&mut self, node: Node, statement: String) {
        let cause = "states relative importance, which a CP-net cannot hold: the file is a TCP-net or a CP-theory";
        self.problem(node, format!("{statement} {cause}"));
    }
}

struct Reader<'a> {
    draft: &'a mut Draft,
    holder: Holder,
    /// Each declared variable with each of its values.
    declared: FxHashSet<(String, String)>,
    source: Source<'a>,
}

impl Reader<'_> {
    fn specification(&mut self, root: Node) -> Result<(), Stop> {
        self.source.expect_only(
            root,
            &["FILE-NAME", "PREFERENCE-VARIABLE", "PREFERENCE-STATEMENT"],
        );
        self.variables(
            root,
            ["PREFERENCE-VARIABLE", "VARIABLE-NAME", "DOMAIN-VALUE"],
        )?;
        for statement in children(root, "PREFERENCE-STATEMENT") {
            let known = [
                "STATEMENT-ID",
                "ID",
                "PREFERENCE-VARIABLE",
                "CONDITION",
                "PREFERENCE",
                "REGARDLESS-OF",
            ];
            self.source.expect_only(statement, &known);
            let Ok(name) = self
                .source
                .one(statement, "PREFERENCE-VARIABLE")
                .map(text_of)
            else {
                continue;
            };
            if let Some(other) =
                children(statement, "REGARDLESS-OF").find(|&other| !text_of(other).is_empty())
            {
                let id = children(statement, "STATEMENT-ID")
                    .chain(children(statement, "ID"))
                    .next();
                let id = id
                    .map(|id| format!(" `{}`", text_of(id)))
                    .unwrap_or_default();
                let words = format!(
                    "the statement{id} about `{name}`, regardless of `{}`,",
                    text_of(other)
                );
                self.source.refuse_importance(other, words);
            }
            let conditions: Vec<_> = children(statement, "CONDITION").map(text_of).collect();
            let rankings: Vec<_> = children(statement, "PREFERENCE").map(text_of).collect();
            _ = self.statement(statement, &name, &conditions, &rankings, ':');
        }
        Ok(())
    }

    fn network(&mut self, root: Node) -> Result<(), Stop> {
        self.source.expect_only(
            root,
            &[
                "NAME",
                "PROPERTY",
                "VARIABLE",
                "CONDITIONAL-PREFERENCE",
                "REL-IMP",
            ],
        );
        self.variables(root, ["VARIABLE", "NAME", "OUTCOME"])?;
        for importance in children(root, "REL-IMP") {
            if let Some(than) = importance
                .descendants()
                .find(|&n| tag(n) == "IMP-THAN" && !text_of(n).is_empty())
            {
                let name = children(importance, "IMP-VARIABLE")
                    .map(text_of)
                    .collect::<String>();
                self.source.refuse_importance(
                    than,
                    format!("the REL-IMP of `{name}` over `{}`", text_of(than)),
                );
            }
        }
        for preference in children(root, "CONDITIONAL-PREFERENCE") {
            self.source
                .expect_only(preference, &["FOR", "GIVEN", "TABLE", "PROPERTY"]);
            let Ok(name) = self.source.one(preference, "FOR").map(text_of) else {
                continue;
            };
            for table in children(preference, "TABLE") {
                self.source.expect_only(table, &["CPTROW"]);
                for row in children(table, "CPTROW") {
                    self.source.expect_only(row, &["PARENTVALUE", "PREFERENCE"]);
                    let listed = |name| {
                        let lists = children(row, name)
                            .map(text_of)
                            .collect::<Vec<_>>()
                            .join(",");
                        lists
                            .split(',')
                            .map(|item| item.trim().to_owned())
                            .collect::<Vec<_>>()
                    };
                    _ = self.statement(
                        row,
                        &name,
                        &listed("PARENTVALUE"),
                        &listed("PREFERENCE"),
                        '>',
                    );
                }
            }
        }
        Ok(())
    }

    fn variables(
        &mut self,
        root: Node,
        [variable, name, value]: [&'static str; 3],
    ) -> Result<(), Stop> {
        for variable in children(root, variable) {
            let name = text_of(self.source.one(variable, name)?);
            let values: Vec<_> = children(variable, value).map(text_of).collect();
            self.draft.vocabulary.declare_variable(
                &name,
                &values,
                self.source.place(variable),
                self.source.log,
            );
            self.declared
                .extend(values.into_iter().map(|value| (name.clone(), value)));
        }
        Ok(())
    }

    fn statement(
        &mut self,
        node: Node,
        name: &str,
        conditions: &[String],
        rankings: &[String],
        sign: char,
    ) -> Result<(), Stop> {
        let place = self.source.place(node);
        let has =
            |name: &str, value: &str| self.declared.contains(&(name.to_owned(), value.to_owned()));
        let subject = self.draft.vocabulary.subject(name, place);
        let mut when = Vec::new();
        for condition in conditions.iter().filter(|condition| !condition.is_empty()) {
            let [parent, value] = split(condition, '=', has)[..] else {
                return Err(self.source.problem(
                    node,
                    format!("expected `variable=value`, but found `{condition}`"),
                ));
            };
            let parent = self.draft.vocabulary.subject(parent, place);
            when.push(self.draft.vocabulary.literal(parent, value, place));
        }
        let mut rankings: Vec<_> = (rankings.iter().filter(|ranking| !ranking.is_empty()))
            .map(|ranking| split(ranking, sign, |a, b| has(name, a) && has(name, b)))
            .collect();
        if let Some(lone) = rankings.iter().find(|ranking| ranking.len() == 1) {
            return Err(self.source.problem(
                node,
                format!("expected `better{sign}worse`, but found `{}`", lone[0]),
            ));
        } else if rankings.is_empty() {
            // A statement without a preference still names parents.
            rankings.push(Vec::new());
        }
        for ranking in rankings {
            let mut literals = when.clone();
            literals.extend(
                ranking
                    .iter()
                    .map(|value| self.draft.vocabulary.literal(subject, value, place)),
            );
            let said = self.draft.add(Spelled {
                place,
                subject,
                literals,
                conditions: when.len(),
                probability: None,
            });
            self.draft.state(self.holder, said, place);
        }
        Ok(())
    }
}
