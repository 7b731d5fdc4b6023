//! The methods of vectors of `bool`s.

use glam::*;

use crate::ecosystem::binding::*;

#[binding("Masks", impl Masks for BVec2, BVec3, BVec3A, BVec4, BVec4A;)]
pub trait Masks: GpuType + Parts<bool> {
    fn splat(value: bool) -> Self {
        Self::from_parts(|_| value)
    }

    fn all(self) -> bool {
        self.reduce_parts(|a, b| a & b)
    }

    fn any(self) -> bool {
        self.reduce_parts(|a, b| a | b)
    }

    fn bitmask(self) -> u32 {
        (0..Self::PARTS).fold(0, |bits, k| bits | u32::from(self.part(k)) << k)
    }

    fn test(self, position: usize) -> bool {
        assert!(position < Self::PARTS, "index out of bounds");
        self.bitmask() >> position & 1 == 1
    }
}

macro_rules! constructors {
    ($($name:ident($($lane:ident)*) for $($mask:ty),*;)*) => {$(
        #[binding("Masks", impl $name for $($mask),*;)]
        pub trait $name: GpuType + Parts<bool> {
            fn new($($lane: bool),*) -> Self {
                let lanes = [$($lane),*];
                Self::from_parts(|k| lanes[k])
            }
        }
    )*};
}

constructors! {
    Masks2(x y) for BVec2;
    Masks3(x y z) for BVec3, BVec3A;
    Masks4(x y z w) for BVec4, BVec4A;
}
