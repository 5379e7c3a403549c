//! How a test names items and types, and what it must import for that.

use std::collections::{BTreeMap, BTreeSet};

use mutants_engine::Edition;

use crate::interface::Interface;
use crate::vocabulary::paths_in;

const PRELUDE: [&str; 5] = ["Vec", "String", "Option", "Result", "Box"];

pub struct Paths<'a> {
    interface: &'a Interface,
    /// The module around the test's own, if it is inside the crate.
    home: Option<&'a [String]>,
    /// The path behind each short name.
    imported: BTreeMap<String, String>,
}

impl<'a> Paths<'a> {
    pub fn new(interface: &'a Interface, file: Option<usize>) -> Self {
        let home = file.and_then(|file| interface.module_of(file));
        Self {
            interface,
            home,
            imported: BTreeMap::new(),
        }
    }

    pub fn imports(&self) -> BTreeSet<String> {
        self.imported.values().cloned().collect()
    }

    /// The short name, unless something else has it.
    fn import(&mut self, path: String) -> String {
        let name = path.rsplit("::").next().unwrap_or_default().to_owned();
        match *self.imported.entry(name.clone()).or_insert(path.clone()) == path {
            true => name,
            false => path,
        }
    }

    /// `path` comes after `std::`.
    pub fn standard(&mut self, path: &str) -> String {
        let is_in_prelude = self.interface.edition >= Edition::E2021
            && ["convert::TryFrom", "convert::TryInto", "iter::FromIterator"].contains(&path);
        match is_in_prelude {
            true => String::new(),
            false => self.import(format!("std::{path}")),
        }
    }

    /// One of the crate's own, by the path of its definition.
    pub fn item(&mut self, defined: &[String]) -> String {
        let public = self.interface.public_paths.get(defined);
        self.import(match (self.home, public) {
            (None, Some(public)) => public.join("::"),
            (Some(home), _) if defined.starts_with(home) => {
                format!("super::{}", defined[home.len()..].join("::"))
            }
            (_, Some(public)) => format!("crate::{}", public[1..].join("::")),
            (_, None) => format!("crate::{}", defined.join("::")),
        })
    }

    /// A type, by the name that rustc gives it.
    pub fn kind(&mut self, type_name: &str) -> String {
        let plain = type_name
            .replace("<'_>", "")
            .replace("'_, ", "")
            .replace(", '_", "")
            .replace("<'_>", "");
        let (mut text, mut rest) = (String::new(), plain.as_str());
        for path in paths_in(&plain) {
            let (before, after) = rest.split_once(path).unwrap_or((rest, ""));
            let steps: Vec<String> = path.split("::").map(str::to_owned).collect();
            let name = match &steps[..] {
                [own, defined @ ..] if *own == self.interface.name && !defined.is_empty() => {
                    self.item(defined)
                }
                [library, module, .., name]
                    if ["std", "core", "alloc"].contains(&library.as_str()) =>
                {
                    match PRELUDE.contains(&name.as_str()) {
                        true => name.clone(),
                        false => self.standard(&format!("{module}::{name}")),
                    }
                }
                _ => path.to_owned(),
            };
            (text, rest) = (text + before + &name, after);
        }
        text + rest
    }

    /// A type as the start of a path: `Stack::<i32>`.
    pub fn kind_as_path(&mut self, type_name: &str) -> String {
        let kind = self.kind(type_name);
        match kind.starts_with(char::is_alphabetic) {
            true => kind.replacen('<', "::<", 1),
            false => format!("<{kind}>"),
        }
    }
}

/// One line for each module that is imported from.
pub fn use_lines<'a>(paths: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut modules: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (module, name) in paths.into_iter().filter_map(|path| path.rsplit_once("::")) {
        modules.entry(module).or_default().push(name);
    }
    let lines = modules.into_iter().map(|(module, names)| match names[..] {
        [name] => format!("use {module}::{name};"),
        _ => format!("use {module}::{{{}}};", names.join(", ")),
    });
    lines.collect()
}
