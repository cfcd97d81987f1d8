//! What real committees do: leave things out, disagree on what depends on what, and grow large.

use cpnet_core::{Budget, CpNet, CpNetBuilder, Fraction, Optimum, Profile, rng};
use cpnet_generate::{Generator, Shape, Spec};
use cpnet_voting::{Election, Error, MAX_WINNERS, Rule, Scores};

fn committee(members: impl IntoIterator<Item = CpNetBuilder>) -> Profile {
    Profile::from_nets(members.into_iter().map(|member| member.build().unwrap())).unwrap()
}

fn winners(election: &Election, rule: Rule) -> Vec<String> {
    let decision = election.decide(rule).unwrap();
    assert!(decision.proven);
    decision
        .winners
        .iter()
        .map(|outcome| election.profile().variables().describe(outcome))
        .collect()
}

#[test]
fn leaving_a_value_out_never_hands_it_the_win() {
    let member = |ranking: &[&str]| {
        CpNet::builder()
            .variable("venue", ["hills", "city", "coast"])
            .prefer("venue", ranking.iter().copied())
    };
    let profile = committee([
        member(&["coast", "city"]),
        member(&["coast", "city"]),
        member(&["hills"]),
    ]);
    for rule in Rule::ALL
        .into_iter()
        .filter(|rule| ![Rule::LsO, Rule::LsI].contains(rule))
    {
        assert_eq!(
            winners(&Election::new(&profile), rule),
            ["venue=coast"],
            "{rule}"
        );
    }
}

#[test]
fn a_silent_agent_abstains_and_an_undecided_one_splits_its_weight() {
    let blank = || CpNet::builder().variable("day", ["mon", "tue", "wed"]);
    let undecided = blank()
        .prefer("day", ["mon", "wed"])
        .prefer("day", ["tue", "wed"]);
    let profile = committee([blank(), undecided, blank().prefer("day", ["tue"])]);
    let tally = &Election::new(&profile)
        .tallies(&testkit::bits("0"))
        .unwrap()[0];
    assert_eq!(
        tally.votes,
        [Fraction::new(1, 2), Fraction::new(3, 2), Fraction::ZERO]
    );
    assert_eq!(tally.spoke, Fraction::from(2));
}

/// One member matches the venue to the date; the other's date depends on the venue. They are silent
/// on `extras` more issues, whose names come first.
fn at_cross_purposes(in_the_city: &str, at_the_coast: &str, extras: usize) -> Profile {
    let issues = (0..extras).fold(CpNet::builder(), |net, extra| {
        net.variable(format!("a{extra}"), ["no", "yes"])
    });
    let blank = issues
        .variable("date", ["june", "march"])
        .variable("venue", ["city", "coast"]);
    committee([
        blank
            .clone()
            .prefer_when("venue", [("date", "june")], ["coast"])
            .prefer_when("venue", [("date", "march")], ["city"]),
        blank
            .prefer_when("date", [("venue", "city")], [in_the_city])
            .prefer_when("date", [("venue", "coast")], [at_the_coast]),
    ])
}

#[test]
fn a_cycle_is_traced_to_its_agents_and_statements() {
    let profile = at_cross_purposes("march", "june", 0);
    let election = Election::new(&profile);
    let sentences: Vec<String> = election
        .conflict()
        .unwrap()
        .dependences
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(
        sentences,
        [
            "venue depends on date for a0 (when date=june: coast > city; when date=march: city > coast)",
            "date depends on venue for a1 (when venue=city: march > june; when venue=coast: june > march)",
        ]
    );
    assert_eq!(
        winners(&election, Rule::LocalCondorcet),
        ["date=june, venue=coast", "date=march, venue=city"]
    );

    let review = election.review(Rule::LocalCondorcet).unwrap();
    for (rule, decision) in review.rules {
        let needs_order = ![Rule::Majority, Rule::Plurality, Rule::LocalCondorcet].contains(&rule);
        assert_eq!(
            matches!(decision, Err(Error::NoSharedOrder { .. })),
            needs_order
        );
    }
}

#[test]
fn settling_an_issue_on_the_cycle_lets_every_rule_run() {
    let profile = at_cross_purposes("june", "march", 0);
    let given = profile.variables().given([("date", "march")]).unwrap();
    let election = Election::new(&profile).with_given(given).unwrap();
    for rule in [Rule::Majority, Rule::Sequential, Rule::PrO, Rule::PrI] {
        assert_eq!(winners(&election, rule), ["date=march, venue=city"]);
    }
}

#[test]
fn issues_that_have_no_part_in_a_deadlock_are_not_searched() {
    let profile = at_cross_purposes("june", "march", 200);
    let election = Election::new(&profile).with_budget(Budget::steps(100_000));
    assert_eq!(winners(&election, Rule::LocalCondorcet), [""; 0]);
    assert_eq!(winners(&election, Rule::Plurality).len(), 6);
}

#[test]
fn a_search_that_is_cut_short_says_so() {
    let profile = at_cross_purposes("march", "june", 20);
    let endless = Election::new(&profile)
        .decide(Rule::LocalCondorcet)
        .unwrap();
    assert_eq!(
        (endless.winners.len(), endless.proven),
        (MAX_WINNERS, false)
    );
    for rule in [Rule::LocalCondorcet, Rule::Plurality] {
        assert!(
            !Election::new(&profile)
                .with_budget(Budget::steps(10))
                .decide(rule)
                .unwrap()
                .proven
        );
    }
}

#[test]
fn a_majority_too_slim_for_floating_point_still_wins() {
    let member = |value| {
        CpNet::builder()
            .variable("x", ["a", "b"])
            .prefer("x", [value])
            .build()
            .unwrap()
    };
    let mut builder = Profile::builder(member("a").variables().clone());
    builder.add("first", Fraction::ONE, &member("a")).unwrap();
    builder
        .add(
            "second",
            "1.000000000000000000000000000001".parse().unwrap(),
            &member("b"),
        )
        .unwrap();
    let profile = builder.build().unwrap();
    for rule in [
        Rule::Majority,
        Rule::Sequential,
        Rule::PrO,
        Rule::PrI,
        Rule::Plurality,
        Rule::LocalCondorcet,
    ] {
        assert_eq!(winners(&Election::new(&profile), rule), ["x=b"], "{rule}");
    }
}

#[test]
fn a_review_says_when_a_majority_prefers_another_winner() {
    let member = |ranking: [&str; 3]| {
        CpNet::builder()
            .variable("x", ["a", "b", "c"])
            .prefer("x", ranking)
    };
    let rankings = [
        [["a", "b", "c"]; 3].as_slice(),
        &[["b", "c", "a"]; 2],
        &[["c", "b", "a"]; 2],
    ]
    .concat();
    let profile = committee(rankings.into_iter().map(member));
    let review = Election::new(&profile).review(Rule::Sequential).unwrap();
    let [rival] = &review.rivals[..] else {
        panic!("{:?}", review.rivals)
    };
    assert_eq!(
        (&rival.outcome, &rival.rules[..]),
        (
            &testkit::bits("1"),
            &[Rule::Majority, Rule::LocalCondorcet][..]
        )
    );
    assert!(
        rival.comparison.majority_prefers_second() && rival.comparison.worse == Fraction::new(4, 7)
    );
}

#[test]
fn long_chains_and_dense_unions_are_decided() {
    for (variables, agents, shape) in [(30_000, 3, Shape::Window(1)), (60, 101, Shape::Exact)] {
        let generator = Generator::new(Spec {
            variables,
            max_parents: 2,
            values: 2,
            shape,
        })
        .unwrap();
        let profile = generator.profile(agents, &mut rng(0, 0)).unwrap();
        let election = Election::new(&profile).with_budget(Budget::UNLIMITED);
        let expected = winners(&election, Rule::Sequential);
        assert_eq!(winners(&election, Rule::PrI), expected);
        assert_eq!(winners(&election, Rule::LocalCondorcet), expected);
        assert_eq!(winners(&election, Rule::Plurality).len(), agents.min(6));
    }
}

#[test]
fn local_condorcet_needs_no_table_of_every_two_values_of_a_wide_issue() {
    let spec = Spec {
        variables: 3,
        max_parents: 1,
        values: 120,
        shape: Shape::Window(1),
    };
    let generator = Generator::new(spec).unwrap();
    let [majority, minority] = [0, 1].map(|trial| generator.net(&mut rng(0, trial)).unwrap());
    let best = majority
        .optimum(&cpnet_core::Given::none())
        .unwrap()
        .outcome;
    let profile = Profile::from_nets([majority.clone(), minority, majority]).unwrap();
    let budget = Budget {
        memory: 1 << 20,
        ..Budget::UNLIMITED
    };
    let decision = Election::new(&profile)
        .with_budget(budget)
        .decide(Rule::LocalCondorcet)
        .unwrap();
    assert_eq!((decision.proven, decision.winners), (true, vec![best]));
}

#[test]
fn the_noise_of_a_fit_picks_no_winner() {
    let generator = Generator::new(Spec {
        variables: 5,
        max_parents: 2,
        values: 2,
        shape: Shape::Paper,
    });
    let (generator, mut near_ties) = (generator.unwrap(), 0);
    // The last seeds give fits whose two best outcomes differ in the sixth digit or later.
    for seed in (0..50).chain([375, 720, 918, 2087, 2349, 3685]) {
        let profile = generator.profile(20, &mut rng(seed, 0)).unwrap();
        let election = Election::new(&profile);
        let (fit, decision) = (
            election.least_squares().unwrap(),
            election.decide(Rule::LsO).unwrap(),
        );
        let chance = |outcome: &_| {
            fit.net
                .optimality(outcome, election.given())
                .unwrap()
                .value()
        };
        let outcomes = Vec::from_iter(profile.variables().outcomes());
        let best = outcomes.iter().map(chance).fold(0.0, f64::max);
        for outcome in &outcomes {
            let (gap, wins) = (
                1.0 - chance(outcome) / best,
                decision.winners.contains(outcome),
            );
            near_ties += usize::from(1e-12 < gap && gap < 1e-5);
            assert!(
                wins || gap > 1e-5 || decision.winners.len() > Optimum::RIVALS,
                "{seed}: {gap}"
            );
            assert!(!wins || gap < 1e-3 || fit.is_tied(), "{seed}: {gap}");
        }
    }
    assert!(near_ties > 0);
}

#[test]
fn outcomes_over_other_variables_are_refused() {
    let profile = committee([CpNet::builder().variable("a", ["x", "y"])]);
    let mismatch = Some(Error::Model(cpnet_core::Error::Mismatch(
        "the outcome".to_owned(),
    )));
    for outcome in ["", "2", "00"].map(testkit::bits) {
        assert_eq!(Election::new(&profile).tallies(&outcome).err(), mismatch);
        assert_eq!(
            Scores::new(&profile, &[outcome], Budget::default()).err(),
            mismatch
        );
    }
}

#[test]
#[should_panic(expected = "different rules")]
fn scores_of_different_rules_do_not_add_up() {
    let profile = committee([CpNet::builder().variable("a", ["x", "y"])]);
    let of = |rules| {
        Scores::new(
            &profile,
            &vec![testkit::bits("0"); rules],
            Budget::default(),
        )
        .unwrap()
    };
    _ = of(2) + of(3);
}

#[test]
fn a_parent_that_changes_nothing_makes_no_rule_refuse() {
    let blank = || {
        CpNet::builder()
            .variable("a", ["x", "y"])
            .variable("b", ["x", "y"])
    };
    let repeats = |net: CpNetBuilder, child, parent| {
        (net.prefer_when(child, [(parent, "x")], ["y"])).prefer_when(child, [(parent, "y")], ["y"])
    };
    let profile = committee([repeats(repeats(blank(), "a", "b"), "b", "a")]);
    let election = Election::new(&profile);
    assert_eq!(election.conflict(), None);
    for rule in Rule::ALL {
        assert_eq!(winners(&election, rule), ["a=y, b=y"], "{rule}");
    }
}

#[test]
fn a_row_that_is_ruled_out_makes_no_rule_refuse() {
    // When c=y, the issues a and b depend on each other, and a has a gap.
    let mut net = ["a", "b", "c"]
        .into_iter()
        .fold(CpNet::builder(), |net, name| net.variable(name, ["x", "y"]));
    for (child, parent) in [("a", "b"), ("b", "a")] {
        net = net.prefer_when(child, [("c", "x")], ["y"]);
        net = net.prefer_when(child, [("c", "y"), (parent, "x")], ["x"]);
    }
    let profile = committee([net]);
    let given = profile.variables().given([("c", "x")]).unwrap();
    let election = Election::new(&profile).with_given(given).unwrap();
    for rule in Rule::ALL {
        assert_eq!(winners(&election, rule), ["a=y, b=y, c=x"], "{rule}");
    }
}

#[test]
fn short_ballots_on_many_options_serve_every_rule_for_wide_issues() {
    let ballot = |ranking: [u32; 3]| {
        let net = CpNet::builder().variable("x", (0..300).map(|value| value.to_string()));
        net.prefer("x", ranking.map(|value| value.to_string()))
    };
    let profile = committee([[14, 2, 3], [14, 2, 3], [14, 5, 299], [2, 14, 0]].map(ballot));
    for rule in Rule::ALL
        .into_iter()
        .filter(|rule| ![Rule::LsO, Rule::LsI].contains(rule))
    {
        assert_eq!(winners(&Election::new(&profile), rule), ["x=14"], "{rule}");
    }
}

#[test]
fn a_rule_that_has_no_winner_is_scored_where_it_has_one() {
    let likes = CpNet::builder()
        .variable("a", ["x", "y"])
        .prefer("a", ["x"]);
    let (profile, [x, y]) = (
        committee([likes]),
        ["0", "1"].map(|bits| Some(testkit::bits(bits))),
    );
    let trials = [[&x, &y, &y], [&x, &x, &None], [&x, &y, &x], [&y, &x, &None]];
    let scores = trials.into_iter().fold(Scores::default(), |sum, winners| {
        sum + Scores::new(&profile, &winners.map(Clone::clone), Budget::default()).unwrap()
    });
    assert_eq!(
        [scores.pair(0, 1), scores.pair(0, 2), scores.copeland(0)],
        [0.25, 0.5, 0.75]
    );
    assert_eq!([scores.compared(0, 1), scores.compared(2, 2)], [4, 2]);
    // The sample variances of (1, 0, 1, -1) and of (1, 0) are 11/12 and 1/2.
    assert!((scores.pair_error(0, 1) - (11.0f64 / 48.0).sqrt()).abs() < 1e-12);
    assert!((scores.pair_error(0, 2) - 0.5).abs() < 1e-12);
    // The two profiles that both means share deviate alike in one and oppositely in the other.
    assert!((scores.copeland_error(0) - (11.0f64 / 48.0 + 0.25).sqrt()).abs() < 1e-12);
}
