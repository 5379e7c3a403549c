//! The one build that holds every mutant, and the rounds that lead to it.

mod bisect;
mod blame;
mod cascade;
mod evaluated;
mod expansions;
mod hidden;
mod mentions;
mod origin;
mod placements;
mod plans;
mod slots;
mod values;
mod weaver;

pub use values::ConstantValue;
pub use weaver::{Binaries, BuildResult, Weaver};
