//! A build of the user's own text, with tests added and at most one edit, and what the tests do in it.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use cargo_metadata::diagnostic::Diagnostic;
use mutants_os::{End, Finished, Job};
use mutants_report::TargetKind;
use mutants_settle::Interface;
use mutants_settle::writing::{self, Surroundings, Test};

use super::crates::Subject;
use crate::build::{
    Build, BuildDir, Context, Instrumented, Instrumenter, diagnostics, instrumented, target_flags,
};
use crate::discover::MutantAt;
use crate::limits::Cost;
use crate::suite;

/// The integration test that holds the public tests here.
const TARGET: &str = "cargo_mutate_settled";
/// How often a test must pass, each time in a new process.
const PASSES: usize = 3;

/// The user's text with tests added, and perhaps one edit.
pub struct Plain<'a> {
    context: &'a Context,
    subject: &'a Subject<'a>,
    interface: &'a Interface,
    test_file: PathBuf,
    tests: Vec<&'a Test>,
    edit: Option<MutantAt>,
    /// All the tests are public, or else all are inside the crate.
    is_public: bool,
    /// The text that holds tests in each source, and under None in the integration test.
    laid: HashMap<Option<usize>, String>,
    /// libtest's name for each test, by the name of its function.
    names: HashMap<&'a str, String>,
}

/// Outside the shadow, whose `tests` may be a link to anywhere.
fn test_file(dir: &BuildDir) -> PathBuf {
    dir.folder.join("settled.rs")
}

/// A build folder whose manifest has the integration test.
pub fn open<'a>(context: &'a Context, subject: &Subject, number: usize) -> Result<BuildDir<'a>> {
    let mut dir = BuildDir::open(context, &format!("confirm-{number}"), None)?;
    dir.is_incremental = true;
    let path = subject.package(context).manifest_path.as_std_path();
    let mut manifest: toml::Table = fs::read_to_string(dir.shadow.path(path))?.parse()?;
    let entry = [
        ("name", TARGET.to_owned()),
        ("path", test_file(&dir).to_string_lossy().into_owned()),
    ];
    let entry = toml::Table::from_iter(entry.map(|(key, value)| (key.to_owned(), value.into())));
    if let toml::Value::Array(tests) = manifest
        .entry("test")
        .or_insert(toml::Value::Array(Vec::new()))
    {
        tests.push(entry.into());
    }
    fs::write(test_file(&dir), "")?;
    dir.shadow.write(path, &manifest.to_string())?;
    Ok(dir)
}

impl<'a> Plain<'a> {
    pub fn new(
        dir: &BuildDir<'a>,
        subject: &'a Subject,
        interface: &'a Interface,
        tests: Vec<&'a Test>,
    ) -> Self {
        Self {
            context: dir.context,
            subject,
            interface,
            test_file: test_file(dir),
            is_public: tests.iter().all(|test| test.file.is_none()),
            tests,
            edit: None,
            laid: HashMap::new(),
            names: HashMap::new(),
        }
    }

    /// Those that compile, and pass every time.
    pub fn steady_tests(mut self, dir: &mut BuildDir) -> Result<Vec<&'a Test>> {
        if self.tests.is_empty() {
            return Ok(Vec::new());
        }
        let build = instrumented(dir, &mut self)?;
        let mut passes = 0;
        while passes < PASSES && !self.tests.is_empty() {
            let Some(finished) = self.run(dir, &build)? else {
                return Ok(Vec::new());
            };
            let (known, passed) = (self.tests.len(), self.reported(&finished, "ok"));
            for test in self.tests.iter().filter(|test| !passed.contains(test)) {
                tracing::debug!(
                    "settle drops a test that does not pass on the original:\n{}",
                    test.code()
                );
            }
            self.tests = passed;
            passes = if self.tests.len() == known {
                passes + 1
            } else {
                0
            };
        }
        Ok(self.tests)
    }

    /// Those that fail with an edit. Only libtest's own word counts: a signal or a limit may have another cause.
    pub fn failing_tests(mut self, dir: &mut BuildDir, edit: MutantAt) -> Result<Vec<&'a Test>> {
        self.edit = Some(edit);
        let build = instrumented(dir, &mut self)?;
        let finished = self
            .run(dir, &build)?
            .filter(|finished| matches!(finished.end, End::Exited(_)));
        Ok(finished.map_or(Vec::new(), |finished| self.reported(&finished, "FAILED")))
    }

    fn reported(&self, finished: &Finished, result: &str) -> Vec<&'a Test> {
        let is_reported = |test: &&Test| {
            let name = &self.names[test.name.as_str()];
            ["", " - should panic"].iter().any(|kind| {
                finished
                    .output
                    .contains(&format!("test {name}{kind} ... {result}"))
            })
        };
        self.tests.iter().copied().filter(is_reported).collect()
    }

    /// None if the tests were not built.
    fn run(&self, dir: &BuildDir, build: &Build) -> Result<Option<Finished>> {
        let invocation = match self.is_public {
            true => build
                .invocations
                .iter()
                .find(|found| found.target == TARGET),
            false => self.subject.unit_tests(build),
        };
        let Some(invocation) = invocation else {
            return Ok(None);
        };
        let limits = self.context.project.config.limits.rebuilt(Cost::default());
        let names = self
            .tests
            .iter()
            .map(|test| self.names[test.name.as_str()].as_str());
        suite::run(
            &mut dir.lanes(1, 0)?[0],
            &Job {
                limits,
                ..invocation.named(names)
            },
        )
        .map(Some)
    }
}

impl Instrumenter for Plain<'_> {
    fn instrument(&mut self) -> Result<HashMap<usize, Instrumented>> {
        let sources = &self.context.sources;
        self.laid.clear();
        if let Some(at) = self.edit {
            let (mut text, site) = (sources[at.file].text.clone(), at.get(sources));
            text.replace_range(site.bytes.clone(), &site.replacement);
            self.laid.insert(Some(at.file), text);
        }
        for (file, tests) in writing::by_file(self.tests.iter().copied()) {
            let original = || {
                file.map(|file| sources[file].text.clone())
                    .unwrap_or_default()
            };
            let text = self.laid.entry(file).or_insert_with(original);
            let added = writing::added(
                &tests,
                &Surroundings {
                    interface: self.interface,
                    present: text,
                },
            );
            *text += &added.text;
            self.names.extend(
                tests
                    .iter()
                    .map(|test| (test.name.as_str(), format!("{}{}", added.prefix, test.name))),
            );
        }
        // Writing the same text again would only make cargo look at it.
        let public = self
            .laid
            .get(&None)
            .filter(|text| fs::read_to_string(&self.test_file).ok().as_ref() != Some(text));
        public.map_or(Ok(()), |text| fs::write(&self.test_file, text))?;
        let texts = self
            .laid
            .iter()
            .filter_map(|(file, text)| Some(((*file)?, Instrumented::Text(text.clone()))));
        Ok(texts.collect())
    }

    /// Drops the tests that do not compile with the original.
    fn blame(&mut self, dir: &BuildDir, errors: &[Diagnostic]) -> bool {
        let known = self.tests.len();
        for error in errors.iter().filter(|_| self.edit.is_none()) {
            let Some((span, _)) =
                diagnostics::spans(error).find(|(span, _)| span.expansion.is_none())
            else {
                continue;
            };
            let file = dir.source_at(&span.file_name);
            let text = self.laid.get(&file).map_or("", String::as_str);
            let (before, after) = text
                .split_at_checked(span.byte_start as usize)
                .unwrap_or_default();
            let start = |test: &&&Test| before.rfind(&format!("fn {}(", test.name));
            let own = self.tests.iter().filter(|test| test.file == file);
            let culprit = own
                .filter(|test| start(test).is_some())
                .max_by_key(start)
                .copied();
            // An error above every test is in an import that they share.
            let imported = mutants_engine::words(after).next().unwrap_or_default();
            tracing::debug!(
                "settle drops a test that does not compile: {}\n{}",
                error.message,
                culprit.map(Test::code).unwrap_or_default()
            );
            self.tests.retain(|test| {
                culprit.map_or(test.file != file || !test.imports(imported), |culprit| {
                    *test != culprit
                })
            });
        }
        self.tests.len() < known && !self.tests.is_empty()
    }

    fn targets(&self) -> Vec<&str> {
        match self.is_public {
            true => target_flags(TargetKind::Test, TARGET),
            false => self.subject.flags(),
        }
    }
}
