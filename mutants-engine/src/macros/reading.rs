//! The syntax of each rule and call in a file.

use std::collections::HashMap;
use std::ops::Range;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Macro, Signature, Stmt};

use super::known::{Arguments, kind, name};
use super::matcher::Capture;
use super::rule::{Rule, Rules};
use super::scan::{Piece, Scan};
use super::template::{Fragment, Templates, Variables, is_punct};
use crate::Extent;
use crate::pretty::DOLLAR_IN_NAMES;

/// Their arguments are text, types or assembly, or only go to a log or a message.
const NO_CODE: &str = "stringify concat cfg env option_env include include_str include_bytes asm \
    global_asm naked_asm compile_error offset_of quote quote_spanned parse_quote parse_quote_spanned \
    format_ident Token span event trace_span debug_span info_span warn_span error_span eyre format_err";

/// The body of one rule, or the arguments of one call.
pub struct Reading {
    pub bytes: Range<usize>,
    pub pieces: Vec<Piece>,
    /// Code may stand between the pieces.
    pub has_gaps: bool,
}

#[derive(Default)]
pub struct Readings {
    /// By the offset of the `!`.
    by_macro: HashMap<usize, Vec<Reading>>,
    pub templates: Templates,
}

pub fn holds_no_code(call: &Macro) -> bool {
    let name = name(call);
    call.tokens.is_empty() || NO_CODE.split(' ').any(|known| known == name)
}

impl Readings {
    /// Adds the known macros within to `arguments`. Code for which `is_allowed` fails is left unread.
    pub fn of<'a>(
        file: &syn::File,
        rules: &'a Rules<'a>,
        arguments: &mut Arguments,
        is_allowed: fn(&Stmt) -> bool,
    ) -> Self {
        let mut reader = Reader {
            found: Self::default(),
            rules,
            is_allowed,
        };
        reader.visit_file(file);
        let readings = reader.found.by_macro.values().flatten();
        for piece in readings.flat_map(|reading| &reading.pieces) {
            arguments.visit_stmt(&piece.stmt);
        }
        reader.found
    }

    /// One for each rule of a definition, and one for a call. None if it was not read.
    pub fn get(&self, call: &Macro) -> Option<&[Reading]> {
        let found = self.by_macro.get(&call.bang_token.bytes().start);
        found.map(Vec::as_slice)
    }

    pub fn statements(&self, call: &Macro) -> impl Iterator<Item = &Stmt> {
        let readings = self.get(call).into_iter().flatten();
        readings
            .flat_map(|reading| &reading.pieces)
            .map(|piece| &piece.stmt)
    }
}

struct Reader<'a> {
    found: Readings,
    rules: &'a Rules<'a>,
    is_allowed: fn(&Stmt) -> bool,
}

impl Reader<'_> {
    fn finish(&mut self, bytes: Range<usize>, scan: Scan) -> Reading {
        let (all, mut pieces) = (scan.pieces.len(), scan.pieces);
        pieces.retain(|piece| (self.is_allowed)(&piece.stmt));
        pieces.iter().for_each(|piece| self.visit_stmt(&piece.stmt));
        let has_gaps = scan.has_gaps || pieces.len() < all;
        Reading {
            bytes,
            pieces,
            has_gaps,
        }
    }

    /// Of a macro of the project, only what the first matching rule takes for code.
    fn call(&self, call: &Macro) -> Scan {
        let (rules, mut scan) = ((self.rules)(&name(call)), Scan::default());
        if rules.is_empty() {
            scan.read(call.tokens.clone());
            return scan;
        }
        let mut matches = rules.iter().enumerate();
        let matched =
            matches.find_map(|(at, rule)| Some((at, rule.matcher.captures(call.tokens.clone())?)));
        scan.has_gaps = matched.is_none();
        let Some((at, captures)) = matched.filter(|(at, _)| !rules[*at].makes_tests) else {
            return scan;
        };
        // With the braces of a switch around it, an expression could match an earlier rule.
        let has_rival = rules[..at].iter().any(|rule| rule.matcher.takes_braces());
        for Capture {
            variable,
            fragment,
            tokens,
        } in &captures
        {
            let Some(used) = rules[at].uses.get(*variable).filter(|used| used.is_code()) else {
                continue;
            };
            let first = scan.pieces.len();
            match fragment {
                Fragment::Expr | Fragment::Literal | Fragment::Block => {
                    let expr = syn::parse2(tokens.clone());
                    expr.into_iter()
                        .for_each(|expr| scan.add(Stmt::Expr(expr, None)));
                }
                Fragment::Item | Fragment::Stmt => scan.read(tokens.clone()),
                // Tokens that are handed on may be another macro's pattern.
                Fragment::Tt if used.is_emitted => scan.read(tokens.clone()),
                Fragment::Tt => {
                    let text = tokens.to_string();
                    let mut own_words = text.split_whitespace().filter(|word| {
                        word.starts_with(|first: char| {
                            first.is_alphanumeric() && first != DOLLAR_IN_NAMES
                        })
                    });
                    scan.has_gaps |= own_words.nth(1).is_some();
                }
                _ => {}
            }
            for piece in &mut scan.pieces[first..] {
                piece.signature =
                    (used.signature.as_deref()).and_then(|text| signature(text, &captures));
                // With several rules, the edit could lead to another.
                (piece.cfgs).extend(used.predicate().filter(|_| rules.len() == 1));
                piece.is_result = *fragment == Fragment::Expr && !used.is_more_than_a_result;
                piece.is_sensitive =
                    used.may_be_quoted(self.rules) || has_rival && *fragment == Fragment::Expr;
            }
        }
        scan
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_macro(&mut self, call: &Macro) {
        let readings = if holds_no_code(call) {
            return;
        } else if call.path.is_ident("macro_rules") {
            let read = |(rule, body): (Rule, Group)| {
                let mut scan = Scan::default();
                scan.read(self.found.templates.plain(&body, &rule.variables));
                self.finish(body.span().byte_range(), scan)
            };
            Rule::all_in(call.tokens.clone())
                .into_iter()
                .map(read)
                .collect()
        } else if kind(call).is_some() {
            let arguments = Arguments::parse(call).unwrap_or_default();
            return arguments
                .iter()
                .for_each(|argument| visit::visit_expr(self, argument));
        } else {
            vec![self.finish(call.bytes(), self.call(call))]
        };
        self.found
            .by_macro
            .insert(call.bang_token.bytes().start, readings);
    }
}

/// The signature that a rule writes, with the arguments of a call in it.
fn signature(written: &str, captures: &[Capture]) -> Option<Signature> {
    fn substituted(tokens: TokenStream, captures: &[Capture]) -> TokenStream {
        let (mut result, mut tokens) = (TokenStream::new(), tokens.into_iter().peekable());
        while let Some(token) = tokens.next() {
            let name = tokens
                .peek()
                .filter(|_| is_punct(&token, "$"))
                .map(ToString::to_string);
            let capture = captures
                .iter()
                .find(|capture| Some(capture.variable) == name.as_deref());
            match (capture, token) {
                (Some(capture), _) => result.extend(tokens.next().map(|_| capture.tokens.clone())),
                (None, TokenTree::Group(group)) => {
                    result.extend([TokenTree::from(Group::new(
                        group.delimiter(),
                        substituted(group.stream(), captures),
                    ))]);
                }
                (None, other) => result.extend([other]),
            }
        }
        result
    }
    let tokens = Group::new(
        Delimiter::None,
        substituted(written.parse().ok()?, captures),
    );
    syn::parse2(Templates::default().plain(&tokens, &Variables::default())).ok()
}
