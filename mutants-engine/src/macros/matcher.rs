//! The left side of a rule, and what it makes of the arguments of a call.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, Token};

use super::template::{Fragment, Variables, is_punct, repetition_end};
use crate::pretty::DOLLAR_IN_NAMES;

/// It holds no token, so that it can pass between threads.
#[derive(Debug)]
pub struct Matcher(Vec<Pattern>);

#[derive(Debug)]
enum Pattern {
    Token(String),
    Group(Delimiter, Matcher),
    Variable(String, Fragment),
    Repetition {
        content: Matcher,
        separator: Matcher,
        /// Its operator is `?`.
        is_optional: bool,
    },
}

/// The tokens that a variable takes. All of a `$($x:tt)*` come as one.
pub struct Capture<'a> {
    pub variable: &'a str,
    pub fragment: Fragment,
    pub tokens: TokenStream,
}

impl Matcher {
    /// Adds its variables to `variables`.
    pub fn new(tokens: impl IntoIterator<Item = TokenTree>, variables: &mut Variables) -> Self {
        let (tokens, mut patterns) = (Vec::from_iter(tokens), Vec::new());
        let mut rest = &tokens[..];
        while let [token, after @ ..] = rest {
            let pattern;
            (pattern, rest) = match (token, after) {
                (_, [TokenTree::Ident(name), _, kind, after @ ..])
                    if is_punct(token, "$")
                        && let Some(fragment) = Fragment::named(&kind.to_string()) =>
                {
                    variables.fragments.insert(name.to_string(), fragment);
                    (Pattern::Variable(name.to_string(), fragment), after)
                }
                (_, [TokenTree::Group(group), after @ ..]) if is_punct(token, "$") => {
                    let (separator, operator, after) = repetition_end(after);
                    let mut inner = Variables::default();
                    let content = Self::new(group.stream(), &mut inner);
                    variables.repeated.extend(inner.fragments.keys().cloned());
                    variables.fragments.extend(inner.fragments);
                    let repetition = Pattern::Repetition {
                        content,
                        separator: Self::new(separator.to_vec(), variables),
                        is_optional: operator.is_some_and(|operator| is_punct(operator, "?")),
                    };
                    (repetition, after)
                }
                (TokenTree::Group(group), _) => {
                    let content = Self::new(group.stream(), variables);
                    (Pattern::Group(group.delimiter(), content), after)
                }
                _ => (Pattern::Token(token.to_string()), after),
            };
            patterns.push(pattern);
        }
        Self(patterns)
    }

    /// None if the arguments do not match.
    pub fn captures(&self, arguments: TokenStream) -> Option<Vec<Capture<'_>>> {
        let mut found = Vec::new();
        let whole = |input: ParseStream| self.take(input, &mut found);
        whole.parse2(arguments).ok().map(|()| found)
    }

    /// Whether it asks for a block anywhere, or for code in braces.
    pub fn takes_braces(&self) -> bool {
        self.0.iter().any(|pattern| match pattern {
            Pattern::Group(Delimiter::Brace, _) | Pattern::Variable(_, Fragment::Block) => true,
            Pattern::Group(_, content) | Pattern::Repetition { content, .. } => {
                content.takes_braces()
            }
            _ => false,
        })
    }

    fn take<'a>(&'a self, input: ParseStream, found: &mut Vec<Capture<'a>>) -> syn::Result<()> {
        (self.0.iter()).try_for_each(|pattern| pattern.take(input, found))
    }
}

impl Pattern {
    fn take<'a>(&'a self, input: ParseStream, found: &mut Vec<Capture<'a>>) -> syn::Result<()> {
        let mismatch = || Err(input.error("the rule does not match"));
        match self {
            Self::Token(text) => match input.parse()? {
                TokenTree::Group(_) => mismatch(),
                token if token.to_string() == *text => Ok(()),
                _ => mismatch(),
            },
            Self::Group(delimiter, content) => match input.parse::<Group>()? {
                group if group.delimiter() == *delimiter => {
                    (|inner: ParseStream| content.take(inner, found)).parse2(group.stream())
                }
                _ => mismatch(),
            },
            Self::Variable(variable, fragment) => {
                capture(variable, *fragment, input, found, |input| {
                    skip(*fragment, input)
                })
            }
            Self::Repetition {
                content,
                separator,
                is_optional,
            } => {
                if let ([Self::Variable(variable, Fragment::Tt)], [], false) =
                    (&content.0[..], &separator.0[..], is_optional)
                {
                    let all = |input: ParseStream| {
                        while !input.is_empty() {
                            input.parse::<TokenTree>()?;
                        }
                        Ok(())
                    };
                    return capture(variable, Fragment::Tt, input, found, all);
                }
                let mut lead = None;
                loop {
                    let (turn, before) = (input.fork(), found.len());
                    let mut parts = lead.into_iter().chain([content]);
                    let taken = parts.try_for_each(|part: &Matcher| part.take(&turn, found));
                    if taken.is_err() || turn.cursor() == input.cursor() {
                        found.truncate(before);
                        return Ok(());
                    }
                    input.advance_to(&turn);
                    lead = Some(separator);
                    if *is_optional {
                        return Ok(());
                    }
                }
            }
        }
    }
}

fn capture<'a>(
    variable: &'a str,
    fragment: Fragment,
    input: ParseStream,
    found: &mut Vec<Capture<'a>>,
    skip: impl FnOnce(ParseStream) -> syn::Result<()>,
) -> syn::Result<()> {
    let (mut cursor, mut tokens) = (input.cursor(), TokenStream::new());
    skip(input)?;
    while cursor < input.cursor()
        && let Some((token, next)) = cursor.token_tree()
    {
        tokens.extend([token]);
        cursor = next;
    }
    found.push(Capture {
        variable,
        fragment,
        tokens,
    });
    Ok(())
}

fn skip(fragment: Fragment, input: ParseStream) -> syn::Result<()> {
    let is_variable = |(name, _): (Ident, _)| name.to_string().starts_with(DOLLAR_IN_NAMES);
    match fragment {
        Fragment::Block => input.parse::<syn::Block>().map(drop),
        Fragment::Expr => input.parse::<syn::Expr>().map(drop),
        Fragment::Literal if input.cursor().ident().is_some_and(is_variable) => {
            skip(Fragment::Ident, input)
        }
        Fragment::Ident if input.peek(Token![_]) => Err(input.error("`_` is no name")),
        Fragment::Ident => Ident::parse_any(input).map(drop),
        Fragment::Item => input.parse::<syn::Item>().map(drop),
        Fragment::Lifetime => input.parse::<syn::Lifetime>().map(drop),
        Fragment::Literal => input.parse::<syn::Lit>().map(drop),
        Fragment::Meta => input.parse::<syn::Meta>().map(drop),
        Fragment::Pat => syn::Pat::parse_multi_with_leading_vert(input).map(drop),
        Fragment::PatParam => syn::Pat::parse_single(input).map(drop),
        Fragment::Path => input.parse::<syn::Path>().map(drop),
        Fragment::Ty => input.parse::<syn::Type>().map(drop),
        Fragment::Vis => input.parse::<syn::Visibility>().map(drop),
        Fragment::Stmt if input.peek(Token![let]) => {
            while !input.is_empty() && !input.peek(Token![;]) {
                input.parse::<TokenTree>()?;
            }
            Ok(())
        }
        Fragment::Stmt => skip(Fragment::Expr, input),
        // To rustc `+=` and `'a` are one token each.
        Fragment::Tt => match input.parse()? {
            TokenTree::Punct(punct)
                if punct.spacing() == Spacing::Joint && !input.peek(Token![,]) =>
            {
                skip(Fragment::Tt, input)
            }
            _ => Ok(()),
        },
    }
}
