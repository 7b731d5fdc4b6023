//! How large the values of a loop are, which decides how each back end lays out its stack.

use super::{Linker, Linking};
use crate::link::types::DeviceType;
use crate::model::{TemplateArgument, Ty};

/// A function with a larger value is not inlined on the device, where each copy of it would add to the kernel's frame.
pub(super) const INLINED_VALUE_BYTES: usize = 2 << 10;

impl Linker {
    /// The form of a type of which the code has values.
    pub(crate) fn held_type<T: DeviceType + ?Sized>(&mut self) -> Ty {
        let ty = T::cuda_type(self);
        let bytes = self.hold(&ty);
        self.frame().largest_value = self.frame().largest_value.max(bytes);
        ty
    }
}

impl Linking {
    /// Notes that the loop has values of this type, and gives their size.
    pub(super) fn hold(&mut self, ty: &Ty) -> usize {
        let bytes = self.bytes(ty);
        self.largest_value = self.largest_value.max(bytes);
        bytes
    }

    /// Roughly.
    fn bytes(&self, ty: &Ty) -> usize {
        let of_argument = |argument: &TemplateArgument| match argument {
            TemplateArgument::Type(ty) => self.bytes(ty),
            _ => 0,
        };
        match ty {
            Ty::Primitive(primitive) => primitive.size(),
            Ty::Array(item, len) => self.bytes(item).saturating_mul(*len),
            Ty::Tuple(parts) => parts.iter().map(|part| self.bytes(part)).sum(),
            Ty::Option(value) | Ty::Wrapper(_, value) => self.bytes(value),
            Ty::Prelude(_, arguments) => arguments.iter().map(of_argument).sum(),
            _ => self.sizes.get(ty).copied().unwrap_or(size_of::<usize>()),
        }
    }
}

/// The size on the device of a local of any type. rustc takes the first of these whose bounds it can prove.
#[allow(missing_docs)]
pub mod size_levels {
    use crate::link::Slot;
    use crate::link::types::GpuType;

    pub trait OfValue<T: GpuType> {
        fn device_bytes(&self) -> usize {
            T::LAYOUT.size
        }
    }
    impl<T: GpuType> OfValue<T> for &Slot<T> {}

    /// References, iterators and atomics have about the size that they have on the host.
    pub trait OfOther<T> {
        fn device_bytes(&self) -> usize {
            size_of::<T>()
        }
    }
    impl<T> OfOther<T> for Slot<T> {}
}
