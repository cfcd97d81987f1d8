//! PrefLib's ballots.

use cpnet_core::{Agent, Fraction, Profile, Value, Var};
use cpnet_formats::{Document, Error, Source, read, read_from};
use proptest::prelude::*;

use crate::{refused, testdata};

const CHOICE: Var = Var::new(0);

fn ballots(text: &str) -> Result<Document, Error> {
    read_from([Source::new("b.toi", text.as_bytes())])
}

fn profile(text: &str) -> Profile {
    ballots(text).unwrap().model.as_profile().unwrap().clone()
}

#[test]
fn a_file_is_a_profile_on_one_issue() {
    let table = "agent,weight,variable,prefer,values\n\
        ,,choice,,\"otter,heron,fox,newt\"\n\
        ballot 1,5,choice,fox > otter > heron > newt\n\
        ballot 2,4,choice,heron > otter\nballot 2,4,choice,heron > newt\n\
        ballot 3,2,choice,otter\n\
        ballot 4,1,choice,otter > fox\nballot 4,1,choice,otter > newt\n\
        ballot 4,1,choice,heron > fox\nballot 4,1,choice,heron > newt\n";
    assert_eq!(
        read(testdata("voting/mascot.toi")).unwrap().model,
        crate::model(table)
    );
}

#[test]
fn metadata_may_be_absent() {
    let values = |text| profile(text).variables()[CHOICE].values.join("|");
    assert_eq!(values("1: 10, 2\r\n3:\r\n"), "2|10");
    assert_eq!(values("# NUMBER ALTERNATIVES: 3\n1: 2,1"), "1|2|3");
    assert_eq!(values("# NUMBER ALTERNATIVES: 3\n1: 0,1"), "0|1|2");
    assert_eq!(
        values(
            "# ALTERNATIVE NAME 1: a: b\n# ALTERNATIVE NAME 2: a: b\n# ALTERNATIVE NAME 3:\n1: 3"
        ),
        "a: b (1)|a: b (2)|3"
    );
}

#[test]
fn several_files_keep_their_ballots_apart() {
    let source = |name| Source::new(name, b"2: 1,2".as_slice());
    let document = read_from([source("north.soc"), source("south.soc")]).unwrap();
    let profile = document.model.as_profile().unwrap();
    assert_eq!(profile.name(Agent::new(1)), "south ballot 1");
    assert_eq!(*profile.total_weight(), Fraction::from(4));
}

#[test]
fn a_bad_line_is_named() {
    for (text, start) in [
        ("1: 1,2\n3,1,2", "2: expected a ballot such as"),
        ("1: 1,2\nx: 1", "2: expected a whole number, but found `x`"),
        ("1: 1,,2", "1: expected a whole number, but found ``"),
        ("1: 1,{2,3", "1: a `{` never closes"),
        ("1: {1,{2},3}", "1: expected a whole number, but found `{2`"),
        ("1: 1,2,1", "1: the value `1` of `choice` appears twice"),
        ("1: {1,1},2", "1: the value `1` of `choice` appears twice"),
        (
            "# NUMBER ALTERNATIVES: 2\n1: 1,2\n1: 3",
            "3: there is no alternative 3",
        ),
        (
            "# NUMBER VOTERS: 5\n4: 1,2",
            "1: the ballots add up to 4 voters, not 5",
        ),
        (
            "# NUMBER ALTERNATIVES: 4097\n1: 1",
            "1: `choice` has more than 4096 values",
        ),
        ("# TITLE: none", ": there are no ballots"),
    ] {
        refused(ballots(text), start);
    }
}

proptest! {
    #![proptest_config(testkit::config(200))]

    /// Level 5 is left off the ballot.
    #[test]
    fn a_ballot_ranks_as_it_is_written(levels in prop::collection::vec(0..6usize, 2..80)) {
        let rank = |level| {
            let numbers = (1..).zip(&levels).filter(|entry| *entry.1 == level);
            format!("{{{}}}", Vec::from_iter(numbers.map(|entry| entry.0.to_string())).join(", "))
        };
        let ranks: Vec<String> = (0..5).map(rank).filter(|rank| rank != "{}").collect();
        let profile = profile(&format!("# NUMBER ALTERNATIVES: {}\n7: {}", levels.len(), ranks.join(",")));
        let order = &profile.table(Agent::new(0), CHOICE).rows()[0];
        for (a, b) in Value::range(levels.len()).flat_map(|a| Value::range(levels.len()).map(move |b| (a, b))) {
            let (high, low) = (levels[a.index()], levels[b.index()]);
            prop_assert_eq!(order.prefers(a, b), high < low && (low < 5 || ranks.len() == 1));
        }
    }
}
