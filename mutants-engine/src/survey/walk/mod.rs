//! The walk over a file that shows each site to the operators.

mod callees;
mod constants;
mod items;
mod macros;
mod place;
mod plain_macros;
mod proposals;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Item, Stmt};

use super::{Choices, Survey, comments};
use crate::anchor::Marker;
use crate::constant::is_constant;
use crate::extent::content_range;
use crate::operators::Preset;
use crate::site::{Local, Node, calls, has_braces};
use crate::{Extent, Reason, Source, locals};
use place::Place;

/// The edits of a table's entries are left alone. Past this many they are not even listed.
const LISTED_ENTRIES: usize = 256;

/// With more than this many constants as their arguments, the calls of a macro are a table.
const MOST_CONSTANT_ARGUMENTS: usize = 4;

/// What a function's signature belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Module,
    Type,
    /// The rule of a macro, which is given the body as an argument.
    Rule,
}

struct Walk<'a> {
    source: &'a Source<'a>,
    preset: Preset,
    choices: &'a Choices,
    survey: Survey,
    place: Rc<Place>,
    path: Vec<Node<'a>>,
    locals: Vec<Local>,
    macros: Vec<plain_macros::InScope>,
    /// The bytes of the innermost item.
    item: Range<usize>,
    /// Where each item, statement, arm and field ends, by its start.
    ends: HashMap<usize, usize>,
    /// By the macro that stands for items, the mutants of each such argument.
    constant_arguments: HashMap<String, Vec<Range<usize>>>,
}

pub fn walk(source: &Source, preset: Preset, choices: &Choices) -> Survey {
    let mut walk = Walk {
        source,
        preset,
        choices,
        survey: Survey::default(),
        place: Rc::default(),
        path: Vec::new(),
        locals: Vec::new(),
        macros: Vec::new(),
        item: 0..source.text.len(),
        ends: HashMap::new(),
        constant_arguments: HashMap::new(),
    };
    walk.exclude_if_test_code(&source.file.attrs);
    walk.visit_file(&source.file);
    let tables = walk.constant_arguments.into_values();
    for mutant in tables
        .filter(|rows| rows.len() > MOST_CONSTANT_ARGUMENTS)
        .flatten()
        .flatten()
    {
        (walk.survey.mutants[mutant].left_alone).get_or_insert(Reason::MacroTable);
    }
    Survey {
        comments: comments::find(source, &walk.ends),
        ..walk.survey
    }
}

impl<'a> Walk<'a> {
    fn measure(&mut self, node: &impl Extent) -> Range<usize> {
        let bytes = node.bytes();
        self.ends.insert(bytes.start, bytes.end);
        bytes
    }

    fn within_item(&mut self, item: &impl Extent, visit: impl FnOnce(&mut Self)) {
        let bytes = self.measure(item);
        let outer = std::mem::replace(&mut self.item, bytes);
        self.compile_time(visit);
        self.item = outer;
    }

    fn at(&mut self, node: Node<'a>, visit: impl FnOnce(&mut Self)) {
        self.path.push(node);
        self.within(visit);
        self.path.pop();
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let (declared, defined) = (self.locals.len(), self.macros.len());
        visit(self);
        self.locals.truncate(declared);
        self.macros.truncate(defined);
    }

    fn declare(&mut self, pattern: &syn::Pat, value: &Expr) {
        let is_open = locals::is_open_typed(self.source, &self.locals, value);
        self.locals.extend(locals::declared(pattern, is_open));
    }

    fn count_turns_of(&mut self, body: &Block) {
        if let Some(function) = self.place.function
            && !self.place.is_compile_time
            && !self.place.is_in_call
            && has_braces(self.source.text, body)
        {
            let marker = Marker {
                offset: self.balanced(content_range(body)).start,
                depth: self.path.len(),
            };
            self.survey.functions[function].loops.push(marker);
        }
    }

    /// Or an async block.
    fn begin_closure(&mut self, moves: bool) {
        let declared = Some(self.locals.len());
        let place = self.here();
        place.outer_locals = declared;
        place.moved_locals = declared.filter(|_| moves).or(place.moved_locals);
    }

    fn visit_parts(&mut self, expr: &'a Expr) {
        self.record_callee(expr);
        match expr {
            Expr::Closure(closure) => self.scoped(|walk| {
                walk.begin_closure(closure.capture.is_some());
                let inputs = closure.inputs.iter();
                walk.locals
                    .extend(inputs.flat_map(|input| locals::declared(input, false)));
                visit::visit_expr(walk, expr);
            }),
            Expr::Async(block) => {
                self.begin_closure(block.capture.is_some());
                visit::visit_expr(self, expr);
            }
            Expr::ForLoop(each) => self.scoped(|walk| {
                walk.read(&each.attrs);
                walk.visit_expr(&each.expr);
                walk.declare(&each.pat, &each.expr);
                walk.count_turns_of(&each.body);
                walk.visit_block(&each.body);
            }),
            Expr::While(syn::ExprWhile { body, .. }) | Expr::Loop(syn::ExprLoop { body, .. }) => {
                self.count_turns_of(body);
                self.scoped(|walk| visit::visit_expr(walk, expr));
            }
            Expr::If(choice) => {
                self.read(&choice.attrs);
                self.scoped(|walk| {
                    walk.visit_expr(&choice.cond);
                    walk.visit_block(&choice.then_branch);
                });
                if let Some((_, other)) = &choice.else_branch {
                    self.visit_expr(other);
                }
            }
            Expr::Let(binding) => {
                self.visit_expr(&binding.expr);
                self.declare(&binding.pat, &binding.expr);
            }
            Expr::Repeat(repeat) => {
                self.read(&repeat.attrs);
                self.visit_expr(&repeat.expr);
                self.compile_time(|walk| walk.visit_expr(&repeat.len));
            }
            Expr::Array(table) => {
                self.read(&table.attrs);
                for (index, entry) in table.elems.iter().enumerate() {
                    self.within(|walk| {
                        if index >= LISTED_ENTRIES && is_constant(entry) {
                            walk.here().is_structural = true;
                        }
                        walk.visit_expr(entry);
                    });
                }
            }
            Expr::Const(_) => self.compile_time(|walk| visit::visit_expr(walk, expr)),
            Expr::Call(syn::ExprCall { attrs, .. })
            | Expr::MethodCall(syn::ExprMethodCall { attrs, .. })
            | Expr::Match(syn::ExprMatch { attrs, .. })
            | Expr::Struct(syn::ExprStruct { attrs, .. }) => {
                self.exclude_if_test_code(attrs);
                if self
                    .choices
                    .skipped_calls
                    .iter()
                    .any(|name| calls(expr, &[name]))
                {
                    self.here().left_alone = Some(Reason::SkippedCall);
                }
                if calls(expr, &["with_capacity"]) && !self.choices.mutates_capacities {
                    self.here().is_beyond_compat = true;
                }
                visit::visit_expr(self, expr);
            }
            _ => visit::visit_expr(self, expr),
        }
    }
}

impl<'a> Visit<'a> for Walk<'a> {
    fn visit_attribute(&mut self, attribute: &'a Attribute) {
        self.read(std::slice::from_ref(attribute));
    }

    fn visit_item(&mut self, item: &'a Item) {
        self.within_item(item, |walk| match item {
            Item::Fn(f) => walk.function(&f.attrs, &f.sig, &f.block, Owner::Module),
            Item::Const(constant) => walk.constant(constant),
            Item::Static(item) => walk.static_item(item),
            Item::Use(import) => walk.import(import),
            Item::Impl(block) => walk.impl_block(block),
            Item::Trait(definition) => walk.trait_definition(definition),
            Item::Mod(module) => walk.module_item(module),
            Item::Macro(call) => walk.macro_item(call),
            _ => visit::visit_item(walk, item),
        });
    }

    fn visit_impl_item(&mut self, item: &'a syn::ImplItem) {
        self.within_item(item, |walk| match item {
            syn::ImplItem::Fn(f) => walk.function(&f.attrs, &f.sig, &f.block, Owner::Type),
            syn::ImplItem::Const(constant) => walk.associated_constant(constant),
            syn::ImplItem::Macro(call) => walk.item_macro(&call.attrs, &call.mac, None),
            _ => visit::visit_impl_item(walk, item),
        });
    }

    fn visit_trait_item(&mut self, item: &'a syn::TraitItem) {
        self.within_item(item, |walk| match item {
            syn::TraitItem::Fn(f) => {
                if let Some(body) = &f.default {
                    walk.function(&f.attrs, &f.sig, body, Owner::Type);
                }
            }
            syn::TraitItem::Macro(call) => walk.item_macro(&call.attrs, &call.mac, None),
            _ => visit::visit_trait_item(walk, item),
        });
    }

    fn visit_variant(&mut self, variant: &'a syn::Variant) {
        self.structural(|walk| visit::visit_variant(walk, variant));
    }

    fn visit_field(&mut self, field: &'a syn::Field) {
        self.within(|walk| visit::visit_field(walk, field));
    }

    fn visit_field_value(&mut self, field: &'a syn::FieldValue) {
        self.measure(field);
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
        let bytes = self.measure(stmt);
        let marker = Marker {
            offset: self.balanced(bytes).start,
            depth: self.path.len(),
        };
        self.at(Node::Stmt(stmt), |walk| {
            if walk.place.outer_locals.is_none() && !walk.place.is_in_call {
                walk.here().marker = Some(marker);
            }
            visit::visit_stmt(walk, stmt);
        });
        if let Stmt::Local(local) = stmt {
            let declared = match &local.init {
                Some(init) => {
                    locals::initialised(self.source, &self.locals, &local.pat, &init.expr)
                }
                None => locals::deferred(&local.pat).collect(),
            };
            self.locals.extend(declared);
        } else if let Stmt::Expr(Expr::Assign(assignment), _) = stmt {
            locals::note_assignment(&mut self.locals, assignment);
        } else if let Stmt::Macro(call) = stmt {
            self.note_variables_of(&call.mac);
        }
    }

    fn visit_arm(&mut self, arm: &'a syn::Arm) {
        self.measure(arm);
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
            walk.visit_parts(expr);
            walk.propose();
        });
    }

    fn visit_macro(&mut self, call: &'a syn::Macro) {
        self.call(call);
    }
}
