//! `.cargo/mutants.toml`, joined with the flags by the rules of cargo-mutants.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::flags::{Args, Sharding};
use crate::cli::args::{ChangeArgs, LimitArgs};
use crate::cli::flags::{BuildArgs, CallArgs, CargoArgs, Preset, RunArgs, ScopeArgs, TestTool};
use crate::cli::settings::{CARGO_MUTANTS_FILE, read};
use crate::exit::Failure;
use crate::limits::Clock;

const LEAST_SECONDS: f64 = 20.0;
const TIME_FACTOR: f64 = 5.0;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    additional_cargo_args: Vec<String>,
    additional_cargo_test_args: Vec<String>,
    all_features: bool,
    pub cap_lints: bool,
    error_values: Vec<String>,
    examine_globs: Vec<String>,
    examine_re: Vec<String>,
    exclude_globs: Vec<String>,
    exclude_re: Vec<String>,
    features: Vec<String>,
    minimum_test_timeout: Option<f64>,
    no_default_features: bool,
    pub output: Option<PathBuf>,
    profile: Option<String>,
    pub sharding: Sharding,
    skip_calls: Vec<String>,
    skip_calls_defaults: Option<bool>,
    test_package: Vec<String>,
    test_tool: Option<TestTool>,
    test_workspace: bool,
    timeout_multiplier: Option<f64>,
    // These change no result here.
    #[serde(rename = "build_timeout_multiplier")]
    _build_timeout_multiplier: f64,
    #[serde(rename = "copy_target")]
    _copy_target: bool,
    #[serde(rename = "copy_vcs")]
    _copy_vcs: bool,
    #[serde(rename = "gitignore")]
    _gitignore: bool,
}

impl Settings {
    pub fn of(args: &Args, root: &Path) -> Result<Self, Failure> {
        match &args.config {
            _ if args.no_config => Ok(Self::default()),
            Some(file) if !file.exists() => Err(Failure::Usage(format!(
                "the settings file {} does not exist",
                file.display()
            ))),
            Some(file) => read(Path::new(""), file),
            None => read(root, CARGO_MUTANTS_FILE),
        }
    }

    /// The run that the flags and these settings ask for, on these packages.
    pub fn run_args(&self, args: &Args, packages: Vec<String>) -> RunArgs {
        let (filters, calls) = (&args.filters, &args.filters.calls);
        RunArgs {
            no_config: true,
            limits: LimitArgs {
                jobs: args.jobs.and_then(|jobs| jobs.try_into().ok()),
                timeout: args.timeout,
                memory_limit: None,
            },
            scope: ScopeArgs {
                preset: Some(Preset::Compat),
                all: true,
                workspace: filters.workspace && filters.package.is_empty(),
                package: packages,
                file: joined(&filters.file, &self.examine_globs),
                exclude: joined(&filters.exclude, &self.exclude_globs),
                examine_re: joined(&filters.re, &self.examine_re),
                exclude_re: joined(&filters.exclude_re, &self.exclude_re),
                error_values: joined(&filters.error, &self.error_values),
                calls: CallArgs {
                    skip_calls: joined(&calls.skip_calls, &self.skip_calls),
                    skip_calls_defaults: calls.skip_calls_defaults.or(self.skip_calls_defaults),
                },
                ..ScopeArgs::default()
            },
            changes: ChangeArgs {
                in_diff: filters.in_diff.clone(),
                since: None,
            },
            cargo: self.cargo_args(args),
            ..RunArgs::default()
        }
    }

    fn cargo_args(&self, args: &Args) -> CargoArgs {
        let (cargo, build) = (&args.cargo, &args.cargo.build);
        let names_none = cargo.test_package.is_empty();
        let test_workspace = (cargo.test_workspace).unwrap_or(names_none && self.test_workspace);
        let mut trailing = joined(&cargo.cargo_test_arg, &cargo.trailing);
        trailing.extend_from_slice(&self.additional_cargo_test_args);
        // With a `--` among them, no word before it is taken for the tests'.
        if !trailing.is_empty() && !trailing.iter().any(|word| word == "--") {
            trailing.push("--".to_owned());
        }
        CargoArgs {
            test_workspace: test_workspace.then_some(true),
            test_package: match names_none {
                true => self.test_package.clone(),
                false => cargo.test_package.clone(),
            },
            test_tool: cargo.test_tool.or(self.test_tool),
            build: BuildArgs {
                features: joined(&build.features, &self.features),
                all_features: build.all_features || self.all_features,
                no_default_features: build.no_default_features || self.no_default_features,
                profile: build.profile.clone().or(self.profile.clone()),
                cargo_arg: joined(&build.cargo_arg, &self.additional_cargo_args),
            },
            trailing,
            ..CargoArgs::default()
        }
    }

    pub fn clock(&self, args: &Args) -> Result<Clock, Failure> {
        let least = args.minimum_test_timeout.or(self.minimum_test_timeout);
        let least = Duration::try_from_secs_f64(least.unwrap_or(LEAST_SECONDS)).ok();
        let factor = args.timeout_multiplier.or(self.timeout_multiplier);
        let factor = Duration::try_from_secs_f64(factor.unwrap_or(TIME_FACTOR)).ok();
        let clock = least
            .zip(factor)
            .map(|(least, per_second)| Clock { least, per_second });
        clock.ok_or(Failure::Usage(
            "the minimum test timeout and the timeout multiplier must be numbers from 0".to_owned(),
        ))
    }
}

fn joined(flags: &[String], settings: &[String]) -> Vec<String> {
    [flags, settings].concat()
}
