//! `cargo mutate shell`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use mutants_report::{Language, Report, Run, Shard, Verdict, some_of};

use super::args::{ChangeArgs, GateArgs, LimitArgs, OutputArgs, command_line};
use crate::discover::{Changes, repository_prefix};
use crate::exit::Exit;
use crate::languages::shell;
use crate::{ids, terminal};

/// Mutate Bash and POSIX shell scripts, and judge each mutant by a test command
#[derive(clap::Args)]
#[command(after_help = "\
Warning: a mutated script may run commands that the original guarded, such as an `rm` behind an \
`if`. Each run gets a copy of the current folder and a temporary HOME and TMPDIR, but it can reach \
all else that you can. Use --wrap to put it in a sandbox.

Examples:
  cargo mutate shell deploy.sh --test ./test.sh
  cargo mutate shell lib/*.sh --test 'bats test' --since main
  cargo mutate shell deploy.sh --test ./test.sh --wrap 'bwrap --unshare-all \\
    --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp \\
    --bind \"$PWD\" \"$PWD\" --bind ~ ~ --bind \"$TMPDIR\" \"$TMPDIR\"'")]
pub struct Args {
    /// The scripts to mutate, inside the current folder
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The tests, run by `sh -c` in a copy of the current folder; exit status 0 is a pass
    #[arg(long, value_name = "COMMAND", value_parser = command_line, required_unless_present = "list")]
    test: Option<String>,
    /// Put this in front of each run of the tests, as a sandbox
    #[arg(long, value_name = "COMMAND", value_parser = command_line)]
    wrap: Option<String>,
    /// List the mutants, and run nothing
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    limits: LimitArgs,
    /// Test only slice K of N, counted from 0
    #[arg(long, value_name = "K/N", help_heading = "Filters")]
    shard: Option<Shard>,
    #[command(flatten)]
    changes: ChangeArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let started = Instant::now();
    let root = args.output.start()?;
    let mut report = shell::scripts(&root, &args.files)?;
    select(&mut report, &root, &args)?;
    let Some(command) = args.test.filter(|_| !args.list) else {
        return list(&report, args.gate.json);
    };
    if cfg!(windows) {
        let advice = "testing shell scripts needs a Unix system, so use WSL; `--list` works here";
        return Err(crate::exit::Failure::Usage(advice.into()).into());
    }
    // Where `cargo mutate accept` puts its file.
    let (gate, folder) = (args.gate.gate(&args.output.root()?), args.output.folder()?);
    gate.accepted.read()?;
    folder.begin_run(&report.run)?;
    if report
        .mutants
        .iter()
        .any(|mutant| mutant.verdict == Verdict::Pending)
    {
        shell::judge(&root, command, args.wrap, args.limits.config(), &mut report)?;
    }
    report.run.seconds = started.elapsed().as_secs_f64();
    gate.conclude(&mut report, &folder)
}

/// Keeps the mutants that were asked for, and says in the report what was asked.
fn select(report: &mut Report, root: &Path, args: &Args) -> Result<()> {
    let Report {
        mutants,
        files,
        unjudged,
        ..
    } = report;
    let names: Vec<_> = files.keys().cloned().collect();
    let mut scope = some_of(&names, 5);
    if let Some(changes) = Changes::load(args.changes.diff().as_ref(), root)? {
        mutants.retain(|mutant| changes.touches(&mutant.file, mutant.line..=mutant.end_line));
        scope += "; changed lines only";
        unjudged.extend(
            names
                .iter()
                .filter_map(|name| changes.unjudged_binary(name)),
        );
    }
    let commands = [("--test", &args.test), ("--wrap", &args.wrap)].into_iter();
    let commands =
        commands.filter_map(|(flag, command)| Some(format!("{flag}={}", command.as_ref()?)));
    let arguments: Vec<_> = names.into_iter().chain(commands).collect();
    let ids = mutants.iter().map(|mutant| &mutant.id.0);
    let selection = ids::digest(arguments.iter().chain(files.values()).chain(ids));
    if let Some(shard) = args.shard {
        let (total, mut positions) = (mutants.len(), 0..);
        mutants.retain(|_| shard.holds(positions.next().unwrap_or(total), total));
    }
    report.run = Run {
        language: Language::Shell,
        scope,
        arguments,
        repository_prefix: repository_prefix(root),
        selection,
        shard: args.shard,
        ..Run::default()
    };
    Ok(())
}

fn list(report: &Report, json: bool) -> Result<Exit> {
    report.notes.iter().for_each(|note| terminal::warn(note));
    if json {
        terminal::json(&report.mutants)?;
    } else {
        let wanted = (report.mutants.iter()).filter(|mutant| mutant.verdict != Verdict::Skipped);
        terminal::print(&String::from_iter(wanted.map(|it| it.name.clone() + "\n")))?;
    }
    Ok(Exit::Success)
}
