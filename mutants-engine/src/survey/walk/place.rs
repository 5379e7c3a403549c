//! What the attributes and items around a node mean for the code under it.

use std::rc::Rc;
use std::sync::Arc;

use mutants_plan::Annotation;
use syn::Attribute;

use super::Walk;
use crate::Reason;
use crate::anchor::Marker;
use crate::operators::{self, Operator, Preset};
use crate::survey::attributes::{Meaning, meanings};
use crate::survey::{Annotated, Impl, MacroRule};

#[derive(Clone, Default)]
pub struct Place {
    pub cfgs: Arc<[String]>,
    /// The names that lead to here within the file.
    pub namespace: Vec<String>,
    pub modules: Vec<(String, Option<String>)>,
    /// The function whose body this is in.
    pub function: Option<usize>,
    /// The function whose signature or body this is in.
    pub namesake: Option<usize>,
    pub constant: Option<usize>,
    pub annotation: Option<(usize, Annotation)>,
    /// The statement before which a wide switch records that it was reached.
    pub marker: Option<Marker>,
    /// No preset has mutants here.
    pub is_excluded: bool,
    /// `compat` has mutants in test code that is not excluded, such as that under `cfg(all(test, ..))`.
    pub is_test_code: bool,
    pub is_skipped: bool,
    /// Why all of it is left alone.
    pub left_alone: Option<Reason>,
    pub excluded_names: Arc<[String]>,
    pub is_beyond_compat: bool,
    pub is_under_foreign_macro: bool,
    pub is_compile_time: bool,
    /// Only `compat` has mutants here: in a type or a discriminant, where nearly every change of a
    /// number fails to compile, or far into a table.
    pub is_structural: bool,
    pub is_debug_output: bool,
    /// Among the arguments of a call in a function, where nothing is inserted.
    pub is_in_call: bool,
    /// In a rule, or in a call that may stand for items.
    pub is_in_macro: bool,
    pub rule: Option<MacroRule>,
    /// Inserted text could change what a macro makes of this code.
    pub is_sensitive: bool,
    /// In an argument that its macro only returns from a function.
    pub is_result: bool,
    /// Only the extended set has mutants here.
    pub is_extended: bool,
    /// The last name of the type that `Self` is.
    pub self_type: Option<String>,
    /// The innermost `impl`, unless it is of a trait.
    pub own_impl: Option<Impl>,
    /// In a closure or async block, how many variables were declared before it.
    pub outer_locals: Option<usize>,
    /// The same for the innermost one that says `move`.
    pub moved_locals: Option<usize>,
}

impl Place {
    pub fn is_left_to_tests(&self, preset: Preset) -> bool {
        self.is_excluded || self.is_test_code && preset > Preset::Compat
    }

    /// Whether `#[mutate(only(..))]` asks for the operator.
    pub fn names(&self, operator: &Operator) -> bool {
        (self.annotation.as_ref()).is_some_and(|(_, annotation)| annotation.names(operator.name))
    }

    pub fn module_names(&self) -> Vec<String> {
        self.modules.iter().map(|(name, _)| name.clone()).collect()
    }
}

impl Walk<'_> {
    pub(super) fn here(&mut self) -> &mut Place {
        Rc::make_mut(&mut self.place)
    }

    /// What `visit` learns of the place, attributes above all, is forgotten afterwards.
    pub(super) fn within(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.place.clone();
        visit(self);
        self.place = outer;
    }

    pub(super) fn compile_time(&mut self, visit: impl FnOnce(&mut Self)) {
        self.within(|walk| {
            walk.here().is_compile_time = true;
            visit(walk);
        });
    }

    pub(super) fn structural(&mut self, visit: impl FnOnce(&mut Self)) {
        self.compile_time(|walk| {
            walk.here().is_structural = true;
            visit(walk);
        });
    }

    pub(super) fn exclude_if_test_code(&mut self, attributes: &[Attribute]) {
        let mut found = attributes.iter().flat_map(meanings);
        if found.any(|found| matches!(found, (None, Meaning::TestCode | Meaning::Test))) {
            self.here().is_excluded = true;
        }
    }

    pub(super) fn read(&mut self, attributes: &[Attribute]) {
        for (condition, meaning) in attributes.iter().flat_map(meanings) {
            match (meaning, condition) {
                (Meaning::Cfg(predicate), None) => self.add_cfg(predicate),
                (Meaning::Cfg(predicate), Some(when)) => {
                    self.add_cfg(format!("any(not({when}), {predicate})"))
                }
                (Meaning::NarrowTestCode(predicate), None) => {
                    self.add_cfg(predicate);
                    self.here().is_test_code = true;
                }
                (Meaning::TestCode, None) | (Meaning::Test, _) => self.here().is_test_code = true,
                (Meaning::Naked, _) => self.here().is_excluded = true,
                (Meaning::Skip, _) => self.here().is_skipped = true,
                (Meaning::ExcludeNames(regex), _) => {
                    let outer = self.place.excluded_names.iter().cloned();
                    self.here().excluded_names = outer.chain([regex]).collect();
                }
                (Meaning::Foreign, _) => self.here().is_under_foreign_macro = true,
                (Meaning::Mutate(arguments), when) => self.annotate(arguments, when.is_none()),
                _ => {}
            }
        }
    }

    pub(super) fn add_cfg(&mut self, predicate: String) {
        self.here().cfgs = self.place.cfgs.iter().cloned().chain([predicate]).collect();
    }

    fn annotate(&mut self, arguments: proc_macro2::TokenStream, is_unconditional: bool) {
        let outer = self.place.annotation.as_ref().map(|(index, _)| *index);
        let index = outer.unwrap_or_else(|| {
            self.survey.annotated.push(Annotated {
                bytes: self.item.clone(),
                reaches_macro: is_unconditional,
                mistake: None,
            });
            self.survey.annotated.len() - 1
        });
        let annotation =
            Annotation::parse(arguments, &operators::names()).unwrap_or_else(|error| {
                self.survey.annotated[index].mistake =
                    Some((error.span().start().line, error.to_string()));
                Annotation::default()
            });
        self.here().annotation = Some((index, annotation));
    }
}
