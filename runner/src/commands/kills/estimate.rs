//! `cargo mutate estimate`.

use anyhow::{Result, bail};
use mutants_analysis::estimate::{Estimate, faults_left};
use mutants_report::{Analysis, Tally, count};
use serde::Serialize;

use super::last_run::LastRun;
use crate::exit::{Exit, Failure};

const ASSUMPTION: &str =
    "This assumes that the tests are as likely to detect a real fault as a mutant.";

/// Estimate how many real faults are left, from the last run's score
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cargo mutate estimate --found 12")]
pub struct Args {
    /// How many real faults these tests have found
    #[arg(long, value_name = "N")]
    found: u32,
    #[command(flatten)]
    last: LastRun,
}

#[derive(Serialize)]
struct Answer {
    found: u32,
    detected: usize,
    undetected: usize,
    #[serde(flatten)]
    estimate: Estimate,
    assumption: &'static str,
}

pub fn run(args: &Args) -> Result<Exit> {
    let report = args.last.verdicts()?;
    let tally = Tally::of(&report.mutants);
    let Some(score) = tally.percentage() else {
        bail!(Failure::Usage(
            "no mutant was tested, so there is no score to estimate from; \
             run `cargo mutate` on code that has mutants"
                .to_owned()
        ));
    };
    let (found, detected, undetected) = (args.found, tally.detected(), tally.undetected());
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
    args.last.keep(report, &analysis)?;
    let answer = Answer {
        found,
        detected,
        undetected,
        estimate,
        assumption: ASSUMPTION,
    };
    args.last.show(&analysis, &answer)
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
