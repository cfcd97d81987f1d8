//! Reads a profile from a string, and votes.

use cpnet_api::{Model, VoteRequest};

fn main() -> Result<(), cpnet_api::Error> {
    let table = "agent,variable,prefer\nana,main,fish > meat\nben,main,meat\ncho,main,fish\n";
    let vote = Model::parse("votes.csv", table)?.vote(&VoteRequest::default())?;
    println!("{vote}");
    Ok(())
}
