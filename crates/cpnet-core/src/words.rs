//! Outcomes, orders and statements as messages show them.

use crate::prose::join;
use crate::{
    Cited, Condition, Order, Outweighs, Prefer, Statement, Value, ValueSet, Var, Variables,
};

impl Variables {
    /// An outcome or any other assignment in words: `main=fish, wine=white`.
    pub fn describe(&self, assignment: impl IntoIterator<Item = (Var, Value)>) -> String {
        let words = |(var, value)| format!("{}={}", self.name(var), self.value_name(var, value));
        assignment
            .into_iter()
            .map(words)
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Conditions in words that can follow a name or an order: ` when main=fish`, or nothing when
    /// there are none.
    pub fn describe_when(&self, conditions: impl IntoIterator<Item = (Var, Value)>) -> String {
        match self.describe(conditions) {
            words if words.is_empty() => words,
            words => format!(" when {words}"),
        }
    }

    /// Conditions in words: `place=alps or rome, month!=july`.
    pub fn describe_conditions(&self, conditions: &[Condition]) -> String {
        let words = conditions.iter().map(|test| {
            let sign = if test.is_negated() { "!=" } else { "=" };
            let values = self.joined(test.var(), &test.named(), " or ");
            format!("{}{sign}{values}", self.name(test.var()))
        });
        words.collect::<Vec<_>>().join(", ")
    }

    /// An order of the variable's values in words: `fish > meat; fish > pasta`. One of many values
    /// is put in ranks if it can be, as `fish > meat = pasta`, since its chains would fill pages.
    pub fn describe_order(&self, var: Var, order: &Order) -> String {
        const MOST_CHAINED: usize = 12;
        if order.is_empty() || order.mentioned().len() > MOST_CHAINED {
            return self.describe_preference(&Statement::new(
                var,
                None::<Condition>,
                order.clone(),
            ));
        }
        let words = |chain: Vec<Value>| {
            let names: Vec<_> = chain.into_iter().map(|v| self.value_name(var, v)).collect();
            names.join(" > ")
        };
        Vec::from_iter(order.chains().into_iter().map(words)).join("; ")
    }

    fn describe_preference(&self, statement: &Statement) -> String {
        let var = statement.var();
        let words = statement.prefer(self.size(var)).map(|prefer| match prefer {
            Prefer::Ranks(ranks) if ranks.is_empty() => "no preference".to_owned(),
            Prefer::Ranks(ranks) => {
                let ranks = ranks.iter().map(|rank| self.joined(var, rank, " = "));
                ranks.collect::<Vec<_>>().join(" > ")
            }
            Prefer::Not(last) => format!("not {}", self.joined(var, &last, " or ")),
            Prefer::Lowest => "lowest".to_owned(),
            Prefer::Highest => "highest".to_owned(),
        });
        words.collect::<Vec<_>>().join("; ")
    }

    fn joined(&self, var: Var, values: &ValueSet, sign: &str) -> String {
        let names: Vec<&str> = values
            .iter()
            .map(|value| self.value_name(var, value))
            .collect();
        names.join(sign)
    }
}

impl Statement {
    /// It in words: `white > red when main=fish`, `low > high, regardless of garden`, or for
    /// importance alone, `rent outweighs garden and rooms`.
    pub fn describe(&self, variables: &Variables) -> String {
        let when = match self.when() {
            _ if self.is_otherwise() => " otherwise".to_owned(),
            [] => String::new(),
            conditions => format!(" when {}", variables.describe_conditions(conditions)),
        };
        let less = self.outweighs().map(|outweighs| match outweighs {
            Outweighs::Variables(listed) => {
                join(listed.iter().map(|&var| variables.name(var)), "and")
            }
            Outweighs::TheRest => "the rest".to_owned(),
        });
        match (less, variables.describe_preference(self)) {
            (None, prefer) => prefer + &when,
            (Some(less), prefer) if self.ranks() => format!("{prefer}{when}, regardless of {less}"),
            (Some(less), _) => format!("{} outweighs {less}{when}", variables.name(self.var())),
        }
    }
}

impl Cited<'_> {
    /// The statement in words, after its line if it has one: `line 3: white > red when main=fish`.
    pub fn describe(&self, variables: &Variables) -> String {
        let line = self.line.map(|line| format!("line {line}: "));
        line.unwrap_or_default() + &self.statement.describe(variables)
    }
}
