//! Bounded runs of elements in host memory, and their conversion to and from the device's form.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::Image;
use crate::link::types::{Converted, GpuType, Member};
use crate::model::Element;

/// A slice with its type erased: a `&'a [Cell<T>]` if it is writable, and otherwise a `&'a [T]`.
/// As with cells, its copies stay on one thread. Atomics are always writable.
#[derive(Clone, Copy, Debug)]
pub struct HostSpan<'a> {
    element: &'static Element,
    /// In an image, only an offset.
    start: *mut u8,
    len: usize,
    writable: bool,
    image: Option<&'a Image>,
    borrow: PhantomData<&'a ()>,
}

impl<'a> HostSpan<'a> {
    #[inline]
    pub(crate) fn of<T: Member>(values: &'a [T]) -> Self {
        // SAFETY: the values are borrowed.
        unsafe { Self::from_raw(T::ELEMENT, values.as_ptr().cast_mut().cast(), values.len(), false) }
    }

    #[inline]
    pub(crate) fn of_mut<T: Member>(values: &'a mut [T]) -> Self {
        Self::of_cells(Cell::from_mut(values).as_slice_of_cells())
    }

    #[inline]
    pub(crate) fn of_cells<T: Member>(cells: &'a [Cell<T>]) -> Self {
        // SAFETY: the cells are borrowed, and a cell has the layout of its value.
        unsafe { Self::from_raw(T::ELEMENT, cells.as_ptr().cast_mut().cast(), cells.len(), true) }
    }

    /// The elements of a fixed-size array, unless `T` is something else.
    #[inline]
    pub(crate) fn of_elements<T: GpuType>(array: &'a T) -> Option<Self> {
        // A span of one array is also one of its elements, as `GpuType` promises.
        T::ELEMENTS.map(|(element, len)| Self { element, len, ..Self::of(std::slice::from_ref(array)) })
    }

    #[inline]
    pub(crate) fn of_converted<T: Converted>(values: &'a [T]) -> Self {
        let start = values.as_ptr().cast_mut().cast();
        // SAFETY: the values are borrowed.
        unsafe { Self::from_raw(Element::converted::<T>(), start, values.len(), false) }
    }

    /// # Safety
    /// `start` leads to `len` values of the element's type. For `'a` no other thread writes them. If they are
    /// `writable`, no other thread reads them either, no reference to them is live, and those that are
    /// never packed may be uninitialised.
    #[inline]
    pub(crate) unsafe fn from_raw(
        element: &'static Element,
        start: *mut u8,
        len: usize,
        writable: bool,
    ) -> Self {
        let writable = writable || element.has_atomics;
        Self { element, start, len, writable, image: None, borrow: PhantomData }
    }

    /// # Safety
    /// The image's items are borrowed as [`Self::from_raw`] requires.
    pub(crate) unsafe fn of_image(image: &'a Image, writable: bool) -> Self {
        let (element, start, len) = (image.element(), std::ptr::null_mut(), image.len());
        let writable = writable || element.has_atomics;
        Self { element, start, len, writable, image: Some(image), borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn start(self) -> *mut u8 {
        self.start
    }

    #[inline]
    pub(crate) fn is_writable(self) -> bool {
        self.writable
    }

    /// The addresses of each run of atomics in it.
    pub(crate) fn atomics(self) -> Vec<Range<usize>> {
        match self.image {
            _ if !self.element.has_atomics => Vec::new(),
            Some(image) => image.atomics(),
            None => Vec::from([self.start.addr()..self.start.addr() + self.len * self.element.host_size; 1]),
        }
    }

    /// Whether its parts can be unpacked apart.
    pub(crate) fn is_divisible(self) -> bool {
        self.image.is_none_or(Image::is_divisible)
    }

    #[inline]
    pub(crate) fn element(self) -> &'static Element {
        self.element
    }

    /// The number of elements.
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.len
    }

    /// The size in the device's form.
    #[inline]
    pub(crate) fn device_bytes(self) -> usize {
        self.len.checked_mul(self.element.layout.size).expect("a span that moves fits in memory")
    }

    /// The size that a profile counts.
    #[inline]
    pub(crate) fn host_bytes(self) -> u64 {
        (self.len * self.element.host_size) as u64
    }

    /// # Panics
    /// If the range is out of bounds.
    #[inline]
    pub(crate) fn slice(self, Range { start, end }: Range<usize>) -> Self {
        assert!(start <= end && end <= self.len, "elements {start}..{end} are not within {}", self.len);
        Self { start: self.start.wrapping_add(start * self.element.host_size), len: end - start, ..self }
    }

    /// Writes the elements to the start of `bytes`, in the form in which the device is to have them at `address`.
    #[inline]
    pub(crate) fn pack(self, bytes: &mut [MaybeUninit<u8>], address: u64) {
        let bytes = &mut bytes[..self.device_bytes()];
        if let Some(image) = self.image {
            return image.pack(self.start.addr(), bytes, address);
        }
        // SAFETY: the elements can be read, and there is room for them.
        unsafe { (self.element.to_device)(self.start, bytes.as_mut_ptr().cast(), self.len) }
    }

    /// Replaces the elements by those at the start of `bytes`.
    ///
    /// # Safety
    /// Those are values of the element's type, as [`Self::pack`] or a kernel wrote them.
    #[inline]
    pub(crate) unsafe fn unpack(self, bytes: &[MaybeUninit<u8>]) {
        assert!(self.writable || self.len == 0, "gpu-for bug: a loop writes an array that it only shares");
        let bytes = &bytes[..self.device_bytes()];
        // SAFETY: the elements can be written, and the caller vouches for the bytes.
        unsafe {
            match self.image {
                Some(image) => image.unpack(self.start.addr(), bytes),
                None => (self.element.to_host)(bytes.as_ptr().cast(), self.start, self.len),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn only_a_writable_span_in_bounds_is_written() {
        let (from, mut to) = ([Some(1u16), None, Some(3)], [Some(0u16); 4]);
        let mut bytes = [MaybeUninit::new(0); 8];
        HostSpan::of(&from).slice(1..3).pack(&mut bytes, 0);
        // SAFETY: the bytes are two packed elements.
        let unpack = |span: HostSpan<'_>| catch_unwind(AssertUnwindSafe(|| unsafe { span.unpack(&bytes) }));
        assert!(unpack(HostSpan::of(&to).slice(0..2)).is_err());
        assert!(unpack(HostSpan::of_mut(&mut to)).is_err());
        assert!(unpack(HostSpan::of_mut(&mut to).slice(2..4)).is_ok());
        assert_eq!(to, [Some(0), Some(0), None, Some(3)]);
        assert!(catch_unwind(|| HostSpan::of(&from).slice(2..4).len()).is_err());
    }
}
