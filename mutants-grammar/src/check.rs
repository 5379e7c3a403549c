//! Finds rules that are undefined, unreachable or never-ending.

use crate::Problem;
use crate::rules::{Rules, START};

pub fn rules(bnf: &Rules) -> Result<(), Vec<Problem>> {
    let (reachable, ending) = (reachable(bnf), ending(bnf));
    let start = &bnf.rules[START].label;
    let mut problems = Vec::new();
    for (id, rule) in bnf.rules.iter().enumerate().filter(|(_, rule)| rule.named) {
        let name = &rule.label;
        let message = if rule.productions.is_empty() {
            format!("{name} is undefined; add a rule for it, or put it in quotes if it is text")
        } else if !reachable[id] {
            format!("{name} is unreachable from the first rule, {start}; use it or remove it")
        } else if !ending[id] {
            format!(
                "{name} never ends: each of its alternatives needs itself or another such rule; add one that does not"
            )
        } else {
            continue;
        };
        problems.push(Problem::new(rule.line, message));
    }
    problems.sort_by_key(|problem| problem.line);
    problems.is_empty().then_some(()).ok_or(problems)
}

fn reachable(bnf: &Rules) -> Vec<bool> {
    let mut reached = vec![false; bnf.rules.len()];
    let mut pending = vec![START];
    while let Some(rule) = pending.pop() {
        if !std::mem::replace(&mut reached[rule], true) {
            let productions = bnf.rules[rule].productions.iter();
            pending.extend(productions.flat_map(|&id| bnf.productions[id].rules()));
        }
    }
    reached
}

fn ending(bnf: &Rules) -> Vec<bool> {
    // An undefined rule is taken to end, so that the rules that use it are not blamed too.
    let mut ends: Vec<_> = bnf
        .rules
        .iter()
        .map(|rule| rule.productions.is_empty())
        .collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for production in bnf.productions.iter().rev() {
            if !ends[production.rule] && production.rules().all(|rule| ends[rule]) {
                (ends[production.rule], changed) = (true, true);
            }
        }
    }
    ends
}
