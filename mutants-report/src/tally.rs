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

    /// The verdicts that occur, each with its count.
    pub fn counts(&self) -> impl Iterator<Item = (Verdict, usize)> + use<> {
        let counts = Verdict::ALL.into_iter().zip(self.0);
        counts.filter(|&(_, count)| count > 0)
    }

    /// The score to one decimal, rounded down so that only a clean run shows 100%.
    pub fn percentage(&self) -> Option<String> {
        let tenths = (1000 * self.detected()).checked_div(self.detected() + self.undetected())?;
        Some(format!("{}.{}%", tenths / 10, tenths % 10))
    }

    /// The percentage detected, if any mutant was judged.
    pub fn score(&self) -> Option<f64> {
        let judged = self.detected() + self.undetected();
        (judged > 0).then(|| 100.0 * self.detected() as f64 / judged as f64)
    }
}
