"""The lit suite. docs/testing.md describes the substitutions."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

import lit.formats
import lit.util

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

tests = Path(__file__).resolve().parent
support = tests / "support"

# Given a path in the source tree, lit starts here. The site config loads this file again.
if not hasattr(config, "culoom_bin_dir"):
    site = tests.parent / os.environ.get("CULOOM_BUILD_DIR", "build") / "test/lit.site.cfg.py"
    if not site.exists():
        lit_config.fatal(f"{site} does not exist: run tool/setup first")
    lit_config.load_config(config, str(site))
    raise SystemExit

config.name = "culoom"
config.test_format = lit.formats.ShTest(execute_external=True)
config.test_source_root = str(tests)
config.suffixes = [".cu", ".test"]
config.excludes = ["Inputs", "bench", "support"]
config.available_features.add(f"cuda-{config.cuda_major}")

if config.is_sanitized:
    config.available_features.add("sanitized")
    # LLVM's libraries aren't instrumented, so they leave its allocators' poison in place.
    config.environment["ASAN_OPTIONS"] = "allow_user_poisoning=0:exitcode=99"
    config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:exitcode=99"

config.environment["PATH"] = os.pathsep.join(
    [config.culoom_bin_dir, config.cuda_bin_dir, config.llvm_bin_dir, config.environment["PATH"]]
)
if lit.util.which("cuobjdump", config.environment["PATH"]):
    config.available_features.add("cuobjdump")
for variable in ["CULOOM_USE_SIM", "CULOOM_FUZZ_SECONDS", "CUDA_VISIBLE_DEVICES"]:
    if variable in os.environ:
        config.environment[variable] = os.environ[variable]


def define(name: str, *command: object) -> None:
    config.substitutions.append((name + r"\b", shlex.join(str(word) for word in command)))


define("%culoom", Path(config.culoom_bin_dir, "culoom"))
define("%sim", Path(config.culoom_bin_dir, "culoom-sim"))
define(
    "%nvcc",
    *"nvcc -std=c++17 -O2 -arch=compute_90 -code=compute_90 -cudart shared --no-compress".split(),
    f"-I{tests.parent / 'include'}",
    f"-I{support}",
)
define("%root", tests.parent)
define("%build", Path(config.culoom_bin_dir).parent)
define("%python", "env", f"PYTHONPATH={support}", sys.executable)
define("%status", support / "status")
define("%strip-comments", "sed", "-e", "s|[[:space:]]*//.*||")
define("%differential", sys.executable, support / "differential.py")

# lit expands its own paths without quotes.
if " " in config.test_source_root + config.test_exec_root:
    config.substitutions += [(path + r"\b", f'"{path}"') for path in ["%s", "%S", "%t"]]
