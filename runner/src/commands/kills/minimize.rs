//! `cargo mutate minimize`.

use std::collections::BTreeMap;

use anyhow::Result;
use mutants_analysis::cover::cheapest;
use mutants_coverage::logic::Form;
use mutants_report::{Analysis, Row, Table, Test, TestName, count, some_of};
use serde::Serialize;

use super::demands::Demands;
use super::last_run::LastRun;
use super::rerun::Rerun;
use crate::exit::Exit;
use crate::project::Project;

const CAUTION: &str =
    "Nothing was deleted. A dropped test may still guard against faults that no mutant models.";
const MICROSECONDS: f64 = 1e6;
const UNLISTED_NAMED: usize = 5;

/// Find the cheapest set of tests that kills or covers all that the whole suite does
#[derive(clap::Args)]
#[command(after_help = "\
It works with the preset and scope of the last run, and records what that lacks. It deletes nothing.

Examples:
  cargo mutate minimize
  cargo mutate minimize --keep mcdc --cost count")]
pub struct Args {
    /// What the smaller suite must keep
    #[arg(long, value_name = "WHAT", default_value = "kills")]
    keep: Goal,
    /// What to make small
    #[arg(long, value_name = "WHAT", default_value = "time")]
    cost: Cost,
    /// With `--keep mcdc`: what shows that a condition is independent
    #[arg(long, default_value_t)]
    form: Form,
    /// The same seed makes the same search
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    last: LastRun,
}

#[derive(clap::ValueEnum, Serialize, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
enum Goal {
    /// A killer for each detected mutant
    Kills,
    /// Each entry, exit, statement, branch and condition value that is covered
    Coverage,
    /// That, and each condition that is shown to be independent
    Mcdc,
}

#[derive(clap::ValueEnum, Serialize, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
enum Cost {
    /// The time that the tests take
    Time,
    /// Their number
    Count,
}

#[derive(Serialize)]
struct Answer {
    goal: Goal,
    cost: Cost,
    keep: Vec<TestName>,
    drop: Vec<TestName>,
    whole: Size,
    greedy: Size,
    smallest: Size,
    lower_bound: f64,
    commands: Vec<String>,
    nextest_filter: Option<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Size {
    tests: usize,
    /// In seconds or in tests.
    cost: f64,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (demands, report) = match args.keep {
        Goal::Kills => Demands::of_kills(&args.last)?,
        Goal::Coverage => Demands::of_coverage(&args.last, None)?,
        Goal::Mcdc => Demands::of_coverage(&args.last, Some(args.form))?,
    };
    let project = Project::load(&args.last.arguments(Some(&report))?)?;
    let answer = search(args, &demands, &project)?;
    let analysis = answer.analysis(&demands);
    args.last.keep(report, &analysis)?;
    args.last.show(&analysis, &answer)
}

fn search(args: &Args, demands: &Demands, project: &Project) -> Result<Answer> {
    let unit = match args.cost {
        Cost::Time => MICROSECONDS,
        Cost::Count => 1.0,
    };
    let price = |test: &Test| match args.cost {
        Cost::Time => ((test.seconds * unit) as u64).max(1),
        Cost::Count => 1,
    };
    let costs: BTreeMap<TestName, u64> = (demands.tests.iter())
        .map(|test| (test.name.clone(), price(test)))
        .collect();
    let cover = cheapest(&costs, &demands.obligations, args.seed);
    let size = |tests: usize, cost: u64| Size {
        tests,
        cost: cost as f64 / unit,
    };
    let rerun = Rerun::new(project, &demands.tests, &cover.keep);
    let is_dropped = |test: &&TestName| cover.keep.binary_search(test).is_err();
    let needs_rustdoc = !demands.unlisted.is_empty();
    let note = needs_rustdoc.then(|| {
        let killers = some_of(&demands.unlisted, UNLISTED_NAMED);
        format!("All doctests stay, since some mutants are detected only by {killers}.")
    });
    Ok(Answer {
        goal: args.keep,
        cost: args.cost,
        drop: costs.keys().filter(is_dropped).cloned().collect(),
        whole: size(costs.len(), costs.values().sum()),
        greedy: size(cover.greedy_tests, cover.greedy_cost),
        smallest: size(cover.keep.len(), cover.cost),
        lower_bound: cover.lower_bound as f64 / unit,
        commands: rerun.commands(needs_rustdoc)?,
        nextest_filter: rerun.nextest_filter(),
        notes: note.into_iter().chain([CAUTION.to_owned()]).collect(),
        keep: cover.keep,
    })
}

impl Answer {
    fn analysis(&self, demands: &Demands) -> Analysis {
        let (whole, smallest) = (&self.whole, &self.smallest);
        let mut summary = vec![format!(
            "It takes {} of {} to keep {}.",
            smallest.tests,
            count(whole.tests, "test"),
            demands.kept
        )];
        if whole.tests > 0 {
            summary.push(format!(
                "That saves {:.0}% of the {}. {}",
                (100.0 * (whole.cost - smallest.cost) / whole.cost).floor(),
                match self.cost {
                    Cost::Time => "time",
                    Cost::Count => "tests",
                },
                if smallest.cost <= self.lower_bound {
                    "No set is cheaper."
                } else {
                    "A cheaper set may exist, but none below the lower bound."
                }
            ));
        }
        summary.extend(self.notes.iter().cloned());
        let name = |test: &TestName| Row::new([test.to_string()]);
        let commands = self.commands.iter().map(|line| Row::new([line]));
        Analysis {
            kind: "minimize".to_owned(),
            title: "Smallest suite".to_owned(),
            summary,
            tables: vec![
                self.sizes(),
                Table::new("Keep", &[], self.keep.iter().map(name)),
                Table::new("Run them with", &[], commands),
            ],
        }
    }

    fn sizes(&self) -> Table {
        let row = |name: &str, tests: Option<usize>, cost: f64| match self.cost {
            Cost::Count => Row::new([name.to_owned(), cost.to_string()]),
            Cost::Time => {
                let tests = tests.map(|tests| tests.to_string()).unwrap_or_default();
                Row::new([name.to_owned(), tests, format!("{cost:.3}")])
            }
        };
        let suites = [
            ("whole", &self.whole),
            ("greedy", &self.greedy),
            ("smallest found", &self.smallest),
        ];
        let rows = suites.map(|(name, size)| row(name, Some(size.tests), size.cost));
        let bound = row("lower bound", None, self.lower_bound);
        let columns = &["suite", "tests", "seconds"][..bound.cells.len()];
        Table::new("", columns, rows.into_iter().chain([bound]))
    }
}
