//! Findings under the names of their functions.

use mutants_report::{Finding, Group, Report, count, one_line};

use super::snippet::snippet;
use crate::terminal::{BOLD, Styled, style_of};

/// More snippets than this would fill many screens.
const MOST_SNIPPETS: usize = 25;

/// What a run prints: snippets, or if there are many findings a line for each.
pub fn survivors(report: &Report) -> Styled {
    let groups = report.findings();
    let total: usize = groups.iter().map(|group| group.findings.len()).sum();
    if total <= MOST_SNIPPETS {
        return snippets(report);
    }
    let mut out = Styled::default();
    for group in &groups {
        heading(&mut out, group);
        for finding in &group.findings {
            line(&mut out, finding);
        }
        out.plain("\n");
    }
    out
}

pub fn snippets(report: &Report) -> Styled {
    let mut out = Styled::default();
    for group in report.findings() {
        heading(&mut out, &group);
        for finding in &group.findings {
            out.0 += &format!("\n{}\n", snippet(report, finding));
        }
        out.plain("\n");
    }
    out
}

fn heading(out: &mut Styled, group: &Group) {
    let place = match group.function {
        Some(function) => format!("{function} in {}", group.file),
        None => group.file.to_owned(),
    };
    let (undetected, detected) = (group.tally.undetected(), group.tally.detected());
    let judged = count(undetected + detected, "mutant");
    out.add(BOLD.underline(), &one_line(&place));
    out.plain(&format!(": {undetected} of {judged} undetected\n"));
}

fn line(out: &mut Styled, finding: &Finding) {
    let mutant = finding.mutant();
    let label = format!("  {}[{}]", mutant.verdict, mutant.id);
    let text = format!("{}: {}", mutant.location(), finding.title());
    out.line(style_of(mutant.verdict), &label, &one_line(&text));
    if let Finding::Survivor(_) = finding {
        for remark in mutant.particulars() {
            out.plain(&format!("    {}\n", one_line(&remark)));
        }
    }
}
