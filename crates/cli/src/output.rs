//! Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::time::Duration;

use cpnet_core::{Outcome, Variables};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::{Serialize, Serializer};

/// How a command ends when nothing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done,
    /// Some answer is unknown or unproven.
    Open,
}

impl Status {
    pub fn open_if(open: bool) -> Self {
        if open { Self::Open } else { Self::Done }
    }
}

/// Buffered standard output. Text is written to it with `writeln!`.
pub struct Output {
    /// Whether results are JSON objects.
    pub json: bool,
    stdout: BufWriter<Stdout>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            stdout: BufWriter::with_capacity(1 << 16, io::stdout()),
        }
    }

    /// Writes one JSON object on a line.
    pub fn object(&mut self, object: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.stdout, object)?;
        self.stdout.write_all(b"\n")
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdout.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

/// An outcome in JSON: an object from variable to value.
#[derive(Clone, Copy)]
pub struct Named<'a>(pub &'a Variables, pub &'a Outcome);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(variables, outcome) = *self;
        let names = |(var, value)| (variables.name(var), variables.value_name(var, value));
        serializer.collect_map(outcome.iter().map(names))
    }
}

/// Tells the user something that is not a result. A closed standard error is no reason to stop.
pub fn note(text: impl Display) {
    _ = writeln!(io::stderr(), "note: {text}");
}

pub fn error(error: &anyhow::Error) {
    let text = format!("{error:#}");
    for line in text.lines() {
        let label = if line.starts_with(' ') { "" } else { "error: " };
        _ = writeln!(io::stderr(), "{label}{line}");
    }
}

/// A bar over this many pieces of work. It shows only on a terminal, and clears when dropped.
pub fn progress(count: usize, what: &'static str) -> ProgressBar {
    ticking(
        ProgressBar::new(count as u64),
        "{msg} {wide_bar} {pos}/{len} {elapsed}",
        what,
    )
}

/// Like [`progress`], for one piece of work of unknown length.
pub fn spinner(what: &'static str) -> ProgressBar {
    ticking(
        ProgressBar::new_spinner(),
        "{spinner} {msg} {elapsed}",
        what,
    )
}

fn ticking(bar: ProgressBar, template: &str, what: &'static str) -> ProgressBar {
    if bar.is_hidden() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = bar
        .with_style(style)
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// `1 agent`, `2 agents`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
