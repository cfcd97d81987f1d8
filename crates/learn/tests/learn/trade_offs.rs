//! Surveys and choice experiments: edges, importance, numbers, counts and agents.

use cpnet_core::{
    Budget, ChoiceSet, CpNet, Outcome, Pair, Value, Var, Variable, Variables, random_outcome, rng,
};
use cpnet_learn::{
    Agreement, Shape, Training, agreement_on, cross_validate, cross_validate_agents, learn,
    learn_agents, restate,
};
use itertools::{Itertools, iproduct, izip};
use proptest::prelude::*;
use rand::RngExt;
use testkit::{bits, config};

use crate::surveys::{Respondents, Survey, journeys, logistic};

/// Random pairs, each of which goes to the first side with the chance that `chance` gives.
fn pairs(
    variables: &Variables,
    count: usize,
    chance: impl Fn(&Outcome, &Outcome) -> f64,
) -> Vec<Pair> {
    let mut rng = rng(5, 0);
    let pair = |_| {
        let [a, b] = [(); 2].map(|()| random_outcome(variables, &mut rng));
        let [better, worse] = if rng.random_bool(chance(&a, &b)) {
            [a, b]
        } else {
            [b, a]
        };
        Pair { better, worse }
    };
    (0..count).map(pair).collect()
}

fn by_utility(variables: &Variables, count: usize, utility: impl Fn(&[usize]) -> f64) -> Vec<Pair> {
    let of = |outcome: &Outcome| {
        utility(
            &outcome
                .values()
                .iter()
                .map(|value| value.index())
                .collect_vec(),
        )
    };
    pairs(variables, count, |a, b| logistic(of(a) - of(b)))
}

fn shape(net: &CpNet, at: usize) -> Option<Shape> {
    Shape::of(
        net.variables(),
        Var::new(at),
        net.tables()[at].rows().iter().exactly_one().ok()?,
    )
}

#[test]
fn an_edge_needs_a_preference_that_reverses() {
    use Respondents::{Alike, Sharp, Swayed, Varied};
    let with_an_edge = |interaction| {
        let kinds = iproduct!([Alike, Varied, Sharp, Swayed], [30, 75, 150], [false, true]);
        let has_edge = |(trial, (respondents, designs, swaps))| {
            let (variables, pairs) = Survey {
                respondents,
                values: 2,
                designs,
                swaps,
                interaction,
            }
            .answers(&mut rng(0, trial));
            let net = learn(&variables, &pairs, Training::default()).unwrap().net;
            usize::from(interaction.map_or(net.graph().edge_count() > 0, |_| {
                net.tables()[1].parents().contains(&Var::new(0))
            }))
        };
        (0..).zip(kinds).map(has_edge).sum::<usize>()
    };
    let found = [None, Some([2.5, 0.5]), Some([1.5, -1.5])].map(with_an_edge);
    assert!(
        found[0] <= 2 && found[1] <= 2 && found[2] >= 19,
        "{found:?} of 24"
    );
}

proptest! {
    #![proptest_config(config(48))]

    /// By brute force: the net is consistent, and it decides each pair at the first place that
    /// differs, which is what the counts beside the list assume.
    #[test]
    fn importance_is_consistent_and_decides_as_listed(
        sizes in prop::collection::vec(2..5usize, 2..5), terms in prop::collection::vec(-3.0..3.0f64, 20),
    ) {
        let variables = Variables::numbered(sizes).unwrap();
        let pairs = by_utility(&variables, 300, |x| {
            let mains = x.iter().enumerate().map(|(at, &value)| terms[4 * at + value]);
            mains.sum::<f64>() + f64::from(x[0] == 0) * terms[16 + x[1]]
        });
        let learned = learn(&variables, &pairs, 5).unwrap();
        prop_assert!(testkit::is_consistent(&learned.net));
        let above = variables.outcomes().map(|worse| (worse.clone(), testkit::reachable(&learned.net, &worse))).collect::<std::collections::HashMap<_, _>>();
        let mut counts = vec![[0; 2]; learned.priorities.len()];
        for Pair { better, worse } in &pairs {
            let decides = |place: &cpnet_learn::Priority| {
                let values = [better, worse].map(|side| side[place.var]);
                values[0] != values[1] && place.values.as_ref().is_none_or(|listed| values.iter().any(|value| listed.contains(value)))
            };
            if let Some(at) = learned.priorities.iter().position(decides) {
                counts[at][0] += usize::from(above[worse].contains(better));
                counts[at][1] += usize::from(above[better].contains(worse));
            }
        }
        prop_assert_eq!(counts, learned.priorities.iter().map(|place| [place.agreeing, place.opposing]).collect_vec());
    }
}

#[test]
fn a_lexicographic_person_is_learned_back() {
    let variables = Variables::numbered([2, 3, 2, 2]).unwrap();
    let key = |outcome: &Outcome| [2, 0, 3, 1].map(|at| outcome.values()[at]);
    let pairs = pairs(&variables, 400, |a, b| f64::from(key(a) < key(b)));
    let learned = learn(&variables, &pairs, 5).unwrap();
    assert_eq!(
        learned
            .priorities
            .iter()
            .map(|place| place.var.index())
            .collect_vec(),
        [2, 0, 3, 1]
    );
    assert_eq!(
        agreement_on(&learned.net, &pairs, Budget::UNLIMITED)
            .unwrap()
            .agreement,
        1.0
    );

    let plain = learn(
        &variables,
        &pairs,
        Training::default().with_importance(false),
    )
    .unwrap();
    assert!(!plain.net.has_importance() && plain.priorities.is_empty());
    assert!(
        agreement_on(&plain.net, &pairs, Budget::UNLIMITED)
            .unwrap()
            .indecision
            > 0.3
    );
}

#[test]
fn a_best_value_may_matter_more_than_the_gaps_below_it() {
    let variables = Variables::numbered([3, 2]).unwrap();
    let pairs = by_utility(&variables, 2000, |x| {
        [8.0, 1.0, 0.0][x[0]] + 4.0 * x[1] as f64
    });
    let learned = learn(&variables, &pairs, 5).unwrap();
    let places = learned
        .priorities
        .iter()
        .map(|place| (place.var.index(), place.values.as_ref().map(Vec::len)));
    assert_eq!(
        places.collect_vec(),
        [(0, Some(1)), (1, None), (0, Some(2))]
    );
}

#[test]
fn numbers_get_a_shape_that_covers_values_never_seen() {
    let numbers =
        |name, count: usize| Variable::new(name, (0..count).map(|at| format!("€{}", 10 * at)));
    let over = |sizes: [usize; 3]| {
        Variables::new(
            izip!(["fare", "room", "hour"], sizes).map(|(name, size)| numbers(name, size)),
        )
        .unwrap()
    };
    let utility =
        |x: &[usize]| -(x[0] as f64) / 50.0 + (x[1] as f64).sqrt() - (x[2] as f64 - 4.0).abs();
    let pairs = by_utility(&over([211, 8, 9]), 1500, utility);
    let expected = [Shape::Lowest, Shape::Highest, Shape::Best(Value::new(4))].map(Some);
    let net = learn(&over([220, 10, 12]), &pairs, 5).unwrap().net;
    assert_eq!([0, 1, 2].map(|at| shape(&net, at)), expected);
    let wider = restate(&net, &over([230, 12, 12])).unwrap();
    assert_eq!([0, 1, 2].map(|at| shape(&wider, at)), expected);
    assert!(wider.has_importance());

    // From swaps too, though few pairs of fares ever meet.
    let one = Variables::new([numbers("fare", 211)]).unwrap();
    let swaps = self::pairs(&one, 300, |a, b| if a < b { 0.9 } else { 0.1 });
    assert_eq!(
        shape(&learn(&one, &swaps, 5).unwrap().net, 0),
        Some(Shape::Lowest)
    );
}

#[test]
fn numbers_that_are_only_labels_keep_their_own_order() {
    let (variables, worths) = (
        Variables::numbered([5, 2]).unwrap(),
        [3.0, 0.0, 4.0, 1.0, 2.0],
    );
    let net = learn(
        &variables,
        &by_utility(&variables, 2000, |x| worths[x[0]] + x[1] as f64),
        5,
    )
    .unwrap()
    .net;
    assert_eq!(
        net.tables()[0].rows()[0].ranking(5),
        [2, 0, 4, 3, 1].map(Value::new)
    );
}

#[test]
fn agents_do_better_together_than_alone_or_pooled() {
    let (variables, people) = journeys(60, 28, &mut rng(0, 0));
    let (training, test): (Vec<&[ChoiceSet]>, Vec<_>) =
        people.iter().map(|sets| sets.split_at(8)).unzip();
    let right = |nets: Vec<CpNet>| {
        let found = Agreement::total(
            izip!(&nets, &test)
                .map(|(net, sets)| agreement_on(net, sets, Budget::UNLIMITED).unwrap()),
        );
        found.agreement + found.indecision / 2.0
    };
    let together = right(
        learn_agents(&variables, &training, 5)
            .unwrap()
            .into_iter()
            .map(|own| own.net)
            .collect(),
    );
    let alone = right(
        training
            .iter()
            .map(|sets| learn(&variables, sets, 5).unwrap().net)
            .collect(),
    );
    let pooled = right(vec![
        learn(&variables, &training.concat(), 5).unwrap().net;
        60
    ]);
    assert!(
        together > alone + 0.02 && together > pooled,
        "{together} {alone} {pooled}"
    );
}

#[test]
fn an_agent_borrows_only_what_its_own_rows_leave_open() {
    let variables = Variables::numbered([2, 2]).unwrap();
    let pair = |better, worse| Pair {
        better: bits(better),
        worse: bits(worse),
    };
    let usual = vec![
        pair("00", "10"),
        pair("01", "11"),
        pair("00", "01"),
        pair("11", "10"),
    ];
    let agents = [usual.clone(), usual.clone(), usual, vec![pair("10", "00")]];
    let nets = learn_agents(&variables, &agents, 5).unwrap();
    assert_eq!(nets[3].net.tables()[1], nets[0].net.tables()[1]);
    assert_ne!(nets[3].net.tables()[0], nets[0].net.tables()[0]);
    let found =
        cross_validate_agents(&variables, &agents[..3], 5, 4, 0, Budget::UNLIMITED).unwrap();
    assert!(
        found.learned.agreement > found.baseline.agreement,
        "{found:?}"
    );
}

#[test]
fn a_count_is_that_many_rows() {
    let variables = Variables::numbered([2, 3, 2]).unwrap();
    let counted = izip!(
        by_utility(&variables, 40, |x| (x[0] + x[1]) as f64),
        (0..7).cycle()
    )
    .collect_vec();
    let listed = counted
        .iter()
        .flat_map(|(pair, count)| vec![pair.clone(); *count])
        .collect_vec();
    let [a, b] = [
        learn(&variables, &counted, 5),
        learn(&variables, &listed, 5),
    ]
    .map(Result::unwrap);
    assert_eq!(
        (&a.net, &a.support, a.rows_used, a.rows_repeated),
        (&b.net, &b.support, b.rows_used, b.rows_repeated)
    );
    assert_eq!(
        agreement_on(&a.net, &counted, Budget::UNLIMITED),
        agreement_on(&a.net, &listed, Budget::UNLIMITED)
    );

    // The choices of one row are dealt to all folds, however many they are.
    let choices = [(bits("000"), 900_000_001), (bits("100"), 99_999_999)];
    let found = cross_validate(&variables, &choices, 5, 5, 0, Budget::UNLIMITED)
        .unwrap()
        .learned;
    assert!((found.disagreement - 0.1 / 3.0).abs() < 1e-6, "{found:?}");
}
