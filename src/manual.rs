//! The README and the pages under `docs/`, so that `cargo test --doc` compiles and runs their Rust.

macro_rules! pages {
    ($($(#[$condition:meta])? $name:ident: $path:literal,)*) => {
        $($(#[$condition])? #[doc = include_str!(concat!("../", $path))] mod $name {})*
    };
}

pages! {
    readme: "README.md",
    accumulation: "docs/accumulation.md",
    architecture: "docs/architecture.md",
    chains: "docs/chains.md",
    cooperation: "docs/cooperation.md",
    data_movement: "docs/data-movement.md",
    #[cfg(all(
        feature = "glam",
        feature = "half",
        feature = "nalgebra",
        feature = "ndarray",
        feature = "num-complex",
        feature = "num-traits",
        feature = "rand"
    ))]
    ecosystem: "docs/ecosystem.md",
    failures: "docs/failures.md",
    gpu_managed: "docs/gpu-managed.md",
    guide: "docs/guide.md",
    inspecting: "docs/inspecting.md",
    kernel_language: "docs/kernel-language.md",
    several_gpus: "docs/several-gpus.md",
    standard_library: "docs/standard-library.md",
    structs: "docs/structs.md",
    values: "docs/values.md",
}
