//! Learns a net from a few comparisons, and tests it on one that it has not seen.
//!
//! `cargo run -p cpnet-learn --example learn_from_pairs`

use cpnet_core::{Budget, Given, Pair, Variable, Variables};
use cpnet_learn::{Training, agreement_on, learn};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let variables = Variables::new([
        Variable::new("main", ["fish", "meat"]),
        Variable::new("wine", ["red", "white"]),
    ])?;
    let meal = |[main, wine]: [&str; 2]| variables.outcome([("main", main), ("wine", wine)]);
    let pair = |better, worse| -> Result<Pair, cpnet_core::Error> {
        Ok(Pair {
            better: meal(better)?,
            worse: meal(worse)?,
        })
    };
    let pairs = [
        pair(["fish", "white"], ["fish", "red"])?,
        pair(["meat", "red"], ["meat", "white"])?,
        pair(["fish", "red"], ["meat", "red"])?,
        pair(["fish", "white"], ["meat", "white"])?,
    ];

    let net = learn(&variables, &pairs, Training::default())?.net;
    let best = net.optimum(&Given::none())?.outcome;
    println!("best: {}", variables.describe(&best));

    let unseen = [pair(["fish", "white"], ["meat", "red"])?];
    let found = agreement_on(&net, &unseen, Budget::default())?;
    println!("agreement with an unseen pair: {}", found.agreement);
    assert_eq!(found.agreement, 1.0);
    Ok(())
}
