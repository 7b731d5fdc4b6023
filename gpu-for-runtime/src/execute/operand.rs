//! What a launch, or a part of one, needs of each array.

use std::ops::Range;

use smallvec::SmallVec;

use crate::args::{Arg, Home, Launch};
use crate::memory::pool::ALIGNMENT;
use crate::memory::{HostSpan, MirrorBorrow};
use crate::model::{Element, Portion};
use crate::plan::{Partition, Plan};

pub type Operands<'a> = SmallVec<[Operand<'a>; 12]>;

/// An array that the launch touches.
#[derive(Clone, Debug)]
pub struct Operand<'a> {
    /// Its position among the launch's arguments.
    pub arg: usize,
    pub element: &'static Element,
    pub home: Home<'a>,
    pub span: Range<usize>,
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
        let bytes = self.span.len().saturating_mul(self.element.layout.size);
        bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX)
    }

    /// Where element 0 would be if the span started at `start`.
    pub fn origin(&self, start: u64) -> u64 {
        start.wrapping_sub((self.span.start as u64).wrapping_mul(self.element.layout.size as u64))
    }

    /// What must go up first, of an array on the host. It starts where the span does.
    pub fn input(&self) -> HostSpan<'a> {
        self.host().slice(if self.overwritten { 0..0 } else { self.span.clone() })
    }

    /// What must come down afterwards, and its offset from the start of the span in the device's form.
    pub fn output(&self) -> (HostSpan<'a>, usize) {
        (
            self.host().slice(self.written.clone()),
            (self.written.start - self.span.start) * self.element.layout.size,
        )
    }

    fn host(&self) -> HostSpan<'a> {
        let Home::Host(array) = self.home else { unreachable!("a mirror moves itself") };
        array
    }
}
