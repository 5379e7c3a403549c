//! The analyses that follow from a report alone.

use mutants_analysis::{matrix, pairs};
use mutants_report::Report;

/// Adds what follows from the data that only some runs record.
pub fn add_derived(report: &mut Report) {
    if report.run.matrix && !report.is_interrupted() {
        report.set_analysis(matrix::analyse(report).analysis());
    }
    if let Some(tried) = &report.second_order {
        report.set_analysis(pairs::analysis(tried, &report.mutants));
    }
}
