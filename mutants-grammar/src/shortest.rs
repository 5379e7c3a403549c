//! The cheapest way to finish each rule, and to get to it from the start.

use crate::Problem;
use crate::rules::{Production, ProductionId, RuleId, Rules, START, Symbol};

/// The most bytes and expansions that the smallest input through a production may take.
const MAX_SIZE: u64 = 5_000;

/// A place in a production.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub production: ProductionId,
    pub position: usize,
}

#[derive(Debug)]
pub struct Shortest {
    /// For each rule, the production that ends soonest.
    pub ending: Vec<ProductionId>,
    /// For each rule but the start, where it stands in the smallest input that uses it.
    parent: Vec<Option<Slot>>,
}

impl Shortest {
    /// `bnf` has passed the checks.
    pub fn of(bnf: &Rules) -> Result<Self, Problem> {
        let lengths: Vec<_> = bnf
            .terminals
            .iter()
            .map(|terminal| terminal.plain().len() as u64)
            .collect();
        // An expansion counts too, so that a cycle of empty productions is never the cheapest way.
        let size_of = |production: &Production, sizes: &[u64]| {
            let parts = production.symbols.iter().map(|symbol| match *symbol {
                Symbol::Terminal(terminal) => lengths[terminal],
                Symbol::Rule(rule) => sizes[rule],
            });
            parts.fold(1, u64::saturating_add)
        };

        let mut sizes = vec![u64::MAX; bnf.rules.len()];
        let mut ending = vec![0; bnf.rules.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, production) in bnf.productions.iter().enumerate().rev() {
                let size = size_of(production, &sizes);
                if size < sizes[production.rule] {
                    (sizes[production.rule], ending[production.rule], changed) = (size, id, true);
                }
            }
        }

        let mut surroundings = vec![u64::MAX; bnf.rules.len()];
        let mut parent = vec![None; bnf.rules.len()];
        (surroundings[START], changed) = (0, true);
        let whole = |production: &Production, surroundings: &[u64]| {
            surroundings[production.rule].saturating_add(size_of(production, &sizes))
        };
        while std::mem::take(&mut changed) {
            for (id, production) in bnf.productions.iter().enumerate() {
                let size = whole(production, &surroundings);
                for (position, symbol) in production.symbols.iter().enumerate() {
                    if let Symbol::Rule(rule) = *symbol
                        && size <= MAX_SIZE
                        && size - sizes[rule] < surroundings[rule]
                    {
                        (surroundings[rule], changed) = (size - sizes[rule], true);
                        parent[rule] = Some(Slot {
                            production: id,
                            position,
                        });
                    }
                }
            }
        }

        let is_too_large = |production: &&Production| {
            surroundings[production.rule] != u64::MAX && whole(production, &surroundings) > MAX_SIZE
        };
        match bnf.productions.iter().find(is_too_large) {
            None => Ok(Self { ending, parent }),
            Some(production) => Err(Problem::new(
                production.line,
                format!(
                    "the smallest input for this alternative of {} takes more than {MAX_SIZE} bytes and expansions; give its parts shorter alternatives",
                    bnf.rules[production.rule].label
                ),
            )),
        }
    }

    /// The slots that lead from `rule` up to the start.
    pub fn path(&self, bnf: &Rules, rule: RuleId) -> Vec<Slot> {
        let up = |slot: &Slot| self.parent[bnf.productions[slot.production].rule];
        std::iter::successors(self.parent[rule], up).collect()
    }

    pub fn text(&self, bnf: &Rules, symbols: &[Symbol]) -> String {
        let mut text = String::new();
        let mut pending: Vec<_> = symbols.iter().rev().collect();
        while let Some(symbol) = pending.pop() {
            match *symbol {
                Symbol::Terminal(terminal) => text += &bnf.terminals[terminal].plain(),
                Symbol::Rule(rule) => {
                    pending.extend(bnf.productions[self.ending[rule]].symbols.iter().rev())
                }
            }
        }
        text
    }

    /// The text before and after `slot` in the smallest input that has it.
    pub fn around(&self, bnf: &Rules, slot: Slot) -> (String, String) {
        let (mut before, mut after) = (String::new(), String::new());
        let path = self.path(bnf, bnf.productions[slot.production].rule);
        for slot in std::iter::once(slot).chain(path) {
            let symbols = &bnf.productions[slot.production].symbols;
            before.insert_str(0, &self.text(bnf, &symbols[..slot.position]));
            after += &self.text(bnf, &symbols[slot.position + 1..]);
        }
        (before, after)
    }
}
