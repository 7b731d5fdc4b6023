//! ndarray's arrays and views as fields of a struct.

use ndarray::{ArcArray, Array, ArrayRef, ArrayView, ArrayViewMut, CowArray};

use super::Fixed;
use super::elements::push_shared;
use crate::args::Args;
use crate::capture::CaptureMut;
use crate::link::types::{Anatomy, GpuType, Holding, Kind, Member};
use crate::model::leaves::Push;

macro_rules! members {
    ($($array:ty: $holding:ident $(, |$place:ident| $writable:expr)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: its argument is that of a captured array.
        unsafe impl<T: GpuType, D: Fixed> Member for $array {
            fn anatomy() -> Anatomy {
                // SAFETY: `Push` is given a `Self`, which is borrowed as the flag says for as long as the arguments live.
                let push: Push = |place, _is_written, args| unsafe {
                    let (place, args) = (place.cast::<Self>(), &mut *args.cast::<Args<'_>>());
                    $(if _is_written {
                        let $place = place;
                        return ArrayRef::push_written($writable, args);
                    })?
                    push_shared(args, &*place)
                };
                let (item, holding) = (<T as Member>::anatomy, Holding::$holding);
                Anatomy::of::<Self>(Kind::Own { item, axes: Some(D::RANK), push, holding })
            }
        }
    )*};
}

members! {
    Array<T, D>: Owns, |place| &mut *place;
    ArrayViewMut<'_, T, D>: BorrowsMutably, |place| &mut *place;
    ArrayView<'_, T, D>: Borrows;
    ArcArray<T, D>: Shares;
    CowArray<'_, T, D>: Shares;
}
