//! The bounds against the truth, which comes from listing every induced net. That shares nothing
//! with the formulas, nor with the exact methods, which themselves start from bounds.

use cpnet_core::{CpNet, Order, Outcome, Pair, Value};
use cpnet_dominance::Relation;
use cpnet_dominance::pcp::Query;
use cpnet_generate::Shape;
use pcpnet::{Distribution, PcpNet};

use super::examples::written;
use super::{Probabilities, binary};
use crate::{Cell, Error, Runner};

/// The dependency graphs of random PCP-nets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Graphs {
    /// No edges.
    Separable,
    /// Polytrees with up to two parents.
    Polytree,
    /// Any acyclic graph with up to two parents.
    Acyclic,
}

/// One query, by every method and by the definition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Audit {
    /// Definition 4's sum over all induced nets.
    pub truth: f64,
    /// What the methods give.
    pub found: Probabilities,
}

/// Theorems 2 to 5: every query between different outcomes, on random nets of four variables.
pub fn audit_bounds(runner: &Runner) -> Result<Vec<Cell<Graphs, Vec<Audit>>>, Error> {
    let graphs = [Graphs::Separable, Graphs::Polytree, Graphs::Acyclic];
    runner.sweep("theorems-2-5", graphs, [200, 10], |graphs, rng| {
        let generator = match graphs {
            Graphs::Separable => binary(4, 0, Shape::Paper),
            Graphs::Polytree => binary(4, 2, Shape::Polytree),
            Graphs::Acyclic => binary(4, 2, Shape::Paper),
        };
        let net = generator?.pcp_net(rng)?;
        let mut pairs = Vec::new();
        for better in net.variables().outcomes() {
            let others = net.variables().outcomes().filter(|worse| *worse != better);
            pairs.extend(others.map(|worse| Pair {
                better: better.clone(),
                worse,
            }));
        }
        audit(&net, &pairs)
    })
}

/// Two nets on a triangle for which Definition 8 is no lower bound on ¬x1 ¬x2 ¬x3 ≻ x1 x2 x3: one
/// with probabilities 0 and 1, and the same with 0.1 and 0.9.
pub fn counterexamples() -> Result<[(PcpNet, Audit); 2], Error> {
    let pair = [Pair {
        better: Outcome::from_indices([1; 3]),
        worse: Outcome::first(3),
    }];
    let triangle = |low: u64, high: u64| -> Result<_, Error> {
        let net = written(&[
            (&[], &[low]),
            (&[1], &[low, high]),
            (&[1, 2], &[high, high, low, high]),
        ])?;
        let audit = audit(&net, &pair)?[0];
        Ok((net, audit))
    };
    Ok([triangle(0, 100)?, triangle(10, 90)?])
}

/// Audits queries on a binary net with few rows.
pub(super) fn audit(net: &PcpNet, pairs: &[Pair]) -> Result<Vec<Audit>, Error> {
    let mut truths = vec![0.0; pairs.len()];
    for mut bits in 0..1_usize << net.row_count()? {
        let induced = induce(net, |_| {
            let preferred = Value::new(bits % 2);
            bits /= 2;
            Order::binary(preferred)
        })?;
        let (probability, relation) = (
            net.probability_of(&induced)?.value(),
            Relation::new(&induced)?,
        );
        for (truth, pair) in truths.iter_mut().zip(pairs) {
            if relation.dominates(&pair.better, &pair.worse) {
                *truth += probability;
            }
        }
    }
    let mut rng = cpnet_core::rng(cpnet_core::DEFAULT_SEED, 0);
    let audit = |(pair, truth): (&Pair, f64)| {
        let found = Probabilities::of(&Query::new(net, &pair.better, &pair.worse)?, &mut rng)?;
        Ok(Audit { truth, found })
    };
    pairs.iter().zip(truths).map(audit).collect()
}

/// The induced net with the order that `choose` takes from each row. It keeps every edge, even one
/// that these orders make idle.
pub(super) fn induce(
    net: &PcpNet,
    mut choose: impl FnMut(&Distribution) -> Order,
) -> Result<CpNet, Error> {
    let tables = net
        .tables()
        .iter()
        .filter_map(|table| Some(table.as_dense()?.map(&mut choose)));
    Ok(CpNet::new(net.variables().clone(), tables.collect())?)
}
