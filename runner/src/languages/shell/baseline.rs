//! Shows that the tests can judge mutants: they pass, pass again, run the copy, and do not collide.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use mutants_os::{End, Finished, Job, Limits};
use mutants_report::{Report, Test, Verdict};

use super::script_runner::{ScriptRunner, Suite};
use crate::execute::Traits;
use crate::exit::Failure;
use crate::limits::{Cost, LimitConfig};
use crate::{parallel, terminal};

/// A whole suite varies less than one small test, and a hang costs more, so it gets less spare CPU time.
const CPU_DISCOUNT: u32 = 10;

/// The runners to judge mutants on, the limits for each run, and what the tests are like.
pub fn establish<'a>(
    suite: &'a Suite,
    report: &mut Report,
    args: &LimitConfig,
) -> Result<(Vec<ScriptRunner<'a>>, Limits, Traits)> {
    let pending = report
        .mutants
        .iter()
        .filter(|mutant| mutant.verdict == Verdict::Pending);
    let pending: Vec<_> = pending.map(|mutant| mutant.file.as_str()).collect();
    let runners = (0..args.jobs.min(pending.len())).map(|number| ScriptRunner::new(suite, number));
    let mut runners = runners.collect::<Result<Vec<_>>>()?;
    let runner = &mut runners[0];
    for (file, text) in &report.files {
        check_script(suite, runner, file, text)?;
    }

    terminal::status("Baseline", &suite.command);
    // A limit that the unmutated scripts exceed would make every mutant a timeout.
    let asked = Limits {
        wall: args.timeout,
        memory: args.memory_limit,
        ..Limits::default()
    };
    let first = passing(runner.test(None, &job(asked, true))?, "")?;
    let usual = Cost {
        cpu: first.cpu / CPU_DISCOUNT,
        ..Cost::from(&first)
    };
    let limits = args.given(usual);
    passing(
        runner.test(None, &job(limits, false))?,
        ", though it passed the first time",
    )?;
    for file in BTreeSet::from_iter(pending) {
        let original = suite.tree.root.join(file);
        let reads_original = first.access.iter().any(|it| it.read.contains(&original));
        match try_canary(runner, file, limits)? {
            Canary::Ran | Canary::Failed if !reads_original => {}
            Canary::Ran => report.notes.push(format!(
                "Some tests use {} and not its copy, so they can catch no mutant.",
                original.display()
            )),
            Canary::Failed | Canary::Unnoticed => bail!(Failure::Usage(format!(
                "the test command never runs the copy of {file}, so it cannot judge its mutants; have it name the script by a relative path such as ./{file}, not by an absolute one or through PATH, or leave the script out"
            ))),
        }
    }
    if runners.len() > 1 && !first.isolated && !pass_together(&mut runners, limits)? {
        runners.truncate(1);
        passing(
            runners[0].test(None, &job(limits, false))?,
            ", though it passed before",
        )?;
        report.notes.push(
            "The tests fail when several runs overlap, so the mutants ran one at a time.".into(),
        );
    }
    report.tests.push(Test {
        name: suite.command.as_str().into(),
        seconds: first.wall.as_secs_f64(),
        ..Test::default()
    });
    let traits = Traits {
        is_cheap: usual.is_cheap(),
        has_effects: first.access.is_some_and(|access| access.network),
        is_unsteady: false,
    };
    Ok((runners, limits, traits))
}

fn check_script(suite: &Suite, runner: &mut ScriptRunner, file: &str, text: &str) -> Result<()> {
    if !suite.tree.has_file(Path::new(file)) {
        bail!(Failure::Usage(format!(
            "{file} is in Cargo's target folder, which is not copied; move it"
        )));
    }
    let checked = runner.check_syntax(text)?;
    if !succeeded(&checked) {
        bail!(Failure::Usage(format!(
            "`bash -n` rejects {file} as it is:\n{}",
            checked.output
        )));
    }
    Ok(())
}

fn job(limits: Limits, record_access: bool) -> Job {
    Job {
        limits,
        record_access,
        ..Job::default()
    }
}

fn succeeded(run: &Finished) -> bool {
    run.end == End::Exited(0)
}

fn passing(run: Finished, remark: &str) -> Result<Finished, Failure> {
    let how = match run.end {
        End::Exited(0) => return Ok(run),
        End::Interrupted => return Err(Failure::Interrupted),
        End::Exited(status) => format!("exited with {status}"),
        End::Signalled(signal) => format!("was ended by signal {signal}"),
        End::Exceeded(limit) => format!("was stopped ({limit})"),
    };
    Err(Failure::Baseline(format!(
        "with no mutant, the test command {how}{remark}; it must pass every time, in a copy of the folder and with an empty HOME\n{}",
        run.output
    )))
}

/// What came of a script that only leaves a mark and fails.
enum Canary {
    Ran,
    /// The tests failed and there is no mark: a sandbox hid it, or they only read the script.
    Failed,
    Unnoticed,
}

fn try_canary(runner: &mut ScriptRunner, file: &str, limits: Limits) -> Result<Canary> {
    let mark = runner.home().join("mutate-ran");
    let quoted = shlex::try_quote(&mark.to_string_lossy())?.into_owned();
    let canary = format!("#!/bin/sh\n: > {quoted}\nexit 1\n");
    let run = runner.test(Some((file, &canary)), &job(limits, true))?;
    // The guard has removed the mark again, if it saw it made.
    let marked = mark.exists() || run.access.iter().any(|it| it.written.contains(&mark));
    Ok(match (marked, succeeded(&run)) {
        (true, _) => Canary::Ran,
        (false, false) => Canary::Failed,
        (false, true) => Canary::Unnoticed,
    })
}

/// With no guard, tests that share a port or a fixed path would fail in parallel, and each such failure would count as a catch.
fn pass_together(runners: &mut [ScriptRunner], limits: Limits) -> Result<bool> {
    let turns = vec![job(limits, false); runners.len()];
    let runs = parallel::map(runners, &turns, |runner, job| runner.test(None, job))?;
    Ok(runs.iter().all(succeeded))
}
