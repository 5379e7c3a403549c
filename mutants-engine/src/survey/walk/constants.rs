//! The constants that a survey records, and what else may name them.

use syn::visit::Visit;
use syn::{Attribute, Block, Expr, Ident, Type, UseTree, Visibility};

use super::Walk;
use crate::extent::content_range;
use crate::operators::body::{SIGNED, UNSIGNED};
use crate::pretty::pretty;
use crate::site::{has_braces, words};
use crate::survey::constants::{Constant, ConstantKind, Import};
use crate::{Extent, expr_range, macros};

/// What all kinds of constants are written with.
struct Parts<'a>(
    &'a [Attribute],
    &'a Visibility,
    &'a Ident,
    &'a Type,
    &'a Expr,
);

impl<'a> Walk<'a> {
    pub(super) fn constant(&mut self, item: &'a syn::ItemConst) {
        let parts = Parts(&item.attrs, &item.vis, &item.ident, &item.ty, &item.expr);
        self.visit_constant(parts, Some(ConstantKind::Free));
    }

    pub(super) fn associated_constant(&mut self, item: &'a syn::ImplItemConst) {
        let parts = Parts(&item.attrs, &item.vis, &item.ident, &item.ty, &item.expr);
        let kind = self.place.own_impl.clone().map(ConstantKind::Associated);
        self.visit_constant(parts, kind);
    }

    /// One that nothing can change or find by its symbol is as good as a constant.
    pub(super) fn static_item(&mut self, item: &'a syn::ItemStatic) {
        let is_inert = |attribute: &Attribute| {
            is_one_of(attribute.path(), &["doc", "cfg", "allow", "expect"])
                || pretty(attribute.path()) == "rustfmt::skip"
        };
        let is_constant = matches!(item.mutability, syn::StaticMutability::None)
            && is_plain_data(&item.ty)
            && item.attrs.iter().all(is_inert);
        let parts = Parts(&item.attrs, &item.vis, &item.ident, &item.ty, &item.expr);
        self.visit_constant(parts, is_constant.then_some(ConstantKind::Static));
    }

    /// With no `kind`, it is not recorded.
    fn visit_constant(&mut self, parts: Parts<'a>, kind: Option<ConstantKind>) {
        let Parts(attributes, visibility, name, ty, value) = parts;
        self.read(attributes);
        self.visit_type(ty);
        let text = self.source.text;
        let in_value = || words(&text[expr_range(value)]);
        // In these, the released ids name a constant inside the value, so that is what is recorded.
        let kind =
            kind.filter(|it| *it == ConstantKind::Free || in_value().all(|it| it != "const"));
        if let Some(kind) = kind.filter(|_| self.is_among_items() && self.place.constant.is_none())
        {
            // An edit of a table nearly always changes it, and what lies behind a reference is not compared.
            let is_comparable =
                kind != ConstantKind::Static && name != "_" && matches!(ty, Type::Path(_));
            self.here().constant = Some(self.survey.constants.len());
            self.survey.constants.push(Constant {
                name: name.to_string(),
                bytes: self.item.clone(),
                is_table: !matches!(kind, ConstantKind::Associated(_)) && is_table(ty),
                kind,
                is_public: matches!(visibility, Visibility::Public(_)),
                is_fragile: self.place.is_under_foreign_macro || in_value().any(cannot_be_copied),
                head: self.head(attributes, visibility),
                name_start: name.bytes().start,
                ty: ty.bytes(),
                value: expr_range(value),
                is_comparable,
            });
        }
        self.visit_expr(value);
    }

    pub(super) fn import(&mut self, item: &syn::ItemUse) {
        if self.is_among_items() && self.place.constant.is_none() {
            let root = item.leading_colon.map_or("", |_| "::");
            let head = self.head(&item.attrs, &item.vis);
            self.import_tree(&format!("{head} use {root}"), &item.tree);
        }
    }

    fn import_tree(&mut self, lead: &str, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.import_tree(&format!("{lead}{}::", path.ident), &path.tree),
            UseTree::Group(group) => group.items.iter().for_each(|it| self.import_tree(lead, it)),
            UseTree::Name(name) if !name.ident.to_string().contains(char::is_lowercase) => {
                self.survey.imports.push(Import {
                    name_start: name.bytes().start,
                    item: format!("{lead}{}", name.ident),
                    end: self.item.end,
                });
            }
            _ => {}
        }
    }

    /// A copy stands on one line. Any macro but the well-known may mind that, as those of insta do.
    pub(super) fn test_body(&mut self, signature: &syn::Signature, body: &Block) {
        let text = self.source.text;
        if !self.is_among_items() || signature.constness.is_some() || !has_braces(text, body) {
            return;
        }
        let content = content_range(body);
        let is_known = |name: &str| name.is_empty() || macros::kind_named(name).is_some();
        let code = &text[content.clone()];
        if !words(code).any(cannot_be_copied) && macros::called_in(code).all(is_known) {
            self.survey.test_bodies.push(content);
        }
    }

    fn is_among_items(&self) -> bool {
        self.place.function.is_none() && !self.place.is_in_macro
    }

    /// What makes an item beside this one exist in the same builds, for the same modules, and under the same lints.
    fn head(&self, attributes: &[Attribute], visibility: &Visibility) -> String {
        let names = ["cfg", "cfg_attr", "allow", "expect"];
        let kept = attributes.iter().filter(|it| is_one_of(it.path(), &names));
        let parts = kept.map(Extent::bytes).chain([visibility.bytes()]);
        Vec::from_iter(parts.map(|bytes| &self.source.text[bytes])).join(" ")
    }
}

pub(super) fn is_one_of(path: &syn::Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.is_ident(name))
}

/// It must be unique, or it depends on where it stands.
fn cannot_be_copied(word: &str) -> bool {
    ["impl", "line", "column", "no_mangle", "link_section"].contains(&word)
}

fn is_table(ty: &Type) -> bool {
    match ty {
        Type::Reference(to) => matches!(*to.elem, Type::Array(_) | Type::Slice(_)),
        Type::Array(_) => is_plain_data(ty),
        _ => false,
    }
}

/// Made of numbers and text alone, and so of nothing with a cell in it.
fn is_plain_data(ty: &Type) -> bool {
    let primitives = [UNSIGNED, SIGNED, &["bool", "char", "str", "f32", "f64"]].concat();
    match ty {
        Type::Array(syn::TypeArray { elem, .. })
        | Type::Slice(syn::TypeSlice { elem, .. })
        | Type::Reference(syn::TypeReference { elem, .. }) => is_plain_data(elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_plain_data),
        Type::Path(name) => is_one_of(&name.path, &primitives),
        _ => false,
    }
}
