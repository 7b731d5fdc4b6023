//! glam's vectors, matrices and quaternions.
//!
//! Where the host has SSE2, some of its types add in another order or treat zeros in another way, and so do the bodies.

mod constructors;
mod floats;
mod masks;
mod swizzles;
mod types;
mod vectors;

/// Compiles the files about matrices and quaternions for one type of float.
macro_rules! precision {
    ($name:ident: $float:ident, $is_sse2:expr, $($alias:ident = $ty:ident),*) => {
        #[path = "."]
        #[allow(clippy::duplicate_mod)]
        mod $name {
            pub mod matrices;
            pub mod quaternions;
            pub mod transforms;

            $(use glam::$ty as $alias;)*

            type Scalar = $float;
            /// Whether the host's `Mat2`, `Mat4` and `Quat` of this precision use SSE2.
            const IS_SSE2: bool = $is_sse2;
        }
    };
}

precision!(single: f32, glam::Vec4::USES_SSE2,
    Vec2 = Vec2, Vec3 = Vec3, Aligned3 = Vec3A, Vec4 = Vec4, Mat2 = Mat2, Mat3 = Mat3, Mat4 = Mat4, Quat = Quat);
precision!(double: f64, false,
    Vec2 = DVec2, Vec3 = DVec3, Aligned3 = DVec3, Vec4 = DVec4, Mat2 = DMat2, Mat3 = DMat3, Mat4 = DMat4, Quat = DQuat);

mod squares;

use single::{matrices, quaternions, transforms};

exports! {
    vectors::Vectors,
    vectors::Arrays,
    vectors::Comparisons,
    vectors::Signed,
    vectors::Integers,
    floats::Floats,
    constructors::Vectors2,
    constructors::Vectors3,
    constructors::Vectors4,
    vectors::Planar,
    floats::FloatsInPlane,
    floats::FloatsInSpace,
    masks::Masks,
    masks::Masks2,
    masks::Masks3,
    masks::Masks4,
    squares::Squares,
    matrices::Matrices2,
    matrices::Matrices3,
    matrices::Matrices4,
    transforms::Rotations,
    transforms::Transforms2,
    transforms::Transforms3,
    quaternions::Quaternions,
    constructors::Aligned,
    constructors::AlignedRotations,
    constructors::AlignedTransforms;
    listed constructors::CASTS, constructors::FUNCTIONS;
    pub use super::constructors::casts::*;
    pub use super::double::matrices::{Matrices2 as _, Matrices3 as _, Matrices4 as _};
    pub use super::double::quaternions::Quaternions as _;
    pub use super::double::transforms::{Rotations as _, Transforms2 as _, Transforms3 as _};
    pub use super::swizzles::{Swizzles2 as _, Swizzles3 as _, Swizzles4 as _};
}
