//! The kill policy: when a failure is the mutant's doing. Switched, rebuilt, paired and shell
//! mutants all come here.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::Result;
use mutants_os::{End, Finished, Limit};
use mutants_report::abridged;

use crate::cache::{Kill, Outcome, Steadiness, Trace};
use crate::suite::transcript;

/// A test's kills are taken at their word once it has agreed with itself this often.
const RUNS_BEFORE_TRUST: u32 = 16;
/// A failure this quick is always tried again.
const QUICK: Duration = Duration::from_millis(100);
/// A cheap test's first kills, this many, must each repeat this often: little is known of it yet.
const EARLY: u32 = 3;
/// So must the very first kill of any other test, if the failure takes less than this.
const AFFORDABLE: Duration = Duration::from_secs(1);
const REPEATS_IN_DOUBT: u32 = 2;
/// How often a cheap test and a slow one are run with no mutant when they first come into doubt.
const CONTROLS_IN_DOUBT: [u32; 2] = [12, 3];
/// Hang-up, interrupt, kill and terminate: what other programs and the kernel end a process with.
const OUTSIDE_SIGNALS: [i32; 4] = [1, 2, 9, 15];
const RETRIES_AFTER_SIGNAL: u32 = 2;
const KEPT_OUTPUT: usize = 1500;

/// One start of a test.
#[derive(Clone, Debug)]
pub struct Run {
    pub passed: bool,
    pub end: End,
    pub output: String,
    pub wall: Duration,
    pub steps: u64,
    /// No other test can have had a part in it.
    pub is_isolated: bool,
    /// It compiled the test too, as rustdoc does, so that no repeat is cheap.
    pub has_compiled: bool,
    pub trace: Trace,
}

/// How the policy wants a test started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub purpose: Purpose,
    pub is_alone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The run that the outcome rests on.
    First,
    Repeat,
    /// With no mutant.
    Control,
}

/// What the baseline showed of a test.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub is_cheap: bool,
    /// Two runs of it did different things.
    pub is_unsteady: bool,
    /// It may depend on what lies outside its process.
    pub has_effects: bool,
}

/// The policy for one test, with what all lanes have seen of it so far.
pub struct KillPolicy {
    traits: Traits,
    history: Mutex<History>,
}

#[derive(Clone, Copy, Default)]
struct History {
    steadiness: Steadiness,
    /// Passes, and failures that repeated.
    agreeing: u32,
    kills: u32,
}

impl Run {
    pub fn new(passed: bool, finished: Finished, trace: Trace) -> Self {
        let (end, wall, is_isolated) = (finished.end, finished.wall, finished.isolated);
        Self {
            passed,
            end,
            output: finished.output,
            wall,
            steps: finished.steps,
            is_isolated,
            has_compiled: false,
            trace,
        }
    }

    /// A shell or a test that lost a child reports the signal as an exit code or in words.
    fn was_killed(&self) -> bool {
        match self.end {
            End::Signalled(signal) => OUTSIDE_SIGNALS.contains(&signal),
            End::Exited(code) if OUTSIDE_SIGNALS.contains(&(code - 128)) => true,
            _ => {
                !self.passed
                    && ["SIGKILL", "unix_wait_status(9)"]
                        .iter()
                        .any(|sign| self.output.contains(sign))
            }
        }
    }
}

impl Attempt {
    pub const FIRST: Self = Self {
        purpose: Purpose::First,
        is_alone: false,
    };
    const CONTROL: Self = Self {
        purpose: Purpose::Control,
        is_alone: false,
    };

    /// Runs again for as long as the result may have a cause outside the test: a neighbour, a
    /// signal from elsewhere, or a clock that ran on while the test could not.
    pub fn run(self, start: &mut impl FnMut(Self) -> Result<Run>) -> Result<Run> {
        let (mut attempt, mut signals, mut is_clock_checked) = (self, 0, false);
        loop {
            let run = start(attempt)?;
            if run.was_killed() && signals < RETRIES_AFTER_SIGNAL {
                (signals, attempt.is_alone) = (signals + 1, true);
            } else if !run.passed && !run.is_isolated && !attempt.is_alone {
                attempt.is_alone = true;
            } else if run.end == End::Exceeded(Limit::Wall) && !is_clock_checked {
                is_clock_checked = true;
            } else {
                return Ok(run);
            }
            tracing::debug!(end = ?run.end, ?attempt, "trying again: the cause may lie outside the test");
        }
    }
}

impl KillPolicy {
    pub fn new(traits: Traits, steadiness: Steadiness) -> Self {
        let history = Mutex::new(History {
            steadiness,
            ..History::default()
        });
        Self { traits, history }
    }

    pub fn steadiness(&self) -> Steadiness {
        self.history().steadiness
    }

    /// Whether an outcome, from this run or an earlier one, can be believed given what is known now.
    pub fn upholds(&self, outcome: &Outcome) -> bool {
        match (outcome, self.steadiness()) {
            (Outcome::Killed(kill), Steadiness::Doubted) => kill.repeats >= REPEATS_IN_DOUBT,
            (Outcome::Killed(_) | Outcome::Sometimes, Steadiness::Flaky) => false,
            _ => true,
        }
    }

    /// Runs the test as often as it takes. Returns the outcome, and the run that it rests on.
    pub fn judge(&self, mut start: impl FnMut(Attempt) -> Result<Run>) -> Result<(Outcome, Run)> {
        let run = Attempt::FIRST.run(&mut start)?;
        Ok((self.outcome(&run, start)?, run))
    }

    /// Like [`judge`](Self::judge), for a test that has just failed among others in one process.
    pub fn confirm(&self, mut start: impl FnMut(Attempt) -> Result<Run>) -> Result<(Outcome, Run)> {
        let run = Attempt::FIRST.run(&mut start)?;
        // A neighbour in another lane may have caused both failures of a test with effects.
        let repeats = u32::from(!self.traits.has_effects);
        Ok((self.outcome_after(repeats, &run, start)?, run))
    }

    /// Runs the test with no mutant until its kills are taken at their word. That spares repeats
    /// where `start` is far cheaper than a run under a mutant.
    pub fn earn_trust(&self, mut start: impl FnMut(Attempt) -> Result<Run>) -> Result<()> {
        let is_new = || self.history().agreeing < RUNS_BEFORE_TRUST;
        while is_new() && self.steadiness() == Steadiness::Steady {
            self.control(&mut start)?;
        }
        Ok(())
    }

    /// For a first run that [`Attempt::run`] has made already.
    pub fn outcome(&self, run: &Run, start: impl FnMut(Attempt) -> Result<Run>) -> Result<Outcome> {
        self.outcome_after(0, run, start)
    }

    fn outcome_after(
        &self,
        mut repeats: u32,
        run: &Run,
        mut start: impl FnMut(Attempt) -> Result<Run>,
    ) -> Result<Outcome> {
        if run.passed {
            self.history().agreeing += 1;
            return Ok(Outcome::Passed);
        }
        let before = *self.history();
        // A test that reaches outside its process may have failed over something that a neighbour held.
        let again = Attempt {
            is_alone: self.traits.has_effects && before.kills == 0,
            purpose: Purpose::Repeat,
        };
        // Another lane may put the test in doubt meanwhile.
        while repeats < self.repeats_for(run, before) {
            if again.run(&mut start)?.passed {
                return self.doubt(&mut start);
            }
            repeats += 1;
        }
        if self.needs_control(before) {
            self.control(&mut start)?;
        }
        let mut history = self.history();
        if history.steadiness == Steadiness::Flaky {
            return Ok(Outcome::Flaky);
        }
        (history.kills, history.agreeing) = (history.kills + 1, history.agreeing + repeats);
        Ok(Outcome::Killed(Box::new(kill(run, repeats))))
    }

    fn repeats_for(&self, failure: &Run, before: History) -> u32 {
        let Traits {
            is_cheap,
            is_unsteady,
            has_effects,
        } = self.traits;
        let is_early = match is_cheap {
            true => before.kills < EARLY,
            false => before.kills == 0 && failure.wall < AFFORDABLE,
        };
        let is_suspect = is_unsteady || has_effects;
        let is_new = before.agreeing < RUNS_BEFORE_TRUST;
        match (self.steadiness(), failure.end) {
            (Steadiness::Flaky, _) => 0,
            (Steadiness::Doubted, _) => REPEATS_IN_DOUBT,
            // Steps are counted, and come out the same each time.
            (_, End::Exceeded(Limit::Steps)) => (is_suspect || before.kills == 0).into(),
            // It has been tried twice already.
            (_, End::Exceeded(Limit::Wall)) => 0,
            // These take seconds to reach.
            (_, End::Exceeded(Limit::Cpu | Limit::Memory)) => (before.kills == 0).into(),
            _ if is_early && !failure.has_compiled => EARLY,
            _ => (is_new || is_suspect || failure.wall < QUICK).into(),
        }
    }

    /// Bad luck can last through the repeats, so even a slow test's first kill has a control.
    fn needs_control(&self, before: History) -> bool {
        let Traits {
            is_cheap,
            is_unsteady,
            has_effects,
        } = self.traits;
        self.steadiness() != Steadiness::Flaky
            && (has_effects || before.kills == 0 || is_cheap && is_unsteady)
    }

    /// A failure did not repeat. Either the test fails by chance, or the mutant makes it.
    fn doubt(&self, start: &mut impl FnMut(Attempt) -> Result<Run>) -> Result<Outcome> {
        let is_first = self.lower_to(Steadiness::Doubted);
        let controls = CONTROLS_IN_DOUBT[usize::from(!self.traits.is_cheap)];
        for _ in 0..if is_first { controls } else { 1 } {
            if self.steadiness() != Steadiness::Flaky {
                self.control(start)?;
            }
        }
        Ok(match self.steadiness() {
            Steadiness::Flaky => Outcome::Flaky,
            _ => Outcome::Sometimes,
        })
    }

    fn control(&self, start: &mut impl FnMut(Attempt) -> Result<Run>) -> Result<()> {
        match Attempt::CONTROL.run(start)?.passed {
            true => self.history().agreeing += 1,
            false => drop(self.lower_to(Steadiness::Flaky)),
        }
        Ok(())
    }

    /// Tells whether that is news.
    fn lower_to(&self, steadiness: Steadiness) -> bool {
        let mut history = self.history();
        let is_news = history.steadiness < steadiness;
        history.steadiness = history.steadiness.max(steadiness);
        is_news
    }

    fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().expect("no holder panics")
    }
}

fn kill(failure: &Run, repeats: u32) -> Kill {
    let output = || abridged(transcript::gist(&failure.output), KEPT_OUTPUT);
    let (limit, signal, output) = match failure.end {
        End::Exceeded(limit) => (Some(limit), None, String::new()),
        End::Signalled(signal) => (None, Some(signal), output()),
        _ => (None, None, output()),
    };
    Kill {
        limit,
        signal,
        output,
        repeats,
    }
}
