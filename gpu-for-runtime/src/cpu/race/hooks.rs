//! How a running iteration tells the checker what it does. The views call some of these, and the
//! macros put calls of the public ones into bodies and marked functions, which also run outside loops.

use std::cell::Cell;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Deref, DerefMut, Range};
use std::{fmt, ptr, slice};

use smallvec::{SmallVec, smallvec};

use super::journal::{Destination, Recorder, Shadow};
use super::uses::{Record, Use};
use crate::cpu::view::Sharing;
use crate::link::types::{GpuType, encode};

/// Updates of one place commute if their operations are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Operation {
    /// Also subtraction.
    Add,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Min,
    Max,
    SaturatingAdd,
    SaturatingSub,
    SaturatingMul,
}

fn addresses<T>(pointer: *const T) -> Range<usize> {
    pointer.addr()..pointer.addr() + size_of::<T>()
}

fn shadow(sharing: &Sharing) -> Option<&Shadow> {
    // SAFETY: a shadow outlives its jobs.
    unsafe { sharing.shadow.as_ref() }
}

/// Records an indexed access when it is dropped, which must be right after that access.
pub(in crate::cpu) struct Watch<'a, T: GpuType> {
    shadow: &'a Shadow,
    pointer: *const T,
    how: Use,
    before: T,
}

/// Starts to watch an indexed access.
///
/// # Safety
/// The place is an element or a part of one, and only this thread uses it while the result lives.
pub(in crate::cpu) unsafe fn watch<T: GpuType>(
    sharing: &Sharing,
    pointer: *const T,
    mut how: Use,
) -> Option<Watch<'_, T>> {
    let shadow = shadow(sharing)?;
    let completed =
        |recorder: &mut Recorder| recorder.unstored.take_if(|(place, _)| *place == pointer.addr());
    if how == Use::Write
        && let Some((_, operation)) = Recorder::with(completed).flatten()
    {
        how = Use::Accumulate(operation);
    }
    // SAFETY: the caller's promise, and a write borrows the whole view.
    unsafe {
        if how != Use::Read {
            Recorder::with(|recorder| recorder.save(shadow, addresses(pointer)));
        }
        Some(Watch { shadow, pointer, how, before: pointer.read_unaligned() })
    }
}

impl<T: GpuType> Drop for Watch<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the place is still valid.
        let values = [self.before, unsafe { self.pointer.read_unaligned() }];
        if size_of::<T>() > 0 {
            let record = |iteration| Record { iteration, how: self.how, place: Snapshot::new(self, values) };
            Recorder::with(|recorder| recorder.add_use(self.shadow, record));
        }
    }
}

/// A watched place, and what one access did to it. Two places are either apart or one inside the other.
pub(super) struct Snapshot {
    addresses: Range<usize>,
    differ: unsafe fn(*const u8, *const u8) -> bool,
    /// The bytes before and then after, if the value changed.
    change: Option<Box<[MaybeUninit<u8>]>>,
}

impl Snapshot {
    /// `values` are those of the place before the access and after it.
    fn new<T: GpuType>(watch: &Watch<'_, T>, values: [T; 2]) -> Self {
        // SAFETY: both are values of `T`, and any bytes may be seen as `MaybeUninit`.
        let change = unsafe {
            (watch.how != Use::Read
                && differ::<T>((&raw const values[0]).cast(), (&raw const values[1]).cast()))
            .then(|| slice::from_raw_parts(values.as_ptr().cast(), size_of_val(&values)).into())
        };
        Self { addresses: addresses(watch.pointer), differ: differ::<T>, change }
    }

    pub fn addresses(&self) -> &Range<usize> {
        &self.addresses
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.addresses.start <= other.addresses.start && other.addresses.end <= self.addresses.end
    }

    /// Whether this access changed anything in the other's place.
    pub fn changes(&self, other: &Self) -> bool {
        let Some(change) = &self.change else { return false };
        if other.contains(self) || !self.contains(other) {
            return other.contains(self);
        }
        let (before, after) = change.split_at(self.addresses.len());
        let offset = other.addresses.start - self.addresses.start;
        // SAFETY: the other place is a field or inner element of this one, so each copy has one there.
        unsafe { (other.differ)(before[offset..].as_ptr().cast(), after[offset..].as_ptr().cast()) }
    }
}

/// Compares two values bit for bit, padding aside.
///
/// # Safety
/// Both pointers lead to a `T`, at any alignment.
unsafe fn differ<T: GpuType>(a: *const u8, b: *const u8) -> bool {
    let [a, b] = [a, b].map(|pointer| {
        let mut bytes: SmallVec<[u8; 64]> = smallvec![0; T::LAYOUT.size];
        // SAFETY: the caller's promise.
        encode(&unsafe { pointer.cast::<T>().read_unaligned() }, &mut bytes);
        bytes
    });
    a != b
}

/// Makes an indexed update. The user's `operation` says for itself which it is.
///
/// # Safety
/// As for [`watch`].
pub(in crate::cpu) unsafe fn change<T: GpuType>(
    sharing: &Sharing,
    pointer: *mut T,
    operation: impl FnOnce(&mut T),
) {
    // SAFETY: the caller's promise.
    let mut watch = unsafe { watch(sharing, pointer, Use::Write) }.expect("the place is watched");
    let (shadow, mut copy) = (watch.shadow, watch.before);
    Recorder::with(|recorder| {
        recorder.begin_indexed_update(shadow, pointer.addr(), (&raw const copy).addr())
    });
    operation(&mut copy);
    match Recorder::with(|recorder| recorder.indexed_update.take()?.operation).flatten() {
        Some(operation) => watch.how = Use::Accumulate(operation),
        // SAFETY: the caller's promise.
        None => drop(unsafe { self::watch(sharing, pointer, Use::Read) }),
    }
    // SAFETY: only this thread uses the place.
    unsafe { pointer.write_unaligned(copy) };
}

/// Notes that the body is about to borrow these elements mutably.
///
/// # Safety
/// They are valid, and no other reference to them is live.
pub(in crate::cpu) unsafe fn lend<T: ?Sized>(sharing: &Sharing, elements: *const T) {
    if let Some(shadow) = shadow(sharing) {
        // SAFETY: the caller's promise.
        unsafe {
            let addresses = elements.addr()..elements.addr() + size_of_val(&*elements);
            Recorder::with(|recorder| recorder.save(shadow, addresses));
        }
    }
}

/// Notes an iteration's value in a reduction or scan.
pub(in crate::cpu) fn produce<V: GpuType>(value: &V) {
    Recorder::with(|Recorder { output, .. }| {
        let start = output.len();
        output.resize(start + V::LAYOUT.size, 0);
        encode(value, &mut output[start..]);
    });
}

/// The text to print, unless an earlier run of this iteration has printed it.
pub fn printed(arguments: fmt::Arguments<'_>) -> Option<String> {
    let text = arguments.to_string();
    let is_replay = Recorder::with(|recorder| {
        recorder.output.extend(text.bytes());
        recorder.replay.is_some() || recorder.is_trial
    });
    (is_replay != Some(true)).then_some(text)
}

fn begin_update<T>(place: *const T, operation: Operation) -> Destination {
    macro_rules! is_one_of {
        ($($integer:ty),*) => { [$(typeid::of::<$integer>()),*].contains(&typeid::of::<T>()) };
    }
    // Only truncation keeps a quotient from commuting with a product.
    let is_product = operation == Operation::Div
        && !is_one_of!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);
    let operation = if is_product { Operation::Mul } else { operation };
    Recorder::with(|recorder| recorder.update(place.addr(), size_of::<T>(), operation))
        .unwrap_or(Destination::Unwatched)
}

/// Stands for the left side of `place op= value`, until the statement ends.
pub struct CompoundAssignment<T: ?Sized> {
    place: *mut T,
    /// A copy aligns a field of a packed struct, and keeps the steps of a user's operator from counting
    /// as updates of their own.
    copy: Option<Box<ManuallyDrop<T>>>,
}

/// The type of the left side.
pub trait Assignee {
    /// # Safety
    /// As for [`CompoundAssignment::new`].
    unsafe fn begin(place: *mut Self, operation: Operation) -> CompoundAssignment<Self>;
}

impl<T> Assignee for T {
    unsafe fn begin(place: *mut T, operation: Operation) -> CompoundAssignment<T> {
        let place = match begin_update(place, operation) {
            Destination::Unwatched if place.is_aligned() => return CompoundAssignment { place, copy: None },
            Destination::Unwatched | Destination::InPlace => place,
            Destination::Overlay(part) => part.cast(),
        };
        // SAFETY: the caller's promise, and an overlay has the same parts as its element.
        let copy = unsafe { place.read_unaligned() };
        CompoundAssignment { place, copy: Some(Box::new(ManuallyDrop::new(copy))) }
    }
}

/// An operator on a slice is the user's, and its steps are the updates.
impl<T> Assignee for [T] {
    unsafe fn begin(place: *mut [T], _: Operation) -> CompoundAssignment<[T]> {
        CompoundAssignment { place, copy: None }
    }
}

impl<T: Assignee + ?Sized> CompoundAssignment<T> {
    /// # Safety
    /// The place is valid at any alignment, and nothing else writes to it while the result lives.
    pub unsafe fn new(place: *mut T, operation: Operation) -> Self {
        // SAFETY: the caller's promise.
        unsafe { T::begin(place, operation) }
    }
}

impl<T: ?Sized> Deref for CompoundAssignment<T> {
    type Target = T;

    fn deref(&self) -> &T {
        match &self.copy {
            Some(copy) => copy,
            // SAFETY: the promise of `new`, and a place that has no copy is aligned.
            None => unsafe { &*self.place },
        }
    }
}

impl<T: ?Sized> DerefMut for CompoundAssignment<T> {
    fn deref_mut(&mut self) -> &mut T {
        match &mut self.copy {
            Some(copy) => copy,
            // SAFETY: as in `deref`.
            None => unsafe { &mut *self.place },
        }
    }
}

impl<T: ?Sized> Drop for CompoundAssignment<T> {
    fn drop(&mut self) {
        if let Some(copy) = self.copy.as_deref() {
            // SAFETY: this moves the value back to where it was read from.
            unsafe { self.place.cast::<u8>().copy_from(ptr::from_ref(copy).cast(), size_of_val(copy)) }
        }
    }
}

/// Follows `place = place op value`, which becomes `place = it.end(it.begin(&raw mut place, place) op value)`.
pub struct Reassignment<T> {
    operation: Operation,
    /// The part of an overlay that takes the result, and the value that the place keeps.
    diverted: Cell<Option<(*mut T, T)>>,
    /// The address of the place, if an indexed store will follow.
    indexed: Cell<Option<usize>>,
}

impl<T> Reassignment<T> {
    /// One that has not read its place yet.
    pub fn new(operation: Operation) -> Self {
        Self { operation, diverted: Cell::new(None), indexed: Cell::new(None) }
    }

    /// The value to operate on.
    ///
    /// # Safety
    /// `current` was read from `place`, and `end` is called in the same statement or never.
    pub unsafe fn begin(&self, place: *const T, current: T) -> T {
        let Destination::Overlay(part) = begin_update(place, self.operation) else { return current };
        self.diverted.set(Some((part.cast(), current)));
        // SAFETY: an overlay has the same parts as its element.
        unsafe { part.cast::<T>().read_unaligned() }
    }

    /// `begin`, with the value that is there.
    ///
    /// # Safety
    /// The place is valid at any alignment, and the rest is as for `begin`.
    pub unsafe fn begin_at(&self, place: *const T) -> T
    where
        T: Copy,
    {
        // SAFETY: the caller's promise.
        unsafe { self.begin(place, place.read_unaligned()) }
    }

    /// `begin_at`, for an indexed access.
    pub(in crate::cpu) unsafe fn begin_indexed(&self, sharing: &Sharing, place: *const T) -> T
    where
        T: Copy,
    {
        // SAFETY: the caller's promise, and no `&mut` is live while the view is indexed.
        unsafe {
            if let Some(shadow) = shadow(sharing) {
                self.indexed.set(Some(place.addr()));
                Recorder::with(|recorder| recorder.save(shadow, addresses(place)));
            }
            self.begin_at(place)
        }
    }

    /// The value to store.
    pub fn end(&self, result: T) -> T {
        if let Some(place) = self.indexed.take() {
            Recorder::with(|recorder| recorder.unstored = Some((place, self.operation)));
        }
        let Some((part, current)) = self.diverted.take() else { return result };
        // SAFETY: the overlay lasts as long as the iteration.
        unsafe { part.write_unaligned(result) };
        current
    }
}
