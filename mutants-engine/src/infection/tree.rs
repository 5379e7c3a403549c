//! The nodes of a file by position, and the least expression whose value shows an edit.

use std::ops::Range;

use syn::Expr;
use syn::visit::{self, Visit};

use crate::constant::is_constant;
use crate::site::{Node, is_comparison, level};
use crate::{Extent, Function, Mutant, Source, expr_range};

struct Entry<'a> {
    node: Node<'a>,
    bytes: Range<usize>,
    parent: Option<usize>,
}

pub struct Tree<'a> {
    source: &'a Source<'a>,
    /// Ordered by their starts, outer ones first.
    entries: Vec<Entry<'a>>,
    constants: Vec<(Range<usize>, &'a syn::ItemConst)>,
    current: Option<usize>,
}

impl<'a> Tree<'a> {
    pub fn of(source: &'a Source<'a>) -> Self {
        let mut tree = Self {
            source,
            entries: Vec::new(),
            constants: Vec::new(),
            current: None,
        };
        tree.visit_file(&source.file);
        tree
    }

    /// The `const` item whose value holds the edit, with no function in between.
    pub fn constant(
        &self,
        mutant: &Mutant,
        function: Option<&Function>,
    ) -> Option<&'a syn::ItemConst> {
        let mut items = self.constants.iter().rev();
        let (value, item) = items.find(|(value, _)| value.contains(&mutant.bytes.start))?;
        function
            .is_none_or(|function| function.bytes.start < value.start)
            .then_some(item)
    }

    /// The arm or statement that the edit is of, or else the expression to watch.
    pub fn site(&self, mutant: &Mutant) -> Option<Node<'a>> {
        let edited = &mutant.bytes;
        let after = (self.entries).partition_point(|entry| entry.bytes.start <= edited.start);
        let mut at = after.checked_sub(1)?;
        while self.entries[at].bytes.end < edited.end {
            at = self.entries[at].parent?;
        }
        let new_level = match self.entries[at].node {
            Node::Expr(Expr::Binary(binary)) if binary.op.bytes() == *edited => {
                level(mutant.replacement.trim())
            }
            _ => None,
        };
        while let Some(parent) = self.entries[at].parent
            && let (Node::Expr(inner), Node::Expr(outer)) =
                (self.entries[at].node, self.entries[parent].node)
            && self.is_part_of(inner, outer, new_level)
        {
            at = parent;
        }
        Some(self.entries[at].node)
    }

    /// Whether the edit in `inner` can only be judged by the value of `outer`.
    fn is_part_of(&self, inner: &Expr, outer: &Expr, new_level: Option<usize>) -> bool {
        match outer {
            Expr::Call(call) => std::ptr::eq(&*call.func, inner),
            // These decide the type of a literal.
            Expr::Unary(_) | Expr::Paren(_) | Expr::Cast(_) => is_constant(inner),
            Expr::Binary(binary) => {
                match (new_level, level(&self.source.text[binary.op.bytes()])) {
                    // The new operator regroups the chain.
                    (Some(new), Some(old)) => {
                        old > new || old == new && std::ptr::eq(&*binary.right, inner)
                    }
                    _ => is_comparison(&binary.op) && is_constant(inner),
                }
            }
            _ => false,
        }
    }

    fn within(&mut self, node: Node<'a>, bytes: Range<usize>, walk: impl FnOnce(&mut Self)) {
        let parent = self.current.replace(self.entries.len());
        self.entries.push(Entry {
            node,
            bytes,
            parent,
        });
        walk(self);
        self.current = parent;
    }
}

impl<'a> Visit<'a> for Tree<'a> {
    fn visit_attribute(&mut self, _: &'a syn::Attribute) {}

    fn visit_signature(&mut self, _: &'a syn::Signature) {}

    fn visit_item_const(&mut self, item: &'a syn::ItemConst) {
        self.constants.push((expr_range(&item.expr), item));
        visit::visit_item_const(self, item);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        let walk = |tree: &mut Self| visit::visit_expr(tree, expr);
        self.within(Node::Expr(expr), expr_range(expr), walk);
    }

    fn visit_stmt(&mut self, stmt: &'a syn::Stmt) {
        let walk = |tree: &mut Self| visit::visit_stmt(tree, stmt);
        self.within(Node::Stmt(stmt), stmt.bytes(), walk);
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        let walk = |tree: &mut Self| visit::visit_arm(tree, arm);
        self.within(Node::Arm(arm), arm.bytes(), walk);
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        for argument in self.source.arguments.get(call).into_iter().flatten() {
            self.visit_expr(argument);
        }
        (self.source.readings.statements(call)).for_each(|stmt| self.visit_stmt(stmt));
    }
}
