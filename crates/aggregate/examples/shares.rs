//! Aggregates three weighted agents into a PCP-net, and prints the share of each order.

use cpnet_core::{CpNet, Fraction, Outcome, Profile};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let venues = || CpNet::builder().variable("venue", ["coast", "city", "hills"]);
    let variables = venues().build()?.variables().clone();
    let mut group = Profile::builder(variables.clone());
    for (name, weight, ranking) in [
        ("north", 3, &["coast", "city", "hills"][..]),
        ("south", 2, &["city", "hills", "coast"]),
        ("west", 1, &["coast"]),
    ] {
        let net = venues().prefer("venue", ranking.iter().copied()).build()?;
        group.add(name, Fraction::from(weight), &net)?;
    }
    let (net, venue) = (
        cpnet_aggregate::proportion(&group.build()?)?,
        variables.var("venue")?,
    );
    for (order, share) in net.table(venue).at(&Outcome::first(1)).orders() {
        println!("{share:.3}  {}", variables.describe_order(venue, order));
    }
    Ok(())
}
