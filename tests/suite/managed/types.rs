//! Whatever a loop can capture, it can capture in a managed function.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use gpu_for::prelude::*;

use super::{ARRAY, ELEMENT, N, moving, ramp};

#[test]
fn every_kind_of_container_stays_resident() {
    macro_rules! check {
        ($a:expr, $b:expr) => {{
            #[gpu_managed]
            fn run() -> (u32, u32) {
                let (mut a, b) = ($a, $b);
                for _ in 0..3 {
                    gpu_for!(0..a.len(), |i| a[i] += b[i]);
                }
                (a[5], gpu_reduce!(0..N, 0, |i| a[i], |x, y| x + y))
            }
            assert_eq!(moving(2 * ARRAY, ELEMENT, run), (3, 3000));
        }};
    }
    check!(vec![0u32; N], Arc::<[u32]>::from([1; N]));
    check!(vec![0u32; N].into_boxed_slice(), Arc::new(vec![1u32; N]));
    check!([0u32; N], [1u32; N]);
}

#[test]
fn a_gpu_vec_passes_through() {
    #[gpu_managed]
    fn run(a: &mut GpuVec<u32>, b: &[u32]) -> usize {
        for _ in 0..3 {
            gpu_for!(0..a.len(), |i| a[i] += b[i]);
        }
        gpu_reduce!(0..N, 0, |i| a[i], |x, y| x + y) as usize + a.len()
    }

    let mut a = GpuVec::from(vec![0; N]);
    assert_eq!(moving(2 * ARRAY, 0, || run(&mut a, &[1; N])), 4000);
    assert_eq!(a.into_vec(), [3; N]);
}

#[test]
fn tables_and_arrays_used_whole_stay_resident() {
    static TABLE: [u32; 100] = [2; 100];
    const SMALL: [u32; 2] = [1, 1];

    #[gpu_fn]
    fn first(values: &[u32]) -> u32 {
        *values.first().unwrap()
    }

    #[gpu_managed]
    fn run(a: &mut [u32], whole: &[u32]) {
        let mut weights = [1, 0];
        for _ in 0..2 {
            gpu_for!(0..a.len(), |i| a[i] += TABLE[i % 100] + SMALL[i % 2] + first(whole) + weights[1]);
            weights[1] += 10;
        }
    }

    let mut a = ramp(0);
    moving(2 * ARRAY + 400, ARRAY, || run(&mut a, &[4; N]));
    assert_eq!(a, ramp(24));
}

#[test]
fn parts_of_struct_elements_can_be_read_and_written() {
    #[derive(Clone, Copy, GpuType)]
    struct Body {
        pos: [u32; 2],
        mass: Option<u32>,
    }

    #[gpu_managed]
    fn run() -> (u32, [u32; 2]) {
        let mut bodies = vec![Body { pos: [0; 2], mass: None }; N];
        for _ in 0..2 {
            gpu_for!(0..N, |i| bodies[i].pos[0] += bodies[i].mass.unwrap_or(1));
            bodies[3].pos[1] += 5;
            bodies[3].mass = Some(10);
        }
        (bodies[2].pos[0], bodies[3].pos)
    }

    let (seen, used) = gpu_for::profile(run);
    assert_eq!(seen, (2, [11, 10]));
    assert!(used.bytes_to_host <= 4 * size_of::<Body>() as u64, "{used:?}");
}

#[test]
fn subscripts_may_be_ranges_or_types_of_the_users_own() {
    struct Last;
    impl std::ops::Index<Last> for Vec<u32> {
        type Output = u32;
        fn index(&self, _: Last) -> &u32 {
            self.last().unwrap()
        }
    }

    #[gpu_managed]
    fn run(mut a: Vec<u32>) -> (bool, u32, u32) {
        let (first_two, again) = (0..2, 0..2);
        gpu_for!(0..a.len(), |i| a[i] += 1);
        let equal = a[first_two] == [1, 2];
        gpu_for!(0..a.len(), |i| a[i] += 1);
        a[again][1] = 70;
        gpu_for!(0..a.len(), |i| a[i] += 1);
        (equal, a[Last], a[1])
    }

    assert_eq!(run(ramp(0)), (true, 1002, 71));
}

#[test]
fn a_wrapper_keeps_its_own_methods() {
    struct Rows(Vec<u32>);
    impl Rows {
        fn len(&self) -> usize {
            self.0.len() / 10
        }
    }
    impl Deref for Rows {
        type Target = [u32];
        fn deref(&self) -> &[u32] {
            &self.0
        }
    }
    impl DerefMut for Rows {
        fn deref_mut(&mut self) -> &mut [u32] {
            &mut self.0
        }
    }

    #[gpu_managed]
    fn run(mut a: Rows) -> (u32, u32) {
        for _ in 0..2 {
            gpu_for!(0..a.len(), |i| a[i] += 1);
        }
        (a[99], a[100])
    }

    assert_eq!(run(Rows(vec![0; N])), (2, 0));
}

#[test]
fn fields_behind_a_lock_can_be_mixed() {
    struct State {
        u: Vec<u32>,
        time: u32,
    }

    #[gpu_managed]
    fn run(state: &Mutex<State>, cell: &RefCell<Vec<u32>>) {
        let mut s = state.lock().unwrap();
        let mut a = cell.borrow_mut();
        for _ in 0..2 {
            gpu_for!(0..N, |i| s.u[i] += 1);
            gpu_for!(0..N, |i| a[i] += 1);
            s.time += 1;
        }
        drop(a);
        s.time += cell.borrow()[0];
    }

    let (state, cell) = (Mutex::new(State { u: ramp(0), time: 0 }), RefCell::new(ramp(0)));
    moving(3 * ARRAY, 3 * ARRAY, || run(&state, &cell));
    let State { u, time } = state.into_inner().unwrap();
    assert_eq!((u, time, cell.into_inner()), (ramp(2), 4, ramp(2)));
}

#[test]
fn literals_get_their_types_from_later_code() {
    #[gpu_managed]
    fn run() -> (f32, u8) {
        let (mut x, mut y, scale) = (vec![0.1; 4], [0; 4], 3.0);
        gpu_for!(0..4, |i| y[i] = if x[i] > 0.0 { 200 } else { 0 });
        gpu_for!(0..4, |i| x[i] *= scale);
        x[1] += 1.0;
        (x[1], y[0])
    }

    assert_eq!(run(), (0.1 * 3.0 + 1.0, 200));
}
