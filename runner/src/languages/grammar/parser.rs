//! Feeds the inputs to the user's parser.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use mutants_grammar::Input;
use mutants_os::{End, Finished, Job, Lane, Limit};
use mutants_report::abridged;
use serde::Serialize;

use crate::exit::Failure;
use crate::languages::common::{check_for_sh, sh};
use crate::limits::{Cost, LimitConfig};
use crate::parallel;

const RUST_PANIC: i32 = 101;
/// A shell's own statuses for a command that it cannot execute or find.
const NOT_RUN: RangeInclusive<i32> = 126..=127;
/// A shell reports a child's death by a signal as 128 plus the signal's number.
const SIGNAL_BASE: i32 = 128;
const SIGNALS: RangeInclusive<i32> = 1..=31;
const OUTPUT_KEPT: usize = 2_000;

#[derive(Serialize)]
pub struct Parsed {
    pub outcome: Outcome,
    /// The outcome is not what the grammar asks for.
    pub fault: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Kept only for a fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Accepted,
    Refused,
    Crashed,
    Hung,
}

impl Outcome {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Refused => "refused",
            Self::Crashed => "crashed on",
            Self::Hung => "hung on",
        }
    }
}

pub fn feed(command: &str, inputs: &[&Input], limits: LimitConfig) -> Result<Vec<Parsed>> {
    check_for_sh()?;
    let job = Job {
        limits: limits.given(Cost::default()),
        ..sh(command, &std::env::current_dir()?)
    };
    let lanes = (0..limits.jobs.min(inputs.len())).map(|_| Lane::start(0, None));
    let mut lanes = lanes.collect::<Result<Vec<_>, _>>()?;
    parallel::map(&mut lanes, inputs, |lane, input| {
        let stdin = input.text.clone().into_bytes();
        parsed(
            lane.run(&Job {
                stdin,
                ..job.clone()
            })?,
            input.valid,
        )
    })
}

fn parsed(run: Finished, valid: bool) -> Result<Parsed> {
    let signalled = |signal| (Outcome::Crashed, Some(format!("ended by signal {signal}")));
    let (outcome, note) = match run.end {
        End::Interrupted => bail!(Failure::Interrupted),
        End::Exited(0) => (Outcome::Accepted, None),
        End::Exited(RUST_PANIC) => (
            Outcome::Crashed,
            Some("exited with 101, as a Rust panic does".to_owned()),
        ),
        End::Exited(status) if NOT_RUN.contains(&status) => {
            bail!(Failure::Usage(format!(
                "the test command could not be run (status {status}); check its path and mode\n{}",
                run.output
            )))
        }
        End::Exited(status) if SIGNALS.contains(&(status - SIGNAL_BASE)) => {
            signalled(status - SIGNAL_BASE)
        }
        End::Exited(_) => (Outcome::Refused, None),
        End::Signalled(signal) => signalled(signal),
        End::Exceeded(limit @ Limit::Memory) => (Outcome::Crashed, Some(limit.to_string())),
        End::Exceeded(limit) => (Outcome::Hung, Some(limit.to_string())),
    };
    let fault = outcome
        != if valid {
            Outcome::Accepted
        } else {
            Outcome::Refused
        };
    let output =
        (fault && !run.output.trim().is_empty()).then(|| abridged(&run.output, OUTPUT_KEPT));
    Ok(Parsed {
        outcome,
        fault,
        note,
        output,
    })
}
