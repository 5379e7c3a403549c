//! Where confirmed tests belong in the user's files, formatted, and the diff that puts them there.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use cargo_metadata::Edition;
use mutants_report::{FoundTest, Settlement};
use mutants_settle::Interface;
use mutants_settle::writing::{self, Surroundings, Test};

use super::crates::{Subject, Survivor};
use crate::build::Context;
use crate::{files, log};

const TARGET: &str = "settled";
const TEST_START: &str = "#[test]";

/// The integration test for the tests that use only the public interface.
pub struct Place {
    path: PathBuf,
    /// Empty if the file is new.
    present: String,
    /// What the manifest needs so that cargo finds a new file.
    declaration: Option<String>,
}

impl Place {
    pub fn of(context: &Context, subject: &Subject) -> Result<Self> {
        let package = subject.package(context);
        if let Some(known) = package
            .targets
            .iter()
            .find(|target| target.is_test() && target.name == TARGET)
        {
            let present = fs::read_to_string(&known.src_path)?;
            return Ok(Self {
                path: known.src_path.clone().into(),
                present,
                declaration: None,
            });
        }
        let manifest: toml::Table = fs::read_to_string(&package.manifest_path)?.parse()?;
        let chosen = manifest
            .get("package")
            .and_then(|section| section.get("autotests")?.as_bool());
        // In edition 2015, listing one test turns the search for others off.
        let is_found =
            chosen.unwrap_or(package.edition != Edition::E2015 || !manifest.contains_key("test"));
        let path = PathBuf::from(
            package
                .manifest_path
                .with_file_name("tests")
                .join(format!("{TARGET}.rs")),
        );
        Ok(Self {
            present: fs::read_to_string(&path).unwrap_or_default(),
            path,
            declaration: (!is_found).then(|| {
                format!("\n[[test]]\nname = \"{TARGET}\"\npath = \"tests/{TARGET}.rs\"\n")
            }),
        })
    }

    /// Gives the tests names that nothing around them has.
    pub fn name<T>(&self, context: &Context, tests: &mut [(Test, T)]) {
        let files = writing::by_file(tests.iter().map(|(test, _)| test))
            .into_keys()
            .flatten();
        let taken: String = files
            .map(|file| context.sources[file].text.as_str())
            .chain([self.present.as_str()])
            .collect();
        writing::give_distinct_names(tests.iter_mut().map(|(test, _)| test), &taken);
    }
}

/// The old and the new text of each file, by its name from the workspace root. A new file has no old text.
#[derive(Default)]
pub struct Patch(BTreeMap<String, (Option<String>, String)>);

impl Patch {
    /// Returns the outcome of each survivor that the tests catch, by its position in the report.
    pub fn add(
        &mut self,
        context: &Context,
        subject: &Subject,
        place: &Place,
        interface: &Interface,
        confirmed: &[(Test, Vec<&Survivor>)],
    ) -> Result<Vec<(usize, Settlement)>> {
        let manifest = subject.package(context).manifest_path.as_std_path();
        let name_of = |file: Option<usize>| {
            file.map_or_else(
                || from_root(context, &place.path),
                |file| context.sources[file].name.clone(),
            )
        };
        for (file, tests) in writing::by_file(confirmed.iter().map(|(test, _)| test)) {
            let present = file.map_or(&place.present, |file| &context.sources[file].text);
            let added = writing::added(&tests, &Surroundings { interface, present }).text;
            let gap = if present.is_empty() { "" } else { "\n" };
            let old = (file.is_some() || place.path.exists()).then_some(present);
            self.append(
                name_of(file),
                old,
                &format!("{gap}{}", formatted(context, subject, added.trim_start())?),
            );
            if let Some(declaration) = place.declaration.as_ref().filter(|_| file.is_none()) {
                self.append(
                    from_root(context, manifest),
                    Some(&fs::read_to_string(manifest)?),
                    declaration,
                );
            }
        }
        let together: String = confirmed.iter().map(|(test, _)| test.code()).collect();
        let together = formatted(context, subject, &together)?;
        let codes = together.split("\n#[test]").map(|rest| {
            format!(
                "{TEST_START}{}\n",
                rest.trim_start_matches(TEST_START).trim_end()
            )
        });
        let outcomes = confirmed
            .iter()
            .zip(codes)
            .flat_map(|((test, survivors), code)| {
                let found = FoundTest {
                    file: name_of(test.file),
                    test: test.name.clone(),
                    code,
                };
                survivors
                    .iter()
                    .map(move |survivor| (survivor.index, Settlement::Test(found.clone())))
            });
        Ok(outcomes.collect())
    }

    /// With the file's own line ends.
    fn append(&mut self, name: String, old: Option<&String>, more: &str) {
        let (_, new) = self
            .0
            .entry(name)
            .or_insert_with(|| (old.cloned(), old.cloned().unwrap_or_default()));
        let end = if new.contains("\r\n") { "\r\n" } else { "\n" };
        if !new.is_empty() && !new.ends_with('\n') {
            *new += end;
        }
        new.extend(more.lines().flat_map(|line| [line, end]));
    }

    pub fn text(&self) -> String {
        self.0
            .iter()
            .map(|(name, (old, new))| mutants_report::patch(name, old.as_deref(), new))
            .collect()
    }
}

fn from_root(context: &Context, path: &Path) -> String {
    let inner = pathdiff::diff_paths(path, &context.project.root).unwrap_or(path.to_owned());
    files::with_slashes(&inner)
}

/// By rustfmt, under the project's settings. Without it the text stays as it is, a statement a line.
fn formatted(context: &Context, subject: &Subject, text: &str) -> Result<String> {
    if text.is_empty() {
        return Ok(String::new());
    }
    let mut rustfmt = Command::new(std::env::var_os("RUSTFMT").unwrap_or("rustfmt".into()));
    let mut input = tempfile::tempfile()?;
    input.write_all(text.as_bytes())?;
    input.rewind()?;
    rustfmt
        .args(["--edition", subject.target.edition.as_str()])
        .stdin(input);
    let output =
        log::output(rustfmt.current_dir(subject.package(context).manifest_path.with_file_name("")));
    let printed = output
        .ok()
        .filter(|output| output.status.success())
        .and_then(|output| String::from_utf8(output.stdout).ok());
    Ok(printed.map_or(text.to_owned(), |printed| printed.replace("\r\n", "\n")))
}
