//! One axis that is a flattened image. It is cut into the rows that its stencil steps between, and run as [`Rows`].

use super::rows::{self, Rows};
use super::{Features, Schedule};
use crate::cxx::headers::{Header, ROWS, header};
use crate::model::Axis;
use crate::schedule::config::{Config, Traffic};
use crate::schedule::entry::Entry;
use crate::schedule::grid::{Cover, Part, WARP};
use crate::schedule::{Work, arguments, tuning};

header!(HIDDEN_ROWS = "hidden_rows.cuh" after ROWS);

pub struct HiddenRows;

impl Schedule for HiddenRows {
    fn applies(&self, work: &Work<'_>) -> bool {
        let axis = work.launch.space.axes()[0];
        // A row must fill a warp, and there must be enough rows for one thread.
        let useful = u64::from(WARP)..=axis.count / u64::from(tuning::SCALAR_ITERATIONS);
        pitch(work).is_some_and(|pitch| useful.contains(&pitch))
            && axis.step == 1
            && arguments::are_narrow(work)
    }

    fn features(&self) -> Features {
        Features { numbers: &["begin", "end"], ..Rows.features() }
    }

    fn tune(&self, work: &Work<'_>, traffic: Traffic, config: &mut Config) {
        (config.pitch, config.narrow) = (work.stencil.and_then(|stencil| stencil.pitch), true);
        Rows.tune(work, traffic, config);
    }

    fn describe(&self, config: &Config) -> String {
        format!("a line cut into rows, {} a thread", config.rounds)
    }

    fn header(&self) -> &'static Header {
        &HIDDEN_ROWS
    }

    fn call(&self, entry: &mut Entry<'_>) -> String {
        entry.declare_interior_and_body();
        let pitch = entry.pitch().expect("the line has rows");
        entry.call("for_hidden_rows", [&entry.axes(), &pitch, "begin", "end", "interior", "inner", "body"])
    }

    fn cover(&self, part: &Part<'_>) -> Cover {
        let (line, pitch) = (part.space.axes()[0], pitch(part.work).expect("the line has rows"));
        let (begin, end) = (line.start as u64, line.start as u64 + line.count);
        let (first, last) = (begin / pitch, (end - 1) / pitch);
        let rows = Axis { start: first.into(), step: 1, count: last - first + 1 };
        let columns = Axis { start: 0, step: 1, count: pitch };
        Cover { numbers: [begin as u32, end as u32], ..rows::cover(part, &[rows, columns]) }
    }
}

fn pitch(work: &Work<'_>) -> Option<u64> {
    work.stencil?.row_length(work)
}
