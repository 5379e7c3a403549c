//! The tracefile format of lcov's `geninfo`. Each count is a number of tests.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use crate::Recording;
use crate::map::{Function, Point, PointKind};

/// `functions` are grouped by file.
pub fn tracefile(functions: &[Function], recording: &Recording) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        for file in functions.chunk_by(|a, b| a.file == b.file) {
            if !file.iter().any(Function::is_measured) {
                continue;
            }
            writeln!(out, "TN:\nSF:{}", file[0].file)?;
            entries(out, file, recording)?;
            branches(out, file, recording)?;
            lines(out, file, recording)?;
            writeln!(out, "end_of_record")?;
        }
        Ok(())
    })
}

fn points(function: &Function, kind: PointKind) -> impl Iterator<Item = &Point> {
    (function.points.iter()).filter(move |point| point.kind == kind)
}

fn entries(out: &mut impl Write, file: &[Function], recording: &Recording) -> fmt::Result {
    let (mut names, mut hit) = (BTreeSet::new(), 0);
    for function in file.iter().filter(|function| function.is_measured()) {
        // The name is a key, and many readers end it at a comma.
        let mut name = function.name.replace(',', ";");
        while !names.insert(name.clone()) {
            name = format!("{name}@{}", function.line);
        }
        let entry = points(function, PointKind::Entry);
        let tests: usize = entry.map(|point| recording.tests(point.slot).len()).sum();
        hit += usize::from(tests > 0);
        writeln!(out, "FN:{},{name}\nFNDA:{tests},{name}", function.line)?;
    }
    writeln!(out, "FNF:{}\nFNH:{hit}", names.len())
}

fn branches(out: &mut impl Write, file: &[Function], recording: &Recording) -> fmt::Result {
    let mut blocks = BTreeMap::<usize, Vec<Vec<usize>>>::new();
    for function in file {
        for decision in &function.decisions {
            let [falses, trues] = recording.observed(decision).outcomes();
            let block = vec![trues.len(), falses.len()];
            blocks.entry(decision.at.line).or_default().push(block);
        }
        for arm in points(function, PointKind::Arm) {
            let block = vec![recording.tests(arm.slot).len()];
            blocks.entry(arm.at.line).or_default().push(block);
        }
    }
    for (line, blocks) in &blocks {
        for (block, counts) in blocks.iter().enumerate() {
            let reached = counts.iter().any(|&count| count > 0);
            for (branch, count) in counts.iter().enumerate() {
                let taken = if reached { &count.to_string() } else { "-" };
                writeln!(out, "BRDA:{line},{block},{branch},{taken}")?;
            }
        }
    }
    let counts = blocks.values().flatten().flatten();
    let hit = counts.clone().filter(|&&count| count > 0).count();
    writeln!(out, "BRF:{}\nBRH:{hit}", counts.count())
}

fn lines(out: &mut impl Write, file: &[Function], recording: &Recording) -> fmt::Result {
    let mut lines = BTreeMap::<usize, BTreeSet<_>>::new();
    for function in file {
        let runnable = function.points.iter().filter(|p| p.kind != PointKind::Exit);
        for point in runnable {
            let tests = lines.entry(point.at.line).or_default();
            tests.extend(recording.tests(point.slot));
        }
        // Readers expect a count on each line that has a branch.
        for decision in &function.decisions {
            let tests = lines.entry(decision.at.line).or_default();
            tests.extend(recording.observed(decision).tests.into_iter().flatten());
        }
    }
    for (line, tests) in &lines {
        writeln!(out, "DA:{line},{}", tests.len())?;
    }
    let hit = lines.values().filter(|tests| !tests.is_empty()).count();
    writeln!(out, "LF:{}\nLH:{hit}", lines.len())
}
