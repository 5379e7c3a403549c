//! What rustc's diagnostics say, and where they point.

use std::iter::successors;
use std::ops::Range;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use mutants_engine::weave::Tag;

use super::dir::BuildDir;

pub fn code(diagnostic: &Diagnostic) -> Option<&str> {
    diagnostic.code.as_ref().map(|code| code.code.as_str())
}

/// If it is the warning by which a probe shows the value of a mutated constant.
pub fn shown_digest(warning: &Diagnostic) -> Option<u64> {
    let span = warning.spans.first()?;
    let tag = Tag::parse(&span.expansion.as_ref()?.macro_decl_name)?;
    let (_, digest) = (span.label.as_ref()?).split_once("the length is 0 but the index is ")?;
    (digest.parse().ok()).filter(|_| matches!(tag, Tag::SameValue(_)))
}

/// Without its position, which in woven text means nothing to the user.
pub fn text(diagnostic: &Diagnostic) -> String {
    match code(diagnostic) {
        Some(code) => format!("error[{code}]: {}", diagnostic.message),
        None => format!("error: {}", diagnostic.message),
    }
}

/// The primary spans, the others, and those of its notes, each followed by the macro calls that it
/// comes from, and each with whether it belongs to a primary one.
pub fn spans(diagnostic: &Diagnostic) -> impl Iterator<Item = (&DiagnosticSpan, bool)> {
    let mut own = Vec::from_iter(diagnostic.spans.iter().map(|span| (span, span.is_primary)));
    own.sort_by_key(|(_, is_primary)| !is_primary);
    let notes = diagnostic.children.iter().flat_map(|note| &note.spans);
    let all = own.into_iter().chain(notes.map(|span| (span, false)));
    all.flat_map(|first| {
        successors(Some(first), |(span, is_primary)| {
            Some((&span.expansion.as_ref()?.span, *is_primary))
        })
    })
}

/// Those of the [`spans`] that lie in a source: its index, and the bytes in the text that was built.
pub fn places(dir: &BuildDir, diagnostic: &Diagnostic) -> Vec<(usize, Range<usize>)> {
    let place = |(span, _): (&DiagnosticSpan, _)| {
        Some((
            dir.source_at(&span.file_name)?,
            span.byte_start as usize..span.byte_end as usize,
        ))
    };
    spans(diagnostic).filter_map(place).collect()
}
