use mutants_engine::Edition;
use mutants_settle::{Analysed, Crate, Edit, ModuleFile};

/// Reads a one-file library in which `«old→new»` marks an edit.
pub fn analysed(marked: &str, risky: &[&str]) -> Analysed {
    let (before, rest) = marked.split_once('«').unwrap();
    let (edit, after) = rest.split_once('»').unwrap();
    let (old, replacement) = edit.split_once('→').unwrap();
    let text = [before, old, after].concat();
    let source = Crate {
        name: "sample",
        edition: Edition::E2024,
        is_library: true,
        files: vec![ModuleFile {
            file: 0,
            path: Vec::new(),
            text: &text,
        }],
    };
    let edit = Edit {
        file: 0,
        bytes: before.len()..before.len() + old.len(),
        replacement,
    };
    let risky: Vec<String> = risky.iter().map(ToString::to_string).collect();
    Analysed::of(&source, &risky, &[edit])
}
