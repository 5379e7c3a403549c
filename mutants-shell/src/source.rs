//! A script without its byte order mark and carriage returns, and the way back.

use std::ops::Range;

const BOM: &str = "\u{feff}";

/// The text as a shell can read it.
pub fn plain(text: &str) -> String {
    text.strip_prefix(BOM).unwrap_or(text).replace("\r\n", "\n")
}

pub struct Source {
    pub plain: String,
    bom: usize,
    /// The offsets in `plain` of the line feeds that lost a carriage return.
    shortened: Vec<usize>,
}

impl Source {
    pub fn new(text: &str) -> Self {
        let bom = if text.starts_with(BOM) { BOM.len() } else { 0 };
        let line_ends = text[bom..].match_indices("\r\n").enumerate();
        Self {
            plain: plain(text),
            bom,
            shortened: line_ends.map(|(earlier, (at, _))| at - earlier).collect(),
        }
    }

    /// Turns a range of `plain` into the same range of the original text.
    pub fn restore(&self, range: &mut Range<usize>) {
        for offset in [&mut range.start, &mut range.end] {
            *offset += self.bom + self.shortened.partition_point(|at| at < offset);
        }
    }
}
