//! The cheapest part of a suite that does all that the whole does.

mod demands;
mod rerun;
mod search;

pub use demands::Demands;
pub use search::{Cost, search};
