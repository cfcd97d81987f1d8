//! The proportion method (Definition 6).

use std::collections::hash_map::Entry;

use cpnet_core::{Cpt, Fraction, Order, Profile, Row, Table, Value, Var};
use pcpnet::{Distribution, DistributionError, PcpNet, PcpTable, Term};
use rustc_hash::FxHashMap;

use crate::{Error, Place, completions};

/// A table with no more rows than this is listed, which is easier to read than a sum.
const DENSE_ROWS: usize = 64;

/// The most values that come first for somebody, times all values, in [`first_places`].
const MOST_PLACES: usize = 1 << 21;

const SHARES: &str = "shares of a total add up to 1";

/// PR (Definition 6): the PCP-net on the union graph in which an order's probability in a row is
/// the share of the weight that holds it there.
///
/// A long table is kept as a sum with one [`Term`] for each set of parents, so time and size are
/// linear in the profile. A row that is missing or partly ordered [spreads](Distribution::spread)
/// its agent's weight evenly over the total orders that it leaves open.
pub fn proportion(profile: &Profile) -> Result<PcpNet, Error> {
    aggregate(profile, |size| {
        move |order| Distribution::spread(order, size)
    })
}

/// A PCP-net in which every value is as likely to come first as in [`proportion`]'s, and so every
/// outcome as likely to be optimal. The places after the first mean nothing.
///
/// It lists no completions of a row, so it serves short ballots on many options.
pub fn first_places(profile: &Profile) -> Result<PcpNet, Error> {
    aggregate(profile, |size| {
        let mut led_by = FxHashMap::<Value, Order>::default();
        move |order| {
            let firsts = completions::first_places(order, size)?;
            if (led_by.len() + firsts.len()).min(size) * size > MOST_PLACES {
                return Err(DistributionError::TooManyOrders);
            }
            let orders = firsts.into_iter().map(|(first, chance)| {
                let rest = Value::range(size).filter(|&value| value != first);
                let ranking = || Order::chain(&Vec::from_iter([first].into_iter().chain(rest)));
                (
                    led_by
                        .entry(first)
                        .or_insert_with(|| ranking().unwrap_or_default())
                        .clone(),
                    chance,
                )
            });
            Distribution::new(size, orders)
        }
    })
}

/// `spreader` gives, for a domain's size, what turns each order into a distribution.
fn aggregate<S>(profile: &Profile, spreader: impl Fn(usize) -> S) -> Result<PcpNet, Error>
where
    S: FnMut(&Order) -> Result<Distribution, DistributionError>,
{
    let variables = profile.variables();
    let tables = (variables.vars()).map(|var| table(profile, var, spreader(variables.size(var))));
    let net = PcpNet::new(
        profile.variables().clone(),
        tables.collect::<Result<_, _>>()?,
    );
    Ok(net.expect("the profile's tables fit its variables"))
}

fn table(
    profile: &Profile,
    var: Var,
    spread: impl FnMut(&Order) -> Result<Distribution, DistributionError>,
) -> Result<PcpTable, Error> {
    let mut held = profile.weighted_tables(var);
    let spreads = spreads(profile, var, &held, spread)?;
    held.sort_by(|a, b| a.0.parents()[..].cmp(b.0.parents()));
    let terms = held
        .chunk_by(|a, b| a.0.parents() == b.0.parents())
        .map(|alike| {
            let weight: Fraction = alike.iter().map(|(_, weight)| weight).sum();
            let table = Table::from_fn(alike[0].0.parents().clone(), |row| {
                mix(alike, row, &weight, &spreads)
            });
            Term {
                weight: weight / profile.total_weight(),
                table,
            }
        });
    let sum = PcpTable::sum(terms).expect(SHARES);
    let variables = profile.variables();
    let dense = (sum.row_count(variables) <= DENSE_ROWS).then(|| sum.list(variables, var));
    Ok(match dense {
        Some(Ok(rows)) => rows.into_owned().into(),
        _ => sum,
    })
}

type Spreads<'a> = FxHashMap<&'a Order, Distribution>;

/// The distribution that stands for each order that the tables hold.
fn spreads<'a>(
    profile: &Profile,
    var: Var,
    held: &[(&'a Cpt, Fraction)],
    mut spread: impl FnMut(&Order) -> Result<Distribution, DistributionError>,
) -> Result<Spreads<'a>, Error> {
    let mut spreads = Spreads::default();
    for &(table, _) in held {
        for (row, order) in table.iter() {
            let refusal = |reason| {
                let holds = |&agent: &_| {
                    profile.table(agent, var) == table && !profile.weight(agent).is_zero()
                };
                let agent = profile.agents().find(holds).unwrap_or_default();
                let place = Place::new(profile, agent, var, row).into();
                Error::Spread { place, reason }
            };
            if let Entry::Vacant(slot) = spreads.entry(order) {
                slot.insert(spread(order).map_err(refusal)?);
            }
        }
    }
    Ok(spreads)
}

/// One row of tables with the same parents, mixed by their weights.
fn mix(alike: &[(&Cpt, Fraction)], row: Row, total: &Fraction, spreads: &Spreads) -> Distribution {
    let mut weights = FxHashMap::<&Order, Fraction>::default();
    for (table, weight) in alike {
        *weights.entry(&table[row]).or_default() += weight;
    }
    Distribution::mix(
        weights
            .into_iter()
            .map(|(order, weight)| (weight / total, &spreads[order])),
    )
    .expect(SHARES)
}
