//! The workspace, and which of its packages are mutated and tested.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cargo_metadata::{Dependency, DependencyKind, Metadata, MetadataCommand, Package};

use super::nextest::Nextest;
use crate::config::{
    CARGO_MUTANTS_FOLDERS, Cargo, Config, Dialect, Packages, TARGET_OPTIONS, value_of,
};
use crate::exit::Failure;
use crate::log;

/// An index into [`Project::members`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Member(usize);

/// What cargo says of the project around a folder.
pub struct Workspace {
    /// Where cargo is run.
    pub start: PathBuf,
    pub metadata: Metadata,
}

pub struct Project {
    pub config: Config,
    pub root: PathBuf,
    /// Where cargo is run.
    pub start: PathBuf,
    pub target: PathBuf,
    /// Where cargo keeps what it compiles, which is `target` unless it is told otherwise.
    pub build: PathBuf,
    pub mutated: BTreeSet<Member>,
    pub tested: BTreeSet<Member>,
    /// Those that a run on all mutants would test.
    pub selected: BTreeSet<Member>,
    /// Those that cargo selects when none is named.
    pub defaults: BTreeSet<Member>,
    /// With `--test-tool nextest`.
    pub nextest: Option<Nextest>,
    /// Those that judge every mutant, besides its own package or the ones that are named.
    extra_judges: BTreeSet<Member>,
    members: Vec<Package>,
}

impl Workspace {
    pub fn around(folder: &Path) -> Result<Self> {
        let folder = real_folder(folder)?;
        let Some(start) = folder
            .ancestors()
            .find(|up| up.join("Cargo.toml").is_file())
        else {
            bail!(Failure::Usage(format!(
                "no Cargo.toml in {} or above it; go to a Cargo project, or name one with -d",
                folder.display()
            )));
        };
        let (metadata, start) = (cargo_metadata(start)?, start.to_owned());
        Ok(Self { start, metadata })
    }
}

pub fn cargo_metadata(folder: &Path) -> Result<Metadata> {
    let refuse = |why: &str| Failure::Usage(format!("cannot read the workspace: {why}"));
    let mut command = MetadataCommand::new().no_deps().cargo_command();
    let output = log::output(command.current_dir(folder));
    let output = output.map_err(|error| refuse(&format!("cannot run cargo: {error}")))?;
    if !output.status.success() {
        bail!(refuse(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn real_folder(path: &Path) -> Result<PathBuf, Failure> {
    let real = dunce::canonicalize(path).ok().filter(|real| real.is_dir());
    real.ok_or_else(|| Failure::Usage(format!("{} is not a folder", path.display())))
}

impl Project {
    pub fn new(Workspace { start, metadata }: Workspace, config: Config) -> Result<Self> {
        let ids = metadata
            .packages
            .iter()
            .map(|package| &package.id)
            .enumerate();
        let defaults = ids.filter(|(_, id)| metadata.workspace_default_members.contains(id));
        let (cargo, root) = (&config.cargo, metadata.workspace_root.as_std_path());
        let mut project = Self {
            nextest: (cargo.is_nextest()).then(|| Nextest::find(&cargo.nextest, root, &start)),
            extra_judges: BTreeSet::new(),
            config,
            start,
            mutated: BTreeSet::new(),
            tested: BTreeSet::new(),
            selected: BTreeSet::new(),
            defaults: defaults.map(|(index, _)| Member(index)).collect(),
            root: metadata.workspace_root.into(),
            build: (metadata
                .build_directory
                .as_ref()
                .unwrap_or(&metadata.target_directory))
            .into(),
            target: metadata.target_directory.into(),
            members: metadata.packages,
        };
        project.mutated = project.select(&project.config.scope.packages, &project.defaults)?;
        let Cargo {
            judges,
            extra_judges: extra,
            ..
        } = &project.config.cargo;
        let (mut added, excluded) = (
            project.named(&extra.added)?,
            project.named(&extra.excluded)?,
        );
        added.extend(project.members().filter(|_| extra.is_workspace));
        project.tested = &(&project.select(judges, &project.mutated)? | &added) - &excluded;
        project.extra_judges = &added - &excluded;
        project.selected = project.tested.clone();
        if project.tested.is_empty() && !excluded.is_empty() {
            bail!(Failure::Usage(
                "`--exclude` leaves no package to test".to_owned()
            ));
        }
        Ok(project)
    }

    /// Leaves out the packages whose tests judge no code of `owners`.
    pub fn test_only_for(&mut self, owners: &BTreeSet<Member>) {
        let judges = self.judges(owners);
        if !owners.is_empty() && !judges.is_empty() {
            self.tested = judges;
        }
        // cargo-mutants gives cargo no other package, whatever that does to features.
        if self.config.scope.dialect == Dialect::CargoMutants {
            self.selected = self.tested.clone();
        }
    }

    /// The tested packages, and those without which cargo would refuse a feature or a target in the flags.
    pub fn built(&self) -> BTreeSet<Member> {
        let (mut built, flags) = (self.tested.clone(), &self.config.cargo.flags);
        for (flag, values) in flags.iter().filter_map(|word| word.split_once('=')) {
            for value in values.split([',', ' ']) {
                let offers = |member: &Member| offers(self.package(*member), flag, value);
                if !built.iter().any(offers) {
                    built.extend(self.mutated.iter().copied().find(offers));
                }
            }
        }
        built
    }

    pub fn folder(&self, member: Member) -> &Path {
        let manifest = self.package(member).manifest_path.as_std_path();
        manifest.parent().unwrap_or(manifest)
    }

    /// The members whose tests link one of these.
    pub fn dependents(&self, owners: &BTreeSet<Member>) -> BTreeSet<Member> {
        let (mut found, mut linking) = (BTreeSet::new(), owners.clone());
        let mut pending = Vec::from_iter(owners.clone());
        while let Some(used) = pending.pop() {
            for member in self.members() {
                let all = self.package(member).dependencies.iter();
                for dependency in
                    all.filter(|it| it.path.is_some() && self.find(&it.name) == Some(used))
                {
                    found.insert(member);
                    if dependency.kind == DependencyKind::Normal && linking.insert(member) {
                        pending.push(member);
                    }
                }
            }
        }
        found
    }

    /// Whether the tests may run code that is not among the sources.
    pub fn has_other_code(&self) -> bool {
        let read = &self.mutated | &self.tested;
        let is_read = |it: &Dependency| {
            it.path.is_some() && self.find(&it.name).is_some_and(|it| read.contains(&it))
        };
        read.iter()
            .map(|&member| self.package(member))
            .any(|package| {
                !package.dependencies.iter().all(is_read)
                    || package.targets.iter().any(|it| it.is_custom_build())
            })
    }

    pub fn members(&self) -> impl Iterator<Item = Member> + use<> {
        (0..self.members.len()).map(Member)
    }

    pub fn package(&self, member: Member) -> &Package {
        &self.members[member.0]
    }

    pub fn names(&self, members: &BTreeSet<Member>) -> Vec<String> {
        members
            .iter()
            .map(|&member| self.package(member).name.to_string())
            .collect()
    }

    /// The packages whose tests judge code that is compiled into `owners`.
    pub fn judges(&self, owners: &BTreeSet<Member>) -> BTreeSet<Member> {
        match self.config.cargo.judges {
            Packages::Default => &(owners & &self.tested) | &self.extra_judges,
            _ => self.tested.clone(),
        }
    }

    /// The packages to select for a `cargo test` of these. Cargo refuses a feature or a target that none has.
    pub fn built_for<'a>(&'a self, judges: &'a BTreeSet<Member>) -> &'a BTreeSet<Member> {
        let names_one = |name: &&str| value_of(&self.config.cargo.flags, name).is_some();
        match TARGET_OPTIONS.iter().chain(&["--features"]).any(names_one) {
            true => &self.tested,
            false => judges,
        }
    }

    /// The members that the manifests show to run inside the compiler or a build script.
    /// Only a build shows them all.
    pub fn run_at_build_time(&self) -> BTreeSet<Member> {
        let dependencies = |member: Member, kind: DependencyKind| {
            let local = self
                .package(member)
                .dependencies
                .iter()
                .filter(move |d| d.kind == kind && d.path.is_some());
            local.filter_map(|dependency| self.find(&dependency.name))
        };
        let is_macro = |member: &Member| {
            self.package(*member)
                .targets
                .iter()
                .any(|target| target.is_proc_macro())
        };
        let mut built = BTreeSet::new();
        let mut pending = Vec::from_iter(self.tested.clone());
        while let Some(member) = pending.pop() {
            if built.insert(member) {
                let kinds = [
                    DependencyKind::Normal,
                    DependencyKind::Development,
                    DependencyKind::Build,
                ];
                pending.extend(
                    kinds
                        .into_iter()
                        .flat_map(|kind| dependencies(member, kind)),
                );
            }
        }
        let mut pending: Vec<Member> = built.iter().copied().filter(is_macro).collect();
        for &member in &built {
            pending.extend(dependencies(member, DependencyKind::Build));
        }
        let mut found = BTreeSet::new();
        while let Some(member) = pending.pop() {
            if found.insert(member) {
                pending.extend(dependencies(member, DependencyKind::Normal));
            }
        }
        found
    }

    /// Whether a path is the report of a run, or its `mutants.out`.
    pub fn is_report(&self, path: &Path) -> bool {
        let is_in = |folder: &Path, names: &[&str]| {
            names.iter().any(|name| path.ends_with(name))
                && dunce::canonicalize(folder).is_ok_and(|real| path.parent() == Some(&real))
        };
        let reports = ["report.json", "report.earlier.json", "report.whole.json"];
        is_in(&self.config.output, &reports)
            || is_in(&self.config.cargo_mutants_output, &CARGO_MUTANTS_FOLDERS)
    }

    pub fn find(&self, name: &str) -> Option<Member> {
        self.members().find(|&member| {
            let package = self.package(member);
            *package.name == name || format!("{}@{}", package.name, package.version) == name
        })
    }

    fn select(&self, packages: &Packages, default: &BTreeSet<Member>) -> Result<BTreeSet<Member>> {
        match packages {
            Packages::Default => Ok(default.clone()),
            Packages::Workspace => Ok(self.members().collect()),
            Packages::Named(names) => self.named(names),
        }
    }

    /// A name may be a glob, as for cargo.
    fn named(&self, names: &[String]) -> Result<BTreeSet<Member>> {
        let mut found = BTreeSet::new();
        for name in names {
            let glob = globset::Glob::new(name).map(|glob| glob.compile_matcher());
            let matches = |it: &Member| {
                glob.as_ref()
                    .is_ok_and(|glob| glob.is_match(&*self.package(*it).name))
            };
            let members = Vec::from_iter(self.members().filter(matches).chain(self.find(name)));
            if members.is_empty() {
                let known = self.names(&self.members().collect()).join(", ");
                bail!(Failure::Usage(format!(
                    "the workspace has no package `{name}`; its packages are {known}"
                )));
            }
            found.extend(members);
        }
        Ok(found)
    }
}

/// Whether cargo takes this value of a flag when the package is selected.
fn offers(package: &Package, flag: &str, value: &str) -> bool {
    let depends_on = |name| {
        let mut all = package.dependencies.iter();
        all.any(|it| it.rename.as_ref().unwrap_or(&it.name) == name)
    };
    match (flag, value.split_once('/')) {
        ("--features", Some((owner, _))) => *package.name == owner || depends_on(owner),
        ("--features", None) => package.features.contains_key(value),
        _ => TARGET_OPTIONS.contains(&flag) && package.targets.iter().any(|it| it.name == value),
    }
}
