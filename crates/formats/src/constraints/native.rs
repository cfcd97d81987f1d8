//! Constraints in RON and JSON.

use cpnet_constraints::{Cost, Rule, Sum, Tuples};
use cpnet_core::{Condition, Error, Fraction, Var, Variable};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Reader;
use crate::ErrorKind;
use crate::error::Cause;
use crate::log::{Log, Place, Stop};
use crate::native::schema::{self, Entries, Names, Text};
use crate::native::{Places, parse_kind};
use crate::source::Contents;

pub const KIND: &str = "constraints";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
struct File<'a> {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(rename = "kind")]
    _kind: Text<'a>,
    #[serde(default)]
    hidden: Vec<schema::Variable<'a>>,
    constraints: Vec<Stated<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
struct Stated<'a> {
    forbid: Option<Tests<'a>>,
    when: Option<Tests<'a>>,
    require: Option<Tests<'a>>,
    any: Option<Tests<'a>>,
    sum: Option<Text<'a>>,
    costs: Option<Vec<Term<'a>>>,
    limit: Option<Text<'a>>,
    minimum: Option<Text<'a>>,
    variables: Option<Vec<Text<'a>>>,
    among: Option<Vec<Vec<Text<'a>>>>,
    names: Option<Vec<Text<'a>>>,
    except: Option<Vec<Vec<Text<'a>>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
struct Term<'a> {
    #[serde(default)]
    when: Tests<'a>,
    cost: Text<'a>,
}

type Tests<'a> = Entries<'a, Test<'a>>;

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields, bound = "'de: 'a")]
#[serde(expecting = "expected a value, a list of values, or either of them under `not`")]
enum Test<'a> {
    Any(Names<'a>),
    None { not: Names<'a> },
}

const FORMS: &str = "a constraint has `forbid`; or `require` and perhaps `when`; or `any`; or `costs` \
    and a `limit` or `minimum`; or `variables` and either `among` or `except`";

pub fn read(
    reader: &mut Reader,
    contents: Contents,
    file: Place,
    log: &mut Log,
) -> Result<(), Stop> {
    let (format, text) = (contents.format, contents.into_text());
    let contents: File = parse_kind(&text, format, KIND, file, log)?;
    let mut rules = Rules {
        reader,
        places: Places::new(file, &text),
        hidden: FxHashMap::default(),
        first: None,
        last: file,
    };
    let mut declared = Vec::new();
    for schema::Variable { name, values } in &contents.hidden {
        let variable = Variable::new(&*name.0, values.iter().map(|value| &*value.0));
        declared.push((variable, rules.places.of(name)));
    }
    log.check(
        file,
        cpnet_core::Variables::new(declared.iter().map(|entry| entry.0.clone())),
    )?;
    let names = contents.hidden.iter().map(|variable| &*variable.name.0);
    rules.hidden = names.zip(rules.reader.declare(declared, log)).collect();
    for stated in contents.constraints {
        match rules.rule(stated) {
            Ok(rule) => rules.reader.add(rule, rules.first.unwrap_or(rules.last)),
            Err(cause) => _ = log.problem(rules.last, cause),
        }
        if log.is_full() {
            return Err(Stop);
        }
    }
    Ok(())
}

struct Rules<'r, 'a> {
    reader: &'r mut Reader<'a>,
    places: Places,
    hidden: FxHashMap<&'r str, Var>,
    /// The places of the first and the last text of the current constraint.
    first: Option<Place>,
    last: Place,
}

impl Rules<'_, '_> {
    fn rule(&mut self, mut stated: Stated) -> Result<Rule, Cause> {
        self.first = None;
        let rule = if let Some(tests) = stated.forbid.take() {
            Rule::Forbid(self.conditions(&tests)?)
        } else if let Some(then) = stated.require.take() {
            let when = self.conditions(&stated.when.take().unwrap_or_default())?;
            let then = self.conditions(&then)?;
            Rule::Require { when, then }
        } else if let Some(tests) = stated.any.take() {
            Rule::Clause(self.conditions(&tests)?)
        } else if let Some(terms) = stated.costs.take() {
            Rule::Sum(self.sum(&terms, &mut stated)?)
        } else if let Some(rows) = stated.among.take() {
            let names = stated.names.take().unwrap_or_default();
            Rule::Among(self.tuples(stated.variables.take(), &rows, names)?)
        } else if let Some(rows) = stated.except.take() {
            Rule::Except(self.tuples(stated.variables.take(), &rows, Vec::new())?)
        } else {
            return Err(FORMS.into());
        };
        let is_whole = matches!(
            stated,
            Stated {
                forbid: None,
                when: None,
                require: None,
                any: None,
                sum: None,
                costs: None,
                limit: None,
                minimum: None,
                variables: None,
                among: None,
                names: None,
                except: None,
            }
        );
        is_whole.then_some(rule).ok_or_else(|| FORMS.into())
    }

    fn sum(&mut self, terms: &[Term], stated: &mut Stated) -> Result<Sum, Cause> {
        let mut bound = |text: Option<Text>| text.map(|text| self.amount(&text)).transpose();
        let (limit, minimum) = (bound(stated.limit.take())?, bound(stated.minimum.take())?);
        let costs = terms.iter().map(|term| {
            let (when, amount) = (self.conditions(&term.when)?, self.amount(&term.cost)?);
            Ok(Cost { when, amount })
        });
        let costs = costs.collect::<Result<_, Cause>>()?;
        limit.as_ref().or(minimum.as_ref()).ok_or(FORMS)?;
        Ok(Sum {
            name: (stated.sum.take())
                .map(|name| name.0.into())
                .unwrap_or_default(),
            costs,
            limit,
            minimum,
        })
    }

    fn tuples(
        &mut self,
        columns: Option<Vec<Text>>,
        rows: &[Vec<Text>],
        names: Vec<Text>,
    ) -> Result<Tuples, Cause> {
        let mut tuples = Tuples::default();
        for name in &columns.ok_or(FORMS)? {
            let var = self.var(name)?;
            if tuples.vars.contains(&var) {
                return Err(Error::RepeatedVariable(name.0.to_string()).into());
            }
            tuples.vars.push(var);
        }
        for row in rows {
            row.iter().take(1).for_each(|first| _ = self.text(first));
            if row.len() != tuples.vars.len() {
                return Err("a row needs one value for each of `variables`".into());
            }
            let cells = tuples.vars.iter().zip(row);
            let row = cells.map(|(&var, name)| self.reader.names.value(var, &name.0));
            tuples.rows.push(row.collect::<Result<_, _>>()?);
        }
        if ![0, rows.len()].contains(&names.len()) {
            return Err(ErrorKind::Invalid.because("`names` needs one name for each row"));
        }
        tuples.names = names.into_iter().map(|name| name.0.into()).collect();
        Ok(tuples)
    }

    fn conditions(&mut self, tests: &Tests) -> Result<Vec<Condition>, Cause> {
        let conditions = tests.0.iter().map(|(name, test)| {
            let (var, Test::Any(names) | Test::None { not: names }) = (self.var(name)?, test);
            let values = names
                .all()
                .iter()
                .map(|name| self.reader.names.value(var, &name.0));
            let values = values.collect::<Result<_, _>>()?;
            Ok(match test {
                Test::Any(_) => Condition::any(var, values),
                Test::None { .. } => Condition::none(var, values),
            })
        });
        conditions.collect()
    }

    fn var(&mut self, name: &Text) -> Result<Var, Cause> {
        let name = self.text(name);
        (self.hidden.get(name)).map_or_else(|| self.reader.names.var(name), |&var| Ok(var))
    }

    fn amount(&mut self, text: &Text) -> Result<Fraction, Cause> {
        let text = self.text(text);
        (text.parse()).map_err(|cause| format!("`{text}` is not a number: {cause}").into())
    }

    /// The text, whose place is noted.
    fn text<'t>(&mut self, text: &'t Text) -> &'t str {
        self.last = self.places.of(text);
        self.first.get_or_insert(self.last);
        &text.0
    }
}
