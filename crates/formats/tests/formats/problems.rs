//! Bad input is refused with its place and its cause.

use cpnet_formats::read;

use crate::{File, model, problems, refused, table, testdata};

fn profile(lines: &str) -> Result<cpnet_formats::Document, cpnet_formats::Error> {
    table(format!("agent,weight,variable,when,prefer\n{lines}"))
}

fn pcp_net(lines: &str) -> Result<cpnet_formats::Document, cpnet_formats::Error> {
    table(format!("variable,when,prefer,probability\n{lines}"))
}

#[test]
fn a_likely_typo_is_no_new_name() {
    let lines = "a,1,main,,fsh > meat\nb,1,main,,fish > meat\nc,1,main,,meat > fish\n";
    refused(
        profile(lines),
        "E2: the value `fsh` looks like a slip for `fish` (line 3)",
    );
    refused(
        profile("a,1,main,,x > y\nb,1,main,,x > y\nc,1,mian,,y > x\n"),
        "C4: the variable `mian` looks like a slip for `main`",
    );
    refused(
        profile("north,1,v,,x > y\nnorth,1,w,,x > y\nnorht,1,u,,y > x\n"),
        "A4: the agent `norht` looks like a slip for `north`",
    );
    refused(
        table("variable,wehn,prefer\nv,,a > b\n"),
        "B1: unknown column `wehn`; did you mean `when`?",
    );
}

#[test]
fn declaring_values_settles_a_typo_either_way() {
    let text = |values| {
        format!("variable,prefer,values\nmain,fsh > meat,\nmain,fish > meat,\"{values}\"\n")
    };
    refused(
        table(text("fish,meat")),
        "B2: `main` has no value `fsh`; did you mean `fish`?",
    );
    assert!(table(text("fish,fsh,meat")).is_ok());
}

#[test]
fn names_that_are_meant_to_be_alike_pass() {
    for [a, b] in [
        ["room 1", "room 2"],
        ["plan a", "plan b"],
        ["car", "bar"],
        ["v10", "v1"],
        ["-1", "1"],
    ] {
        assert!(
            profile(&format!("ann,1,v,,{a} > z\nanna,1,v,,{b} > z\n")).is_ok(),
            "{a}"
        );
    }
    assert!(profile("a,1,v,,lake > cake\nb,1,v,,lake\n").is_ok());
}

#[test]
fn bad_weights() {
    refused(
        profile("a,1,v,,x > y\na,2,w,,x > y\n"),
        "B3: `a` has the weight 2 here and 1 on line 2",
    );
    refused(profile("a,-1,v,,x > y\n"), "B2: the weight -1 is negative");
    refused(profile("a,two,v,,x > y\n"), "B2: `two` is not a number");
    refused(
        profile("a,\"1,250\",v,,x > y\n"),
        "B2: the weight `1,250` is ambiguous",
    );
    refused(
        profile("a,60%,v,,x > y\nb,40,v,,x > y\n"),
        "B3: of this weight and the one on line 2",
    );
    refused(profile("a,0,v,,x > y\n"), ": no agent has a weight above 0");
    refused(
        profile("a,1,v,,x > y\nTotal,1,,,\n"),
        "A3: this looks like a row of totals",
    );
}

#[test]
fn bad_probabilities() {
    refused(
        pcp_net("v,,a > b,1.5\n"),
        "D2: the probability 1.5 is not between 0 and 1",
    );
    refused(
        pcp_net("v,,a > b,0.5\nv,,b > a,0.6\n"),
        "D2: for `v`, the probabilities add up to 1.1, not 1",
    );
    refused(
        pcp_net("v,,a > b,0.5\nv,,a > b,0.6\n"),
        "D3: for `v`, one order has the probability 0.6 here",
    );
    refused(
        pcp_net("v,,a > b,0.5\nw,v=a,c > d,1\n"),
        "3: for `w` when v=b, no line gives a probability",
    );
    refused(
        pcp_net("v,,a > b > c,0.5\nv,,a,0.5\n"),
        "3: an order with a probability must rank all 3 values",
    );
}

#[test]
fn bad_statements() {
    refused(
        profile("a,1,v,,\"x > y\ny > z\"\nb,1,v,,x > y\n"),
        "E2: expected values from best to worst",
    );
    refused(profile("a,1,v,v=x,x > y\n"), "D2: `v` depends on itself");
    refused(
        profile("a,1,v,,x < y\nb,1,v,,x > y\n"),
        "E2: expected values from best to worst",
    );
    refused(
        profile("a,1,v,,\"x > y\nb,1,v,,x > y\n"),
        "2: a double quote opens a cell here and never closes",
    );
    refused(
        profile("a,1,u,,x > y\na,1,v,u=x,w=y,x > y\n"),
        "F3: this cell is beyond the header",
    );
}

#[test]
fn a_contradiction_shows_both_statements_on_their_lines() {
    let found = problems(table(
        "variable,when,prefer\r\n\r\nu,,a > b\r\nv,,x > y\r\n\r\nv,u=b,y > x\r\n",
    ));
    let expected = "6: the statements about `v` contradict each other when u=b:\n  line 4: x > y\n  line 6: y > x when u=b\n  \
        a line without a condition always holds; to make it a default, write `otherwise` in its `when`";
    assert_eq!(found, [expected]);
}

#[test]
fn all_problems_come_in_one_go() {
    let found = problems(profile(
        "a,x,v,,p > q\na,1,v,,q > p\nb,1,w,w=p,p > q\nb,1,v,,p >\n",
    ));
    let places: Vec<_> = found
        .iter()
        .map(|problem| problem.split(':').next().unwrap())
        .collect();
    assert_eq!(places, ["B2", "3", "D4", "E5"]);
}

#[test]
fn implied_rows_are_refused_before_they_are_made() {
    let parents: String = (0..40).map(|n| format!("p{n},,0 > 1\n")).collect();
    let child = |name, count| {
        (0..count)
            .map(|n| format!("{name},p{n}=0,0 > 1\n"))
            .collect::<String>()
    };
    let text = |children: String| format!("variable,when,prefer\n{parents}{children}");
    refused(
        table(text(child("c".to_owned(), 40))),
        "81: the table of `c` would have more than 1048576 rows",
    );
    let many = problems(table(text(
        (0..50).map(|n| child(format!("c{n}"), 20)).collect(),
    )));
    assert!(
        many[0].contains("the conditions imply more rows than the limit"),
        "{many:?}"
    );
}

#[test]
fn the_value_that_passes_the_limit_is_blamed() {
    // By name, the last line's value comes first.
    let lines = |count| (0..count).map(|n| format!("v,,{} > 0\n", 9999 - n));
    let text = |count| format!("variable,when,prefer\n{}", lines(count).collect::<String>());
    refused(table(text(4096)), "C4097: `v` has more than 4096 values");
    let choices: String = (0..4096).map(|n| format!("{n}\n")).collect();
    let choices = File::new("c.csv", format!("v\n{choices}"));
    let data = cpnet_formats::read_dataset(choices, None).unwrap();
    assert_eq!(data.variables.outcome_count(), Some(4096));
}

#[test]
fn a_huge_cell_is_refused_in_a_short_message() {
    let conditions: Vec<_> = (0..300).map(|n| format!("p{n}=0")).collect();
    refused(
        profile(&format!("a,1,v,\"{}\",x > y\n", conditions.join(","))),
        "2: `v` has more than 256 parents",
    );
    let found = problems(profile(&format!("a,{},v,,x > y\n", "9".repeat(100_000))));
    assert!(found[0].len() < 1000 && found[0].ends_with("an exponent within 400"));
}

#[test]
fn native_files_name_the_line_or_the_version() {
    let text = std::fs::read_to_string(testdata("v1/cp-net.ron")).unwrap();
    refused(
        read(File::new(
            "n.ron",
            text.replace("[\"sun\", \"sat\"]", "[\"sun\", \"sa\"]"),
        )),
        "10: `day` has no value `sa`",
    );
    refused(
        read(File::new("n.json", r#"{"future": [], "version": 3}"#)),
        ": the file has format version 3",
    );
    refused(
        read(File::new("n.ron", text.replace("version: 1", "version: 7"))),
        ": the file has format version 7",
    );
}

#[test]
fn a_flip_is_tied_to_the_statements_that_allow_it() {
    let text = "variable,when,prefer\nu,,a > b\nv,u=a,z > x\nv,,y > z\nv,u=b,x > w\n";
    let document = table(text).unwrap();
    let variables = model(text).variables().clone();
    let var = variables.var("v").unwrap();
    let flip = cpnet_core::Flip {
        var,
        to: variables.value(var, "y").unwrap(),
    };
    let net = document.model.as_cp_net().unwrap();
    let cited = net.support(&document.outcome("u=a,v=x").unwrap(), flip);
    assert_eq!(
        cited
            .iter()
            .map(|cited| cited.line.unwrap())
            .collect::<Vec<_>>(),
        [3, 4]
    );
}

/// Long enough to be split on a second thread.
#[test]
fn a_long_table_keeps_every_line_and_its_number() {
    let lines = |last: &str| {
        let lines = (0..30_000).map(|agent| format!("\r\na{agent},1,v,,x > y\r\n"));
        lines.collect::<String>() + last
    };
    let cpnet_formats::Model::Profile(whole) = profile(&lines("")).unwrap().model else {
        panic!("it has agents")
    };
    assert_eq!(whole.agents().len(), 30_000);
    refused(profile(&lines("b,1,v,,x < y")), "E60002: expected values");
    let found = problems(profile(&lines("").replace(",1,", ",one,")));
    assert_eq!(found.len(), cpnet_formats::limits::MAX_PROBLEMS);
}

#[test]
fn pairs_in_xml_add_up_in_any_order() {
    let net = |pairs: &[&str]| {
        let values = ["a", "b", "c"].map(|value| format!("<DOMAIN-VALUE>{value}</DOMAIN-VALUE>"));
        let pairs = pairs
            .iter()
            .map(|pair| format!("<PREFERENCE>{pair}</PREFERENCE>"));
        let text = format!(
            "<PREFERENCE-SPECIFICATION><PREFERENCE-VARIABLE><VARIABLE-NAME>v</VARIABLE-NAME>{}\
             </PREFERENCE-VARIABLE><PREFERENCE-STATEMENT><PREFERENCE-VARIABLE>v\
             </PREFERENCE-VARIABLE>{}</PREFERENCE-STATEMENT></PREFERENCE-SPECIFICATION>",
            values.concat(),
            pairs.collect::<String>()
        );
        read(File::new("n.xml", text)).map(|document| document.model)
    };
    let total = model("variable,when,prefer\nv,,a > b > c\n");
    assert_eq!(net(&["a:b", "b:c"]).unwrap(), total);
    assert_eq!(net(&["b:c", "a:b", "a:c"]).unwrap(), total);
    refused(
        net(&["a:b", "b:c", "c:a"]),
        "1: the statements about `v` contradict",
    );
}

#[test]
fn the_weights_of_a_sum_add_up_to_one() {
    let text = r#"(version: 1, kind: "pcp-net", variables: [(name: "v", values: ["a", "b"])],
        sums: {"v": [(weight: "1/4", rows: [(prefer: ["a", "b"], probability: "1")])]})"#;
    refused(
        read(File::new("n.ron", text)),
        "2: the weights of the terms of `v` add up to 0.25, not 1",
    );
}
