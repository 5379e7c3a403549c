//! One type for a function's own iterator and for its mutants', as `impl Iterator` needs.

pub enum Items<I, T> {
    Original(I),
    /// A mutant that replaces the body yields one item at most.
    StandIn(Option<T>),
}

pub fn stand_in<I, T>(mut items: impl Iterator<Item = T>) -> Items<I, T> {
    Items::StandIn(items.next())
}

/// Passes on each method whose side effects an iterator may have chosen.
impl<I: Iterator<Item = T>, T> Iterator for Items<I, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        match self {
            Self::Original(items) => items.next(),
            Self::StandIn(item) => item.take(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Self::Original(items) => items.size_hint(),
            Self::StandIn(item) => item.iter().size_hint(),
        }
    }

    fn nth(&mut self, n: usize) -> Option<T> {
        match self {
            Self::Original(items) => items.nth(n),
            Self::StandIn(item) => item.take().filter(|_| n == 0),
        }
    }

    fn count(self) -> usize {
        match self {
            Self::Original(items) => items.count(),
            Self::StandIn(item) => item.into_iter().count(),
        }
    }

    fn last(self) -> Option<T> {
        match self {
            Self::Original(items) => items.last(),
            Self::StandIn(item) => item,
        }
    }

    fn fold<B, F: FnMut(B, T) -> B>(self, start: B, add: F) -> B {
        match self {
            Self::Original(items) => items.fold(start, add),
            Self::StandIn(item) => item.into_iter().fold(start, add),
        }
    }
}
