//! The `GPU_FOR_*` variables, and `Device`.

use std::fs;

use gpu_for::prelude::*;

use super::small_program;
use crate::harness::{self, catch_panic};

#[test]
fn case_and_spaces_do_not_matter_and_empty_means_unset() {
    let Some(program) = harness::simulated(|| println!("{}", Device::current())) else { return };
    let program = program.env("GPU_SIM_DEVICES", "2").env("GPU_FOR_MEMORY_LIMIT", " 2 gIb ");
    let (first, second) = ("cuda:0 (Simulated GPU)", "cuda:1 (Simulated GPU)");
    for (value, device) in
        [(" CPU\t", "cpu"), ("", first), ("  ", first), ("Auto", first), ("CUDA:1 ", second)]
    {
        assert_eq!(program.env("GPU_FOR_DEVICE", value).run().stdout.trim(), device, "{value:?}");
    }
    program.env("GPU_FOR_MEMORY_LIMIT", " ").env("GPU_FOR_NVRTC", " ").run();
    let stderr = program.env("GPU_FOR_DEVICE", "cuda:2").try_run().stderr;
    assert!(stderr.contains("there is no cuda:2: the last visible GPU is cuda:1"), "{stderr}");
}

#[test]
fn a_bad_value_names_the_variable_and_what_it_accepts() {
    let program = harness::program(|| {
        for _ in 0..2 {
            println!("{}", catch_panic(small_program).message);
        }
        Device::cpu().install(small_program);
    });
    for (name, value, accepted) in [
        ("GPU_FOR_DEVICE", "gpu", "auto, fastest, cpu, cuda or cuda:N"),
        ("GPU_FOR_MEMORY_LIMIT", "plenty", "a size such as 2GiB, 500MB or 1048576"),
    ] {
        let message = format!("gpu-for: {name} is \"{value}\", but must be {accepted}\n");
        assert_eq!(program.env(name, value).run().stdout, message.repeat(2) + "cpu compiled 0\n");
    }
}

#[test]
fn install_nests_and_is_undone_by_a_panic() {
    let outer = Device::current();
    Device::cpu().install(|| {
        assert_eq!(outer.install(Device::current), outer);
        catch_panic(|| outer.install(|| panic!("while installed")));
        assert_eq!(Device::current(), Device::cpu());
        assert_eq!(std::thread::spawn(Device::current).join().unwrap(), outer);
    });
    assert_eq!(Device::current(), outer);
    assert!(Device::cuda(usize::MAX).is_err());
}

#[test]
fn the_dump_folder_gets_each_source_even_from_the_cache() {
    let Some(program) = harness::simulated(small_program) else { return };
    let root = tempfile::tempdir().unwrap();
    let program = program.env("GPU_FOR_CACHE", root.path().join("cache"));
    for (folder, expected) in [("new/folder", "gpu compiled 1\n"), ("second", "gpu compiled 0\n")] {
        let folder = root.path().join(folder);
        assert_eq!(program.env("GPU_FOR_DUMP", &folder).run().stdout, expected);
        let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(files.len() == 1 && files[0].extension().unwrap() == "cu", "{files:?}");
        assert!(fs::read_to_string(&files[0]).unwrap().contains("__global__"));
    }
    let stderr = program.env("GPU_FOR_DUMP", "/dev/null/folder").run().stderr;
    assert!(stderr.lines().count() == 1 && stderr.contains("GPU_FOR_DUMP"), "{stderr}");
}
