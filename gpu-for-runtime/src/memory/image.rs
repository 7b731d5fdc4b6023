//! Packs an array whose items hold arrays into one run of bytes, and unpacks it. No copy of the whole is ever made on
//! the host: each piece of a transfer is written from the items themselves.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use rayon::prelude::*;

use crate::model::Element;
use crate::model::leaves::{Contents, Packing};

/// A piece finds its place among the items by blocks of this many.
const BLOCK: usize = 256;
/// Fewer blocks are measured sooner than other threads could help.
const BLOCKS_PER_THREAD: usize = 32;

/// The items of an array, and where in their image the contents of each block lie.
#[derive(Debug)]
pub struct Image {
    packing: &'static Packing,
    items: *mut u8,
    count: usize,
    /// Whether fields that the packing's loop does not reach cross too.
    is_complete: bool,
    /// By block, and then the end.
    starts: Vec<usize>,
}

// SAFETY: only values and the pointers that lead to them are touched, and each byte of an image by one thread.
unsafe impl Sync for Image {}

impl Image {
    /// Measures the items.
    ///
    /// # Safety
    /// The packing is of their type. Whenever the image is used they must be valid, with no array of another length
    /// or at another address.
    pub unsafe fn new(packing: &'static Packing, items: *mut u8, count: usize, is_complete: bool) -> Self {
        let mut image = Self { packing, items, count, is_complete, starts: Vec::new() };
        let (blocks, align) =
            (count.div_ceil(BLOCK), packing.forms.iter().map(|it| it.align).max().unwrap_or(1));
        let measure = |block| image.walk_block(block, 0, &mut Measure).next_multiple_of(align);
        let sizes: Vec<usize> = match blocks < 2 * BLOCKS_PER_THREAD {
            true => (0..blocks).map(measure).collect(),
            false => (0..blocks).into_par_iter().with_min_len(BLOCKS_PER_THREAD).map(measure).collect(),
        };
        image.starts.push((count * packing.element.layout.size).next_multiple_of(align));
        sizes.iter().for_each(|size| image.starts.push(image.starts[image.starts.len() - 1] + size));
        image
    }

    /// Its unit.
    pub fn element(&self) -> &'static Element {
        &self.packing.element
    }

    /// Its size, in those units.
    pub fn len(&self) -> usize {
        self.starts[self.starts.len() - 1].div_ceil(self.element().layout.size)
    }

    /// The address and the number of the items.
    pub fn items(&self) -> (*mut u8, usize) {
        (self.items, self.count)
    }

    /// Whether the items are arrays, whose lengths no loop changes.
    pub fn has_rows(&self) -> bool {
        matches!(self.packing.forms[0].contents, Contents::Elements { .. })
    }

    /// Whether it has all that a loop with this packing of the same type reaches.
    pub fn serves(&self, packing: &Packing) -> bool {
        self.is_complete || self.packing.reached().zip(packing.reached()).all(|(has, needs)| has || !needs)
    }

    /// Whether it can be unpacked in pieces, which may cut through a value.
    pub fn is_divisible(&self) -> bool {
        self.packing.is_plain()
    }

    /// Writes the image from `offset` on, for the device to have at `address`.
    pub fn pack(&self, offset: usize, bytes: &mut [MaybeUninit<u8>], address: u64) {
        let window = offset..offset + bytes.len();
        let (bytes, base) = (bytes.as_mut_ptr().cast(), address.wrapping_sub(offset as u64));
        self.walk(window.clone(), &mut Pack { window, bytes, base });
    }

    /// Stores the values that lie in the image from `offset` on.
    ///
    /// # Safety
    /// The items may be written, and the bytes are as [`Self::pack`] or a kernel left them. Unless the image
    /// [is divisible](Self::is_divisible), they are all of it.
    pub unsafe fn unpack(&self, offset: usize, bytes: &[MaybeUninit<u8>]) {
        let window = offset..offset + bytes.len();
        self.walk(window.clone(), &mut Unpack { window, bytes: bytes.as_ptr().cast() });
    }

    /// The addresses of each run of atomics among the items.
    pub fn atomics(&self) -> Vec<Range<usize>> {
        let mut found = Atomics(Vec::new());
        self.walk(0..self.starts[self.starts.len() - 1], &mut found);
        found.0
    }

    /// Visits each block that has an item or contents within the window.
    fn walk(&self, window: Range<usize>, visitor: &mut impl Visitor) {
        let (blocks, stride) = (self.starts.len() - 1, BLOCK * self.element().layout.size);
        let by_items = (window.start / stride).min(blocks)..window.end.div_ceil(stride).min(blocks);
        let first = self.starts[1..].partition_point(|&end| end <= window.start);
        let by_contents = first..self.starts[..blocks].partition_point(|&start| start < window.end);
        for block in by_items.clone().chain(by_contents.filter(|block| !by_items.contains(block))) {
            self.walk_block(block, self.starts[block], visitor);
        }
    }

    /// Gives the end of the block's contents.
    fn walk_block(&self, block: usize, start: usize, visitor: &mut impl Visitor) -> usize {
        let (first, item) = (block * BLOCK, &self.packing.forms[0]);
        let (host, count) = (self.items.wrapping_add(first * item.host_size), BLOCK.min(self.count - first));
        let mut walk = Walk { image: self, end: start, visitor };
        // SAFETY: these are among the items that `new` was promised.
        unsafe { walk.run(0, host, count, first * item.size, !self.packing.returns_only_atomics) };
        walk.end
    }
}

/// What is done at each place of an image. `at` is an offset in it.
trait Visitor {
    /// # Safety
    /// `host` leads to that many values.
    unsafe fn values(&mut self, _at: usize, _host: *mut u8, _count: usize, _: &Element, _writable: bool) {}
    fn number(&mut self, _at: usize, _bytes: &[u8]) {}
    fn address(&mut self, _at: usize, _target: usize) {}
}

struct Walk<'a, V> {
    image: &'a Image,
    /// Where the next contents go.
    end: usize,
    visitor: &'a mut V,
}

impl<V: Visitor> Walk<'_, V> {
    /// # Safety
    /// `host` leads to `count` values of the type that `form` describes.
    #[inline]
    unsafe fn run(&mut self, form: usize, host: *mut u8, count: usize, at: usize, writable: bool) {
        let described = &self.image.packing.forms[form];
        // SAFETY: the caller's promise.
        unsafe {
            if let Contents::Value(element) = described.contents {
                return self.visitor.values(at, host, count, element, writable);
            }
            for k in 0..count {
                self.one(form, host.add(k * described.host_size), at + k * described.size, writable);
            }
        }
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn one(&mut self, form: usize, host: *mut u8, at: usize, may_write: bool) {
        let forms = &self.image.packing.forms;
        // SAFETY: each function of a form takes the address of its type, and gives that of the next form's.
        unsafe {
            match forms[form].contents {
                Contents::Absent => {}
                Contents::Value(element) => self.visitor.values(at, host, 1, element, may_write),
                Contents::Elements { item, locate, writable } => {
                    let (first, len) = locate(host);
                    let start = self.allot(item, len, at);
                    self.visitor.number(at + size_of::<u64>(), &(len as u64).to_le_bytes());
                    self.run(item, first, len, start, may_write && writable);
                }
                Contents::Pointer { target, follow, writable, inline } => {
                    let start = if inline { at } else { self.allot(target, 1, at) };
                    self.one(target, follow(host), start, may_write && writable);
                }
                Contents::Optional { value, open } => {
                    let inner = open(host);
                    self.visitor.number(at, &[u8::from(!inner.is_null())]);
                    if !inner.is_null() {
                        self.one(value, inner, at + forms[value].align, may_write);
                    }
                }
                Contents::Fields(ref fields) => {
                    for field in fields.iter().filter(|field| field.is_reached || self.image.is_complete) {
                        self.one(field.form, host.add(field.host_offset), at + field.offset, may_write);
                    }
                }
            }
        }
    }

    /// Makes room for some values, and puts their address at `at`.
    #[inline]
    fn allot(&mut self, form: usize, count: usize, at: usize) -> usize {
        let described = &self.image.packing.forms[form];
        let start = (self.end + described.align - 1) & !(described.align - 1);
        self.end = start + count * described.size;
        self.visitor.address(at, start);
        start
    }
}

struct Measure;

impl Visitor for Measure {}

struct Atomics(Vec<Range<usize>>);

impl Visitor for Atomics {
    unsafe fn values(&mut self, _: usize, host: *mut u8, count: usize, element: &Element, _: bool) {
        self.0.extend(element.has_atomics.then(|| host.addr()..host.addr() + count * element.host_size));
    }
}

struct Pack {
    window: Range<usize>,
    /// Room for the window.
    bytes: *mut u8,
    /// The device's address of the image.
    base: u64,
}

/// The part of `at..at + len` that lies in the window.
#[inline]
fn clip(window: &Range<usize>, at: usize, len: usize) -> Option<Range<usize>> {
    Some(at.max(window.start)..(at + len).min(window.end)).filter(|both| !both.is_empty())
}

impl Pack {
    /// # Safety
    /// `from` leads to `len` bytes.
    #[inline]
    unsafe fn copy(&mut self, at: usize, from: *const u8, len: usize) {
        let Some(part) = clip(&self.window, at, len) else { return };
        // SAFETY: the part lies within both.
        unsafe {
            ptr::copy_nonoverlapping(
                from.add(part.start - at),
                self.bytes.add(part.start - self.window.start),
                part.len(),
            );
        }
    }
}

impl Visitor for Pack {
    #[inline]
    unsafe fn values(&mut self, at: usize, host: *mut u8, count: usize, element: &Element, _: bool) {
        let size = element.layout.size;
        if element.layout.plain {
            // SAFETY: the caller's promise.
            return unsafe { self.copy(at, host, count * size) };
        }
        let Some(part) = clip(&self.window, at, count * size) else { return };
        let touched = (part.start - at) / size..(part.end - at).div_ceil(size);
        // SAFETY: those are among the caller's values, and they go either within the window or to room of their own.
        unsafe {
            let (from, len) = (host.add(touched.start * element.host_size), touched.len() * size);
            if len == part.len() {
                return (element.to_device)(
                    from,
                    self.bytes.add(part.start - self.window.start),
                    touched.len(),
                );
            }
            let mut converted = vec![0; len];
            (element.to_device)(from, converted.as_mut_ptr(), touched.len());
            self.copy(at + touched.start * size, converted.as_ptr(), len);
        }
    }

    #[inline]
    fn number(&mut self, at: usize, bytes: &[u8]) {
        // SAFETY: they are a slice.
        unsafe { self.copy(at, bytes.as_ptr(), bytes.len()) }
    }

    #[inline]
    fn address(&mut self, at: usize, target: usize) {
        self.number(at, &self.base.wrapping_add(target as u64).to_le_bytes());
    }
}

struct Unpack {
    window: Range<usize>,
    bytes: *const u8,
}

impl Visitor for Unpack {
    #[inline]
    unsafe fn values(&mut self, at: usize, host: *mut u8, count: usize, element: &Element, writable: bool) {
        let len = count * element.layout.size;
        let Some(part) = clip(&self.window, at, len).filter(|_| writable || element.has_atomics) else {
            return;
        };
        // SAFETY: the part lies within the window and within the caller's values, which `unpack` may write.
        unsafe {
            let from = self.bytes.add(part.start - self.window.start);
            if element.layout.plain {
                ptr::copy_nonoverlapping(from, host.add(part.start - at), part.len());
            } else {
                assert!(part.len() == len, "gpu-for bug: an image was cut through a converted value");
                (element.to_host)(from, host, count);
            }
        }
    }
}
