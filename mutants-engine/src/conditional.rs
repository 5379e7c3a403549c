//! The parts of a file that a `cfg` removes, as far as tokens alone show them.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Words after which a comma does not end the item or statement.
const ITEM_WORDS: [&str; 8] = [
    "fn", "impl", "struct", "enum", "trait", "type", "const", "let",
];

/// The bytes under a `cfg` or in a `cfg_attr` whose predicate cannot hold. Where the end of an item is
/// in doubt, less is removed. Call this inside [`with_deep_stack`](crate::with_deep_stack).
pub fn removed_by_cfg(text: &str, may_hold: &dyn Fn(&str) -> bool) -> Vec<Range<usize>> {
    let mut removed = Vec::new();
    add_removed(text.parse().unwrap_or_default(), may_hold, &mut removed);
    removed
}

fn add_removed(
    tokens: TokenStream,
    may_hold: &dyn Fn(&str) -> bool,
    removed: &mut Vec<Range<usize>>,
) {
    let tokens = Vec::from_iter(tokens);
    let bytes = |from: usize, to: usize| {
        tokens[from].span().byte_range().start..tokens[to].span().byte_range().end
    };
    let (mut start, mut is_item, mut is_removed) = (0, false, false);
    for (at, token) in tokens.iter().enumerate() {
        let mut is_end = at + 1 == tokens.len();
        match token {
            TokenTree::Group(group) => {
                let is_led_by = |sign| at > 0 && is_sign(&tokens[at - 1], sign);
                let is_attribute = group.delimiter() == Delimiter::Bracket;
                let condition = is_attribute.then(|| condition(group.stream())).flatten();
                match condition.filter(|(_, predicate)| !may_hold(predicate)) {
                    Some((Kind::Attributes, _)) => removed.push(bytes(at, at)),
                    Some(_) if is_led_by('!') => return removed.push(bytes(0, tokens.len() - 1)),
                    Some(_) => is_removed |= is_led_by('#'),
                    None => add_removed(group.stream(), may_hold, removed),
                }
                is_end |= group.delimiter() == Delimiter::Brace;
                // An inner attribute belongs to no item that follows.
                is_end |= is_attribute && is_led_by('!');
            }
            TokenTree::Ident(word) => is_item |= ITEM_WORDS.iter().any(|it| word == it),
            _ => is_end |= is_sign(token, ';') || !is_item && is_sign(token, ','),
        }
        if is_end {
            removed.extend(is_removed.then(|| bytes(start, at)));
            (start, is_item, is_removed) = (at + 1, false, false);
        }
    }
}

/// What a predicate decides on.
enum Kind {
    Code,
    Attributes,
}

fn condition(attribute: TokenStream) -> Option<(Kind, String)> {
    let [TokenTree::Ident(name), TokenTree::Group(arguments)] = &Vec::from_iter(attribute)[..]
    else {
        return None;
    };
    let kind = match &*name.to_string() {
        "cfg" => Kind::Code,
        "cfg_attr" => Kind::Attributes,
        _ => return None,
    };
    let first = (arguments.stream().into_iter()).take_while(|token| !is_sign(token, ','));
    Some((kind, TokenStream::from_iter(first).to_string()))
}

fn is_sign(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == sign)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_false_cfg_removes_is_found_and_no_more() {
        for (text, kept) in [
            ("use a; #[cfg(off)] use b; use c;", "a c"),
            ("/// a\n#[cfg(off)] impl<A, B> b {} fn c() {}", "c"),
            ("#[cfg(on)] mod m { #[cfg(off)] fn f() { a } b }", "b"),
            ("struct S { #[cfg(off)] x: a, y: b }", "b"),
            ("#[cfg_attr(off, derive(a))] struct b;", "b"),
            ("//! a\n#![cfg(off)] use b; use c;", ""),
            ("//! a\n#[cfg(off)] use b; use c;", "a c"),
            ("mod m { #![cfg(off)] use a; } use b;", "b"),
            ("m! { if #[cfg(off)] { a } else { b } }", "b"),
            ("x[cfg(off)] + a", "a"),
            ("#[cfg(off)] a (", "a"),
        ] {
            let removed = removed_by_cfg(text, &|predicate| predicate != "off");
            let is_kept = |at: usize| !removed.iter().any(|bytes| bytes.contains(&at));
            let names = crate::words(text).filter(|word| ["a", "b", "c"].contains(word));
            let names = names.filter(|name| is_kept(name.as_ptr().addr() - text.as_ptr().addr()));
            assert_eq!(Vec::from_iter(names).join(" "), kept, "{text}");
        }
    }
}
