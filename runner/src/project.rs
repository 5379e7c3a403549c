//! The workspace, and which of its packages are mutated and tested.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package};

use crate::exit::Failure;
use crate::options::RunArgs;
use crate::settings;

/// An index into [`Project::members`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Member(usize);

pub struct Project {
    /// The command line with the settings filled in.
    pub args: RunArgs,
    pub root: PathBuf,
    /// Where cargo is run.
    pub start: PathBuf,
    pub target: PathBuf,
    pub mutated: BTreeSet<Member>,
    pub tested: BTreeSet<Member>,
    members: Vec<Package>,
}

impl Project {
    pub fn load(args: &RunArgs) -> Result<Self> {
        let mut args = args.clone();
        let dir = args.output.dir.clone().unwrap_or(".".into());
        let Some(start) = dir.canonicalize().ok().filter(|path| path.is_dir()) else {
            bail!(Failure::Usage(format!("{} is not a folder", dir.display())));
        };
        let Some(start) = start
            .ancestors()
            .find(|folder| folder.join("Cargo.toml").is_file())
        else {
            bail!(Failure::Usage(format!(
                "no Cargo.toml in {} or above it; go to a Cargo project, or name one with -d",
                start.display()
            )));
        };
        let metadata = MetadataCommand::new().current_dir(start).no_deps().exec();
        let metadata = metadata
            .map_err(|error| Failure::Usage(format!("cannot read the workspace: {error}")))?;
        if !args.no_config {
            settings::apply(&mut args, &metadata)?;
        }
        // Later steps then need not ask cargo again.
        args.output
            .output
            .get_or_insert(metadata.target_directory.join("mutate").into());
        let mut project = Self {
            args,
            root: metadata.workspace_root.clone().into(),
            start: start.to_owned(),
            target: metadata.target_directory.clone().into(),
            mutated: BTreeSet::new(),
            tested: BTreeSet::new(),
            members: metadata.packages.clone(),
        };
        project.mutated = project.packages_to_mutate(&metadata)?;
        project.tested = match &project.args.cargo {
            cargo if cargo.test_workspace == Some(true) => project.members().collect(),
            cargo if cargo.test_package.is_empty() => project.mutated.clone(),
            cargo => project.named(&cargo.test_package)?,
        };
        // Naming the packages makes the recorded flags hold in any folder of the workspace.
        if !project.args.scope.workspace && project.members.len() > 1 {
            project.args.scope.package = project.names(&project.mutated);
        }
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
        let cargo = &self.args.cargo;
        let is_chosen = cargo.test_workspace == Some(true) || !cargo.test_package.is_empty();
        if is_chosen {
            self.tested.clone()
        } else {
            owners & &self.tested
        }
    }

    /// The packages to build for [`judges`](Self::judges). Cargo refuses a feature that none of them has.
    pub fn built_for(&self, owners: &BTreeSet<Member>) -> BTreeSet<Member> {
        let (flags, _) = self.args.cargo.for_cargo_and_tests();
        let names_some = |flag: &String| {
            ["--features", "--test", "--bin", "--example"]
                .iter()
                .any(|name| flag.split('=').next() == Some(name))
        };
        if flags.iter().any(names_some) {
            self.tested.clone()
        } else {
            self.judges(owners)
        }
    }

    /// The members that run inside the compiler or a build script, where no switch can be set.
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
        let built = self
            .needed_by_tests()
            .unwrap_or_else(|| self.members().collect());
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

    /// The members that a build of the tests may hold. None if another package may lead back to one.
    fn needed_by_tests(&self) -> Option<BTreeSet<Member>> {
        let manifest = std::fs::read_to_string(self.root.join("Cargo.toml")).ok()?;
        if manifest.contains("[patch") {
            return None;
        }
        let (mut needed, mut pending) = (BTreeSet::new(), Vec::from_iter(self.tested.clone()));
        while let Some(member) = pending.pop() {
            if needed.insert(member) {
                let dependencies = self.package(member).dependencies.iter();
                for local in dependencies.filter(|dependency| dependency.path.is_some()) {
                    pending.push(self.find(&local.name)?);
                }
            }
        }
        Some(needed)
    }

    pub fn find(&self, name: &str) -> Option<Member> {
        self.members().find(|&member| {
            let package = self.package(member);
            *package.name == name || format!("{}@{}", package.name, package.version) == name
        })
    }

    fn named(&self, names: &[String]) -> Result<BTreeSet<Member>> {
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

    fn packages_to_mutate(&self, metadata: &Metadata) -> Result<BTreeSet<Member>> {
        let scope = &self.args.scope;
        if scope.workspace {
            return Ok(self.members().collect());
        }
        if !scope.package.is_empty() {
            return self.named(&scope.package);
        }
        let manifest = self.start.join("Cargo.toml");
        if let Some(here) = self
            .members()
            .find(|&member| self.package(member).manifest_path == manifest)
        {
            return Ok([here].into());
        }
        let is_default = |member: &Member| {
            metadata
                .workspace_default_members
                .contains(&self.package(*member).id)
        };
        Ok(self.members().filter(is_default).collect())
    }
}
