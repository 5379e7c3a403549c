//! The Rust inside macros: in the arguments of calls, and in the rules of `macro_rules!`.
//!
//! Nothing is expanded. The tokens are parsed where they stand, so every node knows its bytes.

mod declarations;
mod known;
mod matcher;
mod reading;
mod rule;
mod scan;
mod template;

pub use known::{Arguments, Kind, called_in, kind, name};
pub(crate) use known::{kind_named, logs};
pub(crate) use reading::{Reading, Readings, holds_no_code};
pub(crate) use rule::{Rule, leads_to};
pub(crate) use scan::Piece;
