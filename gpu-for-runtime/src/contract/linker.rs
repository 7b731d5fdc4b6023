//! The handle that every description is given.

use std::any::Any;

/// What a type or a function describes its device code to. This layer only passes it on, so its state is
/// type-erased here, and `link` gives it its methods.
pub struct Linker(pub(crate) Box<dyn Any>);
