//! The sizes and the data on which a random loop over arrays runs.

use std::fmt;
use std::sync::LazyLock;

use crate::shadows::Margin;
use crate::{Mass, Point, Random};

/// Arrays repeat after this many elements. It is prime, so that no stride sees one value only.
const PERIOD: usize = 1009;

macro_rules! arrays {
    ($($field:ident: $element:ty = |$small:ident| $value:expr;)*) => {
        /// One array of each type. Those that a loop does not name stay empty.
        #[derive(Clone, Default)]
        pub struct Arrays {
            $(pub $field: Vec<$element>,)*
        }

        impl Arrays {
            fn period(random: &mut Random) -> Self {
                let mut small = || random.below(100) as u8;
                Self { $($field: (0..PERIOD).map(|_| { let $small = &mut small; $value }).collect(),)* }
            }

            /// Makes the named array `len` long, with the elements of `period`.
            fn resize(&mut self, name: &str, len: usize, period: &Self) {
                match name {
                    $(stringify!($field) => {
                        self.$field = period.$field.repeat(len / PERIOD);
                        self.$field.extend_from_slice(&period.$field[..len % PERIOD]);
                    })*
                    _ => panic!("there is no array `{name}`"),
                }
            }

            fn difference(&self, want: &Self) -> Option<String> {
                $(if self.$field != want.$field {
                    let at = self.$field.iter().zip(&want.$field).take_while(|(got, want)| got == want).count();
                    let (got, want) = (self.$field.get(at), want.$field.get(at));
                    return Some(format!("{}[{at}] is {got:?}, not {want:?}", stringify!($field)));
                })*
                None
            }
        }
    };
}

// Small whole numbers keep sums exact.
arrays! {
    bytes: u8 = |small| small();
    shorts: i16 = |small| small().into();
    words: u32 = |small| small().into();
    longs: i64 = |small| i64::from(small()) - 50;
    floats: f32 = |small| small().into();
    doubles: f64 = |small| small().into();
    pixels: [u8; 3] = |small| [small(), small(), small()];
    quads: [u32; 4] = |small| [(); 4].map(|()| small().into());
    points: Point = |small| Point { tag: small(), x: small().into(), y: small().into() };
    masses: Mass = |small| Mass { count: small().into(), weight: small().into() };
}

static PERIODS: LazyLock<[Arrays; 2]> = LazyLock::new(|| [1, 2].map(|seed| Arrays::period(&mut Random::new(seed))));

/// All that a loop reads.
pub struct Case {
    /// The extents, which are at least 1, and their product.
    pub d: usize,
    pub h: usize,
    pub w: usize,
    pub n: usize,
    /// At least `w`.
    pub pitch: usize,
    pub start: usize,
    /// At least 1.
    pub step: usize,
    /// At most 3.
    pub r: usize,
    pub k: usize,
    /// At least 1.
    pub m: usize,
    /// A permutation of `0..n`.
    pub order: Vec<u32>,
    pub table: [u32; 5],
    pub margin: Margin,
    pub input: Arrays,
}

impl Case {
    /// A grid with this many axes, and about `size` cells. Its arrays are empty.
    pub(crate) fn new(random: &mut Random, axes: usize, size: usize) -> Self {
        let side = (size as f64).powf(1.0 / axes as f64) as usize;
        let [d, h] = [3, 2].map(|needed| if axes >= needed { 1 + side / 2 + random.below(side + 1) } else { 1 });
        let w = (size / (d * h)).max(1).next_multiple_of([1, 1, 4, 16][random.below(4)]);
        let n = d * h * w;
        let mut order = Vec::from_iter(0..n as u32);
        (1..n).for_each(|k| order.swap(k, random.below(k + 1)));
        Self {
            d,
            h,
            w,
            n,
            pitch: w + random.below(3),
            start: random.below(4),
            step: 1 + random.below(3),
            r: random.below(4),
            k: random.below(9),
            m: [1, 2, 7, w, w + 1, (w - 1).max(1), n][random.below(7)],
            order,
            table: [(); 5].map(|()| random.below(12) as u32),
            margin: Margin { width: random.below(6), weights: [(); 3].map(|()| random.below(4) as f32) },
            input: Arrays::default(),
        }
    }

    pub fn resize(&mut self, names: &[&str], lens: &[usize]) {
        names.iter().zip(lens).for_each(|(name, &len)| self.input.resize(name, len, &PERIODS[0]));
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { d, h, w, pitch, start, step, r, k, m, table, margin, .. } = self;
        write!(f, "{d} x {h} x {w}, pitch {pitch}, start {start}, step {step}, r {r}, k {k}, m {m}, table {table:?}, {margin:?}")
    }
}

/// All that a loop writes.
#[derive(Default)]
pub struct Output {
    pub arrays: Arrays,
    pub bins: [u32; 16],
    pub total: u64,
    pub peak: u32,
}

impl Output {
    pub fn new(names: &[&str], lens: &[usize]) -> Self {
        let mut output = Self::default();
        names.iter().zip(lens).for_each(|(name, &len)| output.arrays.resize(name, len, &PERIODS[1]));
        output
    }

    pub fn difference(&self, want: &Self) -> Option<String> {
        let [got_totals, totals] = [self, want].map(|it| (it.bins, it.total, it.peak));
        let in_totals = (got_totals != totals).then(|| format!("the totals are {got_totals:?}, not {totals:?}"));
        self.arrays.difference(&want.arrays).or(in_totals)
    }
}
