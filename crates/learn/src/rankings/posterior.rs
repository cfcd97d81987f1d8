//! A Gaussian posterior over the coefficients, by expectation propagation (Minka, 2001).
//!
//! A comparison says that a lead is positive, up to a little noise and the chance of a slip. Each
//! group of coefficients has one of a few scales. Most interactions have a scale near zero.

use std::f64::consts::{PI, SQRT_2};
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::design::{Design, Group, Sparse, dot};

/// How many multiplications the rounds for one answer may take, and the most rounds.
const WORK: usize = 1 << 27;
const ROUNDS: usize = 3;

/// The deviation of the noise in a comparison, where a value's worth has 1, and the chance of a slip.
pub(super) const NOISE: f64 = 0.05;
const SLIP: f64 = 0.015;

/// The scales of a variable's own coefficients, with their prior probabilities.
const MAIN_SCALES: [(f64, f64); 3] = [(0.3, 0.05), (1.0, 0.85), (3.0, 0.1)];

/// The scale of an interaction that is absent; and that of a weak one, with their share.
const ABSENT: f64 = 0.003;
const WEAK: (f64, f64) = (0.3, 0.3);

/// The pairs of variables that the prior on the share of interactions is worth.
const RATE_WEIGHT: f64 = 4.0;

/// The part of the way to its new variance that a group goes in one round.
const DAMPING: f64 = 0.7;

/// The standard normal distribution function.
pub(super) fn normal(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}

/// A comparison, and the Gaussian factor that stands in for it.
#[derive(Clone)]
struct Site {
    lead: Arc<Sparse>,
    precision: f64,
    shift: f64,
}

#[derive(Clone)]
pub(super) struct Posterior {
    design: Arc<Design>,
    pub mean: DVector<f64>,
    pub covariance: DMatrix<f64>,
    sites: Vec<Site>,
    /// For each group, the variance that stands in for its prior.
    variances: Vec<f64>,
    /// For each group, the probability that it is not near zero.
    pub presence: Vec<f64>,
}

impl Posterior {
    pub fn new(design: Arc<Design>) -> Self {
        let mut posterior = Self {
            mean: DVector::zeros(design.len()),
            covariance: DMatrix::zeros(0, 0),
            sites: Vec::new(),
            variances: vec![1.0; design.groups.len()],
            presence: vec![0.0; design.groups.len()],
            design,
        };
        posterior.solve();
        posterior.rescale(1.0);
        posterior.solve();
        posterior
    }

    /// Takes in that these leads are positive.
    pub fn observe(&mut self, leads: impl Iterator<Item = Sparse>) {
        for lead in leads {
            self.sites.push(Site {
                lead: Arc::new(lead),
                precision: 0.0,
                shift: 0.0,
            });
            self.refine(self.sites.len() - 1);
        }
        let size = self.mean.len();
        for _ in 0..(WORK / (size * size).saturating_mul(size + self.sites.len()).max(1))
            .clamp(1, ROUNDS)
        {
            self.rescale(DAMPING);
            self.sweep();
        }
    }

    /// The posterior if just these groups are present.
    pub fn given(&self, present: &[bool]) -> Self {
        let mut given = self.clone();
        for (variance, _) in given
            .variances
            .iter_mut()
            .zip(present)
            .filter(|group| !group.1)
        {
            *variance = 1e-8;
        }
        (0..ROUNDS).for_each(|_| given.sweep());
        given
    }

    fn sweep(&mut self) {
        self.solve();
        (0..self.sites.len()).for_each(|at| self.refine(at));
    }

    /// Works the mean and covariance out afresh from the prior and the sites.
    fn solve(&mut self) {
        let size = self.mean.len();
        let (mut precision, mut shift) = (DMatrix::zeros(size, size), DVector::zeros(size));
        for (group, variance) in self.design.groups.iter().zip(&self.variances) {
            group
                .range
                .clone()
                .for_each(|at| precision[(at, at)] = 1.0 / variance);
        }
        for site in &self.sites {
            for &(a, weight) in site.lead.iter() {
                shift[a] += site.shift * weight;
                let column = &mut precision.as_mut_slice()[a * size..];
                site.lead
                    .iter()
                    .for_each(|&(b, other)| column[b] += site.precision * weight * other);
            }
        }
        self.covariance = precision
            .cholesky()
            .expect("no site has a negative precision")
            .inverse();
        self.mean = &self.covariance * shift;
    }

    /// Matches a site to the moments that its comparison gives the rest of the posterior.
    fn refine(&mut self, at: usize) {
        let (site, mut along) = (&mut self.sites[at], DVector::zeros(self.mean.len()));
        for &(at, weight) in site.lead.iter() {
            along.axpy(weight, &self.covariance.column(at), 1.0);
        }
        let (mean, variance) = (
            dot(&site.lead, self.mean.as_slice()),
            dot(&site.lead, along.as_slice()),
        );
        let others = 1.0 / variance - site.precision;
        if others <= 0.0 {
            return;
        }
        let centre = (mean / variance - site.shift) / others;
        let spread = (1.0 / others + NOISE * NOISE).sqrt();
        let z = centre / spread;
        let chance = SLIP + (1.0 - 2.0 * SLIP) * normal(z);
        let pull = (1.0 - 2.0 * SLIP) * (-z * z / 2.0).exp() / (2.0 * PI).sqrt() / chance;
        let target = centre + pull / (others * spread);
        // A likely slip would widen the posterior, and so might leave it without a covariance.
        let narrowing = (pull * (pull + z)).max(0.0) / (others * spread * spread);
        let precision = others / (1.0 - narrowing) - others;
        let shift = target * (others + precision) - centre * others;

        let (more, further) = (precision - site.precision, shift - site.shift);
        self.mean.axpy(
            (further - more * mean) / (1.0 + more * variance),
            &along,
            1.0,
        );
        self.covariance
            .ger(-more / (1.0 + more * variance), &along, &along, 1.0);
        (site.precision, site.shift) = (precision, shift);
    }

    /// Moves each group's variance by a step towards the mean of its scales' posterior.
    fn rescale(&mut self, step: f64) {
        let design = Arc::clone(&self.design);
        let interactions = || {
            design
                .groups
                .iter()
                .zip(&self.presence)
                .filter(|group| group.0.vars.len() > 1)
        };
        let (count, present) = (
            interactions().count() as f64,
            interactions().map(|group| group.1).sum::<f64>(),
        );
        let mains = design.groups.len() as f64 - count;
        // At first, each variable is expected to interact with one other.
        let usual = (1.0 / (mains - 1.0)).min(0.5);
        for (at, group) in design.groups.iter().enumerate() {
            let rate = (RATE_WEIGHT * usual + (present - self.presence[at]).max(0.0))
                / (RATE_WEIGHT + count - 1.0);
            let rate = if self.sites.is_empty() { usual } else { rate };
            let scales = match group.vars.len() {
                1 => MAIN_SCALES,
                _ => [
                    (ABSENT, 1.0 - rate),
                    (WEAK.0, rate * WEAK.1),
                    (1.0, rate * (1.0 - WEAK.1)),
                ],
            };
            let likelihood = self.likelihood(group, self.variances[at]);
            let logs =
                scales.map(|(scale, prior): (f64, f64)| prior.ln() + likelihood(scale * scale));
            let (chances, _) = crate::family::normalise(logs);
            let variance: f64 = chances
                .iter()
                .zip(scales)
                .map(|(chance, (scale, _))| chance * scale * scale)
                .sum();
            self.variances[at] = self.variances[at].powf(1.0 - step) * variance.powf(step);
            self.presence[at] = if group.vars.len() > 1 {
                1.0 - chances[0]
            } else {
                1.0
            };
        }
    }

    /// The logarithm of the comparisons' likelihood for each prior variance that the group might
    /// have in place of the one that it has.
    fn likelihood(&self, group: &Group, held: f64) -> impl Fn(f64) -> f64 + use<> {
        let (start, width) = (group.range.start, group.range.len());
        let axes = self
            .covariance
            .view((start, start), (width, width))
            .into_owned()
            .symmetric_eigen();
        let shifts = axes
            .eigenvectors
            .tr_mul(&self.mean.rows(start, width))
            .component_div(&axes.eigenvalues);
        let precisions = axes
            .eigenvalues
            .map(|variance| (1.0 / variance - 1.0 / held).max(0.0));
        move |variance| {
            let along = |(shift, precision): (&f64, &f64)| {
                shift * shift * variance / (1.0 + variance * precision)
                    - (variance * precision).ln_1p()
            };
            shifts.iter().zip(&precisions).map(along).sum::<f64>() / 2.0
        }
    }
}
