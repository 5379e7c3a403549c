//! Survivors as a reader wants them: by function, and an untested function only once.

use std::collections::HashMap;

use crate::{Mutant, Report, Tally, Verdict, count, some_of};

const TESTS_NAMED: usize = 3;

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
        functions.into_iter().filter_map(Group::of).collect()
    }
}

impl<'a> Group<'a> {
    fn of(mut mutants: Vec<&'a Mutant>) -> Option<Self> {
        let tally = Tally::of(mutants.iter().copied());
        let reached = mutants.iter().any(|mutant| !mutant.reached_by.is_empty())
            || tally.detected() + tally.count(Verdict::Missed) + tally.count(Verdict::Pending) > 0;
        mutants.retain(|mutant| mutant.is_new_survivor());
        let first = *mutants.first()?;
        let findings = if !reached && first.function.is_some() && mutants.len() > 1 {
            vec![Finding::Untested(mutants)]
        } else {
            mutants.into_iter().map(Finding::Survivor).collect()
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
    /// The mutant that gives the finding its place and its verdict.
    pub fn mutant(&self) -> &'a Mutant {
        match self {
            Self::Survivor(mutant) => mutant,
            Self::Untested(mutants) => mutants[0],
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
        }
    }

    pub fn remarks(&self) -> Vec<String> {
        match self {
            Self::Survivor(mutant) => mutant.remarks(),
            Self::Untested(_) => Vec::new(),
        }
    }
}

impl Mutant {
    pub fn is_new_survivor(&self) -> bool {
        self.verdict.is_undetected() && !self.accepted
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
        if let Some(why) = &self.why {
            remarks.push(format!("{}: {}", why.reason, why.advice));
            if !why.samples.is_empty() {
                remarks.push(format!("values seen: {}", why.samples.join("; ")));
            }
        }
        remarks
    }
}
