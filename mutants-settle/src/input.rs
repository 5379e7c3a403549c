//! An input: a call, whose arguments are literals, lists and other calls.

use std::fmt::Write;

use crate::driver::protocol::{CALL, COUNT, SCALAR, escaped};

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub operation: usize,
    pub arguments: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Char(char),
    Integer(i128),
    Float(f64),
    /// Where bytes are wanted, each character stands for its lowest byte.
    Text(String),
    /// The items of a list, a tuple or an `Option`.
    List(Vec<Value>),
    Call(Call),
}

impl Call {
    /// Every value in it, outer ones first.
    pub fn values(&self) -> Vec<&Value> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(self.arguments.iter().rev()));
        while let Some(value) = pending.pop() {
            found.push(value);
            match value {
                Value::List(items)
                | Value::Call(Call {
                    arguments: items, ..
                }) => pending.extend(items.iter().rev()),
                _ => {}
            }
        }
        found
    }

    /// Itself, then the calls in it.
    pub fn calls(&self) -> Vec<&Call> {
        let inner = self.values().into_iter().filter_map(|value| match value {
            Value::Call(call) => Some(call),
            _ => None,
        });
        std::iter::once(self).chain(inner).collect()
    }

    /// How much there is to read. Shrinking makes this smaller.
    pub fn size(&self) -> usize {
        let of_char = |c: char| match c {
            'a' | '0' | '1' => 4,
            _ if c.is_ascii_alphanumeric() => 5,
            ' '..='~' | '\n' => 6,
            _ => 9,
        };
        let sizes = self.values().into_iter().map(|value| match value {
            Value::Bool(value) => usize::from(*value),
            Value::Char(c) => of_char(*c),
            // A large number is easier to read if it is round.
            Value::Integer(number) => {
                let digits = number
                    .to_string()
                    .bytes()
                    .filter(|digit| *digit != b'0')
                    .count();
                2 * (number.unsigned_abs() + 1).ilog2() as usize
                    + if *number > 999 { 4 * digits } else { digits }
            }
            Value::Float(number) => 4 * number.to_string().len() + usize::from(*number != 0.0),
            Value::Text(text) => text.chars().map(of_char).sum(),
            Value::List(items) => 6 * items.len(),
            Value::Call(_) => 40,
        });
        sizes.sum()
    }

    /// Appends its tokens, each after a tab.
    pub fn encode(&self, line: &mut String) {
        let _ = write!(line, "\t{CALL}{}", self.operation);
        for value in self.values() {
            let _ = match value {
                Value::Bool(value) => write!(line, "\t{SCALAR}{value}"),
                Value::Char(c) => write!(line, "\t{SCALAR}{}", escaped(&c.to_string())),
                Value::Integer(number) => write!(line, "\t{SCALAR}{number}"),
                Value::Float(number) => write!(line, "\t{SCALAR}{number}"),
                Value::Text(text) => write!(line, "\t{SCALAR}{}", escaped(text)),
                Value::List(items) => write!(line, "\t{COUNT}{}", items.len()),
                Value::Call(call) => write!(line, "\t{CALL}{}", call.operation),
            };
        }
    }
}
