//! Loops in which whole lines of iterations accumulate into the same element, as in `sums[j] += x[i * w + j]`. A thread
//! goes along such a line with its total in a register.

use super::{Features, Schedule};
use crate::cxx::headers::{Header, UPDATES, header};
use crate::cxx::writer::{call, template};
use crate::model::summary::Form;
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part, WARP};
use crate::schedule::totals::{Lines, Totals};
use crate::schedule::{Work, spread, tuning};

header!(RUNNING_TOTALS = "running_totals.cuh" after UPDATES);

pub struct RunningTotals;

impl Schedule for RunningTotals {
    fn applies(&self, work: &Work<'_>) -> bool {
        work.launch.space.count() >= spread::fewest_terms(work)
            && work.launch.program.summary.form == Form::For
            && !work.is_long()
            && Totals::choose(work).is_some()
    }

    fn features(&self) -> Features {
        Features { numbers: &["team", "pitch"], ..Features::PLAIN }
    }

    fn tune(&self, work: &Work<'_>, traffic: Traffic, config: &mut Config) {
        config.unroll(work, traffic, 1, tuning::TERMS_IN_FLIGHT);
        config.resident_blocks = work.is_small().then_some(tuning::RESIDENT_FOLDING_BLOCKS);
        config.totals = Totals::choose(work);
        config.single_grid = true;
    }

    fn describe(&self, config: &Config) -> String {
        let lines = match totals(config).lines {
            Lines::Axis(axis) => format!("along axis {axis}"),
            Lines::Table(_) => "in a flattened table".into(),
        };
        format!("running totals {lines}, {} iterations a thread at once", config.rounds)
    }

    fn header(&self) -> &'static Header {
        &RUNNING_TOTALS
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.declare_body();
        let (work, totals) = (entry.work, totals(entry.config));
        let is_contiguous = totals.is_contiguous.to_string();
        let (function, lines) = match totals.lines {
            Lines::Axis(axis) => {
                let others = (0..work.launch.space.axes().len()).filter(|&other| other != axis);
                let others = call("schedule::space", others.map(|other| format!("axis{other}")));
                let function = template("schedule::for_totals_along_axis", [axis.to_string(), is_contiguous]);
                (function, [format!("axis{axis}"), others])
            }
            Lines::Table(_) => {
                (template("schedule::for_totals_of_table", [is_contiguous]), ["axis0".into(), "pitch".into()])
            }
        };
        let targets = totals.targets().map(|n| {
            let operation = work.plan.arrays[n].bins.expect("a target is only accumulated into");
            format!("schedule::target<Accumulation::{operation:?}>(arg{n})")
        });
        call(function, lines.into_iter().chain(["team".into(), "body".into()]).chain(targets))
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        let (totals, threads) = (totals(part.config), u64::from(part.config.threads));
        let terms = totals.length(part.work, &part.space);
        let most = (terms / tuning::TERMS_OF_THREAD).max(1);
        // A quarter of a warp still reads whole sectors, and has fewer totals to join.
        let team = match totals.is_contiguous {
            true if most >= WARP.into() => WARP,
            true => WARP / 4,
            false => 1,
        };
        let wanted = part.space.count().div_ceil(terms) * most.max(team.into());
        let cover = Cover::new(part.space.axes(), [wanted, 1, 1], [threads, 1, 1], [threads, 1, 1]);
        Cover { numbers: [team, totals.pitch(part.work).unwrap_or(0)], ..cover }
    }
}

fn totals(config: &Config) -> Totals {
    config.totals.expect("the schedule has chosen its totals")
}
