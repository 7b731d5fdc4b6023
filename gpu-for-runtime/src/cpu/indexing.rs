//! Which view a written array gets.

use super::{ArrayView, Generated, Length, Views};
use crate::link::Linker;
use crate::link::captures::Linked;
use crate::link::types::Member;
use crate::model::StrideShape;

/// How a written array is indexed.
pub trait Indexing {
    /// What the body sees on the CPU.
    type View<'a, T: Member + 'a, L: Length>: Views;

    /// Links the capture, if it is a struct and no array.
    const STRUCT: Option<fn(&mut Linker) -> Linked> = None;

    /// The view of a flat array, which has these axes if it has any.
    fn view<T: Member, L: Length>(
        elements: &mut [T],
        shape: Option<StrideShape>,
        body: Generated,
    ) -> Self::View<'_, T, L>;
}

/// As a slice is.
#[derive(Debug)]
pub struct Flat;

impl Indexing for Flat {
    type View<'a, T: Member + 'a, L: Length> = ArrayView<'a, T, L>;

    #[inline(always)]
    fn view<T: Member, L: Length>(
        elements: &mut [T],
        _: Option<StrideShape>,
        body: Generated,
    ) -> ArrayView<'_, T, L> {
        ArrayView::new(elements, body)
    }
}
