//! The accepted file: survivors that a project has agreed to live with.
//!
//! An entry is one line with no position in it, and entries are sorted by file and function. Moved
//! code then changes nothing, and branches that work on different functions merge.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::str::FromStr;

use crate::{Mutant, MutantId, Report, Settlement, Verdict, one_line};

const HEADER: &str =
    "# Survivors that do not fail `cargo mutate`. `cargo mutate accept` updates this file.";

/// The line that tells a file which lists the survivors of the extended set too.
const EXTENDED: &str = "# mutant-set: extended";

#[derive(Debug, Default)]
pub struct Accepted {
    /// It was written with only the basic set of mutants in view.
    is_basic: bool,
    entries: Vec<Entry>,
    /// Comments below the last entry.
    trailer: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// For readers only. It comes first because entries are sorted by it.
    label: String,
    id: MutantId,
    /// The comment lines above it, which move and go with it.
    comments: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("line {line} is neither a # comment nor a mutant's id and name: {text}")]
pub struct BadEntry {
    line: usize,
    text: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Update {
    pub added: usize,
    pub removed: usize,
    /// Entries that were kept although the run has no such mutant.
    pub unknown: usize,
    pub total: usize,
}

impl Accepted {
    /// If not, no mutant of the extended set fails a run.
    pub fn is_extended(&self) -> bool {
        !self.is_basic
    }

    pub fn extend_to_all_mutants(&mut self) {
        self.is_basic = false;
    }

    /// Sets `accepted` and `excused` on each mutant, and returns how many entries the tests now detect.
    pub fn mark(&self, report: &mut Report) -> usize {
        let ids: HashSet<&MutantId> = self.entries.iter().map(|entry| &entry.id).collect();
        let mut detected = 0;
        for mutant in &mut report.mutants {
            let listed = ids.contains(&mutant.id);
            mutant.accepted = listed && mutant.verdict.is_undetected();
            mutant.excused = self.is_basic && mutant.extended && mutant.is_new_survivor();
            detected += usize::from(listed && mutant.verdict.is_detected());
        }
        detected
    }

    /// Adds `survivors` and removes what the run detected. A run may cover only part of the
    /// code, so entries that it does not know stay, unless `prune` is set.
    /// `left_out` are mutants that exist, though the run may not have had them.
    pub fn update(
        &mut self,
        report: &Report,
        left_out: &[Mutant],
        survivors: &[&Mutant],
        prune: bool,
    ) -> Update {
        let mutants = report.mutants.iter();
        let verdicts = mutants.map(|mutant| (&mutant.id, mutant.verdict));
        let untested = left_out.iter().map(|mutant| (&mutant.id, Verdict::Pending));
        let verdicts: HashMap<_, _> = untested.chain(verdicts).collect();
        let before = self.entries.len();
        self.is_basic |= before == 0 && !report.run.extended;
        let mut listed = HashSet::new();
        self.entries.retain(|entry| {
            let verdict = verdicts.get(&entry.id);
            verdict.map_or(!prune, |verdict| !verdict.is_detected())
                && listed.insert(entry.id.clone())
        });
        let kept = self.entries.len();
        let unknown = listed
            .iter()
            .filter(|id| !verdicts.contains_key(id))
            .count();
        let new = survivors
            .iter()
            .copied()
            .filter(|mutant| listed.insert(mutant.id.clone()));
        self.entries.extend(new.map(Entry::of));
        self.entries.sort();
        Update {
            added: self.entries.len() - kept,
            removed: before - kept,
            unknown,
            total: self.entries.len(),
        }
    }
}

impl Entry {
    fn of(mutant: &Mutant) -> Self {
        let (file, description) = (&mutant.file, mutant.description());
        let label = match &mutant.function {
            Some(function) => {
                let edit = description.strip_suffix(&format!(" in {function}"));
                format!("{file}: {function}: {}", edit.unwrap_or(description))
            }
            None => format!("{file}: {description}"),
        };
        Self {
            label: one_line(&label),
            id: mutant.id.clone(),
            comments: match &mutant.settled {
                Some(proof @ Settlement::Equivalent { .. }) => {
                    vec![format!("# {}", one_line(&proof.to_string()))]
                }
                _ => Vec::new(),
            },
        }
    }
}

impl FromStr for Accepted {
    type Err = BadEntry;

    fn from_str(text: &str) -> Result<Self, BadEntry> {
        let mut entries = Vec::new();
        let mut comments = Vec::new();
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        for (text, line) in lines.zip(1..) {
            let (id, label) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            if text.is_empty() || text == HEADER || text == EXTENDED {
                continue;
            } else if text.starts_with('#') {
                comments.push(text.to_owned());
            } else if id.chars().all(|c| c.is_ascii_hexdigit()) {
                entries.push(Entry {
                    label: label.trim_start().to_owned(),
                    id: MutantId(id.to_ascii_lowercase()),
                    comments: std::mem::take(&mut comments),
                });
            } else {
                let text = crate::abridged(text, 80);
                return Err(BadEntry { line, text });
            }
        }
        Ok(Self {
            is_basic: !text.lines().any(|line| line.trim() == EXTENDED),
            entries,
            trailer: comments,
        })
    }
}

impl fmt::Display for Accepted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADER}")?;
        if !self.is_basic {
            writeln!(f, "{EXTENDED}")?;
        }
        for entry in &self.entries {
            entry
                .comments
                .iter()
                .try_for_each(|line| writeln!(f, "{line}"))?;
            writeln!(f, "{} {}", entry.id, entry.label)?;
        }
        self.trailer
            .iter()
            .try_for_each(|line| writeln!(f, "{line}"))
    }
}
