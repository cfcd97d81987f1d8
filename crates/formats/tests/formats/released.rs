//! Files of format version 1, which must open whole for ever. They are never written again.

use cpnet_core::{CpNet, Order, Pair, Profile};
use cpnet_formats::{Model, read};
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
