#!/usr/bin/env python3
"""Generates map_reduce regions, and runs each against its original.

usage: loops.py SEED COUNT DIRECTORY

Nothing steers a region towards being parallel, so many are near misses. Each must be refused, or
give the original's result. All arithmetic is unsigned, and so exact in any grouping.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

SUPPORT = Path(__file__).resolve().parents[1] / "support"
DIRECTIVE = "#pragma culoom map_reduce extent(q[0 : 3 * n * m + 8], h[0 : 16])"
HEAD = """\
// MAY-FALL-BACK
#include "test.h"
using U = unsigned;
#pragma GCC diagnostic ignored "-Wunused"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma nv_diag_suppress 177, 186, 550, 20199
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
"""
MAIN = """
int main() {
  for (const auto &[n, m] : {std::pair(0, 5), {3, 0}, {5, 3}, {41, 37}, {2, 700}, {300, 2}})
    for (const auto &[name, region] : regions) {
      std::vector<std::vector<U>> all;
      for (unsigned seed = 1; seed <= 7; ++seed)
        all.push_back(randoms<U>(3 * n * m + n + m + 24, 0, 99, seed));
      const auto at = [&](int which) { return all[which].data() + 2; };
      const U result = region(n, m, at(0), at(1), at(2), at(3), at(4), at(5), at(6));
      std::printf("%s %dx%d %u\\n", name, n, m, result);
      for (const auto &each : all)
        print(name, each);
    }
}
"""


class Region:
    """One function. a, b and c are matrices, x and y vectors, q a list and h a histogram."""

    def __init__(self, seed: str) -> None:
        self.dice = random.Random(seed)
        self.names = 0

    def pick(self, *choices: str) -> str:
        return self.dice.choice(choices)

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def shift(self) -> str:
        return self.pick(*[""] * 12, " + 1", " - 1")

    def element(self, scope: dict[str, list[str]], writes: bool) -> str:
        rows, columns = scope["n"], scope["m"]
        choices = [f"{self.pick('x', 'y')}[{each}{self.shift()}]" for each in rows + columns]
        choices += [f"{each}[{columns[-1]}]" for each in scope["arrays"] * 2 if columns]
        if rows and columns:
            matrix = self.pick("b", "c") if writes else self.pick("a", "a", "a", "b", "c")
            choices += [f"{matrix}[{rows[-1]} * m + {columns[-1]}{self.shift()}]"] * 5
        return self.pick(*choices or ["y[0]"])

    def value(self, scope: dict[str, list[str]], depth: int = 2) -> str:
        if depth and self.dice.random() < 0.5:
            left, right = self.value(scope, depth - 1), self.value(scope, depth - 1)
            return f"({left} {self.pick('+', '*', '^', '-')} {right})"
        if scope["n"] and scope["m"] and self.dice.random() < 0.4:
            return f"a[{scope['n'][-1]} * m + {scope['m'][-1]}]"
        counters = [f"U({each})" for each in scope["n"] + scope["m"]]
        return self.pick(*[self.element(scope, False)] * 2, *scope["locals"] * 2, *counters, "3u")

    def loop(self, scope: dict[str, list[str]], depth: int) -> str:
        name, bound = self.fresh("i"), "m" if scope["n"] else self.pick("n", "n", "n", "m")
        inner = {key: list(names) for key, names in scope.items()}
        if scope["m"] and not scope["n"]:
            bound = "n"
        if (scope["n"] and scope["m"]) or self.dice.random() < 0.1:
            header = f"int {name} = 0; {name} < {self.pick('2', 'n % 4')}; ++{name}"
        else:
            inner[bound].append(name)
            limit = f"{bound} && {name} <= {scope['n'][-1]}" if scope["n"] else bound
            header = self.pick(
                *[f"int {name} = 0; {name} < {bound}; ++{name}"] * 8,
                f"int {name} = 1; {name} < {bound}; ++{name}",
                f"int {name} = 0; {name} < {limit}; ++{name}",
                f"int {name} = {bound} - 1; {name} >= 0; --{name}",
            )
        return f"for ({header}) {{\n{self.block(inner, depth + 1)}}}\n"

    def statement(self, scope: dict[str, list[str]], depth: int) -> str:
        value, element = self.value(scope), self.element(scope, True)
        scalar = self.pick("s", "t", *scope["locals"] * 2)
        loops = len(scope["n"] + scope["m"])
        kinds = {
            "loop": [0, 7, 1, 0][min(depth, 3)], "declare": 3, "store": 4, "add": 3, "sum": 3,
            "most": 1, "branch": 1, "observe": 0.5, "append": 0.5 * (0 < loops == depth),
            "count": 0.7, "array": 1.5 * (depth == 1), "skip": 0.3, "assign": 0.3,
        }
        kind = self.dice.choices(list(kinds), list(kinds.values()))[0]
        if kind == "loop":
            return self.loop(scope, depth)
        if kind == "declare":
            scope["locals"].append(self.fresh("v"))
            return f"U {scope['locals'][-1]} = {value};\n"
        if kind == "array":
            name, counter = self.fresh("w"), self.fresh("k")
            scope["arrays"].append(name)
            return self.pick(
                f"std::vector<U> {name}(m, {value});\n",
                f"U {name}[700];\nfor (int {counter} = 0; {counter} < m; ++{counter})\n"
                f"{name}[{counter}] = {value} + {counter};\n",
            )
        if kind == "branch":
            inner = {key: list(names) for key, names in scope.items()}
            return f"if ({value} % 3) {{\n{self.statement(inner, depth)}}}\n"
        return {
            "store": f"{element} = {value};\n",
            "add": f"{element} += {value};\n",
            "sum": f"{scalar} += {value};\n",
            "most": f"{scalar} = {value} > {scalar} ? {value} : {scalar};\n",
            "observe": f"{element} = {scalar};\n",
            "append": f"if ({value} % 2 && m && n)\nq[k++] = {self.value(scope)};\n",
            "count": f"h[{value} % 16] += {self.value(scope)};\n",
            "skip": f"if ({value} % 5 == 0)\ncontinue;\n",
            "assign": f"{scalar} = {value};\n",
        }[kind]

    def block(self, scope: dict[str, list[str]], depth: int) -> str:
        count = self.dice.choice([1, 1, 2, 2, 3, 4])
        return "".join(self.statement(scope, depth) for _ in range(count))

    def function(self, name: str) -> str:
        body = ""
        while not body or body.count("k++") > 3:
            nests = self.dice.choice([1, 1, 2])
            body = "".join(
                self.loop({"n": [], "m": [], "locals": [], "arrays": []}, 0) for _ in range(nests)
            )
        return (
            f"U {name}(int n, int m, const U *a, U *b, U *c, U *x, U *y, U *q, U *h) {{\n"
            f"U s = 1, t = 2;\nint k = 0;\n{DIRECTIVE}\n{{\n{body}}}\n"
            f"return s * 7 + {self.pick('t', '0')} + k;\n}}\n"
        )


def program(functions: dict[str, str]) -> str:
    table = ", ".join(f'std::pair("{name}", {name})' for name in functions)
    return f"{HEAD}{''.join(functions.values())}const auto regions = {{{table}}};\n{MAIN}"


def refused(source: Path, functions: dict[str, str]) -> set[str]:
    done = subprocess.run(
        ["culoom", "-n", source, "--", f"-I{SUPPORT}", "-ferror-limit=0"],
        capture_output=True, text=True, check=False,
    )
    if done.returncode not in (0, 1):
        sys.exit(f"culoom crashed on {source}:\n{done.stderr[-2000:]}")
    lines = source.read_text().splitlines()
    names = set()
    for number in re.findall(r"^\S+?:(\d+):\d+: error: ", done.stderr, re.M):
        head = next(line for line in reversed(lines[: int(number)]) if line.startswith("U region"))
        names.add(head[2: head.index("(")])
    return names & functions.keys()


def main() -> int:
    seed, count, directory = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
    directory.mkdir(parents=True, exist_ok=True)
    names = [f"region{number}" for number in range(count)]
    functions = {name: Region(f"{seed} {name}").function(name) for name in names}
    source = directory / "loops.cu"
    source.write_text(program(functions))
    for name in refused(source, functions):
        del functions[name]
    source.write_text(program(functions))
    compare = SUPPORT / "differential.py"
    status = subprocess.call([sys.executable, compare, source, directory / "out"])
    verdict = f"a fault in {source}" if status else "0 wrong"
    print(f"seed {seed}: {len(functions)} rewritten, {count - len(functions)} refused, {verdict}")
    return status


if __name__ == "__main__":
    sys.exit(main())
