//! Compares two flats, for somebody to whom the rent matters more than the garden.
//!
//! `cargo run -p cpnet-dominance --example compare_flats`

use cpnet_core::{CpNet, Statement};
use cpnet_dominance::{Answer, Solver};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let net = CpNet::builder()
        .variable("rent", ["low", "high"])
        .variable("garden", ["yes", "no"])
        .variable("floor", ["ground", "top"])
        .prefer("rent", ["low", "high"])
        .prefer("garden", ["yes", "no"])
        .prefer_when("floor", [("garden", "yes")], ["ground", "top"])
        .prefer_when("floor", [("garden", "no")], ["top", "ground"])
        .state(Statement::about("rent").outweighs(["garden"]))
        .build()?;
    let (variables, solver) = (net.variables(), Solver::new(&net));
    let cheap = variables.outcome([("rent", "low"), ("garden", "no"), ("floor", "top")])?;
    let green = variables.outcome([("rent", "high"), ("garden", "yes"), ("floor", "ground")])?;

    for (better, worse) in [(&cheap, &green), (&green, &cheap)] {
        let [first, second] = [better, worse].map(|flat| variables.describe(flat));
        println!("Is {first} better than {second}?");
        match solver.shortest(better, worse)?.answer {
            Answer::Yes(steps) => {
                let mut flat = worse.clone();
                for step in steps {
                    step.apply(&mut flat);
                    let improved = variables.name(step.flip.var);
                    println!("  A better {improved} gives {}", variables.describe(&flat));
                }
                println!("  So it is.");
            }
            Answer::No(reason) => println!("  No: {}.", reason.describe(variables)),
            Answer::Unknown(cause) => println!("  Unknown: {cause}."),
        }
    }
    Ok(())
}
