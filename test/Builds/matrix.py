#!/usr/bin/env python3
"""Rewrites files, and compiles each result without a warning in every kind of build.

culoom, nvcc and clang++-22 are found on PATH. With no file, it takes all execution tests
that the toolkit supports.
"""

import argparse
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from differential import INCLUDE, STRICT, SUPPORT, Failure, Test, execute, rewrite  # noqa: E402


def builds() -> dict[str, list[str]]:
    steps = execute("sh", "-c", "nvcc --dryrun -x cu -E /dev/null 2>&1")
    toolkit = re.findall(r"^#\$ TOP=(.*)", steps, re.M)[0]
    return {
        "sm_75": ["nvcc", *STRICT, "-O2", "-arch=sm_75"],
        "sm_120": [
            "nvcc", *STRICT, "-O2", "-arch=sm_120", "-std=c++20",
            # Some tests' own code has what C++20 deprecates: `*=` on a volatile, enum times float.
            "-diag-suppress=3012", "-Xcompiler=-Wno-deprecated-enum-float-conversion",
        ],
        "debug": ["nvcc", *STRICT, "-G", "-arch=sm_80"],
        "rdc": ["nvcc", *STRICT, "-O2", "-rdc=true", "-arch=sm_90"],
        "clang": [
            *"clang++-22 -O2 -Wall -Wextra -Werror -Wno-unknown-cuda-version".split(),
            "--cuda-gpu-arch=sm_90", f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl",
            "-Xclang", "-target-sdk-version=12.9",
            # Some tests' own loops have these.
            "-Wno-vla-cxx-extension", "-Wno-literal-conversion",
        ],
    }


def faults_of(test: Test, commands: dict[str, list[str]]) -> list[str]:
    faults = []
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory, test.path.name)
        try:
            rewrite(test, test.path, source)
        except Failure as failure:
            return [f"{test.path.name}, {name}:\n{failure}" for name in commands]
        for name, (compiler, *flags) in commands.items():
            own = [
                flag for flag in test.flags()
                if re.match("-D|-std=", flag) or (compiler == "nvcc" and "=" not in flag)
            ]
            if any(flag.startswith("-std=") for flag in flags):
                own = [flag for flag in own if not flag.startswith("-std=")]
            try:
                execute(compiler, *own, *flags, f"-I{INCLUDE}", *test.includes(), "-c", source,
                        "-o", source.with_suffix(".o"))
            except Failure as failure:
                faults.append(f"{test.path.name}, {name}:\n{failure}")
    return faults


def main() -> int:
    known = builds()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--only", nargs="+", choices=known, default=list(known))
    options = parser.parse_args()
    is_old = "release 12." in execute("nvcc", "--version")
    tests = [Test(path.resolve()) for path in options.files] or [
        test for test in map(Test, sorted(SUPPORT.parent.rglob("*.cu")))
        if "%differential" in test.text and "Inputs" not in test.path.parts
        and not (is_old and "REQUIRES: cuda-13" in test.text)
    ]
    commands = {name: known[name] for name in options.only}
    failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for faults in pool.map(lambda test: faults_of(test, commands), tests):
            failed += len(faults)
            print(*faults, sep="\n", end="\n" * bool(faults), flush=True)
    print(f"{len(tests) * len(commands) - failed} builds are clean, {failed} are not")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
