//! Checks a `gpu_for!` inside a loop. It first has a *trial*, which is judged as a whole loop is and then undone.

use std::fmt::Debug;
use std::rc::Rc;

use super::journal::{Recorder, Shadow};
use super::{Kind, Subject, replay};
use crate::link::types::GpuType;
use crate::model::Element;

/// What an inner loop can change through one outer variable.
#[derive(Debug)]
pub struct Watched(Reach);

#[derive(Debug)]
enum Reach {
    Nothing,
    Elements(Subject, *mut u8),
    /// Its type does not tell, so that a trial could not be undone.
    Unknown,
}

/// All that an inner loop can change besides the arrays that are captured.
#[derive(Debug)]
pub struct Variables(Option<Vec<(Subject, *mut u8)>>);

impl Watched {
    /// # Safety
    /// These are all the outer variables that the body of the next [`nested_for`] mentions, and they outlive it.
    pub unsafe fn all<const N: usize>(variables: [Self; N]) -> Variables {
        let each = variables.into_iter().filter_map(|Self(reach)| match reach {
            Reach::Nothing => None,
            Reach::Elements(subject, base) => Some(Some((subject, base))),
            Reach::Unknown => Some(None),
        });
        Variables(each.collect())
    }

    pub(in crate::cpu) fn accumulator<T: GpuType>(name: &'static str, value: *mut T) -> Self {
        Self(Reach::Elements(
            Subject { name, element: Element::of::<T>(), kind: Kind::Accumulator },
            value.cast(),
        ))
    }

    fn values<T: GpuType>(name: &'static str, first: *const T, count: Option<usize>) -> Self {
        let (element, len) =
            count.map(|len| (Element::of::<T>(), len)).or(T::ELEMENTS).unwrap_or((Element::of::<T>(), 1));
        Self(Reach::Elements(Subject { name, element, kind: Kind::Local(len) }, first.cast_mut().cast()))
    }
}

/// The address of a local, for [`levels`].
#[derive(Debug)]
pub struct Variable<T>(*const T);

impl<T> Variable<T> {
    /// # Safety
    /// The local has a value.
    pub unsafe fn new(place: *const T) -> Self {
        Self(place)
    }
}

macro_rules! levels {
    ($($level:ident[$($generics:tt)*] for $probe:ty => |$place:pat_param, $name:pat_param, $mutable:pat_param| $watched:expr;)*) => {
        /// rustc takes the first of these whose bounds it can prove.
        #[allow(missing_docs)]
        pub mod levels {
            use super::*;
            $(
                pub trait $level {
                    fn watched(&self, name: &'static str, mutable: bool) -> Watched;
                }
                impl<$($generics)*> $level for $probe {
                    fn watched(&self, $name: &'static str, $mutable: bool) -> Watched {
                        let $place = self.0;
                        $watched
                    }
                }
            )*
        }
    };
}

levels! {
    IsValue[T: GpuType] for &&Variable<T> => |place, name, mutable| {
        if mutable { Watched::values(name, place, None) } else { Watched(Reach::Nothing) }
    };
    IsSlice[T: GpuType] for &Variable<&mut [T]> => |place, name, _| {
        // SAFETY: the local has a value, and a reference has the layout of a pointer.
        let slice = unsafe { *place.cast::<*const [T]>() };
        Watched::values(name, slice.cast::<T>(), Some(slice.len()))
    };
    // SAFETY: as above.
    IsReference[T: GpuType] for &Variable<&mut T> => |place, name, _| Watched::values(name, unsafe { *place.cast::<*const T>() }, None);
    IsShared[T: ?Sized] for &Variable<&T> => |_, _, mutable| Watched(if mutable { Reach::Unknown } else { Reach::Nothing });
    IsOther[T] for Variable<T> => |_, _, _| Watched(Reach::Unknown);
}

/// A `gpu_for!` over ranges, inside a loop.
#[track_caller]
pub fn nested_for<I: Iterator<Item: Copy + Debug>>(
    variables: Variables,
    items: I,
    mut body: impl FnMut(I::Item),
) {
    let items = Vec::from_iter(items);
    let captures = Recorder::with(|it| {
        it.checks_inner_loops.then(|| Vec::from_iter(it.shadows.iter().map(Shadow::for_trial)))
    });
    if let Some((captures, variables)) = captures.flatten().zip(variables.0) {
        let variables = (captures.len()..)
            .zip(variables)
            .map(|(number, (subject, base))| Shadow::new(number, subject, base));
        let (shadows, body) =
            (Rc::from_iter(captures.into_iter().chain(variables)), std::cell::RefCell::new(&mut body));
        trial(&shadows, items.len() as u64, &|at| (body.borrow_mut())(items[at as usize]), &|at| {
            format!("{:?}", items[at as usize])
        });
    }
    items.into_iter().for_each(body);
}

#[track_caller]
fn trial(shadows: &Rc<[Shadow]>, count: u64, iteration: &dyn Fn(u64), spell: &dyn Fn(u64) -> String) {
    let run = |position| {
        let mut recorder = Recorder::new(shadows, position, true);
        recorder.is_trial = true;
        recorder.record(|| iteration(position)).effects()
    };
    let journal = Vec::from_iter((0..count).map(run));
    let verdict = replay::check(shadows, &journal, iteration);
    for change in journal.iter().rev().flat_map(|effects| &effects.changes) {
        shadows[change.key.array()].write(change.key, &change.before);
    }
    if let Err(conflict) = verdict {
        conflict.raise("an inner loop's", shadows, spell);
    }
}
