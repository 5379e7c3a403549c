//! A crate that has never heard of `cargo mutate`.

/// `x` to the power of `n`.
pub fn power(x: u64, n: u32) -> u64 {
    let mut z = 1;
    for _ in 0..n {
        z *= x;
    }
    z
}

#[cfg(test)]
mod tests {
    use super::power;

    #[test]
    fn two_cubed() {
        assert_eq!(power(2, 3), 8);
    }

    #[test]
    fn first_power() {
        assert_eq!(power(999, 1), 999);
    }

    #[test]
    fn power_of_zero() {
        assert_eq!(power(0, 100), 0);
    }
}
