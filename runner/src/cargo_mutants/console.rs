//! The lines that cargo-mutants prints on stdout.

use std::time::Duration;

use anstyle::Style;
use anyhow::Result;
use mutants_report::formats::{command_data, command_property};
use mutants_report::{Verdict, count};

use super::mutant::{Listed, Span};
use super::outcome::{Outcome, Phase, Scenario, Summary, Totals};
use crate::terminal::{self, GREEN, RED, Styled, style_of};

pub struct Console {
    pub shows_caught: bool,
    pub shows_unviable: bool,
    pub shows_times: bool,
    pub shows_logs: bool,
    /// For GitHub.
    pub annotates: bool,
}

impl Console {
    pub fn outcome(&self, outcome: &Outcome) -> Result<()> {
        let (label, style): (_, Style) = match outcome.summary {
            Summary::CaughtMutant if !self.shows_caught => return Ok(()),
            Summary::Unviable if !self.shows_unviable => return Ok(()),
            Summary::Success => ("ok", GREEN),
            Summary::CaughtMutant => ("caught", GREEN),
            Summary::Unviable => ("unviable", style_of(Verdict::Unviable)),
            Summary::MissedMutant => ("MISSED", RED),
            Summary::Timeout => ("TIMEOUT", RED),
            Summary::Failure => ("FAILED", RED),
        };
        let mut text = match outcome.scenario {
            Scenario::Baseline => "Unmutated baseline".to_owned(),
            Scenario::Mutant(mutant) => mutant.name.clone(),
        };
        if self.shows_times {
            let times = outcome.phase_results.iter().map(|it| match it.phase {
                Phase::Build => format!("{}s build", it.duration as u64),
                Phase::Test => format!("{}s test", it.duration as u64),
            });
            text += &format!(" in {}", Vec::from_iter(times).join(" + "));
        }
        if self.shows_logs || outcome.summary == Summary::Failure {
            text += &format!("\n{}", outcome.log());
        }
        (Styled::default().line(style, &format!("{label:8}"), &text)).print()?;
        match (outcome.scenario, outcome.summary) {
            (Scenario::Mutant(mutant), Summary::MissedMutant) if self.annotates => {
                terminal::print_exact(&annotation(mutant))
            }
            _ => Ok(()),
        }
    }

    pub fn summary(&self, totals: &Totals, time: Duration) -> Result<()> {
        let counts = [
            (totals.missed, "missed"),
            (totals.caught, "caught"),
            (totals.unviable, "unviable"),
            (totals.timeout, "timeouts"),
        ];
        let counts = counts.iter().filter(|(number, _)| *number > 0);
        let counts = Vec::from_iter(counts.map(|(number, name)| format!("{number} {name}")));
        let time = self.shows_times.then(|| format!(" in {}", rounded(time)));
        terminal::print(&format!(
            "{} tested{}: {}\n",
            count(totals.total_mutants, "mutant"),
            time.unwrap_or_default(),
            counts.join(", ")
        ))
    }
}

fn annotation(mutant: &Listed) -> String {
    let Span { start, end } = mutant.span;
    format!(
        "::warning file={},line={},col={},endLine={},endCol={},title=Missed mutant:: {}\n",
        command_property(&mutant.file),
        start.line,
        start.column,
        end.line,
        end.column,
        command_data(&mutant.change)
    )
}

/// In the largest unit of which it is one and a half.
fn rounded(time: Duration) -> String {
    let seconds = time.as_secs();
    let mut units = [(86_400, 'd'), (3600, 'h'), (60, 'm')].into_iter();
    let fitting = units.find(|(size, _)| 2 * seconds >= 3 * size);
    let (size, unit) = fitting.unwrap_or((1, 's'));
    format!("{}{unit}", (seconds + size / 2) / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_one_unit() {
        let times = [0, 89, 90, 5399, 5400, 129_600].map(Duration::from_secs);
        assert_eq!(times.map(rounded), ["0s", "89s", "2m", "90m", "2h", "2d"]);
    }
}
