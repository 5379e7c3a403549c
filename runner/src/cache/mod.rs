//! What is kept between runs, and when it still holds. It knows nothing of the stages.

mod basis;
mod environment;
mod folder;
mod inputs;
mod keys;
mod outcome;
mod verdicts;

pub use basis::{Basis, Variables};
pub use environment::{Environment, Readers, named_in};
pub use folder::Cache;
pub use inputs::Inputs;
pub use keys::{CacheKeys, Trace, Unseen};
pub use outcome::{Kill, Outcome, Steadiness, Unbuilt};
pub use verdicts::{CachedMutant, VerdictCache};
