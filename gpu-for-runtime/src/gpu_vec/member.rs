//! A `GpuVec` as a field of a struct.

use super::GpuVec;
use crate::args::Args;
use crate::capture::{Capture, CaptureMut};
use crate::link::types::{Anatomy, GpuType, Holding, Kind, Member, prelude_types};
use crate::model::Ty;
use crate::model::leaves::Push;

prelude_types! {
    [T] GpuVec<T> where T => Ty::Slice(T.into());
}

#[diagnostic::do_not_recommend]
// SAFETY: its argument is that of a captured `GpuVec`.
unsafe impl<T: GpuType> Member for GpuVec<T> {
    fn anatomy() -> Anatomy {
        // SAFETY: `Push` is given a `Self`, which is borrowed as the flag says for as long as the arguments live.
        let push: Push = |place, is_written, args| unsafe {
            let (place, args) = (place.cast::<Self>(), &mut *args.cast::<Args<'_>>());
            if is_written { (*place).push_written(args) } else { (*place).push(args) }
        };
        Anatomy::of::<Self>(Kind::Own {
            item: <T as Member>::anatomy,
            axes: None,
            push,
            holding: Holding::Owns,
        })
    }
}
