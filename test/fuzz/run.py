#!/usr/bin/env python3
"""Generates annotated regions, and runs each against its original.

A region must be refused, or pass as an execution test does. culoom, culoom-sim and nvcc are found
on PATH.
"""

import argparse
import importlib
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from generators.dice import Dice

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
import differential  # noqa: E402

# What generated text has, with or without culoom.
QUIET = "".join(
    f'#pragma GCC diagnostic ignored "-W{name}"\n'
    for name in "unused unused-parameter unused-but-set-variable tautological-compare type-limits "
    "unknown-pragmas".split()
) + "#pragma nv_diag_suppress 111, 128, 177, 186, 550, 20199\n"

Regions = dict[str, str]


class Bench:
    """Builds programs of one generator's regions, each of which has a name."""

    def __init__(self, head: str, directory: str) -> None:
        self.head = QUIET + head
        self.source, self.scratch = Path(directory, "program.cu"), f"{directory}/rewritten"

    def write(self, regions: Regions) -> str:
        calls = "".join(f"  {name}();\n" for name in regions)
        text = f"{self.head}{''.join(regions.values())}int main() {{\n{calls}}}\n"
        self.source.write_text(text)
        return text

    def accepted(self, regions: Regions) -> Regions:
        """Drops those that culoom refuses or leaves alone. A crash drops none."""
        self.write(regions)
        log = subprocess.run(
            ["culoom", "-n", self.source, "--", f"-I{differential.SUPPORT}", "-ferror-limit=0"],
            capture_output=True, text=True, check=False,
        ).stderr
        owners = [""] * (self.head.count("\n") + 1)
        for name, text in regions.items():
            owners += [name] * text.count("\n")
        lines = re.findall(r"^\S*program.cu:(\d+):\d+: (?:error: |.* is left unchanged)", log, re.M)
        refused = {owners[int(line)] for line in lines}
        return {name: text for name, text in regions.items() if name not in refused}

    def failure(self, regions: Regions) -> differential.Failure | None:
        self.write(regions)
        try:
            differential.check(differential.Test(self.source), self.scratch)
        except differential.Failure as failure:
            return failure
        return None

    def faults(self, regions: Regions) -> Iterator[tuple[str, differential.Failure]]:
        failure = self.failure(regions) if regions else None
        if failure and failure.step == "the original":
            sys.exit(f"a generated program fails without culoom:\n{failure}")
        elif failure and len(regions) == 1:
            yield next(iter(regions)), failure
        elif failure:
            # The complaint's likeliest subject goes alone, and otherwise half do.
            named = re.search(r"^(?:-|.*error.*?)(region\d+)", str(failure), re.M)
            part = [named[1]] if named else list(regions)[: len(regions) // 2]
            found = False
            for names in part, [name for name in regions if name not in part]:
                for fault in self.faults({name: regions[name] for name in names}):
                    found = True
                    yield fault
            if not found:
                sys.exit(f"a program fails, but none of its regions does alone:\n{failure}")

    def reduced(self, name: str, text: str, step: str, seconds: float) -> str:
        """Drops each block and line without which the same step still fails."""
        deadline, lines, start = time.monotonic() + seconds, text.splitlines(keepends=True), 1
        while start < len(lines) and time.monotonic() < deadline:
            end, depth = start, 0
            while end == start or (depth > 0 and end < len(lines)):
                depth += lines[end].count("{") - lines[end].count("}")
                end += 1
            smaller = {name: "".join(lines[:start] + lines[end:])}
            if depth == 0 and not lines[start].startswith("#") and self.accepted(smaller):
                if (failure := self.failure(smaller)) and failure.step == step:
                    del lines[start:end]
                    continue
            start += 1
        return "".join(lines)


def program(generator: str, seed: str, count: int, directory: str) -> tuple[Bench, Regions]:
    """The accepted ones of a seed's regions."""
    module = importlib.import_module(f"generators.{generator}")
    bench, names = Bench(module.HEAD, directory), [f"region{number}" for number in range(count)]
    regions = {name: module.generate(Dice(f"{seed} {name}"), name) for name in names}
    return bench, bench.accepted(regions)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("generator", choices=["loops", "einsum", "warp", "coalesce"])
    parser.add_argument("seeds", nargs="+", metavar="seed", help="each makes one program")
    parser.add_argument("--regions", type=int, default=50, help="how many a program has")
    parser.add_argument("--reduce", type=float, default=120, metavar="SECONDS",
                        help="how long to shrink each failing region")
    options = parser.parse_args()

    status = 0
    for seed in options.seeds:
        label, wrong = f"{options.generator} seed {seed}", 0
        with tempfile.TemporaryDirectory() as directory:
            bench, regions = program(options.generator, seed, options.regions, directory)
            for name, failure in bench.faults(regions):
                wrong, status = wrong + 1, 1
                text = bench.reduced(name, regions[name], failure.step, options.reduce)
                complaint = "\n".join(str(failure).splitlines()[:12])
                print(f"{label}, {name} fails at '{failure.step}':\n{complaint}")
                print(f"--- the reduced program\n{bench.write({name: text})}---", flush=True)
        refused = options.regions - len(regions)
        print(f"{label}: {len(regions)} rewritten, {refused} refused, {wrong} wrong", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
