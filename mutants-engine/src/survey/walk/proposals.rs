//! From the operators' edits at a site to mutants.

use std::ops::Range;

use super::Walk;
use crate::anchor::{Anchor, Form, Switching};
use crate::extent::{holds, hull};
use crate::operators::{Operator, Preset, REGISTRY};
use crate::site::{Edit, Node, Site};
use crate::{Function, Mutant, Reason, anchor, expr_range, filters};

const MAX_CONTEXT_BYTES: usize = 200;

impl Walk<'_> {
    pub(super) fn propose(&mut self) {
        let place = &*self.place;
        if place.is_excluded {
            return;
        }
        let site = Site {
            source: self.source,
            path: &self.path,
            locals: &self.locals,
            outer_locals: place.outer_locals,
            moved_locals: place.moved_locals,
            self_type: place.self_type.as_deref(),
            error_values: &self.choices.error_values,
        };
        let least = if place.is_beyond_compat {
            Preset::Default
        } else {
            Preset::Compat
        };
        for &operator in REGISTRY {
            let is_named =
                self.preset == Preset::Default && place.names(operator) || self.adds(operator);
            let floor = least.max(operator.preset);
            if floor > self.preset && !is_named || floor > Preset::Compat && place.is_structural {
                continue;
            }
            let edits = (operator.propose)(&site).into_iter().flatten();
            for edit in edits.filter(|edit| edit.preset <= self.preset) {
                let is_compat = floor.max(edit.preset) == Preset::Compat;
                let unviable = filters::unviable(&site, &edit);
                // A function in a macro has the bodies that it would have outside.
                let is_listed = is_compat
                    || place.is_extended
                        && !edit.is_extended
                        && matches!(site.node(), Node::Body(..));
                let Some(edit) = self
                    .fitted_to_repetitions(edit)
                    .filter(|_| unviable.is_none() || is_listed)
                else {
                    continue;
                };
                let edit = edit.kept_apart(self.source.text);
                let mutant = self.mutant(&site, operator, edit, is_compat);
                self.survey.mutants.push(Mutant { unviable, ..mutant });
            }
        }
    }

    /// None if the edit would break a repetition of a rule.
    fn fitted_to_repetitions(&self, mut edit: Edit) -> Option<Edit> {
        let templates = &self.source.readings.templates;
        if self.place.rule.is_none() {
            Some(edit)
        } else if edit.replacement.contains('$') {
            (templates.balanced(edit.bytes.clone()) == edit.bytes).then_some(edit)
        } else {
            edit.bytes = templates.removable(edit.bytes)?;
            Some(edit)
        }
    }

    fn switching(&self, site: &Site, edit: &Edit, function: &Function) -> Option<Switching> {
        let mut found = anchor::switching(site, edit, function.is_fragile)?;
        let Anchor { bytes, form, .. } = &mut found.anchor;
        if function.rule.is_none() {
            if !function.is_in_macro {
                found.plain_macros = self.plain_macros(bytes);
            }
            return Some(found);
        }
        if *form == Form::Statements {
            *bytes = hull(bytes, &edit.bytes);
        }
        *bytes = self.balanced(bytes.clone());
        let is_exact = (holds(bytes, &edit.bytes) || *form == Form::Guard)
            && !self.source.readings.templates.is_loose(bytes);
        is_exact.then_some(found)
    }

    /// Whether the project turns on an operator that its preset lacks.
    fn adds(&self, operator: &Operator) -> bool {
        operator.preset > self.preset && self.choices.operators.iter().any(|it| it == operator.name)
    }

    fn node(&self, operator: &Operator) -> Range<usize> {
        let expr = match self.path[..] {
            [.., Node::Expr(whole), Node::Arm(_)] => whole,
            [.., Node::Expr(whole), Node::Arm(_), _] if operator.name == "match_guard" => whole,
            [.., Node::Expr(expr)] => expr,
            _ => return self.item.clone(),
        };
        expr_range(expr)
    }

    fn mutant(
        &self,
        site: &Site,
        operator: &'static Operator,
        edit: Edit,
        is_compat: bool,
    ) -> Mutant {
        let place = &*self.place;
        let function = |index: usize| &self.survey.functions[index];
        let replaces_body = matches!(site.node(), Node::Body(..));
        let left_alone = match (place.is_left_to_tests(self.preset), is_compat) {
            (true, _) => Some(Reason::TestCode),
            _ if place.left_alone.is_some() => place.left_alone,
            (false, true) => None,
            (false, false) if place.is_debug_output => Some(Reason::DebugOutput),
            // Among the operators that are asked for by name, the other mutant may be missing.
            (false, false) => filters::reason(site, &edit).filter(|reason| match reason {
                Reason::Repeat => !place.names(operator) && !self.adds(operator),
                Reason::CapacityHint => !self.choices.mutates_capacities,
                _ => true,
            }),
        };
        let switched_in = place
            .function
            .filter(|_| left_alone.is_none() && !place.is_compile_time);
        Mutant {
            operator,
            description: match place.namesake.map(function) {
                Some(function) if replaces_body => {
                    format!("replace {}{}", function.name, edit.description)
                }
                Some(function) => format!("{} in {}", edit.description, function.name),
                None => edit.description.clone(),
            },
            function: place.function,
            namesake: place.namesake,
            node: self.node(operator),
            constant: place.constant,
            context: context(site, &edit).unwrap_or_default(),
            cfgs: place.cfgs.clone(),
            left_alone,
            is_skipped: place.is_skipped,
            excluded_names: place.excluded_names.clone(),
            is_annotated: place
                .annotation
                .as_ref()
                .is_some_and(|(_, a)| a.allows(operator.name)),
            is_extended: place.is_extended || edit.is_extended,
            is_in_rule: place.rule.is_some(),
            unviable: None,
            switching: switched_in.and_then(|index| self.switching(site, &edit, function(index))),
            marker: place.marker.filter(|_| !place.is_compile_time),
            replaces_body,
            is_compile_time: place.is_compile_time,
            is_oversized: false,
            bytes: edit.bytes,
            replacement: edit.replacement,
        }
    }
}

/// The nearest expression that holds more than the edit, if it is short and holds no block.
fn context(site: &Site, edit: &Edit) -> Option<Range<usize>> {
    let nearest = site.path.iter().rev().take(2).map_while(|node| node.expr());
    let wider = nearest
        .map(expr_range)
        .find(|bytes| bytes.len() > edit.bytes.len())?;
    (wider.len() < MAX_CONTEXT_BYTES && !site.text(wider.clone()).contains('{')).then_some(wider)
}
