//! Calls through a `GpuFnPtr`.
//!
//! On the device a pointer is a number, and a call is a `switch` over the functions of its signature,
//! so no address ever crosses the bus. A loop that captures a pointer itself is linked again for each
//! function, with the number as a constant, and the call is inlined.

use std::any::{Any, TypeId, type_name};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::sync::atomic::{self, AtomicUsize};
use std::sync::{PoisonError, RwLock};

use super::{Callee, Linker};
use crate::cxx::writer::{call, list, quoted};
use crate::model::Ty;

/// A function that `gpu_fn_ptr!` has named. Its number is its position in [`FUNCTIONS`].
#[derive(Clone, Copy)]
pub(crate) struct Function {
    item: TypeId,
    pub name: &'static str,
    signature: TypeId,
    pub host: &'static (dyn Any + Send + Sync),
    link: fn(&mut Linker) -> Callee,
}

static FUNCTIONS: RwLock<Vec<Function>> = RwLock::new(Vec::new());
static COUNT: AtomicUsize = AtomicUsize::new(0);

/// How many functions have been named so far.
#[inline]
pub(crate) fn count() -> usize {
    COUNT.load(atomic::Ordering::Acquire)
}

pub(crate) fn functions() -> impl Deref<Target = Vec<Function>> {
    FUNCTIONS.read().unwrap_or_else(PoisonError::into_inner)
}

/// The number of the function `F`, which is `host` as a pointer.
pub(crate) fn register<F: 'static, S: Any + Send + Sync>(host: S, link: fn(&mut Linker) -> Callee) -> u32 {
    let item = TypeId::of::<F>();
    let mut functions = FUNCTIONS.write().unwrap_or_else(PoisonError::into_inner);
    let number = functions.iter().position(|function| function.item == item).unwrap_or_else(|| {
        let host = Box::leak(Box::new(host));
        functions.push(Function { item, name: type_name::<F>(), signature: TypeId::of::<S>(), host, link });
        COUNT.fetch_add(1, atomic::Ordering::Release)
    });
    number as u32
}

/// The pointer types that a program has, each with the functions that it can reach.
#[derive(Default)]
pub(crate) struct Dispatchers(BTreeMap<String, Dispatcher>);

pub(crate) struct Dispatcher {
    signature: TypeId,
    declaration: String,
    arguments: String,
    pub captured: BTreeSet<usize>,
    /// Whether pointers can come from data, and so be any of this signature.
    pub open: bool,
}

impl Linker {
    /// The type of pointers of signature `S`. `types` gives those of its parameters and its result.
    pub(crate) fn dispatcher<S: 'static>(
        &mut self,
        types: fn(&mut Self) -> (Vec<Ty>, Ty),
    ) -> (Ty, &mut Dispatcher) {
        let ty = self.named_type::<S>(|linker| {
            let (parameters, result) = types(linker);
            let name = linker.definitions.unique_name("FnPtr");
            let arguments = Vec::from_iter((0..parameters.len()).map(|k| format!("a{k}")));
            let operator = call(
                "operator()",
                parameters.iter().zip(&arguments).map(|(ty, name)| format!("{ty} {name}")),
            );
            linker.definitions.add(|out| {
                out.definition(format_args!("struct {name}"), |out| {
                    out.statement("unsigned number");
                    out.statement(format_args!("__device__ inline {result} {operator} const"));
                });
            });
            let dispatcher = Dispatcher {
                signature: TypeId::of::<S>(),
                declaration: format!("__device__ inline {result} {name}::{operator} const"),
                arguments: list(arguments),
                captured: BTreeSet::new(),
                open: false,
            };
            linker.dispatchers.0.insert(name.clone(), dispatcher);
            Ty::Defined(name)
        });
        let dispatcher = self.dispatchers.0.get_mut(&ty.to_string()).expect("it was added with its type");
        (ty, dispatcher)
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
            self.definitions.add(|out| {
                out.block(declaration, |out| {
                    out.block("switch (number)", |out| {
                        own.for_each(|(k, callee)| {
                            out.line(format_args!("case {k}: return {callee}({arguments});"))
                        });
                        let message = quoted("gpu-for: a GpuFnPtr names no function");
                        out.line(format_args!("default: fail(0, {message});"));
                    });
                });
            });
        }
        dispatchers.values().any(|it| it.open).then_some(known.len())
    }
}
