//! Writing and reading the device's form of a value, field by field.

use super::GpuType;
use crate::base::stack::Stack;
use crate::model::Layout;

/// Writes the fields of one value, each at the next offset that suits its alignment.
#[derive(Debug)]
pub struct Encoder<'a> {
    bytes: &'a mut [u8],
    at: usize,
}

/// Reads what an [`Encoder`] or the device wrote. Any bytes give a valid value.
#[derive(Debug)]
pub struct Decoder<'a> {
    bytes: &'a [u8],
    at: usize,
}

/// Larger values are converted on a stack of their own.
const SMALL_BYTES: usize = 16 << 10;

/// Runs a conversion of values of type `T`. Stable Rust can make an enum only as a whole, so that takes a stack.
#[inline(always)]
pub(super) fn converting<T>(mut work: impl FnMut() + Send) {
    if const { size_of::<T>() > SMALL_BYTES } {
        Stack::for_values(size_of::<T>(), SMALL_BYTES).run(&mut work)
    } else {
        work()
    }
}

/// Writes `value` to the start of `bytes`, leaving its padding as it was.
#[inline]
pub fn encode<T: GpuType>(value: &T, bytes: &mut [u8]) {
    converting::<T>(|| encode_here(value, bytes));
}

#[inline]
pub(super) fn encode_here<T: GpuType>(value: &T, bytes: &mut [u8]) {
    value.encode(&mut Encoder { bytes: &mut bytes[..T::LAYOUT.size], at: 0 });
}

/// Reads a value from the start of `bytes`.
#[inline]
pub fn decode<T: GpuType>(bytes: &[u8]) -> T {
    T::decode(&mut Decoder { bytes: &bytes[..T::LAYOUT.size], at: 0 })
}

/// Decodes an enum without variants, of which no loop can have made a value.
pub fn no_value<T>() -> T {
    panic!(
        "gpu-for: `{}` has no variants, so it can only be a marker, as in `PhantomData`",
        std::any::type_name::<T>()
    )
}

/// Moves `at` past an object of this layout, and returns where the object starts.
#[inline]
fn advance(at: &mut usize, layout: Layout) -> usize {
    let start = at.next_multiple_of(layout.align);
    *at = start + layout.size;
    start
}

impl Encoder<'_> {
    /// Writes the next field.
    #[inline]
    pub fn field<T: GpuType>(&mut self, value: &T) {
        encode_here(value, &mut self.bytes[advance(&mut self.at, T::LAYOUT)..]);
    }

    /// Writes the next field of a derived struct. See [`Field::member`](crate::model::Field::member).
    #[inline]
    pub fn member<T: GpuType>(&mut self, value: &T) {
        if !T::IS_PHANTOM {
            self.field(value);
        }
    }

    /// Writes an enum's tag, and moves to its fields. `parts` is [`Layout::enum_parts`].
    #[inline]
    pub fn variant(&mut self, position: u32, (tag, payload): (Layout, Option<Layout>)) {
        self.bytes[..tag.size].copy_from_slice(&position.to_le_bytes()[..tag.size]);
        self.at = tag.size.next_multiple_of(payload.map_or(1, |payload| payload.align));
    }

    #[inline]
    pub(super) fn bytes<const N: usize>(&mut self, bytes: [u8; N]) {
        self.bytes[..N].copy_from_slice(&bytes);
    }
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    /// Reads the next field.
    #[inline]
    pub fn field<T: GpuType>(&mut self) -> T {
        decode(&self.bytes[advance(&mut self.at, T::LAYOUT)..])
    }

    /// Reads the next field of a derived struct.
    #[inline]
    pub fn member<T: GpuType>(&mut self) -> T {
        if T::IS_PHANTOM { T::decode(self) } else { self.field() }
    }

    /// Reads an enum's tag, which may be out of range, and moves to its fields.
    #[inline]
    pub fn variant(&mut self, (tag, payload): (Layout, Option<Layout>)) -> u32 {
        self.at = tag.size.next_multiple_of(payload.map_or(1, |payload| payload.align));
        if tag.size == 1 { self.bytes[0].into() } else { u32::from_le_bytes(self.bytes()) }
    }

    #[inline]
    pub(super) fn bytes<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|k| self.bytes[k])
    }
}
