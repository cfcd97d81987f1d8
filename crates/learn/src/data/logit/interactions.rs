//! Which interactions a model has: grown greedily, and then pruned to the significant ones.

use cpnet_core::Value;
use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::basis::Role;
use super::model::Model;
use crate::family::ln_choose;
use crate::utility::Factor;
use crate::work::Work;

/// The most rounds of adding interactions, and how many designs all candidates may see in a round.
const ROUNDS: usize = 24;
const WORK: usize = 1 << 26;

/// The candidates of a round that are tried in turn.
const SHORTLIST: usize = 48;

/// What a new term must gain, in logarithms of the number of candidates. It is below 1 because the
/// gain is measured with the other coefficients held still, which understates it.
const NAMING: f64 = 0.6;

/// The least square of a new term's score over its observed scatter. No few designs can reach it.
const SPREAD_OUT: f64 = 4.0;

/// The chance of any interaction in data that has none, and how many times that chance each sure
/// interaction adds.
const LEVEL: f64 = 0.03;
const EASING: f64 = 4.0;

/// The positions of some factors, ascending.
type Product = Vec<usize>;

/// The search for interactions in one model.
pub(super) struct Interactions<'a> {
    pub factors: &'a [Factor],
    pub max_parents: usize,
    /// How many models are searched, each of which is a further chance of a false find.
    pub models: usize,
    pub work: &'a Work,
}

impl Interactions<'_> {
    /// Adds the significant interactions to a fitted model, and leaves it fitted.
    pub fn add_to(&self, model: &mut Model) {
        let known = model.features.len();
        if self.max_parents > 0 && known > 0 && self.is_detectable(model) {
            self.grow(model);
            self.prune(model, known);
        }
    }

    /// Whether even a term that explained half of all that is left could pass the test.
    fn is_detectable(&self, model: &Model) -> bool {
        let freedom = model.freedom();
        self.is_significant(freedom, freedom, 2, 0)
    }

    /// Whether a squared t statistic is significant among all products of so many factors, by
    /// Bonferroni's bound. Each term that is `sure` by that bound eases it for the others.
    fn is_significant(&self, square: f64, freedom: f64, order: usize, sure: usize) -> bool {
        let normal = (freedom - 0.5) * (square / freedom).ln_1p();
        let tests = ln_choose(self.factors.len().max(order), order).exp()
            * self.models as f64
            * 3f64.powi(order as i32 - 2);
        libm::erfc((normal / 2.0).sqrt()) * tests < LEVEL * (1.0 + EASING * sure as f64)
    }

    fn product(&self, factors: &[Factor]) -> Option<Product> {
        let position = |factor: &Factor| {
            let start = self.factors.partition_point(|other| other.var < factor.var);
            let mut own = self.factors[start..]
                .iter()
                .take_while(|other| other.var == factor.var);
            Some(start + own.position(|other| other == factor)?)
        };
        factors.iter().map(position).collect()
    }

    fn factors_of(&self, product: &[usize]) -> Vec<Factor> {
        product.iter().map(|&at| self.factors[at].clone()).collect()
    }

    /// Adds the interactions that pay for their description. Candidates grow from a queue of the
    /// terms so far and of those that came close, as many in each round as the work allows.
    fn grow(&self, model: &mut Model) {
        let cost = (self.factors.len() * model.len()).max(1);
        let most = (WORK / cost).max(8);
        let (mut queue, mut near_misses) = (Vec::<Product>::new(), Vec::new());
        let (mut hopeful_rounds, mut barren_rounds) = (2, 0);
        for _ in 0..ROUNDS {
            if !self.work.allows(model.cost()) || barren_rounds > 3 {
                break;
            }
            if queue.is_empty() {
                if hopeful_rounds == 0 {
                    break;
                }
                hopeful_rounds -= 1;
                queue = std::mem::take(&mut near_misses);
                queue.truncate(most);
                let terms = model.features.iter().map(|feature| &feature.term);
                let weakest_first =
                    terms.sorted_by(|a, b| a.coefficient.abs().total_cmp(&b.coefficient.abs()));
                queue.extend(weakest_first.filter_map(|term| self.product(&term.factors)));
                queue.retain(|base| base.len() <= self.max_parents);
            }
            let bases = queue.split_off(queue.len().saturating_sub(most));
            let candidates = bases
                .par_iter()
                .filter(|_| self.work.allows(cost))
                .flat_map_iter(|base| self.extensions(model, base));
            let (known, candidates) = (model.features.len(), candidates.collect());
            near_misses.extend(self.admit(model, candidates));
            barren_rounds += 1;
            if model.features.len() > known {
                model.fit(4);
                (hopeful_rounds, barren_rounds) = (1, 0);
            }
        }
    }

    /// Tries the best candidates in turn, and returns those that fall short.
    fn admit(&self, model: &mut Model, candidates: Vec<(f64, &Product, usize)>) -> Vec<Product> {
        let naming = ((candidates.len() * self.models) as f64).ln_1p() * NAMING;
        let best = candidates
            .into_iter()
            .k_largest_by(4 * SHORTLIST, |a, b| a.0.total_cmp(&b.0));
        let products = best
            .map(|(_, base, last)| base.iter().copied().chain([last]).sorted().collect_vec())
            .unique();
        let is_new = |product: &Product| {
            let factors = self.factors_of(product);
            model
                .features
                .iter()
                .all(|feature| feature.term.factors != factors)
        };
        let mut near_misses = Vec::new();
        for product in products.filter(is_new).take(SHORTLIST).collect_vec() {
            let mut feature =
                model.feature(self.factors_of(&product), Role::Interaction(product.len()));
            let (slope, curvature) = feature.derivatives(&model.slopes, &model.curvatures);
            if gain(slope, curvature) > naming
                && slope * slope > SPREAD_OUT * feature.scatter(&model.slopes)
            {
                feature.shift(
                    slope / (curvature + feature.precision),
                    &mut model.slopes,
                    &model.curvatures,
                );
                model.features.push(feature);
            } else {
                near_misses.push(product);
            }
        }
        near_misses
    }

    /// What a product would gain with each further factor.
    fn extensions<'p>(&self, model: &Model, base: &'p Product) -> Vec<(f64, &'p Product, usize)> {
        let [first, second] = model.evaluate(&self.factors_of(base));
        let [slopes, curvatures] = [&model.slopes, &model.curvatures]
            .map(|all| all.iter().map(|&x| x as f32).collect_vec());
        let (mut leads, mut bent) = (first.clone(), first.clone());
        let is_free = |factor: &(usize, &Factor)| {
            base.iter()
                .all(|&held| self.factors[held].var != factor.1.var)
        };
        let extension = |(at, Factor { var, levels }): (usize, &Factor)| {
            let [a, b] = model.sides.each_ref().map(|side| side.column(*var));
            let rows = izip!(&mut leads, &first, a, &second, b);
            if let [off, on] = levels[..] {
                // Without a look-up, the loop is vectorised.
                let level = |held: Value| if held.index() == 0 { off } else { on };
                rows.for_each(|(lead, x, &a, y, &b)| *lead = x * level(a) - y * level(b));
            } else {
                rows.for_each(|(lead, x, &a, y, &b)| {
                    *lead = x * levels[a.index()] - y * levels[b.index()]
                });
            }
            izip!(&mut bent, &leads, &curvatures)
                .for_each(|(bent, lead, curvature)| *bent = lead * curvature);
            (gain(dot(&leads, &slopes), dot(&leads, &bent)), base, at)
        };
        self.factors
            .iter()
            .enumerate()
            .filter(is_free)
            .map(extension)
            .collect()
    }

    /// Takes out the features from `known` on that are not significant: in each round the weakest,
    /// and any others that share no variable with those.
    fn prune(&self, model: &mut Model, known: usize) {
        while model.features.len() > known && self.work.allows(model.cost()) {
            model.fit(6);
            let (freedom, added) = (model.freedom(), known..model.features.len());
            let squares = added
                .map(|at| {
                    (
                        at,
                        model.squared_t(at),
                        model.features[at].term.factors.len(),
                    )
                })
                .collect_vec();
            let passes = |&(_, square, order): &(usize, f64, usize), sure| {
                self.is_significant(square, freedom, order, sure)
            };
            let sure = squares.iter().filter(|entry| passes(entry, 0)).count();
            let failing = squares
                .iter()
                .filter(|entry| !passes(entry, sure))
                .sorted_by(|a, b| a.1.total_cmp(&b.1));
            let (mut dropped, mut touched) = (Vec::new(), Vec::new());
            for &(at, ..) in failing {
                let term = &model.features[at].term;
                if term.vars().all(|var| !touched.contains(&var)) {
                    touched.extend(term.vars());
                    dropped.push(at);
                }
            }
            if dropped.is_empty() {
                return;
            }
            dropped
                .into_iter()
                .sorted()
                .rev()
                .for_each(|at| _ = model.features.remove(at));
        }
        model.fit(6);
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
fn gain(slope: f64, curvature: f64) -> f64 {
    slope * slope / (2.0 * curvature + 0.01)
}
