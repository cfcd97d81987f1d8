//! Whether every net that a PCP-net can induce is consistent.

use std::borrow::Cow;

use batsat::Lit;
use cpnet_core::{Budget, CpNet, Cpt, Exhausted, Meter, Order, Row, Table, Value, ValueSet, Var};
use pcpnet::{Distribution, PcpNet};
use rustc_hash::FxHashMap;

use crate::change::Loop;
use crate::cnf::Cnf;
use crate::consistency::cyclic_components;
use crate::part::Part;
use crate::sweep::flip_clause;
use crate::{Consistency, ImprovingCycle, Solver, unrolling};

/// About what listing takes for each row of each term.
const BYTES_PER_ROW: usize = 256;

/// The table of each variable that lies on a cycle. No other variable flips on an improving one.
type Tables<'a> = Vec<Option<Cow<'a, Table<Distribution>>>>;

/// Whether every CP-net that `net` induces with a probability above zero is consistent. If one is
/// not, the result holds an improving cycle of it.
pub fn consistency(net: &PcpNet, budget: Budget) -> Consistency {
    Consistency::of(improving_cycle(net, &mut budget.start()))
}

fn improving_cycle(net: &PcpNet, meter: &mut Meter) -> Result<Option<ImprovingCycle>, Exhausted> {
    if net.graph().is_acyclic() {
        return Ok(None);
    }
    let tables = tables_on_cycles(net, meter)?;
    let likeliest = induce(net, &tables, |_, _, row| row.mode());
    let solver = Solver::new(&likeliest);
    let mut rows = tables.iter().flatten().flat_map(|table| table.rows());
    if rows.all(|row| row.orders().len() == 1) {
        return solver.improving_cycle(meter);
    }
    let found = solver.search_components(meter, |part, meter| {
        let table = |x: usize| tables[solver.flat.vars()[x].index()].as_deref();
        in_any_induced_net(part, table, meter)
    })?;
    Ok(found.map(|cycle| {
        let witness = allowing(net, &tables, &cycle);
        cycle.checked(&witness)
    }))
}

fn tables_on_cycles<'a>(net: &'a PcpNet, meter: &Meter) -> Result<Tables<'a>, Exhausted> {
    let (variables, mut bytes) = (net.variables(), 0usize);
    let mut tables = vec![None; variables.len()];
    for var in cyclic_components(net.graph()).concat() {
        let table = net.table(var);
        let rows = table
            .row_count(variables)
            .saturating_mul(table.terms().len());
        bytes = bytes.saturating_add(rows.saturating_mul(BYTES_PER_ROW));
        meter.hold(bytes)?;
        tables[var.index()] = Some(table.list(variables, var).or(Err(Exhausted::Memory))?);
    }
    Ok(tables)
}

/// The net with the order that `choose` takes from each row, and no preference off the cycles.
fn induce(
    net: &PcpNet,
    tables: &Tables,
    choose: impl for<'r> Fn(Var, Row, &'r Distribution) -> &'r Order,
) -> CpNet {
    let table = |(var, table): (Var, &Option<Cow<Table<Distribution>>>)| match table {
        Some(table) => Cpt::from_fn(table.parents().clone(), |row| {
            choose(var, row, &table[row]).clone()
        }),
        None => Cpt::unconditional(Order::EMPTY),
    };
    let tables = net.variables().vars().zip(tables).map(table).collect();
    CpNet::new(net.variables().clone(), tables).expect("the rows are those of a net")
}

/// An induced net whose rows allow all flips of the cycle, if there is one.
fn allowing(net: &PcpNet, tables: &Tables, cycle: &ImprovingCycle) -> CpNet {
    let (mut at, mut needs) = (cycle.outcome.clone(), FxHashMap::<_, Vec<_>>::default());
    for flip in cycle.flips.iter().map(|step| step.flip) {
        let row = tables[flip.var.index()]
            .as_ref()
            .map(|table| table.parents().row(&at));
        let from = std::mem::replace(&mut at[flip.var], flip.to);
        needs
            .entry((flip.var, row))
            .or_default()
            .push((flip.to, from));
    }
    induce(net, tables, |var, number, row| {
        let needs = needs
            .get(&(var, Some(number)))
            .map_or(&[][..], Vec::as_slice);
        let mut orders = row.orders().iter().map(|(order, _)| order);
        let allows = |order: &&Order| needs.iter().all(|&(to, from)| order.prefers(to, from));
        orders.find(allows).unwrap_or(row.mode())
    })
}

/// One order of an uncertain row, which binds the flips in that row when `chosen` holds.
struct Choice<'a> {
    member: usize,
    /// The facts about the parents that select the row.
    context: Vec<usize>,
    order: &'a Order,
    chosen: Lit,
}

/// Unrolls sweeps as for a CP-net, and lets the SAT solver choose one order in each row for all.
fn in_any_induced_net<'a>(
    part: &mut Part,
    table_at: impl Fn(usize) -> Option<&'a Table<Distribution>>,
    meter: &mut Meter,
) -> Result<Option<Loop>, Exhausted> {
    let (mut cnf, mut choices) = (Cnf::new(), Vec::new());
    for member in 0..part.members.len() {
        let own = &part.members[member];
        let Some(table) = table_at(own.var).filter(|_| !own.is_frozen()) else {
            continue;
        };
        for row in 0..own.rows.len() {
            let orders = table.rows()[part.members[member].rows[row]].orders();
            if orders.len() == 1 {
                continue;
            }
            for (order, _) in orders {
                part.members[member].allow(row, order);
                let (context, chosen) = (context(part, member, row), cnf.literal());
                choices.push(Choice {
                    member,
                    context,
                    order,
                    chosen,
                });
            }
            cnf.add(
                choices
                    .iter()
                    .rev()
                    .take(orders.len())
                    .map(|choice| choice.chosen),
            );
            meter.hold(choices.len() * BYTES_PER_ROW)?;
        }
    }
    let restrict = |cnf: &mut Cnf, sweep: [&[Lit]; 2], meter: &mut Meter| {
        for choice in &choices {
            let member = &part.members[choice.member];
            meter.spend(64 * member.size() as u64)?;
            for from in member.domain() {
                let ends = choice.order.better_than(from) | ValueSet::single(from);
                cnf.add(
                    flip_clause(member, &choice.context, from, ends, sweep).chain([!choice.chosen]),
                );
            }
        }
        Ok(())
    };
    unrolling::cycle(part, cnf, restrict, meter)
}

fn context(part: &Part, member: usize, row: usize) -> Vec<usize> {
    let facts = part.members[member].parents.iter().map(|link| {
        let parent = &part.members[link.var()];
        parent.fact(Value::new(row / link.stride() % parent.size()))
    });
    facts.collect()
}
