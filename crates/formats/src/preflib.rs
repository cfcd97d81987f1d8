//! PrefLib's ballots (Mattei and Walsh, 2013): `#` lines of metadata, then `count: 3,{1,4},2`.

use std::collections::BTreeMap;
use std::ops::Range;

use cpnet_core::limits::MAX_VALUES;
use rustc_hash::FxHashMap;

use crate::ErrorKind;
use crate::draft::{Draft, Extras, Kind, Role};
use crate::error::Cause;
use crate::log::{Log, Place, Stop, numbered_lines};
use crate::spelling::clean;

/// The name of the one variable.
const CHOICE: &str = "choice";

const EXPECTED: &str = "expected a ballot such as `12: 3,{1,4},2`";

pub fn read(draft: &mut Draft, text: &str, file: Place, log: &mut Log) -> Result<(), Stop> {
    let mut election = Election::default();
    for (place, line) in numbered_lines(file, text) {
        let read = match line.trim().strip_prefix('#') {
            Some(metadata) => election.metadata(metadata, place),
            None if line.trim().is_empty() => Ok(()),
            None => election.ballot(line, place),
        };
        if log.check(place, read).is_err() && log.is_full() {
            return Err(Stop);
        }
    }
    if !log.is_clean_in(file) {
        return Err(Stop);
    }
    election.check_voters(file, log)?;
    let names = election.alternatives(file, log)?;

    let prefix = draft.file_agent().map(|name| format!("{name} "));
    let prefix = prefix.unwrap_or_default();
    draft.holds(Kind::Profile, log)?;
    let words = &mut draft.vocabulary;
    words.declare_variable(CHOICE, &Vec::from_iter(names.values()), file, log);
    let subject = words.subject(CHOICE, file);
    let literals: FxHashMap<_, _> = (names.iter())
        .map(|(&number, name)| (number, words.literal(subject, name, file)))
        .collect();
    for (
        number,
        Ballot {
            count,
            marks,
            place,
        },
    ) in (1..).zip(election.ballots)
    {
        let agent = (draft.agents).mention(&format!("{prefix}ballot {number}"), place, log);
        draft.agents.declare(agent);
        if let Some(weight) = draft.agents.weight(count.into(), place, log) {
            draft.agents.weigh(agent, weight, place, log);
        }
        for (role, number) in &election.marks[marks] {
            draft.statements.push(*role, literals[number]);
        }
        let statement = draft.statements.end(subject, place, Extras::default());
        draft.state(agent, statement, place);
    }
    Ok(())
}

#[derive(Default)]
struct Election {
    names: BTreeMap<u32, String>,
    /// What the header counts, and where.
    alternatives: Option<(u64, Place)>,
    voters: Option<(u64, Place)>,
    ballots: Vec<Ballot>,
    /// The alternatives on each ballot, one ballot after another.
    marks: Vec<(Role, u32)>,
}

struct Ballot {
    count: u64,
    marks: Range<usize>,
    place: Place,
}

impl Election {
    fn metadata(&mut self, line: &str, place: Place) -> Result<(), Cause> {
        let Some((key, value)) = line.split_once(':') else {
            return Ok(());
        };
        let (key, value) = (clean(key).to_ascii_uppercase(), clean(value));
        let counted = || {
            let count = (!value.is_empty()).then(|| whole(&value)).transpose()?;
            Ok::<_, Cause>(count.map(|count| (count, place)))
        };
        if let Some(number) = key.strip_prefix("ALTERNATIVE NAME") {
            let number = whole(number)?;
            if self.names.insert(number, value.into_owned()).is_some() {
                return Err(format!("the alternative {number} is named twice").into());
            } else if self.names.len() == MAX_VALUES + 1 {
                return Err(too_many());
            }
        } else if key == "NUMBER ALTERNATIVES" {
            self.alternatives = counted()?;
            if self.alternatives > Some((MAX_VALUES as u64, place)) {
                return Err(too_many());
            }
        } else if key == "NUMBER VOTERS" {
            self.voters = counted()?;
        }
        Ok(())
    }

    fn ballot(&mut self, line: &str, place: Place) -> Result<(), Cause> {
        let (count, order) = line.split_once([':']).ok_or(EXPECTED)?;
        let (count, start, mut in_braces) = (whole(count)?, self.marks.len(), false);
        for piece in order.split([',']).filter(|_| !order.trim().is_empty()) {
            let role = if in_braces { Role::Or } else { Role::Rank };
            let mut piece = piece.trim_ascii();
            if !in_braces && let Some(rest) = piece.strip_prefix('{') {
                (piece, in_braces) = (rest, true);
            }
            if in_braces && let Some(rest) = piece.strip_suffix('}') {
                (piece, in_braces) = (rest, false);
                if role == Role::Rank && piece.trim().is_empty() {
                    continue;
                }
            }
            let number = whole(piece).map_err(|cause| format!("{cause}; {EXPECTED}"))?;
            self.marks.push((role, number));
        }
        if in_braces {
            return Err("a `{` never closes".into());
        }
        self.ballots.push(Ballot {
            count,
            marks: start..self.marks.len(),
            place,
        });
        Ok(())
    }

    /// A file that was cut short would otherwise give another winner unnoticed.
    fn check_voters(&self, file: Place, log: &mut Log) -> Result<(), Stop> {
        let found: u128 = self.ballots.iter().map(|b| u128::from(b.count)).sum();
        let (place, cause) = match self.voters {
            Some((stated, place)) if u128::from(stated) != found => (
                place,
                format!(
                    "the ballots add up to {found} voters, not {stated}; if none is missing, correct this line"
                ),
            ),
            _ if found == 0 => (file, "there are no ballots in it".to_owned()),
            _ => return Ok(()),
        };
        Err(log.problem(place, ErrorKind::Invalid.because(cause)))
    }

    /// Each alternative's name, by its number.
    fn alternatives(&mut self, file: Place, log: &mut Log) -> Result<BTreeMap<u32, String>, Stop> {
        let mut names = std::mem::take(&mut self.names);
        if let Some((count, place)) = self.alternatives {
            let numbers = names.keys().chain(self.marks.iter().map(|mark| &mark.1));
            let first = numbers.min().map_or(1, |&least| least.min(1));
            for number in (first..).take(count as usize) {
                if names.len() < count as usize {
                    names.entry(number).or_default();
                }
            }
            if names.len() as u64 != count {
                let cause = format!("{} alternatives are named, not {count}", names.len());
                return Err(log.problem(place, ErrorKind::Invalid.because(cause)));
            }
        }
        let listed = !names.is_empty();
        let mut known: rustc_hash::FxHashSet<u32> = names.keys().copied().collect();
        for ballot in &self.ballots {
            for &(_, number) in &self.marks[ballot.marks.clone()] {
                if known.contains(&number) {
                    continue;
                } else if listed {
                    let cause = format!("there is no alternative {number}");
                    log.problem(ballot.place, ErrorKind::Name.because(cause));
                } else if names.len() == MAX_VALUES {
                    return Err(log.problem(ballot.place, too_many()));
                } else {
                    known.insert(number);
                    names.insert(number, String::new());
                }
            }
        }
        log.is_clean_in(file).then(|| distinct(names)).ok_or(Stop)
    }
}

/// An alternative without a name goes by its number, and those that share one add theirs.
fn distinct(mut names: BTreeMap<u32, String>) -> BTreeMap<u32, String> {
    let mut uses = FxHashMap::<String, usize>::default();
    for (number, name) in &mut names {
        if name.is_empty() {
            *name = number.to_string();
        }
        *uses.entry(name.clone()).or_default() += 1;
    }
    for (number, name) in names.iter_mut().filter(|(_, name)| uses[*name] > 1) {
        *name += &format!(" ({number})");
    }
    names
}

#[inline]
fn whole<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    let text = text.trim_ascii();
    (text.parse()).map_err(|_| format!("expected a whole number, but found `{text}`"))
}

fn too_many() -> Cause {
    cpnet_core::Error::TooManyValues(CHOICE.to_owned()).into()
}
