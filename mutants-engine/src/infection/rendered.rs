//! The text with its parts inserted, and the way back from an error in it to a part.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use super::{Key, Wrap};
use crate::extent::holds;

/// The text for rustc, and where each part went.
#[derive(Default)]
pub struct Rendered {
    pub text: String,
    insertions: Vec<(Range<usize>, Key)>,
    /// From the start of each wrap's opening to the end of its closing.
    extents: Vec<(Range<usize>, Key)>,
}

/// The parts that an error may be due to.
#[derive(Default)]
pub struct Blame(pub(super) BTreeSet<Key>);

/// How an error's bytes lie to a part's text, from the surest sign of its fault to the weakest.
#[derive(Clone, Copy)]
pub enum Nearness {
    Within,
    StartsIn,
    EndsIn,
    Enclosed,
}

impl Rendered {
    /// The wraps must nest.
    pub(super) fn new(text: &str, mut wraps: Vec<(Key, &Wrap)>) -> Self {
        wraps.sort_by_key(|(key, wrap)| (wrap.bytes.start, Reverse(wrap.bytes.end), key.1));
        let mut out = Self::default();
        let (mut open, mut done) = (Vec::<(Key, &Wrap, usize)>::new(), 0);
        let mut insert = |out: &mut Rendered, offset: usize, key: Key, piece: &str| {
            out.text += &text[std::mem::replace(&mut done, offset)..offset];
            let start = out.text.len();
            out.text.extend([" ", piece, " "]);
            out.insertions.push((start..out.text.len(), key));
            start
        };
        for next in wraps.into_iter().map(Some).chain([None]) {
            let ends_first = |(_, last, _): &mut (Key, &Wrap, usize)| {
                next.is_none_or(|(_, wrap)| last.bytes.end < wrap.bytes.end)
            };
            while let Some((key, wrap, start)) = open.pop_if(ends_first) {
                insert(&mut out, wrap.bytes.end, key, &wrap.close);
                out.extents.push((start..out.text.len(), key));
            }
            if let Some((key, wrap)) = next {
                open.push((
                    key,
                    wrap,
                    insert(&mut out, wrap.bytes.start, key, &wrap.open),
                ));
            }
        }
        out.text += &text[done..];
        out
    }
}

impl Blame {
    /// Adds the parts that lie so near to these bytes of the rendered text, and tells whether any does.
    pub fn add(&mut self, rendered: &Rendered, bytes: &Range<usize>, nearness: Nearness) -> bool {
        let at = |offset: usize| {
            let index = (rendered.insertions).partition_point(|(text, _)| text.end <= offset);
            (rendered.insertions.get(index)).filter(|(text, _)| text.contains(&offset))
        };
        let found = match nearness {
            Nearness::Within => at(bytes.start).filter(|(text, _)| holds(text, bytes)),
            Nearness::StartsIn => at(bytes.start),
            Nearness::EndsIn => at(bytes.end.saturating_sub(1)),
            // An inner wrap closes first.
            Nearness::Enclosed => rendered
                .extents
                .iter()
                .find(|(extent, _)| holds(extent, bytes)),
        };
        self.0.extend(found.map(|(_, key)| *key));
        found.is_some()
    }
}
