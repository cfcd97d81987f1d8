//! Simulated surveys and choice experiments, which the tests and the benchmark share.

use cpnet_core::{ChoiceSet, Outcome, Pair, Value, Var, Variable, Variables, random_outcome};
use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::people::normal;

/// Who answers a survey.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Respondents {
    /// All have one utility, with logistic noise.
    Alike,
    /// Each has its own weights, around shared ones.
    Varied,
    /// They take the higher utility, but for one slip in ten.
    Sharp,
    /// Each design has a quirk of its own, which all its respondents share.
    Swayed,
}

/// A survey about five attributes of so many values, with a standard normal term for each value.
#[derive(Clone, Copy, Debug)]
pub struct Survey {
    pub respondents: Respondents,
    pub values: usize,
    pub designs: usize,
    /// Whether the two sides of a design differ in one attribute only.
    pub swaps: bool,
    /// What the first value of `x1` gains on the others when `x0` has its first value, and when it
    /// does not, in place of the terms of `x1`.
    pub interaction: Option<[f64; 2]>,
}

impl Survey {
    /// 3,000 answers.
    pub fn answers(&self, rng: &mut ChaCha8Rng) -> (Variables, Vec<Pair>) {
        let variables = Variables::new((0..5).map(|at| {
            Variable::new(
                format!("x{at}"),
                ["a", "b", "c", "d"][..self.values].to_vec(),
            )
        }))
        .unwrap();
        let terms = (0..5 * self.values).map(|_| normal(rng)).collect_vec();
        let design = |_| loop {
            let [first, mut second] = [(); 2].map(|()| random_outcome(&variables, rng));
            if self.swaps {
                let var = Var::new(rng.random_range(0..5));
                second = first.with(var, second[var]);
            }
            if first != second {
                break (first, second, normal(rng));
            }
        };
        let designs = (0..self.designs).map(design).collect_vec();
        let answer = |(first, second, quirk): &(Outcome, Outcome, f64)| {
            let spread = f64::from(self.respondents == Respondents::Varied);
            let own = terms.iter().map(|_| spread * normal(rng)).collect_vec();
            let utility = |outcome: &Outcome| {
                let term = |(var, value): (Var, Value)| {
                    let at = var.index() * self.values + value.index();
                    own[at]
                        + match self.interaction.filter(|_| var.index() == 1) {
                            Some(gains) => {
                                f64::from(value.index() == 0)
                                    * gains[outcome.values()[0].index().min(1)]
                            }
                            None => terms[at],
                        }
                };
                outcome.iter().map(term).sum::<f64>()
            };
            let lead = utility(first) - utility(second);
            let chance = match self.respondents {
                Respondents::Sharp if lead != 0.0 => 0.5 + 0.4 * lead.signum(),
                Respondents::Swayed => logistic(lead + 0.5 * quirk),
                _ => logistic(lead),
            };
            let [better, worse] = if rng.random_bool(chance) {
                [first, second]
            } else {
                [second, first]
            }
            .map(Outcome::clone);
            Pair { better, worse }
        };
        let pairs = designs.iter().cycle().take(3000).map(answer).collect();
        (variables, pairs)
    }
}

pub fn logistic(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

/// People who each choose among three journeys so many times. They dislike the fare and the hours,
/// like a departure near ten, and differ in their tastes around shared ones.
pub fn journeys(
    people: usize,
    sets: usize,
    rng: &mut ChaCha8Rng,
) -> (Variables, Vec<Vec<ChoiceSet>>) {
    let numbers =
        |name: &str, numbers: Vec<usize>| Variable::new(name, numbers.iter().map(usize::to_string));
    let variables = Variables::new([
        numbers("fare", (0..40).map(|at| 20 + 2 * (at * 7 % 40)).collect()),
        numbers("hours", vec![2, 3, 5]),
        numbers("departure", vec![6, 8, 10, 12, 14]),
        Variable::new("carrier", ["rail", "coach", "air"]),
        Variable::new("wifi", ["no", "yes"]),
        Variable::new("changes", ["none", "one"]),
    ])
    .unwrap();
    let shared = [(); 7].map(|()| 0.5 * normal(rng));
    let person = |_| {
        let taste = shared.map(|shared| shared + 0.7 * normal(rng));
        let utility = |outcome: &Outcome| {
            let number = |at: usize| {
                variables
                    .value_name(Var::new(at), outcome.values()[at])
                    .parse::<f64>()
                    .unwrap()
            };
            let value = |at: usize| outcome.values()[at].index();
            -taste[0].exp() * number(0) / 25.0
                - taste[1].exp() * number(1) / 3.0
                - taste[2].exp() * (number(2) - 10.0).abs() / 4.0
                + 1.5 * [0.0, taste[3], taste[4]][value(3)]
                + (0.5 + taste[5]) * value(4) as f64
                - (1.0 + taste[6]) * value(5) as f64
        };
        let set = |_| {
            let mut rejected = (0..3)
                .map(|_| random_outcome(&variables, rng))
                .collect_vec();
            let felt = rejected
                .iter()
                .map(|outcome| utility(outcome) - (-rng.random::<f64>().ln()).ln());
            let best = felt.position_max_by(f64::total_cmp).unwrap();
            ChoiceSet {
                chosen: vec![rejected.remove(best)],
                rejected,
            }
        };
        (0..sets).map(set).collect()
    };
    let sets = (0..people).map(person).collect();
    (variables, sets)
}
