//! Slices and text in messages, and `dbg!`.

use gpu_for::prelude::*;

use crate::harness::{self, catch_panic};

/// The body must panic at index 1, in a loop just as it does serially.
macro_rules! panics_alike {
    (|$i:ident| $body:expr) => {{
        let want = catch_panic(|| (1..2usize).for_each(|$i| $body));
        let got = catch_panic(|| gpu_for!(1..2usize, |$i| $body));
        assert_eq!(got.message, want.message);
    }};
}

#[derive(Clone, Copy, Debug, PartialEq, GpuType)]
struct Cell {
    err: u8,
    weight: Option<f64>,
}

const GREETING: &str = "gr\u{fc}\u{df} \"dich\"\0;";

#[gpu_fn]
fn parity(n: usize) -> &'static str {
    const ODD: &str = "odd";
    if n % 2 == 0 { "even" } else { ODD }
}

#[test]
fn slices_show_as_in_rust() {
    let (words, table) = (vec![1u16, 2, 3, 4, 5, 6], [0.5f32; 40]);
    let cells = vec![Cell { err: 1, weight: None }, Cell { err: 2, weight: Some(-0.0) }];
    panics_alike!(|i| panic!(
        "{} {:?} {:02x?} {:?} {words:?}",
        i as u8,
        &words[i..3],
        words[i..].first_chunk::<2>(),
        &words[..0]
    ));
    panics_alike!(|i| panic!("{:#?} {:?} {:.2?} {}", &cells[..], &cells[i..], &table[i..4], i as u8));
    panics_alike!(|i| {
        let mut own = [[i as i128; 2], [7, 8]];
        let rows = [&words[..i], &words[i..]];
        panic!("{:?} {:?} {:?}", &rows[..], rows, &mut own[i..]);
    });
    panics_alike!(|i| {
        let found = (words.get(i..), words.get(9..), words[..].split_first());
        panic!("{found:?} {:?} {:?} {:?}", (1u8, &words[i..]), (i, true, "x"), words.binary_search(&9));
    });
}

#[test]
fn a_written_array_can_be_shown() {
    let mut m = vec![1, 2, 3, 4];
    let panic = catch_panic(|| {
        gpu_for!(1..2, |r| {
            m[r * 2] = 0;
            assert_eq!(m[r * 2..][..2], [3, 4], "in {:?} of {m:?}", &m[r * 2..r * 2 + 2]);
        })
    });
    assert_eq!(
        panic.message,
        "assertion `left == right` failed: in [0, 4] of [1, 2, 0, 4]\n  left: [0, 4]\n right: [3, 4]"
    );
}

#[test]
fn text_shows_as_in_rust() {
    let (owned, borrowed) = (String::from("a longer \u{e9}tiquette"), &GREETING[..4]);
    let width = 8;
    panics_alike!(|i| {
        let size = match i {
            0 => "",
            _ => "some\0",
        };
        panic!(
            "{size:>width$}|{size:?}|{:.2}|{GREETING:?}|{owned}|{borrowed}|{:?}",
            parity(i),
            Some(parity(i + 1))
        );
    });
    panics_alike!(|i| assert!(parity(i) < "f", "{} {}", &owned[i..8], concat!("a", 1)));
    panics_alike!(|i| _ = [i].get(1).expect(borrowed));
    panics_alike!(|i| Err(parity(i)).expect(&owned));

    gpu_for!(2..3, |i| assert_eq!(&owned[i..i + 4], "long"));
    for (start, end) in [(10, 12), (0, 10), (10, 10)] {
        let panic = catch_panic(|| gpu_for!(0..1, |_| println!("{}", &owned[start..end])));
        assert!(panic.message.contains("byte index 10 is not a char boundary"), "{panic:?}");
    }
}

#[test]
fn assertions_compare_slices_and_text() {
    let (m, name) = (vec![1, 2, 3, 1, 2, 4], String::from("even"));
    panics_alike!(|i| assert_eq!(m[i * 3..][..3], m[..3]));
    panics_alike!(|i| assert_eq!([1, 2], m[i..]));
    panics_alike!(|i| assert_ne!(&m[i..2], &[2], "row {i}"));
    panics_alike!(|i| assert_eq!(m, [i as i32]));
    panics_alike!(|i| assert_eq!(name, parity(i)));
    panics_alike!(|i| assert_ne!(parity(i), "odd"));
    panics_alike!(|i| assert_eq!(m.get(i..3), None));
    gpu_for!(0..2, |i| {
        assert_eq!(m[i * 3..][..2], m[..2]);
        assert_ne!(parity(i), "eve");
        assert_eq!(parity(2 * i), name);
    });
}

#[test]
fn a_panic_with_too_many_values_says_so() {
    let (long, line) = (vec![7u32; 2000], line!() + 1);
    let panic = catch_panic(|| gpu_for!(0..1, |i| assert_eq!(long[i..], [0])));
    let start = if Device::current().is_gpu() {
        "gpu-for: the loop panicked, and its message's 8012 bytes"
    } else {
        "assertion"
    };
    assert!(panic.message.starts_with(start) && panic.line == line, "{panic:?}");
}

#[test]
fn prints_of_any_length_follow_each_other() {
    let program = harness::program(|| {
        let (bytes, huge) = (vec![1u8, 2, 3], vec![0u64; 1 << 17]);
        gpu_for!(0..1, |_| (0..4).for_each(|k| println!("{:?} {}", &bytes[..k], parity(k))));
        if Device::current().is_gpu() {
            gpu_for!(0..1, |_| println!("{huge:?}"));
        }
    });
    assert_eq!(program.run().stdout, "[] even\n[1] odd\n[1, 2] even\n[1, 2, 3] odd\n");
}

#[test]
#[rustfmt::skip]
fn dbg_prints_what_std_does_and_gives_its_value_back() {
    #[gpu_fn]
    fn traced(x: &mut u32) -> u32 {
        *dbg!(&mut *x) += 1;
        dbg!();
        let (a, b) = std::dbg!(*x+1, [*x; 2][..].first().copied(),);
        dbg!(a  *  b.unwrap(),) + dbg!(dbg!("{}") == "", 0).1
    }
    let line = line!();
    let program = harness::program(|| {
        let mut items = vec![1u32, 2];
        assert_eq!(traced(&mut 2), 12);
        eprintln!("----");
        gpu_for!(1..2, |i| items[i] = traced(&mut { items[i] }));
        eprintln!("----");
        gpu_for!(0..1, |i| items[i] = dbg!(items[i]+5));
        assert_eq!(items, [6, 12]);
    });
    let stderr = program.run().stderr;
    let parts: Vec<&str> = stderr.split("----\n").collect();
    assert_eq!(parts[1], parts[0]);
    assert_eq!(parts[2], format!("[{}:{}:39] items[i]+5 = 6\n", file!(), line + 7));
}
