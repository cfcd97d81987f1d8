//! Pictures: a [`Picture`] is boxes and arrows, which SVG lays out itself and DOT leaves to
//! Graphviz.

mod dot;
mod model;
mod outcomes;
mod placement;
mod svg;

use std::path::Path;

use crate::limits::{MAX_DRAWN_EDGES, MAX_DRAWN_OUTCOMES, MAX_DRAWN_VARIABLES};
use crate::{Error, ErrorKind, write_atomically};

const INK: &str = "#55657a";
const MARK: &str = "#d4540a";

/// A drawing of a model, or of a net's outcomes.
#[derive(Clone, Debug)]
pub struct Picture {
    cards: Vec<Card>,
    arrows: Vec<Arrow>,
    caption: String,
    /// Whether arrows point up, so that what they lead to is on top.
    rising: bool,
}

/// A box with a title over a table.
#[derive(Clone, Debug, Default)]
struct Card {
    title: String,
    /// The table's first row names its columns, unless all of that row is empty.
    rows: Vec<Vec<String>>,
    /// Lines on what the table leaves out.
    remarks: Vec<String>,
    marked: bool,
}

#[derive(Clone, Debug)]
struct Arrow {
    from: usize,
    to: usize,
    /// Between 0 and 1.
    strength: f64,
    /// Whether it comes from importance.
    dashed: bool,
    marked: bool,
}

/// Why there is no picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DrawError {
    /// The graph is too large to lay out.
    #[error(
        "an SVG picture holds at most {MAX_DRAWN_VARIABLES} variables and {MAX_DRAWN_EDGES} edges; \
         a .dot file for Graphviz has no limit"
    )]
    TooLarge,
    /// The net has more outcomes than [`MAX_DRAWN_OUTCOMES`].
    #[error("the graph of outcomes is drawn for at most {MAX_DRAWN_OUTCOMES} outcomes")]
    TooManyOutcomes,
    /// The flips to mark are not improving flips of the net.
    #[error("the flips to mark do not improve the outcome")]
    NotImproving,
}

impl Picture {
    /// Saves it atomically, as `.svg` or `.dot`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let text = match path
            .extension()
            .map(|extension| extension.to_ascii_lowercase())
        {
            Some(extension) if extension == "svg" => self
                .svg()
                .map_err(|e| Error::at(path, ErrorKind::Limit.because(e)))?,
            Some(extension) if extension == "dot" || extension == "gv" => self.dot(),
            _ => {
                return Err(Error::at(
                    path,
                    ErrorKind::Format.because("a picture's extension must be .svg or .dot"),
                ));
            }
        };
        write_atomically(path, |out| out.write_all(text.as_bytes()))
    }
}

impl Card {
    fn colour(&self) -> &'static str {
        if self.marked { "#ffdcc2" } else { "#dfe9f5" }
    }

    fn has_heading(&self) -> bool {
        self.rows
            .first()
            .is_some_and(|row| row.iter().any(|cell| !cell.is_empty()))
    }

    /// The rows that are shown.
    fn shown(&self) -> &[Vec<String>] {
        &self.rows[usize::from(!self.has_heading()).min(self.rows.len())..]
    }
}

/// Text with the characters replaced that no picture can show, and that XML forbids.
fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

impl Arrow {
    fn colour(&self) -> &'static str {
        if self.marked { MARK } else { INK }
    }

    fn width(&self) -> f64 {
        if self.marked {
            2.8
        } else {
            0.7 + 1.5 * self.strength
        }
    }
}
