//! From the survivors of a report to what the probes find of each.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use mutants_engine::infection::{Question, Subject};
use mutants_os::Lane;
use mutants_report::{Mutant, Reason, Report, TestName, Verdict, Why, count};
use mutants_runtime::probe::{CAPACITY, Role};

use super::findings::{Findings, Infection, Sighting, Spread};
use super::probe_runner::ProbeRunner;
use super::{advice, probes::Probes};
use crate::build::{BuildDir, Context, Unsupported};
use crate::discover::{FunctionAt, MutantAt};
use crate::{parallel, terminal};

const BUILD_DIR: &str = "probed";

/// A mutant that some test may reach without killing it.
struct Study {
    /// Among the report's mutants.
    index: usize,
    file: usize,
    function: Option<FunctionAt>,
    subject: Subject,
    /// Its site is the whole function, so to infect is to change the result.
    replaces_body: bool,
    can_try: bool,
    findings: Findings,
}

/// Gives a reason to the survivors at these positions. The report must be of the present sources.
pub fn explain(context: &Context, report: &mut Report, survivors: &[usize]) -> Result<()> {
    for (index, findings) in investigate(context, report, survivors, true)? {
        let mutant = &mut report.mutants[index];
        mutant.infected_by = findings.infected_by(mutant);
        mutant.why = Some(if was_run(mutant) {
            advice::why(mutant, &findings)
        } else {
            Why {
                reason: Reason::NotInfected,
                advice: advice::SAME_CONSTANT.to_owned(),
                samples: Vec::new(),
            }
        });
    }
    Ok(())
}

/// Fills in `infected_by` for a run in which every reaching test was tried.
/// A failure leaves it null, and must not cost the run's verdicts.
pub fn fill_infections(context: &Context, report: &mut Report) {
    let judged = (0..report.mutants.len()).filter(|&index| {
        let verdict = report.mutants[index].verdict;
        !mutants_os::interrupted() && (verdict.is_detected() || verdict.is_undetected())
    });
    match investigate(context, report, &judged.collect::<Vec<_>>(), false) {
        Ok(all) => {
            for (index, findings) in all {
                report.mutants[index].infected_by = findings.infected_by(&report.mutants[index]);
            }
        }
        Err(error) => terminal::warn(&format!("`infected_by` is left null: {error:#}")),
    }
}

/// A constant that keeps its value is missed without a run.
fn was_run(mutant: &Mutant) -> bool {
    mutant.verdict != Verdict::Missed || mutant.via.is_some()
}

/// The findings for each of `chosen`. With `follows`, an infection is followed to the result.
fn investigate(
    context: &Context,
    report: &Report,
    chosen: &[usize],
    follows: bool,
) -> Result<Vec<(usize, Findings)>> {
    let sites = sites(context);
    let (mut settled, mut studies) = (Vec::new(), Vec::new());
    for &index in chosen {
        let mutant = &report.mutants[index];
        let unknown = |test: &TestName| (test.clone(), Sighting::default());
        let findings = Findings {
            sightings: passing_tests(mutant).map(unknown).collect(),
            ..Findings::default()
        };
        let site = sites.get(&(&*mutant.file, mutant.bytes.clone(), &*mutant.replacement));
        match site.filter(|_| !findings.sightings.is_empty() && studies.len() < CAPACITY) {
            Some(at) => {
                let replaces_body = at.get(&context.sources).replaces_body();
                let subject = Subject {
                    mutant: at.index,
                    number: studies.len() as u32,
                    is_tried: follows || replaces_body,
                };
                studies.push(Study {
                    index,
                    file: at.file,
                    function: at.function(&context.sources),
                    subject,
                    replaces_body,
                    can_try: false,
                    findings,
                });
            }
            None => settled.push((index, findings)),
        }
    }
    if !studies.is_empty() {
        terminal::status("Probing", &count(studies.len(), "mutant"));
        observe(context, report, &mut studies)?;
    }
    settled.extend(
        studies
            .into_iter()
            .map(|study| (study.index, study.findings)),
    );
    Ok(settled)
}

/// By file, bytes and replacement.
fn sites(context: &Context) -> HashMap<(&str, std::ops::Range<usize>, &str), MutantAt> {
    let files = context.sources.iter().enumerate();
    let all = files.flat_map(|(file, source)| {
        (source.survey.mutants.iter().enumerate()).map(move |(index, site)| {
            (
                (&*source.name, site.bytes.clone(), &*site.replacement),
                MutantAt { file, index },
            )
        })
    });
    all.collect()
}

/// The tests that may reach the mutant, and pass with it.
fn passing_tests(mutant: &Mutant) -> impl Iterator<Item = &TestName> {
    let killers: HashSet<_> = mutant.killed_by.iter().collect();
    mutant
        .reached_by
        .iter()
        .filter(move |test| !killers.contains(test))
}

/// Whatever cannot be built or run stays unknown.
fn observe(context: &Context, report: &Report, studies: &mut [Study]) -> Result<()> {
    let source = [mutants_runtime::SOURCE, mutants_runtime::PROBE_SOURCE].concat();
    let mut dir = match BuildDir::open(context, BUILD_DIR, Some(&source)) {
        Err(error) if error.is::<Unsupported>() => {
            terminal::warn(&format!("{error}; nothing can be probed"));
            return Ok(());
        }
        other => other?,
    };
    let subjects: Vec<_> = studies
        .iter()
        .map(|study| (study.file, study.subject))
        .collect();
    let mut plans = Probes::plan(context, &subjects)?;
    let Some(build) = plans.build(&mut dir)? else {
        return Ok(());
    };
    let mut probes: BTreeMap<TestName, Vec<u32>> = BTreeMap::new();
    for study in studies.iter_mut() {
        let plan = plans.0.get(&study.file);
        study.findings.question = plan.and_then(|plan| plan.question(study.subject)).cloned();
        study.can_try = plan.is_some_and(|plan| plan.can_try(study.subject));
        if matches!(study.findings.question, Some(Question::Constant { .. })) {
            continue;
        }
        let number = study
            .findings
            .question
            .as_ref()
            .map(|_| study.subject.number);
        for test in study.findings.sightings.keys() {
            probes.entry(test.clone()).or_default().extend(number);
        }
    }
    let runner = ProbeRunner::new(&mut dir, build.invocations, report, |test| {
        probes.contains_key(test)
    })?;
    let mut lanes = dir.lanes(
        context.project.config.limits.jobs,
        studies.len() * Role::COUNT,
    )?;
    let probes: Vec<_> = probes
        .into_iter()
        .filter(|(_, numbers)| !numbers.is_empty())
        .collect();
    let seen = parallel::map(&mut lanes, &probes, |lane, (test, numbers)| {
        runner.probe(lane, test, numbers)
    })?;
    for ((test, _), sightings) in probes.iter().zip(seen) {
        for (number, sighting) in sightings {
            studies[number as usize]
                .findings
                .sightings
                .insert(test.clone(), sighting);
        }
    }
    let spreads = parallel::map(&mut lanes, studies, |lane, study| {
        study.follow(&runner, lane)
    })?;
    for (study, spreads) in studies.iter_mut().zip(spreads) {
        study.enter(spreads);
    }
    Ok(())
}

impl Study {
    /// What becomes of the result under the tests that may infect, up to the first that changes it.
    fn follow(&self, runner: &ProbeRunner, lane: &mut Lane) -> Result<Vec<(TestName, Spread)>> {
        let mut spreads = Vec::new();
        let Some(function) = self.function.filter(|_| self.can_try) else {
            return Ok(spreads);
        };
        for (test, sighting) in &self.findings.sightings {
            if sighting.infection < Infection::Unknown {
                continue;
            }
            spreads.push((
                test.clone(),
                runner.compare(lane, test, (function, self.subject.number))?,
            ));
            if !self.replaces_body && matches!(spreads.last(), Some((_, Spread::Changed(_)))) {
                break;
            }
        }
        Ok(spreads)
    }

    fn enter(&mut self, spreads: Vec<(TestName, Spread)>) {
        for (test, spread) in &spreads {
            let sighting = self.findings.sightings.entry(test.clone()).or_default();
            sighting.infection = match spread {
                Spread::Changed(_) => Infection::Differed,
                Spread::Contained if self.replaces_body => Infection::Same,
                _ => sighting.infection,
            };
        }
        let spreads = spreads.into_iter().map(|(_, spread)| spread);
        self.findings.spread = spreads.max().unwrap_or_default();
    }
}
