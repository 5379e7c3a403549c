//! A small set of valid inputs that uses every terminal or every production.

use std::collections::HashSet;

use fastrand::Rng;
use fixedbitset::FixedBitSet;

use crate::Grammar;
use crate::inputs::{Coverage, Input, Inputs, Origin};
use crate::rules::{ProductionId, RuleId, Symbol, TerminalId};

/// How many uncovered productions one input takes in passing. More would make it hard to read.
const DETOURS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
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

/// Something that one of the inputs must use.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Production(ProductionId),
    /// Indexes the terminal's [`ends`](crate::terminal::Terminal::ends).
    End(TerminalId, usize),
}

struct Cover<'a> {
    grammar: &'a Grammar,
    goal: Goal,
    rng: Rng,
    /// By terminal.
    ends: Vec<Vec<String>>,
    met: HashSet<Need>,
}

struct Derived {
    target: ProductionId,
    text: String,
    productions: FixedBitSet,
    needs: Vec<Need>,
}

/// What is still to be written.
enum Part {
    End(TerminalId, usize),
    /// A rule on the way to the target.
    Onward,
    Aside(RuleId),
}

impl<'a> Cover<'a> {
    fn new(grammar: &'a Grammar, goal: Goal, seed: u64) -> Self {
        let terminals = grammar.bnf.terminals.iter();
        Self {
            grammar,
            goal,
            rng: Rng::with_seed(seed),
            ends: terminals.map(|terminal| terminal.ends()).collect(),
            met: HashSet::new(),
        }
    }

    fn unused_ends(&self, terminal: TerminalId) -> impl Iterator<Item = usize> {
        (0..self.ends[terminal].len())
            .filter(move |&end| !self.met.contains(&Need::End(terminal, end)))
    }

    fn wants(&self, production: ProductionId) -> bool {
        let mut terminals = self.grammar.bnf.productions[production].terminals();
        self.goal == Goal::Productions && !self.met.contains(&Need::Production(production))
            || terminals.any(|terminal| self.unused_ends(terminal).next().is_some())
    }

    fn inputs(mut self) -> Inputs {
        let bnf = &self.grammar.bnf;
        let mut all = Vec::new();
        for target in 0..bnf.productions.len() {
            while self.wants(target) {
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
        self.met.clear();
        for derived in all.into_iter().rev() {
            if kept.is_empty() || derived.needs.iter().any(|need| !self.met.contains(need)) {
                self.met.extend(&derived.needs);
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
        self.met.insert(Need::Production(target));
        let mut derived = Derived {
            target,
            text: String::new(),
            productions: FixedBitSet::new(),
            needs: Vec::new(),
        };
        let mut detours = DETOURS;
        let mut pending = vec![Part::Onward];
        while let Some(part) = pending.pop() {
            let (production, onward) = match part {
                Part::End(terminal, end) => {
                    derived.text += &self.ends[terminal][end];
                    derived.needs.push(Need::End(terminal, end));
                    continue;
                }
                Part::Onward => path.pop().map_or((target, None), |slot| {
                    (slot.production, Some(slot.position))
                }),
                Part::Aside(rule) => (self.choose(rule, &mut detours), None),
            };
            derived.productions.grow_and_insert(production);
            if self.goal == Goal::Productions {
                self.met.insert(Need::Production(production));
                derived.needs.push(Need::Production(production));
            }
            // Terminals are settled now, or left recursion would take the same detour again and again.
            let symbols = bnf.productions[production].symbols.iter().enumerate().rev();
            pending.extend(symbols.map(|(position, symbol)| match *symbol {
                Symbol::Terminal(terminal) => Part::End(terminal, self.take_end(terminal)),
                Symbol::Rule(_) if onward == Some(position) => Part::Onward,
                Symbol::Rule(rule) => Part::Aside(rule),
            }));
        }
        derived
    }

    fn take_end(&mut self, terminal: TerminalId) -> usize {
        let unused: Vec<_> = self.unused_ends(terminal).collect();
        let end = self.rng.choice(unused);
        let end = end.unwrap_or_else(|| self.rng.usize(..self.ends[terminal].len()));
        self.met.insert(Need::End(terminal, end));
        end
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
