//! The rule [`Majority`](Rule::Majority): issues that depend on each other form a block, and each
//! block in turn goes to the combination that wins head to head.

mod block;
mod candidates;
mod electorate;
mod ground;
mod pairs;
mod panel;
mod room;
mod schulze;
mod standing;
mod support;

use cpnet_core::rand::RngExt;
use cpnet_core::{Assignment, Fraction, Meter, Order, Outcome, Value, ValueSet, Var, rng, sweep};

pub use self::block::{BeatenBy, Block, Contender, HeadToHead, Tie, TieBreak};
pub(crate) use self::electorate::Electorate;
use self::room::Room;
use self::standing::{Standing, total_margin};
use self::support::Counter;
use crate::agenda::Agenda;
use crate::{Decision, Election, Rule};

/// The most combinations of a block for which every pair is compared.
pub const MAX_COMBINATIONS: usize = 4096;

/// The most feasible combinations of a larger block for which every pair is compared.
pub const MAX_FEASIBLE: usize = 256;

/// What happens to the options that [`Rule::Majority`] leaves level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ties {
    /// The first wins, along [`Election::order`] with values in declared order.
    #[default]
    Order,
    /// One is drawn, with this seed.
    Lot(u64),
}

/// The count of one block, where its parents have certain values.
struct Count {
    context: Vec<Value>,
    /// The options that are left level, in the order of the tie rule, as values for the issues.
    level: Vec<Vec<Value>>,
    chosen: usize,
    block: Block,
    proven: bool,
}

/// Counts blocks as they are asked for, and each only once in a context.
struct Counts<'a> {
    election: &'a Election<'a>,
    agenda: &'a Agenda,
    /// Some feasible outcome.
    witness: Outcome,
    meter: Meter,
    known: Vec<Vec<Count>>,
}

impl Election<'_> {
    pub(crate) fn majority(&self, witness: Outcome) -> Decision {
        let (agenda, mut winner) = (self.block_agenda(), witness.clone());
        let mut counts = Counts {
            election: self,
            agenda,
            witness,
            meter: self.budget.start(),
            known: agenda.blocks().map(|_| Vec::new()).collect(),
        };
        let open = || (agenda.blocks().enumerate()).filter(|(_, issues)| self.is_open(issues[0]));
        let mut tied = false;
        for (block, issues) in open() {
            let count = counts.of(block, &winner);
            tied |= count.level.len() > 1;
            for (&var, &value) in issues.iter().zip(&count.level[count.chosen]) {
                winner[var] = value;
            }
        }
        let rivals = tied.then(|| counts.rivals(&winner));

        let first = |block: usize| counts.known[block].swap_remove(0);
        let counts: Vec<Count> = open().map(|(block, _)| block).map(first).collect();
        let proven = counts.iter().all(|count| count.proven);
        let blocks: Vec<Block> = counts.into_iter().map(|count| count.block).collect();
        Decision {
            proven,
            beaten_by: self.beaten_by(&winner, &blocks),
            blocks,
            ..Decision::new(
                Rule::Majority,
                [winner].into_iter().chain(rivals.unwrap_or_default()),
            )
        }
    }

    /// The change of one block that the most weight prefers, if that is more than half.
    fn beaten_by(&self, winner: &Outcome, blocks: &[Block]) -> Option<BeatenBy> {
        let contests = blocks.iter().flat_map(|block| &block.rivals);
        let strongest = contests.rev().max_by_key(|contest| &contest.for_second)?;
        let share = &strongest.for_second / self.profile.total_weight();
        (share > Fraction::new(1, 2)).then(|| {
            let mut outcome = winner.clone();
            (strongest.second.values().iter()).for_each(|&(var, value)| outcome[var] = value);
            BeatenBy::new(self.named(Rule::Majority, &outcome), share)
        })
    }

    fn count_block(
        &self,
        issues: &[Var],
        outcome: &Outcome,
        room: Option<&Room>,
        meter: &mut Meter,
    ) -> Standing {
        let feasible = room.and_then(|room| room.list(MAX_COMBINATIONS));
        if let [var] = issues {
            return self.count_issue(
                *var,
                outcome,
                room.map(|room| feasible.unwrap_or_else(|| vec![room.any()])),
            );
        }
        let electorate = Electorate::new(self, issues, outcome);
        let combinations = electorate.variables.outcome_count();
        let is_small = combinations.is_some_and(|count| count <= self.most_combinations as u64);
        if !is_small || (room.is_some() && feasible.is_none()) {
            return candidates::count(&electorate, room, feasible, meter);
        }
        pairs::count(&electorate, feasible.as_deref(), meter).unwrap_or_else(|_| Standing {
            proven: false,
            ..candidates::count(&electorate, room, feasible, meter)
        })
    }

    /// A lone issue needs no search: an agent prefers what its completed row prefers.
    fn count_issue(&self, var: Var, outcome: &Outcome, feasible: Option<Vec<Outcome>>) -> Standing {
        let size = self.variables().size(var);
        let (orders, weights): (Vec<Order>, Vec<Fraction>) =
            (self.orders(var, outcome).into_iter())
                .map(|(order, weight)| (order.with_unmentioned_last(size), weight))
                .unzip();
        let mut counter = Counter::new(size, &weights);
        counter.add(&orders);
        let options = feasible.unwrap_or_else(|| {
            (0..size)
                .map(|value| Outcome::from_indices([value]))
                .collect()
        });
        let values: Vec<usize> = options
            .iter()
            .map(|option| option.values()[0].index())
            .collect();
        let margin = |option: usize| {
            total_margin(
                orders.iter().zip(&weights),
                Value::new(values[option]),
                size,
            )
        };
        // Completed rows have no cycle, so no value that everybody ranks below another can win.
        Standing::new(options, counter.finish().among(&values), |_| false, margin)
    }
}

impl Counts<'_> {
    /// The count of a block, with the issues before it as in `outcome`.
    fn of(&mut self, block: usize, outcome: &Outcome) -> &Count {
        let (election, issues) = (self.election, self.agenda.block(block));
        let graph = election.block_graph();
        let mut parents = Vec::from_iter(issues.iter().flat_map(|&var| graph.parents(var)));
        parents.retain(|&parent| self.agenda.block_of(parent) != block);
        parents.sort_unstable();
        parents.dedup();
        let context: Vec<Value> = parents.iter().map(|&var| outcome[var]).collect();
        if let Some(at) = (self.known[block].iter()).position(|count| count.context == context) {
            return &self.known[block][at];
        }

        let room = issues
            .iter()
            .find_map(|&var| election.constraints_on(var))
            .map(|own| own.feasible().clone());
        let room = room.map(|feasible| {
            Room::new(
                feasible,
                issues,
                election.settled(),
                self.witness.clone(),
                &self.meter,
            )
        });
        let mut standing = election.count_block(issues, outcome, room.as_ref(), &mut self.meter);
        standing.proven &= room.as_ref().is_none_or(Room::is_sure);
        // An option has its values in declared order of the issues.
        let mut declared = issues.to_vec();
        declared.sort_unstable();
        let places = issues
            .iter()
            .map(|var| declared.partition_point(|other| other < var));
        let places: Vec<Var> = places.map(Var::new).collect();
        let along = |option: &Outcome| Vec::from_iter(places.iter().map(|&place| option[place]));
        (standing.level).sort_by_cached_key(|&option| along(&standing.options[option]));
        let (chosen, settled) = match election.ties {
            Ties::Order => (0, TieBreak::Order),
            Ties::Lot(seed) => {
                let drawn = rng(seed, block as u64).random_range(0..standing.level.len() as u32);
                (drawn as usize, TieBreak::Lot { seed })
            }
        };
        let variables = election.variables();
        let name = |option: &Outcome| -> Assignment {
            variables.named(issues.iter().copied().zip(along(option)))
        };
        let given = variables.named(parents.into_iter().zip(context.iter().copied()));
        let level = (standing.level.iter()).map(|&option| along(&standing.options[option]));
        self.known[block].push(Count {
            context,
            level: level.collect(),
            chosen,
            block: Block::new(
                &standing,
                standing.level[chosen],
                settled,
                given,
                room.is_some(),
                name,
            ),
            proven: standing.proven,
        });
        self.known[block].last().expect("it was just added")
    }

    /// The first few other outcomes in which every block has an option that is left level.
    fn rivals(&mut self, winner: &Outcome) -> Vec<Outcome> {
        let (agenda, given) = (self.agenda, &self.election.given);
        let choices = |var: Var, outcome: &Outcome| -> ValueSet {
            let block = agenda.block_of(var);
            let before = agenda
                .block(block)
                .iter()
                .take_while(|&&issue| issue != var);
            let before: Vec<Value> = before.map(|&issue| outcome[issue]).collect();
            let level = self.of(block, outcome).level.iter();
            (level
                .filter_map(|option| option.strip_prefix(&before[..]))
                .map(|rest| rest[0]))
            .collect()
        };
        let level = sweep(&agenda.order, given, choices).filter(|outcome| outcome != winner);
        level.take(Decision::LISTED - 1).collect()
    }
}
