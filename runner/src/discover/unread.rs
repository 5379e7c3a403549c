//! Tells where the macros are that have no mutants, and how much of the code they are.

use std::collections::BTreeSet;
use std::ops::Range;

use mutants_report::{count, some_of};

use super::sources::SourceFile;

const PLACES_NAMED: usize = 5;

/// None if every macro was read.
pub fn note<'a>(files: impl Iterator<Item = &'a SourceFile>) -> Option<String> {
    let (mut places, mut unread, mut all) = (Vec::new(), 0, 0);
    for SourceFile {
        name,
        lines,
        survey,
        ..
    } in files
    {
        let lines_of = |bytes: &Range<usize>| lines.spanning(bytes);
        let mut code = BTreeSet::new();
        // Outer ones first, so that a place inside another is not named.
        let mut ranges = Vec::from_iter(survey.unread.iter().map(lines_of));
        ranges.sort_by_key(|range| (*range.start(), std::cmp::Reverse(*range.end())));
        for range in ranges {
            let before = code.len();
            code.extend(range.clone());
            let place = format!("{name}:{}-{}", range.start(), range.end());
            places.extend((code.len() > before).then_some((code.len() - before, place)));
        }
        unread += code.len();
        code.extend(
            survey
                .functions
                .iter()
                .flat_map(|function| lines_of(&function.bytes)),
        );
        all += code.len();
    }
    places.sort_by_key(|(lines, _)| std::cmp::Reverse(*lines));
    let places = Vec::from_iter(places.into_iter().map(|(_, place)| place));
    (unread > 0).then(|| {
        format!(
            "the score leaves out {} of macros, {}% of the code, that have no mutants: {}",
            count(unread, "line"),
            (100 * unread).div_ceil(all),
            some_of(&places, PLACES_NAMED)
        )
    })
}
