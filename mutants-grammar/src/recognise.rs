//! Earley's recogniser, which works for every context-free grammar.
//!
//! The crates that have one build parse forests, or cannot match a class of characters.

use std::collections::{HashMap, HashSet};

use crate::Grammar;
use crate::rules::{ProductionId, RuleId, START, Symbol};

/// A production that has matched up to `dot`, beginning at the byte `origin`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Item {
    production: ProductionId,
    dot: usize,
    origin: usize,
}

impl Item {
    fn advanced(self) -> Self {
        Self {
            dot: self.dot + 1,
            ..self
        }
    }
}

impl Grammar {
    pub fn accepts(&self, text: &str) -> bool {
        let bnf = &self.bnf;
        let predict = |rule: RuleId, origin| {
            let productions = bnf.rules[rule].productions.iter();
            productions.map(move |&production| Item {
                production,
                dot: 0,
                origin,
            })
        };
        let mut agenda: Vec<Vec<Item>> = vec![Vec::new(); text.len() + 1];
        agenda[0].extend(predict(START, 0));
        let mut waiting: HashMap<(RuleId, usize), Vec<Item>> = HashMap::new();
        let mut completed = HashSet::new();
        for at in 0..=text.len() {
            let mut seen = HashSet::new();
            completed.clear();
            while let Some(item) = agenda[at].pop() {
                if !seen.insert(item) {
                    continue;
                }
                let production = &bnf.productions[item.production];
                match production.symbols.get(item.dot) {
                    Some(&Symbol::Terminal(terminal)) => {
                        if let Some(length) = bnf.terminals[terminal].match_start(&text[at..]) {
                            agenda[at + length].push(item.advanced());
                        }
                    }
                    Some(&Symbol::Rule(rule)) => {
                        let waiters = waiting.entry((rule, at)).or_default();
                        if waiters.is_empty() {
                            agenda[at].extend(predict(rule, at));
                        }
                        waiters.push(item);
                        // The rule may have matched the empty text here before this item came to wait.
                        if completed.contains(&(rule, at)) {
                            agenda[at].push(item.advanced());
                        }
                    }
                    None => {
                        let matched = (production.rule, item.origin);
                        if completed.insert(matched) {
                            let waiters = waiting.get(&matched).into_iter().flatten();
                            agenda[at].extend(waiters.map(|waiter| waiter.advanced()));
                        }
                    }
                }
            }
        }
        completed.contains(&(START, 0))
    }
}
