//! How a type lies in device memory: as a C struct of its fields, in the order of their declaration.

use super::Primitive;

/// The device's form of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Never zero, because C++ has no empty objects.
    pub size: usize,
    /// A power of two.
    pub align: usize,
    /// Whether the host's bytes are the device's. Other types are converted as they cross.
    pub plain: bool,
    /// Whether any mixture of two values, scalar by scalar, is a value. Only then can CPU threads share one.
    pub tearable: bool,
    /// Set if the type is a primitive.
    pub primitive: Option<Primitive>,
    /// Set if the type is a primitive, or arrays or vectors of one to any depth, with no padding.
    pub leaf: Option<Primitive>,
    /// Set for a vector that starts with so many of a primitive, and whose `+` and `-` act on each of those alone.
    pub lanes: Option<(Primitive, usize)>,
}

/// One field of a struct or tuple.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub(crate) layout: Layout,
    pub(crate) host_offset: usize,
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

impl Layout {
    pub(crate) const fn of_primitive(primitive: Primitive) -> Self {
        let (size, this) = (primitive.size(), Some(primitive));
        Self { size, align: size, plain: true, tearable: true, primitive: this, leaf: this, lanes: None }
    }

    pub(crate) const fn converted(size: usize, align: usize) -> Self {
        let size = max(size, 1).next_multiple_of(align);
        Self { size, align, plain: false, tearable: false, primitive: None, leaf: None, lanes: None }
    }

    pub(crate) const fn of_array(element: Self, len: usize) -> Self {
        let leaf = if len > 0 { element.leaf } else { None };
        Self {
            size: element.size * max(len, 1),
            plain: element.plain && len > 0,
            primitive: None,
            leaf,
            lanes: None,
            ..element
        }
    }

    /// A struct or tuple `T`. It keeps a raised alignment, which lets the device load it whole.
    pub const fn of_struct<T>(fields: &[Field]) -> Self {
        let (mut end, mut align, mut plain, mut tearable) = (0usize, align_of::<T>(), true, true);
        let mut k = 0;
        while k < fields.len() {
            let Field { layout, host_offset } = fields[k];
            let offset = end.next_multiple_of(layout.align);
            plain &= layout.size == 0 || layout.plain && offset == host_offset;
            // Atomics need their alignment, which `repr(packed)` takes away.
            tearable &= layout.tearable && layout.align <= align_of::<T>() && host_offset % layout.align == 0;
            (end, align) = (offset + layout.size, max(align, layout.align));
            k += 1;
        }
        let layout = Self::converted(end, align);
        Self { plain: plain && layout.size == size_of::<T>(), tearable, ..layout }
    }

    /// The primitive and the number of the totals that an accumulator of this type keeps.
    pub(crate) const fn totals(self) -> Option<(Primitive, usize)> {
        if let Some(primitive) = self.primitive { Some((primitive, 1)) } else { self.lanes }
    }

    /// An enum `T`: the position of its variant, and then a union of the variants' fields.
    pub const fn of_enum<T>(variants: &[&[Layout]]) -> Self {
        let (tag, payload) = Self::enum_parts(variants);
        match payload {
            // With no fields the host's value is one whole integer, or nothing.
            None => Self { tearable: size_of::<T>() == align_of::<T>() && size_of::<T>() <= 8, ..tag },
            Some(payload) => Self::converted(
                tag.size.next_multiple_of(payload.align) + payload.size,
                max(tag.align, payload.align),
            ),
        }
    }

    /// The bytes of the tag of an enum with this many variants.
    pub(crate) const fn tag_size(variants: usize) -> usize {
        if variants <= 256 { 1 } else { 4 }
    }

    /// An enum's tag, and its union if any variant has fields.
    pub const fn enum_parts(variants: &[&[Layout]]) -> (Self, Option<Self>) {
        let tag_size = Self::tag_size(variants.len());
        let (mut size, mut align, mut v) = (0, 1, 0);
        while v < variants.len() {
            let (mut end, mut k) = (0usize, 0);
            while k < variants[v].len() {
                let field = variants[v][k];
                (end, align) = (end.next_multiple_of(field.align) + field.size, max(align, field.align));
                k += 1;
            }
            (size, v) = (max(size, end), v + 1);
        }
        (
            Self::converted(tag_size, tag_size),
            if size == 0 { None } else { Some(Self::converted(size, align)) },
        )
    }
}
