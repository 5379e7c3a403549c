//! Code copied onto one line, so that the original code after it keeps its line numbers.

use std::ops::Range;

use proc_macro2::{Literal, TokenStream, TokenTree};
use syn::Lit;

/// The parameter of a tag that stands for `$`, which the tag would otherwise take for its own.
pub const DOLLAR: &str = "$__dollar";

/// The bytes of every token and bracket, in order. A doc comment counts several times.
pub fn leaves(tokens: TokenStream) -> Vec<Range<usize>> {
    fn collect(tokens: TokenStream, found: &mut Vec<Range<usize>>) {
        for token in tokens {
            if let TokenTree::Group(group) = token {
                found.push(group.span_open().byte_range());
                collect(group.stream(), found);
                found.push(group.span_close().byte_range());
            } else {
                found.push(token.span().byte_range());
            }
        }
    }
    let mut found = Vec::new();
    collect(tokens, &mut found);
    found
}

/// Drops comments, and keeps where there was space between tokens, which `stringify!` shows.
pub fn flattened(code: &str) -> String {
    let tokens = code
        .contains(['\n', '/', '$'])
        .then(|| code.parse().ok())
        .flatten();
    let Some(tokens) = tokens else {
        return code.replace('\n', " ");
    };
    let (mut line, mut done) = (String::with_capacity(code.len()), 0);
    for bytes in leaves(tokens) {
        let token = &code[bytes.clone()];
        if bytes.start < done {
            continue;
        }
        line.extend((bytes.start > done).then_some(' '));
        done = bytes.end;
        if token.starts_with("//") || token.starts_with("/*") {
            continue;
        }
        match token
            .contains('\n')
            .then(|| syn::parse_str(&token.replace("\r\n", "\n")))
        {
            Some(Ok(Lit::Str(text))) => line += &Literal::string(&text.value()).to_string(),
            Some(Ok(Lit::ByteStr(text))) => {
                line += &Literal::byte_string(&text.value()).to_string()
            }
            Some(Ok(Lit::CStr(text))) => line += &Literal::c_string(&text.value()).to_string(),
            _ if token == "$" => line.extend([DOLLAR, " "]),
            _ => line += token,
        }
    }
    line
}
