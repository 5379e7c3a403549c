//! The items whose mutants took longest to judge.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use mutants_report::{Row, Table, Verdict, Via};

use crate::discover::{Catalog, SourceFile};
use crate::timings::SLOWEST_SHOWN;

#[derive(Default)]
struct Spent {
    time: Duration,
    mutants: usize,
    rebuilt: usize,
    timeouts: usize,
}

pub fn slowest_items(catalog: &Catalog, sources: &[SourceFile]) -> Table {
    let mut items = BTreeMap::<_, Spent>::new();
    for entry in catalog.entries.iter().filter(|it| !it.time.is_zero()) {
        let mutant = &entry.mutant;
        let constant = entry.at.constant(sources).map(|it| &it.name);
        let item = match mutant.function.as_ref().or(constant) {
            Some(name) => format!("{}: {name}", mutant.file),
            None => format!("{}:{}", mutant.file, mutant.line),
        };
        let spent = items.entry(item).or_default();
        spent.time += entry.time;
        spent.mutants += 1;
        // An unviable mutant takes time only in a build of its own.
        spent.rebuilt +=
            usize::from(mutant.via == Some(Via::Rebuild) || mutant.verdict == Verdict::Unviable);
        spent.timeouts += usize::from(mutant.verdict == Verdict::Timeout);
    }
    let mut items = Vec::from_iter(items);
    items.sort_by_key(|(_, spent)| Reverse(spent.time));
    let row = |(item, spent): (String, Spent)| {
        let [mutants, rebuilt, timeouts] =
            [spent.mutants, spent.rebuilt, spent.timeouts].map(|it| it.to_string());
        Row::new([
            item,
            format!("{:.2}", spent.time.as_secs_f64()),
            mutants,
            rebuilt,
            timeouts,
        ])
    };
    let columns = ["item", "seconds", "mutants", "rebuilt", "timeouts"];
    Table::new(
        "Slowest items",
        &columns,
        items.into_iter().take(SLOWEST_SHOWN).map(row),
    )
}
