//! The paths that a file may mean, going by its text. A wrong guess costs only a needless copy.

use std::path::Path;

use once_cell::sync::Lazy;
use regex::Regex;

/// A path relative to the file's folder, its package or the workspace.
pub fn relative_paths(file: &Path, text: &str) -> Vec<String> {
    // As a word, and with its spaces as far as the next quote.
    static UPWARD: Lazy<[Regex; 2]> = Lazy::new(|| {
        [r"\.\.[/\\][\w./\\@+-]*", r#"\.\.[/\\][^"'{$*\n]*"#]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let mut paths = Vec::new();
    if is_cargos(file) {
        strings(
            text.trim_start_matches('\u{feff}')
                .parse()
                .map_or(false.into(), toml::Value::Table),
            &mut paths,
        );
    }
    let found = UPWARD.iter().flat_map(|upward| upward.find_iter(text));
    paths.extend(found.map(|path| path.as_str().replace('\\', "/")));
    paths
}

/// Where the code climbs a path step by step: each string that could name what it then looks for.
pub fn names_above(text: &str) -> Vec<&str> {
    static NAME: Lazy<Regex> =
        Lazy::new(|| Regex::new(r#""(\.?\w[\w./@+-]*)["{]"#).expect("the pattern is valid"));
    let signs = [
        ".parent()",
        ".ancestors()",
        ".with_file_name(",
        "\"..\"",
        ".pop()",
    ];
    let handles_paths = ["Path", "current_dir", "CARGO_MANIFEST_DIR"];
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let text = if has(&signs) && has(&handles_paths) {
        text
    } else {
        ""
    };
    NAME.captures_iter(text)
        .map(|found| found.extract::<1>().1[0])
        .collect()
}

/// Whether a file is of a kind that builds and tests take paths from.
pub fn is_searched(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    is_cargos(file)
        || ["rs", "toml", "sh", "py", "c", "h"]
            .iter()
            .any(|kind| extension == *kind)
}

pub fn is_cargo_config(file: &Path) -> bool {
    file.parent()
        .is_some_and(|folder| folder.ends_with(".cargo"))
}

fn is_cargos(file: &Path) -> bool {
    file.ends_with("Cargo.toml") || is_cargo_config(file)
}

fn strings(value: toml::Value, all: &mut Vec<String>) {
    match value {
        toml::Value::String(text) => all.extend(text.split_whitespace().next().map(str::to_owned)),
        toml::Value::Array(items) => items.into_iter().for_each(|item| strings(item, all)),
        toml::Value::Table(table) => table.into_iter().for_each(|(_, item)| strings(item, all)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_however_it_is_written() {
        for (file, text, path) in [
            (
                "a.rs",
                r#"include_str!("../../data/limit.txt")"#,
                "../../data/limit.txt",
            ),
            (
                "a.rs",
                r#"concat!(env!("CARGO_MANIFEST_DIR"), "/../data")"#,
                "../data",
            ),
            (
                "a.rs",
                r#"format!("{root}/../data/case{n}.txt")"#,
                "../data/case",
            ),
            ("a.rs", r#"read("../test data/a")"#, "../test data/a"),
            ("a.rs", r#"read(r"..\data\a")"#, "../data/a"),
            ("a.rs", "// needs ../data, and more", "../data"),
            (
                ".cargo/config.toml",
                "\u{feff}target.x.runner = 'tools/run.sh -v'\r\n",
                "tools/run.sh",
            ),
        ] {
            assert!(
                relative_paths(file.as_ref(), text).contains(&path.to_owned()),
                "{text}"
            );
        }
    }

    #[test]
    fn a_bare_name_counts_only_in_code_that_climbs() {
        let climbing = r#"Path::new(root).parent().unwrap().join("data/a.txt")"#;
        assert_eq!(names_above(climbing), ["data/a.txt"]);
        assert_eq!(names_above(r#"Path::new(root).join("data")"#), [""; 0]);
    }
}
