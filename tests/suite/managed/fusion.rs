//! Adjacent loops run as one where nothing can tell.

use gpu_for::prelude::*;

use crate::harness::simulator::{counter, fail_once};
use crate::harness::{self, catch_panic};

const N: usize = 5003;

fn ramp(len: usize) -> Vec<f32> {
    (0..len).map(|k| (k as f32 * 0.37).sin() * 3.0).collect()
}

/// Runs `work`, and checks how many loops it has, and on a GPU how many kernels.
#[track_caller]
fn fuses<R>(loops: u64, kernels: u64, work: impl FnOnce() -> R) -> R {
    let (result, used) = gpu_for::profile(work);
    let kernels = if Device::current().is_gpu() { kernels } else { 0 };
    assert_eq!((used.gpu_loops + used.cpu_loops, used.kernels), (loops, kernels));
    result
}

/// Defines a function twice, with and without the attribute.
macro_rules! twins {
    ($(fn $name:ident $parameters:tt $(-> $result:ty)? $body:block)*) => {
        mod managed { use super::*; $(#[gpu_managed] pub fn $name $parameters $(-> $result)? $body)* }
        mod plain { use super::*; $(pub fn $name $parameters $(-> $result)? $body)* }
    };
}

#[gpu_fn]
fn soften(x: f32) -> f32 {
    x / (1.0 + x.abs())
}

#[derive(Clone, Copy)]
pub struct Weights {
    each: [f32; N],
}

impl std::ops::Mul<f32> for Weights {
    type Output = f32;
    fn mul(self, factor: f32) -> f32 {
        self.each[0] * factor
    }
}

twins! {
    fn pipeline(x: &[f32], y: &mut [f32], t: &mut [f32]) {
        let n = x.len();
        gpu_for!(0..n, |i| t[i] = 1.5 * x[i] + 0.25);
        gpu_for!(0..t.len(), |k| {
            if t[k] < -2.0 {
                return;
            }
            t[k] = soften(t[k]).clamp(-0.5, 0.5);
        });
        gpu!(t.iter_mut().zip(x).for_each(|(t, x)| *t += x));
        gpu_for!(0..n, |i| y[i] = 0.5 * t[i]);
    }

    fn with_scratch(x: &[f32], y: &mut [f32], len: usize) {
        let mut t = vec![0.0; len];
        gpu_for!(0..x.len(), |i| t[i] = 0.1);
        gpu_for!(0..x.len(), |i| t[i] *= x[i]);
        gpu_for!(0..x.len(), |i| y[i] = t[i]);
    }

    fn descend(u: &mut [f32], r: &mut [f32], weights: &[u8]) -> [f32; 3] {
        let n = u.len();
        gpu_for!(0..n, |i| u[i] += 0.3 * r[i]);
        gpu_for!(0..n, |i| r[i] -= f32::from(weights[i]));
        let inverse = 1.0 / gpu_reduce!(0..n, 0.0, |i| r[i] * r[i], |a, b| a + b);
        gpu!(r.iter_mut().for_each(|r| *r *= inverse));
        let sum: f32 = gpu!(r.iter().map(|r| r * 1e3).sum());
        gpu_for!(0..n, |i| u[i] -= sum);
        let length = gpu_reduce!(0..n, 0.0, |i| u[i], |a: f32, b| (a * a + b * b).sqrt());
        [inverse, sum, length]
    }

    fn totals(x: &[f32]) -> [f32; 3] {
        let n = x.len();
        let (mut squares, mut pairs, mut y, mut sum) = (vec![0.0; n], vec![0.0; 2 * n], vec![0.0; n], 0.0);
        gpu_for!(0..n, |i| squares[i] = x[i] * x[i]);
        let of_scratch = gpu_reduce!(0..n, 0.0, |i| squares[i], |a, b| a + b);
        gpu_for!(0..n, |i| (pairs[2 * i], pairs[2 * i + 1]) = (x[i], 1.0));
        let of_pairs = gpu_reduce!(0..n, 0.0, |i| pairs[2 * i], |a, b| a + b);
        gpu_for!(0..n, |i| y[i] += 1.3);
        gpu_for!(0..n, |i| {
            y[i] = x[i];
            sum += x[i];
        });
        [of_scratch, of_pairs, sum + y[0]]
    }

    fn observed_late(x: &[f32], y: &mut [f32]) -> (String, f32) {
        let (mut shown, mut weights) = (vec![0.0; x.len()], Weights { each: [0.0; N] });
        gpu_for!(0..N, |i| shown[i] = x[i]);
        gpu_for!(0..N, |i| y[i] = shown[i]);
        let text = format!("{shown:?}");
        gpu_for!(0..N, |i| weights.each[i] = 2.0);
        (text, weights * gpu_reduce!(0..N, 0.0, |i| weights.each[i], |a, b| a + b))
    }

    fn counts_beside(y: &mut [f32]) -> (f32, f32) {
        let mut count = 1.0;
        gpu_for!(0..N, |i| y[i] = 1.0);
        let sum = count + gpu_reduce!(0..N, 0.0, |i| { count += 1.0; y[i] }, |a, b| a + b);
        (sum, count)
    }

    fn reads_ahead(pairs: &mut [f32], y: &mut [f32]) {
        gpu_for!(0..y.len(), |i| y[i] = 1.0);
        gpu_for!(0..y.len(), |i| for k in 0..2 {
            pairs[2 * i + k] = 0.0;
            y[i] += pairs[2 * i + 1];
        });
    }

    fn fold_in_half(a: &mut [f32]) {
        gpu_for!(0..a.len(), |i| a[i] = 1.0);
        gpu_for!(0..a.len(), |i| a[i / 2] += 2.0);
    }

    fn columns(a: &mut [usize], b: &mut [usize], width: usize) {
        gpu_for!(0..a.len(), |i| a[i] = i);
        gpu_for!(0..a.len(), |i| b[i] = a[i] % width);
    }

    fn divide(a: &mut [u32], b: &mut [u32], c: &mut [u32]) {
        gpu_for!(0..a.len(), |i| c[i] = 7);
        gpu_for!(0..a.len(), |i| a[i] = 100 / a[i]);
        gpu_for!(0..a.len(), |i| b[i] = 1);
    }
}

#[test]
fn loops_and_chains_over_one_range_make_one_pass() {
    let (x, mut got, mut want) = (ramp(N), [vec![0.0; N], vec![0.0; N]], [vec![0.0; N], vec![0.0; N]]);
    let [y, t] = &mut got;
    let ((), used) = gpu_for::profile(|| fuses(4, 1, || managed::pipeline(&x, y, t)));
    assert_eq!(used.bytes_to_device, if Device::current().is_gpu() { 4 * N as u64 } else { 0 });
    let [y, t] = &mut want;
    plain::pipeline(&x, y, t);
    assert_eq!(got, want);

    // The second loop is longer.
    let (mut y, mut t) = (vec![0.0; N], vec![8.0; N + 1]);
    fuses(4, 4, || managed::pipeline(&x, &mut y, &mut t));
    assert_eq!((&y, t[N]), (&want[0], 0.5));
}

#[test]
fn each_back_end_says_what_it_fuses() {
    let program = harness::program(|| {
        harness::print_events(|| {
            managed::pipeline(&ramp(N), &mut [0.0; N], &mut [0.0; N]);
            managed::fold_in_half(&mut ramp(N));
        })
    });
    let events = program.run().stdout;
    assert!(
        events.contains("fused loops=4") && events.contains("an iteration may use what another writes"),
        "{events}"
    );
}

#[test]
fn a_scratch_array_is_not_stored() {
    let Some(program) = harness::simulated(|| {
        let (x, mut y) = (ramp(N), vec![0.0; N]);
        fuses(3, 1, || managed::with_scratch(&x, &mut y, N));
        assert_eq!(counter("device_allocations_peak"), 2);
    }) else {
        return;
    };
    program.unaudited().run();
}

#[test]
fn a_scratch_array_keeps_its_type_and_its_bounds() {
    let (x, mut got, mut want) = (ramp(N), vec![0.0; N], vec![0.0; N]);
    fuses(3, 1, || managed::with_scratch(&x, &mut got, N));
    plain::with_scratch(&x, &mut want, N);
    assert_eq!(got, want);
    got.fill(9.0);
    let panic = catch_panic(|| managed::with_scratch(&x, &mut got, N - 1));
    assert!(panic.message.contains("the len is 5002") && got == [9.0; N]);
}

#[test]
fn a_total_that_ends_a_run_keeps_its_bits() {
    for len in [N, 40_001] {
        let weights = Vec::from_iter((0..len).map(|k| k as u8));
        let (mut got, mut want) = ([ramp(len), ramp(len)], [ramp(len), ramp(len)]);
        let [u, r] = &mut got;
        let totals = fuses(7, 3, || managed::descend(u, r, &weights));
        let [u, r] = &mut want;
        assert_eq!(totals.map(f32::to_bits), plain::descend(u, r, &weights).map(f32::to_bits));
        assert!(got == want);
        assert_eq!(
            managed::totals(&ramp(len)).map(f32::to_bits),
            plain::totals(&ramp(len)).map(f32::to_bits)
        );
    }
}

#[test]
fn formats_and_operands_see_what_a_run_has_written() {
    let (x, mut y) = (ramp(N), vec![0.0; N]);
    assert!(managed::observed_late(&x, &mut y) == (format!("{x:?}"), 4.0 * N as f32));
    assert!(plain::observed_late(&x, &mut y) == (format!("{x:?}"), 4.0 * N as f32));
    assert_eq!(managed::counts_beside(&mut y), plain::counts_beside(&mut y));
}

#[test]
fn an_inner_loop_reads_old_values_before_it_assigns_them() {
    for reads_ahead in [managed::reads_ahead, plain::reads_ahead] {
        let mut y = vec![0.0; N];
        reads_ahead(&mut vec![7.0; 2 * N], &mut y);
        assert!(y == [8.0; N]);
    }
}

#[test]
fn loops_whose_types_are_unusual_or_inferred_late_still_compile() {
    struct Mesh;
    impl Mesh {
        fn len(&self) -> u32 {
            N as u32
        }
    }
    #[gpu_managed]
    fn run(mesh: &Mesh, a: &mut [u32], b: &mut [u32]) {
        gpu_for!(0..mesh.len(), |i| a[i as usize] = i);
        gpu_for!(0..b.len(), |i| b[i] = 1);
        let mut t = vec![Default::default(); N];
        gpu_for!(0..N, |i| t[i] = a[i]);
        gpu_for!(0..N, |i| b[i] = t[i]);
    }
    let (mut a, mut b) = (vec![0; N], vec![0; N]);
    fuses(4, 3, || run(&Mesh, &mut a, &mut b));
    assert!(b.into_iter().eq(0..N as u32));
}

#[test]
fn loops_that_use_each_others_elements_run_in_turn() {
    let (mut got, mut want) = (ramp(N), ramp(N));
    fuses(2, 2, || managed::fold_in_half(&mut got));
    plain::fold_in_half(&mut want);
    assert_eq!(got, want);
}

#[test]
fn a_panic_leaves_earlier_loops_done_and_later_ones_undone() {
    for divide in [managed::divide, plain::divide] {
        let (mut a, mut b, mut c) = (vec![5; N], vec![0; N], vec![0; N]);
        a[N / 2] = 0;
        assert_eq!(catch_panic(|| divide(&mut a, &mut b, &mut c)).message, "attempt to divide by zero");
        assert!(b == [0; N] && c == [7; N]);
    }
    let (x, mut y, mut t) = (ramp(N), vec![9.0; N - 1], vec![9.0; N]);
    assert!(catch_panic(|| managed::pipeline(&x, &mut y, &mut t)).message.contains("out of bounds"));
    assert!(!t.contains(&9.0));
}

#[test]
fn a_captured_divisor_fuses_unless_it_is_zero() {
    for columns in [managed::columns, plain::columns] {
        let (mut a, mut b) = (vec![0; N], vec![0; N]);
        assert!(catch_panic(|| columns(&mut a, &mut b, 0)).message.contains("divisor of zero"));
        assert!(a.into_iter().eq(0..N));
    }
    let (mut a, mut b) = (vec![0; N], vec![0; N]);
    fuses(2, 1, || managed::columns(&mut a, &mut b, 7));
    assert!(b.into_iter().eq((0..N).map(|i| i % 7)));
}

#[test]
fn captures_that_borrow_from_each_other_still_compile() {
    struct Fields {
        a: Vec<u32>,
        b: Vec<u32>,
    }
    #[gpu_managed]
    fn run(fields: &std::sync::Mutex<Fields>) -> Vec<u32> {
        let (mut all, mut copy) = (vec![1; N], vec![0; N]);
        let part = &all[..];
        gpu_for!(0..N, |i| copy[i] = part[i]);
        gpu_for!(0..N, |i| all[i] = 2);
        let mut rows = Vec::new();
        let alias = &mut rows;
        alias.push(&all[..]);
        gpu_for!(0..N, |i| copy[i] ^= rows[0][i]);
        gpu_for!(0..N, |i| all[i] = copy[i]);
        let mut fields = fields.lock().unwrap();
        gpu_for!(0..N, |i| fields.a[i] = 4);
        gpu_for!(0..N, |i| fields.b[i] = 5);
        all
    }
    let fields = Fields { a: vec![0; N], b: vec![0; N] }.into();
    assert_eq!(run(&fields), [3; N]);
    let Fields { a, b } = fields.into_inner().unwrap();
    assert!(a == [4; N] && b == [5; N]);
}

#[test]
fn methods_fuse_their_fields_and_accumulators() {
    struct Particles {
        position: Vec<f64>,
        velocity: GpuVec<f64>,
    }
    #[gpu_managed]
    impl Particles {
        fn step(&mut self, dt: f64) -> f64 {
            let mut farthest = 0f64;
            gpu_for!(0..self.position.len(), |i| self.velocity[i] -= dt * self.position[i]);
            gpu_for!(0..self.velocity.len(), |i| self.position[i] += dt * self.velocity[i]);
            gpu_for!(0..self.position.len(), |i| farthest = farthest.max(self.position[i]));
            farthest
        }
    }
    let mut particles = Particles { position: vec![2.0; N], velocity: GpuVec::filled(N, 0.0) };
    assert_eq!(fuses(3, 1, || particles.step(0.5)), 1.5);
}

#[test]
fn a_fault_in_a_fused_kernel_loses_nothing() {
    let Some(program) = harness::simulated(|| {
        let weights = vec![3; N];
        let run = |is_managed| {
            let (mut u, mut r) = (ramp(N), ramp(N));
            (if is_managed { managed::descend } else { plain::descend })(&mut u, &mut r, &weights);
            u
        };
        let want = run(false);
        for (call, count) in [("cuLaunchKernel", 3), ("cuMemcpyHtoD", 1)] {
            for nth in 1..=count {
                fail_once(call, nth, 999);
                assert!(run(true) == want, "{call} {nth}");
            }
        }
        assert_eq!(counter("injected"), 4);
    }) else {
        return;
    };
    program.unaudited().run();
}
