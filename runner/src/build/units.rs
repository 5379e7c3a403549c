//! What a finished build compiled: from which files, and under which `cfg`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result};
use cargo_metadata::{Artifact, PackageId};
use cargo_platform::{Cfg, CfgExpr};
use mutants_engine::weave::expanded_frame;

use super::cargo::Build;
use super::compilation::Compilation;
use super::context::Context;
use super::dir::BuildDir;
use crate::config::is_target_flag;
use crate::discover::SourceFile;
use crate::files;
use crate::ids::Digest;

/// One run of rustc on a local package.
struct Unit {
    /// The stem of its program, if it is compiled for its tests.
    tested: Option<String>,
    /// Its first file and all its files, as indices into the sources.
    root: Option<usize>,
    sources: BTreeSet<usize>,
    /// None if they are not known, and then no code is taken to be left out.
    cfgs: Option<Vec<Cfg>>,
    /// It is a procedural macro of the project, or is used by one.
    is_in_macro: bool,
    /// The same for all else that a build runs: build scripts, other people's macros, and macros
    /// that are expanded in a macro.
    is_in_tool: bool,
}

pub struct Units {
    units: Vec<Unit>,
    /// Of all that went into the build and is not among the sources.
    pub externals: Digest,
    /// Changes whenever anything but a test program is compiled again.
    pub stamp: Digest,
    /// Rust files in the mutated packages' products that no `mod` in plain sight leads to.
    pub unseen_files: usize,
    /// The slots of the frames in macros that were expanded.
    pub expanded: BTreeSet<u32>,
    /// What rustc last took for the members. None if their profile optimises them.
    pub compile_time: Option<Duration>,
}

/// What a build made of a piece of code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Built,
    /// By a `cfg` in a crate that was compiled, or because of the user's flags.
    LeftOut,
    /// `cargo test` has no use for its target.
    Untested,
}

impl Units {
    pub fn of(dir: &BuildDir, build: &Build) -> Result<Self> {
        let (context, calls) = (dir.context, Compilation::all(&dir.target()));
        let paths = context.sources.iter().map(|file| file.path.as_path());
        let by_path: HashMap<&Path, usize> = paths.zip(0..).collect();
        let in_macros = linked_by(build, &calls, is_own_macro);
        let is_linked_by_a_macro = |artifact: &Artifact| {
            let mut users = calls.iter().filter(|it| in_macros.contains(&*it.stem));
            Compilation::of(artifact, &calls)
                .is_some_and(|call| users.any(|user| user.externs.contains(&call.stem)))
        };
        let in_others = linked_by(build, &calls, |it| {
            it.target.is_custom_build()
                || it.target.is_proc_macro()
                    && (!is_local(&it.package_id) || is_linked_by_a_macro(it))
        });
        let mut compile_time = Some(Duration::ZERO);
        let (mut units, mut unseen) = (Vec::new(), BTreeSet::new());
        let (mut read, mut told, mut expanded) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for artifact in build.artifacts.iter().filter(|it| is_local(&it.package_id)) {
            let unknown = || {
                format!(
                    "cannot tell what went into {}; try `cargo mutate clean`",
                    artifact.target.name
                )
            };
            let call = Compilation::of(artifact, &calls).with_context(unknown)?;
            let list = fs::read_to_string(call.dependency_list()).with_context(unknown)?;
            let is_plain = artifact.profile.opt_level == "0" || !artifact.profile.test;
            compile_time = compile_time
                .filter(|_| is_plain)
                .map(|time| time + call.time);
            let variables = list.lines().filter(|line| line.starts_with("# env-dep:"));
            expanded.extend(variables.clone().filter_map(expanded_frame));
            let variables = variables.filter(|line| expanded_frame(line).is_none());
            told.extend(variables.map(Digest::of).chain([call.flags]));
            let root = dir.source_at(&artifact.target.src_path);
            let is_product = root.is_some_and(|root| context.sources[root].is_product());
            let mut sources = BTreeSet::from_iter(root);
            for path in inputs(&list).filter_map(|path| dir.original(&path)) {
                if let Some(&source) = by_path.get(path.as_path()) {
                    sources.insert(source);
                    continue;
                }
                if is_product && !artifact.profile.test && path.extension() == Some("rs".as_ref()) {
                    unseen.insert(path.clone());
                }
                // The user may have edited the original since it was copied.
                read.insert(
                    Some(dir.shadow.path(&path))
                        .filter(|copy| copy.exists())
                        .unwrap_or(path),
                );
            }
            read.insert(artifact.manifest_path.clone().into());
            let cfgs = |text: &String| text.lines().flat_map(str::parse).collect();
            units.push(Unit {
                tested: artifact.profile.test.then(|| call.stem.clone()),
                root,
                sources,
                cfgs: call.cfgs.as_ref().map(cfgs),
                is_in_tool: in_others.contains(&*call.stem),
                is_in_macro: in_macros.contains(&*call.stem),
            });
        }
        for script in &build.scripts {
            let products =
                is_local(&script.package_id).then(|| files::under(script.out_dir.as_ref()));
            read.extend(products.into_iter().flatten().map(|file| file.into_path()));
            told.insert(Digest::of((
                &script.out_dir,
                &script.cfgs,
                &script.env,
                &script.linked_libs,
            )));
        }
        let mut stamps = BTreeMap::new();
        for artifact in &build.artifacts {
            // The files' names hold a digest of the version, features and profile, and the manifest's
            // path holds the commit of a git dependency.
            told.insert(Digest::of((&artifact.manifest_path, &artifact.filenames)));
            let shared = artifact.filenames.iter().filter(|_| !artifact.profile.test);
            stamps.extend(shared.map(|file| (file, files::stamp(file.as_ref()))));
        }
        let contents = read.iter().map(|path| (path, files::content(path).ok()));
        Ok(Self {
            units,
            externals: Digest::of((Digest::of_each(contents), told, &context.toolchain.version)),
            stamp: Digest::of(stamps),
            unseen_files: unseen.len(),
            compile_time,
            expanded,
        })
    }

    /// Whether code in this source, under these predicates, is in any crate that was built.
    pub fn hold(&self, source: usize, predicates: &[String]) -> bool {
        let predicates: Vec<CfgExpr> = predicates.iter().flat_map(|text| text.parse()).collect();
        let holds = |cfgs: &Vec<Cfg>| predicates.iter().all(|it| it.matches(cfgs));
        self.of_source(source)
            .any(|unit| unit.cfgs.iter().all(holds))
    }

    /// That no unit holds the code does not show that it was left out: that takes a reason for each
    /// target which leads to it.
    pub fn presence(&self, context: &Context, source: usize, predicates: &[String]) -> Presence {
        if self.hold(source, predicates) {
            return Presence::Built;
        }
        let (project, sources) = (&context.project, &context.sources);
        let is_excused = |&(member, index): &(_, usize)| {
            let target = &project.package(member).targets[index];
            let root = dunce::canonicalize(&target.src_path).unwrap_or_default();
            let mut compiled = self.units.iter().filter_map(|unit| unit.root);
            compiled.any(|file| sources[file].path == root)
                || !target.required_features.is_empty()
                || !project.tested.contains(&member)
                || project
                    .config
                    .cargo
                    .flags
                    .iter()
                    .any(|flag| is_target_flag(flag))
        };
        match sources[source].targets.iter().all(is_excused) {
            true => Presence::LeftOut,
            false => Presence::Untested,
        }
    }

    /// The `cfg` options of each crate that was built from this first file.
    pub fn options_of(&self, root: usize) -> impl Iterator<Item = &[Cfg]> {
        let units = self
            .units
            .iter()
            .filter(move |unit| unit.root == Some(root));
        units.filter_map(|unit| unit.cfgs.as_deref())
    }

    /// Whether a test program is compiled from the very code of a library or a program that is built too.
    pub fn repeats_another(&self, sources: &[SourceFile], stem: &str) -> bool {
        let names_test = |&source: &usize| {
            let SourceFile { text, tokens, .. } = &sources[source];
            (tokens.iter()).any(|token| &text[token.clone()] == "test")
        };
        let options = |unit: &Unit| {
            let all = unit.cfgs.iter().flatten().map(Cfg::to_string);
            BTreeSet::from_iter(all.filter(|it| it != "test"))
        };
        let repeats = |own: &Unit| {
            let mut plain = self.units.iter().filter(|it| it.tested.is_none());
            own.root.is_some()
                && plain.any(|it| it.root == own.root && options(it) == options(own))
                && !own.sources.iter().any(names_test)
        };
        let own = (self.units.iter()).find(|it| it.tested.as_deref() == Some(stem));
        self.unseen_files == 0 && own.is_some_and(repeats)
    }

    pub fn runs_at_build_time(&self, source: usize) -> bool {
        (self.of_source(source)).any(|unit| unit.is_in_tool || unit.is_in_macro)
    }

    /// The build runs it, and only as a part of the project's own procedural macros.
    pub fn runs_in_macros_only(&self, source: usize) -> bool {
        self.runs_at_build_time(source) && !self.of_source(source).any(|unit| unit.is_in_tool)
    }

    fn of_source(&self, source: usize) -> impl Iterator<Item = &Unit> {
        (self.units.iter()).filter(move |unit| unit.sources.contains(&source))
    }
}

pub(super) fn is_own_macro(artifact: &Artifact) -> bool {
    artifact.target.is_proc_macro() && !artifact.profile.test && is_local(&artifact.package_id)
}

pub(super) fn is_local(package: &PackageId) -> bool {
    package.repr.starts_with("path+")
}

/// The stems of the chosen crates, and of all that they link. A `[patch]` or a `[replace]` anywhere
/// can put a member among these.
fn linked_by<'a>(
    build: &Build,
    calls: &'a [Compilation],
    is_chosen: impl Fn(&Artifact) -> bool,
) -> HashSet<&'a str> {
    let roots = build.artifacts.iter().filter(|it| is_chosen(it));
    let mut pending = Vec::from_iter(roots.filter_map(|it| Compilation::of(it, calls)));
    let mut used = HashSet::new();
    while let Some(call) = pending.pop() {
        if used.insert(&*call.stem) {
            pending.extend(calls.iter().filter(|it| call.externs.contains(&it.stem)));
        }
    }
    used
}

/// After the rules of rustc's list, each input stands alone on a line as a target with no dependencies.
fn inputs(list: &str) -> impl Iterator<Item = PathBuf> {
    let lines = list.lines().filter(|line| !line.starts_with('#'));
    let files = lines.filter_map(|line| line.strip_suffix(':'));
    files.map(|path| path.replace("\\ ", " ").into())
}
