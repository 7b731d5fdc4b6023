"""The work of programs.rs in PyTorch."""

from everyday import DEVICE, LEN, measure, milliseconds, noise

import torch
import torch.nn.functional as F
from torch import Tensor

from measuring import Outcome


def five_loops() -> Outcome:
    def loops(x: Tensor) -> Tensor:
        t = (1.5 * x + 0.25).clamp(min=0)
        return 0.5 * (t * t + x)

    x, compiled = noise(LEN), torch.compile(loops)
    return measure(lambda: compiled(x))


def conjugate_gradients() -> Outcome:
    """Its scalars stay on the device, so it never waits."""

    def solve(side: int = 512, steps: int = 500) -> Tensor:
        r = torch.ones(side, side, dtype=torch.float64, device=DEVICE)
        u, p, rr = torch.zeros_like(r), r.clone(), r.sum()
        for _ in range(steps):
            around = F.pad(p, (1, 1, 1, 1))
            q = 4 * p - (around[1:-1, :-2] + around[1:-1, 2:]) - (around[:-2, 1:-1] + around[2:, 1:-1])
            alpha = rr / torch.dot(p.flatten(), q.flatten())
            u.addcmul_(p, alpha)
            r.addcmul_(q, alpha, value=-1)
            last, rr = rr, torch.dot(r.flatten(), r.flatten())
            p = torch.addcmul(r, p, rr / last)
        return u.flatten()[side * side // 2]

    return Outcome(milliseconds(solve), float(solve()))


def sort_with_indices() -> Outcome:
    keys = noise(1 << 26)
    return measure(lambda: torch.sort(keys, stable=True).indices)
