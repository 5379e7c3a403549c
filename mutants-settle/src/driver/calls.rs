//! The project's operations, and making the calls of one input.

use std::any::{Any, type_name};
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::protocol::{self, Ending, View};
use super::search;

pub use std::any::type_name as name;

/// A call that was to make an argument gave none.
pub struct Unfit;

/// The error of an operation that has none.
pub enum Never {}

type Boxed = Box<dyn Any>;
type Made = Result<Result<Boxed, Boxed>, Unfit>;
type Shown<'a> = (Option<&'a dyn fmt::Display>, Option<&'a dyn fmt::Debug>);
type Show = Box<dyn Fn(&dyn Any) -> Shown>;

pub(super) struct Operation {
    /// Of its result, its error and its leaves.
    pub type_names: Vec<&'static str>,
    call: Box<dyn Fn(&mut Arguments) -> Made>,
    /// For its result and for its error.
    show: [Show; 2],
}

/// By number. What `cfg` leaves out is missing.
#[derive(Default)]
pub struct Operations(pub(super) Vec<Option<Operation>>);

impl Operations {
    pub fn add<T: 'static, E: 'static>(
        &mut self,
        number: usize,
        leaves: &[&'static str],
        call: impl Fn(&mut Arguments) -> Result<Result<T, E>, Unfit> + 'static,
        show_value: fn(&T) -> Shown,
        show_error: fn(&E) -> Shown,
    ) {
        let call = move |arguments: &mut Arguments| -> Made {
            Ok(match call(arguments)? {
                Ok(value) => Ok(Box::new(value)),
                Err(error) => Err(Box::new(error)),
            })
        };
        self.put(
            number,
            [&[type_name::<T>(), type_name::<E>()], leaves],
            Box::new(call),
            [erased(show_value), erased(show_error)],
        );
    }

    fn put(
        &mut self,
        number: usize,
        type_names: [&[&'static str]; 2],
        call: Box<dyn Fn(&mut Arguments) -> Made>,
        show: [Show; 2],
    ) {
        self.0.resize_with(self.0.len().max(number + 1), || None);
        self.0[number] = Some(Operation {
            type_names: type_names.concat(),
            call,
            show,
        });
    }
}

fn erased<T: 'static>(show: fn(&T) -> Shown) -> Show {
    Box::new(move |value| match value.downcast_ref() {
        Some(value) => show(value),
        None => (None, None),
    })
}

/// `(&Seen(value)).displayed()` is `Some` for a type that has the trait: method lookup finds that
/// implementation one step before the other.
pub struct Seen<'a, T>(pub &'a T);

macro_rules! if_implemented {
    ($format:ident, $method:ident, $has:ident, $lacks:ident) => {
        pub trait $has<'a> {
            fn $method(&self) -> Option<&'a dyn fmt::$format>;
        }
        impl<'a, T: fmt::$format> $has<'a> for Seen<'a, T> {
            fn $method(&self) -> Option<&'a dyn fmt::$format> {
                Some(self.0)
            }
        }
        pub trait $lacks<'a> {
            fn $method(&self) -> Option<&'a dyn fmt::$format> {
                None
            }
        }
        impl<'a, T> $lacks<'a> for &Seen<'a, T> {}
    };
}
if_implemented!(Display, __displayed, HasDisplay, LacksDisplay);
if_implemented!(Debug, __debugged, HasDebug, LacksDebug);

/// Lets a result borrow from an argument. The program ends before the memory matters.
pub fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

#[derive(Clone, Copy)]
pub(super) enum Token {
    Call(usize),
    Count(usize),
    Scalar(&'static str),
}

impl Token {
    pub fn parse(field: &'static str) -> Option<Self> {
        let rest = field.get(1..)?;
        Some(match field.chars().next()? {
            protocol::CALL => Self::Call(rest.parse().ok()?),
            protocol::COUNT => Self::Count(rest.parse().ok()?),
            _ if rest.contains('\\') => Self::Scalar(protocol::unescaped(rest).leak()),
            _ => Self::Scalar(rest),
        })
    }
}

/// What is left of an input.
pub struct Arguments<'a> {
    operations: &'a Operations,
    tokens: &'a [Token],
    /// How many calls that make an argument are under way.
    depth: usize,
}

impl<'a> Arguments<'a> {
    pub fn take<T: 'static>(&mut self) -> Result<T, Unfit> {
        match self.value(type_name::<T>())?.downcast() {
            Ok(value) => Ok(*value),
            Err(_) => Err(Unfit),
        }
    }

    pub fn count(&mut self) -> Result<usize, Unfit> {
        match self.next() {
            Some(Token::Count(count)) => Ok(count),
            _ => Err(Unfit),
        }
    }

    pub fn list<T>(&mut self, item: fn(&mut Self) -> Result<T, Unfit>) -> Result<Vec<T>, Unfit> {
        let (mut items, count) = (Vec::new(), self.count()?);
        while items.len() < count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn next(&mut self) -> Option<Token> {
        let (first, rest) = self.tokens.split_first()?;
        self.tokens = rest;
        Some(*first)
    }

    fn operation(&self, number: usize) -> Result<&'a Operation, Unfit> {
        let known = self.operations.0.get(number);
        known.and_then(Option::as_ref).ok_or(Unfit)
    }

    fn value(&mut self, type_name: &str) -> Result<Boxed, Unfit> {
        match self.next() {
            Some(Token::Scalar(text)) => scalar(type_name, text).ok_or(Unfit),
            Some(Token::Call(number)) => {
                self.depth += 1;
                let made = (self.operation(number)?.call)(self)?;
                self.depth -= 1;
                made.map_err(|_| Unfit)
            }
            _ => Err(Unfit),
        }
    }
}

fn scalar(type_name: &str, text: &'static str) -> Option<Boxed> {
    let bytes = || text.chars().map(|c| c as u8).collect::<Vec<u8>>();
    macro_rules! parsed {
        ($($kind:ident)*) => {
            match type_name {
                "&str" => Box::new(text),
                $(stringify!($kind) => Box::new(text.parse::<$kind>().ok()?),)*
                "&[u8]" => Box::new(&*bytes().leak()),
                _ if type_name.ends_with("String") => Box::new(text.to_owned()),
                _ => Box::new(bytes()),
            }
        };
    }
    Some(parsed!(usize u8 u16 u32 u64 u128 isize i8 i16 i32 i64 i128 f32 f64 bool char))
}

#[derive(PartialEq)]
pub(super) enum Outcome {
    /// With the views of the result, or with the message of the panic.
    Ended(Ending, Vec<(View, String)>),
    /// An argument could not be made, or the result could not be shown.
    Unfit,
    Runaway,
}

/// Makes the calls of an input, with whatever mutant is on.
pub(super) fn outcome(operations: &Operations, tokens: &[Token]) -> Outcome {
    let mut arguments = Arguments {
        operations,
        tokens,
        depth: 0,
    };
    let ended = catch_unwind(AssertUnwindSafe(|| {
        let Some(Token::Call(number)) = arguments.next() else {
            return Err(Unfit);
        };
        let operation = arguments.operation(number)?;
        let made = (operation.call)(&mut arguments)?;
        arguments.depth += 1;
        Ok(match made {
            Ok(value) => Outcome::Ended(Ending::Value, views(&*value, &operation.show[0])),
            Err(error) => Outcome::Ended(Ending::Failure, views(&*error, &operation.show[1])),
        })
    }));
    ended.map_or_else(
        |panic| {
            let owned = panic.downcast_ref::<String>().map(String::as_str);
            match owned.or(panic.downcast_ref::<&str>().copied()) {
                Some(search::RUNAWAY) => Outcome::Runaway,
                Some(message) if arguments.depth == 0 => {
                    Outcome::Ended(Ending::Panic, vec![(View::Display, message.to_owned())])
                }
                _ => Outcome::Unfit,
            }
        },
        |made| made.unwrap_or(Outcome::Unfit),
    )
}

fn views(value: &dyn Any, show: &Show) -> Vec<(View, String)> {
    fn copied<T: Copy + 'static>(value: &dyn Any) -> Option<T> {
        let borrowed = value.downcast_ref::<&T>().copied();
        value.downcast_ref::<T>().or(borrowed).copied()
    }
    let parts = |time: Duration| format!("{} {}", time.as_secs(), time.subsec_nanos());
    if let Some(float) = copied::<f64>(value).or(copied::<f32>(value).map(f64::from)) {
        return vec![(View::Rounded, format!("{float:.6e}"))];
    }
    if let Some(duration) = copied(value) {
        return vec![(View::Duration, parts(duration))];
    }
    if let Some(time) = copied::<SystemTime>(value) {
        let since = time.duration_since(UNIX_EPOCH);
        return Vec::from_iter(since.ok().map(|since| (View::Time, parts(since))));
    }
    let ((display, debug), mut views) = (show(value), Vec::new());
    let mut add = |view, arguments: fmt::Arguments| {
        let mut text = String::new();
        if text.write_fmt(arguments).is_ok() && !value.is::<()>() {
            views.push((view, text));
        }
    };
    if let Some(value) = display {
        add(View::Display, format_args!("{value}"));
    }
    if let Some(value) = debug {
        add(View::Debug, format_args!("{value:?}"));
    }
    views
}
