//! PLUR (Section 4.1): the outcome that is best for the most weight.
//!
//! An agent with several top values in a row splits its weight evenly among them, issue by issue,
//! and so can back exponentially many outcomes. Branch and bound finds the winner without listing
//! them.

use std::borrow::Cow;
use std::rc::Rc;

use cpnet_core::{
    Agent, Cpt, Exhausted, Fraction, Graph, Meter, Order, Outcome, ValueSet, Var, sweep,
};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::{Decision, Election, Error, Rule, Support};

/// How some weight is cast.
struct Ballot<'a> {
    /// The first of the outcomes that it backs.
    favourite: Outcome,
    /// Empty if it backs no other.
    splits: Vec<Split<'a>>,
    /// The most weight that it can give to any one outcome.
    most: Fraction,
}

/// One table of an agent that backs several outcomes.
struct Split<'a> {
    /// The position in the order at which the variable and all its parents are known.
    due: usize,
    var: Var,
    table: &'a Cpt,
    /// The fewest values among which any row splits.
    fewest: usize,
}

/// The ballots that can still back an outcome with some beginning, and the most that each can give.
/// A weight has a bit for each open issue, so the steps of a path share those that they leave alone.
type Backers = Vec<(usize, Rc<Fraction>)>;

impl<'a> Election<'a> {
    pub(crate) fn plurality(&self) -> Result<Decision, Error> {
        let ballots = self.ballots()?;
        let mut search = Search {
            election: self,
            ballots: &ballots,
            best: Fraction::ZERO,
            winners: Vec::new(),
        };
        // Any outcome's score is a floor, and the heaviest ballot's favourite is a good guess.
        let heaviest = ballots.iter().max_by(|a, b| {
            a.most
                .cmp(&b.most)
                .then_with(|| b.favourite.cmp(&a.favourite))
        });
        let guess = &heaviest.expect("some agent has weight").favourite;
        search.best = total(
            &(0..self.order().len()).fold(search.everyone(), |backers, depth| {
                search.narrow(&backers, depth, guess)
            }),
        );
        let proven = search.run(&mut self.budget.start()).is_ok();
        let winners = if search.winners.is_empty() {
            vec![guess.clone()]
        } else {
            search.winners
        };
        Ok(Decision {
            proven,
            support: Some(Support::Weight(search.best)),
            ..Decision::new(Rule::Plurality, winners)
        })
    }

    fn ballots(&self) -> Result<Vec<Ballot<'a>>, Error> {
        let mut decided = IndexMap::<Outcome, Fraction, FxBuildHasher>::default();
        let (mut ballots, positions) = (Vec::new(), self.agenda.positions());
        for agent in self.voters() {
            let weight = self.profile.weight(agent);
            match self.favourite(agent)? {
                (favourite, false) => *decided.entry(favourite).or_default() += weight,
                (favourite, true) => {
                    let splits = self.splits(agent, &positions);
                    let parts: Fraction = splits
                        .iter()
                        .map(|split| Fraction::from(split.fewest as u64))
                        .product();
                    ballots.push(Ballot {
                        favourite,
                        splits,
                        most: weight / parts,
                    });
                }
            }
        }
        ballots.extend(decided.into_iter().map(|(favourite, most)| Ballot {
            favourite,
            splits: Vec::new(),
            most,
        }));
        Ok(ballots)
    }

    /// The agent's best outcome, and whether it has others.
    fn favourite(&self, agent: Agent) -> Result<(Outcome, bool), Error> {
        let order = self.own_order(agent)?;
        let choices = |var, outcome: &Outcome| {
            self.row(agent, var, outcome)
                .choices(self.variables().size(var))
        };
        let mut optima = sweep(&order, &self.given, choices);
        Ok((
            optima.next().expect("every row offers a choice"),
            optima.next().is_some(),
        ))
    }

    /// An order of the issues that suits the agent: the shared one, if there is one.
    pub(crate) fn own_order(&self, agent: Agent) -> Result<Cow<'_, [Var]>, Error> {
        if self.agenda.cycle.is_none() {
            return Ok(self.order().into());
        }
        let parents = |var| {
            let table = self.effective(var, self.profile.table(agent, var));
            Vec::from_iter(
                table
                    .parents()
                    .iter()
                    .copied()
                    .filter(|_| self.is_open(var)),
            )
        };
        match Graph::new(self.variables(), parents).order() {
            Ok(order) => Ok(order.to_vec().into()),
            Err(cycle) => Err(Error::CyclicAgent {
                agent: self.profile.name(agent).to_owned(),
                cycle,
            }),
        }
    }

    /// The agent's row in an outcome, which may not have reached the settled issues yet.
    pub(crate) fn row(&self, agent: Agent, var: Var, outcome: &Outcome) -> &'a Order {
        let table = self.profile.table(agent, var);
        &table[table
            .parents()
            .row_with(|parent| self.given.get(parent).unwrap_or(outcome[parent]))]
    }

    fn splits(&self, agent: Agent, positions: &[usize]) -> Vec<Split<'a>> {
        let split = |var: Var| {
            let (table, size) = (self.profile.table(agent, var), self.variables().size(var));
            let due = table
                .parents()
                .iter()
                .fold(positions[var.index()], |due, parent| {
                    due.max(positions[parent.index()])
                });
            let fewest = table
                .rows()
                .iter()
                .fold(size, |fewest, order| fewest.min(order.choices(size).len()));
            Split {
                due,
                var,
                table,
                fewest,
            }
        };
        let mut splits: Vec<_> = self
            .variables()
            .vars()
            .filter(|&var| self.is_open(var))
            .map(split)
            .collect();
        splits.sort_by_key(|split| split.due);
        splits
    }
}

/// One issue on the search's path.
struct Step {
    backers: Backers,
    untried: ValueSet,
    /// The backers of the value last tried, if nothing depends on the issue. Another value with the
    /// same backers can only tie with that one.
    previous: Option<Backers>,
}

struct Search<'a> {
    election: &'a Election<'a>,
    ballots: &'a [Ballot<'a>],
    best: Fraction,
    winners: Vec<Outcome>,
}

impl Search<'_> {
    /// Walks the outcomes in the order of the tie rule, skipping the beginnings that cannot win.
    fn run(&mut self, meter: &mut Meter) -> Result<(), Exhausted> {
        let order = self.election.order();
        let mut outcome = Outcome::first(order.len());
        let mut path = vec![self.step(0, self.everyone())];
        while let Some(depth) = path.len().checked_sub(1) {
            let step = &mut path[depth];
            let Some(value) = step.untried.pop_first() else {
                if depth == order.len() {
                    self.record(total(&step.backers), &outcome);
                }
                path.pop();
                continue;
            };
            meter.spend(8 * step.backers.len() as u64)?;
            outcome[order[depth]] = value;
            let backers = self.narrow(&step.backers, depth, &outcome);
            let wants_ties = self.winners.len() < Decision::LISTED;
            let began_alike = |winner: &Outcome| {
                order[..depth]
                    .iter()
                    .all(|&var| winner[var] == outcome[var])
            };
            let promising = step.previous.as_ref() != Some(&backers)
                || (wants_ties && self.winners.last().is_some_and(began_alike));
            let bound = total(&backers);
            if promising && (bound > self.best || (bound == self.best && wants_ties)) {
                if self.election.graph.children(order[depth]).next().is_none() {
                    step.previous = Some(backers.clone());
                }
                path.push(self.step(depth + 1, backers));
            }
        }
        Ok(())
    }

    fn step(&self, depth: usize, backers: Backers) -> Step {
        let untried = self
            .election
            .order()
            .get(depth)
            .map_or(ValueSet::EMPTY, |&var| self.election.allowed(var));
        Step {
            backers,
            untried,
            previous: None,
        }
    }

    fn everyone(&self) -> Backers {
        self.ballots
            .iter()
            .map(|ballot| Rc::new(ballot.most.clone()))
            .enumerate()
            .collect()
    }

    /// The backers that remain once the issue at `depth` is as in `outcome`.
    fn narrow(&self, backers: &Backers, depth: usize, outcome: &Outcome) -> Backers {
        let var = self.election.order()[depth];
        let remaining = |(index, weight): &(usize, Rc<Fraction>)| {
            let Ballot {
                favourite, splits, ..
            } = &self.ballots[*index];
            if splits.is_empty() && favourite[var] != outcome[var] {
                return None;
            }
            let from = splits.partition_point(|split| split.due < depth);
            let mut due = splits[from..].iter().take_while(|split| split.due == depth);
            let weight = due.try_fold(Rc::clone(weight), |weight, split| {
                let choices = split
                    .table
                    .at(outcome)
                    .choices(self.election.variables().size(split.var));
                let share = || Fraction::new(split.fewest as u64, choices.len() as u64);
                choices.contains(outcome[split.var]).then(|| {
                    if choices.len() > split.fewest {
                        Rc::new(&*weight * share())
                    } else {
                        weight
                    }
                })
            });
            Some((*index, weight?))
        };
        backers.iter().filter_map(remaining).collect()
    }

    fn record(&mut self, score: Fraction, outcome: &Outcome) {
        if score > self.best {
            self.winners.clear();
            self.best = score;
        }
        self.winners.push(outcome.clone());
    }
}

fn total(backers: &Backers) -> Fraction {
    backers.iter().map(|(_, weight)| &**weight).sum()
}
