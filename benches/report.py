#!/usr/bin/env python3
"""Puts a benchmark run into the docs: `benches/report.py RESULTS.csv`.

It copies the file to docs/performance.csv, draws docs/performance.svg from it, and rewrites the
marked parts of docs/performance.md.
"""

import csv
import math
import re
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"


@dataclass(frozen=True)
class Row:
    name: str
    work: str
    value: str
    unit: str
    baseline: str
    baseline_value: str
    speed: str
    goal: str
    verdict: str
    machine: str

    def cells(self) -> list[str]:
        theirs = f"{self.baseline_value} {self.unit}" if self.baseline_value else "not measured" if self.baseline else ""
        speed = f"{float(self.speed):.2f}x" if self.speed else ""
        goal = f"{self.goal}, **missed**" if self.verdict == "missed" else self.goal
        return [self.work, f"{self.value} {self.unit}", self.baseline, theirs, speed, goal]


def table(rows: list[Row]) -> str:
    lines = [["Work", "gpu-for", "Baseline", "Its figure", "Speed", "Goal"], ["---", "--:", "---", "--:", "--:", "---"]]
    for previous, row in zip([None, *rows], rows):
        cells = row.cells()
        lines.append(["", "", *cells[2:]] if previous and previous.work == row.work else cells)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def chart(rows: list[Row]) -> str:
    """A bar for each row that has a goal, growing from the baseline's speed on a logarithmic axis."""
    rows = [row for row in rows if row.speed and row.goal]
    left, width, top, pitch = 560, 330, 56, 19
    low, high = -2, max(3, math.ceil(max(math.log2(float(row.speed)) for row in rows)))
    bottom = top + pitch * len(rows)

    def x(speed: float) -> float:
        return round(left + width * (max(math.log2(speed), low) - low) / (high - low), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {left + width + 50} {bottom + 26}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="20" font-size="15" font-weight="bold">Speed of gpu-for as a multiple of each baseline</text>',
        f'<text x="10" y="38" fill="#555">{escape(rows[0].machine)}. A black tick is the goal, and an orange bar misses it.</text>',
    ]
    for power in range(low, high + 1):
        at, colour = x(2.0**power), "#777" if power == 0 else "#ddd"
        parts.append(f'<path d="M{at} {top - 4}V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{at}" y="{bottom + 16}" text-anchor="middle" fill="#555">{2.0**power:g}x</text>')
    for position, row in enumerate(rows):
        y, speed, goal = top + pitch * position, float(row.speed), x(float(row.goal.rstrip("x")))
        start, end = sorted([x(1), x(speed)])
        colour = "#d9730d" if row.verdict == "missed" else "#2a78b5"
        work, baseline = (escape(text.replace("`", "")) for text in (row.work, row.baseline))
        parts.append(f'<text x="{left - 10}" y="{y + 11}" text-anchor="end">{work} <tspan fill="#666">against {baseline}</tspan></text>')
        parts.append(f'<rect x="{start}" y="{y + 1}" width="{max(end - start, 1):.1f}" height="12" fill="{colour}"/>')
        parts.append(f'<path d="M{goal} {y - 1}v16" stroke="black" stroke-width="1.5"/>')
        parts.append(f'<text x="{max(end, goal) + 5:.1f}" y="{y + 11}">{speed:.2f}</text>')
    return "\n".join([*parts, "</svg>", ""])


def section(row: Row) -> str:
    if row.name.startswith("cpu-"):
        return "cpu"
    if row.name.startswith("everyday-"):
        return "everyday"
    if row.name in ("chains", "methods", "crates"):
        return row.name
    if row.name in ("sorts", "row-transform"):
        return "cooperation"
    if row.name in ("host-add", "small-add", "streaming", "ragged-upload"):
        return "host"
    if row.name in ("five-loops", "small-steps", "small-cg", "fastest-choices", "fastest-process", "halos"):
        return "programs"
    if row.name in ("managed", "break-even"):
        return "residency"
    return "costs" if row.name in ("launch", "compile", "scaling") else "resident"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    text = Path(sys.argv[1]).read_text(encoding="utf-8")
    rows = [Row(**fields) for fields in csv.DictReader(text.splitlines())]
    parts = {name: [row for row in rows if section(row) == name] for name in ("resident", "everyday", "cooperation", "chains", "methods", "crates", "host", "residency", "programs", "costs", "cpu")}
    if missing := [name for name, found in parts.items() if not found]:
        sys.exit(f"{sys.argv[1]} is not a whole run: it has no rows for {', '.join(missing)}")

    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    filled = {name: table(found) for name, found in parts.items()} | {"machine": f"Measured on: {rows[0].machine}."}
    for name, content in filled.items():
        page, count = re.subn(f"(<!-- {name} -->\n).*?(<!-- end -->)", lambda m: f"{m[1]}{content}\n{m[2]}", page, flags=re.S)
        if count != 1:
            sys.exit(f"docs/performance.md needs exactly one part marked `{name}`")
    for file, content in [("performance.md", page), ("performance.csv", text), ("performance.svg", chart(rows))]:
        (DOCS / file).write_text(content, encoding="utf-8")


if __name__ == "__main__":
    main()
