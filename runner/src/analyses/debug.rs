//! One mutant under a debugger.

use anyhow::{Result, bail};

use crate::build::Rebuilder;
use crate::discover::Entry;
use crate::execute::Session;
use crate::exit::{Exit, Failure};
use crate::{suite, terminal};

/// Hands the terminal to the debugger, with the test that kills the mutant or else one that reaches it.
pub fn debug(session: &Session, entry: &Entry, debugger: &str) -> Result<Exit> {
    let context = session.context;
    let refuse = |why: &str| Failure::Usage(format!("there is nothing to debug: {why}"));
    let words = shlex::split(debugger)
        .filter(|words| !words.is_empty())
        .ok_or(refuse("--debugger names no command"))?;
    let names = entry
        .mutant
        .killed_by
        .iter()
        .chain(&entry.mutant.reached_by);
    let tests =
        names.filter_map(|name| session.suite().tests.iter().find(|test| test.name == *name));
    let test = tests
        .min_by_key(|test| test.doctest.is_some())
        .ok_or(refuse("no test runs this mutant"))?;
    let mut rebuilder = Rebuilder::open(context, 0, None)?;
    rebuilder.dir.has_debug_info = true;
    let Ok(build) = rebuilder.build(&context.sources[entry.at.file], &entry.mutant, &[])? else {
        bail!(refuse("the edit does not build"));
    };
    let target = &session.invocations()[test.invocation];
    let rebuilt = suite::list(
        &mut rebuilder.dir,
        &build.invocations,
        suite::Merging::Never,
    )?
    .tests;
    let is_same = |other: &&suite::Test| {
        other.bare_name == test.bare_name
            && build.invocations[other.invocation].is_same_target(target)
    };
    let mut job = rebuilt
        .iter()
        .find(is_same)
        .ok_or(refuse("the edit removes its test"))?
        .job(&build.invocations);
    let separators = [("gdb", "--args"), ("lldb", "--")].into_iter();
    let separator = separators.filter(|(name, _)| words[0].ends_with(name));
    let lead = (words[1..].iter().map(Into::into)).chain(separator.map(|(_, flag)| flag.into()));
    job.args = lead.chain([job.program.into()]).chain(job.args).collect();
    job.program = words[0].clone().into();
    terminal::status(
        "Debugging",
        &format!("{} with the edit at {}", test.name, entry.mutant.location()),
    );
    tracing::debug!(program = ?words[0], "starting");
    job.command()
        .status()
        .map_err(|error| Failure::Usage(format!("cannot run {}: {error}", words[0])))?;
    Ok(Exit::Success)
}
