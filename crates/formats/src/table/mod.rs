//! The statements table, which is what people type.

mod memo;
mod read;
mod write;

pub use read::read;
pub use write::write;

const COLUMNS: [&str; 8] = [
    "agent",
    "weight",
    "variable",
    "when",
    "prefer",
    "probability",
    "outweighs",
    "values",
];

/// What a row of totals under a table is called. It would pass for a silent agent.
pub fn is_totals_label(name: &str) -> bool {
    let folded = crate::spelling::fold(name);
    [
        "total",
        "totals",
        "grand total",
        "sum",
        "summe",
        "gesamt",
        "totale",
        "totaal",
    ]
    .contains(&folded.trim_end_matches(':'))
}
