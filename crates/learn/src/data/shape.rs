//! Preferences over numbers: the lowest, the highest, or a best one with a fall to either side.

use cpnet_core::{CpNet, Cpt, Order, Prefer, Statement, Value, Var, Variables, numbers};
use itertools::Itertools;

use crate::family::assemble;

/// The simple forms of a preference over numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// The lower, the better.
    Lowest,
    /// The higher, the better.
    Highest,
    /// This value is best, and on either side of it, the nearer the better.
    Best(Value),
}

impl Shape {
    /// The shape of an order, if it has one and the variable's values are three or more numbers.
    pub fn of(variables: &Variables, var: Var, order: &Order) -> Option<Self> {
        Numbers::of(variables, var)?.shape(order)
    }
}

/// The values of a variable that are three or more different numbers.
pub(crate) struct Numbers {
    pub of_value: Vec<f64>,
    pub ascending: Vec<Value>,
}

/// An order of some shape, and the weighted squares by which it misses the scores that it is for.
pub(crate) struct Fitted {
    pub order: Order,
    pub misfit: f64,
}

impl Numbers {
    pub fn of(variables: &Variables, var: Var) -> Option<Self> {
        let names = Some(&variables[var].values).filter(|names| names.len() > 2)?;
        let of_value = numbers(names)
            .ok()?
            .iter()
            .map(|number| number.to_f64())
            .collect_vec();
        let ascending = Value::range(names.len())
            .sorted_by(|a, b| of_value[a.index()].total_cmp(&of_value[b.index()]))
            .collect_vec();
        let distinct = ascending
            .iter()
            .map(|value| of_value[value.index()])
            .tuple_windows()
            .all(|(a, b)| a < b && (b - a).is_finite());
        distinct.then_some(Self {
            of_value,
            ascending,
        })
    }

    pub fn shape(&self, order: &Order) -> Option<Shape> {
        let steps = || self.ascending.iter().copied().tuple_windows();
        let rises = steps()
            .take_while(|&(low, high)| order.prefers(high, low))
            .count();
        let falls = steps()
            .skip(rises)
            .all(|(low, high)| order.prefers(low, high));
        falls.then(|| match rises {
            0 => Shape::Lowest,
            _ if rises + 1 == self.ascending.len() => Shape::Highest,
            _ => Shape::Best(self.ascending[rises]),
        })
    }

    /// The better of `lowest` and `highest` for some scores, and the best order with any peak, by
    /// unimodal regression (Stout, 2008). A value without weight goes where its number puts it.
    pub fn fit(&self, scores: &[f64], weights: &[f64]) -> Option<[Fitted; 2]> {
        let seen = self
            .ascending
            .iter()
            .filter(|value| weights[value.index()] > 0.0)
            .collect_vec();
        let points = seen
            .iter()
            .map(|value| (scores[value.index()], weights[value.index()]))
            .collect_vec();
        if points.iter().map(|point| point.0).all_equal() {
            return None;
        }
        let count = points.len();
        let (rising, falling) = (isotonic(points.iter()).1, isotonic(points.iter().rev()).1);
        let misfit = |split: usize| rising[split] + falling[count - split];
        let fitted = |split: usize| {
            let mut heights = isotonic(points[..split].iter()).0;
            heights.extend(isotonic(points[split..].iter().rev()).0.into_iter().rev());
            let sides = split.saturating_sub(1)..(split + 1).min(count);
            let peak = sides
                .max_by(|&a, &b| heights[a].total_cmp(&heights[b]))
                .unwrap_or(0);
            let mut by_value = vec![None; scores.len()];
            seen.iter()
                .zip(heights)
                .for_each(|(value, height)| by_value[value.index()] = Some(height));
            let place = match peak {
                0 => 0,
                _ if peak + 1 == count => self.ascending.len() - 1,
                _ => self
                    .ascending
                    .iter()
                    .position(|value| value == seen[peak])
                    .unwrap_or(0),
            };
            Fitted {
                order: self.around(place, &by_value),
                misfit: misfit(split),
            }
        };
        let least = |a: &usize, b: &usize| misfit(*a).total_cmp(&misfit(*b));
        Some(
            [
                std::cmp::min_by(0, count, least),
                (0..=count).min_by(least)?,
            ]
            .map(fitted),
        )
    }

    /// The order that falls away from a place. The two slopes are merged by height, and where that
    /// is equal or unknown, by distance.
    fn around(&self, place: usize, heights: &[Option<f64>]) -> Order {
        let peak = self.ascending[place];
        let distance =
            |value: Value| (self.of_value[value.index()] - self.of_value[peak.index()]).abs();
        let goes_first = |a: &&Value, b: &&Value| match (heights[a.index()], heights[b.index()]) {
            (Some(a), Some(b)) if a != b => a > b,
            _ => distance(**a) <= distance(**b),
        };
        let slopes = self.ascending[..place]
            .iter()
            .rev()
            .merge_by(&self.ascending[place..], goes_first);
        let ranking = [peak]
            .into_iter()
            .chain(slopes.copied().filter(|&value| value != peak));
        Order::chain(&ranking.collect_vec()).expect("no value repeats")
    }
}

/// The rising heights nearest to some weighted ones, by pooling adjacent violators, and the misfit
/// of each beginning of them.
fn isotonic<'a>(points: impl Iterator<Item = &'a (f64, f64)>) -> (Vec<f64>, Vec<f64>) {
    let (mut pools, mut misfits) = (Vec::<(f64, f64, usize)>::new(), vec![0.0]);
    for &(mut height, mut weight) in points {
        let (mut size, mut misfit) = (1, misfits[misfits.len() - 1]);
        while let Some((other, held, more)) = pools.pop_if(|pool| pool.0 > height) {
            misfit += (other - height).powi(2) * held * weight / (held + weight);
            height = (other * held + height * weight) / (held + weight);
            (weight, size) = (weight + held, size + more);
        }
        pools.push((height, weight, size));
        misfits.push(misfit);
    }
    let heights = pools
        .iter()
        .flat_map(|pool| std::iter::repeat_n(pool.0, pool.2));
    (heights.collect(), misfits)
}

/// The same net, stated with `lowest` and `highest` where they fit, so that it also covers numbers
/// that it is later read with.
pub(crate) fn with_extremes(net: CpNet, numbers: &[Option<Numbers>]) -> CpNet {
    let (variables, mut statements) = (net.variables(), Vec::new());
    let table = |var: Var| {
        let table = net.table(var);
        let extreme = |order| match numbers[var.index()].as_ref()?.shape(order)? {
            Shape::Lowest => Some(Prefer::Lowest),
            Shape::Highest => Some(Prefer::Highest),
            Shape::Best(_) => None,
        };
        if table.rows().iter().all(|order| extreme(order).is_none()) {
            return table.clone();
        }
        for (row, order) in table.iter().filter(|row| !row.1.is_empty()) {
            let when = table.parents().context(row);
            statements.push(match extreme(order) {
                Some(prefer) => {
                    Statement::stated(variables, var, when, &prefer).expect("they are numbers")
                }
                None => Statement::new(var, when, order.clone()),
            });
        }
        Cpt::unconditional(Order::EMPTY)
    };
    let rest = assemble(variables, variables.vars().map(table));
    if statements.is_empty() {
        return rest;
    }
    rest.with_statements(statements)
        .expect("they are the rows of tables")
}

#[cfg(test)]
mod tests {
    use cpnet_core::rng;
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_fit_is_perfect_just_when_the_scores_have_its_shape() {
        let numbers = Numbers::of(&Variables::numbered([5]).unwrap(), Var::new(0)).unwrap();
        for trial in 0..500 {
            let mut rng = rng(0, trial);
            let [scores, weights] = [(); 2].map(|()| [(); 5].map(|()| rng.random::<f64>()));
            let own = crate::utility::order_by(scores.map(Some));
            let [monotone, peaked] = numbers.fit(&scores, &weights).unwrap();
            assert!(matches!(
                numbers.shape(&monotone.order),
                Some(Shape::Lowest | Shape::Highest)
            ));
            assert!(numbers.shape(&peaked.order).is_some() && peaked.misfit <= monotone.misfit);
            assert_eq!(peaked.misfit == 0.0, numbers.shape(&own).is_some());
            assert_eq!(peaked.misfit == 0.0, peaked.order == own);
        }
    }
}
