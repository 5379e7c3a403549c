//! A witness as the text of a test, and tests as the text of a file.

mod assertion;
mod calls;
mod file;
mod name;
mod paths;

use std::collections::BTreeSet;

use crate::driver::protocol::{Ending, Expected};
use crate::input::Call;
use crate::vocabulary::{Access, Vocabulary};
pub use file::{Surroundings, added, by_file, give_distinct_names};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub name: String,
    second_name: String,
    /// The source file whose private items it needs. None if it uses only the public interface.
    pub file: Option<usize>,
    /// `cfg` and `should_panic`.
    attributes: Vec<String>,
    /// Paths.
    imports: BTreeSet<String>,
    statements: Vec<String>,
}

pub fn test(vocabulary: &Vocabulary, input: &Call, expected: &Expected) -> Test {
    let interface = vocabulary.interface;
    let module_of = |call: &Call| &interface.modules[vocabulary.word(call).operation.module];
    let file = match vocabulary.access(input) {
        Some(Access::Public) => None,
        Some(Access::File(file)) => Some(file),
        _ => Some(module_of(input).file),
    };
    let mut writer = calls::Writer::new(vocabulary, paths::Paths::new(interface, file));
    let expression = writer.root(input);
    let assertion =
        assertion::assertion(&mut writer, vocabulary.word(input), &expression, expected);
    let own_cfgs = input.calls().into_iter().flat_map(|call| {
        vocabulary
            .word(call)
            .operation
            .cfgs
            .iter()
            .chain(&module_of(call).cfgs)
    });
    let cfgs: BTreeSet<&String> = own_cfgs.collect();
    let mut attributes: Vec<String> = cfgs
        .into_iter()
        .map(|cfg| format!("#[cfg({cfg})]"))
        .collect();
    if expected.ending == Ending::Panic {
        attributes.push(format!("#[should_panic(expected = {:?})]", expected.text));
    }
    let [name, second_name] = name::names(vocabulary, input, expected);
    Test {
        name,
        second_name,
        file,
        attributes,
        imports: writer.paths.imports(),
        statements: [writer.statements, vec![assertion]].concat(),
    }
}

impl Test {
    /// The function, with its imports inside so that it can stand alone.
    pub fn code(&self) -> String {
        self.code_without(&BTreeSet::new())
    }

    pub fn named(&self, name: String) -> Self {
        Self {
            name,
            ..self.clone()
        }
    }

    /// Whether this name is in the path of something that it imports.
    pub fn imports(&self, name: &str) -> bool {
        self.imports
            .iter()
            .any(|path| path.split("::").any(|step| step == name))
    }

    fn code_without(&self, outer_imports: &BTreeSet<String>) -> String {
        let mut lines = paths::use_lines(self.imports.difference(outer_imports));
        lines.extend((!lines.is_empty()).then(String::new));
        lines.extend(self.statements.iter().cloned());
        let attributes: String = self
            .attributes
            .iter()
            .map(|attribute| format!("{attribute}\n"))
            .collect();
        format!(
            "#[test]\n{attributes}fn {}() {{\n{}}}\n",
            self.name,
            indented(&lines.join("\n"))
        )
    }
}

fn indented(text: &str) -> String {
    text.lines()
        .map(|line| {
            if line.is_empty() {
                "\n".to_owned()
            } else {
                format!("    {line}\n")
            }
        })
        .collect()
}
