//! The device copies of the arrays inside one struct, or of one nested array.
//!
//! The macro cannot see which fields a method reaches, so it cannot give each a lease. The copies are kept here by
//! their paths instead, and each statement of the host's says which path it is about to use.

use std::cell::{Cell, RefCell};

use super::element::point_of;
use crate::args::{Args, Guest, Keeper, Specialisation};
use crate::capture::{Arguments, Captures, Nesting};
use crate::cpu::Generated;
use crate::link::types::{Anatomy, Kind};
use crate::link::{Linker, Slot};
use crate::memory::subscript::part_of;
use crate::memory::{HostSpan, Image, Mirror, MirrorBorrow};

/// Fields, from the place that has the [`Residents`].
pub type Path = &'static [&'static str];

/// What the host does with a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    /// It calls a method such as `len`, which needs no elements if the place is an array.
    Measures,
    /// The same, on one of the place's fields.
    MeasuresFields,
    /// The same, on one of the place's items.
    MeasuresItem,
    /// It takes a shared borrow.
    Reads,
    /// Anything else.
    Changes,
}

impl Touch {
    /// The touch of a method's call, given what its twin for the host returns.
    #[inline(always)]
    pub fn for_call<C: HostCall>(self, _: Slot<C>) -> Self {
        C::TOUCH.unwrap_or(self)
    }
}

/// Says that a marked method takes `&self`, and whether it is a getter: arithmetic on fields and their sizes.
#[derive(Debug)]
pub struct Shared<const IS_GETTER: bool>;

/// [`Shared`], or `()` for a method of which nothing is known.
pub trait HostCall {
    /// What the call does with its receiver.
    const TOUCH: Option<Touch>;
}

impl HostCall for () {
    const TOUCH: Option<Touch> = None;
}

impl<const IS_GETTER: bool> HostCall for Shared<IS_GETTER> {
    const TOUCH: Option<Touch> = Some(if IS_GETTER { Touch::MeasuresFields } else { Touch::Reads });
}

/// See the module. It stays empty on rayon, and dropping it brings the arrays home. It counts their launches too.
#[derive(Debug)]
pub struct Residents(RefCell<Vec<Resident>>, Cell<u32>);

#[derive(Debug)]
struct Resident {
    /// As much of the array's path as every spelling of it shares.
    path: Vec<&'static str>,
    /// Whether that is all of it.
    is_exact: bool,
    has_axes: bool,
    /// Boxed, since a launch borrows it while others are added.
    mirror: Box<Mirror>,
}

impl Drop for Resident {
    fn drop(&mut self) {
        if self.has_atomics() {
            self.mirror.forget_atomics();
        }
    }
}

impl Resident {
    /// The host can change those through any borrow.
    fn has_atomics(&self) -> bool {
        self.mirror.element().has_atomics
    }

    fn overlaps(&self, path: &[&str]) -> bool {
        self.path.iter().zip(path).all(|(a, b)| a == b)
    }

    fn is(&self, path: &[&str]) -> bool {
        self.is_exact && self.path == path
    }

    /// Whether the host needs its elements for a touch.
    fn is_needed(&self, path: &[&str], touch: Touch) -> bool {
        self.overlaps(path)
            && match touch {
                Touch::Measures => !self.is(path),
                Touch::MeasuresFields => !(self.is_exact && self.path.len() == path.len() + 1),
                Touch::MeasuresItem => !(self.is(path) && self.mirror.image().is_some_and(Image::has_rows)),
                Touch::Reads | Touch::Changes => true,
            }
    }

    /// The address and the number of its elements or items.
    fn items(&self) -> (*mut u8, usize) {
        self.mirror.image().map_or((self.mirror.host(), self.mirror.len()), Image::items)
    }
}

impl Residents {
    /// None yet.
    ///
    /// # Safety
    /// They must all lie in one place, whose every use by the host is announced first. They must be dropped or
    /// released before it is, and before any other name for it is used.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Self(RefCell::default(), Cell::new(0))
    }

    /// Whether there is no device copy.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Brings all arrays home, and gives up their copies.
    #[inline(always)]
    #[track_caller]
    pub fn release(&self) {
        self.touch(&[], Touch::Changes);
    }

    /// Readies the arrays at a path for the host.
    #[inline(always)]
    #[track_caller]
    pub fn touch(&self, path: Path, touch: Touch) {
        if !self.is_empty() {
            self.settle(touch == Touch::Changes, &|it| it.is_needed(path, touch));
        }
    }

    /// The same, where the host is about to index the place and pass the element to [`Self::element`]. `only_locates`
    /// says that the place is a struct whose `Index` reads no element.
    #[inline(always)]
    #[track_caller]
    pub fn before_index<I>(&self, path: Path, touch: Touch, index: &I, only_locates: bool) {
        if !self.is_empty() {
            let is_plain = |it: &Resident| match it.is(path) {
                true => point_of(index).is_some(),
                false => only_locates && it.is_exact && it.path.starts_with(path),
            };
            self.settle(touch == Touch::Changes, &|it| {
                it.overlaps(path) && !(is_plain(it) && it.mirror.image().is_none())
            });
        }
    }

    /// Readies `place[first][second]` for the host, and no more if the place is a flat array.
    #[inline(always)]
    #[track_caller]
    pub fn lend<I, J>(&self, path: Path, first: &I, second: &J, changes: bool) {
        if !self.is_empty() {
            let is_flat = |it: &Resident| it.is(path) && !it.has_axes && it.mirror.image().is_none();
            self.settle(changes, &|it| it.overlaps(path) && !is_flat(it));
            for Resident { mirror, .. } in self.0.borrow_mut().iter_mut().filter(|it| is_flat(it)) {
                mirror.lend(part_of(first, second, mirror.len()), changes || mirror.element().has_atomics);
            }
        }
    }

    /// Brings one element home.
    ///
    /// # Safety
    /// The element stays valid for `'a`, and nothing writes it but through the result.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn element<'a, T: ?Sized>(&self, element: *const T) -> &'a T {
        if !self.is_empty() {
            self.fetch(element.addr(), false);
        }
        // SAFETY: the caller's promise.
        unsafe { &*element }
    }

    /// The same for an element that the host changes, whose copy on the device is then stale.
    ///
    /// # Safety
    /// As for [`Self::element`].
    #[inline(always)]
    #[track_caller]
    pub unsafe fn element_mut<'a, T: ?Sized>(&self, element: *mut T) -> &'a mut T {
        if !self.is_empty() {
            self.fetch(element.addr(), true);
        }
        // SAFETY: the caller's promise.
        unsafe { &mut *element }
    }

    /// Readies places for a statement that permutes their values. Each has the position of the side whose value it
    /// gets. If the statement `only_moves` them, their copies follow.
    #[inline(always)]
    #[track_caller]
    pub fn exchange(sides: &[(&Self, Path, usize)], only_moves: bool) {
        if !sides.iter().all(|(residents, ..)| residents.is_empty()) {
            Self::permute(sides, only_moves);
        }
    }

    #[inline(never)]
    #[track_caller]
    fn permute(sides: &[(&Self, Path, usize)], only_moves: bool) {
        let take = |&(residents, path, _): &(&Self, Path, usize)| {
            residents.settle(true, &|it| it.overlaps(path) && !(only_moves && it.path.starts_with(path)));
            Vec::from_iter(residents.0.borrow_mut().extract_if(.., |it| it.overlaps(path)))
        };
        let mut taken = Vec::from_iter(sides.iter().map(take));
        for &(residents, path, source) in sides {
            for mut resident in std::mem::take(&mut taken[source]) {
                resident.path.splice(..sides[source].1.len(), path.iter().copied());
                residents.0.borrow_mut().push(resident);
            }
        }
    }

    /// Brings some arrays home, and may give up their copies.
    #[inline(never)]
    #[track_caller]
    fn settle(&self, gives_up: bool, chosen: &dyn Fn(&Resident) -> bool) {
        let mut all = self.0.borrow_mut();
        for resident in all.iter().filter(|it| chosen(it)) {
            resident.mirror.sync_host();
        }
        all.retain(|it| !((gives_up || it.has_atomics()) && chosen(it)));
    }

    #[inline(never)]
    #[track_caller]
    fn fetch(&self, address: usize, changes: bool) {
        for Resident { mirror, .. } in &mut *self.0.borrow_mut() {
            let Some(index) = mirror.position_of(address) else { continue };
            mirror.lend(index..index + 1, changes || mirror.element().has_atomics);
        }
    }

    /// What keeps the arrays of a capture at `path`. The host may use each of `pinned` at any time.
    #[inline(always)]
    #[track_caller]
    pub fn at<'a>(&'a self, path: Path, role: Role, pinned: &'a [(Path, Touch)], root: Root) -> Keep<'a> {
        // A chain reads an array with axes as soon as it is captured, to put it in order.
        if role == Role::Items && !self.is_empty() {
            self.settle(true, &|it| it.overlaps(path) && it.has_axes);
        }
        Keep { residents: self, path, role, pinned, root, keeps_atomics: false }
    }
}

impl Drop for Residents {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.get_mut().iter().for_each(|resident| resident.mirror.leave());
    }
}

/// Gives the anatomy of the place that has the [`Residents`].
pub type Root = fn() -> Option<Anatomy>;

/// What a capture is, if it is a flat array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has a lease.
    Leased,
    /// It has none.
    Array,
    /// It has none, and a chain takes its items from it.
    Items,
}

/// See [`Residents::at`].
#[derive(Debug)]
pub struct Keep<'a> {
    residents: &'a Residents,
    path: Path,
    role: Role,
    pinned: &'a [(Path, Touch)],
    root: Root,
    keeps_atomics: bool,
}

impl<'a> Keep<'a> {
    /// Keeps arrays of atomics too.
    ///
    /// # Safety
    /// [`show_atomics`](crate::memory::show_atomics) is called before this thread next suspends a future.
    #[inline(always)]
    pub unsafe fn with_atomics(self) -> Self {
        Self { keeps_atomics: true, ..self }
    }

    /// The capture, with its arrays kept.
    #[inline(always)]
    pub fn capture<C>(self, capture: C) -> Kept<'a, C> {
        Kept(self, capture)
    }

    /// The path under which an array can stay, and whether it is exact.
    fn path_for(&self, guest: &Guest<'_>) -> Option<(Vec<&'static str>, bool)> {
        let (mut anatomy, mut certain) = ((self.root)()?.referent(), None);
        for (depth, name) in self.path.iter().enumerate() {
            let Kind::Struct(structure) = anatomy.kind else { return None };
            let structure = structure();
            let position = structure.shape.fields.iter().position(|field| field.name == *name)?;
            certain = certain.or(structure.has_deref.then_some(depth));
            anatomy = structure.fields[position].1.referent();
        }
        let is_array = match anatomy.kind {
            Kind::Elements { .. } => {
                self.role != Role::Leased || guest.packing.is_some() || guest.span.element().has_atomics
            }
            Kind::Own { .. } => self.role == Role::Array,
            _ => false,
        };
        let (inside, known) = guest.leaf.map_or((&[][..], 0), |leaf| (&leaf.path, leaf.certain));
        let mut path = [self.path, inside].concat();
        let (depth, certain) = (path.len(), certain.unwrap_or(self.path.len() + known));
        path.truncate(certain);
        (is_array || guest.leaf.is_some()).then_some((path, certain == depth))
    }

    fn is_pinned(&self, resident: &Resident, is_written: bool) -> bool {
        let is_in_the_way = |touch| is_written || touch == Touch::Changes;
        self.pinned.iter().any(|&(path, touch)| is_in_the_way(touch) && resident.is_needed(path, touch))
    }

    fn admit(&self, guest: &Guest<'_>, is_complete: bool) -> Option<Resident> {
        let (path, is_exact) = self.path_for(guest).filter(|_| guest.is_stable)?;
        let (first, len) = (guest.span.start(), guest.span.len());
        // SAFETY: the promise of `Residents::new` keeps the array as it is, and the host away from it while it is stale.
        let mirror = unsafe {
            match guest.packing {
                Some(packing) => Mirror::of_image(Image::new(packing, first, len, is_complete)),
                None => Mirror::erased(guest.span.element(), first, len),
            }
        };
        Some(Resident { path, is_exact, has_axes: guest.has_axes, mirror: Box::new(mirror) })
    }
}

impl Keeper for Keep<'_> {
    fn mirror(&self, guest: Guest<'_>) -> Option<MirrorBorrow<'_>> {
        let (all, is_written) = (&self.residents.0, guest.span.is_writable());
        let has_atomics = guest.span.element().has_atomics;
        if has_atomics && !self.keeps_atomics {
            return None;
        }
        let items = Some((guest.span.start(), guest.span.len())).filter(|&(_, len)| len > 0)?;
        let is_same = |it: &Resident| match guest.packing {
            Some(_) => it.items() == items && it.mirror.image().is_some(),
            None => it.items() == items && it.mirror.element().host_size == guest.span.element().host_size,
        };
        // A second loop that reaches other fields of the items gets all of them, which serves any loop.
        let lacks = |it: &Resident| {
            is_same(it) && it.mirror.image().zip(guest.packing).is_some_and(|(a, b)| !a.serves(b))
        };
        let is_complete = all.borrow().iter().any(lacks);
        self.residents.settle(true, &lacks);
        if !all.borrow().iter().any(is_same) {
            let resident = self.admit(&guest, is_complete)?;
            all.borrow_mut().push(resident);
        }
        let mut all = all.borrow_mut();
        let position = all.iter().position(is_same)?;
        if self.is_pinned(&all[position], is_written) {
            all.remove(position).mirror.sync_host();
            return None;
        }
        let mirror = &raw mut *all[position].mirror;
        if has_atomics {
            // SAFETY: the box stays until its resident is dropped, which is on this thread, as `with_atomics` requires.
            unsafe { (*mirror).hide_atomics() };
        }
        // SAFETY: the box stays until the host next uses the place. A launch that writes has the only way to the array.
        Some(unsafe { if is_written { (*mirror).for_writing() } else { (*mirror).for_reading() } })
    }

    fn find(&self, span: HostSpan<'_>) -> Option<MirrorBorrow<'_>> {
        let all = self.residents.0.borrow();
        let mirror = &raw const *all.iter().find(|it| it.items() == (span.start(), span.len()))?.mirror;
        // SAFETY: the box stays until the host next uses the place, or a launch asks for a mirror.
        Some(unsafe { (*mirror).for_reading() })
    }

    fn count_launch(&self) -> u32 {
        self.residents.1.update(|count| count.saturating_add(1));
        self.residents.1.get()
    }
}

/// See [`Keep::capture`].
pub struct Kept<'a, C>(Keep<'a>, C);

impl<C: Captures> Captures for Kept<'_, C> {
    type Views = C::Views;

    #[inline(always)]
    fn into_views(self, body: Generated) -> C::Views {
        self.0.residents.touch(self.0.path, Touch::Changes);
        self.1.into_views(body)
    }

    #[inline(always)]
    fn specialise(&self, functions: &mut Specialisation) {
        self.1.specialise(functions);
    }

    fn link(&self, linker: &mut Linker) {
        self.1.link(linker);
    }
}

impl<C: Arguments> Arguments for Kept<'_, C> {
    #[inline]
    fn push<'s>(&'s mut self, args: &mut Args<'s>, nesting: &mut Nesting<'s>) {
        self.1.push(args, nesting);
        args.keep_with(&self.0);
    }
}
