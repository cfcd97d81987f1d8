//! The forms of `when`, `prefer` and `outweighs`, as people type them.

use cpnet_core::{Agent, Statement};
use cpnet_formats::{Document, Error, Format, Model, Source, read, read_from, write_to};

use crate::{File, problems, refused, table, testdata};

fn net(lines: &str) -> Result<Document, Error> {
    table(format!(
        "variable,when,prefer,outweighs,values\n{}",
        lines.replace(" | ", "\n")
    ))
}

fn model(lines: &str) -> Model {
    net(lines)
        .unwrap_or_else(|error| panic!("{lines}: {error}"))
        .model
}

#[test]
fn each_form_equals_its_rows() {
    for (form, rows) in [
        ("v,p=a or b,x > y", "v,p=a,x > y | v,p=b,x > y"),
        ("v,p=A OR b,x > y", "v,p=a,x > y | v,p=b,x > y"),
        ("v,p!=c,x > y", "v,p=a,x > y | v,p=b,x > y"),
        ("v,p != c,x > y", "v,p=a,x > y | v,p=b,x > y"),
        ("v,p=not c,x > y", "v,p=a,x > y | v,p=b,x > y"),
        ("v,p!=b or c,x > y", "v,p=a,x > y"),
        ("v,\"p!=b,p!=c\",x > y", "v,p=a,x > y"),
        (
            "v,Otherwise,x > y | v,p=a,y > x",
            "v,p=a,y > x | v,p=b,x > y | v,p=c,x > y",
        ),
        (
            "v,otherwise,x > y | v,p=a,x = y | v,p=b,",
            "v,p=b,x > y | v,p=c,x > y",
        ),
        ("v,,x = y > z", "v,,x > z | v,,y > z"),
        ("v,,x~y>z", "v,,x > z | v,,y > z"),
        ("v,,x ∼ y ≻ z", "v,,x > z | v,,y > z"),
        ("v,,z > x ≈ y", "v,,z > x | v,,z > y"),
        ("v,,x or y > z | v,,x > z | v,,y > z", "v,,x > z | v,,y > z"),
        ("v,,x or y,,\"x,y,z\"", "v,,x > z | v,,y > z"),
        ("v,,not z,,\"x,y,z\"", "v,,x > z | v,,y > z"),
        ("v,,not y or z,,\"x,y,z\"", "v,,x > y | v,,x > z"),
        (
            "v,,\"\"\"x, 1\"\" or \"\"y\"\" > z\"",
            "v,,\"\"\"x, 1\"\" > z\" | v,,y > z",
        ),
        ("v,,lowest | v,,9 km > 10 km", "v,,9 km > 10 km"),
        ("v,,Highest,,\"10,2.5,9\"", "v,,10 > 9 > 2.5,,\"10,2.5,9\""),
    ] {
        let whole = |lines| model(&format!("p,,a > b > c | {lines}"));
        assert_eq!(whole(form), whole(rows), "{form}");
    }
}

#[test]
fn a_declared_or_quoted_name_is_a_name() {
    for (lines, values) in [
        ("v,,not x | v,,,,\"x,not x,y\"", "x|not x|y"),
        ("v,,x > y | v,,\"\"\"not x\"\"\"", "not x|x|y"),
        ("v,,x or y > z,,\"x,y,z,x or y\"", "x|y|z|x or y"),
        ("v,,a≈b > c,,\"a≈b,c\"", "a≈b|c"),
        ("v,,A->B,,\"A-,B\"", "A-|B"),
        ("v,,~5 > 7", "7|~5"),
        ("v,,rain or shine > snow", "rain or shine|snow"),
        (
            "v,,spicy > not spicy | w,v=not spicy,a > b",
            "not spicy|spicy",
        ),
        (
            "v,,not applicable > yes | v,,not applicable",
            "not applicable|yes",
        ),
        ("v,,highest > high > low | v,,highest", "high|highest|low"),
        ("v!,,a > b | w,v!=a,x > y", "a|b"),
    ] {
        let variables = model(lines).variables().clone();
        assert_eq!(
            variables.value_names(cpnet_core::Var::new(0)).join("|"),
            values,
            "{lines}"
        );
    }
    let doubt = net("v,,tea or cofee > milk | v,,tea > milk").unwrap_err();
    assert!(
        doubt.notes()[0]
            .cause
            .contains("`cofee` is named nowhere else")
    );
}

#[test]
fn operators_wait_for_every_file() {
    let source =
        |name, line: &str| Source::new(name, format!("variable,prefer\n{line}").into_bytes());
    let sources = [
        source("a.csv", "main,not Prawns"),
        source("b.csv", "Main,prawns > beef > rice"),
    ];
    let model = read_from(sources).unwrap().model;
    assert_eq!(model.variables().outcome_count(), Some(3));
}

#[test]
fn what_cannot_be_resolved_never_becomes_a_value() {
    for (lines, start) in [
        (
            "v,,not lamb | v,,beef > fish",
            "C2: `not lamb` needs a value `lamb`",
        ),
        (
            "v,,a > b | w,v=not c,x > y",
            "B3: `not c` needs a value `c`",
        ),
        (
            "v,,beef > fish | v,,rice > not fish",
            "C3: `not fish` ranks every other value first",
        ),
        (
            "v,,lowest | v,,€2 > free",
            "C2: `lowest` needs values that are all numbers, but `free`",
        ),
        (
            "v,,lowest",
            "C2: `lowest` needs values that are all numbers, but no other",
        ),
        (
            "v,,1 > 2 | w,v=lowest,x > y",
            "B3: `lowest` ranks all the values",
        ),
        (
            "v,,a > b,gardn | garden,,y > n",
            "D2: there is no variable `gardn`; did you mean `garden`?",
        ),
        ("v,,a > b,v", "B2: `v` outweighs itself"),
        (
            "v,,a > b,the rest | w,,a > b,the rest",
            "3: both `v` and `w` outweigh the rest",
        ),
    ] {
        let found = problems(net(lines));
        assert!(
            found.iter().any(|problem| problem.starts_with(start)),
            "{found:#?}"
        );
    }
    refused(
        table("variable,prefer,probability,outweighs\nv,a > b,1,w\nw,a > b,1,"),
        "2: a PCP-net cannot hold importance",
    );
}

#[test]
fn a_near_miss_is_shown_the_right_form() {
    for (lines, form) in [
        ("v,Roof is patch,x > y", "`Roof=patch`"),
        ("v,Roof is not patch,x > y", "`Roof!=patch`"),
        ("v,p==a,x > y", "`p=a`"),
        ("v,p=a and q=b,x > y", "`p=a, q=b`"),
        ("v,p=a or p=b,x > y", "`a=x or y`"),
        ("v,\"p=a,p=b\",x > y", "`p=a or b`"),
        ("v,else,x > y", "`otherwise`"),
        ("v,,a -> b", "`a > b`"),
        ("v,,a->b", "`a > b`"),
        ("v,,x >= y", "`a > b`"),
        ("v,,x < y < z", "`z > y > x`"),
        ("v,,\"x, y, z\"", "`x > y > z`"),
        ("v,,x > y | v,p=a,y > x", "`otherwise`"),
    ] {
        let found = problems(net(lines));
        assert!(found[0].contains(form), "{found:#?}");
    }
}

#[test]
fn statements_are_not_spelled_out() {
    let lines = Vec::from_iter((0..16).map(|n| format!("p{n},,on > off | v,p{n}=on,x > y")));
    let model = model(&lines.join(" | "));
    for format in [Format::Csv, Format::Ron, Format::Json] {
        let mut bytes = Vec::new();
        write_to(&mut bytes, format, &model).unwrap();
        assert!(bytes.len() < 4000, "{format}: {}", bytes.len());
    }
}

#[test]
fn an_agent_is_cited_with_its_own_line() {
    let document = table("agent,variable,prefer\nana,v,a > b\nben,w,x > y\nben,v,a>b\n").unwrap();
    let profile = document.model.as_profile().unwrap();
    let var = profile.variables().var("v").unwrap();
    let [ana, ben] = [0, 1].map(|at| profile.statements(Agent::new(at), var).next().unwrap());
    assert_eq!([ana.line, ben.line], [Some(2), Some(4)]);
    assert!(std::ptr::eq::<Statement>(&*ana.statement, &*ben.statement));
}

#[test]
fn both_xml_dialects_state_importance() {
    for (name, old, new, expected) in [
        (
            "xml/network.xml",
            "</REL-IMP>",
            "<IMP-THAN>place</IMP-THAN></REL-IMP>",
            "day outweighs place",
        ),
        (
            "xml/specification.xml",
            "</ID>",
            "</ID><REGARDLESS-OF>day</REGARDLESS-OF>",
            "when day=sun, regardless of day",
        ),
    ] {
        let text = std::fs::read_to_string(testdata(name)).unwrap();
        let model = read(File::new("n.xml", text.replace(old, new)))
            .unwrap()
            .model;
        let rules = model.as_cp_net().unwrap().importance();
        let words = rules[0].to_statement().describe(model.variables());
        assert!(words.ends_with(expected), "{words}");
    }
}

#[test]
fn native_fields_that_do_not_go_together_are_refused() {
    for (fields, start) in [
        (r#""prefer": "a""#, "`prefer` is a list"),
        (r#""prefer": [[]]"#, "a list of values is empty"),
        (
            r#""prefer": "lowest""#,
            "`lowest` and `highest` need a number",
        ),
        (
            r#""prefer": ["a"], "not": "b""#,
            "a statement has `prefer` or `not`",
        ),
        (r#""outweighs": "w""#, "`outweighs` is a list"),
        (r#""when": {"w": "a"}"#, "the field `prefer` is missing"),
        (
            r#""when": {"w": "a"}, "otherwise": true, "not": "a""#,
            "a statement with `otherwise`",
        ),
    ] {
        let variables = r#"[{"name": "v", "values": ["a", "b"]}, {"name": "w", "values": ["a"]}]"#;
        let text = format!(
            r#"{{"version": 2, "kind": "cp-net", "variables": {variables}, "tables": {{"v": [{{{fields}}}]}}}}"#
        );
        refused(read(File::new("n.json", text)), &format!("1: {start}"));
    }
}
