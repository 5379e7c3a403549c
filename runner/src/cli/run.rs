//! `cargo mutate`.

use anyhow::Result;
use mutants_report::Report;

use super::flags::{Order, RunArgs};
use super::resolve;
use crate::analyses::{self, pairs, why};
use crate::exit::Exit;
use crate::report::{self, Folder};
use crate::timings::Stopwatch;
use crate::{pipeline, terminal};

const ROWS_SHOWN: usize = 20;

pub fn run(mut args: RunArgs) -> Result<Exit> {
    let mut stopwatch = Stopwatch::start();
    let (context, mut catalog) = pipeline::prepare(resolve::project(&mut args)?)?;
    let folder = Folder(context.project.config.output.clone());
    let gate = args.gate.gate(&context.project.root);
    // A bad file is found before the run rather than after it.
    gate.accepted.read()?;

    let last = args.iterate.then(|| folder.last()).transpose()?.flatten();
    folder.begin_run(&catalog.run)?;
    last.iter().for_each(|last| catalog.keep_detections(last));

    let session = pipeline::run(&context, &mut catalog, &mut stopwatch)?;
    let second_order = (session.as_ref())
        .filter(|_| args.order.order == Some(Order::Second) && !mutants_os::interrupted())
        .map(|session| pairs::judge(session, &catalog, args.order.budget, args.order.seed))
        .transpose()?
        .inspect(|_| stopwatch.lap("pairs of mutants"));
    let slowest = args
        .timings
        .then(|| report::slowest_items(&catalog, &context.sources));
    let mut report = Report {
        second_order,
        ..pipeline::report(&context, catalog, session, &stopwatch)
    };
    if let Some(last) = last.filter(|_| report.tests.is_empty()) {
        report.tests = last.tests;
    }
    if args.matrix {
        why::fill_infections(&context, &mut report);
        stopwatch.lap("probe infections");
    }
    analyses::add_derived(&mut report);
    let timings = slowest.map(|items| stopwatch.analysis(&report, items));
    report.analyses.extend(timings);

    let exit = gate.conclude(&mut report, &folder)?;
    for analysis in report.analyses.iter().filter(|_| !gate.json) {
        terminal::print("\n")?;
        report::analysis(&analysis.abridged(ROWS_SHOWN))?;
    }
    Ok(exit)
}
