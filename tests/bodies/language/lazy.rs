//! Values behind a `LazyLock` or a `LazyCell`.

use std::cell::LazyCell;
use std::sync::LazyLock;

use gpu_for::prelude::*;

#[derive(Clone, Copy, GpuType)]
struct Line {
    slope: f32,
    offsets: [f32; 2],
}

#[gpu_fn]
impl Line {
    fn at(&self, x: f32) -> f32 {
        self.slope * x + self.offsets[0]
    }
}

struct Model {
    weights: Vec<f32>,
    bias: f32,
}

static TABLE: LazyLock<Vec<f32>> = LazyLock::new(|| (0..100).map(|k| k as f32 / 4.0).collect());
static BOXED: LazyLock<Box<[u8]>> = LazyLock::new(|| (0..100).collect());
static SCALE: LazyLock<f32> = LazyLock::new(|| 6.25f32.sqrt());
static WIDTH: LazyLock<usize> = LazyLock::new(|| 7);
static SQUARES: LazyLock<[u32; 256]> = LazyLock::new(|| std::array::from_fn(|k| (k * k) as u32));
static LINE: LazyLock<Line> = LazyLock::new(|| Line { slope: 2.0, offsets: [0.5, -3.0] });
static MODEL: LazyLock<Model> = LazyLock::new(|| Model { weights: vec![1.5; 100], bias: 8.0 });

#[gpu_fn]
fn first(values: &[f32]) -> f32 {
    values[1]
}

/// Computes each expression in a loop, in a managed loop and in a `#[gpu_fn]`.
macro_rules! everywhere {
    ($($test:ident: |$i:ident| $value:expr;)*) => {$(
        #[test]
        fn $test() {
            #[gpu_fn]
            fn helper($i: usize) -> f32 {
                $value
            }
            #[gpu_managed]
            fn managed(out: &mut [f32]) {
                gpu_for!(0..100, |$i| out[$i] = $value);
            }
            let [mut inline, mut called, mut resident] = [[0.0; 100]; 3];
            gpu_for!(0..100, |$i| (inline[$i], called[$i]) = ($value, helper($i)));
            managed(&mut resident);
            assert_eq!([inline, called, resident], [std::array::from_fn(helper); 3]);
        }
    )*};
}
everywhere! {
    a_vec: |i| TABLE[i] * (*TABLE)[1] + { let t = &*TABLE; t[i] } + TABLE.len() as f32 + TABLE[i..].iter().sum::<f32>() + first(&TABLE);
    a_boxed_slice: |i| f32::from(BOXED[i]) + BOXED.get(i + 50).map_or(0.0, |&x| f32::from(x));
    a_number: |i| *SCALE * (i % *WIDTH) as f32 + SCALE.floor();
    an_array: |i| (SQUARES[i * 2] + (*SQUARES)[i] + SQUARES.iter().take(i).sum::<u32>()) as f32;
    a_struct: |i| LINE.slope + LINE.offsets[i % 2] + LINE.at(i as f32) + { *LINE }.slope;
}

#[test]
fn locals_and_the_fields_of_a_struct_that_owns_arrays() {
    let step = 3.0;
    let (ramp, gain) = (LazyCell::new(|| [step, 2.0 * step].repeat(50)), LazyLock::new(|| step + 1.0f32));
    let mut out = vec![0.0; 100];
    gpu_for!(0..100, |i| out[i] = ramp[i] * *gain + MODEL.weights[i] + MODEL.bias);
    assert_eq!(out, [21.5, 33.5].repeat(50));
}

#[test]
fn a_managed_table_is_uploaded_once() {
    #[gpu_managed]
    fn run(out: &mut [f32]) {
        for _ in 0..4 {
            gpu_for!(0..TABLE.len(), |i| out[i] += TABLE[i]);
        }
    }

    let mut out = [0.0; 100];
    let ((), used) = gpu_for::profile(|| run(&mut out));
    assert_eq!(out, std::array::from_fn(|k| k as f32));
    assert_eq!(used.bytes_to_device, if Device::current().is_gpu() { 800 } else { 0 });
}
