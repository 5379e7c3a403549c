//! Walks one function, and marks its entry, statements and match arms.

use std::fmt::Display;
use std::ops::Range;

use mutants_engine::weave::RUNTIME;
use mutants_engine::{Extent, Lines, Source, content_range, is_lazy};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Arm, Block, Expr, Pat, ReturnType, Signature, Stmt, Type, UnOp};

use super::edits::Edits;
use super::syntax::{self, bare};
use crate::map::{Function, Gap, Point, PointKind, Position, Slot, Slots};

/// Where a decision stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Value,
    /// The condition of an `if` or `while`.
    Condition,
    Guard,
}

pub(super) struct Walker<'a> {
    pub source: &'a Source<'a>,
    pub lines: &'a Lines,
    /// Each `!x` that rustc has found not to be a `bool`.
    pub bitwise: &'a [Range<usize>],
    /// Each `!x` that is tried as a `bool`.
    pub doubtful: &'a mut Vec<Range<usize>>,
    pub edits: &'a mut Edits,
    pub slots: &'a mut Slots,
    pub function: &'a mut Function,
    /// The locals that the innermost body needs for summing paths.
    pub paths: Vec<String>,
    /// In a closure or async block, where `return` and `?` do not leave the function.
    pub nested: bool,
    /// Some path to the end of the body has been marked.
    pub ends: bool,
}

impl Walker<'_> {
    pub fn function_body(&mut self, signature: &Signature, body: &Block) {
        let entry = self.point(PointKind::Entry, bare(&signature.ident).start);
        let prologue = format!("extern crate {RUNTIME}; {}", mark(entry));
        self.edits.insert(content_range(body).start, prologue);
        let (end, brace) = (self.slots.take(1), bare(body).end - 1);
        let last = executable(body).last().copied();
        self.with_own_paths(content_range(body).start, |walker| {
            match &signature.output {
                ReturnType::Type(_, output) if matches!(**output, Type::Never(_)) => {
                    walker.block(body, None);
                }
                // No statement is sure to be the last, but the value is only `()`.
                ReturnType::Default if last.is_some_and(is_conditional) => {
                    walker.block(body, None);
                    walker.edits.insert(brace, ";");
                    walker.mark_end(brace, "", end);
                }
                _ => walker.block(body, Some(end)),
            }
        });
        if self.ends {
            self.add_point(PointKind::Exit, brace, end);
        }
    }

    /// Runs `walk` on a body, and declares at its start the locals that its decisions need. A
    /// closure thus captures nothing new.
    fn with_own_paths(&mut self, start: usize, walk: impl FnOnce(&mut Self)) {
        let declarations = self.edits.reserve(start);
        let outer = std::mem::take(&mut self.paths);
        walk(self);
        let own = std::mem::replace(&mut self.paths, outer);
        let declare = |path| format!(" let mut {path} = {}u32; ", Slot::UNUSED);
        self.edits
            .fill(declarations, own.iter().map(declare).collect());
    }

    fn nested_body(&mut self, start: usize, walk: impl FnOnce(&mut Self)) {
        let nested = std::mem::replace(&mut self.nested, true);
        self.with_own_paths(start, walk);
        self.nested = nested;
    }

    fn closure_body(&mut self, body: &Expr) {
        let bytes = body.bytes();
        let mark = match body {
            Expr::Block(_) => String::new(),
            _ => mark(self.point(PointKind::Statement, bytes.start)),
        };
        self.enclose(body, &mark, |walker| {
            walker.nested_body(bytes.start, |walker| {
                // At the start of a statement, `match x {..}(y)` would be two expressions.
                walker.edits.insert(bytes.start, "(");
                walker.visit_expr(body);
                walker.edits.insert(bytes.end, ")");
            });
        });
    }

    /// `end` is given where the block's value is the function's.
    pub fn block(&mut self, block: &Block, end: Option<Slot>) {
        let statements = executable(block);
        // A statement is the tail if cfg removes all that follow it.
        let first_tail = statements.iter().rposition(|s| !is_conditional(s));
        let mut has_tail = false;
        for (index, &statement) in statements.iter().enumerate() {
            let (start, cfg) = (statement.bytes().start, syntax::cfg_attributes(statement));
            self.note_cfgs(statement);
            let slot = self.point(PointKind::Statement, bare(statement).start);
            self.edits.insert(start, format!("{cfg}{}", mark(slot)));
            let is_open = match statement {
                Stmt::Expr(_, semicolon) => semicolon.is_none(),
                Stmt::Macro(call) => call.semi_token.is_none(),
                _ => false,
            };
            let end = end.filter(|_| is_open && Some(index) >= first_tail);
            has_tail |= end.is_some();
            match (statement, end) {
                (Stmt::Expr(expr, _), _) => self.value(expr, end),
                (_, Some(end)) if !syntax::diverges(statement) => {
                    self.mark_end(start, &cfg, end);
                    self.visit_stmt(statement);
                }
                _ => self.visit_stmt(statement),
            }
        }
        let diverges = statements.last().is_some_and(|last| syntax::diverges(last));
        if let Some(end) = end.filter(|_| !has_tail && !diverges) {
            self.mark_end(bare(block).end - 1, "", end);
        }
    }

    pub fn arm(&mut self, arm: &Arm, end: Option<Slot>) {
        self.note_cfgs(arm);
        let hooks = match &arm.pat {
            Pat::Guard(guarded) => self.decision(&guarded.guard, Place::Guard),
            _ => None,
        };
        let slot = self.point(PointKind::Arm, bare(&arm.pat).start);
        if !matches!(*arm.body, Expr::Block(_)) {
            self.add_point(PointKind::Statement, bare(&arm.body).start, slot);
        }
        self.enclose(&arm.body, &mark(slot), |w| w.value(&arm.body, end));
        if let Some(hooks) = hooks {
            let never_taken = format!("_ if {{ {} false }} => loop {{}}", hooks.on_false);
            self.edits.insert(bare(arm).end, never_taken);
        }
    }

    /// Makes `expr` the first argument of a runtime function that returns it.
    pub fn pass_through(
        &mut self,
        expr: &Expr,
        probe: &str,
        arguments: impl Display,
        walk: impl FnOnce(&mut Self),
    ) {
        let bytes = bare(expr);
        let call = format!("{RUNTIME}::{probe}(");
        self.edits.insert(bytes.start, call);
        walk(self);
        self.edits.insert(bytes.end, format!(", {arguments})"));
    }

    /// Makes `expr` the tail of a new block.
    pub fn enclose(&mut self, expr: &Expr, statement: &str, walk: impl FnOnce(&mut Self)) {
        let bytes = expr.bytes();
        self.edits.insert(bytes.start, format!("{{ {statement}"));
        walk(self);
        self.edits.insert(bytes.end, "}");
    }

    pub fn point(&mut self, kind: PointKind, at: usize) -> Slot {
        let slot = self.slots.take(1);
        self.add_point(kind, at, slot);
        slot
    }

    fn add_point(&mut self, kind: PointKind, at: usize, slot: Slot) {
        let at = self.position(at);
        self.function.points.push(Point { kind, at, slot });
    }

    fn note_cfgs(&mut self, node: &impl ToTokens) {
        let cfgs = syntax::cfgs(node).into_iter();
        let parts = cfgs.map(|predicate| (node.bytes(), predicate));
        self.function.conditional.extend(parts);
    }

    pub fn gap(&mut self, at: usize, reason: String) {
        let at = self.position(at);
        self.function.gaps.push(Gap { at, reason });
    }

    pub fn position(&self, byte: usize) -> Position {
        Position::new(self.source.text, self.lines, byte)
    }
}

impl Visit<'_> for Walker<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Binary(binary) if is_lazy(&binary.op) => {
                self.decision(expr, Place::Value);
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
                self.decision(expr, Place::Value);
            }
            Expr::If(branch) => self.if_expression(branch, None),
            Expr::While(repeat) => self.while_loop(repeat),
            Expr::Try(attempt) => {
                self.question_mark(&attempt.expr, bare(&attempt.question_token).start);
            }
            Expr::Return(exit) if !self.nested => {
                self.return_expression(expr, exit.expr.as_deref());
            }
            Expr::Async(future) => self.nested_body(content_range(&future.block).start, |walker| {
                walker.block(&future.block, None);
            }),
            Expr::Closure(closure) => self.closure_body(&closure.body),
            Expr::Repeat(array) => self.visit_expr(&array.expr),
            Expr::Const(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }

    fn visit_block(&mut self, block: &Block) {
        self.block(block, None);
    }

    fn visit_arm(&mut self, arm: &Arm) {
        self.arm(arm, None);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.note_cfgs(field);
        self.visit_expr(&field.expr);
    }

    fn visit_macro(&mut self, mac: &syn::Macro) {
        self.macro_call(mac);
    }

    // Whatever expressions these hold are evaluated at compile time.
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_pat(&mut self, _: &Pat) {}
    fn visit_type(&mut self, _: &Type) {}
}

pub(super) fn mark(slot: impl Display) -> String {
    format!("{RUNTIME}::point({slot});")
}

/// The block's statements, without items and stray semicolons.
fn executable(block: &Block) -> Vec<&Stmt> {
    let runs = |statement: &&Stmt| match statement {
        Stmt::Item(_) => false,
        Stmt::Expr(Expr::Verbatim(tokens), _) => !tokens.is_empty(),
        _ => true,
    };
    block.stmts.iter().filter(runs).collect()
}

fn is_conditional(statement: &Stmt) -> bool {
    !syntax::cfgs(statement).is_empty()
}
