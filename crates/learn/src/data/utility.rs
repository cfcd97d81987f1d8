//! Pairs that trade one variable off against another.
//!
//! No CP-net orders such a pair, and counting it for each variable would credit one variable with
//! what another did: if dear things are mostly better made, dear would seem to be liked. So the
//! pairs are first explained by a utility with a few interactions (a Bradley-Terry model, grown
//! greedily), and the net is then learned from the swaps that this utility orders.

use cpnet_core::{CpNet, Outcome, Pair, Value, Var, Variables, rng};
use itertools::{Itertools, izip};
use rand::RngExt;
use rayon::prelude::*;

use super::columns::Columns;
use crate::family::pair_count;
use crate::work::Work;

/// The precision of the normal prior on each coefficient.
const RIDGE: f64 = 0.05;

/// The most rounds of adding interactions, and how many pairs all candidates may see in a round.
const ROUNDS: usize = 24;
const WORK: usize = 1 << 26;

/// The candidates of a round that are tried in turn.
const SHORTLIST: usize = 48;

/// What a new term must gain, in logarithms of the number of candidates. It is below 1 because the
/// gain is measured with the other coefficients held still, which understates it.
const NAMING: f64 = 0.6;

/// The steps of a fit, and the passes over the coefficients that solve each.
const STEPS: usize = 6;
const SWEEPS: usize = 4;

/// The most contexts, and about the most swaps, to draw for one variable.
const CONTEXTS: usize = 256;
const SWAPS: usize = 8192;

/// Whether the net sees a trade-off in the pair: among the variables that differ while none of
/// their ancestors does, some favour one side and some the other.
pub(super) fn trade_offs(net: &CpNet, pair: &Pair) -> bool {
    let mut touched = vec![false; net.variables().len()];
    let (mut for_better, mut for_worse) = (false, false);
    for &var in net.graph().order().expect("learned nets are acyclic") {
        let (table, better, worse) = (net.table(var), pair.better[var], pair.worse[var]);
        let below_a_difference = table.parents().iter().any(|parent| touched[parent.index()]);
        touched[var.index()] = below_a_difference || better != worse;
        if !below_a_difference {
            for_better |= table.at(&pair.better).prefers(better, worse);
            for_worse |= table.at(&pair.better).prefers(worse, better);
        }
    }
    for_better && for_worse
}

/// A product of factors, each of which is 1 less a constant where a variable has a value, and 0
/// less that constant elsewhere. The constant centres it, so that terms hardly overlap.
type Product = Vec<(Var, Value)>;

struct Term {
    product: Product,
    coefficient: f64,
    /// The pairs in which the product differs, with the better side's lead.
    leads: Vec<(u32, f32)>,
}

pub(super) struct Utility<'a> {
    variables: &'a Variables,
    sides: [Columns; 2],
    weights: Vec<f64>,
    /// How often each variable has each value.
    frequencies: Vec<Vec<f32>>,
    terms: Vec<Term>,
    /// How often a pair is the wrong way round, however clear its lead.
    slips: f64,
    /// For each pair, the first and second derivative of its log-likelihood in its lead in utility.
    slopes: Vec<f64>,
    curvatures: Vec<f64>,
}

impl<'a> Utility<'a> {
    /// Fits a utility whose interactions have at most `max_parents + 1` variables.
    pub fn fit(
        variables: &'a Variables,
        pairs: &[(&Pair, f64)],
        max_parents: usize,
        work: &Work,
    ) -> Self {
        let sides = Columns::of_sides(variables, pairs);
        let frequencies = variables.vars().map(|var| {
            let mut counts = vec![0.0; variables.size(var)];
            for &value in sides.iter().flat_map(|side| side.column(var)) {
                counts[value.index()] += 1.0;
            }
            let share = |count: f64| (count / (2 * pairs.len().max(1)) as f64) as f32;
            counts.into_iter().map(share).collect()
        });
        let mut utility = Self {
            variables,
            frequencies: frequencies.collect(),
            sides,
            weights: pairs.iter().map(|pair| pair.1).collect(),
            terms: Vec::new(),
            slips: 0.02,
            slopes: Vec::new(),
            curvatures: Vec::new(),
        };
        utility.terms = utility
            .factors()
            .map(|factor| utility.term(vec![factor]))
            .collect();
        utility.terms.retain(|term| !term.leads.is_empty());
        utility.refit();
        utility.grow(max_parents, work);
        utility
    }

    /// The values that occur, less one of each binary variable, whose factor would add nothing.
    fn factors(&self) -> impl Iterator<Item = (Var, Value)> + '_ {
        self.variables.vars().flat_map(move |var| {
            let size = self.variables.size(var);
            let seen = move |value: &Value| self.frequencies[var.index()][value.index()] > 0.0;
            Value::range(size)
                .skip(usize::from(size <= 2))
                .filter(seen)
                .map(move |value| (var, value))
        })
    }

    fn factor(&self, (var, value): (Var, Value)) -> impl Fn(Value) -> f32 + use<> {
        let frequency = self.frequencies[var.index()][value.index()];
        move |held| {
            if held == value {
                1.0 - frequency
            } else {
                -frequency
            }
        }
    }

    /// The product on each side of each pair.
    fn evaluate(&self, product: &[(Var, Value)]) -> [Vec<f32>; 2] {
        self.sides.each_ref().map(|side| {
            let mut values = vec![1.0; self.weights.len()];
            for &(var, value) in product {
                let factor = self.factor((var, value));
                izip!(&mut values, side.column(var))
                    .for_each(|(value, &held)| *value *= factor(held));
            }
            values
        })
    }

    fn term(&self, product: Product) -> Term {
        let [better, worse] = self.evaluate(&product);
        let leads = izip!(0.., better, worse).filter(|(_, a, b)| a != b);
        Term {
            leads: leads.map(|(at, a, b)| (at, a - b)).collect(),
            product,
            coefficient: 0.0,
        }
    }

    /// Fisher scoring, each step of which is solved by coordinate descent.
    fn refit(&mut self) {
        for _ in 0..STEPS {
            let mut leads = vec![0.0; self.weights.len()];
            for term in &self.terms {
                for &(at, lead) in &term.leads {
                    leads[at as usize] += term.coefficient * f64::from(lead);
                }
            }
            let chances = leads
                .into_iter()
                .map(|lead: f64| 1.0 / (1.0 + (-lead).exp()))
                .collect_vec();
            let observed = |chance: f64, slips: f64| slips + (1.0 - 2.0 * slips) * chance;
            // One step of expectation maximisation for the rate of slips.
            for _ in 0..4 {
                let slipped = izip!(&chances, &self.weights).map(|(&chance, weight)| {
                    weight * self.slips * (1.0 - chance) / observed(chance, self.slips)
                });
                self.slips = ((slipped.sum::<f64>() + 0.1)
                    / (self.weights.iter().sum::<f64>() + 5.0))
                    .clamp(0.001, 0.25);
            }
            (self.slopes, self.curvatures) = izip!(chances, &self.weights)
                .map(|(chance, weight)| {
                    let (p, rise) = (
                        observed(chance, self.slips),
                        (1.0 - 2.0 * self.slips) * chance * (1.0 - chance),
                    );
                    (weight * rise / p, weight * rise * rise / (p * (1.0 - p)))
                })
                .unzip();
            for _ in 0..SWEEPS {
                for term in &mut self.terms {
                    term.step(&mut self.slopes, &self.curvatures);
                }
            }
        }
    }

    /// Adds the interactions that pay for their description. Candidates grow from a queue of the
    /// terms so far and of those that came close, as many in each round as the work allows.
    fn grow(&mut self, max_parents: usize, work: &Work) {
        let factors = self.factors().collect_vec();
        let most = (WORK / (factors.len() * self.weights.len()).max(1)).max(8);
        let (mut queue, mut near_misses) = (Vec::new(), Vec::new());
        let mut hopeful_rounds = 2;
        for _ in 0..ROUNDS {
            if !work.allows(self.terms.len() * self.weights.len()) {
                break;
            }
            if queue.is_empty() {
                if hopeful_rounds == 0 {
                    break;
                }
                hopeful_rounds -= 1;
                let by_strength =
                    |a: &&Term, b: &&Term| a.coefficient.abs().total_cmp(&b.coefficient.abs());
                queue = std::mem::take(&mut near_misses);
                queue.truncate(most);
                queue.extend(
                    self.terms
                        .iter()
                        .sorted_by(by_strength)
                        .map(|term| term.product.clone()),
                );
                queue.retain(|base: &Product| base.len() <= max_parents);
            }
            let bases = queue.split_off(queue.len().saturating_sub(most));
            let candidates = bases
                .par_iter()
                .filter(|_| work.allows(factors.len() * self.weights.len()))
                .flat_map_iter(|base| self.extensions(base, &factors));
            let known = self.terms.len();
            near_misses.extend(self.admit(candidates.collect()));
            if self.terms.len() > known {
                self.refit();
                hopeful_rounds = 1;
            }
        }
    }

    /// Tries the best candidates in turn, and returns those that fall short.
    fn admit(&mut self, mut candidates: Vec<(f64, Product)>) -> Vec<Product> {
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let naming = (candidates.len() as f64).ln_1p() * NAMING;
        let products = candidates.into_iter().map(|candidate| candidate.1).unique();
        let fresh =
            products.filter(|product| self.terms.iter().all(|term| term.product != *product));
        let mut near_misses = Vec::new();
        for product in fresh.take(SHORTLIST).collect_vec() {
            let mut term = self.term(product);
            if gain(term.derivatives(&self.slopes, &self.curvatures)) > naming {
                term.step(&mut self.slopes, &self.curvatures);
                self.terms.push(term);
            } else {
                near_misses.push(term.product);
            }
        }
        near_misses
    }

    /// Each product with one more factor, and what it would gain.
    fn extensions(&self, base: &Product, factors: &[(Var, Value)]) -> Vec<(f64, Product)> {
        let [better, worse] = self.evaluate(base);
        let [slopes, curvatures] =
            [&self.slopes, &self.curvatures].map(|all| all.iter().map(|&x| x as f32).collect_vec());
        let (mut leads, mut bent) = (better.clone(), better.clone());
        let new = factors
            .iter()
            .filter(|(var, _)| base.iter().all(|held| held.0 != *var));
        new.map(|&(var, value)| {
            let factor = self.factor((var, value));
            let [a, b] = self.sides.each_ref().map(|side| side.column(var));
            for (lead, x, &a, y, &b) in izip!(&mut leads, &better, a, &worse, b) {
                *lead = x * factor(a) - y * factor(b);
            }
            izip!(&mut bent, &leads, &curvatures)
                .for_each(|(bent, lead, curvature)| *bent = lead * curvature);
            let product = base
                .iter()
                .copied()
                .chain([(var, value)])
                .sorted()
                .collect();
            (gain((dot(&leads, &slopes), dot(&leads, &bent))), product)
        })
        .collect()
    }

    /// Swaps in random contexts, each weighted by how sure the utility is of it.
    pub fn swaps(&self) -> Vec<(Pair, f64)> {
        let mut rng = rng(cpnet_core::DEFAULT_SEED, 0);
        let mut swaps = Vec::new();
        for var in self.variables.vars() {
            let about = |term: &&Term| term.product.iter().any(|factor| factor.0 == var);
            let terms = self.terms.iter().filter(about).collect_vec();
            let involved = terms
                .iter()
                .flat_map(|term| &term.product)
                .map(|factor| factor.0);
            let others = involved
                .filter(|&other| other != var)
                .unique()
                .collect_vec();
            let size = self.variables.size(var);
            let draws = (SWAPS / pair_count(size).max(1)).clamp(1, CONTEXTS);
            let contexts = (0..draws).map(|_| {
                let mut context = Outcome::first(self.variables.len());
                for &other in &others {
                    context[other] = Value::new(rng.random_range(0..self.variables.size(other)));
                }
                context
            });
            let seen = Value::range(size)
                .filter(|value| self.frequencies[var.index()][value.index()] > 0.0);
            for (count, context) in contexts.sorted().dedup_with_count() {
                let valued = seen.clone().map(|value| {
                    let outcome = context.with(var, value);
                    (self.value(&terms, &outcome), outcome)
                });
                let ranked = valued.sorted_by(|a, b| b.0.total_cmp(&a.0));
                for ((high, better), (low, worse)) in ranked.tuple_combinations() {
                    let sureness = ((high - low) / 2.0).tanh();
                    if sureness > 1e-6 {
                        swaps.push((Pair { better, worse }, count as f64 * sureness));
                    }
                }
            }
        }
        swaps
    }

    fn value(&self, terms: &[&Term], outcome: &Outcome) -> f64 {
        let factor = |&(var, value): &(Var, Value)| self.factor((var, value))(outcome[var]);
        let value = |term: &&Term| {
            term.coefficient * f64::from(term.product.iter().map(factor).product::<f32>())
        };
        terms.iter().map(value).sum()
    }
}

impl Term {
    /// The slope and curvature of the log-likelihood in its coefficient, from each pair's.
    fn derivatives(&self, slopes: &[f64], curvatures: &[f64]) -> (f64, f64) {
        self.leads.iter().fold((0.0, 0.0), |sums, &(at, lead)| {
            let (at, lead) = (at as usize, f64::from(lead));
            (
                sums.0 + lead * slopes[at],
                sums.1 + lead * lead * curvatures[at],
            )
        })
    }

    /// Moves the coefficient to the top of the quadratic approximation.
    fn step(&mut self, slopes: &mut [f64], curvatures: &[f64]) {
        let (slope, curvature) = self.derivatives(slopes, curvatures);
        let ridge = RIDGE / 4f64.powi(self.product.len() as i32 - 1);
        let step = (slope - ridge * self.coefficient) / (curvature + ridge);
        self.coefficient += step;
        for &(at, lead) in &self.leads {
            slopes[at as usize] -= step * f64::from(lead) * curvatures[at as usize];
        }
    }
}

/// A dot product, in separate sums so that it is vectorised.
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let sums = izip!(a, b).fold([0.0; 16], |sums, (a, b)| {
        std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane])
    });
    let rest = izip!(a_rest, b_rest).map(|(a, b)| a * b);
    sums.into_iter().chain(rest).map(f64::from).sum()
}

/// The nats that a new term would save.
fn gain((slope, curvature): (f64, f64)) -> f64 {
    slope * slope / (2.0 * curvature + RIDGE / 4.0)
}
