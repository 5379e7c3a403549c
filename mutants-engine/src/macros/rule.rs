//! A rule of `macro_rules!`: what it takes, and what it does with that.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::declarations::{may_declare, may_set_a_number};
use super::matcher::Matcher;
use super::template::{Fragment, Variables, is_braces, is_punct, is_word};

/// Macros that turn their arguments into text.
const QUOTING: &str =
    "stringify dbg ensure assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne";

/// Gives the rules of a macro of the project, by its name.
pub type Rules<'a> = dyn Fn(&str) -> &'a [Arc<Rule>] + 'a;

#[derive(Debug)]
pub struct Rule {
    pub(super) matcher: Matcher,
    pub(super) variables: Variables,
    pub(super) uses: HashMap<String, Use>,
    /// The macros that its body calls.
    calls: HashSet<String>,
    pub(super) makes_tests: bool,
    /// As a statement, its call may leave names in scope.
    pub may_declare: bool,
    pub may_set_a_number: bool,
}

/// What the body of a rule does with a variable.
#[derive(Debug, Default)]
pub struct Use {
    /// It stands outside all calls of macros.
    pub is_emitted: bool,
    /// The macros among whose arguments it stands.
    handed_to: HashSet<String>,
    /// What stands before it, where it is the body of a function.
    pub signature: Option<String>,
    /// It stands somewhere else than alone in the body of a function that is not `const`.
    pub is_more_than_a_result: bool,
    /// For each place where it stands, the predicates of the functions around that.
    cfgs: Vec<Vec<String>>,
}

impl Rule {
    /// Each rule in the braces of `macro_rules!`, with its body.
    pub fn all_in(definition: TokenStream) -> Vec<(Self, Group)> {
        let groups = definition.into_iter().filter_map(|token| match token {
            TokenTree::Group(group) => Some(group),
            _ => None,
        });
        let groups = Vec::from_iter(groups);
        let rules = groups.chunks_exact(2);
        rules
            .map(|sides| (Self::new(&sides[0], &sides[1]), sides[1].clone()))
            .collect()
    }

    fn new(matcher: &Group, body: &Group) -> Self {
        let mut variables = Variables::default();
        let mut rule = Self {
            matcher: Matcher::new(matcher.stream(), &mut variables),
            may_declare: may_declare(body.stream(), &variables),
            may_set_a_number: may_set_a_number(body.stream()),
            variables,
            uses: HashMap::new(),
            calls: HashSet::new(),
            makes_tests: false,
        };
        rule.read(body.stream(), &mut Vec::new(), &[]);
        rule
    }

    fn read(&mut self, body: TokenStream, callers: &mut Vec<String>, cfgs: &[String]) {
        let tokens = Vec::from_iter(body);
        for (at, token) in tokens.iter().enumerate() {
            match (&tokens[..at], token) {
                ([before @ .., dollar], TokenTree::Ident(name)) if is_punct(dollar, "$") => {
                    let used = self.uses.entry(name.to_string()).or_default();
                    used.is_emitted |= callers.is_empty();
                    used.is_more_than_a_result = true;
                    used.cfgs.push(cfgs.to_vec());
                    used.handed_to.extend(callers.iter().cloned());
                    if self.variables.fragments.get(&name.to_string()) == Some(&Fragment::Block) {
                        used.signature = signature_ending(before);
                    }
                }
                ([.., hash], TokenTree::Group(attribute)) if is_punct(hash, "#") => {
                    self.makes_tests |= marks_a_test(attribute);
                    self.read(attribute.stream(), callers, cfgs);
                }
                ([.., TokenTree::Ident(name), bang], TokenTree::Group(arguments))
                    if is_punct(bang, "!") && !is_keyword(name) =>
                {
                    self.calls.insert(name.to_string());
                    callers.push(name.to_string());
                    self.read(arguments.stream(), callers, cfgs);
                    callers.pop();
                }
                (before, TokenTree::Group(body))
                    if callers.is_empty()
                        && let Some(name) = sole_result(before, body) =>
                {
                    let own = cfgs_of_function(before, &self.variables);
                    let used = self.uses.entry(name).or_default();
                    used.is_emitted = true;
                    used.cfgs.push([cfgs, &own].concat());
                }
                (before, TokenTree::Group(body)) if callers.is_empty() && is_braces(token) => {
                    let cfgs = [cfgs, &cfgs_of_function(before, &self.variables)].concat();
                    self.read(body.stream(), callers, &cfgs);
                }
                (_, TokenTree::Group(group)) => self.read(group.stream(), callers, cfgs),
                _ => {}
            }
        }
    }
}

impl Use {
    /// Whether it may come to be compiled.
    pub fn is_code(&self) -> bool {
        self.is_emitted || !self.handed_to.iter().all(|name| name == "stringify")
    }

    /// What must hold for it to be compiled, if it stands only in functions that have a `cfg`.
    pub fn predicate(&self) -> Option<String> {
        let all =
            |cfgs: &Vec<String>| (!cfgs.is_empty()).then(|| format!("all({})", cfgs.join(", ")));
        let places = self.cfgs.iter().map(all).collect::<Option<Vec<_>>>()?;
        Some(format!("any({})", places.join(", ")))
    }

    pub fn may_be_quoted(&self, rules: &Rules) -> bool {
        let quotes = |name: &str| QUOTING.split(' ').any(|quoting| quoting == name);
        self.handed_to
            .iter()
            .any(|name| leads_to(rules, name, quotes))
    }
}

/// Whether a call of `start` is, or may expand to, a call of a macro that is sought.
pub fn leads_to(rules: &Rules, start: &str, is_sought: impl Fn(&str) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![start], HashSet::new());
    while let Some(name) = pending.pop() {
        if is_sought(name) {
            return true;
        }
        let calls = rules(name).iter().flat_map(|rule| &rule.calls);
        pending.extend(calls.map(String::as_str).filter(|name| seen.insert(*name)));
    }
    false
}

/// `#[test]`, `#[tokio::test]` or `#[cfg(test)]`.
pub fn marks_a_test(attribute: &Group) -> bool {
    let text = attribute.stream().to_string().replace(' ', "");
    let path = text.split('(').next().unwrap_or_default();
    text == "cfg(test)" || path.rsplit("::").next() == Some("test")
}

/// What stands in the parentheses of `#[cfg(..)]`.
pub fn predicate_of(attribute: &Group) -> Option<String> {
    let list: syn::MetaList = syn::parse2(attribute.stream()).ok()?;
    list.path.is_ident("cfg").then(|| list.tokens.to_string())
}

/// As in `if !(a && b)`.
fn is_keyword(name: &proc_macro2::Ident) -> bool {
    ["if", "while", "match", "return", "in"]
        .iter()
        .any(|keyword| name == keyword)
}

/// The variable, if it is all of the body of a function that only runs at run time.
fn sole_result(before: &[TokenTree], body: &Group) -> Option<String> {
    let [dollar, TokenTree::Ident(name)] = &Vec::from_iter(body.stream())[..] else {
        return None;
    };
    let is_body = body.delimiter() == Delimiter::Brace && is_punct(dollar, "$");
    let is_plain =
        |signature: String| !signature.starts_with("const") && !signature.contains("impl");
    (is_body && signature_ending(before).is_some_and(is_plain)).then(|| name.to_string())
}

/// Where `fn` stands, if these tokens end in a signature.
fn keyword_of_signature(tokens: &[TokenTree]) -> Option<usize> {
    let is_bound =
        |token: &TokenTree| is_word(token, "fn") || is_punct(token, ";") || is_braces(token);
    (tokens.iter().rposition(is_bound)).filter(|&at| is_word(&tokens[at], "fn"))
}

/// The predicates of the function whose signature these tokens end in. A variable may stand for a
/// whole item or a body, so no attribute before one counts.
fn cfgs_of_function(tokens: &[TokenTree], variables: &Variables) -> Vec<String> {
    let may_end_it = |pair: &[TokenTree]| {
        let fragment = variables.fragments.get(&pair[1].to_string());
        is_punct(&pair[0], "$")
            && !matches!(
                fragment,
                Some(Fragment::Ident | Fragment::Lifetime | Fragment::Path | Fragment::Ty)
            )
    };
    let keyword =
        keyword_of_signature(tokens).filter(|&at| !tokens[at..].windows(2).any(may_end_it));
    let lead = &tokens[..keyword.unwrap_or(0)];
    let is_bound = |token: &TokenTree| {
        is_braces(token) || matches!(token, TokenTree::Punct(mark) if mark.as_char() != '#')
    };
    let lead = &lead[lead.iter().rposition(is_bound).map_or(0, |at| at + 1)..];
    let predicate = |pair: &[TokenTree]| match pair {
        [hash, TokenTree::Group(attribute)] if is_punct(hash, "#") => {
            predicate_of(attribute).filter(|it| !it.contains('$'))
        }
        _ => None,
    };
    lead.windows(2).filter_map(predicate).collect()
}

/// The signature, if these tokens end in one.
fn signature_ending(tokens: &[TokenTree]) -> Option<String> {
    let keyword = keyword_of_signature(tokens)?;
    let qualifies = |token: &&TokenTree| {
        ["const", "async", "unsafe"]
            .iter()
            .any(|word| is_word(token, word))
    };
    let start = keyword - tokens[..keyword].iter().rev().take_while(qualifies).count();
    Some(TokenStream::from_iter(tokens[start..].iter().cloned()).to_string())
}
