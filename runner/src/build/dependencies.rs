//! The dependencies that the user has compiled, which a new target folder starts with.
//!
//! Only cargo decides whether a copy is current. If it lays out its files in another way than is
//! assumed here, none is found, and it compiles them as usual.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use mutants_os::Job;
use mutants_report::count;
use serde::Deserialize;
use walkdir::WalkDir;

use super::dir::BuildDir;
use super::shim;
use crate::{files, terminal};

/// In a target folder whose dependencies have the user's profile.
const MARKER: &str = "mutate-users-profile";
const FINGERPRINTS: &str = ".fingerprint";
const UNIT_FOLDERS: [&str; 3] = ["build", "deps", FINGERPRINTS];
const HASH_LENGTH: usize = 16;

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
    /// Otherwise all is built with no debug information, which is quicker.
    pub(super) fn has_users_profile(&self) -> bool {
        self.target().join(MARKER).exists()
    }

    /// Fills an empty target folder from the user's, if that has most of what `job` would compile.
    pub(super) fn take_users_dependencies(
        &mut self,
        job: impl FnOnce(&mut Self) -> Result<Job>,
    ) -> Result<()> {
        let (project, target) = (&self.context.project, self.target());
        let names = foreign_packages(&project.root);
        if names.is_empty() || !project.build.join(".rustc_info.json").exists() {
            return Ok(());
        }
        // Cargo makes a folder for each unit before it compiles the first, which is refused here.
        fs::write(target.join(MARKER), "")?;
        let mut job = job(self)?;
        job.env.push((shim::REFUSE.into(), Some("1".into())));
        self.run_tool(job)?;
        let wanted = units(&target, &names);
        let profiles = HashSet::<&Path>::from_iter(wanted.iter().map(|(profile, _)| &**profile));
        let (mut entries, mut locks) = (Vec::new(), Vec::new());
        for profile in profiles {
            let folder = project.build.join(profile);
            if let Ok(lock) = File::open(folder.join(".cargo-lock")) {
                files::wait_for(&lock, "the target folder")?;
                locks.push(lock);
            }
            let hashes = wanted.iter().filter(|(it, _)| it == profile);
            entries.extend(entries_of(&folder, hashes.map(|(_, it)| &**it).collect()));
        }
        let is_fingerprint = |path: &&PathBuf| path.with_file_name("").ends_with(FINGERPRINTS);
        let found = entries.iter().filter(is_fingerprint).count();
        if found * 2 <= wanted.len() {
            return Ok(fs::remove_file(target.join(MARKER))?);
        }
        let what = count(found, "compiled part");
        terminal::status("Copying", &format!("{what} of the dependencies"));
        (entries.iter()).try_for_each(|entry| files::copy_built(entry, &project.build, &target))
    }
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

/// The units of these packages, each as its profile's folder within `target` and its hash.
fn units(target: &Path, packages: &HashSet<String>) -> Vec<(PathBuf, String)> {
    let unit = |entry: walkdir::DirEntry| {
        let (package, hash) = entry.file_name().to_str()?.rsplit_once('-')?;
        let folder = entry.path().strip_prefix(target).ok()?.parent()?;
        (folder.ends_with(FINGERPRINTS) && packages.contains(package))
            .then(|| (folder.with_file_name(""), hash.to_owned()))
    };
    let entries = WalkDir::new(target).into_iter().flatten();
    entries.filter_map(unit).collect()
}

/// The files and folders of these units in a profile's folder.
fn entries_of(profile: &Path, hashes: HashSet<&str>) -> Vec<PathBuf> {
    let listed = UNIT_FOLDERS
        .iter()
        .flat_map(|it| profile.join(it).read_dir());
    let mut entries = Vec::from_iter(listed.flatten().flatten().map(|entry| entry.path()));
    entries.retain(|path| hash_in(path).is_some_and(|hash| hashes.contains(hash)));
    let lists = (entries.iter()).filter(|path| path.extension() == Some("d".as_ref()));
    let bound = lists.filter(|list| fs::read_to_string(list).is_ok_and(|it| holds_out_dir(&it)));
    let bound = HashSet::<_>::from_iter(bound.flat_map(|list| hash_in(list)));
    let is_free = |path: &&PathBuf| hash_in(path).is_some_and(|hash| !bound.contains(hash));
    entries.iter().filter(is_free).cloned().collect()
}

fn hash_in(path: &Path) -> Option<&str> {
    let stem = path.file_name()?.to_str()?.split('.').next()?;
    let hash = stem.rsplit_once('-')?.1;
    (hash.len() == HASH_LENGTH).then_some(hash)
}

/// Whether a crate asked for `OUT_DIR` and included nothing from there, by rustc's list of what it
/// read. Then the path is in its code, which may write to the user's folder.
fn holds_out_dir(list: &str) -> bool {
    let mut lines = list.lines();
    let folder = lines.find_map(|line| line.strip_prefix("# env-dep:OUT_DIR="));
    let unit = folder.and_then(|it| it.rsplit(['/', '\\']).filter(|it| !it.is_empty()).nth(1));
    unit.is_some_and(|unit| list.matches(unit).count() == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_holds_its_out_dir_unless_it_includes_a_file_from_there() {
        let asked = "# env-dep:OUT_DIR=/t/debug/build/a-0123/out\n";
        assert!(holds_out_dir(&format!("src/lib.rs:\n{asked}")));
        assert!(holds_out_dir(
            r"# env-dep:OUT_DIR=C:\\t\\build\\a-0123\\out"
        ));
        let included = "/t/debug/build/a-0123/out/table.rs:\n";
        assert!(!holds_out_dir(&format!("{included}{asked}")));
        assert!(!holds_out_dir("src/lib.rs:\n"));
    }
}
