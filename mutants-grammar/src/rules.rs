//! A grammar as plain productions.

use crate::terminal::Terminal;

/// Indexes [`Rules::rules`].
pub type RuleId = usize;
/// Indexes [`Rules::productions`].
pub type ProductionId = usize;
/// Indexes [`Rules::terminals`].
pub type TerminalId = usize;

pub const START: RuleId = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Terminal(TerminalId),
    Rule(RuleId),
}

#[derive(Debug)]
pub struct Rule {
    /// `<name>`, or the text of the group or repetition that it stands for.
    pub label: String,
    pub named: bool,
    /// Where it is defined or, if it is not, where it is first used.
    pub line: usize,
    pub productions: Vec<ProductionId>,
}

#[derive(Debug)]
pub struct Production {
    pub rule: RuleId,
    pub line: usize,
    pub symbols: Vec<Symbol>,
}

#[derive(Debug, Default)]
pub struct Rules {
    pub rules: Vec<Rule>,
    pub productions: Vec<Production>,
    pub terminals: Vec<Terminal>,
}

impl Production {
    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        self.symbols.iter().filter_map(|symbol| match symbol {
            Symbol::Rule(rule) => Some(*rule),
            Symbol::Terminal(_) => None,
        })
    }

    pub fn terminals(&self) -> impl Iterator<Item = TerminalId> {
        self.symbols.iter().filter_map(|symbol| match symbol {
            Symbol::Terminal(terminal) => Some(*terminal),
            Symbol::Rule(_) => None,
        })
    }
}

impl Rules {
    /// The symbols as a grammar file would have them.
    pub fn spell(&self, symbols: &[Symbol]) -> String {
        if symbols.is_empty() {
            return "\"\"".to_owned();
        }
        let words = symbols.iter().map(|symbol| match *symbol {
            Symbol::Terminal(terminal) => self.terminals[terminal].to_string(),
            Symbol::Rule(rule) => self.rules[rule].label.clone(),
        });
        words.collect::<Vec<_>>().join(" ")
    }

    pub fn spell_production(&self, id: ProductionId) -> String {
        let Production { rule, symbols, .. } = &self.productions[id];
        format!("{} ::= {}", self.rules[*rule].label, self.spell(symbols))
    }
}
