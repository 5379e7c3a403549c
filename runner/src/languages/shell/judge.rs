//! Gives each pending mutant its verdict.

use std::path::Path;

use anyhow::Result;
use mutants_os::{End, Job, Limits};
use mutants_report::{Mutant, Report, Verdict, Via};

use super::baseline;
use super::script_runner::{Scratch, ScriptRunner, Suite};
use super::tree::Tree;
use crate::cache::{Steadiness, Trace};
use crate::execute::{Attempt, Decision, KillPolicy, Purpose, Run, until_settled};

use crate::limits::LimitConfig;
use crate::terminal::Progress;

/// How much of the end of a failing run's output is kept, in bytes.
const OUTPUT_KEPT: usize = 4_000;

/// `command` runs the tests in a copy of `root`, behind `wrap` if that is given.
pub fn judge(
    root: &Path,
    command: String,
    wrap: Option<String>,
    limits: LimitConfig,
    report: &mut Report,
) -> Result<()> {
    let (tree, scratch) = (Tree::read(root)?, Scratch::new()?);
    let suite = Suite {
        command,
        wrap,
        scripts: report.files.clone(),
        tree,
        scratch,
    };
    let (mut runners, limits, traits) = baseline::establish(&suite, report, &limits)?;
    let policy = KillPolicy::new(traits, Steadiness::Steady);
    let pending = (report.mutants.iter_mut()).filter(|mutant| mutant.verdict == Verdict::Pending);
    let pending: Vec<_> = pending.collect();
    let (progress, mut results) = (Progress::start(pending.len()), Vec::new());
    let one = |runner: &mut ScriptRunner, mutant: &&mut Mutant| {
        decide(&suite, &policy, runner, mutant, limits)
    };
    let stands = |decision: &Decision| decision.rests_on.iter().all(|(_, it)| policy.upholds(it));
    until_settled(
        &mut runners,
        |_, _| Some(()),
        &pending,
        &mut results,
        &progress,
        one,
        stands,
    )?;
    for (mutant, decision) in pending.into_iter().zip(results) {
        decision.unwrap_or_default().enter_in(mutant);
    }
    report.tests[0].flaky = policy.steadiness() == Steadiness::Flaky;
    Ok(())
}

fn decide(
    suite: &Suite,
    policy: &KillPolicy,
    runner: &mut ScriptRunner,

    mutant: &Mutant,
    limits: Limits,
) -> Result<Decision> {
    let text = mutant.apply(&suite.scripts[&mutant.file]);
    let checked = runner.check_syntax(&text)?;
    if let End::Exited(1..) = checked.end {
        return Ok(Decision {
            note: None,
            ..Decision::unviable(checked.output)
        });
    }
    let (outcome, run) = policy.judge(|Attempt { purpose, is_alone }| {
        let changed = (purpose != Purpose::Control).then_some((&*mutant.file, &*text));
        let how = Job {
            limits,
            alone: is_alone,
            ..Job::default()
        };
        let finished = runner.test(changed, &how)?;
        Ok(Run::new(
            finished.end == End::Exited(0),
            finished,
            Trace::default(),
        ))
    })?;
    let mut decision = Decision::of(
        Via::Rebuild,
        Vec::new(),
        &[(suite.command.as_str().into(), outcome.clone())],
    );
    if let Some(kill) = outcome.kill() {
        let tail = (run.output).ceil_char_boundary(run.output.len().saturating_sub(OUTPUT_KEPT));
        decision.output = Some(run.output[tail..].to_owned()).filter(|output| !output.is_empty());
        decision.note = kill.limit.map(|limit| limit.to_string());
    }
    decision.rests_on = vec![(0, outcome)];
    Ok(decision)
}
