//! Survivors as a reader wants them: by function, and those that one test would settle only once.

use std::collections::HashMap;

use crate::{Mutant, Report, Settlement, Tally, Verdict, count, some_of};

const TESTS_NAMED: usize = 3;
const LINES_NAMED: usize = 10;

/// The findings of one function, or of a file's code outside functions.
pub struct Group<'a> {
    pub file: &'a str,
    pub function: Option<&'a str>,
    /// Of all its mutants, detected ones too.
    pub tally: Tally,
    pub findings: Vec<Finding<'a>>,
}

pub enum Finding<'a> {
    Survivor(&'a Mutant),
    /// The mutants of a function in which no test reaches any: at least two.
    Untested(Vec<&'a Mutant>),
    /// The errors in a function that no test makes happen: at least two.
    Errors(Vec<&'a Mutant>),
    /// Edits of what a function's buffers are filled with, as in `[0; 4]`: at least two.
    Fillers(Vec<&'a Mutant>),
}

impl Report {
    /// The undetected mutants that are not accepted, in the report's order.
    pub fn findings(&self) -> Vec<Group<'_>> {
        let mut positions = HashMap::new();
        let mut functions: Vec<Vec<&Mutant>> = Vec::new();
        for mutant in &self.mutants {
            let key = (&mutant.file, &mutant.function);
            let position = *positions.entry(key).or_insert(functions.len());
            functions.resize_with(positions.len(), Vec::new);
            functions[position].push(mutant);
        }
        let group = |mutants| Group::of(self, mutants);
        functions.into_iter().filter_map(group).collect()
    }
}

impl<'a> Group<'a> {
    fn of(report: &Report, mut mutants: Vec<&'a Mutant>) -> Option<Self> {
        let tally = Tally::of(mutants.iter().copied());
        let reached = mutants.iter().any(|mutant| !mutant.reached_by.is_empty())
            || tally.detected() + tally.count(Verdict::Missed) + tally.count(Verdict::Pending) > 0;
        mutants.retain(|mutant| mutant.is_new_survivor());
        let first = *mutants.first()?;
        // Each test or proof is a finding of its own.
        let is_settled = mutants.iter().any(|mutant| mutant.is_settled());
        let findings = if !reached && !is_settled && first.function.is_some() && mutants.len() > 1 {
            vec![Finding::Untested(mutants)]
        } else {
            Finding::each(report.source(first).unwrap_or_default(), mutants)
        };
        Some(Self {
            file: &first.file,
            function: first.function.as_deref(),
            tally,
            findings,
        })
    }
}

impl<'a> Finding<'a> {
    /// Survivors that one test would settle are one finding.
    fn each(text: &str, mut survivors: Vec<&'a Mutant>) -> Vec<Self> {
        let fills_a_buffer = |mutant: &mut &Mutant| {
            let (before, after) = (text.get(..mutant.bytes.start), text.get(mutant.bytes.end..));
            mutant.operator == "literal"
                && before.is_some_and(|before| before.ends_with('['))
                && after.is_some_and(|after| after.starts_with(';'))
        };
        let errors = Vec::from_iter(survivors.extract_if(.., |mutant| mutant.operator == "error"));
        let fillers = Vec::from_iter(survivors.extract_if(.., fills_a_buffer));
        let mut findings = Vec::from_iter(survivors.into_iter().map(Self::Survivor));
        for (alike, together) in [
            (errors, Self::Errors as fn(_) -> _),
            (fillers, Self::Fillers),
        ] {
            match alike[..] {
                [] => {}
                [only] => findings.push(Self::Survivor(only)),
                _ => findings.push(together(alike)),
            }
        }
        findings.sort_by_key(|finding| (finding.mutant().line, finding.mutant().column));
        findings
    }

    /// The mutant that gives the finding its place and its verdict.
    pub fn mutant(&self) -> &'a Mutant {
        match self {
            Self::Survivor(mutant) => mutant,
            Self::Untested(mutants) | Self::Errors(mutants) | Self::Fillers(mutants) => mutants[0],
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::Survivor(mutant) => mutant.description().to_owned(),
            Self::Untested(mutants) => {
                let function = self.mutant().function.as_deref().unwrap_or_default();
                format!(
                    "no test reaches any of {} mutants in {function}",
                    mutants.len()
                )
            }
            Self::Errors(mutants) => format!(
                "no test notices if any of {} errors is swallowed",
                mutants.len()
            ),
            Self::Fillers(mutants) => format!(
                "no test notices what buffers are filled with, in {} mutants",
                mutants.len()
            ),
        }
    }

    pub fn remarks(&self) -> Vec<String> {
        match self {
            Self::Survivor(mutant) => mutant.remarks(),
            Self::Untested(_) => Vec::new(),
            Self::Errors(mutants) => vec![format!(
                "on {}; one test that makes each call fail in turn would settle them",
                lines(mutants)
            )],
            Self::Fillers(mutants) => vec![format!(
                "on {}; if they are written before they are read, skip or accept these",
                lines(mutants)
            )],
        }
    }
}

fn lines(mutants: &[&Mutant]) -> String {
    let mut lines = Vec::from_iter(mutants.iter().map(|mutant| mutant.line));
    lines.dedup();
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    format!("{noun} {}", some_of(&lines, LINES_NAMED))
}

impl Mutant {
    pub fn is_new_survivor(&self) -> bool {
        self.verdict.is_undetected() && !self.accepted
    }

    /// Whether a test or a proof takes the place of advice.
    fn is_settled(&self) -> bool {
        matches!(
            self.settled,
            Some(Settlement::Test(_) | Settlement::Equivalent { .. })
        )
    }

    /// What the tests did and why, a line each.
    pub fn remarks(&self) -> Vec<String> {
        let tests = match self.verdict {
            Verdict::Missed if !self.reached_by.is_empty() => Some(format!(
                "{} ran and did not notice: {}",
                count(self.reached_by.len(), "test"),
                some_of(&self.reached_by, TESTS_NAMED)
            )),
            Verdict::Uncovered if self.why.is_none() => {
                Some("no test reaches this code".to_owned())
            }
            _ if self.killed_by.is_empty() => None,
            _ => Some(format!(
                "killed by {}",
                some_of(&self.killed_by, TESTS_NAMED)
            )),
        };
        tests.into_iter().chain(self.particulars()).collect()
    }

    /// The remarks that its verdict does not imply.
    pub fn particulars(&self) -> Vec<String> {
        let mut remarks = Vec::from_iter(self.note.clone());
        if let Some(why) = self.why.as_ref().filter(|_| !self.is_settled()) {
            remarks.push(format!("{}: {}", why.reason, why.advice));
            if !why.samples.is_empty() {
                remarks.push(format!("values seen: {}", why.samples.join("; ")));
            }
        }
        remarks.extend(self.settled.as_ref().map(Settlement::to_string));
        remarks
    }
}
