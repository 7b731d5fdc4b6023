//! The simulator itself: it must run right kernels rightly, and catch wrong ones.

pub mod driver;

use std::collections::HashSet;
use std::env;

use driver::{Driver, compile, cu};

use crate::harness::simulated;
use crate::harness::simulator::{counter, fail_from, fail_once};

const POISON: u32 = 0xcdcd_cdcd;

fn on_simulator(body: impl FnOnce(Driver)) {
    if let Some(program) = simulated(|| body(Driver::start())) {
        program.run();
    }
}

#[test]
fn threads_meet_at_barriers_and_shuffles_though_some_have_exited() {
    on_simulator(|gpu| {
        for live in [256, 255, 70, 1] {
            let want: Vec<u32> = (0..9).map(|block| (0..live).map(|thread| thread + block).sum()).collect();
            assert_eq!(gpu.run("sum_block", (9, 256), 9, live as i32), want);
        }
        for (lane, got) in (0u32..).zip(gpu.run("lanes", (1, 32), 128, 0).chunks(4)) {
            let up = if lane % 8 < 3 { lane } else { lane - 3 };
            let peers = if lane % 2 == 1 { 0xaaaa_aaaa } else { 0b101 << (lane / 4 * 4) };
            assert_eq!(got, [up, lane ^ 5, lane / 16 * 16 + 2, peers]);
        }
    });
}

#[test]
fn order_varies_and_spinning_blocks_interleave() {
    on_simulator(|gpu| {
        let last: HashSet<_> = (0..6).map(|_| gpu.run("last_writer", (50, 64), 1, 0)[0]).collect();
        assert!(last.len() >= 4, "{last:?}");
        let chain = gpu.run("chain", (100, 64), 102, 0);
        assert!(chain[1] > 0, "no block ever waited");
        assert!(chain[2..].iter().copied().eq(1..=100));
    });
}

#[test]
fn updates_that_nothing_orders_are_lost() {
    let Some(program) = simulated(|| {
        let gpu = Driver::start();
        let all = [192, 192, 192 << 8, 192f32.to_bits(), 192, 192, 192, 192];
        for (how, all) in (0..).zip(all) {
            let before = counter("lost_updates");
            assert!(gpu.run("count_carelessly", (3, 64), 2, how)[0] < all, "way {how}");
            assert!(counter("lost_updates") > before, "way {how}");
        }
        assert_eq!(gpu.run("count_carelessly", (2, 1), 2, 0)[0], 1, "two threads are enough");
    }) else {
        return;
    };
    let stderr = program.run().stderr;
    assert_eq!(stderr.matches("simulator: kernel count_carelessly lost 191 updates").count(), 1, "{stderr}");
}

#[test]
fn atomics_locks_barriers_and_separate_fields_keep_every_update() {
    on_simulator(|gpu| {
        for how in 0..6 {
            assert_eq!(gpu.run("count_carefully", (3, 64), 2, how)[0], 192, "way {how}");
        }
        let bytes = gpu.allocate(48);
        for _ in 0..2 {
            assert_eq!(gpu.launch("count_in_own_byte", (3, 64), bytes, 0), 0);
        }
        assert_eq!(gpu.read(bytes, 48), [POISON + 0x0202_0202; 48]);
        assert_eq!(counter("lost_updates"), 0);
    });
}

#[test]
fn work_happens_only_when_it_is_waited_for() {
    on_simulator(|gpu| {
        let (buffer, mut pinned, mut other, mut event) = (gpu.allocate(8), 0usize, 0usize, 0usize);
        assert_eq!(cu!(gpu, "cuMemHostAlloc", &raw mut pinned, 32usize, 0), 0);
        assert_eq!(cu!(gpu, "cuStreamCreate", &raw mut other, 1), 0);
        assert_eq!(cu!(gpu, "cuEventCreate", &raw mut event, 0), 0);
        // SAFETY: the 32 pinned bytes are never freed.
        let last_word = move || unsafe { (pinned as *const u32).add(7).read_volatile() };
        let copy_on_other = || cu!(gpu, "cuMemcpyDtoHAsync_v2", pinned, buffer, 32usize, other);

        assert_eq!(gpu.launch("store_index", (1, 8), buffer, 0), 0);
        assert_eq!((copy_on_other(), cu!(gpu, "cuStreamSynchronize", other)), (0, 0));
        assert_eq!(last_word(), POISON, "the other stream did not wait for the kernel");

        assert_eq!(cu!(gpu, "cuEventRecord", event, gpu.stream), 0);
        assert_eq!((cu!(gpu, "cuStreamWaitEvent", other, event, 0), copy_on_other()), (0, 0));
        assert_eq!(last_word(), POISON, "the host did not wait for the copy");
        while cu!(gpu, "cuStreamQuery", other) != 0 {}
        assert_eq!(last_word(), 7);
    });
}

#[test]
fn the_drivers_rules_hold() {
    on_simulator(|gpu| {
        let (buffer, mut address, host) = (gpu.allocate(8), 0usize, [0u32; 9]);
        assert_eq!(cu!(gpu, "cuMemAlloc_v2", &raw mut address, 0usize), 1);
        assert_eq!(cu!(gpu, "cuMemAlloc_v2", &raw mut address, 1usize << 40), 2);
        assert_eq!(cu!(gpu, "cuMemcpyHtoD_v2", buffer, host.as_ptr(), 36usize), 1);
        assert_eq!(gpu.launch("store_index", (0, 8), buffer, 0), 1);
        assert_eq!(gpu.launch("store_index", (1, 1025), buffer, 0), 1);
        assert_eq!(gpu.launch("sum_block", (1, 512), buffer, 0), 1);
        let without_context = std::thread::scope(|s| s.spawn(|| cu!(gpu, "cuMemFree_v2", buffer)).join());
        assert_eq!(without_context.unwrap(), 201);
        assert_eq!((cu!(gpu, "cuMemFree_v2", buffer), cu!(gpu, "cuMemFree_v2", buffer)), (0, 1));

        let huge = gpu.allocate(1 << 31);
        assert_eq!(gpu.launch("store_index", (1, 2), huge, i32::MAX - 1), 0);
        assert_eq!(gpu.read(huge + (8 << 30) - 12, 3), [POISON, 0, 1]);
        assert_eq!(cu!(gpu, "cuMemFree_v2", huge), 0);
        assert_eq!((counter("device_bytes"), counter("device_bytes_peak")), (0, 8 << 30));
    });
}

#[test]
fn bugs_in_kernels_abort_with_their_cause() {
    let Some(program) = simulated(|| {
        let (gpu, number) = (Driver::start(), env::var("NUMBER").unwrap().parse().unwrap());
        let buffer = gpu.allocate(8);
        assert_eq!(gpu.launch(&env::var("KERNEL").unwrap(), (1, 8), buffer, number), 0);
        gpu.read(buffer, 8);
    }) else {
        return;
    };
    for (kernel, number, cause) in [
        ("store_index", 1, "wrote past an allocation of 32 bytes"),
        ("store_index", -1, "wrote before an allocation"),
        ("store_index", 64, "out-of-bounds access"),
        ("misbehave", 1, "signed addition overflows at kernel.cu:"),
        ("misbehave", 2, "float out of the integer's range"),
        ("misbehave", 3, "misaligned access"),
        ("misbehave", 4, "shift out of range"),
        ("misbehave", 5, "false assumption"),
        ("misbehave", 6, "deadlock: the block's threads wait"),
        ("misbehave", 7, "deadlock: threads spin"),
    ] {
        let outcome = program.env("KERNEL", kernel).env("NUMBER", number.to_string()).try_run();
        assert!(!outcome.status.success() && outcome.stderr.contains(cause), "{cause}: {outcome:?}");
    }
}

#[test]
fn ptx_shows_an_exit_only_if_one_survives_and_loads_on_a_newer_gpu() {
    on_simulator(|gpu| {
        let ptx = |statement: &str| {
            let source = format!(
                r#"struct Int {{ int raw; }};
                void fail() {{ asm volatile("exit; // panic\n"); }}
                Int operator/(Int a, Int b) {{ if (b.raw == 0) fail(); return {{a.raw / b.raw}}; }}
                extern "C" __global__ void divide(Int* x, Int n) {{ {statement}; }}"#
            );
            compile(&source, "compute_80").unwrap().ptx + "\0"
        };
        assert!(ptx("*x = *x / n").contains("exit; // panic"));
        let safe = ptx("__builtin_assume(n.raw != 0); *x = *x / n / Int{3}");
        assert!(!safe.contains("exit;"));
        assert!(!ptx(r#"asm volatile("exit;")"#).contains("panic"));

        let mut module = 0usize;
        assert_eq!(cu!(gpu, "cuModuleLoadData", &raw mut module, safe.as_ptr()), 0);
        let older = compile("", "sm_80").unwrap().cubin;
        assert_eq!(cu!(gpu, "cuModuleLoadData", &raw mut module, older.as_ptr()), 209);
        assert!(compile("int x = y;", "sm_90").is_err_and(|log| log.contains("kernel.cu:1")));
    });
}

#[test]
fn faults_fire_once_or_stick() {
    on_simulator(|gpu| {
        let three_waits = || [(); 3].map(|()| cu!(gpu, "cuCtxSynchronize"));
        fail_once("cuCtx", 2, 702);
        assert_eq!(three_waits(), [0, 702, 0]);
        fail_from("", 2);
        assert_eq!(three_waits(), [0, 719, 719]);
        assert_eq!((counter("cuCtxSynchronize"), counter("injected")), (6, 3));
    });
}
