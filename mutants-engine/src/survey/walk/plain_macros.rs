//! The macros that the copies of a switch may call as they are written.
//!
//! While a copy runs no other mutant is on, so a woven rule would only multiply its size. The rule
//! is defined once more in front of the copies, where it hides the woven one.

use std::collections::HashSet;
use std::ops::Range;

use syn::Attribute;

use super::Walk;
use super::constants::is_one_of;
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
    /// It has mutants, and is what its name means in every build.
    is_worth_repeating: bool,
}

impl InScope {
    /// All but the names of its variables.
    fn own_words<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
        let mut parts = text[self.bytes.clone()].split('$');
        let first = parts.next().into_iter().flat_map(words);
        first.chain(parts.flat_map(|part| words(part).skip(usize::from(!part.starts_with('(')))))
    }
}

impl<'a> Walk<'a> {
    /// Its macros stay in scope after it under `#[macro_use]`.
    pub(super) fn module_item(&mut self, module: &'a syn::ItemMod) {
        let outer = self.macros.len();
        self.module(module);
        let may_export = (module.attrs.iter()).any(|it| pretty(it).contains("macro_use"));
        // They may be under a `cfg`, and so only hide the others.
        for inner in &mut self.macros[outer..] {
            inner.is_worth_repeating = false;
        }
        if !may_export {
            self.macros.truncate(outer);
        }
    }

    /// A call that is a statement may make a variable of any name that it gets.
    pub(super) fn note_variables_of(&mut self, call: &syn::Macro) {
        let text = self.source.text;
        if macros::kind(call).is_none() && self.source.may_declare(call) {
            let given = HashSet::<_>::from_iter(words(&text[call.bytes()]));
            for defined in self.macros.iter_mut().filter(|it| it.is_worth_repeating) {
                defined.is_worth_repeating = !defined.own_words(text).any(|it| given.contains(it));
            }
        }
    }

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
                || is_one_of(it.path(), &["doc", "allow"])
        };
        let bytes = item.mac.bytes();
        let is_tied = |word| TIED_TO_THEIR_PLACE.split(' ').any(|it| it == word);
        let is_worth_repeating = self.survey.mutants.len() > mutants
            && bytes.len() <= MOST_BYTES
            && !self.source.has_namesake_elsewhere(&name)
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
        if !self.macros.iter().any(|it| it.is_worth_repeating) {
            return Vec::new();
        }
        let text = self.source.text;
        let (mut unvisited, mut found) = (vec![code.clone()], Vec::<&InScope>::new());
        while let Some(bytes) = unvisited.pop() {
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
        let is_local = |word: &str| self.locals.iter().any(|local| local.name == word);
        found.retain(|it| it.is_worth_repeating && !it.own_words(text).any(is_local));
        found.into_iter().map(|it| it.bytes.clone()).collect()
    }
}
