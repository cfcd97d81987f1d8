//! Property-directed reachability, the complete method.
//!
//! This is IC3 (Bradley, "SAT-based model checking without unrolling", 2011) in the form of Eén,
//! Mishchenko and Brayton ("Efficient implementation of property directed reachability", 2011).
//! One step is a sweep over all variables. Frame `i` is a set of lemmas that hold for `i` sweeps
//! from the start; when a frame equals the next, its lemmas hold for ever.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use batsat::Lit;
use cpnet_core::{Exhausted, Meter, Value};

use crate::change::{Change, Reach, steps};
use crate::cnf::Cnf;
use crate::part::Part;
use crate::sweep::Sweep;

/// Sorted facts. As a lemma it says that one of them holds. As a *cube* it is the opposite: the set
/// of outcomes in which none does.
type Facts = Vec<usize>;

/// Exhausted switches slow the solver down, so it is built anew after this many.
const REBUILD_AFTER: usize = 200;

/// A cube from all of whose outcomes the goal can be reached.
struct Obligation {
    cube: Facts,
    /// The flips that lead into the cube of `successor`.
    flips: Vec<Change>,
    successor: usize,
}

struct Pdr<'a> {
    part: &'a Part,
    start: &'a [Value],
    holds_at_start: Vec<bool>,
    /// Each lemma stands in the last frame in which it is known to hold. Frame 0 is the start.
    frames: Vec<Vec<Facts>>,
    /// How many lemmas have used each fact.
    uses: Vec<u32>,
    clauses: Clauses,
}

/// One sweep and the frames, as clauses.
struct Clauses {
    cnf: Cnf,
    now: Vec<Lit>,
    next: Vec<Lit>,
    sweep: Sweep,
    /// Turns on a frame and all later ones.
    switches: Vec<Lit>,
    spent_switches: usize,
    assumptions: Vec<Lit>,
}

impl Clauses {
    fn new(part: &Part, frames: &[Vec<Facts>], meter: &mut Meter) -> Result<Self, Exhausted> {
        let mut cnf = Cnf::new();
        let (now, next) = (cnf.outcome(part), cnf.outcome(part));
        let sweep = Sweep::new(&mut cnf, part, [&now, &next], meter)?;
        let mut clauses = Self {
            cnf,
            now,
            next,
            sweep,
            switches: Vec::new(),
            spent_switches: 0,
            assumptions: Vec::new(),
        };
        for (frame, lemmas) in frames.iter().enumerate() {
            clauses.add_frame();
            lemmas
                .iter()
                .for_each(|lemma| clauses.add_lemma(clauses.switches[frame], lemma));
        }
        Ok(clauses)
    }

    fn add_frame(&mut self) {
        let switch = self.cnf.switch();
        if let Some(&last) = self.switches.last() {
            self.cnf.add([!last, switch]);
        }
        self.switches.push(switch);
    }

    fn add_lemma(&mut self, switch: Lit, lemma: &[usize]) {
        self.cnf
            .add(lemma.iter().map(|&fact| self.now[fact]).chain([!switch]));
    }
}

/// The frames of a search that ran out of budget, from which another on the same part goes on.
#[derive(Debug, Default)]
pub(super) struct Progress {
    /// The variables of the part, each with its live values.
    part: Vec<(usize, Vec<Value>)>,
    frames: Vec<Vec<Facts>>,
}

/// Decides whether flips lead from `start` to `goal` in a part. `progress` must be new, or come
/// from the same query.
pub(super) fn reach(
    part: &Part,
    start: &[Value],
    goal: &[Value],
    progress: &mut Progress,
    meter: &mut Meter,
) -> Result<Reach, Exhausted> {
    let facts = || (part.members.iter().zip(start)).map(|(member, &value)| member.fact(value));
    let mut holds_at_start = vec![false; part.facts()];
    facts().for_each(|fact| holds_at_start[fact] = true);
    let members = part.members.iter();
    let members = Vec::from_iter(members.map(|member| (member.var, member.values.clone())));
    let frames = if progress.part == members {
        progress.frames.clone()
    } else {
        vec![facts().map(|fact| vec![fact]).collect(), Vec::new()]
    };
    let mut pdr = Pdr {
        part,
        start,
        holds_at_start,
        clauses: Clauses::new(part, &frames, meter)?,
        frames,
        uses: vec![0; part.facts()],
    };
    let reach = pdr.run(goal, meter);
    if reach.is_err() {
        (progress.part, progress.frames) = (members, pdr.frames);
    }
    reach
}

impl Pdr<'_> {
    fn run(&mut self, goal: &[Value], meter: &mut Meter) -> Result<Reach, Exhausted> {
        let members = &self.part.members;
        let goal: Facts = (members.iter().zip(goal))
            .flat_map(|(member, &value)| {
                member
                    .facts()
                    .filter(move |&fact| fact != member.fact(value))
            })
            .collect();
        let frame = loop {
            if let Some(path) = self.block(&goal, meter)? {
                return Ok(Reach::Path(path));
            }
            if let Some(frame) = self.propagate(meter)? {
                break frame;
            }
        };
        let lasting = self.frames[frame..].iter().flatten();
        let lemma = lasting
            .filter(|lemma| is_subset(lemma, &goal))
            .min_by_key(|lemma| lemma.len());
        let member = |&fact: &usize| members.partition_point(|member| member.facts().end <= fact);
        let mut conflict: Vec<usize> = lemma.unwrap_or(&goal).iter().map(member).collect();
        conflict.dedup();
        Ok(Reach::Never(conflict))
    }

    /// Excludes the goal from the last frame, or finds a path to it.
    fn block(&mut self, goal: &Facts, meter: &mut Meter) -> Result<Option<Vec<Change>>, Exhausted> {
        let last = self.frames.len() - 1;
        let mut obligations = vec![Obligation {
            cube: goal.clone(),
            flips: Vec::new(),
            successor: 0,
        }];
        let mut queue = BinaryHeap::from([(Reverse(last), 0)]);
        while let Some((Reverse(frame), index)) = queue.pop() {
            let cube = &obligations[index].cube;
            if self.holds_start(cube) {
                return Ok(Some(self.path(&obligations, index)));
            }
            let blocked = if let Some(later) = (frame..=last).rfind(|&later| {
                self.frames[later]
                    .iter()
                    .any(|lemma| is_subset(lemma, cube))
            }) {
                later
            } else if let Some(lemma) = self.exclude(cube, frame, meter)? {
                self.learn(lemma, frame, meter)?
            } else {
                meter.hold(obligations.len() * self.part.facts() * size_of::<usize>())?;
                obligations.push(self.predecessor(cube, index));
                queue.extend([
                    (Reverse(frame), index),
                    (Reverse(frame - 1), obligations.len() - 1),
                ]);
                continue;
            };
            if blocked < last {
                queue.push((Reverse(blocked + 1), index));
            }
        }
        Ok(None)
    }

    fn holds_start(&self, cube: &[usize]) -> bool {
        !cube.iter().any(|&fact| self.holds_at_start[fact])
    }

    /// If no sweep enters `cube` from the frame before `frame`, gives the facts that this rests on.
    fn exclude(
        &mut self,
        cube: &[usize],
        frame: usize,
        meter: &mut Meter,
    ) -> Result<Option<Facts>, Exhausted> {
        if self.clauses.spent_switches > REBUILD_AFTER {
            self.clauses = Clauses::new(self.part, &self.frames, meter)?;
        }
        let clauses = &mut self.clauses;
        let outside = clauses.cnf.switch();
        clauses.add_lemma(outside, cube);
        clauses.assumptions.clear();
        clauses
            .assumptions
            .extend([clauses.switches[frame - 1], outside]);
        clauses
            .assumptions
            .extend(cube.iter().map(|&fact| !clauses.next[fact]));
        let entered = clauses.cnf.solve(&clauses.assumptions, meter)?;
        clauses.cnf.add([!outside]);
        clauses.spent_switches += 1;
        if entered {
            return Ok(None);
        }
        let needed = |&fact: &usize| clauses.cnf.needed(clauses.next[fact]);
        let mut lemma: Facts = cube.iter().copied().filter(needed).collect();
        if self.holds_start(&lemma) {
            lemma.extend(cube.iter().find(|&&fact| self.holds_at_start[fact]));
            lemma.sort_unstable();
        }
        Ok(Some(lemma))
    }

    /// Makes a lemma shorter and as lasting as it can be, stores it, and gives its frame.
    fn learn(
        &mut self,
        mut lemma: Facts,
        mut frame: usize,
        meter: &mut Meter,
    ) -> Result<usize, Exhausted> {
        // Facts that few lemmas use go first, and among them those of descendants. Once one has to
        // stay, trying the others costs more than it gains.
        let mut order = lemma.clone();
        order.sort_by_key(|&fact| (self.uses[fact], Reverse(fact)));
        for dropped in order {
            let shorter: Facts = lemma
                .iter()
                .copied()
                .filter(|&fact| fact != dropped)
                .collect();
            if shorter.len() == lemma.len() || self.holds_start(&shorter) {
                continue;
            }
            match self.exclude(&shorter, frame, meter)? {
                Some(core) => lemma = core,
                None => break,
            }
        }
        while frame + 1 < self.frames.len()
            && let Some(core) = self.exclude(&lemma, frame + 1, meter)?
        {
            (lemma, frame) = (core, frame + 1);
        }
        lemma.iter().for_each(|&fact| self.uses[fact] += 1);
        self.store(lemma, frame);
        Ok(frame)
    }

    fn store(&mut self, lemma: Facts, frame: usize) {
        for lemmas in &mut self.frames[1..=frame] {
            lemmas.retain(|weaker| !is_subset(&lemma, weaker));
        }
        self.clauses.add_lemma(self.clauses.switches[frame], &lemma);
        self.frames[frame].push(lemma);
    }

    /// Opens a frame and moves lemmas forward. Gives a frame that has come to equal the next.
    fn propagate(&mut self, meter: &mut Meter) -> Result<Option<usize>, Exhausted> {
        self.frames.push(Vec::new());
        self.clauses.add_frame();
        for frame in 1..self.frames.len() - 1 {
            for lemma in self.frames[frame].clone() {
                if self.frames[frame].contains(&lemma)
                    && let Some(core) = self.exclude(&lemma, frame + 1, meter)?
                {
                    self.store(core, frame + 1);
                }
            }
            if self.frames[frame].is_empty() {
                return Ok(Some(frame));
            }
        }
        Ok(None)
    }

    /// Widens the sweep into `cube` that the solver has just found to a cube of its own, by undoing
    /// the steps that `cube` depends on, last first.
    fn predecessor(&self, cube: &[usize], successor: usize) -> Obligation {
        let (members, Clauses { cnf, sweep, .. }) = (&self.part.members, &self.clauses);
        let (mut at, changes) = (sweep.start(cnf, self.part), sweep.changes(cnf, self.part));
        let undo = |change: &Change| std::mem::replace(&mut at[change.var()], change.to);
        let mut earlier = Vec::from_iter(changes.iter().map(undo));
        let mut excluded = vec![false; self.part.facts()];
        cube.iter().for_each(|&fact| excluded[fact] = true);
        let mut flips = Vec::new();
        for (flip, jumps) in steps(&changes).rev() {
            let (x, member) = (flip.var(), &members[flip.var()]);
            for change in jumps.iter().rev().chain([&flip]) {
                at[change.var()] = earlier.pop().expect("each change has a value before it");
            }
            let is_needed = |y: usize| excluded[members[y].fact(at[y])];
            let needed = Vec::from_iter(jumps.iter().filter(|jump| is_needed(jump.var())));
            if needed.is_empty() && !is_needed(x) {
                continue;
            }
            let rule = member.rule_for(&at, x, flip.to, needed.iter().map(|jump| jump.var()));
            let rule = rule.filter(|_| !needed.is_empty());
            // Whatever the rule outweighs can jump into the cube from anywhere.
            for &y in rule.iter().flat_map(|rule| &rule.outweighs) {
                let own = &mut excluded[members[y].facts()];
                if own.contains(&true) {
                    let to = own.iter().position(|&excluded| !excluded);
                    flips.extend(to.map(|to| Change::jump(y, Value::new(to))));
                    own.fill(false);
                }
            }
            flips.push(flip);
            let rows = self.widen_parents(&at, flip, &mut excluded);
            for from in member.domain() {
                let improves = rows
                    .iter()
                    .all(|&row| member.moves(row, from).contains(flip.to));
                excluded[member.fact(from)] = match rule {
                    Some(rule) => !improves || !rule.covers_pair(from, flip.to),
                    None => !improves && from != flip.to,
                };
            }
            for (y, values) in rule.iter().flat_map(|rule| &rule.when) {
                let others = members[*y]
                    .domain()
                    .filter(|&value| !values.contains(value));
                others.for_each(|value| excluded[members[*y].fact(value)] = true);
            }
        }
        flips.reverse();
        Obligation {
            cube: (0..excluded.len()).filter(|&fact| excluded[fact]).collect(),
            flips,
            successor,
        }
    }

    /// Excludes values of the parents until a flip that improves `at` does so in all rows that are
    /// left, and gives those.
    fn widen_parents(&self, at: &[Value], flip: Change, excluded: &mut [bool]) -> Vec<usize> {
        let (member, from) = (&self.part.members[flip.var()], at[flip.var()]);
        let mut rows = vec![member.row(at)];
        for link in &member.parents {
            let (parent, held, known) =
                (&self.part.members[link.var()], at[link.var()], rows.len());
            for value in parent.domain().filter(|&value| value != held) {
                if excluded[parent.fact(value)] {
                    continue;
                }
                let shifted =
                    |row: usize| row - held.index() * link.stride() + value.index() * link.stride();
                if (rows[..known].iter())
                    .all(|&row| member.moves(shifted(row), from).contains(flip.to))
                {
                    (0..known).for_each(|index| rows.push(shifted(rows[index])));
                } else {
                    excluded[parent.fact(value)] = true;
                }
            }
        }
        rows
    }

    /// The flips from the start, which lies in obligation `index`, to the goal.
    fn path(&self, obligations: &[Obligation], mut index: usize) -> Vec<Change> {
        let (mut at, mut path) = (self.start.to_vec(), Vec::new());
        while index != 0 {
            let flips = obligations[index].flips.iter();
            let changes =
                |change: &&Change| std::mem::replace(&mut at[change.var()], change.to) != change.to;
            path.extend(flips.filter(changes));
            index = obligations[index].successor;
        }
        path
    }
}

/// Whether one sorted list is part of another.
fn is_subset(small: &[usize], large: &[usize]) -> bool {
    let mut large = large.iter();
    small
        .iter()
        .all(|fact| large.find(|&other| other >= fact) == Some(fact))
}
