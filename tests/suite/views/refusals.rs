//! What only the CPU can do with such structs.

use gpu_for::prelude::*;

use super::methods::Grid;
use super::rows;
use crate::harness::assert_refused;

#[derive(GpuView)]
struct Log {
    count: u32,
    values: Vec<u32>,
}

#[gpu_fn]
impl Log {
    fn record(&mut self, k: usize) {
        self.values[k] = self.count;
        self.count += 1;
    }
}

#[test]
fn a_method_that_changes_a_shared_field_runs_in_order() {
    assert_refused("it may change `log.count`", || {
        let mut log = Log { count: 0, values: vec![0; 50_000] };
        gpu_for!(0..50_000, |k| log.record(k));
        assert!(log.count == 50_000 && log.values.into_iter().eq(0..50_000));
    });
}

#[test]
fn rows_keep_their_places() {
    assert_refused("Vec", || {
        let (mut a, mut b) = (rows(10), rows(11).split_off(1));
        gpu_for!(0..10, |k| std::mem::swap(&mut a[k], &mut b[k]));
        assert_eq!((&a[..], b), (&rows(11)[1..], rows(10)));
    });
    assert_refused("Grid", || {
        let (mut a, mut b) = (vec![Grid::new(1, 2)], vec![Grid::new(3, 4)]);
        gpu_for!(0..1, |k| std::mem::swap(&mut a[k], &mut b[k]));
        assert_eq!((a[0].width, b[0].cells.len()), (4, 2));
    });
}

#[test]
fn a_clone_may_do_more_than_copy() {
    #[derive(GpuView)]
    struct Counted<'a>(u32, &'a [u32]);

    impl Clone for Counted<'_> {
        fn clone(&self) -> Self {
            Self(self.0 + 1, self.1)
        }
    }

    assert_refused("it clones a", || {
        let (counted, mut out) = (Counted(1, &[5, 6]), [0; 2]);
        gpu_for!(0..2, |k| out[k] = counted.clone().0 * counted.1[k]);
        assert_eq!(out, [10, 12]);
    });
}

#[test]
fn threads_never_share_an_unmarked_deref() {
    #[derive(GpuView)]
    struct Watched {
        looks: std::cell::Cell<usize>,
        values: Vec<u32>,
    }

    impl std::ops::Deref for Watched {
        type Target = [u32];

        fn deref(&self) -> &[u32] {
            self.looks.set(self.looks.get() + 1);
            &self.values
        }
    }

    let (watched, mut out) = (Watched { looks: 0.into(), values: vec![1; 500_000] }, vec![0; 500_000]);
    Device::cpu().install(|| gpu_for!(0..500_000, |k| out[k] = watched[k]));
    assert_eq!((watched.looks.get(), out), (500_000, watched.values));
}
