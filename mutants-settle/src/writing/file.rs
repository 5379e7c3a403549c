//! Tests as the text to add to a file.

use std::collections::{BTreeMap, BTreeSet};

use mutants_engine::{Edition, words};

use super::paths::use_lines;
use super::{Test, indented};
use crate::interface::Interface;

const HEADER: &str = "Found by `cargo mutate settle`. Each test records what the code did then.";

/// What the text of tests depends on, besides the tests.
pub struct Surroundings<'a> {
    pub interface: &'a Interface,
    /// What the file holds now.
    pub present: &'a str,
}

/// Renames the tests whose names are used by another, or in the text `taken`.
pub fn give_distinct_names<'a>(tests: impl IntoIterator<Item = &'a mut Test>, taken: &str) {
    let mut taken: BTreeSet<String> = words(taken).map(str::to_owned).collect();
    let tests = Vec::from_iter(tests);
    let imported = tests
        .iter()
        .flat_map(|test| &test.imports)
        .flat_map(|path| words(path));
    taken.extend(imported.map(str::to_owned));
    let best = Vec::from_iter(tests.iter().map(|test| test.name.clone()));
    for test in tests {
        if best.iter().filter(|name| **name == test.name).count() > 1 {
            test.name = test.second_name.clone();
        }
        let numbered = (2..).map(|number| format!("{}_case_{number}", test.name));
        let mut names = std::iter::once(test.name.clone()).chain(numbered);
        test.name = names
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default();
    }
}

/// The imports that can stand above all of these tests, and then the tests.
fn together(tests: &[&Test], shares_imports: bool) -> String {
    let mut by_name: BTreeMap<&str, BTreeSet<&String>> = BTreeMap::new();
    let unconditional = tests
        .iter()
        .filter(|test| shares_imports && !test.attributes.concat().contains("#[cfg"));
    for path in unconditional.flat_map(|test| &test.imports) {
        by_name
            .entry(path.rsplit("::").next().unwrap_or(path))
            .or_default()
            .insert(path);
    }
    let shared: BTreeSet<String> = by_name
        .into_values()
        .filter(|paths| paths.len() == 1)
        .flatten()
        .cloned()
        .collect();
    let imports = (!shared.is_empty()).then(|| use_lines(&shared).join("\n") + "\n");
    Vec::from_iter(
        imports
            .into_iter()
            .chain(tests.iter().map(|test| test.code_without(&shared))),
    )
    .join("\n")
}

/// Text for the end of a file.
pub struct Added {
    pub text: String,
    /// What libtest puts before the name of each test.
    pub prefix: String,
}

/// By the source that they belong in. Those for the integration test are under None.
pub fn by_file<'a>(
    tests: impl IntoIterator<Item = &'a Test>,
) -> BTreeMap<Option<usize>, Vec<&'a Test>> {
    let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
    tests
        .into_iter()
        .for_each(|test| files.entry(test.file).or_default().push(test));
    files
}

/// The tests must belong in one file.
pub fn added(tests: &[&Test], surroundings: &Surroundings) -> Added {
    let Some(file) = tests.first().and_then(|test| test.file) else {
        return Added {
            text: as_integration_test(tests, surroundings),
            prefix: String::new(),
        };
    };
    let (text, name) = in_module(tests, surroundings);
    let around = surroundings.interface.module_of(file).into_iter().flatten();
    Added {
        text: format!("\n{text}"),
        prefix: around
            .chain([&name])
            .map(|step| format!("{step}::"))
            .collect(),
    }
}

fn as_integration_test(tests: &[&Test], surroundings: &Surroundings) -> String {
    let Surroundings { interface, present } = surroundings;
    if !present.is_empty() {
        return together(tests, false);
    }
    let declaration = match interface.edition {
        Edition::E2015 => format!("extern crate {};\n\n", interface.name),
        _ => String::new(),
    };
    format!("//! {HEADER}\n\n{declaration}{}", together(tests, true))
}

/// The module, and its name.
fn in_module(tests: &[&Test], surroundings: &Surroundings) -> (String, String) {
    let mut names = std::iter::once("settled".to_owned())
        .chain((2..).map(|number| format!("settled_{number}")));
    let name = names
        .find(|name| !surroundings.present.contains(&format!("mod {name}")))
        .unwrap_or_default();
    let mut body = together(tests, true);
    if surroundings.interface.is_no_std {
        let used = [
            ("format!", "format"),
            ("vec!", "vec"),
            (".to_string()", "string::ToString"),
            (".to_owned()", "borrow::ToOwned"),
            ("Vec<", "vec::Vec"),
            ("Box::", "boxed::Box"),
        ];
        let paths: Vec<String> = used
            .iter()
            .filter(|(sign, _)| body.contains(sign))
            .map(|(_, path)| format!("std::{path}"))
            .collect();
        if body.contains("std::") || !paths.is_empty() {
            body = format!(
                "extern crate std;\n\n{}\n{body}",
                use_lines(&paths).join("\n")
            );
        }
    }
    (
        format!(
            "/// {HEADER}\n#[cfg(test)]\nmod {name} {{\n{}}}\n",
            indented(&body)
        ),
        name,
    )
}
