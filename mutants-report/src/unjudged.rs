//! Changed code that got no verdict.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unjudged {
    pub file: String,
    pub line: usize,
    pub end_line: usize,
    pub cause: Cause,
    /// The cause in words, and what to do about it.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    NotBuilt,
    Flaky,
    /// Outside the `#[mutate]` items.
    Unmarked,
    Macro,
    /// The diff takes the file for a binary one.
    NoLines,
    Unparsed,
    NoModule,
    OtherPackage,
}

impl Unjudged {
    pub fn new(file: &str, lines: RangeInclusive<usize>, cause: Cause, reason: String) -> Self {
        let (file, (line, end_line)) = (file.to_owned(), lines.into_inner());
        Self {
            file,
            line,
            end_line,
            cause,
            reason,
        }
    }

    /// Orders them, and joins those that touch and have one reason.
    pub fn tidy(all: &mut Vec<Self>) {
        all.sort();
        all.dedup_by(|next, kept| {
            let joins = (&next.file, &next.reason) == (&kept.file, &kept.reason)
                && next.line <= kept.end_line + 1;
            if joins {
                kept.end_line = kept.end_line.max(next.end_line);
            }
            joins
        });
    }

    /// `4`, or `4-9`.
    pub fn lines(&self) -> String {
        match self.end_line > self.line {
            true => format!("{}-{}", self.line, self.end_line),
            false => self.line.to_string(),
        }
    }

    /// Each reason once, with its places.
    pub fn by_reason(all: &[Self]) -> Vec<(&str, Vec<&Self>)> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for place in all {
            groups.entry(&*place.reason).or_default().push(place);
        }
        groups.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_that_touch_are_joined_if_they_have_one_reason() {
        let at = |lines, reason: &str| Unjudged::new("a.rs", lines, Cause::Macro, reason.into());
        let mut all = vec![
            at(9..=9, "y"),
            at(5..=6, "x"),
            at(1..=4, "x"),
            at(2..=2, "x"),
            at(8..=8, "x"),
        ];
        Unjudged::tidy(&mut all);
        assert_eq!(all, [at(1..=6, "x"), at(8..=8, "x"), at(9..=9, "y")]);
    }
}
