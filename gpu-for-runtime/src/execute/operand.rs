//! What a launch, or a part of one, needs of each array.

use std::ops::Range;

use smallvec::SmallVec;

use crate::args::{Arg, Home, Launch};
use crate::driver::DeviceSpan;
use crate::memory::pool::ALIGNMENT;
use crate::memory::{HostSpan, MirrorBorrow, Transfer};
use crate::model::{Element, Portion};
use crate::plan::{self, Inputs, Partition, Plan};

pub type Operands<'a> = SmallVec<[Operand<'a>; 12]>;

/// An array that the launch touches.
#[derive(Clone, Debug)]
pub struct Operand<'a> {
    /// Its position among the launch's arguments.
    pub arg: usize,
    pub element: &'static Element,
    pub home: Home<'a>,
    pub span: Range<usize>,
    /// The ranges, in order, that a batch leaves out of the span of a host array. The device has the rest end to end.
    pub holes: Vec<Range<usize>>,
    pub written: Range<usize>,
    pub overwritten: bool,
    /// Whether it starts with no values and the loop may leave some elements so. No part of it can come home
    /// before the last iteration has run.
    pub keeps_gaps: bool,
    /// Whether the whole launch overwrites it unread, and so could start again after changing it.
    repeatable: bool,
    partition: Option<Partition>,
}

/// The operands of a whole launch.
#[inline]
pub fn collect<'a>(launch: &Launch<'a>, plan: &Plan, operands: &mut Operands<'a>) {
    for (arg, (array, facts)) in launch.args.list().iter().zip(&plan.arrays).enumerate() {
        let Arg::Array(array) = array else { continue };
        if !facts.span.is_empty() {
            operands.push(Operand {
                arg,
                element: array.element,
                home: array.home,
                span: facts.span.clone(),
                holes: Vec::new(),
                written: facts.written.clone(),
                overwritten: facts.overwritten || array.unwritten,
                keeps_gaps: array.unwritten && !facts.overwritten,
                repeatable: facts.overwritten || array.unwritten,
                partition: facts.partition,
            });
        }
    }
}

/// The same operands, for only a portion of the launch.
pub fn narrow<'a>(launch: &Launch<'a>, operands: &[Operand<'a>], portion: &Portion) -> Operands<'a> {
    let (Portion { positions, space }, mut plan) = (portion, None);
    let narrow_one = |whole: &Operand<'a>| {
        let (span, written, overwritten) = match whole.partition {
            // The kernel may load all of its partitions, even those that this part's guards would spare.
            Some(Partition { first, width }) => {
                let span = first + positions.start as usize * width..first + positions.end as usize * width;
                (span.clone(), span, whole.overwritten)
            }
            None => {
                let facts = &plan.get_or_insert_with(|| Plan::new(launch.program, space, launch.args)).arrays
                    [whole.arg];
                (facts.span.clone(), facts.written.clone(), facts.overwritten)
            }
        };
        let span = intersection(&span, &whole.span);
        let written = intersection(&intersection(&written, &whole.written), &span);
        Operand { span, written, overwritten: overwritten || whole.keeps_gaps, ..whole.clone() }
    };
    operands.iter().map(narrow_one).collect()
}

/// The same for a batch, whose host arrays keep only the pieces that it touches. A hole has at least `least_hole`
/// bytes.
pub fn carve<'a>(
    launch: &Launch<'a>,
    operands: &[Operand<'a>],
    batch: &Portion,
    least_hole: usize,
) -> Operands<'a> {
    let inputs = Inputs { program: launch.program, space: &batch.space, args: launch.args };
    let mut operands = narrow(launch, operands, batch);
    for operand in operands.iter_mut().filter(|it| it.on_host() && !it.is_partitioned()) {
        let Some(mut pieces) = plan::pieces(inputs, operand.arg) else { continue };
        pieces.iter_mut().for_each(|piece| *piece = intersection(piece, &operand.span));
        pieces.retain(|piece| !piece.is_empty());
        let is_large =
            |hole: &Range<usize>| hole.len().saturating_mul(operand.element.layout.size) >= least_hole;
        operand.holes = pieces.windows(2).map(|pair| pair[0].end..pair[1].start).filter(is_large).collect();
        operand.span = pieces.first().zip(pieces.last()).map_or(0..0, |(first, last)| first.start..last.end);
        operand.written = intersection(&operand.written, &operand.span);
    }
    operands
}

fn intersection(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    let both = a.start.max(b.start)..a.end.min(b.end);
    if both.is_empty() { 0..0 } else { both }
}

/// The device memory that the spans of the host's arrays take together.
#[inline]
pub fn host_bytes<'o, 'a: 'o>(operands: impl IntoIterator<Item = &'o Operand<'a>>) -> usize {
    operands
        .into_iter()
        .filter(|operand| operand.on_host())
        .map(Operand::bytes)
        .fold(0, usize::saturating_add)
}

impl<'a> Operand<'a> {
    /// Set if it stays on the device.
    pub fn mirror(&self) -> Option<MirrorBorrow<'a>> {
        match self.home {
            Home::Mirror(mirror) => Some(mirror),
            Home::Host(_) => None,
        }
    }

    pub fn on_host(&self) -> bool {
        self.mirror().is_none()
    }

    pub fn writes(&self) -> bool {
        !self.written.is_empty()
    }

    /// Whether the loop is claimed to assign every element of the span.
    pub fn is_filled(&self) -> bool {
        self.overwritten && !self.keeps_gaps
    }

    pub fn is_partitioned(&self) -> bool {
        self.partition.is_some()
    }

    /// Whether storing its results rules out running the loop again.
    pub fn is_irreversible(&self) -> bool {
        self.writes() && !self.repeatable
    }

    /// Whether neighbouring threads touch neighbouring bytes, once, so that a kernel can use pinned
    /// memory as fast as a copy could.
    pub fn is_dense(&self) -> bool {
        self.partition.is_some_and(|partition| partition.width.saturating_mul(self.element.layout.size) <= 16)
    }

    /// The device memory that the span takes.
    pub fn bytes(&self) -> usize {
        let len = self.place(self.span.end) - self.place(self.span.start);
        let bytes = len.saturating_mul(self.element.layout.size);
        bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX)
    }

    /// Where element 0 would be if the span started at `start`.
    pub fn origin(&self, start: u64) -> u64 {
        start.wrapping_sub((self.span.start as u64).wrapping_mul(self.element.layout.size as u64))
    }

    /// Its ranges as they lie on the device, with the holes closed up.
    pub fn packed(&self) -> Self {
        let [span, written] = [&self.span, &self.written].map(|it| self.place(it.start)..self.place(it.end));
        Self { span, written, holes: Vec::new(), ..self.clone() }
    }

    /// What must go up first, of an array on the host.
    pub fn inputs(&self) -> impl Iterator<Item = Piece<'a>> {
        self.pieces(if self.overwritten { 0..0 } else { self.span.clone() })
    }

    /// What must come down afterwards.
    pub fn outputs(&self) -> impl Iterator<Item = Piece<'a>> {
        self.pieces(self.written.clone())
    }

    /// What the holes leave of a part of the span.
    fn pieces(&self, part: Range<usize>) -> impl Iterator<Item = Piece<'a>> {
        let Home::Host(array) = self.home else { unreachable!("a mirror moves itself") };
        (0..=self.holes.len()).filter_map(move |k| {
            let start = k.checked_sub(1).map_or(0, |before| self.holes[before].end).max(part.start);
            let end = self.holes.get(k).map_or(usize::MAX, |hole| hole.start).min(part.end);
            (start < end).then(|| Piece {
                elements: array.slice(start..end),
                offset: (self.place(start) - self.span.start) * self.element.layout.size,
            })
        })
    }

    /// An index, less the elements of holes that lie before it.
    fn place(&self, index: usize) -> usize {
        index - self.holes.iter().map(|hole| hole.end.min(index).saturating_sub(hole.start)).sum::<usize>()
    }
}

/// Consecutive elements of a span.
pub struct Piece<'a> {
    pub elements: HostSpan<'a>,
    /// The bytes from the start of the span on the device.
    pub offset: usize,
}

impl<'a> Piece<'a> {
    /// The copy to or from the memory of its span.
    pub fn transfer(self, span: DeviceSpan<'a>) -> Transfer<'a> {
        Transfer::new(self.elements, span.slice(self.offset..))
    }
}
