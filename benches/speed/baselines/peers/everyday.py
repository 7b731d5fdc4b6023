"""The work of everyday/ in PyTorch, and through it in cuBLAS, cuDNN and cuSPARSE, on the same inputs."""

import os
import statistics
from collections.abc import Callable

# A pool of compiling processes would stay behind, and disturb the benchmarks that follow.
os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"

import torch
import torch.nn.functional as F
from torch import Tensor

from measuring import Outcome, batch, digest

DEVICE = "cuda"
LEN = 1 << 28
SECOND = 1 << 28
SIDE = 16384
WIDTH = 2048

# TF32 would drop 13 bits of each input.
torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def product() -> Outcome:
    a, b = (noise(4096 * 4096, offset).view(4096, 4096) for offset in (0, SECOND))
    return measure(lambda: a @ b)


def distances_by_differences() -> Outcome:
    return distances("donot_use_mm_for_euclid_dist")


def distances_by_product() -> Outcome:
    return distances("use_mm_for_euclid_dist")


def distances(mode: str) -> Outcome:
    p, q = (noise(8192 * 128, offset).view(8192, 128) for offset in (0, SECOND))
    return measure(lambda: torch.cdist(p, q, compute_mode=mode))


def transpose() -> Outcome:
    x = noise(SIDE * SIDE).view(SIDE, SIDE)
    y = torch.empty_like(x)
    return measure(lambda: y.copy_(x.t()))


def column_sums() -> Outcome:
    x = noise(LEN).view(-1, 64)
    return measure(lambda: x.sum(0))


def row_dot() -> Outcome:
    x = noise(LEN).view(-1, WIDTH)
    return measure(lambda: x @ x[0])


def row_cumsum() -> Outcome:
    x = noise(LEN).view(-1, WIDTH)
    return measure(lambda: torch.cumsum(x, 1))


def softmax() -> Outcome:
    x = noise(LEN).view(-1, WIDTH)
    return measure(lambda: torch.softmax(x, 1))


def blur() -> Outcome:
    # cuDNN pads only with zeros, so the edges are repeated beforehand, outside the timing.
    image = F.pad(noise(8192 * 8192).view(1, 1, 8192, 8192), (3, 3, 3, 3), mode="replicate")
    weights = noise(49, SECOND).view(1, 1, 7, 7)
    return measure(lambda: F.conv2d(image, weights))


def k_means() -> Outcome:
    points, centres = noise(LEN).view(-1, 16), noise(64 * 16, SECOND).view(64, 16)

    def step() -> Tensor:
        best = torch.addmm((centres * centres).sum(1), points, centres.t(), alpha=-2).argmin(1)
        torch.bincount(best, minlength=64)
        return torch.zeros_like(centres).index_add_(0, best, points)

    return measure(step)


def skewed_product() -> Outcome:
    height = 1 << 22
    rows = torch.arange(height + 1, device=DEVICE)
    starts = 8 * rows + (rows + 4095) // 4096 * (32768 - 8)
    x = noise(int(starts[-1]))
    columns = mix(len(x), SECOND) % height
    matrix = torch.sparse_csr_tensor(starts.int(), columns.int(), x, (height, height), device=DEVICE)
    return measure(lambda: matrix @ x[:height])


def argmax() -> Outcome:
    x = noise(LEN)
    return Outcome(milliseconds(lambda: x.argmax().item()), float(x.argmax()))


def positives() -> Outcome:
    x = noise(LEN)
    kept = x[x > 0]
    return Outcome(milliseconds(lambda: x[x > 0]), digest(LEN, lambda i: float(kept[i]) if i < len(kept) else 0.0))


def life() -> Outcome:
    def evolve(cells: Tensor) -> Tensor:
        first, *others = (cells.roll((dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
        alive = sum(others, first)
        return ((alive == 3) | (alive == 4) & (cells == 1)).to(torch.uint8)

    cells, compiled = (mix(SIDE * SIDE) & 1).to(torch.uint8).view(SIDE, SIDE), torch.compile(evolve)
    return measure(lambda: compiled(cells))


def mix(length: int, offset: int = 0) -> Tensor:
    """The hash of data.rs. PyTorch has little arithmetic on u32, so this masks an i64."""
    h = torch.arange(offset, offset + length, device=DEVICE).mul_(2_654_435_761).bitwise_and_(0xFFFF_FFFF)
    h.bitwise_xor_(h >> 15).mul_(2_246_822_519 - (1 << 32)).bitwise_and_(0xFFFF_FFFF)
    return h.bitwise_xor_(h >> 13)


def noise(length: int, offset: int = 0) -> Tensor:
    return (mix(length, offset) >> 8).float() / 16_777_216 - 0.5


def measure(call: Callable[[], Tensor]) -> Outcome:
    result = call().flatten()
    return Outcome(milliseconds(call), digest(len(result), lambda i: float(result[i])))


def milliseconds(call: Callable[[], object]) -> float:
    """The median over batches of about 5 ms, after a warm-up."""
    batch(1, call, torch.cuda.synchronize)
    estimate = batch(1, call, torch.cuda.synchronize)
    calls, batches = min(max(int(5 / estimate), 1), 10), 5 if estimate < 100 else 1
    return statistics.median(batch(calls, call, torch.cuda.synchronize) for _ in range(batches))
