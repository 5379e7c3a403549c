//! Reads rules, and lowers each group and repetition to a rule of its own.

use std::collections::HashMap;

use crate::Problem;
use crate::lex::{self, Repeat, Token};
use crate::rules::{Production, Rule, RuleId, Rules, Symbol, TerminalId};
use crate::terminal::Terminal;

const MAX_TOKENS: usize = 20_000;
const MAX_NESTING: usize = 32;

/// A sequence of symbols, and the line on which it begins.
type Alternative = (Vec<Symbol>, usize);

pub fn rules(source: &str) -> Result<Rules, Problem> {
    let tokens = lex::tokens(source)?;
    if let Some((_, line)) = tokens.get(MAX_TOKENS) {
        let message = format!("the grammar has more than {MAX_TOKENS} tokens; test it in parts");
        return Err(Problem::new(*line, message));
    }
    let mut parser = Parser {
        rest: &tokens,
        line: 1,
        ..Parser::default()
    };
    loop {
        parser.rule()?;
        if parser.rest.is_empty() {
            return Ok(parser.bnf);
        }
    }
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a [(Token, usize)],
    /// Of the last token taken.
    line: usize,
    bnf: Rules,
    names: HashMap<&'a str, RuleId>,
    terminals: HashMap<&'a Terminal, TerminalId>,
}

impl<'a> Parser<'a> {
    /// The next token of the current rule.
    fn peek(&self) -> Option<&'a Token> {
        match self.rest {
            [] | [(Token::Name(_), _), (Token::Defines, _), ..] => None,
            [(token, _), ..] => Some(token),
        }
    }

    fn advance(&mut self) {
        self.line = self.rest[0].1;
        self.rest = &self.rest[1..];
    }

    fn eat(&mut self, token: &Token) -> bool {
        (self.peek() == Some(token))
            .then(|| self.advance())
            .is_some()
    }

    fn rule(&mut self) -> Result<(), Problem> {
        let [(Token::Name(name), line), (Token::Defines, _), ..] = self.rest else {
            let line = self.rest.first().map_or(self.line, |(_, line)| *line);
            let message = match self.peek() {
                Some(Token::Close) => "this ) closes nothing",
                Some(Token::Repeat(_)) => "put ?, * or + after one symbol or group, or in quotes",
                _ => "expected a rule, such as <digit> ::= \"0\" | \"1\"",
            };
            return Err(Problem::new(line, message));
        };
        self.advance();
        self.advance();
        let rule = self.named(name);
        if self.bnf.rules[rule].productions.is_empty() {
            self.bnf.rules[rule].line = *line;
        }
        let alternatives = self.alternatives(0)?;
        self.define(rule, alternatives);
        Ok(())
    }

    fn alternatives(&mut self, nesting: usize) -> Result<Vec<Alternative>, Problem> {
        let mut alternatives = Vec::new();
        loop {
            let line = self.peek().map_or(self.line, |_| self.rest[0].1);
            let mut symbols = Vec::new();
            while let Some(item) = self.item(nesting)? {
                symbols.extend(self.repeated(item));
            }
            alternatives.push((symbols, line));
            if !self.eat(&Token::Bar) {
                return Ok(alternatives);
            }
        }
    }

    /// A symbol or a group. None at the end of an alternative.
    fn item(&mut self, nesting: usize) -> Result<Option<Vec<Symbol>>, Problem> {
        let token = self.peek();
        if let Some(Token::Name(_) | Token::Terminal(_) | Token::Empty | Token::Open) = token {
            self.advance();
        }
        Ok(Some(match token {
            Some(Token::Name(name)) => vec![Symbol::Rule(self.named(name))],
            Some(Token::Terminal(terminal)) => {
                let id = self.terminals.entry(terminal).or_insert_with(|| {
                    self.bnf.terminals.push(terminal.clone());
                    self.bnf.terminals.len() - 1
                });
                vec![Symbol::Terminal(*id)]
            }
            Some(Token::Empty) => Vec::new(),
            Some(Token::Open) => self.group(nesting + 1)?,
            _ => return Ok(None),
        }))
    }

    fn group(&mut self, nesting: usize) -> Result<Vec<Symbol>, Problem> {
        let line = self.line;
        if nesting > MAX_NESTING {
            let message = format!("groups nest more than {MAX_NESTING} deep; give some a name");
            return Err(Problem::new(line, message));
        }
        let mut alternatives = self.alternatives(nesting)?;
        if !self.eat(&Token::Close) {
            return Err(Problem::new(line, "this ( has no closing )"));
        }
        if alternatives.len() == 1 {
            return Ok(alternatives.remove(0).0);
        }
        let spelt: Vec<_> = alternatives
            .iter()
            .map(|(symbols, _)| self.bnf.spell(symbols))
            .collect();
        let rule = self.add_rule(format!("({})", spelt.join(" | ")), false);
        self.define(rule, alternatives);
        Ok(vec![Symbol::Rule(rule)])
    }

    /// Applies the `?`, `*` or `+` that follows `item`, if one does.
    fn repeated(&mut self, item: Vec<Symbol>) -> Vec<Symbol> {
        let Some(Token::Repeat(repeat)) = self.peek() else {
            return item;
        };
        self.advance();
        let again = [&[Symbol::Rule(self.bnf.rules.len())], &item[..]].concat();
        let spelt = self.bnf.spell(&item);
        let spelt = if item.len() > 1 {
            format!("({spelt})")
        } else {
            spelt
        };
        let (sign, alternatives) = match repeat {
            Repeat::Optional => ('?', [Vec::new(), item]),
            Repeat::Any => ('*', [Vec::new(), again]),
            Repeat::Many => ('+', [item, again]),
        };
        let rule = self.add_rule(format!("{spelt}{sign}"), false);
        self.define(
            rule,
            alternatives.map(|symbols| (symbols, self.line)).into(),
        );
        vec![Symbol::Rule(rule)]
    }

    fn named(&mut self, name: &'a str) -> RuleId {
        if !self.names.contains_key(name) {
            let rule = self.add_rule(format!("<{name}>"), true);
            self.names.insert(name, rule);
        }
        self.names[name]
    }

    fn add_rule(&mut self, label: String, named: bool) -> RuleId {
        self.bnf.rules.push(Rule {
            label,
            named,
            line: self.line,
            productions: Vec::new(),
        });
        self.bnf.rules.len() - 1
    }

    fn define(&mut self, rule: RuleId, alternatives: Vec<Alternative>) {
        for (symbols, line) in alternatives {
            self.bnf.rules[rule]
                .productions
                .push(self.bnf.productions.len());
            self.bnf.productions.push(Production {
                rule,
                line,
                symbols,
            });
        }
    }
}
