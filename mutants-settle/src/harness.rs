//! The code that is added to a crate for the search: a module in each of its modules that hands
//! over the operations there, a test that serves requests, and notes on landmarks.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::ops::Range;

use mutants_engine::weave::RUNTIME;
use mutants_engine::{Edition, Source};

use crate::interface::{Gives, Holder, Import, Interface, Operation, Shape, Subject};
use crate::landmarks::{Landmark, landmarks};
use crate::tree::inline_modules;

/// The name of the test that serves requests.
pub const TEST: &str = "__settle::serve";

/// Something added that rustc may refuse, and that can be done without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Operation(usize),
    /// The call from a module's parent.
    Module(usize),
    /// By its position among those of a file.
    Landmark {
        file: usize,
        index: usize,
    },
    /// What a proof takes for granted.
    Claim(usize),
}

/// Text to insert at an offset.
pub struct Addition {
    pub offset: usize,
    pub text: String,
    pub part: Option<Part>,
}

/// A file with its additions.
pub struct Harnessed {
    pub text: String,
    /// A part with two additions spans what lies between them.
    parts: BTreeMap<Part, Range<usize>>,
}

impl Harnessed {
    /// Additions at one offset keep their order.
    pub fn new(original: &str, mut additions: Vec<Addition>) -> Self {
        additions.sort_by_key(|addition| addition.offset);
        let (mut text, mut done, mut parts) =
            (String::new(), 0, BTreeMap::<Part, Range<usize>>::new());
        for addition in additions {
            text += &original[done..addition.offset];
            let bytes = text.len()..text.len() + addition.text.len();
            (text, done) = (text + &addition.text, addition.offset);
            if let Some(part) = addition.part {
                parts.entry(part).or_insert(bytes.clone()).end = bytes.end;
            }
        }
        Self {
            text: text + &original[done..],
            parts,
        }
    }

    /// The innermost part that holds this offset.
    pub fn part_at(&self, offset: usize) -> Option<Part> {
        let holding = self
            .parts
            .iter()
            .filter(|(_, bytes)| bytes.contains(&offset));
        holding
            .min_by_key(|(_, bytes)| bytes.len())
            .map(|(part, _)| *part)
    }
}

/// Where additions go in the text of one file, which may be woven.
pub struct Places {
    file: usize,
    end: usize,
    inline_ends: Vec<usize>,
    landmarks: Vec<Landmark>,
}

impl Places {
    /// None if the text cannot be parsed. Only woven functions have comparisons and branches.
    pub fn of(file: usize, text: &str, edition: Edition) -> Option<Self> {
        let source = Source::parse(text, edition).ok()?;
        let braces = inline_modules(&source.file.items)
            .into_iter()
            .filter_map(|module| module.content.as_ref());
        Some(Self {
            file,
            end: text.len(),
            inline_ends: braces
                .map(|(brace, _)| brace.span.close().byte_range().start)
                .collect(),
            landmarks: landmarks(&source),
        })
    }

    /// What goes at each landmark, without the `dropped` ones.
    pub fn notes(&self, dropped: &HashSet<Part>) -> Vec<Addition> {
        let (mut opening, mut closing) = (Vec::new(), Vec::new());
        for (index, landmark) in self.landmarks.iter().enumerate() {
            let (part, number) = (
                Part::Landmark {
                    file: self.file,
                    index,
                },
                self.file * 1021 + index,
            );
            let mut around = |bytes: &Range<usize>, before: String, after: &str| {
                opening.push(Addition {
                    offset: bytes.start,
                    text: before,
                    part: Some(part),
                });
                closing.push(Addition {
                    offset: bytes.end,
                    text: after.to_owned(),
                    part: Some(part),
                });
            };
            match landmark {
                _ if dropped.contains(&part) => {}
                Landmark::Comparison(operands) => {
                    for (bytes, is_left) in operands.iter().zip([true, false]) {
                        around(
                            bytes,
                            format!(" (*{RUNTIME}::search::operand({number}, {is_left}, &("),
                            ")))",
                        );
                    }
                }
                Landmark::Branch(bytes) => around(
                    bytes,
                    format!("{{ {RUNTIME}::search::branch({number}); "),
                    " }",
                ),
                Landmark::Test(start) => around(&(*start..*start), "#[cfg(any())] ".to_owned(), ""),
            }
        }
        // What opened last closes first.
        closing.into_iter().rev().chain(opening).collect()
    }

    /// The modules that hand over this file's operations, without the `dropped` ones.
    pub fn modules(&self, interface: &Interface, dropped: &HashSet<Part>) -> Vec<Addition> {
        let mut additions = Vec::new();
        // A file that is two modules gets one addition.
        let mut by_place = BTreeMap::new();
        for (index, module) in interface
            .modules
            .iter()
            .enumerate()
            .filter(|(_, module)| module.file == self.file)
        {
            by_place
                .entry(
                    module
                        .inline
                        .map_or(Some(self.end), |at| self.inline_ends.get(at).copied()),
                )
                .or_insert(index);
        }
        for (offset, index) in by_place
            .into_iter()
            .filter_map(|(offset, index)| Some((offset?, index)))
        {
            let mut add = |text: String, part: Option<Part>| {
                additions.extend(
                    part.is_none_or(|part| !dropped.contains(&part))
                        .then_some(Addition { offset, text, part }),
                );
            };
            add(opening(index == 0), None);
            for (child, module) in interface
                .modules
                .iter()
                .enumerate()
                .filter(|(_, module)| module.parent == Some(index))
            {
                let name = module.path.last().map_or("", String::as_str);
                add(
                    format!(
                        "{}super::{name}::__settle::register(__all);\n",
                        attributes(&module.cfgs)
                    ),
                    Some(Part::Module(child)),
                );
            }
            for (number, operation) in interface
                .operations
                .iter()
                .enumerate()
                .filter(|(_, operation)| operation.module == index)
            {
                add(
                    registration(number, operation),
                    Some(Part::Operation(number)),
                );
            }
            add("}}\n".to_owned(), None);
        }
        additions
    }
}

fn attributes(cfgs: &[String]) -> String {
    cfgs.iter().map(|cfg| format!("#[cfg({cfg})] ")).collect()
}

/// The crate may be `no_std`, and its own names go before the prelude's.
fn opening(is_root: bool) -> String {
    let test = if is_root {
        "#[test] fn serve() { self::__runtime::serve::serve(register) }"
    } else {
        ""
    };
    format!(
        "\n#[cfg(test)] pub(crate) mod __settle {{ extern crate std; extern crate {RUNTIME} as __runtime;
use self::std::{{format, prelude::v1::*}}; use self::__runtime::calls as __calls;
use self::__calls::{{HasDebug as _, HasDisplay as _, LacksDebug as _, LacksDisplay as _}};
{test}
pub(crate) fn register(__all: &mut self::__calls::Operations) {{ use super::*;\n"
    )
}

fn registration(number: usize, operation: &Operation) -> String {
    let mut body = String::new();
    for import in &operation.imports {
        let _ = match import {
            Import::Standard(path) => write!(body, "use self::std::{path}; "),
            Import::Trait(_, written) if written.contains("::") => {
                write!(body, "use {written} as _; ")
            }
            Import::Trait(..) => Ok(()),
        };
    }
    let changed = match operation.gives {
        Gives::Changed { parameter, .. } => Some(parameter),
        _ => None,
    };
    let mut arguments = Vec::new();
    for (index, shape) in operation.parameters.iter().enumerate() {
        let (shape, lead) = match shape {
            Shape::Holder(Holder::Reference { .. }, inner) if changed == Some(index) => {
                (&**inner, "&mut ")
            }
            Shape::Holder(_, inner) if changed == Some(index) => (&**inner, ""),
            _ => (shape, ""),
        };
        let _ = write!(body, "let mut __{index} = {}; ", taking(shape));
        arguments.push(format!("{lead}__{index}"));
    }
    let (path, kind) = match &operation.subject {
        Subject::None => (String::new(), None),
        Subject::Item(name) => (name.clone(), None),
        Subject::Type(kind) => (format!("<{kind}>"), Some(kind)),
    };
    let call = operation.expression(&path, kind.map_or("", String::as_str), &arguments);
    let value = |text: &str| format!("std::result::Result::<_, __calls::Never>::Ok({text})");
    let (before, result) = match operation.gives {
        Gives::Value => (String::new(), value(&call)),
        Gives::Result => (String::new(), call),
        Gives::Option => (String::new(), format!("{call}.ok_or(())")),
        Gives::Changed {
            parameter,
            is_fallible,
        } => {
            let check = if is_fallible {
                ".map_err(|_| __calls::Unfit)?"
            } else {
                ""
            };
            (format!("{call}{check}; "), value(&format!("__{parameter}")))
        }
    };
    let leaves = operation
        .parameters
        .iter()
        .flat_map(Shape::leaves)
        .chain(kind);
    let names: String = leaves
        .map(|leaf| format!("__calls::name::<{leaf}>(), "))
        .collect();
    let show = "|__it| ((&__calls::Seen(__it)).__displayed(), (&__calls::Seen(__it)).__debugged())";
    format!(
        "{}__all.add({number}, &[{names}], |__given| {{ {body}{}{before}std::result::Result::Ok({result}) }}, {show}, {show});\n",
        attributes(&operation.cfgs),
        operation.setup,
    )
}

/// An expression that takes a value of this shape from the input.
fn taking(shape: &Shape<String>) -> String {
    match shape {
        Shape::Leaf(kind) => format!("__given.take::<{kind}>()?"),
        Shape::Tuple(parts) => {
            let parts: String = parts.iter().map(|part| taking(part) + ", ").collect();
            format!("{{ __given.count()?; ({parts}) }}")
        }
        Shape::Holder(holder, inner) => {
            let one = taking(inner);
            let list = format!("__given.list(|__given| std::result::Result::Ok({one}))?");
            let slice = if matches!(**inner, Shape::Holder(Holder::Slice, _)) {
                "[..]"
            } else {
                ""
            };
            match holder {
                _ if holder.is_mutable() => format!("&mut (*__calls::leak({one})){slice}"),
                Holder::Reference { .. } | Holder::Receiver { .. } => {
                    format!("&(*__calls::leak({one})){slice}")
                }
                Holder::Box => format!("std::boxed::Box::new({one})"),
                Holder::Option => format!("{list}.pop()"),
                Holder::Vec | Holder::Slice => list,
                Holder::Iterator => format!("{list}.into_iter()"),
                Holder::Array(length) => {
                    format!(
                        "<[_; {length}] as std::convert::TryFrom<std::vec::Vec<_>>>::try_from({list}).map_err(|_| __calls::Unfit)?"
                    )
                }
            }
        }
    }
}
