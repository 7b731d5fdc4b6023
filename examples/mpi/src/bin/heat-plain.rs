//! The same diffusion in one process with no MPI, to check the checksum and the speed of `heat-mpi`.

use std::process::ExitCode;
use std::time::Instant;

use gpu_for::prelude::*;
use heat_mpi::{Options, checksum, diffuse, start};

fn solve(Options { size, steps }: Options) {
    let mut now = GpuVec::filled(size * size, 0.0);
    gpu_for!((0..size, 0..size), |y, x| now[y * size + x] = start(y, x, size));
    let mut next = now.clone();
    Device::current().synchronize();

    let clock = Instant::now();
    for _ in 0..steps {
        diffuse(&now, &mut next, 1..size - 1, size);
        std::mem::swap(&mut now, &mut next);
    }
    Device::current().synchronize();
    eprintln!("{steps} steps took {:.3?} on {}", clock.elapsed(), Device::current());
    println!("checksum {:016x}", checksum(&now, 0..size * size, 0));
}

fn main() -> ExitCode {
    match Options::parse() {
        Ok(Some(options)) => solve(options),
        Ok(None) => println!("usage: heat-plain {}", Options::USAGE),
        Err(problem) => {
            eprintln!("error: {problem}\nusage: heat-plain {}", Options::USAGE);
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
