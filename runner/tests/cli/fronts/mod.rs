//! Commands that mutate something other than Rust source.

mod grammar;
#[cfg(unix)]
mod shell;
