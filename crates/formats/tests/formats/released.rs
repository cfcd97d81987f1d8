//! Files of each format version, which must open whole for ever. They are never written again.

use cpnet_core::{CpNet, Order, Pair, Profile, Statement};
use cpnet_formats::{Format, Model, read, write_to};
use pcpnet::PcpNet;
use testkit::bits;

use crate::{outing, testdata};

#[test]
fn cp_nets_open_whole() {
    let saved = ["ron", "json", "csv", "xml"].map(|extension| format!("v1/cp-net.{extension}"));
    for name in saved
        .iter()
        .map(String::as_str)
        .chain(["xml/network.xml", "xml/specification.xml"])
    {
        assert_eq!(
            read(testdata(name)).unwrap().model,
            Model::CpNet(outing()),
            "{name}"
        );
    }
}

#[test]
fn profiles_open_whole() {
    let variables = outing().variables().clone();
    let silent = vec![cpnet_core::Cpt::unconditional(Order::EMPTY); 2];
    let mut builder = Profile::builder(variables.clone());
    builder
        .add("adults", "2.5".parse().unwrap(), &outing())
        .unwrap();
    builder
        .add(
            "baby",
            "1/3".parse().unwrap(),
            &CpNet::new(variables, silent).unwrap(),
        )
        .unwrap();
    let expected = Model::Profile(builder.build().unwrap());
    for name in ["v1/profile.ron", "v1/profile.json", "v1/profile.csv"] {
        assert_eq!(read(testdata(name)).unwrap().model, expected, "{name}");
    }
}

#[test]
fn pcp_nets_open_whole() {
    let expected = PcpNet::builder()
        .variable("day", ["sat", "sun"])
        .variable("place", ["zoo", "pool", "park"])
        .prefer("day", ["sun", "sat"], "2/3")
        .prefer_when("place", [("day", "sat")], ["park", "pool", "zoo"], "0.25")
        .prefer_when("place", [("day", "sat")], ["pool", "zoo", "park"], "0.75")
        .prefer_when("place", [("day", "sun")], ["park", "pool", "zoo"], "0.25")
        .prefer_when("place", [("day", "sun")], ["zoo", "pool", "park"], "0.45")
        .prefer_when("place", [("day", "sun")], ["pool", "zoo", "park"], "0.3")
        .build()
        .unwrap();
    for (name, terms) in [
        ("v1/pcp-net.ron", 2),
        ("v1/pcp-net.json", 2),
        ("v1/pcp-net.csv", 1),
    ] {
        let Model::PcpNet(net) = read(testdata(name)).unwrap().model else {
            panic!("{name}")
        };
        assert_eq!(net.tables()[1].terms().len(), terms, "{name}");
        assert_eq!(net.to_dense().unwrap(), expected, "{name}");
    }
}

#[test]
fn pairs_open_whole() {
    let net = read(testdata("v1/cp-net.ron")).unwrap();
    let pair = |better, worse| {
        vec![Pair {
            better: bits(better),
            worse: bits(worse),
        }]
    };
    for name in [
        "v1/pairs.ron",
        "v1/pairs.json",
        "v1/pairs.csv",
        "v1/pairs.xml",
    ] {
        assert_eq!(
            net.read_queries(testdata(name)).unwrap().0,
            pair("10", "12"),
            "{name}"
        );
    }
    assert_eq!(
        net.read_queries(testdata("xml/query.xml")).unwrap().0,
        pair("10", "11")
    );
}

/// The model in each native format and as a table, which must all hold the same statements.
fn version_2(kind: &str) -> Model {
    let models = ["ron", "json", "csv"].map(|extension| {
        read(testdata(&format!("v2/{kind}.{extension}")))
            .unwrap()
            .model
    });
    let written = models.each_ref().map(|model| {
        let mut bytes = Vec::new();
        write_to(&mut bytes, Format::Csv, model).unwrap();
        String::from_utf8(bytes).unwrap()
    });
    assert!(
        written.iter().all(|text| *text == written[0]),
        "{written:#?}"
    );
    assert!(written[0].contains("lowest"));
    models[0].clone()
}

#[test]
fn cp_nets_of_version_2_open_whole() {
    let about = Statement::about;
    let expected = CpNet::builder()
        .variable("city", ["york", "bath", "hull"])
        .variable("rent", ["€950", "€1100", "€1200"])
        .variable("garden", ["no", "yes"])
        .variable("rooms", ["1", "2", "3"])
        .state(about("city").not(["hull"]))
        .state(about("city").outweighs(["rent", "garden", "rooms"]))
        .state(
            about("rent")
                .prefer(["€950", "€1100", "€1200"])
                .outweighs(["garden"]),
        )
        .state(about("rent").unless("city", ["hull"]).outweighs(["rooms"]))
        .state(
            about("garden")
                .when("city", ["bath", "hull"])
                .prefer(["yes"]),
        )
        .prefer_when("garden", [("city", "york")], ["no"])
        .state(
            about("rooms")
                .when("garden", ["yes"])
                .ranks([vec!["2", "3"], vec!["1"]]),
        )
        .prefer_when("rooms", [("garden", "no")], ["3", "2", "1"]);
    let expected = expected.build().unwrap();
    assert_eq!(version_2("cp-net"), expected.clone().into());
    let xml = read(testdata("v2/cp-net.xml")).unwrap().model;
    for outcome in expected.variables().outcomes() {
        let above = |net| testkit::reachable(net, &outcome);
        assert_eq!(above(xml.as_cp_net().unwrap()), above(&expected));
    }
}

#[test]
fn profiles_of_version_2_open_whole() {
    let flat = || {
        CpNet::builder()
            .variable("city", ["york", "bath", "hull"])
            .variable("rent", ["€950", "€1100"])
            .prefer("rent", ["€950"])
    };
    let ana = flat().state(Statement::about("city").not(["hull"]).outweighs(["rent"]));
    let ben = (flat().prefer_when("city", [("rent", "€1100")], ["hull"]))
        .state(Statement::about("rent").outweighs(["city"]));
    let [ana, ben] = [ana, ben].map(|net| net.build().unwrap());
    let mut expected = Profile::builder(ana.variables().clone());
    expected.add("ana", 2.into(), &ana).unwrap();
    expected.add("ben", 1.into(), &ben).unwrap();
    assert_eq!(version_2("profile"), expected.build().unwrap().into());
}

#[test]
fn pcp_nets_of_version_2_open_whole() {
    let expected = PcpNet::builder()
        .variable("city", ["york", "bath", "hull"])
        .variable("rent", ["€950", "€1100"])
        .prefer("city", ["york", "bath", "hull"], 1)
        .prefer_when("rent", [("city", "york")], ["€950", "€1100"], 0.9)
        .prefer_when("rent", [("city", "bath")], ["€950", "€1100"], 0.9)
        .prefer_when("rent", [("city", "hull")], ["€950", "€1100"], "2/3");
    assert_eq!(version_2("pcp-net"), expected.build().unwrap().into());
}
