//! What a test could call in a crate, as its syntax tells. rustc has the last word: an operation
//! that does not compile is dropped, and the names of the types come from the running program.

mod exports;
mod operations;
mod shapes;
mod standard;

use std::collections::{BTreeSet, HashMap};

use mutants_engine::Edition;

use crate::hazards::Hazards;
use crate::tree::{ModulePlace, Tree};
pub use shapes::{Holder, Shape};

/// More would take too long to compile. Constructors, and those in files with survivors, are kept.
const MOST_OPERATIONS: usize = 500;

/// The modules that lead to an item, then its name.
pub type ItemPath = Vec<String>;

pub struct Interface {
    pub(crate) name: String,
    pub(crate) edition: Edition,
    pub(crate) is_no_std: bool,
    pub(crate) modules: Vec<ModulePlace>,
    pub(crate) operations: Vec<Operation>,
    /// The shortest path by which another crate names each item.
    pub(crate) public_paths: HashMap<ItemPath, ItemPath>,
    /// The names of the crate's types that have `Debug`.
    pub(crate) debugged: BTreeSet<String>,
}

/// One thing that a test can do: call a function, read or set a field, make or compare values.
#[derive(Clone, Debug, Default)]
pub struct Operation {
    /// The function, field or variant.
    pub name: String,
    /// The type that it belongs to.
    pub owner: Option<String>,
    pub module: usize,
    /// An expression. `$0` stands for an argument, `@` for the subject as a path, `%` for it as a type.
    pub template: String,
    /// A statement that must come before it.
    pub setup: &'static str,
    pub subject: Subject,
    pub imports: Vec<Import>,
    pub parameters: Vec<Shape<String>>,
    pub gives: Gives,
    pub visibility: Visibility,
    /// Its own `cfg` predicates, and those of its `impl`.
    pub cfgs: Vec<String>,
    /// The types of its arguments are inferred, so a list must not be empty.
    pub is_generic: bool,
    /// It is the standard library's, and only makes arguments.
    pub is_standard: bool,
    pub reaches_unsafe: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Subject {
    #[default]
    None,
    /// As written in the operation's module.
    Type(String),
    /// The name of an item of the operation's module.
    Item(String),
}

#[derive(Clone, Debug)]
pub enum Import {
    /// A path after `std::`.
    Standard(String),
    /// One of the crate's traits, and how the operation's module writes it.
    Trait(ItemPath, String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gives {
    #[default]
    Value,
    Result,
    Option,
    /// What an argument is after the call.
    Changed {
        parameter: usize,
        is_fallible: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    #[default]
    Public,
    Crate,
    Module,
}

impl Interface {
    /// What is not public counts only in `wanted_files`.
    pub(crate) fn of(tree: &Tree, hazards: &Hazards, wanted_files: &BTreeSet<usize>) -> Self {
        let public_paths = exports::public_paths(tree);
        let is_wanted = |operation: &Operation| {
            wanted_files.contains(&tree.modules[operation.module].place.file)
        };
        let mut operations = operations::all(tree, hazards);
        operations.retain(|operation| match operation.visibility {
            Visibility::Public => true,
            Visibility::Crate => !operation.reaches_unsafe,
            Visibility::Module => {
                let is_inline = tree.modules[operation.module].place.inline.is_some();
                is_wanted(operation) && !operation.reaches_unsafe && !is_inline
            }
        });
        operations.sort_by_key(|operation| {
            let has_receiver =
                operation.template.starts_with("$0.") && !operation.template.contains("parse::");
            (!is_wanted(operation) && has_receiver, operation.visibility)
        });
        operations.truncate(MOST_OPERATIONS);
        operations.extend(standard::makers());
        Self {
            name: tree.name.to_owned(),
            edition: tree.edition,
            is_no_std: tree.is_no_std,
            modules: tree
                .modules
                .iter()
                .map(|module| module.place.clone())
                .collect(),
            operations,
            public_paths,
            debugged: operations::debugged(tree),
        }
    }

    /// The path of the module that a file is.
    pub(crate) fn module_of(&self, file: usize) -> Option<&[String]> {
        let mut modules = self.modules.iter();
        modules
            .find(|module| module.file == file && module.inline.is_none())
            .map(|module| &module.path[..])
    }
}

impl Operation {
    /// Its template with these in the place of `@`, `%` and the arguments.
    pub fn expression(&self, path: &str, kind: &str, arguments: &[String]) -> String {
        let (mut text, mut chars) = (String::new(), self.template.chars().peekable());
        while let Some(c) = chars.next() {
            let digit = chars.next_if(|next| c == '$' && next.is_ascii_digit());
            match (c, digit.and_then(|digit| digit.to_digit(10))) {
                (_, Some(index)) => text += &arguments[index as usize],
                ('@', _) => text += path,
                ('%', _) => text += kind,
                _ => text.push(c),
            }
        }
        text
    }
}
