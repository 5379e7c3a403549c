//! The body of a rule as plain Rust: each `$x` stands for what its kind says, and each `$(...)*` stands once.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};

use crate::extent::{Extent, holds, hull};
use crate::pretty::DOLLAR_IN_NAMES;

/// What a variable of a matcher takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fragment {
    Block,
    Expr,
    Ident,
    Item,
    Lifetime,
    Literal,
    Meta,
    Pat,
    PatParam,
    Path,
    Stmt,
    Tt,
    Ty,
    Vis,
}

impl Fragment {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "block" => Self::Block,
            "expr" | "expr_2021" => Self::Expr,
            "ident" => Self::Ident,
            "item" => Self::Item,
            "lifetime" => Self::Lifetime,
            "literal" => Self::Literal,
            "meta" => Self::Meta,
            "pat" => Self::Pat,
            "pat_param" => Self::PatParam,
            "path" => Self::Path,
            "stmt" => Self::Stmt,
            "tt" => Self::Tt,
            "ty" => Self::Ty,
            "vis" => Self::Vis,
            _ => return None,
        })
    }
}

/// The variables of a matcher.
#[derive(Debug, Default)]
pub struct Variables {
    pub fragments: HashMap<String, Fragment>,
    /// Those in a repetition.
    pub repeated: HashSet<String>,
}

struct Repetition {
    /// From the `$` to the `*`.
    outer: Range<usize>,
    /// The tokens between the brackets.
    inner: Range<usize>,
}

/// What the plain form of a file's rules does not show.
#[derive(Default)]
pub struct Templates {
    repetitions: Vec<Repetition>,
    /// The brackets between which an expansion may have tokens that regroup the code around them.
    loose: Vec<Range<usize>>,
    /// Whether the brackets that are being read are such.
    has_loose_tokens: bool,
    /// Where a variable stands that a repetition can go by.
    repeated: Vec<usize>,
}

impl Templates {
    pub fn plain(&mut self, body: &Group, variables: &Variables) -> TokenStream {
        let body = bracketed(Delimiter::Brace, Vec::from_iter(body.stream()), body.span());
        self.group(&body, variables, &[]).stream()
    }

    /// `bytes` with the whole of each repetition that has just one end in them.
    pub fn balanced(&self, mut bytes: Range<usize>) -> Range<usize> {
        // An inner repetition comes before those around it.
        for Repetition { outer, inner } in &self.repetitions {
            if overlap(&bytes, outer) && !holds(inner, &bytes) {
                bytes = hull(&bytes, outer);
            }
        }
        bytes
    }

    /// What to replace so that `bytes` are gone: with them, the brackets of each repetition that
    /// they fill. None if a repetition would be cut in two, or be left with no variable to go by.
    pub fn removable(&self, mut bytes: Range<usize>) -> Option<Range<usize>> {
        for Repetition { outer, inner } in &self.repetitions {
            let stays = |variable: &usize| inner.contains(variable) && !bytes.contains(variable);
            if holds(&bytes, inner) {
                bytes = hull(&bytes, outer);
            } else if overlap(&bytes, outer)
                && !(holds(inner, &bytes) && self.repeated.iter().any(stays))
            {
                return None;
            }
        }
        Some(bytes)
    }

    /// Whether `bytes` may be no node of an expansion, though they are one of the plain form.
    pub fn is_loose(&self, bytes: &Range<usize>) -> bool {
        let is_between =
            |brackets: &Range<usize>| brackets.start < bytes.start && bytes.end < brackets.end;
        self.loose.iter().any(is_between)
    }

    fn add(
        &mut self,
        tokens: TokenStream,
        variables: &Variables,
        around: Around,
        plain: &mut Vec<TokenTree>,
    ) {
        let tokens = Vec::from_iter(tokens);
        let mut rest = &tokens[..];
        while let [token, after @ ..] = rest {
            rest = match after {
                [TokenTree::Ident(name), after @ ..] if is_punct(token, "$") => {
                    let span = token.span().join(name.span()).unwrap_or(name.span());
                    let fragment = variables.fragments.get(&name.to_string()).copied();
                    if variables.repeated.contains(&name.to_string()) {
                        self.repeated.push(span.byte_range().start);
                    }
                    if fragment.map_or(name != "crate", |fragment| fragment == Fragment::Tt) {
                        self.has_loose_tokens = true;
                    }
                    let name = name.to_string().replace("r#", "");
                    let name = Ident::new(&format!("{DOLLAR_IN_NAMES}{name}"), span);
                    plain.extend(stand_in(name, fragment, around, plain, after.first()));
                    after
                }
                [TokenTree::Group(group), after @ ..] if is_punct(token, "$") => {
                    self.add(group.stream(), variables, around, plain);
                    let (separator, operator, after) = repetition_end(after);
                    let end = operator
                        .map_or(group.span(), TokenTree::span)
                        .byte_range()
                        .end;
                    let (start, inner) = (token.bytes().start, group.stream().bytes());
                    if !separator.iter().all(|token| is_punct(token, ",;")) {
                        self.has_loose_tokens = true;
                    }
                    let outer = start..end;
                    self.repetitions.push(Repetition { outer, inner });
                    after
                }
                _ => {
                    let token = match token {
                        TokenTree::Group(group) => self.group(group, variables, plain).into(),
                        other => other.clone(),
                    };
                    plain.push(token);
                    after
                }
            };
        }
    }

    fn group(&mut self, group: &Group, variables: &Variables, before: &[TokenTree]) -> Group {
        let mut content = Vec::new();
        match (group.delimiter(), before) {
            // Its own variables are read with its own rules.
            (_, [.., TokenTree::Ident(keyword), _, _]) if keyword == "macro_rules" => {
                return group.clone();
            }
            (Delimiter::Bracket, [.., hash])
                if is_punct(hash, "#") && group.to_string().contains('$') =>
            {
                content.push(Ident::new("allow", group.span()).into());
            }
            (delimiter, _) => {
                let around = match delimiter {
                    Delimiter::Brace => Around::Statements,
                    Delimiter::Parenthesis if names_a_function(before) => Around::Parameters,
                    _ => Around::Other,
                };
                let outer = std::mem::take(&mut self.has_loose_tokens);
                self.add(group.stream(), variables, around, &mut content);
                if std::mem::replace(&mut self.has_loose_tokens, outer) {
                    self.loose.push(group.span().byte_range());
                }
            }
        }
        bracketed(group.delimiter(), content, group.span())
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// What the brackets around a variable hold.
#[derive(Clone, Copy, PartialEq)]
enum Around {
    Statements,
    Parameters,
    Other,
}

fn stand_in(
    name: Ident,
    fragment: Option<Fragment>,
    around: Around,
    before: &[TokenTree],
    next: Option<&TokenTree>,
) -> Vec<TokenTree> {
    let (span, name) = (name.span(), TokenTree::from(name));
    let punct = |character, spacing| {
        let mut punct = Punct::new(character, spacing);
        punct.set_span(span);
        TokenTree::from(punct)
    };
    let braces = |content| TokenTree::from(bracketed(Delimiter::Brace, content, span));
    let ends_statement = |last: &TokenTree| is_punct(last, ";") || is_braces(last);
    let is_statement =
        around == Around::Statements && before.last().is_none_or(ends_statement) && next.is_none();
    let is_receiver = around == Around::Parameters
        && !before.iter().any(|token| is_punct(token, ",:"))
        && next.is_none_or(|next| is_punct(next, ","));
    match fragment {
        Some(Fragment::Block) => vec![braces(vec![name])],
        Some(Fragment::Lifetime) => vec![punct('\'', Spacing::Joint), name],
        Some(Fragment::Vis) => vec![Ident::new("pub", span).into()],
        Some(Fragment::Item | Fragment::Stmt) => {
            vec![name, punct('!', Spacing::Alone), braces(Vec::new())]
        }
        Some(Fragment::Tt) if is_statement => {
            vec![name, punct('!', Spacing::Alone), braces(Vec::new())]
        }
        _ if is_receiver => vec![Ident::new("self", span).into()],
        Some(Fragment::Tt) if is_between_operands(before, next) => vec![punct('+', Spacing::Alone)],
        _ => vec![name],
    }
}

/// As `$op` is in `$a $op $b`.
fn is_between_operands(before: &[TokenTree], next: Option<&TokenTree>) -> bool {
    let is_name = |token: &TokenTree| {
        let text = token.to_string();
        text == "self" || syn::parse_str::<Ident>(&text).is_ok()
    };
    let is_operand = |token: &TokenTree| match token {
        TokenTree::Ident(_) => is_name(token),
        TokenTree::Punct(_) => false,
        other => !is_braces(other),
    };
    before.last().is_some_and(is_operand)
        && next.is_some_and(|next| is_operand(next) || is_punct(next, "$*&"))
}

/// Whether the next round brackets hold a function's parameters.
fn names_a_function(before: &[TokenTree]) -> bool {
    let mut since_brackets =
        (before.iter().rev()).take_while(|t| !matches!(t, TokenTree::Group(_)));
    !before.last().is_some_and(|last| is_word(last, "fn"))
        && since_brackets.any(|token| is_word(token, "fn"))
}

/// What follows `$(...)`: the separator, the `*`, `+` or `?`, and the rest.
pub fn repetition_end(tokens: &[TokenTree]) -> (&[TokenTree], Option<&TokenTree>, &[TokenTree]) {
    // A separator is one token to rustc, and at most three here.
    match tokens
        .iter()
        .take(4)
        .position(|token| is_punct(token, "*+?"))
    {
        Some(at) => (&tokens[..at], Some(&tokens[at]), &tokens[at + 1..]),
        None => (&[], None, tokens),
    }
}

fn bracketed(delimiter: Delimiter, content: Vec<TokenTree>, span: Span) -> Group {
    let mut group = Group::new(delimiter, content.into_iter().collect());
    group.set_span(span);
    group
}

pub fn is_punct(token: &TokenTree, among: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if among.contains(punct.as_char()))
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name == word)
}

pub fn is_braces(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}
