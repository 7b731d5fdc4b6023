"""What the peers share. Their timing and digests match timing.rs and data.rs."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Outcome(NamedTuple):
    milliseconds: float
    digest: float


def batch(calls: int, call: Callable[[], object], wait: Callable[[], object] = lambda: None) -> float:
    """The milliseconds of one call among several, up to the end of their work."""
    start = time.perf_counter()
    for _ in range(calls):
        call()
    wait()
    return (time.perf_counter() - start) * 1e3 / calls


def digest(length: int, at: Callable[[int], float]) -> float:
    return sum(abs(at(k * 2_654_435_761 % length)) * (1 + k % 7) for k in range(256))
