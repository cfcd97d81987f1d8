//! PCP-nets against their definitions.

mod induced;
mod nets;
mod optimum;
mod rows;
