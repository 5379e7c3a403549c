//! The walk inside macros.
//!
//! In a function, a call is switched whole, so its arguments stay as they are written. Anywhere else
//! there is nothing to copy: each function inside is woven where it stands, and so is each
//! expression or statement outside those, as a *fragment* with a frame of its own.

use std::ops::Range;

use syn::visit::Visit;
use syn::{Attribute, Expr, Item, Macro, Stmt};

use super::{Owner, Walk};
use crate::anchor::is_place;
use crate::constant::is_constant;
use crate::macros::{self, Piece, Reading};
use crate::pretty::pretty;
use crate::site::Node;
use crate::survey::{Function, MacroRule};
use crate::{Extent, Reason, expr_range};

impl<'a> Walk<'a> {
    /// A call in an expression or statement.
    pub(super) fn call(&mut self, call: &'a Macro) {
        self.note_if_uncopyable(call);
        let arguments = self.source.arguments.get(call);
        if self.place.function.is_none() {
            // In `const _: () = { .. }` it may stand for items. As a value it is evaluated by the compiler.
            let is_value = !matches!(self.path.last(), Some(Node::Stmt(_)));
            return self.within(|walk| {
                walk.here().is_sensitive |= is_value;
                if !walk.place.is_structural {
                    walk.item_macro(&[], call, None);
                }
            });
        }
        self.at(Node::Macro(call), |walk| {
            let place = walk.here();
            (place.is_in_call, place.is_beyond_compat) = (true, true);
            for (index, argument) in arguments.into_iter().flatten().enumerate() {
                if macros::kind(call) != Some(macros::Kind::Format(index)) {
                    walk.visit_expr(argument);
                }
            }
            walk.scoped(|walk| walk.read_macro(call, |walk, piece| walk.visit_stmt(&piece.stmt)));
        });
    }

    /// A definition, or a call that may stand for items.
    pub(super) fn item_macro(
        &mut self,
        attributes: &[Attribute],
        call: &'a Macro,
        defined: Option<&syn::Ident>,
    ) {
        self.read(attributes);
        self.note_if_uncopyable(call);
        let exports = |attribute: &Attribute| {
            crate::words(&pretty(attribute)).any(|word| word == "macro_export")
        };
        let is_exported = attributes.iter().any(exports);
        if is_exported {
            self.survey.uncopyable.push(call.bang_token.bytes().start);
        }
        // Each level of calls would copy the arguments once more for each mutant.
        if defined.is_some_and(|name| self.source.is_nested(&name.to_string())) {
            let bytes = call.bytes();
            let variables = self.source.text[bytes.clone()].match_indices('$');
            (self.survey.uncopyable).extend(variables.map(|(at, _)| bytes.start + at));
        }
        if self.place.is_in_call {
            return;
        }
        // Each turn of a recursion would copy the arguments once more for each mutant.
        let recurses = self.recurses(&macros::name(call));
        let place = self.here();
        (place.is_in_macro, place.is_beyond_compat) = (true, true);
        (place.is_sensitive, place.constant) = (place.is_sensitive || recurses, None);
        let mut namespace = place.namespace.clone();
        if let Some(name) = defined.map(pretty) {
            place.namespace.push(format!("{name}!"));
            place.rule = Some(MacroRule { name, is_exported });
            namespace.clone_from(&place.namespace);
        } else if place.rule.is_none() {
            let name = macros::name(call);
            // Like a test, it says what should hold. A weaker one changes nothing that runs.
            if place.function.is_none() && name.split('_').any(|word| word == "assert") {
                place.left_alone = Some(Reason::StaticAssertion);
            }
            namespace.push(format!("{name}!"));
        }
        let name = namespace.join("::");
        self.read_macro(call, |walk, piece| {
            walk.piece(piece, &name, defined.is_none())
        });
    }

    fn read_macro(&mut self, call: &Macro, mut visit: impl FnMut(&mut Self, &'a Piece)) {
        let Some(readings) = self.source.readings.get(call) else {
            return self.note_unread(call);
        };
        self.survey.sought.insert(macros::name(call));
        for Reading {
            bytes,
            pieces,
            has_gaps,
        } in readings
        {
            let before = self.survey.mutants.len();
            for piece in pieces {
                self.within(|walk| {
                    let place = walk.here();
                    place.is_extended = true;
                    place.is_sensitive |= piece.is_sensitive;
                    place.is_result = piece.is_result;
                    piece.cfgs.iter().for_each(|cfg| walk.add_cfg(cfg.clone()));
                    visit(walk, piece);
                });
            }
            if *has_gaps && self.survey.mutants.len() == before {
                self.add_unread(bytes.clone());
            } else if *has_gaps && self.is_product() {
                self.add_gaps(bytes, pieces);
            }
        }
    }

    fn note_unread(&mut self, call: &Macro) {
        if macros::kind(call).is_none() && !macros::holds_no_code(call) {
            self.add_unread(call.bytes());
        }
        let is_one_line = !self.source.text[call.bytes()].contains('\n');
        if call.path.is_ident("macro_rules") && is_one_line && self.is_product() {
            self.survey.gaps.push(call.bytes());
        }
    }

    /// The lines, after the one that opens the macro, that hold words and no part of a piece.
    fn add_gaps(&mut self, bytes: &Range<usize>, pieces: &[Piece]) {
        let read = Vec::from_iter(pieces.iter().map(|piece| piece.stmt.bytes()));
        let (text, mut end) = (self.source.text, bytes.start);
        for line in text[bytes.clone()].split_inclusive('\n') {
            let start = end;
            end += line.len();
            let is_read = read.iter().any(|it| it.start < end && start < it.end);
            // One word is mostly a switch, such as `biased`.
            let is_code =
                crate::words(line).nth(1).is_some() && !line.trim_start().starts_with(['#', '/']);
            if start > bytes.start && is_code && !is_read {
                self.survey.gaps.push(start..end);
            }
        }
    }

    fn is_product(&self) -> bool {
        !self.place.is_test_code && !self.place.is_excluded && !self.place.is_skipped
    }

    /// One line of arguments is mostly names and types.
    fn add_unread(&mut self, bytes: Range<usize>) {
        if self.is_product() && self.source.text[bytes.clone()].contains('\n') {
            self.survey.unread.push(bytes);
        }
    }

    fn piece(&mut self, piece: &'a Piece, name: &str, is_argument: bool) {
        self.measure(&piece.stmt);
        match (&piece.stmt, &piece.signature) {
            (Stmt::Expr(Expr::Block(body), _), Some(signature)) => {
                self.within_item(body, |walk| {
                    walk.function(&[], signature, &body.block, Owner::Rule)
                });
            }
            // In `thread_local!` it gets its value at run time.
            (Stmt::Item(item @ Item::Static(variable)), _) if is_argument => {
                self.within_item(item, |walk| {
                    walk.read(&variable.attrs);
                    walk.fragment(
                        Node::Expr(&variable.expr),
                        &format!("{name}::{}", pretty(&variable.ident)),
                        is_argument,
                    );
                })
            }
            (Stmt::Item(item), _) => self.visit_item(item),
            (Stmt::Macro(call), _) if macros::kind(&call.mac).is_none() => {
                self.within_item(call, |walk| walk.item_macro(&call.attrs, &call.mac, None));
            }
            (Stmt::Expr(Expr::Macro(call), _), _) if macros::kind(&call.mac).is_none() => {
                self.within_item(call, |walk| walk.item_macro(&call.attrs, &call.mac, None));
            }
            // In braces the variable would end too soon.
            (Stmt::Local(local), _) => {
                self.read(&local.attrs);
                let values = local.init.iter().map(|init| Node::Expr(&init.expr));
                values.for_each(|value| self.fragment(value, name, is_argument));
            }
            (Stmt::Expr(expr, None), _) => self.fragment(Node::Expr(expr), name, is_argument),
            (stmt, _) => self.fragment(Node::Stmt(stmt), name, is_argument),
        }
    }

    fn fragment(&mut self, root: Node<'a>, name: &str, is_argument: bool) {
        let (bytes, stays_as_written) = match root {
            // In a block a place would be copied, and a constant could get another type.
            Node::Expr(expr) => (
                expr_range(expr),
                is_place(expr)
                    || is_constant(expr) && !self.place.is_result
                    || matches!(expr, Expr::Const(_) | Expr::Reference(_)),
            ),
            // With all that deleting it takes: its attributes, and a repetition that it fills.
            Node::Stmt(stmt) => {
                let whole = self.source.readings.templates.removable(stmt.bytes());
                (whole.unwrap_or(stmt.bytes()), false)
            }
            _ => return,
        };
        let (index, before) = (self.survey.functions.len(), self.survey.mutants.len());
        let bytes = self.balanced(bytes);
        self.survey.functions.push(Function {
            name: name.to_owned(),
            bytes: bytes.clone(),
            content: bytes,
            is_fragile: true,
            is_fragment: true,
            lacks_braces: true,
            is_weavable: !stays_as_written && !self.place.is_sensitive,
            ..self.function_here()
        });
        self.within(|walk| {
            walk.here().namesake = Some(index);
            walk.in_body(index, Vec::new(), Node::Fragment, |walk| match root {
                Node::Expr(expr) => walk.visit_expr(expr),
                Node::Stmt(stmt) => walk.visit_stmt(stmt),
                _ => {}
            });
        });
        if self.survey.mutants.len() == before && self.survey.functions.len() == index + 1 {
            self.survey.functions.pop();
        } else if is_argument && root.expr().is_some_and(is_constant) {
            let rows = self
                .constant_arguments
                .entry(name.split("!::").next().unwrap_or_default().to_owned())
                .or_default();
            rows.push(before..self.survey.mutants.len());
        }
    }

    /// A position would be that of the copy, and a recursion would multiply the copies.
    fn note_if_uncopyable(&mut self, call: &Macro) {
        let mut called = macros::called_in(&self.source.text[call.bytes()]);
        if called.any(|name| name == "line" || name == "column" || self.recurses(name)) {
            self.survey.uncopyable.push(call.bang_token.bytes().start);
        }
    }

    /// Whether a call of this macro may lead back to the one whose rule this is.
    fn recurses(&self, called: &str) -> bool {
        let rules = |name: &str| self.source.rules(name);
        (self.place.rule.as_ref())
            .is_some_and(|rule| macros::leads_to(&rules, called, |name| name == rule.name))
    }

    pub(super) fn balanced(&self, bytes: Range<usize>) -> Range<usize> {
        match self.place.rule {
            Some(_) => self.source.readings.templates.balanced(bytes),
            None => bytes,
        }
    }
}
