//! The device copy that a lease owns once a loop has run on a GPU, and all that ties it to the array's memory.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ptr;

use super::container::{Container, FlatArray};
use super::element::Point;
use super::{Contents, Detached, Lease, Ownership};
use crate::capture::{Capture, CaptureMut};
use crate::dispatch::Device;
use crate::link::captures::Linked;
use crate::link::types::{GpuType, Member};
use crate::link::{Linker, Slot};
use crate::memory::Mirror;
use crate::memory::subscript::part_of;
use crate::model::StrideShape;

/// After this many single elements the host is sweeping the array, and gets plain access to it.
const MOST_ELEMENTS: u32 = 256;

impl Lease<'_> {
    /// An empty lease, from which every other lease and [`Detached`] descends.
    ///
    /// # Safety
    /// They must all be used with one array, and follow its moves and changes as their methods say.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self::holding(None)
    }

    /// Ends the borrow with nothing brought home, so that the host can borrow parts. [`Detached::loose`] must follow.
    ///
    /// An array that `is_behind_deref` is released instead. That `Deref` runs at each use of another field, and could free it.
    ///
    /// # Safety
    /// Until a loop borrows the array again, each use of it by the host must go through the lease, or follow its release.
    #[inline(always)]
    pub unsafe fn loosen(mut self, is_behind_deref: bool) -> Detached {
        if is_behind_deref {
            return self.detach_for_move(false);
        }
        Detached { held: Contents::new(self.held.take()), moving: false }
    }

    /// The array with axes that the lease holds exclusively. Only its shape is current.
    ///
    /// # Safety
    /// `C` is the type of the place, which must stay as it is for `'p`. Nothing may use its elements.
    #[inline(always)]
    pub unsafe fn place<'p, C>(&self, _: Slot<C>) -> &'p C {
        let ownership = self.held.as_ref().and_then(|held| held.exclusive).filter(|it| it.place != 0);
        // SAFETY: the caller's promise, and a place cannot move while it is borrowed.
        unsafe { &*ptr::with_exposed_provenance(ownership.expect("the lease is exclusive").place) }
    }
}

impl Detached {
    /// Holds the array with no borrow of its place. What the place itself borrows must still outlive the lease.
    #[inline(always)]
    pub fn loose<'a, C: ?Sized + 'a>(mut self, _place: &C) -> Lease<'a> {
        Lease::holding(self.held.take())
    }

    /// Holds an array for writing. What is not held is handed back, to be written as usual.
    ///
    /// `ownership` is `None` for what is no [`Container`](container::Container).
    #[inline(always)]
    #[track_caller]
    pub fn hold_mut<'a, W: CaptureMut + ?Sized>(
        mut self,
        ownership: Option<Ownership>,
        array: &'a mut W,
    ) -> (Lease<'a>, Option<&'a mut W>) {
        if self.held.is_none() && (ownership.is_none() || !Device::current().may_use_gpu()) {
            return (Lease::holding(None), Some(array));
        }
        let elements = array.host_mut();
        // SAFETY: the lease keeps the exclusive borrow, or else the mirror ends within this call.
        let held = unsafe {
            let held = self.held.get_or_insert_with(|| Held::boxed(elements));
            held.point_at(elements, self.moving);
            held
        };
        if ownership.is_none() {
            held.end_exclusive();
            return (Lease::holding(None), Some(array));
        }
        held.exclusive = ownership;
        (Lease::holding(self.held.take()).with_shape(array.shape()), None)
    }

    /// Holds an array for reading. Only a loop, which passes `for_loop`, starts a new device copy.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn hold<T: GpuType>(mut self, elements: &[T], for_loop: bool) -> Lease<'_> {
        // SAFETY: the lease keeps the borrow. The host's copy is current, so the mirror only reads it.
        unsafe {
            match self.held.as_mut() {
                Some(held) => held.share(elements, self.moving),
                None if for_loop && Device::current().may_use_gpu() => {
                    *self.held = Some(Held::boxed(ptr::from_ref(elements).cast_mut()));
                }
                None => {}
            }
        }
        Lease::holding(self.held.take())
    }
}

/// A held array. Its larger methods are never inlined into the user's function.
#[derive(Debug)]
pub(crate) struct Held {
    pub mirror: Mirror,
    item: TypeId,
    /// The axes of the array, if it has any.
    pub shape: Option<StrideShape>,
    /// `None` under a shared borrow, when the host's copy is current.
    pub exclusive: Option<Ownership>,
    /// How many single elements the host has used since the last loop that wrote.
    pub elements_used: u32,
}

impl Held {
    /// # Safety
    /// As for [`Mirror::new`].
    #[inline(never)]
    unsafe fn boxed<T: Member>(elements: *mut [T]) -> Box<Self> {
        // SAFETY: the caller vouches for the pointer.
        let mirror = unsafe { Mirror::new(elements.cast::<T>(), elements.len()) };
        Box::new(Self { mirror, item: typeid::of::<T>(), shape: None, exclusive: None, elements_used: 0 })
    }

    /// Follows a new borrow of the array, which may have `moved`. For another array it starts afresh.
    ///
    /// # Safety
    /// As for [`Mirror::new`].
    #[inline(never)]
    unsafe fn point_at<T: Member>(&mut self, elements: *mut [T], moved: bool) {
        let in_place = moved || self.mirror.host() == elements.cast();
        if in_place && self.mirror.len() == elements.len() && self.item == typeid::of::<T>() {
            // SAFETY: the type and length are the old ones, and the caller vouches for the pointer.
            unsafe { self.mirror.set_host(elements.cast::<T>()) };
        } else {
            assert!(self.exclusive.is_none(), "gpu-for: a managed array changed while it was on the device");
            // SAFETY: the caller vouches for the pointer.
            *self = *unsafe { Self::boxed(elements) };
        }
    }

    /// Like [`Self::point_at`], for a shared borrow.
    ///
    /// # Safety
    /// The borrow must last for as long as the mirror is used.
    #[inline(never)]
    unsafe fn share<T: GpuType>(&mut self, elements: &[T], moved: bool) {
        assert!(self.exclusive.is_none(), "a stale array cannot be shared");
        // SAFETY: the host's copy is current, so the mirror only reads it.
        unsafe { self.point_at(ptr::from_ref(elements).cast_mut(), moved) };
    }

    #[inline(never)]
    pub fn end_exclusive(&mut self) {
        if self.exclusive.take().is_some() {
            self.mirror.sync_host();
        }
    }

    /// The host's copy, which may be stale.
    #[inline]
    pub fn elements<T: Member>(&self) -> *mut [T] {
        assert!(self.item == typeid::of::<T>(), "a lease holds one array");
        ptr::slice_from_raw_parts_mut(self.mirror.host().cast(), self.mirror.len())
    }

    /// The host's copy, brought up to date, after which the device's is stale.
    #[inline(always)]
    pub fn current_mut<T: Member>(&mut self) -> &mut [T] {
        assert!(self.exclusive.is_some(), "only an exclusive lease writes");
        self.mirror.sync_host_mut();
        // SAFETY: the copy is current, and the borrow is exclusive.
        unsafe { &mut *self.elements() }
    }

    /// The element of the mirror that the user's index names, if there is one.
    pub fn position(&self, point: Option<Point>) -> Option<usize> {
        let Point { axes, rank } = point?;
        let Some(shape) = self.shape else {
            return (rank == 1 && axes[0] < self.mirror.len()).then_some(axes[0]);
        };
        let step = |position: usize, axis: usize| {
            (axes[axis] < shape.lens[axis])
                .then(|| position.wrapping_add_signed(axes[axis].cast_signed() * shape.strides[axis]))
        };
        (0..rank).try_fold(shape.origin, step).filter(|_| rank == shape.rank)
    }

    /// Counts the host's use of an element, and says whether that should go through the mirror.
    #[inline(never)]
    pub fn claims(&mut self, point: Option<Point>) -> bool {
        self.elements_used = self.elements_used.saturating_add(1);
        self.exclusive.is_some() && self.position(point).is_some() && self.elements_used <= MOST_ELEMENTS
    }

    /// See [`Lease::lend`].
    #[inline(never)]
    #[track_caller]
    pub fn lend<I, J>(&mut self, first: &I, second: &J, changes: bool) {
        let len = self.mirror.len();
        self.mirror.lend(if self.shape.is_some() { 0..len } else { part_of(first, second, len) }, changes);
    }

    /// Notes that the host is about to change one element of its current copy, or any number.
    #[inline(never)]
    pub fn host_changes(&mut self, point: Option<Point>) {
        assert!(self.exclusive.is_none(), "the host's copy is current");
        match self.position(point) {
            Some(index) => self.mirror.host_changed(index..index + 1),
            None => self.mirror.sync_host_mut(),
        }
    }

    #[inline(never)]
    pub fn read<T: GpuType>(&self, index: usize) -> T {
        self.elements::<T>();
        // SAFETY: `elements` has checked the type.
        unsafe { self.mirror.read(index) }
    }

    /// The host's copy of an element that is about to be replaced. It may be stale, which saves a download.
    #[inline(never)]
    pub fn read_stale<T: GpuType>(&mut self, index: usize) -> T {
        // SAFETY: stale values are valid ones, and the mirror writes to the host only within its methods.
        unsafe { (*self.elements::<T>())[index] }
    }

    #[inline(never)]
    pub fn write<T: GpuType>(&mut self, index: usize, value: T) {
        assert!(self.exclusive.is_some(), "only an exclusive lease writes");
        self.elements::<T>();
        // SAFETY: `elements` has checked the type, and the borrow is exclusive.
        unsafe { self.mirror.write(index, value) }
    }

    /// Brings the array home if anyone can see it.
    #[inline(never)]
    pub fn leave(self: Box<Self>) {
        if self.must_come_home() {
            self.mirror.leave();
        }
    }

    /// Whether the host's copy may be stale, and someone can see it once its variable has gone.
    pub fn must_come_home(&self) -> bool {
        self.exclusive.is_some_and(|ownership| !ownership.is_local)
    }

    #[inline(never)]
    pub fn discard(self: Box<Self>) {}
}

/// Stands in for a `C` that a loop reads.
pub struct Reader<'a, C: Container + ?Sized> {
    /// Not a reference, because the mirror may write here when it brings the array home.
    array: *const C::Array,
    mirror: Option<&'a Mirror>,
    borrow: PhantomData<&'a C::Array>,
}

impl<'a, C: Container + ?Sized> Reader<'a, C> {
    #[inline(always)]
    pub(super) fn on_host(array: &'a C::Array) -> Self {
        Self { array, mirror: None, borrow: PhantomData }
    }

    #[inline]
    pub(super) fn held(held: &'a Held) -> Self {
        Self {
            array: FlatArray::from_slice(held.elements()),
            mirror: Some(&held.mirror),
            borrow: PhantomData,
        }
    }

    /// Derefs to the place to capture, through which the body sees the same type as through a `C`.
    #[inline(always)]
    pub fn place(&self) -> C::Seen<'_, Self> {
        C::seen(self)
    }

    #[inline(always)]
    pub(super) fn current(&self) -> &C::Array {
        if let Some(mirror) = self.mirror {
            mirror.sync_host();
        }
        // SAFETY: the array is borrowed and current, and a write would need the lease mutably.
        unsafe { &*self.array }
    }

    #[inline(always)]
    pub(super) fn mirror(&self) -> Option<&'a Mirror> {
        self.mirror
    }

    /// Links the array without bringing it home.
    pub(super) fn link_array<How>(&self, linker: &mut Linker) -> Linked
    where
        C::Array: Capture<How>,
    {
        // SAFETY: the array is borrowed, stale values are valid ones, and linking moves no data.
        unsafe { &*self.array }.link(linker)
    }
}
