//! Every entry of glam's tables, on every type that has it.

mod matrices;
mod swizzles;
mod vectors;

use glam::*;

macro_rules! as_arrays {
    ($($ty:ident)*) => { observe! { $([] $ty: |it| it.to_array().observe();)* } };
}

as_arrays!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 IVec2 IVec3 IVec4 UVec2 UVec3 UVec4 Quat DQuat);

macro_rules! as_columns {
    ($($ty:ident)*) => { observe! { $([] $ty: |it| it.to_cols_array().observe();)* } };
}

as_columns!(Mat2 Mat3 Mat4 DMat2 DMat3 DMat4);

macro_rules! as_bits {
    ($($ty:ident)*) => { observe! { $([] $ty: |it| it.bitmask().observe();)* } };
}

as_bits!(BVec2 BVec3 BVec3A BVec4 BVec4A);
