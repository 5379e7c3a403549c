//! The project's compiler, and what its cargo configuration says about running programs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use cargo_config2::Config;
use once_cell::sync::OnceCell;

use crate::config::value_of;
use crate::discover::Project;
use crate::exit::Failure;
use crate::log;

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
    pub rustflags: Vec<String>,
    /// The `[env]` table.
    pub variables: Vec<(String, OsString)>,
    rustc: PathBuf,
    folder: PathBuf,
    lint_help: OnceCell<String>,
}

impl Toolchain {
    pub fn of(project: &Project) -> Result<Self> {
        let unreadable =
            |error| Failure::Usage(format!("cannot read cargo's configuration: {error}"));
        let config = Config::load_with_cwd(&project.start).map_err(unreadable)?;
        let mut toolchain = Self {
            cargo: std::env::var_os("CARGO").unwrap_or("cargo".into()).into(),
            rustdoc: config.build.rustdoc.clone().unwrap_or("rustdoc".into()),
            wrapper: config
                .build
                .rustc_wrapper
                .clone()
                .filter(|path| !path.as_os_str().is_empty()),
            runner: Vec::new(),
            version: String::new(),
            host: String::new(),
            triple: String::new(),
            rustflags: Vec::new(),
            variables: config
                .env
                .iter()
                .map(|(name, set)| (name.clone(), set.value.clone()))
                .collect(),
            rustc: config.build.rustc.clone().unwrap_or("rustc".into()),
            folder: project.start.clone(),
            lint_help: OnceCell::new(),
        };
        toolchain.version = toolchain.rustc(["-vV"])?;
        let host = toolchain
            .version
            .lines()
            .find_map(|line| line.strip_prefix("host: "));
        toolchain.host = host.context("`rustc -vV` names no host")?.to_owned();
        let asked = value_of(&project.config.cargo.flags, "--target");
        let configured = config
            .build
            .target
            .iter()
            .flatten()
            .next()
            .map(|target| target.triple());
        toolchain.triple = asked.or(configured).unwrap_or(&toolchain.host).to_owned();
        if let Some(runner) = config
            .runner(toolchain.triple.as_str())
            .map_err(unreadable)?
        {
            toolchain.runner = [runner.path.into()]
                .into_iter()
                .chain(runner.args)
                .collect();
        }
        let rustflags = config
            .rustflags(toolchain.triple.as_str())
            .map_err(unreadable)?;
        toolchain.rustflags = rustflags.map(|flags| flags.flags).unwrap_or_default();
        Ok(toolchain)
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

    /// The `cfg` options that every crate has, a line each.
    pub fn cfgs(&self) -> Result<String> {
        let flags = self.rustflags.iter().map(String::as_str);
        self.rustc(
            ["--print=cfg", "--target", &self.triple]
                .into_iter()
                .chain(flags),
        )
    }

    /// Whether a lint stops a build unless it is allowed.
    pub fn denies(&self, lint: &str) -> Result<bool> {
        let help = self
            .lint_help
            .get_or_try_init(|| self.rustc(["-W", "help"]))?;
        let row = [&lint.replace('_', "-"), "deny"];
        Ok(help
            .lines()
            .any(|line| line.split_whitespace().take(2).eq(row)))
    }
}
