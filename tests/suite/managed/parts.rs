//! Parts of an array, which the host borrows between loops.

use std::ops::{Deref, DerefMut, Range};

use gpu_for::prelude::*;
use gpu_for::profile;

use crate::harness::catch_panic;

const N: usize = 4000;

/// Asserts the elements of four bytes that go up and come down, on a GPU.
#[track_caller]
fn moving<R>(up: usize, down: usize, work: impl FnOnce() -> R) -> R {
    let (result, used) = profile(work);
    if Device::current().is_gpu() {
        assert_eq!((used.bytes_to_device / 4, used.bytes_to_host / 4), (up as u64, down as u64));
    }
    result
}

/// Defines a function with the attribute, and a twin without it.
macro_rules! twins {
    (fn $managed:ident / $plain:ident $parameters:tt -> $result:ty $body:block) => {
        #[gpu_managed]
        fn $managed $parameters -> $result $body
        fn $plain $parameters -> $result $body
    };
}

fn numbers() -> Vec<u32> {
    (0..N as u32).collect()
}

#[test]
fn a_halo_exchange_moves_only_its_rows() {
    twins! {
        fn managed / plain(mut u: Vec<u32>, w: usize) -> Vec<u32> {
            let mut next = vec![0; N];
            for _ in 0..10 {
                gpu_for!(0..N, |i| next[i] = u[i] ^ u[(i + N - w) % N] >> 1 ^ u[(i + w) % N] << 1);
                std::mem::swap(&mut u, &mut next);
                let last = u[u.len() - 2 * w..][..w].to_vec();
                u[..w].copy_from_slice(&last);
            }
            u[w..=2 * w - 1].to_vec()
        }
    }
    assert_eq!(moving(N + 9 * 8, 21 * 8, || managed(numbers(), 8)), plain(numbers(), 8));
}

#[test]
fn a_borrowed_part_may_outlive_its_statement_and_loops_that_read() {
    fn double(part: &mut [u32]) {
        part.iter_mut().for_each(|x| *x *= 2);
    }
    twins! {
        fn managed / plain(u: &mut [u32], rows: Range<usize>) -> [u32; 3] {
            gpu_for!(0..N, |i| u[i] += 1);
            let (sent, one) = (&u[rows.clone()], u[100]);
            let total = gpu_reduce!(0..N, 0, |i| u[i], |a, b| a + b);
            let seen = sent.iter().sum::<u32>() + one;
            let received = &mut u[N - 5..];
            double(received);
            received[0] = seen;
            [total, seen, gpu_reduce!(0..N, 0, |i| u[i], |a, b| a + b)]
        }
    }
    let (mut got, mut want) = (numbers(), numbers());
    assert_eq!(moving(N + 5, N, || managed(&mut got, 10..30)), plain(&mut want, 10..30));
    assert_eq!(got, want);
}

#[test]
fn a_part_of_an_array_that_loops_only_read_goes_up_alone() {
    twins! {
        fn managed / plain(u: &mut Vec<u32>) -> u32 {
            let mut total = 0;
            for step in 0..5 {
                u[step * 10..step * 10 + 3].fill(7);
                u[50] = u[..4].iter().sum();
                total += gpu_reduce!(0..N, 0, |i| u[i], |a, b| a + b);
            }
            total
        }
    }
    assert_eq!(moving(N + 4 * 8, 0, || managed(&mut numbers())), plain(&mut numbers()));
}

#[derive(Clone, Debug, PartialEq, GpuView)]
struct Strip {
    cells: Vec<u32>,
}

#[gpu_fn]
impl Strip {
    fn step(&mut self, i: usize) {
        self.cells[i] = self.cells[i] * 3 + 1;
    }
}

#[test]
fn a_field_lends_its_parts_whether_or_not_its_struct_is_captured() {
    macro_rules! check {
        ($strip:ident, $i:ident, $step:expr) => {{
            twins! {
                fn managed / plain($strip: &mut Strip) -> () {
                    for _ in 0..4 {
                        gpu_for!(0..N, |$i| $step);
                        let edge: u32 = $strip.cells[1..4].iter().sum();
                        $strip.cells[N - 2..].fill(edge);
                    }
                }
            }
            let [mut got, mut want] = [(); 2].map(|()| Strip { cells: numbers() });
            moving(N + 3 * 2, N + 3 * 5, || managed(&mut got));
            plain(&mut want);
            assert_eq!(got, want);
        }};
    }
    check!(strip, i, strip.cells[i] = strip.cells[i] * 3 + 1);
    check!(strip, i, strip.step(i));
}

#[test]
fn a_sweep_a_whole_use_and_a_panic_all_see_current_values() {
    twins! {
        fn managed / plain(u: &mut Vec<u32>, end: usize) -> u32 {
            gpu_for!(0..N, |i| u[i] += 5);
            let mut total = 0;
            for k in 0..N / 2 {
                total += u[2 * k..2 * k + 2].iter().max().unwrap();
            }
            gpu_for!(0..N, |i| u[i] *= 2);
            u[3..6].reverse();
            u.push(u[u[0] as usize..][..2].iter().sum());
            gpu_for!(0..N, |i| u[i] += 1);
            total += u[N - 1..end].iter().sum::<u32>();
            gpu_for!(0..N, |i| u[i] += 1);
            total
        }
    }
    let (mut got, mut want) = (numbers(), numbers());
    assert_eq!(managed(&mut got, N + 1), plain(&mut want, N + 1));
    assert_eq!(catch_panic(|| managed(&mut got, 9 * N)), catch_panic(|| plain(&mut want, 9 * N)));
    assert_eq!(got, want);
}

#[test]
fn a_gpu_vec_reads_and_writes_ranges() {
    let mut v = GpuVec::filled(N, 1u32);
    assert_eq!(moving(0, 0, || v.read_range(5..8).to_vec()), [1; 3]);
    v = GpuVec::filled(N, 1);
    gpu_for!(0..N, |i| v[i] += i as u32);
    assert_eq!(
        moving(0, 3, || (v.read_range(5..=7), v.read_range(6..8), v.read_range(N..))),
        (&[6, 7, 8][..], &[7, 8][..], &[][..])
    );
    moving(0, 400, || (0..400).for_each(|k| assert_eq!(v.read_range(10 + k..11 + k), [11 + k as u32])));
    moving(0, 0, || v.write_range(N - 2.., &[0, 0]));
    let sum = |v: &GpuVec<u32>| gpu_reduce!(0..N, 0, |i| v[i] as usize, |a, b| a + b);
    assert_eq!(moving(2, 0, || sum(&v)), (N - 2) * (N - 1) / 2);
    moving(0, 5, || {
        assert_eq!(v[1000..1002], [1001, 1002]);
        v[..3].fill(0);
    });
    assert_eq!(moving(3, 0, || sum(&v)), (N - 2) * (N - 1) / 2 - 6);

    let plain = vec![0; N];
    assert_eq!(
        catch_panic(|| v.read_range(..N + 1).len()).message,
        catch_panic(|| plain[..N + 1].len()).message
    );
    assert_eq!(
        catch_panic(|| v.write_range(0..3, &[1])).message,
        "the range has 3 elements, but there are 1 values"
    );
    assert!(v.into_vec().into_iter().eq([0; 3].into_iter().chain(4..N as u32 - 1).chain([0; 2])));
}

#[test]
fn an_element_may_be_changed_by_any_method_or_lead_to_the_others() {
    #[derive(Clone, Copy, GpuType)]
    struct Meter(u32);
    impl Meter {
        fn get(&mut self) -> u32 {
            self.0 += 100;
            self.0
        }
    }
    #[gpu_managed]
    fn read(meters: &mut [Meter], u: &mut [u32]) -> [u32; 2] {
        let mut seen = [0; 2];
        for _ in 0..3 {
            gpu_for!(0..N, |i| (meters[i].0, u[i]) = (meters[i].0 + 1, u[i] + 1));
            seen = [meters[5].get(), (std::ptr::from_ref(&u[0]).addr() % 4) as u32];
        }
        seen
    }
    let meters = &mut [Meter(0); N];
    assert_eq!(moving(2 * N + 2, 4 * N + 2, || read(meters, &mut numbers())), [303, 0]);
}

#[test]
fn a_deref_that_replaces_the_array_finds_it_at_home() {
    struct Plate {
        u: Vec<u32>,
        time: u32,
    }
    /// Each mutable use gives the array a new allocation.
    struct Restless(Plate);
    impl Deref for Restless {
        type Target = Plate;
        fn deref(&self) -> &Plate {
            &self.0
        }
    }
    impl DerefMut for Restless {
        fn deref_mut(&mut self) -> &mut Plate {
            self.0.u = self.0.u.clone();
            &mut self.0
        }
    }
    twins! {
        fn managed / plain(plate: &mut Restless) -> u32 {
            gpu_for!(0..N, |i| plate.u[i] += 1);
            let edge: u32 = plate.u[..4].iter().sum();
            plate.time += edge;
            plate.u.iter().sum()
        }
    }
    let [mut got, mut want] = [(); 2].map(|()| Restless(Plate { u: numbers(), time: 0 }));
    assert_eq!((managed(&mut got), got.time), (plain(&mut want), want.time));
}
