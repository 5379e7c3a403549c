//! A small set of valid inputs that uses every terminal or every production.

use fastrand::Rng;
use fixedbitset::FixedBitSet;

use crate::grammar::{Grammar, ProductionId, RuleId, START, Symbol};
use crate::inputs::{Coverage, Input, Inputs, Origin};

/// How many uncovered productions one input takes in passing. More would make it hard to read.
const DETOURS: usize = 12;

#[derive(Clone, Copy)]
enum Goal {
    Terminals,
    Productions,
}

impl Grammar {
    pub fn cover_terminals(&self, seed: u64) -> Inputs {
        Cover::new(self, Goal::Terminals, seed).inputs()
    }

    pub fn cover_productions(&self, seed: u64) -> Inputs {
        Cover::new(self, Goal::Productions, seed).inputs()
    }
}

struct Cover<'a> {
    grammar: &'a Grammar,
    goal: Goal,
    rng: Rng,
    /// The terminals or productions used so far.
    covered: FixedBitSet,
}

struct Derived {
    target: ProductionId,
    text: String,
    productions: FixedBitSet,
}

impl<'a> Cover<'a> {
    fn new(grammar: &'a Grammar, goal: Goal, seed: u64) -> Self {
        let (rng, covered) = (Rng::with_seed(seed), FixedBitSet::new());
        Self {
            grammar,
            goal,
            rng,
            covered,
        }
    }

    /// What using `production` covers.
    fn gains(&self, production: ProductionId) -> Vec<usize> {
        match self.goal {
            Goal::Terminals => self.grammar.bnf.productions[production]
                .terminals()
                .collect(),
            Goal::Productions => vec![production],
        }
    }

    fn wants(&self, production: ProductionId) -> bool {
        self.gains(production)
            .iter()
            .any(|&gain| !self.covered.contains(gain))
    }

    fn inputs(mut self) -> Inputs {
        let bnf = &self.grammar.bnf;
        let mut all = Vec::new();
        for target in 0..bnf.productions.len() {
            if self.wants(target) {
                all.push(self.derive(target));
            }
        }
        if all.is_empty() {
            // A grammar with no terminal still has the empty input.
            all.push(self.derive(0));
        }

        // A later input may use all that an earlier one was made for.
        let mut kept: Vec<Derived> = Vec::new();
        let mut productions = FixedBitSet::new();
        self.covered.clear();
        for derived in all.into_iter().rev() {
            if kept.is_empty() || derived.productions.ones().any(|id| self.wants(id)) {
                let gains: Vec<_> = derived
                    .productions
                    .ones()
                    .flat_map(|id| self.gains(id))
                    .collect();
                self.covered.extend(gains);
                productions.union_with(&derived.productions);
                if kept.iter().all(|other| other.text != derived.text) {
                    kept.push(derived);
                }
            }
        }
        let inputs = kept.into_iter().rev().map(|derived| Input {
            text: derived.text,
            valid: true,
            origin: Origin::Cover {
                production: bnf.spell_production(derived.target),
                line: bnf.productions[derived.target].line,
            },
        });
        Inputs {
            inputs: inputs.collect(),
            coverage: Coverage::of(bnf, &productions),
            capped: false,
        }
    }

    /// Goes the shortest way to `target`, and takes uncovered productions where it has a choice.
    fn derive(&mut self, target: ProductionId) -> Derived {
        let Grammar { bnf, shortest } = self.grammar;
        let mut path = shortest.path(bnf, bnf.productions[target].rule);
        self.covered.extend(self.gains(target));
        let (mut text, mut productions) = (String::new(), FixedBitSet::new());
        let mut detours = DETOURS;
        let mut pending = vec![(Symbol::Rule(START), true)];
        while let Some((symbol, on_path)) = pending.pop() {
            let (production, onward) = match symbol {
                Symbol::Terminal(terminal) => {
                    text.extend(self.rng.choice(bnf.terminals[terminal].samples()));
                    continue;
                }
                Symbol::Rule(_) if on_path => path.pop().map_or((target, None), |slot| {
                    (slot.production, Some(slot.position))
                }),
                Symbol::Rule(rule) => (self.choose(rule, &mut detours), None),
            };
            productions.grow_and_insert(production);
            self.covered.extend(self.gains(production));
            let symbols = bnf.productions[production].symbols.iter().enumerate().rev();
            pending.extend(symbols.map(|(position, symbol)| (*symbol, onward == Some(position))));
        }
        Derived {
            target,
            text,
            productions,
        }
    }

    fn choose(&mut self, rule: RuleId, detours: &mut usize) -> ProductionId {
        let productions = self.grammar.bnf.rules[rule].productions.iter().copied();
        let wanted: Vec<_> = productions
            .filter(|&id| *detours > 0 && self.wants(id))
            .collect();
        let detour = self.rng.choice(wanted).inspect(|_| *detours -= 1);
        detour.unwrap_or(self.grammar.shortest.ending[rule])
    }
}
