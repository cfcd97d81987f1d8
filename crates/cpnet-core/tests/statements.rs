//! Statements and importance, against their definitions word for word.

use std::collections::BTreeSet;

use cpnet_core::{
    Agent, CpNet, CpNetBuilder, Error, Flip, FlipError, Outcome, Outweighs, Prefer, Profile,
    Statement, Step, Value, Var, numbers,
};
use proptest::prelude::*;
use testkit::{Family, bits};

const STATED: Family = Family {
    stated: true,
    values: 3,
    ..Family::ANY.with_importance()
};

/// Whether the statement, in its own words, puts one value above another. Values are numbers.
fn says(statement: &Statement, size: usize, better: Value, worse: Value) -> bool {
    statement.prefer(size).any(|prefer| match prefer {
        Prefer::Ranks(ranks) => {
            let place = |value| ranks.iter().position(|rank| rank.contains(value));
            match (place(better), place(worse)) {
                (Some(high), Some(low)) => high < low,
                (high, _) => high.is_some() && ranks.len() == 1,
            }
        }
        Prefer::Not(last) => last.contains(worse) && !last.contains(better),
        Prefer::Lowest => better < worse,
        _ => better > worse,
    })
}

fn applying(net: &CpNet, var: Var, at: &Outcome) -> Vec<Statement> {
    let holds = |s: &Statement| {
        (s.when().iter()).all(|test| test.named().contains(at[test.var()]) != test.is_negated())
    };
    let all = net
        .statements(var)
        .map(|cited| cited.statement.into_owned());
    let all: Vec<Statement> = all.filter(holds).collect();
    let ranked = all.iter().any(|s| s.ranks() && !s.is_otherwise());
    all.into_iter()
        .filter(|s| !(ranked && s.is_otherwise()))
        .collect()
}

/// The values that these statements put above one, by transitivity.
fn above(statements: &[Statement], size: usize, value: Value) -> BTreeSet<Value> {
    let mut found = BTreeSet::new();
    for _ in 0..size {
        for from in found.clone().into_iter().chain([value]) {
            let better = |&to: &Value| statements.iter().any(|s| says(s, size, to, from));
            found.extend(Value::range(size).filter(better));
        }
    }
    found
}

fn after(outcome: &Outcome, step: &Step) -> Outcome {
    let mut next = outcome.clone();
    step.apply(&mut next);
    next
}

/// Whether two statements of importance alone could add up, or `the rest` needs resolving.
fn is_subtle(net: &CpNet) -> bool {
    net.variables().vars().any(|var| {
        let all: Vec<_> = net.statements(var).collect();
        all.iter().filter(|c| !c.statement.is_tabled()).count() > 1
            || all
                .iter()
                .any(|c| c.statement.outweighs() == Some(&Outweighs::TheRest))
    })
}

proptest! {
    #![proptest_config(testkit::config(200))]

    #[test]
    fn rows_are_what_the_statements_spell_out(net in STATED.nets()) {
        for outcome in net.variables().outcomes() {
            for (var, held) in &outcome {
                let expected = above(&applying(&net, var, &outcome), net.variables().size(var), held);
                prop_assert!(net.table(var).at(&outcome).better_than(held).iter().eq(expected));
            }
        }
    }

    #[test]
    fn steps_are_what_the_statements_allow(net in STATED.nets().prop_filter("plain", |net| !is_subtle(net))) {
        for from in net.variables().outcomes() {
            let mut expected = BTreeSet::new();
            for (var, held) in &from {
                let (statements, size) = (applying(&net, var, &from), net.variables().size(var));
                for to in above(&statements, size, held) {
                    expected.insert(from.with(var, to));
                    for statement in statements.iter().filter(|s| !s.ranks() || says(s, size, to, held)) {
                        let Some(Outweighs::Variables(free)) = statement.outweighs() else { continue };
                        expected.extend(net.variables().outcomes().filter(|end| {
                            end[var] == to && end.differences(&from).all(|v| v == var || free.contains(&v))
                        }));
                    }
                }
            }
            prop_assert_eq!(BTreeSet::from_iter(testkit::improvements(&net, &from)), expected);
        }
    }

    #[test]
    fn the_checker_takes_just_the_improving_steps(net in STATED.nets(), pick in any::<prop::sample::Index>()) {
        let outcomes: Vec<Outcome> = net.variables().outcomes().collect();
        let from = pick.get(&outcomes);
        let steps: Vec<Step> = net.improving_steps(from).collect();
        let ends = BTreeSet::from_iter(steps.iter().map(|step| after(from, step)));
        prop_assert_eq!(ends, BTreeSet::from_iter(testkit::improvements(&net, from)));
        for to in &outcomes {
            for var in to.differences(from) {
                let also = to.differences(from).filter(|&v| v != var).map(|v| (v, to[v])).collect();
                let step = Step { flip: Flip { var, to: to[var] }, also };
                let listed = steps.iter().filter(|&other| *other == step).count();
                prop_assert_eq!(listed, usize::from(net.check_steps(to, from, &[step]).is_ok()));
            }
        }
    }

    #[test]
    fn the_cited_statements_alone_allow_the_step(net in STATED.nets(), pick in any::<prop::sample::Index>()) {
        let from = pick.get(&Vec::from_iter(net.variables().outcomes())).clone();
        for step in net.improving_steps(&from) {
            let cited = Vec::from_iter(net.support(&from, &step).into_iter().map(|c| c.statement.into_owned()));
            let applying = applying(&net, step.flip.var, &from);
            prop_assert!(cited.iter().all(|statement| applying.contains(statement)));
            let alone = CpNet::from_statements(net.variables().clone(), cited).unwrap();
            prop_assert!(alone.improves(&from, step.flip));
            let outweighed = |&change| alone.allows(&from, &Step { flip: step.flip, also: vec![change] });
            prop_assert!(step.also.iter().all(outweighed));
        }
    }

    #[test]
    fn agents_keep_their_statements(net in STATED.nets()) {
        let profile = Profile::from_nets([net.clone(), net.completed(), net.clone()]).unwrap();
        let (first, last) = (Agent::new(0), Agent::new(2));
        prop_assert_eq!(&profile.net(last), &net);
        prop_assert_eq!(profile.importance_id(first), profile.importance_id(last));
        for var in net.variables().vars() {
            prop_assert!(profile.statements(last, var).eq(net.statements(var)));
            let mut pairs = profile.statements(first, var).zip(profile.statements(last, var));
            prop_assert!(pairs.all(|(a, b)| std::ptr::eq(&*a.statement, &*b.statement)));
        }
    }
}

fn flat() -> CpNetBuilder {
    CpNet::builder()
        .variable("rent", ["low", "mid", "high"])
        .variable("garden", ["no", "yes"])
        .variable("rooms", ["2", "3"])
        .variable("city", ["york", "bath"])
}

fn outweighed(net: &CpNet) -> Vec<Vec<usize>> {
    let rules = net.importance().iter();
    rules
        .map(|rule| rule.outweighs().iter().map(|var| var.index()).collect())
        .collect()
}

#[test]
fn the_rest_leaves_out_what_comes_before() {
    let rest = || flat().state(Statement::about("rent").outweighs_the_rest());
    let idle = rest()
        .prefer("rent", ["low"])
        .prefer_when("rent", [("city", "york")], ["low"]);
    assert_eq!(outweighed(&idle.build().unwrap()), [[1, 2, 3]]);
    let indirect = (rest().prefer_when("rent", [("city", "york")], ["low"]))
        .state(Statement::about("rooms").outweighs(["city"]));
    assert_eq!(outweighed(&indirect.build().unwrap()), [[1], [3]]);
    let twice = rest().state(Statement::about("city").outweighs_the_rest());
    assert!(matches!(twice.build(), Err(Error::TheRestTwice(_))));
}

#[test]
fn importance_alone_adds_up_and_is_not_transitive() {
    let net = (flat()
        .prefer("rent", ["low", "mid", "high"])
        .prefer("garden", ["yes"]))
    .state(Statement::about("rent").outweighs(["garden"]))
    .state(Statement::about("rent").outweighs(["city"]))
    .state(Statement::about("garden").outweighs(["rooms"]));
    let net = net.build().unwrap();
    assert_eq!(outweighed(&net), [vec![1, 3], vec![2]]);
    let step = |also: &[(usize, usize)]| Step {
        flip: Flip {
            var: Var::new(0),
            to: Value::new(0),
        },
        also: also
            .iter()
            .map(|&(var, to)| (Var::new(var), Value::new(to)))
            .collect(),
    };
    let check = |end, also| net.check_steps(&bits(end), &bits("1111"), &[step(also)]);
    assert_eq!(check("0010", &[(1, 0), (3, 0)]), Ok(()));
    assert_eq!(check("0101", &[(2, 0)]), Err(FlipError::NotImproving(0)));
    assert_eq!(
        check("0111", &[(1, 7), (1, 1)]),
        Err(FlipError::NotImproving(0))
    );
    let cited = net.support(&bits("1111"), step(&[(3, 0)]));
    let words = Vec::from_iter(cited.iter().map(|cited| cited.describe(net.variables())));
    assert_eq!(words, ["low > mid > high", "rent outweighs city"]);
}

#[test]
fn completion_extends_the_importance_of_a_line() {
    let line = Statement::about("rent")
        .prefer(["low", "mid"])
        .outweighs(["garden"]);
    let net = flat()
        .state(line)
        .prefer_when("rent", [("city", "bath")], ["low", "high"]);
    let net = net.build().unwrap().completed();
    assert!(testkit::dominates(&net, &bits("1000"), &bits("2100")));
    assert!(!testkit::improvements(&net, &bits("2101")).contains(&bits("0001")));
}

#[test]
fn numbers_may_have_one_unit() {
    let read = |names: &str| {
        let found = numbers(&Vec::from_iter(names.split('|')));
        found.map(|all| Vec::from_iter(all.iter().map(ToString::to_string)).join("|"))
    };
    for (names, expected) in [
        ("€1,200|€950|0", "1200|950|0"),
        ("1.200 €|950 €", "1200|950"),
        ("2,5 km|10|-3km", "2.5|10|-3"),
        ("1 200 000|.5|1/4", "1200000|0.5|0.25"),
        ("-$5|EUR 7", ""),
        ("0.125|1.250|2", "0.125|1.25|2"),
        ("1,200|950", ""),
        ("1.5k|950", ""),
        ("5 km|700 m", ""),
        ("free|€5", ""),
        ("1-2|3", ""),
        ("<5|7", ""),
        ("9:30|10:00", ""),
        ("1.2.2027|3.1.2027", ""),
    ] {
        assert_eq!(read(names).unwrap_or_default(), expected, "{names}");
    }
}
