//! For one crate: the proofs, and the search for inputs.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use anyhow::Result;
use mutants_engine::with_deep_stack;
use mutants_report::{Settlement, count};
use mutants_settle::search::{Findings, Search, Target};
use mutants_settle::{Analysed, Edit, Interface, Literals, Seeds};

use super::confirm::Candidates;
use super::crates::{Subject, Survivor};
use super::harness::{Harness, Server};
use crate::build::{BuildDir, Context, diagnostics, instrumented};
use crate::terminal;

const BUILD_DIR: &str = "settle";
/// How many edits with no switch are built for each second of the budget.
const REBUILDS: f64 = 1.5;
/// For each second of the search, this much source is worth the time to optimise.
const OPTIMISED_BYTES: f64 = 20_000.0;
const OFF_LIMITS: &str = "its function may reach files, processes, the network or the clock, so it is not called with invented input.";
const SAME_VALUE: &str =
    "the constant keeps its value in this build, though it may not for another target or feature.";
const NO_SWITCH: &str =
    "it needs a build of its own, and the budget was spent on others; name it, or raise --budget.";
const NO_BUDGET: &str = "no rule proves it equivalent, and no input was tried.";
const NO_HARNESS: &str =
    "no rule proves it equivalent, and the crate cannot be built to try inputs.";
const UNCONFIRMED: &str = "an input told it apart, but plain builds did not confirm the test.";

#[derive(Clone, Copy)]
pub struct Effort {
    pub budget: Duration,
    pub seed: u64,
}

pub struct Found<'a> {
    pub interface: Interface,
    /// By position among the report's mutants. One with a test is open until that is confirmed.
    pub outcomes: HashMap<usize, Settlement>,
    pub candidates: Candidates<'a>,
}

fn open(tried: &str) -> Settlement {
    Settlement::Open {
        tried: tried.to_owned(),
    }
}

/// `risky` names the dependencies that must not be called.
pub fn search<'a>(
    context: &Context,
    woven: &HashMap<usize, String>,
    subject: &'a Subject,
    risky: &[String],
    effort: Effort,
) -> Result<Found<'a>> {
    let survivors = &subject.survivors;
    let edits = survivors.iter().map(|Survivor { at, .. }| {
        let site = at.get(&context.sources);
        Edit {
            file: at.file,
            bytes: site.bytes.clone(),
            replacement: &site.replacement,
        }
    });
    let edits: Vec<Edit> = edits.collect();
    let Analysed {
        interface,
        claims,
        is_off_limits,
    } = with_deep_stack(|| Analysed::of(&subject.source(context), risky, &edits))?;
    let files = subject
        .files
        .iter()
        .map(|(file, _)| *file)
        .filter(|&file| context.sources[file].is_product());

    // In a file that is two modules, a name may have two types.
    let claimed = claims
        .iter()
        .zip(&edits)
        .enumerate()
        .filter(|(_, (_, edit))| !subject.shared.contains(&edit.file));
    let claimed =
        claimed.filter_map(|(number, (claim, edit))| Some((number, (edit.file, claim.as_ref()?))));
    let claimed: BTreeMap<_, _> = claimed.collect();
    if claimed.is_empty() && effort.budget.is_zero() {
        let outcomes = survivors
            .iter()
            .map(|survivor| (survivor.index, open(NO_BUDGET)))
            .collect();
        return Ok(Found {
            interface,
            outcomes,
            candidates: Candidates::default(),
        });
    }
    let dir = &mut BuildDir::open(context, BUILD_DIR, Some(&mutants_settle::driver::source()))?;
    let mut harness = Harness::new(&interface, subject);
    // This build also sheds the operations that do not compile, while the text is still short.
    let plain = files
        .clone()
        .map(|file| (file, context.sources[file].text.clone()));
    harness.start_from(dir, plain.collect(), claimed)?;
    let build = instrumented(dir, &mut harness)?;
    let proved = harness.checked_claims(dir, &build);

    let mut rebuilds = 0..(REBUILDS * effort.budget.as_secs_f64()).ceil() as usize;
    let (mut outcomes, mut sought) = (HashMap::new(), Vec::new());
    for (number, survivor) in survivors.iter().enumerate() {
        let outcome = match claims[number].as_ref().filter(|_| proved.contains(&number)) {
            Some(claim) => Settlement::Equivalent {
                reason: claim.reason.clone(),
            },
            None if is_off_limits[number] => open(OFF_LIMITS),
            None if survivor.keeps_value => open(SAME_VALUE),
            None if effort.budget.is_zero() => open(NO_BUDGET),
            None if survivor.slots.is_empty() && rebuilds.next().is_none() => open(NO_SWITCH),
            None => {
                sought.push(survivor);
                open(NO_HARNESS)
            }
        };
        outcomes.insert(survivor.index, outcome);
    }
    let mut candidates = Candidates::default();
    if !sought.is_empty() {
        let bytes: usize = files
            .clone()
            .map(|file| context.sources[file].text.len())
            .sum();
        if bytes as f64 <= OPTIMISED_BYTES * effort.budget.as_secs_f64() {
            harness.optimise(&subject.package(context).name);
        }
        harness.start_from(
            dir,
            files.map(|file| (file, woven[&file].clone())).collect(),
            Default::default(),
        )?;
        let build = instrumented(dir, &mut harness)?;
        if let Some(mut server) = Server::start(dir, &build, subject)? {
            terminal::status(
                "Searching",
                &format!(
                    "for inputs to {} in {}",
                    count(sought.len(), "mutant"),
                    subject.name
                ),
            );
            let findings = look(context, subject, &interface, &sought, effort, &mut server)?;
            outcomes.extend(
                (0..sought.len())
                    .map(|target| (sought[target].index, open(&account(&findings, target)))),
            );
            for (test, targets) in findings.tests {
                let caught: Vec<&Survivor> = targets.iter().map(|&target| sought[target]).collect();
                outcomes.extend(
                    caught
                        .iter()
                        .map(|survivor| (survivor.index, open(UNCONFIRMED))),
                );
                candidates.tests.push((test, caught));
            }
            candidates.samples = findings.samples;
            sought.retain(|survivor| survivor.slots.is_empty());
            let tried = format!(
                "it needs a build of its own, in which {} of varied inputs passed.",
                count(candidates.samples.len(), "test")
            );
            outcomes.extend(sought.iter().map(|survivor| (survivor.index, open(&tried))));
            candidates.unswitched = sought;
        } else {
            let cause = build.errors.first().map_or(
                "libtest does not run its unit tests".to_owned(),
                diagnostics::text,
            );
            terminal::warn(&format!(
                "no input can be tried on {}: {cause}",
                subject.name
            ));
        }
    }
    Ok(Found {
        interface,
        outcomes,
        candidates,
    })
}

fn look(
    context: &Context,
    subject: &Subject,
    interface: &Interface,
    sought: &[&Survivor],
    effort: Effort,
    server: &mut Server,
) -> Result<Findings> {
    let (targets, (literals, seeds)) = with_deep_stack(|| {
        let targets: Vec<Target> = sought
            .iter()
            .map(|survivor| target(context, survivor))
            .collect();
        (targets, gathered(context, subject))
    })?;
    let search = Search {
        interface,
        targets: &targets,
        seeds: &seeds,
        literals: &literals,
        budget: effort.budget,
        seed: effort.seed,
        jobs: context.project.config.limits.jobs,
    };
    search.run(server)
}

fn target(context: &Context, Survivor { at, slots, .. }: &Survivor) -> Target {
    let (text, site) = (&context.sources[at.file].text, at.get(&context.sources));
    let start = text[..site.bytes.start]
        .rfind('\n')
        .map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let edit =
        Literals::of(line.trim_matches(['{', '}', ' ', '\t'])).and(Literals::of(&site.replacement));
    let bodies = context.hosts(*at).into_iter().map(|host| {
        let content = host.get(&context.sources).content.clone();
        Literals::of(&context.sources[host.file].text[content])
    });
    Target {
        slots: slots.clone(),
        literals: [edit, bodies.fold(Literals::default(), Literals::and)],
    }
}

/// The literals of the crate's code, and what its package's tests and doctests hold.
fn gathered(context: &Context, subject: &Subject) -> (Literals, Seeds) {
    let (mut literals, mut seeds) = (Literals::default(), Seeds::default());
    let folder = subject.package(context).manifest_path.with_file_name("");
    for (index, source) in context.sources.iter().enumerate() {
        if subject.files.iter().any(|(file, _)| *file == index) {
            let functions = source
                .survey
                .functions
                .iter()
                .map(|function| function.content.clone());
            for bytes in functions.chain(
                source
                    .survey
                    .constants
                    .iter()
                    .map(|constant| constant.bytes.clone()),
            ) {
                literals = literals.and(Literals::of(&source.text[bytes]));
            }
            seeds.add_doctests(&source.text);
            source
                .survey
                .tests
                .iter()
                .for_each(|test| seeds.add_test(&source.text[test.bytes.clone()]));
        } else if source.owners.is_empty()
            && source.parse_error.is_none()
            && source.path.starts_with(&folder)
        {
            seeds.add_test(&source.text);
        }
    }
    (literals, seeds)
}

/// What was tried for a mutant that got no test.
fn account(findings: &Findings, target: usize) -> String {
    let effort = &findings.efforts[target];
    let inputs = count(findings.inputs as usize, "input");
    if findings.operations == 0 {
        return "no function of the crate can be called with input that is safe to invent."
            .to_owned();
    }
    if effort.crashed {
        return "it crashed the search several times, so it was given up. A test that runs it may well catch it.".to_owned();
    }
    if effort.reached == 0 {
        return format!(
            "none of {inputs} to {} reached it.",
            count(findings.operations, "operation")
        );
    }
    let endless = match effort.ran_away {
        0 => String::new(),
        some => format!(", though under {some} it ran on far longer"),
    };
    format!(
        "of {inputs}, {} reached it and {} made it change a value or a path, but no result differed{endless}.",
        effort.reached, effort.infected
    )
}
