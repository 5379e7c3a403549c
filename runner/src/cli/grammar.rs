//! `cargo mutate grammar`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, bail};
use clap::builder::RangedU64ValueParser;
use mutants_grammar::{Grammar, Inputs};

use super::args::{LimitArgs, bytes, command_line, seconds};
use crate::exit::{Exit, Failure};
use crate::languages::grammar::{Listing, corpus, parser};
use crate::languages::read_text;
use crate::terminal;

const DEFAULT_DEPTH: usize = 5;
const DEFAULT_CAP: usize = 10_000;
const INTERRUPT_DELAY: Duration = Duration::from_millis(100);

/// Turn a grammar into valid and invalid inputs for a parser
#[derive(clap::Args, Clone)]
#[command(after_help = "\
With neither --cover nor --mutate, both are `production`.

Examples:
  cargo mutate grammar json.bnf --cover terminal
  cargo mutate grammar json.bnf --cover derivation --depth 4 --json
  cargo mutate grammar json.bnf --test target/debug/my-parser
  cargo mutate grammar json.bnf --out fuzz/corpus/parse")]
pub struct Args {
    /// A grammar in BNF or EBNF; its first rule is the start
    file: PathBuf,
    /// Make valid inputs
    #[arg(long, value_name = "WHAT")]
    cover: Option<Cover>,
    /// Make inputs by replacing, deleting or duplicating a symbol
    #[arg(long, value_name = "WHAT")]
    mutate: Option<Mutate>,
    /// How many rules deep a derivation may go, at most 100 [default: 5]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=100))]
    depth: Option<usize>,
    /// The most derivations to list [default: 10000]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000_000))]
    cap: Option<usize>,
    /// The same seed gives the same inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Feed each input to this command on stdin; exit status 0 means accepted
    #[arg(long, value_name = "COMMAND", value_parser = command_line, help_heading = "Testing a parser")]
    test: Option<String>,
    /// How many inputs to feed at once [default: one for each core]
    #[arg(
        short,
        long,
        value_name = "N",
        requires = "test",
        help_heading = "Testing a parser"
    )]
    jobs: Option<NonZeroUsize>,
    /// Seconds after which the parser counts as hung [default: 10, or 3 of CPU time]
    #[arg(short, long, value_name = "SECONDS", value_parser = seconds, requires = "test", help_heading = "Testing a parser")]
    timeout: Option<Duration>,
    /// Memory beyond which the parser counts as crashed [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = bytes, requires = "test", help_heading = "Testing a parser")]
    memory_limit: Option<u64>,
    /// Write each input to a file in this folder
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Print only JSON on stdout
    #[arg(long, help_heading = "Output")]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Cover {
    /// Use every terminal
    Terminal,
    /// Use every production
    Production,
    /// List every derivation up to --depth
    Derivation,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mutate {
    /// One input for each operator
    Operator,
    /// One input for each operator at each production where it applies
    Production,
}

pub fn run(args: Args) -> Result<Exit> {
    if args.depth.or(args.cap).is_some() && args.cover != Some(Cover::Derivation) {
        bail!(Failure::Usage(
            "--depth and --cap need --cover derivation".into()
        ));
    }
    let (grammar, asked) = (read(&args.file)?, args.clone());
    let inputs = unless_interrupted(move || generate(&grammar, &asked))?;
    let mut listing = Listing::new(inputs, args.seed);
    if listing.capped {
        terminal::warn(&format!(
            "there are more derivations than the {} listed; raise --cap or lower --depth",
            listing.derivations()
        ));
    }
    if let Some(folder) = &args.out {
        corpus::write(folder, &mut listing.inputs).map_err(|error| {
            Failure::Usage(format!("cannot write to {}: {error}", folder.display()))
        })?;
    }
    if let Some(command) = &args.test {
        let limits = LimitArgs {
            jobs: args.jobs,
            timeout: args.timeout,
            memory_limit: args.memory_limit,
        };
        let texts = listing
            .inputs
            .iter()
            .map(|entry| &entry.input)
            .collect::<Vec<_>>();
        let results = parser::feed(command, &texts, limits.config())?;
        for (entry, result) in listing.inputs.iter_mut().zip(results) {
            entry.result = Some(result);
        }
    }
    listing.print(args.json)?;
    Ok(Exit::passing_if(listing.faults().next().is_none()))
}

fn read(path: &Path) -> Result<Grammar, Failure> {
    Grammar::parse(&read_text(path)?).map_err(|problems| {
        let lines: Vec<_> = problems
            .iter()
            .map(|problem| format!("{}:{problem}", path.display()))
            .collect();
        Failure::Usage(lines.join("\n"))
    })
}

/// A large grammar takes a while, and Ctrl-C should not wait for it.
fn unless_interrupted(work: impl FnOnce() -> Inputs + Send + 'static) -> Result<Inputs> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || _ = sender.send(work()));
    while !mutants_os::interrupted() {
        match receiver.recv_timeout(INTERRUPT_DELAY) {
            Err(RecvTimeoutError::Timeout) => {}
            made => return Ok(made?),
        }
    }
    bail!(Failure::Interrupted)
}

fn generate(grammar: &Grammar, args: &Args) -> Inputs {
    let (cover, mutate) = match (args.cover, args.mutate) {
        (None, None) => (Some(Cover::Production), Some(Mutate::Production)),
        asked => asked,
    };
    let mut inputs = match cover {
        Some(Cover::Terminal) => grammar.cover_terminals(args.seed),
        Some(Cover::Production) => grammar.cover_productions(args.seed),
        Some(Cover::Derivation) => grammar.derivations(
            args.depth.unwrap_or(DEFAULT_DEPTH),
            args.cap.unwrap_or(DEFAULT_CAP),
        ),
        None => Inputs::default(),
    };
    if cover.is_some() && inputs.inputs.is_empty() {
        terminal::warn("no derivation ends at this depth; raise --depth");
    }
    match mutate {
        Some(Mutate::Operator) => inputs.add_mutants(grammar.mutate_once(args.seed)),
        Some(Mutate::Production) => inputs.add_mutants(grammar.mutate_everywhere(args.seed)),
        None => {}
    }
    inputs
}
