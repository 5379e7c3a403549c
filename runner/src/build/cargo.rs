//! One call of `cargo test` that builds, and writes down the tests instead of running them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, BuildScript, Message};
use mutants_os::{End, Finished, Job, Limits};

use super::dir::BuildDir;
use super::invocation::Invocation;
use super::libraries::Libraries;
use super::toolchain::Toolchain;
use super::{compilation, diagnostics, profile, shim, unused};
use crate::discover::{Member, cargo_metadata};
use crate::exit::Failure;
use crate::files;

const MACHINE_SIGNS: &[&str] = &[
    "No space left on device",
    "Disk quota exceeded",
    "Cannot allocate memory",
    "SIGKILL",
    "SIGTERM",
    "signal 9 [Killed]",
];

#[derive(Default)]
pub struct Build {
    /// Its output is cargo's own words.
    pub finished: Finished,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<BuildScript>,
    /// In cargo's order. Empty if the build failed.
    pub invocations: Vec<Invocation>,
}

impl Build {
    pub fn succeeded(&self) -> bool {
        self.finished.end == End::Exited(0)
    }

    /// Whether rustc had anything to do.
    fn compiled(&self) -> bool {
        !self.succeeded() || self.artifacts.iter().any(|artifact| !artifact.fresh)
    }

    /// It failed, and not over anything that rustc found in the code.
    fn is_doubtful(&self) -> bool {
        let has_failed = matches!(self.finished.end, End::Exited(1..) | End::Signalled(_));
        has_failed
            && (self.errors.iter().all(|it| it.spans.is_empty())
                || self.sign_of_machine().is_some())
    }

    /// A build that the machine ended says nothing about the code.
    fn sign_of_machine(&self) -> Option<&str> {
        let said = (self.errors.iter()).flat_map(|error| error.children.iter().chain([error]));
        let texts = said.map(|it| &it.message).chain([&self.finished.output]);
        let mut lines = texts.flat_map(|text| text.lines());
        let sign = lines.find(|line| MACHINE_SIGNS.iter().any(|sign| line.contains(sign)));
        sign.or(matches!(self.finished.end, End::Signalled(_)).then_some("cargo was killed"))
    }

    /// A test program that cargo did not hand to us would look like one with no tests.
    fn check_recorded(&self) -> Result<(), Failure> {
        let tests = self.artifacts.iter().filter(|built| built.profile.test);
        let mut programs = tests.filter_map(|built| Some((built.executable.as_ref()?, built)));
        match programs
            .find(|(program, _)| self.invocations.iter().all(|it| it.program != **program))
        {
            Some((_, built)) if self.succeeded() => Err(Failure::Usage(format!(
                "cargo built the tests of {} and did not start them through cargo-mutate; leave out any `--config` that sets a runner",
                built.target.name
            ))),
            _ => Ok(()),
        }
    }

    /// The warnings that are errors in any build whose lints are not capped, and are not of our making.
    pub fn denied(&self, toolchain: &Toolchain) -> Vec<&Diagnostic> {
        let lints = self
            .warnings
            .iter()
            .filter_map(|warning| Some((diagnostics::code(warning)?, warning)));
        // Rustc says who set a lint's level only with its first warning.
        let is_lowered = |note: &Diagnostic| {
            let mut lines = note.spans.iter().flat_map(|span| &span.text);
            note.message.contains("`-W ") || lines.any(|line| line.text.contains("warn("))
        };
        let lowered = lints
            .clone()
            .filter(|(_, warning)| warning.children.iter().any(is_lowered));
        let lowered: BTreeSet<_> = lowered.map(|(lint, _)| lint).collect();
        let lints = lints.filter(|(_, warning)| diagnostics::shown_digest(warning).is_none());
        let denied = lints.filter(|(lint, _)| !lowered.contains(lint) && toolchain.denies(lint));
        denied.map(|(_, warning)| warning).collect()
    }

    /// For a build with no mutant, which must succeed.
    pub(super) fn or_failure(self, dir: &BuildDir) -> Result<Self> {
        if !self.succeeded() {
            bail!(self.failure(dir));
        }
        Ok(self)
    }

    /// The error to stop with if this was a build of the user's own text.
    pub fn failure(&self, dir: &BuildDir) -> Failure {
        let errors: BTreeSet<_> = self
            .errors
            .iter()
            .filter_map(|error| error.rendered.as_deref())
            .collect();
        let is_news = |line: &&str| {
            !["Compiling ", "Download"]
                .iter()
                .any(|verb| line.trim_start().starts_with(verb))
        };
        let rest = self.finished.output.lines().filter(is_news);
        let lines: Vec<_> = errors.into_iter().map(str::trim_end).chain(rest).collect();
        Failure::Baseline(format!(
            "the tests do not build, with no mutant in the code; make `cargo test` pass first\n{}",
            dir.unshadowed(&lines.join("\n"))
        ))
    }
}

impl BuildDir<'_> {
    pub(super) fn build(&mut self, targets: &[&str], limits: Limits) -> Result<Build> {
        if std::mem::take(&mut self.may_take_users) {
            self.take_users_dependencies(targets)?;
        }
        let leaves_some_out = self.mark_unused()?;
        let mut build = self.build_once(targets, limits)?;
        if leaves_some_out && build.errors.iter().any(unused::is_about_a_crate) {
            tracing::debug!("building again: a dependency that was left out may be needed");
            self.context.unused.build_too();
            return self.build(targets, limits);
        }
        if build.is_doubtful() {
            tracing::debug!("building again: the cause may lie outside the code");
            build = self.build_once(targets, limits)?;
        }
        if build.is_doubtful() {
            files::check_room(&self.folder)?;
            if let Some(line) = build.sign_of_machine() {
                let line = mutants_report::abridged(line, 300);
                bail!(
                    "a build ran out of disk or memory, or was killed; free some and run again\n{line}"
                );
            }
        }
        build.check_recorded()?;
        let tested = &self.context.project.tested;
        (build.invocations).retain(|invocation| tested.contains(&invocation.package));
        self.builds += u32::from(build.compiled());
        Ok(build)
    }

    /// Every build selects the same packages, since together they decide the features.
    pub(super) fn cargo_test(&mut self, targets: &[&str]) -> Result<Job> {
        let command = ["test", "--message-format=json-diagnostic-short"];
        let cargo = &self.context.project.config.cargo;
        let words = [&cargo.flags[..], &["--".to_owned()], &cargo.test_args].concat();
        let packages = self.packages()?;
        self.cargo(&[&command, targets].concat(), &packages, words)
    }

    fn build_once(&mut self, targets: &[&str], limits: Limits) -> Result<Build> {
        let (mut job, cargo) = (
            self.cargo_test(targets)?,
            &self.context.project.config.cargo,
        );
        for (name, is_set) in [
            (shim::AT_ONCE, !self.is_incremental),
            (shim::FIRST_ERROR, self.stops_at_an_error),
        ] {
            job.env.push((name.into(), is_set.then(|| "1".into())));
        }
        (job.env).push((shim::SKIP.into(), Some(self.skipped.join("\n").into())));
        let ((finished, printed), mut records) =
            self.recording(Job { limits, ..job }, Self::run_tool)?;
        let mut build = Build {
            finished,
            ..Build::default()
        };
        for message in Message::parse_stream(printed.as_bytes()) {
            match message? {
                Message::CompilerArtifact(artifact) => build.artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => build.scripts.push(script),
                Message::CompilerMessage(said) => match said.message.level {
                    DiagnosticLevel::Error | DiagnosticLevel::Ice => {
                        build.errors.push(said.message)
                    }
                    DiagnosticLevel::Warning => build.warnings.push(said.message),
                    _ => {}
                },
                _ => {}
            }
        }
        let is_built = |program: &Path| !self.skipped.contains(&compilation::stem_of(program));
        (build.artifacts).retain(|it| it.executable.iter().all(|it| is_built(it.as_ref())));
        records.retain(|record| is_built(record.program.as_ref()));
        let programs = build
            .artifacts
            .iter()
            .flat_map(|built| built.executable.clone());
        let scripts = build
            .scripts
            .iter()
            .filter(|script| script.package_id.repr.starts_with("path+"));
        let generated = scripts.map(|script| script.out_dir.clone());
        self.products = programs.chain(generated).map(Into::into).collect();
        let mut libraries = Libraries::new(self, &build.artifacts);
        for record in records {
            let invocation = Invocation::new(self, record, &build.artifacts, &mut libraries)?;
            if !(invocation.is_rustdoc() && cargo.is_nextest()) {
                build.invocations.push(invocation);
            }
        }
        Ok(build)
    }

    /// Has `run` start a job of cargo's that writes down each test instead of running it.
    pub fn recording<T>(
        &mut self,
        mut job: Job,
        run: impl FnOnce(&mut Self, Job) -> Result<T>,
    ) -> Result<(T, Vec<shim::Record>)> {
        let records = self.folder.join("records");
        files::empty_folder(&records)?;
        let triple = self
            .context
            .toolchain
            .triple
            .to_uppercase()
            .replace(['-', '.'], "_");
        let runner_variable = OsString::from(format!("CARGO_TARGET_{triple}_RUNNER"));
        let recorder = shim::recorder(&self.folder, &job.cwd);
        job.env
            .push((runner_variable.clone(), Some(recorder.into())));
        job.env
            .push((shim::RECORDS.into(), Some(records.clone().into())));

        let result = run(self, job)?;
        let mut only_for_now = vec![&*runner_variable];
        only_for_now.extend(
            [shim::RECORDS, shim::AT_ONCE, shim::FIRST_ERROR, shim::SKIP].map(std::ffi::OsStr::new),
        );
        only_for_now.extend(mutants_os::LANE_VARIABLES.map(std::ffi::OsStr::new));
        let cleaned = |(_, mut record): (String, shim::Record)| {
            (record.env).retain(|(name, _)| !only_for_now.contains(&&**name));
            record
        };
        Ok((
            result,
            shim::read_records(&records)?
                .into_iter()
                .map(cleaned)
                .collect(),
        ))
    }

    /// Cargo's flags for these packages. A name and a version may also be those of a dependency.
    fn selecting(&self, packages: &BTreeSet<Member>) -> Result<Vec<String>> {
        let project = &self.context.project;
        if *packages == project.defaults {
            return Ok(Vec::new());
        }
        let ids = self.ids.get_or_try_init(|| {
            let members = cargo_metadata(&self.shadow.path(&project.start))?.packages;
            anyhow::Ok(
                (members
                    .into_iter()
                    .map(|it| (it.name.to_string(), it.id.repr)))
                .collect(),
            )
        })?;
        let flag = |name: String| format!("--package={}", ids.get(&name).unwrap_or(&name));
        Ok(project.names(packages).into_iter().map(flag).collect())
    }

    /// A cargo command such as `test`, on these packages and with these words after them.
    pub fn cargo(
        &self,
        command: &[&str],
        packages: &BTreeSet<Member>,
        words: impl IntoIterator<Item = String>,
    ) -> Result<Job> {
        let command = command.iter().map(ToString::to_string);
        let optimising = self
            .judges
            .then(|| self.context.optimiser.flags(&self.context.project));
        let args = (command.chain(self.selecting(packages)?))
            .chain(optimising.unwrap_or_default())
            .chain(self.compilers.map(|it| format!("--config=build.jobs={it}")))
            .chain(words);
        Ok(self.bare_cargo(args.collect()))
    }

    /// Cargo in the shadow, with just these arguments.
    pub fn bare_cargo(&self, args: Vec<String>) -> Job {
        let mut env = self.environment();
        env.extend(profile::variables(&self.target(), self.has_debug_info));
        Job {
            program: self.context.toolchain.cargo.clone(),
            args: args.into_iter().map(Into::into).collect(),
            env,
            cwd: self.shadow.path(&self.context.project.start),
            ..Job::default()
        }
    }
}
