//! The end of a run: `report.json`, what the terminal shows of it, and the exit code.

mod accepted;
mod analysis;
mod find;
mod folder;
mod gate;
mod snippet;
mod summary;
mod survivors;

pub use accepted::AcceptedFile;
pub use analysis::analysis;
pub use find::find;
pub use folder::{Folder, write_file};
pub use gate::Gate;
pub use snippet::details;
pub use summary::summary;
pub use survivors::{snippets, survivors};
