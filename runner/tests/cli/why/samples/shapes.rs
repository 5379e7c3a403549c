//! Each `//~ mutant => reason` says what `why` finds for a mutant on its line.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

pub fn regroups(a: i32, b: i32, c: i32) -> i32 {
    // With (9, 0, 0) the product is the sum. With (9, 2, 2) too, but the chain gives 9 and not 5.
    a - b * c //~ replace * with + => unchecked
}

pub fn steady(a: i32, b: i32) -> i32 {
    a * b //~ replace * with + => not-infected
}

pub fn pulls(items: &mut Vec<u32>) -> u32 {
    items.pop().unwrap() + items.pop().unwrap() //~ replace + with - => not-infected
}

pub fn tally(counts: &mut HashMap<u8, u32>, step: u32) {
    *counts.entry(1).or_insert(7) += step; //~ replace += with -= => not-infected
}

pub fn fills(slot: &mut u32) {
    *slot += 3; //~ replace += with *= => unchecked
}

pub fn capped(n: u32) -> u32 {
    let doubled = n * 2; //~ replace * with + => not-propagated
    doubled.min(5) //~ replace min with max => caught
}

pub const fn in_const(n: u32) -> bool {
    n < 10 //~ replace < with <= => not-infected
}

pub const fn at_compile_time(n: usize) -> usize {
    n + 0
}
pub const ROOM: [u8; at_compile_time(2)] = [0, 0];

const LIMIT: u32 = 2 * 50; //~ replace * with + => infected

pub fn below_limits(n: u32) -> bool {
    const FLOOR: u32 = 2 * 2; //~ replace * with + => not-infected
    n < LIMIT + FLOOR
}

pub fn in_macro(n: u32) -> String {
    format!("{}", n > 3) //~ replace > with >= => not-infected
}

pub fn floats(x: f64) -> bool {
    x * 2.0 > 100.0 //~ replace * with + => not-propagated
}

pub fn words(a: &String, b: &String) -> bool {
    *a < *b //~ replace < with <= => not-infected
}

pub fn both(a: bool, text: &str) -> bool {
    a && text.is_empty() //~ replace && with || => not-infected
}

static CALLS: AtomicUsize = AtomicUsize::new(0);

fn counted() -> bool {
    CALLS.fetch_add(1, Ordering::Relaxed);
    true
}

pub fn effectful(a: bool) -> bool {
    a && counted() //~ drop operand counted() => unknown
}

pub fn mutating(a: bool, items: &mut Vec<u32>) -> bool {
    a || items.pop().is_some() //~ drop operand items.pop().is_some() => unknown
}

pub fn forgets(items: &mut Vec<u32>) {
    items.clear();
    items.push(1); //~ delete items.push(1) => unchecked
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

pub fn turns(mut side: Side) -> bool {
    side = Side::Left; //~ delete side = Side::Left => not-infected
    side != Side::Right
}

pub fn parses(text: &str) -> Result<u8, std::num::ParseIntError> {
    text.parse::<u8>()?; //~ swallow the error => not-infected
    Ok(1)
}

pub fn arms(n: u8) -> bool {
    match n {
        0 => n < 5,  //~ delete match arm 0 => not-propagated
        1 => n == 7, //~ delete match arm 1 => unreached
        _ => true,
    }
}

pub fn always(n: u8) -> bool {
    n != 9 //~ replace always -> bool with true => not-infected
}

pub fn depth(n: u32, floor: u32) -> u32 {
    if n == 0 {
        return floor;
    }
    depth(n / 2, floor) //~ replace / with % => not-propagated
}

pub struct Padded(pub usize);

impl fmt::Display for Padded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&" ".repeat(self.0 + 1)) //~ replace + with * => infected
    }
}

pub fn shuffled(n: u32) -> HashMap<u32, bool> {
    let is_big = n + 2 > 100; //~ replace + with * => infected
    (0..16).map(|key| (key, is_big)).collect()
}

pub fn random(seed: u64) -> bool {
    seed % 4 < 9 //~ replace < with <= => not-infected
}

pub fn refuses(a: u8, b: u8) {
    let sum = a + b; //~ replace + with - => not-propagated
    assert!(sum < 2);
}

#[test]
fn runs_everything() {
    regroups(9, 0, 0);
    regroups(9, 2, 2);
    steady(2, 2);
    let mut items = vec![1, 0, 4];
    pulls(&mut items);
    assert_eq!(items, [1]);
    tally(&mut HashMap::new(), 0);
    fills(&mut 1);
    assert_eq!(capped(9), 5);
    in_const(3);
    below_limits(1);
    in_macro(8);
    floats(1.5);
    words(&"a".to_string(), &"b".to_string());
    both(true, "");
    both(false, "x");
    effectful(true);
    assert_eq!(CALLS.load(Ordering::Relaxed) / 2, 0);
    mutating(true, &mut items);
    forgets(&mut items);
    parses("1").unwrap();
    turns(Side::Left);
    arms(0);
    always(1);
    depth(4, 7);
    Padded(2).to_string();
    shuffled(3);
    random(u64::from(std::process::id()));
}

#[test]
#[should_panic]
fn overflows_or_fails() {
    refuses(1, 2);
}
