//! The tests, and what a part of them must do to stand for the whole.

use std::collections::BTreeSet;

use anyhow::Result;
use mutants_analysis::cover::Obligation;
use mutants_analysis::matrix;
use mutants_coverage::logic::Form;
use mutants_report::{Report, TargetKind, Test, TestName, count};

use crate::analyses::mcdc::Measured;
use crate::build::Context;
use crate::discover::Catalog;

#[derive(serde::Serialize, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    Kills,
    Coverage,
    Mcdc,
}

pub struct Demands {
    pub goal: Goal,
    pub tests: Vec<Test>,
    pub obligations: Vec<Obligation<TestName>>,
    /// What is kept, in words.
    pub kept: String,
    /// Killers that are no listed test, and so cannot be chosen. Only rustdoc has those: it may
    /// fail in a doctest that is just compiled, or as a whole.
    pub unlisted: Vec<TestName>,
}

impl Demands {
    pub fn of_coverage(context: &Context, catalog: &Catalog, mcdc: Option<Form>) -> Result<Self> {
        let measured = Measured::of(context, catalog)?;
        let also = mcdc.map(|form| format!(" and {form} MC/DC"));
        Ok(Self {
            goal: mcdc.map_or(Goal::Coverage, |_| Goal::Mcdc),
            obligations: measured.obligations(mcdc),
            kept: format!(
                "the coverage{} ({})",
                also.unwrap_or_default(),
                measured.scope
            ),
            tests: measured.tests,
            unlisted: Vec::new(),
        })
    }

    pub fn of_kills(report: &Report) -> Self {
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
        Self {
            goal: Goal::Kills,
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
}
