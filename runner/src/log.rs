//! The log to send with a bug report.

use std::io;
use std::process::{Command, Output};

use tracing::level_filters::LevelFilter;

use crate::exit::Failure;

const VARIABLE: &str = "CARGO_MUTATE_LOG";

pub fn start() -> Result<(), Failure> {
    let level = std::env::var(VARIABLE).unwrap_or_default();
    if !level.is_empty() {
        let unknown = |_| Failure::Usage(format!("{VARIABLE} cannot be `{level}`; try `debug`"));
        tracing_subscriber::fmt()
            .with_max_level(level.parse::<LevelFilter>().map_err(unknown)?)
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .with_writer(io::stderr)
            .init();
    }
    Ok(())
}

/// Runs a program that needs no lane. Lanes log their own.
pub fn output(command: &mut Command) -> io::Result<Output> {
    let (program, args) = (command.get_program(), Vec::from_iter(command.get_args()));
    tracing::debug!(?program, ?args, cwd = ?command.get_current_dir(), "starting");
    command.output()
}
