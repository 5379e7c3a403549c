//! What an operator is shown, and what it hands back.

use std::ops::Range;

use syn::{Arm, BinOp, Block, Expr, Macro, Pat, Signature, Stmt};

use crate::pretty::brief;
use crate::{Source, expr_range};

/// Each preset holds those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preset {
    Compat,
    #[default]
    Default,
    All,
}

#[derive(Clone, Copy)]
pub enum Node<'a> {
    /// The body of a function.
    Body(&'a Signature, &'a Block),
    /// Around an expression or statement of a macro that is in no function.
    Fragment,
    Block(&'a Block),
    Stmt(&'a Stmt),
    Expr(&'a Expr),
    Arm(&'a Arm),
    Macro(&'a Macro),
}

/// A variable in scope.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    /// As written, if it is.
    pub declared_type: Option<String>,
    /// Only later code settles its type, or gives it a value.
    pub open_typed: bool,
    /// It is declared with neither a value nor `mut`, so each assignment initialises it.
    pub is_set_once: bool,
    /// It keeps a number that rustc may know.
    pub is_known: bool,
}

pub struct Site<'a> {
    pub source: &'a Source<'a>,
    /// From the enclosing function's body, or from the outermost expression, down to the site.
    pub path: &'a [Node<'a>],
    pub locals: &'a [Local],
    /// In a closure or async block, how many of `locals` are declared outside it.
    pub outer_locals: Option<usize>,
    /// The same for the innermost one that says `move`.
    pub moved_locals: Option<usize>,
    /// The last name of the type that `Self` is.
    pub self_type: Option<&'a str>,
    /// Expressions that a function may return in `Err`.
    pub error_values: &'a [String],
}

impl<'a> Site<'a> {
    pub fn node(&self) -> Node<'a> {
        self.path[self.path.len() - 1]
    }

    pub fn parent(&self) -> Option<Node<'a>> {
        self.path.len().checked_sub(2).map(|index| self.path[index])
    }

    pub fn expr(&self) -> Option<&'a Expr> {
        self.node().expr()
    }

    pub fn binary(&self) -> Option<&'a syn::ExprBinary> {
        match self.expr()? {
            Expr::Binary(binary) => Some(binary),
            _ => None,
        }
    }

    pub fn parent_expr(&self) -> Option<&'a Expr> {
        self.parent()?.expr()
    }

    /// Of the function whose body holds the site.
    pub fn signature(&self) -> Option<&'a Signature> {
        match self.path[0] {
            Node::Body(signature, _) => Some(signature),
            _ => None,
        }
    }

    /// The variable that `expr` names.
    pub fn variable(&self, expr: &Expr) -> Option<&'a Local> {
        let Expr::Path(name) = expr else { return None };
        self.local(&name.path.get_ident()?.to_string())
    }

    pub fn local(&self, name: &str) -> Option<&'a Local> {
        self.locals.iter().rev().find(|local| local.name == name)
    }

    /// Whether using this name at the site makes a closure or async block capture it.
    pub fn captures(&self, name: &str) -> bool {
        self.is_among(self.outer_locals, name)
    }

    /// Whether that makes one with `move` take it.
    pub fn moves(&self, name: &str) -> bool {
        self.is_among(self.moved_locals, name)
    }

    fn is_among(&self, first_locals: Option<usize>, name: &str) -> bool {
        let declared = self.locals.iter().rposition(|local| local.name == name);
        first_locals.is_some_and(|count| name == "self" || declared.is_some_and(|at| at < count))
    }

    pub fn text(&self, bytes: Range<usize>) -> &'a str {
        &self.source.text[bytes]
    }

    pub fn text_of(&self, expr: &Expr) -> &'a str {
        self.text(expr_range(expr))
    }

    pub fn replace(&self, bytes: Range<usize>, replacement: impl Into<String>) -> Edit {
        let replacement = replacement.into();
        let (old, new) = (brief(self.text(bytes.clone())), brief(&replacement));
        Edit::new(bytes, replacement, format!("replace {old} with {new}"))
    }

    pub fn delete(&self, bytes: Range<usize>) -> Edit {
        let description = format!("delete {}", brief(self.text(bytes.clone())));
        Edit::new(bytes, String::new(), description)
    }
}

impl<'a> Node<'a> {
    pub fn expr(self) -> Option<&'a Expr> {
        match self {
            Self::Expr(expr) => Some(expr),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub replacement: String,
    /// The mutant's name, without position and function.
    pub description: String,
    /// It may change a type, or touches a place and not a value, so its switch must enclose more.
    pub spans_statement: bool,
    /// Raises the operator's own preset.
    pub preset: Preset,
    /// Only the extended set has it.
    pub is_extended: bool,
}

impl Edit {
    pub fn new(bytes: Range<usize>, replacement: String, description: String) -> Self {
        Self {
            bytes,
            replacement,
            description,
            spans_statement: false,
            preset: Preset::Compat,
            is_extended: false,
        }
    }

    pub fn described(mut self, description: String) -> Self {
        self.description = description;
        self
    }

    pub fn spanning_statement(mut self) -> Self {
        self.spans_statement = true;
        self
    }

    pub fn only_in(self, preset: Preset) -> Self {
        Self { preset, ..self }
    }

    pub fn extended(mut self) -> Self {
        (self.preset, self.is_extended) = (Preset::Default, true);
        self
    }

    /// Adds a space where the new text would fuse with its neighbour, as `/` before `*p` does.
    pub fn kept_apart(mut self, text: &str) -> Self {
        let (before, after) = (&text[..self.bytes.start], &text[self.bytes.end..]);
        if fuses(&self.replacement, after) || self.replacement.is_empty() && fuses(before, after) {
            self.replacement.push(' ');
        }
        if fuses(before, &self.replacement) {
            self.replacement.insert(0, ' ');
        }
        self
    }
}

fn fuses(left: &str, right: &str) -> bool {
    let (Some(a), Some(b)) = (left.chars().next_back(), right.chars().next()) else {
        return false;
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    is_word(a) && (is_word(b) || b == '"' || b == '\'')
        || matches!(
            (a, b),
            ('/', '*' | '/') | ('&', '&') | ('|', '|') | ('<', '-' | '<') | ('>', '>')
        )
}

/// False where a macro's `$body` stands for the block.
pub fn has_braces(text: &str, block: &Block) -> bool {
    text[block.brace_token.span.open().byte_range()] == *"{"
}

/// How tightly an operator binds. None for an assignment.
pub fn level(operator: &str) -> Option<usize> {
    let levels = "||,&&,== != < <= > >=,|,^,&,<< >>,+ -,* / %";
    let holds = |level: &str| level.split(' ').any(|known| known == operator);
    levels.split(',').position(holds)
}

pub fn is_lazy(op: &BinOp) -> bool {
    matches!(op, BinOp::And(_) | BinOp::Or(_))
}

pub fn is_comparison(op: &BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

pub fn is_assignment(op: &BinOp) -> bool {
    !is_comparison(op) && crate::pretty::pretty(op).ends_with('=')
}

/// Whether this is a `let` condition, alone or in a chain.
pub fn binds(condition: &Expr) -> bool {
    match condition {
        Expr::Let(_) => true,
        Expr::Binary(chain) if is_lazy(&chain.op) => binds(&chain.right) || binds(&chain.left),
        _ => false,
    }
}

pub fn guard(arm: &Arm) -> Option<&Expr> {
    match &arm.pat {
        Pat::Guard(guarded) => Some(&guarded.guard),
        _ => None,
    }
}

pub fn without_parens(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => without_parens(&inner.expr),
        other => other,
    }
}

/// The last name in the path of a called function, or the name of a called method.
pub fn callee(expr: &Expr) -> Option<&syn::Ident> {
    match expr {
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) => match &*call.func {
            Expr::Path(function) => function.path.segments.last().map(|last| &last.ident),
            _ => None,
        },
        _ => None,
    }
}

pub fn calls(expr: &Expr, names: &[&str]) -> bool {
    callee(expr).is_some_and(|callee| names.iter().any(|name| callee == name))
}

/// The names and keywords in a piece of code, and the words in its strings, which may be captures.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = code.split_inclusive(move |c| !is_in_word(c));
    // In `{n:0WIDTH$}` the zero is a flag.
    let pieces = pieces.map(|it| {
        it.strip_prefix('0')
            .filter(|_| it.ends_with('$'))
            .unwrap_or(it)
    });
    let pieces = pieces.map(move |it| it.trim_end_matches(|c| !is_in_word(c)));
    pieces.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}
