//! Damaged files give a model or an error that says something, and never a panic.

use cpnet_formats::{read, read_dataset, write};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{File, testdata};

const SAMPLES: [&str; 30] = [
    "forms/grid.csv",
    "forms/holiday.csv",
    "forms/menu.csv",
    "workbooks/formats.csv",
    "workbooks/formats.ods",
    "workbooks/formats.xls",
    "workbooks/formats.xlsx",
    "v2/cp-net.csv",
    "v2/cp-net.ron",
    "v2/cp-net.xml",
    "v2/pcp-net.csv",
    "v2/pcp-net.json",
    "v2/profile.csv",
    "v2/profile.json",
    "voting/mascot.toi",
    "retreat.csv",
    "guests.csv",
    "merged.xlsx",
    "xml/network.xml",
    "xml/specification.xml",
    "xml/query.xml",
    "v1/cp-net.ron",
    "v1/pcp-net.ron",
    "v1/pcp-net.json",
    "v1/profile.ron",
    "v1/profile.json",
    "v1/profile.csv",
    "v1/pairs.csv",
    "v1/pairs.json",
    "pairs.dat",
];

const SPLINTERS: [&[u8]; 24] = [
    b" or ",
    b"not ",
    b"!",
    b"~",
    b"[",
    b"{",
    b"}",
    b"#",
    b"",
    b"\"",
    b",",
    b";",
    b"\n",
    b"\r",
    b"=",
    b">",
    b":",
    b"0",
    b"-1",
    b"/",
    b"1e400",
    b"\xff",
    b"\0",
    "é".as_bytes(),
];

proptest! {
    #![proptest_config(testkit::config(2500))]

    #[test]
    fn no_damage_panics(
        name in select(&SAMPLES[..]),
        damage in prop::collection::vec((any::<Index>(), 0..12usize, select(&SPLINTERS[..])), 1..4),
    ) {
        let mut bytes = std::fs::read(testdata(name)).unwrap();
        for (at, lost, splinter) in damage {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + lost / 3), splinter.iter().copied());
        }
        let file = File::new(&name.replace('/', "-"), bytes);
        match read(&file) {
            Err(error) => prop_assert!(!error.problems().is_empty()),
            Ok(document) => {
                let copy = file.0.path().join("copy.ron");
                write(&copy, &document.model).unwrap();
                prop_assert_eq!(read(&copy).unwrap().model, document.model);
            }
        }
        if let Err(error) = read_dataset(&file, None) {
            prop_assert!(!error.problems().is_empty());
        }
    }
}

#[test]
fn deep_nesting_is_refused_without_a_stack_overflow() {
    for (name, start, open) in [
        ("n.ron", "(a: ", "["),
        ("n.json", "{\"a\": ", "["),
        ("n.xml", "", "<a>"),
    ] {
        assert!(read(File::new(name, start.to_owned() + &open.repeat(200_000))).is_err());
    }
}
