//! The agents that files name, and their weights.

use cpnet_core::Fraction;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Owner;
use super::names::{Name, Spellings, Usage, group};
use super::slips::report_encodings;
use crate::log::{Log, Place};
use crate::spelling::slips;
use crate::{ErrorKind, Few, syntax};

/// Agents' names are searched for slips only in a table that somebody could have typed.
pub const MOST_TYPED_AGENTS: usize = 2000;

/// A distinct weight, by its position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Weight(u32);

/// The spellings of agents' names. Each is a [`Owner`] until they are [`settle`](Self::settle)d.
#[derive(Clone, Default)]
pub struct AgentNames {
    spellings: Spellings,
    /// For each spelling, its first weight with the line.
    weighed: Vec<Option<(Weight, u32)>>,
    weights: IndexSet<Fraction, FxBuildHasher>,
    /// The first spelling of the file that is being read.
    file_start: (u32, u32),
    /// Whether the first typed weight is a percentage, and its place.
    first_weight: Option<(bool, Place)>,
    /// Agents, by their settled positions, that are taken for others.
    pub(super) merged: Vec<(u32, u32)>,
}

pub struct Named<'a> {
    pub name: Name<'a>,
    pub weight: Option<&'a Fraction>,
}

impl AgentNames {
    #[inline]
    pub fn mention(&mut self, spelling: &str, place: Place, log: &mut Log) -> Owner {
        if self.file_start.0 != place.file {
            self.file_start = (place.file, self.weighed.len() as u32);
        }
        let agent = self.spellings.mention(spelling, place);
        if agent as usize == self.weighed.len() {
            self.weighed.push(None);
        } else if agent < self.file_start.1 {
            in_two_files(spelling, place, self.spellings.get(agent).place, log);
        }
        Owner(agent)
    }

    /// Makes this spelling an agent of its own, whatever it states.
    pub fn declare(&mut self, agent: Owner) {
        self.spellings.get(agent.0).declared = Some(0);
    }

    /// Lets the agent state nothing, having answered with a marker.
    pub fn excuse(&mut self, agent: Owner) {
        self.spellings.get(agent.0).usage.add(Usage::by(agent.0));
    }

    pub(super) fn has_look_alikes(&self) -> bool {
        let names = (0..self.spellings.len() as u32).map(|at| self.spellings.text(at));
        self.spellings.len() <= MOST_TYPED_AGENTS && !slips(&Vec::from_iter(names)).is_empty()
    }

    /// A weight in a cell. Either all are percentages or none is.
    pub fn typed_weight(
        &mut self,
        text: &str,
        decimal_commas: bool,
        place: Place,
        log: &mut Log,
    ) -> Option<Weight> {
        let number = log
            .check(place, syntax::weight(text, decimal_commas))
            .ok()?;
        let is_percentage = text.ends_with(['%', '％']);
        let first = *self.first_weight.get_or_insert((is_percentage, place));
        if first.0 != is_percentage {
            let other = log.refer(place, first.1);
            let cause = format!("of this weight and the one on {other}, only one is a percentage");
            log.problem(place, ErrorKind::Doubt.because(cause));
        }
        self.weight(number, place, log)
    }

    pub fn weight(&mut self, weight: Fraction, place: Place, log: &mut Log) -> Option<Weight> {
        if weight < Fraction::ZERO {
            log.problem(
                place,
                ErrorKind::Invalid.because(format!("the weight {weight} is negative")),
            );
            return None;
        }
        Some(Weight(self.weights.insert_full(weight).0 as u32))
    }

    #[inline]
    pub fn weigh(&mut self, agent: Owner, weight: Weight, place: Place, log: &mut Log) {
        let first = *self.weighed[agent.0 as usize].get_or_insert((weight, place.line));
        if first.0 != weight {
            self.two_weights(self.spellings.text(agent.0), first, weight, place, log);
        }
    }

    /// The agents, and which of them each spelling is.
    pub fn settle(&self, log: &mut Log) -> (Vec<Named<'_>>, Vec<u32>) {
        let spellings = self.spellings.all();
        let (mut names, mut agent_of) = group(&spellings, log);
        report_encodings(&names, log);
        let mut weighed = vec![None; names.len()];
        for ((&Name { text, mention }, &agent), stated) in
            spellings.iter().zip(&agent_of).zip(&self.weighed)
        {
            let first_place = names[agent as usize].mention.place;
            if first_place.file != mention.place.file {
                in_two_files(text, mention.place, first_place, log);
            } else if let &Some((weight, line)) = stated {
                let first = *weighed[agent as usize].get_or_insert((weight, line));
                if first.0 != weight {
                    self.two_weights(text, first, weight, mention.place.on(line), log);
                }
            }
        }
        if let Some((true, first)) = self.first_weight.filter(|_| log.is_clean()) {
            for (Name { text, mention }, _) in
                names.iter().zip(&weighed).filter(|it| it.1.is_none())
            {
                let other = log.refer(mention.place, first);
                let cause = format!(
                    "`{text}` has no weight, which among percentages ({other}) would count as 100%; give it one"
                );
                log.problem(mention.place, ErrorKind::Doubt.because(cause));
            }
        }
        self.merge(&mut names, &mut weighed, &mut agent_of);
        let named = names.into_iter().zip(weighed).map(|(name, weighed)| Named {
            name,
            weight: weighed.map(|(weight, _)| &self.weights[weight.0 as usize]),
        });
        (named.collect(), agent_of.into_vec())
    }

    /// Takes each merged agent's lines and weight to its namesake, and removes it.
    fn merge<W: Copy>(
        &self,
        names: &mut Few<Name>,
        weighed: &mut Vec<Option<W>>,
        agent_of: &mut [u32],
    ) {
        if self.merged.is_empty() {
            return;
        }
        let mut meant: Vec<usize> = (0..names.len()).collect();
        for &(rare, common) in &self.merged {
            let (rare, common) = (meant[rare as usize], meant[common as usize]);
            weighed[common] = weighed[common].or(weighed[rare]);
            (meant.iter_mut().filter(|own| **own == rare)).for_each(|own| *own = common);
        }
        let kept: Vec<usize> = (0..names.len()).filter(|&at| meant[at] == at).collect();
        for agent in agent_of {
            *agent = kept.partition_point(|&at| at < meant[*agent as usize]) as u32;
        }
        *names = kept.iter().map(|&at| names[at]).collect();
        *weighed = kept.iter().map(|&at| weighed[at]).collect();
    }

    fn two_weights(
        &self,
        name: &str,
        first: (Weight, u32),
        second: Weight,
        place: Place,
        log: &mut Log,
    ) {
        let [here, there] = [second, first.0].map(|weight| &self.weights[weight.0 as usize]);
        log.problem(
            place,
            ErrorKind::Invalid.because(format!(
                "`{name}` has the weight {here} here and {there} on line {}",
                first.1
            )),
        );
    }
}

fn in_two_files(name: &str, place: Place, first: Place, log: &mut Log) {
    let first = log.refer(place, first);
    log.problem(
        place.on(0),
        ErrorKind::Name.because(format!(
            "the agent `{name}` is also in {}",
            first.trim_end_matches(":0")
        )),
    );
}
