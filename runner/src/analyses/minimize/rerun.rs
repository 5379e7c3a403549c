//! Command lines that run some of a suite's tests. Where they cannot be exact, they run more.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mutants_report::{TargetKind, Test, TestName, TestOrigin};

use crate::build::target_flags;
use crate::config::without_targets;
use crate::discover::Project;

pub struct Rerun<'a> {
    project: &'a Project,
    kept: Vec<&'a TestOrigin>,
    dropped: Vec<&'a TestOrigin>,
}

impl<'a> Rerun<'a> {
    pub fn new(project: &'a Project, tests: &'a [Test], keep: &[TestName]) -> Self {
        let keep: BTreeSet<&TestName> = keep.iter().collect();
        let origins = |is_kept: bool| {
            let tests = tests.iter().filter(|t| keep.contains(&t.name) == is_kept);
            tests.flat_map(|test| &test.origin).collect()
        };
        Self {
            project,
            kept: origins(true),
            dropped: origins(false),
        }
    }

    /// For the tool whose rules the run followed. With nothing to run, there are none.
    pub fn commands(&self, with_rustdoc: bool) -> Result<Vec<String>> {
        let commands = if self.project.config.cargo.is_nextest() {
            Vec::from_iter(self.nextest_filter().map(|filter| self.nextest(filter)))
        } else {
            let mut targets: BTreeSet<_> = self.kept.iter().map(|test| selector(test)).collect();
            targets.extend(with_rustdoc.then(|| vec!["--doc"]));
            targets.iter().map(|flags| self.cargo_test(flags)).collect()
        };
        let line = |words: &Vec<String>| Ok(shlex::try_join(words.iter().map(String::as_str))?);
        commands.iter().map(line).collect()
    }

    /// It leaves out doctests, as nextest does.
    pub fn nextest_filter(&self) -> Option<String> {
        let mut binaries: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for test in &self.kept {
            let Some(id) = binary_id(test) else { continue };
            let name = test.filter.as_ref().map(|name| format!("test(={name})"));
            (binaries.entry(id).or_default()).push(name.unwrap_or("all()".to_owned()));
        }
        let terms = (binaries.iter())
            .map(|(id, tests)| format!("binary_id(={id}) & ({})", tests.join(" | ")));
        terms.reduce(|terms, term| format!("{terms} | {term}"))
    }

    fn nextest(&self, filter: String) -> Vec<String> {
        let cargo = &self.project.config.cargo;

        let mut words = self.start(&["nextest", "run"]);
        words.extend(cargo.flags_for_nextest().chain(cargo.nextest.rules.clone()));
        let is_filterset =
            |flag: &&String| flag.starts_with("--filter") || flag.starts_with("--partition");
        words.extend(
            cargo
                .nextest
                .choice
                .iter()
                .filter(|it| !is_filterset(it))
                .cloned(),
        );
        if cargo.test_args.iter().any(|flag| runs_ignored(flag)) {
            words.push("--run-ignored=all".to_owned());
        }
        words.extend(["-E".to_owned(), filter]);
        words
    }

    fn cargo_test(&self, target: &[&str]) -> Vec<String> {
        let cargo = &self.project.config.cargo;
        let mut for_tests = cargo.test_args.clone();
        let mut words = self.start(&["test"]);
        words.extend(without_targets(cargo.flags.clone()));
        words.extend(target.iter().map(ToString::to_string));
        let names = |tests: &[&'a TestOrigin]| -> Option<Vec<&'a str>> {
            let tests = tests.iter().filter(|test| selector(test) == target);
            tests.map(|test| test.filter.as_deref()).collect()
        };
        // A target with no names runs whole, and so does one that loses no test.
        if let Some((kept, dropped)) = names(&self.kept).zip(names(&self.dropped))
            && !dropped.is_empty()
        {
            for_tests.retain(|flag| flag != "--exact");
            if target == ["--doc"] {
                let words = kept.iter().map(|name| rarest_word(name, &dropped));
                for_tests.extend(BTreeSet::from_iter(words).into_iter().map(str::to_owned));
            } else {
                for_tests.extend(["--exact"].into_iter().chain(kept).map(str::to_owned));
            }
        }
        words.extend((!for_tests.is_empty()).then(|| "--".to_owned()));
        [words, for_tests].concat()
    }

    /// Every command names all the run's packages, since together they decide the features.
    fn start(&self, subcommand: &[&str]) -> Vec<String> {
        let (project, members) = (self.project, self.project.members().count());
        let packages = match project.names(&project.tested) {
            _ if members == 1 => Vec::new(),
            names if names.len() == members => vec!["--workspace".to_owned()],
            names => (names.into_iter().flat_map(|name| ["-p".to_owned(), name])).collect(),
        };
        let program = ["cargo"].iter().chain(subcommand).map(ToString::to_string);
        program.chain(packages).collect()
    }
}

fn runs_ignored(flag: &str) -> bool {
    flag == "--ignored" || flag == "--include-ignored"
}

fn selector(test: &TestOrigin) -> Vec<&str> {
    target_flags(test.kind, &test.target)
}

fn binary_id(test: &TestOrigin) -> Option<String> {
    let (package, target) = (&test.package, &test.target);
    Some(match test.kind {
        TargetKind::Doc => return None,
        TargetKind::Lib => package.clone(),
        TargetKind::Test => format!("{package}::{target}"),
        TargetKind::Bin => format!("{package}::bin/{target}"),
        TargetKind::Example => format!("{package}::example/{target}"),
        TargetKind::Bench => format!("{package}::bench/{target}"),
    })
}

/// Rustdoc splits a filter at its spaces, so a doctest can be asked for only by a word of its name.
fn rarest_word<'a>(name: &'a str, unwanted: &[&str]) -> &'a str {
    let words = name.split_whitespace().filter(|w| !w.starts_with('-'));
    let matches = |word: &&str| unwanted.iter().filter(|name| name.contains(word)).count();
    words.min_by_key(matches).unwrap_or_default()
}
