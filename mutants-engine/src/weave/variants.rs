//! How the mutant of a constant is switched.
//!
//! Beside the constant stands a variant of it with the edit, under a name of its own. Each constant
//! that is made from it gets a variant too, and each import brings both in. A function that names
//! any of them gets a copy of its body that names the variants, so rustc resolves every name.
//! The variants of a table stand in a list, and share one copy that picks from it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use super::copy::{escaped, flattened};
use super::inserter::{Inserter, Order, branches};
use super::{CAPPED, RUNTIME, Tag};
use crate::operators::body::{SIGNED, UNSIGNED};
use crate::{Constant, ConstantKind, Holder, Mention, Mutant, spliced};

/// The variable that says which variant in a list is on.
const POSITION: &str = "__mutants_position";

/// What one file holds for the mutant of a constant.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    /// The mutant's own. It is the switch in code that has no frame.
    pub slot: u32,
    /// The mutant, if it is of this file.
    pub mutant: Option<usize>,
    /// It gave the original's value in one crate that holds it, and must do so in all.
    pub keeps_value: bool,
    /// Its bytes cannot be compared, as those of a pointer cannot.
    pub is_opaque: bool,
    /// The number that it has in common with the other variants in its table's list, if there is a list.
    pub list: Option<u32>,
    /// Of the constant, of those that are made from it, and of their namesakes.
    pub mentions: Arc<[Mention]>,
    /// The slot of its switch in each function that has a frame.
    pub switches: BTreeMap<usize, u32>,
}

impl Variant {
    fn suffix(&self) -> String {
        format!("__VARIANT_{}", self.slot)
    }

    /// Of the item that its users name.
    fn used_suffix(&self) -> String {
        (self.list).map_or(self.suffix(), |list| format!("__VARIANTS_{list}"))
    }

    fn held_by(&self, holder: Holder) -> impl Iterator<Item = &Mention> {
        (self.mentions.iter()).filter(move |mention| mention.holder == holder)
    }
}

impl Inserter<'_> {
    pub fn variants(&mut self) {
        let (survey, mut by_body) = (self.survey, BTreeMap::<_, Vec<_>>::new());
        let mut lists = BTreeMap::<_, Vec<_>>::new();
        for variant in &self.plan.variants {
            let listed = variant.list.map(|list| lists.entry(list).or_default());
            let is_first = listed.as_ref().is_none_or(|listed| listed.is_empty());
            listed.into_iter().for_each(|listed| listed.push(variant));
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
                    Holder::Import(index) if is_first => {
                        let import = &survey.imports[index];
                        let item = format!("{}{};", import.item, variant.used_suffix());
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
        lists.values().for_each(|listed| self.list(listed));
        for (holder, mut variants) in by_body {
            variants.sort_by_key(|it| it.list);
            let (mut opening, mut closing) = (String::new(), String::new());
            for group in variants.chunk_by(|one, other| one.list == other.list) {
                let (before, after) = self.body_switch(&holder, group);
                (opening, closing) = (opening + &before, after + &closing);
            }
            let content = survey.copied(&holder);
            (self.pieces).extend([
                (content.start, Order::Variants, opening),
                (content.end, Order::EndOfVariants, closing),
            ]);
        }
    }

    /// In the file that defines their table.
    fn list(&mut self, variants: &[&Variant]) {
        let (survey, first) = (self.survey, variants[0]);
        let Some(index) = first.mutant.and_then(|it| survey.mutants[it].constant) else {
            return;
        };
        let constant = &survey.constants[index];
        let name = |it: &&Variant| format!("{}{},", constant.name, it.suffix());
        let names = String::from_iter(variants.iter().map(name));
        let ty = format!("&[{}]", &self.text[constant.ty.clone()]);
        let item = format!(
            "{} = &[{names}];",
            head(constant, &first.used_suffix(), &ty)
        );
        self.add_item(constant.bytes.end, Tag::Switch(first.slot).marking(&item));
    }

    fn add_item(&mut self, offset: usize, item: String) {
        self.pieces.push((offset, Order::Prologue, item));
    }

    fn edited(&mut self, variant: &Variant, mutant: &Mutant, constant: &Constant) {
        let value = escaped(&mutant.applied(self.text, constant.value.clone()));
        let value = Tag::Value(variant.slot).around(&format!("({value})"));
        let head = head(constant, &variant.suffix(), &self.text[constant.ty.clone()]);
        self.add_item(constant.bytes.end, format!("{head} = {value};"));
        if self.plan.compares_constants && constant.is_comparable && !variant.is_opaque {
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
        let item = format!("{} = {};", head(constant, &suffix, &ty), flattened(&value));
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

    /// What goes before and after a body, for the variants of one list or for those of none.
    fn body_switch(&self, holder: &Holder, variants: &[&Variant]) -> (String, String) {
        let content = self.survey.copied(holder);
        let framed = match *holder {
            Holder::Function(index) if self.plan.frames.contains_key(&index) => Some(index),
            _ => None,
        };
        let slot = |it: &&Variant| framed.map_or(it.slot, |function| it.switches[&function]);
        let slots = Vec::from_iter(variants.iter().map(slot));
        let (pick, copied) = match variants[0].list {
            Some(_) => {
                let positions = slots
                    .iter()
                    .zip(0..)
                    .map(|(&slot, at)| (slot, format!("{at}usize")));
                let position = branches(&Vec::from_iter(positions));
                (format!("let {POSITION} = {position};"), &variants[..1])
            }
            None => (String::new(), variants),
        };
        let (mut definitions, mut calls) = (String::new(), Vec::new());
        for (variant, &slot) in copied.iter().zip(&slots) {
            let copy = escaped(&self.body(variant, holder, framed, &content));
            let (definition, call) = Tag::Switch(slot).defined_as(&format!("{{ {pick}{copy} }}"));
            definitions += &definition;
            calls.push((slot, call));
        }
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
        (opening, format!("}} else {} }}", branches(&calls)))
    }

    /// A bare name stays as it is written, for the sake of format strings and `stringify!`.
    fn body(
        &self,
        variant: &Variant,
        holder: &Holder,
        framed: Option<usize>,
        content: &Range<usize>,
    ) -> String {
        let (suffix, mut bare, mut additions) =
            (variant.used_suffix(), BTreeSet::new(), Vec::new());
        for mention in variant.held_by(holder.clone()) {
            match mention.spelling.is_bare() {
                _ if variant.list.is_some() => {
                    additions.push((mention.end, format!("{suffix}[{POSITION}]")))
                }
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

/// The item of a variant or of a list, up to its `=`. A `static` stays one, to have one address in all crates.
fn head(constant: &Constant, suffix: &str, ty: &str) -> String {
    let keyword = match constant.kind {
        ConstantKind::Static => "static",
        _ => "const",
    };
    let Constant { head, name, .. } = constant;
    let suffix = if name == "_" { "" } else { suffix };
    flattened(&format!(
        "#[doc(hidden)] {head} {keyword} {name}{suffix}: {ty}"
    ))
}
