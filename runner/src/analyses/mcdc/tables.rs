//! Coverage as sentences and tables, for the terminal and the HTML report.

use mutants_coverage::coverage::{self, Condition, Coverage, Decision, MAX_TABLE_ROWS, Totals};
use mutants_report::{Analysis, Link, Row, Table, count};

pub fn analysis(coverage: &Coverage, scope: &str) -> Analysis {
    let mut tables: Vec<Table> = coverage.decisions.iter().flat_map(decision).collect();
    let functions = coverage.functions.iter().map(|function| {
        let (file, line) = (&function.file, function.line);
        let name = format!("{file}:{line} {}", function.name);
        totals(&name, &function.totals).linked(link(file, line))
    });
    let files = coverage.files.iter().map(|f| totals(&f.file, &f.totals));
    let gaps = coverage.unmeasured.iter().map(|gap| {
        let cells = [format!("{}:{}", gap.file, gap.line), gap.reason.clone()];
        Row::new(cells).linked(link(&gap.file, gap.line))
    });
    let measures = coverage.totals.named();
    let columns = |last| [&measures.map(|(name, _)| name)[..], &[last]].concat();
    let project = measures.iter().map(|(name, ratio)| {
        let percent = ratio.percent().map(|percent| format!("{percent:.1}%"));
        Row::new([
            name.to_string(),
            ratio.to_string(),
            percent.unwrap_or_default(),
        ])
    });
    tables.extend([
        Table::new("Functions", &columns("function"), functions),
        Table::new("Files", &columns("file"), files),
        Table::new("Not measured", &[], gaps),
        Table::new("Project", &[], project),
    ]);
    tables.retain(|table| !table.rows.is_empty());
    Analysis {
        kind: "mcdc".to_owned(),
        title: format!("MC/DC ({})", coverage.form),
        summary: [vec![format!("Measured {scope}.")], summary(coverage)].concat(),
        tables,
    }
}

fn summary(coverage: &Coverage) -> Vec<String> {
    let mcdc = coverage.totals.mcdc;
    if mcdc.total == 0 {
        return vec!["The measured code has no decisions.".to_owned()];
    }
    let mut summary = vec![
        format!(
            "The tests show {} of {} in {} to be independent.",
            mcdc.covered,
            count(mcdc.total, "condition"),
            count(coverage.decisions.len(), "decision"),
        ),
        "A vector has a letter for each condition: T, F, or - if it is not evaluated.".to_owned(),
    ];
    let conditions = coverage.decisions.iter().flat_map(|d| &d.conditions);
    if let impossible @ 1.. = conditions.filter(|condition| condition.impossible).count() {
        let conditions = count(impossible, "coupled condition");
        summary.insert(1, format!("No test can show {conditions}."));
    }
    summary
}

fn link(file: &str, line: usize) -> Link {
    let file = file.to_owned();
    Link::Line { file, line }
}

fn totals(name: &str, totals: &Totals) -> Row {
    let ratios = totals.named().map(|(_, ratio)| ratio.to_string());
    Row::new(ratios.into_iter().chain([name.to_owned()]))
}

fn decision(decision: &Decision) -> Vec<Table> {
    let Decision { file, line, .. } = decision;
    let title = format!("{file}:{line}:{}: {}", decision.column, decision.text);
    let rows = decision
        .conditions
        .iter()
        .zip(1..)
        .map(|(condition, number)| {
            let [state, evidence] = finding(condition);
            let cells = [format!("{number}"), condition.text.clone(), state, evidence];
            Row::new(cells).linked(link(file, *line))
        });
    let mut tables = vec![Table::new(&title, &[], rows)];
    tables.extend(decision.plan.as_ref().map(plan));
    tables
}

fn finding(condition: &Condition) -> [String; 2] {
    let (state, mut evidence) = match &condition.pair {
        Some(pair) => {
            let sides = pair.iter();
            let sides = sides.map(|w| format!("{} → {} in {}", w.vector, w.outcome, w.test));
            ("covered", sides.collect::<Vec<_>>().join(", "))
        }
        None if condition.impossible => ("impossible", "no inputs can show it".to_owned()),
        None => {
            let missing = condition.missing.iter();
            let missing = missing.map(|row| format!("{} → {}", row.vector, row.outcome));
            let missing = missing.collect::<Vec<_>>().join(" and ");
            ("MISSING", format!("needs {missing}"))
        }
    };
    if !condition.coupled_with.is_empty() {
        let numbers = condition.coupled_with.iter().map(|i| (i + 1).to_string());
        evidence += &format!("; coupled with {}", numbers.collect::<Vec<_>>().join(", "));
    }
    [state.to_owned(), evidence]
}

fn plan(plan: &coverage::Plan) -> Table {
    let vectors = count(plan.vectors.len(), "vector");
    let set = match plan.smallest {
        true => format!("a smallest set has {vectors}"),
        false => format!("the smallest set found has {vectors}"),
    };
    let title = match plan.table {
        Some(_) => format!("Truth table: {set}"),
        None => format!("The truth table has over {MAX_TABLE_ROWS} rows: {set}"),
    };
    let rows = plan.table.as_ref().unwrap_or(&plan.vectors).iter();
    let rows = rows.map(|row| {
        let chosen = if plan.vectors.contains(row) { "*" } else { "" };
        let tests = match &row.tests[..] {
            [] => String::new(),
            [only] => only.to_string(),
            [first, others @ ..] => format!("{first} and {} more", others.len()),
        };
        Row::new([&row.vector, &row.outcome.to_string(), chosen, &tests])
    });
    Table::new(&title, &["vector", "outcome", "in set", "tested by"], rows)
}
