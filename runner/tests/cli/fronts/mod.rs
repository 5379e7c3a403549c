//! Commands that mutate something other than Rust source.

mod grammar;
mod shell;
