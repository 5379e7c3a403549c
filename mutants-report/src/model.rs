//! The contents of `report.json`. Fields are only ever added, each with a default.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Analysis, MutantId, Settlement, TestName, Unjudged, Why};

/// The value of the `format` field that this release writes.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    #[serde(default)]
    pub run: Run,
    /// Ordered by file, then position.
    pub mutants: Vec<Mutant>,
    #[serde(default)]
    pub tests: Vec<Test>,
    /// The exact text of each file that has mutants, byte order mark and line ends included.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    /// What a reader should know beside the verdicts, a sentence each.
    #[serde(default)]
    pub notes: Vec<String>,
    /// With `--since` or `--in-diff`, the changed code that got no verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unjudged: Vec<Unjudged>,
    /// At most one of each kind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub analyses: Vec<Analysis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second_order: Option<SecondOrder>,
    /// A later run was started, and has not finished. The name of the file tells this.
    #[serde(skip)]
    pub is_superseded: bool,
}

impl Report {
    /// Adds an analysis, in place of an earlier one of its kind.
    pub fn set_analysis(&mut self, analysis: Analysis) {
        self.analyses.retain(|old| old.kind != analysis.kind);
        self.analyses.push(analysis);
    }

    /// Whether a mutant or a pair of them is pending.
    pub fn is_interrupted(&self) -> bool {
        let pairs = self.second_order.iter().flat_map(|tried| &tried.pairs);
        let verdicts = self.mutants.iter().map(|mutant| mutant.verdict);
        (verdicts.chain(pairs.map(|pair| pair.verdict))).any(|verdict| verdict == Verdict::Pending)
    }
}

/// What `--order 2` tried.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SecondOrder {
    /// How many pairs there were to draw from.
    pub eligible: usize,
    /// How many more had separate edits, yet could not be switched on together.
    pub inseparable: usize,
    pub pairs: Vec<Pair>,
}

/// Two detected mutants of one function, switched on together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub mutants: [MutantId; 2],
    pub verdict: Verdict,
}

/// What was asked for, and what it cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub language: Language,
    /// In words: which packages, and whether all their code or only `#[mutate]` items.
    pub scope: String,
    /// The flags that select the same mutants and tests again.
    pub arguments: Vec<String>,
    /// The flags for `cargo test`, besides those that select packages and targets.
    pub cargo_arguments: Vec<String>,
    /// The workspace root relative to the root of its git repository; empty if they are the same.
    pub repository_prefix: String,
    /// A digest of the sources, flags and mutants before sharding. Shards of one run share it.
    pub selection: String,
    /// The run was limited by `--in-diff` or `--since`.
    pub changed_lines_only: bool,
    /// A filter on the command line left mutants out.
    pub filtered: bool,
    pub shard: Option<Shard>,
    /// Every reaching test was run for every mutant, so each `killed_by` is complete.
    pub matrix: bool,
    /// The extended set of mutants was asked for.
    pub extended: bool,
    pub builds: u32,
    /// How many verdicts were kept from an earlier run.
    pub reused: usize,
    pub seconds: f64,
}

impl Run {
    /// Whether it was asked for only a part of its packages' mutants.
    pub fn is_partial(&self) -> bool {
        self.filtered || self.changed_lines_only || self.shard.is_some()
    }

    /// Whether it has every mutant of the other that still exists.
    pub fn supersedes(&self, other: &Self) -> bool {
        !self.is_partial() && self.arguments == other.arguments
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Language {
    #[default]
    Rust,
    Shell,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 0.
    pub index: usize,
    pub count: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mutant {
    pub id: MutantId,
    pub name: String,
    /// Relative to the workspace root, with forward slashes.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters. A byte order mark is not counted.
    pub column: usize,
    #[serde(default)]
    pub end_line: usize,
    /// Just past the last character of `original`.
    #[serde(default)]
    pub end_column: usize,
    /// Where `original` stands in the file's text. Putting `replacement` there is the whole edit.
    #[serde(default)]
    pub bytes: Range<usize>,
    pub function: Option<String>,
    pub operator: String,
    pub original: String,
    pub replacement: String,
    pub verdict: Verdict,
    pub via: Option<Via>,
    pub killed_by: Vec<TestName>,
    #[serde(default)]
    pub reached_by: Vec<TestName>,
    /// The tests under which the mutant changed the value at its site. Null if unknown.
    #[serde(default)]
    pub infected_by: Option<Vec<TestName>>,
    /// Why it was not run, or what was unusual about its verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What the killing test printed, or rustc's error for an unviable mutant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Why it survived, if that was looked into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    /// The test that catches it or the proof that none can, if one was looked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settled: Option<Settlement>,
    /// It is undetected and listed in the accepted file, so it does not fail the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accepted: bool,
    /// Only the extended set has it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extended: bool,
    /// It survives, but does not fail the run, as the accepted file knows only the basic set.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub excused: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Test {
    pub name: TestName,
    /// Its time with no mutant active.
    pub seconds: f64,
    /// It failed at least once with no mutant active.
    pub flaky: bool,
    pub origin: Option<TestOrigin>,
}

/// How `cargo test` selects a test.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestOrigin {
    pub package: String,
    pub kind: TargetKind,
    pub target: String,
    /// libtest's bare name. None if the target runs as one unit.
    pub filter: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TargetKind {
    Lib,
    Bin,
    Test,
    Example,
    Bench,
    Doc,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Caught,
    Timeout,
    Missed,
    Uncovered,
    Unviable,
    NotBuilt,
    Skipped,
    Flaky,
    #[default]
    Pending,
}

impl Verdict {
    pub const ALL: [Verdict; 9] = [
        Self::Caught,
        Self::Timeout,
        Self::Missed,
        Self::Uncovered,
        Self::Unviable,
        Self::NotBuilt,
        Self::Skipped,
        Self::Flaky,
        Self::Pending,
    ];

    pub fn is_detected(self) -> bool {
        matches!(self, Self::Caught | Self::Timeout)
    }

    pub fn is_undetected(self) -> bool {
        matches!(self, Self::Missed | Self::Uncovered)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// How a mutant was run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Via {
    Switch,
    Rebuild,
}
