//! Interviews of people whose tastes run both ways.

use cpnet_core::{CpNet, Given, Order, Var, Variables, rng};
use cpnet_learn::{
    Error, Evaluation, Interview, Learner, Measure, Question, Reply, Settings, SimulatedUser,
    agreement,
};
use itertools::Itertools;
use proptest::prelude::*;
use rand::seq::SliceRandom;
use testkit::config;

use crate::people::Person;

fn rankings() -> Settings {
    Settings::default().with_learner(Learner::Ranking)
}

fn interview(person: &Person, settings: Settings) -> Interview {
    let mut interview = Interview::new(&person.variables, settings).unwrap();
    interview
        .run(|question| Ok::<_, ()>(Reply::Ranking(person.ranking(question))))
        .unwrap();
    interview
}

fn swaps_right(net: &CpNet, target: &CpNet) -> f64 {
    agreement(net, target, Measure::Swaps, &Evaluation::default())
        .unwrap()
        .agreement
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn any_replies_leave_a_consistent_net(
        sizes in prop::collection::vec(1..5usize, 0..5), max_parents in 0..4usize, acyclic: bool,
        lengths in prop::collection::vec(0..5usize, 1..30), seed: u64,
    ) {
        let (variables, mut rng) = (Variables::numbered(sizes).unwrap(), rng(seed, 0));
        let mut interview = Interview::new(&variables, rankings().with_max_parents(max_parents).with_acyclic(acyclic)).unwrap();
        for length in lengths {
            let Some(Question::Ranking(outcomes)) = interview.question() else { break };
            prop_assert!(outcomes.iter().tuple_combinations().all(|(a, b)| a.differences(b).count() == 1));
            let mut ranking = (0..outcomes.len()).collect_vec();
            ranking.shuffle(&mut rng);
            ranking.truncate(length);
            interview.answer(Reply::Ranking(ranking)).unwrap();
            prop_assert!((0.0..=1.0).contains(&interview.progress()));
        }
        let net = interview.net();
        prop_assert!(testkit::is_consistent(&net) && net.graph().max_parents() <= max_parents);
        prop_assert!(net.graph().is_acyclic() || !acyclic);
    }
}

#[test]
fn a_few_dozen_screens_learn_tastes_that_run_both_ways() {
    // Six people only show gross faults. The benchmark has the means of hundreds.
    let (mut screens, mut right, mut favourites, mut cyclic) = (0, 0.0, 0, 0);
    for trial in 0..6 {
        let person = Person::new(5, 3, &mut rng(0, trial));
        let interview = interview(&person, rankings());
        let net = interview.net();
        assert!(interview.is_finished());
        screens += interview.history().len();
        right += swaps_right(&net, &person.net());
        favourites += usize::from(net.is_top_choice(&person.favourite(), &Given::none()));
        cyclic += usize::from(!net.graph().is_acyclic());
    }
    assert!(
        screens <= 6 * 40 && right >= 6.0 * 0.95,
        "{screens} {right}"
    );
    assert!(favourites >= 4 && cyclic >= 4, "{favourites} {cyclic}");
}

#[test]
fn somebody_without_conditions_is_soon_done() {
    for trial in 0..3 {
        let person = Person::new(5, 0, &mut rng(1, trial));
        let interview = interview(&person, rankings());
        assert!(interview.history().len() <= 20);
        assert_eq!(interview.net().tables(), person.net().tables());
    }
}

#[test]
fn pairs_give_a_cycle_unless_it_is_forbidden() {
    let people = (0..).map(|trial| Person::new(3, 1, &mut rng(2, trial)));
    let is_cyclic = |net: CpNet| {
        net.tables()
            .iter()
            .filter(|table| !table.without_idle_parents().parents().is_empty())
            .count()
            == 2
    };
    for person in people.filter(|person| is_cyclic(person.net())).take(3) {
        assert_eq!(
            swaps_right(
                &interview(&person, Settings::default()).net(),
                &person.net()
            ),
            1.0
        );
        for settings in [Settings::default(), rankings()] {
            let graph = interview(&person, settings.with_acyclic(true))
                .net()
                .graph()
                .clone();
            assert!(graph.is_acyclic() && graph.edge_count() == 1);
        }
    }
}

#[test]
fn each_learner_takes_the_answers_of_the_other() {
    let person = Person::new(3, 1, &mut rng(3, 0));
    for (first, then) in [
        (Settings::default(), rankings()),
        (rankings(), Settings::default()),
    ] {
        let (begun, mut resumed) = (
            interview(&person, first),
            Interview::new(&person.variables, then).unwrap(),
        );
        for (question, reply) in begun.history() {
            resumed.replay(question.clone(), reply.clone()).unwrap();
        }
        assert!(swaps_right(&resumed.net(), &person.net()) > 0.8);
    }
}

#[test]
fn a_variable_that_is_passed_over_is_left_alone() {
    let (person, idle) = (Person::new(3, 0, &mut rng(4, 0)), Var::new(1));
    let mut tables = person.net().tables().to_vec();
    tables[1] = tables[1].map(|_| Order::EMPTY);
    let net = CpNet::new(person.variables.clone(), tables).unwrap();
    let (mut user, mut interview) = (
        SimulatedUser::new(&net).unwrap(),
        Interview::new(&person.variables, rankings()).unwrap(),
    );
    assert_eq!(
        interview
            .run(|question| user.answer(question))
            .unwrap()
            .tables(),
        net.tables()
    );
    let asked = interview.history().iter().filter(|(question, _)| {
        question.sides()[idle.index()].1 != question.sides()[idle.index()].2
    });
    assert!(asked.count() <= 3);
}

#[test]
fn long_lists_are_ranked_a_few_at_a_time() {
    let variables = Variables::numbered([15, 2]).unwrap();
    let mut interview = Interview::new(&variables, rankings()).unwrap();
    let by_position = |question: &Question| {
        let options = question.options();
        assert!(options.len() <= 6);
        Ok::<_, ()>(Reply::Ranking(
            (0..options.len())
                .sorted_by_key(|&at| &options[at])
                .collect(),
        ))
    };
    let net = interview.run(by_position).unwrap();
    let ranking = net.tables()[0].rows()[0].ranking(15);
    assert!(
        ranking
            .iter()
            .tuple_combinations()
            .filter(|(a, b)| a > b)
            .count()
            <= 5,
        "{ranking:?}"
    );
}

#[test]
fn bad_rankings_and_sizes_are_refused() {
    let start = |sizes: Vec<usize>, settings| {
        Interview::new(&Variables::numbered(sizes).unwrap(), settings)
    };
    let mut interview = start(vec![3], rankings()).unwrap();
    for ranking in [vec![0, 0], vec![3]] {
        assert_eq!(
            interview.answer(Reply::Ranking(ranking)),
            Err(Error::Ranking(3))
        );
    }
    assert!(interview.history().is_empty() && interview.question().is_some());
    assert_eq!(
        start(vec![3; 18], rankings()).unwrap_err(),
        Error::TooLargeToRank(648)
    );
    assert!(matches!(
        start(vec![257], Settings::default()),
        Err(Error::TooManyValues { .. })
    ));
}
