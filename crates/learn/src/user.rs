use cpnet_core::{Budget, CpNet, Given, Outcome, Value, rng};
use cpnet_dominance::Solver;
use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::compare::Judge;
use crate::question::Preference;
use crate::{Error, Question, Reply};

/// The user's stream of a seed, which learners leave alone so that both can have the same seed.
const STREAM: u64 = 1;

/// A user whose preferences are a net.
///
/// It answers by dominance, and cannot say when neither outcome dominates the other. An attribute
/// question gets the variable's preference in the best outcome.
#[derive(Debug)]
pub struct SimulatedUser<'a> {
    judge: Judge<'a>,
    /// Only an acyclic net has one, and only an attribute question needs it.
    best: Result<Outcome, cpnet_core::Error>,
    noise: f64,
    rng: ChaCha8Rng,
    unknown: usize,
}

impl<'a> SimulatedUser<'a> {
    /// A user who holds this net and makes no mistakes.
    pub fn new(net: &'a CpNet) -> Result<Self, Error> {
        Ok(Self {
            best: net.optimum(&Given::none()).map(|best| best.outcome),
            // In steps, so that a simulation goes the same way on every machine.
            judge: Judge::new(Solver::new(net).with_budget(Budget::steps(1 << 30))),
            noise: 0.0,
            rng: rng(cpnet_core::DEFAULT_SEED, STREAM),
            unknown: 0,
        })
    }

    /// The same user, who now slips with this probability: it reverses a pair, or two neighbours
    /// in a ranking.
    pub fn with_noise(self, noise: f64, seed: u64) -> Result<Self, Error> {
        if !(0.0..=1.0).contains(&noise) {
            return Err(Error::Noise(noise));
        }
        let rng = rng(seed, STREAM);
        Ok(Self { noise, rng, ..self })
    }

    /// Its answer. Fails when the question is about other variables.
    pub fn answer(&mut self, question: &Question) -> Result<Reply, Error> {
        let truth = match question {
            Question::Attribute(var) => {
                if var.index() >= self.judge.net().variables().len() {
                    return Err(cpnet_core::Error::Mismatch("the question".to_owned()).into());
                }
                let best = self.best.clone()?;
                let [first, second] = [0, 1].map(|value| best.with(*var, Value::new(value)));
                self.compare(&first, &second)?
            }
            Question::Outcomes { first, second } => self.compare(first, second)?,
            Question::Ranking(outcomes) => return self.rank(outcomes),
        };
        let wrong = self.rng.random_bool(self.noise);
        Ok(if wrong { truth.reversed() } else { truth })
    }

    fn compare(&mut self, first: &Outcome, second: &Outcome) -> Result<Reply, Error> {
        let found = self.judge.compare(first, second)?;
        self.unknown += usize::from(found.is_none());
        Ok(match found {
            Some(Preference::First) => Reply::First,
            Some(Preference::Second) => Reply::Second,
            _ => Reply::CannotSay,
        })
    }

    /// Ranks the outcomes for as long as one beats all that are left.
    fn rank(&mut self, outcomes: &[Outcome]) -> Result<Reply, Error> {
        let mut wins = vec![0; outcomes.len()];
        for (a, b) in (0..outcomes.len()).tuple_combinations() {
            let reply = self.compare(&outcomes[a], &outcomes[b])?;
            wins[a] += usize::from(reply == Reply::First);
            wins[b] += usize::from(reply == Reply::Second);
        }
        let with = |count| wins.iter().position(|&won| won == count);
        let mut ranked = (0..outcomes.len()).rev().map_while(with).collect_vec();
        if self.rng.random_bool(self.noise) && ranked.len() > 1 {
            let at = self.rng.random_range(1..ranked.len());
            ranked.swap(at - 1, at);
        }
        Ok(if ranked.is_empty() {
            Reply::CannotSay
        } else {
            Reply::Ranking(ranked)
        })
    }

    /// How often it could not say because the dominance solver gave up.
    pub fn unknown(&self) -> usize {
        self.unknown
    }
}
