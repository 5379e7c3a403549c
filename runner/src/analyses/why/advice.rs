//! Findings in words: what happened, and what test to write.

use std::cmp::Reverse;

use mutants_engine::infection::Question;
use mutants_report::{Mutant, Reason, Why};

use super::findings::{Findings, Spread};

pub const SAME_CONSTANT: &str = "both forms give the constant the same value in this build. \
    Test a target or a feature under which they differ, or accept the mutant.";
const SAME_VALUE: &str = "both forms always gave the same value";
const LONGEST_QUOTE: usize = 50;
const SAMPLES_SHOWN: usize = 3;

pub fn why(mutant: &Mutant, findings: &Findings) -> Why {
    let function = match &mutant.function {
        Some(name) => format!("`{name}`"),
        None => "the code that uses it".to_owned(),
    };
    let change = match &findings.question {
        Some(Question::Failure) => "an error was swallowed",
        Some(Question::Detour) => "the mutant took another path",
        _ => "the value changed",
    };
    let reason = findings.reason();
    let is_constant = matches!(findings.question, Some(Question::Constant { .. }));
    let advice = match (reason, &findings.spread) {
        (Reason::NotInfected, _) if is_constant => SAME_CONSTANT.to_owned(),
        (Reason::Infected, _) if is_constant => {
            "the constant's value changed, and no test noticed. Add a test that depends on its exact value.".to_owned()
        }
        (_, Spread::Changed(test)) => format!(
            "the result of {function} changed under `{test}`, and no test checks it. Assert on that result, or on what is made of it."
        ),
        (Reason::Unreached, _) => "no test gets here. Add one that runs this code.".to_owned(),
        (Reason::NotInfected, _) => uninfected(mutant, findings, &function),
        (Reason::NotPropagated, _) => format!(
            "{change}, but the result of {function} did not. Add a test in which the result depends on this."
        ),
        (Reason::Infected, _) => format!(
            "{change}, and no test noticed; the results of {function} cannot be compared. Assert on what it does."
        ),
        (_, Spread::Contained) => format!(
            "the two forms cannot be compared here, but the result of {function} never changed. Add a test in which it depends on this code."
        ),
        _ => format!(
            "the two forms cannot be compared here without side effects, or at all. Work out what the edit changes, and assert on that after a call of {function}."
        ),
    };
    Why {
        reason,
        advice,
        samples: samples(findings),
    }
}

fn uninfected(mutant: &Mutant, findings: &Findings, function: &str) -> String {
    let (old, new, comparison) = match &findings.question {
        Some(Question::Values {
            old,
            new,
            comparison,
            ..
        }) => (old, new, comparison),
        Some(Question::Failure) => {
            return "the tests get here, but the call never failed. Add a test in which it does."
                .to_owned();
        }
        _ => {
            return format!(
                "the tests get here, but {function} always gave the result that the mutant gives. Add a test in which it gives another."
            );
        }
    };
    let (seen, wanted) = if let Ok(forced) = new.parse::<bool>() {
        (
            format!("`{old}` was always {forced}"),
            format!("it is {}", !forced),
        )
    } else if let Some([left, operator, right]) = comparison
        && mutant.original == *operator
    {
        let order = telling_order(operator, mutant.replacement.trim());
        let wanted = format!("`{left} {order} {right}`");
        let never = match order {
            "==" => "the operands were never equal".to_owned(),
            _ => format!("{wanted} never held"),
        };
        (format!("{SAME_VALUE}: {never}"), wanted)
    } else if old.len().max(new.len()) > LONGEST_QUOTE {
        (SAME_VALUE.to_owned(), "they differ".to_owned())
    } else {
        (
            format!("`{old}` and `{new}` always gave the same value"),
            "they differ".to_owned(),
        )
    };
    format!("the tests get here, but {seen}. Add a test in which {wanted}.")
}

/// How the operands must lie for two comparisons to disagree, as an operator.
fn telling_order(old: &str, new: &str) -> &'static str {
    let holds = |operator: &str, sign| match operator {
        "!=" => sign != '=',
        _ => operator.contains(sign),
    };
    match ['<', '=', '>'].map(|sign| holds(old, sign) != holds(new, sign)) {
        [false, true, false] => "==",
        [true, false, false] => "<",
        [false, false, true] => ">",
        [true, true, false] => "<=",
        [false, true, true] => ">=",
        _ => "!=",
    }
}

/// Visits that infected come first.
fn samples(findings: &Findings) -> Vec<String> {
    let Some(Question::Values { operands, .. }) = &findings.question else {
        return Vec::new();
    };
    let sightings = findings.sightings.values();
    let mut visits: Vec<_> = sightings.flat_map(|sighting| &sighting.samples).collect();
    visits.sort_by_key(|fields| Reverse(fields.first() != fields.get(1)));
    let mut shown = Vec::new();
    for text in visits
        .into_iter()
        .filter_map(|fields| sample(operands, fields))
    {
        if shown.len() < SAMPLES_SHOWN && !shown.contains(&text) {
            shown.push(text);
        }
    }
    shown
}

fn sample(operands: &[String], fields: &[String]) -> Option<String> {
    let [old, new, values @ ..] = fields else {
        return None;
    };
    let mut given = Vec::new();
    for (operand, value) in operands
        .iter()
        .zip(values)
        .filter(|(_, value)| !value.is_empty())
    {
        let text = format!("{operand} = {value}");
        given.extend((!given.contains(&text)).then_some(text));
    }
    let outcome = if old == new {
        format!("{old} either way")
    } else {
        format!("{old} became {new}")
    };
    match (given.is_empty(), old.is_empty()) {
        (true, true) => None,
        (true, false) => Some(outcome),
        (false, true) => Some(given.join(", ")),
        (false, false) => Some(format!("{} ({outcome})", given.join(", "))),
    }
}
