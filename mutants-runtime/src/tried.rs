//! Whether a `?` will leave the function.

/// The types that `?` takes on stable Rust.
pub trait Tried {
    fn returns_early(&self) -> bool;
}

impl<T> Tried for Option<T> {
    fn returns_early(&self) -> bool {
        self.is_none()
    }
}

impl<T, E> Tried for Result<T, E> {
    fn returns_early(&self) -> bool {
        self.is_err()
    }
}

impl<B, C> Tried for core::ops::ControlFlow<B, C> {
    fn returns_early(&self) -> bool {
        self.is_break()
    }
}

impl<T, E> Tried for core::task::Poll<Result<T, E>> {
    fn returns_early(&self) -> bool {
        matches!(self, Self::Ready(Err(_)))
    }
}

impl<T, E> Tried for core::task::Poll<Option<Result<T, E>>> {
    fn returns_early(&self) -> bool {
        matches!(self, Self::Ready(Some(Err(_))))
    }
}
