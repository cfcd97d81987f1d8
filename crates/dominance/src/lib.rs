//! Dominance in CP-nets and PCP-nets.

pub mod pcp;
