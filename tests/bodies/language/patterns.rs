//! Every kind of pattern, and how each binds.

use std::cmp::Ordering;

use gpu_for::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
enum Shape {
    Dot,
    Circle(f32),
    Box { side: u8, filled: bool },
}

#[derive(Clone, Copy, Debug, GpuType)]
enum Axis {
    X,
    Y,
}

const LIMIT: i16 = 40;
const UNIT_BOX: Shape = Shape::Box { side: 1, filled: true };

#[test]
fn literals_ranges_and_constants() {
    let numbers = vec![i16::MIN, -7, -1, 0, 5, 39, 40, 41, 300];
    agree!(9, |i| {
        let number = match numbers[i] {
            i16::MIN => 0,
            ..-1 => 1,
            -1 | 0 => 2,
            small @ 1..LIMIT => small,
            LIMIT => 4,
            big @ 41.. if big % 2 == 0 => -big,
            _ => 6,
        };
        let letter = match (b'W' + i as u8 * 2) as char {
            'A'..='Z' => 1,
            'a' | 'e' => 2,
            _ => 3,
        };
        let float = match i as f64 / 2.0 {
            0.0 => 1,
            0.5..=2.0 => 2,
            _ => 3,
        };
        (number, letter, float, matches!(i, 2 | 4..=6 if i != 5), matches!(i > 3, true))
    });
}

#[test]
fn structs_variants_and_alternatives() {
    let shapes = vec![Shape::Dot, Shape::Circle(2.0), UNIT_BOX, Shape::Box { side: 4, filled: false }];
    agree!(4, |i| {
        use Shape::*;
        let size = match shapes[i] {
            UNIT_BOX => -1.0,
            Dot => 0.0,
            Circle(radius) => radius,
            Box { side, filled: false } | Box { side, .. } => side as f32,
        };
        let axis = if i % 2 == 0 { Axis::X } else { Axis::Y };
        let picked = match (axis, i, Some(i * 2)) {
            (Axis::X, n @ 0, _) | (Axis::Y, _, Some(n)) => n + 100,
            (_, n, ..) => n,
        };
        let order = match i.cmp(&2) {
            Ordering::Less => 'l',
            Ordering::Equal => 'e',
            Ordering::Greater => 'g',
        };
        (size, picked, order, if i == 0 { Dot } else { Circle(size) })
    });
}

#[test]
fn arrays_and_slices() {
    let data = vec![3, 1, 4, 1, 5];
    agree!(6, |i| {
        let from_slice = match &data[..i] {
            [] => 0,
            [only] => *only,
            [first, second] => first * 10 + second,
            [first, middle @ .., last] => first * 100 + middle.len() as i32 * 10 + last,
        };
        let [head, tail @ ..] = [i, i + 1, i + 2];
        let [[a, _], [.., b]] = [[i, 2], [3, i * i]];
        (from_slice, head, tail, a + b)
    });
}

#[test]
fn binding_modes() {
    let pairs = vec![(1, Some(2.5f32)), (2, None), (3, Some(-1.0))];
    agree!(3, |i| {
        let (count, weight) = &pairs[i];
        let &(copied, _) = &pairs[i];
        let mut own = pairs[i];
        if let (number, Some(weight)) = &mut own {
            *weight *= 2.0;
            *number += count;
        }
        let (ref mut number, ref seen) = own;
        *number += seen.is_some() as i32;
        let total: i32 =
            pairs.iter().enumerate().filter(|&(k, &(n, _))| k != i && n > 0).map(|(_, (n, _))| *n).sum();
        (*weight, copied, own, total)
    });
}
