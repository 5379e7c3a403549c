//! Where the names of constants stand in a file, and whether a copy could name another in their place.

use std::ops::Range;

use super::Survey;
use crate::extent::holds;
use crate::macros;
use crate::operators::body::{SIGNED, UNSIGNED};
use crate::site::words;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub name: String,
    /// Of the token that holds it.
    pub end: usize,
    pub spelling: Spelling,
    /// It is in an assertion that shows its condition when it fails.
    pub is_shown: bool,
    pub holder: Holder,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spelling {
    Bare,
    /// In a format string, or bare among the arguments of an unknown macro. It must stay as it is written.
    Quoted,
    /// In any other string, where only a program that writes code can make a use of it.
    Text,
    /// After `::`, and a name in small letters or none.
    InModule,
    /// After `::`, and the name of a number's type.
    InPrimitive(String),
    /// After `::` and any other type, with its name if that is the type's own.
    InType(Option<String>),
}

impl Spelling {
    /// Whether the name is looked up in the scope where it stands.
    pub(crate) fn is_bare(&self) -> bool {
        matches!(self, Self::Bare | Self::Quoted)
    }
}

/// What a copy would be made of. Indices are those of the survey.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// It is the name of this constant.
    Definition(usize),
    /// It is in the type or the value of this one.
    Constant(usize),
    Import(usize),
    Function(usize),
    /// The statements of a function in test code, by their start and end.
    Test(usize, usize),
    /// No copy can be made: it is in a type or a rule, for one.
    Nothing,
}

impl Survey {
    /// In the order of the text, and without those in doc comments.
    pub fn mentions(
        &self,
        text: &str,
        tokens: &[Range<usize>],
        is_sought: impl Fn(&str) -> bool,
    ) -> Vec<Mention> {
        let (mut mentions, mut before) = (Vec::new(), Vec::new());
        // For each open bracket, what gets the tokens inside.
        let (mut brackets, mut is_in_use, mut done) = (Vec::new(), false, 0);
        for bytes in tokens {
            let token = &text[bytes.clone()];
            if bytes.start < done || token.is_empty() {
                continue;
            }
            done = bytes.end;
            let reader = brackets.last().copied().unwrap_or(Reader::Compiler);
            let is_hidden = reader == Reader::UnknownMacro;
            match token {
                "(" | "[" | "{" => brackets.push(reader.max(Reader::after(&before))),
                ")" | "]" | "}" => _ = brackets.pop(),
                "use" | ";" => is_in_use = token == "use",
                _ if token.starts_with('/') => continue,
                _ => {}
            }
            for name in words(token).filter(|word| is_sought(word)) {
                let (spelling, is_plain) = match spelling(&before) {
                    _ if name != token => (
                        within_string(token, name, is_hidden),
                        !token.contains(&format!("::{name}")),
                    ),
                    // As in `use std::f64::EPSILON`, which hides a name that a glob brought in.
                    Spelling::InPrimitive(_) if is_in_use => (Spelling::InModule, !is_hidden),
                    Spelling::Bare if is_hidden => (Spelling::Quoted, true),
                    spelling => (spelling, !is_hidden),
                };
                let holder = match self.holder(bytes) {
                    import @ Holder::Import(_) => import,
                    Holder::Constant(_) if spelling == Spelling::Quoted => Holder::Nothing,
                    _ if is_in_use || !is_plain => Holder::Nothing,
                    holder
                        if spelling.is_bare() && imports_a_module(&text[self.copied(&holder)]) =>
                    {
                        Holder::Nothing
                    }
                    holder => holder,
                };
                mentions.push(Mention {
                    name: name.to_owned(),
                    end: bytes.end,
                    spelling,
                    is_shown: reader == Reader::Assertion,
                    holder,
                });
            }
            before.push(token);
        }
        mentions
    }

    /// The text that is copied for a holder.
    pub fn copied(&self, holder: &Holder) -> Range<usize> {
        match *holder {
            Holder::Definition(index) | Holder::Constant(index) => {
                self.constants[index].ty.start..self.constants[index].value.end
            }
            Holder::Function(index) => self.functions[index].content.clone(),
            Holder::Test(start, end) => start..end,
            Holder::Import(_) | Holder::Nothing => 0..0,
        }
    }

    fn holder(&self, token: &Range<usize>) -> Holder {
        let is_at = |start: usize| start == token.start;
        let function = (self.functions.iter())
            .position(|it| !it.is_in_macro && holds(&it.content, token))
            .map(Holder::Function);
        let test = || {
            let body = self.test_bodies.iter().find(|it| holds(it, token))?;
            Some(Holder::Test(body.start, body.end))
        };
        let constant = || {
            let index = (self.constants.iter()).position(|it| holds(&it.bytes, token))?;
            match &self.constants[index] {
                constant if constant.is_fragile => None,
                constant if is_at(constant.name_start) => Some(Holder::Definition(index)),
                constant => (constant.name_start < token.start).then_some(Holder::Constant(index)),
            }
        };
        let import =
            || (self.imports.iter().position(|it| is_at(it.name_start))).map(Holder::Import);
        let holder = function.or_else(test).or_else(constant).or_else(import);
        (holder.filter(|it| self.can_copy(&self.copied(it)))).unwrap_or(Holder::Nothing)
    }
}

/// Such an import would hide the one that a copy begins with.
fn imports_a_module(code: &str) -> bool {
    let is_glob = |at: &usize| code[at + 1..].trim_start().starts_with([';', ',', '}']);
    let is_of_enum = |lead: &str| {
        let name = words(lead).last().filter(|_| lead.ends_with("::"));
        name.is_some_and(|it| it.starts_with(char::is_uppercase))
    };
    let mut globs = code.match_indices('*').map(|(at, _)| at).filter(is_glob);
    globs.any(|at| !is_of_enum(&code[..at]))
}

/// What gets the tokens in a bracket.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reader {
    Compiler,
    Assertion,
    UnknownMacro,
}

impl Reader {
    /// For the bracket after these tokens. An attribute may be a macro too, and `dbg!` and `ensure!` show their arguments as text.
    fn after(tokens: &[&str]) -> Self {
        let is_keyword = |name| ["if", "while", "match", "return", "in", "else"].contains(&name);
        match *tokens {
            [.., "#"] | [.., "dbg" | "ensure", "!"] => Self::UnknownMacro,
            [.., "assert" | "debug_assert", "!"] => Self::Assertion,
            [.., name, "!"]
                if words(name).eq([name])
                    && !is_keyword(name)
                    && macros::kind_named(name).is_none() =>
            {
                Self::UnknownMacro
            }
            _ => Self::Compiler,
        }
    }
}

fn within_string(token: &str, name: &str, is_hidden: bool) -> Spelling {
    let may_be_formatted = token.contains('{') && token.contains('}');
    match is_hidden || may_be_formatted || token == format!("r#{name}") {
        true => Spelling::Quoted,
        false => Spelling::Text,
    }
}

/// For the name after these tokens.
fn spelling(before: &[&str]) -> Spelling {
    let is_primitive = |name| {
        [UNSIGNED, SIGNED, &["char", "f32", "f64"]]
            .concat()
            .contains(&name)
    };
    match *before {
        [.., ">" | "Self", ":", ":"] => Spelling::InType(None),
        [.., lead, ":", ":"] if is_primitive(lead) => Spelling::InPrimitive(lead.to_owned()),
        [.., lead, ":", ":"] if lead.starts_with(char::is_uppercase) => {
            Spelling::InType(Some(lead.to_owned()))
        }
        [.., ":", ":"] => Spelling::InModule,
        _ => Spelling::Bare,
    }
}
