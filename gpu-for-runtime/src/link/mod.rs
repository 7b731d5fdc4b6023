//! Joins the texts that the macros wrote with the types, callees and constants that rustc inferred.
//!
//! Each loop and each `#[gpu_fn]` has a `describe` function, which tells a [`Linker`] what its
//! placeholders stand for and then hands over its text. Callees describe themselves on the way, so
//! every definition comes before its first use.
//!
//! A macro sees no types, so device code is found by the first of these that can apply:
//!
//! | Mechanism | What it finds | Why nothing above does |
//! |---|---|---|
//! | Twins ([`Call`]) | a function or method that is called by name | |
//! | Autoref specialisation ([`probe`]) | the impl behind an operator | An operator has no name to change. |
//! | The [`registry`] | an impl for generic code, and a function that is a value | Only a bound or a type is known. |
//! | A [`lookup`] | an impl with type parameters, for generic code | A `static` cannot list every instance. |
//! | A request to a binding ([`foreign`]) | an operator or conversion of another crate's type | Nobody can mark that crate's impls. |
//!
//! What none of them finds must be an operation of the prelude, which is decided from the operands' [`Ty`]s.
//!
//! A description makes a call for each slot and probe. Those are `inline(never)`, or it would be slow to optimise.

#![forbid(unsafe_code)]

mod arguments;
mod claims;
mod cloning;
mod comparison;
mod constants;
mod definitions;
pub mod dispatchers;
mod drafts;
mod entry;
mod event;
pub(crate) mod foreign;
mod hazards;
pub mod hiding;
mod indirection;
pub mod items;
pub mod lookup;
mod objects;
pub mod operators;
mod probe;
mod registry;
mod samples;
mod scope;
mod shown;
mod sizes;
mod splice;
mod substitute;
mod template;
pub mod unmarked;
mod user_type;
pub mod variants;
mod views;

use std::any::{TypeId, type_name};
use std::collections::{HashMap, HashSet};
use std::ops::{Deref, DerefMut};

pub use claims::{Assumption, Claim};
pub use comparison::{Compared, HostComparisons, user_order};
use constants::Constant;
pub(crate) use event::Describers;
pub use event::panic_with;
pub use hazards::Hazard;
pub use indirection::{MutableForm, deref_levels, mutable_levels};
pub use objects::{Empty, IfSized};
pub use probe::{Probe, levels as probe_levels};
pub use registry::{GPU_FOR_REGISTRY, Registered};
pub use samples::sample;
pub use scope::{Variable, not_hidden};
pub use sizes::size_levels;
pub use unmarked::{Named, name_key};
pub use user_type::{Part, Shape, UserType, Variant};

use self::captures::{Binding, Linked};
use self::definitions::Definitions;
use self::dispatchers::Dispatchers;
use self::drafts::Draft;
use self::indirection::Indirections;
use self::substitute::Replacement;
use self::types::{Comparison, DeviceType};
pub use crate::contract::{
    Call, Callee, Code, Describe, FunctionSource, Linker, Marked, Method, Never, OwnSource, ReadsSelf,
    Receiver, Receives, Slot, SlotGroup, Slots, Source, Trusted, WritesSelf, any, captures, identify, never,
    types,
};
use crate::model::{Facility, Table, Ty};

/// The state of a [`Linker`] that is linking a loop. One that [performs an event](event) has none.
pub struct Linking {
    pub(crate) definitions: Definitions,
    /// What has been defined for each type and function.
    types: HashMap<TypeId, Ty>,
    /// A function's key includes what its stand-in types mean.
    functions: HashMap<(TypeId, Vec<Ty>), Callee>,
    /// The derived types.
    shapes: HashMap<Ty, Shape>,
    /// The function of each marked method that has no C++ overload, by its name between its operands.
    methods: HashMap<(Ty, String, Ty), String>,
    indexers: splice::Indexers,
    foreigners: foreign::Foreigners,
    pub(crate) views: views::Views,
    /// The functions that are being described, outermost first. The first is the loop.
    open: Vec<Frame>,
    /// The calls that lead to the innermost of them.
    calls: Vec<String>,
    /// By the number in their `#line`.
    describers: Vec<event::Describer>,
    /// The loop's captures, and then those of the function values among them.
    arguments: Vec<Option<Linked>>,
    entry: entry::Entry,
    indirections: Indirections,
    pub(crate) cloning: cloning::Cloning,
    /// The derived types that are ordered, each with the trait that orders it.
    orders: HashSet<(TypeId, Comparison)>,
    dispatchers: Dispatchers,
    /// The summaries of the functions that have been defined.
    drafts: Vec<Draft>,
    prints: bool,
    changes_atomics: bool,
    /// Whether a function calls a method of an atomic, where the loop's own tokens do not show it.
    hides_atomics: bool,
    facilities: Vec<Facility>,
    hazard: Hazard,
    tables: Vec<Table>,
    /// The size of each derived type.
    sizes: HashMap<Ty, usize>,
    /// The size of the largest value that the code may have on its stack.
    largest_value: usize,
    refusal: Option<String>,
}

const IS_LINKING: &str = "a description returns before it links anything, if there is an event to perform";

impl Deref for Linker {
    type Target = Linking;

    fn deref(&self) -> &Linking {
        self.0.downcast_ref().expect(IS_LINKING)
    }
}

impl DerefMut for Linker {
    fn deref_mut(&mut self) -> &mut Linking {
        self.0.downcast_mut().expect(IS_LINKING)
    }
}

/// One function, as the macros wrote it.
#[derive(Clone, Copy, Debug)]
pub struct Text {
    /// Its placeholder for itself.
    pub name: &'static str,
    /// The path of its module.
    pub module: &'static str,
    /// Whether it prints.
    pub prints: bool,
    /// How its tokens show that it may panic.
    pub hazard: Hazard,
    /// The probes of operators that cannot.
    pub safe_operators: &'static [usize],
    /// What its C++ calls beyond the prelude.
    pub facilities: &'static [Facility],
    /// Its C++, with the holes that [`template`] describes.
    pub template: &'static str,
}

/// One function that is being described.
#[derive(Default)]
struct Frame {
    id: Option<TypeId>,
    describe: Option<fn(&mut Linker)>,
    placeholders: HashMap<String, Replacement>,
    types: usize,
    /// The size of the largest type that it names.
    largest_value: usize,
    receiver: Option<Ty>,
    probes: Vec<probe::Finding>,
    /// Those of std's operators that may panic.
    hazards: Vec<(usize, Hazard)>,
    /// The operands of the marked `Index` that the present probe has led to.
    marked_index: Option<(Ty, Ty)>,
    by_parts: bool,
    /// Whether it or a callee has a loop or prints.
    open_ended: bool,
    mutable_parameters: Vec<(usize, Ty)>,
    draft: Draft,
    /// The C++ name, once it is defined.
    name: String,
    /// Where its summary is kept then.
    code: Code,
    /// The position of its next capture among the launch's arguments.
    next_argument: usize,
    /// Set if it has no text of its own.
    redirected: Option<Callee>,
}

impl Linking {
    /// Not `Default`, through which any crate could make one.
    fn new() -> Self {
        Self {
            definitions: Definitions::default(),
            types: HashMap::new(),
            functions: HashMap::new(),
            shapes: HashMap::new(),
            methods: HashMap::new(),
            indexers: HashMap::new(),
            foreigners: foreign::Foreigners::default(),
            views: views::Views::default(),
            open: Vec::new(),
            calls: Vec::new(),
            describers: Vec::new(),
            arguments: Vec::new(),
            entry: entry::Entry::default(),
            indirections: Indirections::default(),
            orders: HashSet::new(),
            dispatchers: Dispatchers::default(),
            cloning: cloning::Cloning::default(),
            drafts: Vec::new(),
            prints: false,
            facilities: Vec::new(),
            changes_atomics: false,
            hides_atomics: false,
            hazard: Hazard::None,
            tables: Vec::new(),
            sizes: HashMap::new(),
            largest_value: 0,
            refusal: None,
        }
    }
}

impl<D: Describe, How: Receives, Signature> OwnSource for Method<D, How, Signature> {
    type Receives = How;

    fn link(linker: &mut Linker) -> Callee {
        linker.function(Self::describer())
    }
}

impl Trusted<'_> {
    /// Adds the text of the function that is being described.
    pub fn define(&mut self, text: Text) {
        self.add_function(text);
    }
}

impl Linker {
    /// Says what the next of `$T0`, `$T1` and so on stands for.
    #[inline(never)]
    pub fn ty<T: DeviceType + ?Sized>(&mut self, _: Slot<T>) {
        let name = self.held_type::<T>().to_string();
        let frame = self.frame();
        frame.placeholders.insert(format!("T{}", frame.types), Replacement::Text(name));
        frame.types += 1;
    }

    /// Says what a call of a method or an associated function stands for.
    #[track_caller]
    #[inline(never)]
    pub fn call<S: Source>(&mut self, placeholder: &str, _: Slot<S>) {
        self.calls.push(placeholder.into());
        let callee = Callee { writes_receiver: S::Receives::WRITES, ..S::link(self) };
        self.calls.pop();
        self.note_call(&callee);
        self.frame().open_ended |= callee.code == Code::Loop || callee.open_ended;
        self.frame().placeholders.insert(placeholder.into(), Replacement::Call(callee));
    }

    /// Says what a call of the free function `named` stands for.
    #[track_caller]
    #[inline(never)]
    pub fn call_function<S: FunctionSource<F>, F>(&mut self, placeholder: &str, source: Slot<S>, named: F) {
        check_identity::<S, F>(&named);
        self.call(placeholder, source);
    }

    /// Gives the type of `self`.
    pub fn receiver<T: DeviceType>(&mut self, _: Slot<T>) {
        self.frame().receiver = Some(T::cuda_type(self));
    }

    /// Gives the type of a `&mut` parameter.
    pub fn mutable_parameter<T: DeviceType>(&mut self, position: usize, _: Slot<T>) {
        let ty = T::cuda_type(self);
        self.frame().mutable_parameters.push((position, ty));
    }

    /// Says that the function uses `self` only to update parts of it.
    pub fn updates_by_parts(&mut self) {
        self.frame().by_parts = true;
    }

    fn add_function(&mut self, text: Text) {
        let Text { name, prints, facilities, .. } = text;
        self.facilities.extend(facilities);
        self.prints |= prints;
        self.note_text(&text);
        self.frame().code = Code::Summarised(self.finish_draft(text.module));
        // The large values of a body in phases are its shared locals, which take no room in a frame.
        let has_phases = self.open.len() == 1 && facilities.contains(&Facility::Phases);
        let unique = self.definitions.unique_name(&format!("fn_{name}"));
        let frame = self.frame();
        frame.placeholders.insert(name.into(), Replacement::Text(unique.clone()));
        frame.name = unique;
        frame.open_ended |= prints;
        let (placeholders, describe) = (std::mem::take(&mut frame.placeholders), frame.describe);
        let is_outlined = frame.largest_value > sizes::INLINED_VALUE_BYTES && !has_phases;
        self.describers.push(event::Describer { describe, is_binding: false });
        self.definitions.add_function(text, placeholders, is_outlined);
    }

    /// Links a `#[gpu_fn]` or a function value, once for each instantiation of `describe`.
    pub fn function<D: Describe>(&mut self, describe: D) -> Callee {
        let id = identify(&describe);
        let key = (id, self.foreigners.stand_ins.clone());
        if let Some(known) = self.functions.get(&key).cloned() {
            self.frame().open_ended |= known.open_ended;
            return known;
        }
        if self.open.iter().any(|frame| frame.id == Some(id)) {
            let calls = self.calls.join("`, which calls `");
            self.refuse(format!("GPU code has no recursion, but it calls `{calls}`; write a loop instead"));
            self.frame().open_ended = true;
            return Callee { open_ended: true, ..Callee::default() };
        }
        let frame = self.describing(Frame { id: Some(id), ..Frame::default() }, describe, |_| {});
        let callee = frame.redirected.unwrap_or(Callee {
            receiver: frame.receiver.map_or(Receiver::AsWritten, Receiver::Typed),
            code: frame.code,
            by_parts: frame.by_parts,
            open_ended: frame.open_ended,
            mutable_parameters: frame.mutable_parameters,
            ..Callee::plain(frame.name)
        });
        self.functions.insert(key, callee.clone());
        self.frame().open_ended |= callee.open_ended;
        callee
    }

    /// Links a function value whose `count` captures `link_captures` records.
    pub(crate) fn closure<D: Describe>(
        &mut self,
        count: usize,
        link_captures: impl FnOnce(&mut Self),
        describe: D,
    ) -> Binding {
        let first = self.reserve_arguments(count);
        let frame =
            self.describing(Frame { next_argument: first, ..Frame::default() }, describe, link_captures);
        Binding::Closure { function: frame.name, captures: first..first + count }
    }

    fn describing<D: Describe>(
        &mut self,
        frame: Frame,
        describe: D,
        before: impl FnOnce(&mut Self),
    ) -> Frame {
        self.open.push(Frame { describe: Some(Self::pointer_to(describe)), ..frame });
        before(self);
        describe(self);
        self.open.pop().expect("it was pushed above")
    }

    fn reserve_arguments(&mut self, count: usize) -> usize {
        let first = self.arguments.len();
        self.arguments.resize(first + count, None);
        first
    }

    /// Records the next capture of the function that is being described.
    pub(crate) fn capture(&mut self, capture: Linked) {
        let argument = self.frame().next_argument;
        self.frame().next_argument += 1;
        self.arguments[argument] = Some(capture);
    }

    /// Says why a GPU could not give Rust's answer. The CPU still does.
    pub(crate) fn refuse(&mut self, reason: String) {
        self.refusal.get_or_insert(reason);
    }

    fn frame(&mut self) -> &mut Frame {
        self.open.last_mut().expect("a function is being described")
    }

    /// The form of `T`, which `define` makes the first time.
    pub(crate) fn named_type<T: 'static>(&mut self, define: impl FnOnce(&mut Self) -> Ty) -> Ty {
        if let Some(known) = self.types.get(&TypeId::of::<T>()) {
            return known.clone();
        }
        let name = define(self);
        self.types.insert(TypeId::of::<T>(), name.clone());
        name
    }
}

/// A function can hide another of its name without hiding that one's twin.
#[track_caller]
pub(crate) fn check_identity<S: FunctionSource<F>, F>(named: &F) {
    assert!(
        S::function() == identify(named),
        "gpu-for: `{}` needs #[gpu_fn] to be called in a loop; it hides another function of the same name",
        type_name::<F>()
    );
}

impl Linker {
    /// Notes a call of a method of an atomic.
    pub(crate) fn use_atomics(&mut self, changes: bool) {
        self.facilities.push(Facility::Atomics);
        self.changes_atomics |= changes;
        self.hides_atomics |= self.open.len() > 1;
    }
}
