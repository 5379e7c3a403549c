//! New numbers and texts, and small changes to them, drawn from what the project has.

use std::ops::Range;

use fastrand::Rng;

use crate::seeds::Literals;

const LONGEST_TEXT: usize = 400;
const PLAIN_CHARS: &str = "ab01 \n.-,_aZ9xyc+*:/\t\0é";
/// Beyond one byte, and some of them wide.
const WIDE_CHARS: &str = "αβγδεζηθικλμνξπρστφχψωĀāÿ你好世界あ😀";

pub struct Source<'a> {
    pub rng: &'a mut Rng,
    /// At the mutant, in its function, in the crate, and in the tests.
    pub pools: [&'a Literals; 4],
}

impl<'a> Source<'a> {
    fn pick<T>(&mut self, kind: fn(&'a Literals) -> &'a Vec<T>) -> Option<&'a T> {
        let first = self.rng.usize(..4);
        let mut pools = self.pools.into_iter().cycle().skip(first).take(4).map(kind);
        self.rng.choice(pools.find(|pool| !pool.is_empty())?)
    }

    fn constant(&mut self) -> i128 {
        self.pick(|pool| &pool.integers).copied().unwrap_or(10)
    }

    pub fn integer(&mut self) -> i128 {
        let nudge = self.rng.i128(-1..=1);
        match self.rng.u8(..20) {
            0..6 => self.rng.i128(0..=3),
            6..10 => self.rng.i128(0..=20),
            10..15 => self.constant().saturating_add(nudge),
            15 | 16 => self
                .constant()
                .saturating_mul(self.rng.i128(1..10))
                .saturating_add(nudge),
            17 => -self.rng.i128(1..=10),
            18 => {
                let bits = self.rng.u32(1..40);
                self.rng.i128(0..1 << bits)
            }
            _ => (1 << [7, 8, 15, 16, 31, 32, 63, 64][self.rng.usize(..8)]) + nudge,
        }
    }

    pub fn near_integer(&mut self, old: i128) -> i128 {
        let sign = if self.rng.bool() { 1 } else { -1 };
        match self.rng.u8(..10) {
            0..3 => old.saturating_add(sign),
            3 => old.saturating_add(sign * self.rng.i128(2..=10)),
            4 => old.saturating_add(self.constant().saturating_mul(sign)),
            5 => old.saturating_add(
                sign << self
                    .rng
                    .u32(..=128 - old.unsigned_abs().leading_zeros())
                    .min(100),
            ),
            6 => [
                old / 2,
                old / 10,
                old.saturating_mul(2),
                old.saturating_mul(10),
            ][self.rng.usize(..4)],
            _ => self.integer(),
        }
    }

    pub fn float(&mut self) -> f64 {
        match (self.rng.u8(..4), self.pick(|pool| &pool.floats)) {
            (0, Some(known)) => *known,
            (1, _) => f64::from(self.rng.i8(-20..=40)) / 4.0,
            _ => self.integer().clamp(-1_000_000, 1_000_000) as f64,
        }
    }

    pub fn near_float(&mut self, old: f64) -> f64 {
        match self.rng.u8(..4) {
            0 => old + [-1.0, -0.5, 0.5, 1.0][self.rng.usize(..4)],
            1 => -old,
            _ => self.float(),
        }
    }

    fn char_of(&mut self, text: &str) -> Option<char> {
        let count = text.chars().count();
        text.chars().nth(self.rng.usize(..count.max(1)))
    }

    pub fn char(&mut self) -> char {
        let found = match self.rng.u8(..12) {
            0..4 => self.pick(|pool| &pool.chars).copied(),
            4..7 => self
                .pick(|pool| &pool.texts)
                .and_then(|text| self.char_of(text)),
            7 => self.char_of(WIDE_CHARS),
            8 => u32::try_from(self.integer())
                .ok()
                .filter(|code| *code < 0x500)
                .and_then(char::from_u32),
            _ => None,
        };
        found.or_else(|| self.char_of(PLAIN_CHARS)).unwrap_or('a')
    }

    /// One of the tests' texts, if there are any.
    fn known_text(&mut self) -> String {
        let of_tests = self
            .rng
            .choice(&self.pools[3].texts)
            .filter(|_| self.rng.u8(..4) > 0);
        of_tests
            .or_else(|| self.pick(|pool| &pool.texts))
            .cloned()
            .unwrap_or_default()
    }

    pub fn text(&mut self) -> String {
        match self.rng.u8(..10) {
            0..6 => self.known_text(),
            6 => (0..self.rng.usize(..4)).map(|_| self.char()).collect(),
            7 => (0..self.rng.usize(..30))
                .filter_map(|_| self.char_of(WIDE_CHARS))
                .collect(),
            _ => {
                let alphabet: Vec<char> = (0..self.rng.usize(2..6)).map(|_| self.char()).collect();
                (0..self.rng.usize(..12))
                    .map(|_| alphabet[self.rng.usize(..alphabet.len())])
                    .collect()
            }
        }
    }

    /// A run of digits, of letters or of other characters that `is_wanted` accepts the first of.
    fn run(&mut self, text: &[char], is_wanted: fn(&char) -> bool) -> Option<Range<usize>> {
        let class = |c: &char| (c.is_ascii_digit(), c.is_alphabetic());
        let mut start = 0;
        let runs = text.chunk_by(|a, b| class(a) == class(b)).map(|run| {
            start += run.len();
            start - run.len()..start
        });
        let runs: Vec<_> = runs.filter(|run| is_wanted(&text[run.start])).collect();
        self.rng.choice(runs)
    }

    /// From the start of one run to the end of another, or a few characters anywhere.
    fn stretch(&mut self, text: &[char]) -> Range<usize> {
        match (self.run(text, |_| true), self.run(text, |_| true)) {
            (Some(one), Some(other)) if self.rng.bool() => {
                one.start.min(other.start)..one.end.max(other.end)
            }
            _ => {
                let start = self.rng.usize(..=text.len());
                start..text.len().min(start + self.rng.usize(1..4))
            }
        }
    }

    pub fn near_text(&mut self, old: &str) -> String {
        let mut text: Vec<char> = old.chars().collect();
        let place = [
            0,
            text.len(),
            self.rng.usize(..=text.len()),
            self.rng.usize(..=text.len()),
        ][self.rng.usize(..4)];
        let one = place.min(text.len().saturating_sub(1));
        let one = one..text.len().min(one + 1);
        let (cut, new): (Range<usize>, String) = match self.rng.u8(..20) {
            0..5 if text.iter().any(char::is_ascii_digit) => {
                let digits = self.run(&text, char::is_ascii_digit).unwrap_or(one);
                let number = self.near_integer(
                    String::from_iter(&text[digits.clone()])
                        .parse()
                        .unwrap_or(0),
                );
                let width = if self.rng.u8(..4) > 0 {
                    digits.len()
                } else {
                    0
                };
                (digits, format!("{:0width$}", number.unsigned_abs()))
            }
            0..7 => (place..place, self.char().into()),
            7 | 8 => (one, self.char().into()),
            9 => (one, String::new()),
            10 => (self.stretch(&text), String::new()),
            11 => {
                let pair = one.start..text.len().min(one.start + self.rng.usize(2..4));
                (pair.clone(), text[pair].iter().rev().collect())
            }
            12 => (place..place, text[self.stretch(&text)].iter().collect()),
            13 => {
                let part = self.stretch(&text);
                let times = self.integer().clamp(2, 300) as usize;
                (part.clone(), String::from_iter(&text[part]).repeat(times))
            }
            14 => (
                place..place,
                self.pick(|pool| &pool.texts).cloned().unwrap_or_default(),
            ),
            15 => (place..place, self.integer().unsigned_abs().to_string()),
            16 => {
                let word = self.pick(|pool| &pool.texts).cloned().unwrap_or_default();
                (self.run(&text, |c| c.is_alphabetic()).unwrap_or(one), word)
            }
            kind => {
                let other: Vec<char> = self.known_text().chars().collect();
                let part = self.stretch(&other);
                match kind {
                    17 => (self.stretch(&text), other[part].iter().collect()),
                    18 => (
                        self.stretch(&text).end..text.len(),
                        other[part.start..].iter().collect(),
                    ),
                    _ => (place..place, other[part].iter().collect()),
                }
            }
        };
        text.splice(cut, new.chars());
        text.into_iter().take(LONGEST_TEXT).collect()
    }

    /// A text like another argument's: a test of two values is often about how alike they are.
    pub fn text_like(&mut self, other: &str) -> String {
        match self.rng.u8(..4) {
            0 => other.to_owned(),
            1 => other
                .trim_start_matches(|c: char| !c.is_alphanumeric())
                .to_owned(),
            2 => self.near_text(other.trim_start_matches(|c: char| !c.is_alphanumeric())),
            _ => self.near_text(other),
        }
    }
}
