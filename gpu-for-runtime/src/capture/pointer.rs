//! Pointers to `#[gpu_fn]`s.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use crate::capture::function::{GpuFn, Item, Signature, Twin};
use crate::link::captures::{Binding, Linked};
use crate::link::dispatchers::{self, Dispatcher, functions};
use crate::link::types::{Comparison, Decoder, DeviceType, Encoder, GpuType};
use crate::link::{self, FunctionSource, Linker, Source};
use crate::model::{Layout, Ty};

/// A pointer to a `#[gpu_fn]`, made by `gpu_fn_ptr!` and chosen at run time.
///
/// `S` is its signature, such as `fn(f32) -> f32`. Call it as `f.call(x)`, in a loop or on the host.
/// It is a [`GpuType`], so arrays and structs can hold it.
#[derive(Clone, Copy)]
pub struct GpuFnPtr<S> {
    host: S,
    number: u32,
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
    let host = F::pointer();
    GpuFnPtr { host, number: dispatchers::register::<F, S>(host, T::Source::link) }
}

fn dispatcher<S: Signature>(linker: &mut Linker) -> (Ty, &mut Dispatcher) {
    linker.dispatcher::<S>(|linker| (S::cuda_parameters(linker), S::Output::cuda_type(linker)))
}

#[diagnostic::do_not_recommend]
// SAFETY: the dispatcher holds the number that is encoded.
unsafe impl<S: Signature> DeviceType for GpuFnPtr<S> {
    fn cuda_type(linker: &mut Linker) -> Ty {
        let (ty, dispatcher) = dispatcher::<S>(linker);
        dispatcher.open = true;
        ty
    }

    fn link_comparison(linker: &mut Linker, _: Comparison) {
        let (ty, _) = dispatcher::<S>(linker);
        linker
            .definitions
            .overload(format!("bool equal({ty} a, {ty} b)"), |out| out.returns("a.number == b.number"));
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

    fn link_capture(&self, linker: &mut Linker) -> Linked {
        let (ty, dispatcher) = dispatcher::<S>(linker);
        dispatcher.captured.insert(self.number as usize);
        Linked::new(ty.clone(), Binding::Constant(format!("{ty}{{{}}}", self.number)))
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
