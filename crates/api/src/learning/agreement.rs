//! A net's agreement, beside that of a net without edges.

use std::fmt;

use cpnet_core::prose::columns;
use cpnet_learn::{Agreement, Basis};
use serde::Serialize;

/// Shares of the cases that were compared, which add up to 1 if there were any.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shares {
    /// Both say the same.
    pub agreement: f64,
    /// They prefer opposite things.
    pub disagreement: f64,
    /// Just one of them has a preference.
    pub indecision: f64,
    /// The limits ran out.
    pub unknown: f64,
    /// Which cases were compared: `exact` for all, `sampled`, or `walks`.
    pub basis: &'static str,
    /// The size of a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<usize>,
    /// The standard error of a sample's agreement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standard_error: Option<f64>,
}

/// How well a net does, and how well one without edges does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Compared {
    /// The net's shares.
    #[serde(flatten)]
    pub shares: Shares,
    /// Those of the net without edges.
    pub baseline: Shares,
    #[serde(skip)]
    label: String,
}

impl From<Agreement> for Shares {
    fn from(found: Agreement) -> Self {
        let (basis, samples) = match found.basis {
            Basis::Sampled(count) => ("sampled", Some(count)),
            Basis::Walks(count) => ("walks", Some(count)),
            _ => ("exact", None),
        };
        Self {
            agreement: found.agreement,
            disagreement: found.disagreement,
            indecision: found.indecision,
            unknown: found.unknown,
            basis,
            samples,
            standard_error: found.standard_error(),
        }
    }
}

impl Compared {
    pub(super) fn new(label: &str, [net, baseline]: [Agreement; 2]) -> Self {
        Self {
            shares: net.into(),
            baseline: baseline.into(),
            label: label.to_owned(),
        }
    }

    pub(super) fn is_proven(&self) -> bool {
        self.shares.unknown + self.baseline.unknown == 0.0
    }

    /// A table of several, with a line below for each that is not exact.
    pub(super) fn table<'a>(
        f: &mut fmt::Formatter<'_>,
        all: impl Iterator<Item = &'a Self> + Clone,
    ) -> fmt::Result {
        let line = |label: &str, shares: &Shares| {
            [
                label.to_owned(),
                percent(shares.agreement),
                percent(shares.disagreement),
                percent(shares.indecision),
            ]
        };
        let heading = ["", "agreement", "disagreement", "indecision"].map(str::to_owned);
        let lines = all.clone().flat_map(|one| {
            [
                line(&one.label, &one.shares),
                line("  without edges", &one.baseline),
            ]
        });
        f.write_str(&columns([heading].into_iter().chain(lines), &[1, 2, 3]))?;
        for one @ Self {
            label,
            shares,
            baseline,
        } in all
        {
            match (
                shares.basis,
                shares.samples.zip(shares.standard_error.map(percent)),
            ) {
                (_, None) => {}
                ("walks", Some((count, _))) => write!(
                    f,
                    "\n{label}: too rare among random pairs, so these are the ends of {count} random improving walks."
                )?,
                (_, Some((count, error))) => write!(
                    f,
                    "\n{label}: from a sample of {count}, with a standard error of {error}."
                )?,
            }
            if !one.is_proven() {
                let [ours, theirs] = [shares.unknown, baseline.unknown].map(percent);
                write!(
                    f,
                    "\n{label}: {ours} unknown ({theirs} without edges), because the limits ran out."
                )?;
            }
        }
        Ok(())
    }
}

/// Two decimals, so that a column lines up. It shows 0 and 100 only when they are exact.
fn percent(share: f64) -> String {
    let shown = if share > 0.0 && share < 1.0 {
        share.clamp(0.0001, 0.9999)
    } else {
        share
    };
    format!("{:.2}%", 100.0 * shown)
}
