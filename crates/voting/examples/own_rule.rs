//! Scores a rule of one's own, Borda's count on each issue in turn, beside two of the crate's.

use cpnet_core::{Budget, Fraction, Order, ValueSet, rng};
use cpnet_generate::{Generator, Shape, Spec};
use cpnet_voting::{Election, Rule, Scores};

fn borda(open: &ValueSet, orders: &[(&Order, Fraction)]) -> ValueSet {
    let points = |value| -> Fraction {
        let below = |order: &Order| Fraction::from(order.worse_than(value).len() as u64);
        orders
            .iter()
            .map(|(order, weight)| weight * below(order))
            .sum()
    };
    let most = open.iter().map(points).max();
    (open.iter().filter(|&value| Some(points(value)) == most)).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let generator = Generator::new(Spec {
        variables: 3,
        max_parents: 1,
        values: 3,
        shape: Shape::Paper,
    })?;
    let mut scores = Scores::default();
    for trial in 0..200 {
        let profile = generator.profile(9, &mut rng(0, trial))?;
        let election = Election::new(&profile);
        let decisions = [
            election.in_sequence(|_, open, orders| borda(open, orders))?,
            election.decide(Rule::Sequential)?,
            // This rule sometimes has no winner.
            election.decide(Rule::LocalCondorcet)?,
        ];
        let winners = decisions.map(|decision| decision.winner().cloned());
        scores = scores + Scores::new(&profile, &winners, Budget::default())?;
    }
    for (rule, name) in ["borda", "sequential", "local-condorcet"]
        .into_iter()
        .enumerate()
    {
        let (score, error) = (scores.copeland(rule), scores.copeland_error(rule));
        let decided = scores.compared(rule, rule);
        println!("{name:16} {score:+.3} ± {error:.3}, with a winner in {decided} profiles");
    }
    Ok(())
}
