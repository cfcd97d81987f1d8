//! Examples, Observation 1 and Theorem 1 of Cornelio et al. (2015), and the cases around them.

use cpnet_core::{CpNet, Cpt, Fraction, Order, Parents, Profile, Value, Var, Variables};
use cpnet_voting::{Election, Rule};
use pcpnet::PcpNet;
use proptest::prelude::*;
use testkit::{Family, bits};

/// Weighted nets, each a string with a word for each variable that gives the preferred value in
/// every row. A word of `2^k` rows has the first `k` variables as parents.
fn profile(nets: &[(u64, &str)]) -> Profile {
    let variables = Variables::numbered(nets[0].1.split(' ').map(|_| 2)).unwrap();
    let mut builder = Profile::builder(variables.clone());
    for (agent, (weight, words)) in nets.iter().enumerate() {
        let table = |(var, word): (Var, &str)| {
            let parents =
                Parents::new(&variables, var, Var::range(word.len().ilog2() as usize)).unwrap();
            Cpt::new(
                parents,
                bits(word)
                    .values()
                    .iter()
                    .map(|&value| Order::binary(value))
                    .collect(),
            )
            .unwrap()
        };
        let net = CpNet::new(
            variables.clone(),
            variables.vars().zip(words.split(' ')).map(table).collect(),
        );
        builder
            .add(format!("a{agent}"), Fraction::from(*weight), &net.unwrap())
            .unwrap();
    }
    builder.build().unwrap()
}

/// The probability that each row prefers value 1.
fn rows(net: &PcpNet) -> Vec<f64> {
    let rows = net
        .tables()
        .iter()
        .flat_map(|table| table.as_dense().unwrap().rows());
    rows.map(|row| row.top(Value::new(1)).to_f64()).collect()
}

fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found
            .iter()
            .zip(expected)
            .all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?}"
    );
}

fn assert_fit(election: &Election, expected: &[f64], objective: f64) {
    let fit = election.least_squares().unwrap();
    assert_near(&rows(&fit.net), expected, 1e-4);
    assert_near(&[fit.objective], &[objective], 1e-10);
}

fn assert_winners(election: &Election, expected: &[(Rule, &str)]) {
    for &(rule, winners) in expected {
        assert_eq!(
            election.decide(rule).unwrap().winners,
            Vec::from_iter(winners.split(' ').map(bits)),
            "{rule}"
        );
    }
}

/// Definition 7's sum for a profile of distinct nets.
fn objective(profile: &Profile, net: &PcpNet) -> f64 {
    let error = |agent| {
        net.probability_of(&profile.net(agent)).unwrap().value()
            - (profile.weight(agent) / profile.total_weight()).to_f64()
    };
    profile.agents().map(|agent| error(agent).powi(2)).sum()
}

#[test]
fn example_2() {
    let profile = profile(&[(5, "1 01"), (4, "1 10"), (1, "1 1")]);
    let election = Election::new(&profile);
    assert_eq!(rows(election.proportion().unwrap()), [1.0, 0.5, 0.6]);
    assert_near(
        &[objective(&profile, election.proportion().unwrap())],
        &[0.12],
        1e-12,
    );
    assert_fit(&election, &[1.0, 0.330338, 0.517258], 0.0864748215);
    assert_near(
        &rows(&election.least_squares().unwrap().net),
        &[1.0, 0.330338, 0.517258],
        1e-6,
    );
    assert_winners(
        &election,
        &[Rule::PrO, Rule::PrI, Rule::LsO, Rule::LsI].map(|rule| (rule, "11")),
    );
}

#[test]
fn observation_1_pr_and_ls_can_share_no_winner() {
    let profile = profile(&[(2, "0 00"), (1, "0 01"), (2, "0 11")]);
    let election = Election::new(&profile);
    assert_eq!(rows(election.proportion().unwrap()), [0.0, 0.4, 0.6]);
    assert_fit(&election, &[0.0, 0.531, 0.469], 0.0459768886);
    assert_winners(
        &election,
        &[
            (Rule::PrO, "00"),
            (Rule::PrI, "00"),
            (Rule::LsO, "01"),
            (Rule::LsI, "01"),
        ],
    );
}

#[test]
fn observation_1_the_two_optima_of_pr_can_differ() {
    let two_variables = profile(&[(3, "0 00"), (2, "1 10")]);
    let election = Election::new(&two_variables);
    assert_eq!(rows(election.proportion().unwrap()), [0.4, 0.4, 0.0]);
    assert_winners(&election, &[(Rule::PrO, "10"), (Rule::PrI, "00")]);

    let three_agents = profile(&[(2, "0 00 0000"), (1, "1 10 1000")]);
    assert_winners(
        &Election::new(&three_agents),
        &[(Rule::PrO, "100"), (Rule::PrI, "000")],
    );
}

#[test]
fn observation_1_the_two_optima_of_ls_can_differ() {
    let profile = profile(&[(1, "0 00"), (1, "0 10"), (1, "1 00")]);
    let election = Election::new(&profile);
    assert_fit(&election, &[0.4392, 0.4392, 0.0], 0.0155032526);
    assert_winners(&election, &[(Rule::LsO, "10"), (Rule::LsI, "00")]);
}

#[test]
fn two_least_squares_optima_tie() {
    let profile = profile(&[(1, "0 01"), (1, "1 10")]);
    let election = Election::new(&profile);
    assert_fit(&election, &[0.23005, 0.23005, 0.76995], 0.2398704113);
    let rivals: Vec<f64> = election
        .least_squares()
        .unwrap()
        .rivals()
        .flat_map(|net| rows(&net))
        .collect();
    assert_near(&rivals, &[0.76995, 0.76995, 0.23005], 1e-5);
    assert_near(
        &[objective(&profile, election.proportion().unwrap())],
        &[0.28125],
        1e-12,
    );
    assert_winners(&election, &[(Rule::LsO, "00 10"), (Rule::LsI, "00 10")]);
}

#[test]
fn an_edge_that_changes_nothing_changes_the_least_squares() {
    assert_fit(
        &Election::new(&profile(&[(3, "1 1"), (2, "0 0")])),
        &[0.677595; 2],
        0.1074915252,
    );
    assert_fit(
        &Election::new(&profile(&[(3, "1 11"), (2, "0 00")])),
        &[0.836266; 3],
        0.1567376339,
    );
}

/// Broken along the second variable first, each of these ties would go the other way.
#[test]
fn ties_are_broken_along_the_topological_order() {
    let profile = profile(&[(1, "1 10"), (1, "0 10")]);
    let rules = [
        Rule::Sequential,
        Rule::PrO,
        Rule::PrI,
        Rule::Plurality,
        Rule::LocalCondorcet,
    ];
    assert_winners(&Election::new(&profile), &rules.map(|rule| (rule, "01 10")));
}

/// Ten shares of 0.05 add up to less than a half in floating point.
#[test]
fn ten_against_ten_is_a_tie() {
    let profile = profile(&[[(1, "1"); 10], [(1, "0"); 10]].concat());
    assert_winners(
        &Election::new(&profile),
        &Rule::ALL.map(|rule| (rule, "0 1")),
    );
}

proptest! {
    #![proptest_config(testkit::config(500))]

    #[test]
    fn theorem_1(profile in prop_oneof![Family::BINARY.profiles(6), Family { incomplete: true, ..Family::BINARY }.profiles(6)]) {
        let election = Election::new(&profile);
        prop_assert_eq!(election.decide(Rule::PrI).unwrap().winners, election.decide(Rule::Sequential).unwrap().winners);
    }
}
