//! The parameters of a kernel. One list gives both the entry's signature and each launch's bytes.

use super::arguments::Argument;
use super::config::Config;
use super::grid::Grid;
use super::records::BinPlace;
use super::scratch::Scratch;
use super::staging::ANY_STRIDE;
use super::{Scheduled, Work, stencil};
use crate::args::Arg;
use crate::cxx::record::Shared;

/// What every driver and NVRTC allows. The values that do not fit travel through device memory.
const PARAMETER_BYTES: usize = 4096;

#[derive(Debug)]
pub(super) struct Parameters {
    pub list: Vec<Parameter>,
    /// Those of the parameters that are not spilled.
    offsets: Vec<u16>,
    /// Where the spilled values start in a launch's bytes.
    spill_start: usize,
    pub spill_bytes: usize,
}

#[derive(Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub cuda_type: String,
    pub source: Source,
    /// Among the parameters, or among the spilled values.
    pub offset: usize,
    pub spilled: bool,
    size: usize,
}

/// Where a parameter's value comes from. The numbers are those of axes and arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Report,
    Spill,
    TallyPartials,
    TallyTotals,
    Workspace,
    Total,
    Seed,
    /// One of the schedule's own.
    Number(usize),
    /// The least or the greatest value of an axis in the interior.
    Bound(usize, usize),
    /// Of the operand at this position among the launch's.
    Origin(usize),
    /// Of that operand: for a coordinate, or at 3 for a trip.
    Stride(usize, usize),
    Start(usize),
    Count(usize),
    Step(usize),
    Data(usize),
    Len(usize),
    First(usize),
    Bins(usize),
    /// Of an array: the start and the end of each hole in turn.
    Hole(usize, usize),
    Value(usize),
}

/// Everything that the parameters of one grid are made from.
pub(super) struct Values<'a> {
    pub scheduled: &'a Scheduled<'a>,
    pub grid: &'a Grid,
    /// Its address and its layout.
    pub scratch: Option<(u64, &'a Scratch)>,
    /// Set if the reply goes to this address instead, with no report.
    pub reply: Option<u64>,
    pub addresses: &'a [u64],
    pub seed: &'a [u8],
}

/// The parameters of one grid, ready for the driver.
pub struct Packed<'a> {
    /// Their values.
    pub bytes: &'a [u8],
    /// Where each starts, in the order of the kernel's signature.
    pub offsets: &'static [u16],
    /// The values that must first be uploaded to [`Scratch::spill`].
    pub spilled: &'a [u8],
}

impl Parameters {
    pub fn new(work: &Work<'_>, config: &Config, has_tallies: bool) -> Self {
        let (launch, features) = (work.launch, config.schedule.features());
        let mut all = Self { list: Vec::new(), offsets: Vec::new(), spill_start: 0, spill_bytes: 0 };
        all.add_word("report", "schedule::Report*", Source::Report);
        if has_tallies {
            all.add_word("partials", "void*", Source::TallyPartials);
            all.add_word("totals", "void*", Source::TallyTotals);
        }
        for (axis, index) in config.axis_types(launch.program).iter().enumerate() {
            let (ty, size) = (index.cuda_name(), index.size());
            all.add(&format!("start{axis}"), ty, Source::Start(axis), size, size);
            let position = if config.single_grid { 8 } else { 4 };
            all.add(&format!("count{axis}"), "schedule::Position", Source::Count(axis), position, position);
            if !config.unit_steps {
                all.add(&format!("step{axis}"), ty, Source::Step(axis), size, size);
            }
        }
        for axis in (0..config.axis_types(launch.program).len()).filter(|_| !config.verdicts.is_empty()) {
            all.add_word(&format!("least{axis}"), "schedule::U64", Source::Bound(axis, 0));
            all.add_word(&format!("greatest{axis}"), "schedule::U64", Source::Bound(axis, 1));
        }
        for (k, staged) in config.staged.iter().enumerate() {
            all.add_word(&format!("origin{k}"), "long long", Source::Origin(staged.position));
            for axis in (0..4).filter(|&axis| staged.strides[axis] == ANY_STRIDE) {
                all.add(&format!("stride{k}_{axis}"), "int", Source::Stride(staged.position, axis), 4, 4);
            }
        }
        for (k, name) in features.numbers.iter().enumerate() {
            all.add(name, "unsigned", Source::Number(k), 4, 4);
        }
        if features.ordered || features.has_workspace {
            all.add_word("workspace", "void*", Source::Workspace);
        }
        if let Some((total, value)) = launch.total.zip(launch.program.value_type.as_ref())
            && features.ordered
        {
            all.add_word("total", &format!("{value}*"), Source::Total);
            all.add("seed", value, Source::Seed, total.element.layout.size, total.element.layout.align);
        }
        // Arrays go first, because only a pointer that is a parameter can be `__restrict__`.
        for (n, argument) in config.arguments.iter().enumerate() {
            if let Arg::Array(_) = launch.args.list()[n] {
                let element = &launch.program.parameters[n].cuda_type;
                let constant = if work.usages[n].writes { "" } else { "const " };
                all.add_word(&format!("data{n}"), &format!("{constant}{element}*"), Source::Data(n));
                all.add_word(&format!("len{n}"), "usize", Source::Len(n));
            }
            match argument {
                Argument::Partitioned { .. } => {
                    all.add_word(&format!("first{n}"), "schedule::U64", Source::First(n))
                }
                Argument::Bins { .. } => {
                    let (size, align) = (size_of::<BinPlace>(), align_of::<BinPlace>());
                    all.add(&format!("place{n}"), "schedule::BinPlace", Source::Bins(n), size, align);
                }
                &Argument::View { holes, .. } => (0..2 * usize::from(holes))
                    .for_each(|k| all.add_word(&format!("hole{n}_{k}"), "schedule::U64", Source::Hole(n, k))),
                _ => {}
            }
        }
        for (n, (argument, arg)) in config.arguments.iter().zip(launch.args.list()).enumerate() {
            if let (Argument::Value { .. }, Arg::Value(value)) = (argument, arg) {
                let (cuda_type, layout) = (&launch.program.parameters[n].cuda_type, value.element.layout);
                all.add(&format!("value{n}"), cuda_type, Source::Value(n), layout.size, layout.align);
            }
        }
        if all.spill_bytes > 0 {
            all.add_word("spill", "unsigned char*", Source::Spill);
        }
        all
    }

    fn add_word(&mut self, name: &str, cuda_type: &str, source: Source) {
        self.add(name, cuda_type, source, 8, 8);
    }

    fn add(&mut self, name: &str, cuda_type: impl ToString, source: Source, size: usize, align: usize) {
        // The last word is kept for the address of the spilled values.
        let fits = align <= 16 && self.spill_start.next_multiple_of(align) + size <= PARAMETER_BYTES - 8;
        let spilled = !fits && source != Source::Spill;
        let end = if spilled { &mut self.spill_bytes } else { &mut self.spill_start };
        let offset = end.next_multiple_of(align);
        *end = offset + size;
        self.offsets.extend((!spilled).then_some(offset as u16));
        self.list.push(Parameter {
            name: name.into(),
            cuda_type: cuda_type.to_string(),
            source,
            offset,
            spilled,
            size,
        });
    }

    /// Calls `run` with the parameters of one grid. A loop of ordinary size allocates nothing.
    pub fn pack<R>(&'static self, values: &Values<'_>, run: impl FnOnce(Packed<'_>) -> R) -> R {
        let (mut on_stack, mut on_heap) = ([0; 640], Vec::new());
        let len = self.spill_start + self.spill_bytes;
        let bytes = on_stack.get_mut(..len).unwrap_or_else(|| {
            on_heap.resize(len, 0);
            &mut on_heap
        });
        // The driver copies each value, so none needs to be aligned here.
        let (direct, spilled) = bytes.split_at_mut(self.spill_start);
        for parameter in &self.list {
            let bytes = if parameter.spilled { &mut *spilled } else { &mut *direct };
            values.write(parameter.source, &mut bytes[parameter.offset..][..parameter.size]);
        }
        run(Packed { bytes: direct, offsets: &self.offsets, spilled })
    }
}

impl Values<'_> {
    #[inline(always)]
    fn write(&self, source: Source, to: &mut [u8]) {
        let Self { scheduled, grid, .. } = self;
        let (work, args) = (&scheduled.work, scheduled.work.launch.args);
        let scratch = |offset: fn(&Scratch) -> Option<usize>| {
            self.scratch.and_then(|(base, layout)| Some(base + offset(layout)? as u64)).unwrap_or(0)
        };
        let in_reply = |offset| match self.reply {
            Some(reply) => reply + (scratch(offset) - scratch(|it| Some(it.reply.as_ref()?.start))),
            None => scratch(offset),
        };
        let word = match source {
            Source::Report if self.reply.is_some() => 0,
            Source::Report => scratch(|it| Some(it.reply.as_ref()?.start)),
            Source::Spill => scratch(|it| Some(it.spill)),
            Source::TallyPartials => scratch(|it| Some(it.tally_partials)),
            Source::TallyTotals => in_reply(|it| Some(it.tally_totals)),
            Source::Workspace => scratch(|_| Some(0)),
            Source::Total => in_reply(|it| Some(it.total)),
            Source::Number(k) => grid.numbers[k].into(),
            Source::Bound(axis, end) => {
                let interior =
                    stencil::interior(work, &scheduled.kernel.config).expect("the kernel has an interior");
                interior.bounds[axis][end].cast_unsigned()
            }
            Source::Origin(k) => work.operands().list[k].origin.cast_unsigned(),
            Source::Stride(k, axis) => {
                let operand = &work.operands().list[k];
                operand.strides.get(axis).unwrap_or(&operand.trip_stride).cast_unsigned()
            }
            Source::Count(axis) => grid.axes[axis].count,
            Source::Data(n) => self.addresses[n],
            Source::Len(n) => work.array(n).len as u64,
            Source::First(n) => work.first_element(n, grid.position),
            Source::Hole(n, k) => work.holes(n).get(k / 2).map_or(0, |it| [it.start, it.end][k % 2] as u64),
            Source::Seed => return to.copy_from_slice(self.seed),
            Source::Start(axis) => {
                return to.copy_from_slice(&grid.axes[axis].start.to_le_bytes()[..to.len()]);
            }
            Source::Step(axis) => {
                return to.copy_from_slice(&grid.axes[axis].step.to_le_bytes()[..to.len()]);
            }
            Source::Bins(n) => {
                let (span, copies) = (&work.plan.arrays[n].span, grid.bin_copies);
                let offset = scheduled.bin_bytes_before(n) as u32 * copies;
                let (first, count) = (span.start as u64, span.len() as u32);
                return BinPlace { first, count, offset, copies, unused: 0 }.write(to);
            }
            Source::Value(n) => {
                let Arg::Value(value) = &args.list()[n] else { unreachable!("argument {n} is a value") };
                return to.copy_from_slice(args.bytes(value));
            }
        };
        match to.len() {
            8 => to.copy_from_slice(&word.to_le_bytes()),
            _ => to.copy_from_slice(&(word as u32).to_le_bytes()),
        }
    }
}
