//! New inputs: made from the types of an operation, from a call in a test, or from another input.

use std::collections::{BTreeMap, HashMap};

use super::literals::Source;
use crate::input::{Call, Value};
use crate::interface::{Holder, Shape};
use crate::vocabulary::{Leaf, Vocabulary, Word};

const DEEPEST: usize = 3;
const LONGEST_LIST: usize = 40;

/// The operations that may be used, and the values that they have been seen to make.
pub struct Generator<'a> {
    pub vocabulary: &'a Vocabulary<'a>,
    /// What may stand at the root of an input.
    pub roots: Vec<usize>,
    /// By the name of a type: the operations that make one, each with how deep its calls must nest.
    makers: HashMap<&'a str, Vec<(usize, usize)>>,
    /// By the name of a type: the operations that take one.
    takers: HashMap<&'a str, Vec<usize>>,
    /// By the name of a type: calls that gave one.
    made: HashMap<&'a str, Vec<Call>>,
}

impl<'a> Generator<'a> {
    /// `usable` is from [`Vocabulary::usable`].
    pub fn new(vocabulary: &'a Vocabulary<'a>, usable: &BTreeMap<usize, usize>) -> Self {
        let (roots, makers, takers, made) = Default::default();
        let mut generator = Self {
            vocabulary,
            roots,
            makers,
            takers,
            made,
        };
        for (&number, &depth) in usable {
            let word = &vocabulary.words[&number];
            generator
                .makers
                .entry(&word.result)
                .or_default()
                .push((number, depth));
            if word.operation.is_standard {
                continue;
            }
            generator.roots.push(number);
            for leaf in word.parameters.iter().flat_map(Shape::leaves) {
                if let Leaf::Made(name) = leaf {
                    generator.takers.entry(name).or_default().push(number);
                }
            }
        }
        generator
    }

    /// With more operations, and the values that it knows.
    pub fn widened(self, usable: &BTreeMap<usize, usize>) -> Self {
        Self {
            made: self.made,
            ..Self::new(self.vocabulary, usable)
        }
    }

    /// Notes a call that gave a value.
    pub fn remember(&mut self, call: &Call) {
        let result = self.vocabulary.word(call).result.as_str();
        if self.takers.contains_key(result) && call.calls().len() <= 6 {
            self.made.entry(result).or_default().push(call.clone());
        }
    }

    pub fn call(&self, operation: usize, depth: usize, source: &mut Source) -> Call {
        let parameters = self.vocabulary.words[&operation].parameters.iter();
        let arguments = parameters
            .map(|shape| self.value(shape, depth, source))
            .collect();
        Call {
            operation,
            arguments,
        }
    }

    fn value(&self, shape: &Shape<Leaf>, depth: usize, source: &mut Source) -> Value {
        match shape.peeled() {
            Shape::Leaf(Leaf::Bool) => Value::Bool(source.rng.bool()),
            Shape::Leaf(Leaf::Char) => Value::Char(source.char()),
            Shape::Leaf(Leaf::Integer { least, most, .. }) => {
                Value::Integer(source.integer().clamp(*least, *most))
            }
            Shape::Leaf(Leaf::Float(_)) => Value::Float(source.float()),
            Shape::Leaf(Leaf::Text { .. } | Leaf::Bytes { .. }) => Value::Text(source.text()),
            Shape::Leaf(Leaf::Made(name)) => Value::Call(self.making(name, depth, source)),
            Shape::Tuple(parts) => Value::List(
                parts
                    .iter()
                    .map(|part| self.value(part, depth, source))
                    .collect(),
            ),
            Shape::Holder(holder, inner) => {
                let length = match holder {
                    Holder::Array(length) => *length,
                    Holder::Option => source.rng.usize(..3).min(1),
                    _ => source.rng.usize(..6),
                };
                Value::List(
                    (0..length)
                        .map(|_| self.value(inner, depth, source))
                        .collect(),
                )
            }
        }
    }

    fn making(&self, name: &str, depth: usize, source: &mut Source) -> Call {
        let known = self.made.get(name).filter(|_| source.rng.u8(..4) > 0);
        if let Some(call) = known.and_then(|calls| source.rng.choice(calls)) {
            return call.clone();
        }
        let makers = &self.makers[name];
        let shallowest = makers.iter().map(|(_, depth)| *depth).min().unwrap_or(0);
        let allowed = shallowest.max(DEEPEST.saturating_sub(depth + 1));
        let fitting: Vec<_> = makers
            .iter()
            .filter(|(_, needed)| *needed <= allowed)
            .collect();
        self.call(
            fitting[source.rng.usize(..fitting.len())].0,
            depth + 1,
            source,
        )
    }

    /// The call that a test makes, with the test's literals wherever they fit.
    pub fn as_in_test(
        &self,
        operation: usize,
        literals: &[Vec<Value>],
        source: &mut Source,
    ) -> Call {
        let mut call = self.call(operation, 0, source);
        let word = &self.vocabulary.words[&operation];
        let arguments = word.parameters.iter().zip(&mut call.arguments).rev();
        for ((shape, argument), literals) in arguments.zip(literals.iter().rev()) {
            let fitting = |shape: &Shape<Leaf>| {
                literals
                    .iter()
                    .filter(|value| fits(shape, value))
                    .cloned()
                    .collect::<Vec<_>>()
            };
            match shape.peeled() {
                Shape::Holder(Holder::Vec | Holder::Slice | Holder::Iterator, inner)
                    if !fitting(inner).is_empty() =>
                {
                    *argument = Value::List(fitting(inner));
                }
                _ => fitting(shape)
                    .into_iter()
                    .take(1)
                    .for_each(|value| *argument = value),
            }
        }
        call
    }

    /// An input that differs a little from another.
    pub fn vary(&self, parent: &Call, source: &mut Source) -> Call {
        let mut call = parent.clone();
        for _ in 0..[1, 1, 1, 2, 2, 4][source.rng.usize(..6)] {
            let values = call.values();
            let is_literal = |value: &Value| !matches!(value, Value::Call(_));
            let position = (0..2)
                .filter_map(|_| source.rng.choice(0..values.len()))
                .max_by_key(|&at| is_literal(values[at]));
            match (position, source.rng.u8(..16)) {
                (None, _) | (_, 0) => call = self.wrapped(call, None, source),
                (_, 1) => call = self.redirected(call, source),
                (Some(position), _) => {
                    let sibling = source.rng.choice(&values).map(|&value| value.clone());
                    self.vocabulary.change(&mut call, position, |shape, value| {
                        self.vary_value(shape, value, sibling.as_ref(), source)
                    });
                }
            }
        }
        call
    }

    /// A call of an operation that takes what `inner` gives, and if `result` is given, gives that.
    fn wrapped(&self, inner: Call, result: Option<&str>, source: &mut Source) -> Call {
        let takers = self
            .takers
            .get(self.vocabulary.word(&inner).result.as_str())
            .into_iter()
            .flatten();
        let takers: Vec<_> = takers
            .filter(|taker| {
                result.is_none_or(|result| self.vocabulary.words[taker].result == result)
            })
            .collect();
        match source.rng.choice(takers) {
            Some(&taker) => self.with_arguments(taker, &[Value::Call(inner)], source),
            None => inner,
        }
    }

    /// Another operation, with the arguments of this one where they fit.
    fn redirected(&self, call: Call, source: &mut Source) -> Call {
        let word = self.vocabulary.word(&call);
        let first = |word: &'a Word| word.parameters.first().map(Shape::peeled);
        let alike: Vec<_> = self
            .roots
            .iter()
            .filter(|root| first(&self.vocabulary.words[root]) == first(word))
            .collect();
        match source.rng.choice(alike) {
            Some(&other) => self.with_arguments(other, &call.arguments, source),
            None => call,
        }
    }

    fn with_arguments(&self, operation: usize, given: &[Value], source: &mut Source) -> Call {
        let (mut call, mut given) = (self.call(operation, 1, source), given.iter().peekable());
        self.vocabulary.find(&mut call, &mut |shape, value| {
            if let Some(next) = given.next_if(|next| self.suits(shape, next)) {
                *value = next.clone();
            }
            given.peek().is_none()
        });
        call
    }

    fn suits(&self, shape: &Shape<Leaf>, value: &Value) -> bool {
        match (shape.peeled(), value) {
            (Shape::Leaf(Leaf::Made(name)), Value::Call(call)) => {
                self.vocabulary.word(call).result == *name
            }
            (
                Shape::Holder(Holder::Vec | Holder::Slice | Holder::Iterator, inner),
                Value::List(items),
            ) => items.iter().all(|item| self.suits(inner, item)),
            _ => fits(shape, value),
        }
    }

    fn vary_value(
        &self,
        shape: &Shape<Leaf>,
        value: &mut Value,
        sibling: Option<&Value>,
        source: &mut Source,
    ) {
        let sibling = sibling
            .filter(|other| *other != value && self.suits(shape, other) && source.rng.u8(..3) == 0);
        *value = match (shape, &*value, sibling) {
            (_, _, Some(Value::Text(other))) => Value::Text(source.text_like(other)),
            (_, _, Some(other)) => other.clone(),
            _ if source.rng.u8(..12) == 0 => self.value(shape, 1, source),
            (_, Value::Text(old), _) => Value::Text(source.near_text(old)),
            (_, Value::Float(old), _) => Value::Float(source.near_float(*old)),
            (Shape::Leaf(Leaf::Integer { least, most, .. }), Value::Integer(old), _) => {
                Value::Integer(source.near_integer(*old).clamp(*least, *most))
            }
            (Shape::Leaf(Leaf::Made(name)), Value::Call(old), _) if source.rng.bool() => {
                Value::Call(self.wrapped(old.clone(), Some(name), source))
            }
            (
                Shape::Holder(Holder::Vec | Holder::Slice | Holder::Iterator, inner),
                Value::List(old),
                _,
            ) => {
                let (mut items, place) = (old.clone(), source.rng.usize(..=old.len()));
                match (source.rng.u8(..4), source.rng.choice(0..old.len())) {
                    (0, Some(one)) => drop(items.remove(one)),
                    (1, Some(one)) => items.swap(one, place.saturating_sub(1)),
                    (2, Some(one)) => items.insert(place, old[one].clone()),
                    _ => items.insert(place, self.value(inner, 1, source)),
                }
                items.truncate(LONGEST_LIST);
                Value::List(items)
            }
            _ => self.value(shape, 1, source),
        };
    }
}

fn fits(shape: &Shape<Leaf>, literal: &Value) -> bool {
    match (shape.peeled(), literal) {
        (Shape::Leaf(Leaf::Integer { least, most, .. }), Value::Integer(number)) => {
            (least..=most).contains(&number)
        }
        (Shape::Leaf(leaf), _) => matches!(
            (leaf, literal),
            (Leaf::Char, Value::Char(_))
                | (Leaf::Float(_), Value::Float(_))
                | (Leaf::Text { .. } | Leaf::Bytes { .. }, Value::Text(_))
        ),
        _ => false,
    }
}
