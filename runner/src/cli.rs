//! The command line.

use std::ffi::OsString;

use clap::Parser;

use crate::commands::{coverage, fronts, kills, reports, running, why};
use crate::exit::Exit;
use crate::options::RunArgs;

const EXAMPLES: &str = "\
Examples:
  cargo mutate                         Test the mutants of this package
  cargo mutate -f src/parse.rs         Only those of one file
  cargo mutate --since main            Only those on the lines that this branch changed
  cargo mutate --list                  Show the mutants, and run nothing
  cargo mutate -- --skip slow          Pass arguments to the tests
  cargo mutate report --open           Read the last run in a browser

Mutants run your code and your tests, changed, with your rights.";

/// Plants small bugs in a crate, and reports those that no test notices
#[derive(Parser)]
#[command(name = "cargo-mutate", bin_name = "cargo mutate", version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Running(running::Command),
    #[command(flatten)]
    Reports(reports::Command),
    Why(why::Args),
    #[command(flatten)]
    Kills(kills::Command),
    #[command(flatten)]
    Coverage(coverage::Command),
    #[command(flatten)]
    Fronts(fronts::Command),
}

pub fn command() -> clap::Command {
    <Cli as clap::CommandFactory>::command()
}

/// Clap suggests a command only where no positional argument could be meant.
fn unknown_command(arguments: &[OsString]) -> Option<clap::Error> {
    let bare = clap::Command::new("cargo-mutate").bin_name("cargo mutate");
    let commands = <Command as clap::Subcommand>::augment_subcommands(bare);
    let error = commands.try_get_matches_from(arguments).err()?;
    (error.kind() == clap::error::ErrorKind::InvalidSubcommand).then_some(error)
}

pub fn run() -> anyhow::Result<Exit> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Cargo passes the subcommand's own name first.
    if arguments.get(1).is_some_and(|first| first == "mutate") {
        arguments.remove(1);
    }
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let error = unknown_command(&arguments).unwrap_or(error);
            error.print()?;
            return Ok(if error.use_stderr() {
                Exit::Usage
            } else {
                Exit::Success
            });
        }
    };
    mutants_os::watch_interrupts()?;
    let run = || Command::Running(running::Command::Run(Box::new(cli.run)));
    match cli.command.unwrap_or_else(run) {
        Command::Running(command) => command.run(),
        Command::Reports(command) => command.run(),
        Command::Why(args) => why::run(args),
        Command::Kills(command) => command.run(),
        Command::Coverage(command) => command.run(),
        Command::Fronts(command) => command.run(),
    }
}
