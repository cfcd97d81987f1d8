//! Lists what a building can afford, and says why it cannot have everything.

use cpnet_constraints::{Constraints, Feasible, Walk};
use cpnet_core::{Budget, Outcome, ValueSet, Variable, Variables};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let variables = Variables::new([
        Variable::new("solar", ["yes", "no"]),
        Variable::new("roof", ["replace", "patch"]),
        Variable::new("fee", ["freeze", "raise"]),
    ])?;
    let constraints = Constraints::builder(&variables)
        .require_when([("solar", "yes")], [("roof", "replace")])
        .cost([("roof", "replace")], 80_000)
        .cost([("solar", "yes")], 25_000)
        .cost([("fee", "raise")], -40_000)
        .limit(70_000)
        .build()?;
    let (mut feasible, meter) = (Feasible::new(&constraints), &mut Budget::default().start());

    let order = Vec::from_iter(variables.vars());
    let as_declared = |_, _: &Outcome, open: &ValueSet| open.first().unwrap_or_default();
    let mut walk = Walk::new(&feasible, &[], &order);
    while let Some(outcome) = walk.next(&mut feasible, as_declared, meter)? {
        let total = &constraints.totals(&outcome)[0];
        println!("{}: {total}", variables.describe(&outcome));
    }

    let wish = Vec::from_iter(
        variables
            .given([("solar", "yes"), ("fee", "freeze")])?
            .iter(),
    );
    println!("Not {}, because:", variables.describe(wish.iter().copied()));
    for at in constraints.conflict(&wish, meter)?.unwrap_or_default() {
        println!("  {}", constraints.describe(at));
    }
    Ok(())
}
