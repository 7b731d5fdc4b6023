//! Streams, and the pinned memory that they move.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::{ptr, slice};

use super::backlog::Backlog;
use super::launches::{KernelCall, RawStream};
use super::{Context, LIBRARY, SYMBOL_NOT_FOUND, failure, sys};
use crate::base::error::Result;
use crate::driver::DeviceSpan;

/// A stream that does not wait for the default one.
#[derive(Clone, Copy, Debug)]
pub struct Stream {
    raw: RawStream,
    /// Set for a device's main stream.
    backlog: Option<&'static Backlog>,
}

impl Context {
    pub fn main_stream(self) -> Stream {
        Stream { raw: self.backlog.stream, backlog: Some(self.backlog) }
    }

    pub fn new_stream(self) -> Result<Stream> {
        RawStream::new().map(|raw| Stream { raw, backlog: None })
    }

    /// Allocates host memory for copies and kernels on this stream.
    pub fn pin(self, len: usize, stream: Stream) -> Result<PinnedBuffer> {
        let mut host = ptr::null_mut();
        // SAFETY: the output is valid.
        unsafe { call!(cuMemHostAlloc(&mut host, len, sys::CU_MEMHOSTALLOC_DEVICEMAP)) }?;
        let mut mapped = 0;
        // SAFETY: the output is valid, and nothing else knows of the allocation.
        unsafe {
            call!(cuMemHostGetDevicePointer_v2(&mut mapped, host, 0)).inspect_err(|_| {
                let _ = call!(cuMemFreeHost(host));
            })?;
        }
        Ok(PinnedBuffer { stream, host: host.cast(), mapped, len, in_use: 0 })
    }
}

/// Pinned host memory, with the stream that moves it. It is handed to the stream from the front, and gives the
/// host only what the stream is not using, so the two never race. It is never freed.
#[derive(Debug)]
pub struct PinnedBuffer {
    stream: Stream,
    host: *mut MaybeUninit<u8>,
    /// The same place, as a kernel addresses it.
    mapped: u64,
    len: usize,
    /// The stream may be using the bytes before this offset.
    in_use: usize,
}

// SAFETY: the buffer owns its memory.
unsafe impl Send for PinnedBuffer {}

impl PinnedBuffer {
    #[inline]
    pub fn stream(&self) -> Stream {
        self.stream
    }

    /// Waits for the stream, which frees the whole buffer. Its contents stay.
    pub fn wait(&mut self) -> Result<()> {
        self.stream.wait()?;
        self.in_use = 0;
        Ok(())
    }

    /// The offset of `len` bytes that the stream is not using. If too few are left, this waits for it.
    #[inline]
    pub fn make_room(&mut self, len: usize, align: usize) -> Result<usize> {
        let start = self.in_use.next_multiple_of(align);
        if start + len <= self.len { Ok(start) } else { self.wait().map(|()| 0) }
    }

    /// The bytes from this offset on.
    ///
    /// # Panics
    /// If the stream may be using any of them.
    #[inline]
    pub fn bytes(&mut self, start: usize) -> &mut [MaybeUninit<u8>] {
        assert!(self.in_use <= start && start <= self.len);
        // SAFETY: they are in bounds, and only a method that borrows the buffer can give them to the stream.
        unsafe { slice::from_raw_parts_mut(self.host.add(start), self.len - start) }
    }

    /// Queues an upload of the bytes at this offset.
    #[inline]
    pub fn upload(&mut self, to: DeviceSpan<'_>, start: usize) -> Result<()> {
        let from = self.hand_over(start, to.len);
        // SAFETY: both places are in bounds, and the host leaves its own alone until a wait.
        unsafe { call!(cuMemcpyHtoDAsync_v2(to.address, from, to.len, self.stream.handle()?)) }
    }

    /// Queues an upload of a copy of these bytes, behind those that the stream has. Without room, this waits.
    pub fn send(&mut self, to: DeviceSpan<'_>, from: &[u8]) -> Result<()> {
        let start = self.in_use;
        let Some(room) = self.bytes(start).get_mut(..from.len()) else { return self.stream.upload(to, from) };
        room.write_copy_of_slice(from);
        self.upload(to.slice(..from.len()), start)
    }

    /// Queues a download to this offset.
    #[inline]
    pub fn download(&mut self, start: usize, from: DeviceSpan<'_>) -> Result<()> {
        let to = self.hand_over(start, from.len);
        // SAFETY: as in `upload`.
        unsafe { call!(cuMemcpyDtoHAsync_v2(to, from.address, from.len, self.stream.handle()?)) }
    }

    /// The address that the bytes at this offset have for a kernel.
    #[inline]
    pub fn address(&self, start: usize) -> u64 {
        self.mapped + start as u64
    }

    /// The address at which kernels can use these bytes, if they are queued on the stream before the next wait.
    #[inline]
    pub fn map(&mut self, bytes: Range<usize>) -> u64 {
        self.hand_over(bytes.start, bytes.len());
        self.address(bytes.start)
    }

    #[inline]
    fn hand_over(&mut self, start: usize, len: usize) -> *mut c_void {
        assert!(start <= self.len && len <= self.len - start);
        self.in_use = self.in_use.max(start + len);
        self.host.wrapping_add(start).cast()
    }
}

impl Stream {
    /// The driver's handle, once it has every launch that came before.
    #[inline]
    fn handle(self) -> Result<sys::CUstream> {
        self.backlog.map_or(Ok(()), Backlog::flush).map(|()| self.raw.0)
    }

    #[inline]
    pub fn is_main(self) -> bool {
        self.backlog.is_some()
    }

    pub fn wait(self) -> Result<()> {
        // SAFETY: the stream is alive.
        unsafe { call!(cuStreamSynchronize(self.handle()?)) }
    }

    /// Uploads pageable memory, and waits for that, since the driver may read it at any time until then.
    pub fn upload<B: Byte>(self, to: DeviceSpan<'_>, from: &[B]) -> Result<()> {
        assert_eq!(to.len, from.len());
        // SAFETY: both places are in bounds, and the host's is borrowed until the copy is done.
        unsafe { call!(cuMemcpyHtoDAsync_v2(to.address, from.as_ptr().cast(), to.len, self.handle()?)) }?;
        self.settle()
    }

    /// Downloads to pageable memory, and waits for that.
    pub fn download<B: Byte>(self, to: &mut [B], from: DeviceSpan<'_>) -> Result<()> {
        assert_eq!(to.len(), from.len);
        // SAFETY: both places are in bounds, and the host's is borrowed until the copy is done.
        unsafe {
            call!(cuMemcpyDtoHAsync_v2(to.as_mut_ptr().cast(), from.address, from.len, self.handle()?))
        }?;
        self.settle()
    }

    /// Waits for a copy whose host memory is about to be given up. If the wait fails, the copy may still be queued.
    fn settle(self) -> Result<()> {
        // SAFETY: the call has no arguments.
        self.wait().inspect_err(|_| drop(unsafe { call!(cuCtxSynchronize()) }))
    }

    /// Like [`Self::download`], into a new vector.
    pub fn read(self, from: DeviceSpan<'_>) -> Result<Vec<u8>> {
        let mut bytes = vec![0; from.len];
        self.download(&mut bytes, from).map(|()| bytes)
    }

    /// Queues a copy between spans that do not overlap.
    pub fn copy(self, to: DeviceSpan<'_>, from: DeviceSpan<'_>) -> Result<()> {
        assert!(to.len == from.len && to.address.abs_diff(from.address) >= to.len as u64);
        // SAFETY: both places are in bounds.
        unsafe { call!(cuMemcpyDtoDAsync_v2(to.address, from.address, to.len, self.handle()?)) }
    }

    /// Queues the setting of every byte.
    pub fn set(self, to: DeviceSpan<'_>, byte: u8) -> Result<()> {
        // SAFETY: the place is in bounds.
        unsafe { call!(cuMemsetD8Async(to.address, byte, to.len, self.handle()?)) }
    }

    /// Queues a kernel. One that `may_be_held` may reach the driver a little later, in a graph.
    ///
    /// # Safety
    /// The parameters are the function's, and it may use the memory that they name until it is done.
    #[inline]
    pub unsafe fn launch(self, call: KernelCall<'_>, may_be_held: bool) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.backlog.filter(|_| may_be_held) {
                Some(backlog) => backlog.launch(call),
                None => self.handle().and_then(|_| self.raw.launch(call)),
            }
        }
    }
}

/// A byte of a pageable copy. The padding of a packed value is uninitialised.
pub trait Byte {}

impl Byte for u8 {}
impl Byte for MaybeUninit<u8> {}
