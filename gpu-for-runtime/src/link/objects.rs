//! What lets a marked trait be both used as `dyn` and implemented for slices.

use super::Linker;

impl Linker {
    /// Stands for the device code of an impl whose tokens did not show that it is for a slice.
    pub fn hidden_slice<S: ?Sized>(&mut self) {
        let name = std::any::type_name::<S>();
        self.refuse(format!("a `#[gpu_fn]` impl for a slice must spell its type as `{name}`, with no alias"));
    }
}

/// Names `T` through a projection that exists only if `T` is `Sized`.
pub trait IfSized<T: ?Sized> {
    /// `T`
    type Same;
}

impl<T> IfSized<T> for () {
    type Same = T;
}

/// A slice type.
pub trait Empty {
    /// One with no elements.
    fn empty<'a>() -> &'a Self;
}

impl<T> Empty for [T] {
    fn empty<'a>() -> &'a Self {
        &[]
    }
}
