//! Interviews of simulated people, whose tastes run both ways.

use std::time::Instant;

use anyhow::Result;
use cpnet_core::{Given, rng};
use cpnet_generate::Shape;
use cpnet_learn::{Interview, Learner, Measure, Reply, Settings, SimulatedUser};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::people::Person;
use crate::{Args, agreeing, estimate, heading, mean, row, spec};

#[derive(Clone, Copy, Debug)]
enum Slips {
    None,
    /// In one screen of twenty, two neighbours change places.
    Neighbours,
    /// One screen of twenty gets some other ranking, at random.
    Shuffled,
}

pub fn people(args: &Args) -> Result<()> {
    let columns = [
        "Ask",
        "Issues",
        "Interactions",
        "Slips",
        "Screens",
        "Most",
        "Swaps right",
        "Favourite undominated",
        "With an edge",
        "Error of progress",
        "ms a screen",
    ];
    heading("Interviews of people with Gaussian tastes", &columns);
    for (learner, issues, interactions, slips, count) in [
        (Learner::Ranking, 5, 0, Slips::None, 200),
        (Learner::Ranking, 5, 1, Slips::None, 200),
        (Learner::Ranking, 5, 2, Slips::None, 200),
        (Learner::Ranking, 5, 3, Slips::None, 200),
        (Learner::Ranking, 5, 3, Slips::Neighbours, 200),
        (Learner::Ranking, 5, 3, Slips::Shuffled, 200),
        (Learner::Ranking, 5, 5, Slips::None, 100),
        (Learner::Ranking, 5, 10, Slips::None, 50),
        (Learner::Ranking, 8, 4, Slips::None, 20),
        (Learner::Swap, 5, 3, Slips::None, 50),
    ] {
        let figures = args.over_trials(count, |trial| {
            let mut rng = rng(args.seed, trial);
            let person = Person::new(issues, interactions, &mut rng);
            let settings = Settings::default().with_learner(learner).with_seed(trial);
            let (mut interview, start) =
                (Interview::new(&person.variables, settings)?, Instant::now());
            let mut shown = Vec::new();
            while let Some(question) = interview.question() {
                let truth = person.ranking(question);
                let (mut ranking, at) = (truth.clone(), rng.random_range(1..truth.len()));
                match (slips, rng.random_bool(0.05)) {
                    (Slips::Neighbours, true) => ranking.swap(at - 1, at),
                    (Slips::Shuffled, true) => {
                        while ranking == truth {
                            ranking.shuffle(&mut rng)
                        }
                    }
                    _ => {}
                }
                shown.push(interview.progress());
                interview.answer(Reply::Ranking(ranking))?;
            }
            let (screens, time, net) = (shown.len() as f64, start.elapsed(), interview.net());
            let off = (0..)
                .zip(shown)
                .map(|(at, shown)| (shown - f64::from(at) / screens).abs());
            Ok(vec![
                screens,
                agreeing(&net, &person.net(), Measure::Swaps)?,
                f64::from(net.is_top_choice(&person.favourite(), &Given::none())),
                f64::from(net.graph().edge_count() > 0),
                off.sum::<f64>() / screens,
                1e3 * time.as_secs_f64() / screens,
            ])
        })?;
        let most = figures[0].iter().copied().fold(0.0, f64::max);
        let labels = [
            format!("{learner:?}"),
            issues.to_string(),
            interactions.to_string(),
            format!("{slips:?}"),
        ];
        let ends = [
            format!("{:.1}", mean(&figures[0])),
            most.to_string(),
            estimate(&figures[1]),
        ];
        row(labels
            .into_iter()
            .chain(ends)
            .chain(figures[2..].iter().map(|all| format!("{:.2}", mean(all)))));
    }

    heading(
        "Interviews of random acyclic nets, by rankings",
        &[
            "Variables",
            "Values",
            "Edges",
            "Most parents",
            "Screens",
            "Swaps right",
        ],
    );
    for [variables, values, edges, parents] in [[5, 3, 3, 1], [5, 3, 4, 2], [6, 2, 6, 2]] {
        let figures = args.over_nets(
            spec(variables, parents, values, Shape::Edges(edges)),
            100,
            |target, _| {
                let mut user = SimulatedUser::new(target)?;
                let mut interview = Interview::new(
                    target.variables(),
                    Settings::default().with_learner(Learner::Ranking),
                )?;
                let net = interview.run(|question| user.answer(question))?;
                Ok(vec![
                    interview.history().len() as f64,
                    agreeing(&net, target, Measure::Swaps)?,
                ])
            },
        )?;
        let sizes = [variables, values, edges, parents].map(|size| size.to_string());
        row(sizes
            .into_iter()
            .chain([format!("{:.1}", mean(&figures[0])), estimate(&figures[1])]));
    }
    Ok(())
}
