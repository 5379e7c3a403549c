//! The first stage: from packages, sources and filters to the catalog of mutants. It builds nothing.

mod catalog;
mod changes;
mod families;
mod filter;
mod fingerprints;
mod modules;
mod nextest;
mod project;
mod skip_comment;
mod skips;
mod sources;
mod test_modules;
mod unjudged;
mod unread;

pub use catalog::{Catalog, Entry};
pub use changes::{Changes, repository_prefix};
pub use families::{Families, Family};
pub use filter::Filter;
pub use fingerprints::Fingerprints;
pub use modules::ModuleFile;
pub use nextest::Nextest;
pub use project::{Member, Project, Workspace, cargo_metadata, real_folder};
pub use skip_comment::SkipComment;
pub use sources::{FunctionAt, MutantAt, SourceFile, is_product, sources};
