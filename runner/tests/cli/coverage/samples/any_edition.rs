//! Compiles in every edition. Each comment lists what the test makes of the decisions on its line.
#![forbid(unsafe_code)]

use std::cell::RefCell;
use std::sync::Mutex;

pub fn order(log: &RefCell<String>, values: [bool; 3]) -> bool {
    let note = |i: usize| {
        log.borrow_mut().push(b"abc"[i] as char);
        values[i]
    };
    !(note(0) && !note(1)) || note(2) // vectors: F-- TFT
}

pub fn recursive(n: u32) -> bool {
    n == 0 || (n != 2 && !recursive(n - 1) && n < 9) // vectors: FF-- FTFT FTT- T---
}

pub fn threaded(a: bool, b: bool, meet: &std::sync::Barrier) -> bool {
    let both = || {
        meet.wait();
        true
    };
    (a || b) && both() && a // vectors: FTTF T-TT
}

pub fn initialised(n: i32) -> i32 {
    let triple;
    if n > 0 && { triple = n * 3; triple < 20 } { triple } else { 0 } // vectors: F- TT
}

pub fn guards_drop_early(lock: &Mutex<i32>) -> bool {
    *lock.try_lock().unwrap() > 0 && *lock.try_lock().unwrap() < 10 // vectors: TT
}

pub fn scrutinee_stays_locked(lock: &Mutex<i32>) -> bool {
    match !lock.lock().unwrap().is_negative() { // vectors: F
        true => lock.try_lock().is_err(),
        false => false,
    }
}

pub fn patterns(mut stack: Vec<Option<u8>>) -> u8 {
    let mut sum = 0;
    'next: while let Some(top) = stack.pop() { // vectors: F T
        if let Some(n) = top { // vectors: F T
            sum += n;
        } else if stack.len() > 5 { // vectors: F
            break 'next;
        }
    }
    while let Some(_) = Some(sum) { // vectors: T
        break;
    }
    sum
}

pub fn guards(n: Option<i32>) -> u8 {
    match n {
        Some(n) if n > 0 && n % 2 == 0 => 1, // vectors: TF
        Some(n) if matches!(n, 1 | 3 if n < 2 || n > 7) => 2, // vectors: F; FF
        #[cfg(any())]
        Some(n) if n > 1 && absent => 3,
        _ => 4,
    }
}

pub fn bits(mask: u8, flags: &[bool]) -> (u8, usize) {
    let inverse = !mask;
    (inverse & !1, flags.iter().filter(|&flag| !flag).count()) // vectors: F T
}

pub fn captures_nothing() -> fn(bool, bool) -> bool {
    |a, b| a || b // vectors: FT
}

pub fn nested(a: bool, b: bool) -> bool {
    fn inner(value: bool) -> bool {
        #![allow(unused)]
        if value { true } else { false } // vectors: T
    }
    inner(a || b) && a != b // vectors: TT; T-
}

pub fn asserts(a: u32, b: u32) {
    assert!(a + 1 < b && b != 9); // vectors: F-
}

pub const fn at_run_time(n: u32) -> bool {
    n % 2 == 0 && n > 2 // vectors: TT
}

pub const fn at_compile_time(n: usize) -> usize {
    if n > 1 && n < 9 { n } else { 0 } // vectors: F-
}

pub const TABLE: [u8; at_compile_time(2)] = [0; 2];

pub fn by_platform(a: bool) -> bool {
    #[cfg(all())]
    {
        !a // vectors: T
    }
    #[cfg(any())]
    {
        a && absent
    }
}

#[cfg(any())]
pub fn not_built(a: bool) -> bool {
    a && absent
}

pub fn diverging(a: bool) -> Option<u32> {
    let _ = a || return None; // vectors: T-
    Some(line!())
}

pub fn ends_with_else_if(n: &mut u8) {
    if *n == 0 { // vectors: F
        *n = 1
    } else if *n > 5 { // vectors: F
        *n = 5
    }
}

pub fn calls_a_match(up: bool) -> u8 {
    let pick = || match up { true => u8::max, false => u8::min }(1, 2);
    pick()
}

pub mod bare {
    #![no_implicit_prelude]

    pub fn both(a: bool, b: bool) -> bool {
        a && b // vectors: TF
    }
}

#[test]
fn behaves_as_written() {
    let log = RefCell::default();
    assert!(order(&log, [false; 3]) && order(&log, [true, false, true]));
    assert_eq!(*log.borrow(), "aabc");
    assert!(!recursive(1) && recursive(3));
    let meet = std::sync::Barrier::new(2);
    std::thread::scope(|scope| {
        scope.spawn(|| threaded(true, false, &meet));
        threaded(false, true, &meet);
    });
    assert_eq!((initialised(0), initialised(2)), (0, 6));
    assert!(guards_drop_early(&Mutex::new(4)) && scrutinee_stays_locked(&Mutex::new(4)));
    assert_eq!(patterns(vec![Some(1), None, Some(2)]), 3);
    assert_eq!(guards(Some(3)), 4);
    assert_eq!(bits(2, &[true, false]), (252, 1));
    assert!(captures_nothing()(false, true) && nested(true, false));
    assert_eq!((TABLE.len(), at_compile_time(1)), (2, 0));
    assert!(at_run_time(4) && !by_platform(true) && !bare::both(true, false));
    ends_with_else_if(&mut calls_a_match(true));
    let source = include_str!("lib.rs").lines();
    let line = source.take_while(|line| !line.contains("Some(line!())")).count();
    assert_eq!((diverging(false), diverging(true)), (None, Some(line as u32 + 1)));
}

#[test]
#[should_panic(expected = "assertion failed: a + 1 < b && b != 9")]
fn assertion_keeps_its_message() {
    asserts(1, 2);
}
