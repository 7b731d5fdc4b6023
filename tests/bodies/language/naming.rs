//! A name means what it means in Rust, whatever its case and whatever an import has renamed.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

use gpu_for::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Rgb(u8, u8, u8);

#[gpu_fn]
fn Gray(x: u8) -> Rgb {
    Rgb(x, x, x)
}

#[gpu_fn]
impl Rgb {
    fn Red(x: u8) -> Self {
        Self(x, 0, 0)
    }
    fn brightness(&self) -> u32 {
        self.0 as u32 + self.1 as u32 + self.2 as u32
    }
}

impl Rgb {
    const Black: Self = Self(0, 0, 0);
    const depth: u32 = 24;
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct metres(f32);

#[derive(Clone, Copy, Debug, GpuType)]
enum Shape<T> {
    Dot,
    Gap,
    Disc(T),
    Square(T),
    Wide { by: T },
    Tall { by: T },
}

#[derive(Clone, Copy, Debug, GpuType)]
enum Step {
    stay,
    go(u8),
}

#[gpu_fn]
fn nth(i: usize) -> Shape<u32> {
    type Plain = Shape<u32>;
    let by = i as u32;
    [Plain::Dot, Plain::Gap, Plain::Disc(by), Plain::Square(by), Plain::Wide { by }, Plain::Tall { by }][i]
}

#[test]
fn a_function_can_have_a_capital_and_a_constructor_none() {
    agree!(3, |i| (Gray(i as u8), Rgb::Red(i as u8), metres(i as f32)));
    agree!(3, |i| match if i == 0 { Step::stay } else { Step::go(i as u8) } {
        Step::stay => Rgb::depth,
        Step::go(far) => far as u32,
    });
}

#[test]
fn variants_can_swap_names() {
    use Shape::{Disc as Square, Dot as Gap, Gap as Dot, Square as Disc, Tall as Wide, Wide as Tall};
    agree!(2, |i| [Dot, Gap, Disc(i), Square(i), Wide { by: i }, Tall { by: i }]);
    let shapes = Vec::from_iter((0..6).map(nth));
    agree!(6, |i| match (&shapes[i], i) {
        (Dot, _) => 100,
        (Gap, _) => 200,
        (Disc(x), _) | (Wide { by: x }, _) => 300 + *x,
        (Square(..), _) => 400,
        (&Tall { by }, _) => 500 + by,
    });
    agree!(6, |i| 'found: {
        let Some(Disc(x)) = Some(nth(i)) else { break 'found 0 };
        x
    });
}

#[test]
fn std_variants_can_be_renamed_and_hidden() {
    let values = vec![1u8, 2];
    {
        use std::cmp::Ordering::{Greater as Less, Less as Greater};
        use {Option::Some as Just, Result::Err as Ok, Result::Ok as Fine};
        agree!(4, |i| match if i < 2 { Fine(&values[i]) } else { Ok("late") } {
            Ok(_) => Just(0),
            Fine(x) if let Less = x.cmp(&1) => Just(*x),
            Fine(_) => None,
        });
        agree!(3, |i| {
            let mut total = 0;
            for Ok((x, _)) | Fine((_, x)) in [Ok((1, i)), Fine((i, 20))] {
                total += x;
            }
            [Ok((300, i)), Fine((i, 4000))].map(|(Ok((x, _)) | Fine((_, x)))| x + total)
        });
        agree!(3, |i| matches!(i.cmp(&1), Greater));
    }
    {
        use Shape::{Disc as Some, Gap as None};
        agree!(6, |i| if let None | Some(_) = nth(i) { None } else { Some(i) });
    }
}

#[test]
fn a_constant_in_a_pattern_can_have_any_capitals() {
    const Limit: usize = 2;
    const Nothing: Option<usize> = None;
    const Unit: Option<usize> = Some(1);
    agree!(4, |i| match (i, i.checked_sub(2), Gray(i as u8)) {
        (Limit, ..) => 1,
        (_, Unit, _) => 2,
        (_, _, Rgb::Black) => 3,
        (_, Nothing, _) => 4,
        _ => 5,
    });
}

#[gpu_fn]
fn slope(t: f32) -> f32 {
    3.0 * t
}

#[gpu_fn]
fn apply<A, R>(f: impl Fn(A) -> R, x: A) -> R {
    f(x)
}

#[gpu_fn]
fn measure(f: &impl Fn(&Rgb) -> u32, x: Rgb) -> u32 {
    f(&x)
}

#[gpu_fn]
fn combine(f: impl Fn(i32, u32) -> i32, x: i32) -> i32 {
    f(x, 2)
}

#[gpu_fn]
fn by_names(x: f32) -> Option<metres> {
    let f = slope;
    apply(Some, apply(metres, apply(f32::sqrt, f(apply(self::slope, x)))))
}

#[test]
fn a_function_can_be_passed_by_its_name() {
    agree!(4, |i| apply(slope, i as f32) + apply(f32::sqrt, i as f32) + apply(f32::from, i as u8));
    agree!(4, |i| (measure(&Rgb::brightness, apply(Gray, i as u8)), combine(i32::pow, i as i32)));
    agree!(4, |i| (apply(Some, i), apply(Shape::Disc, i), apply(Step::go, 3), by_names(i as f32)));
    let held = slope;
    agree!(4, |i| {
        let (f, g) = (slope, held);
        f(g(i as f32))
    });
}
