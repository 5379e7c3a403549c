//! The walk over a file that shows each site to the operators.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Item, Signature, Stmt};

use super::attributes::{Meaning, meanings};
use super::{
    Annotated, Constant, Function, Module, Mutant, Survey, TestFunction, comments, locals,
};
use crate::annotation::Annotation;
use crate::extent::content_range;
use crate::operators::{Operator, Preset, REGISTRY};
use crate::pretty::pretty;
use crate::site::{Edit, Local, Node, Site, calls, words};
use crate::weave::{self, Marker};
use crate::{Extent, Reason, Source, expr_range, filters, macros};

/// What holds for all the code under some node.
#[derive(Clone, Default)]
struct Place {
    cfgs: Arc<[String]>,
    /// The names that lead to here within the file.
    namespace: Vec<String>,
    modules: Vec<(String, Option<String>)>,
    function: Option<usize>,
    constant: Option<usize>,
    annotation: Option<(usize, Annotation)>,
    /// The statement before which a wide switch records that it was reached.
    marker: Option<Marker>,
    is_test: bool,
    is_narrow_test: bool,
    is_skipped: bool,
    is_beyond_compat: bool,
    is_under_foreign_macro: bool,
    is_compile_time: bool,
    /// In a type or a discriminant, where nearly every change of a number fails to compile.
    is_structural: bool,
    is_in_macro: bool,
    is_in_closure: bool,
}

struct Walk<'a> {
    source: &'a Source<'a>,
    preset: Preset,
    error_values: &'a [String],
    survey: Survey,
    place: Rc<Place>,
    path: Vec<Node<'a>>,
    locals: Vec<Local>,
    /// The bytes of the innermost item.
    item: std::ops::Range<usize>,
    ends: HashMap<usize, usize>,
}

pub fn walk(source: &Source, preset: Preset, error_values: &[String]) -> Survey {
    let mut walk = Walk {
        source,
        preset,
        error_values,
        survey: Survey::default(),
        place: Rc::default(),
        path: Vec::new(),
        locals: Vec::new(),
        item: 0..source.text.len(),
        ends: HashMap::new(),
    };
    walk.visit_file(&source.file);
    Survey {
        comments: comments::find(source, &walk.ends),
        ..walk.survey
    }
}

impl<'a> Walk<'a> {
    fn here(&mut self) -> &mut Place {
        Rc::make_mut(&mut self.place)
    }

    /// What `visit` learns of the place, attributes above all, is forgotten afterwards.
    fn within(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.place.clone();
        visit(self);
        self.place = outer;
    }

    fn within_item(&mut self, item: &impl Extent, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.item, item.bytes());
        self.ends.insert(self.item.start, self.item.end);
        self.within(visit);
        self.item = outer;
    }

    fn at(&mut self, node: Node<'a>, visit: impl FnOnce(&mut Self)) {
        self.path.push(node);
        self.within(visit);
        self.path.pop();
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let declared = self.locals.len();
        visit(self);
        self.locals.truncate(declared);
    }

    fn declare(&mut self, pattern: &syn::Pat, value: Option<&Expr>) {
        let open =
            value.is_none_or(|value| locals::is_open_typed(self.source, &self.locals, value));
        self.locals.extend(locals::declared(pattern, open));
    }

    fn add_cfg(&mut self, predicate: String) {
        self.here().cfgs = self.place.cfgs.iter().cloned().chain([predicate]).collect();
    }

    fn read(&mut self, attributes: &[Attribute]) {
        for (condition, meaning) in attributes.iter().flat_map(meanings) {
            match (meaning, condition) {
                (Meaning::Cfg(predicate), None) => self.add_cfg(predicate),
                (Meaning::Cfg(predicate), Some(when)) => {
                    self.add_cfg(format!("any(not({when}), {predicate})"))
                }
                (Meaning::NarrowTestCode(predicate), None) => {
                    self.add_cfg(predicate);
                    self.here().is_narrow_test = true;
                }
                (Meaning::TestCode | Meaning::Test | Meaning::Naked, None) => {
                    self.here().is_test = true
                }
                (Meaning::Test, Some(_)) => self.here().is_narrow_test = true,
                (Meaning::Skip, _) => self.here().is_skipped = true,
                (Meaning::Foreign, _) if self.item.start > 0 || !self.is_file_level(attributes) => {
                    self.here().is_under_foreign_macro = true;
                }
                (Meaning::Mutate(arguments), when) => self.annotate(arguments, when.is_none()),
                _ => {}
            }
        }
        if let (Some((index, _)), true) =
            (&self.place.annotation, self.place.is_under_foreign_macro)
        {
            self.survey.annotated[*index].reaches_macro = false;
        }
    }

    fn is_file_level(&self, attributes: &[Attribute]) -> bool {
        attributes
            .iter()
            .all(|attribute| matches!(attribute.style, syn::AttrStyle::Inner(_)))
    }

    fn annotate(&mut self, arguments: proc_macro2::TokenStream, is_unconditional: bool) {
        let outer = self.place.annotation.as_ref().map(|(index, _)| *index);
        let index = outer.unwrap_or_else(|| {
            self.survey.annotated.push(Annotated {
                bytes: self.item.clone(),
                reaches_macro: is_unconditional,
            });
            self.survey.annotated.len() - 1
        });
        // The macro itself reports wrong arguments, when the build runs it.
        self.here().annotation = Some((index, Annotation::parse(arguments).unwrap_or_default()));
    }

    fn function(
        &mut self,
        attributes: &[Attribute],
        signature: &'a Signature,
        body: &'a Block,
        is_method: bool,
    ) {
        self.read(attributes);
        let name = signature.ident.unraw().to_string();
        if attributes
            .iter()
            .flat_map(meanings)
            .any(|found| matches!(found, (None, Meaning::Test)))
        {
            self.survey.tests.push(TestFunction {
                name: name.clone(),
                bytes: self.item.clone(),
            });
        }
        if self.place.is_test || self.place.is_in_macro {
            return;
        }
        let returns_opaque = words(&pretty(&signature.output)).any(|word| word == "impl");
        let is_unsafe = matches!(signature.safety, syn::Safety::Unsafe(_));
        let index = self.survey.functions.len();
        let place = self.here();
        place.is_beyond_compat |= is_unsafe || is_method && name == "new" || body.stmts.is_empty();
        place.namespace.push(signature.ident.to_string());
        self.survey.functions.push(Function {
            name: self.place.namespace.join("::"),
            bytes: self.item.clone(),
            content: content_range(body),
            cfgs: self.place.cfgs.clone(),
            annotated: self.place.annotation.as_ref().map(|(index, _)| *index),
            is_nested: self.place.function.is_some(),
            is_const: signature.constness.is_some(),
            is_async: signature.asyncness.is_some(),
            is_fragile: returns_opaque || self.place.is_under_foreign_macro,
            returns_opaque,
            module: self.module_names(),
            loops: Vec::new(),
        });
        self.here().is_compile_time = true;
        self.within(|walk| walk.visit_signature(signature));
        let place = self.here();
        (place.function, place.constant, place.marker) = (Some(index), None, None);
        (
            place.is_compile_time,
            place.is_structural,
            place.is_in_closure,
        ) = (false, false, false);
        let parameters = signature.inputs.iter().flat_map(|input| match input {
            syn::FnArg::Typed(typed) => locals::declared(&syn::Pat::Type(typed.clone()), false),
            syn::FnArg::Receiver(_) => vec![],
        });
        let outer = (
            std::mem::take(&mut self.path),
            std::mem::replace(&mut self.locals, parameters.collect()),
        );
        self.at(Node::Body(signature, body), |walk| {
            walk.propose();
            body.stmts.iter().for_each(|stmt| walk.visit_stmt(stmt));
        });
        (self.path, self.locals) = outer;
    }

    fn module_names(&self) -> Vec<String> {
        self.place
            .modules
            .iter()
            .map(|(name, _)| name.clone())
            .collect()
    }

    fn count_turns_of(&mut self, body: &Block) {
        if let (Some(function), false) = (
            self.place.function,
            self.place.is_compile_time || self.place.is_in_macro,
        ) {
            let marker = Marker {
                offset: content_range(body).start,
                depth: self.path.len(),
            };
            self.survey.functions[function].loops.push(marker);
        }
    }

    fn propose(&mut self) {
        let place = &*self.place;
        if place.is_test {
            return;
        }
        let site = Site {
            source: self.source,
            path: &self.path,
            locals: &self.locals,
            error_values: self.error_values,
        };
        let annotation = place.annotation.as_ref().map(|(_, annotation)| annotation);
        let least = if place.is_beyond_compat {
            Preset::Default
        } else {
            Preset::Compat
        };
        for &operator in REGISTRY {
            let is_named =
                self.preset == Preset::Default && annotation.is_some_and(|a| a.names(operator));
            let floor = least.max(operator.preset);
            if floor > self.preset && !is_named || floor > Preset::Compat && place.is_structural {
                continue;
            }
            for edit in (operator.propose)(&site)
                .into_iter()
                .filter(|edit| edit.preset <= self.preset)
            {
                let is_compat = floor.max(edit.preset) == Preset::Compat;
                let mutant = self.mutant(
                    &site,
                    operator,
                    edit.kept_apart(self.source.text),
                    is_compat,
                );
                self.survey.mutants.push(mutant);
            }
        }
    }

    fn mutant(
        &self,
        site: &Site,
        operator: &'static Operator,
        edit: Edit,
        is_compat: bool,
    ) -> Mutant {
        let place = &*self.place;
        let function = place.function.map(|index| &self.survey.functions[index]);
        let replaces_body = matches!(site.node(), Node::Body(..));
        let left_alone = match (
            place.is_narrow_test && self.preset > Preset::Compat,
            is_compat,
        ) {
            (true, _) => Some(Reason::TestCode),
            (false, true) => None,
            (false, false) => filters::reason(site, &edit),
        };
        let is_switchable = left_alone.is_none() && !place.is_compile_time;
        let exprs = site
            .path
            .iter()
            .rev()
            .take(2)
            .map_while(|node| node.expr())
            .map(expr_range);
        let context = exprs
            .filter(|bytes| bytes.len() > edit.bytes.len())
            .find(|bytes| bytes.len() < 200);
        Mutant {
            operator,
            description: match function {
                Some(function) if replaces_body => {
                    format!("replace {}{}", function.name, edit.description)
                }
                Some(function) => format!("{} in {}", edit.description, function.name),
                None => edit.description.clone(),
            },
            function: place.function,
            constant: place.constant,
            context: context
                .filter(|bytes| !site.text(bytes.clone()).contains('{'))
                .unwrap_or_default(),
            cfgs: place.cfgs.clone(),
            left_alone,
            is_skipped: place.is_skipped,
            is_annotated: place
                .annotation
                .as_ref()
                .is_some_and(|(_, a)| a.allows(operator)),
            unviable: edit.unviable,
            anchor: function
                .filter(|_| is_switchable)
                .and_then(|function| weave::anchor(site, &edit, function)),
            marker: place.marker.filter(|_| !place.is_compile_time),
            replaces_body,
            is_oversized: false,
            bytes: edit.bytes,
            replacement: edit.replacement,
        }
    }

    fn compile_time(&mut self, visit: impl FnOnce(&mut Self)) {
        self.within(|walk| {
            walk.here().is_compile_time = true;
            visit(walk);
        });
    }

    fn structural(&mut self, visit: impl FnOnce(&mut Self)) {
        self.compile_time(|walk| {
            walk.here().is_structural = true;
            visit(walk);
        });
    }

    fn constant(&mut self, item: &syn::ItemConst) {
        const COMPARABLE: &str = "bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";
        let (text, value) = (self.source.text, expr_range(&item.expr));
        let varies =
            |word: &str| word == "cfg" || text.matches(&format!("const {word}:")).count() > 1;
        let is_comparable = COMPARABLE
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
            module: self.module_names(),
            is_comparable: is_comparable && item.ident != "_",
        });
    }
}

impl<'a> Visit<'a> for Walk<'a> {
    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        if !attribute.path().is_ident("doc") {
            self.read(std::slice::from_ref(attribute));
        }
    }

    fn visit_item(&mut self, item: &'a Item) {
        self.within_item(item, |walk| {
            walk.here().is_compile_time = true;
            match item {
                Item::Fn(f) => walk.function(&f.attrs, &f.sig, &f.block, false),
                Item::Macro(_) => {
                    visit::visit_item(walk, item);
                    walk.survey.opaque_macros += usize::from(!walk.place.is_test);
                }
                _ => visit::visit_item(walk, item),
            }
        });
    }

    fn visit_impl_item(&mut self, item: &'a syn::ImplItem) {
        self.within_item(item, |walk| match item {
            syn::ImplItem::Fn(f) => walk.function(&f.attrs, &f.sig, &f.block, true),
            _ => visit::visit_impl_item(walk, item),
        });
    }

    fn visit_trait_item(&mut self, item: &'a syn::TraitItem) {
        self.within_item(item, |walk| match item {
            syn::TraitItem::Fn(syn::TraitItemFn {
                attrs,
                sig,
                default: Some(body),
                ..
            }) => {
                walk.function(attrs, sig, body, true);
            }
            _ => visit::visit_trait_item(walk, item),
        });
    }

    fn visit_item_const(&mut self, item: &'a syn::ItemConst) {
        self.read(&item.attrs);
        self.visit_type(&item.ty);
        if self.place.function.is_none() && self.place.constant.is_none() {
            self.constant(item);
        }
        self.visit_expr(&item.expr);
    }

    fn visit_item_impl(&mut self, item: &'a syn::ItemImpl) {
        self.survey.uncopyable.push(item.impl_token.bytes().start);
        let ty = pretty(&item.self_ty);
        let place = self.here();
        place.namespace.push(match &item.trait_ {
            Some((path, _)) => {
                place.is_beyond_compat |= path
                    .segments
                    .last()
                    .is_some_and(|last| last.ident == "Default");
                format!("<impl {} for {ty}>", pretty(path))
            }
            None => ty,
        });
        visit::visit_item_impl(self, item);
    }

    fn visit_item_trait(&mut self, item: &'a syn::ItemTrait) {
        self.here().namespace.push(item.ident.to_string());
        visit::visit_item_trait(self, item);
    }

    fn visit_item_mod(&mut self, item: &'a syn::ItemMod) {
        self.read(&item.attrs);
        let name = item.ident.unraw().to_string();
        let paths = item
            .attrs
            .iter()
            .flat_map(meanings)
            .filter_map(|found| match found {
                (when, Meaning::Path(path)) => Some((when, Some(path))),
                _ => None,
            });
        let mut paths: Vec<_> = paths.collect();
        let conditions: Option<Vec<String>> = paths.iter().map(|(when, _)| when.clone()).collect();
        if let Some(conditions) = conditions {
            let otherwise =
                (!paths.is_empty()).then(|| format!("not(any({}))", conditions.join(", ")));
            paths.push((otherwise, None));
        }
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
                is_test: self.place.is_test,
                is_skipped: self.place.is_skipped,
            });
        }
    }

    fn visit_variant(&mut self, variant: &'a syn::Variant) {
        self.structural(|walk| visit::visit_variant(walk, variant));
    }

    fn visit_field(&mut self, field: &'a syn::Field) {
        self.within(|walk| visit::visit_field(walk, field));
    }

    fn visit_field_value(&mut self, field: &'a syn::FieldValue) {
        let bytes = field.bytes();
        self.ends.insert(bytes.start, bytes.end);
        self.within(|walk| visit::visit_field_value(walk, field));
    }

    fn visit_type(&mut self, ty: &'a syn::Type) {
        self.structural(|walk| visit::visit_type(walk, ty));
    }

    fn visit_generic_argument(&mut self, argument: &'a syn::GenericArgument) {
        self.structural(|walk| visit::visit_generic_argument(walk, argument));
    }

    fn visit_generics(&mut self, generics: &'a syn::Generics) {
        self.structural(|walk| visit::visit_generics(walk, generics));
    }

    fn visit_pat(&mut self, pattern: &'a syn::Pat) {
        match pattern {
            syn::Pat::Guard(guarded) => self.visit_expr(&guarded.guard),
            syn::Pat::Type(typed) => self.visit_type(&typed.ty),
            _ => {}
        }
    }

    fn visit_block(&mut self, block: &'a Block) {
        self.scoped(|walk| walk.at(Node::Block(block), |walk| visit::visit_block(walk, block)));
    }

    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        let bytes = stmt.bytes();
        self.ends.insert(bytes.start, bytes.end);
        self.at(Node::Stmt(stmt), |walk| {
            if !walk.place.is_in_closure && !walk.place.is_in_macro {
                walk.here().marker = Some(Marker {
                    offset: bytes.start,
                    depth: walk.path.len() - 1,
                });
            }
            visit::visit_stmt(walk, stmt);
        });
        if let Stmt::Local(local) = stmt {
            self.declare(&local.pat, local.init.as_ref().map(|init| &*init.expr));
        }
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        let bytes = arm.bytes();
        self.ends.insert(bytes.start, bytes.end);
        self.scoped(|walk| {
            walk.at(Node::Arm(arm), |walk| {
                // Deleting an arm deletes its `cfg` too, so that does not count for this mutant.
                let cfgs = walk.place.cfgs.clone();
                walk.locals.extend(locals::declared(&arm.pat, false));
                visit::visit_arm(walk, arm);
                walk.here().cfgs = cfgs;
                walk.propose();
            });
        });
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.at(Node::Expr(expr), |walk| {
            if calls(expr, &["with_capacity"]) {
                walk.here().is_beyond_compat = true;
            }
            match expr {
                Expr::Closure(closure) => walk.scoped(|walk| {
                    walk.here().is_in_closure = true;
                    closure
                        .inputs
                        .iter()
                        .for_each(|input| walk.locals.extend(locals::declared(input, false)));
                    visit::visit_expr(walk, expr);
                }),
                Expr::Async(_) => {
                    walk.here().is_in_closure = true;
                    visit::visit_expr(walk, expr);
                }
                Expr::ForLoop(each) => walk.scoped(|walk| {
                    walk.read(&each.attrs);
                    walk.visit_expr(&each.expr);
                    walk.declare(&each.pat, Some(&each.expr));
                    walk.count_turns_of(&each.body);
                    walk.visit_block(&each.body);
                }),
                Expr::While(syn::ExprWhile { body, .. })
                | Expr::Loop(syn::ExprLoop { body, .. }) => {
                    walk.count_turns_of(body);
                    walk.scoped(|walk| visit::visit_expr(walk, expr));
                }
                Expr::If(_) => walk.scoped(|walk| visit::visit_expr(walk, expr)),
                Expr::Let(binding) => {
                    walk.visit_expr(&binding.expr);
                    walk.declare(&binding.pat, Some(&binding.expr));
                }
                Expr::Repeat(repeat) => {
                    walk.visit_expr(&repeat.expr);
                    walk.compile_time(|walk| walk.visit_expr(&repeat.len));
                }
                Expr::Const(_) => walk.compile_time(|walk| visit::visit_expr(walk, expr)),
                _ => visit::visit_expr(walk, expr),
            }
            walk.propose();
        });
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        let text = &self.source.text[call.bytes()];
        let tokens = || {
            weave::leaves(call.tokens.clone())
                .into_iter()
                .map(|leaf| &self.source.text[leaf])
        };
        if text.contains("line!")
            || text.contains("column!")
            || text.contains('$') && tokens().any(|t| t == "$")
        {
            self.survey.uncopyable.push(call.bang_token.bytes().start);
        }
        let (Some(arguments), true) = (
            self.source.arguments.get(call),
            self.place.function.is_some(),
        ) else {
            return;
        };
        self.at(Node::Macro(call), |walk| {
            let place = walk.here();
            (place.is_in_macro, place.is_beyond_compat) = (true, true);
            let is_format = |index| macros::kind(call) == Some(macros::Kind::Format(index));
            for (_, argument) in arguments
                .iter()
                .enumerate()
                .filter(|(index, _)| !is_format(*index))
            {
                walk.visit_expr(argument);
            }
        });
    }
}
