//! The dependencies that the user has compiled, which a new target folder starts with.
//!
//! Only cargo decides whether a copy is current. If it lays out its files in another way than is
//! assumed here, none is found, and it compiles them as usual.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use mutants_report::count;
use serde::Deserialize;
use walkdir::WalkDir;

use super::dir::BuildDir;
use super::profile::MARKER;
use super::{compilation, shim};
use crate::{files, terminal};

const FINGERPRINTS: &str = ".fingerprint";
const UNIT_FOLDERS: [&str; 3] = ["build", "deps", FINGERPRINTS];
const HASH_LENGTH: usize = 16;

/// The hashes of units, by the folder of their profile within a target folder.
type UnitHashes = HashMap<PathBuf, HashSet<String>>;

#[derive(Default, Deserialize)]
struct Lockfile {
    package: Vec<Locked>,
}

#[derive(Deserialize)]
struct Locked {
    name: String,
    source: Option<String>,
}

impl BuildDir<'_> {
    /// Fills an empty target folder from the user's, if that has most of what `targets` need.
    pub(super) fn take_users_dependencies(&mut self, targets: &[&str]) -> Result<()> {
        let (project, target) = (&self.context.project, self.target());
        let names = foreign_packages(&project.root);
        if names.is_empty() || !project.build.join(".rustc_info.json").exists() {
            return Ok(());
        }
        // Cargo makes a folder for each unit before it compiles the first, which is refused here.
        fs::write(target.join(MARKER), "")?;
        let mut job = self.cargo_test(targets)?;
        job.env.push((shim::REFUSE.into(), Some("1".into())));
        self.run_tool(job)?;
        let copied = copy_most(&units(&target, &names), &project.build, &target);
        if !matches!(copied, Ok(true)) {
            tracing::debug!(?copied, "the user's dependencies are not used");
            self.empty_target()?;
        }
        Ok(())
    }

    /// Only the folders that were made for the build stay.
    fn empty_target(&self) -> Result<()> {
        files::empty_folder(&self.target())?;
        for made in ["tmp", compilation::FOLDER] {
            fs::create_dir(self.target().join(made))?;
        }
        Ok(())
    }
}

/// Copies what `from` has of these units. False if that is too little to repay the larger files.
fn copy_most(wanted: &UnitHashes, from: &Path, to: &Path) -> Result<bool> {
    let entries = |(profile, hashes): (&PathBuf, _)| entries_of(&from.join(profile), hashes);
    let is_fingerprint = |path: &PathBuf| path.with_file_name("").ends_with(FINGERPRINTS);
    let found = wanted
        .iter()
        .flat_map(entries)
        .filter(is_fingerprint)
        .count();
    if found * 2 <= wanted.values().map(HashSet::len).sum() {
        return Ok(false);
    }
    let what = count(found, "compiled part");
    terminal::status("Copying", &format!("{what} of the dependencies"));
    for units in wanted {
        let lock = File::open(from.join(units.0).join(".cargo-lock"))?;
        files::wait_for(&lock, "the target folder")?;
        for entry in entries(units) {
            files::copy_built(&entry, from, to)?;
        }
    }
    Ok(true)
}

/// The names of the packages that come from a registry or from git, and that no local one has.
fn foreign_packages(root: &Path) -> HashSet<String> {
    let text = fs::read_to_string(root.join("Cargo.lock")).unwrap_or_default();
    let Lockfile { package } = toml::from_str(&text).unwrap_or_default();
    let names = |is_local| {
        let chosen = package.iter().filter(|it| it.source.is_none() == is_local);
        HashSet::from_iter(chosen.map(|it| it.name.clone()))
    };
    &names(false) - &names(true)
}

/// The units of these packages that cargo has made a folder for.
fn units(target: &Path, packages: &HashSet<String>) -> UnitHashes {
    let unit = |entry: walkdir::DirEntry| {
        let (package, hash) = entry.file_name().to_str()?.rsplit_once('-')?;
        let folder = entry.path().strip_prefix(target).ok()?.parent()?;
        (folder.ends_with(FINGERPRINTS) && packages.contains(package))
            .then(|| (folder.with_file_name(""), hash.to_owned()))
    };
    let mut units = UnitHashes::new();
    for (profile, hash) in WalkDir::new(target).into_iter().flatten().filter_map(unit) {
        units.entry(profile).or_default().insert(hash);
    }
    units
}

/// The files and folders of these units in a profile's folder.
fn entries_of(profile: &Path, hashes: &HashSet<String>) -> Vec<PathBuf> {
    let listed = UNIT_FOLDERS
        .iter()
        .flat_map(|it| profile.join(it).read_dir());
    let mut entries = Vec::from_iter(listed.flatten().flatten().map(|entry| entry.path()));
    entries.retain(|path| hash_in(path).is_some_and(|hash| hashes.contains(hash)));
    let lists = (entries.iter()).filter(|path| path.extension() == Some("d".as_ref()));
    let bound = lists.filter(|list| fs::read_to_string(list).is_ok_and(|it| holds_a_path(&it)));
    let bound = HashSet::<_>::from_iter(bound.flat_map(|list| hash_in(list)));
    let is_free = |path: &&PathBuf| hash_in(path).is_some_and(|hash| !bound.contains(hash));
    entries.iter().filter(is_free).cloned().collect()
}

fn hash_in(path: &Path) -> Option<&str> {
    let stem = path.file_name()?.to_str()?.split('.').next()?;
    let hash = stem.rsplit_once('-')?.1;
    (hash.len() == HASH_LENGTH).then_some(hash)
}

/// Whether a crate asked for a path in a build script's folder and included nothing from there, by
/// rustc's list of what it read. Then the path is in its code, which may write to the user's folder.
fn holds_a_path(list: &str) -> bool {
    let is_only_asked_for = |variable: &str| {
        let parts = Vec::from_iter(variable.split(['/', '\\']).filter(|it| !it.is_empty()));
        let mut scripts = parts
            .windows(3)
            .filter(|it| it[0] == "build" && it[2] == "out");
        let mut files = list.lines().filter(|line| !line.starts_with('#'));
        scripts
            .next()
            .is_some_and(|script| !files.any(|line| line.contains(script[1])))
    };
    let mut variables = list.lines().filter(|line| line.starts_with("# env-dep:"));
    variables.any(is_only_asked_for)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_holds_its_out_dir_unless_it_includes_a_file_from_there() {
        let asked = "# env-dep:OUT_DIR=/t/debug/build/a-0123/out\n";
        assert!(holds_a_path(&format!("src/lib.rs:\n{asked}")));
        assert!(holds_a_path(r"# env-dep:OUT_DIR=C:\\t\\build\\a-0123\\out"));
        assert!(holds_a_path(
            "# env-dep:TOOL=/t/debug/build/a-0123/out/bin/tool"
        ));
        let included = "/t/debug/build/a-0123/out/table.rs:\n";
        assert!(!holds_a_path(&format!("{included}{asked}")));
        assert!(!holds_a_path("src/lib.rs:\n"));
    }
}
