//! The order of the flips as a SAT problem, for variables that need few of them.
//!
//! Each variable has a *slot* for each flip that it may need, and a literal for two slots of
//! neighbours says which comes first, as in the causal encodings of Kautz, McAllester and Selman
//! ("Encoding plans in propositional logic", 1996). Unlike unrolled sweeps, that is complete at
//! once. The order is transitive within each family from the start, and any longer cycle is
//! forbidden when a model first has it.

use std::collections::VecDeque;

use batsat::Lit;
use cpnet_core::{Exhausted, Meter, Value, ValueSet};
use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use crate::change::{Change, Reach};
use crate::cnf::{Cnf, STEPS_PER_CLAUSE, cover};
use crate::flat::{Query, multiply};
use crate::part::Part;

/// The variables among `vars` that need at most `limit` flips, with their numbers of slots.
///
/// Flip bounds give one limit. Children give another: between two of their flips, a variable never
/// has to hold a value twice.
pub(super) fn slots(
    query: Query,
    bounds: &Bounds,
    vars: &[usize],
    limit: usize,
) -> Vec<(usize, usize)> {
    let mut slots = vec![0; query.net.len()];
    vars.iter().for_each(|&x| slots[x] = usize::MAX);
    for &x in vars.iter().rev() {
        let children = query.net.children(x).iter();
        let stretches = children.fold(1usize, |sum, child| sum.saturating_add(slots[child.var()]));
        let needed = stretches.saturating_mul(bounds.alive(x).len() - 1);
        let mut most = needed.min(bounds.most_flips(x).unwrap_or(usize::MAX));
        if bounds.alive(x).len() == 2 && (most % 2 == 1) != (query.start[x] != query.goal[x]) {
            most -= 1;
        }
        slots[x] = if most <= limit { most } else { 0 };
        // A variable that stays where it is still belongs to the part.
        slots[x] = slots[x].max(usize::from(most == 0));
    }
    let all = vars.iter().map(|&x| (x, slots[x]));
    all.filter(|&(_, slots)| slots > 0).collect()
}

/// For each slot, the later ones with the literal that says so, if it takes one.
type Successors = Vec<Vec<(usize, Option<Lit>)>>;

/// The clauses of one query on a part. Solving goes on from where its budget ran out.
pub(super) struct Precedence {
    pub part: Part,
    cnf: Cnf,
    /// For each member, a literal for each value: at the start, and after each slot.
    values: Vec<Vec<Vec<Lit>>>,
    /// For two members in ascending order, whether each slot of one precedes each of the other.
    orders: FxHashMap<(usize, usize), Vec<Lit>>,
    goals: Vec<Lit>,
}

impl Precedence {
    /// The clauses for some variables with their [`slots`].
    pub fn new(
        query: Query,
        bounds: &Bounds,
        slots: &[(usize, usize)],
        meter: &mut Meter,
    ) -> Result<Self, Exhausted> {
        let vars = Vec::from_iter(slots.iter().map(|&(x, _)| x));
        let part = Part::new(query.net, &vars, |x| bounds.alive(x).clone(), meter)?;
        let mut cnf = Cnf::new();
        let (mut values, mut goals) = (Vec::new(), Vec::new());
        let ends = (part.project(query.start).into_iter()).zip(part.project(query.goal));
        for ((member, &(_, slots)), (start, goal)) in part.members.iter().zip(slots).zip(ends) {
            let own = Vec::from_iter((0..=slots).map(|_| cnf.value(member.size())));
            cnf.add([own[0][start.index()]]);
            goals.push(own[slots][goal.index()]);
            // Unused slots come last.
            for three in own.windows(3) {
                (0..member.size()).for_each(|v| cnf.add([!three[0][v], !three[1][v], three[2][v]]));
            }
            values.push(own);
        }
        let mut precedence = Self {
            part,
            cnf,
            values,
            orders: FxHashMap::default(),
            goals,
        };
        for x in 0..slots.len() {
            precedence.add_family(x, meter)?;
        }
        Ok(precedence)
    }

    fn slots(&self, x: usize) -> usize {
        self.values[x].len() - 1
    }

    /// Whether one member's slot comes before another's. The two must have been [related](Self::relate).
    fn precedes(&self, (x, i): (usize, usize), (y, j): (usize, usize)) -> Lit {
        if x < y {
            self.orders[&(x, y)][i * self.slots(y) + j]
        } else {
            !self.precedes((y, j), (x, i))
        }
    }

    /// Makes the literals that interleave the slots of two members.
    fn relate(&mut self, x: usize, y: usize) {
        let (x, y) = (x.min(y), x.max(y));
        let (rows, columns, cnf) = (self.slots(x), self.slots(y), &mut self.cnf);
        self.orders.entry((x, y)).or_insert_with(|| {
            let order = Vec::from_iter((0..rows * columns).map(|_| cnf.literal()));
            for at in 0..order.len() {
                if at >= columns {
                    cnf.add([!order[at], order[at - columns]]);
                }
                if at % columns > 0 {
                    cnf.add([!order[at - 1], order[at]]);
                }
            }
            order
        });
    }

    /// Says that each flip of `x` improves under the values that its parents then hold.
    fn add_family(&mut self, x: usize, meter: &mut Meter) -> Result<(), Exhausted> {
        let parents = Vec::from_iter(self.part.members[x].parents.iter().map(|link| link.var()));
        for (at, &y) in parents.iter().enumerate() {
            self.relate(x, y);
            for &z in &parents[..at] {
                let triples = self.slots(x) * self.slots(y) * self.slots(z);
                meter.spend(4 * STEPS_PER_CLAUSE * triples as u64)?;
                self.relate(y, z);
                self.add_triangles([x, y, z]);
            }
        }
        let (member, mut rules) = (&self.part.members[x], Vec::new());
        for from in member.domain() {
            meter.spend(STEPS_PER_CLAUSE * (member.rows.len() * self.slots(x)) as u64)?;
            let ends = |row| member.moves(row, from) | ValueSet::single(from);
            cover(&self.part, member, ends, |context, ends| {
                rules.push((context.to_vec(), from, ends));
            });
        }
        for slot in 0..self.slots(x) {
            let mut seen = FxHashMap::default();
            for &y in &parents {
                seen.extend(self.part.members[y].facts().zip(self.seen(y, (x, slot))));
            }
            let [before, after] = [slot, slot + 1].map(|at| &self.values[x][at]);
            for (context, from, ends) in &rules {
                let conditions = context.iter().map(|fact| seen[fact]);
                let conditions = conditions.chain([before[from.index()]]).map(|holds| !holds);
                self.cnf
                    .add(conditions.chain(ends.iter().map(|to| after[to.index()])));
            }
        }
        self.cnf.fit(meter)
    }

    fn add_triangles(&mut self, [x, y, z]: [usize; 3]) {
        for a in (0..self.slots(x)).map(|i| (x, i)) {
            for b in (0..self.slots(y)).map(|j| (y, j)) {
                for c in (0..self.slots(z)).map(|k| (z, k)) {
                    let round = [(a, b), (b, c), (c, a)].map(|(a, b)| self.precedes(a, b));
                    self.cnf.add(round);
                    self.cnf.add(round.map(|precedes| !precedes));
                }
            }
        }
    }

    /// Literals for the value that `y` holds at another member's slot.
    fn seen(&mut self, y: usize, slot: (usize, usize)) -> Vec<Lit> {
        let seen = self.cnf.value(self.part.members[y].size());
        for made in 0..=self.slots(y) {
            let after = made.checked_sub(1).map(|i| self.precedes(slot, (y, i)));
            let before = (made < self.slots(y)).then(|| self.precedes((y, made), slot));
            for (&held, &seen) in self.values[y][made].iter().zip(&seen) {
                self.cnf
                    .add([!held, seen].into_iter().chain(after).chain(before));
            }
        }
        seen
    }

    /// Decides whether the part can reach its goal.
    pub fn run(&mut self, meter: &mut Meter) -> Result<Reach, Exhausted> {
        let mut slots = Vec::new();
        let firsts = Vec::from_iter((0..self.values.len()).map(|x| {
            slots.extend((0..self.slots(x)).map(|i| (x, i)));
            slots.len() - self.slots(x)
        }));
        while self.cnf.solve(&self.goals, meter)? {
            let value = |literals: &Vec<Lit>| self.cnf.read_value(literals);
            let courses = self
                .values
                .iter()
                .map(|own| own.iter().map(value).collect());
            let courses: Vec<Vec<Value>> = courses.collect();
            let successors = self.successors(&courses, &slots, &firsts);
            let (sorted, waiting) = sort(&successors);
            if sorted.len() == slots.len() {
                let flips = sorted.into_iter().map(|slot| slots[slot]);
                let flips = flips.filter(|&(x, i)| courses[x][i] != courses[x][i + 1]);
                let path = flips.map(|(x, i)| Change::flip(x, courses[x][i + 1]));
                return Ok(Reach::Path(path.collect()));
            }
            let mut covered = Vec::from_iter(waiting.iter().map(|&count| count == 0));
            for slot in 0..slots.len() {
                if !covered[slot] {
                    meter.spend(slots.len() as u64)?;
                    let cycle = shortest_cycle(&successors, slot);
                    cycle.iter().for_each(|&(slot, _)| covered[slot] = true);
                    if !cycle.is_empty() {
                        let literals = cycle.into_iter().filter_map(|(_, literal)| literal);
                        self.cnf.add(literals.map(|precedes| !precedes));
                    }
                }
            }
        }
        let members = 0..self.goals.len();
        let conflict = members.filter(|&x| self.cnf.needed(self.goals[x]));
        Ok(Reach::Never(conflict.collect()))
    }

    /// As much of the model's order as its flips rest on.
    fn successors(
        &self,
        courses: &[Vec<Value>],
        slots: &[(usize, usize)],
        firsts: &[usize],
    ) -> Successors {
        let mut successors: Successors = vec![Vec::new(); slots.len()];
        let mut link = |a: (usize, usize), b: (usize, usize)| {
            let literal = (a.0 != b.0).then(|| self.precedes(a, b));
            successors[firsts[a.0] + a.1].push((firsts[b.0] + b.1, literal));
        };
        for &(x, i) in slots {
            let (member, from, to) = (&self.part.members[x], courses[x][i], courses[x][i + 1]);
            if i > 0 {
                link((x, i - 1), (x, i));
            }
            if from == to {
                continue;
            }
            let made = |y: usize| {
                let earlier = |&j: &usize| self.cnf.holds(self.precedes((y, j), (x, i)));
                (0..self.slots(y)).take_while(earlier).count()
            };
            let offset = |y: usize, stride: usize| courses[y][made(y)].index() * stride;
            let parents = member
                .parents
                .iter()
                .map(|link| (link.var(), link.stride()));
            let mut rows = vec![parents.clone().map(|(y, stride)| offset(y, stride)).sum()];
            for (y, stride) in parents {
                let own = offset(y, stride);
                let mut wider = Vec::from_iter(rows.iter().map(|row: &usize| row - own));
                multiply(&mut wider, self.part.members[y].domain(), stride);
                if wider
                    .iter()
                    .all(|&row| member.moves(row, from).contains(to))
                {
                    rows = wider;
                    continue;
                }
                let made = made(y);
                if made > 0 {
                    link((y, made - 1), (x, i));
                }
                if made < self.slots(y) && courses[y][made] != courses[y][made + 1] {
                    link((x, i), (y, made));
                }
            }
        }
        successors
    }
}

/// Kahn's algorithm: the slots that lie below no cycle, in order, and for each slot the number of
/// others that it still waits for.
fn sort(successors: &Successors) -> (Vec<usize>, Vec<usize>) {
    let mut waiting = vec![0; successors.len()];
    (successors.iter().flatten()).for_each(|&(next, _)| waiting[next] += 1);
    let mut sorted = Vec::from_iter((0..waiting.len()).filter(|&slot| waiting[slot] == 0));
    let mut done = 0;
    while let Some(&slot) = sorted.get(done) {
        for &(next, _) in &successors[slot] {
            waiting[next] -= 1;
            sorted.extend((waiting[next] == 0).then_some(next));
        }
        done += 1;
    }
    (sorted, waiting)
}

/// The slots on a shortest cycle through one, with the literals that leave them; or none.
fn shortest_cycle(successors: &Successors, first: usize) -> Vec<(usize, Option<Lit>)> {
    let mut sources = vec![None; successors.len()];
    let mut queue = VecDeque::from([first]);
    while let Some(slot) = queue.pop_front()
        && sources[first].is_none()
    {
        for &(next, literal) in &successors[slot] {
            if sources[next].is_none() {
                sources[next] = Some((slot, literal));
                queue.push_back(next);
            }
        }
    }
    let before = |&(slot, _): &(usize, _)| sources[slot].filter(|_| slot != first);
    std::iter::successors(sources[first], before).collect()
}
