//! What could silently split an option or invent one: encodings, numbers and missing answers.

use cpnet_core::{Agent, Fraction, Var};
use cpnet_formats::{Reading, Source, read, read_from, write};

use crate::{File, model, refused, table, testdata};

fn values(lines: &str) -> Vec<String> {
    let model = model(format!("agent,variable,prefer,values\n{lines}\n"));
    model.variables()[Var::new(0)].values.clone()
}

#[test]
fn equal_numbers_are_one_value_unless_told_apart() {
    assert_eq!(values("a,v,2 > 10\nb,v,2.0 > 3\nc,v,2"), ["2", "3", "10"]);
    assert_eq!(
        values("a,v,$1200 > $900\nb,v,\"\"\"$1,200.00\"\"\""),
        ["$900", "$1200"]
    );
    assert_eq!(values("a,v,3.1 > 3.10\nb,v,3.1"), ["3.1", "3.10"]);
    assert_eq!(values("a,v,2.0\n,v,,\"2.0, 2\""), ["2.0", "2"]);
    assert_eq!(values("a,v,2.0\n,v,,\"3, 2\""), ["3", "2"]);
    assert_eq!(values("a,v,none > 10 km > 9 km"), ["9 km", "10 km", "none"]);
}

#[test]
fn a_missing_answer_states_nothing_unless_declared_or_ranked() {
    assert_eq!(values("a,v,NA\nb,v,Don’t mind\nc,v,x > y"), ["x", "y"]);
    assert_eq!(values("a,v,NA\nb,v,EU > NA"), ["EU", "NA"]);
    assert_eq!(values("a,v,NA\nb,v,EU = NA > SA"), ["EU", "NA", "SA"]);
    assert_eq!(values("a,v,na\n,v,,\"NA, EU\""), ["NA", "EU"]);
}

#[test]
fn a_blank_among_percentages_is_refused() {
    refused(
        table("agent,weight,variable,prefer\na,60%,v,x\nb,,v,y\n"),
        "A3: `b` has no weight",
    );
}

#[test]
fn an_encoding_never_splits_an_option() {
    let mixed = b"agent,variable,prefer\na,v,Z\xc3\xbcrich > Bern\nb,v,Z\xfcrich > Bern\n";
    assert!(
        table(mixed)
            .unwrap_err()
            .to_string()
            .contains("two encodings")
    );
    let folder = |reading: &Reading| {
        let files = [
            Source::new("a.csv", "variable,prefer\nv,£20 > £30\n".as_bytes()),
            Source::new("b.csv", &b"variable,prefer\nv,\xa320 > \xa330\n"[..]),
        ];
        read_from(files.map(|file| file.with_reading(reading)))
    };
    let given = |label| Reading::default().with_encoding(label).unwrap();
    let right = folder(&given("latin1")).unwrap().model;
    assert_eq!(right.variables()[Var::new(0)].values, ["£20", "£30"]);
    assert!(
        folder(&given("windows-1250"))
            .unwrap_err()
            .to_string()
            .contains("two encodings")
    );
    assert!(
        folder(&given("utf-8"))
            .unwrap_err()
            .to_string()
            .contains("not in the encoding UTF-8")
    );
    let guessed = table(b"variable,prefer\nv,caf\xe9 > inn\n").unwrap().notes;
    assert!(
        guessed[0]
            .cause
            .contains("guessed to be windows-1252; if `café`")
    );
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let xml = b"<?xml version='1.0' encoding='ISO-8859-1'?><PREFERENCE-SPECIFICATION><PREFERENCE-VARIABLE>\
        <VARIABLE-NAME>v</VARIABLE-NAME><DOMAIN-VALUE>\xa320</DOMAIN-VALUE></PREFERENCE-VARIABLE></PREFERENCE-SPECIFICATION>";
    let document = read(File::new("t.xml", xml)).unwrap();
    assert_eq!(document.model.variables()[Var::new(0)].values, ["£20"]);
    assert_eq!(document.notes, []);
}

#[test]
fn a_query_about_another_net_is_noted() {
    let (net, query) = (testdata("xml/specification.xml"), testdata("xml/query.xml"));
    assert_eq!(read(&net).unwrap().read_queries(&query).unwrap().1, []);
    let other = read(File::new("other.xml", std::fs::read(net).unwrap())).unwrap();
    assert!(
        other.read_queries(&query).unwrap().1[0]
            .cause
            .contains("`specification.xml`")
    );
}

#[test]
fn joined_files_and_folders_of_interviews() {
    let one = |agent| format!("\u{feff}\"agent\",variable,prefer\n{agent},v,x > y\n");
    let joined = model(one("a") + &one("b"));
    assert_eq!(
        joined,
        model("agent,variable,prefer\na,v,x > y\nb,v,x > y\n")
    );
    let ana = File::new("ana.csv", "variable,prefer\nv,x > y\n");
    for log in ["ana.csv.log", "ben.csv.log"] {
        std::fs::write(ana.0.path().join(log), "{}\n").unwrap();
    }
    let notes = read(ana.0.path()).unwrap().notes;
    assert!(notes.len() == 1 && notes[0].to_string().contains("ben.csv.log"));
}

#[test]
fn long_numbers_are_written_and_read_exactly() {
    let long = format!("{}/{}", "1".repeat(900), "7".repeat(899));
    let profile = model(format!(
        "agent,weight,variable,prefer\na,{long},v,x > y\nb,2.5,v,x\n"
    ));
    let file = File::absent("t.json");
    write(&file, &profile).unwrap();
    assert_eq!(read(&file).unwrap().model, profile);
    let exact = "0.10000000000000000001";
    let bare = std::fs::read_to_string(&file)
        .unwrap()
        .replace("\"2.5\"", exact);
    let read = read(File::new("t.json", bare)).unwrap().model;
    let weight = read.as_profile().unwrap().weight(Agent::new(1));
    assert_eq!(*weight, exact.parse::<Fraction>().unwrap());
}

#[cfg(unix)]
#[test]
fn writing_follows_a_dangling_link_and_spares_a_read_only_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (net, plain) = (model("variable,prefer\nv,x > y\n"), File::new("plain", ""));
    let [link, target] = ["link.ron", "target.ron"].map(|name| plain.0.path().join(name));
    symlink("target.ron", &link).unwrap();
    write(&link, &net).unwrap();
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode();
    assert!(link.is_symlink() && mode(&target) == mode(&plain.1));
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o444)).unwrap();
    refused(write(&link, &net), ": cannot write it: it is read-only");
}

#[test]
fn a_ballot_file_keeps_its_names_whatever_its_spaces() {
    let path = testdata("voting/mascot.toi");
    let spaced = std::fs::read_to_string(&path)
        .unwrap()
        .replace("E N", "E\u{a0}N");
    assert_eq!(
        read(File::new("t.toi", spaced)).unwrap().model,
        read(path).unwrap().model
    );
}
