//! Random polytrees (Cornelio et al., 2015, Section 5.3).
//!
//! The paper rejects each parent that is already connected to the child, which takes quadratic
//! time once one component holds nearly every variable. Drawing from the other components by size
//! gives the same distribution.

use rand::{Rng, RngExt};

use crate::shape::Dag;

pub(crate) fn polytree(variables: usize, max_parents: usize, rng: &mut impl Rng) -> Dag {
    // A component is filed under its latest variable.
    let mut members: Vec<Vec<usize>> = Vec::with_capacity(variables);
    let mut sizes = SumTree::new(variables);
    Dag::in_order((0..variables).map(|child| {
        let wanted = rng.random_range(0..=max_parents.min(child));
        let (mut parents, mut joined) = (Vec::new(), vec![child]);
        while parents.len() < wanted && sizes.total() > 0 {
            let (component, member) = sizes.locate(rng.random_range(0..sizes.total()));
            sizes.set(component, 0);
            let mut other = std::mem::take(&mut members[component]);
            parents.push(other[member]);
            if other.len() > joined.len() {
                std::mem::swap(&mut other, &mut joined);
            }
            joined.extend(other);
        }
        sizes.set(child, joined.len());
        members.push(joined);
        parents
    }))
}

/// Weights at the leaves of a binary tree whose node `i` sums nodes `2i` and `2i + 1`.
struct SumTree(Vec<usize>);

impl SumTree {
    fn new(leaves: usize) -> Self {
        Self(vec![0; 2 * leaves])
    }

    fn total(&self) -> usize {
        self.0[1]
    }

    fn set(&mut self, leaf: usize, weight: usize) {
        let mut node = self.0.len() / 2 + leaf;
        self.0[node] = weight;
        while node > 1 {
            node /= 2;
            self.0[node] = self.0[2 * node] + self.0[2 * node + 1];
        }
    }

    /// The leaf that holds this unit of the total, and the unit's place within it.
    fn locate(&self, mut unit: usize) -> (usize, usize) {
        let (mut node, leaves) = (1, self.0.len() / 2);
        while node < leaves {
            node *= 2;
            if unit >= self.0[node] {
                unit -= self.0[node];
                node += 1;
            }
        }
        (node - leaves, unit)
    }
}
