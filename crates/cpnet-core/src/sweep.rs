use crate::{Given, Outcome, Value, ValueSet, Var};

/// A best outcome, and the others that only the tie rule put behind it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Optimum {
    /// The winner under the tie rule.
    pub outcome: Outcome,
    /// The first few outcomes that tie with it, at most [`Optimum::RIVALS`].
    pub rivals: Vec<Outcome>,
}

impl Optimum {
    /// The most rivals that are listed.
    pub const RIVALS: usize = 5;

    /// The first of these tied outcomes, with the next few as rivals.
    pub fn first_of(tied: impl IntoIterator<Item = Outcome>) -> Option<Self> {
        let mut tied = tied.into_iter();
        let outcome = tied.next()?;
        Some(Self {
            outcome,
            rivals: tied.take(Self::RIVALS).collect(),
        })
    }

    /// Whether some other outcome is as good.
    pub fn is_tied(&self) -> bool {
        !self.rivals.is_empty()
    }
}

/// The forward sweep of Boutilier et al. (2004), followed down every tie.
///
/// Each variable in `order` takes its given value, or else one of the values that `choices`
/// offers it, which may depend on the outcome's values for the variables before it. The outcomes
/// come lexicographically along `order`, with values in declared order: this is the tie rule.
///
/// # Panics
///
/// If `order` leaves out a variable that is declared before one that it holds.
pub fn sweep<'a>(
    order: &'a [Var],
    given: &'a Given,
    choices: impl FnMut(Var, &Outcome) -> ValueSet + 'a,
) -> impl Iterator<Item = Outcome> + 'a {
    sweep_in_turn(order, given, choices)
}

/// As [`sweep`], with each variable's values tried in the order in which they are offered.
pub fn sweep_in_turn<'a, C: IntoIterator<Item = Value> + 'a>(
    order: &'a [Var],
    given: &'a Given,
    mut choices: impl FnMut(Var, &Outcome) -> C + 'a,
) -> impl Iterator<Item = Outcome> + 'a {
    let mut outcome = Outcome::first(order.len());
    // For each variable on the current path, its given value or the choices that are still to be tried.
    let mut untried: Vec<(Option<Value>, Option<C::IntoIter>)> = Vec::with_capacity(order.len());
    let mut descend = true;
    std::iter::from_fn(move || {
        loop {
            if descend {
                let Some(&var) = order.get(untried.len()) else {
                    descend = false;
                    return Some(outcome.clone());
                };
                let fixed = given.get(var);
                untried.push((
                    fixed,
                    fixed.is_none().then(|| choices(var, &outcome).into_iter()),
                ));
            }
            let (fixed, offered) = untried.last_mut()?;
            let next = fixed.take().or_else(|| offered.as_mut()?.next());
            descend = next.is_some();
            match next {
                Some(value) => outcome[order[untried.len() - 1]] = value,
                None => untried.truncate(untried.len() - 1),
            }
        }
    })
}
