//! What a finished build compiled: from which files, and under which `cfg`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::Artifact;
use cargo_platform::{Cfg, CfgExpr};

use super::cargo::Build;
use super::dir::BuildDir;
use crate::files;
use crate::ids::Digest;

/// One run of rustc on a local package.
struct Unit {
    /// Indices into the sources.
    sources: BTreeSet<usize>,
    cfgs: Vec<Cfg>,
    is_build_script: bool,
}

pub struct Units {
    units: Vec<Unit>,
    /// Of all that went into the build and is not among the sources.
    pub externals: Digest,
    /// Changes whenever anything is compiled again.
    pub stamp: Digest,
    /// Rust files in the mutated packages' products that no `mod` in plain sight leads to.
    pub unseen_files: usize,
}

impl Units {
    pub fn of(dir: &BuildDir, build: &Build) -> Result<Self> {
        let context = dir.context;
        let common = context.toolchain.cfgs()?;
        let by_path: HashMap<&Path, usize> = context
            .sources
            .iter()
            .map(|file| file.path.as_path())
            .zip(0..)
            .collect();
        let (mut units, mut externals, mut unseen) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
        let is_local = |id: &cargo_metadata::PackageId| id.repr.starts_with("path+");
        for artifact in build
            .artifacts
            .iter()
            .filter(|artifact| is_local(&artifact.package_id))
        {
            let (paths, variables) = inputs(artifact);
            externals.extend(
                variables
                    .into_iter()
                    .map(|line| (PathBuf::from(line), None)),
            );
            let root = dir.source_at(&artifact.target.src_path);
            let is_product = root.is_some_and(|root| context.sources[root].is_product());
            let mut sources = BTreeSet::from_iter(root);
            for path in paths.iter().filter_map(|path| dir.original(path)) {
                if let Some(&source) = by_path.get(path.as_path()) {
                    sources.insert(source);
                    continue;
                }
                if is_product && !artifact.profile.test && path.extension() == Some("rs".as_ref()) {
                    unseen.insert(path.clone());
                }
                externals
                    .entry(path)
                    .or_insert_with_key(|path| files::content(path).ok());
            }
            let manifest = PathBuf::from(&artifact.manifest_path);
            externals
                .entry(manifest)
                .or_insert_with_key(|path| files::content(path).ok());
            let is_build_script = artifact.target.is_custom_build();
            units.push(Unit {
                sources,
                cfgs: cfgs(&common, artifact, build),
                is_build_script,
            });
        }
        for script in build
            .scripts
            .iter()
            .filter(|script| is_local(&script.package_id))
        {
            let products =
                files::under(script.out_dir.as_std_path()).map(walkdir::DirEntry::into_path);
            externals.extend(products.map(|path| (path.clone(), files::content(&path).ok())));
        }
        let said: BTreeSet<_> = build
            .scripts
            .iter()
            .map(|s| (&s.out_dir, &s.cfgs, &s.env, &s.linked_libs))
            .collect();
        let built = |artifact: &Artifact| {
            artifact
                .filenames
                .iter()
                .map(|file| (file.clone(), files::stamp(file.as_ref())))
                .collect::<Vec<_>>()
        };
        let stamps: BTreeSet<_> = build.artifacts.iter().flat_map(built).collect();
        // A file's name holds a digest of its package's version, features and profile.
        let names: Vec<_> = stamps.iter().map(|(name, _)| name).collect();
        let toolchain = &context.toolchain;
        let externals = Digest::of((
            externals,
            said,
            names,
            &common,
            &toolchain.version,
            &toolchain.rustflags,
        ));
        Ok(Self {
            units,
            externals,
            stamp: Digest::of(stamps),
            unseen_files: unseen.len(),
        })
    }

    /// Whether code in this source, under these predicates, is in any crate that was built.
    pub fn hold(&self, source: usize, predicates: &[String]) -> bool {
        let predicates: Vec<CfgExpr> = predicates.iter().flat_map(|text| text.parse()).collect();
        let mut units = self
            .units
            .iter()
            .filter(|unit| unit.sources.contains(&source));
        units.any(|unit| {
            predicates
                .iter()
                .all(|predicate| predicate.matches(&unit.cfgs))
        })
    }

    pub fn is_in_build_script(&self, source: usize) -> bool {
        self.units
            .iter()
            .any(|unit| unit.is_build_script && unit.sources.contains(&source))
    }
}

fn cfgs(common: &str, artifact: &Artifact, build: &Build) -> Vec<Cfg> {
    let scripts = build
        .scripts
        .iter()
        .filter(|script| script.package_id == artifact.package_id);
    let mut options: Vec<String> = scripts.flat_map(|script| script.cfgs.clone()).collect();
    options.extend(
        common
            .lines()
            .filter(|line| *line != "debug_assertions")
            .map(str::to_owned),
    );
    options.extend(
        artifact
            .features
            .iter()
            .map(|feature| format!("feature=\"{feature}\"")),
    );
    let switches = [
        ("debug_assertions", artifact.profile.debug_assertions),
        ("test", artifact.profile.test),
        ("proc_macro", artifact.target.is_proc_macro()),
    ];
    options.extend(
        switches
            .iter()
            .filter(|(_, is_on)| *is_on)
            .map(|(name, _)| name.to_string()),
    );
    options.iter().flat_map(|option| option.parse()).collect()
}

/// The files and the `env!` lines in rustc's list of what it read.
fn inputs(artifact: &Artifact) -> (Vec<PathBuf>, Vec<String>) {
    let list = artifact
        .filenames
        .iter()
        .find_map(|file| dependency_list(file.as_std_path()))
        .unwrap_or_default();
    // After the rules, each input stands alone on a line as a target with no dependencies.
    let files = list
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.strip_suffix(':'));
    let variables = list.lines().filter(|line| line.starts_with("# env-dep:"));
    (
        files.map(|path| path.replace("\\ ", " ").into()).collect(),
        variables.map(str::to_owned).collect(),
    )
}

/// The list lies beside what rustc wrote, and cargo may report a link to that under a shorter name.
fn dependency_list(built: &Path) -> Option<String> {
    let beside = |file: &Path| {
        let stem = file.file_stem()?.to_str()?;
        let stem = stem
            .strip_prefix("lib")
            .filter(|_| file.extension().is_some())
            .unwrap_or(stem);
        fs::read_to_string(file.with_file_name(format!("{stem}.d"))).ok()
    };
    beside(built).or_else(|| {
        let (folder, stamp) = (built.parent()?, files::stamp(built));
        let neighbours = [folder.to_owned(), folder.join("deps")]
            .into_iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten();
        neighbours
            .map(|entry| entry.path())
            .filter(|path| files::stamp(path) == stamp)
            .find_map(|twin| beside(&twin))
    })
}
