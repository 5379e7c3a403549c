//! Tests of the real binary on real crates.

mod adoption;
mod cases;
mod constants;
mod coverage;
mod doctests;
mod evidence;
mod fronts;
mod kills;
mod known;
mod ladder;
mod macros;
#[cfg(target_os = "linux")]
mod misbehaviour;
mod projects;
mod reports;
mod reuse;
mod running;
mod settle;
mod speed;
mod support;
mod why;
