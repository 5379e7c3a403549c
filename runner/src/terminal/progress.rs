//! The progress bar, and in a log a line now and then in its place.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use mutants_report::Verdict;

use super::output::{SCREEN, status};

const TEMPLATE: &str = "{prefix:>12.cyan.bold} [{bar:25}] {pos}/{len}{wide_msg}";
const LOG_INTERVAL: Duration = Duration::from_secs(30);

pub struct Progress {
    bar: ProgressBar,
    state: Mutex<State>,
}

struct State {
    undetected: usize,
    logged: Instant,
}

impl Progress {
    pub fn start(total: usize) -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        let bar = SCREEN.add(ProgressBar::new(total as u64));
        bar.set_style(style.progress_chars("=> "));
        bar.set_prefix("Testing");
        let state = Mutex::new(State {
            undetected: 0,
            logged: Instant::now(),
        });
        Self { bar, state }
    }

    pub fn take_back(&self, verdict: Verdict) {
        self.state.lock().expect("no holder panics").undetected -=
            usize::from(verdict.is_undetected());
        self.bar.dec(1);
    }

    pub fn advance(&self, verdict: Verdict) {
        let mut state = self.state.lock().expect("no holder panics");
        state.undetected += usize::from(verdict.is_undetected());
        self.bar.inc(1);
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0));
        // The mean so far: the bar's own estimate follows the last few seconds, and jumps about.
        let left = self
            .bar
            .elapsed()
            .mul_f64(total.saturating_sub(done) as f64 / done as f64);
        let message = format!(
            ": {} undetected, about {} left",
            state.undetected,
            HumanDuration(left)
        );
        if self.bar.is_hidden() && done < total && state.logged.elapsed() >= LOG_INTERVAL {
            state.logged = Instant::now();
            status("Testing", &format!("{done}/{total}{message}"));
        }
        self.bar.set_message(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        SCREEN.remove(&self.bar);
    }
}
