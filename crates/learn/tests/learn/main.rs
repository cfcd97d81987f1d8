//! The learners and the measures, against known preferences and brute force.

mod budgets;
mod data;
mod evaluate;
mod interview;
mod pcp;
mod people;
mod rankings;
mod surveys;
mod trade_offs;
