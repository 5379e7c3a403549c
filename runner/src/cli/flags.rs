//! The flags of a run.

use std::collections::HashSet;
use std::num::NonZeroUsize;

use clap::ValueEnum;
use mutants_report::{MutantId, Shard};

use super::args::{ChangeArgs, GateArgs, LimitArgs, OutputArgs, operator};

#[derive(clap::Args, Clone, Debug, Default)]
pub struct RunArgs {
    /// List the mutants, and build nothing
    #[arg(long)]
    pub list: bool,
    /// List the files that hold the code to mutate
    #[arg(long, conflicts_with = "list")]
    pub list_files: bool,
    /// With --list: list the edits that are left alone or skipped instead, and why
    #[arg(long, requires = "list")]
    pub left_alone: bool,
    /// Keep the last run's detections unchecked, and test only the other mutants
    #[arg(long, conflicts_with = "fresh")]
    pub iterate: bool,
    /// Ignore all that earlier runs found out
    #[arg(long)]
    pub fresh: bool,
    /// Run again whenever a file is saved
    #[arg(long, conflicts_with_all = ["list", "list_files"])]
    pub watch: bool,
    /// Run every test that reaches a mutant, and not only until one fails
    #[arg(long)]
    pub matrix: bool,
    /// How mutants are run [default: schemata]
    #[arg(long, value_name = "HOW")]
    pub strategy: Option<Strategy>,
    /// Read no settings file
    #[arg(long)]
    pub no_config: bool,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub gate: GateArgs,
    /// Show where the time went
    #[arg(long, help_heading = "Output")]
    pub timings: bool,
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub changes: ChangeArgs,
    /// Test only slice K of N, counting from 0
    #[arg(long, value_name = "K/N", help_heading = "Filters")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub cargo: CargoArgs,
    #[command(flatten)]
    pub order: OrderArgs,
    /// For commands that go back to the mutants of an earlier run.
    #[arg(skip)]
    pub only: Option<HashSet<MutantId>>,
}

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Filters")]
pub struct ScopeArgs {
    /// Which operators to use [default: default]
    #[arg(long, value_name = "NAME")]
    pub preset: Option<Preset>,
    /// Whether to mutate inside macros and fit bodies to more types [default: extended]
    #[arg(long, value_name = "NAME")]
    pub mutant_set: Option<MutantSet>,
    /// Mutate all code, even if some is marked with #[mutate]
    #[arg(long)]
    pub all: bool,
    /// Mutate this package [default: the one in the current folder]
    #[arg(short, long, value_name = "NAME", value_delimiter = ',')]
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
    #[arg(short = 'F', long = "re", value_name = "REGEX")]
    pub examine_re: Vec<String>,
    /// Leave out the mutants whose names match this regex
    #[arg(short = 'E', long, value_name = "REGEX")]
    pub exclude_re: Vec<String>,
    /// Also replace the bodies of functions that return a Result with Err(EXPR)
    #[arg(long = "error", value_name = "EXPR")]
    pub error_values: Vec<String>,
    /// Also use this operator, which the preset lacks
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = operator)]
    pub operator: Vec<String>,
    /// Leave out the mutants of this operator
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = operator)]
    pub exclude_operator: Vec<String>,
    #[command(flatten)]
    pub calls: CallArgs,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct CallArgs {
    /// Leave alone the calls of functions and methods with this name, and their arguments
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub skip_calls: Vec<String>,
    /// Whether to leave alone the calls of `with_capacity` [default: true]
    #[arg(long, value_name = "BOOL")]
    pub skip_calls_defaults: Option<bool>,
}

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Build and tests")]
pub struct CargoArgs {
    /// Let the tests of every package judge each mutant, and not only its own package's
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    pub test_workspace: Option<bool>,
    /// Let this package's tests judge the mutants
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub test_package: Vec<String>,
    /// Whose rules the tests follow [default: cargo]
    #[arg(long, value_name = "TOOL")]
    pub test_tool: Option<TestTool>,
    #[command(flatten)]
    pub build: BuildArgs,
    /// Build with the release profile
    #[arg(long, conflicts_with = "profile")]
    pub release: bool,
    /// Fail if Cargo.lock is out of date
    #[arg(long)]
    pub locked: bool,
    /// Use no network
    #[arg(long)]
    pub offline: bool,
    /// Arguments for the tests, such as `--skip slow`, and flags of `cargo test`
    #[arg(last = true, value_name = "TEST_ARGS")]
    pub trailing: Vec<String>,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct BuildArgs {
    /// Features to turn on, separated by commas or spaces
    #[arg(long, value_name = "FEATURES")]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
    /// Build with this cargo profile
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Pass this argument to `cargo test`
    #[arg(short = 'C', long, value_name = "ARG", allow_hyphen_values = true)]
    pub cargo_arg: Vec<String>,
}

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Second order")]
pub struct OrderArgs {
    /// With 2, also switch on detected mutants in pairs, and report those that survive together
    #[arg(long, value_name = "N", conflicts_with = "iterate")]
    pub order: Option<Order>,
    /// How many pairs to try at most [default: 1000]
    #[arg(long, value_name = "N", requires = "order")]
    pub budget: Option<NonZeroUsize>,
    /// The same seed picks the same pairs [default: 0]
    #[arg(long, value_name = "N", requires = "order")]
    pub seed: Option<u64>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    #[value(name = "1")]
    First,
    #[value(name = "2")]
    Second,
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preset {
    /// Exactly the mutants of cargo-mutants 27.1
    Compat,
    /// Also boundaries, conditions, literals, statements and opposite methods
    #[default]
    Default,
    /// Every operator
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum MutantSet {
    /// Nothing inside macros but the well-known ones
    Basic,
    /// Also the rules and arguments of macros, and bodies that fit more types
    Extended,
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Build once, and switch mutants on at run time
    #[default]
    Schemata,
    /// Edit and build for each mutant
    Rebuild,
}

#[derive(ValueEnum, serde::Deserialize, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum TestTool {
    /// Doctests count, and tests may share a process
    #[default]
    Cargo,
    /// Nextest chooses the tests, and says how each is run
    Nextest,
}

impl RunArgs {
    /// The flags that select the same mutants and tests again, but for a diff and a shard.
    pub fn arguments(&self) -> Vec<String> {
        let (scope, cargo) = (&self.scope, &self.cargo);
        let mut flags = Flags::default();
        flags.values("preset", [spelled(scope.preset.unwrap_or_default())]);
        let chosen_set = scope.mutant_set.filter(|set| *set == MutantSet::Basic);
        flags.values("mutant-set", chosen_set.map(spelled));
        flags.switch("all", scope.all);
        flags.values("package", &scope.package);
        flags.switch("workspace", scope.workspace);
        flags.values("file", &scope.file);
        flags.values("exclude", &scope.exclude);
        flags.values("re", &scope.examine_re);
        flags.values("exclude-re", &scope.exclude_re);
        flags.values("error", &scope.error_values);
        flags.values("operator", &scope.operator);
        flags.values("exclude-operator", &scope.exclude_operator);
        flags.values("skip-calls", &scope.calls.skip_calls);
        flags.values("skip-calls-defaults", scope.calls.skip_calls_defaults);
        flags.values(
            "timeout",
            self.limits.timeout.map(|time| time.as_secs_f64()),
        );
        flags.values("memory-limit", self.limits.memory_limit);
        flags.values("test-workspace", cargo.test_workspace);
        flags.values("test-package", &cargo.test_package);
        flags.values("test-tool", cargo.test_tool.map(spelled));
        flags.0.extend(cargo.build_flags());
        flags.values("cargo-arg", &cargo.build.cargo_arg);
        flags.switch("", !cargo.trailing.is_empty());
        flags.0.extend(cargo.trailing.clone());
        flags.0
    }

    pub fn parse(arguments: &[String]) -> Result<Self, clap::Error> {
        let command = <Self as clap::Args>::augment_args(clap::Command::new("cargo mutate"));
        let matches = command
            .no_binary_name(true)
            .try_get_matches_from(arguments)?;
        clap::FromArgMatches::from_arg_matches(&matches)
    }
}

impl CargoArgs {
    /// The flags that say how to build, and not what.
    pub fn build_flags(&self) -> Vec<String> {
        let mut flags = Flags::default();
        flags.values("features", &self.build.features);
        flags.switch("all-features", self.build.all_features);
        flags.switch("no-default-features", self.build.no_default_features);
        flags.values("profile", &self.build.profile);
        flags.switch("release", self.release);
        flags.switch("locked", self.locked);
        flags.switch("offline", self.offline);
        flags.0
    }
}

pub fn spelled(value: impl ValueEnum) -> String {
    let name = value.to_possible_value();
    name.map(|name| name.get_name().to_owned())
        .unwrap_or_default()
}

#[derive(Default)]
struct Flags(Vec<String>);

impl Flags {
    fn switch(&mut self, name: &str, is_on: bool) {
        self.0.extend(is_on.then(|| format!("--{name}")));
    }

    fn values(&mut self, name: &str, values: impl IntoIterator<Item = impl std::fmt::Display>) {
        self.0
            .extend(values.into_iter().map(|value| format!("--{name}={value}")));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> RunArgs {
        RunArgs::parse(&shlex::split(line).unwrap()).unwrap()
    }

    #[test]
    fn recorded_arguments_parse_back_to_themselves() {
        let line = "-p a,b -F '-x y' --test-workspace --release -C --lib -j3 -- --skip slow";
        let arguments = parse(&line.replace("-F ", "-F=")).arguments();
        assert!(arguments.contains(&"--re=-x y".to_owned()));
        assert_eq!(RunArgs::parse(&arguments).unwrap().arguments(), arguments);
    }
}
