//! From the flags and settings of cargo-mutants to a project, and to what is done around its run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mutants_report::count;

use super::flags::{Args, Sharding};
use super::settings::Settings;
use crate::cargo_mutants::{Listed, OutputFolder};
use crate::cli::resolve;
use crate::config::Dialect;
use crate::discover::{Project, Workspace};
use crate::exit::Failure;
use crate::terminal;

pub struct Request<'a> {
    pub args: &'a Args,

    /// With `--iterate`, the names of the mutants that earlier runs have dealt with.
    pub settled: Option<Vec<String>>,
    pub caps_lints: bool,
    sharding: Sharding,
}

impl<'a> Request<'a> {
    pub fn new(args: &'a Args) -> Result<(Project, Self)> {
        let mut workspace = Workspace::around(start(args)?)?;
        let root = PathBuf::from(&workspace.metadata.workspace_root);
        let (settings, filters) = (Settings::of(args, &root)?, &args.filters);
        let packages = packages(args, &workspace);
        let has_none = packages.is_empty() && !filters.package.is_empty();
        // It runs cargo in the root, whatever folder it is started in.
        workspace.start = root.clone();
        let mut project = resolve::project_in(workspace, &mut settings.run_args(args, packages))?;
        if has_none {
            project.mutated.clear();
        }
        let narrowing = [
            &filters.file,
            &filters.exclude,
            &filters.re,
            &filters.exclude_re,
        ];
        // Those of the settings file hold for every run.
        project.config.scope.is_filtered = narrowing.iter().any(|flags| !flags.is_empty());
        project.config.scope.dialect = Dialect::CargoMutants;
        project.config.limits.clock = Some(settings.clock(args)?);
        let output = (args.shown.output.clone().or(settings.output)).unwrap_or(root);
        project.config.cargo_mutants_output = output.clone();
        let settled = filters.iterate.then(|| OutputFolder::settled_in(&output));
        let request = Self {
            args,
            settled: settled.transpose()?,
            caps_lints: args.idle.cap_lints.unwrap_or(settings.cap_lints),
            sharding: filters.sharding.unwrap_or(settings.sharding),
        };
        Ok((project, request))
    }

    pub fn leave_out_settled(&self, mutants: &mut Vec<Listed>) {
        let Some(settled) = &self.settled else { return };
        terminal::note(&format!(
            "--iterate leaves out {} that earlier runs caught or found unviable",
            count(settled.len(), "mutant")
        ));
        let settled = HashSet::<_>::from_iter(settled);
        mutants.retain(|mutant| !settled.contains(&mutant.name));
    }

    pub fn keep_shard(&self, mutants: &mut Vec<Listed>) {
        let Some(shard) = self.args.filters.shard else {
            return;
        };
        let (total, mut positions) = (mutants.len(), 0..);
        let holds = |position| self.sharding.holds(shard, position, total);
        mutants.retain(|_| positions.next().is_some_and(holds));
    }
}

fn start(args: &Args) -> Result<&Path> {
    let folder = match &args.manifest_path {
        Some(manifest) if !manifest.is_file() => bail!(Failure::Usage(format!(
            "--manifest-path {} is not a file",
            manifest.display()
        ))),
        Some(manifest) => manifest.parent().filter(|it| !it.as_os_str().is_empty()),
        None => args.dir.as_deref(),
    };
    Ok(folder.unwrap_or(Path::new(".")))
}

/// Those that are named and exist, or else the one in the folder, whatever `default-members` says.
fn packages(args: &Args, workspace: &Workspace) -> Vec<String> {
    let (all, mut named) = (&workspace.metadata.packages, args.filters.package.clone());
    if named.is_empty() && !args.filters.workspace {
        let manifest = workspace.start.join("Cargo.toml");
        let here = all.iter().filter(|it| it.manifest_path == manifest);
        return here.map(|package| package.name.to_string()).collect();
    }
    named.retain(|name| {
        let is_known = all.iter().any(|package| *package.name == *name);
        if !is_known {
            terminal::warn(&format!("Package {name:?} not found in source tree"));
        }
        is_known
    });
    named
}
