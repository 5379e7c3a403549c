//! The outcomes, for the terminal and for the report.

use std::collections::BTreeMap;

use mutants_report::{
    Analysis, FoundTest, Link, Mutant, RECORDS_THE_PRESENT, Report, Row, Settlement, Table, count,
    one_line,
};

use crate::terminal::{BOLD, CYAN, GREEN, Styled, YELLOW};

/// With more tests than this, the terminal gives only their names.
const MOST_TESTS_SHOWN: usize = 10;

#[derive(Default)]
struct Sorted<'a> {
    tests: BTreeMap<&'a FoundTest, Vec<&'a Mutant>>,
    /// Each with its reason.
    equivalent: Vec<(&'a Mutant, &'a str)>,
    /// Each with what was tried.
    open: Vec<(&'a Mutant, &'a str)>,
}

impl<'a> Sorted<'a> {
    fn of(mutants: impl IntoIterator<Item = &'a Mutant>) -> Self {
        let mut sorted = Self::default();
        for mutant in mutants {
            match &mutant.settled {
                Some(Settlement::Test(found)) => {
                    sorted.tests.entry(found).or_default().push(mutant)
                }
                Some(Settlement::Equivalent { reason }) => sorted.equivalent.push((mutant, reason)),
                Some(Settlement::Open { tried }) => sorted.open.push((mutant, tried)),
                None => {}
            }
        }
        sorted
    }

    fn sentence(&self) -> String {
        let caught: usize = self.tests.values().map(Vec::len).sum();
        let (equivalent, open) = (self.equivalent.len(), self.open.len());
        format!(
            "{} of {}: {caught} caught by {}, {equivalent} equivalent, {open} open",
            caught + equivalent,
            count(caught + equivalent + open, "survivor"),
            count(self.tests.len(), "new test"),
        )
    }
}

/// What is open comes first, so that the results are nearest to the prompt.
pub fn outcomes(mutants: &[&Mutant]) -> Styled {
    let (sorted, mut out) = (Sorted::of(mutants.iter().copied()), Styled::default());
    for (style, outcome, all) in [
        (YELLOW, "open", &sorted.open),
        (CYAN, "equivalent", &sorted.equivalent),
    ] {
        for (mutant, words) in all {
            out.line(
                style,
                &format!("{outcome}[{}]", mutant.id),
                &one_line(&mutant.name),
            );
            out.plain(&format!("  {}\n", one_line(words)));
        }
        out.plain(if all.is_empty() { "" } else { "\n" });
    }
    for (found, caught) in &sorted.tests {
        for mutant in caught {
            out.line(
                GREEN,
                &format!("test[{}]", mutant.id),
                &one_line(&mutant.name),
            );
        }
        out.plain(&format!(
            "  caught by {}, for {}\n",
            found.test,
            one_line(&found.file)
        ));
        if sorted.tests.len() <= MOST_TESTS_SHOWN {
            found
                .code
                .lines()
                .for_each(|line| _ = out.plain("\n").plain(format!("  {line}").trim_end()));
            out.plain("\n");
        }
        out.plain("\n");
    }
    out
}

pub fn totals(mutants: &[&Mutant]) -> Styled {
    let mut out = Styled::default();
    out.line(
        BOLD,
        &format!("{:>12}", "Settled"),
        &Sorted::of(mutants.iter().copied()).sentence(),
    );
    out
}

pub fn analysis(report: &Report) -> Analysis {
    let sorted = Sorted::of(&report.mutants);
    let row = |(mutant, words): &(&Mutant, &str)| {
        Row::new([mutant.name.as_str(), words]).linked(Link::Mutant(mutant.id.clone()))
    };
    let caught = sorted
        .tests
        .iter()
        .flat_map(|(found, all)| all.iter().map(|mutant| row(&(mutant, &found.test))));
    let tables = [
        Table::new("Caught by a new test", &["Mutant", "Test"], caught),
        Table::new(
            "Equivalent",
            &["Mutant", "Reason"],
            sorted.equivalent.iter().map(row),
        ),
        Table::new(
            "Open",
            &["Mutant", "What was tried"],
            sorted.open.iter().map(row),
        ),
    ];
    let caution =
        (!sorted.tests.is_empty()).then(|| format!("Read each test. {RECORDS_THE_PRESENT}"));
    Analysis {
        kind: "settle".to_owned(),
        title: "Settled survivors".to_owned(),
        summary: std::iter::once(format!("Settled {}.", sorted.sentence()))
            .chain(caution)
            .collect(),
        tables: tables
            .into_iter()
            .filter(|table| !table.rows.is_empty())
            .collect(),
    }
}
