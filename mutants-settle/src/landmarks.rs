//! The comparisons and branches of woven text, by which the search finds its way, and its tests,
//! which the search has no use for.

use std::ops::Range;

use mutants_engine::weave::RUNTIME;
use mutants_engine::{Source, expr_range};
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Item, Stmt};

pub enum Landmark {
    /// The bytes of its two operands.
    Comparison([Range<usize>; 2]),
    /// The bytes of an arm's body, or of a block of an `if`.
    Branch(Range<usize>),
    /// Where its first attribute starts.
    Test(usize),
}

struct Finder<'a> {
    text: &'a str,
    /// The runtime is in scope, and the code is not evaluated by the compiler.
    is_woven: bool,
    found: Vec<Landmark>,
}

/// Outer ones first.
pub fn landmarks(source: &Source) -> Vec<Landmark> {
    let mut finder = Finder {
        text: source.text,
        is_woven: false,
        found: Vec::new(),
    };
    finder.visit_file(&source.file);
    finder.found
}

fn is_switch(code: &str) -> bool {
    code.starts_with("__on") || code.starts_with(RUNTIME)
}

impl Finder<'_> {
    fn within(&mut self, is_woven: bool, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_woven, is_woven);
        walk(self);
        self.is_woven = outer;
    }

    fn function(&mut self, signature: &syn::Signature, body: &syn::Block) {
        let has_runtime = matches!(body.stmts.first(), Some(Stmt::Item(Item::ExternCrate(other))) if other.ident == RUNTIME);
        self.within(has_runtime && signature.constness.is_none(), |finder| {
            finder.visit_block(body)
        });
    }
}

impl<'ast> Visit<'ast> for Finder<'_> {
    fn visit_item(&mut self, item: &'ast Item) {
        match item {
            Item::Fn(function)
                if function
                    .attrs
                    .iter()
                    .any(|attribute| attribute.path().is_ident("test")) =>
            {
                self.found.push(Landmark::Test(
                    function.attrs[0].pound_token.span.byte_range().start,
                ));
            }
            Item::Fn(function) => self.function(&function.sig, &function.block),
            _ => self.within(false, |finder| visit::visit_item(finder, item)),
        }
    }

    fn visit_impl_item_fn(&mut self, method: &'ast syn::ImplItemFn) {
        self.function(&method.sig, &method.block);
    }

    fn visit_trait_item_fn(&mut self, method: &'ast syn::TraitItemFn) {
        method
            .default
            .iter()
            .for_each(|body| self.function(&method.sig, body));
    }

    fn visit_type(&mut self, _: &'ast syn::Type) {}

    fn visit_expr(&mut self, expr: &'ast Expr) {
        match expr {
            Expr::Const(_) => return,
            Expr::Repeat(repeat) => return self.visit_expr(&repeat.expr),
            Expr::If(choice)
                if self.is_woven && !is_switch(&self.text[expr_range(&choice.cond)]) =>
            {
                let other = choice
                    .else_branch
                    .iter()
                    .filter(|(_, other)| matches!(**other, Expr::Block(_)));
                let blocks = other.map(|(_, other)| expr_range(other));
                let first = choice.then_branch.brace_token.span.join().byte_range();
                self.found
                    .extend(blocks.chain([first]).map(Landmark::Branch));
            }
            Expr::Match(choice) if self.is_woven => {
                self.found.extend(
                    choice
                        .arms
                        .iter()
                        .map(|arm| Landmark::Branch(expr_range(&arm.body))),
                );
            }
            Expr::Binary(binary) if self.is_woven => {
                use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
                let operands = [expr_range(&binary.left), expr_range(&binary.right)];
                let left = &self.text[operands[0].clone()];
                if matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
                    && !is_switch(left)
                {
                    self.found.push(Landmark::Comparison(operands));
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
