//! The instrumenter that counts statements, branches and conditions.

use std::collections::HashMap;

use anyhow::Result;
use cargo_metadata::diagnostic::Diagnostic;
use mutants_coverage::instrument::{CompileError, Subject, learn};
use mutants_coverage::map::{Function, Slots};
use mutants_engine::with_deep_stack;

use crate::build::{BuildDir, Instrumented, Instrumenter, Units, diagnostics};

#[derive(Default)]
pub struct Counters<'a> {
    /// The index of each subject among the sources.
    files: Vec<usize>,
    subjects: Vec<Subject<'a>>,
    /// By subject, as last instrumented.
    functions: Vec<Vec<Function>>,
    pub slots: Slots,
}

impl<'a> Counters<'a> {
    pub fn add(&mut self, file: usize, subject: Subject<'a>) {
        self.files.push(file);
        self.subjects.push(subject);
    }

    /// Grouped by file, with only the code that was built.
    pub fn into_functions(self, units: &Units) -> Vec<Function> {
        let (mut built, by_file) = (Vec::new(), self.files.into_iter().zip(self.functions));
        for (file, functions) in by_file.filter(|(file, _)| units.hold(*file, &[])) {
            for mut function in functions {
                function.keep_built(|predicate| units.hold(file, &[predicate.to_owned()]));
                built.push(function);
            }
        }
        built
    }
}

impl Instrumenter for Counters<'_> {
    fn instrument(&mut self) -> Result<HashMap<usize, Instrumented>> {
        (self.slots, self.functions) = Default::default();
        let mut texts = HashMap::new();
        for (&file, subject) in self.files.iter().zip(&mut self.subjects) {
            let counted = with_deep_stack(|| subject.instrument(&mut self.slots))??;
            texts.insert(file, Instrumented::Text(counted.text));
            self.functions.push(counted.functions);
        }
        Ok(texts)
    }

    fn blame(&mut self, dir: &BuildDir, errors: &[Diagnostic]) -> bool {
        let named = |(file, bytes): (usize, _)| (dir.context.sources[file].name.clone(), bytes);
        let locate = |error: &Diagnostic| CompileError {
            code: diagnostics::code(error).map(str::to_owned),
            message: error.message.clone(),
            spans: diagnostics::places(dir, error)
                .into_iter()
                .map(named)
                .collect(),
        };
        learn(
            &mut self.subjects,
            &Vec::from_iter(errors.iter().map(locate)),
        )
    }
}
