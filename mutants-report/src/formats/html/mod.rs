//! One HTML file that works offline. The page is drawn in the browser from embedded JSON.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use serde_json::{Value, json};

use crate::{RECORDS_THE_PRESENT, Reason, Report, TestName, abridged};

const SCRIPT: &str = concat!(
    include_str!("data.js"),
    include_str!("view.js"),
    include_str!("dom.js"),
    include_str!("tables.js"),
    include_str!("source.js"),
    include_str!("detail.js"),
    include_str!("pages.js"),
    include_str!("controls.js"),
    include_str!("app.js"),
);

/// The outputs of tests share about this many bytes, so that a large page still opens quickly.
const OUTPUT_BYTES: usize = 2 << 20;
const LEAST_OUTPUT: usize = 100;

pub fn html(report: &Report) -> String {
    // With no `<` in it, nothing in the data can end its element.
    let data = data(report).to_string().replace('<', "\\u003c");
    let style = include_str!("page.css");
    format!(
        include_str!("page.html"),
        style = style,
        data = data,
        script = SCRIPT
    )
}

/// Most of a report is lists of tests, and most lists repeat, so each is sent once.
fn data(report: &Report) -> Value {
    let mut lists = Numbering::<&[TestName]>::default();
    let outputs = report.mutants.iter().filter(|it| it.output.is_some());
    let share = LEAST_OUTPUT.max(OUTPUT_BYTES / outputs.count().max(1));
    let mutants = report.mutants.iter().map(|mutant| {
        json!({
            "id": mutant.id,
            "description": mutant.description(),
            "file": mutant.file,
            "start": [mutant.line, mutant.column],
            "end": (mutant.line, mutant.column).max((mutant.end_line, mutant.end_column)),
            "function": mutant.function,
            "operator": mutant.operator,
            "replacement": mutant.replacement,
            "verdict": mutant.verdict,
            "via": mutant.via,
            "killedBy": lists.number(&mutant.killed_by),
            "reachedBy": lists.number(&mutant.reached_by),
            "note": mutant.note,
            "output": mutant.output.as_ref().map(|text| abridged(text, share)),
            "why": mutant.why,
            "settled": mutant.settled,
            "accepted": mutant.accepted,
        })
    });
    let mutants: Vec<Value> = mutants.collect();
    let mut tests = Numbering::<&TestName>::default();
    let lists = lists.items.into_iter();
    let lists: Vec<Vec<usize>> = lists
        .map(|list| list.iter().map(|name| tests.number(name)).collect())
        .collect();
    let flaky = report.tests.iter().filter(|test| test.flaky);
    json!({
        "run": report.run,
        "notes": report.notes,
        "analyses": report.analyses,
        "files": Vec::from_iter(&report.files),
        "mutants": mutants,
        "reasons": BTreeMap::from(Reason::ALL.map(|reason| (reason, reason.meaning()))),
        "caution": RECORDS_THE_PRESENT,
        "lists": lists,
        "tests": tests.items,
        "flaky": Vec::from_iter(flaky.map(|test| &test.name)),
    })
}

/// Numbers distinct items in the order that they first come.
struct Numbering<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            numbers: HashMap::new(),
        }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}
