//! The items that a survey records.

use std::mem;
use std::ops::Range;

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, ReturnType, Signature, Type, TypeParamBound};

use super::Walk;
use crate::extent::content_range;
use crate::operators::body::iterator_item;
use crate::pretty::pretty;
use crate::site::{Node, words};
use crate::survey::attributes::{Meaning, meanings};
use crate::survey::{Constant, Function, Module, TestFunction};
use crate::{Extent, expr_range, locals};

/// Types whose equal values cannot be told apart.
const COMPARABLE: &str = "bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";

impl<'a> Walk<'a> {
    pub(super) fn function(
        &mut self,
        attributes: &[Attribute],
        signature: &'a Signature,
        body: &'a Block,
        is_method: bool,
    ) {
        self.exclude_if_test_code(attributes);
        self.read(attributes);
        if attributes
            .iter()
            .flat_map(meanings)
            .any(|found| matches!(found, (None, Meaning::Test)))
        {
            self.survey.tests.push(TestFunction {
                name: signature.ident.unraw().to_string(),
                bytes: self.item.clone(),
            });
        }
        if self.place.is_excluded || self.place.is_in_macro {
            return;
        }
        let is_unsafe = matches!(signature.safety, syn::Safety::Unsafe(_));
        let index = Some(self.survey.functions.len());
        let place = self.here();
        place.is_beyond_compat |=
            is_unsafe || is_method && signature.ident == "new" || body.stmts.is_empty();
        place.namespace.push(signature.ident.to_string());
        place.namesake = index;
        self.record_function(signature, body);
        self.within(|walk| walk.visit_signature(signature));

        let place = self.here();
        (place.function, place.constant, place.marker) = (index, None, None);
        (place.is_compile_time, place.is_structural) = (false, false);
        place.outer_locals = None;
        let parameters = signature.inputs.iter().flat_map(|input| match input {
            syn::FnArg::Typed(typed) => locals::declared(&syn::Pat::Type(typed.clone()), false),
            syn::FnArg::Receiver(_) => vec![],
        });
        let outer = (
            mem::take(&mut self.path),
            mem::replace(&mut self.locals, parameters.collect()),
        );
        self.at(Node::Body(signature, body), |walk| {
            walk.propose();
            body.stmts.iter().for_each(|stmt| walk.visit_stmt(stmt));
        });
        (self.path, self.locals) = outer;
    }

    fn record_function(&mut self, signature: &Signature, body: &Block) {
        let place = &*self.place;
        let returns_opaque = words(&pretty(&signature.output)).any(|word| word == "impl");
        let annotated = place.annotation.as_ref().map(|(index, _)| *index);
        if let Some(index) = annotated {
            self.survey.annotated[index].reaches_macro &= !place.is_under_foreign_macro;
        }
        self.survey.functions.push(Function {
            name: place.namespace.join("::"),
            bytes: self.item.clone(),
            content: content_range(body),
            cfgs: place.cfgs.clone(),
            annotated,
            is_nested: place.function.is_some(),
            is_const: signature.constness.is_some(),
            is_async: signature.asyncness.is_some(),
            is_fragile: returns_opaque || place.is_under_foreign_macro,
            returns_opaque,
            item_type: item_type(signature, &self.source.text[content_range(body)])
                .filter(|_| !place.is_under_foreign_macro),
            module: place.module_names(),
            loops: Vec::new(),
        });
    }

    pub(super) fn constant(&mut self, item: &'a syn::ItemConst) {
        self.read(&item.attrs);
        self.visit_type(&item.ty);
        if self.place.function.is_none() && self.place.constant.is_none() {
            let (text, value) = (self.source.text, expr_range(&item.expr));
            let varies =
                |word: &str| word == "cfg" || text.matches(&format!("const {word}:")).count() > 1;
            let is_comparable = item.ident != "_"
                && COMPARABLE
                    .split(' ')
                    .any(|name| name == &text[item.ty.bytes()])
                && !words(&text[value.clone()]).any(varies);
            self.here().constant = Some(self.survey.constants.len());
            self.survey.constants.push(Constant {
                name: item.ident.to_string(),
                bytes: self.item.clone(),
                users: Vec::new(),
                known_mentions: 0,
                ty: item.ty.bytes(),
                value,
                module: self.place.module_names(),
                is_comparable,
            });
        }
        self.visit_expr(&item.expr);
    }

    pub(super) fn impl_block(&mut self, item: &'a syn::ItemImpl) {
        self.exclude_if_test_code(&item.attrs);
        self.survey.uncopyable.push(item.impl_token.bytes().start);
        let ty = pretty(&item.self_ty);
        let place = self.here();
        place.namespace.push(match &item.trait_ {
            Some((path, _)) => {
                let is = |name: &str| path.segments.last().is_some_and(|last| last.ident == name);
                place.is_beyond_compat |= is("Default");
                place.is_debug_output = is("Debug");
                format!("<impl {} for {ty}>", pretty(path))
            }
            None => ty,
        });
        visit::visit_item_impl(self, item);
    }

    pub(super) fn trait_definition(&mut self, item: &'a syn::ItemTrait) {
        self.exclude_if_test_code(&item.attrs);
        self.here().namespace.push(item.ident.to_string());
        visit::visit_item_trait(self, item);
    }

    pub(super) fn module(&mut self, item: &'a syn::ItemMod) {
        self.exclude_if_test_code(&item.attrs);
        self.read(&item.attrs);
        let name = item.ident.unraw().to_string();
        let mut paths = possible_paths(&item.attrs);
        if let Some((_, items)) = &item.content {
            let place = self.here();
            place
                .modules
                .push((name.clone(), paths.pop().and_then(|(_, path)| path)));
            place.namespace.push(name);
            return items.iter().for_each(|item| self.visit_item(item));
        }
        for (when, path) in paths {
            self.survey.modules.push(Module {
                is_conditional: when.is_some() && path.is_some(),
                path: [self.place.modules.clone(), vec![(name.clone(), path)]].concat(),
                cfgs: self.place.cfgs.iter().cloned().chain(when).collect(),
                is_test: self.place.is_left_to_tests(self.preset),
                is_skipped: self.place.is_skipped,
            });
        }
    }

    pub(super) fn opaque_macro(&mut self, attributes: &[Attribute], call: &syn::Macro) {
        self.read(attributes);
        self.note_if_uncopyable(call);
        if attributes.iter().any(|a| a.path().is_ident("macro_export")) {
            self.survey.uncopyable.push(call.bang_token.bytes().start);
        }
        self.survey.opaque_macros += usize::from(!self.place.is_test_code);
    }
}

/// Each `#[path]` that a module can have, or none, after the predicate under which it does.
fn possible_paths(attributes: &[Attribute]) -> Vec<(Option<String>, Option<String>)> {
    let paths = attributes
        .iter()
        .flat_map(meanings)
        .filter_map(|found| match found {
            (when, Meaning::Path(path)) => Some((when, Some(path))),
            _ => None,
        });
    let mut paths: Vec<_> = paths.collect();
    let conditions: Option<Vec<String>> = paths.iter().map(|(when, _)| when.clone()).collect();
    if let Some(conditions) = conditions {
        let otherwise = (!paths.is_empty()).then(|| format!("not(any({}))", conditions.join(", ")));
        paths.push((otherwise, None));
    }
    paths
}

/// The wrapper is an iterator and no more, and goes only around the value at the body's end.
fn item_type(signature: &Signature, body: &str) -> Option<Range<usize>> {
    let ReturnType::Type(_, returned) = &signature.output else {
        return None;
    };
    let Type::ImplTrait(opaque) = &**returned else {
        return None;
    };
    let mut traits = opaque
        .bounds
        .iter()
        .filter(|bound| matches!(bound, TypeParamBound::Trait(_)));
    let item = iterator_item(traits.next()?)?;
    let is_plain = traits.next().is_none()
        && signature.constness.is_none()
        && !words(&pretty(item)).any(|word| word == "impl")
        && !words(body).any(|word| word == "return");
    is_plain.then(|| item.bytes())
}
