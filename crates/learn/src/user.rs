use cpnet_core::{Budget, CpNet, Given, Outcome, rng};
use cpnet_dominance::Solver;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::compare::compare_outcomes;
use crate::{Error, Question, Reply};

/// The user's stream of a seed, which learners leave alone so that both can have the same seed.
const STREAM: u64 = 1;

/// A user whose preferences are a net.
///
/// It answers by dominance, and cannot say when neither outcome dominates the other. An attribute
/// question gets the variable's preference in the best outcome.
#[derive(Debug)]
pub struct SimulatedUser<'a> {
    solver: Solver<'a>,
    best: Outcome,
    noise: f64,
    rng: ChaCha8Rng,
    unknown: usize,
}

impl<'a> SimulatedUser<'a> {
    /// A user who holds this acyclic net and makes no mistakes.
    pub fn new(net: &'a CpNet) -> Result<Self, Error> {
        Ok(Self {
            best: net.optimum(&Given::none())?.outcome,
            // In steps, so that a simulation goes the same way on every machine.
            solver: Solver::new(net).with_budget(Budget::steps(1 << 30)),
            noise: 0.0,
            rng: rng(cpnet_core::DEFAULT_SEED, STREAM),
            unknown: 0,
        })
    }

    /// The same user, who now reverses each answer with this probability.
    pub fn with_noise(self, noise: f64, seed: u64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&noise) {
            return Err(Error::Noise(noise));
        }
        let rng = rng(seed, STREAM);
        Ok(Self { noise, rng, ..self })
    }

    /// Its answer. Fails when the question is about other variables.
    pub fn answer(&mut self, question: &Question) -> Result<Reply, Error> {
        let variables = self.solver.net().variables();
        let truth = match question {
            Question::Attribute(var) => {
                if var.index() >= variables.len() {
                    return Err(cpnet_core::Error::Mismatch("the question".to_owned()).into());
                }
                let (_, first, second) = question.sides()[0];
                let [first, second] = [first, second].map(|value| self.best.with(*var, value));
                compare_outcomes(&self.solver, &first, &second)?
            }
            Question::Outcomes { first, second } => compare_outcomes(&self.solver, first, second)?,
        };
        self.unknown += usize::from(truth.is_none());
        let truth = truth.unwrap_or(Reply::CannotSay);
        let wrong = self.rng.random_bool(self.noise);
        Ok(if wrong { truth.reversed() } else { truth })
    }

    /// How often it could not say because the dominance solver gave up.
    pub fn unknown(&self) -> usize {
        self.unknown
    }
}
