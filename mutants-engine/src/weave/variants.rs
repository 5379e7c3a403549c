//! How the mutant of a constant is switched.
//!
//! Beside the constant stands a variant of it with the edit, under a name of its own. Each constant
//! that is made from it gets a variant too, and each import brings both in. A function that names
//! any of them gets a copy of its body that names the variants, so rustc resolves every name.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::copy::{escaped, flattened};
use super::inserter::{Inserter, Order, branches};
use super::{CAPPED, RUNTIME, Tag};
use crate::operators::body::{SIGNED, UNSIGNED};
use crate::{Constant, ConstantKind, Holder, Mention, Mutant, spliced};

/// What one file holds for the mutant of a constant.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// The mutant's own. It is the switch in code that has no frame.
    pub slot: u32,
    /// The mutant, if it is of this file.
    pub mutant: Option<usize>,
    /// It gave the original's value in one crate that holds it, and must do so in all.
    pub keeps_value: bool,
    /// Of the constant, of those that are made from it, and of their namesakes.
    pub mentions: Arc<[Mention]>,
    /// The slot of its switch in each function that has a frame.
    pub switches: BTreeMap<usize, u32>,
}

impl Variant {
    fn suffix(&self) -> String {
        format!("__VARIANT_{}", self.slot)
    }

    fn held_by(&self, holder: Holder) -> impl Iterator<Item = &Mention> {
        (self.mentions.iter()).filter(move |mention| mention.holder == holder)
    }
}

impl Inserter<'_> {
    pub fn variants(&mut self) {
        let (survey, mut by_body) = (self.survey, BTreeMap::<_, Vec<_>>::new());
        for variant in &self.plan.variants {
            let mutant = variant.mutant.map(|index| &survey.mutants[index]);
            let edited = mutant.and_then(|mutant| Some((mutant, mutant.constant?)));
            if let Some((mutant, constant)) = edited {
                self.edited(variant, mutant, &survey.constants[constant]);
            }
            let holders = variant.mentions.iter().map(|it| match it.holder {
                Holder::Definition(index) => Holder::Constant(index),
                _ => it.holder.clone(),
            });
            for holder in BTreeSet::from_iter(holders) {
                match holder {
                    Holder::Constant(index) if edited.is_none_or(|(_, it)| it != index) => {
                        self.dependent(variant, index);
                    }
                    Holder::Import(index) => {
                        let import = &survey.imports[index];
                        let item = format!("{}{};", import.item, variant.suffix());
                        self.add_item(
                            import.end,
                            Tag::Switch(variant.slot).marking(&flattened(&item)),
                        );
                    }
                    Holder::Function(_) | Holder::Test(..) => {
                        by_body.entry(holder).or_default().push(variant);
                    }
                    _ => {}
                }
            }
        }
        for (holder, variants) in by_body {
            self.switch_body(&holder, &variants);
        }
    }

    fn add_item(&mut self, offset: usize, item: String) {
        self.pieces.push((offset, Order::Prologue, item));
    }

    fn edited(&mut self, variant: &Variant, mutant: &Mutant, constant: &Constant) {
        let value = escaped(&mutant.applied(self.text, constant.value.clone()));
        let value = Tag::Value(variant.slot).around(&format!("({value})"));
        let head = head(variant, constant, &self.text[constant.ty.clone()]);
        self.add_item(constant.bytes.end, format!("{head} = {value};"));
        if self.plan.compares_constants && constant.is_comparable {
            self.comparison(variant, mutant, constant);
        }
    }

    fn dependent(&mut self, variant: &Variant, index: usize) {
        let (constant, suffix) = (&self.survey.constants[index], variant.suffix());
        let [ty, value] = [&constant.ty, &constant.value].map(|bytes| {
            let ends = variant.held_by(Holder::Constant(index)).map(|it| it.end);
            let ends = ends.filter(|end| bytes.contains(&(end - 1)));
            spliced(
                self.text,
                bytes.clone(),
                ends.map(|end| (end..end, &suffix)),
            )
        });
        let item = format!("{} = {};", head(variant, constant, &ty), flattened(&value));
        self.add_item(constant.bytes.end, Tag::Switch(variant.slot).marking(&item));
    }

    fn comparison(&mut self, variant: &Variant, mutant: &Mutant, constant: &Constant) {
        let (original, offset) = match &constant.kind {
            ConstantKind::Associated(owner) => match owner.ty.clone() {
                Some(ty) => (
                    format!("<{}>::{}", flattened(&self.text[ty]), constant.name),
                    owner.end,
                ),
                None => return,
            },
            _ => (constant.name.clone(), constant.bytes.end),
        };
        let edited = format!("{original}{}", variant.suffix());
        // Rustc's warning of an index that is out of bounds shows the index. Other types may have
        // padding, which cannot be read.
        let is_number = [UNSIGNED, SIGNED]
            .concat()
            .contains(&&self.text[constant.ty.clone()]);
        let shown = format!(
            "#[cfg({CAPPED})] fn __show() {{ const __DIGEST: usize = unsafe {{ {RUNTIME}::digest_of(&{edited}) }}; [(); 0][__DIGEST] }}"
        );
        let (tag, shown, not) = match variant.keeps_value {
            true => (Tag::Switch(variant.slot), "", "!"),
            false if is_number => (Tag::SameValue(variant.slot), &*shown, ""),
            false => (Tag::SameValue(variant.slot), "", ""),
        };
        let comparison = format!(
            "{{ extern crate {RUNTIME}; {shown} [()][unsafe {{ {not}{RUNTIME}::has_same_bytes(&{edited}, &{original}) }} as usize] }}"
        );
        let probe = format!(
            "#[allow(unexpected_cfgs)] #[cfg(all({}))] const _: () = {};",
            flattened(&mutant.cfgs.join(", ")),
            tag.around(&comparison)
        );
        self.add_item(offset, probe);
    }

    fn switch_body(&mut self, holder: &Holder, variants: &[&Variant]) {
        let content = self.survey.copied(holder);
        let framed = match *holder {
            Holder::Function(index) if self.plan.frames.contains_key(&index) => Some(index),
            _ => None,
        };
        let (mut definitions, mut calls) = (String::new(), Vec::new());
        for variant in variants {
            let slot = framed.map_or(variant.slot, |function| variant.switches[&function]);
            let copy = escaped(&self.body(variant, holder, framed, &content));
            let (definition, call) = Tag::Switch(slot).defined_as(&format!("{{ {copy} }}"));
            definitions += &definition;
            calls.push((slot, call));
        }
        let slots = Vec::from_iter(calls.iter().map(|(slot, _)| *slot));
        let (import, off) = match framed {
            Some(function) => {
                let armed = self.armed(function, false);
                let mask = self.mask(function, slots.iter().copied());
                (
                    String::new(),
                    format!("{armed} & {mask} == 0 || !{RUNTIME}::any(&{slots:?})"),
                )
            }
            // Other bodies ask for the same slots in other company, so each is a site of its own.
            None => {
                let each =
                    String::from_iter(slots.iter().map(|it| format!("{RUNTIME}::any(&[{it}]),")));
                (
                    format!("extern crate {RUNTIME};"),
                    format!("![{each}].contains(&true)"),
                )
            }
        };
        let opening = format!("{import} {{ {definitions} if {off} {{");
        let closing = format!("}} else {} }}", branches(&calls));
        (self.pieces).extend([
            (content.start, Order::Variants, opening),
            (content.end, Order::EndOfVariants, closing),
        ]);
    }

    /// A bare name stays as it is written, for the sake of format strings and `stringify!`.
    fn body(
        &self,
        variant: &Variant,
        holder: &Holder,
        framed: Option<usize>,
        content: &Range<usize>,
    ) -> String {
        let (suffix, mut bare, mut additions) = (variant.suffix(), BTreeSet::new(), Vec::new());
        for mention in variant.held_by(holder.clone()) {
            match mention.spelling.is_bare() {
                true => _ = bare.insert(&mention.name),
                false => additions.push((mention.end, suffix.clone())),
            }
        }
        if let Some(function) = framed {
            let turns = self.turns(function, content).into_iter();
            additions.extend(turns.map(|turn| (turn, self.step(function))));
        }
        additions.sort();
        let additions = additions.into_iter().map(|(at, text)| (at..at, text));
        let imports = bare
            .iter()
            .map(|it| format!("use self::{it}{suffix} as {it}; "));
        String::from_iter(imports) + &spliced(self.text, content.clone(), additions)
    }
}

/// The item of a variant, up to its `=`.
fn head(variant: &Variant, constant: &Constant, ty: &str) -> String {
    let keyword = match constant.kind {
        ConstantKind::Static => "static",
        _ => "const",
    };
    let Constant { head, name, .. } = constant;
    let suffix = if name == "_" { "" } else { &variant.suffix() };
    flattened(&format!(
        "#[doc(hidden)] {head} {keyword} {name}{suffix}: {ty}"
    ))
}
