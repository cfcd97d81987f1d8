//! A small net as the graph of its outcomes.

use cpnet_core::{CpNet, Flip, Outcome, Step};

use super::{Arrow, Card, DrawError, Picture};
use crate::limits::MAX_DRAWN_OUTCOMES;

impl Picture {
    /// The outcomes of a net, with an arrow for each improving flip that skips no value, and the
    /// best on top. `marked` is a flip sequence to show, with the outcome that it starts from.
    pub fn of_outcomes(
        net: &CpNet,
        marked: Option<(&Outcome, &[Flip])>,
    ) -> Result<Self, DrawError> {
        let steps: Vec<Step> = marked
            .iter()
            .flat_map(|path| path.1)
            .map(|&flip| flip.into())
            .collect();
        Self::of_steps(net, marked.map(|(start, _)| (start, &steps[..])))
    }

    /// As [`of_outcomes`](Self::of_outcomes), with steps to show that may use importance. Such a step
    /// has a dashed arrow, unless other arrows lead the same way.
    pub fn of_steps(net: &CpNet, marked: Option<(&Outcome, &[Step])>) -> Result<Self, DrawError> {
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
        if let Some((start, steps)) = marked {
            path.push(position(start)?);
            for step in steps {
                let at = &outcomes[path[path.len() - 1]];
                net.allows(at, step)
                    .then_some(())
                    .ok_or(DrawError::NotImproving)?;
                path.push(position(&after(at, step))?);
            }
        }

        let mut arrows = Vec::new();
        for (from, outcome) in outcomes.iter().enumerate() {
            for step in net.improving_steps(outcome) {
                let (Flip { var, to: value }, to) = (step.flip, position(&after(outcome, &step))?);
                let order = net.table(var).at(outcome);
                let skips = order
                    .better_than(outcome[var])
                    .intersects(&order.worse_than(value));
                let marked = path.array_windows().any(|&step| step == [from, to]);
                let dashed = !step.also.is_empty();
                if marked || dashed || !skips {
                    arrows.push(Arrow {
                        from,
                        to,
                        strength: 0.2,
                        dashed,
                        marked,
                    });
                }
            }
        }
        drop_implied(&mut arrows, outcomes.len());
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
                "Boxes show {}. Each arrow leads to a better outcome{}.",
                names.join(", "),
                if net.has_importance() {
                    ", a dashed one by importance"
                } else {
                    ""
                }
            ),
            rising: true,
        })
    }
}

fn after(outcome: &Outcome, step: &Step) -> Outcome {
    let mut next = outcome.clone();
    step.apply(&mut next);
    next
}

/// Drops, one at a time, the dashed arrows whose ends the others still join.
fn drop_implied(arrows: &mut Vec<Arrow>, outcomes: usize) {
    let mut next = vec![0u64; outcomes];
    (arrows.iter()).for_each(|arrow| next[arrow.from] |= 1 << arrow.to);
    arrows.retain(
        |&Arrow {
             from,
             to,
             dashed,
             marked,
             ..
         }| {
            if !dashed || marked {
                return true;
            }
            next[from] &= !(1 << to);
            let (mut reached, mut open) = (0u64, next[from]);
            while open != 0 {
                let at = open.trailing_zeros() as usize;
                reached |= 1 << at;
                open = (open | next[at]) & !reached;
            }
            let needed = reached >> to & 1 == 0;
            next[from] |= u64::from(needed) << to;
            needed
        },
    );
}
