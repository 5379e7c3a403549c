pub fn min(a: i32, b: i32) -> i32 {
    let mut m = a;
    if b < a {
        m = b;
    }
    m
}

pub fn is_even(mut x: i32) -> bool {
    if x < 0 {
        x = 0 - x;
    }
    x % 2 == 0
}

#[test]
fn second_is_smaller() {
    assert_eq!(min(5, 2), 2);
}

#[test]
fn minus_six() {
    assert!(is_even(-6));
}
