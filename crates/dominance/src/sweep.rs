//! The step relation for SAT solvers: a *sweep*, in which each variable in turn may flip.
//!
//! A variable that jumps with an earlier one does so in place of its own turn, if no variable
//! between the two reads it. Any other jump is *late*: it happens after all turns, and so only with
//! the last flip of the sweep. Every single step is a sweep, and every sweep a sequence of steps.

use batsat::Lit;
use cpnet_core::{Exhausted, Meter, Value, ValueSet};

use crate::change::Change;
use crate::cnf::{Cnf, STEPS_PER_CLAUSE, cover};
use crate::part::{Member, Part};

/// The literals of one sweep.
pub(crate) struct Sweep {
    now: Vec<Lit>,
    /// The outcome after all turns, before the late jumps.
    turned: Vec<Lit>,
    next: Vec<Lit>,
    /// For each member, the ways to jump: empty if the part has no rules.
    jumps: Vec<Jumps>,
}

/// How a member can jump: with each other member's flip, when some literal holds.
#[derive(Clone, Default)]
struct Jumps {
    /// That it jumps in place of its turn, if it can.
    jumps: Option<Lit>,
    early: Vec<(usize, Lit)>,
    late: Vec<(usize, Lit)>,
}

impl Sweep {
    /// Says that `next` follows from `now`.
    pub fn new(
        cnf: &mut Cnf,
        part: &Part,
        [now, next]: [&[Lit]; 2],
        meter: &mut Meter,
    ) -> Result<Self, Exhausted> {
        let mut sweep = Self {
            now: now.to_vec(),
            turned: next.to_vec(),
            next: next.to_vec(),
            jumps: Vec::new(),
        };
        if part.has_rules() {
            sweep.add_rules(cnf, part, meter)?;
        }
        for (x, member) in part.members.iter().enumerate() {
            for from in member.domain() {
                meter.spend(STEPS_PER_CLAUSE * member.rows.len() as u64)?;
                let ends = |row| member.moves(row, from) | ValueSet::single(from);
                cover(part, member, ends, |context, ends| {
                    let clause = flip_clause(member, context, from, ends, [now, &sweep.turned]);
                    cnf.add(clause.chain(sweep.jumps(x)));
                });
            }
        }
        Ok(sweep)
    }

    fn jumps(&self, x: usize) -> Option<Lit> {
        self.jumps.get(x)?.jumps
    }

    fn add_rules(
        &mut self,
        cnf: &mut Cnf,
        part: &Part,
        meter: &mut Meter,
    ) -> Result<(), Exhausted> {
        let members = &part.members;
        // For each member, the last earlier one that reads it.
        let mut read_by = vec![0; members.len()];
        for (x, member) in members.iter().enumerate() {
            member
                .reads()
                .filter(|&y| y > x)
                .for_each(|y| read_by[y] = x);
        }
        self.jumps = vec![Jumps::default(); members.len()];
        let (mut used, mut lasts) = (Vec::new(), Vec::new());
        for (x, member) in members.iter().enumerate() {
            // One rule, or none.
            let own = cnf.value(member.rules.len() + 1);
            for (rule, &used) in member.rules.iter().zip(&own) {
                meter.spend(STEPS_PER_CLAUSE + rule.outweighs.len() as u64)?;
                let mut last = None;
                for &y in &rule.outweighs {
                    if read_by[y] <= x && x < y {
                        self.jumps[y].early.push((x, used));
                    } else {
                        let last = *last.get_or_insert_with(|| cnf.literal());
                        self.jumps[y].late.push((x, last));
                    }
                }
                last.inspect(|&last| cnf.add([!last, used]));
                lasts.extend(last.map(|last| (x, last)));
            }
            used.push(own);
        }
        for (y, member) in members.iter().enumerate() {
            self.add_jumps(cnf, y, member);
        }
        for (x, used) in used.iter().enumerate() {
            self.add_uses(cnf, part, x, used);
        }
        self.add_silence(cnf, part, &lasts);
        cnf.fit(meter)
    }

    /// Says that a member jumps only under some rule.
    fn add_jumps(&mut self, cnf: &mut Cnf, y: usize, member: &Member) {
        let mut only_with = |ways: &[(usize, Lit)]| {
            (!ways.is_empty()).then(|| {
                let jumps = cnf.literal();
                cnf.add(ways.iter().map(|way| way.1).chain([!jumps]));
                jumps
            })
        };
        let own = &mut self.jumps[y];
        own.jumps = only_with(&own.early);
        if let Some(late) = only_with(&own.late) {
            for (fact, turned) in member.facts().zip(cnf.value(member.size())) {
                self.turned[fact] = turned;
                cnf.add([late, !turned, self.next[fact]]);
            }
        }
    }

    /// Says that a rule is used only for a flip that it covers.
    fn add_uses(&self, cnf: &mut Cnf, part: &Part, x: usize, used: &[Lit]) {
        let member = &part.members[x];
        for (rule, &used) in member.rules.iter().zip(used) {
            self.jumps(x).inspect(|&jumps| cnf.add([!used, !jumps]));
            for (y, values) in &rule.when {
                let seen = if *y < x { &self.turned } else { &self.now };
                let holds = values
                    .iter()
                    .map(|value| seen[part.members[*y].fact(value)]);
                cnf.add(holds.chain([!used]));
            }
            for from in member.domain() {
                let ends = member.domain().filter(|&to| rule.covers_pair(from, to));
                let ends = ends.map(|to| self.turned[member.fact(to)]);
                cnf.add(ends.chain([!used, !self.now[member.fact(from)]]));
            }
        }
    }

    /// Says that no member flips after one whose literal in `lasts` holds.
    fn add_silence(&self, cnf: &mut Cnf, part: &Part, mut lasts: &[(usize, Lit)]) {
        let mut silent: Option<Lit> = None;
        for (x, member) in part.members.iter().enumerate() {
            for fact in member.facts() {
                let stays = [!self.now[fact], self.turned[fact]].into_iter();
                silent.inspect(|&silent| cnf.add(stays.chain([!silent]).chain(self.jumps(x))));
            }
            let own = lasts.split_off(..lasts.partition_point(|last| last.0 == x));
            if let Some(own @ [_, ..]) = own {
                let after = cnf.literal();
                let causes = own.iter().map(|last| last.1).chain(silent);
                causes.for_each(|cause| cnf.add([!cause, after]));
                silent = Some(after);
            }
        }
    }

    /// After a success, the outcome before the sweep.
    pub fn start(&self, cnf: &Cnf, part: &Part) -> Vec<Value> {
        cnf.read(part, &self.now)
    }

    /// After a success, what changes in the sweep.
    pub fn changes(&self, cnf: &Cnf, part: &Part) -> Vec<Change> {
        let with = |ways: &[(usize, Lit)]| {
            let way = ways.iter().find(|way| cnf.holds(way.1));
            way.expect("a jump has its rule").0
        };
        let mut turns = Vec::new();
        for (x, member) in part.members.iter().enumerate() {
            let value = |outcome: &[Lit]| cnf.read_value(&outcome[member.facts()]);
            let (now, turned) = (value(&self.now), value(&self.turned));
            if now != turned {
                turns.push(match self.jumps(x).is_some_and(|jumps| cnf.holds(jumps)) {
                    true => (with(&self.jumps[x].early), Change::jump(x, turned)),
                    false => (x, Change::flip(x, turned)),
                });
            }
            if self.jumps.get(x).is_some_and(|own| !own.late.is_empty())
                && turned != value(&self.next)
            {
                turns.push((
                    with(&self.jumps[x].late),
                    Change::jump(x, value(&self.next)),
                ));
            }
        }
        turns.sort_by_key(|&(turn, change)| (turn, change.is_jump));
        turns.into_iter().map(|(_, change)| change).collect()
    }
}

/// The clause that, where these facts about its parents hold, a sweep takes `member` from one value
/// to one of `ends`. Parents that come before it have already had their turn.
pub(crate) fn flip_clause(
    member: &Member,
    context: &[usize],
    from: Value,
    ends: ValueSet,
    [now, next]: [&[Lit]; 2],
) -> impl Iterator<Item = Lit> {
    let seen = move |&fact: &usize| {
        if fact < member.facts().start {
            next[fact]
        } else {
            now[fact]
        }
    };
    let conditions = context.iter().map(seen).chain([now[member.fact(from)]]);
    (conditions.map(|holds| !holds)).chain(ends.iter().map(move |to| next[member.fact(to)]))
}
