//! Limits, progress and cancelling.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cpnet_core::{Budget, Exhausted, Pair, Variables, Watch, rng};
use cpnet_generate::random_pair;
use cpnet_learn::{Error, Training, agreement_on, cross_validate, learn};

fn pairs() -> (Variables, Vec<Pair>) {
    let (variables, mut rng) = (Variables::numbered([2; 8]).unwrap(), rng(0, 0));
    let pairs = (0..300)
        .map(|_| random_pair(&variables, &mut rng).unwrap())
        .collect();
    (variables, pairs)
}

fn watched(watch: &Watch) -> Budget {
    Budget {
        watch: Some(watch.id()),
        ..Budget::UNLIMITED
    }
}

#[test]
fn learning_and_testing_can_be_cancelled() {
    let ((variables, pairs), watch) = (pairs(), Watch::new(|_| ControlFlow::Break(())));
    let (budget, cancelled) = (
        watched(&watch),
        Some(Error::Exhausted(Exhausted::Cancelled)),
    );
    let training = Training::default().with_budget(budget);
    assert_eq!(learn(&variables, &pairs, training).err(), cancelled);
    assert_eq!(
        cross_validate(&variables, &pairs, training, 2, 0, Budget::UNLIMITED).err(),
        cancelled
    );
    let net = learn(&variables, &pairs, 0).unwrap().net;
    assert_eq!(agreement_on(&net, &pairs, budget).err(), cancelled);
}

#[test]
fn learning_stops_at_its_limit_and_reports_its_progress() {
    let (variables, pairs) = pairs();
    let within = |budget| learn(&variables, &pairs, Training::default().with_budget(budget));
    assert_eq!(
        within(Budget::steps(10)).err(),
        Some(Exhausted::Steps.into())
    );

    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let watch = Watch::new(move |progress| {
        log.lock().unwrap().extend(progress.pieces);
        ControlFlow::Continue(())
    });
    within(watched(&watch)).unwrap();
    let heard = heard.lock().unwrap();
    assert!(heard.len() > 2 && heard.is_sorted());
    assert!(heard.last().is_some_and(|(done, total)| done == total));
}

#[test]
fn the_time_is_for_all_pairs_together() {
    let (variables, pairs) = pairs();
    let net = learn(&variables, &pairs, 0).unwrap().net;
    let found = agreement_on(&net, &pairs, Budget::time(Duration::ZERO)).unwrap();
    assert_eq!(found.unknown, 1.0);
}
