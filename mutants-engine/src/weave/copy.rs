//! Code copied onto one line, so that the original code after it keeps its line numbers.

use proc_macro2::Literal;
use syn::Lit;

use crate::extent::leaves;

/// The parameter of a tag that stands for `$`, which the tag would otherwise take for its own.
pub const DOLLAR: &str = "$__dollar";

/// Drops comments, and keeps where there was space between tokens, which `stringify!` shows.
pub fn flattened(code: &str) -> String {
    on_one_line(code, "$")
}

/// For a tag that is not in a rule. In one, that rule takes each `$` before the tag is defined.
pub fn escaped(code: &str) -> String {
    on_one_line(code, &format!("{DOLLAR} "))
}

fn on_one_line(code: &str, dollar: &str) -> String {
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
            _ if token == "$" => line += dollar,
            _ => line += token,
        }
    }
    line
}
