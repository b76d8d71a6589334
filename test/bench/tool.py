#!/usr/bin/env python3
"""Measures the tool's own speed, as ratios within one run. docs/builds.md has the method."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/support"))
from lsp_client import Client  # noqa: E402

LOOP = """
float sum{0}(int n, const float *x, float total) {{
#pragma culoom map_reduce
  for (int i = 0; i < n; ++i) total += x[i] * {0};
  return total;
}}
"""


def cost(*command: str | Path) -> tuple[float, float]:
    """The CPU seconds of a command and its children, and its peak memory in MiB."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(own: list[str | Path], peer: list[str | Path], repeats: int) -> tuple[float, float]:
    """Median CPU seconds, taken in turns."""
    pairs = [(cost(*own)[0], cost(*peer)[0]) for _ in range(repeats)]
    return statistics.median(a for a, _ in pairs), statistics.median(b for _, b in pairs)


def show(name: str, own: float, peer: float, unit: str, goal: float) -> bool:
    print(f"{name:46} {own:8.4f} / {peer:8.3f} {unit:3} = {own / peer:6.4f}   goal {goal}")
    return own / peer <= goal


def rewrite(culoom: str, work: Path, repeats: int) -> bool:
    steps = subprocess.getoutput("nvcc --dryrun -x cu -E /dev/null")
    toolkit = steps.split("#$ TOP=")[1].splitlines()[0]
    clang = "clang++-22 -fsyntax-only -xcuda --cuda-host-only --cuda-gpu-arch=sm_75 -std=c++17 -w"
    flags = ["-nocudalib", f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl"]
    (work / "thrust.cu").write_text("#include <thrust/device_vector.h>\n" + LOOP.format(1))
    (work / "bare.cu").write_text(LOOP.format(1))
    met = True
    for file in [work / "bare.cu", ROOT / "tool/example.cu", work / "thrust.cu"]:
        times = compare([culoom, file, "--"], [*clang.split(), *flags, file], repeats)
        met &= show(f"rewrite / clang -fsyntax-only, {file.name}", *times, "s", 1.5)
    return met


def launcher(culoom: str, work: Path, repeats: int) -> bool:
    """The launcher is timed in front of a compiler that does nothing, or nvcc's noise hides it."""
    (work / "plain.cu").write_text("__global__ void clear(int *x) { x[threadIdx.x] = 0; }\n")
    (work / "nvcc").symlink_to(shutil.which("true") or "")
    flags: list[str | Path] = ["-c", work / "plain.cu", "-o", work / "plain.o"]
    times = compare([culoom, work / "nvcc", *flags], ["nvcc", *flags], repeats)
    return show("launcher / nvcc, one kernel and no directive", *times, "s", 0.1)


def scaling(culoom: str, work: Path, _: int) -> bool:
    costs = []
    for count in [20, 200]:
        tree = work / f"tree{count}"
        tree.mkdir()
        (tree / "shared.cuh").write_text("inline" + LOOP.format(0))
        for number in range(1, count + 1):
            (tree / f"{number}.cu").write_text('#include "shared.cuh"\n' + LOOP.format(number))
        costs.append(cost(culoom, "-i", "-j1", tree, "--"))
    met = show("200 files / 20 files, time", costs[1][0], costs[0][0], "s", 11)
    return show("200 files / 20 files, memory", costs[1][1], costs[0][1], "MiB", 10) and met


def action(culoom: str, _: Path, repeats: int) -> bool:
    """An answer is timed by the clock, which can only count against it."""
    file = ROOT / "tool/example.cu"
    text = file.read_text()
    line = text[: text.index("#pragma culoom")].count("\n")
    client = Client(culoom)
    client.open(file, text)
    client.diagnostics(file)
    waits = []
    for _round in range(repeats):
        start = time.perf_counter()
        if not client.actions(file, line):
            sys.exit("there is no code action")
        waits.append(time.perf_counter() - start)
    client.stop()
    cold = statistics.median(cost(culoom, "-n", file, "--")[0] for _round in range(repeats))
    return show("slowest code action / cold parse", max(waits), cold, "s", 0.1)


def main() -> int:
    parts = {part.__name__: part for part in [rewrite, launcher, scaling, action]}
    build = ROOT / os.environ.get("CULOOM_BUILD_DIR", "build")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[[], *parts], help="by default, all")
    parser.add_argument("--culoom", default=str(build / "bin/culoom"))
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        chosen = options.parts or parts
        met = [parts[name](options.culoom, Path(work), options.repeats) for name in chosen]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
