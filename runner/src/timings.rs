//! Where the time of a run went.

use std::time::{Duration, Instant};

use mutants_report::{Analysis, Report, Row, Table};

pub const SLOWEST_SHOWN: usize = 10;

pub struct Stopwatch {
    started: Instant,
    laps: Vec<(&'static str, Duration)>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self {
            started: Instant::now(),
            laps: Vec::new(),
        }
    }

    /// Puts the time since the last lap down to this step.
    pub fn lap(&mut self, step: &'static str) {
        let time = self.elapsed() - self.laps.iter().map(|(_, time)| *time).sum::<Duration>();
        match self.laps.iter_mut().find(|(name, _)| *name == step) {
            Some((_, so_far)) => *so_far += time,
            None => self.laps.push((step, time)),
        }
    }

    /// None if the run did not get past this step.
    pub fn time_of(&self, step: &str) -> Option<Duration> {
        let mut laps = self.laps.iter();
        laps.find_map(|(name, time)| (*name == step).then_some(*time))
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn analysis(&self, report: &Report, items: Table) -> Analysis {
        let step = |(name, time): &(&str, Duration)| {
            let share = 100.0 * time.as_secs_f64() / report.run.seconds;
            Row::new([
                name.to_string(),
                format!("{:.2}", time.as_secs_f64()),
                format!("{share:.0}%"),
            ])
        };
        let mut tests: Vec<_> = report.tests.iter().collect();
        tests.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
        let slow = tests.into_iter().take(SLOWEST_SHOWN).map(|test| {
            let reached = report
                .mutants
                .iter()
                .filter(|mutant| mutant.reached_by.contains(&test.name));
            let survivors = reached
                .filter(|mutant| mutant.verdict.is_undetected())
                .count();
            Row::new([
                test.name.to_string(),
                format!("{:.3}", test.seconds),
                survivors.to_string(),
            ])
        });
        Analysis {
            kind: "timings".to_owned(),
            title: "Timings".to_owned(),
            summary: vec!["A test runs once for each survivor that it reaches.".to_owned()],
            tables: vec![
                Table::new(
                    "Steps",
                    &["step", "seconds", "share"],
                    self.laps.iter().map(step),
                ),
                Table::new(
                    "Slowest tests",
                    &["test", "seconds", "survivors reached"],
                    slow,
                ),
                items,
            ],
        }
    }
}
