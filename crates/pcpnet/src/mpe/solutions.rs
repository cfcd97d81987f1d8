//! Solutions of subtrees, shared between the solutions that contain them, and
//! their exact order.

use std::cmp::Ordering;

use cpnet_core::Fraction;
use rustc_hash::FxHashMap;

use super::tree::Tree;
use super::{Exact, Problem};

/// A solution of one subtree, or of several siblings, under fixed values above.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Id(usize);

/// The solution of no variables.
pub(crate) const EMPTY: Id = Id(0);

#[derive(Clone, Copy)]
enum Shape {
    Empty,
    Choice { var: u32, value: u32, below: Id },
    Both(Id, Id),
}

impl Shape {
    fn parts(self) -> impl Iterator<Item = Id> {
        let parts = match self {
            Shape::Empty => [None, None],
            Shape::Choice { below, .. } => [Some(below), None],
            Shape::Both(a, b) => [Some(a), Some(b)],
        };
        parts.into_iter().flatten()
    }
}

/// How one solution differs from another of the same variables.
#[derive(Clone)]
struct Difference {
    /// The probability of the other over that of the one.
    ratio: Fraction,
    /// The first variable on which they differ, and the order of its values.
    first: Option<(usize, Ordering)>,
}

impl Difference {
    const NONE: Self = Self {
        ratio: Fraction::ONE,
        first: None,
    };

    /// Adds the difference on some other variables.
    fn include(&mut self, other: &Self) {
        if other.ratio != Fraction::ONE {
            self.ratio *= &other.ratio;
        }
        self.first = self.first.into_iter().chain(other.first).min();
    }
}

/// What is left to do in a walk over two solutions.
enum Task {
    Enter(Id, Id),
    /// With the difference found before these two were entered.
    Leave(Id, Id, Difference),
}

pub(crate) struct Solutions<'a> {
    problem: &'a Problem,
    tree: &'a Tree,
    exact: Exact<'a>,
    tolerance: f64,
    /// The families whose deepest variable each node is.
    families: Vec<Vec<usize>>,
    nodes: Vec<(f64, Shape)>,
    /// Without this, a long run of ties would be walked again at each of its variables.
    compared: FxHashMap<(Id, Id), Difference>,
    scratch: [Vec<usize>; 2],
    /// Steps that the meter has yet to count.
    work: usize,
}

impl<'a> Solutions<'a> {
    pub fn new(problem: &'a Problem, tree: &'a Tree, exact: Exact<'a>, tolerance: f64) -> Self {
        let mut families = vec![Vec::new(); tree.root() + 1];
        for (family, scope) in problem.scopes.iter().enumerate() {
            families[tree.deepest(scope)].push(family);
        }
        let scratch = vec![0; tree.root() + 1];
        Solutions {
            problem,
            tree,
            exact,
            tolerance,
            families,
            nodes: vec![(0.0, Shape::Empty)],
            compared: FxHashMap::default(),
            scratch: [scratch.clone(), scratch],
            work: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        2 * (size_of_val(&*self.nodes) + size_of::<Difference>() * self.compared.len())
    }

    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    pub fn cost(&self, id: Id) -> f64 {
        self.nodes[id.0].0
    }

    pub fn choice(&mut self, var: usize, value: usize, excess: f64, below: Id) -> Id {
        let (var, value) = (var as u32, value as u32);
        self.push(
            excess + self.cost(below),
            Shape::Choice { var, value, below },
        )
    }

    pub fn both(&mut self, a: Id, b: Id) -> Id {
        self.push(self.cost(a) + self.cost(b), Shape::Both(a, b))
    }

    fn push(&mut self, cost: f64, shape: Shape) -> Id {
        self.work += 2;
        self.nodes.push((cost, shape));
        Id(self.nodes.len() - 1)
    }

    fn shape(&self, id: Id) -> Shape {
        self.nodes[id.0].1
    }

    /// The values that a solution of the whole tree gives the variables.
    pub fn assignment(&self, id: Id) -> Vec<usize> {
        let mut assignment = vec![0; self.tree.root() + 1];
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            if let Shape::Choice { var, value, .. } = self.shape(id) {
                assignment[var as usize] = value as usize;
            }
            pending.extend(self.shape(id).parts());
        }
        assignment.pop();
        assignment
    }

    /// Orders two solutions at or below `top`: the more probable first, and then by
    /// the tie rule. `above` holds the values of `top`'s ancestors and its own.
    pub fn compare(&mut self, a: Id, b: Id, top: usize, above: &[usize]) -> Ordering {
        let gap = self.cost(a) - self.cost(b);
        if gap.abs() > self.tolerance {
            return gap.total_cmp(&0.0);
        }
        let Difference { ratio, first } = self.difference(a, b, top, above);
        let by_values = first.map_or(Ordering::Equal, |(_, order)| order);
        ratio.cmp(&Fraction::ONE).then(by_values)
    }

    /// Walks two solutions side by side, parents first, skipping what they share.
    fn difference(&mut self, a: Id, b: Id, top: usize, above: &[usize]) -> Difference {
        self.scratch
            .iter_mut()
            .for_each(|side| side[top] = above[top]);
        let (mut total, mut tasks) = (Difference::NONE, vec![Task::Enter(a, b)]);
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(a, b) if a == b => {}
                Task::Enter(a, b) if let Some(known) = self.compared.get(&(a, b)) => {
                    total.include(known)
                }
                Task::Enter(a, b) => {
                    let own = self.enter(a, b, top, above);
                    tasks.push(Task::Leave(a, b, std::mem::replace(&mut total, own)));
                    let parts = self.shape(a).parts().zip(self.shape(b).parts());
                    tasks.extend(parts.map(|(a, b)| Task::Enter(a, b)));
                }
                Task::Leave(a, b, before) => {
                    // Long ratios would take memory that nothing counts.
                    if total.ratio.to_u64s().is_some() {
                        self.compared.insert((a, b), total.clone());
                    }
                    total.include(&before);
                }
            }
        }
        total
    }

    /// The difference in the variable, if any, that two solutions start with.
    fn enter(&mut self, a: Id, b: Id, top: usize, above: &[usize]) -> Difference {
        self.work += 32;
        let (Shape::Choice { var, value: x, .. }, Shape::Choice { value: y, .. }) =
            (self.shape(a), self.shape(b))
        else {
            return Difference::NONE;
        };
        let var = var as usize;
        (self.scratch[0][var], self.scratch[1][var]) = (x as usize, y as usize);
        let position = &self.tree.position;
        let [one, other] = self.scratch.each_ref().map(|side| {
            move |v: usize| {
                if position[v] > position[top] {
                    above[v]
                } else {
                    side[v]
                }
            }
        });
        let families = self.families[var].iter().copied();
        Difference {
            ratio: self.problem.ratio(families, &one, &other, self.exact),
            first: (x != y).then(|| (var, x.cmp(&y))),
        }
    }
}
