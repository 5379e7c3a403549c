//! Gives each pending mutant its verdict.

use std::collections::BTreeMap;

use anyhow::Result;
use mutants_os::{End, Limits};
use mutants_report::{Mutant, Report, Verdict, Via};

use super::bench::{Bench, Suite};
use crate::lanes;
use crate::terminal::Progress;

/// How much of the end of a failing run's output is kept, in bytes.
const OUTPUT_KEPT: usize = 4_000;

pub fn mutants(
    suite: &Suite,
    benches: &mut [Bench],
    limits: Limits,
    report: &mut Report,
) -> Result<()> {
    let pending = report
        .mutants
        .iter_mut()
        .filter(|mutant| mutant.verdict == Verdict::Pending);
    let pending: Vec<_> = pending.collect();
    let progress = Progress::start(pending.len());
    let judged = lanes::for_each(benches, &pending, |bench, mutant| {
        let judged = judge(suite, bench, &report.files, Mutant::clone(mutant), limits)?;
        progress.advance(judged.verdict);
        Ok(judged)
    })?;
    for (mutant, judged) in pending.into_iter().zip(judged) {
        if let Some(judged) = judged {
            *mutant = judged;
        }
    }
    Ok(())
}

fn judge(
    suite: &Suite,
    bench: &mut Bench,
    scripts: &BTreeMap<String, String>,
    mut mutant: Mutant,
    limits: Limits,
) -> Result<Mutant> {
    let text = mutant.apply(&scripts[&mutant.file]);
    let checked = bench.check_syntax(&text)?;
    if let End::Exited(1..) = checked.end {
        (mutant.verdict, mutant.output) = (Verdict::Unviable, Some(checked.output));
        return Ok(mutant);
    }
    let run = bench.test(scripts, Some((&mutant.file, &text)), limits)?;
    mutant.verdict = match run.end {
        End::Interrupted => return Ok(mutant),
        End::Exited(0) => Verdict::Missed,
        End::Exited(_) | End::Signalled(_) => Verdict::Caught,
        End::Exceeded(limit) => {
            mutant.note = Some(limit.to_string());
            Verdict::Timeout
        }
    };
    mutant.via = Some(Via::Rebuild);
    if mutant.verdict.is_detected() {
        let tail = run
            .output
            .ceil_char_boundary(run.output.len().saturating_sub(OUTPUT_KEPT));
        mutant.output = Some(run.output[tail..].to_owned()).filter(|output| !output.is_empty());
        mutant.killed_by = vec![suite.command.as_str().into()];
    }
    Ok(mutant)
}
