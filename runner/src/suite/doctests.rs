//! Doctests, compiled once and kept as programs.

use std::collections::HashMap;

use anyhow::Result;
use mutants_engine::{weave::RUNTIME, words};
use mutants_os::End;
use serde::{Deserialize, Serialize};

use super::test::{Doctest, Test};
use super::{baseline::Symptoms, transcript};
use crate::build::{BuildDir, Context, DOCTESTS, Invocation, shim};
use crate::limits::Cost;

const MEMORY: &str = "merging";

/// One program with fewer doctests takes longer to compile than one for each.
pub const WORTH_MERGING: usize = 4;

/// Whether doctests that `cargo test` compiles one by one may be compiled together.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Merging {
    Allowed,
    Never,
}

impl Merging {
    /// As the last baseline found that it must be.
    pub fn remembered(context: &Context) -> Self {
        context.cache.read(MEMORY).unwrap_or(Self::Never)
    }

    pub(super) fn remember(self, context: &Context) -> Result<()> {
        context.cache.write(MEMORY, &self)
    }
}

pub struct Compiled {
    /// None if they can only be run as one unit.
    pub tests: Option<Vec<Test>>,
    pub cost: Cost,
    /// If some do not compile because they evaluate a switch.
    pub broken: Option<(Test, Symptoms)>,
}

/// `index` is that of the invocation.
pub fn compile(
    dir: &mut BuildDir,
    (index, invocation): (usize, &Invocation),
    merging: Merging,
) -> Result<Compiled> {
    let is_wanted = merging == Merging::Allowed && estimate(dir, invocation) >= WORTH_MERGING;
    if let Some(merging) = invocation.merging().filter(|_| is_wanted) {
        let compiled = keep(dir, index, &merging)?;
        if compiled.tests.is_some() {
            return Ok(compiled);
        }
    }
    keep(dir, index, invocation)
}

/// The blocks of Rust in the sources of a package.
fn estimate(dir: &BuildDir, invocation: &Invocation) -> usize {
    let manifest = &dir
        .context
        .project
        .package(invocation.package)
        .manifest_path;
    let folder = dunce::canonicalize(manifest.with_file_name("")).unwrap_or_default();
    let own = (dir.context.sources.iter()).filter(|file| file.path.starts_with(&folder));
    let blocks = own.flat_map(|file| file.text.split("```").skip(1).step_by(2));
    let tags = blocks.filter_map(|block| block.lines().next());
    let is_run = |tag| ["rust", "should_panic", "no_run"].contains(&tag);
    tags.filter(|tags| words(tags).all(is_run)).count()
}

/// Rustdoc hands each compiled doctest to us. We keep it and fail, so that rustdoc prints its name.
fn keep(dir: &mut BuildDir, index: usize, invocation: &Invocation) -> Result<Compiled> {
    let folder = dir.folder.join(DOCTESTS);
    let mut job = invocation.rustdoc_through(&[
        mutants_os::own_executable().into(),
        shim::KEEP_DOCTEST.into(),
    ]);
    job.env
        .push((shim::RECORDS.into(), Some(folder.clone().into())));
    let (finished, printed) = dir.run_tool(job)?;
    let tests = named(index, &printed, shim::read_records(&folder)?);
    Ok(Compiled {
        tests: tests.filter(|tests| finished.end == End::Exited(0) || tests.iter().any(has_failed)),
        cost: Cost::from(&finished),
        broken: broken_by_weaving(index, &printed),
    })
}

/// To rustdoc, a `should_panic` doctest has passed.
fn has_failed(test: &Test) -> bool {
    test.doctest.as_ref().is_some_and(|it| !it.should_panic)
}

/// None unless what rustdoc printed gives each record a name, and names nothing else.
fn named(index: usize, printed: &str, records: Vec<(String, shim::Record)>) -> Option<Vec<Test>> {
    let token = |output: &str| Some(output.split_once(shim::TOKEN)?.1.lines().next()?.to_owned());
    let mut names: HashMap<String, &str> = transcript::failures(printed)
        .filter_map(|(name, output)| Some((token(output)?, name)))
        .collect();
    let is_understood = transcript::culprits(printed).len() == names.len()
        && (transcript::is_complete(printed) || printed.trim().is_empty());
    let mut passed = transcript::lines(printed)
        .filter(|line| line.result == "ok" && !line.is_only_compiled)
        .map(|line| line.name);
    let mut tests = Vec::new();
    for (token, record) in records {
        let failed = names.remove(&token);
        let merged_index = record
            .env
            .into_iter()
            .find(|(name, _)| name == shim::MERGED_INDEX)
            .map(|(_, value)| value);
        let doctest = Doctest {
            program: record.program.into(),
            cwd: record.cwd,
            merged_index,
            should_panic: failed.is_none(),
        };
        let name = failed.or_else(|| passed.next())?;
        tests.push(Test::new(index, Some(name), Some(doctest)));
    }
    tests.sort_by(|a, b| a.bare_name.cmp(&b.bare_name));
    (is_understood && passed.next().is_none()).then_some(tests)
}

/// Running such a target would compile all its doctests several times more, only to fail again.
fn broken_by_weaving(invocation: usize, printed: &str) -> Option<(Test, Symptoms)> {
    let failures = transcript::failures(printed).filter(|(_, errors)| errors.contains(RUNTIME));
    let (names, output): (Vec<_>, String) = failures.unzip();
    let test = Test {
        name: (*names.first()?).into(),
        ..Test::new(invocation, None, None)
    };
    let reached = Vec::new();
    Some((test, Symptoms { output, reached }))
}
