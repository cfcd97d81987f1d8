//! Dominance in PCP-nets.
