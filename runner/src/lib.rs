//! The `cargo mutate` command. Its interface is the command line; see the README.
//!
//! Each group of modules imports only from those above it.

// What every stage needs.
mod config;
mod exit;
mod files;
mod ids;
mod limits;
mod log;
mod parallel;
mod terminal;
mod timings;

// What is kept between runs.
mod cache;

// The stages, which `pipeline` calls in turn.
mod build;
mod discover;
mod execute;
mod pipeline;
mod report;
mod suite;

// Their clients.
mod analyses;
mod cargo_mutants;
mod languages;

mod cli;

use std::process::ExitCode;

#[doc(hidden)]
pub fn main() -> ExitCode {
    mutants_os::serve_if_supervisor();
    let run = || cli::run().map(|exit| ExitCode::from(exit as u8));
    build::serve_as_tool()
        .unwrap_or_else(run)
        .unwrap_or_else(|error| {
            terminal::error(&format!("{error:#}"));
            ExitCode::from(exit::Exit::of(&error) as u8)
        })
}
