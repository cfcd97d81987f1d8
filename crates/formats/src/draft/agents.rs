//! The agents that files name, and their weights.

use cpnet_core::Fraction;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Owner;
use super::names::{Name, Spellings, group};
use crate::ErrorKind;
use crate::log::{Log, Place};

/// A distinct weight, by its position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Weight(u32);

/// The spellings of agents' names. Each is a [`Owner`] until they are [`settle`](Self::settle)d.
#[derive(Default)]
pub struct AgentNames {
    spellings: Spellings,
    /// For each spelling, its first weight with the line.
    weighed: Vec<Option<(Weight, u32)>>,
    weights: IndexSet<Fraction, FxBuildHasher>,
    /// The first spelling of the file that is being read.
    file_start: (u32, u32),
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
        let (names, agent_of) = group(&spellings, log);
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
        let named = names.into_iter().zip(weighed).map(|(name, weighed)| Named {
            name,
            weight: weighed.map(|(weight, _)| &self.weights[weight.0 as usize]),
        });
        (named.collect(), agent_of.into_vec())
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
