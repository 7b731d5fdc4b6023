//! Loops whose summaries are false, to prove that an audit notices.

use gpu_for::__private::summary::{Access, Summary, Term};

/// `lying!(lie, range, closure)` is a `gpu_for!` with the summary that `lie` makes of the true one.
macro_rules! lying {
    ($lie:expr, $($argument:tt)*) => {{
        use $crate::harness::liar;
        liar::LIE.set(Some($lie));
        gpu_for::__private::expand_for!(liar $($argument)*)
    }};
}
pub(crate) use lying;

type Lie = fn(&Summary) -> Summary;

thread_local! {
    pub static LIE: std::cell::Cell<Option<Lie>> = const { std::cell::Cell::new(None) };
}

/// Says that each index which the macro cannot follow, such as `p[i]`, is `i`.
pub fn unknown_is_i(truth: &Summary) -> Summary {
    with_term(truth, Term::Unknown, Term::Index(0))
}

pub fn with_term(truth: &Summary, old: Term, new: Term) -> Summary {
    let terms = truth.terms.iter().map(|&term| if term == old { new } else { term });
    Summary { terms: Vec::from_iter(terms).leak(), ..*truth }
}

/// Changes each access to the capture that is spelled `name`.
pub fn about(name: &str, truth: &Summary, change: impl Fn(Access) -> Access) -> Summary {
    let is_meant = |access: &Access| truth.captures[usize::from(access.capture)] == name;
    let accesses =
        truth.accesses.iter().map(|&access| if is_meant(&access) { change(access) } else { access });
    Summary { accesses: Vec::from_iter(accesses).leak(), ..*truth }
}

/// The runtime as an expansion sees it, but for the two items that pass the summary on.
pub mod __private {
    pub use gpu_for::__private::*;

    pub mod site {
        use super::summary::Summary;

        pub struct Site(pub Summary);

        impl Site {
            pub const unsafe fn new(summary: Summary) -> Self {
                Self(summary)
            }
        }
    }

    pub mod launch {
        use gpu_for::__private::cpu::Visit;
        pub use gpu_for::__private::launch::*;
        use gpu_for::__private::link::Linker;
        use gpu_for::__private::space::{Domain, LoopIndex};
        use gpu_for::__private::{launch, site};

        pub fn for_each<I: LoopIndex, C: Captures, V: Visit>(
            truth: &super::site::Site,
            domain: Domain<I>,
            captures: C,
            body: impl Fn(I, &mut C::Views, &mut V) + Sync,
            describe: impl Fn(&mut Linker),
        ) {
            let summary = crate::harness::liar::LIE.get().unwrap()(&truth.0);
            // SAFETY: not met, on purpose. This runs in a process of its own, which the audit is to end in time.
            let site = Box::leak(Box::new(unsafe { site::Site::new(summary) }));
            launch::for_each(site, domain, captures, body, describe);
        }
    }
}
