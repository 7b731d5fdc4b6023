"""Measures the libraries that a user might pick instead of gpu-for.

Each line of input names a module of this folder and a function in it. The answer is a line
`milliseconds digest`, or an empty line, with the reason on stderr.
"""

import importlib
import os
import sys

from measuring import Outcome


def main() -> None:
    # Whatever a library prints must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        module, function = line.split()
        try:
            outcome: Outcome = getattr(importlib.import_module(module), function)()
            answer = f"{outcome.milliseconds} {outcome.digest}"
        except Exception as error:  # Each library has its own ways to be missing or broken.
            print(f"The peer {function} is left out: {error!r:.200}", file=sys.stderr)
            answer = ""
        # The benchmarks that follow need the device's memory.
        if torch := sys.modules.get("torch"):
            torch.cuda.empty_cache()
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    main()
