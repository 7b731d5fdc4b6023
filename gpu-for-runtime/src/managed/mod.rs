//! The guards with which `#[gpu_managed]` keeps a plain array on the device between loops.
//!
//! A guard carries a borrow of its array: an exclusive one from a loop that writes, and otherwise a
//! shared one. Only under an exclusive borrow can the host's copy be stale, so the borrow checker
//! proves that nobody sees it so, and under either nobody can change it behind the device's back.
//!
//! An expansion ends a borrow by moving the guard and assigning a new one, as in
//! `guard = guard.release()`. The variable is dead in between, and the old borrow dies with it.

mod captures;
mod container;
mod element;
mod held;
pub mod lookup;

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr;

pub use captures::Resident;
#[cfg(feature = "ndarray")]
pub use container::WithAxes;
pub use container::{Borrowed, Ownership};
pub use element::{Length, Subscript};
use held::Held;

use crate::capture::CaptureMut;
use crate::dispatch::Device;
use crate::link::types::GpuType;
use crate::model::StrideShape;

/// Borrows one array and owns its device copy. It stays empty on rayon, and for what is no plain array.
///
/// Dropping it brings the array home, unless the array is about to be dropped too.
#[derive(Debug)]
pub struct Guard<'a> {
    held: Slot,
    borrow: PhantomData<&'a ()>,
}

/// A device copy between two borrows of its array.
#[derive(Debug)]
pub struct Detached {
    held: Slot,
    /// The array is changing places, so the next borrow may find it at another address.
    moving: bool,
}

/// One pointer, whose address no call is given, so that on rayon a guard is a null test on a register.
type Slot = ManuallyDrop<Option<Box<Held>>>;

impl Guard<'_> {
    /// An empty guard, from which every other guard and [`Detached`] descends.
    ///
    /// # Safety
    /// They must all be used with one array, and follow its moves and changes as their methods say.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self::holding(None)
    }

    /// Whether the guard has no device copy.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.held.is_none()
    }

    /// Whether the guard is the only way to the array.
    #[inline(always)]
    pub fn is_exclusive(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.exclusive.is_some())
    }

    /// Brings the array home and gives up the device's copy.
    #[inline(always)]
    pub fn release<'b>(self) -> Guard<'b> {
        self.detach();
        Guard::holding(None)
    }

    /// Gives up the device's copy of an array whose every element is about to be replaced.
    #[inline(always)]
    pub fn abandon<'b>(self) -> Guard<'b> {
        self.detach_for_move(true);
        Guard::holding(None)
    }

    /// Brings the array home and keeps holding it, since a suspended future may never be dropped.
    #[inline(always)]
    pub fn flush(&self) {
        if let Some(held) = self.held.as_ref().filter(|held| held.exclusive == Some(Ownership::Borrowed)) {
            held.mirror.sync_host();
        }
    }

    /// Brings the array home and ends the borrow. Nothing may change the array before the next one.
    #[inline(always)]
    pub fn detach(mut self) -> Detached {
        let mut copy = Detached { held: Slot::new(self.held.take()), moving: false };
        if let Some(held) = copy.held.as_mut() {
            held.end_exclusive();
        }
        copy
    }

    /// Ends the borrow for a statement that `only_moves` the array, in which case nothing comes home.
    #[inline(always)]
    pub fn detach_for_move(mut self, only_moves: bool) -> Detached {
        if !only_moves {
            self.detach();
            return Detached { held: Slot::new(None), moving: false };
        }
        Detached { held: Slot::new(self.held.take()), moving: true }
    }

    /// Notes the axes of the array, if it is held.
    #[inline(always)]
    pub(crate) fn with_grid(mut self, grid: Option<StrideShape>) -> Self {
        if let Some(held) = self.held.as_mut() {
            held.grid = grid;
        }
        self
    }

    /// The mirror, the lowest element and the axes of a held array that has axes.
    #[cfg(feature = "ndarray")]
    pub(crate) fn grid<T: GpuType>(&self) -> Option<(&crate::memory::Mirror, *mut T, StrideShape)> {
        let held = self.held.as_ref()?;
        Some((&held.mirror, held.elements::<T>().cast(), held.grid?))
    }

    #[inline(always)]
    pub(crate) fn holding(held: Option<Box<Held>>) -> Self {
        Self { held: Slot::new(held), borrow: PhantomData }
    }
}

impl Drop for Guard<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(held) = self.held.take() {
            held.leave();
        }
    }
}

impl Detached {
    /// Holds an array for writing. What is not held is handed back, to be written as usual.
    ///
    /// `ownership` is `None` for what is no [`Container`](container::Container).
    #[inline(always)]
    #[track_caller]
    pub fn hold_mut<'a, W: CaptureMut + ?Sized>(
        mut self,
        ownership: Option<Ownership>,
        array: &'a mut W,
    ) -> (Guard<'a>, Option<&'a mut W>) {
        if self.held.is_none() && (ownership.is_none() || !Device::current().is_gpu()) {
            return (Guard::holding(None), Some(array));
        }
        let elements = array.host_mut();
        // SAFETY: the guard keeps the exclusive borrow, or else the mirror ends within this call.
        let held = unsafe {
            let held = self.held.get_or_insert_with(|| Held::boxed(elements));
            held.point_at(elements, self.moving);
            held
        };
        if ownership.is_none() {
            held.end_exclusive();
            return (Guard::holding(None), Some(array));
        }
        held.exclusive = ownership;
        (Guard::holding(self.held.take()).with_grid(array.grid()), None)
    }

    /// Holds an array for reading. Only a loop, which passes `for_loop`, starts a new device copy.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn hold<T: GpuType>(mut self, elements: &[T], for_loop: bool) -> Guard<'_> {
        // SAFETY: the guard keeps the borrow. The host's copy is current, so the mirror only reads it.
        unsafe {
            match self.held.as_mut() {
                Some(held) => held.share(elements, self.moving),
                None if for_loop && Device::current().is_gpu() => {
                    *self.held = Some(Held::boxed(ptr::from_ref(elements).cast_mut()));
                }
                None => {}
            }
        }
        Guard::holding(self.held.take())
    }
}

impl Drop for Detached {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(held) = self.held.take() {
            held.discard();
        }
    }
}

/// Whether `function` is the function of `std::mem` that has this name. Tokens cannot tell.
#[inline]
pub fn is_from_mem<F>(_function: &F, name: &str) -> bool {
    let path = type_name::<F>().split('<').next();
    path.and_then(|path| path.strip_prefix("core::mem::")) == Some(name)
}
