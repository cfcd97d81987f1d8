//! Pictures are well formed, and names in them stay text.

use cpnet_core::{CpNet, Flip, Value, Var};
use cpnet_formats::{DrawError, Model, Picture};
use proptest::prelude::*;
use testkit::{Family, bits};

use crate::outing;

fn svg(model: &Model) -> Result<String, DrawError> {
    Picture::of(model).svg()
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document
        .descendants()
        .filter(|node| node.has_tag_name("text"));
    texts
        .filter_map(|node| node.text())
        .map(str::to_owned)
        .collect()
}

proptest! {
    #![proptest_config(testkit::config(60))]

    #[test]
    fn every_variable_and_edge_is_drawn(profile in Family::ANY.profiles(3)) {
        let (count, edges) = (profile.variables().len(), profile.graph().edge_count());
        let picture = svg(&Model::Profile(profile)).unwrap();
        let texts = texts(&picture);
        let mut names = (0..count).map(|var| format!("x{var}"));
        prop_assert!(names.all(|name| texts.contains(&name)));
        prop_assert_eq!(picture.matches("marker-end").count(), edges);
    }
}

#[test]
fn names_stay_text() {
    let net = CpNet::builder()
        .variable("R&D <b>", ["\"x\"", "=SUM(A1)"])
        .prefer("R&D <b>", ["\"x\""]);
    let picture = Picture::of(&Model::CpNet(net.build().unwrap()));
    assert_eq!(
        texts(&picture.svg().unwrap()),
        ["R&D <b>", "\"x\" > =SUM(A1)"]
    );
    assert!(picture.dot().contains("<b>R&amp;D &lt;b&gt;</b>"));
}

#[test]
fn a_flip_sequence_is_marked_among_the_outcomes() {
    let flips = [Flip {
        var: Var::new(1),
        to: Value::new(0),
    }];
    let picture = Picture::of_outcomes(&outing(), Some((&bits("11"), &flips)))
        .unwrap()
        .svg()
        .unwrap();
    assert_eq!(picture.matches("marker-end").count(), 3);
    assert_eq!(picture.matches("url(#cpnet-mark)").count(), 1);
    let wrong = Picture::of_outcomes(&outing(), Some((&bits("01"), &flips)));
    assert_eq!(wrong.unwrap_err(), DrawError::NotImproving);
}

#[test]
fn importance_is_dashed() {
    let net = cpnet_core::CpNet::builder()
        .variable("rent", ["low", "high"])
        .variable("garden", ["yes", "no"])
        .prefer("garden", ["yes"])
        .state(
            cpnet_core::Statement::about("rent")
                .prefer(["low"])
                .outweighs(["garden"]),
        );
    let net = net.build().unwrap();
    let dashed = |picture: Picture| {
        let dot = picture.dot();
        let arrows = dot.lines().filter(|line| line.contains("style=dashed"));
        let arrows = Vec::from_iter(arrows.map(|line| line.trim()[..8].to_owned()));
        assert_eq!(
            picture.svg().unwrap().matches("stroke-dasharray").count(),
            arrows.len()
        );
        arrows
    };
    // Only from high with a garden to low without one do the flips not lead already.
    assert_eq!(
        dashed(Picture::of_outcomes(&net, None).unwrap()),
        ["n2 -> n1"]
    );
    assert_eq!(dashed(Picture::of(&net.into())), ["n0 -> n1"]);
}
