//! Comments addressed to this tool, and the code that each speaks of.

use std::collections::HashMap;
use std::ops::Range;

use crate::Source;

#[derive(Clone, Debug)]
pub struct Comment {
    pub offset: usize,
    /// After the `//`.
    pub text: String,
    /// Its own line if it follows code; otherwise the next item, statement, arm or line.
    pub covers: Range<usize>,
}

/// `ends` maps the start of each item, statement and arm to its end.
pub fn find(source: &Source, ends: &HashMap<usize, usize>) -> Vec<Comment> {
    let text = source.text;
    if !text.contains("mutate:") {
        return vec![];
    }
    let tokens = source.tokens();
    let line_end = |from: usize| {
        text[from..]
            .find('\n')
            .map_or(text.len(), |length| from + length)
    };
    let mut comments = Vec::new();
    let mut gap_start = 0;
    let end_of_text = text.len()..text.len();
    for next in tokens.into_iter().chain([end_of_text]) {
        let mut line_start = gap_start;
        for line in text[gap_start..next.start.max(gap_start)].split_inclusive('\n') {
            if let Some((lead, comment)) =
                line.split_once("//").filter(|(_, c)| c.contains("mutate:"))
            {
                let covers = if line_start == gap_start && gap_start > 0 {
                    text[..gap_start]
                        .rfind('\n')
                        .map_or(0, |newline| newline + 1)..gap_start
                } else {
                    next.start
                        ..line_end(next.start).max(ends.get(&next.start).copied().unwrap_or(0))
                };
                comments.push(Comment {
                    offset: line_start + lead.len(),
                    text: comment.trim_end().to_owned(),
                    covers,
                });
            }
            line_start += line.len();
        }
        gap_start = gap_start.max(next.end);
    }
    comments
}
