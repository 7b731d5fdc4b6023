//! Gives kernels to the driver, one at a time or as a graph.

use std::ffi::c_void;
use std::ptr;

use smallvec::SmallVec;

use super::{Function, LIBRARY, SYMBOL_NOT_FOUND, failure, sys};
use crate::base::error::Result;
use crate::model::GridShape;

handles! {
    /// A stream, as the driver knows it.
    RawStream(CUstream);
    Template(CUgraph);
    Executable(CUgraphExec);
    Node(CUgraphNode);
}

/// One run of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelCall<'a> {
    pub function: Function,
    pub shape: GridShape,
    /// The values of its parameters, at any alignment.
    pub bytes: &'a [u8],
    /// Where each starts.
    pub offsets: &'static [u16],
}

/// A [`KernelCall`] that owns its parameters.
#[derive(Debug)]
pub struct KeptCall {
    head: KernelCall<'static>,
    bytes: Vec<u8>,
}

impl KeptCall {
    pub fn new(call: KernelCall<'_>) -> Self {
        Self { head: KernelCall { bytes: &[], ..call }, bytes: call.bytes.to_vec() }
    }

    /// Allocates only to grow.
    #[inline]
    pub fn set(&mut self, call: KernelCall<'_>) {
        self.head = KernelCall { bytes: &[], ..call };
        call.bytes.clone_into(&mut self.bytes);
    }

    #[inline]
    pub fn get(&self) -> KernelCall<'_> {
        KernelCall { bytes: &self.bytes, ..self.head }
    }
}

impl KernelCall<'_> {
    #[inline]
    fn describe<R>(&self, work: impl FnOnce(&sys::CUDA_KERNEL_NODE_PARAMS) -> R) -> R {
        let mut pointers = SmallVec::<[*mut c_void; 64]>::new();
        pointers.extend(self.offsets.iter().map(|&at| self.bytes[at.into()..].as_ptr().cast_mut().cast()));
        let GridShape { grid, block, shared_bytes } = self.shape;
        work(&sys::CUDA_KERNEL_NODE_PARAMS {
            func: self.function.0,
            gridDimX: grid[0],
            gridDimY: grid[1],
            gridDimZ: grid[2],
            blockDimX: block[0],
            blockDimY: block[1],
            blockDimZ: block[2],
            sharedMemBytes: shared_bytes,
            kernelParams: pointers.as_mut_ptr(),
            ..Default::default()
        })
    }
}

impl RawStream {
    pub fn new() -> Result<Self> {
        let (mut stream, flags) = (ptr::null_mut(), sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32);
        // SAFETY: the output is valid.
        unsafe { call!(cuStreamCreate(&mut stream, flags)) }.map(|()| Self(stream))
    }

    /// # Safety
    /// The parameters are the function's, and it may use the memory that they name until it is done.
    #[inline]
    pub unsafe fn launch(self, call: KernelCall<'_>) -> Result<()> {
        let GridShape { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes } = call.shape;
        // SAFETY: the caller's promise.
        call.describe(|it| unsafe {
            call!(cuLaunchKernel(
                it.func,
                gx,
                gy,
                gz,
                bx,
                by,
                bz,
                shared_bytes,
                self.0,
                it.kernelParams,
                it.extra
            ))
        })
    }
}

/// Kernels that run one after another, for the cost of one launch.
#[derive(Debug)]
pub struct Graph {
    template: Template,
    executable: Option<Executable>,
    /// Each with the call that it now makes.
    nodes: Vec<(Node, KeptCall)>,
}

impl Graph {
    /// # Safety
    /// Each call's parameters are its function's.
    pub unsafe fn new(calls: &[KeptCall]) -> Result<Self> {
        let (mut template, mut executable) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the outputs are valid, and the caller vouches for the parameters.
        unsafe {
            call!(cuGraphCreate(&mut template, 0))?;
            let mut graph = Self { template: Template(template), executable: None, nodes: Vec::new() };
            for call in calls.iter().map(KeptCall::get) {
                let (mut node, last) = (ptr::null_mut(), graph.nodes.last());
                let (before, count) =
                    (last.map_or(ptr::null(), |(node, _)| &raw const node.0), last.iter().len());
                call.describe(|it| call!(cuGraphAddKernelNode_v2(&mut node, template, before, count, it)))?;
                graph.nodes.push((Node(node), KeptCall::new(call)));
            }
            call!(cuGraphInstantiateWithFlags(&mut executable, template, 0))?;
            graph.executable = Some(Executable(executable));
            Ok(graph)
        }
    }

    /// Queues these calls, which have the graph's functions. After an error none is queued.
    ///
    /// # Safety
    /// As for [`RawStream::launch`].
    pub unsafe fn launch(&mut self, stream: RawStream, calls: &[KeptCall]) -> Result<()> {
        let Executable(executable) = self.executable.expect("`new` has instantiated it");
        assert_eq!(calls.len(), self.nodes.len());
        for ((node, old), new) in self.nodes.iter_mut().zip(calls.iter().map(KeptCall::get)) {
            if (old.head.shape, &old.bytes[..]) != (new.shape, new.bytes) {
                // SAFETY: the caller's promise. Launches that are already queued keep their own parameters.
                new.describe(|it| unsafe {
                    call!(cuGraphExecKernelNodeSetParams_v2(executable, node.0, it))
                })?;
                old.set(new);
            }
        }
        // SAFETY: the caller's promise.
        unsafe { call!(cuGraphLaunch(executable, stream.0)) }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: nothing else has the handles, and the driver keeps what a queued launch needs.
        unsafe {
            self.executable.inspect(|executable| drop(call!(cuGraphExecDestroy(executable.0))));
            let _ = call!(cuGraphDestroy(self.template.0));
        }
    }
}
