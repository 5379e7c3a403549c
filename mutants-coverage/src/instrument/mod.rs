//! Source text in, text that records its own coverage out. Every token stays on its line.
//!
//! Syntax does not show types, so rustc has the last word: [`learn`] takes its errors, and the
//! next call of [`Subject::instrument`] leaves alone what they blame.

mod decisions;
mod edits;
mod exits;
mod facts;
mod items;
mod macros;
mod syntax;
mod walk;

use std::collections::BTreeMap;
use std::ops::Range;

use mutants_engine::{Edition, Extent, Lines, ParseError, Source};

use crate::map::{Function, Slots};
use edits::Edits;
use walk::Walker;

/// One file, and what has been learnt about it.
#[derive(Debug)]
pub struct Subject<'a> {
    file: &'a str,
    text: &'a str,
    edition: Edition,
    functions: Vec<&'a mutants_engine::Function>,
    /// What stands outside functions is in scope too.
    is_whole: bool,
    /// The error for which a function is left alone, by its index.
    refused: BTreeMap<usize, String>,
    bitwise: Vec<Range<usize>>,
    doubtful: Vec<Range<usize>>,
    edits: Edits,
}

#[derive(Debug)]
pub struct Instrumented {
    pub text: String,
    pub functions: Vec<Function>,
}

/// An error in instrumented text.
#[derive(Debug)]
pub struct CompileError {
    pub code: Option<String>,
    pub message: String,
    /// Each file and range that it names, the primary one first.
    pub spans: Vec<(String, Range<usize>)>,
}

impl<'a> Subject<'a> {
    /// `functions` are those to measure. `is_whole` if they are not a selection from the file.
    pub fn new(
        file: &'a str,
        text: &'a str,
        edition: Edition,
        functions: Vec<&'a mutants_engine::Function>,
        is_whole: bool,
    ) -> Self {
        Self {
            file,
            text,
            edition,
            functions,
            is_whole,
            refused: BTreeMap::new(),
            bitwise: Vec::new(),
            doubtful: Vec::new(),
            edits: Edits::default(),
        }
    }

    /// Call this inside [`mutants_engine::with_deep_stack`].
    pub fn instrument(&mut self, slots: &mut Slots) -> Result<Instrumented, ParseError> {
        let (source, lines) = (
            Source::parse(self.text, self.edition)?,
            Lines::of(self.text),
        );
        let bodies = source.functions();
        (self.edits, self.doubtful) = Default::default();
        let mut functions = Vec::new();
        for (index, listed) in self.functions.iter().enumerate() {
            let Some(&(signature, body)) = bodies.get(&listed.bytes.end) else {
                continue;
            };
            let name = signature.ident.bytes().start;
            let whole = |predicate: &String| (listed.bytes.clone(), predicate.clone());
            let mut function = Function {
                file: self.file.to_owned(),
                name: listed.name.clone(),
                line: lines.line(name),
                conditional: listed.cfgs.iter().map(whole).collect(),
                ..Function::default()
            };
            let mut walker = Walker {
                source: &source,
                lines: &lines,
                bitwise: &self.bitwise,
                doubtful: &mut self.doubtful,
                edits: &mut self.edits,
                slots,
                function: &mut function,
                paths: Vec::new(),
                nested: false,
                ends: false,
            };
            match self.refused.get(&index) {
                Some(reason) => walker.gap(
                    name,
                    format!(
                        "`{}` does not compile when instrumented: {reason}",
                        listed.name
                    ),
                ),
                None => walker.function_body(signature, body),
            }
            function.decisions.sort_by_key(|decision| decision.at);
            functions.push(function);
        }
        if self.is_whole {
            functions.extend(items::gaps(self.file, &source, &lines));
        }
        let text = self.edits.apply(self.text);
        Ok(Instrumented { text, functions })
    }

    /// The error's spans in this file, in the original text.
    fn spans(&self, error: &CompileError) -> Vec<Range<usize>> {
        let spans = error.spans.iter().filter(|(file, _)| file == self.file);
        let original = |offset| self.edits.original_offset(offset);
        spans
            .map(|(_, bytes)| original(bytes.start)..original(bytes.end))
            .collect()
    }

    fn find_bitwise(&mut self, error: &CompileError) -> bool {
        let mut spans = self.spans(error);
        spans.retain(|bytes| {
            error.code.as_deref() == Some("E0308") && self.doubtful.contains(bytes)
        });
        self.bitwise.extend_from_slice(&spans);
        !spans.is_empty()
    }

    fn refuse_function(&mut self, error: &CompileError) -> bool {
        let innermost = |bytes: &Range<usize>| {
            let mut functions = self.functions.iter();
            functions.rposition(|function| function.bytes.contains(&bytes.start))
        };
        let spans = self.spans(error);
        let mut blamed = spans.iter().filter_map(innermost);
        let Some(index) = blamed.find(|index| !self.refused.contains_key(index)) else {
            return false;
        };
        self.refused.insert(index, error.message.clone());
        true
    }
}

/// Returns whether another build is worth a try.
pub fn learn(subjects: &mut [Subject], errors: &[CompileError]) -> bool {
    let mut apply = |rule: &dyn Fn(&mut Subject, &CompileError) -> bool| {
        let teach =
            |subject: &mut Subject| errors.iter().filter(|error| rule(subject, error)).count();
        subjects.iter_mut().map(teach).sum::<usize>() > 0
    };
    // A number taken for a `bool` causes further errors, which must cost no function.
    apply(&|subject, error| subject.find_bitwise(error))
        || apply(&|subject, error| subject.refuse_function(error))
}
