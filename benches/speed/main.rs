//! Measures gpu-for beside hand-written baselines, checks every result, and prints one table.
//! docs/performance.md describes the method.

mod baselines;
mod chains;
mod cooperation;
mod costs;
mod cpu;
#[cfg(feature = "glam")]
mod crates;
mod data;
mod everyday;
mod fastest;
mod folds;
mod host_data;
mod maps;
mod methods;
mod peers;
mod physics;
mod programs;
mod residency;
mod stencils;
mod table;
mod timing;

use std::path::PathBuf;
use std::process::ExitCode;

use baselines::Baselines;
use gpu_for::Device;
use table::{Row, Table};

const USAGE: &str = "\
usage: cargo bench --bench speed -- [NAME...] [OPTION...]

  NAME             run only the benchmarks whose names contain this
  --list           print the names
  --csv FILE       also write the table there
  --baselines DIR  keep the compiled CUDA baselines there, and reuse them
  --alone          measure gpu-for with no CUDA or Python baselines
  --small          use tiny sizes, to check results and not speed; implies --alone";

/// Measures one piece of work, and adds its rows.
type Benchmark = fn(&mut Bench);

const ON_THE_GPU: &[(&str, Benchmark)] = &[
    ("host-add", host_data::large_add),
    ("small-add", host_data::small_add),
    ("streaming", host_data::streaming),
    ("sigmoid", maps::sigmoid),
    ("function-pointer", maps::function_pointer),
    ("babelstream", maps::babelstream),
    ("structs", maps::structs),
    ("grey", maps::grey),
    ("stencil-2d", stencils::two_axes),
    ("stencil-1d", stencils::guarded_line),
    ("n-body", physics::n_body),
    ("sparse-product", physics::sparse_product),
    ("sum", folds::sums),
    ("scan", folds::scans),
    ("histogram", folds::histogram),
    ("matrix-vector", folds::matrix_vector),
    ("sorts", cooperation::sorts),
    ("row-transform", cooperation::row_transform),
    ("chains", chains::on_the_gpu),
    ("methods", methods::on_the_gpu::run),
    #[cfg(feature = "glam")]
    ("crates", crates::on_the_gpu),
    ("ragged-upload", methods::ragged_upload),
    ("managed", residency::managed),
    ("break-even", residency::break_even),
    ("halos", residency::halos),
    ("five-loops", programs::five_loops),
    ("small-steps", programs::small_steps),
    ("small-cg", programs::small_cg),
    ("fastest-choices", fastest::choices),
    ("fastest-process", fastest::light_process),
    ("launch", costs::queued_launch),
    ("compile", costs::compilation),
    ("scaling", costs::scaling),
    ("everyday-gemm-exact", everyday::products::exact),
    ("everyday-gemm-fused", everyday::products::fused),
    ("everyday-min-plus", everyday::products::min_plus),
    ("everyday-distances", everyday::products::distances),
    ("everyday-transpose", everyday::columns::transpose),
    ("everyday-row-dot", everyday::rows::dot),
    ("everyday-row-cumsum", everyday::rows::cumsum),
    ("everyday-softmax-serial", everyday::rows::softmax_serial),
    ("everyday-softmax-nested", everyday::rows::softmax_nested),
    ("everyday-column-sums", everyday::columns::sums),
    ("everyday-particles", everyday::irregular::particles),
    ("everyday-k-means", everyday::irregular::k_means),
    ("everyday-spmv-skewed", everyday::irregular::skewed_product),
    ("everyday-argmax", everyday::selections::argmax),
    ("everyday-filter", everyday::selections::filter),
    ("everyday-blur", everyday::grids::blur),
    ("everyday-life", everyday::grids::life),
    ("everyday-spellings", everyday::spellings::all),
    (everyday::FIRST_CALL, everyday::first_call),
];

const ON_THE_CPU: &[(&str, Benchmark)] = &[
    ("cpu-add", cpu::add),
    ("cpu-stencil", cpu::stencil),
    ("cpu-guarded-stencil", cpu::guarded_stencil),
    ("cpu-transpose", cpu::transpose),
    ("cpu-matrix-product", cpu::matrix_products),
    ("cpu-sum", cpu::sum),
    ("cpu-histogram", cpu::histogram),
    ("cpu-n-body", cpu::n_body),
    ("cpu-chains", chains::on_the_cpu),
    ("cpu-sort", cooperation::sort_on_the_cpu),
    ("cpu-methods", methods::on_the_cpu::run),
    #[cfg(feature = "glam")]
    ("cpu-crates", crates::on_the_cpu),
    ("cpu-five-loops", programs::five_loops_on_the_cpu),
    ("cpu-tiny", cpu::tiny),
    ("cpu-few-heavy", cpu::few_heavy),
];

/// What a benchmark has to work with.
struct Bench {
    name: &'static str,
    small: bool,
    baselines: Baselines,
    table: Table,
    /// The milliseconds of the first call of each everyday loop so far.
    first_calls: Vec<(&'static str, f64)>,
}

impl Bench {
    /// The size to use.
    fn size(&self, real: usize, small: usize) -> usize {
        if self.small { small } else { real }
    }

    fn add(&mut self, row: Row) {
        self.table.add(self.name, row);
    }
}

#[derive(Default)]
struct Options {
    names: Vec<String>,
    csv: Option<PathBuf>,
    baselines: Option<PathBuf>,
    list: bool,
    alone: bool,
    small: bool,
    /// Set in a process that a benchmark starts, because it needs its own environment.
    child: Option<String>,
}

impl Options {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self::default();
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
            match argument.as_str() {
                // Cargo passes this to every benchmark.
                "--bench" => {}
                "--list" => options.list = true,
                "--alone" => options.alone = true,
                "--small" => options.small = true,
                "--csv" => options.csv = Some(value()?.into()),
                "--baselines" => options.baselines = Some(value()?.into()),
                "--child" => options.child = Some(value()?),
                _ if argument.starts_with('-') => return Err(format!("unknown option {argument}")),
                _ => options.names.push(argument.trim().to_lowercase()),
            }
        }
        let is_known =
            |part: &&String| ON_THE_GPU.iter().chain(ON_THE_CPU).any(|(name, _)| name.contains(*part));
        match options.names.iter().find(|part| !is_known(part)) {
            Some(part) => Err(format!("no benchmark's name contains `{part}`")),
            None => Ok(options),
        }
    }

    /// The row of first calls brings with it the rows that it sums up.
    fn selects(&self, name: &str) -> bool {
        self.matches(name) || name.starts_with(everyday::PREFIX) && self.matches(everyday::FIRST_CALL)
    }

    fn matches(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|part| name.contains(part))
    }
}

fn main() -> ExitCode {
    let options = match Options::parse(std::env::args().skip(1)) {
        Ok(options) => options,
        Err(problem) => {
            eprintln!("{problem}\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    match options.child.as_deref() {
        Some("streaming") => host_data::streaming_child(options.small),
        Some("light-process") => fastest::light_process_child(),
        Some(_) => costs::compilation_child(),
        None if options.list => ON_THE_GPU.iter().chain(ON_THE_CPU).for_each(|(name, _)| println!("{name}")),
        None => return run(&options),
    }
    ExitCode::SUCCESS
}

fn run(options: &Options) -> ExitCode {
    if options.selects(everyday::FIRST_CALL) {
        for (variable, value) in costs::NO_CACHES {
            // SAFETY: no other thread has started.
            unsafe { std::env::set_var(variable, value) };
        }
    }
    let device = Device::current();
    if !device.is_gpu() {
        println!("There is no GPU, so only the CPU's benchmarks run.");
    }
    let on_the_gpu = ON_THE_GPU.iter().filter(|(name, _)| device.is_gpu() && options.selects(name));
    let on_the_cpu = ON_THE_CPU.iter().filter(|(name, _)| options.selects(name));
    let compares = !options.alone && !options.small && on_the_gpu.clone().count() > 0;
    let baselines = if compares { Baselines::build(options.baselines.clone()) } else { Baselines::default() };
    let machine = format!("{device}, {} CPU threads", rayon::current_num_threads());
    let mut bench = Bench {
        name: "",
        small: options.small,
        baselines,
        table: Table::new(machine),
        first_calls: Vec::new(),
    };

    let mut all_right = true;
    let with_devices =
        on_the_gpu.map(|entry| (entry, device)).chain(on_the_cpu.map(|entry| (entry, Device::cpu())));
    for (&(name, benchmark), device) in with_devices {
        bench.name = name;
        // A wrong result panics. It fails the run, and the other benchmarks still report.
        all_right &= std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            device.install(|| benchmark(&mut bench))
        }))
        .is_ok();
    }
    if let Some(path) = &options.csv
        && let Err(error) = std::fs::write(path, bench.table.csv())
    {
        eprintln!("cannot write {}: {error}", path.display());
        return ExitCode::FAILURE;
    }
    if all_right { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
