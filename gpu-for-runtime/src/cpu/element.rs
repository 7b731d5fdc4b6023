//! All raw access to the elements of an array that the loop writes.
//!
//! An [`ArrayView`] checks an index against its [`ElementSpan`], and gives a reference or a [`Place`].

use std::marker::PhantomData;
use std::mem::{MaybeUninit, transmute_copy};
use std::ops::{Deref, Index, IndexMut, RangeBounds};
use std::slice::{self, SliceIndex};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::{hint, ptr};

use super::length::{Length, checked_range, units};
#[cfg(feature = "race-check")]
use super::race::{self, Use};
use super::select::{Select, SelectOne};
use super::view::{Sharing, Target, Targets, Views};
use super::{Scalar, arithmetic, audit, lanes};
use crate::base::lock;
use crate::link::types::{GpuType, Kind, Member};
use crate::model::summary::Accumulation;

/// Proof that a body is one that the macros wrote, which is what a view needs. It is an argument, so that the
/// user's code stays outside `unsafe`.
#[derive(Clone, Copy, Debug)]
pub struct Generated(());

impl Generated {
    /// Makes the promise.
    ///
    /// # Safety
    /// No `Place` may outlive its view, or be used while its element is borrowed. A closure that is made with this
    /// must pass every request to `Request::serve`, with the same captures, and with a body and a description of
    /// the same code.
    #[inline(always)]
    pub const unsafe fn promise() -> Self {
        Self(())
    }
}

/// An array that the loop writes. It never makes a reference to more than the body names, because
/// other threads are using the rest.
pub struct ArrayView<'a, T, L> {
    target: Target,
    len: usize,
    trusting: bool,
    #[allow(clippy::type_complexity)]
    borrow: PhantomData<(&'a mut [T], fn() -> L)>,
}

// SAFETY: as for `ReadView`, and each job's target says who else can reach the elements.
unsafe impl<T, L> Sync for ArrayView<'_, T, L> {}

impl<'a, T: Member, L: Length> ArrayView<'a, T, L> {
    #[inline]
    pub(crate) fn new(array: &'a mut [T], body: Generated) -> Self {
        // SAFETY: the whole array is borrowed.
        unsafe { Self::from_raw(array, body) }
    }

    /// # Safety
    /// Every element that will be indexed is borrowed exclusively while the view lives.
    #[inline]
    pub(crate) unsafe fn from_raw(array: *mut [T], _: Generated) -> Self {
        Self {
            len: array.len(),
            target: Target::exclusive(array.cast()),
            trusting: false,
            borrow: PhantomData,
        }
    }

    /// Calls `len` or `is_empty`, which both closures spell. std's method gets a slice of units,
    /// so that no element is borrowed. A user's method gets the array, and the summary lists that as a borrow.
    #[inline(always)]
    pub fn measure<'v, R, OfUnits>(
        &'v self,
        on_array: impl FnOnce(&'v L::Measured<T>) -> R,
        on_units: impl FnOnce(&'v [()]) -> OfUnits,
    ) -> R {
        // Each twin has its own result type, so these are equal only if both closures call std's.
        if typeid::of::<R>() == typeid::of::<OfUnits>() {
            // SAFETY: the two types are the same.
            return unsafe { transmute_copy(&on_units(units(self.len))) };
        }
        assert_uncontended(self.target.sharing.contended);
        // SAFETY: no other thread writes the array.
        on_array(unsafe { &*L::measured(self.target.base.cast::<T>(), self.len) })
    }

    /// Checks that other threads leave the array alone, for a caller that will borrow from it.
    #[cfg(feature = "ndarray")]
    #[inline(always)]
    pub(crate) fn assert_uncontended(&self) {
        assert_uncontended(self.target.sharing.contended);
    }

    /// An element, to read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn at<S: SelectOne<T, L>>(&self, index: S) -> Place<S::Element> {
        self.place(index, false)
    }

    /// An element, to write.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn at_mut<S: SelectOne<T, L>>(&mut self, index: S) -> Place<S::Element> {
        self.place(index, true)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn place<S: SelectOne<T, L>>(&self, selection: S, writes: bool) -> Place<S::Element> {
        let number = selection.number();
        if let (Some(index), true) = (number, self.trusting) {
            // SAFETY: the promise of `trust_indices`.
            unsafe { hint::assert_unchecked(index < self.len) };
        }
        let Selected(pointer) = selection.select(self.elements(), writes);
        if number.is_some() {
            self.target.audit(pointer.cast(), size_of::<T>(), writes);
        }
        Place { pointer, sharing: self.target.sharing }
    }

    /// Exchanges two elements.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn swap(&mut self, a: usize, b: usize)
    where
        T: GpuType,
    {
        let (a, b) = (self.at_mut(a), self.at_mut(b));
        let (from_a, from_b) = (a.load(), b.load());
        a.store(from_b);
        b.store(from_a);
    }

    /// Borrows every element.
    #[inline(always)]
    pub fn whole(&self) -> &L::Array<T> {
        // SAFETY: as in `index`.
        unsafe { &*L::array(self.borrow(.., false).cast::<T>(), self.len) }
    }

    /// The elements, for a sort.
    pub(crate) fn all_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `index_mut`.
        unsafe { &mut *self.borrow(.., true) }
    }

    /// Borrows every element mutably.
    #[inline(always)]
    pub fn whole_mut(&mut self) -> &mut L::Array<T> {
        // SAFETY: as in `index_mut`.
        unsafe { &mut *L::array(self.borrow(.., true).cast::<T>(), self.len) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn borrow<S: Select<T, L>>(&self, selection: S, writes: bool) -> *mut S::Output {
        assert_uncontended(self.target.sharing.contended);
        let Selected(part) = selection.select(self.elements(), writes);
        // SAFETY: the target holds every element that the plan says is touched.
        unsafe {
            #[cfg(feature = "race-check")]
            if writes {
                race::lend(&self.target.sharing, part);
            }
            self.target.audit(part.cast(), size_of_val(&*part), writes);
        }
        part
    }

    #[inline(always)]
    fn elements(&self) -> ElementSpan<T> {
        ElementSpan { base: self.target.base.cast(), len: self.len, contended: self.target.sharing.contended }
    }
}

impl<T: Member, L: Length, S: Select<T, L>> Index<S> for ArrayView<'_, T, L> {
    type Output = S::Output;

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index(&self, selection: S) -> &S::Output {
        // SAFETY: the array is not contended, so no other thread writes what this iteration borrows.
        unsafe { &*self.borrow(selection, false) }
    }
}

impl<T: Member, L: Length, S: Select<T, L>> IndexMut<S> for ArrayView<'_, T, L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn index_mut(&mut self, selection: S) -> &mut S::Output {
        // SAFETY: the array is not contended, so no other thread touches what this iteration may write.
        unsafe { &mut *self.borrow(selection, true) }
    }
}

impl<T, L> Targets for ArrayView<'_, T, L> {
    fn list(&self, targets: &mut Vec<Target>) {
        targets.push(self.target);
    }
}

impl<T: Member, L> Views for ArrayView<'_, T, L> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn enter<const LEAN: bool>(&self, targets: &mut slice::Iter<'_, Target>) -> Self {
        Self {
            target: self.target.enter::<LEAN>(targets),
            len: self.len,
            trusting: false,
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    unsafe fn trust_indices(&mut self) {
        self.trusting = true;
    }
}

/// The elements of a view, for a [`Select`] to choose from. Every choice is checked as a slice would check it.
pub struct ElementSpan<T> {
    base: *mut T,
    len: usize,
    /// Whether other threads may be writing any of them.
    contended: bool,
}

/// What was chosen from an [`ElementSpan`].
pub struct Selected<T: ?Sized>(*mut T);

impl<T> ElementSpan<T> {
    #[inline(always)]
    #[track_caller]
    pub(super) fn one(self, index: usize) -> Selected<T> {
        if index >= self.len {
            out_of_bounds(index, self.len);
        }
        // SAFETY: a target holds every element in bounds that the loop touches.
        Selected(unsafe { self.base.add(index) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub(super) fn range(self, range: impl RangeBounds<usize> + SliceIndex<[()], Output = [()]>) -> Self {
        let (start, len) = checked_range(self.len, range);
        // SAFETY: as in `one`.
        Self { base: unsafe { self.base.add(start) }, len, ..self }
    }

    #[inline(always)]
    pub(super) fn all(self) -> Selected<[T]> {
        Selected(ptr::slice_from_raw_parts_mut(self.base, self.len))
    }

    /// What the user's own `Index` or `IndexMut` gives.
    #[inline(always)]
    #[track_caller]
    pub(super) fn through_impl<L: Length<Array<T>: IndexMut<I>>, I>(
        self,
        index: I,
        writes: bool,
    ) -> Selected<<L::Array<T> as Index<I>>::Output> {
        assert_uncontended(self.contended);
        let whole = L::array(self.base, self.len);
        // SAFETY: no other thread writes the array, and a write has borrowed the view mutably.
        Selected(unsafe {
            if writes { &raw mut (&mut *whole)[index] } else { (&raw const (&*whole)[index]).cast_mut() }
        })
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn out_of_bounds(index: usize, len: usize) -> ! {
    audit::out_of_bounds(index, len);
    panic!("index out of bounds: the len is {len} but the index is {index}")
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn assert_uncontended(contended: bool) {
    assert!(!contended, "gpu-for bug: a loop's summary omits a borrow");
}

/// An element of a written array, or a part of one. An expansion uses it at once and never keeps it.
#[derive(Clone, Copy)]
pub struct Place<T: ?Sized> {
    pointer: *mut T,
    /// True of the pointer. If it is contended, `T` is tearable.
    sharing: Sharing,
}

/// A field of a packed struct can be anywhere.
#[repr(C, packed)]
struct Unaligned<T>(T);

/// A place that holds arrays, and so is borrowed where a value would be copied.
#[repr(transparent)]
pub struct Nested<T: ?Sized>(Place<T>);

impl<T: ?Sized> Deref for Place<T> {
    type Target = Nested<T>;

    #[inline(always)]
    fn deref(&self) -> &Nested<T> {
        // SAFETY: the type is transparent.
        unsafe { &*(ptr::from_ref(self) as *const Nested<T>) }
    }
}

impl<T: ?Sized> Nested<T> {
    /// Borrows it, for as long as the statement lasts.
    #[inline(always)]
    pub fn load(&self) -> &T {
        // SAFETY: the summary lists a borrow wherever more than the length of an array is used.
        unsafe { &*self.0.pointer }
    }
}

impl<T: ?Sized> Place<T> {
    /// # Safety
    /// The pointer is valid, and no other thread can reach it.
    #[inline(always)]
    pub(super) unsafe fn exclusive(pointer: *mut T) -> Self {
        Self { pointer, sharing: Target::exclusive(pointer.cast()).sharing }
    }

    /// # Safety
    /// The pointer is valid, and `sharing` is true of it.
    #[inline(always)]
    pub(super) unsafe fn shared(pointer: *mut T, sharing: Sharing) -> Self {
        Self { pointer, sharing }
    }

    /// A field or inner element.
    ///
    /// # Safety
    /// `part` must return a pointer into the value that it is given, or what a `Deref` or `Index` of that value gives.
    #[inline(always)]
    pub unsafe fn project<U: ?Sized>(self, part: impl FnOnce(*mut T) -> *mut U) -> Place<U> {
        Place { pointer: part(self.pointer), sharing: self.sharing }
    }
}

impl<T: GpuType> Place<T> {
    /// Reads the value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn load(self) -> T {
        // SAFETY: the pointer is valid, and a watched loop has one thread.
        #[cfg(feature = "race-check")]
        let _watch = unsafe { race::watch(&self.sharing, self.pointer, Use::Read) };
        // SAFETY: the pointer is valid, and `sharing` is true of it.
        unsafe {
            if T::LAYOUT.tearable && self.sharing.contended {
                let mut value = MaybeUninit::uninit();
                T::copy_relaxed::<true>(self.pointer, value.as_mut_ptr());
                value.assume_init()
            } else {
                (*self.pointer.cast::<Unaligned<T>>()).0
            }
        }
    }

    /// Reads the value for an update, which a `store` will complete.
    #[cfg(feature = "race-check")]
    pub fn load_to_update(self, update: &race::Reassignment<T>) -> T {
        // SAFETY: the pointer is valid, and `sharing` is true of it.
        unsafe { update.begin_indexed(&self.sharing, self.pointer) }
    }

    /// Assigns a value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn store(self, value: T) {
        // SAFETY: as in `load`.
        #[cfg(feature = "race-check")]
        let _watch = unsafe { race::watch(&self.sharing, self.pointer, Use::Write) };
        // SAFETY: the pointer is valid, and `sharing` is true of it.
        unsafe {
            if T::LAYOUT.tearable && self.sharing.contended {
                T::copy_relaxed::<false>(&value, self.pointer);
            } else {
                (*self.pointer.cast::<Unaligned<T>>()).0 = value;
            }
        }
    }

    /// Reads the value, changes it and assigns it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn update<V>(self, value: V, operation: impl FnOnce(&mut T, V)) {
        #[cfg(feature = "race-check")]
        if !self.sharing.shadow.is_null() {
            // SAFETY: as in `load`.
            return unsafe { race::change(&self.sharing, self.pointer, |current| operation(current, value)) };
        }
        let mut current = self.load();
        operation(&mut current, value);
        self.store(current);
    }

    /// Accumulates `value` and loses no other thread's update. `operation` is the user's own
    /// spelling of `how`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn accumulate<V>(self, how: Accumulation, value: V, operation: impl FnOnce(&mut T, V) + Copy) {
        if const { T::LAYOUT.totals().is_none() } || !self.sharing.reordered {
            return self.update(value, operation);
        } else if const { T::LAYOUT.lanes.is_some() } {
            // SAFETY: the pointer is valid, and `sharing` is true of it.
            return unsafe {
                lanes::accumulate((self.pointer, self.pointer.addr(), self.sharing), how, value, operation)
            };
        }
        self.sharing.accumulate(
            self.pointer.addr(),
            (how, value, operation),
            #[inline(always)]
            |operand| self.apply(how, operand),
        );
    }

    /// [`arithmetic::apply`] in place, for a primitive.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn apply(self, how: Accumulation, operand: T) -> i8 {
        if !self.sharing.contended {
            return self.apply_alone(how, operand);
        }
        let sums = const { arithmetic::is_integer::<T>() } && how.checked() == Accumulation::Add;
        macro_rules! atomically {
            ($atomic:ty) => {
                // SAFETY: `T` is a primitive of the atomic's size, aligned because it is contended,
                // and the word only ever holds values of `T`.
                unsafe {
                    let word = <$atomic>::from_ptr(self.pointer.cast());
                    if sums {
                        let mut before: T =
                            transmute_copy(&word.fetch_add(transmute_copy(&operand), Relaxed));
                        return arithmetic::apply(how, &mut before, operand);
                    }
                    let mut wrap = 0;
                    // Most attempts at a minimum or a flag change nothing, and need not own the cache line.
                    let _ = word.fetch_update(Relaxed, Relaxed, |before| {
                        let mut value: T = transmute_copy(&before);
                        wrap = arithmetic::apply(how, &mut value, operand);
                        Some(transmute_copy(&value)).filter(|&after| after != before)
                    });
                    wrap
                }
            };
        }
        match const { size_of::<T>() } {
            1 => atomically!(AtomicU8),
            2 => atomically!(AtomicU16),
            4 => atomically!(AtomicU32),
            8 => atomically!(AtomicU64),
            _ => {
                let _held = lock(&WIDE_LOCKS[self.pointer.addr() / 16 % WIDE_LOCKS.len()]);
                self.apply_alone(how, operand)
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply_alone(self, how: Accumulation, operand: T) -> i8 {
        let mut value = self.load();
        let wrap = arithmetic::apply(how, &mut value, operand);
        self.store(value);
        wrap
    }
}

/// Stable Rust has no 128-bit atomics, so accumulations of that width take one of these, by address.
static WIDE_LOCKS: [Mutex<()>; 251] = [const { Mutex::new(()) }; 251];

/// An index inside an element.
pub trait OwnIndex<T: Index<I> + ?Sized, I>: Sized {
    /// The part that the index names.
    #[track_caller]
    fn at(self, index: I) -> Place<T::Output>;

    /// The same, to write.
    #[track_caller]
    fn at_mut(self, index: I) -> Place<T::Output>
    where
        T: IndexMut<I>;
}

impl<T: Index<I, Output: Sized> + Indexable + ?Sized, I> OwnIndex<T, I> for Place<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at(self, index: I) -> Place<T::Output> {
        // SAFETY: `indexed` gives a pointer that can be borrowed.
        self.indexed(
            index,
            #[inline(always)]
            |whole, index| unsafe { &raw const (&*whole)[index] }.cast_mut(),
        )
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn at_mut(self, index: I) -> Place<T::Output>
    where
        T: IndexMut<I>,
    {
        // SAFETY: as above.
        self.indexed(
            index,
            #[inline(always)]
            |whole, index| unsafe { &raw mut (&mut *whole)[index] },
        )
    }
}

/// What may be one of std's arrays.
pub trait Indexable {
    /// The first element and the length, if it is one.
    ///
    /// # Safety
    /// The pointer is valid.
    unsafe fn elements(place: *mut Self) -> Option<(*mut u8, usize)>;
    /// Whether a reference can be made from the pointer.
    fn is_aligned(place: *mut Self) -> bool;
}

impl<T: Member> Indexable for T {
    #[inline(always)]
    unsafe fn elements(place: *mut T) -> Option<(*mut u8, usize)> {
        match (T::FIXED, T::ELEMENT.layout.tearable) {
            (Some((_, len)), _) => Some((place.cast(), len)),
            (None, false) if let Kind::Elements { locate, .. } = T::anatomy().kind => {
                // SAFETY: the caller's promise.
                Some(unsafe { locate(place.cast()) })
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn is_aligned(place: *mut T) -> bool {
        place.is_aligned()
    }
}

impl<T> Indexable for [T] {
    #[inline(always)]
    unsafe fn elements(place: *mut [T]) -> Option<(*mut u8, usize)> {
        Some((place.cast(), place.len()))
    }

    #[inline(always)]
    fn is_aligned(_: *mut [T]) -> bool {
        true
    }
}

impl<T: Indexable + ?Sized> Place<T> {
    /// std's index into an array borrows nothing, since other threads may share it. Any other goes `through_impl`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn indexed<I, U>(self, index: I, through_impl: impl FnOnce(*mut T, I) -> *mut U) -> Place<U> {
        if let Some(index) = usize::from_any(&index)
            // SAFETY: the pointer is valid.
            && let Some((first, len)) = unsafe { T::elements(self.pointer) }
        {
            // With a `usize`, `U` is the array's element.
            let elements = ElementSpan { base: first.cast(), len, contended: self.sharing.contended };
            return Place { pointer: elements.one(index).0, sharing: self.sharing };
        }
        assert_uncontended(self.sharing.contended);
        assert!(
            T::is_aligned(self.pointer),
            "gpu-for: a loop cannot call an `Index` on a field of a packed struct"
        );
        // SAFETY: both callers pass an `Index` of the value.
        unsafe { self.project(|whole| through_impl(whole, index)) }
    }
}
