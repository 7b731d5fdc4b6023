//! Builds and runs the programs in baselines/. Their sources are inside this binary, so that it
//! works on a machine that has nvcc and nothing of this repository.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::peers::Peers;

const COMMON: &str = include_str!("baselines/common.cuh");
const KERNELS: &str = include_str!("baselines/kernels.cu");

/// Each program, with the flags that give it the arithmetic of the loops that it is compared with.
const PROGRAMS: [(&str, &str, &[&str]); 7] = [
    ("kernels", KERNELS, &["--fmad=false"]),
    ("fast-kernels", KERNELS, &["--fmad=true", "--prec-div=false", "--prec-sqrt=false", "--ftz=true"]),
    ("cub", include_str!("baselines/cub.cu"), &[]),
    ("host", include_str!("baselines/host.cu"), &[]),
    ("products", include_str!("baselines/products.cu"), &["--fmad=false"]),
    ("rows", include_str!("baselines/rows.cu"), &["--fmad=false"]),
    ("grids", include_str!("baselines/grids.cu"), &["--fmad=false"]),
];

/// The default has no programs, and measures nothing.
#[derive(Default)]
pub struct Baselines {
    folder: Option<PathBuf>,
    measured: HashMap<(&'static str, &'static str), (f64, f64)>,
    /// Started when the first peer is wanted.
    peers: Option<Peers>,
    _temporary: Option<TempDir>,
}

impl Baselines {
    /// Compiles, all at once, each program that the folder does not already hold.
    pub fn build(folder: Option<PathBuf>) -> Self {
        let temporary = tempfile::tempdir().expect("a temporary folder");
        let folder = folder.unwrap_or_else(|| temporary.path().into());
        fs::create_dir_all(&folder)
            .unwrap_or_else(|error| panic!("cannot make {}: {error}", folder.display()));
        std::thread::scope(|scope| {
            for (name, source, flags) in PROGRAMS {
                let folder = &folder;
                scope.spawn(move || {
                    if let Err(error) = compile(&folder.join(name), source, flags) {
                        eprintln!(
                            "The baselines of `{name}` are left out, because nvcc did not build them: {error}"
                        );
                    }
                });
            }
        });
        Self { folder: Some(folder), measured: HashMap::new(), peers: None, _temporary: Some(temporary) }
    }

    /// The milliseconds of a baseline, whose result must have the same digest as ours.
    pub fn time(&mut self, program: &'static str, name: &'static str, digest: f64) -> Option<f64> {
        let (time, theirs) = self.run(program, name)?;
        assert!(
            (theirs - digest).abs() <= 1e-4 * digest,
            "the baseline {name} has the digest {theirs}, not {digest}"
        );
        Some(time)
    }

    /// The milliseconds of a baseline that sets a pace, and has no result to compare.
    pub fn ceiling(&mut self, program: &'static str, name: &'static str) -> Option<f64> {
        Some(self.run(program, name)?.0)
    }

    /// The milliseconds in which a device-to-device copy reads and writes this many bytes in all.
    pub fn copying(&mut self, bytes: usize) -> Option<f64> {
        Some(self.ceiling("kernels", "device-copy")? * bytes as f64 / (2u64 << 30) as f64)
    }

    /// The milliseconds of a function in baselines/peers, if its library works and agrees with our result.
    pub fn peer(&mut self, module: &'static str, function: &'static str, digest: f64) -> Option<f64> {
        let (time, theirs) = self.ask_peer(module, function)?;
        // A library may reorder and fuse its arithmetic, or use another formula.
        let agrees = (theirs - digest).abs() <= 1e-3 * digest;
        if !agrees {
            eprintln!("The peer {function} ({time:.3} ms) is left out: its digest is {theirs}, not {digest}");
        }
        agrees.then_some(time)
    }

    fn ask_peer(&mut self, module: &'static str, function: &'static str) -> Option<(f64, f64)> {
        if let Some(&known) = self.measured.get(&(module, function)) {
            return Some(known);
        }
        let folder = self.folder.as_ref()?.join("peers");
        let running = self.peers.take().map_or_else(|| Peers::start(&folder), Ok);
        let answer = running
            .and_then(|peers| self.peers.insert(peers).ask(module, function))
            .inspect_err(|error| {
                eprintln!("The peer {function} is left out, because python3 did not answer: {error}");
                self.peers = None;
            })
            .ok()?;
        Some(*self.measured.entry((module, function)).or_insert(time_and_digest(&answer)?))
    }

    fn run(&mut self, program: &'static str, name: &'static str) -> Option<(f64, f64)> {
        let path = self.folder.as_ref().map(|folder| folder.join(program)).filter(|path| path.exists())?;
        Some(*self.measured.entry((program, name)).or_insert_with(|| {
            let output =
                Command::new(path).arg(name).stderr(Stdio::inherit()).output().expect("the baseline starts");
            time_and_digest(&String::from_utf8_lossy(&output.stdout))
                .filter(|_| output.status.success())
                .unwrap_or_else(|| panic!("the baseline {name} failed: {}", output.status))
        }))
    }
}

fn time_and_digest(line: &str) -> Option<(f64, f64)> {
    match line.split_whitespace().filter_map(|word| word.parse().ok()).collect::<Vec<f64>>()[..] {
        [time, digest] => Some((time, digest)),
        _ => None,
    }
}

fn compile(program: &Path, source: &str, flags: &[&str]) -> std::io::Result<()> {
    let file = program.with_extension("cu");
    let source = source.replace("#include \"common.cuh\"", &COMMON.replace("#pragma once", ""));
    if program.exists() {
        if fs::read_to_string(&file).is_ok_and(|old| old == source) {
            return Ok(());
        }
        fs::remove_file(program)?;
    }
    fs::write(&file, source)?;
    let mut nvcc = Command::new("nvcc");
    let status = nvcc
        .args(["-O3", "-std=c++17", "-arch=native"])
        .args(flags)
        .arg(file)
        .arg("-o")
        .arg(program)
        .status()?;
    if status.success() { Ok(()) } else { Err(std::io::Error::other(status.to_string())) }
}
