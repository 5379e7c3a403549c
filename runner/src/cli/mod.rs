//! The command line: flags and settings in, and one function for each command.

mod accept;
mod args;
mod completions;
mod flags;
mod grammar;
mod kills;
mod last_run;
mod list;
mod mcdc;
mod merge;
mod mutants;
mod operators;
mod report;
mod resolve;
mod run;
mod settings;
mod settle;
mod shell;
mod show;
mod test;
mod tool_words;
mod verify;
mod watch;
mod why;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::cache::Cache;
use crate::exit::{Exit, Failure};
use crate::{files, log, terminal};
use args::OutputArgs;
use flags::RunArgs;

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
    /// Find the mutants that no test notices; `cargo mutate` alone does the same
    Run(Box<RunArgs>),
    Test(Box<test::Args>),
    Verify(verify::Args),
    /// List the operators, each with an example
    Operators,
    /// Remove the project's shadow copies, builds and remembered verdicts
    Clean {
        /// The project's folder [default: the current one]
        #[arg(short, long, value_name = "DIR")]
        dir: Option<PathBuf>,
    },
    Show(show::Args),
    Report(report::Args),
    Accept(accept::Args),
    Merge(merge::Args),
    Completions(completions::Args),
    Why(why::Args),
    Settle(settle::Args),
    Matrix(kills::MatrixArgs),
    Minimize(kills::MinimizeArgs),
    Estimate(kills::EstimateArgs),
    /// Measure MC/DC, and function, statement, branch and condition coverage
    Mcdc(Box<mcdc::Args>),
    Shell(shell::Args),
    Grammar(grammar::Args),
    Mutants(Box<mutants::Args>),
}

/// Clap suggests a command only where no positional argument could be meant.
fn unknown_command(arguments: &[OsString]) -> Option<clap::Error> {
    let bare = clap::Command::new("cargo-mutate").bin_name("cargo mutate");
    let commands = <Command as clap::Subcommand>::augment_subcommands(bare);
    let error = commands.try_get_matches_from(arguments).err()?;
    (error.kind() == ErrorKind::InvalidSubcommand).then_some(error)
}

fn is_only_version(arguments: &[OsString]) -> bool {
    matches!(arguments, [_, only] if only == "-V" || only == "--version")
}

pub fn run() -> Result<Exit> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Cargo passes the subcommand's own name first.
    if arguments.get(1).is_some_and(|first| first == "mutate") {
        arguments.remove(1);
    }
    let program = arguments.first().and_then(|it| Path::new(it).file_stem());
    if program == Some("cargo-mutants".as_ref())
        && arguments.get(1).is_none_or(|it| it != "mutants")
    {
        arguments.insert(1, "mutants".into());
    }
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        // Exit code 0 would pass for a run with no survivor.
        Err(error) if error.kind() == ErrorKind::DisplayVersion && !is_only_version(&arguments) => {
            bail!(Failure::Usage(
                "-V and --version print the version, and take no other argument; for the -V of cargo-mutants, use `cargo mutate mutants`".to_owned()
            ));
        }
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

    log::start()?;
    mutants_os::watch_interrupts()?;
    match cli.command.unwrap_or(Command::Run(Box::new(cli.run))) {
        Command::Run(args) if args.list || args.list_files => list::run(*args),
        Command::Run(args) if args.watch => watch::run(&args),
        Command::Run(args) => run::run(*args),
        Command::Test(args) => test::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Operators => operators::run(),
        Command::Clean { dir } => clean(&OutputArgs { dir, output: None }),
        Command::Show(args) => show::run(args),
        Command::Report(args) => report::run(args),
        Command::Accept(args) => accept::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Why(args) => why::run(&args),
        Command::Settle(args) => settle::run(&args),
        Command::Matrix(args) => kills::matrix(&args),
        Command::Minimize(args) => kills::minimize(&args),
        Command::Estimate(args) => kills::estimate(&args),
        Command::Mcdc(args) => mcdc::run(&args),
        Command::Shell(args) => shell::run(args),
        Command::Grammar(args) => grammar::run(args),
        Command::Mutants(args) => mutants::run(&args),
    }
}

fn clean(project: &OutputArgs) -> Result<Exit> {
    let cache = Cache::open(&project.root()?)?;
    for entry in cache.folder.read_dir()? {
        crate::build::remove_shadow(&entry?.path())?;
    }
    files::remove(&cache.folder)?;
    terminal::status("Removed", &cache.folder.to_string_lossy());
    Ok(Exit::Success)
}
