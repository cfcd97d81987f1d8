//! A workbook's names read as they are shown, and its quantities as they are stored.

use cpnet_core::{Agent, Fraction};
use cpnet_formats::read;
use rust_xlsxwriter::{Format, Workbook};

use crate::{File, refused, testdata};

/// LibreOffice saved these, with a number format for each of 28 issues.
#[test]
fn every_kind_of_workbook_has_the_names_of_its_export() {
    let export = read(testdata("workbooks/formats.csv")).unwrap().model;
    for kind in ["xlsx", "xls", "ods"] {
        let document = read(testdata(&format!("workbooks/formats.{kind}"))).unwrap();
        assert_eq!(document.model.variables(), export.variables(), "{kind}");
        let (profile, ben) = (document.model.as_profile().unwrap(), Agent::new(1));
        assert_eq!(*profile.weight(ben), Fraction::new(1, 3), "{kind}");
        let merged = profile.variables().var("q0").unwrap();
        assert_eq!(
            profile.table(ben, merged),
            profile.table(Agent::new(0), merged)
        );
        let notes = format!("{:?}", document.notes);
        for note in [
            "`Old` is hidden",
            "`Notes` has no header",
            "row 3 is hidden",
        ] {
            assert!(notes.contains(note), "{kind}: {notes}");
        }
    }
}

#[test]
fn a_weight_that_is_shown_as_a_percentage_is_one() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write_row(0, 0, ["agent", "variable", "prefer", "weight"])
        .unwrap();
    sheet
        .write_row_matrix(1, 0, [["a", "v", "x > y"], ["b", "v", "y > x"]])
        .unwrap();
    sheet
        .write_with_format(1, 3, 0.6, &Format::new().set_num_format("0%"))
        .unwrap();
    sheet.write(2, 3, 40).unwrap();
    let file = File::new("t.xlsm", workbook.save_to_buffer().unwrap());
    refused(read(file), "D3: of this weight and the one on line 2");
}

#[test]
fn a_short_list_of_merged_cells_is_refused() {
    let mut bytes = std::fs::read(testdata("workbooks/formats.xls")).unwrap();
    let record = bytes.windows(6).position(|it| it == b"\xe5\0\x0a\0\x01\0");
    bytes[record.unwrap() + 4] = 9;
    let cause = ": it cannot be read as a workbook: a list of merged cells";
    refused(read(File::new("t.xls", bytes)), cause);
}
