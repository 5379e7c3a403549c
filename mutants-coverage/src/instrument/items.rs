//! Decisions outside functions, which are named but not measured.

use mutants_engine::{Extent, Lines, Source, macros};
use quote::ToTokens;
use syn::visit::{self, Visit};

use super::syntax::{self, bare};
use crate::map::{Function, Gap, Position};

/// One function with nothing but gaps.
pub(super) fn gaps(file: &str, source: &Source, lines: &Lines) -> Option<Function> {
    let mut items = Items {
        text: source.text,
        lines,
        found: Function {
            file: file.to_owned(),
            ..Function::default()
        },
        owner: None,
    };
    items.visit_file(&source.file);
    Some(items.found).filter(|found| !found.gaps.is_empty())
}

struct Items<'a> {
    text: &'a str,
    lines: &'a Lines,
    found: Function,
    /// The `static` or `const` that is being visited.
    owner: Option<String>,
}

impl Items<'_> {
    fn note(&mut self, node: &impl ToTokens, content: &impl ToTokens, place: String) {
        if syntax::may_hold_decision(content) {
            self.found.gaps.push(Gap {
                at: Position::new(self.text, self.lines, bare(node).start),
                reason: format!("{place} may hold a decision"),
            });
        }
    }

    fn note_call(&mut self, mac: &syn::Macro) {
        let place = format!("the arguments of `{}!`", macros::name(mac));
        self.note(mac, &mac.tokens, place);
    }
}

impl Visit<'_> for Items<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        let cfgs = syntax::cfgs(item);
        if cfgs
            .iter()
            .any(|cfg| cfg == "test" || cfg.starts_with("all (test ,"))
        {
            return;
        }
        let parts = cfgs.into_iter().map(|predicate| (item.bytes(), predicate));
        self.found.conditional.extend(parts);
        let owner = match item {
            syn::Item::Static(item) => Some(item.ident.to_string()),
            syn::Item::Const(item) => Some(item.ident.to_string()),
            _ => None,
        };
        let outer = std::mem::replace(&mut self.owner, owner);
        visit::visit_item(self, item);
        self.owner = outer;
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        let is_test = |attribute: &syn::Attribute| {
            (attribute.path().segments.last()).is_some_and(|last| last.ident == "test")
        };
        if !function.attrs.iter().any(is_test) {
            visit::visit_item_fn(self, function);
        }
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        match &item.ident {
            Some(name) => self.note(item, &item.mac.tokens, format!("the macro `{name}!`")),
            None => self.note_call(&item.mac),
        }
    }

    fn visit_impl_item_macro(&mut self, item: &syn::ImplItemMacro) {
        self.note_call(&item.mac);
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        match &self.owner {
            Some(owner) => self.note(closure, &closure.body, format!("a closure in `{owner}`")),
            None => visit::visit_expr_closure(self, closure),
        }
    }
}
