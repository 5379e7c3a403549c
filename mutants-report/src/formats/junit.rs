//! JUnit XML: a suite for each file and a test case for each mutant, which passes if it is detected.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::{Mutant, Report, one_line, printable};

const DIFF_LINES: usize = 20;

pub fn junit(report: &Report) -> String {
    let mut junit = quick_junit::Report::new(super::TOOL);
    for mutants in report.mutants.chunk_by(|a, b| a.file == b.file) {
        let mut suite = TestSuite::new(one_line(&mutants[0].file));
        suite.add_test_cases(mutants.iter().map(|mutant| case(report, mutant)));
        junit.add_test_suite(suite);
    }
    junit
        .to_string()
        .expect("writing text to a string succeeds")
}

fn case(report: &Report, mutant: &Mutant) -> TestCase {
    let mut status = if mutant.verdict.is_detected() {
        TestCaseStatus::success()
    } else if mutant.is_new_survivor() && !mutant.excused {
        TestCaseStatus::non_success(NonSuccessKind::Failure)
    } else {
        TestCaseStatus::skipped()
    };
    let accepted = if mutant.accepted { ", accepted" } else { "" };
    let diff = report.changed_lines(mutant, DIFF_LINES).unwrap_or_default();
    status
        .set_type(mutant.verdict.to_string())
        .set_message(format!("{}{accepted}", mutant.verdict))
        .set_description(printable(&(diff + &mutant.remarks().join("\n"))));
    // Readers of JUnit keep one case of each name, and two mutants may share a name.
    let name = format!("{} [{}]", mutant.name, mutant.id);
    let mut case = TestCase::new(one_line(&name), status);
    case.set_classname(one_line(&mutant.file));
    if let Some(output) = &mutant.output {
        case.set_system_out(printable(output));
    }
    case
}
