//! Nets to test on, and every net that they induce.

use cpnet_core::{
    CpNet, Cpt, Fraction, Given, Parents, Profile, Table, Value, Var, Variables, rng,
};
use pcpnet::{Distribution, PcpNet, PcpTable, Term};
use proptest::prelude::*;
use rand::RngExt;
use testkit::Family;

/// A binary net from each variable's parents and its rows' chances of preferring 0.
pub fn binary<'a>(tables: impl IntoIterator<Item = (Vec<usize>, Vec<&'a str>)>) -> PcpNet {
    let tables: Vec<_> = tables.into_iter().collect();
    let variables = Variables::numbered(vec![2; tables.len()]).unwrap();
    let tables = variables.vars().zip(tables).map(|(var, (parents, rows))| {
        let parents = Parents::new(&variables, var, parents.into_iter().map(Var::new)).unwrap();
        let rows = rows
            .iter()
            .map(|p| Distribution::binary(p.parse().unwrap()).unwrap());
        Table::new(parents, rows.collect()).unwrap().into()
    });
    PcpNet::new(variables.clone(), tables.collect()).unwrap()
}

/// The sum of the agents' tables.
pub fn summed(profile: &Profile) -> PcpNet {
    let variables = profile.variables();
    let tables = variables.vars().map(|var| {
        let terms = profile.agents().map(|agent| Term {
            weight: profile.weight(agent) / profile.total_weight(),
            table: (profile.table(agent, var))
                .map(|row| Distribution::spread(row, variables.size(var)).unwrap()),
        });
        PcpTable::sum(terms).unwrap()
    });
    PcpNet::new(variables.clone(), tables.collect()).unwrap()
}

/// Sums of a few agents, in which ties and rows of 0 and 1 are common, with some values given.
pub fn nets(family: Family) -> impl Strategy<Value = (PcpNet, Given)> {
    (family.profiles(4), any::<u64>()).prop_map(|(profile, seed)| {
        let (variables, mut rng) = (profile.variables(), rng(seed, 0));
        let given = variables.vars().filter_map(|var| {
            let value = Value::new(rng.random_range(0..variables.size(var)));
            rng.random_bool(0.15).then_some((var, value))
        });
        (summed(&profile), given.collect())
    })
}

/// Every induced net with its probability, unless there are thousands.
pub fn induced(net: &PcpNet) -> Option<Vec<(CpNet, Fraction)>> {
    let variables = net.variables();
    let listed: Vec<_> = variables
        .vars()
        .map(|var| net.table(var).list(variables, var).unwrap())
        .collect();
    let first: Vec<Cpt> = listed
        .iter()
        .map(|table| table.map(|row| row.orders()[0].0.clone()))
        .collect();
    let mut all = vec![(first, Fraction::ONE)];
    for (var, table) in listed.iter().enumerate() {
        for (row, distribution) in table.iter() {
            let choices = all.iter().flat_map(|(tables, probability)| {
                distribution.orders().iter().map(move |(order, share)| {
                    let mut tables = tables.clone();
                    tables[var][row] = order.clone();
                    (tables, probability * share)
                })
            });
            all = choices.collect();
            if all.len() > 1100 {
                return None;
            }
        }
    }
    let net = |(tables, probability)| (CpNet::new(variables.clone(), tables).unwrap(), probability);
    Some(all.into_iter().map(net).collect())
}

pub fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a.max(b)
}
