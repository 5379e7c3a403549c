//! Digests that tell which parts of the sources have changed since an earlier run.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use mutants_engine::{macros, words};

use super::sources::{FunctionAt, MutantAt, SourceFile};
use super::test_modules;
use crate::ids::Digest;

#[derive(Clone, Copy, Hash)]
pub struct FunctionPrint {
    /// Stays the same when the function is edited or moved within its file.
    pub key: Digest,
    pub text: Digest,
}

pub struct Fingerprints {
    /// Of all code but test functions and the bodies of the product's functions outside macros.
    pub shape: Digest,
    pub everything: Digest,
    /// Of the functions that a constant's value may depend on.
    pub const_functions: Digest,
    /// Of the functions and tests that call a macro of the project.
    expansions: Digest,
    functions: Vec<Vec<FunctionPrint>>,
    tests: HashMap<String, Digest>,
}

impl Fingerprints {
    pub fn of(sources: &[SourceFile]) -> Self {
        let mut tests: HashMap<String, Digest> = HashMap::new();
        let mut shape = Digest::default();
        for file in sources {
            let mut tokens = skeleton(file);
            let modules = test_modules::take_out(&file.text, &mut tokens);
            let text = |tokens: &[Range<usize>]| {
                Digest::of_each(tokens.iter().map(|token| &file.text[token.clone()]))
            };
            shape = Digest::of((shape, &file.name, text(&tokens)));
            // What a module imports counts for the tests in it.
            for module in &modules {
                let bytes = module[0].start..module[module.len() - 1].end;
                for test in (file.survey.tests.iter()).filter(|it| bytes.contains(&it.bytes.start))
                {
                    let digest = tests.entry(test.name.clone()).or_default();
                    *digest = Digest::of((*digest, text(module)));
                }
            }
        }
        for (name, text) in sources.iter().flat_map(test_texts) {
            let digest = tests.entry(name.to_owned()).or_default();
            *digest = Digest::of((*digest, text));
        }
        let const_functions = sources.iter().flat_map(|file| {
            let functions = file
                .survey
                .functions
                .iter()
                .filter(|function| function.is_const);
            functions.map(|function| &file.text[function.bytes.clone()])
        });
        Self {
            shape,
            everything: Digest::of_each(sources.iter().map(|file| (&file.name, &file.text))),
            const_functions: Digest::of_each(const_functions),
            expansions: Digest::of_each(sources.iter().flat_map(callers_of_macros)),
            functions: sources.iter().map(function_prints).collect(),
            tests,
        }
    }

    pub fn function(&self, at: FunctionAt) -> FunctionPrint {
        self.functions[at.file][at.index]
    }

    /// Whether a mutant in a rule compiles rests on each expansion, even in code that no test runs.
    pub fn expansions(&self, sources: &[SourceFile], mutant: MutantAt) -> Option<Digest> {
        mutant.get(sources).is_in_rule.then_some(self.expansions)
    }

    /// Of every test function that libtest's name may stand for. A macro's tests are part of the shape.
    pub fn test(&self, name: &str) -> Vec<Digest> {
        segments(name)
            .filter_map(|segment| self.tests.get(segment).copied())
            .collect()
    }

    /// Of the test functions that none of these names stands for. A macro may have renamed them.
    pub fn tests_besides<'a>(&self, names: impl Iterator<Item = &'a str>) -> Digest {
        let named: BTreeSet<&str> = names.flat_map(segments).collect();
        let others = self
            .tests
            .iter()
            .filter(|(name, _)| !named.contains(name.as_str()));
        Digest::of(others.collect::<BTreeSet<_>>())
    }
}

fn segments(name: &str) -> impl Iterator<Item = &str> {
    name.split("::")
        .map(|segment| segment.trim_start_matches("r#"))
}

fn skeleton(file: &SourceFile) -> Vec<Range<usize>> {
    let bodies = file
        .survey
        .functions
        .iter()
        .filter(|function| file.is_product() && !function.is_in_macro)
        .map(|function| function.content.clone());
    let mut holes: Vec<Range<usize>> = file
        .survey
        .tests
        .iter()
        .map(|test| test.bytes.clone())
        .chain(bodies)
        .collect();
    holes.sort_by_key(|hole| hole.start);
    let (mut holes, mut covered) = (holes.into_iter().peekable(), 0);
    let is_outside = |token: &&Range<usize>| {
        while let Some(hole) = holes.next_if(|hole| hole.start <= token.start) {
            covered = covered.max(hole.end);
        }
        !token.is_empty() && token.start >= covered
    };
    file.tokens.iter().filter(is_outside).cloned().collect()
}

fn callers_of_macros(file: &SourceFile) -> impl Iterator<Item = &str> {
    let functions = file.survey.functions.iter().map(|function| &function.bytes);
    let all = functions.chain(file.survey.tests.iter().map(|test| &test.bytes));
    let calls_one =
        |text: &&str| macros::called_in(text).any(|name| file.definitions.has_macro(name));
    all.map(|bytes| &file.text[bytes.clone()]).filter(calls_one)
}

fn function_prints(file: &SourceFile) -> Vec<FunctionPrint> {
    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    let prints = file.survey.functions.iter().map(|function| {
        let occurrence = namesakes.entry(&function.name).or_default();
        *occurrence += 1;
        FunctionPrint {
            key: Digest::of((&file.name, &function.name, *occurrence)),
            text: Digest::of(&file.text[function.bytes.clone()]),
        }
    });
    prints.collect()
}

/// Each test's text, with that of the other tests that it may call.
fn test_texts(file: &SourceFile) -> Vec<(&str, BTreeSet<&str>)> {
    let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
    for test in &file.survey.tests {
        by_name
            .entry(test.name.trim_start_matches("r#"))
            .or_default()
            .push(&file.text[test.bytes.clone()]);
    }
    let with_callees = |name| {
        let (mut texts, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            let new = by_name
                .get(name)
                .into_iter()
                .flatten()
                .filter(|text| texts.insert(**text));
            pending.extend(new.flat_map(|text| words(text)));
        }
        (name, texts)
    };
    by_name.keys().copied().map(with_callees).collect()
}
