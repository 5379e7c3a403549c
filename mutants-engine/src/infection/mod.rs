//! A file with probes in it, which show whether a mutant infects and whether that spreads.
//!
//! Like weaving, this only inserts text and no line break. Types are unknown here, so each part
//! has fallbacks, and one that rustc refuses gives way to the next.

mod draft;
mod effects;
mod probe;
mod rendered;
mod switch;
mod tree;
mod watch;

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use crate::weave::RUNTIME;
use crate::{Extent, Function, Source, Survey, words};
use draft::Prober;
pub use effects::Effects;
pub use rendered::{Blame, Nearness, Rendered};
use tree::Tree;

/// What a probe tells apart. The texts are for messages.
#[derive(Clone, Debug)]
pub enum Question {
    Values {
        old: String,
        new: String,
        /// The sides and the operator, if `old` is a comparison.
        comparison: Option<[String; 3]>,
        /// In the order of a sample's fields.
        operands: Vec<String>,
    },
    /// Whether a `?` meets an error.
    Failure,
    /// Being reached is enough to infect.
    Detour,
    /// Only whether it is reached.
    Reach,
    /// The site is in a constant. The probe compiles only if this is its answer.
    Constant { differs: bool },
}

/// A mutant under study.
#[derive(Clone, Copy)]
pub struct Subject {
    /// An index into [`Survey::mutants`].
    pub mutant: usize,
    /// What the runtime knows it by.
    pub number: u32,
    /// It is also to be switched on, with its function's result watched.
    pub is_tried: bool,
}

#[derive(Clone, PartialEq)]
struct Wrap {
    bytes: Range<usize>,
    open: String,
    close: String,
}

struct Part {
    wraps: Vec<Wrap>,
    question: Option<Question>,
}

/// Around the same bytes, an earlier one is further out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    Import,
    Watch,
    Switch(u32),
    Probe(u32),
}

/// A part's function, unless it is for a constant, and its purpose.
type Key = (Option<usize>, Purpose);

pub struct Probed<'a> {
    text: &'a str,
    survey: &'a Survey,
    /// The first of each is in use.
    parts: BTreeMap<Key, VecDeque<Part>>,
    /// By function, each `const` that is blanked so that the function can call a probe.
    blanked: BTreeMap<usize, Range<usize>>,
}

impl Wrap {
    fn new(bytes: Range<usize>, open: impl Into<String>, close: impl Into<String>) -> Self {
        let (open, close) = (open.into(), close.into());
        Self { bytes, open, close }
    }
}

impl Part {
    fn of(wrap: Wrap) -> Self {
        let (wraps, question) = (vec![wrap], None);
        Self { wraps, question }
    }

    fn asking(question: Question, wraps: Vec<Wrap>) -> Self {
        let question = Some(question);
        Self { wraps, question }
    }
}

impl<'a> Probed<'a> {
    /// With `is_blanking`, each `const fn` becomes an ordinary one. If any file has a subject in
    /// one, all files need that, as their `const fn`s may call it.
    pub fn plan(
        text: &'a str,
        source: &Source,
        survey: &'a Survey,
        subjects: &[Subject],
        effects: &Effects,
        is_blanking: bool,
    ) -> Self {
        let (tree, mut parts) = (Tree::of(source), BTreeMap::new());
        let syntax = source.functions();
        let signature = |function: &Function| Some(syntax.get(&function.bytes.end)?.0);
        let mut add = |function, purpose, choices: Vec<Part>| {
            parts.insert((function, purpose), choices.into());
        };
        let mut tried: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for subject in subjects {
            let (mutant, number) = (&survey.mutants[subject.mutant], subject.number);
            let prober = Prober {
                text,
                effects,
                number,
            };
            let function = mutant.function.map(|index| &survey.functions[index]);
            if let Some(item) = tree
                .constant(mutant, function)
                .filter(|_| !mutant.is_extended)
            {
                add(None, Purpose::Probe(number), prober.constant(item, mutant));
                continue;
            }
            let Some((index, function)) =
                mutant.function.zip(function).filter(|(_, f)| f.is_weavable)
            else {
                continue;
            };
            let content = &function.content;
            let [open, close] = if function.lacks_braces {
                ["{", "}"]
            } else {
                ["", ""]
            };
            let import = Wrap::new(
                content.clone(),
                format!("{open} extern crate {RUNTIME};"),
                close,
            );
            add(Some(index), Purpose::Import, vec![Part::of(import)]);
            let has_a_value = !mutant.replaces_body && !mutant.is_compile_time;
            if let Some(node) = tree.site(mutant).filter(|_| has_a_value) {
                let mut probes = prober.probes(node, mutant);
                let templates = &source.readings.templates;
                let is_whole = |Wrap { bytes, .. }: &Wrap| {
                    templates.balanced(bytes.clone()) == *bytes && !templates.is_loose(bytes)
                };
                probes.retain(|probe| probe.wraps.iter().all(is_whole));
                add(Some(index), Purpose::Probe(number), probes);
            }
            let switches =
                (subject.is_tried).then(|| switch::switches(text, survey, mutant, number));
            if let Some(switches) = switches.filter(|switches| !switches.is_empty()) {
                add(Some(index), Purpose::Switch(number), switches);
                tried.entry(index).or_default().push(number);
            }
        }
        for (index, numbers) in tried {
            let function = &survey.functions[index];
            let watches = signature(function)
                .map(|signature| watch::watches(text, function, signature, &numbers));
            add(Some(index), Purpose::Watch, watches.unwrap_or_default());
        }
        let functions = survey.functions.iter().enumerate().filter(|_| is_blanking);
        let blanked = functions
            .filter_map(|(index, function)| Some((index, signature(function)?.constness?.bytes())));
        Self {
            text,
            survey,
            blanked: blanked.collect(),
            parts,
        }
    }

    /// What the subject's probe can tell, if it has one.
    pub fn question(&self, subject: Subject) -> Option<&Question> {
        self.part(subject, Purpose::Probe(subject.number))?
            .question
            .as_ref()
    }

    pub fn can_try(&self, subject: Subject) -> bool {
        let purposes = [Purpose::Watch, Purpose::Switch(subject.number)];
        purposes
            .iter()
            .all(|&purpose| self.part(subject, purpose).is_some())
    }

    fn part(&self, subject: Subject, purpose: Purpose) -> Option<&Part> {
        let function = self.survey.mutants[subject.mutant].function;
        let parts = self.parts.get(&(function, purpose));
        parts.or(self.parts.get(&(None, purpose)))?.front()
    }

    pub fn render(&self) -> Rendered {
        let mut text = self.text.to_owned();
        for bytes in self.blanked.values() {
            text.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        }
        let in_use = self
            .parts
            .iter()
            .filter_map(|(key, parts)| Some((*key, parts.front()?)));
        let wraps: Vec<(Key, &Wrap)> = in_use
            .flat_map(|(key, part)| part.wraps.iter().map(move |wrap| (key, wrap)))
            .collect();
        Rendered::new(&text, wraps)
    }

    /// Has each blamed part give way to its fallback.
    pub fn demote(&mut self, blame: &Blame) {
        for key in &blame.0 {
            self.parts.get_mut(key).and_then(VecDeque::pop_front);
        }
        let imports = blame.0.iter().filter(|key| key.1 == Purpose::Import);
        imports
            .filter_map(|key| key.0)
            .for_each(|function| self.clear(function));
    }

    /// Leaves as written each `const fn` that rustc's message names, and tells whether there was one.
    /// With `is_exact`, the message must also name its type.
    pub fn restore_const(&mut self, message: &str, is_exact: bool) -> bool {
        let is_said = |word: Option<&str>| words(message).any(|said| Some(said) == word);
        let is_named = |index: &usize| {
            let name = || words(&self.survey.functions[*index].name);
            is_said(name().last()) && (!is_exact || is_said(name().next()))
        };
        let named: Vec<usize> = self.blanked.keys().copied().filter(is_named).collect();
        named.iter().for_each(|&function| self.clear(function));
        !named.is_empty()
    }

    fn clear(&mut self, function: usize) {
        self.blanked.remove(&function);
        self.parts.retain(|key, _| key.0 != Some(function));
    }
}
