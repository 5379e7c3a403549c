//! The `cargo mutate` command. Its interface is the command line; see the README.

mod cache;
mod changes;
mod cli;
mod commands;
mod discover;
mod exit;
mod files;
mod ids;
mod judge;
mod lanes;
mod limits;
mod options;
mod outcome;
mod pipeline;
mod project;
mod second_order;
mod session;
mod settings;
mod skip_comment;
mod suite;
mod terminal;
mod timings;
mod toolchain;
mod weaving;
mod why;
mod workshop;

use std::process::ExitCode;

#[doc(hidden)]
pub fn main() -> ExitCode {
    mutants_os::serve_if_supervisor();
    let run = || cli::run().map(|exit| ExitCode::from(exit as u8));
    workshop::shim::serve()
        .unwrap_or_else(run)
        .unwrap_or_else(|error| {
            terminal::error(&format!("{error:#}"));
            ExitCode::from(exit::Exit::of(&error) as u8)
        })
}
