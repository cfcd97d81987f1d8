//! A small net as the graph of its outcomes.

use cpnet_core::{CpNet, Flip, Outcome};

use super::{Arrow, Card, DrawError, Picture};
use crate::limits::MAX_DRAWN_OUTCOMES;

impl Picture {
    /// The outcomes of a net, with an arrow for each improving flip that skips no value, and the
    /// best on top. `marked` is a flip sequence to show, with the outcome that it starts from.
    pub fn of_outcomes(
        net: &CpNet,
        marked: Option<(&Outcome, &[Flip])>,
    ) -> Result<Self, DrawError> {
        let variables = net.variables();
        if variables
            .outcome_count()
            .is_none_or(|count| count > MAX_DRAWN_OUTCOMES)
        {
            return Err(DrawError::TooManyOutcomes);
        }
        let outcomes: Vec<Outcome> = variables.outcomes().collect();
        let position = |outcome: &Outcome| {
            outcomes
                .binary_search(outcome)
                .map_err(|_| DrawError::NotImproving)
        };
        let mut path = Vec::new();
        if let Some((start, flips)) = marked {
            path.push(position(start)?);
            for &flip in flips {
                let at = &outcomes[path[path.len() - 1]];
                net.improves(at, flip)
                    .then_some(())
                    .ok_or(DrawError::NotImproving)?;
                path.push(position(&at.with(flip.var, flip.to))?);
            }
        }

        let mut arrows = Vec::new();
        for (from, outcome) in outcomes.iter().enumerate() {
            for Flip { var, to: value } in net.improving_flips(outcome) {
                let (order, to) = (
                    net.table(var).at(outcome),
                    position(&outcome.with(var, value))?,
                );
                let skips = !(order.better_than(outcome[var]) & order.worse_than(value)).is_empty();
                let marked = path.array_windows().any(|&step| step == [from, to]);
                if marked || !skips {
                    arrows.push(Arrow {
                        from,
                        to,
                        strength: 0.2,
                        marked,
                    });
                }
            }
        }
        let card = |(at, outcome): (usize, &Outcome)| {
            let values: Vec<_> = outcome
                .iter()
                .map(|(var, value)| variables.value_name(var, value))
                .collect();
            Card {
                title: values.join(", "),
                marked: path.contains(&at),
                ..Card::default()
            }
        };
        let names: Vec<_> = variables.vars().map(|var| variables.name(var)).collect();
        Ok(Self {
            cards: outcomes.iter().enumerate().map(card).collect(),
            arrows,
            caption: format!(
                "Boxes show {}. Each arrow leads to a better outcome.",
                names.join(", ")
            ),
            rising: true,
        })
    }
}
