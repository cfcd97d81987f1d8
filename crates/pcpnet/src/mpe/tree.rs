//! An elimination order, and the pseudo-tree that it gives the search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::Problem;

/// No table over more neighbours than this fits in memory, so from here on the
/// graph is taken to be complete. That keeps ordering a huge dense graph cheap.
const MAX_DEGREE: usize = 64;

/// A tree in which the variables of each factor lie on one branch, so that
/// sibling subtrees are independent once their ancestors have values.
///
/// The root is an extra node, numbered after the variables.
pub(crate) struct Tree {
    /// The variables in elimination order: children before parents.
    pub order: Vec<usize>,
    /// Each node's place in `order`.
    pub position: Vec<usize>,
    /// Larger subtrees come first, as they are the likelier to fail.
    pub children: Vec<Vec<usize>>,
    /// The ancestors that a subtree depends on, where the search can meet the
    /// same values for them twice.
    pub context: Vec<Option<Vec<usize>>>,
    /// Whether some variables have too many neighbours to be eliminated, whatever the effort.
    pub is_dense: bool,
}

impl Tree {
    /// Variables that can be eliminated exactly, with a table of at most `max_entries`, go first,
    /// by the min-fill heuristic (Kjærulff, 1990). Of the others, those in the most families go
    /// last, so that the search decides them first: that prunes far more than a low width does.
    /// Tied variables come after the others, and lie on one branch.
    pub fn new(problem: &Problem, max_entries: usize) -> Self {
        let variables = problem.sizes.len();
        let mut graph = Graph::new(problem, max_entries);
        let mut neighbours = vec![None; variables + 1];
        let mut order = Vec::with_capacity(variables);
        for (var, around) in graph.eliminate() {
            order.push(var);
            neighbours[var] = Some(around);
        }
        let eliminated = order.len();
        let chain_start = order.iter().take_while(|&&v| !problem.is_tied(v)).count();
        order.extend((0..variables).rev().filter(|&v| neighbours[v].is_none()));
        order[eliminated..].sort_by_key(|&v| graph.families[v]);
        let mut position = vec![variables; variables + 1];
        for (place, &var) in order.iter().enumerate() {
            position[var] = place;
        }

        let mut children = vec![Vec::new(); variables + 1];
        let mut context = vec![None; variables + 1];
        let mut size = vec![1usize; variables + 1];
        for (place, &var) in order.iter().enumerate() {
            let parent = match &neighbours[var] {
                Some(around) if place < chain_start => around.iter().min_by_key(|&&v| position[v]),
                _ => order.get(place + 1),
            };
            let parent = parent.copied().unwrap_or(variables);
            children[parent].push(var);
            size[parent] += size[var];
            if place < chain_start {
                let above = neighbours[parent].as_ref().map_or(usize::MAX, Vec::len);
                context[var] = neighbours[var]
                    .take()
                    .filter(|around| around.len() <= above);
            }
        }
        for siblings in &mut children {
            siblings.sort_by_key(|&v| Reverse(size[v]));
        }
        Tree {
            order,
            position,
            children,
            context,
            is_dense: eliminated < variables,
        }
    }

    pub fn root(&self) -> usize {
        self.order.len()
    }

    /// The deepest variable of `scope`, or the root if there is none.
    pub fn deepest(&self, scope: &[usize]) -> usize {
        let deepest = scope.iter().min_by_key(|&&v| self.position[v]);
        deepest.copied().unwrap_or(self.root())
    }
}

/// The graph that joins the variables of each factor.
struct Graph<'a> {
    problem: &'a Problem,
    max_entries: usize,
    /// The number of families that each variable is in.
    families: Vec<usize>,
    adjacent: Vec<FxHashSet<usize>>,
    /// Variables of scopes too wide to join, which are never eliminated.
    pinned: Vec<bool>,
}

/// How soon a variable is eliminated: the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Score {
    Exact { fill: usize, degree: usize },
    Split { families: usize, degree: usize },
}

impl<'a> Graph<'a> {
    fn new(problem: &'a Problem, max_entries: usize) -> Self {
        let variables = problem.sizes.len();
        let mut graph = Graph {
            problem,
            max_entries,
            families: vec![0; variables],
            adjacent: vec![FxHashSet::default(); variables],
            pinned: vec![false; variables],
        };
        for scope in &problem.scopes {
            scope.iter().for_each(|&v| graph.families[v] += 1);
            if scope.len() > MAX_DEGREE {
                scope.iter().for_each(|&v| graph.pinned[v] = true);
            } else {
                graph.join(scope);
            }
        }
        graph
    }

    fn join(&mut self, clique: &[usize]) {
        for &a in clique {
            self.adjacent[a].extend(clique.iter().filter(|&&b| b != a));
        }
    }

    fn score(&self, var: usize) -> Option<(bool, Score)> {
        let sizes = &self.problem.sizes;
        let around = &self.adjacent[var];
        let degree = around.len();
        if self.pinned[var] || degree > MAX_DEGREE {
            return None;
        }
        let entries = around
            .iter()
            .fold(sizes[var], |n, &v| n.saturating_mul(sizes[v]));
        let apart = |&a: &usize| {
            around
                .iter()
                .filter(|&&b| a < b && !self.adjacent[a].contains(&b))
                .count()
        };
        let families = self.families[var];
        let fill = (entries <= self.max_entries).then(|| around.iter().map(apart).sum());
        let score = fill.map_or(Score::Split { families, degree }, |fill| Score::Exact {
            fill,
            degree,
        });
        Some((self.problem.is_tied(var), score))
    }

    /// The variables in the order of elimination, each with its neighbours at that time.
    fn eliminate(&mut self) -> Vec<(usize, Vec<usize>)> {
        let mut scores: Vec<_> = (0..self.adjacent.len()).map(|v| self.score(v)).collect();
        let entry = |var, score: Option<_>| score.map(|score| (Reverse(score), var));
        let mut queue: BinaryHeap<_> = (0..)
            .zip(&scores)
            .filter_map(|(v, &s)| entry(v, s))
            .collect();
        let mut eliminated = Vec::new();
        while let Some((Reverse(score), var)) = queue.pop() {
            if scores[var].take_if(|current| *current == score).is_none() {
                continue;
            }
            let mut around: Vec<_> = std::mem::take(&mut self.adjacent[var])
                .into_iter()
                .collect();
            around.sort_unstable();
            for &v in &around {
                self.adjacent[v].remove(&var);
            }
            self.join(&around);
            for &v in &around {
                scores[v] = self.score(v);
                queue.extend(entry(v, scores[v]));
            }
            eliminated.push((var, around));
        }
        eliminated
    }
}
