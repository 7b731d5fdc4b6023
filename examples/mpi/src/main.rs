//! Heat spreading through a square plate, of which each MPI rank has a strip on a GPU of its own.
//!
//! `mpirun -n 4 heat-mpi --size 16384 --steps 1000`

mod strip;

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::time::Instant;

use gpu_for::Device;
use heat_mpi::Options;
use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Equivalence};
use strip::Strip;

/// The ranks on a node take its cards in turn, unless `GPU_FOR_DEVICE` says where loops run.
fn device_of_rank(world: &SimpleCommunicator) -> Device {
    let rank_on_node = world.split_shared(0).rank() as usize;
    let setting = std::env::var("GPU_FOR_DEVICE").unwrap_or_default().trim().to_lowercase();
    if matches!(&*setting, "" | "auto" | "cuda") && Device::count() > 1 {
        Device::cuda(rank_on_node % Device::count()).unwrap_or_else(|error| panic!("{error}"))
    } else {
        Device::current()
    }
}

fn over_all_ranks<T: Equivalence + Copy>(
    world: &SimpleCommunicator,
    own: T,
    operation: SystemOperation,
) -> T {
    let mut all = own;
    world.all_reduce_into(&own, &mut all, operation);
    all
}

fn solve(world: &SimpleCommunicator, Options { size, steps }: Options) {
    let (is_first, mut strip) = (world.rank() == 0, Strip::new(world, size));
    // As one write, the line does not mix with those of other ranks.
    let line = format!("rank {} runs on {}\n", world.rank(), Device::current());
    eprint!("{line}");
    Device::current().synchronize();
    world.barrier();

    // A residual reads the whole strip, so it is taken seldom.
    let (clock, interval, mut moved) = (Instant::now(), (steps / 10).clamp(100, 1000), 0);
    for step in 1..=steps {
        let ((), used) = gpu_for::profile(|| strip.step(world));
        moved = moved.max(used.bytes_to_device).max(used.bytes_to_host);
        if step % interval == 0 || step == steps {
            let residual = over_all_ranks(world, strip.residual(), SystemOperation::max());
            if is_first {
                eprintln!("step {step} of {steps}: residual {residual:.3e}");
            }
        }
    }
    let time = clock.elapsed();

    let moved = over_all_ranks(world, moved, SystemOperation::max());
    let checksum = over_all_ranks(world, strip.checksum(), SystemOperation::bitwise_xor());
    if is_first {
        eprintln!("{steps} steps took {time:.3?}, and none moved over {moved} bytes to or from a GPU");
        println!("checksum {checksum:016x}");
    }
}

fn main() -> ExitCode {
    // gpu-for has threads of its own, which never call MPI.
    let (universe, _) = mpi::initialize_with_threading(Threading::Funneled).expect("MPI starts only here");
    let world = universe.world();
    let (is_first, ranks) = (world.rank() == 0, world.size() as usize);

    // All ranks have the same arguments, so they end together, and one says why.
    let problem = match Options::parse() {
        Ok(Some(Options { size, .. })) if size < ranks => {
            format!("{ranks} ranks cannot share {size} rows: start fewer ranks, or raise --size")
        }
        Ok(Some(options)) => {
            let work = || device_of_rank(&world).install(|| solve(&world, options));
            if panic::catch_unwind(AssertUnwindSafe(work)).is_err() {
                // The other ranks would wait for this one for ever.
                world.abort(101);
            }
            return ExitCode::SUCCESS;
        }
        Ok(None) => {
            if is_first {
                println!("usage: mpirun -n RANKS heat-mpi {}", Options::USAGE);
            }
            return ExitCode::SUCCESS;
        }
        Err(problem) => format!("{problem}\nusage: mpirun -n RANKS heat-mpi {}", Options::USAGE),
    };
    if is_first {
        eprintln!("error: {problem}");
    }
    ExitCode::from(2)
}
