//! Commands that find, build and run the mutants of a Cargo project.

mod list;
mod operators;
mod test;
mod verify;
mod watch;

use anyhow::Result;

use crate::cache::Cache;
use crate::exit::Exit;
use crate::options::RunArgs;
use crate::outcome::OutputDir;
use crate::{files, pipeline, terminal};

#[derive(clap::Subcommand)]
pub enum Command {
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
        dir: Option<std::path::PathBuf>,
    },
}

impl Command {
    pub fn run(self) -> Result<Exit> {
        match self {
            Self::Run(args) if args.list || args.list_files => list::run(&args),
            Self::Run(args) if args.watch => watch::run(&args),
            Self::Run(args) => pipeline::run(&args),
            Self::Test(args) => test::run(*args),
            Self::Verify(args) => verify::run(args),
            Self::Operators => operators::run(),
            Self::Clean { dir } => clean(&OutputDir {
                dir,
                ..OutputDir::default()
            }),
        }
    }
}

fn clean(project: &OutputDir) -> Result<Exit> {
    let cache = Cache::open(&project.root()?)?;
    files::remove(&cache.folder)?;
    terminal::status("Removed", &cache.folder.to_string_lossy());
    Ok(Exit::Success)
}
