#!/usr/bin/env python3
"""Disables one safety check at a time, and shows that a generator then finds a wrong result.

It builds on a Ninja build of culoom, which it leaves as it is.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench import Bench
from programs import Generated

ROOT = Path(__file__).resolve().parents[2]


class Mutant(NamedTuple):
    name: str
    generator: str
    path: str
    check: str
    instead: str


RUNTIME = "include/culoom/runtime"
MUTANTS = [
    Mutant("dependences", "loops", "lib/MapReduce/Classify/Parallelism.cpp",
           "Across, Checks);\n  if (!Carried)", "Across, Checks);\n  if (true)"),
    Mutant("offsets", "loops", "lib/Analysis/Dependence.cpp",
           '{R.Math.negate(*When), "iterations meet', '{1, "iterations meet'),
    Mutant("strides", "loops", "lib/Analysis/Dependence.cpp", "if (*Distinct != 1)", "if (false)"),
    Mutant("nan", "loops", "lib/MapReduce/Classify/Accumulators.cpp",
           "? Accumulator::Restart", "? Accumulator::Plain"),
    Mutant("overlap", "loops", f"{RUNTIME}/host/RunTimeChecks.cuh",
           'InOrder.require(false, {First->Name, " overlaps ", Second->Name});', ""),
    Mutant("wrapping", "loops", "lib/MapReduce/Footprint/Footprint.cpp",
           "P.Assumptions = Deps.assumptions();", ""),
    Mutant("ownership", "warp", "lib/Warp/Footprint.cpp",
           "while (Old.By && (Old.Thread ^ Thread) >=",
           "while (Old.By && (Old.Thread ^ Thread) % 32 >="),
    Mutant("divergence", "warp", "lib/Warp/Predication/Predication.cpp",
           "if (P.Divergent[P.Together].contains(keyOf(Control)))", "if (false)"),
    Mutant("aliasing", "coalesce", "lib/Coalesce/Emit/Clone.cpp", "Host += Overlaps;", ""),
    Mutant("write-back", "coalesce", "lib/Coalesce/Emit/Clone.cpp",
           ": S.Of->IsRead   ? ", ": false ? "),
]


def mutated(mutant: Mutant) -> str:
    text = (ROOT / mutant.path).read_text()
    if text.count(mutant.check) != 1:
        sys.exit(f"{mutant.path} no longer has the check '{mutant.name}' once")
    return text.replace(mutant.check, mutant.instead)


def install(mutant: Mutant, build: Path, prefix: Path) -> None:
    """Links the changed object ahead of the libraries, where it hides the original."""
    shutil.copytree(ROOT / "include", prefix / "include")
    source, tool = prefix / mutant.path, prefix / "bin/culoom"
    for directory in source.parent, tool.parent:
        directory.mkdir(parents=True, exist_ok=True)
    source.write_text(mutated(mutant))
    if source.suffix != ".cpp":
        shutil.copy(build / "bin/culoom", tool)
        return
    commands = subprocess.check_output(
        ["ninja", "-C", build, "-t", "commands", "culoom"], text=True
    )
    original = ROOT / mutant.path
    line = next(line for line in commands.splitlines() if line.endswith(f"-c {original}"))
    flags = shlex.split(line[: line.index(" -MD ")])
    subprocess.check_call(
        [*flags, "-w", f"-I{original.parent}", "-c", source, "-o", prefix / "mutant.o"], cwd=build
    )
    link = commands.splitlines()[-1].replace("-o bin/culoom", f"{prefix}/mutant.o -o {tool}")
    subprocess.check_call(link, shell=True, cwd=build)


def catching_seed(mutant: Mutant, directory: str) -> int | None:
    for seed in range(1, 11):
        bench = Bench(Generated(mutant.generator, str(seed), 30, disguised=0), directory)
        failure = bench.failure(bench.accepted(bench.program.regions))
        if failure and failure.step == "compare":
            return seed
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("names", nargs="*", help="by default, all")
    parser.add_argument("--dry-run", action="store_true", help="only find the checks in the source")
    options = parser.parse_args()
    path, survivors = os.environ["PATH"], 0
    for mutant in MUTANTS:
        mutated(mutant)
        if options.dry_run or (options.names and mutant.name not in options.names):
            continue
        with tempfile.TemporaryDirectory() as prefix:
            install(mutant, options.build.resolve(), Path(prefix))
            os.environ["PATH"] = f"{prefix}/bin:{options.build.resolve()}/bin:{path}"
            os.environ["NVCC_PREPEND_FLAGS"] = f"-I{prefix}/include"
            seed = catching_seed(mutant, prefix)
        survivors += seed is None
        verdict = f"caught by {mutant.generator} seed {seed}" if seed else "not caught"
        print(f"{mutant.name}: {verdict}", flush=True)
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main())
