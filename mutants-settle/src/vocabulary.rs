//! The operations that compiled, with their types as rustc names them.

use std::collections::{BTreeMap, HashSet};

use crate::input::{Call, Value};
use crate::interface::{Import, Interface, Operation, Shape, Subject, Visibility};

/// A type at the leaf of a parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaf {
    Bool,
    Char,
    Integer {
        least: i128,
        most: i128,
        name: String,
    },
    Float(String),
    Text {
        is_owned: bool,
    },
    Bytes {
        is_owned: bool,
    },
    /// It is the result of an operation.
    Made(String),
}

impl Leaf {
    pub fn of(type_name: &str) -> Self {
        let name = type_name.to_owned();
        // A test must compile where pointers have 32 bits.
        let bits = type_name
            .get(1..)
            .and_then(|rest| rest.replace("size", "32").parse::<u32>().ok());
        match (
            type_name,
            type_name.chars().next(),
            bits.map(|bits| bits.min(126)),
        ) {
            ("bool", ..) => Self::Bool,
            ("char", ..) => Self::Char,
            ("f32" | "f64", ..) => Self::Float(name),
            ("&str" | "alloc::string::String", first, _) => Self::Text {
                is_owned: first != Some('&'),
            },
            ("&[u8]" | "alloc::vec::Vec<u8>", first, _) => Self::Bytes {
                is_owned: first != Some('&'),
            },
            (_, Some('u'), Some(bits)) => Self::Integer {
                least: 0,
                most: (1 << bits) - 1,
                name,
            },
            (_, Some('i'), Some(bits)) => Self::Integer {
                least: -(1 << (bits - 1)),
                most: (1 << (bits - 1)) - 1,
                name,
            },
            _ => Self::Made(name),
        }
    }
}

/// Where a test that uses an operation can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// In any crate.
    Public,
    /// In any module of its own crate.
    Crate,
    File(usize),
}

pub struct Word<'a> {
    pub operation: &'a Operation,
    pub parameters: Vec<Shape<Leaf>>,
    pub result: String,
    pub error: String,
    /// The name of the type that the template mentions.
    pub subject: Option<String>,
    pub access: Access,
}

pub struct Vocabulary<'a> {
    pub interface: &'a Interface,
    /// By the number of each operation.
    pub words: BTreeMap<usize, Word<'a>>,
}

impl<'a> Vocabulary<'a> {
    /// `described` has each operation's number, and the names of its result, its error, the leaves
    /// of its parameters and its subject.
    pub fn new(interface: &'a Interface, described: Vec<(usize, Vec<String>)>) -> Self {
        let words = described.into_iter().filter_map(|(number, names)| {
            let (operation, mut names) = (interface.operations.get(number)?, names.into_iter());
            let (result, error) = (names.next()?, names.next()?);
            let mut leaves = names.by_ref().map(|name| Leaf::of(&name));
            let parameters = operation
                .parameters
                .iter()
                .map(|shape| shape.with(&mut leaves));
            let parameters = parameters.collect::<Option<_>>()?;
            let subject = names.next();
            let access = access(interface, operation, subject.as_deref());
            Some((
                number,
                Word {
                    operation,
                    parameters,
                    result,
                    error,
                    subject,
                    access,
                },
            ))
        });
        Self {
            interface,
            words: words.collect(),
        }
    }

    pub fn word(&self, call: &Call) -> &Word<'a> {
        &self.words[&call.operation]
    }

    /// None if it needs what is private to two files.
    pub fn access(&self, call: &Call) -> Option<Access> {
        let mut all = call.calls().into_iter().map(|call| self.word(call).access);
        all.try_fold(Access::Public, |so_far, next| match (so_far, next) {
            (Access::File(one), Access::File(other)) if one != other => None,
            _ => Some(so_far.max(next)),
        })
    }

    /// The operations among `allowed` whose arguments can be made, each with how deep its calls must nest.
    pub fn usable(&self, allowed: impl Fn(&Word) -> bool) -> BTreeMap<usize, usize> {
        let (mut usable, mut made) = (BTreeMap::new(), HashSet::new());
        for depth in 0.. {
            let can_make =
                |leaf: &Leaf| !matches!(leaf, Leaf::Made(name) if !made.contains(name.as_str()));
            let new = self.words.iter().filter(|(number, word)| {
                !usable.contains_key(*number)
                    && allowed(word)
                    && word.parameters.iter().flat_map(Shape::leaves).all(can_make)
            });
            let new: Vec<_> = new.collect();
            if new.is_empty() {
                break;
            }
            for (number, word) in new {
                usable.insert(*number, depth);
                made.insert(word.result.as_str());
            }
        }
        usable
    }

    /// Calls `visit` with each value of an input and its shape, outer ones first, until it returns true.
    pub fn find<'v>(
        &'v self,
        call: &mut Call,
        visit: &mut impl FnMut(&'v Shape<Leaf>, &mut Value) -> bool,
    ) -> bool {
        let parameters = self.word(call).parameters.iter();
        parameters
            .zip(&mut call.arguments)
            .any(|(shape, value)| self.find_in(shape, value, visit))
    }

    fn find_in<'v>(
        &'v self,
        shape: &'v Shape<Leaf>,
        value: &mut Value,
        visit: &mut impl FnMut(&'v Shape<Leaf>, &mut Value) -> bool,
    ) -> bool {
        let shape = shape.peeled();
        visit(shape, value)
            || match (shape, value) {
                (_, Value::Call(call)) => self.find(call, visit),
                (Shape::Holder(_, inner), Value::List(items)) => items
                    .iter_mut()
                    .any(|item| self.find_in(inner, item, visit)),
                (Shape::Tuple(parts), Value::List(items)) => parts
                    .iter()
                    .zip(items)
                    .any(|(part, item)| self.find_in(part, item, visit)),
                _ => false,
            }
    }

    /// Changes the value at this position in the order of [`find`](Self::find).
    pub fn change(
        &self,
        call: &mut Call,
        position: usize,
        mut change: impl FnMut(&Shape<Leaf>, &mut Value),
    ) {
        let mut positions = 0..;
        self.find(call, &mut |shape, value| {
            let is_it = positions.next() == Some(position);
            if is_it {
                change(shape, value);
            }
            is_it
        });
    }
}

/// The paths in the name of a type.
pub fn paths_in(type_name: &str) -> impl Iterator<Item = &str> {
    let pieces = type_name.split(|c: char| !c.is_alphanumeric() && !"_:'".contains(c));
    pieces.filter(|piece| !piece.is_empty() && !piece.starts_with('\''))
}

fn access(interface: &Interface, operation: &Operation, subject: Option<&str>) -> Access {
    let module = &interface.modules[operation.module];
    let is_public = |item: &[String]| interface.public_paths.contains_key(item);
    let has_public_subject = match &operation.subject {
        Subject::Item(name) => is_public(&[&module.path[..], std::slice::from_ref(name)].concat()),
        _ => subject.into_iter().flat_map(paths_in).all(|path| {
            let steps: Vec<String> = path.split("::").map(str::to_owned).collect();
            steps[0] != interface.name || is_public(&steps[1..])
        }),
    };
    let has_public_traits = operation
        .imports
        .iter()
        .all(|import| !matches!(import, Import::Trait(path, _) if !is_public(path)));
    match operation.visibility {
        Visibility::Public if has_public_subject && has_public_traits => Access::Public,
        Visibility::Crate => Access::Crate,
        _ => Access::File(module.file),
    }
}
