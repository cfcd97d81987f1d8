//! Both learners, against users whose preferences are known.

use cpnet_core::{CpNet, Order, Outcome, Parents, Table, Value, Var, Variables, rng};
use cpnet_generate::{Generator, Shape, Spec};
use cpnet_learn::{Error, Interview, Learner, Queries, Question, Reply, Settings, SimulatedUser};
use proptest::prelude::*;
use rand::RngExt;
use testkit::{Family, config};

fn target(variables: usize, max_parents: usize, shape: Shape, trial: u64) -> CpNet {
    let spec = Spec {
        variables,
        max_parents,
        values: 2,
        shape,
    };
    Generator::new(spec)
        .unwrap()
        .net(&mut rng(7, trial))
        .unwrap()
}

fn paper(evidence: usize, queries: Queries) -> Settings {
    Settings::default()
        .with_learner(Learner::Paper { evidence, queries })
        .with_budget(300)
}

fn interview(net: &CpNet, settings: Settings, noise: f64) -> Interview {
    let mut user = SimulatedUser::new(net)
        .unwrap()
        .with_noise(noise, 3)
        .unwrap();
    let mut interview = Interview::new(net.variables(), settings).unwrap();
    interview.run(|question| user.answer(question)).unwrap();
    interview
}

/// Whether the tables agree in every context of their parents.
fn same_preferences(a: &CpNet, b: &CpNet) -> bool {
    let variables = a.variables();
    let mut context = Outcome::first(variables.len());
    variables.vars().all(|var| {
        let both = a.graph().parents(var).chain(b.graph().parents(var));
        let joint = Parents::new(variables, var, both).unwrap();
        joint.rows().all(|row| {
            joint
                .context(row)
                .for_each(|(parent, value)| context[parent] = value);
            a.table(var).at(&context) == b.table(var).at(&context)
        })
    })
}

/// A net whose last variable prefers 1 when `rule` holds of how many of its parents are 1.
fn with_rule(count: usize, parents: &[usize], rule: impl Fn(usize) -> bool) -> CpNet {
    let variables = Variables::numbered(vec![2; count]).unwrap();
    let parents = parents.iter().map(|&parent| Var::new(parent));
    let parents = Parents::new(&variables, Var::new(count - 1), parents).unwrap();
    let mut tables = vec![Table::unconditional(Order::binary(Value::new(0))); count - 1];
    tables.push(Table::from_fn(parents, |row| {
        Order::binary(Value::new(rule(row.index().count_ones() as usize).into()))
    }));
    CpNet::new(variables, tables).unwrap()
}

fn answers() -> impl Strategy<Value = Vec<Reply>> {
    let any = prop::sample::select(vec![Reply::First, Reply::Second, Reply::CannotSay]);
    prop::collection::vec(any, 1..120)
}

proptest! {
    #![proptest_config(config(48))]

    /// Theorem 1, whatever the user says and whenever the interview is cut short.
    #[test]
    fn the_papers_learner_always_holds_a_consistent_net(
        count in 1..6usize, evidence in 1..4usize, max_parents in 0..4usize, adaptive: bool, answers in answers(),
    ) {
        let queries = if adaptive { Queries::Adaptive } else { Queries::Random };
        let variables = Variables::numbered(vec![2; count]).unwrap();
        let mut interview = Interview::new(&variables, paper(evidence, queries).with_max_parents(max_parents)).unwrap();
        for answer in answers {
            _ = interview.answer(answer);
            let net = interview.net();
            prop_assert!(net.graph().is_acyclic() && net.graph().max_parents() <= max_parents);
        }
        prop_assert!(testkit::is_consistent(&interview.net()));
    }

    #[test]
    fn the_swap_learner_asks_swaps_and_always_holds_a_consistent_net(
        sizes in prop::collection::vec(1..5usize, 0..6), max_parents in 0..4usize, acyclic: bool, answers in answers(),
    ) {
        let variables = Variables::numbered(sizes).unwrap();
        let mut interview = Interview::new(&variables, Settings::default().with_max_parents(max_parents).with_acyclic(acyclic)).unwrap();
        for answer in answers {
            let Some(question) = interview.question() else { break };
            prop_assert_eq!(question.sides().iter().filter(|side| side.1 != side.2).count(), 1);
            interview.answer(answer).unwrap();
            let net = interview.net();
            prop_assert!((net.graph().is_acyclic() || !acyclic) && net.graph().max_parents() <= max_parents);
        }
        prop_assert!(testkit::is_consistent(&interview.net()));
    }

    #[test]
    fn the_swap_learner_recovers_binary_nets(net in Family::BINARY.nets()) {
        let interview = interview(&net, Settings::default(), 0.0);
        prop_assert!(interview.is_finished() && same_preferences(&interview.net(), &net));
    }

    #[test]
    fn the_swap_learner_recovers_wide_and_partly_ordered_nets(net in Family::ACYCLIC.nets()) {
        let interview = interview(&net, Settings::default(), 0.0);
        prop_assert!(interview.is_finished());
        prop_assert!(same_preferences(&interview.net(), &net), "{:?}", interview.net());
    }

    #[test]
    fn the_simulated_user_answers_by_dominance((net, pair) in Family::ACYCLIC.queries()) {
        let (first, second) = (pair.better, pair.worse);
        let expected = match (testkit::dominates(&net, &first, &second), testkit::dominates(&net, &second, &first)) {
            (true, _) => Reply::First,
            (_, true) => Reply::Second,
            _ => Reply::CannotSay,
        };
        let question = Question::Outcomes { first, second };
        let user = || SimulatedUser::new(&net).unwrap();
        prop_assert_eq!(user().answer(&question), Ok(expected.clone()));
        prop_assert_eq!(user().with_noise(1.0, 0).unwrap().answer(&question), Ok(expected.reversed()));
    }
}

#[test]
fn wrong_answers_cost_questions_but_not_the_result() {
    for trial in 0..4 {
        let net = target(8, 3, Shape::Edges(8), trial);
        let [careful, careless] =
            [0.0, 0.15].map(|noise| interview(&net, Settings::default(), noise));
        assert!(same_preferences(&careless.net(), &net));
        assert!(careful.history().len() < careless.history().len());
    }
}

#[test]
fn passing_over_questions_loses_nothing() {
    for trial in 0..4 {
        let (net, mut rng) = (target(8, 3, Shape::Edges(8), trial), rng(1, trial));
        let mut user = SimulatedUser::new(&net).unwrap();
        let mut interview = Interview::new(net.variables(), Settings::default()).unwrap();
        let skipping = |question: &Question| {
            if rng.random_bool(0.2) {
                Ok(Reply::CannotSay)
            } else {
                user.answer(question)
            }
        };
        assert!(same_preferences(&interview.run(skipping).unwrap(), &net));
    }
}

#[test]
fn dense_nets_single_exceptions_and_parities_are_found() {
    let nets = [
        target(8, 5, Shape::Uniform, 0),
        with_rule(12, &[1, 4, 7], |ones| ones == 3),
        with_rule(50, &[3, 11, 20, 34, 41], |ones| ones % 2 == 1),
    ];
    for net in nets {
        assert!(same_preferences(
            &interview(&net, Settings::default(), 0.0).net(),
            &net
        ));
    }
}

#[test]
fn the_swap_learner_stops_for_users_whom_no_net_fits() {
    let variables = Variables::numbered([2, 3, 2, 2]).unwrap();
    let run = |user: &mut dyn FnMut(&Question) -> Reply| {
        let settings = Settings::default().with_budget(3000);
        let mut interview = Interview::new(&variables, settings).unwrap();
        let net = interview
            .run(|question| Ok::<_, ()>(user(question)))
            .unwrap();
        assert!(interview.is_finished() && testkit::is_consistent(&net));
        (net, interview.history().len())
    };
    run(&mut |_| Reply::First);
    // Matching pennies: x0 would like to match x2, and x2 to differ. No consistent net says both.
    let (net, _) = run(&mut |question| {
        let sides = question.sides();
        let at = sides.iter().position(|side| side.1 != side.2).unwrap();
        let is_first = match at {
            0 => sides[0].1 == sides[2].1,
            2 => sides[0].1 != sides[2].1,
            _ => sides[at].1 < sides[at].2,
        };
        if is_first {
            Reply::First
        } else {
            Reply::Second
        }
    });
    let stated = |at: usize| {
        net.tables()[at]
            .rows()
            .iter()
            .filter(|order| !order.is_empty())
            .count()
    };
    assert_eq!(stated(0) + stated(2), 3, "just one of the four is given up");
    // Each variable would like to match the next, in a cycle.
    run(&mut |question| {
        let sides = question.sides();
        let at = sides.iter().position(|side| side.1 != side.2).unwrap();
        if sides[at].1 == sides[(at + 1) % 4].1 {
            Reply::First
        } else {
            Reply::Second
        }
    });
    let (net, questions) = run(&mut |_| Reply::CannotSay);
    assert!(
        net.tables()
            .iter()
            .all(|table| table.rows() == [Order::EMPTY])
    );
    assert!(questions < 100, "{questions}");
}

#[test]
fn the_papers_learner_starts_from_the_separable_basis_and_adds_a_parent() {
    let net = with_rule(2, &[0], |ones| ones == 1);
    let basis = interview(&net, paper(8, Queries::Adaptive).with_budget(2), 0.0);
    assert_eq!(
        basis.history(),
        [0, 1].map(|var| (Question::Attribute(Var::new(var)), Reply::First))
    );
    assert_eq!(basis.net(), with_rule(2, &[], |_| false));
    assert!(!basis.is_finished() && basis.question().is_none());
    assert_eq!(interview(&net, paper(8, Queries::Adaptive), 0.0).net(), net);
}

/// Definition 4.
#[test]
fn only_adaptive_queries_hold_the_confident_variables_still() {
    let net = with_rule(2, &[], |_| false);
    let varies_x0_later = |queries| {
        let mut user = SimulatedUser::new(&net).unwrap();
        let mut interview = Interview::new(net.variables(), paper(30, queries)).unwrap();
        let mut varies = false;
        while let Some(question) = interview.question() {
            let (_, first, second) = question.sides()[0];
            varies |= interview.progress() == 0.5 && first != second;
            interview.answer(user.answer(question).unwrap()).unwrap();
        }
        varies
    };
    assert!(varies_x0_later(Queries::Random) && !varies_x0_later(Queries::Adaptive));
}

#[test]
fn undo_and_replay_lead_to_the_same_interview() {
    let net = target(6, 2, Shape::Edges(6), 0);
    let rankings = Settings::default().with_learner(Learner::Ranking);
    for settings in [Settings::default(), rankings, paper(4, Queries::Adaptive)] {
        let whole = interview(&net, settings, 0.1);
        let mut again = Interview::new(net.variables(), settings).unwrap();
        assert_eq!(again.undo(), None);
        for (at, (question, answer)) in whole.history().iter().enumerate() {
            if at % 20 == 0 {
                again.answer(answer.reversed()).unwrap();
                assert_eq!(again.undo(), Some((question.clone(), answer.reversed())));
            }
            assert_eq!(again.question(), Some(question));
            again.replay(question.clone(), answer.clone()).unwrap();
        }
        assert_eq!(again.net(), whole.net());
        assert_eq!(again.answer(Reply::First), Err(Error::Finished));
        for step in whole.history().iter().rev() {
            assert_eq!(again.undo().as_ref(), Some(step));
            assert_eq!(again.question(), Some(&step.0));
        }
    }
}

#[test]
fn what_a_learner_cannot_take_is_refused() {
    let start = |sizes: Vec<usize>, settings| {
        Interview::new(&Variables::numbered(sizes).unwrap(), settings)
    };
    let (swap, paper) = (Settings::default(), paper(6, Queries::Adaptive));
    let not_binary = Error::NotBinary {
        variable: "x1".to_owned(),
        values: 3,
    };
    assert_eq!(start(vec![2, 3], paper).unwrap_err(), not_binary);
    let too_many = Error::TooManyParentSets {
        variables: 100,
        parents: 5,
    };
    assert_eq!(start(vec![2; 100], paper).unwrap_err(), too_many);
    assert_eq!(
        start(vec![2; 1001], swap).unwrap_err(),
        Error::TooManyVariables(1001)
    );
    assert_eq!(
        start(vec![2; 12], swap.with_max_parents(11)).unwrap_err(),
        Error::TooManyParents(11)
    );

    let no_swap = Question::Outcomes {
        first: testkit::bits("00"),
        second: testkit::bits("11"),
    };
    for settings in [swap, paper] {
        let replayed = start(vec![2, 2], settings)
            .unwrap()
            .replay(no_swap.clone(), Reply::First);
        assert_eq!(replayed, Err(Error::ForeignQuestion(1)));
    }
}
