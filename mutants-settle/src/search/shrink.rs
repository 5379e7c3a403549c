//! The inputs that are like one that was found, and simpler.

use crate::input::{Call, Value};
use crate::interface::{Holder, Shape};
use crate::vocabulary::{Leaf, Vocabulary};

/// Smallest first.
pub fn simpler(vocabulary: &Vocabulary, call: &Call) -> Vec<Call> {
    let inner = call.calls().into_iter().skip(1);
    let mut found: Vec<Call> = inner
        .filter(|inner| !vocabulary.word(inner).operation.is_standard)
        .cloned()
        .collect();
    for position in 0..call.values().len() {
        let mut options = Vec::new();
        vocabulary.change(&mut call.clone(), position, |shape, value| {
            options = simpler_values(vocabulary, shape, value)
        });
        found.extend(options.into_iter().map(|option| {
            let mut changed = call.clone();
            vocabulary.change(&mut changed, position, |_, value| *value = option.clone());
            changed
        }));
    }
    // Two texts may have to stay alike.
    let texts = call.values().into_iter().filter_map(|value| match value {
        Value::Text(text) => Some(text.chars()),
        _ => None,
    });
    let mut chars: Vec<char> = texts.flatten().collect();
    chars.sort_unstable();
    chars.dedup();
    let unused = ('a'..='z').find(|letter| !chars.contains(letter));
    for &old in &chars {
        for new in [None, unused, Some('1')] {
            let mut changed = call.clone();
            vocabulary.find(&mut changed, &mut |_, value| {
                if let Value::Text(text) = value {
                    *text = text.replace(old, &String::from_iter(new));
                }
                false
            });
            found.push(changed);
        }
    }
    // Of two operations that do the same, the earlier is nearer to the crate's root.
    let rank = |call: &Call| {
        (
            call.size(),
            call.calls()
                .iter()
                .map(|call| call.operation)
                .sum::<usize>(),
        )
    };
    found.extend(alike(vocabulary, call));
    let own = rank(call);
    found.retain(|other| {
        rank(other) < own
            && vocabulary
                .access(other)
                .is_some_and(|access| Some(access) <= vocabulary.access(call))
    });
    found.sort_by_cached_key(rank);
    found.dedup();
    found
}

/// The same arguments, given to each operation with the same types.
fn alike(vocabulary: &Vocabulary, call: &Call) -> Vec<Call> {
    let own = vocabulary.word(call);
    let others = vocabulary
        .words
        .iter()
        .filter(|(_, word)| (&word.parameters, &word.result) == (&own.parameters, &own.result));
    others
        .map(|(&operation, _)| Call {
            operation,
            arguments: call.arguments.clone(),
        })
        .collect()
}

fn simpler_values(vocabulary: &Vocabulary, shape: &Shape<Leaf>, value: &Value) -> Vec<Value> {
    match (shape, value) {
        (_, Value::Bool(_)) => vec![Value::Bool(false)],
        (_, Value::Char(_)) => vec![Value::Char('a')],
        (_, Value::Float(old)) => [0.0, 1.0, old.trunc(), (old / 2.0).trunc()]
            .map(Value::Float)
            .into(),
        (_, Value::Integer(old)) => {
            let rounded = (1..20)
                .map(|digits| old - old % 10_i128.pow(digits))
                .filter(|new| *new != 0);
            [
                0,
                1,
                2,
                3,
                5,
                10,
                old / 10,
                old / 2,
                old - old / 4,
                old - old.signum(),
            ]
            .into_iter()
            .chain(rounded)
            .map(Value::Integer)
            .collect()
        }
        (_, Value::Text(old)) => {
            let chars: Vec<char> = old.chars().collect();
            let plain = (0..chars.len().min(40)).map(|index| {
                let mut plain = chars.clone();
                plain[index] = if plain[index].is_ascii_digit() {
                    '0'
                } else {
                    'a'
                };
                plain
            });
            shortened(&chars)
                .into_iter()
                .chain(plain)
                .map(|chars| Value::Text(chars.into_iter().collect()))
                .collect()
        }
        (Shape::Holder(holder, _), Value::List(items)) if !matches!(holder, Holder::Array(_)) => {
            shortened(items).into_iter().map(Value::List).collect()
        }
        (Shape::Leaf(Leaf::Made(name)), Value::Call(old)) => {
            let inner = old
                .calls()
                .into_iter()
                .skip(1)
                .filter(|inner| vocabulary.word(inner).result == *name);
            inner
                .cloned()
                .chain(alike(vocabulary, old))
                .map(Value::Call)
                .collect()
        }
        _ => Vec::new(),
    }
}

/// With one stretch cut out, for stretches from the whole down to one item.
fn shortened<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let halves = std::iter::successors(Some(items.len()), |length| Some(length / 2))
        .take_while(|length| *length > 8);
    let mut found = Vec::new();
    for length in halves.chain(1..=items.len().min(8)) {
        let starts = 0..=items.len() - length;
        let step = if length > 8 {
            length
        } else {
            items.len().div_ceil(30)
        };
        found.extend(
            starts
                .step_by(step)
                .map(|start| [&items[..start], &items[start + length..]].concat()),
        );
    }
    found
}
