//! An input as statements and an expression.

use heck::ToSnakeCase;

use super::paths::Paths;
use crate::input::{Call, Value};
use crate::interface::{Gives, Holder, Import, Shape, Subject};
use crate::vocabulary::{Leaf, Vocabulary, paths_in};

pub struct Writer<'a> {
    pub vocabulary: &'a Vocabulary<'a>,
    pub paths: Paths<'a>,
    pub statements: Vec<String>,
    /// Each with the index of its statement.
    variables: Vec<(String, usize)>,
}

impl<'a> Writer<'a> {
    pub fn new(vocabulary: &'a Vocabulary<'a>, paths: Paths<'a>) -> Self {
        Self {
            vocabulary,
            paths,
            statements: Vec::new(),
            variables: Vec::new(),
        }
    }

    /// The call's own result, before any `unwrap`.
    pub fn root(&mut self, call: &Call) -> String {
        let word = self.vocabulary.word(call);
        let operation = word.operation;
        let mut arguments = Vec::new();
        for (index, (shape, value)) in word.parameters.iter().zip(&call.arguments).enumerate() {
            let is_receiver =
                index == 0 && operation.template.starts_with("$0.") && !operation.is_standard;
            let is_builder = is_receiver && matches!(shape, Shape::Leaf(Leaf::Made(_)));
            arguments.push(match value {
                Value::Call(inner) if is_builder && self.is_chained(inner) => self.made(inner),
                _ => self.value(shape, value, is_receiver),
            });
        }
        for import in &operation.imports {
            match import {
                Import::Standard(path) => self.paths.standard(path),
                Import::Trait(defined, _) => self.paths.item(defined),
            };
        }
        let is_named = |sign: char| operation.template.contains(sign);
        let (path, kind) = match (&operation.subject, &word.subject) {
            (Subject::Item(name), _) => {
                let module = &self.vocabulary.interface.modules[operation.module].path;
                (
                    self.paths
                        .item(&[&module[..], std::slice::from_ref(name)].concat()),
                    String::new(),
                )
            }
            (_, Some(name)) if is_named('@') => (self.paths.kind_as_path(name), String::new()),
            (_, Some(name)) if is_named('%') => (String::new(), self.paths.kind(name)),
            _ => Default::default(),
        };
        self.statements
            .extend((!operation.setup.is_empty()).then(|| operation.setup.to_owned()));
        let expression = operation.expression(&path, &kind, &arguments);
        let Gives::Changed {
            parameter,
            is_fallible,
        } = operation.gives
        else {
            return expression;
        };
        self.statements.push(format!(
            "{expression}{};",
            if is_fallible { ".unwrap()" } else { "" }
        ));
        arguments[parameter].trim_start_matches("&mut ").to_owned()
    }

    /// Whether a method can follow its text directly.
    fn is_chained(&self, call: &Call) -> bool {
        let operation = self.vocabulary.word(call).operation;
        !operation.is_standard && !operation.template.ends_with('}')
    }

    fn made(&mut self, call: &Call) -> String {
        let expression = self.root(call);
        match self.vocabulary.word(call).operation.gives {
            Gives::Result | Gives::Option => expression + ".unwrap()",
            _ => expression,
        }
    }

    /// The name of a variable that holds `expression`.
    fn bound(&mut self, expression: String, name: &str, is_mutable: bool) -> String {
        let known = self
            .variables
            .iter()
            .find(|(variable, _)| *variable == expression)
            .cloned();
        let (variable, statement) = known.unwrap_or_else(|| {
            let mut names = [name.to_owned(), "other".to_owned()]
                .into_iter()
                .chain((3..).map(|number| format!("{name}_{number}")));
            let is_free = |name: &String| {
                let is_function = self
                    .vocabulary
                    .words
                    .values()
                    .any(|word| word.operation.owner.is_none() && word.operation.name == *name);
                syn::parse_str::<syn::Ident>(name).is_ok()
                    && !is_function
                    && name != "state"
                    && self.variables.iter().all(|(other, _)| other != name)
            };
            let variable = names.find(is_free).unwrap_or_default();
            self.variables
                .push((variable.clone(), self.statements.len()));
            self.statements
                .push(format!("let {variable} = {expression};"));
            (variable, self.statements.len() - 1)
        });
        if is_mutable && !self.statements[statement].starts_with("let mut ") {
            self.statements[statement].insert_str("let ".len(), "mut ");
        }
        variable
    }

    /// `is_receiver` says that a method follows, so a number needs its type.
    fn value(&mut self, shape: &Shape<Leaf>, value: &Value, is_receiver: bool) -> String {
        match (shape, value) {
            (Shape::Leaf(Leaf::Made(kind)), Value::Call(call)) => {
                let expression = self.made(call);
                let is_short =
                    call.arguments.is_empty() || expression.len() <= 30 && call.calls().len() == 1;
                match is_short
                    && !(is_receiver && expression.contains(['+', '{']))
                    && !expression.contains("..")
                {
                    true => expression,
                    false => self.bound(expression, &variable_for(kind), false),
                }
            }
            (Shape::Leaf(leaf), _) => literal(leaf, value, is_receiver),
            (Shape::Holder(holder, inner), _) if !holder.is_counted() => {
                let mut text = self.value(inner, value, is_receiver);
                if holder.is_mutable() {
                    let name = match &**inner {
                        Shape::Leaf(Leaf::Made(kind)) => variable_for(kind),
                        Shape::Leaf(Leaf::Text { .. }) => "text".to_owned(),
                        Shape::Holder(..) => "items".to_owned(),
                        _ => "value".to_owned(),
                    };
                    text = self.bound(text, &name, true);
                }
                match holder {
                    Holder::Box => format!("Box::new({text})"),
                    Holder::Reference { is_mutable: true } => format!("&mut {text}"),
                    Holder::Reference { .. } if text.contains(" + ") && !text.contains('"') => {
                        format!("&({text})")
                    }
                    Holder::Reference { .. } => format!("&{text}"),
                    _ => text,
                }
            }
            (Shape::Holder(holder, inner), Value::List(items)) => {
                let items = Vec::from_iter(
                    items
                        .iter()
                        .map(|item| self.value(inner, item, is_receiver)),
                )
                .join(", ");
                match holder {
                    Holder::Option if items.is_empty() => "None".to_owned(),
                    Holder::Option => format!("Some({items})"),
                    Holder::Vec => format!("vec![{items}]"),
                    Holder::Iterator => format!("vec![{items}].into_iter()"),
                    _ => format!("[{items}]"),
                }
            }
            (Shape::Tuple(parts), Value::List(items)) => {
                let items = Vec::from_iter(
                    parts
                        .iter()
                        .zip(items)
                        .map(|(part, item)| self.value(part, item, is_receiver)),
                );
                format!(
                    "({}{})",
                    items.join(", "),
                    if items.len() == 1 { "," } else { "" }
                )
            }
            _ => unreachable!("a value has the shape that it was made for"),
        }
    }
}

fn variable_for(type_name: &str) -> String {
    let path = paths_in(type_name).next().unwrap_or("value");
    path.rsplit("::").next().unwrap_or(path).to_snake_case()
}

/// With its digits in threes, if it is long.
pub fn number(digits: &str) -> String {
    let mut text = digits.to_owned();
    let length = digits.trim_start_matches('-').len();
    for from_end in (3..length).step_by(3).filter(|_| length > 5) {
        text.insert(digits.len() - from_end, '_');
    }
    text
}

fn literal(leaf: &Leaf, value: &Value, is_receiver: bool) -> String {
    let typed = |text: String, name: &str| match (is_receiver, text.starts_with('-')) {
        (true, true) => format!("({text}_{name})"),
        (true, false) => format!("{text}_{name}"),
        _ => text,
    };
    match (leaf, value) {
        (Leaf::Integer { name, .. }, Value::Integer(value)) => {
            typed(number(&value.to_string()), name)
        }
        (Leaf::Float(name), Value::Float(value)) => typed(format!("{value:?}"), name),
        (Leaf::Bytes { is_owned }, Value::Text(text)) => {
            let bytes: Vec<u8> = text.chars().map(|c| c as u8).collect();
            format!(
                "b\"{}\"{}",
                bytes.escape_ascii(),
                if *is_owned {
                    ".to_vec()"
                } else {
                    ".as_slice()"
                }
            )
        }
        (Leaf::Text { is_owned: true }, Value::Text(text)) => format!("{text:?}.to_owned()"),
        (_, Value::Text(text)) => format!("{text:?}"),
        (_, Value::Char(c)) => format!("{c:?}"),
        (_, Value::Bool(value)) => value.to_string(),
        _ => unreachable!("a literal is of the type that it was made for"),
    }
}
