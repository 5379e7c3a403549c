//! The two scores, and the survivors by reason.

use mutants_report::{Analysis, Link, Mutant, Reason, Report, Row, Table, Tally, count};

pub const KIND: &str = "why";

/// Counts of the mutants that have a part in the score.
#[derive(serde::Serialize)]
pub struct Scores {
    judged: usize,
    detected: usize,
    /// Detected, or known to have changed a value.
    infected: usize,
    unknown: usize,
    /// Percentages. None if no mutant was judged.
    strong: Option<f64>,
    weak: Option<f64>,
}

fn having(report: &Report, reason: Reason) -> impl Iterator<Item = &Mutant> {
    let has_it =
        move |mutant: &&Mutant| mutant.why.as_ref().is_some_and(|why| why.reason == reason);
    report.mutants.iter().filter(has_it)
}

impl Scores {
    /// Every survivor must have its reason.
    pub fn of(report: &Report) -> Self {
        let tally = Tally::of(&report.mutants);
        let infecting = [Reason::NotPropagated, Reason::Unchecked, Reason::Infected];
        let survivors = infecting
            .into_iter()
            .flat_map(|reason| having(report, reason));
        let (detected, judged) = (tally.detected(), tally.detected() + tally.undetected());
        let infected = detected + survivors.count();
        Self {
            judged,
            detected,
            infected,
            unknown: having(report, Reason::Unknown).count(),
            strong: tally.score(),
            weak: (judged > 0).then(|| 100.0 * infected as f64 / judged as f64),
        }
    }

    fn sentences(&self) -> Vec<String> {
        if self.judged == 0 {
            return vec!["No mutant was judged, so there is no score.".to_owned()];
        }
        // Rounded down, as the run's own score is.
        let share = |part: usize| {
            let tenths = 1000 * part / self.judged;
            format!("{}.{}%", tenths / 10, tenths % 10)
        };
        let (
            judged,
            Self {
                detected, infected, ..
            },
        ) = (count(self.judged, "mutant"), self);
        let margin = match self.unknown {
            0 => String::new(),
            unknown => format!(
                " With the {unknown} unknown it could be {}.",
                share(infected + unknown)
            ),
        };
        vec![
            format!(
                "Strong score {}: the tests detect {detected} of {judged}.",
                share(*detected)
            ),
            format!(
                "Weak score {}: they make {infected} change a value.{margin}",
                share(*infected)
            ),
        ]
    }
}

fn with_tables(report: &Report, tables: Vec<Table>) -> Analysis {
    Analysis {
        kind: KIND.to_owned(),
        title: "Why mutants survived".to_owned(),
        summary: Scores::of(report).sentences(),
        tables,
    }
}

/// Each reason that occurs, with its number of survivors.
fn counted(report: &Report) -> impl Iterator<Item = (String, Reason)> {
    Reason::ALL.into_iter().filter_map(|reason| {
        let number = having(report, reason).count();
        (number > 0).then(|| (number.to_string(), reason))
    })
}

/// For the terminal, where it explains the terms in the snippets above it.
pub fn overview(report: &Report) -> Analysis {
    let row = |(number, reason): (String, Reason)| {
        Row::new([&number, &reason.to_string(), reason.meaning()])
    };
    let columns = ["Survivors", "Reason", "Meaning"];
    with_tables(
        report,
        vec![Table::new("", &columns, counted(report).map(row))],
    )
}

/// For the report, in plain words: the counts, then the survivors of each reason.
pub fn analysis(report: &Report) -> Analysis {
    let counts = counted(report).map(|(number, reason)| Row::new([&number, reason.meaning()]));
    let lists = counted(report).map(|(_, reason)| {
        let row =
            |mutant: &Mutant| Row::new([&mutant.name]).linked(Link::Mutant(mutant.id.clone()));
        Table::new(
            &format!("Where {}", reason.meaning()),
            &["Mutant"],
            having(report, reason).map(row),
        )
    });
    let counts = Table::new("", &["Survivors", "Reason"], counts);
    with_tables(report, std::iter::once(counts).chain(lists).collect())
}
