//! Tests of the real binary on real crates.

mod coverage;
mod fronts;
mod kills;
mod ladder;
mod reports;
mod reuse;
mod support;
