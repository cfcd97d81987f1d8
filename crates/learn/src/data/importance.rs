//! What matters most: a list of variables, of which the first that differs decides a trade-off.
//!
//! This is a lexicographic order, and so a consistent CP-theory (Wilson, 2004). One variable may
//! stand in the list more than once, its best values first: a very low price may count for more than
//! the brand, while the brand counts for more than the gap between two high ones. The list is found
//! by local search, to agree with a utility on the kind of pairs that were asked about.

use std::ops::Range;

use cpnet_core::{Condition, CpNet, Order, Outcome, Outweighs, Statement, Value, ValueSet, Var};
use itertools::Itertools;

use super::designs::Design;
use crate::utility::{Local, Term};

/// The most variables in a list, apart from their ancestors, and the most passes over them.
const LISTED: usize = 24;
const PASSES: usize = 4;

/// How many values the samples of all agents may hold together, and the bounds on one's pairs.
const SAMPLED: usize = 1 << 21;
const SAMPLE_SIZES: (usize, usize) = (256, 4096);

/// The weight of the pairs that are made up from the sides of others, which settle what few
/// designs leave open.
const RECOMBINED: f64 = 0.1;

/// The share of all pairs that a further place for a variable must get right.
const SPLIT: f64 = 0.005;

/// The list ends with the last place that is right this much more often than wrong.
const USEFUL: f64 = 0.02;

/// A place in the list of what matters most.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Priority {
    /// The variable, which outweighs all that come later or are not listed.
    pub var: Var,
    /// If it has several places, the values that win at this one, best first.
    pub values: Option<Vec<Value>>,
    /// The answers about the pairs that this place decides, which it agrees with.
    pub agreeing: usize,
    /// The other answers about those pairs.
    pub opposing: usize,
}

/// The pairs on which a list is judged, with weights that add up to 1.
pub(super) struct Sample<'a>(Vec<([&'a Outcome; 2], f64)>);

impl<'a> Sample<'a> {
    pub fn new(designs: &[Design<'a>], cost: usize) -> Self {
        let size = (SAMPLED / cost.max(1)).clamp(SAMPLE_SIZES.0, SAMPLE_SIZES.1);
        let asked = designs.iter().step_by(designs.len().div_ceil(size).max(1));
        let total: f64 = asked.clone().map(Design::total).sum();
        let mut pairs = asked
            .map(|design| (design.sides, (1.0 - RECOMBINED) * design.total() / total))
            .collect_vec();
        let sides = pairs.iter().flat_map(|pair| pair.0).collect_vec();
        let made = (size / 2).min(8 * sides.len());
        let recombined =
            |at: usize| [at, at + 2 + at / sides.len()].map(|at| sides[at % sides.len()]);
        pairs.extend((0..made).map(|at| (recombined(at), RECOMBINED / made as f64)));
        Self(pairs)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

/// A variable, for the pairs in which the better of its two values has one of these ranks.
#[derive(Clone, Debug, PartialEq)]
struct Place {
    var: Var,
    ranks: Range<usize>,
}

/// What a variable says about a pair: the better rank of its two values, and 1 if it favours the
/// first side or -1 if the second. The rank is `EQUAL` where they are the same.
type Say = (u16, i8);
const EQUAL: u16 = u16::MAX;

struct Search<'a> {
    net: &'a CpNet,
    /// For each pair, its weight times the utility's chance of the first side less the second's.
    margins: Vec<f64>,
    /// For each variable in the list, its say on each pair.
    says: Vec<Vec<Say>>,
    list: Vec<Place>,
}

/// The acyclic net with the importance that best follows a utility, and that importance as a list.
pub(super) fn with_importance(
    net: CpNet,
    utility: &[Term],
    sample: &Sample,
    own: &[Design],
) -> (CpNet, Vec<Priority>) {
    let mut search = Search::new(&net, utility, sample);
    for _ in 0..PASSES {
        let before = search.list.clone();
        before
            .iter()
            .map(|place| place.var)
            .unique()
            .for_each(|var| search.relocate(var));
        if search.list == before {
            break;
        }
    }
    search.trim(sample);
    let (statements, priorities) = (search.statements(), search.priorities(own));
    let net = net
        .with_statements(statements)
        .expect("they repeat only what the tables say");
    (net, priorities)
}

impl<'a> Search<'a> {
    /// Starts from the variables in the order of their range in utility, after their parents.
    fn new(net: &'a CpNet, utility: &[Term], sample: &Sample) -> Self {
        let variables = net.variables();
        let mut ranges = vec![0.0f64; variables.len()];
        let locals = Local::of_each(variables, utility);
        for &var in net
            .graph()
            .order()
            .expect("learned nets are acyclic")
            .iter()
            .rev()
        {
            let (low, high) = locals[var.index()]
                .scores(&[])
                .into_iter()
                .minmax()
                .into_option()
                .unwrap_or_default();
            let below = net
                .graph()
                .children(var)
                .map(|child| ranges[child.index()] + 1e-6);
            ranges[var.index()] = below.fold(high - low, f64::max);
        }
        let stated = |&var: &Var| net.table(var).rows().iter().any(|order| !order.is_empty());
        let widest = |a: &Var, b: &Var| ranges[b.index()].total_cmp(&ranges[a.index()]);
        let listed = net.graph().with_ancestors(
            variables
                .vars()
                .filter(stated)
                .sorted_by(widest)
                .take(LISTED),
        );
        let mut says = vec![Vec::new(); variables.len()];
        for &var in &listed {
            says[var.index()] = Self::says(net, var, sample.0.iter().map(|pair| pair.0));
        }
        let worth = |outcome: &Outcome| utility.iter().map(|term| term.at(outcome)).sum::<f64>();
        let margin = |&([a, b], weight): &([&Outcome; 2], f64)| {
            weight * ((worth(a) - worth(b)) / 2.0).tanh()
        };
        let place = |var: Var| Place {
            var,
            ranks: 0..variables.size(var),
        };
        Self {
            net,
            margins: sample.0.iter().map(margin).collect(),
            says,
            list: listed.into_iter().sorted_by(widest).map(place).collect(),
        }
    }

    fn ranking(net: &CpNet, var: Var) -> Vec<Value> {
        net.table(var).rows()[0].ranking(net.variables().size(var))
    }

    fn says<'p>(net: &CpNet, var: Var, pairs: impl Iterator<Item = [&'p Outcome; 2]>) -> Vec<Say> {
        let mut ranks = vec![0; net.variables().size(var)];
        (0..)
            .zip(Self::ranking(net, var))
            .for_each(|(rank, value)| ranks[value.index()] = rank);
        let say = |[first, second]: [&Outcome; 2]| {
            let (order, a, b) = (net.table(var).at(first), first[var], second[var]);
            let rank = if a == b {
                EQUAL
            } else {
                ranks[a.index()].min(ranks[b.index()])
            };
            (
                rank,
                i8::from(order.prefers(a, b)) - i8::from(order.prefers(b, a)),
            )
        };
        pairs.map(say).collect()
    }

    /// The position of the first place that tells the two sides of a pair apart, and its verdict.
    fn decide(&self, says: &[Vec<Say>], pair: usize) -> (usize, f64) {
        let decides = |(at, place): (usize, &Place)| {
            let (rank, verdict) = says[place.var.index()][pair];
            place
                .ranks
                .contains(&rank.into())
                .then_some((at, verdict.into()))
        };
        self.list
            .iter()
            .enumerate()
            .find_map(decides)
            .unwrap_or((self.list.len(), 0.0))
    }

    /// Takes a variable out and puts it back where it does best, between its parents and children.
    fn relocate(&mut self, var: Var) {
        let (graph, size) = (self.net.graph(), self.net.variables().size(var));
        let held = self
            .list
            .iter()
            .position(|place| place.var == var)
            .unwrap_or(0);
        self.list.retain(|place| place.var != var);
        let is_parent = |a: Var, b: Var| graph.parents(b).contains(&a);
        let first = self
            .list
            .iter()
            .rposition(|place| is_parent(place.var, var))
            .map_or(0, |at| at + 1);
        let last = self
            .list
            .iter()
            .position(|place| is_parent(var, place.var))
            .unwrap_or(self.list.len());

        // For each rank, what it gains at each position.
        let mut gains = vec![vec![0.0; self.list.len() + 1]; size];
        for (pair, &(rank, verdict)) in self.says[var.index()].iter().enumerate() {
            if rank != EQUAL {
                let (at, otherwise) = self.decide(&self.says, pair);
                gains[usize::from(rank)][at] +=
                    self.margins[pair] * (f64::from(verdict) - otherwise);
            }
        }
        for gains in &mut gains {
            (1..gains.len())
                .rev()
                .for_each(|at| gains[at - 1] += gains[at]);
        }
        gains[0][held] += 1e-12;

        // The best positions for the ranks, which never fall, by dynamic programming.
        let may_split = self.net.table(var).parents().is_empty()
            && self.list.iter().map(|place| place.var).all_unique();
        let split = if may_split {
            2.0 * SPLIT
        } else {
            f64::INFINITY
        };
        let source = |totals: &[f64], at: usize| {
            let reached = |from: usize| (from, totals[from] - if from < at { split } else { 0.0 });
            (first..=at)
                .map(reached)
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .unwrap_or((at, 0.0))
        };
        for rank in 1..size {
            (first..=last).for_each(|at| gains[rank][at] += source(&gains[rank - 1], at).1);
        }
        let best =
            (first..=last).max_by(|&a, &b| gains[size - 1][a].total_cmp(&gains[size - 1][b]));
        let (mut at, mut end) = (best.unwrap_or(first), size);
        for rank in (0..size).rev() {
            let from = rank.checked_sub(1).map(|above| source(&gains[above], at).0);
            if from != Some(at) {
                self.list.insert(
                    at,
                    Place {
                        var,
                        ranks: rank..end,
                    },
                );
                (at, end) = (from.unwrap_or(at), rank);
            }
        }
        self.list.dedup_by(|next, place| {
            place.ranks.end = if next.var == place.var {
                next.ranks.end
            } else {
                place.ranks.end
            };
            next.var == place.var
        });
    }

    /// Drops the places at the end that decide no better than a coin.
    fn trim(&mut self, sample: &Sample) {
        let mut gains = vec![0.0; self.list.len() + 1];
        for (pair, (margin, (_, weight))) in self.margins.iter().zip(&sample.0).enumerate() {
            let (at, verdict) = self.decide(&self.says, pair);
            gains[at] += margin * verdict - 2.0 * USEFUL * weight;
        }
        self.list.truncate(
            gains
                .iter()
                .rposition(|&gain| gain > 0.0)
                .map_or(0, |at| at + 1),
        );
    }

    /// At each place, the variable outweighs those that have not come yet. One that has come in
    /// part is outweighed while it has one of its other values, from which it can only rise or stay
    /// among them.
    fn statements(&self) -> Vec<Statement> {
        let variables = self.net.variables();
        let (mut later, mut statements) = (variables.vars().collect_vec(), Vec::new());
        let mut unfinished: Option<Condition> = None;
        for &Place { var, ref ranks } in &self.list {
            later.retain(|&other| other != var);
            unfinished.take_if(|condition| condition.var() == var);
            let outweighs = Outweighs::Variables(later.clone());
            if ranks.end < variables.size(var) {
                let (ranking, order) =
                    (Self::ranking(self.net, var), &self.net.table(var).rows()[0]);
                let top: ValueSet = ranking[..ranks.end].iter().copied().collect();
                let wins = Order::closure(ranking.len(), |value| order.better_than(value) & &top);
                statements.push(
                    Statement::new(var, None::<Condition>, wins.expect("part of an order"))
                        .outweighing(outweighs),
                );
                unfinished = Some(Condition::none(var, top));
                continue;
            }
            statements.push(Statement::importance(var, None::<Condition>, outweighs));
            if let Some(condition) = &unfinished {
                let more = later.iter().copied().chain([condition.var()]).sorted();
                statements.push(Statement::importance(
                    var,
                    [condition.clone()],
                    Outweighs::Variables(more.collect()),
                ));
            }
        }
        statements.retain(|statement| statement.outweighs().is_some());
        statements
    }

    fn priorities(&self, own: &[Design]) -> Vec<Priority> {
        let mut says = vec![Vec::new(); self.says.len()];
        for place in &self.list {
            says[place.var.index()] =
                Self::says(self.net, place.var, own.iter().map(|design| design.sides));
        }
        let mut tallies = vec![[0; 2]; self.list.len() + 1];
        for (pair, design) in own.iter().enumerate() {
            let (at, verdict) = self.decide(&says, pair);
            for (side, answers) in design
                .answers
                .into_iter()
                .enumerate()
                .filter(|_| verdict != 0.0)
            {
                tallies[at][side ^ usize::from(verdict < 0.0)] += answers;
            }
        }
        let priority = |(Place { var, ranks }, [agreeing, opposing]): (&Place, [usize; 2])| {
            let ranking = Self::ranking(self.net, *var);
            let values = (ranks.len() < ranking.len()).then(|| ranking[ranks.clone()].to_vec());
            Priority {
                var: *var,
                values,
                agreeing,
                opposing,
            }
        };
        self.list.iter().zip(tallies).map(priority).collect()
    }
}
