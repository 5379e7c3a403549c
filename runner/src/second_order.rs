//! `--order 2`: pairs of mutants that mask each other.

use std::num::NonZeroUsize;

use anyhow::Result;
use mutants_analysis::pairs::{self, Sample};
use mutants_os::Lane;
use mutants_report::{Pair, SecondOrder, Verdict, Via, count};

use crate::discover::{Catalog, Entry};
use crate::judge::{Court, Ruling, Trial, unless_interrupted};
use crate::lanes;
use crate::session::Session;
use crate::terminal::{self, Progress};
use crate::timings::Stopwatch;
use crate::weaving::{Fate, Switch};

const DEFAULT_BUDGET: usize = 1000;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Second order")]
pub struct OrderArgs {
    /// With 2, also switch on detected mutants in pairs, and report those that survive together
    #[arg(long, value_name = "N", conflicts_with = "iterate")]
    order: Option<Order>,
    /// How many pairs to try at most [default: 1000]
    #[arg(long, value_name = "N", requires = "order")]
    budget: Option<NonZeroUsize>,
    /// The same seed picks the same pairs [default: 0]
    #[arg(long, value_name = "N", requires = "order")]
    seed: Option<u64>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
enum Order {
    #[value(name = "1")]
    First,
    #[value(name = "2")]
    Second,
}

impl OrderArgs {
    pub fn is_second(&self) -> bool {
        self.order == Some(Order::Second)
    }
}

/// Judges a sample of the pairs of detected mutants. An interrupt leaves the rest of it pending.
pub fn judge(
    session: &mut Session,
    catalog: &Catalog,
    stopwatch: &mut Stopwatch,
) -> Result<SecondOrder> {
    let Sample {
        pairs,
        eligible,
        inseparable,
    } = draw(session, catalog);
    terminal::status("Testing", &count(pairs.len(), "pair"));
    let Session {
        lanes,
        weaver,
        woven,
        suite,
        inputs,
    } = session;
    let invocations = &woven.build.invocations;
    let court = Court::new(weaver.workshop.context, suite, invocations, inputs);
    let entries = |pair: &[usize; 2]| pair.map(|index| &catalog.entries[index]);
    let switches = |entry: &Entry| match weaver.fate(woven, entry.at) {
        Fate::Switched(switches) => switches,
        _ => unreachable!("only switched mutants are paired"),
    };
    let cases: Vec<_> = (pairs.iter().map(entries))
        .map(|pair| (pair, pair.map(switches).concat()))
        .collect();
    let progress = Progress::start(cases.len());
    let verdicts = lanes::for_each(lanes, &cases, |lane, (pair, switches)| {
        let verdict = unless_interrupted(hear(&court, lane, *pair, switches))?;
        Ok(verdict.inspect(|&verdict| progress.advance(verdict)))
    })?;
    if court.experience().has_blind_spots {
        weaver.workshop.distrust();
    }
    stopwatch.lap("pairs of mutants");
    let judged = cases.iter().zip(verdicts).map(|((pair, _), verdict)| Pair {
        mutants: pair.map(|entry| entry.mutant.id.clone()),
        verdict: verdict.flatten().unwrap_or(Verdict::Pending),
    });
    Ok(SecondOrder {
        eligible,
        inseparable,
        pairs: judged.collect(),
    })
}

/// A switch that is on runs a copy with no switches in it, so neither may enclose the other.
fn draw(session: &Session, catalog: &Catalog) -> Sample {
    let args = &session.weaver.workshop.context.project.args.order;
    let enclosed = |entry: &Entry| {
        let is_switched = entry.mutant.via == Some(Via::Switch);
        is_switched.then(|| session.weaver.enclosed(entry.at))?
    };
    let enclosed: Vec<_> = catalog.entries.iter().map(enclosed).collect();
    let can_combine = |[a, b]: [usize; 2]| match (&enclosed[a], &enclosed[b]) {
        (Some(a), Some(b)) => pairs::are_separate(a, b),
        _ => false,
    };
    let mutants: Vec<_> = catalog.entries.iter().map(|entry| &entry.mutant).collect();
    let budget = args.budget.map_or(DEFAULT_BUDGET, NonZeroUsize::get);
    pairs::sample(&mutants, can_combine, budget, args.seed.unwrap_or(0))
}

fn hear(court: &Court, lane: &mut Lane, pair: [&Entry; 2], switches: &[Switch]) -> Result<Verdict> {
    let mut tests = court.reaching(pair[0].at, switches);
    court.rank(&mut tests, switches, pair[0].mutant.killed_by.first());
    let findings = Trial::new(court, lane, switches).hold(tests, false)?;
    let named = |(test, outcome)| (court.name(test), outcome);
    let outcomes: Vec<_> = findings.outcomes.into_iter().map(named).collect();
    Ok(Ruling::of(Via::Switch, Vec::new(), &outcomes).verdict)
}
