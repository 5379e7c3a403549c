//! Whether code may be evaluated where the original does not evaluate it.
//!
//! rustc shows that it changes no variable. That leaves cells, statics and the world outside,
//! which are ruled out here by the names that it calls.

use std::collections::{HashMap, HashSet};

use crate::{Survey, words};

/// A function of the project that holds one of these, or names a function that does, has effects.
const SIGNS: &str = "borrow_mut try_borrow_mut set replace_with get_or_init call_once with \
    with_borrow_mut lock try_lock store compare_exchange compare_exchange_weak fetch_add fetch_sub \
    fetch_and fetch_or fetch_xor fetch_max fetch_min fetch_update send recv try_recv spawn sleep \
    print println eprint eprintln dbg stdin stdout stderr fs File OpenOptions Command process env \
    TcpStream TcpListener UdpSocket now elapsed random rng thread_rng libc asm dealloc realloc \
    write_volatile write_unaligned drop_in_place Cell RefCell";
/// Outside the project, only these may be called.
const HARMLESS: &str = "if in match matches cfg len count get first last front back min max abs \
    signum pow powi powf sqrt floor ceil round trunc clamp rem_euclid div_euclid div_ceil abs_diff \
    cmp partial_cmp eq ne not any all iter chars bytes lines keys values rev zip enumerate skip \
    map filter sum find rfind position copied cloned clone borrow contains expect ok err default \
    from into capacity size_of align_of len_utf8 windows chunks then then_some and_then or";
const HARMLESS_PREFIXES: &str = "is_ as_ to_ eq_ min_ max_ map_ first_ last_ contains_ unwrap trim \
    split rsplit strip_ starts_ ends_ checked_ wrapping_ saturating_ overflowing_ leading_ \
    trailing_ count_ rotate_";

pub struct Effects<'a> {
    functions: HashSet<&'a str>,
    suspects: HashSet<&'a str>,
}

impl<'a> Effects<'a> {
    /// From the text and the survey of each file. Functions of one name count as one.
    pub fn of(files: impl IntoIterator<Item = (&'a str, &'a Survey)>) -> Self {
        let (mut functions, mut users) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
        let mut pending: Vec<&str> = SIGNS.split_whitespace().collect();
        for (text, survey) in files {
            let statics = text.split("static mut ").skip(1);
            pending.extend(statics.filter_map(|rest| words(rest).next()));
            for function in &survey.functions {
                let name = function.name.rsplit("::").next().unwrap_or_default();
                functions.insert(name);
                let lines = text[function.content.clone()].lines();
                let code = lines.filter(|line| !line.trim_start().starts_with("//"));
                for word in code.flat_map(uses) {
                    users.entry(word).or_default().push(name);
                }
            }
        }
        let mut suspects = HashSet::new();
        while let Some(name) = pending.pop() {
            if suspects.insert(name) {
                pending.extend(users.remove(name).into_iter().flatten());
            }
        }
        Self {
            functions,
            suspects,
        }
    }

    pub fn is_harmless(&self, code: &str) -> bool {
        let is_known = |name: &str| {
            name.starts_with(char::is_uppercase)
                || self.functions.contains(name)
                || HARMLESS.split_whitespace().any(|known| name == known)
                || (HARMLESS_PREFIXES.split_whitespace()).any(|lead| name.starts_with(lead))
        };
        let leaves = words(code).any(|name| name == "return");
        !leaves
            && uses(code).all(|name| !self.suspects.contains(name))
            && words(code).all(|name| !is_called(code, name) || is_known(name))
    }
}

/// The names in `code`, without those that look like variables or fields.
fn uses(code: &str) -> impl Iterator<Item = &str> {
    words(code).filter(move |name| {
        let (before, after) = around(code, name);
        is_called(code, name)
            || name.starts_with(char::is_uppercase)
            || after.starts_with("::")
            || before.ends_with("::")
            || before.ends_with('(') && after.starts_with(')')
    })
}

fn is_called(code: &str, name: &str) -> bool {
    let (_, after) = around(code, name);
    let signs = ["(", "::<", "!(", "![", "!{", "! {"];
    signs.iter().any(|sign| after.starts_with(sign))
}

/// `name` is a slice of `code`.
fn around<'a>(code: &'a str, name: &str) -> (&'a str, &'a str) {
    let start = name.as_ptr().addr() - code.as_ptr().addr();
    (&code[..start], code[start + name.len()..].trim_start())
}
