//! In the baseline: whether a mutant of a plain condition would ever give another answer.

use crate::{BOARD, on_board};

/// Woven code may stand where the name means something else.
pub use core::option::Option::Some;

const TEXTS: [&str; 2] = ["[u8]", "alloc::string::String"];
const CONTAINERS: [&str; 6] = [
    "[",
    "alloc::vec::Vec<",
    "alloc::collections::",
    "std::collections::",
    "core::option::Option<",
    "core::result::Result<",
];

/// The steps so far, unless each of these mutants is known to differ already.
#[cold]
#[inline(never)]
pub fn begin(slots: &[u32]) -> Option<u64> {
    // SAFETY: a slot that is on the board is within the array, and `steps` points at a `u64`.
    unsafe {
        let is_open = |&slot: &u32| on_board(slot) && *BOARD.differs.add(slot as usize) == 0;
        slots.iter().any(is_open).then(|| *BOARD.steps)
    }
}

/// A step since `began` shows that a function of the project had a part, which may have effects.
#[cold]
#[inline(never)]
pub fn note(slot: u32, began: u64, is_same: bool) {
    if on_board(slot) {
        // SAFETY: the slot is within both arrays, and `steps` points at a `u64`.
        unsafe {
            let is_same = is_same && *BOARD.steps == began;
            let marks = if is_same { BOARD.agrees } else { BOARD.differs };
            *marks.add(slot as usize) = 1;
        }
    }
}

/// Whether comparing such a value runs nothing but the standard library.
#[inline(always)]
pub fn is_value<T: ?Sized>(_: &T) -> bool {
    is_named(core::any::type_name::<T>(), false)
}

/// The same for asking it a question such as `is_empty`.
#[inline(always)]
pub fn is_standard<T: ?Sized>(_: &T) -> bool {
    is_named(core::any::type_name::<T>(), true)
}

/// Only a primitive type has a name of one word. A name that is not understood is not plain.
#[inline(never)]
fn is_named(name: &str, may_contain: bool) -> bool {
    let mut name = name.as_bytes();
    while let [b'&', b'm', b'u', b't', b' ', rest @ ..] | [b'&', rest @ ..] = name {
        name = rest;
    }
    name.iter().all(u8::is_ascii_alphanumeric)
        || (TEXTS.iter()).any(|text| matches!(after(name, text), Some([])))
        || may_contain && CONTAINERS.iter().any(|start| after(name, start).is_some())
}

/// `strip_prefix` would call the C library.
fn after<'a>(name: &'a [u8], start: &str) -> Option<&'a [u8]> {
    let rest = name.get(start.len()..)?;
    (start.bytes().zip(name).all(|(a, b)| a == *b)).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    extern crate std;
    use std::{boxed::Box, collections::HashSet, string::String, vec::Vec};

    #[allow(non_camel_case_types)]
    struct u8;

    #[test]
    fn only_the_standard_librarys_own_types_are_plain() {
        assert!(is_value(&1.5) && is_value(&&mut &7usize) && is_value(&String::new()));
        assert!(!is_value(&u8) && !is_value(&Some(u8)) && !is_value(&core::ptr::null::<i8>()));
        assert!(is_standard(&Vec::<u8>::new()) && is_standard(&&[u8][..]) && is_standard(&'a'));
        assert!(is_standard(&Some(u8)) && is_standard(&HashSet::<u8>::new()));
        assert!(!is_standard(&Box::new(u8)) && !is_standard(&u8));
    }
}
