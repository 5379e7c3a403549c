//! The report of a whole run from the reports of its shards.

use std::collections::{BTreeMap, HashMap};

use crate::{Report, Shard, Test, Unjudged};

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("there are no shards to merge")]
    Nothing,
    #[error("{0} is not the report of a shard; make each part with --shard k/n")]
    NotAShard(String),
    #[error("{0} and {1} are shards of different runs; each needs the same sources, flags and n")]
    Foreign(String, String),
    #[error("shard {0} is given twice, as {1} and {2}")]
    Repeated(Shard, String, String),
    #[error("shard {0} is missing; give the output folder of every shard")]
    Missing(Shard),
}

/// Each part comes with a label for errors to name it by.
pub fn merge(parts: Vec<(String, Report)>) -> Result<Report, MergeError> {
    let mut shards = in_order(parts)?.into_iter();
    let mut whole = shards.next().ok_or(MergeError::Nothing)?;
    whole.run.shard = None;
    // What is true of one shard's mutants is not true of the whole.
    whole.analyses.clear();
    for shard in shards {
        whole.run.matrix &= shard.run.matrix;
        whole.run.builds += shard.run.builds;
        whole.run.reused += shard.run.reused;
        whole.run.seconds += shard.run.seconds;
        whole.mutants.extend(shard.mutants);
        whole.files.extend(shard.files);
        whole.unjudged.extend(shard.unjudged);
        if let Some(more) = shard.second_order {
            let tried = whole.second_order.get_or_insert_default();
            tried.eligible += more.eligible;
            tried.inseparable += more.inseparable;
            tried.pairs.extend(more.pairs);
        }
        add_tests(&mut whole.tests, shard.tests);
        for note in shard.notes {
            if !whole.notes.contains(&note) {
                whole.notes.push(note);
            }
        }
    }
    Unjudged::tidy(&mut whole.unjudged);
    Ok(whole)
}

fn in_order(parts: Vec<(String, Report)>) -> Result<Vec<Report>, MergeError> {
    let mut shards: BTreeMap<usize, (String, Report)> = BTreeMap::new();
    let mut count = 0;
    for (label, report) in parts {
        let Some(shard) = report.run.shard.filter(|shard| shard.index < shard.count) else {
            return Err(MergeError::NotAShard(label));
        };
        if let Some((other_label, other)) = shards.values().next()
            && (shard.count != count || other.run.selection != report.run.selection)
        {
            return Err(MergeError::Foreign(other_label.clone(), label));
        }
        count = shard.count;
        if let Some((earlier, _)) = shards.insert(shard.index, (label.clone(), report)) {
            return Err(MergeError::Repeated(shard, earlier, label));
        }
    }
    match (0..count).find(|index| !shards.contains_key(index)) {
        Some(index) => Err(MergeError::Missing(Shard { index, count })),
        None => Ok(shards.into_values().map(|(_, report)| report).collect()),
    }
}

fn add_tests(tests: &mut Vec<Test>, more: Vec<Test>) {
    let names = tests.iter().map(|test| test.name.clone());
    let positions: HashMap<_, usize> = names.zip(0..).collect();
    for test in more {
        match positions.get(&test.name) {
            Some(&position) => tests[position].flaky |= test.flaky,
            None => tests.push(test),
        }
    }
}
