use crate::{Condition, Error, Outweighs, Prefer, Statement, ValueSet, Var, Variables};

/// A [`Statement`] in names that are yet to be looked up, for the builders of nets.
///
/// ```
/// use cpnet_core::{CpNet, Statement};
///
/// let net = CpNet::builder()
///     .variable("place", ["alps", "lisbon", "rome"])
///     .variable("month", ["february", "july"])
///     .state(Statement::about("place").ranks([vec!["alps", "rome"], vec!["lisbon"]]))
///     .state(Statement::about("month").when("place", ["alps"]).prefer(["february"]))
///     .state(Statement::about("month").otherwise().prefer(["july"]))
///     .state(Statement::about("place").outweighs(["month"]))
///     .build()?;
/// assert!(net.has_importance());
/// # Ok::<(), cpnet_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NamedStatement {
    variable: String,
    when: Vec<(String, Test, Vec<String>)>,
    otherwise: bool,
    /// Its values are in `ranked`.
    form: Prefer,
    /// Each value with the number of its rank.
    ranked: Vec<(usize, String)>,
    /// `None` for the rest.
    outweighs: Option<Vec<String>>,
}

type Test = fn(Var, ValueSet) -> Condition;

fn owned(names: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

impl Statement {
    /// Starts a statement about the variable of this name.
    pub fn about(variable: impl Into<String>) -> NamedStatement {
        NamedStatement {
            variable: variable.into(),
            when: Vec::new(),
            otherwise: false,
            form: Prefer::Ranks(Vec::new()),
            ranked: Vec::new(),
            outweighs: Some(Vec::new()),
        }
    }
}

impl NamedStatement {
    /// Adds the condition that a variable has any of these values.
    pub fn when(
        mut self,
        variable: impl Into<String>,
        values: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.when
            .push((variable.into(), Condition::any, owned(values)));
        self
    }

    /// Adds a condition for each pair of a variable and its value.
    pub fn when_all<S: Into<String>>(self, pairs: impl IntoIterator<Item = (S, S)>) -> Self {
        (pairs.into_iter()).fold(self, |so_far, (variable, value)| {
            so_far.when(variable, [value])
        })
    }

    /// Adds the condition that a variable has none of these values.
    pub fn unless(
        mut self,
        variable: impl Into<String>,
        values: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.when
            .push((variable.into(), Condition::none, owned(values)));
        self
    }

    /// Makes it apply to the rows that no other statement ranks. It can then have no condition.
    pub fn otherwise(mut self) -> Self {
        self.otherwise = true;
        self
    }

    /// Ranks these values, best first. A single value beats every other.
    pub fn prefer(self, ranking: impl IntoIterator<Item: Into<String>>) -> Self {
        self.ranks(ranking.into_iter().map(|value| [value]))
    }

    /// As [`prefer`](Self::prefer), with several values in a rank.
    pub fn ranks(
        mut self,
        ranks: impl IntoIterator<Item: IntoIterator<Item: Into<String>>>,
    ) -> Self {
        self.form = Prefer::Ranks(Vec::new());
        self.ranked.clear();
        for (at, rank) in ranks.into_iter().enumerate() {
            self.ranked
                .extend(rank.into_iter().map(|value| (at, value.into())));
        }
        self
    }

    /// Ranks every other value above these.
    pub fn not(self, values: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            form: Prefer::Not(ValueSet::EMPTY),
            ..self.ranks([values])
        }
    }

    /// Prefers the lower of two [`numbers`](crate::numbers).
    pub fn lowest(mut self) -> Self {
        self.form = Prefer::Lowest;
        self
    }

    /// Prefers the higher of two [`numbers`](crate::numbers).
    pub fn highest(mut self) -> Self {
        self.form = Prefer::Highest;
        self
    }

    /// Lets these variables take any values when this one improves.
    pub fn outweighs(mut self, variables: impl IntoIterator<Item: Into<String>>) -> Self {
        self.outweighs = Some(owned(variables));
        self
    }

    /// As [`outweighs`](Self::outweighs), for [the rest](Outweighs::TheRest).
    pub fn outweighs_the_rest(mut self) -> Self {
        self.outweighs = None;
        self
    }

    /// What it says about these variables.
    pub fn resolve(&self, variables: &Variables) -> Result<Statement, Error> {
        let var = variables.var(&self.variable)?;
        let mut when = smallvec::SmallVec::<[Condition; 4]>::new();
        for (parent, test, values) in &self.when {
            let parent = variables.var(parent)?;
            let values = values.iter().map(|name| variables.value(parent, name));
            when.push(test(parent, values.collect::<Result<_, _>>()?));
        }
        let ranked = self
            .ranked
            .iter()
            .map(|(_, name)| variables.value(var, name));
        let ranked: smallvec::SmallVec<[_; 8]> = ranked.collect::<Result<_, _>>()?;
        let is_chain = ranked.len() > 1 && self.ranked.is_sorted_by(|a, b| a.0 < b.0);
        let statement = match &self.form {
            Prefer::Ranks(_) if is_chain => {
                Statement::new(var, when, variables.order(var, &ranked)?)
            }
            Prefer::Ranks(_) => {
                let (ranks, mut values) =
                    (self.ranked.chunk_by(|a, b| a.0 == b.0), ranked.into_iter());
                let ranks = ranks.map(|rank| values.by_ref().take(rank.len()).collect());
                Statement::stated(variables, var, when, &Prefer::Ranks(ranks.collect()))?
            }
            Prefer::Not(_) => Statement::stated(
                variables,
                var,
                when,
                &Prefer::Not(ranked.into_iter().collect()),
            )?,
            by_number => Statement::stated(variables, var, when, by_number)?,
        };
        let outweighs = match &self.outweighs {
            Some(names) => {
                let listed = names.iter().map(|name| variables.var(name));
                Outweighs::Variables(listed.collect::<Result<_, _>>()?)
            }
            None => Outweighs::TheRest,
        };
        let statement = statement.outweighing(outweighs);
        match (self.otherwise, statement.when()) {
            (false, _) => Ok(statement),
            (true, []) => Ok(statement.otherwise()),
            (true, _) => Err(Error::ConditionalOtherwise(self.variable.clone())),
        }
    }
}
