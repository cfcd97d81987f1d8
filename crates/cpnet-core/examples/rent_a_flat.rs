//! States preferences with importance, and shows which statements allow each improving step.

use cpnet_core::{CpNet, Error, Given, Statement};

fn main() -> Result<(), Error> {
    let net = CpNet::builder()
        .variable("rent", ["€950", "€1100"])
        .variable("garden", ["yes", "no"])
        .state(Statement::about("rent").lowest().outweighs(["garden"]))
        .prefer("garden", ["yes", "no"])
        .build()?;
    let variables = net.variables();
    println!(
        "best: {}",
        variables.describe(&net.optimum(&Given::none())?.outcome)
    );

    let offer = variables.outcome([("rent", "€1100"), ("garden", "yes")])?;
    println!("better than {}:", variables.describe(&offer));
    for step in net.improving_steps(&offer) {
        let mut better = offer.clone();
        step.apply(&mut better);
        for cited in net.support(&offer, &step) {
            println!(
                "  {}, by {}",
                variables.describe(&better),
                cited.describe(variables)
            );
        }
    }
    Ok(())
}
