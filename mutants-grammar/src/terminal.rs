//! Terminals: fixed texts and character classes.

use std::fmt;
use std::ops::RangeInclusive;

/// A class of up to this many characters is sampled in full.
const SMALL_CLASS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Terminal {
    /// Never empty.
    Text(String),
    /// Sorted ranges that do not touch. Never empty.
    Class(Vec<RangeInclusive<char>>),
}

fn after(c: char) -> Option<char> {
    (c..=char::MAX).nth(1)
}

fn before(c: char) -> Option<char> {
    ('\0'..c).next_back()
}

/// The characters that none of `ranges` holds.
fn complement(mut ranges: Vec<RangeInclusive<char>>) -> Vec<RangeInclusive<char>> {
    ranges.sort_by_key(|range| *range.start());
    let mut gaps = Vec::new();
    let mut first_free = '\0';
    for range in ranges {
        gaps.extend(before(*range.start()).map(|end| first_free..=end));
        match after(*range.end()) {
            Some(next) => first_free = first_free.max(next),
            None => return gaps.into_iter().filter(|gap| !gap.is_empty()).collect(),
        }
    }
    gaps.push(first_free..=char::MAX);
    gaps.into_iter().filter(|gap| !gap.is_empty()).collect()
}

impl Terminal {
    /// None if the class holds no character.
    pub fn class(ranges: Vec<RangeInclusive<char>>, negated: bool) -> Option<Self> {
        let outside = complement(ranges);
        let ranges = if negated {
            outside
        } else {
            complement(outside)
        };
        (!ranges.is_empty()).then_some(Self::Class(ranges))
    }

    /// The length in bytes of its match at the start of `text`.
    pub fn match_start(&self, text: &str) -> Option<usize> {
        match self {
            Self::Text(own) => text.starts_with(own).then_some(own.len()),
            Self::Class(ranges) => {
                let first = text.chars().next()?;
                let held = ranges.iter().any(|range| range.contains(&first));
                held.then_some(first.len_utf8())
            }
        }
    }

    /// A text itself, or the first and last character of each range of a class.
    pub fn ends(&self) -> Vec<String> {
        match self {
            Self::Text(text) => vec![text.clone()],
            Self::Class(ranges) => {
                let ends = ranges.iter().flat_map(|range| [range.start(), range.end()]);
                let mut ends: Vec<_> = ends.map(char::to_string).collect();
                ends.dedup();
                ends
            }
        }
    }

    /// The texts that stand for it: all of a small class, and the ends of a large one.
    pub fn samples(&self) -> Vec<String> {
        if let Self::Class(ranges) = self {
            let chars = ranges.iter().cloned().flatten();
            if chars.clone().nth(SMALL_CLASS).is_none() {
                return chars.map(String::from).collect();
            }
        }
        self.ends()
    }

    /// A match that is easy to read.
    pub fn plain(&self) -> String {
        let readable = ('a'..='z')
            .chain('1'..='9')
            .chain('A'..='Z')
            .chain('!'..='~');
        let mut readable = readable.map(String::from);
        let found = readable.find(|text| self.match_start(text).is_some());
        found.unwrap_or_else(|| self.samples().swap_remove(0))
    }

    /// The characters just outside each range of a class.
    pub fn neighbours(&self) -> Vec<String> {
        let Self::Class(ranges) = self else {
            return Vec::new();
        };
        let sides = ranges
            .iter()
            .flat_map(|range| [before(*range.start()), after(*range.end())]);
        sides.flatten().map(String::from).collect()
    }
}

impl fmt::Display for Terminal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (opening, ranges) = match self {
            Self::Text(text) => return write!(f, "{text:?}"),
            Self::Class(ranges) => match complement(ranges.clone()) {
                outside if !outside.is_empty() && self.match_start("\u{10ffff}").is_some() => {
                    ("[^", outside)
                }
                _ => ("[", ranges.clone()),
            },
        };
        let spell = |c: char| match c {
            '[' | ']' | '-' | '^' => format!("\\{c}"),
            '"' | '\'' => c.to_string(),
            _ => c.escape_debug().to_string(),
        };
        f.write_str(opening)?;
        for range in ranges {
            f.write_str(&spell(*range.start()))?;
            if range.start() != range.end() {
                write!(f, "-{}", spell(*range.end()))?;
            }
        }
        f.write_str("]")
    }
}
