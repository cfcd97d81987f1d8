//! Reading and writing without files, and the kinds of errors.

use cpnet_core::Profile;
use cpnet_formats::{
    Document, ErrorKind, Format, Model, Observations, Source, read, read_dataset_from, read_from,
    write_pairs_to, write_to,
};

use crate::{outing, table, testdata};

#[test]
fn every_format_goes_through_memory() {
    let model = Model::from(outing());
    let document = Document::from(model.clone());
    let pairs = document.read_queries(testdata("v1/pairs.csv")).unwrap().0;
    for name in ["csv", "tsv", "ron", "json", "xml"] {
        let (format, mut bytes): (Format, _) = (name.parse().unwrap(), Vec::new());
        assert_eq!(format.to_string(), name);
        write_to(&mut bytes, format, &model).unwrap();
        let source = Source::from_reader("-", &bytes[..]).unwrap();
        assert_eq!(
            read_from([source.with_format(format)]).unwrap().model,
            model
        );

        let mut bytes = Vec::new();
        write_pairs_to(&mut bytes, format, model.variables(), &pairs, "m").unwrap();
        let data = read_dataset_from(Source::new(format!("q.{name}"), bytes), Some(&document));
        assert_eq!(
            data.unwrap().observations,
            Observations::Pairs(pairs.clone())
        );
    }
}

#[test]
fn several_sources_are_agents() {
    let sources = [
        Source::new("a0.csv", std::fs::read(testdata("v1/cp-net.csv")).unwrap()),
        Source::new("a1.xml", std::fs::read(testdata("v1/cp-net.xml")).unwrap()),
    ];
    let expected = Profile::from_nets([outing(), outing()]).unwrap();
    assert_eq!(read_from(sources).unwrap().model, expected.into());
    assert_eq!(read_from([]).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn errors_have_kinds() {
    for (lines, kind) in [
        ("v,,a < b", ErrorKind::Syntax),
        ("v,,a > c,\"a,b\"", ErrorKind::Name),
        ("v,,fish > x\nv,,fish > y\nv,,fsh > z", ErrorKind::Doubt),
        ("v,,a > b\nv,,b > a", ErrorKind::Contradiction),
        ("v,v=a,a > b", ErrorKind::Invalid),
    ] {
        let error = table(format!("variable,when,prefer,values\n{lines}")).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
    }
    assert_eq!(
        read(testdata("absent.csv")).unwrap_err().kind(),
        ErrorKind::Io
    );
    assert_eq!(read("-").unwrap_err().kind(), ErrorKind::Format);
    assert_eq!(
        "doc".parse::<Format>().unwrap_err().kind(),
        ErrorKind::Format
    );

    let (profile, mut bytes) = (Profile::from_nets([outing()]).unwrap().into(), Vec::new());
    let error = write_to(&mut bytes, Format::Xml, &profile).unwrap_err();
    assert_eq!((error.kind(), bytes.len()), (ErrorKind::Lossy, 0));
    let full = write_to(&mut [0; 8].as_mut_slice(), Format::Ron, &profile);
    assert_eq!(full.unwrap_err().kind(), ErrorKind::Io);
}
