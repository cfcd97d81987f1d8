//! The API as a front end uses it. The command's own tests cover the results' text and JSON.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use cpnet_api::cpnet_core::CpNet;
use cpnet_api::{
    BestRequest, Dominance, DominatesRequest, ErrorKind, Format, Fraction, GenerateRequest, Model,
    ModelKind, Page, QueriesRequest, Rule, Size, Values, VoteRequest, Watch,
};
use serde_json::{from_value, json, to_value};

const GROUP: &str = "agent,weight,variable,when,prefer
Ana,1,main,,fish > meat
Ana,1,wine,main=fish,white > red
Benedikt,2,main,,meat > fish
Benedikt,2,wine,,white > red
";

fn group() -> Model {
    Model::parse("group.csv", GROUP).unwrap()
}

#[test]
fn a_request_is_read_from_json_and_a_misspelt_option_is_refused() {
    let request = json!({"rule": "plurality", "given": {"main": "fish"}, "timeout": 5});
    let request: VoteRequest = from_value(request).unwrap();
    assert_eq!(
        (request.rule, request.limits.timeout),
        (Rule::Plurality.into(), 5.0)
    );
    let vote = to_value(group().vote(&request).unwrap()).unwrap();
    assert_eq!(vote["outcome"], json!({"main": "fish", "wine": "white"}));
    assert!(from_value::<VoteRequest>(json!({"timeuot": 5})).is_err());
    assert_eq!(
        from_value::<VoteRequest>(to_value(&request).unwrap()).unwrap(),
        request
    );
}

#[test]
fn an_error_has_a_kind_and_its_places() {
    let error = Model::parse("bad.csv", "variable,prefer\na,x > y\na,y > x\n").unwrap_err();
    let place = &error.places()[0];
    assert_eq!(error.kind(), ErrorKind::Contradiction);
    assert_eq!(
        (place.file.as_deref(), place.line),
        (Some("bad.csv"), Some(3))
    );

    let error = group().best(&BestRequest::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Inapplicable);
    assert_eq!(error.places()[0].file.as_deref(), Some("group.csv"));

    let mut request = VoteRequest::default();
    request.given = Some(Values::from_iter([("main", "soup")]));
    assert_eq!(group().vote(&request).unwrap_err().kind(), ErrorKind::Name);
    request.given = None;
    request.limits.timeout = -1.0;
    assert_eq!(group().vote(&request).unwrap_err().kind(), ErrorKind::Usage);
}

#[test]
fn an_explanation_cites_statements_of_profiles_and_of_built_nets() {
    let mut request = DominatesRequest::default();
    request.explain = true;
    let found = group().dominates("main=fish,wine=white", "main=meat,wine=red", &request);
    let Ok(Dominance::Share(share)) = found else {
        panic!()
    };
    assert_eq!(
        (&share.share, &*share.exact_share),
        (&Fraction::new(1, 3), "1/3")
    );
    let ana = to_value(&share.agents[1]).unwrap();
    assert_eq!(
        ana["statements"][1],
        json!([{"line": 3, "text": "white > red when main=fish"}])
    );

    let net = CpNet::builder()
        .variable("a", ["x", "y"])
        .prefer("a", ["y", "x"]);
    let found = Model::from(net.build().unwrap()).dominates("a=y", "a=x", &request);
    assert_eq!(
        to_value(found.unwrap()).unwrap(),
        json!({
            "answer": "yes",
            "flips": [{"variable": "a", "to": "y"}],
            "statements": [[{"line": null, "text": "y > x"}]],
            "reverse": "no",
        })
    );
}

#[test]
fn a_model_is_written_to_bytes_and_read_back() {
    for format in [Format::Csv, Format::Ron, Format::Json] {
        let mut bytes = Vec::new();
        group().write(&mut bytes, format).unwrap();
        assert_eq!(
            Model::parse(&format!("copy.{format}"), bytes).unwrap(),
            group()
        );
    }
}

#[test]
fn a_watch_hears_progress_and_cancels() {
    let models = GenerateRequest::new(Size::new(20, 2)).models(ModelKind::Net);
    let model = models.unwrap().get(0).unwrap();
    let queries = model
        .queries(&QueriesRequest::new(100.try_into().unwrap()))
        .unwrap();
    let heard = Arc::new(AtomicUsize::new(0));
    let most = heard.clone();
    let watch = Watch::new(move |progress| match progress.pieces {
        Some((11, 100)) => ControlFlow::Break(()),
        pieces => ControlFlow::Continue(_ = most.fetch_max(pieces.unwrap_or_default().0, Relaxed)),
    });
    let mut request = DominatesRequest::default();
    request.limits = request.limits.watched_by(&watch);
    let results = Vec::from_iter(model.dominates_each(&queries, &request).unwrap());
    assert_eq!((results.len(), heard.load(Relaxed)), (11, 10));
    assert_eq!(
        results[10].as_ref().unwrap_err().kind(),
        ErrorKind::Cancelled
    );

    let mut vote = VoteRequest::default();
    vote.limits = request.limits;
    assert_eq!(
        group().vote(&vote).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
}

#[test]
fn an_anonymous_report_shows_no_member_and_no_telling_weight() {
    let page = |anonymous| {
        let page = Page::titled("Dinner").with_anonymous(anonymous);
        group().report(&VoteRequest::default(), &page).unwrap().html
    };
    for telling in ["Benedikt", "wins 2 to 1", "depends on main", "plurality"] {
        assert!(
            page(false).contains(telling) && !page(true).contains(telling),
            "{telling}"
        );
    }
    assert!(page(true).contains("<h1>Dinner</h1>") && page(true).contains("meat"));
}

#[test]
fn bounds_in_place_of_an_exact_probability_come_with_the_reason() {
    let mut models = GenerateRequest::new(Size::new(40, 3));
    models.shape = cpnet_api::Shape::Exact;
    let model = models.models(ModelKind::PcpNet).unwrap().get(0).unwrap();
    let [better, worse] = ["0", "1"]
        .map(|value| Values::from_iter((0..40).map(|at| (format!("x{at}"), value.to_owned()))));
    let request = from_value(json!({"method": "exact", "steps": 10_000})).unwrap();
    let found = to_value(model.dominates(better, worse, &request).unwrap()).unwrap();
    assert_eq!(
        (&found["method"], &found["proven"]),
        (&json!("bounds"), &json!(false))
    );
    assert!(found["reason"].as_str().unwrap().contains("40"), "{found}");
}
