//! From flags, settings files and the last run's report to a project with its plain `Config`.

use anyhow::{Result, bail};
use mutants_engine::operators;
use mutants_report::{Language, Report};

use super::args::{LimitArgs, OutputArgs};
use super::flags::{self, Preset, RunArgs};
use super::settings;
use crate::config::{Cargo, Config, Packages, Scope, Strategy, TestTool};
use crate::discover::{Project, Workspace};
use crate::exit::Failure;

/// Fills the settings in on the way.
pub fn project(args: &mut RunArgs) -> Result<Project> {
    let workspace = Workspace::around(&args.output.start()?)?;
    if !args.no_config {
        settings::apply(args, &workspace.metadata)?;
    }
    let config = config(args, &workspace);
    let mut project = Project::new(workspace, config)?;
    // Naming the packages makes the recorded flags hold in any folder of the workspace.
    if !args.scope.workspace && project.members().count() > 1 {
        args.scope.package = project.names(&project.mutated);
    }
    project.config.arguments = args.arguments();
    Ok(project)
}

/// The project as the last run had it or, if there was none, as a plain `cargo mutate` would.
pub fn again(last: Option<&Report>, limits: &LimitArgs, output: &OutputArgs) -> Result<Project> {
    let mut args = last.map(recorded).transpose()?.unwrap_or_default();
    (args.limits, args.output) = (limits.or(&args.limits), output.clone());
    project(&mut args)
}

fn recorded(Report { run, mutants, .. }: &Report) -> Result<RunArgs> {
    if run.language != Language::Rust {
        bail!(Failure::Usage(
            "the last run was of shell scripts; this command needs a run of `cargo mutate` on Rust"
                .to_owned()
        ));
    }
    let args = RunArgs::parse(&run.arguments).map_err(|error| {
        Failure::Usage(format!(
            "the report's flags cannot be read ({}); run `cargo mutate` again",
            error.kind()
        ))
    })?;
    let is_partial = run.changed_lines_only || run.shard.is_some();
    let ids = mutants.iter().map(|mutant| mutant.id.clone());
    Ok(RunArgs {
        no_config: true,
        only: is_partial.then(|| ids.collect()),
        ..args
    })
}

fn config(args: &RunArgs, workspace: &Workspace) -> Config {
    let (scope, cargo) = (args.scope.clone(), &args.cargo);
    let (flags, test_args) = cargo.for_cargo_and_tests();
    let target = workspace.metadata.target_directory.as_std_path();
    Config {
        scope: Scope {
            preset: match scope.preset.unwrap_or_default() {
                Preset::Compat => operators::Preset::Compat,
                Preset::Default => operators::Preset::Default,
                Preset::All => operators::Preset::All,
            },
            is_extended: scope.mutant_set != Some(flags::MutantSet::Basic)
                && !matches!(scope.preset, Some(Preset::Compat)),
            all: scope.all,
            packages: packages(scope.workspace, &scope.package),
            files: scope.file,
            excluded_files: scope.exclude,
            names: scope.examine_re,
            excluded_names: scope.exclude_re,
            error_values: scope.error_values,
            diff: args.changes.diff(),
            shard: args.shard,
            only: args.only.clone(),
        },
        cargo: Cargo {
            judges: packages(cargo.test_workspace == Some(true), &cargo.test_package),
            tool: match cargo.test_tool.unwrap_or_default() {
                flags::TestTool::Cargo => TestTool::Cargo,
                flags::TestTool::Nextest => TestTool::Nextest,
            },
            flags,
            build_flags: cargo.build_flags(),
            test_args,
        },
        limits: args.limits.config(),
        strategy: match args.strategy.unwrap_or_default() {
            flags::Strategy::Schemata => Strategy::Schemata,
            flags::Strategy::Rebuild => Strategy::Rebuild,
        },
        fresh: args.fresh,
        matrix: args.matrix,
        output: args.output.folder_in(target).0,
        arguments: Vec::new(),
    }
}

fn packages(is_workspace: bool, names: &[String]) -> Packages {
    match names {
        _ if is_workspace => Packages::Workspace,
        [] => Packages::Default,
        _ => Packages::Named(names.to_vec()),
    }
}
