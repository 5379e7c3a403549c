//! How many real faults are left.

use anyhow::{Result, bail};
use mutants_analysis::estimate::{Estimate, faults_left};
use mutants_report::{Analysis, Report, Tally, count};
use serde::Serialize;

use crate::exit::Failure;

const ASSUMPTION: &str =
    "This assumes that the tests are as likely to detect a real fault as a mutant.";

#[derive(Serialize)]
pub struct Answer {
    found: u32,
    detected: usize,
    undetected: usize,
    #[serde(flatten)]
    estimate: Estimate,
    assumption: &'static str,
}

pub fn estimate(report: &Report, found: u32) -> Result<(Analysis, Answer)> {
    let tally = Tally::of(&report.mutants);
    let Some(score) = tally.percentage() else {
        bail!(Failure::Usage(
            "no mutant was tested, so there is no score to estimate from; \
             run `cargo mutate` on code that has mutants"
                .to_owned()
        ));
    };
    let (detected, undetected) = (tally.detected(), tally.undetected());
    let estimate = faults_left(found, detected, undetected);
    let basis = format!(
        "The tests have found {}, and detect {detected} of {} ({score}).",
        count(found as usize, "real fault"),
        count(detected + undetected, "mutant"),
    );
    let analysis = Analysis {
        kind: "estimate".to_owned(),
        title: "Faults left".to_owned(),
        summary: vec![basis, in_words(estimate), ASSUMPTION.to_owned()],
        tables: Vec::new(),
    };

    let answer = Answer {
        found,
        detected,
        undetected,
        estimate,
        assumption: ASSUMPTION,
    };
    Ok((analysis, answer))
}

fn in_words(Estimate { left, low, high }: Estimate) -> String {
    match left.zip(high) {
        Some((left, high)) => {
            format!("About {left:.1} faults are left; the 95% interval is {low} to {high}.")
        }
        None => format!(
            "With no mutant detected there is no estimate; the 95% interval starts at {low} and has no end."
        ),
    }
}
