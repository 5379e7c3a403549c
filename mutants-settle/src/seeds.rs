//! What the project already has: the literals of its code, and the calls in its tests and doctests.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Lit;

use crate::input::Value;

const LONGEST_TEXT: usize = 300;

/// In the order of the code, so that neighbours belong together.
#[derive(Clone, Debug, Default)]
pub struct Literals {
    pub(crate) texts: Vec<String>,
    pub(crate) integers: Vec<i128>,
    pub(crate) floats: Vec<f64>,
    pub(crate) chars: Vec<char>,
}

impl Literals {
    /// Those of any piece of code whose brackets match, outside its attributes and comments.
    pub fn of(code: &str) -> Self {
        let mut literals = Self::default();
        values(code.parse().unwrap_or_default())
            .into_iter()
            .for_each(|value| literals.add(value));
        literals
    }

    pub fn and(mut self, other: Self) -> Self {
        self.texts.extend(other.texts);
        self.integers.extend(other.integers);
        self.floats.extend(other.floats);
        self.chars.extend(other.chars);
        self
    }

    fn add(&mut self, value: Value) {
        fn add_new<T: PartialEq>(all: &mut Vec<T>, item: T) {
            // Looking only at the latest keeps this quick for a table of any size.
            if !all.iter().rev().take(200).any(|known| *known == item) {
                all.push(item);
            }
        }
        match value {
            Value::Text(text) if text.len() <= LONGEST_TEXT => add_new(&mut self.texts, text),
            Value::Integer(number) => add_new(&mut self.integers, number),
            Value::Float(number) => add_new(&mut self.floats, number),
            Value::Char(c) => add_new(&mut self.chars, c),
            _ => {}
        }
    }
}

#[derive(Debug, Default)]
pub struct Seeds {
    pub(crate) literals: Literals,
    /// The name of each function that is called with a literal, and the literals in each argument.
    pub(crate) calls: Vec<(String, Vec<Vec<Value>>)>,
}

impl Seeds {
    pub fn add_test(&mut self, code: &str) {
        let tokens: TokenStream = code.parse().unwrap_or_default();
        values(tokens.clone())
            .into_iter()
            .for_each(|value| self.literals.add(value));
        self.add_calls(tokens);
    }

    /// From the doc comments of a source file.
    pub fn add_doctests(&mut self, text: &str) {
        let comments = text.lines().filter_map(|line| {
            let line = line.trim_start_matches('\u{feff}').trim_start();
            line.strip_prefix("///").or(line.strip_prefix("//!"))
        });
        let mut block: Option<String> = None;
        for line in comments.map(str::trim_start) {
            match (block.take(), line.starts_with("```")) {
                (None, true) => block = Some(String::new()),
                (Some(code), true) => self.add_test(&code),
                (Some(code), false) => {
                    block = Some(code + line.strip_prefix("# ").unwrap_or(line) + "\n")
                }
                (None, false) => {}
            }
        }
    }

    /// Tokens show the calls inside a macro too.
    fn add_calls(&mut self, tokens: TokenStream) {
        let mut name = None;
        for token in tokens {
            if let TokenTree::Group(group) = &token {
                if let Some(name) = name.filter(|_| group.delimiter() == Delimiter::Parenthesis) {
                    let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                    let arguments = inner
                        .split(|token| is_sign(token, ','))
                        .filter(|tokens| !tokens.is_empty());
                    let arguments: Vec<_> = arguments
                        .map(|tokens| values(tokens.iter().cloned().collect()))
                        .collect();
                    if arguments.iter().any(|literals| !literals.is_empty()) {
                        self.calls.push((name, arguments));
                    }
                }
                self.add_calls(group.stream());
            }
            name = matches!(token, TokenTree::Ident(_)).then(|| token.to_string());
        }
    }
}

fn is_sign(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign)
}

fn values(tokens: TokenStream) -> Vec<Value> {
    let (mut found, mut is_attribute, mut sign) = (Vec::new(), false, 1);
    for token in tokens {
        match &token {
            TokenTree::Group(group) if !is_attribute => found.extend(values(group.stream())),
            TokenTree::Literal(literal) => match Lit::new(literal.clone()) {
                Lit::Str(text) => found.push(Value::Text(text.value())),
                Lit::ByteStr(bytes) => found.push(Value::Text(
                    bytes.value().into_iter().map(char::from).collect(),
                )),
                Lit::Char(c) => found.push(Value::Char(c.value())),
                Lit::Byte(byte) => found.extend([
                    Value::Char(byte.value().into()),
                    Value::Integer(byte.value().into()),
                ]),
                Lit::Int(number) => found.extend(
                    number
                        .base10_parse()
                        .map(|number: i128| Value::Integer(number * sign)),
                ),
                Lit::Float(number) => found.extend(
                    number
                        .base10_parse()
                        .map(|number: f64| Value::Float(number * sign as f64)),
                ),
                _ => {}
            },
            _ => {}
        }
        is_attribute = is_sign(&token, '#') || is_attribute && is_sign(&token, '!');
        sign = if is_sign(&token, '-') { -1 } else { 1 };
    }
    found
}
