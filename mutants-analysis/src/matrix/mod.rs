//! What the kill matrix says about the mutants and about the tests.

mod tables;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io;

use mutants_report::{Mutant, MutantId, Report, Tally, TestName};
use serde::Serialize;

use crate::subsets::{Relation, relations};

/// A mutant is trivial if at least this percentage of the tests that reach it kill it.
const TRIVIAL_PERCENT: usize = 90;

#[derive(Debug, Serialize)]
pub struct Findings<'a> {
    pub score: Option<f64>,
    /// The score without duplicate and subsumed mutants.
    pub distinct_score: Option<f64>,
    /// The detected mutants.
    pub mutants: Vec<MutantFinding<'a>>,
    pub tests: Vec<TestFinding<'a>>,
}

#[derive(Debug, Serialize)]
pub struct MutantFinding<'a> {
    pub id: &'a MutantId,
    pub name: &'a str,
    pub reached_by: usize,
    pub killed_by: usize,
    pub trivial: bool,
    /// The first mutant that exactly the same tests kill.
    pub duplicate_of: Option<&'a MutantId>,
    /// A harder mutant: every test that kills it kills this one too.
    pub subsumed_by: Option<&'a MutantId>,
}

#[derive(Debug, Serialize)]
pub struct TestFinding<'a> {
    pub name: &'a TestName,
    /// Its failures prove nothing, so it is credited with no kill.
    pub flaky: bool,
    pub reaches: usize,
    pub kills: usize,
    /// The mutants that no other test kills.
    pub alone_kills: Vec<&'a MutantId>,
}

/// Each detected mutant, with the steady tests that kill it.
pub fn kills(report: &Report) -> Vec<(&Mutant, Vec<&TestName>)> {
    let flaky = report.tests.iter().filter(|test| test.flaky);
    let flaky: BTreeSet<&TestName> = flaky.map(|test| &test.name).collect();
    let detected = report.mutants.iter().filter(|m| m.verdict.is_detected());
    detected
        .map(|m| {
            (
                m,
                m.killed_by.iter().filter(|t| !flaky.contains(t)).collect(),
            )
        })
        .collect()
}

/// `report` must be of a run with a complete `killed_by`.
pub fn analyse(report: &Report) -> Findings<'_> {
    let numbers = test_numbers(report);
    let mut tests: Vec<TestFinding> = (report.tests.iter())
        .map(|test| TestFinding {
            name: &test.name,
            flaky: test.flaky,
            reaches: 0,
            kills: 0,
            alone_kills: Vec::new(),
        })
        .collect();
    for mutant in judged(report) {
        for test in numbered(&numbers, &mutant.reached_by) {
            tests[test].reaches += 1;
        }
    }

    let (mut mutants, mut killer_sets) = (Vec::new(), Vec::new());
    for (mutant, killers) in kills(report) {
        let killers = numbered(&numbers, killers);
        killers.iter().for_each(|&test| tests[test].kills += 1);
        if let [test] = killers[..] {
            tests[test].alone_kills.push(&mutant.id);
        }
        let reaching = numbered(&numbers, mutant.reached_by.iter().chain(&mutant.killed_by));
        let reached_by = reaching.iter().filter(|&&test| !tests[test].flaky).count();
        let killed_by = killers.len();
        mutants.push(MutantFinding {
            id: &mutant.id,
            name: &mutant.name,
            reached_by,
            killed_by,
            trivial: killed_by > 0 && 100 * killed_by >= TRIVIAL_PERCENT * reached_by,
            duplicate_of: None,
            subsumed_by: None,
        });
        killer_sets.push(killers);
    }

    let mut distinct = 0;
    for (index, relation) in relations(&killer_sets, tests.len()).into_iter().enumerate() {
        match relation {
            Relation::Minimal => distinct += 1,
            Relation::Equals(first) => mutants[index].duplicate_of = Some(mutants[first].id),
            Relation::Holds(harder) => mutants[index].subsumed_by = Some(mutants[harder].id),
        }
    }
    let tally = Tally::of(&report.mutants);
    let counted = distinct + tally.undetected();
    Findings {
        score: tally.score(),
        distinct_score: (counted > 0).then(|| 100.0 * distinct as f64 / counted as f64),
        mutants,
        tests,
    }
}

/// A row for each judged mutant and a column for each test: 1 if the test kills the mutant, 0 if
/// it only reaches it, and empty otherwise.
pub fn write_csv(report: &Report, out: impl io::Write) -> io::Result<()> {
    let numbers = test_numbers(report);
    let mut csv = csv::Writer::from_writer(out);
    for heading in ["mutant", "verdict"] {
        csv.write_field(heading)?;
    }
    let names = report.tests.iter().map(|test| inert(&test.name.0));
    csv.write_record(names.map(Cow::into_owned))?;
    for mutant in judged(report) {
        let mut cells = vec![""; report.tests.len()];
        for (tests, mark) in [(&mutant.reached_by, "0"), (&mutant.killed_by, "1")] {
            for test in numbered(&numbers, tests) {
                cells[test] = mark;
            }
        }
        csv.write_field(&*inert(&mutant.name))?;
        csv.write_field(mutant.verdict.to_string())?;
        csv.write_record(cells)?;
    }
    csv.flush()
}

/// A spreadsheet takes a cell for a formula or a number by how it starts, unless that is `'`.
fn inert(name: &str) -> Cow<'_, str> {
    if name.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        name.into()
    } else {
        format!("'{name}").into()
    }
}

fn judged(report: &Report) -> impl Iterator<Item = &Mutant> {
    (report.mutants.iter()).filter(|m| m.verdict.is_detected() || m.verdict.is_undetected())
}

fn test_numbers(report: &Report) -> BTreeMap<&TestName, usize> {
    report
        .tests
        .iter()
        .map(|test| &test.name)
        .zip(0..)
        .collect()
}

fn numbered<'a>(
    numbers: &BTreeMap<&TestName, usize>,
    names: impl IntoIterator<Item = &'a TestName>,
) -> Vec<usize> {
    let found = names.into_iter().filter_map(|name| numbers.get(name));
    Vec::from_iter(found.copied().collect::<BTreeSet<usize>>())
}
