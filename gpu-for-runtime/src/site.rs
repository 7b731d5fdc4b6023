//! One loop in the user's source, and the programs that its instantiations link to.

use std::any::TypeId;
use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::link::Linker;
use crate::pointer;
use crate::program::Program;
use crate::summary::Summary;
use crate::types::Primitive;

/// The numbers of the `GpuFnPtr`s that a launch captures.
pub type Specialisation = SmallVec<[u32; 2]>;

/// The `static` of one expansion, which all instantiations of a generic function share.
pub struct Site {
    summary: Summary,
    first: OnceLock<&'static Linked>,
}

/// A list that only grows, so that a launch reads it without a lock.
struct Linked {
    closure: TypeId,
    specialisation: Specialisation,
    program: Program,
    next: OnceLock<&'static Linked>,
}

/// What tells one instantiation of a loop from another.
pub struct Instance {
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
    /// The summary must be true of every body that is launched with this site, and its `describe` closure must
    /// give the same code. Launching is safe, so keep the site where no other code can reach it.
    pub const unsafe fn new(summary: Summary) -> Self {
        Self { summary, first: OnceLock::new() }
    }

    /// The program of an instance. Only the first call links: `link` must then pass each capture to
    /// [`Linker::capture`], in order, and call the expansion's `describe` closure.
    #[inline]
    pub(crate) fn program(
        &'static self,
        instance: &Instance,
        link: &dyn Fn(&mut Linker),
    ) -> &'static Program {
        match self.first.get() {
            Some(first) if first.serves(instance) => &first.program,
            _ => self.find_or_link(instance, link),
        }
    }

    fn find_or_link(&'static self, instance: &Instance, link: &dyn Fn(&mut Linker)) -> &'static Program {
        let mut place = &self.first;
        loop {
            // Threads that race here wait for one of them. If linking panics, the place stays empty.
            let linked = place.get_or_init(|| {
                let program = Linker::program(&self.summary, instance.index_types, link);
                let (closure, specialisation) = (instance.closure, instance.specialisation.clone());
                Box::leak(Box::new(Linked { closure, specialisation, program, next: OnceLock::new() }))
            });
            if linked.serves(instance) {
                return &linked.program;
            }
            place = &linked.next;
        }
    }
}

impl Linked {
    #[inline]
    fn serves(&self, instance: &Instance) -> bool {
        self.closure == instance.closure
            && self.specialisation.iter().eq(&instance.specialisation)
            && self.program.functions_known.is_none_or(|known| known == pointer::count())
    }
}
