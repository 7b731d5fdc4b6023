//! Compares a loop over arrays with serial Rust, on many grids and at the lengths where it starts to panic.

pub use crate::cases::{Case, Output};
use crate::panics::{Panic, attempt};
use crate::{Random, Tally};

/// How many cells the grids have. The last two are enough for several blocks and threads.
const SIZES: [usize; 10] = [1, 3, 8, 20, 33, 64, 150, 400, 2600, 5000];
/// One loop in eight also runs on a grid whose arrays cross the bus in chunks.
const HUGE: usize = 250_000;

/// Runs one iteration of a serial loop.
pub type Iterate<'a> = &'a mut dyn FnMut(&mut dyn FnMut());

pub struct Nest {
    pub seed: u64,
    pub axes: usize,
    /// The arrays that it names. A list of lengths has those that it reads first.
    pub reads: &'static [&'static str],
    pub writes: &'static [&'static str],
    pub serial: fn(&Case, &mut Output, Iterate),
    pub device: fn(&Case, &mut Output),
    /// How far below its serial copy each line of the device's loop is.
    pub lines_apart: u32,
}

impl Nest {
    pub(crate) fn compare(&self, tally: &mut Tally) {
        let mut random = Random::new(self.seed);
        tally.bodies += 1;
        for size in SIZES.into_iter().chain((random.below(8) == 0).then_some(HUGE)) {
            let mut case = Case::new(&mut random, self.axes, size);
            for lens in self.lengths(&mut case, &mut random) {
                if let Some(difference) = self.difference(&mut case, &lens, tally) {
                    println!("nest_{}: {difference}, for {case}, lengths {lens:?}", self.seed);
                    tally.differences += 1;
                    return;
                }
            }
        }
    }

    /// The least lengths at which the loop finishes, some longer ones, and some at which it panics.
    fn lengths(&self, case: &mut Case, random: &mut Random) -> Vec<Vec<usize>> {
        let (n, count) = (case.n, self.reads.len() + self.writes.len());
        let mut tried = [1, 2, 4, 8, 16].into_iter().map(|factor| vec![factor * (n + 120); count]);
        let Some(mut least) = tried.find(|lens| self.finishes(case, lens)) else {
            return Vec::from_iter((n < HUGE / 2).then(|| vec![n; count]));
        };
        if n >= HUGE / 2 {
            return vec![least];
        }
        for array in 0..count {
            let (mut from, mut enough) = (0, least[array]);
            while from < enough {
                least[array] = (from + enough) / 2;
                if self.finishes(case, &least) { enough = least[array] } else { from = least[array] + 1 }
            }
            least[array] = enough;
        }
        let longer = least.iter().map(|&len| len.max([len + 1, len + 9, n / 2, n - 1, n, n + 1][random.below(6)]));
        let longer: Vec<_> = longer.collect();
        let (mut short, array) = (longer.clone(), random.below(count));
        short[array] = least[array].saturating_sub(1);
        vec![least, longer, short]
    }

    fn finishes(&self, case: &mut Case, lens: &[usize]) -> bool {
        case.resize(self.reads, lens);
        attempt(&mut || (self.serial)(case, &mut self.output(lens), &mut |iteration| iteration())).is_none()
    }

    fn output(&self, lens: &[usize]) -> Output {
        Output::new(self.writes, &lens[self.reads.len()..])
    }

    fn difference(&self, case: &mut Case, lens: &[usize], tally: &mut Tally) -> Option<String> {
        case.resize(self.reads, lens);
        let (mut want, mut got) = (self.output(lens), self.output(lens));
        // The device may report any iteration that fails.
        let mut panics = Vec::new();
        let outside = attempt(&mut || (self.serial)(case, &mut want, &mut |iteration| panics.extend(attempt(iteration))));
        panics.extend(outside);
        *if panics.is_empty() { &mut tally.values } else { &mut tally.panics } += 1;

        // Which iteration takes a shared sum out of its type, and so skips its later checks, depends on the order.
        let allows = |want: &Panic, got| want.allows(got, self.lines_apart) || want.message == "attempt to add with overflow";
        match (&attempt(&mut || (self.device)(case, &mut got)), panics.first()) {
            (None, None) => got.difference(&want),
            (Some(got), _) if panics.iter().any(|want| allows(want, got)) => None,
            (got, first) => Some(format!("the panic is {got:?}, and the first in serial Rust is {first:?}")),
        }
    }
}
