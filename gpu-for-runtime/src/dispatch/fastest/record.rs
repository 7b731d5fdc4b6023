//! What the launches of one loop have taken at one size, and the choice that follows. Times are in nanoseconds.

use super::load::{Load, QUEUED_LAUNCH};

/// The first launches on either side are slow, so it takes this many to know one.
const SAMPLES: u32 = 3;
/// Until the CPU has had them, the GPU must promise to be this much faster, and save more than waking threads can take.
const CLEAR_LEAD: f64 = 8.0;
const WAKING: f64 = 2e6;
/// Loads change, so the slower side gets more samples once the faster has run this many times as long as one of them.
const LAUNCHES_BETWEEN_TRIALS: u32 = 64;
/// A trial of the GPU may cost a compilation, so that must be slower by less than this.
const NARROW_LEAD: f64 = 2.0;
/// A launch that takes this long is not slow for being the first.
const LONG: f64 = 1e8;
/// Timing the GPU means waiting for it twice, which a shorter kernel would feel.
const WORTH_TIMING: f64 = 5e4;

#[derive(Debug, Default)]
pub struct Record {
    pub cpu: Pace,
    /// Launches whose data was there, and those that uploaded some, less the bus's time for that.
    gpu: Pace,
    gpu_after_upload: Pace,
    /// Set from when the GPU fails to run it until its next trial.
    pub has_failed: bool,
    launches: u32,
    /// The launches since the last trial, and those that the present one has left.
    trial: (f64, u32),
    /// An array is expected to have as many more launches as it has had, times two to this power.
    trust: i32,
    /// Since data last moved to the GPU: the launches there, and those that would pay for the move.
    stay: Option<(f64, f64)>,
}

/// The time of one operation on one side.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    each: f64,
    samples: u32,
}

impl Pace {
    /// Noise only ever adds time, so a faster launch counts at once.
    pub fn add(&mut self, time: f64, operations: f64) {
        let each = time / operations;
        self.each = if self.samples == 0 {
            each
        } else {
            each.min(0.75 * self.each + 0.25 * each.min(2.0 * self.each))
        };
        self.samples = self.samples.saturating_add(1);
    }

    fn time(self, load: &Load) -> Option<f64> {
        (self.samples > 0).then_some(self.each * load.operations)
    }
}

/// Where a launch should run.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub on_gpu: bool,
    pub reason: &'static str,
    pub has_failed: bool,
    /// What each side is expected to take, with its share of moving the data.
    pub cpu: f64,
    pub gpu: f64,
    /// Whether to wait for the GPU and time it.
    pub is_timed: bool,
    /// The launches that would pay for moving the data there.
    break_even: f64,
}

impl Record {
    /// `correction` is how far the guess for the CPU was off at another size.
    pub fn judge(&mut self, load: &Load, correction: f64) -> Verdict {
        self.launches = self.launches.wrapping_add(1);
        self.review_stay(load);
        let on_cpu = self.cpu.time(load).unwrap_or_else(|| load.cpu_guess() * correction);
        let uploading = self.gpu_after_upload.time(load);
        let on_gpu = match self.gpu.time(load) {
            Some(time) if self.gpu.samples >= SAMPLES || time > LONG => time,
            time => [time, uploading].into_iter().flatten().fold(load.gpu_guess(on_cpu), f64::min),
        };
        let is_known = |time: &f64| self.gpu_after_upload.samples >= SAMPLES || *time > LONG;
        let delay = uploading
            .filter(|time| load.absent > 0.0 && is_known(time))
            .map_or(0.0, |time| (time - on_gpu).max(0.0));
        let arrival = load.transfer(load.absent) + delay + load.transfer(load.arriving - load.absent);
        let share = load.shared_out / load.arriving.max(1.0);
        let gpu = on_gpu + arrival * (share / 2f64.powi(self.trust)).min(1.0);
        // Other loops may want the data where it is, so its way back is never shared out.
        let cpu = on_cpu + load.transfer(load.leaving);

        let is_due = self.launches.is_multiple_of(LAUNCHES_BETWEEN_TRIALS);
        self.has_failed &= !is_due;
        let may_try = load.leaving == 0.0 && (gpu < cpu || load.arriving == 0.0 && gpu < NARROW_LEAD * cpu);
        let is_trial = may_try && self.takes_trial(cpu.max(gpu) / cpu.min(gpu));
        let may_be_waking = self.cpu.samples > 0 && cpu < WAKING;
        let is_unsure =
            self.cpu.samples < SAMPLES && load.stale == 0.0 && (gpu * CLEAR_LEAD > cpu || may_be_waking);
        let (is_gpu, reason) = match gpu < cpu {
            _ if self.has_failed => (false, "the GPU has failed to run it"),
            true if is_unsure => (false, "the CPU's time is not known yet"),
            is_faster if is_trial => (!is_faster, "the slower side gets another try"),
            true if on_gpu >= on_cpu => (true, "its data is on the GPU"),
            true if on_gpu + arrival >= cpu => (true, "later launches should pay for moving its data"),
            true => (true, "the GPU is faster"),
            false if on_gpu < on_cpu => (false, "moving its data would cost more than the GPU saves"),
            false => (false, "the CPU is faster"),
        };
        let is_timed =
            self.pace_on_gpu(load).samples < SAMPLES || is_trial || is_due && on_gpu > WORTH_TIMING;
        Verdict {
            on_gpu: is_gpu,
            reason,
            has_failed: self.has_failed,
            cpu,
            gpu,
            is_timed,
            break_even: arrival / (on_cpu - on_gpu).max(1.0),
        }
    }

    /// Counts a launch whose faster side has this lead, and says whether it goes to the slower.
    fn takes_trial(&mut self, lead: f64) -> bool {
        self.trial = match self.trial {
            (_, left @ 1..) => (0.0, left - 1),
            (since, _) if since >= f64::from(LAUNCHES_BETWEEN_TRIALS) * lead => (0.0, SAMPLES),
            (since, _) => (since + 1.0, 0),
        };
        self.trial.1 > 0
    }

    /// Notes that the GPU has run the launch, and how long that took if it was timed.
    pub fn ran_on_gpu(&mut self, load: &Load, verdict: &Verdict, time: Option<f64>) {
        self.stay.get_or_insert((0.0, verdict.break_even)).0 += 1.0;
        if let Some(time) = time {
            self.pace_on_gpu(load)
                .add((time - load.transfer(load.absent)).max(QUEUED_LAUNCH), load.operations);
        }
    }

    fn pace_on_gpu(&mut self, load: &Load) -> &mut Pace {
        if load.absent > 0.0 { &mut self.gpu_after_upload } else { &mut self.gpu }
    }

    /// Once the data has left the GPU, learns whether it was worth moving.
    fn review_stay(&mut self, load: &Load) {
        match self.stay.take_if(|_| load.arriving > 0.0 && load.stale == 0.0) {
            Some((launches, needed)) if launches < needed => {
                self.trust = if self.trust > 0 { 0 } else { self.trust - 2 }
            }
            Some((launches, needed)) if launches > 2.0 * needed => self.trust = launches.log2() as i32,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs functions of so many steps over one array of 4 MB, and gives the steps that each had on the GPU. A step takes
    /// 100 µs on the CPU and 5 µs on the GPU, and the round trip of the array 340 µs.
    fn steps_on_gpu(functions: &[u32], host_reads_each_step: bool) -> Vec<u32> {
        steps_with(&mut Record::default(), functions, host_reads_each_step, 1e5, 0.0)
    }

    /// An upload takes longer than the bus does by `delay`.
    fn steps_with(
        record: &mut Record,
        functions: &[u32],
        host_reads_each_step: bool,
        cpu: f64,
        delay: f64,
    ) -> Vec<u32> {
        let mut run = |&steps: &u32| {
            let (mut is_there, mut on_gpu) = (false, 0);
            for step in 1..=steps {
                let load = Load::in_place(4e6, is_there, step);
                let verdict = record.judge(&load, 1.0);
                if verdict.on_gpu {
                    let upload = if is_there { 0.0 } else { load.transfer(load.absent) + delay };
                    record.ran_on_gpu(&load, &verdict, Some(5e3 + upload));
                    on_gpu += 1;
                } else {
                    record.cpu.add(cpu, load.operations);
                }
                is_there = verdict.on_gpu && !host_reads_each_step;
            }
            on_gpu
        };
        functions.iter().map(&mut run).collect()
    }

    #[test]
    fn a_slow_upload_is_not_taken_for_a_slow_kernel() {
        let record = &mut Record::default();
        assert_eq!(steps_with(record, &[1; 20], false, 5e5, 1e6).iter().sum::<u32>(), 3);
        assert!(matches!(steps_with(record, &[1000], false, 5e5, 1e6)[..], [990..=1000]));
    }

    #[test]
    fn a_cpu_that_was_busy_gets_another_try() {
        let record = &mut Record::default();
        assert_eq!(steps_with(record, &[1; 10], false, 1.5e6, 0.0)[9], 1);
        assert_eq!(steps_with(record, &[1; 400], false, 1e5, 0.0)[300..], [0; 100]);
    }

    #[test]
    fn data_moves_once_the_steps_so_far_would_have_paid_for_it() {
        assert_eq!(steps_on_gpu(&[1, 1, 1, 1, 2, 1000], false), [0, 0, 0, 0, 0, 997]);
    }

    #[test]
    fn a_long_stay_is_expected_again_until_one_is_short() {
        assert_eq!(steps_on_gpu(&[1000, 1000, 1, 1], false), [997, 1000, 1, 0]);
    }

    #[test]
    fn data_that_the_host_keeps_taking_back_is_seldom_moved() {
        assert!(matches!(steps_on_gpu(&[10_000], true)[..], [1..=7]));
    }
}
