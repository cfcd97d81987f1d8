//! The options for reading, which every command shares.

use std::path::PathBuf;

use cpnet_formats::{Reading, Source};
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result};

/// How to read files. Its [`reading`](Self::reading) goes with each [`Source`].
///
/// ```
/// use cpnet_api::{Lists, Model, ReadRequest, Source};
///
/// let mut request = ReadRequest::default();
/// request.lists = Some(Lists::Ticks);
/// let form = Source::new("form.csv", "Name,Day\nana,Mon;Tue\nben,Tue;Wed\n".as_bytes());
/// let model = Model::read([form.with_reading(&request.reading()?)])?;
/// assert_eq!(model.vote(&Default::default())?.outcome().unwrap().to_string(), "Day=Tue");
/// # Ok::<(), cpnet_api::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "clap",
    derive(clap::Args),
    command(next_help_heading = "Reading tables")
)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadRequest {
    /// Declare the variables and values, in a table with `variable` and `values`
    #[cfg_attr(
        feature = "clap",
        arg(id = "declared", long = "issues", global = true, value_name = "FILE")
    )]
    pub issues: Option<PathBuf>,
    /// Read the column headed HEADER as if it were headed NAME; may be repeated
    #[cfg_attr(feature = "clap", arg(long, global = true, value_name = "NAME=HEADER"))]
    pub column: Vec<String>,
    /// Pass a column over; may be repeated
    #[cfg_attr(feature = "clap", arg(long, global = true, value_name = "HEADER"))]
    pub ignore: Vec<String>,
    /// What the numbers in a form's grid are, where the header does not say "rank"
    #[cfg_attr(feature = "clap", arg(long, global = true, value_enum))]
    pub numbers: Option<Numbers>,
    /// What a form's lists such as `coast;city` are, where the header does not say "rank"
    #[cfg_attr(feature = "clap", arg(long, global = true, value_enum))]
    pub lists: Option<Lists>,
    /// The encoding of text that is not UTF-8, such as windows-1252 (default: a guess)
    #[cfg_attr(feature = "clap", arg(long, global = true, value_name = "LABEL"))]
    pub encoding: Option<String>,
}

/// What the numbers in a form's grid are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Numbers {
    /// The lowest is best
    Ranks,
    /// The highest is best
    Scores,
}

/// What a form's lists are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Lists {
    /// The first is best
    Rankings,
    /// They are equal, and beat the rest
    Ticks,
}

impl ReadRequest {
    /// Checks the options, and reads the file of issues.
    pub fn reading(&self) -> Result<Reading> {
        self.reading_with(self.issues.as_ref().map(Source::file))
    }

    /// As [`reading`](Self::reading), with the issues from any source.
    pub fn reading_with(&self, issues: Option<Source>) -> Result<Reading> {
        let usage = |option| move |cause| Error::new(ErrorKind::Usage, cause).within(option);
        let mut reading = Reading::default();
        if let Some(label) = &self.encoding {
            reading = reading
                .with_encoding(label)
                .map_err(usage("in --encoding"))?;
        }
        if let Some(issues) = issues {
            let issues = cpnet_formats::read_from([issues.with_reading(&reading)])?;
            reading = reading.with_issues(issues);
        }
        for renaming in &self.column {
            reading = reading
                .with_column(renaming)
                .map_err(usage("in --column"))?;
        }
        let numbers = self.numbers.map(|numbers| match numbers {
            Numbers::Ranks => cpnet_formats::Numbers::Ranks,
            Numbers::Scores => cpnet_formats::Numbers::Scores,
        });
        let lists = self.lists.map(|lists| match lists {
            Lists::Rankings => cpnet_formats::Lists::Rankings,
            Lists::Ticks => cpnet_formats::Lists::Ticks,
        });
        let reading =
            (self.ignore.iter()).fold(reading, |reading, header| reading.ignoring(header));
        Ok(reading.with_numbers(numbers).with_lists(lists))
    }
}
