//! Small nets are eliminated exactly, so the paths that large ones take are tested here, with
//! tiny tables and sums that are never listed.

use proptest::prelude::*;
use rand::seq::index::sample;
use rand::{Rng, RngExt};

use super::*;

const ANYTHING: Oracle = &|_, _, _| Ok(true);

/// Entries are sixteenths, so floating point holds all sums and products exactly.
fn problem(rng: &mut impl Rng) -> Problem {
    let sizes: Vec<usize> = (0..rng.random_range(1..=8))
        .map(|_| rng.random_range(1..=3))
        .collect();
    let (least, most) = (rng.random_range(0..2), rng.random_range(2..6));
    let terms = rng.random_range(1..=3);
    let family = |_| {
        let terms = (0..rng.random_range(1..=terms)).map(|_| {
            let count = rng.random_range(0..=sizes.len().min(3));
            let scope = sample(rng, sizes.len(), count).into_vec();
            let values = (0..entries(&scope, &sizes))
                .map(|_| f64::from(rng.random_range(least..=most)) / 16.0);
            Factor {
                values: values.collect(),
                scope,
            }
        });
        terms.collect()
    };
    let families = (0..sizes.len()).map(family).collect();
    Problem::new(sizes, families)
}

fn by_listing(problem: &Problem, goal: Goal) -> Vec<Vec<usize>> {
    let mut all = vec![Vec::new()];
    for &size in &problem.sizes {
        all = all
            .iter()
            .flat_map(|start| (0..size).map(move |value| [start, &[value][..]].concat()))
            .collect();
    }
    let product = |a: &Vec<usize>| {
        (0..problem.families.len())
            .map(|f| problem.probability(f, a))
            .product::<f64>()
    };
    all.retain(|a| product(a) > 0.0);
    all.sort_by(|a, b| product(b).total_cmp(&product(a)));
    let wanted = all
        .iter()
        .take_while(|a| !goal.ties_only || product(a) == product(&all[0]));
    wanted.take(goal.keep).cloned().collect()
}

fn exact(problem: &Problem) -> impl Fn(usize, &dyn Fn(usize) -> usize) -> Fraction {
    |family, value_of| {
        let assignment: Vec<_> = (0..problem.sizes.len()).map(value_of).collect();
        Fraction::new(
            (problem.probability(family, &assignment) * 2048.0) as u64,
            2048,
        )
    }
}

proptest! {
    #![proptest_config(testkit::config(1500))]

    #[test]
    fn search_agrees_with_listing_under_any_bound(
        seed: u64, table in 1..40usize, diffused: bool, keep in 1..12usize, ties_only: bool,
    ) {
        let (problem, goal) = (problem(&mut rng(seed, 0)), Goal { keep, ties_only });
        let (exact, mut meter) = (exact(&problem), Budget::UNLIMITED.start());
        let tree = Tree::new(&problem, table);
        let mut costs = Costs::new(&problem, &vec![0; problem.sizes.len()], &[]);
        if diffused {
            diffusion::diffuse(&mut costs.factors, &problem.sizes, &mut meter).unwrap();
        }
        let buckets = Buckets::new(&problem, &tree, costs, table, &mut meter).unwrap();
        let search = Search::new(&problem, &tree, &buckets, &exact, goal);
        let (found, proof) = search.run(f64::INFINITY, u64::MAX, ANYTHING, &mut meter);
        prop_assert_eq!(proof, Ok(()));
        prop_assert_eq!(problem.ranked(found, &exact, goal), by_listing(&problem, goal));
    }

    #[test]
    fn branching_agrees_with_listing(seed: u64, keep in 1..12usize, ties_only: bool, steps in 1..300u64) {
        let (mut problem, goal) = (problem(&mut rng(seed, 0)), Goal { keep, ties_only });
        problem = Problem::new(problem.sizes, problem.families.concat().into_iter().take(8).map(|term| vec![term]).collect());
        let mut rounds = Rounds {
            problem: &problem,
            exact: &exact(&problem),
            oracle: ANYTHING,
            goal,
            start: Vec::new(),
            best: Vec::new(),
            budget: Budget::UNLIMITED,
            meter: Budget::UNLIMITED.start(),
        };
        let mut search = Branching::new(&problem).unwrap();
        while !rounds.branch(&mut search, steps)? {}
        prop_assert_eq!(rounds.best, by_listing(&problem, goal));
    }

    #[test]
    fn an_oracle_and_the_price_of_a_knapsack_lose_nothing(seed: u64, keep in 1..12usize, ties_only: bool, steps in 0..3000u64) {
        let (rng, goal) = (&mut rng(seed, 0), Goal { keep, ties_only });
        let mut problem = problem(rng);
        let sizes = problem.sizes.clone();
        problem.tied = sizes.iter().map(|_| rng.random_bool(0.6)).collect();
        let tied = Vec::from_iter((0..sizes.len()).filter(|&var| problem.tied[var]));
        let terms = Vec::from_iter(tied.iter().map(|&var| Factor {
            scope: vec![var],
            values: (0..sizes[var]).map(|_| f64::from(rng.random_range(-3..9))).collect(),
        }));
        let start = vec![0; sizes.len()];
        let weight = |a: &[usize]| terms.iter().map(|term| term.at(a, &sizes)).sum::<f64>();
        let limit = weight(&start);
        problem.knapsacks.extend(Knapsack::new(terms.clone(), limit));
        let oracle: Oracle = &|values, is_sure, _| {
            let mut assignment = start.clone();
            values.for_each(|(var, value)| assignment[var] = value);
            Ok(!is_sure || weight(&assignment) <= limit)
        };
        let mut all = by_listing(&problem, Goal { keep: usize::MAX, ties_only: false });
        all.retain(|assignment| weight(assignment) <= limit);
        let expected = problem.ranked(all.clone(), &exact(&problem), goal);
        let solve = |budget| solve(&problem, &exact(&problem), oracle, goal, start.clone(), budget);
        prop_assert_eq!(solve(Budget::UNLIMITED), (expected.clone(), Ok(true)));
        let (found, proven) = solve(Budget::steps(steps));
        prop_assert!(found.iter().all(|a| all.contains(a)) && (proven != Ok(true) || found == expected));
    }

    #[test]
    fn rounds_prove_only_what_is_so(seed: u64, keep in 1..12usize, ties_only: bool, steps in 0..3000u64) {
        let (problem, goal) = (problem(&mut rng(seed, 0)), Goal { keep, ties_only });
        let Some(worst) = by_listing(&problem, Goal { keep: usize::MAX, ties_only: false }).pop() else {
            return Ok(());
        };
        let solve = |budget| solve(&problem, &exact(&problem), ANYTHING, goal, worst.clone(), budget);
        let expected = by_listing(&problem, goal);
        prop_assert_eq!(solve(Budget::UNLIMITED), (expected.clone(), Ok(true)));
        let (found, proven) = solve(Budget::steps(steps));
        prop_assert!(!found.is_empty() && (proven != Ok(true) || found == expected));
    }
}

/// Each of 70 variables has a sum that reads all others. The higher `least`, the further ahead is
/// the first value.
fn dense(least: u32) -> Problem {
    let mut rng = rng(0, 0);
    let mut term = |var, other| {
        let firsts = [(); 2].map(|()| rng.random_range(least..=15));
        let entries = firsts.into_iter().flat_map(|first| [first, 16 - first]);
        Factor {
            scope: vec![other, var],
            values: entries.map(|entry| f64::from(entry) / 2048.0).collect(),
        }
    };
    let family = |var| {
        (0..70)
            .filter(|&other| other != var)
            .map(|other| term(var, other))
            .collect()
    };
    Problem::new(vec![2; 70], (0..70).map(family).collect())
}

#[test]
fn only_a_hopeless_search_gives_up_early() {
    let budget = Budget::steps(1 << 26);
    for (least, proven) in [(1, false), (8, true)] {
        let problem = dense(least);
        let mut rounds = Rounds {
            problem: &problem,
            exact: &exact(&problem),
            oracle: ANYTHING,
            goal: Goal::WINNER,
            start: Vec::new(),
            best: vec![vec![1; 70]],
            budget,
            meter: budget.start(),
        };
        assert_eq!(rounds.run(), Ok(proven));
    }
}
