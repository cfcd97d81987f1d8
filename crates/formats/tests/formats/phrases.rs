//! Turns of phrase that must not become variables or values, and names that only look like them.

use cpnet_formats::{Document, Error, read_dataset};

use crate::{File, refused, table};

/// A profile in which two agents have spoken, followed by these lines from line 6 on.
fn with(lines: &str) -> Result<Document, Error> {
    table(format!(
        "agent,variable,when,prefer,values\n\
         ana,night,,tuesday > thursday\nana,food,,yes > no\n\
         ben,night,,thursday > tuesday\nben,food,,no > yes\n{lines}\n"
    ))
}

#[test]
fn a_condition_does_not_invent_a_twin_of_a_variable() {
    for (when, name, meant) in [
        ("if night=thursday", "if night", "night"),
        ("only if food=yes", "only if food", "food"),
        ("not food=yes", "not food", "food"),
        ("day=Thursday", "day", "night"),
    ] {
        refused(
            with(&format!("cho,place,{when},pub > park")),
            &format!("C6: the variable `{name}` looks like a slip for `{meant}`"),
        );
    }
}

#[test]
fn a_parent_may_have_no_preference_of_its_own() {
    for lines in [
        "cho,place,rain=yes,pub > park",
        "cho,night,last time=thursday,tuesday > thursday",
    ] {
        let notes = with(lines).unwrap().notes;
        assert!(
            notes[0].cause.ends_with("occurs only in conditions"),
            "{lines}"
        );
    }
    let declared = with("cho,place,day=thursday,pub > park\n,day,,,thursday");
    assert_eq!(declared.unwrap().notes, []);
}

#[test]
fn a_phrase_is_no_value() {
    for (line, start) in [
        (
            "cho,night,,thurs",
            "D6: the value `thurs` looks like a slip for `thursday`",
        ),
        (
            "cho,night,,thursda",
            "D6: the value `thursda` looks like a slip for `thursday`",
        ),
        (
            "cho,place,night=Tue.,pub > park",
            "C6: the value `Tue.` looks like a slip for `tuesday`",
        ),
        (
            "cho,night,,thursday please",
            "D6: the value `thursday please` looks like a slip for `thursday`",
        ),
        (
            "cho,night,,**thursday**",
            "D6: `**thursday**` looks like `thursday` with stray marks",
        ),
        (
            "cho,place,night=any,pub > park",
            "C6: `any` looks like no value",
        ),
    ] {
        refused(with(line), start);
    }
}

#[test]
fn names_that_are_set_side_by_side_or_declared_stand() {
    for lines in [
        "cho,travel,,car > caravan",
        "cho,sign,,+ > -",
        "cho,pay,,cash or card > cash > card",
        "cho,room,,room 1\nana,room,,room 10",
        "cho,dish,,pizza > pizza bianca\nana,dish,,pizza bianca",
        "cho,floor,,-1\nana,floor,,1\nben,floor,,1.5",
        "cho,code,,java\nana,code,,javascript\n,code,,,\"java, javascript, any\"",
    ] {
        assert_eq!(with(lines).unwrap().notes, [], "{lines}");
    }
}

#[test]
fn a_column_of_people_under_another_name_is_pointed_out() {
    let error = table("Name,variable,when,prefer\nana,v,,a > b\nben,v,,b > a\n").unwrap_err();
    assert!(
        error
            .to_string()
            .contains("`Name` is ignored; call it `agent`")
    );
    let choices = File::new("c.csv", "Date,Name,main\nmon,ana,fish\ntue,ben,meat\n");
    let notes = read_dataset(choices, None).unwrap().notes;
    assert!(notes[0].cause.contains("remove it") && notes[1].cause.contains("call it `agent`"));
}
