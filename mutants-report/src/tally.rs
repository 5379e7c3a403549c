//! Counts of verdicts, and the score.

use crate::{Mutant, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally([usize; Verdict::ALL.len()]);

impl Tally {
    pub fn of<'a>(mutants: impl IntoIterator<Item = &'a Mutant>) -> Self {
        let mut tally = Self::default();
        for mutant in mutants {
            tally.0[mutant.verdict as usize] += 1;
        }
        tally
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.0[verdict as usize]
    }

    pub fn detected(&self) -> usize {
        self.count(Verdict::Caught) + self.count(Verdict::Timeout)
    }

    pub fn undetected(&self) -> usize {
        self.count(Verdict::Missed) + self.count(Verdict::Uncovered)
    }

    /// The percentage detected, if any mutant was judged.
    pub fn score(&self) -> Option<f64> {
        let judged = self.detected() + self.undetected();
        (judged > 0).then(|| 100.0 * self.detected() as f64 / judged as f64)
    }
}
