//! A chain panics where the serial one would, and nowhere else.

use gpu_for::prelude::*;

use crate::harness::{self, catch_panic, heap};

/// Fives, with a one and then two zeros among them.
fn divisors() -> Vec<i32> {
    let mut a = vec![5; 20_000];
    (a[9000], a[9001], a[15_000]) = (1, 0, 0);
    a
}

#[test]
fn a_search_shows_nothing_of_the_items_after_its_answer() {
    let program = harness::program(|| {
        let a = divisors();
        same!(a.iter().all(|x| 10 / x == 2));
        same!(a.iter().filter(|x| 10 / **x > 0).take(9001).count());
        same!(a.iter().filter(|x| 10 / **x > 0).enumerate().find(|(_, x)| **x == 1));
        let found = gpu!((0..30_000).position(|i| {
            if a[i] < 5 {
                eprintln!("at {i}");
            }
            a[i] == 1
        }));
        assert_eq!(found, Some(9000));
    });
    assert_eq!(program.run().stderr, "at 9000\n");
}

#[test]
fn a_search_panics_at_the_first_item_that_does() {
    let a = divisors();
    let (panic, line) = (catch_panic(|| gpu!((0..40_000).any(|i| a[i + 1] == 7))), line!());
    assert_eq!(
        (&*panic.message, panic.line),
        ("index out of bounds: the len is 20000 but the index is 20000", line)
    );
}

#[test]
fn a_filter_whose_items_are_counted_panics_once_the_chain_gets_there() {
    let a = divisors();
    let panic = catch_panic(|| gpu!(a.iter().filter(|x| 10 / **x > 0).enumerate().any(|(k, _)| k > 9000)));
    assert_eq!(panic.message, "attempt to divide by zero");
}

#[test]
fn closures_run_for_the_items_that_are_passed_over() {
    let a = divisors();
    let skipped = |count| gpu!(a[9002..].iter().map(|x| 10 / x).skip(7000).take(count).count());
    assert_eq!((catch_panic(|| skipped(1)).message.as_str(), skipped(0)), ("attempt to divide by zero", 0));
}

#[test]
fn a_panic_names_the_line_in_its_closure() {
    let mut a = divisors();
    let panic = catch_panic(|| {
        gpu!(a.iter_mut().for_each(|x| {
            *x /= *x;
        }))
    });
    assert_eq!((&*panic.message, panic.line), ("attempt to divide by zero", line!() - 3));
}

#[test]
fn bad_arguments_panic_with_the_usual_words() {
    let (a, zero) = (divisors(), 0);
    macro_rules! same_panic {
        ($($chain:tt)*) => {
            assert_eq!(catch_panic(|| gpu!($($chain)*)).message, catch_panic(|| $($chain)*).message)
        };
    }
    same_panic!(a[..30_000].iter().sum::<i32>());
    same_panic!(a.chunks(zero).count());
    same_panic!(a.iter().step_by(zero).count());
    assert!(
        catch_panic(|| gpu!(a.iter().zip_eq(0..3).count())).message.contains("must have the same length")
    );
    assert_eq!(catch_panic(|| gpu!((0u8..).zip(&a).count())).message, "attempt to add with overflow");
}

#[test]
fn a_collection_that_panics_leaks_nothing() {
    let program = harness::program(|| {
        let (a, mut reused) = (divisors(), vec![1, 2, 3]);
        let mut fail = || {
            catch_panic(|| gpu!(a.iter().map(|x| 10 / x).collect_into_vec(&mut reused)));
            catch_panic(|| gpu!(a.iter().filter(|x| **x != 1).map(|x| 10 / x).collect::<GpuVec<_>>()));
        };
        fail();
        let before = heap::live_bytes();
        (0..5).for_each(|_| fail());
        assert!(heap::live_bytes() < before + size_of_val(&a[..]));
        assert_eq!(reused, []);
    });
    program.env("RUST_BACKTRACE", "0").run();
}
