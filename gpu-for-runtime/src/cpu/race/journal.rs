//! Records the effects of one run of one iteration.
//!
//! Values are kept in the device's form, which has no uninitialised padding, and in which any bytes
//! make a value. So they can be compared and mixed byte by byte.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::panic;
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::hooks::Operation;
use super::uses::{Record, Uses};
use super::{Conflict, Kind, Subject};
use crate::model::Element;

/// An element in the device's form.
pub(super) type Value = SmallVec<[u8; 16]>;

/// An element that an iteration has reached: the number of a written capture, and an index into it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(usize, usize);

impl Key {
    pub fn array(self) -> usize {
        self.0
    }

    pub fn index(self) -> usize {
        self.1
    }
}

/// Elements are first compared this many at a time, because most of a borrowed range stays as it was.
const BLOCK: usize = 64;

thread_local! {
    /// It is empty between iterations. With no destructor, it also serves code that runs while its thread ends.
    static RECORDER: ManuallyDrop<RefCell<Option<Recorder>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// What the checker keeps beside one written capture.
pub(in crate::cpu) struct Shadow {
    number: usize,
    pub(super) subject: Subject,
    base: *mut u8,
    uses: RefCell<Uses>,
    /// Whether an iteration is running, and so may have references to the elements.
    in_use: Cell<bool>,
}

impl Shadow {
    pub(super) fn new(number: usize, subject: Subject, base: *mut u8) -> Self {
        Self { number, subject, base, uses: RefCell::default(), in_use: false.into() }
    }

    /// The same capture, for the trial of an inner loop. Only what that reaches is watched.
    pub(super) fn for_trial(&self) -> Self {
        Self::new(self.number, Subject { kind: Kind::Borrowed, ..self.subject }, self.base)
    }

    /// The index of the element that would hold an address.
    fn index_of(&self, address: usize) -> Option<usize> {
        address.checked_sub(self.base.addr())?.checked_div(self.subject.element.host_size)
    }

    /// # Safety
    /// The loop touches these elements, and no reference to them is live.
    unsafe fn read_range(&self, indices: Range<usize>) -> Value {
        let element = self.subject.element;
        let mut bytes: Value = smallvec![0; indices.len() * element.layout.size];
        // SAFETY: the caller's promise.
        unsafe {
            (element.encode)(
                self.base.add(indices.start * element.host_size),
                bytes.as_mut_ptr(),
                indices.len(),
            );
        }
        bytes
    }

    /// The key of an accumulator, which every iteration reaches.
    pub(super) fn accumulator(&self) -> Option<Key> {
        (self.subject.kind == Kind::Accumulator).then_some(Key(self.number, 0))
    }

    /// Reads an element between iterations.
    pub(super) fn read(&self, Key(array, index): Key) -> Value {
        assert!(array == self.number && !self.in_use.get());
        // SAFETY: an iteration has reached the element, and none is running.
        unsafe { self.read_range(index..index + 1) }
    }

    /// Sets an element between iterations.
    pub(super) fn write(&self, Key(array, index): Key, value: &[u8]) {
        let element = self.subject.element;
        assert!(array == self.number && !self.in_use.get() && value.len() == element.layout.size);
        // SAFETY: as in `read`.
        unsafe { (element.decode)(value.as_ptr(), self.base.add(index * element.host_size), 1) }
    }
}

/// All that one run of an iteration did.
#[derive(Default)]
pub(super) struct Effects {
    /// In the order of their keys.
    pub changes: Vec<Change>,
    /// One of each kind, and the number of them all.
    pub updates: Vec<Update>,
    pub update_count: usize,
    /// What it printed, and its value in a reduction or scan.
    pub output: Vec<u8>,
}

pub(super) struct Change {
    pub key: Key,
    pub before: Value,
    pub after: Value,
}

/// A compound assignment, or a spelling of one such as `x = x.min(e)`.
#[derive(PartialEq)]
pub(super) struct Update {
    pub key: Key,
    pub addresses: Range<usize>,
    pub operation: Operation,
}

impl Effects {
    pub fn change(&self, key: Key) -> Option<&Change> {
        self.changes.binary_search_by_key(&key, |change| change.key).ok().map(|at| &self.changes[at])
    }
}

/// A private copy of an element, in the host's form. In a replay it takes the updates that are shared
/// with other iterations, so that they can be told from plain reads and writes of the element.
pub(super) struct Overlay {
    element: &'static Element,
    bytes: *mut u8,
    /// The places whose updates it takes.
    pub places: Vec<Range<usize>>,
}

impl Overlay {
    /// The element must be tearable, so that each of its parts is there whatever its value.
    pub fn new(element: &'static Element, value: &[u8], places: Vec<Range<usize>>) -> Self {
        assert!(element.layout.tearable && element.host_size > 0 && value.len() == element.layout.size);
        // SAFETY: the size is not zero, and `decode` fills memory that suits the element.
        unsafe {
            let bytes = alloc::alloc(Self::layout(element));
            if bytes.is_null() {
                alloc::handle_alloc_error(Self::layout(element));
            }
            (element.decode)(value.as_ptr(), bytes, 1);
            Self { element, bytes, places }
        }
    }

    /// A size is a multiple of its type's alignment.
    fn layout(element: &Element) -> Layout {
        Layout::from_size_align(element.host_size, 1 << element.host_size.trailing_zeros())
            .expect("a type has this size")
    }

    pub fn value(&self) -> Value {
        let mut value: Value = smallvec![0; self.element.layout.size];
        // SAFETY: the bytes hold one element.
        unsafe { (self.element.encode)(self.bytes, value.as_mut_ptr(), 1) };
        value
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it so.
        unsafe { alloc::dealloc(self.bytes, Self::layout(self.element)) }
    }
}

/// What sets a second run of an iteration apart from its first.
pub(super) struct Replay {
    pub overlays: BTreeMap<Key, Overlay>,
    /// How many more updates the first run made.
    pub updates_left: usize,
}

/// An indexed update under way. The user's operation works on a copy of the place.
pub(super) struct IndexedUpdate {
    pub copy: usize,
    pub place: usize,
    pub array: usize,
    /// Set once the operation has named itself.
    pub operation: Option<Operation>,
}

/// Where an update is to be made.
pub(super) enum Destination {
    /// Its place is no part of an array that is watched.
    Unwatched,
    InPlace,
    /// At this part of an overlay.
    Overlay(*mut u8),
}

/// One run of one iteration, which the hooks reach through a thread-local.
pub(super) struct Recorder {
    pub shadows: Rc<[Shadow]>,
    position: u64,
    keeps_effects: bool,
    /// Disjoint runs of the elements that the iteration may have changed, as they were before.
    saved: BTreeMap<(usize, usize), Value>,
    updates: Vec<Update>,
    pub output: Vec<u8>,
    pub replay: Option<Replay>,
    pub indexed_update: Option<IndexedUpdate>,
    /// An update whose result is yet to be stored at this address, by an indexed store.
    pub unstored: Option<(usize, Operation)>,
    /// The first conflict between indexed accesses.
    pub conflict: Option<Conflict>,
    pub panicked: bool,
    /// Whether an inner loop is to have a trial before it runs.
    pub checks_inner_loops: bool,
    /// Whether this is an iteration of such a trial, which is undone.
    pub is_trial: bool,
}

impl Recorder {
    pub fn new(shadows: &Rc<[Shadow]>, position: u64, keeps_effects: bool) -> Self {
        Self {
            shadows: shadows.clone(),
            position,
            keeps_effects,
            saved: BTreeMap::new(),
            updates: Vec::new(),
            output: Vec::new(),
            replay: None,
            indexed_update: None,
            unstored: None,
            conflict: None,
            panicked: false,
            checks_inner_loops: false,
            is_trial: false,
        }
    }

    /// Runs the iteration. A panic in a replay is one of its effects, and any other goes on to the caller.
    pub fn record(mut self, iteration: impl FnOnce()) -> Self {
        for shadow in self.shadows.clone().iter() {
            let len = match shadow.subject.kind {
                Kind::Accumulator => 1,
                Kind::Local(len) => len,
                _ => continue,
            };
            // SAFETY: it has so many elements, and no iteration is running.
            unsafe {
                self.save(
                    shadow,
                    shadow.base.addr()..shadow.base.addr() + len * shadow.subject.element.host_size,
                )
            };
        }
        self.shadows.iter().for_each(|shadow| shadow.in_use.set(true));
        let outer = RECORDER.with(|current| current.replace(Some(self)));
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(iteration));
        let recorder = RECORDER.with(|current| current.replace(outer)).expect("it was set above");
        recorder.shadows.iter().for_each(|shadow| shadow.in_use.set(false));
        match outcome {
            Err(payload) if recorder.replay.is_none() => panic::resume_unwind(payload),
            _ => Self { panicked: outcome.is_err(), ..recorder },
        }
    }

    /// Calls `hook` if an iteration is running on this thread.
    pub fn with<R>(hook: impl FnOnce(&mut Self) -> R) -> Option<R> {
        RECORDER.with(|recorder| recorder.borrow_mut().as_mut().map(hook))
    }

    /// Keeps the elements at these addresses as they are, unless the iteration has reached them before.
    ///
    /// # Safety
    /// As for [`Shadow::read_range`].
    pub unsafe fn save(&mut self, shadow: &Shadow, addresses: Range<usize>) {
        let last = addresses.clone().next_back().and_then(|last| shadow.index_of(last));
        let (true, Some(mut next), Some(last)) = (self.keeps_effects, shadow.index_of(addresses.start), last)
        else {
            return;
        };
        while next <= last {
            next = self.end_of_saved(shadow, next).unwrap_or_else(|| {
                let following = self.saved.range((shadow.number, next)..=(shadow.number, last)).next();
                let end = following.map_or(last + 1, |(&(_, start), _)| start);
                // SAFETY: the caller's promise.
                self.saved.insert((shadow.number, next), unsafe { shadow.read_range(next..end) });
                end
            });
        }
    }

    /// The end of the saved run that holds an element.
    fn end_of_saved(&self, shadow: &Shadow, index: usize) -> Option<usize> {
        let (&(_, start), run) = self.saved.range((shadow.number, 0)..=(shadow.number, index)).next_back()?;
        Some(start + run.len() / shadow.subject.element.layout.size).filter(|&end| index < end)
    }

    /// Judges an indexed access.
    pub fn add_use(&mut self, shadow: &Shadow, record: impl FnOnce(u64) -> Record) {
        if self.replay.is_some() || self.is_trial || shadow.subject.kind == Kind::Exclusive {
            return;
        }
        let record = record(self.position);
        if let Some(element) = shadow.index_of(record.place.addresses().start)
            && let Some(actions) = shadow.uses.borrow_mut().add(element, record)
        {
            self.conflict.get_or_insert(Conflict { array: shadow.number, element, actions });
        }
    }

    /// Notes that the copy at `copy` stands for a place, until `indexed_update` is taken.
    pub fn begin_indexed_update(&mut self, shadow: &Shadow, place: usize, copy: usize) {
        self.indexed_update = Some(IndexedUpdate { copy, place, array: shadow.number, operation: None });
    }

    /// Notes an update of the `size` bytes at `address`, which can be anywhere.
    pub fn update(&mut self, mut address: usize, size: usize, operation: Operation) -> Destination {
        let mut array = None;
        if let Some(indexed) = self.indexed_update.as_mut().filter(|indexed| indexed.copy == address) {
            (address, array, indexed.operation) = (indexed.place, Some(indexed.array), Some(operation));
        }
        // The addresses of two ndarray views may interleave, but only one of them has saved the element.
        let key =
            self.shadows.iter().filter(|it| array.is_none_or(|array| array == it.number)).find_map(|it| {
                let index = it.index_of(address)?;
                self.end_of_saved(it, index).map(|_| Key(it.number, index))
            });
        let Some(key) = key.filter(|_| size > 0) else {
            return if array.is_some() { Destination::InPlace } else { Destination::Unwatched };
        };
        let (shadow, addresses) = (&self.shadows[key.0], address..address + size);
        let Some(replay) = &mut self.replay else {
            self.updates.push(Update { key, addresses, operation });
            return Destination::InPlace;
        };
        let Some(overlay) = replay.overlays.get(&key).filter(|it| it.places.contains(&addresses)) else {
            return Destination::InPlace;
        };
        // A loop that waits to see its own updates would otherwise never end.
        replay.updates_left =
            replay.updates_left.checked_sub(1).unwrap_or_else(|| panic::resume_unwind(Box::new(())));
        let offset = (address - shadow.base.addr()) % shadow.subject.element.host_size;
        Destination::Overlay(overlay.bytes.wrapping_add(offset))
    }

    /// Compares what was saved with what is there, once the iteration has ended.
    pub fn effects(mut self) -> Effects {
        let mut changes = Vec::new();
        for (&(array, start), before) in &self.saved {
            let shadow = &self.shadows[array];
            let size = shadow.subject.element.layout.size;
            // SAFETY: these elements were saved, and the iteration's references have ended.
            let after = unsafe { shadow.read_range(start..start + before.len() / size) };
            for (block, before, after) in differing(before, &after, BLOCK * size) {
                changes.extend(differing(before, after, size).map(|(k, before, after)| Change {
                    key: Key(array, start + block * BLOCK + k),
                    before: before.into(),
                    after: after.into(),
                }));
            }
        }
        let update_count = self.updates.len();
        self.updates.sort_unstable_by_key(|it| (it.key, it.addresses.start, it.addresses.end, it.operation));
        self.updates.dedup();
        self.updates.shrink_to_fit();
        Effects { changes, updates: self.updates, update_count, output: self.output }
    }
}

/// The pieces of `size` bytes in which `a` and `b` differ, with their numbers.
fn differing<'a>(a: &'a [u8], b: &'a [u8], size: usize) -> impl Iterator<Item = (usize, &'a [u8], &'a [u8])> {
    a.chunks(size).zip(b.chunks(size)).enumerate().filter(|(_, (a, b))| a != b).map(|(k, (a, b))| (k, a, b))
}
