//! Inputs that are one edit of a production away from the language.

use std::collections::{HashMap, HashSet};
use std::iter::once;

use fastrand::Rng;

use crate::Grammar;
use crate::inputs::{Count, Coverage, Input, Inputs, Operator, Origin};
use crate::rules::{ProductionId, Symbol};
use crate::shortest::Slot;

/// How many edits are tried for one input, in search of the greatest [`Merit`].
const TRIES: usize = 12;

impl Operator {
    const ALL: [Self; 6] = [
        Self::ReplaceTerminal,
        Self::DeleteTerminal,
        Self::DuplicateTerminal,
        Self::ReplaceNonterminal,
        Self::DeleteNonterminal,
        Self::DuplicateNonterminal,
    ];

    fn edits_terminals(self) -> bool {
        matches!(
            self,
            Self::ReplaceTerminal | Self::DeleteTerminal | Self::DuplicateTerminal
        )
    }
}

impl Grammar {
    /// One input for each operator that applies anywhere.
    pub fn mutate_once(&self, seed: u64) -> Inputs {
        Mutator::new(self, seed).inputs(false)
    }

    /// One input for each operator at each production where it applies.
    pub fn mutate_everywhere(&self, seed: u64) -> Inputs {
        Mutator::new(self, seed).inputs(true)
    }

    /// For each rule a short text, which is empty only if the rule has no other: an edit of nothing tests nothing.
    fn visible_texts(&self) -> Vec<String> {
        let Self { bnf, shortest } = self;
        let mut texts: Vec<_> = (0..bnf.rules.len())
            .map(|rule| shortest.text(bnf, &[Symbol::Rule(rule)]))
            .collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for production in &bnf.productions {
                if texts[production.rule].is_empty() {
                    let own = shortest.text(bnf, &production.symbols);
                    let parts = production.rules().map(|rule| &texts[rule]);
                    let visible = once(&own).chain(parts).find(|text| !text.is_empty());
                    if let Some(text) = visible.cloned() {
                        (texts[production.rule], changed) = (text, true);
                    }
                }
            }
        }
        texts
    }
}

/// What makes one mutant better than another, most important first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Merit {
    new: bool,
    invalid: bool,
    /// A replacement is as long as what it replaces. A lax parser lets only a near miss through.
    near: bool,
}

struct Mutator<'a> {
    grammar: &'a Grammar,
    rng: Rng,
    rule_texts: Vec<String>,
    listed: HashSet<String>,
    /// What the recogniser said of each text so far. Many edits give the same one.
    validity: HashMap<String, bool>,
}

impl<'a> Mutator<'a> {
    fn new(grammar: &'a Grammar, seed: u64) -> Self {
        Self {
            grammar,
            rng: Rng::with_seed(seed),
            rule_texts: grammar.visible_texts(),
            listed: HashSet::new(),
            validity: HashMap::new(),
        }
    }

    fn inputs(mut self, everywhere: bool) -> Inputs {
        let productions = 0..self.grammar.bnf.productions.len();
        let (mut inputs, mut operators, mut mutations) = (Vec::new(), 0, 0);
        for operator in Operator::ALL {
            let slots = productions
                .clone()
                .map(|production| self.slots(operator, production));
            let mut groups: Vec<_> = slots.filter(|slots| !slots.is_empty()).collect();
            mutations += groups.len();
            operators += usize::from(!groups.is_empty());
            if !everywhere {
                groups = vec![groups.concat()];
            }
            inputs.extend(
                groups
                    .into_iter()
                    .filter_map(|slots| self.best(operator, slots)),
            );
        }
        let coverage = Coverage {
            operators: Some(Count {
                covered: operators,
                total: Operator::ALL.len(),
            }),
            mutations: Some(Count {
                covered: inputs.len(),
                total: mutations,
            }),
            ..Coverage::default()
        };
        Inputs {
            inputs,
            coverage,
            capped: false,
        }
    }

    /// Where `operator` applies in `production`.
    fn slots(&self, operator: Operator, production: ProductionId) -> Vec<Slot> {
        let symbols = self.grammar.bnf.productions[production].symbols.iter();
        let applies = |symbol: Symbol| {
            matches!(symbol, Symbol::Terminal(_)) == operator.edits_terminals()
                && match operator {
                    Operator::ReplaceTerminal | Operator::ReplaceNonterminal => {
                        self.others(symbol).next().is_some() || !self.neighbours(symbol).is_empty()
                    }
                    _ => true,
                }
        };
        let positions = symbols.enumerate().filter(|(_, symbol)| applies(**symbol));
        positions
            .map(|(position, _)| Slot {
                production,
                position,
            })
            .collect()
    }

    /// The other terminals, or the other named rules.
    fn others(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> + use<'a> {
        let bnf = &self.grammar.bnf;
        let terminals = (0..bnf.terminals.len()).map(Symbol::Terminal);
        let rules = (0..bnf.rules.len())
            .filter(|&rule| bnf.rules[rule].named)
            .map(Symbol::Rule);
        let same_kind =
            move |other: &Symbol| std::mem::discriminant(other) == std::mem::discriminant(&symbol);
        terminals
            .chain(rules)
            .filter(move |other| same_kind(other) && *other != symbol)
    }

    fn neighbours(&self, symbol: Symbol) -> Vec<String> {
        match symbol {
            Symbol::Terminal(terminal) => self.grammar.bnf.terminals[terminal].neighbours(),
            Symbol::Rule(_) => Vec::new(),
        }
    }

    fn text(&mut self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Terminal(terminal) => self
                .rng
                .choice(self.grammar.bnf.terminals[terminal].samples())
                .unwrap_or_default(),
            Symbol::Rule(rule) => self.rule_texts[rule].clone(),
        }
    }

    /// A class gives way to a character just outside it, because that is where parsers err.
    /// Returns how to name the substitute, and its text.
    fn substitute(&mut self, symbol: Symbol) -> Option<(String, String)> {
        if let Some(text) = self.rng.choice(self.neighbours(symbol)) {
            return Some((format!("{text:?}"), text));
        }
        let other = self.rng.choice(self.others(symbol).collect::<Vec<_>>())?;
        Some((self.grammar.bnf.spell(&[other]), self.text(other)))
    }

    /// None if there is no slot.
    fn best(&mut self, operator: Operator, mut slots: Vec<Slot>) -> Option<Input> {
        self.rng.shuffle(&mut slots);
        let mut best: Option<(Merit, Input)> = None;
        for &slot in slots.iter().cycle().take(TRIES) {
            let (merit, input) = self.edit(operator, slot)?;
            if best.as_ref().is_none_or(|(best, _)| merit > *best) {
                best = Some((merit, input));
            }
            if merit.new && merit.invalid && merit.near {
                break;
            }
        }
        let (_, input) = best?;
        self.listed.insert(input.text.clone());
        Some(input)
    }

    fn edit(&mut self, operator: Operator, slot: Slot) -> Option<(Merit, Input)> {
        let Grammar { bnf, shortest } = self.grammar;
        let production = &bnf.productions[slot.production];
        let symbol = production.symbols[slot.position];
        let (middle, replacement) = match operator {
            Operator::DeleteTerminal | Operator::DeleteNonterminal => (String::new(), None),
            Operator::DuplicateTerminal | Operator::DuplicateNonterminal => {
                (self.text(symbol).repeat(2), None)
            }
            Operator::ReplaceTerminal | Operator::ReplaceNonterminal => {
                let (label, text) = self.substitute(symbol)?;
                (text, Some(label))
            }
        };
        let (before, after) = shortest.around(bnf, slot);
        let text = format!("{before}{middle}{after}");
        let known = self.validity.entry(text.clone());
        let valid = *known.or_insert_with(|| self.grammar.accepts(&text));
        let merit = Merit {
            new: !self.listed.contains(&text),
            invalid: !valid,
            near: replacement.is_none()
                || middle.chars().count() == self.text(symbol).chars().count(),
        };
        let input = Input {
            valid,
            text,
            origin: Origin::Mutation {
                operator,
                production: bnf.spell_production(slot.production),
                line: production.line,
                symbol: bnf.spell(&[symbol]),
                replacement,
            },
        };
        Some((merit, input))
    }
}
