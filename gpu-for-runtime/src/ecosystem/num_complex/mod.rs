//! num-complex's `Complex`. Each formula rounds where that crate's does, and treats zeros as it does.

mod methods;

use num_complex::Complex;
use num_traits::Float;

use super::binding::*;

exports!(methods::Construction, methods::Complexes);

value_types! {
    [T: GpuType] Complex<T>: [T; 2] = |linker| outline::<Self>(linker, "Complex", fields(&["re", "im"], 2), answer),
    Lanes as [T; 2]: |it: Self| [it.re, it.im], |[re, im]: [T; 2]| Self::new(re, im);
}

fn answer(request: &mut Request<'_>) {
    offer_for::<f32>(request);
    offer_for::<f64>(request);
    request.lanewise(&["Neg"]);
    match request.operands {
        [left, right] if left.ty == right.ty => request.lanewise(&["Add", "Sub"]),
        [_, right] if right.ty.primitive().is_some() => request.lanewise(&["Mul", "Div", "Rem"]),
        _ => request.lanewise_with_scalar(&["Mul"]),
    }
}

fn offer_for<T: Float + GpuType>(request: &mut Request<'_>) {
    offer!(request,
        "Mul" => product<T>, "Div" => quotient<T>, "Rem" => remainder<T>, "From" => of_real<T>,
        "Add" => plus_real<T>, "Add" => real_plus<T>, "Sub" => minus_real<T>, "Sub" => real_minus<T>,
        "Div" => real_over<T>, "Rem" => real_remainder<T>,
    );
}

#[binding]
fn of_real<T: Float + GpuType>(re: T) -> Complex<T> {
    Complex { re, im: number(0.0) }
}

#[binding]
fn product<T: Float + GpuType>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    Complex { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re }
}

#[binding]
fn quotient<T: Float + GpuType>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    Complex { re: a.re * b.re + a.im * b.im, im: a.im * b.re - a.re * b.im } / b.norm_sqr()
}

#[binding]
fn remainder<T: Float + GpuType>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
    let ratio = a / b;
    a - b * (ratio - ratio % number::<T>(1.0))
}

#[binding]
fn plus_real<T: Float + GpuType>(z: Complex<T>, x: T) -> Complex<T> {
    Complex { re: z.re + x, im: z.im }
}

#[binding]
fn real_plus<T: Float + GpuType>(x: T, z: Complex<T>) -> Complex<T> {
    z + x
}

#[binding]
fn minus_real<T: Float + GpuType>(z: Complex<T>, x: T) -> Complex<T> {
    Complex { re: z.re - x, im: z.im }
}

#[binding]
fn real_minus<T: Float + GpuType>(x: T, z: Complex<T>) -> Complex<T> {
    of_real(x) - z
}

#[binding]
fn real_over<T: Float + GpuType>(x: T, z: Complex<T>) -> Complex<T> {
    let conjugate = z * x / z.norm_sqr();
    Complex { re: conjugate.re, im: number::<T>(0.0) - conjugate.im }
}

#[binding]
fn real_remainder<T: Float + GpuType>(x: T, z: Complex<T>) -> Complex<T> {
    of_real(x) % z
}
