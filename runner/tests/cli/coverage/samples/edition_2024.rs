//! Each comment lists what the test makes of the decisions on its line.

use std::sync::Mutex;

pub fn chain(a: Option<i32>, b: &str) -> i32 {
    if let Some(a) = a && a > 0 && let Ok(b) = b.parse::<i32>() && (b < a || b == 9) { // vectors: F---- TF--- TTF-- TTTFF TTTT-
        a - b
    } else {
        -1
    }
}

pub fn looped(mut stack: Vec<u32>, budget: u32) -> u32 {
    let mut spent = 0;
    while spent < budget && let Some(cost) = stack.pop() { // vectors: TF TT
        spent += cost;
    }
    spent
}

pub fn guarded(text: Option<&str>) -> u8 {
    match text {
        Some(text) if let Ok(n) = text.parse::<u8>() && n > 1 => n, // vectors: F- TT
        Some(text) if let Some('x') = text.chars().next() => { 1 } // vectors: F
        _ => 0,
    }
}

pub fn released_before_else(lock: &Mutex<u32>) -> bool {
    if let 10.. = *lock.lock().unwrap() { false } else { lock.try_lock().is_ok() } // vectors: F
}

pub async fn sendable(n: i32) -> bool {
    let small = async { n < 50 || n == 99 }; // vectors: T-
    *std::rc::Rc::new(n) > 0 && small.await // vectors: TT
}

pub fn abandoned(text: &str) -> Option<u8> {
    if let 1 = text.parse::<u8>().ok()? { Some(1) } else { Some(0) } // vectors: T
}

#[test]
fn behaves_as_written() {
    let cases = [(None, ""), (Some(0), ""), (Some(7), "x"), (Some(7), "8"), (Some(7), "3")];
    assert_eq!(cases.map(|(a, b)| chain(a, b)), [-1, -1, -1, -1, 4]);
    assert_eq!(looped(vec![1, 2], 9), 3);
    assert_eq!([None, Some("5"), Some("y")].map(guarded), [0, 5, 0]);
    assert!(released_before_else(&Mutex::new(1)));
    let mut future: std::pin::Pin<Box<dyn Future<Output = bool> + Send>> = Box::pin(sendable(5));
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert_eq!(future.as_mut().poll(&mut context), true.into());
    assert_eq!(["1", "x"].map(abandoned), [Some(1), None]);
}
