//! Loops inside a user's `macro_rules!`, and names that C++ would trip over.

use gpu_for::prelude::*;

#[test]
fn equal_names_from_different_macros_stay_apart() {
    macro_rules! scaled {
        ($out:ident, $i:ident, $value:expr) => {
            gpu_for!(0..$out.len(), |$i| {
                let (t, i) = (2, 100);
                $out[$i] = t * $value + i;
            })
        };
    }
    let (t, mut out) = (5, vec![0; 3]);
    scaled!(out, i, t + i);
    assert_eq!(out, [110, 112, 114]);
}

#[test]
fn a_macro_can_supply_types_patterns_operators_and_labels() {
    macro_rules! check {
        ($ty:ty, $op:tt, $literal:literal, $pattern:pat, $function:path, $label:lifetime) => {
            agree!(4, |i| $label: {
                let x: $ty = i as $ty $op $literal;
                'own: {
                    if matches!(x, $pattern) {
                        break $label $function(x, 1);
                    }
                    break 'own;
                }
                x
            })
        };
    }
    check!(i8, *, -3, -6..=-3, i8::wrapping_add, 'own);
}

#[test]
#[allow(non_snake_case)]
fn any_name_is_safe() {
    #[derive(Clone, Copy, Debug, GpuType)]
    #[allow(non_camel_case_types)]
    struct Slice {
        data: u8,
        len: u8,
        tag: u8,
        r#for: u8,
        größe: u8,
        _0: u8,
    }
    #[gpu_fn]
    fn range(cast: u8, T0: u8) -> u8 {
        cast + T0
    }
    let (arg0, usize, schedule) = (1u8, 2u8, [3u8, 4]);
    agree!(2, |rs| {
        let (borrow, maß, x_, x__, _x, fail, sqrt) = (arg0, usize, schedule[rs], 5, 6, 7, 16f32.sqrt());
        (Slice { data: borrow, len: maß, tag: x_, r#for: x__, größe: _x, _0: range(fail, 1) }, sqrt)
    });
}

#[test]
fn equal_indices_from_different_macros_make_no_accumulation() {
    macro_rules! shift {
        ($a:ident, $i:ident) => {
            gpu_for!(0..2, |$i| {
                let i = $i + 2;
                $a[i] = $a[$i] + 1;
            })
        };
    }
    let mut a = vec![10, 20, 30, 40];
    shift!(a, i);
    assert_eq!(a, [10, 20, 11, 21]);
}

#[test]
fn a_raw_name_is_the_plain_one() {
    agree!(4, |i| 'r#found: {
        let ((x, 0) | (_, r#x)) = (i + 10, i % 2);
        if i == 3 {
            break 'found 0;
        }
        x
    });
}

#[test]
#[should_panic(expected = "7 {{{2 003")]
fn a_message_can_name_a_keyword_and_fill_with_a_brace() {
    let (r#type, width) = (7, 3);
    gpu_for!(2..3, |i| panic!("{type} {i:{>4} {:0width$}", i + 1));
}

#[test]
fn a_star_chooses_between_two_fields_of_one_name() {
    struct Inner {
        scale: u32,
    }
    struct Outer {
        scale: u32,
        inner: Inner,
    }
    impl std::ops::Deref for Outer {
        type Target = Inner;
        fn deref(&self) -> &Inner {
            &self.inner
        }
    }
    let (outer, mut out) = (Outer { scale: 100, inner: Inner { scale: 1 } }, vec![0; 2]);
    gpu_for!(0..2, |i| out[i] = outer.scale + (*outer).scale);
    assert_eq!(out, [101; 2]);
}
