//! Markers of a missing answer, which state nothing unless they are declared or ranked.

use rustc_hash::FxHashSet;

use super::statements::Role;
use super::{Draft, Kind, Literal};
use crate::ErrorKind;
use crate::log::Log;
use crate::spelling::fold;

const MARKERS: [&str; 17] = [
    "na",
    "n/a",
    "nan",
    "undervote",
    "overvote",
    "skipped",
    "abstain",
    "no opinion",
    "no preference",
    "don't care",
    "don't know",
    "don't mind",
    "any",
    "-",
    "–",
    "—",
    "?",
];

pub fn is_missing(text: &str) -> bool {
    let is = |text: &str| {
        MARKERS
            .iter()
            .any(|marker| marker.eq_ignore_ascii_case(text))
    };
    is(text) || text.contains('’') && is(&text.replace('’', "'"))
}

impl Draft {
    /// Withholds the markers from their variables' values, so that their statements mean nothing.
    pub(super) fn withhold_markers(&mut self) {
        let words = &self.vocabulary;
        let markers: FxHashSet<Literal> = words.spelled(is_missing).collect();
        if markers.is_empty() || self.kind == Kind::PcpNet {
            return;
        }
        let name = |&literal: &Literal| {
            let (subject, text) = words.literal_text(literal);
            (fold(words.subject_text(subject)), fold(text))
        };
        let declared = markers
            .iter()
            .filter(|&&it| words.mention(it).declared.is_some() || words.mention(it).usage.listed);
        let mut values: FxHashSet<_> = declared.map(name).collect();
        for entry in &self.statements.entries {
            let (roles, literals) = (
                &self.statements.roles[entry.range()],
                &self.statements.literals[entry.range()],
            );
            let start = roles
                .iter()
                .position(|role| matches!(role, Role::Rank | Role::Not));
            if let ranked @ [_, _, ..] = &literals[start.unwrap_or(roles.len())..] {
                values.extend(ranked.iter().filter(|it| markers.contains(it)).map(name));
            }
        }
        let withheld = markers.iter().filter(|it| !values.contains(&name(it)));
        self.vocabulary.withheld = withheld.copied().collect();
    }

    /// Says what the markers were taken for. An agent that has only these is silent.
    pub(super) fn report_markers(&mut self, log: &mut Log) {
        const REMEDY: &str = "if it is an option, declare the values";
        let words = &self.vocabulary;
        if words.withheld.is_empty() {
            return;
        }
        let mut is_void = vec![false; self.statements.entries.len()];
        for (entry, is_void) in self.statements.entries.iter().zip(&mut is_void) {
            for at in entry
                .range()
                .filter(|&at| words.withheld.contains(&self.statements.literals[at]))
            {
                let literal = self.statements.literals[at];
                let text = words.literal_text(literal).1;
                *is_void = true;
                if self.statements.roles[at] == Role::Rank {
                    log.note_once(
                        words.mention(literal).place,
                        format!("`{text}` is read as no answer; {REMEDY}"),
                    );
                } else {
                    let cause =
                        format!("`{text}` looks like no value at all; leave it out, or {REMEDY}");
                    log.problem(entry.place, ErrorKind::Doubt.because(cause));
                }
            }
        }
        if self.kind == Kind::Profile {
            let void = self.uses.iter().filter(|used| is_void[used.id.0 as usize]);
            void.for_each(|used| self.agents.excuse(used.owner));
        }
    }
}
