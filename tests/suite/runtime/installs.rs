//! Broken installs give the CPU and one line that says what to do.

use std::path::Path;
use std::{env, fs};

use super::small_program;
use crate::harness;

#[test]
fn each_broken_install_names_its_remedy() {
    let Some(program) = harness::simulated(|| (0..2).for_each(|_| small_program())) else { return };
    let cases: [(&[(&str, &str)], &str); 8] = [
        (&[("GPU_SIM_STUB", "1")], "`stubs` folder off the library path"),
        (&[("CUDA_VISIBLE_DEVICES", "")], "check CUDA_VISIBLE_DEVICES"),
        (&[("GPU_SIM_DRIVER_VERSION", "11080")], "only CUDA 11.8: install NVIDIA's driver, version 525"),
        (&[("GPU_FOR_NVRTC", "/no/such/folder")], "where there is no NVRTC: install NVRTC 13"),
        (&[("GPU_FOR_NVRTC", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"))], "does not load"),
        (
            &[("GPU_SIM_DRIVER_VERSION", "12040")],
            "newer than the driver, which supports CUDA 12.4: install NVRTC 12",
        ),
        (&[("GPU_SIM_NVRTC_VERSION", "11080")], "version 11.8 is too old"),
        (&[("GPU_SIM_ARCH", "70")], "cannot compile for this GPU (sm_70): install NVRTC 12"),
    ];
    for (variables, remedy) in cases {
        let broken =
            variables.iter().fold(program.clone(), |program, (name, value)| program.env(name, value));
        let outcome = broken.env("GPU_FOR_DEVICE", "auto").run();
        assert_eq!(outcome.stdout, "cpu compiled 0\n".repeat(2));
        assert!(outcome.stderr.lines().count() == 1 && outcome.stderr.contains(remedy), "{}", outcome.stderr);

        let outcome = broken.try_run();
        assert!(!outcome.status.success() && outcome.stderr.contains(remedy), "{outcome:?}");
    }
}

#[test]
fn no_driver_is_silent_unless_a_gpu_is_demanded() {
    let Some(program) = harness::simulated(small_program) else { return };
    let program = program.env("GPU_SIM_WITHOUT", "driver");
    // SAFETY: the driver's initialisers ask nothing of the program.
    if unsafe { libloading::Library::new("libcuda.so.1") }.is_ok() {
        return harness::skip("this machine has a real driver");
    }
    let outcome = program.env("GPU_FOR_DEVICE", "auto").run();
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("cpu compiled 0\n", ""));
    assert!(program.try_run().stderr.contains("libcuda.so.1 was not found: install NVIDIA's driver"));
}

#[test]
fn a_gpu_newer_than_nvrtc_runs_its_ptx() {
    let Some(program) = harness::simulated(|| {
        small_program();
        print!("{}", gpu_for::diagnostics());
    }) else {
        return;
    };
    let old = program.env("GPU_SIM_NVRTC_VERSION", "12000");
    for (architecture, target) in [("120", "compute_90"), ("90", "sm_90")] {
        let stdout = old.env("GPU_SIM_ARCH", architecture).run().stdout;
        assert!(
            stdout.starts_with("gpu compiled 1") && stdout.contains(&format!("compiling for {target}")),
            "{stdout}"
        );
    }
}

#[test]
#[cfg(unix)]
fn nvrtc_is_found_in_the_usual_places() {
    let Some(program) = harness::simulated(|| {
        if let Some(folder) = env::var_os("PUT_NVRTC_IN") {
            let library = Path::new(&env::var_os("GPU_SIM_DIR").unwrap()).join("nvrtc/libnvrtc.so.13");
            fs::create_dir_all(&folder).unwrap();
            std::os::unix::fs::symlink(library, Path::new(&folder).join("libnvrtc.so.13")).unwrap();
        }
        print!("{}", gpu_for::diagnostics());
    }) else {
        return;
    };
    assert!(program.env("GPU_FOR_NVRTC", "").run().stdout.contains("NVRTC 13.0 at libnvrtc.so.13,"));

    let hidden = program.env("GPU_SIM_WITHOUT", "nvrtc").env("GPU_FOR_DEVICE", "auto");
    let outcome = hidden.run();
    if outcome.stdout.contains("compiling for") {
        return harness::skip("this machine has a real NVRTC");
    }
    assert!(outcome.stderr.lines().count() == 1 && outcome.stderr.contains("pip install nvidia-cuda-nvrtc"));
    for (variable, folder) in [
        ("GPU_FOR_NVRTC", ""),
        ("GPU_FOR_NVRTC", "nvidia/cu13/lib"),
        ("CUDA_HOME", "lib64"),
        ("CUDA_PATH", "lib64"),
        ("CONDA_PREFIX", "lib"),
        ("CONDA_PREFIX", "lib/python3.13/site-packages/nvidia/cuda_nvrtc/lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib"),
    ] {
        let root = tempfile::tempdir().unwrap();
        let stdout =
            hidden.env(variable, root.path()).env("PUT_NVRTC_IN", root.path().join(folder)).run().stdout;
        assert!(stdout.contains("loops run on  cuda:0"), "{variable} {folder}\n{stdout}");
    }
}
