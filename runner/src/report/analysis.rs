//! An analysis as sentences and aligned tables.

use anyhow::Result;
use mutants_report::{Analysis, Table, one_line};

use crate::terminal::{BOLD, Styled};

/// One long cell would otherwise push a whole column off the screen.
const WIDEST_COLUMN: usize = 70;

pub fn analysis(analysis: &Analysis) -> Result<()> {
    let mut out = Styled::default();
    out.add(BOLD.underline(), &analysis.title).plain("\n");
    for sentence in &analysis.summary {
        out.plain(sentence).plain("\n");
    }
    for table in analysis
        .tables
        .iter()
        .filter(|table| !table.rows.is_empty())
    {
        out.plain("\n");
        if !table.title.is_empty() {
            out.add(BOLD, &table.title).plain("\n");
        }
        let widths = widths(table);
        if !table.columns.is_empty() {
            out.add(BOLD.dimmed(), &aligned(&table.columns, &widths))
                .plain("\n");
        }
        for row in &table.rows {
            out.plain(&aligned(&row.cells, &widths)).plain("\n");
        }
    }
    out.print()
}

fn widths(table: &Table) -> Vec<usize> {
    let mut widths = Vec::new();
    for cells in table
        .rows
        .iter()
        .map(|row| &row.cells)
        .chain([&table.columns])
    {
        widths.resize(widths.len().max(cells.len()), 0);
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = one_line(cell).chars().count().clamp(*width, WIDEST_COLUMN);
        }
    }
    widths
}

fn aligned(cells: &[String], widths: &[usize]) -> String {
    let padded = cells
        .iter()
        .zip(widths)
        .map(|(cell, &width)| format!("  {:width$}", one_line(cell)));
    padded.collect::<String>().trim_end().to_owned()
}
