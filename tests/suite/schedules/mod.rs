//! Each way in which a kernel deals iterations to threads, at the sizes and offsets where it changes.

/// Runs a loop serially and through `gpu_for!`, each on its own copy of the array `$out`, and compares the two.
/// On a GPU the launch's event must have the text `$wanted`.
macro_rules! compare {
    ($wanted:expr, $out:ident, $ranges:expr, |$($index:ident),+| $body:expr) => {{
        let before = $out.clone();
        compare!(@serially $ranges, $($index),+, { $body; });
        let serial = std::mem::replace(&mut $out, before);
        let events = $crate::harness::events_of(|| gpu_for!($ranges, |$($index),+| $body));
        let wrong = $out.iter().zip(serial.iter()).position(|(a, b)| a != b);
        assert_eq!(wrong, None, "over {:?}: {events}", $ranges);
        super::assert_scheduled($wanted, &events);
    }};
    (@serially $ranges:expr, $i:ident, $body:block) => {
        for $i in $ranges $body
    };
    (@serially $ranges:expr, $i:ident, $j:ident, $body:block) => {
        for $i in $ranges.0 { for $j in $ranges.1 $body }
    };
    (@serially $ranges:expr, $i:ident, $j:ident, $k:ident, $body:block) => {
        for $i in $ranges.0 { for $j in $ranges.1 { for $k in $ranges.2 $body } }
    };
}

mod accumulation;
pub mod choices;
mod cost;
mod cpu;
mod helper_spellings;
mod helpers;
mod interiors;
mod ordered;
mod products;
mod reductions;
mod reports;
mod runs;
mod shapes;
mod transposes;
mod walks;

/// Lengths on both sides of a vector, a warp, a block and a tile.
const LENGTHS: [usize; 16] = [0, 1, 3, 4, 5, 31, 33, 127, 129, 511, 1023, 1025, 4097, 8191, 8193, 40_001];

/// A hash of a position.
fn mix(i: usize) -> u32 {
    let h = (i as u32 + 1).wrapping_mul(2_654_435_761);
    (h ^ (h >> 15)).wrapping_mul(2_246_822_519) >> 4
}

fn mixed(len: usize) -> Vec<u32> {
    (0..len).map(mix).collect()
}

/// Whether a kernel's threads can all be in use: the simulator would take minutes.
fn on_real_gpu() -> bool {
    gpu_for::Device::current().is_gpu() && !crate::harness::on_simulator()
}

/// What the number of iterations must be multiplied by for the device to schedule them as the simulator does. This
/// is its square root.
fn scale() -> usize {
    if on_real_gpu() { 9 } else { 1 }
}

fn floats(len: usize) -> Vec<f32> {
    (0..len).map(|i| (mix(i) % 2001) as f32 / 1000.0 - 1.0).collect()
}

#[track_caller]
fn assert_scheduled(wanted: &str, events: &str) {
    let launches = String::from_iter(events.lines().filter(|line| line.starts_with("message=launch")));
    let is_traced = gpu_for::Device::current().is_gpu() && !wanted.is_empty();
    assert!(!is_traced || launches.contains(wanted), "no `{wanted}` in: {launches}");
}
