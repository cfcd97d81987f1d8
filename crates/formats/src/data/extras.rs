//! The columns of training data that are about a row, not in it: `count`, `set` and `chosen`.

use cpnet_core::{ChoiceSet, Outcome, Variables};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Agents;
use crate::ErrorKind;
use crate::log::{Log, Place, Stop};
use crate::sheet::{Line, Sheet};
use crate::spelling::fold;

/// The largest count of one row.
const MAX_COUNT: usize = 1_000_000_000;

/// What a table says beside its outcomes.
#[derive(Default)]
pub struct Rows {
    pub paired: bool,
    pub agents: Option<Agents>,
    /// One for each row, if there is a `count` column and no sets.
    pub counts: Vec<usize>,
    /// One for each row, if the rows make choice sets.
    pub offers: Vec<Offer>,
}

/// The columns of training data that hold no variable.
#[derive(Default)]
pub struct Extras {
    pub count: Option<usize>,
    /// `set` and `chosen`.
    offer: Option<(usize, usize)>,
}

impl Extras {
    /// A declared variable keeps its column, whatever it is called.
    pub fn find(
        sheet: &Sheet,
        declared: Option<&Variables>,
        paired: bool,
        log: &mut Log,
    ) -> Result<Self, Stop> {
        let mut column = |name: &str| {
            let is_declared =
                declared.is_some_and(|all| all.vars().any(|var| fold(all.name(var)) == name));
            let mut found = (0..sheet.header.len())
                .filter(|&at| fold(&sheet.header[at]) == name && (paired || !is_declared));
            match (found.next(), found.next()) {
                (_, Some(again)) => Err(log.problem(
                    sheet.place.in_column(Some(again)),
                    format!("there are two columns `{name}`"),
                )),
                (first, None) => Ok(first),
            }
        };
        let (count, weight, set, chosen) = (
            column("count")?,
            column("weight")?,
            column("set")?,
            column("chosen")?,
        );
        let (at, cause) = match (weight, set, chosen) {
            (Some(_), ..) if paired => (
                weight,
                "the column `weight` would be ignored; if it says how often each pair was seen, use `--column count=weight`, and otherwise `--ignore weight`",
            ),
            (Some(_), ..) => (
                weight,
                "the column `weight` could be a count or a variable; use `--column count=weight` for a count, or declare the variable with `--variables`",
            ),
            (_, None, Some(_)) if !paired => (
                chosen,
                "choice sets need a column `set` beside `chosen`; name it with `--column set=HEADER`, or declare `chosen` as a variable with `--variables`",
            ),
            _ => {
                return Ok(Self {
                    count,
                    offer: set.zip(chosen).filter(|_| !paired),
                });
            }
        };
        Err(log.problem(sheet.place.in_column(at), ErrorKind::Doubt.because(cause)))
    }

    /// Whether a column, by its folded header, is one of these.
    pub fn has(&self, header: &str) -> bool {
        (self.count.is_some() && header == "count")
            || (self.offer.is_some() && ["set", "chosen"].contains(&header))
    }

    pub fn read(&self, line: &Line, rows: &mut Rows, log: &mut Log) -> Result<(), Stop> {
        let at = |column| line.place.in_column(Some(column));
        let counted = self
            .count
            .filter(|_| self.offer.is_none() || !line.cell(self.count).is_empty());
        let count = counted
            .map(|column| log.check(at(column), parse_count(line.cell(Some(column)))))
            .transpose()?;
        let Some((set, chosen)) = self.offer else {
            rows.counts.extend(count);
            return Ok(());
        };
        let set = match (line.cell(Some(set)), rows.offers.last()) {
            ("", Some(above)) => above.set.clone(),
            ("", None) => return Err(log.problem(at(set), "the first row must name its set")),
            (name, _) => fold(name).into_owned(),
        };
        let chosen = log.check(at(chosen), parse_chosen(line.cell(Some(chosen))))?;
        rows.offers.push(Offer {
            set,
            chosen,
            count,
            place: line.place,
        });
        Ok(())
    }
}

/// What a row says of the alternative that it holds.
pub struct Offer {
    set: String,
    chosen: bool,
    count: Option<usize>,
    place: Place,
}

fn parse_count(cell: &str) -> Result<usize, String> {
    // Programs that export tables often write whole numbers with decimals.
    let digits = cell.strip_suffix(".0").unwrap_or(cell);
    let count = digits.parse().ok().filter(|&count| count <= MAX_COUNT);
    count.ok_or_else(|| {
        format!("a count must be a whole number from 0 to {MAX_COUNT}, not `{cell}`")
    })
}

fn parse_chosen(cell: &str) -> Result<bool, String> {
    match &*fold(cell) {
        "1" | "1.0" | "true" | "yes" | "x" => Ok(true),
        "0" | "0.0" | "false" | "no" | "" => Ok(false),
        _ => Err(format!(
            "`chosen` must be 1, true, yes or x; or 0, false, no or empty; not `{cell}`"
        )),
    }
}

/// The sets in order of appearance, with their counts. Each agent numbers its own sets, and
/// `agents` is changed to say whose each set is.
pub fn gather(
    offers: &[Offer],
    outcomes: Vec<Outcome>,
    mut agents: Option<&mut Agents>,
    log: &mut Log,
) -> (Vec<ChoiceSet>, Vec<usize>) {
    let mut sets = IndexMap::<_, (ChoiceSet, Option<usize>), FxBuildHasher>::default();
    for (row, (offer, outcome)) in offers.iter().zip(outcomes).enumerate() {
        let agent = agents.as_ref().map(|agents| agents.of_row[row]);
        let (set, count) = sets.entry((agent, &offer.set)).or_default();
        if offer.chosen {
            &mut set.chosen
        } else {
            &mut set.rejected
        }
        .push(outcome);
        if let Some((own, other)) = offer.count.zip(*count).filter(|(own, other)| own != other) {
            let cause = format!(
                "the set `{}` has the counts {other} and {own}; give each way of choosing a set of its own",
                offer.set
            );
            log.problem(offer.place, ErrorKind::Contradiction.because(cause));
        }
        *count = count.or(offer.count);
    }
    if let Some(agents) = &mut agents {
        agents.of_row = sets.keys().filter_map(|key| key.0).collect();
    }
    sets.into_values()
        .map(|(set, count)| (set, count.unwrap_or(1)))
        .unzip()
}
