//! Files of constraints, lists of alternatives and partial outcomes.

use cpnet_constraints::{Constraints, Rule};
use cpnet_core::Variables;
use cpnet_formats::{
    Document, Error, ErrorKind, Format, Source, read, read_among, read_constraints,
    read_partial_outcomes, write_constraints_to,
};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use testkit::{feasible_outcomes, random_constraints};

use crate::{refused, testdata};

fn variables(name: &str) -> Variables {
    let document = read(testdata(&format!("constraints/{name}"))).unwrap();
    document.model.variables().clone()
}

fn parse(variables: &Variables, name: &str, text: impl AsRef<[u8]>) -> Result<Constraints, Error> {
    let source = Source::new(name, text.as_ref());
    read_constraints(&Constraints::none(variables), [source]).map(|read| read.0)
}

fn table(text: &str) -> Result<Constraints, Error> {
    parse(&variables("upkeep.csv"), "t.csv", text)
}

fn saved(model: &str, names: &[&str]) -> Constraints {
    let files = names
        .iter()
        .map(|name| Source::file(testdata(&format!("constraints/{name}"))));
    read_constraints(&Constraints::none(&variables(model)), files)
        .unwrap()
        .0
}

fn words(constraints: &Constraints) -> Vec<String> {
    let list = constraints.list().iter();
    list.map(|stated| stated.rule.describe(constraints.all_variables()))
        .collect()
}

fn feasible(constraints: &Constraints) -> Vec<String> {
    let outcomes = feasible_outcomes(constraints);
    outcomes
        .iter()
        .map(|outcome| constraints.variables().describe(outcome))
        .collect()
}

#[test]
fn a_table_has_rules_and_several_sums() {
    assert_eq!(
        words(&saved("upkeep.csv", &["upkeep-budget.csv"])),
        [
            "solar=yes requires roof=replace",
            "lift=replace and stairs=repaint cannot go together",
            "the total cost must be at most 75000",
            "the total weeks must be at most 12"
        ]
    );
    let typed = table("Budget\nWhen;Require\nRoof = not Patch;lift!=service or replace").unwrap();
    assert_eq!(
        words(&typed),
        ["roof!=patch requires lift!=replace or service"]
    );
}

#[test]
fn amounts_keep_their_size_or_are_refused() {
    let read = |separator: char, cost: &str, limit: &str| {
        let text = format!("when|cost|limit\nsolar=yes|\"{cost}\"|\"{limit}\"")
            .replace('|', &separator.to_string());
        table(&text).map(|constraints| {
            let sum = constraints.sums().next().unwrap();
            format!("{} {}", sum.costs[0].amount, sum.limit.as_ref().unwrap())
        })
    };
    for (separator, cost, limit, expected) in [
        (',', "83,250.50", "1,250", "83250.5 1250"),
        (',', "1,250", "80,000", "1250 80000"),
        (',', "1.250", "1e3", "1.25 1000"),
        (',', "1.250 kg", "1e3", "1.25 1000"),
        (',', "-£1,250", "1/3", "-1250 1/3"),
        (';', "83.250,50", "1.250", "83250.5 1250"),
        (';', "1.250 €", "5000", "1250 5000"),
        (';', "2,5", "80 000", "2.5 80000"),
        (';', "2.5", "7", "2.5 7"),
    ] {
        assert_eq!(read(separator, cost, limit).unwrap(), expected);
    }
    refused(
        read(',', "1,250", "5000"),
        "B2: `1,250` could be 1250 or 1.25",
    );
    refused(
        read(';', "1.250", "5000"),
        "B2: `1.250` could be 1.25 or 1250",
    );
    refused(read(',', "80k", "5000"), "B2: `80k` is not an amount");
    refused(read(',', "5 to 10", "50"), "B2: `5 to 10` is not an amount");
    refused(
        read(',', "$5", "€50"),
        "B2: in this sum, `$5` and `€50` have different units",
    );
    refused(
        read(',', "1e-40", "1"),
        "2: the amounts of a sum need more than 28 digits",
    );
}

#[test]
fn a_table_that_would_lose_a_constraint_is_refused() {
    for (text, problem) in [
        (
            "forbid\nrof=patch",
            "A2: there is no variable `rof`; did you mean `roof`?",
        ),
        ("forbid\nroof=mend", "A2: `roof` has no value `mend`"),
        (
            "forbid\n\"roof=patch,roof=replace\"",
            "A2: `roof=patch, roof=replace` cannot both hold",
        ),
        (
            "forbidden\nroof=patch",
            "A1: unknown column `forbidden`; did you mean `forbid`?",
        ),
        (
            "when,cost,limt\nroof=patch,1,2",
            "C1: unknown column `limt`",
        ),
        ("when,cost\nroof=patch,1", "B2: the costs have no `limit`"),
        (
            "when,cost,limit,limit.m\nroof=patch,1,1,2",
            "D2: there is no `cost.m`",
        ),
        (
            "when,cost,limit\nroof=patch,,2",
            "A2: `when` needs a `require` or a `cost`",
        ),
        (
            "when,cost,limit\nroof=patch,1,2\n,,3",
            "C3: `limit` is another on line 2",
        ),
        (
            "forbid,when,require\nsolar=no,roof=patch,fee=raise",
            "B2: `when` may or may not",
        ),
        (
            "variable,when,prefer\nroof,,patch",
            "C1: this is a table of statements",
        ),
    ] {
        refused(table(text), problem);
    }
}

#[test]
fn dimacs_and_xcsp_have_hidden_variables() {
    let both = saved("computer.csv", &["computer.cnf", "computer.xml"]);
    assert_eq!(both.all_variables().len(), 5);
    let feasible = feasible(&both);
    assert_eq!(feasible.len(), 6);
    assert!(
        !feasible
            .iter()
            .any(|o| o.contains("fans=0") || o.contains("card=1, small case=1"))
    );
}

#[test]
fn a_value_outside_a_files_domain_is_infeasible() {
    let variables = Variables::numbered([2, 3]).unwrap();
    let constraints = parse(&variables, "t.cnf", "p cnf 9 0").unwrap();
    assert_eq!(words(&constraints), ["x1=2 is ruled out"]);
}

#[test]
fn broken_dimacs_and_xcsp_are_refused() {
    let variables = variables("computer.csv");
    for (text, problem) in [
        ("1 2 0", "1: expected a comment"),
        ("p cnf 2 1\n1 3 0", "2: expected a number from -2 to 2"),
        (
            "p cnf 2 2\n1 2 0",
            "1: this promises 2 clauses, but there are 1",
        ),
        ("p cnf 2 1\n1\n2", "2: the last clause does not end in 0"),
        (
            "p cnf 1000001 0",
            "1: there are more than 1000000 variables",
        ),
        (
            "c 1 fans\nc 2 fans\np cnf 2 0",
            "2: the variable `fans` appears twice",
        ),
    ] {
        refused(parse(&variables, "t.cnf", text), problem);
    }
    let sound = std::fs::read_to_string(testdata("constraints/computer.xml")).unwrap();
    for (old, new, problem) in [
        (
            "0..2",
            "0..9999999999",
            "5: `count` has more than 4096 values",
        ),
        ("1 1|", "1|", "12: the tuple `1` does not have 2 values"),
        ("supports", "soft", "12: expected the semantics"),
        (
            "fans heat",
            "fans fans",
            "16: `cools` needs a scope of 2 different",
        ),
        (
            "reference=\"cold",
            "reference=\"global:allDifferent",
            "17: `global:allDifferent` is no `relation`",
        ),
    ] {
        refused(parse(&variables, "t.xml", sound.replace(old, new)), problem);
    }
}

#[test]
fn a_short_file_cannot_imply_huge_tables() {
    let variables = (0..2100).map(|at| format!("<variable name='v{at}' domain='d'/>"));
    let text = format!(
        "<instance><domains><domain name='d'>1..4096</domain></domains><variables>{}</variables></instance>",
        String::from_iter(variables)
    );
    let error = parse(&Variables::numbered([2]).unwrap(), "t.xml", text).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn native_files_are_checked() {
    let constraints = saved("upkeep.csv", &["upkeep.ron"]);
    assert!(
        constraints
            .describe(1)
            .ends_with("line 3: scaffold=up and lift!=service cannot go together")
    );
    let json = |stated: &str| {
        let text =
            format!("{{\"version\": 2, \"kind\": \"constraints\", \"constraints\": [\n{stated}]}}");
        parse(constraints.variables(), "t.json", text)
    };
    refused(
        json(r#"{"forbid": {"scaffold": "up"}}"#),
        "2: there is no variable `scaffold`",
    );
    refused(
        json(r#"{"forbid": {"fee": "raise"}, "limit": 3}"#),
        "2: a constraint has `forbid`; or",
    );
    refused(
        read(testdata("constraints/upkeep.ron")),
        ": the file holds constraints",
    );
}

fn among(net: &str, list: &str) -> Result<(Document, Constraints), Error> {
    read_among(
        [Source::new("net.csv", net.as_bytes())],
        Source::new("list.csv", list.as_bytes()),
    )
}

#[test]
fn alternatives_join_domains_before_phrases_are_read() {
    let net = "variable,prefer,values\nrent,lowest,\nfloor,not ground,\ngarden,yes > no,\"yes,no\"";
    let list = "Name,Rent,floor,garden\nA,\"1,200.50\",ground,shared\nB,900,first,Yes";
    let (document, constraints) = among(net, list).unwrap();
    let best = document
        .model
        .as_cp_net()
        .unwrap()
        .optimum(&cpnet_core::Given::none());
    assert_eq!(constraints.names(&best.unwrap().outcome), ["B"]);
    assert!(
        feasible(&constraints).contains(&"rent=1,200.50, floor=ground, garden=shared".to_owned())
    );
    assert_eq!(feasible(&constraints).len(), 2);
}

#[test]
fn doubtful_alternatives_are_refused() {
    let net = "variable,prefer,values\nrent,900 > 1200,\nview,,\"harbour,street\"";
    refused(
        among(net, "rent\n900\n800\n800"),
        "A3: nobody ranks `800` for `rent`",
    );
    refused(
        among(net, "rent,veiw\n900,street"),
        "B1: there is no variable `veiw`",
    );
    refused(
        among(net, "rent,view\n900,harbor"),
        "B2: `view` has no value `harbor`",
    );
    refused(
        among(net, "rent,view\n900,street\n,street"),
        "A3: the cell is empty",
    );
    refused(
        among(net, "rent,view"),
        "1: expected a row for each alternative",
    );
}

#[test]
fn every_row_of_partial_outcomes_counts() {
    let variables = variables("upkeep.csv");
    let read =
        |text: &str| read_partial_outcomes(Source::new("t.csv", text.as_bytes()), &variables);
    let read_rows = read("Roof,fee\npatch,\n,\n\n,Raise\n").unwrap();
    let rows = Vec::from_iter(
        read_rows
            .rows
            .iter()
            .map(|row| variables.describe(row.iter())),
    );
    assert_eq!(rows, ["roof=patch", "", "fee=raise"]);
    assert_eq!(read_rows.lines, [2, 3, 5]);
    refused(read("roof,fee\nmend,"), "A2: `roof` has no value `mend`");
}

const SAMPLES: [(&str, &str); 5] = [
    ("upkeep.csv", "upkeep-budget.csv"),
    ("upkeep.csv", "upkeep.ron"),
    ("computer.csv", "computer.cnf"),
    ("computer.csv", "computer.xml"),
    ("flat.csv", "flats-on-offer.csv"),
];

const SPLINTERS: [&str; 16] = [
    "",
    "\"",
    ",",
    ";",
    "\n",
    "=",
    "!",
    " or ",
    "0",
    "-",
    ".",
    "|",
    "1e400",
    "99999999999999999999",
    "\0",
    "é",
];

proptest! {
    #![proptest_config(testkit::config(1000))]

    #[test]
    fn what_is_saved_reads_back(seed: u64, format in select(&[Format::Ron, Format::Json, Format::Csv][..])) {
        let names = [("a b", ["not x", "x", "1,5"]), ("-c!", ["\"", "or", "x or y"])];
        let variables = Variables::new(names.map(|(name, values)| cpnet_core::Variable::new(name, values)))?;
        let (constraints, mut bytes) = (random_constraints(&variables, seed), Vec::new());
        if let Err(error) = write_constraints_to(&mut bytes, format, &constraints) {
            prop_assert_eq!((format, error.kind()), (Format::Csv, ErrorKind::Lossy));
        } else if constraints.sums().all(|sum| sum.limit.is_some() || sum.minimum.is_some()) {
            let copy = parse(&variables, &format!("t.{format}"), bytes)?;
            prop_assert_eq!(feasible(&copy), feasible(&constraints));
            let rules = |c: &Constraints| -> Vec<Rule> { c.list().iter().map(|c| c.rule.clone()).collect() };
            prop_assert!(format == Format::Csv || rules(&copy) == rules(&constraints));
        }
    }

    #[test]
    fn no_damage_panics(
        (model, name) in select(&SAMPLES[..]),
        damage in prop::collection::vec((any::<Index>(), 0..4usize, select(&SPLINTERS[..])), 1..4),
    ) {
        let path = |name| testdata(&format!("constraints/{name}"));
        let mut bytes = std::fs::read(path(name))?;
        for (at, lost, splinter) in damage {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + lost), splinter.bytes());
        }
        let read = match model {
            "flat.csv" => read_among([Source::file(path(model))], Source::new(name, bytes)).map(|read| read.1),
            _ => parse(&variables(model), name, bytes),
        };
        match read {
            Err(error) => prop_assert!(!error.problems().is_empty()),
            Ok(constraints) => {
                let meter = &mut cpnet_core::Budget::UNLIMITED.start();
                let found = cpnet_constraints::Feasible::new(&constraints).can_complete(&[], meter)?;
                prop_assert_eq!(found, !feasible_outcomes(&constraints).is_empty());
            }
        }
    }
}
