//! The operations that each item of a crate offers.

use std::collections::{BTreeSet, HashMap};

use mutants_engine::words;
use quote::quote;
use syn::{Attribute, FnArg, ImplItem, Item, ReceiverKind, ReturnType, Signature, Type};

use super::exports::is_public;
use super::shapes::{Known, Scope, type_arguments};
use super::{Gives, Holder, Import, ItemPath, Operation, Shape, Subject, Visibility, standard};
use crate::hazards::Hazards;
use crate::tree::{
    Tree, arguments_of, attributes_of, cfgs, definition, is_for_tests, last_segment, text_of,
};

/// A template has one digit for each argument.
const MOST_PARAMETERS: usize = 10;

struct Collector<'a> {
    hazards: &'a Hazards,
    traits: HashMap<String, (ItemPath, &'a syn::ItemTrait)>,
    operations: Vec<Operation>,
}

pub fn all(tree: &Tree, hazards: &Hazards) -> Vec<Operation> {
    let (mut known, mut traits, mut types) = (Known::default(), HashMap::new(), HashMap::new());
    for (module, item) in tree.items() {
        match item {
            Item::Type(alias) => drop(known.aliases.insert(alias.ident.to_string(), &*alias.ty)),
            Item::Trait(own) => drop(traits.insert(
                own.ident.to_string(),
                (tree.path_of(module, &own.ident), own),
            )),
            Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. }) => {
                types.insert(ident.to_string(), tree.path_of(module, ident).join("::"));
            }
            _ => {}
        }
    }
    for (_, item) in tree.items() {
        if let Item::Impl(block) = item
            && let Some(name) = trait_of(block).map(|last| last.ident.to_string())
            && traits.contains_key(&name)
            && block.generics.type_params().next().is_none()
        {
            let own =
                last_segment(&block.self_ty).and_then(|last| types.get(&last.ident.to_string()));
            let kind = own.and_then(|path| syn::parse_str(&format!("crate::{path}")).ok());
            known
                .implementors
                .entry(name)
                .or_insert(kind.unwrap_or((*block.self_ty).clone()));
        }
    }
    let mut collector = Collector {
        hazards,
        traits,
        operations: Vec::new(),
    };
    for (module, item) in tree.items() {
        collector.item(module, item, &Scope::new(&known));
    }
    collector.operations
}

/// The names of the types that have `Debug`.
pub fn debugged(tree: &Tree) -> BTreeSet<String> {
    let names = tree.items().filter_map(|(_, item)| match item {
        Item::Impl(block) if trait_of(block)?.ident == "Debug" => {
            Some(&last_segment(&block.self_ty)?.ident)
        }
        _ if arguments_of(attributes_of(item), "derive").any(|traits| traits.contains("Debug")) => {
            Some(definition(item)?.0)
        }
        _ => None,
    });
    names.map(ToString::to_string).collect()
}

fn trait_of(block: &syn::ItemImpl) -> Option<&syn::PathSegment> {
    block.trait_.as_ref()?.0.segments.last()
}

fn visibility(written: &syn::Visibility, attributes: &[Attribute]) -> Visibility {
    match written {
        _ if is_public(written, attributes) => Visibility::Public,
        syn::Visibility::Public(_) => Visibility::Crate,
        syn::Visibility::Restricted(within) if within.path.is_ident("crate") => Visibility::Crate,
        _ => Visibility::Module,
    }
}

/// `$0, $1`, from this number on.
fn placeholders(numbers: std::ops::Range<usize>) -> String {
    Vec::from_iter(numbers.map(|number| format!("${number}"))).join(", ")
}

impl Collector<'_> {
    fn item(&mut self, module: usize, item: &Item, scope: &Scope) {
        let base = |written, attributes: &[Attribute]| Operation {
            module,
            visibility: visibility(written, attributes),
            cfgs: cfgs(attributes),
            ..Operation::default()
        };
        match item {
            Item::Fn(function) if function.sig.ident != "main" => {
                let subject = Subject::Item(function.sig.ident.to_string());
                let base = Operation {
                    subject,
                    ..base(&function.vis, &function.attrs)
                };
                self.function(base, &function.sig, &function.attrs, scope, None);
            }
            Item::Impl(block) if block.unsafety.is_none() => {
                let base = Operation {
                    visibility: Visibility::Public,
                    ..base(&syn::Visibility::Inherited, &block.attrs)
                };
                self.implementation(base, block, scope);
            }
            Item::Struct(record) => {
                let base = base(&record.vis, &record.attrs);
                if let Some((base, scope, own)) =
                    self.data_type(base, &record.ident, &record.generics, &record.attrs, scope)
                {
                    self.record(&base, record, &scope, &own);
                }
            }
            Item::Enum(choice) => {
                let base = base(&choice.vis, &choice.attrs);
                if let Some((base, scope, _)) =
                    self.data_type(base, &choice.ident, &choice.generics, &choice.attrs, scope)
                {
                    for variant in &choice.variants {
                        let mut base = base.clone();
                        base.name = variant.ident.to_string();
                        base.subject = Subject::Item(choice.ident.to_string());
                        self.literal(
                            base,
                            &format!("@::{}", variant.ident),
                            &variant.fields,
                            &variant.attrs,
                            &scope,
                        );
                    }
                }
            }
            _ => {}
        }
    }

    /// Adds the uses of its derived traits, and returns what its other operations start from.
    fn data_type<'a>(
        &mut self,
        mut base: Operation,
        name: &syn::Ident,
        generics: &syn::Generics,
        attributes: &[Attribute],
        scope: &Scope<'a>,
    ) -> Option<(Operation, Scope<'a>, Shape<String>)> {
        let (_, arguments, _) = generics.split_for_impl();
        let (mut scope, kind) = (
            scope.with(generics),
            syn::parse2(quote!(#name #arguments)).ok()?,
        );
        scope.define("Self".to_owned(), &kind);
        let (text, name) = (scope.concrete(&kind)?, name.to_string());
        if self.hazards.outside.has_name(&name) {
            return None;
        }
        base.reaches_unsafe = self.hazards.unsafe_code.has_name(&name);
        (base.owner, base.subject, base.is_generic) =
            (Some(name), Subject::Type(text.clone()), scope.is_generic);
        let own = Shape::Leaf(text);
        for derived in arguments_of(attributes, "derive") {
            let uses =
                words(&derived).flat_map(|name| standard::uses_of(name, &base, &own, None, ""));
            self.operations.extend(uses);
        }
        Some((base, scope, own))
    }

    /// Only public fields are touched: the others may have invariants.
    fn record(
        &mut self,
        base: &Operation,
        record: &syn::ItemStruct,
        scope: &Scope,
        own: &Shape<String>,
    ) {
        let is_open = |field: &syn::Field| is_public(&field.vis, &field.attrs);
        let fields = record.fields.iter().zip(record.fields.members());
        for (field, member) in fields.filter(|(field, _)| is_open(field)) {
            let mut base = Operation {
                name: text_of(&member),
                ..base.clone()
            };
            base.cfgs.extend(cfgs(&field.attrs));
            if let Some(shape) = scope.shape(&field.ty) {
                self.operations.push(Operation {
                    template: format!("$0.{} = $1", base.name),
                    parameters: vec![Holder::Receiver { is_mutable: true }.of(own.clone()), shape],
                    gives: Gives::Changed {
                        parameter: 0,
                        is_fallible: false,
                    },
                    ..base.clone()
                });
            }
            let template = format!("$0.{}", base.name);
            self.operations.push(Operation {
                template,
                parameters: vec![own.clone()],
                ..base
            });
        }
        // A type that nothing outside its module can name has only that module's code to suit.
        if record.fields.iter().all(is_open) || base.visibility == Visibility::Module {
            let subject = Subject::Item(record.ident.to_string());
            let base = Operation {
                name: "new".to_owned(),
                subject,
                ..base.clone()
            };
            self.literal(base, "@", &record.fields, &record.attrs, scope);
        }
    }

    fn literal(
        &mut self,
        mut base: Operation,
        path: &str,
        fields: &syn::Fields,
        attributes: &[Attribute],
        scope: &Scope,
    ) {
        let parameters: Option<Vec<_>> =
            fields.iter().map(|field| scope.shape(&field.ty)).collect();
        let Some(parameters) = parameters.filter(|all| all.len() <= MOST_PARAMETERS) else {
            return;
        };
        let named = fields
            .members()
            .enumerate()
            .map(|(index, member)| format!("{}: ${index}", text_of(&member)));
        base.template = match fields {
            syn::Fields::Named(_) => format!("{path} {{ {} }}", Vec::from_iter(named).join(", ")),
            syn::Fields::Unnamed(_) => format!("{path}({})", placeholders(0..fields.len())),
            syn::Fields::Unit => path.to_owned(),
        };
        base.cfgs.extend(cfgs(attributes));
        if attributes
            .iter()
            .any(|attribute| attribute.path().is_ident("non_exhaustive"))
        {
            base.visibility = base.visibility.max(Visibility::Crate);
        }
        self.operations.push(Operation { parameters, ..base });
    }

    fn implementation(&mut self, mut base: Operation, block: &syn::ItemImpl, scope: &Scope) {
        let mut scope = scope.with(&block.generics);
        scope.define("Self".to_owned(), &block.self_ty);
        for item in &block.items {
            if let ImplItem::Type(associated) = item {
                scope.define(format!("Self :: {}", associated.ident), &associated.ty);
            }
        }
        let (Some(own), Some(text)) = (scope.shape(&block.self_ty), scope.concrete(&block.self_ty))
        else {
            return;
        };
        base.owner = last_segment(&block.self_ty).map(|last| last.ident.to_string());
        (base.subject, base.is_generic) = (Subject::Type(text), scope.is_generic);
        let owner = base.owner.clone().unwrap_or_default();
        base.reaches_unsafe = self.hazards.unsafe_code.has_name(&owner);
        if self.hazards.outside.has_name(&owner) {
            return;
        }
        let mut methods: Vec<_> = (block.items.iter())
            .filter_map(|item| match item {
                ImplItem::Fn(method) => Some((&method.sig, &method.attrs, Some(&method.vis))),
                _ => None,
            })
            .collect();
        if let (Some(last), Some((path, _))) = (trait_of(block), &block.trait_) {
            let name = last.ident.to_string();
            if let Some((defined, own_trait)) = self.traits.get(&name) {
                let written = Vec::from_iter(
                    path.segments
                        .iter()
                        .map(|segment| segment.ident.to_string()),
                );
                base.imports = vec![Import::Trait(defined.clone(), written.join("::"))];
                base.visibility = visibility(&own_trait.vis, &own_trait.attrs);
                for item in &own_trait.items {
                    if let syn::TraitItem::Fn(provided) = item
                        && methods
                            .iter()
                            .all(|(signature, ..)| signature.ident != provided.sig.ident)
                    {
                        methods.push((&provided.sig, &provided.attrs, None));
                    }
                }
            } else {
                let other = type_arguments(last)
                    .next()
                    .and_then(|kind| scope.shape(kind));
                self.operations.extend(standard::uses_of(
                    &name,
                    &base,
                    &own,
                    other,
                    &text_of(block),
                ));
                let Some(imports) = standard::imports_for(&name) else {
                    return;
                };
                base.imports = imports;
            }
        }
        for (signature, attributes, written) in methods {
            let mut base = base.clone();
            base.cfgs.extend(cfgs(attributes));
            if let Some(written) = written.filter(|_| block.trait_.is_none()) {
                base.visibility = visibility(written, attributes);
            }
            self.function(base, signature, attributes, &scope, Some(&own));
        }
    }

    fn function(
        &mut self,
        mut base: Operation,
        signature: &Signature,
        attributes: &[Attribute],
        scope: &Scope,
        own: Option<&Shape<String>>,
    ) {
        base.name = signature.ident.to_string();
        let owner = base.owner.as_deref();
        if matches!(signature.safety, syn::Safety::Unsafe(_))
            || signature.asyncness.is_some()
            || signature.inputs.len() > MOST_PARAMETERS
            || is_for_tests(attributes)
            || attributes
                .iter()
                .any(|attribute| attribute.path().is_ident("deprecated"))
            || self.hazards.outside.has_function(owner, &base.name)
        {
            return;
        }
        base.reaches_unsafe |= self.hazards.unsafe_code.has_function(owner, &base.name);
        let scope = scope.with(&signature.generics);
        let shape = |input: &FnArg| match input {
            FnArg::Typed(typed) => scope.shape(&typed.ty),
            FnArg::Receiver(receiver) => match (&receiver.kind, own?) {
                (ReceiverKind::Value, own) => Some(own.clone()),
                (ReceiverKind::Reference(..), Shape::Leaf(name)) if name == "str" => {
                    Some(Shape::Leaf("&'static str".to_owned()))
                }
                (ReceiverKind::Reference(_, _, mutable), own) => Some(
                    Holder::Receiver {
                        is_mutable: mutable.is_some(),
                    }
                    .of(own.clone()),
                ),
                _ => None,
            },
        };
        let Some(parameters) = signature
            .inputs
            .iter()
            .map(shape)
            .collect::<Option<Vec<_>>>()
        else {
            return;
        };
        let (name, count) = (&base.name, parameters.len());
        base.template = match (signature.receiver(), own) {
            (Some(_), _) => format!("$0.{name}({})", placeholders(1..count)),
            (None, Some(_)) => format!("@::{name}({})", placeholders(0..count)),
            (None, None) => format!("@({})", placeholders(0..count)),
        };
        base.is_generic = scope.is_generic || text_of(&signature.inputs).contains("impl ");
        base.parameters = parameters;
        self.results(base, &signature.output, &scope);
    }

    /// One operation for what the call returns, and one for each argument that it may change.
    fn results(&mut self, mut base: Operation, output: &ReturnType, scope: &Scope) {
        let returned: Option<&Type> = match output {
            ReturnType::Type(_, kind) => Some(kind),
            ReturnType::Default => None,
        };
        base.gives = match returned.and_then(|kind| scope.outermost(kind)).as_deref() {
            Some("Result") => Gives::Result,
            Some("Option") => Gives::Option,
            _ => Gives::Value,
        };
        let mut changes_any = false;
        for (parameter, shape) in base.parameters.iter().enumerate() {
            if matches!(shape, Shape::Holder(holder, _) if holder.is_mutable()) {
                let gives = Gives::Changed {
                    parameter,
                    is_fallible: base.gives == Gives::Result,
                };
                self.operations.push(Operation {
                    gives,
                    ..base.clone()
                });
                changes_any = true;
            }
        }
        let text = returned.map(text_of).unwrap_or_default();
        let is_opaque = text.starts_with("impl ") || text.starts_with("Box < dyn ");
        if is_opaque && text.contains("Iterator") {
            base.template += ".collect::<Vec<_>>()";
        }
        // A call that returns nothing may still panic on purpose.
        if text != "!" && (returned.is_some() || !changes_any) {
            self.operations.push(base);
        }
    }
}
