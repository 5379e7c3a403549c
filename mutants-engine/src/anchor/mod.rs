//! How much code a mutant's switch must enclose to behave as the plain edit does.

mod chain;
mod known;
mod temporaries;

use std::ops::Range;
use std::ptr;

use syn::{Expr, Pat, Stmt};

use crate::constant::is_constant;
use crate::extent::{content_range, stmt_range};
use crate::locals::is_open_typed;
use crate::site::{Edit, Node, Site, binds, guard, is_lazy, words};
use crate::{Edition, Extent, expr_range, macros};
pub use temporaries::is_place;
use temporaries::makes_temporaries;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rung {
    /// A switch at the expression, or at the least that must be switched with it.
    Narrow,
    /// A switch around the function's whole body.
    Body,
}

/// A place between statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Marker {
    pub offset: usize,
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Anchor {
    pub bytes: Range<usize>,
    pub form: Form,
    /// Orders switches that begin or end together.
    pub depth: usize,
    /// In a closure or async block, where using the function's variable would capture it.
    pub is_in_closure: bool,
}

/// How a mutant is switched on the narrow rung.
#[derive(Clone, Debug)]
pub struct Switching {
    pub anchor: Anchor,
    /// The type of the switched code is fixed by its place.
    pub is_sealed: bool,
    /// The definitions that its copy may call in the place of the woven ones.
    pub plain_macros: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// An expression that needs parentheses around the switch.
    Operand,
    /// An expression that stands alone, such as the body of an arm.
    Whole,
    Statements,
    /// A guard added to an arm, which deletes it. `bytes` is empty.
    Guard,
    /// An operand with a part that is evaluated once, and is in no copy. A mutant takes over from there.
    Around {
        start: usize,
        end: usize,
        /// That of the part.
        depth: usize,
    },
}

impl Anchor {
    /// What each mutant has a copy of: all of it, or what is before and after the part that is shared.
    pub fn copied(&self) -> Vec<Range<usize>> {
        match self.form {
            Form::Around { start, end, .. } => vec![self.bytes.start..start, end..self.bytes.end],
            _ => vec![self.bytes.clone()],
        }
    }
}

/// None if only a copy of the whole body is exact. `is_fragile` is said of the function.
pub fn switching(site: &Site, edit: &Edit, is_fragile: bool) -> Option<Switching> {
    if changes_captures_or_inference(site, edit) {
        return None;
    }
    let mut found = match site.node() {
        Node::Arm(arm) if can_take_a_guard(site) => {
            let arrow = arm.fat_arrow_token.bytes().start;
            Switching::at(site.path, site.path.len(), arrow..arrow, Form::Guard)
        }
        _ => chain::stretch(site, edit).or_else(|| climb(site, edit, is_fragile))?,
    };
    // In `list.push(a)`, the original may be what settles the type that the copy then misses.
    if edit.spans_statement && found.is_sealed {
        let mut names = words(site.text(found.anchor.bytes.clone()));
        found.is_sealed = !names.any(|name| site.local(name).is_some_and(|local| local.open_typed));
    }
    // A bare 0 would take its type from the original beside it.
    let loses_its_type = edit.spans_statement && edit.replacement.trim() == "0";
    let is_exact = (found.is_sealed || !loses_its_type)
        && !known::is_hidden_by(&found.anchor, site, edit)
        && !may_declare_a_type(site.text(found.anchor.bytes.clone()));
    is_exact.then_some(found)
}

/// A copy would declare another type, whose values may meet the original's outside the switch.
fn may_declare_a_type(code: &str) -> bool {
    code.contains("union ") || words(code).any(|word| ["struct", "enum", "trait"].contains(&word))
}

impl Switching {
    fn at(path: &[Node], depth: usize, bytes: Range<usize>, form: Form) -> Self {
        let is_closure =
            |node: &Node| matches!(node, Node::Expr(Expr::Closure(_) | Expr::Async(_)));
        let is_in_closure = path[..depth].iter().any(is_closure);
        let anchor = Anchor {
            bytes,
            form,
            depth,
            is_in_closure,
        };
        Self {
            anchor,
            is_sealed: false,
            plain_macros: Vec::new(),
        }
    }

    fn sealed_if(self, is_sealed: bool) -> Self {
        Self { is_sealed, ..self }
    }
}

/// With a guard on one more arm the match must stay exhaustive, and no macro may quote it.
fn can_take_a_guard(site: &Site) -> bool {
    let Some(Expr::Match(whole)) = site.parent_expr() else {
        return false;
    };
    let catches_all = |arm: &syn::Arm| {
        matches!(arm.pat, Pat::Wild(_)) && !arm.attrs.iter().any(|a| a.path().is_ident("cfg"))
    };
    whole.arms.iter().rev().any(catches_all)
        && !site.path.iter().any(|node| matches!(node, Node::Macro(_)))
}

/// Beside a narrow switch the original code would still capture its variables and settle their types.
fn changes_captures_or_inference(site: &Site, edit: &Edit) -> bool {
    let (old, new) = (site.text(edit.bytes.clone()), edit.replacement.as_str());
    let mut removed = words(old).filter(|word| !words(new).any(|kept| kept == *word));
    let mut added = words(new).filter(|word| !words(old).any(|was| was == *word));
    let is_open = |word| site.local(word).is_some_and(|local| local.open_typed);
    // What a macro's variable stands for may name any variable.
    let drops_unknown =
        site.outer_locals.is_some() && old.matches('$').count() > new.matches('$').count();
    drops_unknown
        || removed.any(|word| is_open(word) || site.moves(word))
        || added.any(|word| is_open(word) || site.captures(word))
        || deletes_the_only_typed_arm(site)
}

fn deletes_the_only_typed_arm(site: &Site) -> bool {
    match site.path {
        [.., Node::Stmt(Stmt::Expr(..)) | Node::Arm(_), _, _] => false,
        [.., Node::Expr(Expr::Match(whole)), Node::Arm(deleted)] => {
            let is_open = |arm: &syn::Arm| is_open_typed(site.source, site.locals, &arm.body);
            (whole.arms.iter()).all(|arm| is_open(arm) != ptr::eq(arm, *deleted))
        }
        _ => false,
    }
}

fn climb(site: &Site, edit: &Edit, is_fragile: bool) -> Option<Switching> {
    let (path, edition) = (site.path, site.source.edition);
    let (mut at, mut needs_scope) = (path.len() - 1, edit.spans_statement);
    let statements = |at, bytes| Switching::at(path, at, bytes, Form::Statements);
    loop {
        if let Some(call) = call_to_switch_whole(site, at) {
            (at, needs_scope) = (call - 1, true);
            continue;
        }
        let expr = match path[at] {
            Node::Body(..) | Node::Fragment => return None,
            Node::Block(block) => return Some(statements(at, content_range(block))),
            Node::Stmt(Stmt::Macro(call)) if needs_its_block(site, &call.mac) => {
                at -= 1;
                continue;
            }
            Node::Stmt(stmt @ (Stmt::Expr(..) | Stmt::Macro(_))) if !is_tail(path, at) => {
                let bytes = stmt_range(stmt);
                let bytes = bytes.start.min(edit.bytes.start)..bytes.end;
                return Some(statements(at, bytes).sealed_if(true));
            }
            Node::Expr(expr) if !is_tied_to_parent(path, at, expr) && !binds(expr) => expr,
            _ => {
                at -= 1;
                continue;
            }
        };
        needs_scope = needs_scope || is_place(expr) || makes_temporaries(expr, edition);
        let here = |form| Switching::at(path, at, expr_range(expr), form);
        at = match (position(path, at, expr), path[at - 1]) {
            (Some((form, is_sealed)), _) => return Some(here(form).sealed_if(is_sealed)),
            (None, Node::Stmt(Stmt::Local(local))) if is_exact_in_let(local, expr) => {
                return Some(here(Form::Operand));
            }
            // The variable is in use to the end of its block.
            (None, Node::Stmt(Stmt::Local(_))) => at - 2,
            (None, Node::Stmt(_)) if is_tail(path, at - 1) => {
                let block = at - 2;
                let outlives_block = edition < Edition::E2024 && makes_temporaries(expr, edition);
                if outlives_block && lets_temporaries_out(path, block) {
                    block - 1
                } else if outlives_block && declares_variables(path[block]) {
                    block
                } else {
                    return Some(here(Form::Whole).sealed_if(block == 0 && !is_fragile));
                }
            }
            (None, Node::Stmt(_)) => at - 1,
            (None, _) if needs_scope => at - 1,
            (None, _) => return Some(here(Form::Operand)),
        };
    }
}

/// For a call that is a statement. It may declare names, which are in use to the end of its block,
/// or get or set a number that rustc follows through the block.
fn needs_its_block(site: &Site, call: &syn::Macro) -> bool {
    let mut rules = site.source.rules(&macros::name(call)).iter();
    macros::kind(call).is_none()
        && (site.source.may_declare(call)
            || rules.any(|rule| rule.may_set_a_number)
            || known::may_know_a_variable(site, call))
}

/// The outermost macro that may quote or rewrite the node at `at`. A `select!` does neither to a
/// block, and a copy of all its branches for each mutant would take rustc minutes.
fn call_to_switch_whole(site: &Site, at: usize) -> Option<usize> {
    let path = &site.path[..=at];
    let may_change = |index: &usize| {
        let Node::Macro(call) = path[*index] else {
            return false;
        };
        let name = macros::name(call);
        let selects =
            matches!(&*name, "select" | "select_biased") && site.source.rules(&name).is_empty();
        !(selects
            && path[*index..]
                .iter()
                .any(|node| matches!(node, Node::Block(_))))
    };
    (0..=at).find(may_change)
}

/// Whether, before 2024, the temporaries of the block's last expression live on in the code around it.
fn lets_temporaries_out(path: &[Node], block: usize) -> bool {
    match path[..block] {
        [.., Node::Expr(Expr::Closure(_)), _] => false,
        [.., Node::Expr(owner @ (Expr::Block(_) | Expr::Unsafe(_)))] => {
            position(path, block - 1, owner).is_none()
        }
        _ => false,
    }
}

/// The form of a switch at a position that ends the life of its temporaries, and whether its type is fixed.
fn position(path: &[Node], at: usize, expr: &Expr) -> Option<(Form, bool)> {
    let is = |part: &Expr| ptr::eq(part, expr);
    match path[at - 1] {
        Node::Expr(Expr::If(choice)) if !is(&choice.cond) => Some((Form::Whole, false)),
        Node::Expr(Expr::If(_) | Expr::While(_)) => Some((Form::Operand, true)),
        Node::Expr(Expr::Binary(chain)) if is_lazy(&chain.op) => Some((Form::Operand, true)),
        Node::Expr(Expr::Closure(closure))
            if matches!(closure.output, syn::ReturnType::Default) =>
        {
            Some((Form::Whole, false))
        }
        Node::Expr(Expr::Return(_)) => Some((Form::Operand, false)),
        Node::Arm(arm) if guard(arm).is_some_and(is) => Some((Form::Operand, true)),
        Node::Arm(_) => Some((Form::Whole, false)),
        _ => None,
    }
}

/// Whether grouping, the type of a literal, promotion to `'static` or a lint on constants
/// depends on the expression and its parent being seen together.
fn is_tied_to_parent(path: &[Node], at: usize, expr: &Expr) -> bool {
    match path[at - 1].expr() {
        Some(Expr::Binary(parent)) => {
            !is_lazy(&parent.op) || matches!(expr, Expr::Binary(own) if is_lazy(&own.op))
        }
        Some(Expr::Unary(_) | Expr::Cast(_) | Expr::Paren(_)) => true,
        Some(Expr::Index(_) | Expr::Reference(_)) => is_constant(expr),
        Some(Expr::MethodCall(call)) => ptr::eq(&*call.receiver, expr) && is_constant(expr),
        Some(
            Expr::Array(_) | Expr::Tuple(_) | Expr::Repeat(_) | Expr::Call(_) | Expr::Struct(_),
        ) => {
            let parent = path[at - 1].expr().filter(|_| at > 1);
            parent.is_some_and(|parent| is_borrowed(path, at - 1) && is_constant(parent))
        }
        _ => false,
    }
}

fn is_borrowed(path: &[Node], at: usize) -> bool {
    let mut outer = path[..at].iter().rev().map_while(|node| node.expr());
    let user = outer.find(|e| {
        !matches!(
            e,
            Expr::Array(_) | Expr::Tuple(_) | Expr::Call(_) | Expr::Struct(_) | Expr::Paren(_)
        )
    });
    matches!(user, Some(Expr::Reference(_) | Expr::MethodCall(_)))
}

fn is_exact_in_let(local: &syn::Local, value: &Expr) -> bool {
    let pattern = match &local.pat {
        Pat::Type(typed) => &*typed.pat,
        other => other,
    };
    let binding = match pattern {
        Pat::Ident(binding) if binding.by_ref.is_none() => Some(binding),
        _ => None,
    };
    let is_initializer = local
        .init
        .as_ref()
        .is_some_and(|init| ptr::eq(&*init.expr, value));
    // rustc follows a constant into its uses, and refuses an overflow or a division by zero there.
    let is_followed =
        is_constant(value) && binding.is_none_or(|binding| binding.mutability.is_none());
    is_initializer && !is_followed && (binding.is_some() || !is_place(value))
}

fn statements<'a>(node: Node<'a>) -> &'a [Stmt] {
    match node {
        Node::Body(_, block) | Node::Block(block) => &block.stmts,
        _ => &[],
    }
}

/// Whether the statement at `at` gives its block's value.
fn is_tail(path: &[Node], at: usize) -> bool {
    let (Node::Stmt(stmt), [.., last]) = (path[at], statements(path[at - 1])) else {
        return false;
    };
    let is_open_call = matches!(stmt, Stmt::Macro(call) if call.semi_token.is_none());
    ptr::eq(last, stmt) && (is_open_call || matches!(stmt, Stmt::Expr(_, None)))
}

fn declares_variables(block: Node) -> bool {
    statements(block)
        .iter()
        .any(|stmt| matches!(stmt, Stmt::Local(_)))
}
