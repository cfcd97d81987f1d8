//! The XML of GenCPnet, CRISNER and the CP-net visualiser, and the older `NETWORK` form.

mod network;
mod query;
mod read;
pub mod source;
mod write;

use crate::Few;

pub use network::write_network;
pub use query::read_query;
pub use read::read;
pub use write::{write, write_query};

/// Splits at `sign`. The format has no quoting, so a name that holds the sign is recognised by
/// being declared: where exactly one cut leaves two `known` parts, that cut is taken.
fn split(text: &str, sign: char, known: impl Fn(&str, &str) -> bool) -> Few<&str> {
    const MOST_CUTS: usize = 16;
    let parts: Few<&str> = text.split([sign]).map(str::trim).collect();
    if (3..=MOST_CUTS).contains(&parts.len()) {
        let cuts = text
            .match_indices(sign)
            .map(|(at, _)| (text[..at].trim(), text[at + 1..].trim()));
        if let [(left, right)] = cuts
            .filter(|&(left, right)| known(left, right))
            .collect::<Vec<_>>()[..]
        {
            return Few::from_slice(&[left, right]);
        }
    }
    parts
}
