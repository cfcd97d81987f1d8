//! How good the rules' decisions are for simulated committees, and how long `majority` takes.

mod committee;
mod constrained;

use std::error::Error;
use std::time::Instant;

use clap::Parser;
use cpnet_core::rand::RngExt;
use cpnet_core::{CpNet, Order, Profile, Variables, rng};
use cpnet_generate::{Generator, Shape, Spec};
use cpnet_voting::report::Vote;
use cpnet_voting::{Election, MAX_COMBINATIONS, Rule};

use crate::committee::Committee;
use crate::constrained::Limit;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Options {
    /// Only this part
    #[arg(value_parser = ["welfare", "constraints", "speed"])]
    part: Option<String>,
    /// Fewer committees
    #[arg(long)]
    quick: bool,
    /// The seed of the committees
    #[arg(long, default_value_t = cpnet_core::DEFAULT_SEED)]
    seed: u64,
    #[arg(long, hide = true)]
    bench: bool,
}

/// Members, issues of 3 or 4 options, and interactions.
const COMMITTEES: [[usize; 3]; 4] = [[7, 4, 0], [7, 4, 2], [12, 4, 3], [12, 6, 7]];

fn main() -> Result {
    let options = Options::parse();
    let wanted = |part: &str| options.part.as_ref().is_none_or(|wanted| wanted == part);
    if wanted("welfare") {
        welfare(if options.quick { 30 } else { 500 }, options.seed)?;
    }
    if wanted("constraints") {
        constraints(if options.quick { 30 } else { 300 }, options.seed)?;
    }
    if wanted("speed") {
        speed(options.seed)?;
    }
    Ok(())
}

fn welfare(trials: u64, seed: u64) -> Result {
    let rules = Rule::ALL
        .into_iter()
        .filter(|rule| ![Rule::LsO, Rule::LsI].contains(rule));
    let names = Vec::from_iter(rules.clone().map(Rule::name)).join(" | ");
    println!("| Members | Issues | Interactions | Poll | majority among candidates | {names} |");
    println!("|{}", "--:|".repeat(5 + rules.clone().count()));
    for [members, issues, interactions] in COMMITTEES {
        let mut columns = vec![Vec::new(); 2 + rules.clone().count()];
        for trial in 0..trials {
            let rng = &mut rng(seed, trial);
            let variables = Variables::numbered((0..issues).map(|_| rng.random_range(3..=4)))?;
            let committee = Committee::new(members, variables, [], interactions, rng);
            let (profile, welfare) = (
                committee.profile(),
                committee.welfare(committee.variables.outcomes()),
            );
            let winner = |election: &Election, rule| election.decide(rule).ok()?.winner().cloned();
            let election = Election::new(&profile);
            let forced = winner(
                &Election::new(&profile).with_most_combinations(0),
                Rule::Majority,
            );
            let winners = [Some(committee.poll()), forced].into_iter();
            let winners = winners.chain(rules.clone().map(|rule| winner(&election, rule)));
            for (column, winner) in columns.iter_mut().zip(winners) {
                column.extend(winner.as_ref().map(&welfare));
            }
        }
        let cells = Vec::from_iter(columns.iter().map(|found| cell(found, trials))).join(" | ");
        println!("| {members} | {issues} | {interactions} | {cells} |");
    }
    println!();
    Ok(())
}

fn constraints(trials: u64, seed: u64) -> Result {
    println!(
        "| Constraint | sequential | majority | with each member's top issue | the same, among candidates |"
    );
    println!("|---|--:|--:|--:|--:|");
    for limit in [
        Limit::Budget(8),
        Limit::Shortlist(12, 5),
        Limit::Pairs(10),
        Limit::Budget(11),
    ] {
        let mut columns = [(); 4].map(|()| Vec::new());
        // The larger budget is there for the candidates, and takes far longer.
        let is_large = matches!(limit, Limit::Budget(9..));
        for trial in 0..if is_large { trials / 5 } else { trials } {
            let (committee, constraints) = limit.draw(&mut rng(seed, trial));
            let holds = |at: &_| {
                constraints
                    .list()
                    .iter()
                    .all(|stated| stated.rule.holds(at))
            };
            // With fewer than two feasible outcomes there is nothing to decide.
            if committee
                .variables
                .outcomes()
                .filter(holds)
                .nth(1)
                .is_none()
            {
                continue;
            }
            let welfare = committee.welfare(committee.variables.outcomes().filter(holds));
            let (plain, top) = (committee.profile(), committee.profile_with_top_issues());
            let votes = [
                (&plain, Rule::Sequential, MAX_COMBINATIONS),
                (&plain, Rule::Majority, MAX_COMBINATIONS),
                (&top, Rule::Majority, MAX_COMBINATIONS),
                (&top, Rule::Majority, 0),
            ];
            for (column, (profile, rule, most)) in columns.iter_mut().zip(votes) {
                let decision = Election::new(profile)
                    .with_most_combinations(most)
                    .with_constraints(constraints.clone())?
                    .decide(rule)?;
                column.extend(decision.winner().map(&welfare));
            }
        }
        println!(
            "| {limit} | {} |",
            columns
                .map(|found| cell(&found, found.len() as u64))
                .join(" | ")
        );
    }
    println!("\n| Constraint | Top issues | Exhaustive | Proven | Decision with its text, ms |");
    println!("|---|---|---|---|--:|");
    for limit in [
        Limit::Shortlist(200, 12),
        Limit::Shortlist(2000, 12),
        Limit::Budget(50),
        Limit::Budget(200),
    ] {
        let (committee, constraints) = limit.draw(&mut rng(seed, 0));
        for (top, profile) in [
            (false, committee.profile()),
            (true, committee.profile_with_top_issues()),
        ] {
            let (start, election) = (
                Instant::now(),
                Election::new(&profile).with_constraints(constraints.clone())?,
            );
            let decision = election.decide(Rule::Majority)?;
            std::hint::black_box(Vote::new(&election, &decision).to_string());
            let marks = [top, decision.is_exhaustive(), decision.proven]
                .map(|holds| if holds { "yes" } else { "no" });
            println!(
                "| {limit} | {} | {} |",
                marks.join(" | "),
                start.elapsed().as_millis()
            );
        }
    }
    println!();
    Ok(())
}

/// The mean where there was a decision, with its standard error and how often there was none.
fn cell(welfares: &[f64], trials: u64) -> String {
    let count = welfares.len() as f64;
    let mean = welfares.iter().sum::<f64>() / count;
    let squares: f64 = welfares
        .iter()
        .map(|welfare| (welfare - mean).powi(2))
        .sum();
    let figure = format!(
        "{mean:.3} ± {:.3}",
        (squares / (count * (count - 1.0))).sqrt()
    );
    match 100.0 * (1.0 - count / trials as f64) {
        0.0 => figure,
        _ if count < 2.0 => "–".to_owned(),
        none => format!("{figure} (none in {none:.0}%)"),
    }
}

fn speed(seed: u64) -> Result {
    println!(
        "| Members | Issues | Values | Nets | Largest block | Proven | Decision, ms | With its text, ms |"
    );
    println!("|--:|--:|--:|---|--:|---|--:|--:|");
    let sizes = [
        (25, 12, 2),
        (25, 6, 4),
        (1000, 8, 2),
        (1000, 4, 4),
        (100, 100, 2),
        (100, 100, 3),
    ];
    for (members, issues, values) in sizes {
        for kind in ["own orders", "two-way", "with gaps"] {
            let profile = tangled(kind, members, issues, values, seed)?;
            let (start, election) = (Instant::now(), Election::new(&profile));
            let decision = election.decide(Rule::Majority)?;
            let decided = start.elapsed().as_millis();
            std::hint::black_box(Vote::new(&election, &decision).to_string());
            let largest = decision
                .blocks
                .iter()
                .map(|block| block.choice.values().len())
                .max();
            println!(
                "| {members} | {issues} | {values} | {kind} | {} | {} | {decided} | {} |",
                largest.unwrap_or(0),
                if decision.proven { "yes" } else { "no" },
                start.elapsed().as_millis()
            );
        }
    }
    Ok(())
}

/// A profile whose issues form one block.
fn tangled(kind: &str, members: usize, issues: usize, values: usize, seed: u64) -> Result<Profile> {
    let rng = &mut rng(seed, 0);
    if kind == "two-way" {
        let chain = (1..issues).map(|issue| [issue - 1, issue]);
        let variables = Variables::numbered(vec![values; issues])?;
        return Ok(Committee::new(members, variables, chain, issues / 4, rng).profile());
    }
    let generator = Generator::new(Spec {
        variables: issues,
        max_parents: 2,
        values,
        shape: Shape::Edges(issues),
    })?;
    let mut nets = Vec::new();
    for _ in 0..members {
        let net = generator.net(rng)?;
        let mut row = |order: &Order| match rng.random_range(0..4) {
            0 if kind == "with gaps" => Order::EMPTY,
            1 if kind == "with gaps" => {
                Order::chain(&order.ranking(values)[..2]).unwrap_or_default()
            }
            _ => order.clone(),
        };
        let tables = net.tables().iter().map(|table| table.map(&mut row));
        nets.push(CpNet::new(net.variables().clone(), tables.collect())?);
    }
    Ok(Profile::from_nets(nets)?)
}
