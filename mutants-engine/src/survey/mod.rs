//! The functions and mutants of one file, as plain data.

mod attributes;
mod comments;
mod constants;
mod mentions;
mod walk;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use crate::anchor::{Anchor, Marker, Rung, Switching};
use crate::extent::holds;
use crate::operators::{Operator, Preset};
use crate::{Definitions, Reason, Source, macros, spliced};
pub use comments::Comment;
pub use constants::{Constant, ConstantKind, Impl};
pub use mentions::{Holder, Mention, Spelling};

/// A mutant whose copy would take a function's woven text past this size is rebuilt.
const MAX_COPIED_BYTES: usize = 4 << 20;
/// What a call that logs counts as. Those of `tracing` expand to a page of code each.
const BYTES_PER_LOG: usize = 16 << 10;

/// What a project asks for besides its preset.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Expressions that a function may return in `Err`.
    pub error_values: Vec<String>,
    /// The names of further operators.
    pub operators: Vec<String>,
    /// The last names of functions and methods whose calls are left alone.
    pub skipped_calls: Vec<String>,
    pub mutates_capacities: bool,
}

#[derive(Debug, Default)]
pub struct Survey {
    /// Every function with a body, and every fragment of a macro, outside test code.
    /// An outer function comes before those inside it.
    pub functions: Vec<Function>,
    /// In the order of the text.
    pub mutants: Vec<Mutant>,
    pub constants: Vec<Constant>,
    /// What constants and statics call that are under no `cfg` in this file.
    pub called_by_constants: Vec<Callable>,
    pub modules: Vec<Module>,
    pub tests: Vec<TestFunction>,
    pub annotated: Vec<Annotated>,
    /// Line comments that hold `mutate:`.
    pub comments: Vec<Comment>,
    /// Rules and calls of macros that could not be read as Rust, and so have no mutants.
    pub unread: Vec<Range<usize>>,
    /// Smaller parts of macros that were not read: definitions of one line, and lines among others that were.
    pub gaps: Vec<Range<usize>>,
    /// What the file defines. Empty unless the source is extended.
    pub definitions: Definitions,
    pub(crate) imports: Vec<constants::Import>,
    /// The statements of each function in test code that can be copied.
    pub(crate) test_bodies: Vec<Range<usize>>,
    /// The names of macros and types that were looked up.
    sought: BTreeSet<String>,
    /// Where there is something that a copy would break or change: `line!`, an exported macro, or an
    /// `impl` of a type from another block.
    uncopyable: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// As in the names of mutants: `Type::method`, without the file's own module path.
    pub name: String,
    /// As in those names: `-> T`, or nothing.
    pub output: String,
    /// With attributes and signature.
    pub bytes: Range<usize>,
    /// The statements of the body.
    pub content: Range<usize>,
    /// The predicates of every `cfg` around it in this file.
    pub cfgs: Arc<[String]>,
    /// An index into [`Survey::annotated`].
    pub annotated: Option<usize>,
    pub is_nested: bool,
    pub is_const: bool,
    pub is_async: bool,
    /// A copy of its body may not mean what the body does: the return type is `impl Trait`,
    /// or another attribute macro rewrites it.
    pub is_fragile: bool,
    /// It is in a rule, or in a call that stands for items. Only a build shows whether it is compiled.
    pub is_in_macro: bool,
    /// The rule that it is in, however deep.
    pub rule: Option<MacroRule>,
    /// It is no function, but an expression or statement of a macro, which may be used anywhere.
    pub is_fragment: bool,
    /// If not, it must stay as it is written.
    pub is_weavable: bool,
    /// How a call names it, if it is `const`.
    pub callable: Option<Callable>,
    /// If it is `const`: what it calls whichever way it branches.
    pub callees: Vec<Callable>,
    /// Where its statements begin that come after the items at its top.
    pub(crate) after_items: Option<usize>,
    /// Its content is not between braces of its own.
    pub(crate) lacks_braces: bool,
    pub(crate) returns_opaque: bool,
    /// The `T` of `impl Iterator<Item = T>`, if its iterator can be wrapped with a mutant's in one type.
    pub(crate) item_type: Option<Range<usize>>,
    pub(crate) module: Vec<String>,
    pub(crate) loops: Vec<Marker>,
}

/// A function by its last name, and by that of its type if it has one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callable {
    owner: Option<String>,
    name: String,
}

/// The macro that a rule belongs to.
#[derive(Clone, Debug)]
pub struct MacroRule {
    pub name: String,
    pub is_exported: bool,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    pub operator: &'static Operator,
    pub bytes: Range<usize>,
    pub replacement: String,
    /// Its name, without the position.
    pub description: String,
    /// The function whose body holds it, as an index into [`Survey::functions`].
    pub function: Option<usize>,
    /// The function that its name ends in, which may hold it in its signature or in a constant.
    pub namesake: Option<usize>,
    /// The expression or function that it changes. For an arm or a guard, that is the `match`.
    pub node: Range<usize>,
    /// Outside functions: an index into [`Survey::constants`].
    pub constant: Option<usize>,
    /// The code around it, which tells it from equal edits nearby.
    pub context: Range<usize>,
    pub cfgs: Arc<[String]>,
    pub left_alone: Option<Reason>,
    /// By `#[mutants::skip]`.
    pub is_skipped: bool,
    /// The regex of each `#[mutants::exclude_re]` around it.
    pub excluded_names: Arc<[String]>,
    /// It is in a `#[mutate]` item that allows its operator.
    pub is_annotated: bool,
    /// Only the extended set has it.
    pub is_extended: bool,
    /// It is in a rule of `macro_rules!`, and so acts in every expansion.
    pub is_in_rule: bool,
    /// Why it cannot compile, where syntax alone shows that.
    pub unviable: Option<&'static str>,
    pub(crate) switching: Option<Switching>,
    pub(crate) marker: Option<Marker>,
    pub(crate) replaces_body: bool,
    /// The compiler evaluates it, as it does the length of an array.
    pub(crate) is_compile_time: bool,
    pub(crate) is_oversized: bool,
}

/// A `mod name;` that leads to another file.
#[derive(Clone, Debug)]
pub struct Module {
    /// The inline modules around it, then itself: each name, with its `#[path]`.
    pub path: Vec<(String, Option<String>)>,
    pub cfgs: Arc<[String]>,
    pub excluded_names: Arc<[String]>,
    pub is_test: bool,
    pub is_skipped: bool,
    /// Its path is set by a `cfg_attr`, which `compat` does not follow.
    pub is_conditional: bool,
    /// It is declared in the call of a macro.
    pub is_extended: bool,
}

#[derive(Clone, Debug)]
pub struct TestFunction {
    pub name: String,
    pub bytes: Range<usize>,
}

/// An outermost item under `#[mutate]`.
#[derive(Clone, Debug)]
pub struct Annotated {
    pub bytes: Range<usize>,
    /// The macro sees the item in every build, exactly as it is written, so it can do the weaving.
    pub reaches_macro: bool,
    /// The line of wrong arguments, and what is wrong with them.
    pub mistake: Option<(usize, String)>,
}

impl Survey {
    /// `error_values` are expressions that a function may return in `Err`.
    pub fn of(source: &Source, preset: Preset, error_values: &[String]) -> Self {
        let error_values = error_values.to_vec();
        Self::with(
            source,
            preset,
            &Choices {
                error_values,
                ..Choices::default()
            },
        )
    }

    pub fn with(source: &Source, preset: Preset, choices: &Choices) -> Self {
        let mut survey = walk::walk(source, preset, choices);
        survey.uncopyable.sort_unstable();
        survey.mutants.sort_by_key(|mutant| mutant.bytes.start);
        survey.mark_repeats();
        survey.mark_oversized(source.text);
        survey.leave_idle_macros();
        survey.definitions = source.definitions().cloned().unwrap_or_default();
        survey
    }

    /// Whether a survey that knows these definitions of other files could differ from this one.
    pub fn depends_on(&self, project: &Definitions) -> bool {
        let own = &self.definitions;
        (self.sought.iter()).any(|name| project.has(name) && !own.has(name))
            || own.macros.keys().any(|name| project.has_more_of(name, own))
            || (project.nested.difference(&own.nested)).any(|name| own.has_macro(name))
    }

    /// The highest rung, from `rung` down, at which `mutant` can be switched in its function.
    pub fn rung(&self, mutant: &Mutant, rung: Rung) -> Option<Rung> {
        let function = &self.functions[mutant.function?];
        match (mutant.anchor(), rung) {
            _ if mutant.is_oversized || !function.is_weavable => None,
            _ if !holds(&function.content, &mutant.bytes) => None,
            _ if mutant.replaces_body => {
                (!function.returns_opaque || function.item_type.is_some()).then_some(Rung::Body)
            }
            (Some(anchor), Rung::Narrow) if self.can_copy(&anchor.bytes) => Some(Rung::Narrow),
            _ => self
                .can_copy(&function.body_around(mutant))
                .then_some(Rung::Body),
        }
    }

    /// The code that the switch of `mutant` encloses. While it is on, no switch inside that is.
    pub fn enclosed(&self, mutant: &Mutant, function: usize, rung: Rung) -> Range<usize> {
        match (mutant.anchor(), rung) {
            (Some(anchor), Rung::Narrow) => anchor.bytes.clone(),
            _ => self.functions[function].body_around(mutant),
        }
    }

    fn can_copy(&self, bytes: &Range<usize>) -> bool {
        let before = |end: usize| self.uncopyable.partition_point(|&offset| offset < end);
        before(bytes.start) == before(bytes.end)
    }

    fn mark_repeats(&mut self) {
        let mut edits = HashSet::new();
        self.mutants.retain_mut(|mutant| {
            let is_new = edits.insert((mutant.bytes.clone(), mutant.replacement.clone()));
            is_new || mutant.operator.preset == Preset::Compat
        });
    }

    /// With no mutant in it, a frame in a macro could only do harm.
    fn leave_idle_macros(&mut self) {
        let live = self.mutants.iter().filter(|m| m.left_alone.is_none());
        let mutated: HashSet<usize> = live.filter_map(|mutant| mutant.function).collect();
        for (index, function) in self.functions.iter_mut().enumerate() {
            function.is_weavable &= !function.is_in_macro || mutated.contains(&index);
        }
    }

    fn mark_oversized(&mut self, text: &str) {
        let mut copied = vec![0; self.functions.len()];
        for mutant in &mut self.mutants {
            let is_copied = mutant.left_alone.is_none() && !mutant.replaces_body;
            let Some(function) = mutant.function.filter(|_| is_copied) else {
                continue;
            };
            let whole = &self.functions[function].content;
            let parts = mutant.anchor().map_or(vec![whole.clone()], Anchor::copied);
            let calls = (parts.iter()).flat_map(|part| macros::called_in(&text[part.clone()]));
            let length: usize = parts.iter().map(Range::len).sum();
            let size = length + BYTES_PER_LOG * calls.filter(|name| macros::logs(name)).count();
            mutant.is_oversized = length > 1000 && copied[function] + size > MAX_COPIED_BYTES;
            copied[function] += if mutant.is_oversized { 0 } else { size };
        }
    }
}

impl Function {
    /// What a switch around the body encloses. The items at its top stay out, as an `impl` cannot be copied.
    pub(crate) fn body_around(&self, mutant: &Mutant) -> Range<usize> {
        let rest = self.after_items.map(|start| start..self.content.end);
        let is_enough = |rest: &Range<usize>| !mutant.replaces_body && holds(rest, &mutant.bytes);
        rest.filter(is_enough).unwrap_or(self.content.clone())
    }

    /// Whether it may be run by the compiler, which no switch can be.
    pub fn may_be_evaluated(&self) -> bool {
        self.is_const || self.is_fragment
    }

    /// Whether a copy of the body meets the original's type only at its end, so that a mismatch
    /// within it is its own. A macro may hide a `return`.
    pub fn has_one_result(&self, text: &str) -> bool {
        let mut macros = crate::macros::called_in(&text[self.content.clone()]);
        self.item_type.is_some() && macros.all(str::is_empty)
    }

    /// Whether an error in this mutant's copy of the body may be the copy's fault and not the edit's.
    pub fn is_fragile_under(&self, mutant: &Mutant) -> bool {
        self.is_fragile && !(mutant.replaces_body && self.item_type.is_some())
    }
}

impl Mutant {
    /// Whether a type error in its narrow switch shows that the plain edit has one too.
    /// It does where the type of the switched code is fixed by its place: a statement or a condition.
    pub fn has_sealed_switch(&self) -> bool {
        self.switching
            .as_ref()
            .is_some_and(|switching| switching.is_sealed)
    }

    pub(crate) fn anchor(&self) -> Option<&Anchor> {
        self.switching.as_ref().map(|switching| &switching.anchor)
    }

    pub fn replaces_body(&self) -> bool {
        self.replaces_body
    }

    /// `bytes` of `text`, which must hold the site, with the edit made.
    pub fn applied(&self, text: &str, bytes: Range<usize>) -> String {
        spliced(text, bytes, [(self.bytes.clone(), &self.replacement)])
    }
}
