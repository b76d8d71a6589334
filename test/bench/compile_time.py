"""Prints nvcc's time on a rewritten reduction, and on the same one through CUB."""

import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

BENCH = Path(__file__).resolve().parent
RUNS = 5


def seconds_used() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def compile_seconds(*arguments: str | Path) -> float:
    include = f"-I{BENCH.parent.parent / 'include'}"
    before = seconds_used()
    subprocess.run(
        ["nvcc", "-std=c++17", "-O2", "-arch=sm_90", include, "-c", *arguments, "-o", "/dev/null"],
        check=True,
    )
    return seconds_used() - before


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rewritten = Path(folder, "sum.cu")
        subprocess.run(["culoom", BENCH / "Inputs/sum.cu", "-o", rewritten], check=True)
        builds: list[list[str | Path]] = [
            [rewritten], [rewritten, "-DCULOOM_LINK_RUNTIME"], [BENCH / "Inputs/sum_cub.cu"]
        ]
        runs = [[compile_seconds(*build) for build in builds] for _ in range(RUNS)]
    own, linked, cub = (statistics.median(times) for times in zip(*runs))
    print(f"nvcc takes {own:.1f} s of CPU on a rewritten sum, {own / cub:.2f} of CUB's {cub:.1f} s")
    print(f"With CULOOM_LINK_RUNTIME it takes {linked:.1f} s, {linked / cub:.2f} of CUB's")


if __name__ == "__main__":
    main()
