//! Builds a PCP-net, and finds the outcome that is most often optimal.

use cpnet_core::{Budget, Given, Statement};
use pcpnet::{Error, PcpNet};

fn main() -> Result<(), Error> {
    let wine = || Statement::about("wine");
    let net = PcpNet::builder()
        .variable("main", ["fish", "meat", "pasta"])
        .variable("wine", ["red", "white"])
        .prefer("main", ["fish", "pasta", "meat"], 0.6)
        .prefer("main", ["meat", "pasta", "fish"], 0.4)
        .state(wine().when("main", ["fish"]).prefer(["white"]), 0.55)
        .state(wine().otherwise().prefer(["red"]), 0.9)
        .build()?;
    let best = net.most_probable_optimum(&Given::none(), Budget::default())?;
    let outcome = net.variables().describe(&best.optimum.outcome);
    println!("{outcome}, with probability {}", best.probability);
    Ok(())
}
