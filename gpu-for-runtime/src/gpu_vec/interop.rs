//! Sharing a `GpuVec`'s device memory with cudarc.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DeviceRepr};

use crate::base::error::{DeviceError, Result};
use crate::driver::DeviceSpan;
use crate::gpu_vec::GpuVec;
use crate::link::types::GpuType;
use crate::memory::{DeviceMemory, Gpu, MirrorBorrow, MirroredVec};

/// These need the `cudarc` feature.
impl<T: GpuType + DeviceRepr> GpuVec<T> {
    /// Lends the array's device memory to `work`, on the GPU of `stream`, with no copy on the device.
    ///
    /// Earlier loops have finished when `work` starts, and all that it queued, on any stream, has
    /// finished when this returns.
    ///
    /// # Errors
    /// If the GPU cannot be used, the array does not fit on it, or the stream's context is not the
    /// primary one that [`CudaContext::new`] gives.
    pub fn with_cuda_view<R>(
        &self,
        stream: &Arc<CudaStream>,
        work: impl FnOnce(&CudaView<'_, T>) -> R,
    ) -> Result<R, DeviceError> {
        let loan = Loan::<T>::new(self.copies.for_reading(), stream)?;
        let result = work(&loan.slice.as_view());
        wait_for_everything(loan.gpu).map(|()| result)
    }

    /// Like [`with_cuda_view`](Self::with_cuda_view), but `work` may write. The host's copy becomes stale.
    ///
    /// # Errors
    /// As for `with_cuda_view`.
    pub fn with_cuda_view_mut<R>(
        &mut self,
        stream: &Arc<CudaStream>,
        work: impl FnOnce(&mut CudaViewMut<'_, T>) -> R,
    ) -> Result<R, DeviceError> {
        let mirror = self.copies.for_writing();
        let mut loan = Loan::<T>::new(mirror, stream)?;
        // SAFETY: the loan has made the whole array current there, and cudarc's views hold only values.
        unsafe { mirror.accept(loan.gpu, 0..mirror.len()) };
        let result = work(&mut loan.slice.as_view_mut());
        wait_for_everything(loan.gpu).map(|()| result)
    }
}

/// Takes over the slice's memory, with no copy, once all work on its GPU has finished. That memory does
/// not count towards `GPU_FOR_MEMORY_LIMIT`. This needs the `cudarc` feature.
///
/// It fails if the GPU cannot be used, or the slice's context is not the primary one.
impl<T: GpuType + DeviceRepr> TryFrom<CudaSlice<T>> for GpuVec<T> {
    type Error = DeviceError;

    fn try_from(slice: CudaSlice<T>) -> Result<Self, DeviceError> {
        let gpu = gpu_of::<T>(slice.context())?;
        let (address, len) = (slice.device_ptr(slice.stream()).0, slice.len());
        wait_for_everything(gpu)?;
        let memory = Arc::new(Adopted { gpu, address, bytes: len * size_of::<T>(), slice: Some(slice) });
        // SAFETY: the slice holds its values, and is no longer the caller's.
        Ok(Self { copies: unsafe { MirroredVec::adopt(gpu, memory, len) } })
    }
}

/// A slice over a mirror's memory, which cudarc must not free.
struct Loan<T> {
    gpu: &'static Gpu,
    slice: ManuallyDrop<CudaSlice<T>>,
    _memory: Arc<dyn DeviceMemory>,
}

impl<T: GpuType> Loan<T> {
    fn new(mirror: MirrorBorrow<'_>, stream: &Arc<CudaStream>) -> Result<Self> {
        let gpu = gpu_of::<T>(stream.context())?;
        mirror.leave_other_devices(gpu)?;
        let _memory = gpu.session(|session| {
            let lent = mirror.lend(session)?;
            session.staging.ring.wait().map(|()| lent)
        })?;
        // SAFETY: the address holds the whole array, in the host's form, for as long as the loan lives.
        let slice =
            ManuallyDrop::new(unsafe { stream.upgrade_device_ptr(_memory.span().address(), mirror.len()) });
        Ok(Self { gpu, slice, _memory })
    }
}

impl<T> Drop for Loan<T> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = wait_for_everything(self.gpu);
        }
        // SAFETY: the slice is not used again.
        unsafe { ManuallyDrop::take(&mut self.slice) }.leak();
    }
}

/// A slice that is freed only after the loops that were queued on it.
struct Adopted<T> {
    gpu: &'static Gpu,
    address: u64,
    bytes: usize,
    slice: Option<CudaSlice<T>>,
}

impl<T: GpuType> DeviceMemory for Adopted<T> {
    fn span(&self) -> DeviceSpan<'_> {
        // SAFETY: the slice has these bytes until it is dropped, which waits for the work on them.
        unsafe { DeviceSpan::from_raw(self.address, self.bytes) }
    }
}

impl<T> Drop for Adopted<T> {
    fn drop(&mut self) {
        // A launch may drop this under the device's lock, so it must not take that.
        let _bound = self.gpu.context.bind();
        if self.gpu.main.wait().is_err() {
            // A launch that uses it may still be to come.
            std::mem::forget(self.slice.take());
        }
        self.slice = None;
    }
}

fn gpu_of<T: GpuType>(context: &CudaContext) -> Result<&'static Gpu> {
    const {
        assert!(
            T::LAYOUT.plain,
            "a type that is shared with cudarc needs #[repr(C)] and fields that are plain numbers"
        )
    };
    if !context.is_primary() {
        return Err(DeviceError::other(
            "a GpuVec lives in a GPU's primary context: make it with CudaContext::new",
        ));
    }
    Gpu::open(context.ordinal())
}

fn wait_for_everything(gpu: &'static Gpu) -> Result<()> {
    gpu.session(|_| gpu.context.wait())
}
