//! One loop in the user's source, and the programs that its instantiations link to.

use std::any::TypeId;
use std::sync::OnceLock;

use super::fastest::Experience;
use crate::args::Specialisation;
use crate::cpu::Generated;
use crate::link::{Describers, Linker, dispatchers};
use crate::model::summary::Summary;
use crate::model::{Primitive, Program};
use crate::plan::LatestPlan;
use crate::schedule::Kernels;

/// The `static` of one expansion, which all instantiations of a generic function share.
pub struct Site {
    summary: Summary,
    pub(super) bodies: Generated,
    first: OnceLock<&'static Instantiation>,
}

/// One instantiation of a loop, with its caches. They form a list that only grows, so that a launch reads it
/// without a lock.
pub(super) struct Instantiation {
    closure: TypeId,
    specialisation: Specialisation,
    pub program: Program,
    pub describers: Describers,
    pub latest_plan: LatestPlan,
    pub kernels: Kernels,
    pub experience: Experience,
    next: OnceLock<&'static Instantiation>,
}

/// What tells one instantiation of a loop from another.
pub struct Key {
    /// The `typeid` of one of the expansion's closures.
    pub closure: TypeId,
    /// From [`Capture::specialise`](crate::capture::Capture::specialise).
    pub specialisation: Specialisation,
    /// The type of each axis.
    pub index_types: &'static [Primitive],
}

impl Site {
    /// A loop.
    ///
    /// # Safety
    /// Every body that is launched with this site must be as [`Generated`] requires, the summary must be true of
    /// it, and its `describe` closure must give the same code.
    ///
    /// Launching is safe, so keep the site where no other code can reach it.
    pub const unsafe fn new(summary: Summary) -> Self {
        // SAFETY: the caller's promise.
        Self { bodies: unsafe { Generated::promise() }, summary, first: OnceLock::new() }
    }

    /// The instantiation with this key. Only the first call links: `link` must then pass each capture to
    /// [`Linker::capture`], in order, and call the expansion's `describe` closure.
    #[inline]
    pub(super) fn linked(&'static self, key: &Key, link: &dyn Fn(&mut Linker)) -> &'static Instantiation {
        match self.first.get() {
            Some(first) if first.serves(key) => first,
            _ => self.find_or_link(key, link),
        }
    }

    fn find_or_link(&'static self, key: &Key, link: &dyn Fn(&mut Linker)) -> &'static Instantiation {
        let mut place = &self.first;
        loop {
            // Threads that race here wait for one of them. If linking panics, the place stays empty.
            let linked = place.get_or_init(|| {
                let (program, describers) = Linker::program(&self.summary, key.index_types, link);
                let (closure, specialisation) = (key.closure, key.specialisation.clone());
                Box::leak(Box::new(Instantiation {
                    closure,
                    specialisation,
                    program,
                    describers,
                    latest_plan: LatestPlan::default(),
                    kernels: Kernels::default(),
                    experience: Experience::default(),
                    next: OnceLock::new(),
                }))
            });
            if linked.serves(key) {
                return linked;
            }
            place = &linked.next;
        }
    }
}

impl Instantiation {
    #[inline]
    fn serves(&self, key: &Key) -> bool {
        self.closure == key.closure
            && self.specialisation.iter().eq(&key.specialisation)
            && self.program.functions_known.is_none_or(|known| known == dispatchers::count())
    }
}
