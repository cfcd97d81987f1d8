//! A row for each person reads as the table of statements that says the same.

use cpnet_formats::{Document, Error, Lists, Numbers, Reading, Source, read_dataset, read_from};

use crate::{File, model, refused, table};

fn with(text: &str, reading: &Reading) -> Result<Document, Error> {
    read_from([Source::new("t.csv", text.as_bytes()).with_reading(reading)])
}

#[track_caller]
fn says(form: &str, reading: &Reading, statements: &str) {
    let read = with(form, reading).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(
        read.model,
        model(format!("agent,variable,when,prefer\n{statements}"))
    );
}

fn notes(form: &str, reading: &Reading) -> String {
    let notes = with(form, reading).unwrap().notes;
    notes.iter().map(|note| format!("{note}\n")).collect()
}

#[test]
fn every_layout_of_a_ranking() {
    for form in [
        "Name,v\na,x > y > z\nb,z > x > y\n",
        "Name,Rank the v\na,x;y;z;\nb,z;x;y;\n",
        "Name;Rank v\na;x, y, z\nb;z, x, y\n",
        "Name,v [2nd choice],v [1st choice],v [third choice]\na,y,x,z\nb,x,z,y\n",
        "Name,v - 1st choice,v - 2nd choice,v - 3rd choice,v - 4th choice\na,x,,y,z\nb,z,x,z,y\n",
        "Name,v [1],v [2],v [3],v [4]\na,x,undervote,y,z\nb,z,x,y,NA\n",
        "Name,v [x],v [y],v [z]\na,1st,2nd,3rd\nb,2nd,3rd,1st\n",
        "Our vote, May\n\nName\tRank the v [x]\tRank the v [y]\tRank the v [z]\na\t1\t2\t10\nb\t3\t4\t1\n",
    ] {
        says(
            form,
            &Reading::default(),
            "a,v,,x > y > z\nb,v,,z > x > y\n",
        );
    }
}

#[test]
fn numbers_and_lists_need_their_meaning() {
    let (plain, grid) = (Reading::default(), "Name,v [x],v [y],v [z]\na,1,2,2\n");
    refused(
        with(grid, &plain),
        "B1: the numbers in the grid `v` could be",
    );
    says(
        grid,
        &plain.clone().with_numbers(Numbers::Ranks),
        "a,v,,x > y = z\n",
    );
    says(
        grid,
        &plain.clone().with_numbers(Numbers::Scores),
        "a,v,,y = z > x\n",
    );
    for list in ["Name,v\na,x;y\nb,y;z\n", "Name,v\na,\"x, y\"\nb,\"y, z\"\n"] {
        assert!(
            with(list, &plain)
                .unwrap_err()
                .to_string()
                .contains("--lists")
        );
        says(
            list,
            &plain.clone().with_lists(Lists::Rankings),
            "a,v,,x > y\nb,v,,y > z\n",
        );
        says(
            list,
            &plain.clone().with_lists(Lists::Ticks),
            "a,v,,x = y\nb,v,,y = z\n",
        );
    }
    refused(
        table("Name,v [x],v [y]\na,good,bad\n"),
        "B2: the grid `v` has `good`",
    );
}

#[test]
fn a_plain_column_beside_a_conditional_one_is_otherwise() {
    says(
        "Name,place,month,month if place=alps\na,alps,july,may\nb,rome,july,\n",
        &Reading::default(),
        "a,place,,alps\na,month,otherwise,july\na,month,place=alps,may\nb,place,,rome\nb,month,otherwise,july\n",
    );
}

#[test]
fn a_picked_option_is_a_name_whatever_it_holds() {
    let form = table("Coming\nNot sure\n\"Yes, please\"\nNot sure\n> 5 people\n").unwrap();
    let variables = form.model.variables();
    let values = &variables[variables.var("Coming").unwrap()].values;
    assert_eq!(values, &["> 5 people", "Not sure", "Yes, please"]);
}

#[test]
fn every_column_that_is_passed_over_is_named() {
    let form = "ID,Zeitstempel,Adresse,Start time,Unasked,Any comments?,Team\n\
                1,1.10.2026 09:00:01,a@example.com,7 pm,,Thanks,red\n\
                2,1.10.2026 09:00:09,b@example.com,7 pm,,,red\n";
    let notes = notes(form, &Reading::default().ignoring("team"));
    for header in [
        "ID",
        "Zeitstempel",
        "Adresse",
        "Unasked",
        "Any comments?",
        "Team",
    ] {
        assert!(notes.contains(&format!("`{header}` is ignored")), "{notes}");
    }
    assert!(notes.ends_with("answers on `Start time`\n"), "{notes}");
}

#[test]
fn free_text_is_no_issue() {
    let form = "Name,v,Wünsche\na,x,\"Bitte nicht fliegen.\"\nb,x,Danke\n";
    refused(table(form), "C1: the column `Wünsche` looks like free text");
    let issues = Reading::default().with_issues(table("variable,values\nv,\"y, x\"\n").unwrap());
    assert!(notes(form, &issues).contains("`Wünsche` is ignored"));
    refused(with("Name,v\na,w\n", &issues), "B2: `v` has no value `w`");
}

#[test]
fn nobody_answers_twice() {
    refused(
        table("Name,v\nAna,x\nBen,x\nana,y\n"),
        "A4: `ana` answered twice, on line 2 and line 4",
    );
    refused(
        table("Email,v\na@b.org,x\nA@b.org,x\n"),
        "A3: `A@b.org` answered twice, on line 2 and line 3",
    );
    let namesakes =
        table("Email,Name,v\na@b.org,Ana,x\nc@b.org,Ana,x\nanonymous,,y\nanonymous,,y\n");
    assert_eq!(
        namesakes
            .unwrap()
            .model
            .as_profile()
            .unwrap()
            .agents()
            .len(),
        4
    );
}

#[test]
fn columns_are_renamed_in_any_table() {
    let renamed = |names: &[&str]| {
        let with_column = |reading: Reading, name: &&str| reading.with_column(name).unwrap();
        names.iter().fold(Reading::default(), with_column)
    };
    let own = "Member,Issue,Preference\na,v,x > y\n";
    refused(table(own), "1: a table of statements needs");
    let reading = renamed(&[
        "agent=Member",
        "variable=issue",
        "prefer=Preference",
        "when=If",
    ]);
    says(own, &reading, "a,v,,x > y\n");
    assert_eq!(Vec::from_iter(reading.unused()), ["when=If"]);
    says(
        "Name,Where? [1st],Where? [2nd],And then?\na,x,y,p > q\n",
        &renamed(&["v=Where?", "w if v=x=And then?"]),
        "a,v,,x > y\na,w,v=x,p > q\n",
    );
}

#[test]
fn a_file_for_another_command_names_it() {
    for (text, command) in [
        ("better,worse\nv=x,v=y\n", "cpnet learn"),
        ("set,chosen,v\n1,1,x\n1,0,y\n", "cpnet learn"),
        ("forbid,limit\nv=x,\n", "--constraints"),
    ] {
        assert!(table(text).unwrap_err().to_string().contains(command));
    }
    for form in ["agent,v\na,x > y\n", "v [1st choice],v [2nd choice]\nx,y\n"] {
        let error = read_dataset(File::new("t.csv", form), None).unwrap_err();
        assert!(error.to_string().contains("cpnet vote"));
    }
}
