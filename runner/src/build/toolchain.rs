//! The project's compiler, and what its cargo configuration says about running programs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::cargo_config::CargoConfig;
use crate::config::value_of;
use crate::discover::Project;
use crate::exit::Failure;
use crate::{log, parallel};

pub struct Toolchain {
    pub cargo: PathBuf,
    pub rustdoc: PathBuf,
    pub wrapper: Option<PathBuf>,
    /// The program and arguments that each test is started through. Mostly empty.
    pub runner: Vec<OsString>,
    /// All of `rustc -vV`.
    pub version: String,
    pub host: String,
    /// What the tests are built for.
    pub triple: String,

    /// The `[env]` table.
    variables: Vec<(String, OsString)>,
    rustc: PathBuf,
    folder: PathBuf,
    lint_help: String,
}

impl Toolchain {
    pub fn of(project: &Project) -> Result<Self> {
        let unreadable = |error: anyhow::Error| {
            Failure::Usage(format!("cannot read cargo's configuration: {error:#}"))
        };
        let cargo = PathBuf::from(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        let loaded = CargoConfig::load(&cargo, &project.start).map_err(unreadable)?;
        let config = &loaded.values;
        let program = |path: &Option<PathBuf>| {
            let path = path.clone().filter(|path| !path.as_os_str().is_empty());
            path.map(|path| loaded.program(path))
        };
        let variables = config
            .env
            .iter()
            .map(|(name, set)| (name.clone(), set.value.clone()));
        let mut toolchain = Self {
            cargo,
            rustdoc: program(&config.build.rustdoc).unwrap_or("rustdoc".into()),
            wrapper: program(&config.build.rustc_wrapper),
            runner: Vec::new(),
            version: String::new(),
            host: String::new(),
            triple: String::new(),
            variables: variables.collect(),
            rustc: program(&config.build.rustc).unwrap_or("rustc".into()),
            folder: project.start.clone(),
            lint_help: String::new(),
        };
        let (version, lint_help) = std::thread::scope(|scope| {
            let lint_help = scope.spawn(|| toolchain.rustc(["-W", "help"]));
            (toolchain.rustc(["-vV"]), parallel::join(lint_help))
        });
        (toolchain.version, toolchain.lint_help) = (version?, lint_help?);
        let host = toolchain
            .version
            .lines()
            .find_map(|line| line.strip_prefix("host: "));
        toolchain.host = host.context("`rustc -vV` names no host")?.to_owned();
        let asked = value_of(&project.config.cargo.flags, "--target");
        let configured = config.build.target.iter().flatten().next();
        let chosen = asked.or(configured.map(|target| target.triple()));
        let triple = chosen.filter(|triple| *triple != "host-tuple");
        toolchain.triple = triple.unwrap_or(&toolchain.host).to_owned();
        let runner = config.runner(toolchain.triple.as_str());
        if let Some(runner) = runner.map_err(|error| unreadable(error.into()))? {
            toolchain.runner = [vec![loaded.program(runner.path).into()], runner.args].concat();
        }
        Ok(toolchain)
    }

    pub fn has_runner(&self) -> bool {
        !self.runner.is_empty()
    }

    /// What the user has a variable set to for the tests, in the environment or in `[env]`.
    pub fn variable(&self, name: &str) -> Option<OsString> {
        let configured = self.variables.iter().find(|(other, _)| other == name);
        std::env::var_os(name).or(configured.map(|(_, value)| value.clone()))
    }

    /// Runs rustc, and returns what it printed.
    pub fn rustc(
        &self,
        args: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>,
    ) -> Result<String> {
        let output = log::output(
            Command::new(&self.rustc)
                .args(args)
                .current_dir(&self.folder),
        );
        let output = output.map_err(|error| {
            Failure::Usage(format!("cannot run {}: {error}", self.rustc.display()))
        })?;
        if mutants_os::interrupted() {
            bail!(Failure::Interrupted);
        }
        if !output.status.success() {
            bail!(Failure::Baseline(format!(
                "rustc failed: {}",
                String::from_utf8_lossy(&output.stderr)
            )));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Whether a lint stops a build unless it is allowed.
    pub fn denies(&self, lint: &str) -> bool {
        let row = [&lint.replace('_', "-"), "deny"];
        (self.lint_help.lines()).any(|line| line.split_whitespace().take(2).eq(row))
    }
}
