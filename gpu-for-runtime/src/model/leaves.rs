//! How a launch reaches the parts of a captured struct, and how nested arrays cross the bus.

use super::Element;

/// A fixed-size array up to this size is a kernel parameter, and needs no transfer of its own.
pub const SMALL_ARRAY_BYTES: usize = 64;

/// Gives the address that the pointer or `Option` at an address leads to, or null for `None`.
pub type Follow = unsafe fn(*mut u8) -> *mut u8;
/// Gives the first element and the length of the array at an address.
pub type Locate = unsafe fn(*mut u8) -> (*mut u8, usize);
/// Adds the array at an address to a launch's `Args`, which this layer cannot name. The flag says that it is written.
pub type Push = unsafe fn(*mut u8, bool, *mut ());

/// A value or an array inside a captured struct, which is an argument of its own.
#[derive(Clone, Debug)]
pub struct Leaf {
    /// The argument that is the struct.
    pub root: usize,
    /// The way from the struct's address to its own.
    pub route: Vec<Hop>,
    /// The names of the fields on that way.
    pub path: Vec<&'static str>,
    /// How many of those lie before the first struct with a `Deref`. The host may spell the others in several ways.
    pub certain: usize,
    /// What lies there.
    pub storage: Storage,
    /// Whether the loop may change its elements.
    pub written: bool,
}

/// One step towards a leaf.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Hop {
    Field { offset: usize },
    Pointer(Follow),
}

/// Where a leaf has its values.
#[derive(Clone, Copy, Debug)]
pub enum Storage {
    /// In itself. If it is a small array, this has its length.
    Value(&'static Element, Option<usize>),
    /// In itself, as so many elements of an array.
    Inline(&'static Element, usize),
    /// Behind a pointer.
    Elements(&'static Element, Locate),
    /// Wherever its type keeps them.
    Own(Push),
}

/// The form on the device of an array whose items hold arrays. The items and all that they lead to travel as one
/// *image*: first the items, with device addresses in them, and then their contents.
#[derive(Debug)]
pub struct Packing {
    /// The first describes an item.
    pub forms: Vec<PackedForm>,
    /// An item, which is also the unit in which an image is measured.
    pub element: Element,
    /// Whether only its atomics come back, because the loop shares it.
    pub returns_only_atomics: bool,
}

/// One type inside an image.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct PackedForm {
    pub size: usize,
    pub align: usize,
    pub host_size: usize,
    pub contents: Contents,
}

/// What a type inside an image holds. Other types are named by their positions in [`Packing::forms`].
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Contents {
    /// Nothing that can cross.
    Absent,
    Value(&'static Element),
    /// An address and a length.
    Elements {
        item: usize,
        locate: Locate,
        writable: bool,
    },
    /// An address, or else the target itself if that is `inline`, as a slice is.
    Pointer {
        target: usize,
        follow: Follow,
        writable: bool,
        inline: bool,
    },
    /// A flag, and then the value.
    Optional {
        value: usize,
        open: Follow,
    },
    Fields(Vec<PackedField>),
}

/// A field of a struct inside an image, or an element of a fixed-size array.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct PackedField {
    pub form: usize,
    pub host_offset: usize,
    pub offset: usize,
    /// If not, the loop cannot tell whether it has crossed.
    pub is_reached: bool,
}

impl Packing {
    /// Whether each field is reached, for comparing two packings of one type.
    pub fn reached(&self) -> impl Iterator<Item = bool> {
        let fields = self.forms.iter().flat_map(|form| match &form.contents {
            Contents::Fields(fields) => &fields[..],
            _ => &[],
        });
        fields.map(|field| field.is_reached)
    }

    /// Whether the device's form of each value is the host's.
    pub fn is_plain(&self) -> bool {
        self.forms.iter().all(|form| !matches!(form.contents, Contents::Value(it) if !it.layout.plain))
    }
}
