//! Users' own methods, functions and macros with the names of std's.

use std::cell::Cell;

use gpu_for::prelude::*;

use super::{ARRAY, N, moving, ramp, sum};

/// Gives `$target` a `len` and an `is_empty` that look at the elements, and calls them between loops.
macro_rules! lengths {
    ($($test:ident: $target:ty, ($($receiver:tt)*) $this:ident, $array:expr;)*) => {$(
        #[test]
        #[allow(unused_mut, clippy::wrong_self_convention)]
        fn $test() {
            trait Occupied {
                fn len($($receiver)* $this) -> u16;
                fn is_empty($($receiver)* $this) -> bool;
            }
            impl Occupied for $target {
                fn len($($receiver)* $this) -> u16 {
                    $this.iter().filter(|&&x| x != 0).count() as u16
                }
                fn is_empty($($receiver)* $this) -> bool {
                    $this.iter().all(|&x| x == 0)
                }
            }
            #[gpu_managed]
            fn run() -> (u16, bool) {
                let (mut a, mut b) = ($array, $array);
                gpu_for!(0..3, |i| a[i] = 0);
                gpu_for!(0..N, |i| b[i] = 0);
                (a.len(), b.is_empty())
            }
            assert_eq!(run(), (N as u16 - 3, true));
        }
    )*};
}
lengths! {
    len_by_value_on_a_vec: Vec<u32>, () self, vec![1u32; N];
    len_by_value_on_a_boxed_vec: Vec<u32>, () self, Box::new(vec![1u32; N]);
    len_by_value_on_an_array: [u32; N], () self, [1u32; N];
    len_by_reference_on_an_array: [u32; N], (&) self, [1u32; N];
    len_by_mutable_reference_on_an_array: [u32; N], (&mut) self, [1u32; N];
    len_by_reference_on_a_box: Box<[u32]>, (&) self, Box::<[u32]>::from([1; N]);
    len_by_mutable_reference_on_a_borrowed_vec: Vec<u32>, (&mut) self, &mut vec![1u32; N];
    len_by_mutable_reference_on_a_slice: [u32], (&mut) self, &mut [1u32; N][..];
    len_by_reference_on_a_reference: &mut [u32], (&) self, &mut [1u32; N][..];
}

/// Gives `$target` a `fill` that only counts the elements of one value.
macro_rules! fills {
    ($($test:ident: $target:ty, ($($receiver:tt)*) $this:ident, $array:expr;)*) => {$(
        #[test]
        #[allow(unused_mut)]
        fn $test() {
            trait Count {
                fn fill($($receiver)* $this, value: impl Into<u32>) -> usize;
            }
            impl Count for $target {
                fn fill($($receiver)* $this, value: impl Into<u32>) -> usize {
                    let value = value.into();
                    $this.iter().filter(|&&x| x == value).count()
                }
            }
            #[gpu_managed]
            fn run() -> usize {
                let mut a = $array;
                gpu_for!(0..3, |i| a[i] = 7);
                a.fill(7u8)
            }
            assert_eq!(run(), 3);
        }
    )*};
}
fills! {
    fill_by_value_on_a_vec: Vec<u32>, () self, ramp(10);
    fill_by_mutable_reference_on_a_vec: Vec<u32>, (&mut) self, ramp(10);
    fill_by_reference_on_a_borrowed_vec: Vec<u32>, (&) self, &mut ramp(10);
    fill_by_mutable_reference_on_an_array: [u32; N], (&mut) self, [0u32; N];
    fill_by_reference_on_a_slice: [u32], (&) self, ramp(10);
}

#[test]
fn a_len_that_changes_the_array_is_seen_by_the_next_loop() {
    trait Trim {
        fn len(&mut self) -> usize;
    }
    impl Trim for Vec<u32> {
        fn len(&mut self) -> usize {
            self.retain(|&x| x % 2 == 0);
            Vec::len(self)
        }
    }
    #[gpu_managed]
    fn run(a: &mut Vec<u32>) {
        gpu_for!(0..N, |i| a[i] *= 3);
        gpu_for!(0..a.len(), |i| a[i] += 1);
    }

    let mut a = ramp(0);
    run(&mut a);
    assert_eq!(a, Vec::from_iter((0..N as u32 / 2).map(|k| 6 * k + 1)));
}

#[test]
fn methods_that_rustc_does_not_choose_cost_nothing() {
    #[allow(dead_code)]
    trait Hidden {
        fn len(&self) -> usize {
            0
        }
        fn is_empty(&self) -> bool {
            true
        }
        fn fill(&mut self, _: u32) {}
    }
    impl Hidden for [u32] {}
    #[gpu_managed]
    fn run(mut a: Vec<u32>, b: &mut [u32], mut c: Box<[u32; N]>) -> [usize; 3] {
        gpu_for!(0..N, |i| (a[i], b[i], c[i]) = (1, 2, 3));
        let lengths = [a.len(), b.len(), c.len()];
        assert!(!a.is_empty() && !b.is_empty() && !c.is_empty());
        a.fill(4);
        b.fill(5);
        c.fill(6);
        lengths
    }

    let mut b = ramp(0);
    assert_eq!(moving(0, 0, || run(ramp(0), &mut b, Box::new([0; N]))), [N; 3]);
    assert_eq!(b, [5; N]);
}

#[test]
fn a_container_and_its_elements_keep_their_own_methods() {
    #[derive(Clone, Copy, GpuType)]
    struct Level(u32);
    impl Level {
        fn clamp(&mut self, most: u32) {
            self.0 = self.0.min(most);
        }
    }
    struct Tank {
        levels: Vec<Level>,
    }
    impl Tank {
        fn len(&mut self, above: u32) -> usize {
            self.levels.iter().filter(|level| level.0 > above).count()
        }
        fn fill(&mut self, amount: u32) {
            self.levels.iter_mut().for_each(|level| level.0 += amount);
        }
    }
    #[gpu_managed]
    fn run(mut tank: Tank) -> usize {
        for _ in 0..2 {
            gpu_for!(0..N, |i| tank.levels[i].0 += 10);
            tank.levels[0].clamp(3);
            tank.fill(1);
        }
        tank.len(21)
    }

    assert_eq!(run(Tank { levels: vec![Level(0); N] }), N - 1);
}

#[test]
fn functions_and_macros_keep_their_own_meaning() {
    mod mem {
        pub fn swap(a: &mut [u32], b: &mut [u32]) {
            std::mem::swap(&mut a[0], &mut b[0]);
        }
    }
    fn drop(a: Vec<u32>) -> u32 {
        sum(&a)
    }
    thread_local!(static FAILED: Cell<u32> = const { Cell::new(0) });
    macro_rules! assert {
        ($holds:expr, $penalty:expr) => {
            FAILED.set(FAILED.get() + if $holds { 0 } else { $penalty })
        };
    }
    #[gpu_managed]
    fn run() -> u32 {
        let (mut a, mut b) = (vec![0; N], vec![0; N]);
        gpu_for!(0..N, |i| (a[i], b[i]) = (1, 5));
        mem::swap(&mut a, &mut b);
        gpu_for!(0..N, |i| a[i] += 1);
        assert!(a[1] == 0, a[0]);
        drop(a)
    }

    assert_eq!((moving(ARRAY, 3 * ARRAY + 4, run), FAILED.get()), (2 * N as u32 + 4, 6));
}
