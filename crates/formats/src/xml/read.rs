//! Reads a net.

use std::borrow::Cow;

use cpnet_core::limits::MAX_VALUES;
use roxmltree::Node;

use super::source::{Source, children, parse, tag, text_of};
use super::split;
use crate::Few;
use crate::draft::{Draft, Extras, Kind, Owner, Role};
use crate::log::{Log, Place, Stop};

pub fn read(draft: &mut Draft, text: &str, file: Place, log: &mut Log) -> Result<(), Stop> {
    let document = parse(text, file, log)?;
    let owner = draft.holds(Kind::CpNet, log)?;
    let mut reader = Reader {
        draft,
        owner,
        source: Source::new(file, text, log),
    };
    let root = document.root_element();
    match tag(root) {
        "PREFERENCE-SPECIFICATION" => reader.specification(root),
        "NETWORK" => reader.network(root),
        "BIF" => {
            let network = reader.source.one(root, "NETWORK")?;
            reader.network(network)
        }
        "PREFERENCE-QUERY" => {
            let cause = "it holds a query, not a model; give it to `cpnet dominates NET --queries`";
            Err(reader.source.problem(root, cause.to_owned()))
        }
        other => Err(reader.source.problem(
            root,
            format!("expected a PREFERENCE-SPECIFICATION or a NETWORK, but found {other}"),
        )),
    }
}

struct Reader<'a> {
    draft: &'a mut Draft,
    owner: Owner,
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
            let lesser: Few<_> = children(statement, "REGARDLESS-OF").map(text_of).collect();
            let conditions: Few<_> = children(statement, "CONDITION").map(text_of).collect();
            let rankings: Few<_> = children(statement, "PREFERENCE").map(text_of).collect();
            _ = self.statement(statement, &name, [&conditions, &rankings, &lesser], ':');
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
            self.source
                .expect_only(importance, &["IMP-VARIABLE", "IMP-THAN"]);
            let lesser: Few<_> = children(importance, "IMP-THAN").map(text_of).collect();
            if filled(&lesser).next().is_some()
                && let Ok(name) = self.source.one(importance, "IMP-VARIABLE").map(text_of)
            {
                _ = self.statement(importance, &name, [&[], &[], &lesser], '>');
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
                            .map(|item| Cow::Owned(item.trim().to_owned()))
                            .collect::<Vec<_>>()
                    };
                    let (conditions, rankings) = (listed("PARENTVALUE"), listed("PREFERENCE"));
                    _ = self.statement(row, &name, [&conditions, &rankings, &[]], '>');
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
            let values: Few<_> = children(variable, value).map(text_of).collect();
            self.draft.vocabulary.declare_variable(
                &name,
                &values,
                self.source.place(variable),
                self.source.log,
            );
        }
        Ok(())
    }

    fn statement(
        &mut self,
        node: Node,
        name: &str,
        [conditions, preferences, lesser]: [&[Cow<str>]; 3],
        sign: char,
    ) -> Result<(), Stop> {
        let has = |name: &str, value: &str| self.draft.vocabulary.declares(name, value);
        let mut when = Few::new();
        for condition in filled(conditions) {
            let [parent, value] = split(condition, '=', has)[..] else {
                let cause = format!("expected `variable=value`, but found `{condition}`");
                return Err(self.source.problem(node, cause));
            };
            when.push((parent, value));
        }
        let mut rankings = Few::<Few<&str>>::new();
        for preference in filled(preferences) {
            let ranking = split(preference, sign, |a, b| has(name, a) && has(name, b));
            match (rankings.last_mut(), &ranking[..]) {
                (_, [lone]) => {
                    let cause = format!("expected `better{sign}worse`, but found `{lone}`");
                    return Err(self.source.problem(node, cause));
                }
                // Tools write an order as its adjacent pairs, which are far cheaper as one chain.
                (Some(chain), [better, worse]) if continues(chain, better, worse) => {
                    chain.push(worse)
                }
                _ => rankings.push(ranking),
            }
        }
        if rankings.is_empty() {
            // A statement without a preference still names parents.
            rankings.push(Few::new());
        }
        let place = self.source.place(node);
        let subject = self.draft.vocabulary.subject(name, place);
        for ranking in &rankings {
            for &(parent, value) in &when {
                let parent = self.draft.vocabulary.subject(parent, place);
                self.draft.push(Role::Is, parent, value, place);
            }
            (ranking.iter()).for_each(|value| self.draft.push(Role::Rank, subject, value, place));
            filled(lesser).for_each(|name| self.draft.statements.outweighs(name, place));
            let id = self.draft.statements.end(subject, place, Extras::default());
            self.draft.state(self.owner, id, place);
        }
        Ok(())
    }
}

fn filled(texts: &[impl AsRef<str>]) -> impl Iterator<Item = &str> {
    texts
        .iter()
        .map(AsRef::as_ref)
        .filter(|text| !text.is_empty())
}

fn continues(chain: &[&str], better: &str, worse: &str) -> bool {
    chain.last() == Some(&better) && chain.len() < MAX_VALUES && !chain.contains(&worse)
}
