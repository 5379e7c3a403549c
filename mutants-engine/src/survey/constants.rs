//! Constants, and the items that bring their names into other modules.

use std::ops::Range;

/// A `const` item of a module or of a type's own `impl`, or a `static` that is only read.
#[derive(Clone, Debug, Default)]
pub struct Constant {
    pub name: String,
    pub bytes: Range<usize>,
    pub kind: ConstantKind,
    /// Another crate, and so a doctest, may name it.
    pub is_public: bool,
    /// A copy of it may not mean what it does: an attribute macro rewrites it, or it holds an `impl`.
    pub is_fragile: bool,
    /// An array or a slice that can be copied. Rustc follows no number in it, so one that is picked at run time means the same.
    pub is_table: bool,
    /// Its `cfg` and lint attributes, and its visibility.
    pub(crate) head: String,
    pub(crate) name_start: usize,
    pub(crate) ty: Range<usize>,
    pub(crate) value: Range<usize>,
    /// It is worth comparing its bytes.
    pub(crate) is_comparable: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ConstantKind {
    #[default]
    Free,
    Static,
    Associated(Impl),
}

/// An `impl` of no trait.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Impl {
    /// The last name of its type.
    pub type_name: String,
    /// The whole type, unless it has parameters.
    pub(crate) ty: Option<Range<usize>>,
    pub(crate) end: usize,
}

/// A name in capitals that a `use` outside functions brings in as it is.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub name_start: usize,
    /// An item that brings in this name alone, up to the name's end.
    pub item: String,
    /// Of the `use`.
    pub end: usize,
}
