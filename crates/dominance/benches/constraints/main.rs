//! Times the best outcomes under constraints, beside the peers that Python has.

mod cases;
mod peers;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use cpnet_constraints::Feasible;
use cpnet_core::{Budget, Given, Outcome, ValueSet, rng};
use cpnet_dominance::Solver;
use pcpnet::Optimiser;
use rand::RngExt;
use rand::seq::IteratorRandom;

use cases::Case;
use peers::Peers;

#[derive(Parser)]
struct Options {
    /// Files of constraints in DIMACS or XCSP, in place of random ones
    files: Vec<PathBuf>,
    /// The nets of each size
    #[arg(long, default_value_t = 5)]
    nets: u64,
    /// A Python with ortools, asprin and pytoulbar2
    #[arg(long, default_value = "python3")]
    python: String,
    /// Stop each search after this many seconds
    #[arg(long, default_value_t = 10)]
    seconds: u64,
    /// Use one net of each size
    #[arg(long)]
    quick: bool,
    #[arg(long, hide = true)]
    bench: bool,
}

const COLUMNS: [&str; 9] = [
    "First",
    "With rivals",
    "Ten",
    "CP-SAT",
    "asprin",
    "PCP",
    "toulbar2",
    "toulbar2 / PCP",
    "CP-SAT / First",
];

fn main() -> Result<()> {
    let options = Options::parse();
    let nets = if options.quick { 1 } else { options.nets };
    let peers = Peers {
        python: options.python,
        seconds: options.seconds,
    };
    println!("Medians, in ms of processor time. NaN is a search that is missing or unfinished.\n");
    println!(
        "| Constraints | {} |\n|---|{}",
        COLUMNS.join(" | "),
        "--:|".repeat(COLUMNS.len())
    );
    let row = |name: &str, has_peers: bool, case: &dyn Fn(u64) -> Result<Case>| -> Result<()> {
        let times = (0..nets).map(|trial| measure(&case(trial)?, &peers, has_peers));
        let times = times.collect::<Result<Vec<_>>>()?;
        let medians = (0..COLUMNS.len()).map(|column| {
            let mut times = Vec::from_iter(times.iter().map(|times| times[column]));
            times.sort_by(f64::total_cmp);
            format!("{:.2}", times[times.len() / 2])
        });
        println!("| {name} | {} |", Vec::from_iter(medians).join(" | "));
        Ok(())
    };
    for path in &options.files {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        row(&name, true, &|trial| {
            Case::new(cases::file(path, 1)?, 2, &mut rng(0, trial))
        })?;
    }
    for path in &options.files {
        let case = Case::new(cases::file(path, 3)?, 2, &mut rng(0, 0))?;
        if case.net.variables().len() <= 200 {
            println!("\n{}: {}", path.display(), completions(&case)?);
        }
    }
    if !options.files.is_empty() {
        return Ok(());
    }
    for count in [50, 100] {
        row(
            &format!("{} clauses on {count} variables", 2 * count),
            true,
            &|trial| {
                let rng = &mut rng(0, trial);
                Case::new(cases::clauses(count, rng)?, 2, rng)
            },
        )?;
    }
    row("A budget over 50 projects", false, &|trial| {
        let rng = &mut rng(0, trial);
        Case::new(cases::budget(50, rng)?, 2, rng)
    })?;
    for trial in 0..nets {
        let rng = &mut rng(1, trial);
        let case = Case::new(cases::clauses(12, rng)?, 1, rng)?;
        if let Some((theirs, mut expected)) = peers.run("asprin-all", &case) {
            let (found, ours) = timed(|| optima(&case, usize::MAX));
            let mut found = found?;
            found.sort();
            expected.sort();
            ensure!(found == expected, "asprin finds other optima");
            let count = found.len();
            println!(
                "\nA tree of 12 variables has {count} optima: {ours:.2} ms, and asprin {theirs:.0} ms"
            );
        }
    }
    Ok(())
}

/// The times of [`COLUMNS`], each with the compilation of the net and the constraints.
fn measure(case: &Case, peers: &Peers, has_peers: bool) -> Result<[f64; 9]> {
    let peer = |task| has_peers.then(|| peers.run(task, case)).flatten();
    let time = |run: &Option<(f64, _)>| run.as_ref().map_or(f64::NAN, |run| run.0);
    let (best, first) = timed(|| optima(case, 1));
    let among = || Solver::new(&case.net).among(Feasible::new(&case.constraints));
    let rivals = timed(|| among().map(|search| search.optimum())).1;
    let (found, ten) = timed(|| optima(case, 10));
    let (best, cp_sat) = (best?, peer("cp-sat"));
    ensure!(
        found?[0] == best[0] && cp_sat.iter().all(|run| run.1 == best),
        "CP-SAT finds another outcome"
    );
    let asprin = (case
        .net
        .variables()
        .is_binary()
        .then(|| peer("asprin-first")))
    .flatten();

    let (none, budget) = (
        Given::none(),
        Budget::time(std::time::Duration::from_secs(peers.seconds)),
    );
    let optimiser = || Optimiser::new(&case.probable).with_constraints(&case.constraints);
    let (likeliest, pcp) = timed(|| optimiser()?.optimum(&none, &none, budget));
    let (likeliest, toulbar2) = (likeliest?, peer("toulbar2"));
    if let Some((_, outcomes)) = toulbar2.as_ref().filter(|_| likeliest.proven) {
        let theirs = case.probable.optimality(&outcomes[0], &none)?;
        ensure!(
            (theirs.ln() - likeliest.probability.ln()).abs() < 1e-3,
            "toulbar2 finds {theirs}"
        );
    }
    let pcp = if likeliest.proven { pcp } else { f64::NAN };
    let [cp_sat, asprin, toulbar2] = [&cp_sat, &asprin, &toulbar2].map(time);
    Ok([
        first,
        rivals,
        ten,
        cp_sat,
        asprin,
        pcp,
        toulbar2,
        toulbar2 / pcp,
        cp_sat / first,
    ])
}

fn optima(case: &Case, count: usize) -> Result<Vec<Outcome>> {
    let search = Solver::new(&case.net).among(Feasible::new(&case.constraints))?;
    Ok(search.undominated().take(count).collect::<Result<_, _>>()?)
}

/// Completes random halves of random feasible outcomes, with most variables hidden.
fn completions(case: &Case) -> Result<String> {
    const ROWS: usize = 1000;
    let (mut feasible, rng) = (Feasible::new(&case.constraints), &mut rng(2, 0));
    let (order, mut rows) = (Vec::from_iter(case.net.variables().vars()), Vec::new());
    for _ in 0..ROWS {
        let any = |_, _: &Outcome, open: &ValueSet| open.iter().choose(rng).unwrap_or_default();
        let whole = feasible.first(&[], &order, any, &mut Budget::UNLIMITED.start())?;
        rows.push(Given::from_iter(
            whole.iter().flatten().filter(|_| rng.random_bool(0.5)),
        ));
    }
    let optimiser = Optimiser::new(&case.probable).with_constraints(&case.constraints)?;
    let (likeliest, pcp) =
        timed(|| optimiser.completions(&Given::none(), &rows, Budget::default()));
    ensure!(
        likeliest
            .iter()
            .all(|found| found.as_ref().is_ok_and(|found| found.proven))
    );
    let search = Solver::new(&case.net).among(feasible)?;
    let (best, cp) = timed(|| search.completions(&rows));
    ensure!(best.iter().all(|found| matches!(found, Ok(Some(_)))));
    let count = order.len();
    Ok(format!(
        "{ROWS} completions of {count} variables take {pcp:.0} ms in a PCP-net and {cp:.0} ms in a CP-net"
    ))
}

/// The result of some work, and the milliseconds of processor time that it took on all threads.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = cpu_time::ProcessTime::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}
