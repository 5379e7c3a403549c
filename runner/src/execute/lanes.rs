//! Starts switched tests for real: on a lane, under limits, with the switches set.

use std::cell::Cell;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use mutants_os::{End, Lane};

use super::policy::{Purpose, Run};
use super::session::{Mode, Session};
use super::switched::{Request, Runner};
use crate::build::Switch;
use crate::cache::Unseen;
use crate::suite::{LIBRARY_PATH, Temporary};

/// Where the loader searches.
#[derive(PartialEq, Eq)]
enum Libraries {
    OfTheSystem,
    AsUnderCargo,
}

impl Runner for (&Session<'_>, &mut Lane) {
    fn start(&mut self, request: &Request) -> Result<Run> {
        let (session, lane) = self;
        let baselines = || {
            request
                .tests
                .iter()
                .map(|&test| &session.suite().baselines[test])
        };
        // Showing the tracer each place where the loader looks takes longer than most tests do.
        if request.attempt.purpose == Purpose::First && baselines().all(|it| it.needs_no_library) {
            let run = start(session, lane, request, Libraries::OfTheSystem)?;
            let is_new_library = |file: &PathBuf| {
                file.to_string_lossy().contains(".so")
                    && !baselines().any(|it| it.trace.files.contains(file))
            };
            let trace = &run.trace;
            if run.passed
                || trace.unseen == Unseen::Nothing && !trace.files.iter().any(is_new_library)
            {
                return Ok(run);
            }
        }
        start(session, lane, request, Libraries::AsUnderCargo)
    }
}

fn start(
    session: &Session,
    lane: &mut Lane,
    request: &Request,
    libraries: Libraries,
) -> Result<Run> {
    let (suite, invocations) = (session.suite(), session.invocations());
    let (tests, first) = (request.tests.iter(), &suite.tests[request.tests[0]]);
    let names = tests.flat_map(|&test| suite.tests[test].libtest_name());
    let mut job = match request.tests {
        [_] => first.job(invocations),
        _ => invocations[first.invocation].named(names),
    };
    if session.mode == Mode::Verbose && first.libtest_name().is_some() {
        job.args.push("--show-output".into());
    }
    let usual = suite.cost(request.tests);
    let limits = session.context.project.config.limits;
    job.limits = match request.is_brief {
        true => limits.brief(usual),
        false => limits.given(usual),
    };
    job.record_access = true;
    job.has_own_temporary = suite.temporary(request.tests) == Temporary::Scratch;
    if libraries == Libraries::OfTheSystem {
        job.env.push((LIBRARY_PATH.into(), None));
    }
    Switch::set(request.switches, lane.board());
    let has_handshake = Cell::new(false);
    let run = session.start(
        lane,
        job,
        Some((first, &invocations[first.invocation])),
        request.attempt,
        |ran| {
            has_handshake.set(ran.has_handshake);
            first.passed(ran)
        },
    )?;
    let is_unheard = run.end == End::Exited(0) && !has_handshake.get();
    ensure!(
        !is_unheard || !first.holds_runtime(invocations),
        "{} found the switches before and not now, so its pass shows nothing; is the machine out of memory or file descriptors?",
        first.name
    );
    Ok(run)
}
