"""Tables of what the benchmark's kernels do, from the simulator and from their machine code.

usage: counts.py count BENCH [FILTER]           the simulator's counts
       counts.py machine-code BENCH [FILTER]    registers, spills, occupancy and the hot loop
       counts.py hold BENCH LIMITS              fails if culoom's kernels exceed a file's limits

A row is counted at a smaller size on a smaller device. A dry run at the timed size shows that
both select the same kernels.
"""

import json
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from machine_code import KINDS, Kernel, mix, output_of, read_kernels
from report import print_table

SECTOR_BYTES = 32
MULTIPROCESSORS = 4
Launch = dict[str, Any]


@dataclass
class Run:
    """One call of one contender."""

    row: str
    contender: str
    least_bytes: int
    launches: list[Launch]

    def total(self, *counters: str) -> int:
        return sum(launch[name] for launch in self.launches for name in counters)

    def sectors(self) -> float:
        return self.total("load_sectors", "store_sectors") * SECTOR_BYTES / self.least_bytes

    def kernels(self) -> list[tuple[str, list[int]]]:
        return [(launch["symbol"], launch["block"]) for launch in self.launches]


def simulate(option: str, *command: str) -> list[Run]:
    with tempfile.NamedTemporaryFile() as stats:
        output = output_of("culoom-sim", option, "--stats", stats.name, *command)
        launches = json.loads(Path(stats.name).read_text())["launches"]
    # The harness fills the output before each contender, which tells their launches apart.
    groups: list[list[Launch]] = []
    for launch in launches:
        if "fillKernel" in launch["kernel"]:
            groups.append([])
        elif groups:
            groups[-1].append(launch)
    named = re.findall(r"^(.*) \| (.*) \| (\d+) bytes$", output, re.MULTILINE)
    return [
        Run(row, who, int(least), group)
        for (row, who, least), group in zip(named, groups, strict=True)
    ]


def timed_runs(bench: str, *choice: str) -> list[Run]:
    return simulate("--dry-run", bench, "--launch", *choice)


def counted_runs(bench: str, *choice: str) -> list[tuple[Run, Run]]:
    """Each timed run, and its stand-in."""
    counted = simulate(f"--multiprocessors={MULTIPROCESSORS}", bench, "--count", *choice)
    pairs = list(zip(timed_runs(bench, *choice), counted, strict=True))
    for large, small in pairs:
        if large.contender == "culoom" and large.kernels() != small.kernels():
            sys.exit(f"{small.row} selects other kernels than {large.row}, which it stands for")
    return pairs


def print_counts(bench: str, rows: str) -> None:
    def cells(run: Run) -> list[str]:
        words = run.least_bytes / 4
        return [
            f"{run.sectors():.2f}",
            f"{32 * run.total('shared_wavefronts') / words:.2f}",
            f"{32 * run.total('instructions') / words:.1f}",
        ]

    print_table(
        ["row", "counted as", "code", "sectors", "wavefronts", "instructions"],
        (
            [timed.row, run.row.split()[-1], run.contender, *cells(run)]
            for timed, run in counted_runs(bench, rows)
        ),
        labels=3,
    )


def kernels_of(bench: str, runs: list[Run]) -> dict[str, Kernel]:
    return read_kernels(Path(bench), {name for run in runs for name, _ in run.kernels()})


def print_machine_code(bench: str, rows: str) -> None:
    runs = timed_runs(bench, rows)
    kernels = kernels_of(bench, runs)

    def cells(run: Run) -> list[str]:
        # The others only prepare or finish.
        main = max(
            run.launches, key=lambda each: (each["grid"][0] > 1, len(kernels[each["symbol"]].code))
        )
        kernel = kernels[main["symbol"]]
        width, height, depth = main["block"]
        loop = kernel.hot_loop()
        return [
            str(kernel.registers),
            str(kernel.spills()),
            f"{kernel.occupancy(width * height * depth, main['shared_bytes']):.0%}",
            str(sum(each.loaded_bits for each in loop) // 8),
            str(len(loop)),
            ", ".join(f"{mix(loop)[kind]} {kind}" for kind in KINDS if mix(loop)[kind]),
        ]

    print_table(
        ["row", "code", "registers", "spills", "occupancy", "bytes a trip", "instructions", "mix"],
        (
            [run.row, run.contender, *cells(run)]
            for run in runs
            if all(name in kernels for name, _ in run.kernels())
        ),
        labels=2,
    )


def hold(bench: str, limits: Path) -> None:
    lines = re.findall(r"^([^#\n].*?) +([\d.]+) +([\d.]+) +(\d+)$", limits.read_text(), re.M)
    allowed = {row: tuple(map(float, numbers)) for row, *numbers in lines}
    pairs = counted_runs(bench, "--alone")
    kernels = kernels_of(bench, [timed for timed, _ in pairs])
    excesses = []
    for timed, run in pairs:
        used = [kernels[name] for name, _ in timed.kernels()]
        found = {
            "sectors": round(run.sectors(), 2),
            "instructions": round(128 * run.total("instructions") / run.least_bytes, 1),
            "registers": max(kernel.registers for kernel in used),
            "spills": sum(kernel.spills() for kernel in used),
        }
        for (what, value), limit in zip(found.items(), (*allowed[timed.row], 0), strict=True):
            if value > limit:
                excesses.append(f"{timed.row}: {value} {what}, where the limit is {limit:g}")
    if excesses:
        sys.exit("\n".join(excesses))
    print(f"{len(pairs)} rows are within their limits")


def main() -> None:
    match sys.argv[1:]:
        case ["count", bench, *rows] if len(rows) < 2:
            print_counts(bench, "".join(rows))
        case ["machine-code", bench, *rows] if len(rows) < 2:
            print_machine_code(bench, "".join(rows))
        case ["hold", bench, limits]:
            hold(bench, Path(limits))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
