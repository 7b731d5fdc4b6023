//! Pointers to `#[gpu_fn]`s.
//!
//! On the device a pointer is a number, and a call is a `switch` over the functions of its signature,
//! so no address ever crosses the bus. A loop that captures a pointer itself is linked again for each
//! function, with the number as a constant, and the call is inlined.

use std::any::{Any, TypeId, type_name};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::atomic::{self, AtomicUsize};
use std::sync::{PoisonError, RwLock};

use crate::function::{GpuFn, Item, Signature, Twin};
use crate::link::{self, Callee, FunctionSource, Linker, Source};
use crate::types::{Comparison, Decoder, DeviceType, Encoder, GpuType, Layout};

/// A pointer to a `#[gpu_fn]`, made by `gpu_fn_ptr!` and chosen at run time.
///
/// `S` is its signature, such as `fn(f32) -> f32`. Call it as `f.call(x)`, in a loop or on the host.
/// It is a [`GpuType`], so arrays and structs can hold it.
#[derive(Clone, Copy)]
pub struct GpuFnPtr<S> {
    host: S,
    number: u32,
}

/// A function that `gpu_fn_ptr!` has named. Its number is its position in [`FUNCTIONS`].
#[derive(Clone, Copy)]
struct Function {
    item: TypeId,
    name: &'static str,
    signature: TypeId,
    host: &'static (dyn Any + Send + Sync),
    link: fn(&mut Linker) -> Callee,
}

static FUNCTIONS: RwLock<Vec<Function>> = RwLock::new(Vec::new());
static COUNT: AtomicUsize = AtomicUsize::new(0);

/// How many functions have been named so far.
#[inline]
pub(crate) fn count() -> usize {
    COUNT.load(atomic::Ordering::Acquire)
}

fn functions() -> impl Deref<Target = Vec<Function>> {
    FUNCTIONS.read().unwrap_or_else(PoisonError::into_inner)
}

/// `gpu_fn_ptr!` of a free function.
#[track_caller]
pub fn of_function<S: Signature, F: Item<S>, T: Twin<S, Source: FunctionSource<F>>>(
    function: F,
    twin: T,
) -> GpuFnPtr<S> {
    link::check_identity::<T::Source, F>(&function);
    of_associated(function, twin)
}

/// `gpu_fn_ptr!` of a method or an associated function.
pub fn of_associated<S: Signature, F: Item<S>, T: Twin<S>>(_function: F, _twin: T) -> GpuFnPtr<S> {
    let (item, host) = (TypeId::of::<F>(), F::pointer());
    let mut functions = FUNCTIONS.write().unwrap_or_else(PoisonError::into_inner);
    let number = functions.iter().position(|function| function.item == item).unwrap_or_else(|| {
        let host = Box::leak(Box::new(host));
        functions.push(Function {
            item,
            name: type_name::<F>(),
            signature: TypeId::of::<S>(),
            host,
            link: T::Source::link,
        });
        COUNT.fetch_add(1, atomic::Ordering::Release)
    });
    GpuFnPtr { host, number: number as u32 }
}

/// The pointer types that a program has, each with the functions that it can reach.
#[derive(Default)]
pub(crate) struct Dispatchers(BTreeMap<String, Dispatcher>);

struct Dispatcher {
    signature: TypeId,
    declaration: String,
    arguments: String,
    captured: BTreeSet<usize>,
    /// Whether pointers can come from data, and so be any of this signature.
    open: bool,
}

impl Linker {
    fn dispatcher<S: Signature>(&mut self) -> (String, &mut Dispatcher) {
        let name = self.named_type::<GpuFnPtr<S>>(|linker| {
            let (parameters, result) = (S::cuda_parameters(linker), S::Output::cuda_type(linker));
            let name = linker.unique_name("FnPtr");
            let arguments = Vec::from_iter((0..parameters.len()).map(|k| format!("a{k}")));
            let parameters = Vec::from_iter(parameters.iter().zip(&arguments).map(|(ty, name)| format!("{ty} {name}"))).join(", ");
            linker.add(format_args!("struct {name} {{\n    unsigned number;\n    __device__ inline {result} operator()({parameters}) const;\n}};"));
            let declaration = format!("{result} {name}::operator()({parameters}) const");
            let (signature, arguments) = (TypeId::of::<S>(), arguments.join(", "));
            linker.dispatchers.0.insert(name.clone(), Dispatcher { signature, declaration, arguments, captured: BTreeSet::new(), open: false });
            name
        });
        let dispatcher = self.dispatchers.0.get_mut(&name).expect("it was added with its type");
        (name, dispatcher)
    }

    /// Defines every call through a pointer. If any can come from data, says how many functions it knew of.
    pub(crate) fn define_dispatchers(&mut self) -> Option<usize> {
        let mut callees = BTreeMap::new();
        // Linking a function can name more functions, and more pointer types.
        let known = loop {
            let known = functions().clone();
            let reaches = |it: &Dispatcher, k: usize| {
                it.signature == known[k].signature && (it.open || it.captured.contains(&k))
            };
            let is_wanted =
                |k: &usize| !callees.contains_key(k) && self.dispatchers.0.values().any(|it| reaches(it, *k));
            let Some(next) = (0..known.len()).find(is_wanted) else { break known };
            callees.insert(next, (known[next].link)(self).function);
        };
        let dispatchers = std::mem::take(&mut self.dispatchers.0);
        for Dispatcher { signature, declaration, arguments, .. } in dispatchers.values() {
            let own = callees.iter().filter(|(k, _)| known[**k].signature == *signature);
            let cases: String =
                own.map(|(k, callee)| format!("    case {k}: return {callee}({arguments});\n")).collect();
            let failure = "fail(0, \"gpu-for: a GpuFnPtr names no function\");";
            self.add(format_args!("__device__ inline {declaration} {{\n    switch (number) {{\n{cases}    default: {failure}\n    }}\n}}"));
        }
        dispatchers.values().any(|it| it.open).then_some(known.len())
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: the dispatcher holds the number that is encoded.
unsafe impl<S: Signature> DeviceType for GpuFnPtr<S> {
    fn cuda_type(linker: &mut Linker) -> String {
        let (name, dispatcher) = linker.dispatcher::<S>();
        dispatcher.open = true;
        name
    }

    fn link_comparison(linker: &mut Linker, _: Comparison) {
        let (name, _) = linker.dispatcher::<S>();
        linker.overload(format!("bool equal({name} a, {name} b)"), "return a.number == b.number;", "");
    }
}

// SAFETY: converted, and any number decodes to a function of this signature.
unsafe impl<S: Signature> GpuType for GpuFnPtr<S> {
    const LAYOUT: Layout = Layout::converted(4, 4);
    crate::__held_by_copy!();

    fn encode(&self, to: &mut Encoder<'_>) {
        to.field(&self.number);
    }

    fn decode(from: &mut Decoder<'_>) -> Self {
        let (number, functions) = (from.field::<u32>(), functions());
        let typed =
            |number: u32| Some(Self { host: *functions.get(number as usize)?.host.downcast_ref()?, number });
        typed(number)
            .or_else(|| (0..functions.len() as u32).find_map(typed))
            .expect("gpu-for: no GpuFnPtr of this type has been made")
    }

    unsafe fn copy_relaxed<const LOAD: bool>(_: *const Self, _: *mut Self) {
        unreachable!("a GpuFnPtr is not tearable")
    }

    fn device_order(&self, other: &Self, _: Comparison) -> Option<Ordering> {
        self.number.partial_cmp(&other.number)
    }

    fn function_number(&self) -> Option<u32> {
        Some(self.number)
    }

    fn link_capture(&self, linker: &mut Linker) -> (String, String) {
        let (name, dispatcher) = linker.dispatcher::<S>();
        dispatcher.captured.insert(self.number as usize);
        (name.clone(), format!("{name}{{{}}}", self.number))
    }
}

impl<S: Signature> GpuFn<S> for GpuFnPtr<S> {
    #[inline(always)]
    fn invoke(&self, arguments: S::Arguments) -> S::Output {
        self.host.apply(arguments)
    }
}

/// On the host it is a plain function pointer too, so `f(x)` works there.
impl<S> Deref for GpuFnPtr<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.host
    }
}

impl<S> PartialEq for GpuFnPtr<S> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl<S> Eq for GpuFnPtr<S> {}

impl<S> Hash for GpuFnPtr<S> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl<S> fmt::Debug for GpuFnPtr<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "GpuFnPtr({})", functions()[self.number as usize].name)
    }
}
