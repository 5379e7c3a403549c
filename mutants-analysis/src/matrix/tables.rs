//! The findings in words and tables.

use std::cmp::Reverse;

use mutants_report::{Analysis, Link, Row, Table, count};

use super::{Findings, MutantFinding, TRIVIAL_PERCENT, TestFinding};

impl Findings<'_> {
    pub fn analysis(&self) -> Analysis {
        let idle = (self.tests.iter()).filter(|test| test.kills == 0 && !test.flaky);
        let mut idle: Vec<&TestFinding> = idle.collect();
        idle.sort_by_key(|test| Reverse(test.reaches));
        let lone = (self.tests.iter()).filter(|test| !test.alone_kills.is_empty());
        let mut lone: Vec<&TestFinding> = lone.collect();
        lone.sort_by_key(|test| Reverse(test.alone_kills.len()));
        let mut mutants: Vec<&MutantFinding> = self.mutants.iter().collect();
        mutants.sort_by_key(|m| (m.duplicate_of.or(m.subsumed_by).is_some(), m.trivial));

        let mut summary = self.about_mutants();
        summary.push(format!(
            "Of {}, {} no mutant and {} the only killer of one.",
            count(self.tests.len(), "test"),
            counted(idle.len(), "kills", "kill"),
            counted(lone.len(), "is", "are"),
        ));
        let idle_row = |t: &TestFinding| Row::new([t.name.to_string(), t.reaches.to_string()]);
        Analysis {
            kind: "matrix".to_owned(),
            title: "Kill matrix".to_owned(),
            summary,
            tables: vec![
                Table::new(
                    "Tests that kill nothing",
                    &["test", "mutants reached"],
                    idle.into_iter().map(idle_row),
                ),
                Table::new(
                    "Tests that alone kill something",
                    &["test", "kills", "alone", "such as"],
                    lone.into_iter().map(lone_row),
                ),
                Table::new(
                    "Detected mutants",
                    &["id", "killers", "kind", "mutant"],
                    mutants.into_iter().map(mutant_row),
                ),
            ],
        }
    }

    fn about_mutants(&self) -> Vec<String> {
        let number = |is: fn(&MutantFinding) -> bool| self.mutants.iter().filter(|m| is(m)).count();
        let mut sentences = vec![format!(
            "Of {}, {} trivial: killed by at least {TRIVIAL_PERCENT}% of the tests that get there.",
            count(self.mutants.len(), "detected mutant"),
            counted(number(|m| m.trivial), "is", "are"),
        )];
        if let Some((all, distinct)) = self.score.zip(self.distinct_score) {
            // Rounded down, as the run's own score is.
            let [all, distinct] = [all, distinct].map(|score| (score * 10.0 + 1e-9).floor() / 10.0);
            sentences.push(format!(
                "The score is {all:.1}%, or {distinct:.1}% without {} and {}.",
                count(number(|m| m.duplicate_of.is_some()), "duplicate"),
                count(number(|m| m.subsumed_by.is_some()), "subsumed mutant"),
            ));
        }
        sentences
    }
}

fn counted(number: usize, singular: &str, plural: &str) -> String {
    format!("{number} {}", if number == 1 { singular } else { plural })
}

fn lone_row(test: &TestFinding) -> Row {
    let example = test.alone_kills[0];
    let cells = [
        test.name.to_string(),
        test.kills.to_string(),
        test.alone_kills.len().to_string(),
        example.to_string(),
    ];
    Row::new(cells).linked(Link::Mutant(example.clone()))
}

fn mutant_row(mutant: &MutantFinding) -> Row {
    let relation = match (mutant.duplicate_of, mutant.subsumed_by) {
        (Some(first), _) => format!("duplicate of {first}"),
        (_, Some(harder)) => format!("subsumed by {harder}"),
        _ => "distinct".to_owned(),
    };
    let cells = [
        mutant.id.to_string(),
        format!("{} of {}", mutant.killed_by, mutant.reached_by),
        relation + if mutant.trivial { ", trivial" } else { "" },
        mutant.name.to_owned(),
    ];
    Row::new(cells).linked(Link::Mutant(mutant.id.clone()))
}
