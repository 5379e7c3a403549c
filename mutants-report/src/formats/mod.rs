//! A report in the forms that browsers, code hosts and other tools read.

mod github;
mod html;
mod junit;
mod markdown;
mod sarif;
mod stryker;

pub use github::{command_data, command_property, github};
pub use html::html;
pub use junit::junit;
pub use markdown::markdown;
pub use sarif::{code_scanning, sarif};
pub use stryker::stryker;

const TOOL: &str = "cargo-mutate";
const VERSION: &str = env!("CARGO_PKG_VERSION");
