//! The flags of cargo-mutants.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, ValueEnum};
use mutants_report::Shard;
use serde::Deserialize;

use crate::cli::args::seconds;
use crate::cli::flags::TestTool;

/// Behave as `cargo mutants` 27.1 does: its flags, settings, output and exit codes
#[derive(clap::Args)]
#[command(after_help = "\
To switch a project over, put this in .cargo/config.toml:
  [alias]
  mutants = \"mutate mutants\"

Also accepted, with no effect: --baseline, --build-timeout, --build-timeout-multiplier, --cap-lints,
--copy-target, --copy-vcs, --gitignore, --in-place, --jobserver, --jobserver-tasks, --leak-dirs, --level,
--no-copy-target, --no-shuffle and --shuffle.")]
pub struct Args {
    /// List the mutants, and build nothing
    #[arg(long)]
    pub list: bool,
    /// List the files that hold the code to mutate
    #[arg(long)]
    pub list_files: bool,
    /// The project's folder [default: the current one]
    #[arg(short, long, value_name = "DIR", conflicts_with = "manifest_path")]
    pub dir: Option<PathBuf>,
    /// The manifest of the package to mutate
    #[arg(long, value_name = "FILE")]
    pub manifest_path: Option<PathBuf>,
    /// Read the settings from this file [default: .cargo/mutants.toml]
    #[arg(long, value_name = "FILE", conflicts_with = "no_config")]
    pub config: Option<PathBuf>,
    /// Read no settings file
    #[arg(long)]
    pub no_config: bool,
    /// How many tests to run at once [default: one for each core]
    #[arg(
        short,
        long,
        value_name = "N",
        env = "CARGO_MUTANTS_JOBS",
        hide_env_values = true
    )]
    pub jobs: Option<usize>,
    /// Seconds that a test may take
    #[arg(short, long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// A test may take this many times its usual time [default: 5]
    #[arg(long, value_name = "N", conflicts_with = "timeout")]
    pub timeout_multiplier: Option<f64>,
    /// And at least this long [default: 20]
    #[arg(
        long,
        value_name = "SECONDS",
        env = "CARGO_MUTANTS_MINIMUM_TEST_TIMEOUT",
        hide_env_values = true
    )]
    pub minimum_test_timeout: Option<f64>,
    /// Print a script of completions for `cargo mutants`
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,
    /// Print the version of cargo-mutants that this follows
    #[arg(long)]
    pub version: bool,
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    pub cargo: Build,
    #[command(flatten)]
    pub shown: Output,
    #[command(flatten)]
    pub idle: Idle,
    #[command(flatten)]
    pub refused: Refused,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Mutate this package [default: the one in the current folder]
    #[arg(short, long, value_name = "NAME")]
    pub package: Vec<String>,
    /// Mutate every package of the workspace
    #[arg(long)]
    pub workspace: bool,
    /// Mutate only the files that match this glob
    #[arg(short, long, value_name = "GLOB")]
    pub file: Vec<String>,
    /// Leave out the files that match this glob
    #[arg(short, long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Test only the mutants whose names match this regex
    #[arg(short = 'F', long, value_name = "REGEX", aliases = ["regex", "examine-regex", "examine-re"])]
    pub re: Vec<String>,
    /// Leave out the mutants whose names match this regex
    #[arg(short = 'E', long, value_name = "REGEX", alias = "exclude-regex")]
    pub exclude_re: Vec<String>,
    #[command(flatten)]
    pub calls: crate::cli::flags::CallArgs,
    /// Also replace the bodies of functions that return a Result with Err(EXPR)
    #[arg(long, value_name = "EXPR")]
    pub error: Vec<String>,
    /// Mutate only the lines that this diff changes; `-` reads it from stdin
    #[arg(short = 'D', long, value_name = "FILE")]
    pub in_diff: Option<PathBuf>,
    /// Leave out the mutants that earlier runs caught or found unviable
    #[arg(long)]
    pub iterate: bool,
    /// Test only share K of N, counting from 0
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// How mutants are shared out [default: slice]
    #[arg(long, value_name = "HOW", requires = "shard")]
    pub sharding: Option<Sharding>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Build and tests")]
pub struct Build {
    /// Let the tests of every package judge each mutant
    #[arg(long, value_name = "BOOL")]
    pub test_workspace: Option<bool>,
    /// Let this package's tests judge the mutants
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub test_package: Vec<String>,
    /// Whose rules the tests follow [default: cargo]
    #[arg(long, value_name = "TOOL", ignore_case = true)]
    pub test_tool: Option<TestTool>,
    #[command(flatten)]
    pub build: crate::cli::flags::BuildArgs,
    /// Pass this argument to the test tool, as if after `--`
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    pub cargo_test_arg: Vec<String>,
    /// Arguments for `cargo test` or `cargo nextest run`
    #[arg(last = true, value_name = "CARGO_TEST_ARGS")]
    pub trailing: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Create mutants.out in this folder [default: the workspace root]
    #[arg(
        short,
        long,
        value_name = "DIR",
        env = "CARGO_MUTANTS_OUTPUT",
        hide_env_values = true
    )]
    pub output: Option<PathBuf>,
    /// Also print the mutants that are caught
    #[arg(short = 'v', long)]
    pub caught: bool,
    /// Also print the mutants that do not compile
    #[arg(short = 'V', long)]
    pub unviable: bool,
    /// Print the log of each mutant that is printed
    #[arg(long)]
    pub all_logs: bool,
    /// Print no times
    #[arg(long)]
    pub no_times: bool,
    /// Print lists as JSON
    #[arg(long)]
    pub json: bool,
    /// With --list: print each mutant's diff
    #[arg(long)]
    pub diff: bool,
    /// With --list: print lines and columns
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, default_value_t = true)]
    pub line_col: bool,
    /// Annotate missed mutants for a code host
    #[arg(long, value_name = "HOST", default_value = "auto")]
    pub annotations: Annotations,
    /// When to print in colour
    #[arg(
        long,
        value_name = "WHEN",
        default_value = "auto",
        env = "CARGO_TERM_COLOR",
        hide_env_values = true
    )]
    pub colors: clap::ColorChoice,
}

/// These say how cargo-mutants goes about its work, and change no result here.
#[derive(clap::Args)]
pub struct Idle {
    /// Only its line is left out.
    #[arg(long, hide = true)]
    pub baseline: Option<Baseline>,
    /// Lints are always capped. With this, no note says so.
    #[arg(long, hide = true)]
    pub cap_lints: Option<bool>,
    #[arg(long, hide = true)]
    build_timeout: Option<f64>,
    #[arg(long, hide = true)]
    build_timeout_multiplier: Option<f64>,
    #[arg(long, hide = true)]
    copy_target: Option<bool>,
    #[arg(long, hide = true)]
    no_copy_target: bool,
    #[arg(long, hide = true, alias = "copy_git")]
    copy_vcs: Option<bool>,
    #[arg(long, hide = true)]
    gitignore: Option<bool>,
    #[arg(long, hide = true)]
    in_place: bool,
    #[arg(long, hide = true)]
    jobserver: Option<bool>,
    #[arg(long, hide = true)]
    jobserver_tasks: Option<usize>,
    #[arg(long, hide = true)]
    leak_dirs: bool,
    #[arg(short = 'L', long, hide = true)]
    level: Option<tracing::Level>,
    #[arg(long, hide = true)]
    no_shuffle: bool,
    #[arg(long, hide = true, conflicts_with = "no_shuffle")]
    shuffle: bool,
}

#[derive(clap::Args)]
pub struct Refused {
    #[arg(long, hide = true)]
    check: bool,
    #[arg(long, hide = true)]
    emit_schema: Option<String>,
    #[arg(long = "Zmutate-file", hide = true)]
    mutate_file: Option<PathBuf>,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    Run,
    Skip,
}

#[derive(ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum Annotations {
    None,
    Auto,
    Github,
}

#[derive(ValueEnum, Deserialize, Clone, Copy, Default)]
#[serde(rename_all = "kebab-case")]
pub enum Sharding {
    RoundRobin,
    #[default]
    Slice,
}

impl Refused {
    /// The first that is given, and what to do instead.
    pub fn complaint(&self) -> Option<String> {
        let (flag, advice) = if self.check {
            (
                "--check",
                "without it, the mutants that do not compile are in unviable.txt",
            )
        } else if self.emit_schema.is_some() {
            (
                "--emit-schema",
                "the settings are those of cargo-mutants, so use its schema",
            )
        } else if self.mutate_file.is_some() {
            ("--Zmutate-file", "in a package, use `--list -f FILE`")
        } else {
            return None;
        };
        Some(format!("cargo-mutate does not support {flag}; {advice}"))
    }
}

impl Sharding {
    pub fn holds(self, shard: Shard, position: usize, total: usize) -> bool {
        match self {
            Self::RoundRobin => position % shard.count == shard.index,
            Self::Slice => shard.holds(position, total),
        }
    }
}
