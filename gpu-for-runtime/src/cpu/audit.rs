//! The CPU's part of an audit: checks the claims that a team relies on.
//!
//! An audited job keeps its bounds checks, and a failed one refutes a plan that proved it. Debug builds
//! also follow each use of a written array, which would slow an optimised loop even with no audit.

use std::cell::RefCell;
use std::fmt;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use super::schedule::written_captures;
use super::view::Target;
use crate::args::{Arg, Args};
use crate::base::audit;
use crate::model::Program;
use crate::plan::{ArrayPlan, Plan};

/// The mark of an element that several chunks have read.
const SEVERAL: u32 = u32::MAX;

/// The audit of one launch.
pub(super) struct Audit {
    loop_name: String,
    /// Whether every single index is claimed to be in bounds.
    proven: bool,
    /// One for each view that writes, and `None` for an accumulator.
    arrays: Vec<Option<Watched>>,
}

struct Watched {
    name: &'static str,
    len: usize,
    size: usize,
    plan: ArrayPlan,
    /// Whether no chunk may read an element that another writes.
    exclusive: bool,
    /// For each element that has an owner: the chunk that wrote it and the one that read it, counted from 1.
    users: Vec<[AtomicU32; 2]>,
}

/// The chunk that a thread is running.
struct Running {
    audit: Arc<Audit>,
    targets: Vec<Target>,
    chunk: u32,
}

thread_local! {
    /// It is empty between chunks. With no destructor, it also serves a loop that runs while its thread ends.
    static RUNNING: ManuallyDrop<RefCell<Option<Running>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

impl Audit {
    /// `None` unless launches are audited.
    pub fn of(program: &Program, args: &Args<'_>, plan: &Plan, proven: bool) -> Option<Arc<Self>> {
        if !audit::is_on() {
            return None;
        }
        let arrays = written_captures(program, args, plan).map(|written| {
            let Arg::Array(array) = written.arg else { return None };
            // An array of arrays is measured in the units of its image, which the CPU does not use.
            let packing = program.packings.iter().find(|(arg, _)| *arg == written.capture);
            let size = packing.map_or(array.element.host_size, |(_, packing)| packing.forms[0].host_size);
            let plan = written.plan.clone();
            let owned = if plan.owns_writes && audit::can_afford(plan.written.len(), size) {
                plan.written.len()
            } else {
                0
            };
            let exclusive = plan.exclusive && program.uses_whole_elements(written.capture);
            let users = (0..owned).map(|_| Default::default()).collect();
            Some(Watched { name: written.name(), len: array.len, size, plan, exclusive, users })
        });
        Some(Arc::new(Self { loop_name: program.name.clone(), proven, arrays: arrays.collect() }))
    }

    /// Runs a chunk whose views write to `targets`.
    pub fn follow(self: &Arc<Self>, chunk: usize, targets: &[Target], work: impl FnOnce()) {
        struct Restore(Option<Running>);
        impl Drop for Restore {
            fn drop(&mut self) {
                RUNNING.with(|running| running.replace(self.0.take()));
            }
        }
        let running = Running { audit: self.clone(), targets: targets.into(), chunk: chunk as u32 + 1 };
        let _restore = Restore(RUNNING.with(|outer| outer.replace(Some(running))));
        work();
    }

    fn refute(&self, finding: fmt::Arguments<'_>) -> ! {
        audit::refute(&self.loop_name, finding)
    }
}

fn with_running(check: impl FnOnce(&Running)) {
    RUNNING.with(|running| running.borrow().as_ref().map(check));
}

/// Is told of a single index into a capture that is about to fail its check.
#[cold]
#[inline(never)]
pub(super) fn out_of_bounds(index: usize, len: usize) {
    with_running(|Running { audit, .. }| {
        if audit.proven {
            audit.refute(format_args!(
                "every index is in bounds, but {index}..{} is not within {len}",
                index.wrapping_add(1)
            ));
        }
    });
}

impl Target {
    /// Is told of a use of `bytes` at `place`, in this target's array.
    #[inline(always)]
    pub(super) fn audit(&self, place: *const u8, bytes: usize, writes: bool) {
        if cfg!(debug_assertions) && self.sharing.audited && bytes > 0 {
            with_running(|running| running.check(self, place.addr() - self.base.addr(), bytes, writes));
        }
    }
}

impl Running {
    fn check(&self, target: &Target, offset: usize, bytes: usize, writes: bool) {
        let mut arrays = self.audit.arrays.iter().zip(&self.targets);
        // An empty array may start where another does.
        let Some(array) = arrays
            .find_map(|(array, own)| array.as_ref().filter(|array| own.base == target.base && array.len > 0))
        else {
            return;
        };
        let Watched { name, size, plan, .. } = array;
        let used = offset / size..(offset + bytes) / size;
        let holds = |range: &Range<usize>| range.start <= used.start && used.end <= range.end;
        if !holds(&plan.span) {
            self.audit
                .refute(format_args!("`{name}` is used only in its span, but {used:?} is outside\n{plan:?}"));
        } else if writes && !holds(&plan.written) {
            self.audit
                .refute(format_args!("only {:?} of `{name}` changes, but {used:?} is written", plan.written));
        }
        for index in used.start.max(plan.written.start)..used.end.min(plan.written.start + array.users.len())
        {
            if self.collides(&array.users[index - plan.written.start], writes, array.exclusive) {
                self.audit.refute(format_args!(
                    "iterations own what they write in `{name}`, but several use element {index}"
                ));
            }
        }
    }

    /// Marks an element first and looks second, so that of two chunks that race one sees the other.
    fn collides(&self, [writer, reader]: &[AtomicU32; 2], writes: bool, exclusive: bool) -> bool {
        let is_another = |user: u32| user != 0 && user != self.chunk;
        if writes {
            return is_another(writer.swap(self.chunk, SeqCst))
                || (exclusive && is_another(reader.load(SeqCst)));
        }
        if reader.compare_exchange(0, self.chunk, SeqCst, SeqCst).is_err_and(is_another) {
            reader.store(SEVERAL, SeqCst);
        }
        exclusive && is_another(writer.load(SeqCst))
    }
}
