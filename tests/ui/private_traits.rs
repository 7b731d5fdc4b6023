// The traits that only the runtime implements, and its launcher, have no name outside it.
use gpu_for::__private::capture::{Capture, CaptureMut, Value};
use gpu_for::__private::cpu::{Extent, Place};
use gpu_for::__private::cuda;
use gpu_for::__private::launch::Arguments;

fn main() {}
