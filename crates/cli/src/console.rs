//! Results go to standard output, and everything else to standard error.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::Result;
use cpnet_api::{Limits, Reading, Response, Stream, Watch};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::files::Formats;

/// How results are printed and files are taken, and whether all results so far are proven.
pub struct Console {
    /// Whether results are JSON objects.
    pub json: bool,
    pub formats: Formats,
    pub reading: Reading,
    /// Whether some answer is unknown or unproven.
    pub is_open: bool,
    /// Whether a file went to standard output, so that words about it must go elsewhere.
    pub is_piping: bool,
    stdout: BufWriter<Stdout>,
}

/// Shows on a terminal that work is going on, until it is dropped.
pub struct Waiting {
    bar: ProgressBar,
    watch: Option<Watch>,
}

impl Console {
    pub fn new(json: bool, formats: Formats) -> Self {
        Self {
            json,
            formats,
            reading: Reading::default(),
            is_open: false,
            is_piping: false,
            stdout: BufWriter::with_capacity(1 << 16, io::stdout()),
        }
    }

    /// Prints a result as text or as JSON, after its notes.
    pub fn show(&mut self, response: &impl Response) -> io::Result<()> {
        response.notes().iter().for_each(note);
        self.is_open |= !response.is_proven();
        match (self.is_piping, self.json) {
            (true, _) => Ok(()),
            (_, true) => self.object(response),
            _ => writeln!(self, "{response}"),
        }
    }

    /// Prints each result as it comes. In text, `numbered` results start with their positions.
    pub fn show_each(
        &mut self,
        mut results: Stream<impl Response + 'static>,
        waiting: &Waiting,
        numbered: bool,
    ) -> Result<()> {
        let is_watched = io::stdout().is_terminal();
        for (number, result) in (1..).zip(results.by_ref()) {
            let result = result?;
            if numbered && !self.json {
                write!(self, "{number}: ")?;
            }
            if is_watched {
                waiting
                    .bar
                    .suspend(|| self.show(&result).and_then(|()| self.flush()))?;
            } else {
                self.show(&result)?;
            }
        }
        waiting.bar.finish_and_clear();
        self.is_open |= !results.is_whole();
        results.notes().iter().for_each(note);
        Ok(())
    }

    /// Writes one JSON object on a line.
    pub fn object(&mut self, object: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut *self, object)?;
        self.stdout.write_all(b"\n")
    }
}

/// Text is made [`harmless`], unless it is a file on its way to another program.
impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_plain = |byte: &u8| matches!(byte, b' '..=b'~' | b'\n');
        if bytes.iter().all(is_plain) || self.is_piping && !io::stdout().is_terminal() {
            return self.stdout.write(bytes);
        }
        let text = String::from_utf8_lossy(bytes);
        self.stdout.write_all(harmless(&text).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}

impl Waiting {
    pub fn new(what: &'static str) -> Self {
        let bar = ProgressBar::no_length();
        if bar.is_hidden() {
            return Self { bar, watch: None };
        }
        let style = ProgressStyle::with_template("{spinner} {msg} {prefix}{elapsed}");
        bar.set_style(style.expect("the template is valid"));
        bar.set_message(what);
        bar.enable_steady_tick(Duration::from_millis(200));
        let shown = bar.clone();
        let watch = Watch::new(move |progress| {
            if let Some((done, total)) = progress.pieces {
                shown.set_prefix(format!("{done}/{total} "));
            }
            ControlFlow::Continue(())
        });
        Self {
            bar,
            watch: Some(watch),
        }
    }

    /// As [`new`](Self::new), with the progress of the work that has these limits.
    pub fn on(limits: &mut Limits, what: &'static str) -> Self {
        let waiting = Self::new(what);
        limits.watch = waiting.watch.as_ref().map(Watch::id);
        waiting
    }

    pub fn watch(&self) -> Option<&Watch> {
        self.watch.as_ref()
    }

    /// Counts one more of so many pieces of work.
    pub fn count(&self, total: usize) {
        self.bar.inc(1);
        self.bar
            .set_prefix(format!("{}/{total} ", self.bar.position()));
    }

    /// The result of the work that it stood for.
    pub fn until<T>(self, result: T) -> T {
        result
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// The text with escapes such as `\u001b` in place of what would steer a terminal: control
/// characters and overrides of direction. In JSON the escapes stand for the same text.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let steers = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(steers) {
        return text.into();
    }
    let shown = |c| match steers(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    text.chars().map(shown).collect()
}

/// Tells the user something that is not a result. A closed standard error is no reason to stop.
pub fn note(text: impl Display) {
    _ = writeln!(io::stderr(), "note: {}", harmless(&text.to_string()));
}

pub fn error(error: &anyhow::Error) {
    for line in harmless(&format!("{error:#}")).lines() {
        let label = if line.starts_with(' ') { "" } else { "error: " };
        _ = writeln!(io::stderr(), "{label}{line}");
    }
}
