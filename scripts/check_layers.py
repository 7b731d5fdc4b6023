#!/usr/bin/env python3
"""Fails unless each top-level module of both crates imports only from the layers below its own."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Lowest first. Modules that share a layer may not import each other. docs/architecture.md says what each is for.
LAYERS = {
    "gpu-for-macros": ["syntax", "ir", "lower", "summary", "emit", "expand", "managed"],
    "gpu-for-runtime": [
        "base cxx model",
        "contract",
        "driver link",
        "memory",
        "args",
        "plan",
        "cpu schedule",
        "capture execute",
        "dispatch",
        "gpu_vec managed",
        "library",
        "ecosystem",
        "exports",
    ],
}


def imports(file: Path, depth: int) -> Iterator[tuple[int, str]]:
    """The line and first segment of each path from the crate's root. The file's module is `depth` below that."""
    code = re.sub(r"(?m)^ *//.*", "", file.read_text())
    # `$crate::exports` is named by the expansion of an exported macro, in the user's crate.
    for path in re.finditer(r"\b(crate::(?!exports)|(?:super::)+)(\{[^;]*|\w+|\*)", code):
        is_inline = re.search(r"\bmod \w+ \{", code[: path.start()]) is not None
        if path[1] == "crate::" or path[1].count("super") >= depth + is_inline:
            line = code.count("\n", 0, path.start()) + 1
            flat = path[2].removeprefix("{")
            while (shorter := re.sub(r"\{[^{}]*\}", "", flat)) != flat:
                flat = shorter
            yield from ((line, name) for name in re.findall(r"(?:^|,)\s*(\w+|\*)", flat))


def faults(crate: str) -> Iterator[str]:
    """A line for each import that does not lead down, and for each module that has no layer."""
    source = ROOT / crate / "src"
    layer = {module: number for number, modules in enumerate(LAYERS[crate]) for module in modules.split()}
    files = sorted(set(source.rglob("*.rs")) - {source / "lib.rs"})
    # An exported macro is named from the root, and belongs to the module that defines it.
    homes = {
        macro: file.relative_to(source).with_suffix("").parts[0]
        for file in files
        for macro in re.findall(r"#\[macro_export\][^!]*macro_rules! (\w+)", file.read_text())
    }
    for file in files:
        parts = file.relative_to(source).with_suffix("").parts
        module, name = parts[0], file.relative_to(ROOT)
        if module not in layer:
            yield f"{name}: `{module}` has no layer"
            continue
        for line, target in imports(file, len(parts) - (parts[-1] == "mod")):
            target = homes.get(target, target)
            if target != module and layer.get(target, len(layer)) >= layer[module]:
                yield f"{name}:{line}: `{module}` imports `{target}`, which is not below it"


if __name__ == "__main__":
    sys.exit("\n".join(fault for crate in LAYERS for fault in faults(crate)) or 0)
