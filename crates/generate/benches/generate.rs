//! Times the generators, and GenCPnet beside them when it is given.

use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use clap::Parser;
use cpnet_core::rng;
use cpnet_generate::{Generator, Shape, Spec};

#[derive(Parser)]
struct Options {
    /// The `gencpnet` program, to time beside the uniform nets that it can draw
    #[arg(long)]
    gencpnet: Option<PathBuf>,
    /// Leave out the largest sizes
    #[arg(long)]
    quick: bool,
    #[arg(long, hide = true)]
    bench: bool,
}

const CASES: [(Shape, usize, usize, usize); 12] = [
    (Shape::Uniform, 10, 2, 2),
    (Shape::Uniform, 20, 3, 3),
    (Shape::Uniform, 63, 5, 2),
    (Shape::Uniform, 200, 5, 2),
    (Shape::Uniform, 1_000, 5, 2),
    (Shape::Uniform, 5_000, 5, 2),
    (Shape::Polytree, 10_000, 3, 2),
    (Shape::Polytree, 100_000, 3, 2),
    (Shape::Paper, 100_000, 3, 2),
    (Shape::Exact, 100_000, 3, 2),
    (Shape::Window(6), 100_000, 3, 2),
    (Shape::Edges(200_000), 100_000, 5, 2),
];

/// Milliseconds for the first net, set-up included, and for each further one.
type Times = [f64; 2];

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    println!(
        "| Shape | Variables | Parents | Values | First, ms | Further, ms | GenCPnet first | GenCPnet further |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (shape, variables, max_parents, values) in CASES {
        if options.quick && variables > 200 {
            continue;
        }
        let spec = Spec {
            variables,
            max_parents,
            values,
            shape,
        };
        let further = (100_000 / variables as u64).clamp(3, 1_000);
        let [first, each] = ours(spec, further)?;
        let peer = options
            .gencpnet
            .as_ref()
            .filter(|_| shape == Shape::Uniform && variables <= 63);
        let peer = match peer
            .map(|program| gencpnet(program, spec, further))
            .transpose()?
        {
            Some([first, each]) => format!("{first:.1} | {each:.3}"),
            None => " | ".to_owned(),
        };
        println!(
            "| {shape:?} | {variables} | {max_parents} | {values} | {first:.3} | {each:.3} | {peer} |"
        );
    }
    Ok(())
}

fn ours(spec: Spec, further: u64) -> Result<Times, Box<dyn Error>> {
    let start = Instant::now();
    let generator = Generator::new(spec)?;
    black_box(generator.net(&mut rng(0, 0))?);
    let first = milliseconds(start);
    for trial in 1..=further {
        black_box(generator.net(&mut rng(0, trial))?);
    }
    Ok([first, (milliseconds(start) - first) / further as f64])
}

fn gencpnet(program: &Path, spec: Spec, further: u64) -> Result<Times, Box<dyn Error>> {
    let run = |nets: u64| -> Result<f64, Box<dyn Error>> {
        let folder = tempfile::tempdir()?;
        let sizes = format!(
            "-n {} -c {} -d {} -g {nets}",
            spec.variables, spec.max_parents, spec.values
        );
        let start = Instant::now();
        let output = Command::new(program)
            .args(sizes.split(' '))
            .arg(folder.path())
            .output()?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        Ok(milliseconds(start))
    };
    let first = run(1)?;
    Ok([first, (run(1 + further)? - first) / further as f64])
}

fn milliseconds(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}
