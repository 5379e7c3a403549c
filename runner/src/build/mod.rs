//! The second stage: a shadow copy of the project, cargo in it, and the binaries that hold the mutants.

mod cargo;
mod cargo_config;
mod compilation;
mod context;
mod dependencies;
pub mod diagnostics;
mod dir;
mod expansion;
mod inputs;
mod instrument;
mod invocation;
mod optimiser;
mod packages;
mod profile;
mod rebuilder;
mod runtime;
mod seal;
mod shadow;
pub mod shim;
mod toolchain;
mod units;
mod untested;
mod weave;

pub use cargo::Build;
pub use context::Context;
pub use dir::BuildDir;
pub use expansion::{Expansion, WovenTexts};
pub use instrument::{Instrumented, Instrumenter, instrumented};
pub use invocation::{Invocation, target_flags};
pub use rebuilder::{Rebuilder, Rebuilt, StepCounters};
pub use runtime::Unsupported;
pub use shadow::{project_entries, remove_shadow};
pub use shim::serve as serve_as_tool;
pub use units::{Presence, Units};
pub use weave::{Binaries, BuildResult, Switch, Weaver};
