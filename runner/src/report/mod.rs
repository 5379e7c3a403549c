//! The end of a run: `report.json`, what the terminal shows of it, and the exit code.

mod accepted;
mod analysis;
mod find;
mod folder;
mod gate;
mod hints;
mod slowest;
mod snippet;
mod summary;
mod survivors;
mod whole_run;

pub use accepted::AcceptedFile;
pub use analysis::analysis;
pub use find::{find, knows};
pub use folder::{Folder, write_file};
pub use gate::Gate;
pub use hints::add_hints;
pub use slowest::slowest_items;
pub use snippet::details;
pub use summary::summary;
pub use survivors::{snippets, survivors};
