//! What a run is asked to do, once flags and settings files have had their say.

use std::collections::HashSet;
use std::path::PathBuf;

use mutants_engine::Choices;
use mutants_engine::operators::Preset;
use mutants_report::{MutantId, Shard};

use crate::limits::LimitConfig;

#[derive(Clone, Debug)]
pub struct Config {
    pub scope: Scope,
    pub cargo: Cargo,
    pub limits: LimitConfig,
    pub strategy: Strategy,
    /// Ignore all that earlier runs found out.
    pub fresh: bool,
    /// Run every test that reaches a mutant, and not only until one fails.
    pub matrix: bool,
    /// The folder of the report.
    pub output: PathBuf,
    /// The folder that holds `mutants.out`.
    pub cargo_mutants_output: PathBuf,
    /// The flags that select the same mutants and tests again, for the report.
    pub arguments: Vec<String>,
}

/// Which mutants are wanted.
#[derive(Clone, Debug)]
pub struct Scope {
    pub preset: Preset,
    /// Also the mutants inside macros, and the bodies that fit more types.
    pub is_extended: bool,
    /// Also the code outside `#[mutate]` items.
    pub all: bool,
    pub packages: Packages,
    /// Globs.
    pub files: Vec<String>,
    pub excluded_files: Vec<String>,
    /// Regexes.
    pub names: Vec<String>,
    pub excluded_names: Vec<String>,
    /// The command line has one of these filters, so this is no run of the whole project.
    pub is_filtered: bool,
    pub dialect: Dialect,
    pub excluded_operators: Vec<String>,
    pub choices: Choices,
    pub diff: Option<Diff>,
    pub shard: Option<Shard>,
    /// For going back to the mutants of an earlier run.
    pub only: Option<HashSet<MutantId>>,
}

/// Whose rules the globs and regexes follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Own,
    CargoMutants,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Packages {
    /// To mutate, those that `cargo test` would test here. To judge, each mutant's own.
    Default,
    Workspace,
    Named(Vec<String>),
}

#[derive(Clone, Debug)]
pub enum Diff {
    /// `-` is standard input.
    File(PathBuf),
    /// A git revision.
    Since(String),
}

/// How the tests are built and run.
#[derive(Clone, Debug)]
pub struct Cargo {
    /// Whose tests judge the mutants.
    pub judges: Packages,
    pub extra_judges: ExtraJudges,
    pub tool: TestTool,
    pub nextest: NextestArgs,
    /// All that `cargo test` is given besides packages.
    pub flags: Vec<String>,
    /// Those among them that say how to build, and not what.
    pub build_flags: Vec<String>,
    /// All that the tests are given.
    pub test_args: Vec<String>,
}

/// What `--workspace`, `--package` and `--exclude` among the flags for cargo say.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExtraJudges {
    pub is_workspace: bool,
    pub added: Vec<String>,
    pub excluded: Vec<String>,
}

/// The flags that only nextest has, each with its value in the same word.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct NextestArgs {
    /// They say how a test is run.
    pub rules: Vec<String>,
    /// They say which tests are.
    pub choice: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Schemata,
    Rebuild,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TestTool {
    Cargo,
    Nextest,
}

/// Where cargo-mutants puts a run, and the run before it.
pub const CARGO_MUTANTS_FOLDERS: [&str; 2] = ["mutants.out", "mutants.out.old"];

/// The flags of `cargo test` that select targets.
pub const TARGET_SWITCHES: &[&str] = &[
    "--lib",
    "--bins",
    "--tests",
    "--examples",
    "--benches",
    "--all-targets",
    "--doc",
];
pub const TARGET_OPTIONS: &[&str] = &["--bin", "--test", "--example", "--bench"];

impl Cargo {
    pub fn is_nextest(&self) -> bool {
        self.tool == TestTool::Nextest
    }

    /// The command of cargo's that runs the tests.
    pub fn subcommand(&self) -> &'static [&'static str] {
        match self.tool {
            TestTool::Cargo => &["test"],
            TestTool::Nextest => &["nextest", "run", "--no-tests=pass"],
        }
    }

    /// All that it is given besides packages.
    pub fn arguments(&self) -> Vec<String> {
        let mut words = match self.tool {
            TestTool::Cargo => self.flags.clone(),
            TestTool::Nextest => Vec::from_iter(self.flags_for_nextest()),
        };
        words.extend([&self.nextest.rules[..], &self.nextest.choice].concat());
        words.extend((!self.test_args.is_empty()).then(|| "--".to_owned()));
        [words, self.test_args.clone()].concat()
    }

    /// Nextest has other names for two of cargo's flags.
    pub fn flags_for_nextest(&self) -> impl Iterator<Item = String> {
        self.flags.iter().map(|flag| match flag.split_once('=') {
            Some(("--profile", name)) => format!("--cargo-profile={name}"),
            Some(("--jobs", number)) => format!("--build-jobs={number}"),
            _ => flag.clone(),
        })
    }
}

pub fn is_target_flag(flag: &str) -> bool {
    let name = flag.split('=').next().unwrap_or_default();
    TARGET_SWITCHES.contains(&name) || TARGET_OPTIONS.contains(&name)
}

pub fn without_targets(flags: Vec<String>) -> Vec<String> {
    let (mut kept, mut flags) = (Vec::new(), flags.into_iter());
    while let Some(flag) = flags.next() {
        if TARGET_OPTIONS.contains(&flag.as_str()) {
            flags.next();
        } else if !is_target_flag(&flag) {
            kept.push(flag);
        }
    }
    kept
}

/// The value of an option, written as one word or as two.
pub fn value_of<'a>(words: &'a [impl AsRef<str>], option: &str) -> Option<&'a str> {
    let mut words = words.iter().map(AsRef::as_ref);
    loop {
        match words.next()?.strip_prefix(option) {
            Some("") => return words.next(),
            Some(rest) if rest.starts_with('=') => return Some(&rest[1..]),
            _ => {}
        }
    }
}
