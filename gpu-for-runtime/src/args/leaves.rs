//! Adds the leaves of captured structs to a launch's arguments, and gives nested arrays their images.

use std::marker::PhantomData;

use super::{Arg, Args, Array, Home, Value};
use crate::memory::{HostSpan, Image, MirrorBorrow};
use crate::model::Program;
use crate::model::leaves::{Hop, Leaf, Packing, Storage};

/// A struct that a launch has borrowed, mutably if the summary shows a write to one of its leaves.
#[derive(Clone, Copy, Debug)]
pub struct Root<'a>(*mut u8, PhantomData<&'a ()>);

impl<'a> Root<'a> {
    /// # Safety
    /// The struct is borrowed for `'a`, as the capture tells the linker, and has the anatomy that it gives there.
    pub(crate) unsafe fn new<T>(place: *const T) -> Self {
        Self(place.cast_mut().cast(), PhantomData)
    }
}

/// Keeps the arrays of one capture on the device between launches.
pub(crate) trait Keeper {
    /// The mirror for an array. With none, the host's copy is current and the only one.
    fn mirror(&self, array: Guest<'_>) -> Option<MirrorBorrow<'_>>;
    /// The mirror that an array already has, only to be looked at.
    fn find(&self, span: HostSpan<'_>) -> Option<MirrorBorrow<'_>>;
    /// As [`MirrorBorrow::count_launch`], for all its arrays.
    fn count_launch(&self) -> u32;
}

/// An array in host memory that a launch is about to use.
#[derive(Clone, Copy)]
pub(crate) struct Guest<'a> {
    /// Absent if it is the capture itself.
    pub leaf: Option<&'static Leaf>,
    pub span: HostSpan<'a>,
    pub packing: Option<&'static Packing>,
    pub has_axes: bool,
    /// Whether it stays at its address when its owner is moved, and when the launch ends.
    pub is_stable: bool,
}

impl<'a> Args<'a> {
    /// Lets the arrays of the capture that was added last stay on the device.
    pub(crate) fn keep_with(&mut self, keeper: &'a dyn Keeper) {
        self.keepers.push((self.len - 1, keeper));
    }

    /// What keeps the array at this position, in a list that is complete.
    pub(crate) fn keeper(&self, program: &Program, position: usize) -> Option<&'a dyn Keeper> {
        let captures = self.len - self.shapes.len() - program.leaves.len();
        let root = position.checked_sub(captures).map_or(position, |k| program.leaves[k].root);
        self.keepers.iter().find(|(owner, _)| *owner == root).map(|&(_, keeper)| keeper)
    }

    /// Completes the list, which has the captures that `program` was linked with.
    #[inline]
    pub(crate) fn push_leaves(&mut self, program: &'static Program) {
        if !(program.leaves.is_empty() && program.packings.is_empty() && self.keepers.is_empty()) {
            self.complete(program);
        }
    }

    fn complete(&mut self, program: &'static Program) {
        let captures = self.len;
        program.leaves.iter().for_each(|leaf| self.push_leaf(leaf));
        for position in 0..self.len {
            let Arg::Array(array) = self.list()[position] else { continue };
            let leaf = position.checked_sub(captures).map(|k| &program.leaves[k]);
            let packing =
                program.packings.iter().find(|(arg, _)| *arg == position).map(|(_, packing)| packing);
            let home = match array.home {
                Home::Host(span) if self.gathered.is_some() => self.place(position, leaf, span, packing),
                // The CPU's threads may read copies of the struct, which must find nothing left to fetch.
                Home::Mirror(mirror) if self.gathered.is_none() && leaf.is_some() && !self.moves_nothing => {
                    mirror.sync_host();
                    array.home
                }
                home => home,
            };
            let element = packing.map_or(array.element, |packing| &packing.element);
            self.list_mut()[position] =
                Arg::Array(Array { element, home, is_nested: packing.is_some(), ..array });
        }
    }

    fn push_leaf(&mut self, leaf: &Leaf) {
        let Arg::Struct(Root(root, _)) = self.list()[leaf.root] else {
            unreachable!("a leaf lies in a struct")
        };
        // SAFETY: the linker made the leaf from the anatomy of this struct, which is borrowed as `Root::new` says.
        unsafe {
            let place = leaf.route.iter().fold(root, |place, hop| match *hop {
                Hop::Field { offset } => place.add(offset),
                Hop::Pointer(follow) => follow(place),
            });
            let on_host =
                |element, (first, len)| Arg::on_host(HostSpan::from_raw(element, first, len, leaf.written));
            match leaf.storage {
                Storage::Value(element, len) => {
                    let offset = self.values.len();
                    self.values.resize(offset + element.layout.size, 0);
                    (element.encode)(place, self.values[offset..].as_mut_ptr(), 1);
                    self.push(Arg::Value(Value { element, len, offset }));
                }
                Storage::Inline(element, len) => self.push(on_host(element, (place, len))),
                Storage::Elements(element, locate) => self.push(on_host(element, locate(place))),
                Storage::Own(push) => push(place, leaf.written, std::ptr::from_mut(self).cast()),
            }
        }
    }

    /// Where a GPU gets an array of the host's from.
    fn place(
        &mut self,
        position: usize,
        leaf: Option<&'static Leaf>,
        span: HostSpan<'a>,
        packing: Option<&'static Packing>,
    ) -> Home<'a> {
        let is_stable = !self.copies.contains(&position)
            && !leaf.is_some_and(|it| matches!(it.storage, Storage::Inline(..)));
        let guest = Guest { leaf, span, packing, has_axes: self.shape(position).is_some(), is_stable };
        let keeper = self.keepers.iter().find(|(owner, _)| *owner == leaf.map_or(position, |leaf| leaf.root));
        let has_atomics = packing.map_or(span.element(), |it| &it.element).has_atomics;
        let keeper = keeper.filter(|_| !(has_atomics && packing.is_some()));
        if let Some(mirror) = keeper.and_then(|&(_, keeper)| keeper.mirror(guest)) {
            return Home::Mirror(mirror);
        }
        let Some(packing) = packing else { return Home::Host(span) };
        // SAFETY: the span borrows the items for `'a`, and the arguments keep the image for as long as they list it.
        unsafe {
            let image = Box::new(Image::new(packing, span.start(), span.len(), false));
            let gathered = self.gathered.get_or_insert_default();
            gathered.push(image);
            let image: *const Image = gathered[gathered.len() - 1].downcast_ref().expect("it was just added");
            Home::Host(HostSpan::of_image(&*image, span.is_writable()))
        }
    }
}
