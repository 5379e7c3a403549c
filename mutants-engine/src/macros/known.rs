//! The arguments of well-known macros, as expressions.

use std::collections::HashMap;

use syn::parse::ParseStream;
use syn::visit::{self, Visit};
use syn::{Expr, Macro, Token};

use crate::Extent;

/// What a macro does with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    /// The argument at this index is a format string.
    Format(usize),
    /// A value, a pattern and perhaps a guard.
    Matches,
    /// This many arguments are checked, and the rest are the message.
    Assertion(usize),
    DebugAssertion,
    Panic,
    Logging,
}

pub fn name(call: &Macro) -> String {
    let last = call.path.segments.last();
    last.map(|segment| syn::ext::IdentExt::unraw(&segment.ident).to_string())
        .unwrap_or_default()
}

/// The name before each `!` in a piece of code.
pub fn called_in(code: &str) -> impl Iterator<Item = &str> {
    let before_bangs = code.match_indices('!').map(|(bang, _)| &code[..bang]);
    before_bangs.filter_map(|before| {
        before
            .rsplit(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
    })
}

/// The names that `log` and `tracing` share.
pub fn logs(name: &str) -> bool {
    matches!(name, "trace" | "debug" | "info" | "warn" | "error")
}

pub fn kind(call: &Macro) -> Option<Kind> {
    kind_named(&name(call))
}

pub fn kind_named(name: &str) -> Option<Kind> {
    Some(match name {
        "vec" | "try" | "ready" | "pin" | "smallvec" => Kind::Plain,
        "format" | "format_args" | "print" | "println" => Kind::Format(0),
        "write" | "writeln" => Kind::Format(1),
        "matches" => Kind::Matches,
        "assert" | "ensure" => Kind::Assertion(1),
        "assert_eq" | "assert_ne" => Kind::Assertion(2),
        "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => Kind::DebugAssertion,
        "panic" | "unreachable" | "todo" | "unimplemented" | "bail" | "anyhow" => Kind::Panic,
        "eprint" | "eprintln" | "dbg" | "log" => Kind::Logging,
        name if logs(name) => Kind::Logging,
        _ => return None,
    })
}

/// The parsed arguments of each call in a file, by the offset of its `!`.
#[derive(Default)]
pub struct Arguments(HashMap<usize, Vec<Expr>>);

impl Arguments {
    pub fn of(file: &syn::File) -> Self {
        let mut arguments = Self::default();
        arguments.visit_file(file);
        arguments
    }

    pub(crate) fn parse(call: &Macro) -> Option<Vec<Expr>> {
        match kind(call)? {
            Kind::Matches => call.parse_body_with(value_and_guard).ok(),
            _ => call.parse_body_with(list).ok(),
        }
    }

    pub fn get(&self, call: &Macro) -> Option<&[Expr]> {
        self.0
            .get(&call.bang_token.bytes().start)
            .map(Vec::as_slice)
    }
}

impl Visit<'_> for Arguments {
    /// As a statement, `pin!(name);` declares a variable, which a switch would hide.
    fn visit_stmt_macro(&mut self, stmt: &syn::StmtMacro) {
        if name(&stmt.mac) != "pin" {
            self.visit_macro(&stmt.mac);
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        if let Some(arguments) = Self::parse(call) {
            arguments
                .iter()
                .for_each(|argument| visit::visit_expr(self, argument));
            self.0.insert(call.bang_token.bytes().start, arguments);
        }
    }
}

fn list(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut arguments = Vec::new();
    while !input.is_empty() {
        arguments.push(input.parse()?);
        if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(arguments)
}

fn value_and_guard(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut arguments = vec![input.parse()?];
    input.parse::<Token![,]>()?;
    syn::Pat::parse_multi_with_leading_vert(input)?;
    if input.parse::<Option<Token![if]>>()?.is_some() {
        arguments.push(input.parse()?);
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(arguments)
}
