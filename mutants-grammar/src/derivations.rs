//! Every text that has a derivation up to some depth.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use fixedbitset::FixedBitSet;

use crate::Grammar;
use crate::inputs::{Coverage, Input, Inputs, Origin};
use crate::rules::{ProductionId, RuleId, Rules, START, Symbol};

/// An ambiguous grammar makes the same text again and again, so the cap alone does not bound the work.
const BYTES_JOINED_PER_INPUT: usize = 2_000;

impl Grammar {
    /// Shallowest first, and at most `cap`. A named rule is one level, and so is each further turn of a repetition.
    pub fn derivations(&self, depth: usize, cap: usize) -> Inputs {
        let mut table = Table {
            bnf: &self.bnf,
            cap,
            known: HashMap::new(),
        };
        let mut result = Inputs::default();
        let (mut listed, mut productions) = (HashSet::new(), FixedBitSet::new());
        for depth in 1..=depth {
            let language = table.rule(START, depth);
            let mut texts: Vec<_> = language.texts.iter().collect();
            texts.sort_by_key(|(text, _)| text.len());
            for (text, used) in texts {
                if !listed.contains(text) {
                    if listed.len() == cap {
                        result.capped = true;
                        continue;
                    }
                    listed.insert(text.clone());
                    result.inputs.push(Input {
                        text: text.clone(),
                        valid: true,
                        origin: Origin::Derivation { depth },
                    });
                }
                productions.union_with(used);
            }
            result.capped |= language.capped;
            if result.capped {
                break;
            }
        }
        result.coverage = Coverage::of(&self.bnf, &productions);
        result
    }
}

#[derive(Default)]
struct Language {
    /// Each with the productions that its derivations use.
    texts: BTreeMap<String, FixedBitSet>,
    capped: bool,
}

impl Language {
    fn add(&mut self, text: String, used: &FixedBitSet, cap: usize) {
        if self.texts.len() < cap || self.texts.contains_key(&text) {
            self.texts.entry(text).or_default().union_with(used);
        } else {
            self.capped = true;
        }
    }

    fn followed_by(&self, other: &Self, cap: usize) -> Self {
        let mut joined = Self::default();
        let mut budget = cap.max(1_000).saturating_mul(BYTES_JOINED_PER_INPUT);
        'pairs: for (left, left_used) in &self.texts {
            for (right, right_used) in &other.texts {
                budget = budget.saturating_sub(left.len() + right.len());
                joined.capped |= budget == 0;
                if joined.capped {
                    break 'pairs;
                }
                joined.add(format!("{left}{right}"), &(left_used | right_used), cap);
            }
        }
        joined.capped |= self.capped || other.capped;
        joined
    }
}

struct Table<'a> {
    bnf: &'a Rules,
    cap: usize,
    known: HashMap<(RuleId, usize), Rc<Language>>,
}

impl Table<'_> {
    fn rule(&mut self, rule: RuleId, depth: usize) -> Rc<Language> {
        if depth == 0 {
            return Rc::default();
        }
        if let Some(known) = self.known.get(&(rule, depth)) {
            return Rc::clone(known);
        }
        let mut language = Language::default();
        for &production in &self.bnf.rules[rule].productions {
            let part = self.production(production, depth);
            language.capped |= part.capped;
            for (text, used) in part.texts {
                language.add(text, &used, self.cap);
            }
        }
        Rc::clone(self.known.entry((rule, depth)).or_insert(Rc::new(language)))
    }

    fn production(&mut self, id: ProductionId, depth: usize) -> Language {
        let (bnf, cap) = (self.bnf, self.cap);
        let production = &bnf.productions[id];
        let mut parts = Vec::new();
        for symbol in &production.symbols {
            let part = match *symbol {
                Symbol::Terminal(terminal) => {
                    let samples = bnf.terminals[terminal].samples().into_iter();
                    let texts = samples.map(|text| (text, FixedBitSet::new())).collect();
                    Rc::new(Language {
                        texts,
                        capped: false,
                    })
                }
                Symbol::Rule(rule) if bnf.rules[rule].named || rule == production.rule => {
                    self.rule(rule, depth - 1)
                }
                Symbol::Rule(rule) => self.rule(rule, depth),
            };
            if part.texts.is_empty() && !part.capped {
                return Language::default();
            }
            parts.push(part);
        }
        let mut empty = Language::default();
        empty.add(String::new(), &[id].into_iter().collect(), cap);
        parts
            .iter()
            .fold(empty, |prefixes, part| prefixes.followed_by(part, cap))
    }
}
