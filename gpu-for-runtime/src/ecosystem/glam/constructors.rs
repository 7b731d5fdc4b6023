//! What depends on the number of lanes: making a vector, and making one from another.

use glam::*;

use super::vectors::Lanes;
use crate::ecosystem::binding::*;
use crate::library::{Entry, Family};

/// The lanes of `vector`, and `next` for any more.
#[binding]
pub fn resized<To: Parts<T>, From: Parts<T>, T: GpuType>(vector: From, next: T) -> To {
    To::from_parts(|k| if k < From::PARTS { vector.part(k) } else { next })
}

#[binding("Vectors of two",
    impl Vectors2<f32, Vec3> for Vec2; impl Vectors2<f64, DVec3> for DVec2;
    impl Vectors2<i32, IVec3> for IVec2; impl Vectors2<u32, UVec3> for UVec2;
)]
pub trait Vectors2<T: Real, V3: GpuType + Parts<T>>: Lanes<T> {
    fn new(x: T, y: T) -> Self {
        Self::from_parts(|k| if k == 0 { x } else { y })
    }

    fn extend(self, z: T) -> V3 {
        resized(self, z)
    }
}

#[binding("Vectors of three",
    impl Vectors3<f32, Vec2, Vec4> for Vec3, Vec3A; impl Vectors3<f64, DVec2, DVec4> for DVec3;
    impl Vectors3<i32, IVec2, IVec4> for IVec3; impl Vectors3<u32, UVec2, UVec4> for UVec3;
)]
pub trait Vectors3<T: Real, V2: GpuType + Parts<T>, V4: GpuType + Parts<T>>: Lanes<T> {
    fn new(x: T, y: T, z: T) -> Self {
        Self::from_parts(|k| {
            if k == 0 {
                x
            } else if k == 1 {
                y
            } else {
                z
            }
        })
    }

    fn with_z(self, z: T) -> Self {
        Self::new(self.part(0), self.part(1), z)
    }

    fn extend(self, w: T) -> V4 {
        resized(self, w)
    }

    fn truncate(self) -> V2 {
        V2::from_parts(|k| self.part(k))
    }

    #[code(as_method(match Self::IS_SSE2 && cfg!(target_feature = "fma") {
        true => body(linker, fused_cross::gpu_fn),
        false => body(linker, cross::gpu_fn::<Self, T>),
    }))]
    fn cross(self, other: Self) -> Self;
}

#[binding]
fn cross<V: Lanes<T>, T: Real>(a: V, b: V) -> V {
    V::from_parts(|k| a.part((k + 1) % 3) * b.part((k + 2) % 3) - b.part((k + 1) % 3) * a.part((k + 2) % 3))
}

#[binding]
fn fused_cross(a: Vec3A, b: Vec3A) -> Vec3A {
    (-b.yzx()).mul_add(a.zxy(), a.yzx() * b.zxy())
}

#[binding("Vectors of four",
    impl Vectors4<f32, Vec3> for Vec4; impl Vectors4<f64, DVec3> for DVec4;
    impl Vectors4<i32, IVec3> for IVec4; impl Vectors4<u32, UVec3> for UVec4;
)]
pub trait Vectors4<T: Real, V3: GpuType + Parts<T>>: Lanes<T> {
    fn new(x: T, y: T, z: T, w: T) -> Self {
        Self::from_parts(|k| {
            if k == 0 {
                x
            } else if k == 1 {
                y
            } else if k == 2 {
                z
            } else {
                w
            }
        })
    }

    fn with_z(self, z: T) -> Self {
        Self::new(self.part(0), self.part(1), z, self.part(3))
    }

    fn with_w(self, w: T) -> Self {
        Self::new(self.part(0), self.part(1), self.part(2), w)
    }

    fn truncate(self) -> V3 {
        V3::from_parts(|k| self.part(k))
    }
}

#[binding("`Vec3A`", impl Aligned for Vec3A;)]
pub trait Aligned: Sized {
    fn to_vec3(self) -> Vec3 {
        self.into()
    }

    fn from_vec4(vector: Vec4) -> Vec3A {
        vector.truncate().into()
    }
}

#[binding("`Mat3` and `Quat`", impl AlignedRotations for Mat3, Quat;)]
pub trait AlignedRotations: GpuType + std::ops::Mul<Vec3, Output = Vec3> {
    #[host(rotated)]
    fn mul_vec3a(&self, vector: Vec3A) -> Vec3A {
        (*self * vector.to_vec3()).into()
    }
}

/// One of the two takes `self` by reference, and the other by value.
#[inline(always)]
fn rotated<R: Copy + std::ops::Mul<Vec3A, Output = Vec3A>>(rotation: &R, vector: Vec3A) -> Vec3A {
    *rotation * vector
}

#[binding("`Mat4`", impl AlignedTransforms for Mat4;)]
pub trait AlignedTransforms {
    fn transform_point3a(&self, point: Vec3A) -> Vec3A {
        self.transform_point3(point.into()).into()
    }

    fn transform_vector3a(&self, vector: Vec3A) -> Vec3A {
        self.transform_vector3(vector.into()).into()
    }
}

#[binding]
fn cast_lanes<To: Foreign, From: Foreign>(vector: From) -> To {
    To::from_parts(|k| cast(vector.part(k)))
}

macro_rules! casts {
    ($($method:ident -> $target:ident from $($source:ident)*;)*) => {
        /// The casts, for the manual.
        pub const CASTS: Family = Family { title: "Casts", entries: &[$(Entry::bound(stringify!($method))),*] };

        pub mod casts {
            $(pub use super::families::$method as _;)*
        }

        #[allow(non_camel_case_types, dead_code)]
        mod families {
            use super::*;
            $(
                #[binding("Casts", impl $method for $($source),*;)]
                pub trait $method: GpuType + Foreign {
                    #[code(as_method(body(linker, cast_lanes::gpu_fn::<$target, Self>)))]
                    fn $method(self) -> $target;
                }
            )*
        }
    };
}

casts! {
    as_vec2 -> Vec2 from DVec2 IVec2 UVec2;
    as_vec3 -> Vec3 from DVec3 IVec3 UVec3;
    as_vec3a -> Vec3A from DVec3 IVec3 UVec3;
    as_vec4 -> Vec4 from DVec4 IVec4 UVec4;
    as_dvec2 -> DVec2 from Vec2 IVec2 UVec2;
    as_dvec3 -> DVec3 from Vec3 Vec3A IVec3 UVec3;
    as_dvec4 -> DVec4 from Vec4 IVec4 UVec4;
    as_ivec2 -> IVec2 from Vec2 DVec2 UVec2;
    as_ivec3 -> IVec3 from Vec3 Vec3A DVec3 UVec3;
    as_ivec4 -> IVec4 from Vec4 DVec4 UVec4;
    as_uvec2 -> UVec2 from Vec2 DVec2 IVec2;
    as_uvec3 -> UVec3 from Vec3 Vec3A DVec3 IVec3;
    as_uvec4 -> UVec4 from Vec4 DVec4 IVec4;
    as_quat -> Quat from DQuat;
    as_dquat -> DQuat from Quat;
    to_vec3a -> Vec3A from Vec3;
}

macro_rules! functions {
    ($($name:ident($($lane:ident)*: $part:ty) -> $result:ty;)*) => {
        /// The functions, for the manual.
        pub const FUNCTIONS: Family = Family { title: "Functions", entries: &[$(Entry::bound(stringify!($name))),*] };

        $(
            #[binding(glam)]
            pub fn $name($($lane: $part),*) -> $result {
                let parts = [$($lane),*];
                <$result>::from_parts(|k| parts[k])
            }
        )*
    };
}

functions! {
    vec2(x y: f32) -> Vec2;
    vec3(x y z: f32) -> Vec3;
    vec3a(x y z: f32) -> Vec3A;
    vec4(x y z w: f32) -> Vec4;
    dvec2(x y: f64) -> DVec2;
    dvec3(x y z: f64) -> DVec3;
    dvec4(x y z w: f64) -> DVec4;
    ivec2(x y: i32) -> IVec2;
    ivec3(x y z: i32) -> IVec3;
    ivec4(x y z w: i32) -> IVec4;
    uvec2(x y: u32) -> UVec2;
    uvec3(x y z: u32) -> UVec3;
    uvec4(x y z w: u32) -> UVec4;
}
