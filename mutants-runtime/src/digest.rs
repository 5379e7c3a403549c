//! A digest of a value of any type, by the best trait that the type has.
//!
//! A method whose bounds do not hold is passed over, so a call on [`Seen`] falls through `Deref`
//! to the first layer that fits.

use core::fmt::{self, Debug, Write};
use core::hash::{Hash, Hasher};
use core::ops::Deref;

#[derive(Clone, Copy)]
pub struct ValueDigest {
    pub(crate) hash: u64,
    /// If not, equal digests say nothing. Different ones still do.
    pub(crate) is_whole: bool,
}

/// Of a value that cannot be looked at.
const HIDDEN: ValueDigest = ValueDigest {
    hash: 0,
    is_whole: false,
};

impl ValueDigest {
    pub fn and(self, other: Self) -> Self {
        Self {
            is_whole: self.is_whole && other.is_whole,
            ..Self::of_hash(&(self.hash, other.hash))
        }
    }

    /// For a value that is not all that the code has done.
    pub fn partial(self) -> Self {
        Self {
            is_whole: false,
            ..self
        }
    }

    pub(crate) fn of_hash(value: &impl Hash) -> Self {
        let mut mixer = Mixer::default();
        value.hash(&mut mixer);
        mixer.digest()
    }

    fn of_debug(value: &dyn Debug) -> Self {
        let mut mixer = Mixer::default();
        write!(mixer, "{value:?}").map_or(HIDDEN, |()| mixer.digest())
    }
}

#[derive(Default)]
struct Mixer {
    state: u64,
    has_gaps: bool,
}

impl Mixer {
    fn digest(&self) -> ValueDigest {
        ValueDigest {
            hash: self.state,
            is_whole: !self.has_gaps,
        }
    }
}

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let mixed = (self.state ^ (u64::from(byte) + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            self.state = mixed ^ (mixed >> 32);
        }
    }

    fn finish(&self) -> u64 {
        self.state
    }
}

impl Write for Mixer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // An address, which says nothing of what is there.
        if text == "0x" {
            return Err(fmt::Error);
        }
        self.has_gaps |= text.ends_with(".. }") || text.ends_with("..)") || text == "<locked>";
        self.write(text.as_bytes());
        Ok(())
    }
}

/// What is worth showing as a sample.
pub trait Plain {
    fn shown(&self) -> Option<&dyn Debug>;
}

macro_rules! plain {
    ($($kind:ty)*) => {$(
        impl Plain for $kind {
            fn shown(&self) -> Option<&dyn Debug> {
                Some(self)
            }
        }
    )*};
}
plain!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char);

impl<T: Plain> Plain for &T {
    fn shown(&self) -> Option<&dyn Debug> {
        T::shown(self)
    }
}

pub struct Seen<'a, T>(Hashed<'a, T>);
pub struct Hashed<'a, T>(&'a T);
pub struct Opaque;

pub fn seen<T>(value: &T) -> Seen<'_, T> {
    Seen(Hashed(value))
}

impl<'a, T: Plain> Seen<'a, T> {
    pub fn plain(&self) -> Option<&'a dyn Debug> {
        self.0.0.shown()
    }
}

impl<'a, T: Plain> Seen<'a, Option<T>> {
    pub fn tapped(&self) -> Option<&'a dyn Debug> {
        self.0.0.as_ref()?.shown()
    }
}

impl<T: Debug> Seen<'_, T> {
    pub fn digest(&self) -> ValueDigest {
        ValueDigest::of_debug(self.0.0)
    }
}

impl<T: PartialEq> Seen<'_, T> {
    /// None for a value that, like NaN, is not even equal to itself.
    pub fn equals(&self, other: &T) -> Option<bool> {
        let own = self.0.0;
        T::eq(own, own).then(|| own == other)
    }
}

impl<T: Hash> Hashed<'_, T> {
    pub fn digest(&self) -> ValueDigest {
        ValueDigest::of_hash(self.0)
    }
}

impl Opaque {
    pub fn equals<T>(&self, _: &T) -> Option<bool> {
        None
    }

    pub fn plain(&self) -> Option<&'static dyn Debug> {
        None
    }

    pub fn tapped(&self) -> Option<&'static dyn Debug> {
        None
    }

    pub fn digest(&self) -> ValueDigest {
        HIDDEN
    }
}

impl<'a, T> Deref for Seen<'a, T> {
    type Target = Hashed<'a, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> Deref for Hashed<'_, T> {
    type Target = Opaque;

    fn deref(&self) -> &Opaque {
        &Opaque
    }
}
