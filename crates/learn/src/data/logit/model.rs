//! A Bradley-Terry model with slips and a normal prior, fitted by Fisher scoring.

use itertools::{Itertools, izip};
use nalgebra::{DMatrix, DVector};

use super::basis::Role;
use crate::data::columns::Columns;
use crate::data::designs::Design;
use crate::utility::{Factor, Term};

/// The precision of the prior of a term of one factor, before the data has its say.
const PRECISION: f64 = 0.05;

/// Coefficients are solved for in blocks. This bounds a block's size times the leads of all terms,
/// and its size alone.
const WORK: usize = 1 << 21;
const LARGEST_BLOCK: usize = 128;

/// The least that answers about one design are taken to be correlated.
const CORRELATION: f64 = 0.01;

#[derive(Clone)]
pub(super) struct Feature {
    pub term: Term,
    pub role: Role,
    /// The mean and precision of its prior.
    pub centre: f64,
    pub precision: f64,
    /// The designs in which the term differs, with the first side's lead.
    leads: Vec<(u32, f32)>,
}

pub(super) struct Model<'a> {
    designs: &'a [Design<'a>],
    pub sides: [Columns; 2],
    pub features: Vec<Feature>,
    /// The prior precision of the first few features together, in place of their own.
    pub joint: DMatrix<f64>,
    /// How often an answer is the wrong way round, however clear its lead.
    slips: f64,
    /// The correlation of answers about one design, which share whatever is peculiar to it.
    correlation: f64,
    /// For each design, the first and second derivative of its log-likelihood in its lead.
    pub slopes: Vec<f64>,
    pub curvatures: Vec<f64>,
    /// The squared length of all coefficients together, in standard errors.
    length: f64,
    /// The posterior covariance within each block of features.
    blocks: Vec<DMatrix<f64>>,
}

impl<'a> Model<'a> {
    pub fn new(designs: &'a [Design<'a>], sides: [Columns; 2]) -> Self {
        Self {
            designs,
            sides,
            features: Vec::new(),
            joint: DMatrix::zeros(0, 0),
            slips: 0.02,
            correlation: CORRELATION,
            slopes: Vec::new(),
            curvatures: Vec::new(),
            length: 0.0,
            blocks: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.designs.len()
    }

    /// The multiplications in one pass over all features.
    pub fn cost(&self) -> usize {
        self.features
            .iter()
            .map(|feature| feature.leads.len())
            .sum()
    }

    /// A product on each side of each design.
    pub fn evaluate(&self, factors: &[Factor]) -> [Vec<f32>; 2] {
        self.sides.each_ref().map(|side| {
            let mut values = vec![1.0; self.len()];
            for Factor { var, levels } in factors {
                izip!(&mut values, side.column(*var))
                    .for_each(|(value, &held)| *value *= levels[held.index()]);
            }
            values
        })
    }

    pub fn feature(&self, factors: Vec<Factor>, role: Role) -> Feature {
        let [first, second] = self.evaluate(&factors);
        let leads = izip!(0.., first, second).filter(|(_, a, b)| a != b);
        Feature {
            leads: leads.map(|(at, a, b)| (at, a - b)).collect(),
            // Each further factor about halves a product.
            precision: PRECISION / 4f64.powi(factors.len() as i32 - 1),
            term: Term {
                factors,
                coefficient: 0.0,
            },
            role,
            centre: 0.0,
        }
    }

    /// The posterior covariance of two coefficients. Those of different blocks count as independent.
    pub fn covariance(&self, a: usize, b: usize) -> f64 {
        let size = self.blocks[0].nrows();
        if a / size == b / size {
            self.blocks[a / size][(a % size, b % size)]
        } else {
            0.0
        }
    }

    /// The variance of a sum of coefficients, less the part that is only doubt about the scale of
    /// all together. That part cannot change its sign, yet it is most of the variance where the
    /// answers are nearly free of noise (Hauck and Donner, 1977).
    pub fn without_scale(&self, sum: f64, variance: f64) -> f64 {
        match self.blocks.len() {
            1 => (variance - sum * sum / self.length.max(1e-9)).max(variance / 4.0),
            _ => variance,
        }
    }

    /// The square of a coefficient over its standard error, which is widened where the designs that
    /// bear on it scatter more than the model expects.
    pub fn squared_t(&self, at: usize) -> f64 {
        let feature = &self.features[at];
        let excess = feature.scatter(&self.slopes)
            / (feature.derivatives(&self.slopes, &self.curvatures).1 + feature.precision);
        let spare = (self.freedom() / self.len() as f64).max(0.25);
        let coefficient = feature.term.coefficient;
        coefficient.powi(2)
            / (self.without_scale(coefficient, self.covariance(at, at)) * (excess / spare).max(1.0))
    }

    /// The designs that are left to judge the fit by.
    pub fn freedom(&self) -> f64 {
        let determined = |(at, feature): (usize, &Feature)| {
            (1.0 - feature.precision * self.covariance(at, at)).max(0.0)
        };
        (self.len() as f64
            - self
                .features
                .iter()
                .enumerate()
                .map(determined)
                .sum::<f64>())
        .max(1.0)
    }

    /// Takes up to so many steps towards the posterior's mode.
    pub fn fit(&mut self, steps: usize) {
        let size = match WORK / self.cost().max(1) {
            room if room.min(LARGEST_BLOCK) >= self.features.len() => self.features.len(),
            _ => self.joint.nrows(),
        }
        .max(1);
        for _ in 0..steps {
            self.linearise();
            let mut moved = 0.0;
            // Blocks that overlap pull at each other, and need a few passes.
            for _ in 0..if size < self.features.len() { 2 } else { 1 } {
                self.blocks.clear();
                for start in (0..self.features.len()).step_by(size) {
                    moved = self
                        .step(start, size.min(self.features.len() - start))
                        .max(moved);
                }
            }
            if moved < 0.01 {
                break;
            }
        }
    }

    /// Works out the slopes and curvatures, after the slips and the correlation.
    fn linearise(&mut self) {
        let mut chances = vec![0.0; self.len()];
        for Feature { term, leads, .. } in &self.features {
            leads
                .iter()
                .for_each(|&(at, lead)| chances[at as usize] += term.coefficient * f64::from(lead));
        }
        chances
            .iter_mut()
            .for_each(|lead| *lead = 1.0 / (1.0 + (-*lead).exp()));
        let observed = |chance: f64, slips: f64| slips + (1.0 - 2.0 * slips) * chance;
        // Each answer's weight, which is 1 where there are no others about its design.
        let worth = |design: &Design, correlation: f64| {
            1.0 / (1.0 + (design.total() - 1.0).max(0.0) * correlation)
        };
        for _ in 0..3 {
            let (mut slipped, mut all) = (0.1, 5.0);
            for (design, &chance) in izip!(self.designs, &chances) {
                let (first, worth) = (
                    observed(chance, self.slips),
                    worth(design, self.correlation),
                );
                slipped += worth
                    * self.slips
                    * (design.wins[0] * (1.0 - chance) / first
                        + design.wins[1] * chance / (1.0 - first));
                all += worth * design.total();
            }
            self.slips = (slipped / all).clamp(0.001, 0.25);
        }

        // Williams (1982): the correlation at which Pearson's statistic is as large as expected.
        let repeated = izip!(self.designs, &chances).filter(|(design, _)| design.total() > 1.0);
        let residuals = repeated
            .map(|(design, &chance)| {
                let (first, total) = (observed(chance, self.slips), design.total());
                (
                    design,
                    (design.wins[0] - total * first).powi(2) / (total * first * (1.0 - first)),
                )
            })
            .collect_vec();
        if !self.blocks.is_empty() && !residuals.is_empty() {
            let spare = 1.0 - self.features.len() as f64 / self.len() as f64;
            let expected = residuals.len() as f64 * spare.max(0.25);
            let pearson: f64 = residuals
                .iter()
                .map(|(design, square)| worth(design, self.correlation) * square)
                .sum();
            self.correlation = (self.correlation * (pearson / expected).powi(2).clamp(0.25, 4.0))
                .clamp(CORRELATION, 1.0);
        }

        (self.slopes, self.curvatures) = izip!(self.designs, chances)
            .map(|(design, chance)| {
                let (first, rise) = (
                    observed(chance, self.slips),
                    (1.0 - 2.0 * self.slips) * chance * (1.0 - chance),
                );
                let scale = worth(design, self.correlation) * rise / (first * (1.0 - first));
                (
                    scale * (design.wins[0] - design.total() * first),
                    scale * design.total() * rise,
                )
            })
            .unzip();
    }

    /// Moves a block to the top of the quadratic approximation, and tells how far that was.
    fn step(&mut self, start: usize, size: usize) -> f64 {
        let block = &mut self.features[start..start + size];
        let mut precision =
            DMatrix::from_diagonal(&DVector::from_fn(size, |at, _| block[at].precision));
        if start == 0 {
            precision
                .view_mut((0, 0), self.joint.shape())
                .copy_from(&self.joint);
        }
        let mut slope = &precision
            * DVector::from_fn(size, |at, _| block[at].centre - block[at].term.coefficient);
        let mut bent = vec![0.0; if size > 1 { self.slopes.len() } else { 0 }];
        for (a, feature) in block.iter().enumerate() {
            let (own, curvature) = feature.derivatives(&self.slopes, &self.curvatures);
            (slope[a], precision[(a, a)]) = (slope[a] + own, precision[(a, a)] + curvature);
            if a > 0 {
                bent.fill(0.0);
                feature.leads.iter().for_each(|&(at, lead)| {
                    bent[at as usize] = f64::from(lead) * self.curvatures[at as usize]
                });
            }
            for (b, other) in block[..a].iter().enumerate() {
                precision[(a, b)] += other
                    .leads
                    .iter()
                    .map(|&(at, lead)| f64::from(lead) * bent[at as usize])
                    .sum::<f64>();
            }
        }
        let held = DVector::from_fn(size, |at, _| block[at].term.coefficient);
        precision.fill_upper_triangle_with_lower_triangle();
        self.length = held.dot(&(&precision * &held));
        let covariance = precision.cholesky().expect("the prior is proper").inverse();
        let steps = &covariance * &slope;
        // Far from the mode, the approximation may overshoot without bound.
        let (length, shortening) = (steps.dot(&slope), 1.0 / (steps.amax() / 4.0).max(1.0));
        for (feature, step) in block.iter_mut().zip(&steps) {
            feature.shift(step * shortening, &mut self.slopes, &self.curvatures);
        }
        self.blocks.push(covariance);
        length
    }
}

impl Feature {
    /// The slope and curvature of the log-likelihood in its coefficient, from each design's.
    pub fn derivatives(&self, slopes: &[f64], curvatures: &[f64]) -> (f64, f64) {
        self.leads.iter().fold((0.0, 0.0), |sums, &(at, lead)| {
            let (at, lead) = (at as usize, f64::from(lead));
            (
                sums.0 + lead * slopes[at],
                sums.1 + lead * lead * curvatures[at],
            )
        })
    }

    /// The variance of that slope, judged from the designs' own parts in it.
    pub fn scatter(&self, slopes: &[f64]) -> f64 {
        self.leads
            .iter()
            .map(|&(at, lead)| (f64::from(lead) * slopes[at as usize]).powi(2))
            .sum()
    }

    /// Changes its coefficient, and the slopes with it.
    pub fn shift(&mut self, step: f64, slopes: &mut [f64], curvatures: &[f64]) {
        self.term.coefficient += step;
        for &(at, lead) in &self.leads {
            slopes[at as usize] -= step * f64::from(lead) * curvatures[at as usize];
        }
    }
}
