//! From flags, settings files and the last run's report to a project with its plain `Config`.

use anyhow::{Result, bail};
use mutants_engine::{Choices, operators};
use mutants_report::{Language, Report};

use super::args::{LimitArgs, OutputArgs};
use super::flags::{self, CargoArgs, Preset, RunArgs};
use super::settings;
use super::tool_words::ToolWords;
use crate::config::{Cargo, Config, Dialect, Packages, Scope, Strategy, TestTool};
use crate::discover::{Project, Workspace};
use crate::exit::Failure;

/// Fills the settings in on the way.
pub fn project(args: &mut RunArgs) -> Result<Project> {
    project_in(Workspace::around(&args.output.start()?)?, args)
}

pub fn project_in(workspace: Workspace, args: &mut RunArgs) -> Result<Project> {
    let scope = &args.scope;
    let filters = [
        &scope.file,
        &scope.exclude,
        &scope.examine_re,
        &scope.exclude_re,
        &scope.exclude_operator,
    ];
    let is_filtered = filters.iter().any(|flags| !flags.is_empty());
    if !args.no_config {
        settings::apply(args, &workspace.metadata)?;
    }
    let config = config(args, &workspace, is_filtered)?;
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

fn config(args: &RunArgs, workspace: &Workspace, is_filtered: bool) -> Result<Config> {
    let (scope, cargo) = (args.scope.clone(), &args.cargo);

    let target = workspace.metadata.target_directory.as_std_path();
    Ok(Config {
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
            is_filtered,
            dialect: Dialect::Own,
            excluded_operators: scope.exclude_operator,
            choices: Choices {
                error_values: scope.error_values,
                operators: scope.operator,
                skipped_calls: scope.calls.skip_calls,
                mutates_capacities: scope.calls.skip_calls_defaults == Some(false),
            },
            diff: args.changes.diff(),
            shard: args.shard,
            only: args.only.clone(),
        },
        cargo: cargo_config(cargo, workspace)?,
        limits: args.limits.config(),
        strategy: match args.strategy.unwrap_or_default() {
            flags::Strategy::Schemata => Strategy::Schemata,
            flags::Strategy::Rebuild => Strategy::Rebuild,
        },
        fresh: args.fresh,
        matrix: args.matrix,
        output: args.output.folder_in(target).0,
        cargo_mutants_output: workspace.metadata.workspace_root.clone().into(),
        arguments: Vec::new(),
    })
}

fn cargo_config(args: &CargoArgs, workspace: &Workspace) -> Result<Cargo> {
    let tool = match args.test_tool.unwrap_or_default() {
        flags::TestTool::Cargo => TestTool::Cargo,
        flags::TestTool::Nextest => TestTool::Nextest,
    };
    let words = ToolWords::of(
        tool,
        args.build_flags(),
        &args.build.cargo_arg,
        &args.trailing,
    )?;
    // Packages are selected by name, in the shadow, so a manifest of this workspace adds nothing.
    let is_foreign = |manifest: &&String| {
        let real = dunce::canonicalize(workspace.start.join(manifest));
        !real.is_ok_and(|real| real.starts_with(&workspace.metadata.workspace_root))
    };
    if let Some(manifest) = words.manifests.iter().find(is_foreign) {
        bail!(Failure::Usage(format!(
            "--manifest-path {manifest} is no manifest of the mutated workspace; choose that with -d"
        )));
    }
    Ok(Cargo {
        judges: packages(args.test_workspace == Some(true), &args.test_package),
        extra_judges: words.judges,
        tool,
        nextest: words.nextest,
        flags: words.cargo,
        build_flags: args.build_flags(),
        test_args: words.tests,
    })
}

fn packages(is_workspace: bool, names: &[String]) -> Packages {
    match names {
        _ if is_workspace => Packages::Workspace,
        [] => Packages::Default,
        _ => Packages::Named(names.to_vec()),
    }
}
