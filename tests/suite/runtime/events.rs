//! What a `tracing` subscriber sees.

use super::small_program;
use crate::harness;

#[test]
fn the_device_and_each_compilation_and_transfer_are_traced() {
    let Some(program) = harness::simulated(|| harness::print_events(small_program)) else {
        return;
    };
    let stdout = program.run().stdout;
    for event in
        ["chose the device device=cuda:0", "compiled kernel=", "uploaded bytes=400", "downloaded bytes=400"]
    {
        assert_eq!(stdout.matches(event).count(), 1, "{event}\n{stdout}");
    }
    let stdout = program.env("GPU_FOR_DEVICE", "auto").env("CUDA_VISIBLE_DEVICES", "").run().stdout;
    assert!(stdout.contains("device=cpu reason=\"the CUDA driver sees no GPU"), "{stdout}");
}
