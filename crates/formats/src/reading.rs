//! What the user says about files that they cannot say themselves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use encoding_rs::Encoding;

use crate::spelling::fold;
use crate::{Document, Error, ErrorKind};

/// The options for reading a [`Source`](crate::Source).
///
/// ```
/// use cpnet_formats::{Numbers, Reading, Source, read_from};
///
/// let form = "Who?,Venue [coast],Venue [city]\nana,5,2\nben,3,4\n";
/// let reading = Reading::default().with_column("agent=Who?")?.with_numbers(Numbers::Scores);
/// let document = read_from([Source::new("form.csv", form.as_bytes()).with_reading(&reading)])?;
/// assert_eq!(document.model.kind(), "profile");
/// # Ok::<(), cpnet_formats::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub(crate) issues: Option<Arc<Document>>,
    pub(crate) numbers: Option<Numbers>,
    pub(crate) lists: Option<Lists>,
    pub(crate) encoding: Option<&'static Encoding>,
    pub(crate) keeps_doubts: bool,
    headings: Vec<Arc<Heading>>,
}

/// What the numbers in a form's grid are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// The lowest is best.
    Ranks,
    /// The highest is best.
    Scores,
}

/// What a form's lists are, such as `coast;city`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lists {
    /// The first is best.
    Rankings,
    /// They are equal, and beat the rest.
    Ticks,
}

/// What is to become of the column with some header.
#[derive(Debug)]
struct Heading {
    /// As the user gave it.
    text: String,
    /// Folded headers with their new names, which are empty to pass them over. Either side of
    /// `NAME=HEADER` may hold `=`, so there is one for each.
    meanings: Vec<(String, String)>,
    was_found: AtomicBool,
}

impl Reading {
    /// Declares the variables and their values as this model does. A form's other columns are
    /// passed over, and in other files any other variable is an error.
    pub fn with_issues(mut self, issues: Document) -> Self {
        self.issues = Some(issues.into());
        self
    }

    /// Given `NAME=HEADER`, reads the column headed HEADER as if it were headed NAME.
    pub fn with_column(self, renaming: &str) -> Result<Self, Error> {
        let cuts = renaming.match_indices('=').map(|(at, _)| {
            let (name, header) = (renaming[..at].trim(), fold(&renaming[at + 1..]));
            (header.into_owned(), name.to_owned())
        });
        let meanings: Vec<_> = cuts
            .filter(|(header, name)| !header.is_empty() && !name.is_empty())
            .collect();
        if meanings.is_empty() {
            let cause =
                format!("expected NAME=HEADER, as in `agent=Member`, but found `{renaming}`");
            return Err(Error::new(cause.into()));
        }
        Ok(self.with_heading(renaming, meanings))
    }

    /// Passes over the column with this header.
    pub fn ignoring(self, header: &str) -> Self {
        self.with_heading(header, vec![(fold(header).into_owned(), String::new())])
    }

    /// Says what the numbers of a grid are, where its header does not.
    pub fn with_numbers(mut self, numbers: impl Into<Option<Numbers>>) -> Self {
        self.numbers = numbers.into();
        self
    }

    /// Says what lists are, where their header does not.
    pub fn with_lists(mut self, lists: impl Into<Option<Lists>>) -> Self {
        self.lists = lists.into();
        self
    }

    /// Takes this encoding in place of a guess, by one of its labels in the Encoding Standard.
    pub fn with_encoding(mut self, label: &str) -> Result<Self, Error> {
        let unknown = || {
            Error::new(ErrorKind::Format.because(format!(
                "there is no encoding `{label}`; expected a label such as windows-1252, shift_jis or utf-16le"
            )))
        };
        let found = Encoding::for_label_no_replacement(label.as_bytes());
        self.encoding = Some(found.ok_or_else(unknown)?);
        Ok(self)
    }

    /// The renamed and ignored headers that no table has had so far, which may be misspelt.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        let unused = (self.headings.iter()).filter(|heading| !heading.was_found.load(Relaxed));
        unused.map(|heading| heading.text.as_str())
    }

    fn with_heading(mut self, text: &str, meanings: Vec<(String, String)>) -> Self {
        self.headings.push(Arc::new(Heading {
            text: text.to_owned(),
            meanings,
            was_found: false.into(),
        }));
        self
    }

    /// The name of the column with this header, or `None` if it is ignored. What is said of a
    /// question holds for each `question [item]` of its grid.
    pub(crate) fn name_of(&self, header: &str) -> Option<String> {
        let question = grid_parts(header).map(|(question, _)| question);
        let said = [Some(header), question]
            .into_iter()
            .flatten()
            .find_map(|start| {
                let folded = fold(start);
                self.headings.iter().find_map(|heading| {
                    let (_, name) = heading.meanings.iter().find(|own| own.0 == folded)?;
                    heading.was_found.store(true, Relaxed);
                    Some((name, &header[start.len()..]))
                })
            });
        match said {
            None => Some(header.to_owned()),
            Some((name, rest)) => (!name.is_empty()).then(|| format!("{name}{rest}")),
        }
    }
}

/// The question and the item of `question [item]`.
pub(crate) fn grid_parts(header: &str) -> Option<(&str, &str)> {
    let inside = header.strip_suffix(']')?;
    let mut depth = 1;
    let open = inside.rfind(|c| {
        depth += i32::from(c == ']') - i32::from(c == '[');
        depth == 0
    })?;
    Some((inside[..open].trim_end(), inside[open + 1..].trim()))
}
