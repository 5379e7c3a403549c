//! The macros that the copies of a switch may call as they are written.
//!
//! While a copy runs no other mutant is on, so a woven rule would only multiply its size. The rule
//! is defined once more in front of the copies, where it hides the woven one.

use std::ops::Range;

use syn::Attribute;

use super::Walk;
use crate::pretty::pretty;
use crate::site::words;
use crate::{Extent, macros};

/// A loop must count its steps, and the others would mean something else in another place.
const TIED_TO_THEIR_PLACE: &str = "loop while for break continue self";
/// Each switch has a definition of its own.
const MOST_BYTES: usize = 2000;

/// A `macro_rules!` that is in scope by its place in the file.
pub struct InScope {
    name: String,
    bytes: Range<usize>,
    /// It has mutants, and is the same in every build.
    is_worth_repeating: bool,
}

impl<'a> Walk<'a> {
    pub(super) fn macro_item(&mut self, item: &'a syn::ItemMacro) {
        let (mutants, is_expanded) = (
            self.survey.mutants.len(),
            self.place.is_in_macro || self.place.is_in_call,
        );
        self.scoped(|walk| walk.item_macro(&item.attrs, &item.mac, item.ident.as_ref()));
        let Some(name) = item.ident.as_ref().filter(|_| !is_expanded).map(pretty) else {
            return;
        };
        let is_inert = |it: &Attribute| {
            ["#[macro_export]", "#[rustfmt::skip]"].contains(&&*pretty(it))
                || it.path().is_ident("doc")
                || it.path().is_ident("allow")
        };
        let bytes = item.mac.bytes();
        let is_tied = |word| TIED_TO_THEIR_PLACE.split(' ').any(|it| it == word);
        let is_worth_repeating = self.survey.mutants.len() > mutants
            && bytes.len() <= MOST_BYTES
            && item.attrs.iter().all(is_inert)
            && !words(&self.source.text[bytes.clone()]).any(is_tied);
        self.macros.push(InScope {
            name,
            bytes,
            is_worth_repeating,
        });
    }

    /// The definitions of what this code calls, and of what those call. None names a variable, which
    /// could be another one here.
    pub(super) fn plain_macros(&self, code: &Range<usize>) -> Vec<Range<usize>> {
        let text = self.source.text;
        let (mut unvisited, mut found) = (vec![code.clone()], Vec::<&InScope>::new());
        while let Some(bytes) = unvisited.pop().filter(|_| !self.macros.is_empty()) {
            for name in macros::called_in(&text[bytes]) {
                let is_meant = |it: &&InScope| it.name == name && it.bytes.end <= code.start;
                if let Some(called) = self.macros.iter().rfind(is_meant)
                    && found.iter().all(|it| it.name != name)
                {
                    unvisited.push(called.bytes.clone());
                    found.push(called);
                }
            }
        }
        let names_a_variable = |it: &InScope| {
            let mut parts = text[it.bytes.clone()].split('$');
            let first = parts.next().into_iter().flat_map(words);
            let later =
                parts.flat_map(|part| words(part).skip(usize::from(!part.starts_with('('))));
            (first.chain(later)).any(|word| self.locals.iter().any(|local| local.name == word))
        };
        found.retain(|it| it.is_worth_repeating && !names_a_variable(it));
        found.into_iter().map(|it| it.bytes.clone()).collect()
    }
}
