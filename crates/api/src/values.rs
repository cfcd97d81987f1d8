use std::convert::Infallible;
use std::str::FromStr;

use cpnet_core::{Assignment, Given, Outcome};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Model, Result};

/// Values for some or all of a model's variables, as a request gives them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Values {
    /// As people type them: `venue=coast,travel=car`. For a model from a RON, JSON or XML file, an
    /// outcome may also be just its values in declared order.
    Text(String),
    /// The exact name of each variable, with that of its value.
    Named(IndexMap<String, String>),
}

impl Model {
    /// The outcome with these values.
    pub fn outcome(&self, values: &Values) -> Result<Outcome> {
        Ok(match values {
            Values::Text(text) => self.document().outcome(text)?,
            Values::Named(names) => self.variables().outcome(pairs(names))?,
        })
    }

    /// The variables that these values fix, if there are any.
    pub fn given(&self, values: Option<&Values>) -> Result<Given> {
        self.partial(values, "--given")
    }

    pub(crate) fn partial(&self, values: Option<&Values>, option: &str) -> Result<Given> {
        let given: Result<Given> = match values {
            None => Ok(Given::none()),
            Some(Values::Text(text)) => self.document().given(text).map_err(Into::into),
            Some(Values::Named(names)) => self.variables().given(pairs(names)).map_err(Into::into),
        };
        given.map_err(|error| error.within(format_args!("in {option}")))
    }
}

fn pairs(names: &IndexMap<String, String>) -> impl Iterator<Item = (&str, &str)> {
    names
        .iter()
        .map(|(variable, value)| (&**variable, &**value))
}

impl FromStr for Values {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.into())
    }
}

impl From<&str> for Values {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&Assignment> for Values {
    fn from(assignment: &Assignment) -> Self {
        assignment.iter().collect()
    }
}

impl<S: Into<String>> FromIterator<(S, S)> for Values {
    fn from_iter<I: IntoIterator<Item = (S, S)>>(pairs: I) -> Self {
        let names = |(variable, value): (S, S)| (variable.into(), value.into());
        Self::Named(pairs.into_iter().map(names).collect())
    }
}
