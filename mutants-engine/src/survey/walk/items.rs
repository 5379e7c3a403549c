//! The items that a survey records.

use std::mem;
use std::ops::Range;

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Item, ReturnType, Signature, Type, TypeParamBound};

use super::constants::is_one_of;
use super::{Owner, Walk};
use crate::extent::content_range;
use crate::operators::fitted::associated;
use crate::pretty::{DOLLAR_IN_NAMES, pretty};
use crate::site::{Local, Node, has_braces, words};
use crate::survey::attributes::{Meaning, meanings};
use crate::survey::{Callable, Function, Impl, Module, TestFunction};
use crate::{Extent, locals};

impl<'a> Walk<'a> {
    pub(super) fn function(
        &mut self,
        attributes: &[Attribute],
        signature: &'a Signature,
        body: &'a Block,
        owner: Owner,
    ) {
        self.exclude_if_test_code(attributes);
        self.read(attributes);
        let is_test = |found| matches!(found, (None, Meaning::Test));
        if !self.place.is_extended && attributes.iter().flat_map(meanings).any(is_test) {
            self.survey.tests.push(TestFunction {
                name: signature.ident.unraw().to_string(),
                bytes: self.item.clone(),
            });
        }
        if self.place.is_excluded || self.place.is_in_call {
            return self.test_body(signature, body);
        }
        let is_unsafe = matches!(signature.safety, syn::Safety::Unsafe(_));
        let index = self.survey.functions.len();
        let place = self.here();
        place.is_beyond_compat |=
            is_unsafe || owner == Owner::Type && signature.ident == "new" || body.stmts.is_empty();
        place.namespace.push(pretty(&signature.ident));
        place.namesake = Some(index);
        self.record_function(signature, body, owner);
        if owner != Owner::Rule {
            self.within(|walk| walk.visit_signature(signature));
        }
        let parameters = signature.inputs.iter().flat_map(|input| match input {
            syn::FnArg::Typed(typed) => locals::declared(&syn::Pat::Type(typed.clone()), false),
            syn::FnArg::Receiver(_) => vec![],
        });
        self.in_body(
            index,
            parameters.collect(),
            Node::Body(signature, body),
            |walk| {
                walk.propose();
                body.stmts.iter().for_each(|stmt| walk.visit_stmt(stmt));
            },
        );
    }

    pub(super) fn in_body(
        &mut self,
        function: usize,
        parameters: Vec<Local>,
        root: Node<'a>,
        visit: impl FnOnce(&mut Self),
    ) {
        let place = self.here();
        (place.function, place.constant, place.marker) = (Some(function), None, None);
        (place.is_compile_time, place.is_structural) = (false, false);
        (place.outer_locals, place.moved_locals) = (None, None);
        let outer = (
            mem::take(&mut self.path),
            mem::replace(&mut self.locals, parameters),
        );
        self.scoped(|walk| walk.at(root, visit));
        (self.path, self.locals) = outer;
    }

    /// What the place alone says of a function.
    pub(super) fn function_here(&self) -> Function {
        let place = &*self.place;
        Function {
            name: place.namespace.join("::"),
            bytes: self.item.clone(),
            cfgs: place.cfgs.clone(),
            annotated: place.annotation.as_ref().map(|(index, _)| *index),
            is_nested: place.function.is_some(),
            is_in_macro: place.is_in_macro,
            rule: place.rule.clone(),
            is_weavable: !place.is_sensitive,
            module: place.module_names(),
            ..Function::default()
        }
    }

    fn record_function(&mut self, signature: &Signature, body: &Block, owner: Owner) {
        let (function, is_rewritten) = (self.function_here(), self.place.is_under_foreign_macro);
        if let Some(index) = function.annotated {
            self.survey.annotated[index].reaches_macro &= !is_rewritten;
        }
        let output = pretty(&signature.output);
        let returns_opaque = words(&output).any(|word| word == "impl");
        let types = words(&output).map(|word| match (word, &self.place.self_type) {
            ("Self", Some(name)) => name.clone(),
            _ => word.to_owned(),
        });
        self.survey.sought.extend(types);
        let lacks_braces = !has_braces(self.source.text, body);
        let content = if lacks_braces {
            body.bytes()
        } else {
            self.balanced(content_range(body))
        };
        let is_item = |stmt: &&syn::Stmt| matches!(stmt, syn::Stmt::Item(_));
        let items = body.stmts.iter().take_while(is_item).count();
        // An item further down may be named by one at the top, and so must stay in its scope.
        let (_, rest) = body.stmts.split_at(items);
        let is_apart =
            items > 0 && self.place.rule.is_none() && !rest.iter().any(|it| is_item(&it));
        self.survey.functions.push(Function {
            after_items: rest.first().filter(|_| is_apart).map(|it| it.bytes().start),
            is_const: signature.constness.is_some(),
            callable: signature.constness.map(|_| Callable {
                owner: (self.place.self_type.clone()).filter(|_| owner == Owner::Type),
                name: signature.ident.to_string(),
            }),
            is_async: signature.asyncness.is_some(),
            output: pretty(&signature.output),
            is_fragile: returns_opaque || is_rewritten,
            returns_opaque,
            item_type: item_type(signature, &self.source.text[content.clone()])
                .filter(|_| !is_rewritten && owner != Owner::Rule),
            content,
            lacks_braces,
            ..function
        });
    }

    pub(super) fn impl_block(&mut self, item: &'a syn::ItemImpl) {
        self.exclude_if_test_code(&item.attrs);
        let ty = pretty(&item.self_ty);
        let path = ty.split('<').next().unwrap_or_default().trim();
        if !self.is_beside_its_type(item, path) {
            self.survey.uncopyable.push(item.impl_token.bytes().start);
        }
        let end = self.item.end;
        let place = self.here();
        place.self_type = words(path).last().map(str::to_owned);
        let own_type = place.self_type.clone().filter(|_| item.trait_.is_none());
        place.own_impl = own_type.map(|type_name| Impl {
            type_name,
            ty: (item.generics.params.is_empty()).then(|| item.self_ty.bytes()),
            end,
        });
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

    /// Whether the `impl` and its type are statements of one block. A copy of the block then has its own of both.
    fn is_beside_its_type(&self, item: &syn::ItemImpl, type_path: &str) -> bool {
        let [
            ..,
            Node::Body(_, block) | Node::Block(block),
            Node::Stmt(own),
        ] = &self.path[..]
        else {
            return false;
        };
        let is_inert = |it: &Attribute| is_one_of(it.path(), &["derive", "doc"]);
        let declares = |stmt: &syn::Stmt| match stmt {
            syn::Stmt::Item(
                Item::Struct(syn::ItemStruct { attrs, ident, .. })
                | Item::Enum(syn::ItemEnum { attrs, ident, .. }),
            ) => ident == type_path && attrs.iter().all(is_inert),
            _ => false,
        };
        // An attribute may register it somewhere, and then a copy would be a second entry.
        let has_attributes = self.source.text[item.bytes()].contains("#[");
        let is_statement = matches!(own, syn::Stmt::Item(Item::Impl(it)) if std::ptr::eq(it, item));
        is_statement && !has_attributes && block.stmts.iter().any(declares)
    }

    pub(super) fn trait_definition(&mut self, item: &'a syn::ItemTrait) {
        self.exclude_if_test_code(&item.attrs);
        self.here().namespace.push(pretty(&item.ident));
        self.here().self_type = None;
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
            place.namespace.push(name.replace(DOLLAR_IN_NAMES, "$"));
            return items.iter().for_each(|item| self.visit_item(item));
        }
        // Where the file of a rule's `mod` is depends on where the rule is expanded.
        for (when, path) in paths.into_iter().filter(|_| self.place.rule.is_none()) {
            self.survey.modules.push(Module {
                is_conditional: when.is_some() && path.is_some(),
                path: [self.place.modules.clone(), vec![(name.clone(), path)]].concat(),
                cfgs: self.place.cfgs.iter().cloned().chain(when).collect(),
                is_test: self.place.is_left_to_tests(self.preset),
                is_skipped: self.place.is_skipped,
                is_extended: self.place.is_extended,
                excluded_names: self.place.excluded_names.clone(),
            });
        }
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
    let item = associated(traits.next(), &["Iterator"])?;
    let is_plain = traits.next().is_none()
        && signature.constness.is_none()
        && !words(&pretty(item)).any(|word| word == "impl")
        && !words(body).any(|word| word == "return");
    is_plain.then(|| item.bytes())
}
