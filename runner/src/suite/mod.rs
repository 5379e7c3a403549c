//! The third stage: the tests of a build, each with what it does when no mutant is on.

mod baseline;
mod doctests;
mod list;
mod nextest;
mod record;
mod red;
mod reuse;
mod stacks;
mod temporary;
mod test;
mod text_checks;
pub mod transcript;
mod work;

pub use baseline::{Baseline, trace};
pub use doctests::{Merging, WORTH_MERGING};
pub use list::list;
pub use record::Suite;
pub use red::Red;
pub use stacks::Stack;
pub use temporary::Temporary;
pub use test::{Test, run};
pub use work::{Optimising, SlowTest};
