//! Surveys and choice experiments.

use std::path::Path;

use anyhow::{Result, bail};
use cpnet_core::{Budget, ChoiceSet, Variables, rng};
use cpnet_formats::{Observations, read_dataset};
use cpnet_learn::{Agreement, Training, agreement_on, learn, learn_agents};
use itertools::{Itertools, iproduct, izip};
use rand::seq::SliceRandom;

use crate::rivals::{lexicographic, logistic_regression};
use crate::surveys::{Respondents, Survey, journeys};
use crate::{Args, estimate, heading, mean, row};

pub fn surveys(args: &Args) -> Result<()> {
    use Respondents::{Alike, Sharp, Swayed, Varied};
    heading(
        "Surveys of 3,000 answers: the share with an edge, at 30, 75 and 150 designs",
        &[
            "Designs differ in",
            "Values",
            "Respondents",
            "Additive",
            "Stronger, not reversed",
            "Reversed",
        ],
    );
    for (swaps, values, respondents) in
        iproduct!([false, true], [2, 3], [Alike, Varied, Sharp, Swayed])
    {
        let mut cells = vec![
            if swaps {
                "one attribute"
            } else {
                "any attributes"
            }
            .to_owned(),
            values.to_string(),
            format!("{respondents:?}"),
        ];
        for interaction in [None, Some([2.5, 0.5]), Some([1.5, -1.5])] {
            let figures = args.over_trials(200, |trial| {
                let has_edge = |designs| {
                    let survey = Survey {
                        respondents,
                        values,
                        designs,
                        swaps,
                        interaction,
                    };
                    let (variables, pairs) =
                        survey.answers(&mut rng(args.seed, 1000 * trial + designs as u64));
                    let net = learn(
                        &variables,
                        &pairs,
                        Training::default().with_importance(false),
                    )?
                    .net;
                    let parents = |at: usize| {
                        net.tables()[at]
                            .parents()
                            .iter()
                            .map(|parent| parent.index())
                            .collect_vec()
                    };
                    Ok(f64::from(match interaction {
                        None => net.graph().edge_count() > 0,
                        Some([_, other]) if other > 0.0 => parents(1).contains(&0),
                        Some(_) => parents(1).contains(&0) || parents(0).contains(&1),
                    }))
                };
                [30, 75, 150].into_iter().map(has_edge).collect()
            })?;
            cells.push(
                figures
                    .iter()
                    .map(|all| format!("{:.2}", mean(all)))
                    .join(", "),
            );
        }
        row(cells);
    }
    Ok(())
}

const COLUMNS: [&str; 6] = [
    "Data",
    "Nets",
    "cpnet",
    "Undecided",
    "Lexicographic",
    "Logistic regression",
];

pub fn simulated(args: &Args) -> Result<()> {
    heading(
        "Held-out pairs of choice sets that are right, with a coin for the undecided",
        &COLUMNS,
    );
    for (people, sets) in [(200, 10), (20, 50)] {
        let figures = args.over_trials(20, |trial| {
            let (variables, agents) = journeys(people, sets, &mut rng(args.seed, trial));
            held_out(&variables, agents, trial)
        })?;
        rows(&format!("{people} people, {sets} sets each"), &figures);
    }
    Ok(())
}

pub fn sets_file(args: &Args, path: &Path) -> Result<()> {
    let dataset = read_dataset(path, None)?;
    let (Observations::ChoiceSets(sets), Some(agents)) = (dataset.observations, dataset.agents)
    else {
        bail!("{} holds no choice sets with agents", path.display());
    };
    let mut own = vec![Vec::new(); agents.names.len()];
    izip!(sets, agents.of_row).for_each(|(set, agent)| own[agent.index()].push(set));
    heading(
        "Held-out pairs that are right, over random splits",
        &COLUMNS,
    );
    let figures = args.over_trials(5, |trial| {
        held_out(&dataset.variables, own.clone(), args.seed + trial)
    })?;
    rows(&path.display().to_string(), &figures);
    Ok(())
}

fn rows(label: &str, figures: &[Vec<f64>]) {
    for (nets, figures) in ["pooled", "by person"].into_iter().zip(figures.chunks(4)) {
        row([label, nets]
            .map(str::to_owned)
            .into_iter()
            .chain(figures.iter().map(|all| estimate(all))));
    }
}

/// The figures of the columns in five folds of each person's sets: pooled, and then by person.
fn held_out(variables: &Variables, mut agents: Vec<Vec<ChoiceSet>>, seed: u64) -> Result<Vec<f64>> {
    let mut rng = rng(seed, 1);
    agents.iter_mut().for_each(|sets| sets.shuffle(&mut rng));
    let count = agents.iter().flatten().flat_map(ChoiceSet::pairs).count() as f64;
    let mut figures = Vec::new();
    for pooled in [true, false] {
        let (mut ours, mut rivals) = (Vec::new(), [0.0; 2]);
        for fold in 0..5 {
            let [training, test] = [false, true].map(|held| {
                let own = |(agent, sets): (usize, &Vec<ChoiceSet>)| {
                    izip!(agent.., sets)
                        .filter(|(at, _)| (at % 5 == fold) == held)
                        .map(|set| set.1.clone())
                        .collect_vec()
                };
                let parts = agents.iter().enumerate().map(own).collect_vec();
                if pooled { vec![parts.concat()] } else { parts }
            });
            for (learned, training, test) in izip!(
                learn_agents(variables, &training, Training::default())?,
                &training,
                &test
            ) {
                ours.push(agreement_on(&learned.net, test, Budget::default())?);
                let [training, test] = [training, test]
                    .map(|sets| sets.iter().flat_map(ChoiceSet::pairs).collect_vec());
                rivals[0] += lexicographic(variables, &training, &test);
                rivals[1] += logistic_regression(variables, &training, &test);
            }
        }
        let ours = Agreement::total(ours);
        let open = ours.indecision + ours.unknown;
        figures.extend([
            ours.agreement + open / 2.0,
            open,
            rivals[0] / count,
            rivals[1] / count,
        ]);
    }
    Ok(figures)
}
