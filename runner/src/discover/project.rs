//! The workspace, and which of its packages are mutated and tested.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package};

use crate::config::{Config, Packages, TARGET_OPTIONS, value_of};
use crate::exit::Failure;
use crate::log;

/// An index into [`Project::members`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Member(usize);

/// What cargo says of the project around a folder.
pub struct Workspace {
    /// Where cargo is run.
    start: PathBuf,
    pub metadata: Metadata,
}

pub struct Project {
    pub config: Config,
    pub root: PathBuf,
    /// Where cargo is run.
    pub start: PathBuf,
    pub target: PathBuf,
    pub mutated: BTreeSet<Member>,
    pub tested: BTreeSet<Member>,
    /// Those that cargo selects when none is named.
    pub defaults: BTreeSet<Member>,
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
        let mut project = Self {
            config,
            start,
            mutated: BTreeSet::new(),
            tested: BTreeSet::new(),
            defaults: defaults.map(|(index, _)| Member(index)).collect(),
            root: metadata.workspace_root.into(),
            target: metadata.target_directory.into(),
            members: metadata.packages,
        };
        project.mutated = project.select(&project.config.scope.packages, &project.defaults)?;
        project.tested = project.select(&project.config.cargo.judges, &project.mutated)?;
        Ok(project)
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
            Packages::Default => owners & &self.tested,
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

    /// The members that the manifests show to run inside the compiler or a build script, where no
    /// switch can be set. Only a build shows them all.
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

    /// Whether a path is the report of a run.
    pub fn is_report(&self, path: &Path) -> bool {
        let is_output = |folder: &Path| {
            dunce::canonicalize(&self.config.output).is_ok_and(|real| real == folder)
        };
        (path.ends_with("report.json") || path.ends_with("report.earlier.json"))
            && path.parent().is_some_and(is_output)
    }

    pub fn find(&self, name: &str) -> Option<Member> {
        self.members().find(|&member| {
            let package = self.package(member);
            *package.name == name || format!("{}@{}", package.name, package.version) == name
        })
    }

    fn select(&self, packages: &Packages, default: &BTreeSet<Member>) -> Result<BTreeSet<Member>> {
        let names = match packages {
            Packages::Default => return Ok(default.clone()),
            Packages::Workspace => return Ok(self.members().collect()),
            Packages::Named(names) => names,
        };
        let unknown = |name: &str| {
            let known = self.names(&self.members().collect()).join(", ");
            Failure::Usage(format!(
                "the workspace has no package `{name}`; its packages are {known}"
            ))
        };
        names
            .iter()
            .map(|name| Ok(self.find(name).ok_or_else(|| unknown(name))?))
            .collect()
    }
}
