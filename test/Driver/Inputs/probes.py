"""usage: probes.py. Compares the macros that culoom sees with those of nvcc's host pass.

A probe is a set of flags. nvcc's own preprocessing command says what each macro expands to, and
a file that asserts all of that must parse. Prints each probe that differs, and a count.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

MACROS = """A B FOUND linux __cplusplus __STRICT_ANSI__ __cpp_concepts __cpp_char8_t __cpp_rtti
__EXCEPTIONS __GNUC__ __GNUC_MINOR__ __clang__ __clang_major__ __llvm__ __CUDA__ __CUDACC__ __NVCC__
__CUDA_ARCH__ __CUDA_ARCH_LIST__ __CUDACC_VER_MAJOR__ __CUDACC_DEBUG__ __CUDACC_RDC__ __CUDACC_EWP__
__CUDACC_EXTENDED_LAMBDA__ CUDA_API_PER_THREAD_DEFAULT_STREAM CUDA_VERSION _OPENMP _REENTRANT
__OPTIMIZE__ __OPTIMIZE_SIZE__ __FAST_MATH__ __FINITE_MATH_ONLY__ __CHAR_UNSIGNED__ __PIC__ __PIE__
__SANITIZE_ADDRESS__ __SIZEOF_WCHAR_T__ __SSE4_2__ __AVX2__ __BMI2__ __ARM_FEATURE_CRC32""".split()

FILES = {
    "one/found.h": "#define FOUND 1",
    "two/found.h": "#define FOUND 2",
    "one.h": "#undef A\n#define A 1",
    "two.h": "#undef A\n#define A 2",
    "cuda_first.h": "#include <cuda.h>",
    "flags.txt": "-DA=1 -Xcompiler -DB=2",
    "wrapper/g++": '#!/bin/sh\nexec g++ -DA=7 "$@"',
}

FORWARD = "-forward-unknown-to-host-compiler"
# Each may start with settings of the environment.
PROBES = [
    "",
    "-DA=1,B=2 -UA",
    "-UA -DA=1",
    "-DA=1 -Xcompiler -UA",
    "-UA -Xcompiler -DA",
    r"""'-DA=\"x\"' '-DB="y z"'""",
    "--options-file flags.txt",
    f"{FORWARD} -Wp,-DA=1,-DB",
    f"{FORWARD} -Wp,-UA -DA",
    r"-Xcompiler '-Wp\,-DA'",
    "-Xcompiler -Xpreprocessor,-DA=3 -UA",
    "-Xcompiler -imacros,one.h",
    "-Xcompiler -include -Xcompiler one.h",
    "-include two.h -Xcompiler -include,one.h",
    "-include cuda_first.h",
    "-Ione -Xcompiler -Itwo",
    "-isystem one -Xcompiler -isystem,two",
    "-std=c++20",
    "-Xcompiler -std=c++20 -std=c++17",
    "-Xcompiler -std=gnu++20,-fno-char8_t,-fno-rtti -noeh",
    "-O2 -Xcompiler -Os",
    "-Xcompiler -O2,-ffast-math",
    "-Xcompiler -fopenmp,-pthread",
    "-Xcompiler -march=native",
    "-Xcompiler -funsigned-char,-fshort-enums,-fshort-wchar",
    "-Xcompiler -fPIC,-fsanitize=address",
    "-G --extended-lambda --use_fast_math --default-stream per-thread",
    "-rdc=true",
    "-dlto -arch=sm_80",
    "-ewp -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90",
    "-ccbin wrapper/g++",
    "-U__GNUC_MINOR__ -D__GNUC_MINOR__=1",
    "NVCC_PREPEND_FLAGS='-DA -UB -arch=sm_90' -UA -DB",
    "NVCC_APPEND_FLAGS='-UA -Xcompiler -O1' -DA",
    "NVCC_CCBIN=wrapper/g++",
    "CPATH=two -isystem one",
]

HEADER = """#include <vector>
#if __has_include(<found.h>)
#include <found.h>
#endif
#define TEXT(...) #__VA_ARGS__
#define EXPANSION(...) TEXT(__VA_ARGS__)
"""
CHECKER = """
constexpr bool same(const char *a, const char *b) {
  return *a == *b && (!*a || same(a + 1, b + 1));
}
void f(float *y) {
%s
#pragma culoom map_reduce
  for (int i = 0; i < 100; ++i) y[i] = 0;
}
"""


def host_pass(flags: list[str], env: dict[str, str]) -> list[str]:
    Path("asked.cu").write_text(HEADER + "".join(f"ANSWER EXPANSION({m})\n" for m in MACROS))
    steps = subprocess.run(
        ["nvcc", "--dryrun", "-c", "asked.cu", *flags],
        env=env, capture_output=True, text=True, check=True,
    ).stderr.splitlines()
    step = next(s for s in steps if " -E " in s and "-D__CUDA_ARCH__" not in s)
    command = step.removeprefix("#$ ").rsplit(" -o ", 1)[0] + " -P -w"
    text = subprocess.check_output(command, shell=True, env=env, text=True)
    return re.findall(r"^ANSWER (.*)", text, re.MULTILINE)


def differences(probe: str, form: str) -> list[str]:
    words = shlex.split(probe)
    settings = [word for word in words[:1] if re.match("[A-Z_]+=", word)]
    env = os.environ | {name: value for name, _, value in (s.partition("=") for s in settings)}
    flags = words[len(settings):]
    asserts = [
        f'static_assert(same(EXPANSION({name}), {value}), "<{name}>");'
        for name, value in zip(MACROS, host_pass(flags, env), strict=True)
    ]
    Path("probe.cu").write_text(HEADER + CHECKER % "\n".join(asserts))
    nvcc = ["nvcc", *flags, "-c", "probe.cu"]
    Path("database.json").write_text(
        json.dumps([{"directory": os.getcwd(), "file": "probe.cu", "arguments": nvcc}])
    )
    command = {
        "flags": ["-n", "probe.cu", "--", *flags],
        "database": ["-n", "-p", "database.json"],
        "launcher": [*nvcc, "--dryrun"],
    }[form]
    run = subprocess.run(["culoom", *command], env=env, capture_output=True, text=True)
    if run.returncode == 0:
        return []
    return re.findall(r"error: .*<(\w+)>$", run.stderr, re.MULTILINE) or [run.stderr]


for path, contents in FILES.items():
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(contents + "\n")
Path("wrapper/g++").chmod(0o755)
failures = 0
for number, each in enumerate(PROBES):
    way = ["flags", "database", "launcher"][number % 3]
    if different := differences(each, way):
        print(f"{way}: {each}:", *different)
        failures += 1
print(f"{failures} of {len(PROBES)} probes differ")
sys.exit(failures > 0)
