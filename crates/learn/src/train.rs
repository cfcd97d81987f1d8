//! From rows of data to nets.

use cpnet_core::{CpNet, Table, Variables};
use itertools::{Itertools, izip};

use crate::data::{Counted, Priority, distinct};
use crate::observation::{Kind, counted};
use crate::work::Work;
use crate::{Error, Evidence, Observation, Training, limits};

/// A net that was learned from data, and what it rests on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// The net, which is acyclic and consistent.
    pub net: CpNet,
    /// What matters most in it, first things first. It is empty without trade-offs to learn from.
    pub priorities: Vec<Priority>,
    /// For each variable, the support for each row of its table.
    pub support: Vec<Table<Evidence>>,
    /// The rows of data that were used, repeats included.
    pub rows_used: usize,
    /// The rows that say nothing: pairs of equal outcomes, and sets with all or nothing chosen.
    pub rows_unused: usize,
    /// The used rows that repeat an earlier one.
    pub rows_repeated: usize,
}

/// Learns an acyclic net, with an edge only where the rows show that a preference reverses.
pub fn learn<O: Observation>(
    variables: &Variables,
    rows: &[O],
    training: impl Into<Training>,
) -> Result<Learned, Error> {
    Ok(learn_agents(variables, &[rows], training)?.swap_remove(0))
}

/// Learns a net from each agent's rows, and from the others' where those say little. All nets follow one order of the variables, so they make
/// an O-legal [`Profile`](cpnet_core::Profile).
pub fn learn_agents<O: Observation>(
    variables: &Variables,
    agents: &[impl AsRef<[O]>],
    training: impl Into<Training>,
) -> Result<Vec<Learned>, Error> {
    let training = training.into();
    let agents: Vec<_> = agents
        .iter()
        .map(|rows| counted(variables, rows.as_ref()))
        .try_collect()?;
    train(variables, &agents, &training, &Work::new(training.budget))
}

/// Learns a PCP-net whose chance of an outcome being optimal models how often it is chosen. Its most
/// probable optimum among the outcomes with some values then completes a partial choice.
#[cfg(feature = "pcp")]
pub fn learn_pcp_net<O: Observation<Kind = cpnet_core::Outcome>>(
    variables: &Variables,
    choices: &[O],
    training: impl Into<Training>,
) -> Result<pcpnet::PcpNet, Error> {
    let Training {
        max_parents,
        budget,
        ..
    } = training.into();
    limits::check(variables, max_parents)?;
    limits::check_values(variables, limits::MAX_PCP_VALUES, "a learned PCP-net")?;
    let (choices, work) = (
        distinct(counted(variables, choices)?.into_iter()),
        Work::new(budget),
    );
    let net = crate::data::pcp::net(variables, &choices, max_parents, &work);
    work.result()?;
    Ok(net)
}

pub(crate) fn train<K: Kind>(
    variables: &Variables,
    agents: &[Counted<K>],
    training: &Training,
    work: &Work,
) -> Result<Vec<Learned>, Error> {
    limits::check(variables, training.max_parents)?;
    if agents.is_empty() {
        return Ok(Vec::new());
    }
    let informative = agents
        .iter()
        .map(|rows| distinct(rows.iter().copied().filter(|row| row.0.is_informative())))
        .collect_vec();
    let nets = K::nets(variables, &informative, training, work);
    work.result()?;
    let learned = izip!(nets, &informative, agents).map(|((net, priorities), rows, all)| {
        let support = variables.vars().map(|var| {
            let mut support = net.table(var).map(|_| Evidence::default());
            for (row, count) in rows {
                row.credit(*count, var, net.table(var), &mut support);
            }
            support
        });
        let [rows_used, total] =
            [rows, all].map(|rows| rows.iter().map(|row| row.1).sum::<usize>());
        Learned {
            support: support.collect(),
            net,
            priorities,
            rows_used,
            rows_unused: total - rows_used,
            rows_repeated: rows_used - rows.len(),
        }
    });
    Ok(learned.collect())
}
