//! Guards against: legal Rust names collide with C++ keywords, CUDA built-ins, macros or library functions.

use gpu_for::prelude::*;

#[allow(non_snake_case)]
fn run() -> String {
    let float: Vec<f32> = vec![4.0, 2.25, 81.0];
    let (threadIdx, class, NULL) = (3i32, 5i32, 7i32);
    let mut default = vec![0i32; 3];
    gpu_for!(0..3usize, |int| {
        let sqrtf = float[int].sqrt();
        let (blockDim, warpSize, and, not) = (1, 2, 3, 4);
        let r#return = Register { new: threadIdx, operator: class, min: NULL };
        let (__global__, __LINE__, r#struct) = (6, 8, 9);
        let this = max(r#return.new, r#return.operator).max(r#return.min);
        let goto = blockDim + warpSize * and - not + __global__ * __LINE__ + r#struct;
        default[int] = (sqrtf * sqrtf.sqrt()) as i32 + this * 100 + goto * 10_000;
    });
    format!("{:?}", default)
}
#[derive(Clone, Copy, GpuType)]
struct Register {
    new: i32,
    operator: i32,
    min: i32,
}
#[gpu_fn]
fn max(signed: i32, unsigned: i32) -> i32 {
    signed * unsigned
}

#[test]
fn agrees_with_serial_rust() {
    assert_eq!(run(), r#"[601502, 601501, 601527]"#);
}
