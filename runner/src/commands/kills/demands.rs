//! The tests, and what a part of them must do to stand for the whole.

use std::collections::BTreeSet;

use anyhow::Result;
use mutants_analysis::cover::Obligation;
use mutants_analysis::matrix;
use mutants_coverage::logic::Form;
use mutants_report::{Report, TargetKind, Test, TestName, count};

use super::last_run::LastRun;
use crate::commands::coverage::Measured;
use crate::pipeline;

pub struct Demands {
    pub tests: Vec<Test>,
    pub obligations: Vec<Obligation<TestName>>,
    /// What is kept, in words.
    pub kept: String,
    /// Killers that are no listed test, and so cannot be chosen. Only rustdoc has those: it may
    /// fail in a doctest that is just compiled, or as a whole.
    pub unlisted: Vec<TestName>,
}

/// Each comes with the report that is to hold the answer.
impl Demands {
    pub fn of_kills(last: &LastRun) -> Result<(Self, Report)> {
        let report = last.matrix()?;
        Ok((kills(&report), report))
    }

    pub fn of_coverage(last: &LastRun, mcdc: Option<Form>) -> Result<(Self, Report)> {
        let report = last.report()?;
        let (context, catalog) = pipeline::prepare(&last.arguments(report.as_ref())?)?;
        let measured = Measured::of(&context, &catalog)?;
        let also = mcdc.map(|form| format!(" and {form} MC/DC"));
        let demands = Self {
            obligations: measured.obligations(mcdc),
            kept: format!(
                "the coverage{} ({})",
                also.unwrap_or_default(),
                measured.scope
            ),
            tests: measured.tests,
            unlisted: Vec::new(),
        };
        let empty = || Report {
            format: mutants_report::FORMAT,
            run: catalog.run,
            ..Report::default()
        };
        Ok((demands, report.unwrap_or_else(empty)))
    }
}

fn kills(report: &Report) -> Demands {
    let listed: BTreeSet<&TestName> = report.tests.iter().map(|test| &test.name).collect();
    let (detected, mut obligations) = (matrix::kills(report), Vec::new());
    let mut unlisted = BTreeSet::new();
    for (_, killers) in &detected {
        if killers.iter().any(|test| listed.contains(test)) {
            obligations.push(Obligation::AnyOf(
                killers.iter().copied().cloned().collect(),
            ));
        } else {
            unlisted.extend(killers.iter().copied());
        }
    }
    if !unlisted.is_empty() {
        let is_doctest = |test: &&Test| test.origin.iter().any(|o| o.kind == TargetKind::Doc);
        let doctests = report.tests.iter().filter(is_doctest);
        obligations.extend(doctests.map(|test| Obligation::AnyOf(vec![test.name.clone()])));
    }
    let shard = report.run.shard.map(|shard| format!("; shard {shard}"));
    Demands {
        tests: report.tests.clone(),
        obligations,
        kept: format!(
            "the kills of {} ({}{})",
            count(detected.len(), "mutant"),
            report.run.scope,
            shard.unwrap_or_default()
        ),
        unlisted: unlisted.into_iter().cloned().collect(),
    }
}
