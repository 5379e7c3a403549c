//! The way from a function's start down to an edit, and what is known to hold on arrival.

use std::ops::Range;

use mutants_engine::{Extent, Source, expr_range, words};
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, FnArg, Pat, Stmt};

use super::conditions::{Binding, Formula, Scope, on_one_line, without_parentheses};
use super::portable::{Function, Unportable, function_at};
use crate::tree::text_of;

/// The standard macros that declare nothing in the block around them.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
    panic unreachable todo unimplemented print println eprint eprintln write writeln format vec matches";

#[derive(Clone)]
pub struct Fact {
    pub formula: Formula,
    pub words: String,
}

/// The condition that holds an edit.
#[derive(Clone)]
pub struct Site<'a> {
    text: &'a str,
    pub condition: &'a Expr,
    /// It is all of the condition of an `if` or a `while`.
    pub is_whole_condition: bool,
    /// The `if` that it is the condition of. If nothing follows that in its function but one
    /// expression, that too.
    pub choice: Option<(&'a syn::ExprIf, Option<&'a Expr>)>,
    pub scope: Scope,
    pub facts: Vec<Fact>,
}

impl Site<'_> {
    pub fn spelled(&self, expr: &Expr) -> String {
        on_one_line(&self.text[expr_range(expr)])
    }
}

struct Descent<'a> {
    text: &'a str,
    edit: &'a Range<usize>,
    scope: Scope,
    facts: Vec<Fact>,
    /// The last statement of the function but one, and the last.
    ending: Option<(&'a Expr, &'a Expr)>,
    found: Option<Site<'a>>,
}

pub fn descend<'a>(
    source: &'a Source,
    unportable: &Unportable,
    edit: &'a Range<usize>,
) -> Option<Site<'a>> {
    let Function { signature, body } = function_at(source, unportable, edit)?;
    let ending = match &body.stmts[..] {
        [.., Stmt::Expr(before, _), Stmt::Expr(last, None)] => Some((before, last)),
        [
            ..,
            Stmt::Expr(before, _),
            Stmt::Expr(last @ Expr::Return(_), _),
        ] => Some((before, last)),
        _ => None,
    };
    let mut descent = Descent {
        text: source.text,
        edit,
        scope: Scope::default(),
        facts: Vec::new(),
        ending,
        found: None,
    };
    for input in &signature.inputs {
        descent.parameter(input);
    }
    descent.block(body);
    descent.found
}

impl<'a> Descent<'a> {
    fn holds_edit(&self, bytes: Range<usize>) -> bool {
        bytes.start <= self.edit.start && self.edit.end <= bytes.end
    }

    fn parameter(&mut self, input: &FnArg) {
        let (name, is_mutable, declared) = match input {
            FnArg::Receiver(receiver) => {
                let is_shared = matches!(receiver.kind, syn::ReceiverKind::Reference(_, _, None));
                (
                    "self".to_owned(),
                    receiver.mutability.is_some(),
                    Some(("Self".to_owned(), is_shared)),
                )
            }
            FnArg::Typed(typed) => {
                let Pat::Ident(syn::PatIdent {
                    ident,
                    mutability,
                    by_ref: None,
                    subpat: None,
                    ..
                }) = &*typed.pat
                else {
                    return self.bind(&typed.pat);
                };
                let (kind, is_shared) = match &*typed.ty {
                    syn::Type::Reference(reference) => {
                        (&*reference.elem, reference.mutability.is_none())
                    }
                    kind => (kind, false),
                };
                let declared = match kind {
                    syn::Type::Path(named) => {
                        let steps = named
                            .path
                            .segments
                            .iter()
                            .map(|segment| segment.ident.to_string());
                        Some((Vec::from_iter(steps).join("::"), is_shared))
                    }
                    _ => None,
                };
                (ident.to_string(), mutability.is_some(), declared)
            }
        };
        self.scope.0.insert(
            name,
            Some(Binding {
                is_mutable,
                declared,
            }),
        );
    }

    fn rebind(&mut self, name: &str, binding: Option<Binding>) {
        self.facts
            .retain(|fact| fact.formula.terms().iter().all(|term| term.root != name));
        self.scope.0.insert(name.to_owned(), binding);
    }

    fn bind(&mut self, pattern: &Pat) {
        struct Names<'b, 'a>(&'b mut Descent<'a>);
        impl Visit<'_> for Names<'_, '_> {
            fn visit_pat_ident(&mut self, named: &syn::PatIdent) {
                let is_mutable = named.mutability.is_some();
                self.0.rebind(
                    &named.ident.to_string(),
                    Some(Binding {
                        is_mutable,
                        declared: None,
                    }),
                );
                visit::visit_pat_ident(self, named);
            }

            fn visit_macro(&mut self, call: &syn::Macro) {
                self.0.obscure(&text_of(call));
            }

            /// The guard of an arm. Its own patterns bind in the arm too.
            fn visit_expr(&mut self, guard: &Expr) {
                self.0.bind_lets(guard);
            }
        }
        Names(self).visit_pat(pattern);
    }

    /// Binds the patterns of the `let`s in a condition.
    fn bind_lets(&mut self, condition: &Expr) {
        match condition {
            Expr::Let(test) => self.bind(&test.pat),
            Expr::Binary(binary) => [&binary.left, &binary.right]
                .into_iter()
                .for_each(|side| self.bind_lets(side)),
            _ => {}
        }
    }

    /// Any name in a macro call or an item may mean something else from here on.
    fn obscure(&mut self, code: &str) {
        words(code).for_each(|name| self.rebind(name, None));
    }

    /// Code may have run that changes whatever can be changed.
    fn disturb(&mut self) {
        self.facts
            .retain(|fact| fact.formula.terms().iter().all(|term| term.is_stable));
    }

    /// Notes that a condition has been evaluated, and how it came out.
    fn pass(&mut self, condition: &Expr, truth: bool) {
        let (formula, text) = (
            self.scope.formula(condition),
            on_one_line(&self.text[expr_range(condition)]),
        );
        let has_run_code = !formula.unknowns().is_empty();
        // Unless the proof rests on this fact, nothing checks whose `len` that is.
        if formula.terms().iter().any(|term| term.text.ends_with(')')) {
            self.disturb();
        }
        let formula = if truth {
            formula
        } else {
            Formula::Not(Box::new(formula))
        };
        let words = format!("`{text}` is {truth}");
        self.facts.push(Fact { formula, words });
        if has_run_code {
            self.disturb();
        }
        if truth {
            self.bind_lets(condition);
        }
    }

    fn block(&mut self, block: &'a Block) {
        // An item that a macro declares hides an outer name in all of the block.
        if block.stmts.iter().any(may_declare) {
            self.facts.clear();
        }
        for statement in &block.stmts {
            if let Stmt::Item(item) = statement {
                self.obscure(&text_of(item));
            }
        }
        for statement in &block.stmts {
            match statement {
                Stmt::Expr(expr, _) if self.holds_edit(expr_range(expr)) => return self.expr(expr),
                Stmt::Local(syn::Local {
                    init: Some(init), ..
                }) if self.holds_edit(expr_range(&init.expr)) => return self.expr(&init.expr),
                _ if statement.bytes().end > self.edit.start => return,
                Stmt::Expr(Expr::If(choice), _)
                    if choice.else_branch.is_none() && leaves(&choice.then_branch) =>
                {
                    self.pass(&choice.cond, false)
                }
                Stmt::Local(local) => {
                    self.disturb();
                    self.bind(&local.pat);
                }
                Stmt::Macro(call) => {
                    self.disturb();
                    self.obscure(&text_of(&call.mac.tokens));
                }
                _ => self.disturb(),
            }
        }
    }

    /// Whether the edit is of the condition's own operators, literals or terms.
    fn is_understood(&self, condition: &Expr) -> bool {
        let inner = match condition {
            Expr::Paren(inner) => vec![&*inner.expr],
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                vec![&*binary.left, &*binary.right]
            }
            Expr::Unary(negation) if matches!(negation.op, syn::UnOp::Not(_)) => {
                vec![&*negation.expr]
            }
            _ => return matches!(self.scope.formula(condition), Formula::Comparison(..)),
        };
        let holding = inner
            .into_iter()
            .find(|part| self.holds_edit(expr_range(part)) && expr_range(part) != *self.edit);
        holding.is_none_or(|part| self.is_understood(part))
    }

    fn arrive(
        &mut self,
        condition: &'a Expr,
        is_whole_condition: bool,
        choice: Option<(&'a syn::ExprIf, Option<&'a Expr>)>,
    ) -> bool {
        let has_let = self
            .scope
            .formula(condition)
            .unknowns()
            .iter()
            .any(|text| text.starts_with("let "));
        let is_here =
            !has_let && (self.is_understood(condition) || expr_range(condition) == *self.edit);
        if is_here {
            let (text, scope, facts) = (self.text, self.scope.clone(), self.facts.clone());
            self.found = Some(Site {
                text,
                condition,
                is_whole_condition,
                choice,
                scope,
                facts,
            });
        }
        is_here
    }

    /// `expr` holds the edit.
    fn expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::If(choice) if self.holds_edit(expr_range(&choice.cond)) => {
                let rest = self
                    .ending
                    .filter(|(before, _)| std::ptr::eq(*before, expr))
                    .map(|(_, last)| last);
                if !self.arrive(&choice.cond, true, Some((choice, rest))) {
                    self.expr(&choice.cond);
                }
            }
            Expr::If(choice) => match choice
                .else_branch
                .as_ref()
                .filter(|(_, other)| self.holds_edit(expr_range(other)))
            {
                Some((_, other)) => {
                    self.pass(&choice.cond, false);
                    self.expr(other);
                }
                None => {
                    self.pass(&choice.cond, true);
                    self.block(&choice.then_branch);
                }
            },
            Expr::Binary(binary) if !matches!(self.scope.formula(expr), Formula::Unknown(_)) => {
                if self.arrive(expr, false, None) {
                    return;
                }
                if self.holds_edit(expr_range(&binary.left)) {
                    self.expr(&binary.left);
                } else if self.holds_edit(expr_range(&binary.right)) {
                    self.pass(&binary.left, matches!(binary.op, BinOp::And(_)));
                    self.expr(&binary.right);
                }
            }
            Expr::Block(inner) => self.block(&inner.block),
            Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Return(syn::ExprReturn {
                expr: Some(inner), ..
            }) => {
                self.any_of([&**inner]);
            }
            _ => {
                self.disturb();
                self.other(expr);
            }
        }
    }

    /// Goes into an expression before whose parts other code may run, once or many times.
    fn other(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Match(choice) if !self.holds_edit(expr_range(&choice.expr)) => {
                if let Some(arm) = choice
                    .arms
                    .iter()
                    .find(|arm| self.holds_edit(expr_range(&arm.body)))
                {
                    self.bind(&arm.pat);
                    self.expr(&arm.body);
                }
            }
            Expr::While(repeat) if self.holds_edit(expr_range(&repeat.cond)) => {
                self.arrive(&repeat.cond, true, None);
            }
            Expr::While(repeat) => {
                self.pass(&repeat.cond, true);
                self.block(&repeat.body);
            }
            Expr::ForLoop(repeat) if !self.holds_edit(expr_range(&repeat.expr)) => {
                self.bind(&repeat.pat);
                self.block(&repeat.body);
            }
            Expr::Loop(repeat) => self.block(&repeat.body),
            Expr::Closure(closure) => {
                self.facts.clear();
                closure.inputs.iter().for_each(|input| self.bind(input));
                self.any_of([&*closure.body]);
            }
            Expr::Match(syn::ExprMatch { expr: inner, .. })
            | Expr::ForLoop(syn::ExprForLoop { expr: inner, .. })
            | Expr::Let(syn::ExprLet { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. })
            | Expr::Cast(syn::ExprCast { expr: inner, .. })
            | Expr::Try(syn::ExprTry { expr: inner, .. })
            | Expr::Assign(syn::ExprAssign { right: inner, .. }) => self.any_of([&**inner]),
            Expr::Binary(binary) => self.any_of([&*binary.left, &*binary.right]),
            Expr::Call(call) => self.any_of(&call.args),
            Expr::MethodCall(call) => self.any_of(call.args.iter().chain([&*call.receiver])),
            Expr::Tuple(tuple) => self.any_of(&tuple.elems),
            Expr::Struct(record) => self.any_of(record.fields.iter().map(|field| &field.expr)),
            _ => {}
        }
    }

    fn any_of(&mut self, parts: impl IntoIterator<Item = &'a Expr>) {
        if let Some(part) = parts
            .into_iter()
            .find(|part| self.holds_edit(expr_range(part)))
        {
            self.expr(part);
        }
    }
}

fn may_declare(statement: &Stmt) -> bool {
    let path = match statement {
        Stmt::Macro(call) => &call.mac.path,
        Stmt::Expr(Expr::Macro(call), _) => &call.mac.path,
        _ => return false,
    };
    !PLAIN_MACROS
        .split_whitespace()
        .any(|name| path.is_ident(name))
}

/// Whether a block never runs to its end.
fn leaves(block: &Block) -> bool {
    matches!(block.stmts.last(), Some(Stmt::Expr(last, _)) if matches!(without_parentheses(last), Expr::Return(_) | Expr::Break(_) | Expr::Continue(_)))
}
