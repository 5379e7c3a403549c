//! The search for the cheapest suite, and its answer.

use std::collections::BTreeMap;

use anyhow::Result;
use mutants_analysis::cover::cheapest;

use mutants_report::{Analysis, Row, Table, Test, TestName, count, some_of};
use serde::Serialize;

use super::demands::{Demands, Goal};
use super::rerun::Rerun;
use crate::discover::Project;

const CAUTION: &str =
    "Nothing was deleted. A dropped test may still guard against faults that no mutant models.";
const MICROSECONDS: f64 = 1e6;
const UNLISTED_NAMED: usize = 5;

#[derive(Serialize, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
pub enum Cost {
    Time,
    Count,
}

#[derive(Serialize)]
pub struct Answer {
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

pub fn search(demands: &Demands, cost: Cost, seed: u64, project: &Project) -> Result<Answer> {
    let unit = match cost {
        Cost::Time => MICROSECONDS,
        Cost::Count => 1.0,
    };
    let price = |test: &Test| match cost {
        Cost::Time => ((test.seconds * unit) as u64).max(1),
        Cost::Count => 1,
    };
    let costs: BTreeMap<TestName, u64> = (demands.tests.iter())
        .map(|test| (test.name.clone(), price(test)))
        .collect();
    let cover = cheapest(&costs, &demands.obligations, seed);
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
        goal: demands.goal,
        cost,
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
    pub fn analysis(&self, demands: &Demands) -> Analysis {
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
