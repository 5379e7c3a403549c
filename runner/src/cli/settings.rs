//! Settings files, which fill in what the command line leaves open.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, bail};
use cargo_metadata::Metadata;
use clap::ValueEnum;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::args::{bytes, operator, percentage, seconds};
use super::flags::{RunArgs, spelled};
use crate::exit::Failure;
use crate::terminal;

const OWN_FILE: &str = ".cargo/mutate.toml";
const MANIFEST_TABLE: &str = "[workspace.metadata.mutate]";
pub const CARGO_MUTANTS_FILE: &str = ".cargo/mutants.toml";

/// The error says what the value should be.
type Parsed<T = ()> = Result<T, String>;

struct Key {
    /// cargo-mutants' name, if it has the setting.
    name: &'static str,
    /// What a user might write in its place.
    flag: &'static str,
    set: fn(&mut RunArgs, &Value) -> Parsed,
}

const fn key(
    name: &'static str,
    flag: &'static str,
    set: fn(&mut RunArgs, &Value) -> Parsed,
) -> Key {
    Key { name, flag, set }
}

#[rustfmt::skip]
const KEYS: &[Key] = &[
    key("preset", "preset", |args, value| fill(&mut args.scope.preset, choice(value))),
    key("mutant_set", "mutant_set", |args, value| fill(&mut args.scope.mutant_set, choice(value))),
    key("all", "all", |args, value| turn_on(&mut args.scope.all, value)),
    key("workspace", "workspace", workspace),
    key("examine_globs", "file", |args, value| add(&mut args.scope.file, globs(value))),
    key("exclude_globs", "exclude", |args, value| add(&mut args.scope.exclude, globs(value))),
    key("examine_re", "re", |args, value| add(&mut args.scope.examine_re, regexes(value))),
    key("exclude_re", "exclude_re", |args, value| add(&mut args.scope.exclude_re, regexes(value))),
    key("error_values", "error", |args, value| add(&mut args.scope.error_values, texts(value))),
    key("operators", "operator", |args, value| operators(value, &mut args.scope.operator, &args.scope.exclude_operator)),
    key("exclude_operators", "exclude_operator", |args, value| operators(value, &mut args.scope.exclude_operator, &args.scope.operator)),
    key("skip_calls", "skip_calls", |args, value| add(&mut args.scope.calls.skip_calls, texts(value))),
    key("skip_calls_defaults", "skip_calls_defaults", |args, value| fill(&mut args.scope.calls.skip_calls_defaults, boolean(value))),
    key("features", "features", |args, value| add(&mut args.cargo.build.features, texts(value))),
    key("all_features", "all_features", |args, value| turn_on(&mut args.cargo.build.all_features, value)),
    key("no_default_features", "no_default_features", |args, value| turn_on(&mut args.cargo.build.no_default_features, value)),
    key("profile", "release", profile),
    key("additional_cargo_args", "cargo_arg", |args, value| texts(value).map(|words| append(&mut args.cargo.build.cargo_arg, words))),
    key("additional_cargo_test_args", "test_args", test_arguments),
    key("test_workspace", "test_workspace", test_workspace),
    key("test_package", "test_package", test_package),
    key("test_tool", "test_tool", |args, value| fill(&mut args.cargo.test_tool, choice(value))),
    key("jobs", "jobs", |args, value| fill(&mut args.limits.jobs, jobs(value))),
    key("timeout", "timeout", |args, value| fill(&mut args.limits.timeout, seconds(&word(value)))),
    key("memory_limit", "memory_limit", |args, value| fill(&mut args.limits.memory_limit, bytes(&word(value)))),
    key("min_score", "min_score", |args, value| fill(&mut args.gate.min_score, percentage(&word(value)))),
    key("strict", "strict", |args, value| turn_on(&mut args.gate.strict, value)),
];

/// The first source that has a key decides it.
pub fn apply(args: &mut RunArgs, metadata: &Metadata) -> Result<()> {
    let root = metadata.workspace_root.as_std_path();
    let sources = [
        (OWN_FILE, read::<Map<_, _>>(root, OWN_FILE)?),
        (MANIFEST_TABLE, manifest_table(metadata)?),
        (CARGO_MUTANTS_FILE, read(root, CARGO_MUTANTS_FILE)?),
    ];
    let mut decided = HashSet::new();
    let mut settings = Vec::new();
    for (source, table) in &sources {
        let mut foreign = Vec::new();
        for (written, value) in table {
            let name = written.replace('-', "_");
            match KEYS.iter().position(|key| key.name == name) {
                Some(index) if decided.insert(index) => settings.push((index, source, value)),
                Some(_) => {}
                // cargo-mutants checks that file, and later releases of it will have more keys.
                None if *source == CARGO_MUTANTS_FILE => foreign.push(format!("`{written}`")),
                None => bail!(unknown_key(source, written)),
            }
        }
        if !foreign.is_empty() {
            let keys = foreign.join(", ");
            terminal::note(&format!("{source} has keys that do not apply here: {keys}"));
        }
    }
    // `test_workspace` must see only the command line's `--test-package`.
    settings.sort_by_key(|&(index, ..)| index);
    for (index, source, value) in settings {
        let Key { name, set, .. } = KEYS[index];
        set(args, value).map_err(|problem| {
            Failure::Usage(format!("{source}: `{name}` cannot be {value}; {problem}"))
        })?;
    }
    Ok(())
}

/// A file that does not exist has no settings.
pub fn read<T: DeserializeOwned + Default>(
    root: &Path,
    file: impl AsRef<Path>,
) -> Result<T, Failure> {
    let file = file.as_ref();
    let problem = match std::fs::read_to_string(root.join(file)).map(|text| toml::from_str(&text)) {
        Ok(Ok(table)) => return Ok(table),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(T::default()),
        Ok(Err(error)) => error.to_string(),
        Err(error) => error.to_string(),
    };
    Err(Failure::Usage(format!(
        "cannot read {}: {problem}",
        file.display()
    )))
}

fn manifest_table(metadata: &Metadata) -> Result<Map<String, Value>, Failure> {
    let mut packages = metadata.packages.iter();
    if let Some(package) = packages.find(|package| package.metadata.get("mutate").is_some()) {
        terminal::warn(&format!(
            "[package.metadata.mutate] of {} is not read; use {MANIFEST_TABLE} in the root Cargo.toml",
            package.name
        ));
    }
    match metadata.workspace_metadata.get("mutate") {
        None => Ok(Map::new()),
        Some(Value::Object(table)) => Ok(table.clone()),
        Some(_) => Err(Failure::Usage(format!("{MANIFEST_TABLE} must be a table"))),
    }
}

fn unknown_key(source: &str, written: &str) -> Failure {
    const LIKELY: f64 = 0.6;
    let name = written.replace('-', "_").to_lowercase();
    let likeness = |key: &Key| {
        let to = |known| strsim::normalized_damerau_levenshtein(&name, known);
        to(key.name).max(to(key.flag))
    };
    let likeliest = KEYS
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let advice = match likeliest.filter(|key| likeness(key) > LIKELY) {
        Some(key) => format!("did you mean `{}`?", key.name),
        None => {
            let names: Vec<_> = KEYS.iter().map(|key| key.name).collect();
            format!("the keys are {}", names.join(", "))
        }
    };
    Failure::Usage(format!("{source}: unknown key `{written}`; {advice}"))
}

fn workspace(args: &mut RunArgs, value: &Value) -> Parsed {
    args.scope.workspace |= boolean(value)? && args.scope.package.is_empty();
    Ok(())
}

/// A flag that says the opposite wins.
fn operators(value: &Value, list: &mut Vec<String>, opposite: &[String]) -> Parsed {
    let names: Parsed<Vec<_>> = texts(value)?.iter().map(|name| operator(name)).collect();
    add(
        list,
        names.map(|all| {
            all.into_iter()
                .filter(|it| !opposite.contains(it))
                .collect()
        }),
    )
}

fn profile(args: &mut RunArgs, value: &Value) -> Parsed {
    let name = value.as_str().ok_or("give a profile's name in quotes")?;
    if !args.cargo.release {
        args.cargo.build.profile.get_or_insert(name.to_owned());
    }
    Ok(())
}

fn test_workspace(args: &mut RunArgs, value: &Value) -> Parsed {
    if boolean(value)? && args.cargo.test_package.is_empty() {
        args.cargo.test_workspace.get_or_insert(true);
    }
    Ok(())
}

fn test_package(args: &mut RunArgs, value: &Value) -> Parsed {
    let names = texts(value)?;
    if args.cargo.test_package.is_empty() {
        args.cargo.test_package = names;
    }
    Ok(())
}

/// The words mean what they do after `cargo test`: cargo's flags and a filter, then `--` and the tests' flags.
fn test_arguments(args: &mut RunArgs, value: &Value) -> Parsed {
    let words = texts(value)?;
    let mut parts = words.splitn(2, |word| word == "--");
    let mut for_tool = parts.next().unwrap_or_default().to_vec();
    let first_flag = for_tool.iter().position(|word| word.starts_with('-'));
    let filters = Vec::from_iter(for_tool.drain(..first_flag.unwrap_or(for_tool.len())));
    append(&mut args.cargo.build.cargo_arg, for_tool);
    let for_tests = [&filters, parts.next().unwrap_or_default()].concat();
    append(&mut args.cargo.trailing, for_tests);
    Ok(())
}

fn fill<T>(option: &mut Option<T>, value: Parsed<T>) -> Parsed {
    option.get_or_insert(value?);
    Ok(())
}

fn turn_on(switch: &mut bool, value: &Value) -> Parsed {
    *switch |= boolean(value)?;
    Ok(())
}

fn add(list: &mut Vec<String>, items: Parsed<Vec<String>>) -> Parsed {
    items?.into_iter().for_each(|item| append(list, vec![item]));
    Ok(())
}

/// Cargo and libtest refuse a flag that is given twice.
fn append(list: &mut Vec<String>, words: Vec<String>) {
    if !words.is_empty() && !list.windows(words.len()).any(|window| window == words) {
        list.extend(words);
    }
}

/// A value as it would stand on the command line.
fn word(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), str::to_owned)
}

fn boolean(value: &Value) -> Parsed<bool> {
    Ok(value
        .as_bool()
        .ok_or("give true or false, with no quotes")?)
}

fn jobs(value: &Value) -> Parsed<NonZeroUsize> {
    Ok(word(value).parse().or(Err("give a whole number from 1"))?)
}

fn choice<T: ValueEnum>(value: &Value) -> Parsed<T> {
    T::from_str(&word(value), false).map_err(|_| {
        let names: Vec<_> = T::value_variants().iter().cloned().map(spelled).collect();
        format!("give one of {}", names.join(", "))
    })
}

fn texts(value: &Value) -> Parsed<Vec<String>> {
    let texts = serde_json::from_value(value.clone());
    Ok(texts.or(Err(r#"give a list of strings, such as ["a", "b"]"#))?)
}

fn globs(value: &Value) -> Parsed<Vec<String>> {
    let globs = texts(value)?;
    let error = globs.iter().find_map(|glob| globset::Glob::new(glob).err());
    error.map_or(Ok(globs), |error| Err(error.to_string()))
}

fn regexes(value: &Value) -> Parsed<Vec<String>> {
    let patterns = texts(value)?;
    regex::RegexSet::new(&patterns).map_err(|error| error.to_string())?;
    Ok(patterns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_key() {
        let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/settings.md");
        let manual = std::fs::read_to_string(manual).unwrap();
        let (_, table) = manual.split_once("| Key |").unwrap();
        let rows = table.lines().skip(2).take_while(|row| row.starts_with('|'));
        let listed: Vec<_> = rows.filter_map(|row| row.split('`').nth(1)).collect();
        assert_eq!(listed, Vec::from_iter(KEYS.iter().map(|key| key.name)));
    }
}
