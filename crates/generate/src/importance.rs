//! Random relative importance.

use std::collections::BTreeSet;

use cpnet_core::limits::MAX_MODEL_ROWS;
use cpnet_core::{CpNet, Outweighs, Statement, Value, Var};
use rand::seq::index;
use rand::{Rng, RngExt};

use crate::Error;

/// The relative importance that a net is given. It follows an order in which parents come first,
/// so the net stays consistent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Arcs {
    /// None.
    #[default]
    None,
    /// This many distinct pairs of variables, in which the earlier outweighs the later.
    Plain(usize),
    /// As `Plain`, each only where one random variable before both has one random value.
    Conditional(usize),
    /// Each variable outweighs all later ones, so that every two outcomes are ordered.
    Lexicographic,
}

impl Arcs {
    /// Refuses more arcs than these variables have room for, or than the limit.
    pub(crate) fn check(self, variables: usize) -> Result<(), Error> {
        let room = pairs(variables - usize::from(matches!(self, Self::Conditional(_))));
        match self.count(variables) {
            asked if asked > room => Err(Error::TooManyArcs { asked, room }),
            asked if asked > MAX_MODEL_ROWS => Err(Error::TooManyRows(MAX_MODEL_ROWS)),
            _ => Ok(()),
        }
    }

    pub(crate) fn count(self, variables: usize) -> usize {
        match self {
            Self::None => 0,
            Self::Plain(count) | Self::Conditional(count) => count,
            Self::Lexicographic => pairs(variables),
        }
    }

    /// The net with these arcs along `order`, which must have passed [`check`](Self::check).
    pub(crate) fn add(
        self,
        net: &CpNet,
        order: &[Var],
        rng: &mut impl Rng,
    ) -> Result<CpNet, Error> {
        let is_conditional = matches!(self, Self::Conditional(_));
        let ends = &order[usize::from(is_conditional)..];
        // Pair `k` joins the places `more < less` for which `k = less * (less - 1) / 2 + more`.
        let places = |k: usize| {
            let less = (8 * k as u64 + 1).isqrt().div_ceil(2) as usize;
            (k - less * (less - 1) / 2, less)
        };
        let arcs: Vec<_> = match self {
            Self::Lexicographic => {
                let statement = |at: usize| plain(order[at], order[at + 1..].to_vec());
                return Ok(net.with_statements((0..order.len() - 1).map(statement))?);
            }
            _ => {
                let drawn = index::sample(rng, pairs(ends.len()), self.count(order.len()));
                Vec::from_iter(BTreeSet::from_iter(drawn.into_iter().map(places)))
            }
        };
        let mut statements = Vec::new();
        for from in arcs.chunk_by(|a, b| a.0 == b.0 && !is_conditional) {
            let statement = plain(
                ends[from[0].0],
                from.iter().map(|arc| ends[arc.1]).collect(),
            );
            let selector = is_conditional.then(|| order[rng.random_range(0..=from[0].0)]);
            let when = selector.map(|var| {
                (
                    var,
                    Value::new(rng.random_range(0..net.variables().size(var))),
                )
            });
            statements.push(statement.under(when));
        }
        Ok(net.with_statements(statements)?)
    }
}

fn pairs(count: usize) -> usize {
    count.saturating_mul(count.saturating_sub(1)) / 2
}

fn plain(var: Var, lesser: Vec<Var>) -> Statement {
    Statement::importance(var, None::<(Var, Value)>, Outweighs::Variables(lesser))
}
