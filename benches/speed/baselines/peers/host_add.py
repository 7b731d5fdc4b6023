"""Adds ten million integers from host arrays, with each of three libraries."""

import statistics
from collections.abc import Callable
from typing import Any

import numpy as np

from measuring import Outcome, batch, digest

LEN = 10_000_000


def with_pytorch() -> Outcome:
    import torch

    return measure(lambda a, b, r: torch.from_numpy(r).copy_(torch.from_numpy(a).cuda() + torch.from_numpy(b).cuda()))


def with_cupy() -> Outcome:
    import cupy

    return measure(lambda a, b, r: (cupy.asarray(a) + cupy.asarray(b)).get(out=r))


def with_numba() -> Outcome:
    # numba-cuda imports this name, which newer NumPy lacks.
    setattr(np, "row_stack", np.vstack)
    from numba import cuda

    def add(a: Any, b: Any, r: Any) -> None:
        i = cuda.grid(1)
        if i < r.size:
            r[i] = a[i] + b[i]

    return measure(cuda.jit(add)[(LEN + 255) // 256, 256])


def measure(add: Callable[[Any, Any, Any], object]) -> Outcome:
    """Each call ends with its result on the host, so there is nothing to wait for."""
    a = np.arange(LEN, dtype=np.int32)
    b, r = 3 * a, np.ones_like(a)
    times = [batch(1, lambda: add(a, b, r)) for _ in range(16)]
    if not np.array_equal(r, a + b):
        raise ArithmeticError("a sum is wrong")
    return Outcome(statistics.median(times[1:]), digest(LEN, lambda i: float(r[i])))
