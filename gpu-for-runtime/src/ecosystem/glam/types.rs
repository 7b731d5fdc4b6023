//! The table of glam's types, with their operators.

use glam::*;

use super::floats::{FloatLanes, remainder, remainder_by_scalar, remainder_of_scalar};
use super::squares::{Squares, times_matrix, times_vector};
use super::{double, single};
use crate::ecosystem::binding::*;

const LANES: &[&str] = &["x", "y", "z", "w"];
const COLUMNS: &[&str] = &["x_axis", "y_axis", "z_axis", "w_axis"];

fn vector<V: Foreign>(linker: &mut Linker, name: &'static str, answer: fn(&mut Request<'_>)) -> Outline {
    Outline {
        index_error: Some("index out of bounds"),
        ..outline::<V>(linker, name, fields(LANES, V::PARTS), answer)
    }
}

macro_rules! vectors {
    ($($name:ident: [$lane:ty; $count:literal], $storage:ident, $answer:expr;)*) => {
        value_types! {$(
            [] $name: [$lane; $count] = |linker| vector::<Self>(linker, stringify!($name), $answer),
            $storage as [$lane; $count]: <[$lane; $count]>::from, Self::from_array;
        )*}
    };
}

vectors! {
    Vec2: [f32; 2], Lanes, of_vector;
    Vec3: [f32; 3], Lanes, of_vector;
    Vec3A: [f32; 3], Lanes, of_simd_vector::<Self>;
    Vec4: [f32; 4], Lanes, of_simd_vector::<Self>;
    DVec2: [f64; 2], Lanes, of_vector;
    DVec3: [f64; 3], Lanes, of_vector;
    DVec4: [f64; 4], Lanes, of_vector;
    IVec2: [i32; 2], Lanes, of_vector;
    IVec3: [i32; 3], Lanes, of_vector;
    IVec4: [i32; 4], Lanes, of_vector;
    UVec2: [u32; 2], Lanes, of_vector;
    UVec3: [u32; 3], Lanes, of_vector;
    UVec4: [u32; 4], Lanes, of_vector;
    BVec2: [bool; 2], Row, of_mask;
    BVec3: [bool; 3], Row, of_mask;
    BVec4: [bool; 4], Row, of_mask;
    BVec3A: [bool; 3], Hidden, of_mask;
    BVec4A: [bool; 4], Hidden, of_mask;
}

macro_rules! matrices {
    ($($name:ident: [$column:ident; $count:literal] of $lane:ty, $($field:ident)*;)*) => {
        value_types! {$(
            [] $name: [$column; $count] = |linker| {
                outline::<Self>(linker, stringify!($name), fields(COLUMNS, $count), of_matrix::<Self, $column, $lane>)
            },
            Lanes as [$column; $count]: |it: Self| [$(it.$field),*], |[$($field),*]: [$column; $count]| Self::from_cols($($field),*);
        )*}
    };
}

matrices! {
    Mat2: [Vec2; 2] of f32, x_axis y_axis;
    Mat3: [Vec3; 3] of f32, x_axis y_axis z_axis;
    Mat4: [Vec4; 4] of f32, x_axis y_axis z_axis w_axis;
    DMat2: [DVec2; 2] of f64, x_axis y_axis;
    DMat3: [DVec3; 3] of f64, x_axis y_axis z_axis;
    DMat4: [DVec4; 4] of f64, x_axis y_axis z_axis w_axis;
}

value_types! {
    [] Quat: [f32; 4] = |linker| outline::<Self>(linker, "Quat", fields(LANES, 4), of_quaternion),
    Lanes as [f32; 4]: <[f32; 4]>::from, Self::from_array;

    [] DQuat: [f64; 4] = |linker| outline::<Self>(linker, "DQuat", fields(LANES, 4), of_quaternion),
    Lanes as [f64; 4]: <[f64; 4]>::from, Self::from_array;
}

fn of_vector(request: &mut Request<'_>) {
    request.lanewise(&["Add", "Sub", "Mul", "Div", "Rem", "Neg", "Not", "BitAnd", "BitOr", "BitXor"]);
    if let ([left, _], true) = (request.operands, request.is("Shl") || request.is("Shr")) {
        request.answer_by_lanes(left.ty.clone());
    }
    request.converts_by_lanes();
}

fn of_simd_vector<V: FloatLanes<f32>>(request: &mut Request<'_>) {
    if V::IS_SSE2 {
        offer!(request, "Rem" => remainder<V>, "Rem" => remainder_by_scalar<V>, "Rem" => remainder_of_scalar<V>);
    }
    of_vector(request);
}

fn of_mask(request: &mut Request<'_>) {
    request.lanewise(&["Not", "BitAnd", "BitOr", "BitXor"]);
    // As integers, a mask's lanes are all ones.
    if let [_, target] = request.operands
        && !matches!(&target.ty, crate::model::Ty::Array(lane, _) if lane.primitive().is_some_and(|it| it.is_integer()))
    {
        request.converts_by_lanes();
    }
}

fn of_matrix<M: Squares<T, V>, V: FloatLanes<T>, T: Real>(request: &mut Request<'_>) {
    offer!(request, "Mul" => times_vector<M, V, T>, "Mul" => times_matrix<M, V, T>);
    request.offer("Mul", <Mat3 as super::constructors::AlignedRotations>::mul_vec3a__needs_gpu_fn);
    request.lanewise(&["Add", "Sub", "Neg"]);
    request.lanewise_with_scalar(&["Mul", "Div"]);
}

fn of_quaternion(request: &mut Request<'_>) {
    single::quaternions::offer_products(request);
    double::quaternions::offer_products(request);
    request.offer("Mul", <Quat as super::constructors::AlignedRotations>::mul_vec3a__needs_gpu_fn);
    request.lanewise(&["Add", "Sub", "Neg"]);
    request.lanewise_with_scalar(&["Mul", "Div"]);
    request.converts_by_lanes();
}

/// The mask that a comparison of `Vec4`s gives, which depends on a feature of glam's.
pub type Mask4 = <MaskOfSize<{ size_of_result(Vec4::cmpeq) }> as Mask>::Type;

const fn size_of_result<R>(_: fn(Vec4, Vec4) -> R) -> usize {
    size_of::<R>()
}

#[derive(Debug)]
pub struct MaskOfSize<const BYTES: usize>;

pub trait Mask {
    type Type;
}

impl Mask for MaskOfSize<4> {
    type Type = BVec4;
}

impl Mask for MaskOfSize<16> {
    type Type = BVec4A;
}
