//! The report of a run and its formats, internal to cargo-mutate.

mod accepted;
mod analysis;
mod edit;
mod findings;
pub mod formats;
mod merge;
mod model;
mod names;
mod settlement;
mod shard;
mod tally;
mod text;
mod unjudged;

pub use accepted::{Accepted, BadEntry, Update};
pub use analysis::{Analysis, Link, Reason, Row, Table, Why};
pub use edit::{Excerpt, patch};
pub use findings::{Finding, Group};
pub use merge::{MergeError, merge};
pub use model::*;
pub use names::{MutantId, TestName};
pub use settlement::{FoundTest, RECORDS_THE_PRESENT, Settlement};
pub use shard::BadShard;
pub use tally::Tally;
pub use text::{abridged, count, one_line, printable, some_of};
pub use unjudged::{Cause, Unjudged};
