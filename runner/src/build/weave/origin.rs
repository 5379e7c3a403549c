//! Where in the woven text a diagnostic points.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use mutants_engine::weave::Tag;

use super::placements::Placements;
use crate::build::{BuildDir, diagnostics};
use crate::discover::{FunctionAt, MutantAt, SourceFile};

#[derive(Default)]
pub struct Origin {
    /// The copy that holds the primary span.
    pub inside: Option<(MutantAt, Tag)>,
    /// Another copy around that one, in which the macro that holds it was called.
    pub around: Option<MutantAt>,
    /// The copies that any span touches.
    pub involved: Vec<MutantAt>,
    /// The woven functions that any span lies in, with its lines. The primary span comes first.
    pub places: Vec<(FunctionAt, RangeInclusive<usize>)>,
}

impl Origin {
    /// An error in a macro's switch may point first at an argument of its call.
    pub fn likeliest_place(
        &self,
        sources: &[SourceFile],
    ) -> Option<&(FunctionAt, RangeInclusive<usize>)> {
        let in_macro = self
            .places
            .iter()
            .find(|(function, _)| function.get(sources).is_fragment);
        in_macro.or(self.places.first())
    }
}

pub struct Locator<'a> {
    placements: &'a Placements<'a>,
    dir: &'a BuildDir<'a>,
    /// By rustc's name for it: the index of each source, and its text in the shadow.
    files: HashMap<String, Option<(usize, String)>>,
}

impl<'a> Locator<'a> {
    pub fn new(placements: &'a Placements<'a>, dir: &'a BuildDir<'a>) -> Self {
        Self {
            placements,
            dir,
            files: HashMap::new(),
        }
    }

    pub fn origin(&mut self, diagnostic: &Diagnostic) -> Origin {
        let mut origin = Origin::default();
        for (span, is_primary) in diagnostics::spans(diagnostic) {
            self.add(span, is_primary, &mut origin);
        }
        origin
    }

    fn add(&mut self, span: &DiagnosticSpan, is_primary: bool, origin: &mut Origin) {
        let (placements, dir) = (self.placements, self.dir);
        let sources = &placements.context.sources;
        let laid = self.files.entry(span.file_name.clone()).or_insert_with(|| {
            let file = dir.source_at(&span.file_name)?;
            Some((
                file,
                std::fs::read_to_string(dir.shadow.path(&sources[file].path)).ok()?,
            ))
        });
        let Some((file, text)) = laid.as_ref().map(|(file, text)| (*file, text)) else {
            return;
        };
        let expanded = span
            .expansion
            .as_ref()
            .and_then(|expansion| Tag::parse(&expansion.macro_decl_name));
        // Some errors name no expansion, but still point into the definition of a tag.
        if let Some(tag) = expanded.or_else(|| Tag::defined_at(text, span.byte_start as usize)) {
            let (Tag::Switch(slot) | Tag::Value(slot) | Tag::SameValue(slot)) = tag;
            let mutant =
                (placements.slots.mutant(slot)).filter(|it| placements.of.contains_key(it));
            origin.inside = origin
                .inside
                .or(mutant.filter(|_| is_primary).map(|mutant| (mutant, tag)));
            let is_another = |&outer: &MutantAt| {
                origin
                    .inside
                    .is_some_and(|(inner, _)| inner != outer && inner.get(sources).is_in_rule)
            };
            origin.around = origin
                .around
                .or(mutant.filter(|_| is_primary).filter(is_another));
            origin.involved.extend(mutant);
        }
        let source = &sources[file];
        let around = source.survey.functions.iter().enumerate().rev();
        let around = around.filter(|(_, function)| {
            source
                .lines
                .spanning(&function.bytes)
                .contains(&span.line_start)
        });
        let innermost = around
            .map(|(index, _)| FunctionAt { file, index })
            .find(|function| placements.framed.contains(function));
        origin
            .places
            .extend(innermost.map(|function| (function, span.line_start..=span.line_end)));
    }
}
