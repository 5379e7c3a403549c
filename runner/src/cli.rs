//! The command line.

use clap::Parser;

use crate::commands::{coverage, fronts, kills, reports};
use crate::exit::Exit;

#[derive(Parser)]
#[command(name = "cargo-mutate", bin_name = "cargo mutate", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Reports(reports::Command),
    #[command(flatten)]
    Kills(kills::Command),
    #[command(flatten)]
    Coverage(coverage::Command),
    #[command(flatten)]
    Fronts(fronts::Command),
}

pub fn run() -> anyhow::Result<Exit> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Cargo passes the subcommand's own name first.
    if arguments.get(1).is_some_and(|first| first == "mutate") {
        arguments.remove(1);
    }
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            error.print()?;
            return Ok(if error.use_stderr() {
                Exit::Usage
            } else {
                Exit::Success
            });
        }
    };
    mutants_os::watch_interrupts()?;
    match cli.command {
        Command::Reports(command) => command.run(),
        Command::Kills(command) => command.run(),
        Command::Coverage(command) => command.run(),
        Command::Fronts(command) => command.run(),
    }
}
