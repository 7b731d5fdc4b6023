//! Compares a chain inside `gpu!` with std's own, at many lengths.

use crate::panics::attempt;
use crate::{Random, Tally};

/// The last two are enough for several blocks and threads.
const LENGTHS: [usize; 9] = [0, 1, 7, 12, 33, 100, 257, 2600, 9000];

/// Takes the two inputs, the output and some counts, and shows its value.
type Form = fn(&[i32], &[i32], &mut [i32], [usize; 4]) -> String;

pub struct Chain {
    pub seed: u64,
    pub serial: Form,
    pub device: Form,
}

impl Chain {
    pub(crate) fn compare(&self, tally: &mut Tally) {
        let mut random = Random::new(self.seed);
        tally.bodies += 1;
        for len in LENGTHS {
            let [a, b, out] = [0, 5, 3].map(|spread| {
                let len = len + random.below(spread + 1);
                Vec::from_iter((0..len).map(|_| random.below(201) as i32 - 100))
            });
            let k = [(); 4].map(|()| random.below(9));
            // What a panic leaves in the output is open.
            let [want, got] = [self.serial, self.device].map(|form| {
                let (mut out, mut value) = (out.clone(), String::new());
                attempt(&mut || value = form(&a, &b, &mut out, k)).map_or(Ok((value, out)), |panic| Err(panic.message))
            });
            *if want.is_ok() { &mut tally.values } else { &mut tally.panics } += 1;
            if got != want {
                let [got, want] = [got, want].map(|it| String::from_iter(format!("{it:?}").chars().take(200)));
                println!("chain_{}: {got}, where std gives {want}, for length {len} and {k:?}", self.seed);
                tally.differences += 1;
                return;
            }
        }
    }
}
