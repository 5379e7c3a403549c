//! The `cargo mutate` command. Its interface is the command line; see the README.

mod changes;
mod cli;
mod commands;
mod exit;
mod ids;
mod lanes;
mod limits;
mod outcome;
mod second_order;
mod skip_comment;
mod terminal;

use std::process::ExitCode;

#[doc(hidden)]
pub fn main() -> ExitCode {
    mutants_os::serve_if_supervisor();
    let exit = cli::run().unwrap_or_else(|error| {
        terminal::error(&format!("{error:#}"));
        exit::Exit::of(&error)
    });
    ExitCode::from(exit as u8)
}
