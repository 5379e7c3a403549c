//! A test binary or a call of rustdoc, as cargo would start it.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Target};
use mutants_os::Job;
use mutants_report::TargetKind;

use super::compilation;
use super::dir::{BuildDir, INSTA_ROOT};
use super::libraries::{LIBRARY_PATH, Libraries};
use super::shim::{self, Record};
use crate::config::value_of;
use crate::discover::Member;
use crate::ids::Digest;

/// Lets a stable toolchain take unstable flags. A user who sets it has chosen for us.
const UNSTABLE: &str = "RUSTC_BOOTSTRAP";

#[derive(Clone, Debug)]
pub struct Invocation {
    pub package: Member,
    pub kind: TargetKind,
    pub target: String,
    /// False for `harness = false`, and for rustdoc.
    pub is_libtest: bool,
    /// Rustdoc can start doctests through another program since Rust 1.88.
    pub takes_run_tool: bool,
    /// The user lets only one test run at a time.
    is_serial: bool,
    pub program: PathBuf,
    pub args: Vec<OsString>,
    pub cwd: PathBuf,
    env: Vec<(OsString, Option<OsString>)>,
    /// Changes to `env` that take back what was set only for speed.
    verbatim_env: Vec<(OsString, Option<OsString>)>,
    /// What its test programs need of cargo's [`LIBRARY_PATH`], if that is known.
    libraries: Option<OsString>,
    runner: Vec<OsString>,
}

impl Invocation {
    pub(super) fn new(
        dir: &BuildDir,
        record: Record,
        artifacts: &[Artifact],
        libraries: &mut Libraries,
    ) -> Result<Self> {
        let project = &dir.context.project;
        let recorded: HashMap<_, _> = record.env.into_iter().collect();
        let name = recorded
            .get(&OsString::from("CARGO_PKG_NAME"))
            .and_then(|name| name.to_str());
        let package = name
            .and_then(|name| project.find(name))
            .context("cargo ran a test of no known package")?;
        let is_new = |(name, value): &(&OsString, &OsString)| {
            std::env::var_os(name).as_ref() != Some(*value)
        };
        let changed = recorded
            .iter()
            .filter(is_new)
            .map(|(name, value)| (name.clone(), Some(value.clone())));
        let mut env: Vec<_> = changed.collect();
        if project.config.cargo.is_nextest() {
            env.push(("NEXTEST".into(), Some("1".into())));
            env.push((
                "NEXTEST_EXECUTION_MODE".into(),
                Some("process-per-test".into()),
            ));
        }
        let program = PathBuf::from(record.program);
        let artifact =
            (artifacts.iter()).find(|built| built.executable.iter().any(|it| *it == program));
        let manifest = project.package(package).manifest_path.as_std_path();
        let target = artifact.map(|artifact| &artifact.target);
        let library = || project.package(package).name.replace('-', "_");
        let threads = recorded
            .get(OsStr::new("RUST_TEST_THREADS"))
            .and_then(|it| it.to_str());
        let threads = value_of(&project.config.cargo.test_args, "--test-threads").or(threads);
        let takes_run_tool = record.args.iter().any(|arg| arg == "--test-runtool");
        let path = recorded.get(OsStr::new(LIBRARY_PATH));
        let tested = (!record.is_rustdoc).then_some(&*program);
        let libraries = path.and_then(|path| libraries.needed(path, tested));
        let mut verbatim_env = verbatim_env(dir);
        verbatim_env.push((LIBRARY_PATH.into(), path.cloned()));
        let args = if record.is_rustdoc {
            // Linking the standard library's debug information takes as long as the rest of a doctest.
            let strip = (!dir.has_debug_info).then(|| "-Cstrip=debuginfo".into());
            without_recorder(record.args)
                .into_iter()
                .chain(strip)
                .collect()
        } else {
            record.args
        };

        Ok(Self {
            package,
            kind: target.map_or(TargetKind::Doc, kind),
            target: target.map_or_else(library, |target| target.name.clone()),
            is_libtest: target.is_some_and(|target| has_harness(manifest, target)),
            takes_run_tool,
            is_serial: threads == Some("1"),
            program,
            args,
            cwd: record.cwd,
            env,
            verbatim_env,
            libraries,
            runner: dir.context.toolchain.runner.clone(),
        })
    }

    /// Of the variables that cargo adds for any of these, from whichever file of its configuration.
    pub fn variables(all: &[Self]) -> Digest {
        let variables = all.iter().flat_map(|invocation| &invocation.env);
        Digest::of(BTreeSet::from_iter(
            variables.filter(|(name, _)| name != "CARGO_MAKEFLAGS"),
        ))
    }

    /// The name of its program. It is the same in each build folder, unless a path dependency lies
    /// outside the workspace.
    pub fn stem(&self) -> String {
        compilation::stem_of(&self.program)
    }

    pub fn is_rustdoc(&self) -> bool {
        self.kind == TargetKind::Doc
    }

    /// All its tests, as `cargo test` runs them.
    pub fn whole(&self) -> Job {
        if !self.is_rustdoc() {
            return self.job(&self.program, self.args.clone());
        }
        self.rustdoc_through(if self.takes_run_tool {
            &self.runner
        } else {
            &[]
        })
    }

    /// All its tests, as near to `cargo test` as can be: after those of its package's earlier
    /// targets, whose files they may expect, and with the user's own variables.
    pub fn verbatim(&self, all: &[Self]) -> Job {
        let earlier = all.iter().take_while(|other| !other.is_same_target(self));
        let targets = earlier
            .filter(|other| other.package == self.package)
            .chain([self]);
        let mut jobs: Vec<Job> = targets.map(Self::whole).collect();
        jobs.iter_mut()
            .for_each(|job| job.env.extend(self.verbatim_env.clone()));
        Job {
            program: mutants_os::own_executable(),
            args: vec![shim::IN_TURN.into()],
            alone: self.is_serial,
            stdin: serde_json::to_vec(&jobs).expect("a job is plain data"),
            ..Job::default()
        }
    }

    /// Whether rustdoc can be asked for fewer doctests. A filter of the user's would add to ours.
    pub fn takes_doctest_filter(&self) -> bool {
        self.is_rustdoc() && !self.args.iter().any(|arg| arg == "--test-args")
    }

    /// Whether rustdoc can be told to compile its doctests as one program, which is several times as
    /// quick. It does so unasked from edition 2024, and cannot in 2015.
    pub fn may_merge(&self) -> bool {
        let is_of = |edition: &str| self.args.iter().any(|arg| arg == edition);
        self.is_rustdoc()
            && self.takes_run_tool
            // Behind one, they would all run in one process.
            && self.runner.is_empty()
            && (is_of("--edition=2018") || is_of("--edition=2021"))
            && std::env::var_os(UNSTABLE).is_none()
            && self.env.iter().all(|(name, _)| name != UNSTABLE)
    }

    /// Rustdoc told so. The flag is not stable, so a failure shows nothing.
    pub fn merging(&self) -> Option<Self> {
        let mut merging = self.may_merge().then(|| self.clone())?;
        (merging.args).extend(["-Zunstable-options".into(), "--merge-doctests=auto".into()]);
        merging.env.push((UNSTABLE.into(), Some("1".into())));
        Some(merging)
    }

    /// The doctest at this line, with any whose line ends in the same digits: rustdoc splits a
    /// filter at its spaces, so none can hold a whole name.
    pub fn doctest_at(&self, line: usize) -> Job {
        let mut job = self.whole();
        (job.args).extend(["--test-args".into(), format!("{line})").into()]);
        job
    }

    /// These tests of a libtest program, one after the other.
    pub fn named<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Job {
        let mut args: Vec<OsString> = ["--exact", "--include-ignored", "--test-threads=1"]
            .map(Into::into)
            .into();
        args.extend(
            self.args
                .iter()
                .filter(|arg| *arg == "--nocapture" || *arg == "--no-capture")
                .cloned(),
        );
        args.extend(names.into_iter().map(Into::into));
        self.job(&self.program, args)
    }

    /// What tells its target from all others, in any build.
    pub fn identity(&self) -> (Member, TargetKind, &str) {
        (self.package, self.kind, &self.target)
    }

    pub fn is_same_target(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }

    /// Rustdoc, with each doctest started through `tool` if that is not empty.
    pub fn rustdoc_through(&self, tool: &[OsString]) -> Job {
        let mut job = self.bare_job(self.program.clone(), self.args.clone());
        let flags =
            std::iter::once("--test-runtool").chain(std::iter::repeat("--test-runtool-arg"));
        let pairs = flags
            .zip(tool)
            .map(|(flag, word)| [flag.into(), word.clone()]);
        job.args.extend(pairs.flatten());
        let setting = shim::allocator_setting().map(|(name, value)| (name, Some(value)));
        job.env.splice(..0, setting);
        job
    }

    /// A test program, in this invocation's folder and environment.
    pub fn job(&self, program: &Path, args: Vec<OsString>) -> Job {
        let mut words = (self.runner.iter().cloned().chain([program.into()])).chain(args);
        let mut job = self.bare_job(words.next().unwrap_or_default().into(), words.collect());
        let value = |path: OsString| (LIBRARY_PATH.into(), Some(path).filter(|it| !it.is_empty()));
        job.env.extend(self.libraries.clone().map(value));
        job
    }

    fn bare_job(&self, program: PathBuf, args: Vec<OsString>) -> Job {
        Job {
            program,
            args,
            env: self.env.clone(),
            cwd: self.cwd.clone(),
            alone: self.is_serial,
            ..Job::default()
        }
    }
}

fn verbatim_env(dir: &BuildDir) -> Vec<(OsString, Option<OsString>)> {
    let (project, toolchain) = (&dir.context.project, &dir.context.toolchain);

    let names = [
        "RUST_BACKTRACE",
        "INSTA_UPDATE",
        "INSTA_OUTPUT",
        INSTA_ROOT,
        "CARGO_TERM_COLOR",
        "CARGO_TERM_QUIET",
    ];
    let mut env: Vec<_> = names
        .map(|name| (name.into(), toolchain.variable(name)))
        .into();
    // Any other target folder may be the user's real one.
    if project.target == project.root.join("target") {
        env.push(("CARGO_TARGET_DIR".into(), None));
        env.push((
            "CARGO_BUILD_BUILD_DIR".into(),
            Some("{workspace-root}/target".into()),
        ));
    }
    env
}

fn without_recorder(args: Vec<OsString>) -> Vec<OsString> {
    let (mut kept, mut args) = (Vec::new(), args.into_iter().peekable());
    let shows_output = |arg: &OsString| {
        ["--nocapture", "--no-capture", "--show-output"]
            .iter()
            .any(|flag| arg == flag)
    };
    while let Some(arg) = args.next() {
        if arg == "--test-runtool"
            || arg == "--test-runtool-arg"
            || arg == "--test-args" && args.peek().is_some_and(shows_output)
        {
            args.next();
        } else {
            kept.push(arg);
        }
    }
    kept
}

fn kind(target: &Target) -> TargetKind {
    match target {
        _ if target.is_bin() => TargetKind::Bin,
        _ if target.is_test() => TargetKind::Test,
        _ if target.is_example() => TargetKind::Example,
        _ if target.is_bench() => TargetKind::Bench,
        _ => TargetKind::Lib,
    }
}

/// `cargo metadata` does not tell.
fn has_harness(manifest: &Path, target: &Target) -> bool {
    let text = std::fs::read_to_string(manifest).unwrap_or_default();
    if !text.contains("harness") {
        return true;
    }
    let manifest: toml::Table = text.parse().unwrap_or_default();
    let named = |section: &str| {
        let mut tables = manifest.get(section)?.as_array()?.iter();
        tables.find(|table| table.get("name").and_then(toml::Value::as_str) == Some(&target.name))
    };
    let table = match kind(target) {
        TargetKind::Lib | TargetKind::Doc => manifest.get("lib"),
        TargetKind::Bin => named("bin"),
        TargetKind::Test => named("test"),
        TargetKind::Example => named("example"),
        TargetKind::Bench => named("bench"),
    };
    table
        .and_then(|table| table.get("harness")?.as_bool())
        .unwrap_or(true)
}

/// The flags of `cargo test` that select a target.
pub fn target_flags(kind: TargetKind, name: &str) -> Vec<&str> {
    match kind {
        TargetKind::Lib => vec!["--lib"],
        TargetKind::Doc => vec!["--doc"],
        TargetKind::Bin => vec!["--bin", name],
        TargetKind::Test => vec!["--test", name],
        TargetKind::Example => vec!["--example", name],
        TargetKind::Bench => vec!["--bench", name],
    }
}
