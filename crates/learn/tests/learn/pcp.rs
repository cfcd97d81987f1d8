//! PCP-nets from choices.

use cpnet_core::{Budget, Given, Outcome, Value, Var, Variables};
use cpnet_learn::{Training, learn_pcp_net};
use pcpnet::Optimiser;

#[test]
fn an_outcome_is_optimal_as_often_as_it_is_chosen() {
    let variables = Variables::numbered([3, 2, 3]).unwrap();
    let counts = [
        ([0, 0, 0], 500),
        ([0, 1, 1], 100),
        ([1, 1, 0], 300),
        ([1, 0, 2], 60),
        ([2, 1, 2], 40),
    ];
    let choices = counts.map(|(values, count)| (Outcome::from_indices(values), count));
    let net = learn_pcp_net(&variables, &choices, Training::default()).unwrap();
    let chance = |outcome: &Outcome| net.optimality(outcome, &Given::none()).unwrap().value();
    for (outcome, count) in &choices {
        assert!(
            (chance(outcome) - *count as f64 / 1000.0).abs() < 0.01,
            "{outcome:?}"
        );
    }
    assert!(variables.outcomes().all(|outcome| chance(&outcome) > 0.0));

    // Whichever way the edges point, a value tells about the others.
    for (var, value, expected) in [(1, 1, 2), (2, 2, 3), (0, 2, 4)] {
        let observed = [(Var::new(var), Value::new(value))].into_iter().collect();
        let found = Optimiser::new(&net)
            .optimum(&Given::none(), &observed, Budget::UNLIMITED)
            .unwrap();
        assert_eq!(found.optimum.outcome, choices[expected].0);
    }
}
