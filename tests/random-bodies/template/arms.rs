//! Compares bodies that are the arms of one loop with serial Rust, at many inputs.

use crate::panics::{Panic, attempt};
use crate::{Random, Tally};

const INPUTS: usize = 48;

/// Each input has three words and one real.
pub struct Inputs {
    pub words: Vec<i128>,
    pub reals: Vec<f64>,
}

impl Inputs {
    /// Half the inputs have small numbers only, so that overflow checks let many bodies finish.
    fn new(seed: u64) -> Self {
        let mut source = Random::new(seed);
        let mut random = move || source.word();
        let words = (0..3 * INPUTS).map(|k| match if k < 3 * INPUTS / 2 { 0 } else { random() & 3 } {
            0 => random() & 15,
            1 => random() % 200,
            2 => (1i128 << [7, 8, 15, 16, 31, 32, 63, 64, 127][random() as usize % 9]).wrapping_sub(random() & 1),
            _ => random(),
        });
        let reals = [0.0, -0.0, 1.0, 2.5, 0.1, 7.75, 3.0, -1.5, 1e-42, 255.5, -3e9, 1e30, 1e300, f64::INFINITY, f64::NAN, 1.0 / 3.0];
        Self { words: words.collect(), reals: reals.into_iter().cycle().take(INPUTS).collect() }
    }
}

/// Each job has one result and a row of four.
#[derive(Debug, PartialEq)]
pub struct Outputs {
    pub results: Vec<u128>,
    pub rows: Vec<i32>,
    pub checksum: u64,
}

impl Outputs {
    pub fn new(jobs: &[Job]) -> Self {
        Self { results: vec![0; jobs.len()], rows: [1, -2, 30, 400].repeat(jobs.len()), checksum: 0 }
    }
}

/// A body and an input, by position.
type Job = (usize, usize);
type Loop = fn(&[Job], &Inputs) -> Outputs;

/// The bodies of one kernel.
pub struct Bodies {
    pub seed: u64,
    pub bodies: usize,
    pub serial: Loop,
    pub device: Loop,
    /// How far below its serial copy each line of the device's loop is.
    pub lines_apart: u32,
}

fn outcome(run: Loop, jobs: &[Job], inputs: &Inputs) -> Result<Outputs, Panic> {
    let mut outputs = None;
    let panic = attempt(&mut || outputs = Some(run(jobs, inputs)));
    outputs.ok_or_else(|| panic.expect("the loop has panicked"))
}

impl Bodies {
    pub(crate) fn compare(&self, tally: &mut Tally) {
        let inputs = Inputs::new(self.seed);
        // A panic needs a launch to itself, so one input stands for all that panic alike.
        let (mut finishing, mut panicking) = (Vec::new(), Vec::<(Job, Panic)>::new());
        for job in (0..self.bodies).flat_map(|body| (0..INPUTS).map(move |input| (body, input))) {
            match outcome(self.serial, &[job], &inputs) {
                Ok(_) => finishing.push(job),
                Err(panic) if panicking.iter().any(|(other, seen)| other.0 == job.0 && *seen == panic) => {}
                Err(panic) => panicking.push((job, panic)),
            }
        }
        tally.bodies += self.bodies;
        tally.values += finishing.len();
        tally.panics += panicking.len();

        let mut alone: Vec<&[Job]> = panicking.iter().map(|(job, _)| std::slice::from_ref(job)).collect();
        if let Some(difference) = self.difference(&finishing, &inputs) {
            println!("arms_{}: {:.2000}", self.seed, difference);
            tally.differences += 1;
            alone.extend(finishing.chunks(1));
        }
        let mut reported = Vec::new();
        for jobs in alone {
            let (body, input) = jobs[0];
            if reported.len() < 3 && !reported.contains(&body) && let Some(difference) = self.difference(jobs, &inputs) {
                println!("arms_{}, body {body}, input {input}: {difference:.500}", self.seed);
                tally.differences += 1;
                reported.push(body);
            }
        }
    }

    fn difference(&self, jobs: &[Job], inputs: &Inputs) -> Option<String> {
        match (outcome(self.serial, jobs, inputs), outcome(self.device, jobs, inputs)) {
            (Ok(want), Ok(got)) if want == got => None,
            (Ok(_), Ok(_)) if jobs.len() > 1 => Some("the outputs differ".into()),
            (Err(want), Err(got)) if want.allows(&got, self.lines_apart) => None,
            (Ok(_), Err(got)) => Some(format!("only the device panics: {got:?}")),
            (want, got) => Some(format!("got {got:?}, not {want:?}")),
        }
    }
}
