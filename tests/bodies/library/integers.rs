//! Every method of every integer type, at its edge values.

use super::compare::pairs;

const COUNTS: [u32; 17] = [0, 1, 2, 3, 5, 7, 8, 15, 16, 31, 32, 63, 64, 127, 128, 257, u32::MAX];

macro_rules! integer_test {
    ($name:ident, $type:ty, |$a:ident, $b:ident, $c:ident, $n:ident| [$($case:expr,)*]) => {
        #[test]
        fn $name() {
            let (min, max, root) = (<$type>::MIN, <$type>::MAX, <$type>::MAX.isqrt());
            let mut edges = vec![min, min + 1, min / 2, max, max - 1, max / 2, max / 2 + 1, max / 2 + 2, root, root + 1, root * root];
            edges.extend([0, 1, 2, 3, 9, 10, 100, -1, -2, -7, 0x0123_4567_89AB_CDEF_FEDC_BA98_7654_3210i128].map(|x| x as $type));
            edges.extend([8, 16, 32, 64].map(|bits| (1u128 << bits) as $type).iter().filter(|&&x| x != 0));
            // The lists' lengths differ, so each value meets each count.
            let inputs = pairs(&edges, &edges).into_iter().enumerate();
            let inputs = inputs.map(|(k, (a, b))| (a, b, edges[k * 7 % 19], COUNTS[k % COUNTS.len()])).collect();
            agree!(inputs, |($a, $b, $c, $n)| [$($case),*]);
        }
    };
}

macro_rules! common_cases {
    ($name:ident, $type:ty, |$a:ident, $b:ident, $c:ident, $n:ident| [$($case:expr,)*]) => {
        integer_test!($name, $type, |$a, $b, $c, $n| [
            $($case,)*
            $a.count_ones(), $a.count_zeros(), $a.leading_zeros(), $a.leading_ones(), $a.trailing_zeros(),
            $a.trailing_ones(), $a.rotate_left($n), $a.rotate_right($n), $a.reverse_bits(), $a.swap_bytes(),
            $a.to_be(), $a.to_le(), <$type>::from_be($a), <$type>::from_le($a), $a.to_be_bytes(),
            $a.to_le_bytes(), $a.to_ne_bytes(), <$type>::from_be_bytes($a.to_le_bytes()),
            <$type>::from_le_bytes($a.to_le_bytes()), <$type>::from_ne_bytes($a.to_le_bytes()), $a.pow($n),
            $a.isqrt(), $a.ilog($b), $a.ilog2(), $a.ilog10(), $a.div_euclid($b), $a.rem_euclid($b),
            $a.abs_diff($b), $a.midpoint($b), $a.unbounded_shl($n), $a.unbounded_shr($n), $a.checked_add($b),
            $a.checked_sub($b), $a.checked_mul($b), $a.checked_div($b), $a.checked_rem($b),
            $a.checked_div_euclid($b), $a.checked_rem_euclid($b), $a.checked_neg(), $a.checked_shl($n),
            $a.checked_shr($n), $a.checked_pow($n), $a.checked_ilog($b), $a.checked_ilog2(),
            $a.checked_ilog10(), $a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b),
            $a.wrapping_div($b), $a.wrapping_rem($b), $a.wrapping_div_euclid($b), $a.wrapping_rem_euclid($b),
            $a.wrapping_neg(), $a.wrapping_shl($n), $a.wrapping_shr($n), $a.wrapping_pow($n),
            $a.overflowing_add($b), $a.overflowing_sub($b), $a.overflowing_mul($b), $a.overflowing_div($b),
            $a.overflowing_rem($b), $a.overflowing_div_euclid($b), $a.overflowing_rem_euclid($b),
            $a.overflowing_neg(), $a.overflowing_shl($n), $a.overflowing_shr($n), $a.overflowing_pow($n),
            $a.saturating_add($b), $a.saturating_sub($b), $a.saturating_mul($b), $a.saturating_div($b),
            $a.saturating_pow($n), $a.strict_add($b), $a.strict_sub($b), $a.strict_mul($b), $a.strict_div($b),
            $a.strict_rem($b), $a.strict_div_euclid($b), $a.strict_rem_euclid($b), $a.strict_neg(),
            $a.strict_shl($n), $a.strict_shr($n), $a.strict_pow($n), $a.min($b), $a.max($b), $a.cmp(&$b),
            $a.clamp($b.min($c), $b.max($c)), i8::try_from($a).ok(), u8::try_from($a).ok(),
            i16::try_from($a).ok(), u16::try_from($a).ok(), i32::try_from($a).ok(), u32::try_from($a).ok(),
            i64::try_from($a).ok(), u64::try_from($a).ok(), i128::try_from($a).ok(),
            u128::try_from($a).ok(), isize::try_from($a).ok(), usize::try_from($a).ok(),
        ]);
    };
}

macro_rules! signed {
    ($($name:ident: $type:ty),*) => {$(
        common_cases!($name, $type, |a, b, c, n| [
            a.abs(), a.unsigned_abs(), a.cast_unsigned(), a.signum(), a.is_positive(), a.is_negative(),
            a.checked_isqrt(), a.saturating_neg(), a.checked_abs(),
            a.checked_add_unsigned(b.cast_unsigned()), a.checked_sub_unsigned(b.cast_unsigned()),
            a.wrapping_abs(), a.wrapping_add_unsigned(b.cast_unsigned()),
            a.wrapping_sub_unsigned(b.cast_unsigned()), a.overflowing_abs(),
            a.overflowing_add_unsigned(b.cast_unsigned()), a.overflowing_sub_unsigned(b.cast_unsigned()),
            a.saturating_abs(), a.saturating_add_unsigned(b.cast_unsigned()),
            a.saturating_sub_unsigned(b.cast_unsigned()), a.strict_abs(),
            a.strict_add_unsigned(b.cast_unsigned()), a.strict_sub_unsigned(b.cast_unsigned()),
        ]);
    )*};
}

macro_rules! unsigned {
    ($($name:ident: $type:ty),*) => {$(
        common_cases!($name, $type, |a, b, c, n| [
            a.cast_signed(), a.div_ceil(b), a.is_multiple_of(b), a.next_multiple_of(b),
            a.checked_next_multiple_of(b), a.is_power_of_two(), a.next_power_of_two(),
            a.checked_next_power_of_two(), a.checked_signed_diff(b), a.carrying_add(b, n % 2 == 1),
            a.borrowing_sub(b, n % 2 == 1), a.carrying_mul(b, c), a.carrying_mul_add(b, c, a),
            a.checked_add_signed(b.cast_signed()), a.checked_sub_signed(b.cast_signed()),
            a.wrapping_add_signed(b.cast_signed()), a.wrapping_sub_signed(b.cast_signed()),
            a.overflowing_add_signed(b.cast_signed()), a.overflowing_sub_signed(b.cast_signed()),
            a.saturating_add_signed(b.cast_signed()), a.saturating_sub_signed(b.cast_signed()),
            a.strict_add_signed(b.cast_signed()), a.strict_sub_signed(b.cast_signed()),
        ]);
    )*};
}

signed!(of_i8: i8, of_i16: i16, of_i32: i32, of_i64: i64, of_i128: i128, of_isize: isize);
unsigned!(of_u8: u8, of_u16: u16, of_u32: u32, of_u64: u64, of_u128: u128, of_usize: usize);

macro_rules! ascii {
    ($inputs:expr, |$a:ident, $b:ident, $n:ident| [$($case:expr,)*]) => {
        agree!($inputs, |($a, $b, $n)| [
            $($case,)*
            $a.is_ascii(), $a.is_ascii_alphabetic(), $a.is_ascii_alphanumeric(), $a.is_ascii_control(),
            $a.is_ascii_digit(), $a.is_ascii_graphic(), $a.is_ascii_hexdigit(), $a.is_ascii_lowercase(),
            $a.is_ascii_punctuation(), $a.is_ascii_uppercase(), $a.is_ascii_whitespace(),
            $a.to_ascii_lowercase(), $a.to_ascii_uppercase(), $a.eq_ignore_ascii_case(&$b),
        ])
    };
}

#[test]
fn of_bytes() {
    ascii!((0..=255u8).flat_map(|a| [(a, a ^ 32, 0), (a, a, 0)]).collect(), |a, b, _n| [
        char::from(a),
        bool::try_from(a).ok(),
    ]);
}

#[test]
fn of_characters() {
    let codes =
        (0..260).chain([0x7FF, 0x800, 0xD7FF, 0xD800, 0xDFFF, 0xE000, 0xFFFF, 0x10000, 0x10FFFF, 0x110000]);
    let inputs = pairs(&codes.collect::<Vec<u32>>(), &[1, 2, 10, 16, 36, 37]).into_iter();
    let character = |code| char::from_u32(code).unwrap_or('?');
    ascii!(
        inputs.map(|(code, radix)| (character(code), character(code ^ 32), (code, radix))).collect(),
        |a, b, n| [
            char::from_u32(n.0),
            char::try_from(n.0).unwrap(),
            char::from_digit(n.0, n.1),
            a.to_digit(n.1),
            a.is_digit(n.1),
            a.len_utf8(),
            u8::try_from(a).unwrap(),
            u16::try_from(a).ok(),
            u32::from(a),
            u64::from(a),
            a.min(b),
            (a..=char::MAX).nth(2),
            ('\0'..a).next_back(),
            (a..char::MAX).count(),
        ]
    );
}
