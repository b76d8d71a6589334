"""Regions under map_reduce.

Nothing steers a region towards being parallel, and each also runs on empty ranges, on rows that
overlap and on arrays that are one another. Arithmetic is unsigned, and so exact in any grouping.
"""

import copy
from dataclasses import dataclass, field

from .dice import Dice

PARAMETERS = (
    "int n, int m, int ld, int d, const U *a, U *b, U *c, U *x, U *y, U *q, U *h, const float *f"
)
HEAD = f"""\
// MAY-FALL-BACK
#include "test.h"
#include <algorithm>
#include <limits>
#include <numeric>
#include <string>
#include <tuple>
using U = unsigned;
#define AT(p, r, k) p[(r) * ld + (k)]
template <class T> T &cell(T *p, long r, long k, int ld) {{ return p[r * ld + k]; }}
inline U mix(U p, U r) {{ return p * 3 + (r >> 1); }}
#define WHOLE(p) p[-4 : 3 * n * (m + 3) + 2 * m + 530]
void tune();
void check(const char *name, U region({PARAMETERS})) {{
  // The sizes, the pitch, a step, and where the written arrays start.
  for (const auto &[n, m, ld, d, b, c, y] :
       {{std::tuple(0, 5, 5, 1, 1, 2, 4), {{3, 0, 0, 1, 1, 2, 4}}, {{5, 3, 4, 2, 1, 2, 4}},
        {{41, 37, 37, 1, 1, 2, 4}}, {{2, 700, 703, 1, 1, 2, 4}}, {{300, 2, 2, 1, 1, 2, 4}},
        {{9, 7, 3, 0, 1, 2, 4}}, {{9, 7, 7, 1, 0, 2, 3}}, {{9, 7, 7, 1, -1, 1, -3}}}}) {{
    tune();
    const size_t size = 3 * n * (m + 3) + 2 * m + 530;
    std::vector<std::vector<U>> all;
    for (unsigned seed = 1; seed <= 7; ++seed)
      all.push_back(randoms<U>(size, 0, 99, seed));
    std::vector<float> f = randoms<float>(size, -4, 5);
    for (float &each : f)
      each = each == 5 ? (d == 1 && m != 37 ? NAN : -0.f) : each;
    const auto at = [&](int which) {{ return all[abs(which)].data() + 4 + (which < 0); }};
    const U result = region(n, m, ld, d, at(0), at(b), at(c), at(3), at(y), at(5), at(6), &f[4]);
    std::printf("%s %dx%d %u\\n", name, n, m, result);
    for (const auto &each : all)
      print(name, each);
  }}
}}
"""
TAIL = """\
#ifdef ORIGINAL
void tune() {}
#else
#include <culoom/runtime.cuh>
// So that small maps use vectors too.
void tune() { culoom::detail::Tuned.ThinMap = 100; }
#endif
"""
# It asserts no more than the arrays' sizes, so that it holds of a mutant too.
WHOLE_EXTENTS = "extent(WHOLE(q), WHOLE(h), WHOLE(f))"


@dataclass
class Scope:
    """The names in sight: counters below n and below m, other counters, scalars and arrays."""

    rows: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    scalars: list[str] = field(default_factory=list)
    arrays: list[str] = field(default_factory=list)
    depth: int = 0

    def counters(self) -> list[str]:
        return self.rows + self.columns + self.others


class Region:
    """a, b and c are matrices, x and y vectors, q a list, h a histogram and f floats with NaN."""

    def __init__(self, dice: Dice) -> None:
        self.dice, self.pick = dice, dice.pick
        self.appends = 0

    def shifted(self, counter: str, row: str = "") -> str:
        # An unsigned subscript can't be negative.
        behind = [f"{counter} - 1"] * (counter.startswith("i") and not row.startswith("u"))
        return self.pick(*[counter] * 12, f"{counter} + 1", *behind)

    def subscript(self, counter: str) -> str:
        return self.pick(
            *[self.shifted(counter)] * 30, f"{counter} * d", f"{counter} + d", f"{counter} / 2",
            f"2 * {counter}", f"{counter} % 7", f"(unsigned char){counter}", f"{counter} ^ 1",
        )

    def entry(self, matrix: str, row: str, column: str) -> str:
        return self.pick(
            *[f"{matrix}[{row} * ld + {column}]"] * 4, f"{matrix}[{column} + {row} * ld]",
            f"AT({matrix}, {row}, {column})", f"(*({matrix} + {row} * ld + ({column})))",
            f"({matrix} + {row} * ld)[{column}]", f"cell({matrix}, {row}, {column}, ld)",
        )

    def element(self, scope: Scope, writes: bool) -> str:
        choices = [f"{self.pick('x', 'y')}[{self.subscript(each)}]" for each in scope.counters()]
        if scope.columns:
            choices += [f"{each}[{scope.columns[-1]}]" for each in scope.arrays * 2]
        if scope.rows and scope.columns:
            matrix = self.pick("b", "c") if writes else self.pick("a", "a", "a", "b", "c")
            row, column = scope.rows[-1], scope.columns[-1]
            choices += [self.entry(matrix, row, self.shifted(column, row))] * 5
            choices += [f"{matrix}[{column} * n + {row}]"] * self.dice.chance(0.4)
        return self.pick(*choices or ["y[0]"])

    def value(self, scope: Scope, depth: int = 2) -> str:
        if depth and self.dice.chance(0.5):
            left, right = self.value(scope, depth - 1), self.value(scope, depth - 1)
            return self.pick(
                *[f"({left} {operator} {right})" for operator in "++*^-"], f"mix({left}, {right})"
            )
        if scope.rows and scope.columns and self.dice.chance(0.4):
            return self.entry("a", scope.rows[-1], scope.columns[-1])
        counters = [f"U({each})" for each in scope.counters()]
        return self.pick(*[self.element(scope, False)] * 2, *scope.scalars * 2, *counters, "3u")

    def header(self, scope: Scope) -> str:
        """Adds the counter to the scope. A signed one's name starts with i."""
        kind = self.pick(*["int"] * 6, "long", "short", "unsigned", "size_t")
        name = self.dice.fresh("u" if kind in ("unsigned", "size_t") else "i")
        if (scope.rows and scope.columns) or self.dice.chance(0.1):
            if self.dice.chance(0.3) and not scope.depth:
                scope.others.append(name)
                return f"unsigned char {name} = 250; {name} != (unsigned char)(250 + n); ++{name}"
            return f"int {name} = 0; {name} < {self.pick('2', 'n % 4')}; ++{name}"
        size = "m" if scope.rows else "n" if scope.columns else self.pick("n", "n", "n", "m")
        bound = f"{kind}({size})" if name.startswith("u") else size
        triangle = f" && {name} <= {kind}({scope.rows[-1]})" if scope.rows else ""
        (scope.rows if size == "n" else scope.columns).append(name)
        return f"{kind} {name} = " + self.pick(
            *[f"0; {name} < {bound}; ++{name}"] * 8,
            f"1; {name} < {bound}; {name}++",
            f"0; {name} != {bound}; ++{name}",
            f"0; {name} + 1 < {bound}; {name} += {self.pick('2', 'd + 1')}",
            f"0; {name} < {bound}{triangle}; ++{name}",
            f"{bound}; {name}-- > 0;",
            *[f"{bound} - 1; {name} >= 0; --{name}"] * name.startswith("i"),
        )

    def loop(self, outer: Scope) -> str:
        scope = copy.deepcopy(outer)
        header = self.header(scope)
        scope.depth += 1
        count = self.pick(1, 1, 1, 2, 2, 3, 4)
        return f"for ({header}) {{\n{''.join(self.statement(scope) for _ in range(count))}}}\n"

    def extremum(self, scope: Scope) -> str:
        counter = self.pick(*scope.counters() or ["0"])
        item, test = f"f[{counter}]", self.pick("<", "<=", ">", ">=")
        return self.pick(
            f"if ({item} {test} top) {{ top = {item}; where = {counter}; }}\n",
            f"top = {item} {test} top ? {item} : top;\n",
            f"top = top {test} {item} ? top : {item};\n",
            f"top = std::{self.pick('min', 'max')}({self.pick(f'top, {item}', f'{item}, top')});\n",
            f"if ({item} {test} f[where]) where = {counter};\n",
            f"if ({item} {test} 2) where = {counter};\n",
        )

    def own_array(self, scope: Scope) -> str:
        name, counter, value = self.dice.fresh("w"), self.dice.fresh("k"), self.value(scope)
        scope.arrays.append(name)
        return self.pick(
            f"std::vector<U> {name}(m, {value});\n",
            f"U {name}[700]; for (int {counter} = 0; {counter} < m; ++{counter}) "
            f"{name}[{counter}] = {value} + {counter};\n",
        )

    def library(self, scope: Scope) -> str:
        """Fills or copies a row. Two rows that are copied never overlap."""
        row = scope.rows[-1] if scope.rows else "0"
        own = [f"&{each}[0]" for each in scope.arrays]
        into = self.pick(f"b + {row} * ld", f"&c[{row} * ld]", "x", *own * 3)
        count = self.pick("m", "m", "m / 2", f"std::min<int>(m, {row})")
        value = self.value(scope, 1)
        return self.pick(
            f"memset({into}, int({value}), ({count}) * sizeof(U));\n",
            f"std::fill({into}, {into} + {count}, {value});\n",
            f"std::fill_n({into}, {count}, {value});\n",
            f"memcpy({into}, &f[{row}], sizeof *f * ({count}));\n",
            *[f"memcpy({each}, a + {row} * ld, 4 * ({count}));\n" for each in own],
            *[f"std::copy({each}, {each} + {count}, b + {row} * ld);\n" for each in own],
        )

    def statement(self, scope: Scope) -> str:
        value, element = self.value(scope), self.element(scope, True)
        scalar = self.pick("s", "t", *scope.scalars * 2)
        once_an_element = len(scope.rows + scope.columns) == scope.depth and self.appends < 3
        kind = self.dice.weighted({
            "loop": [0, 7, 1, 0][min(scope.depth, 3)], "declare": 3, "store": 4, "add": 3,
            "sum": 3, "most": 1, "float": 1, "branch": 1, "observe": 0.5, "count": 0.7,
            "append": 0.5 * once_an_element, "array": scope.depth == 1, "skip": 0.3, "stop": 0.15,
            "assign": 0.3, "library": 1.5 * (not scope.columns),
        })
        if kind == "loop":
            return self.loop(scope)
        if kind == "declare":
            scope.scalars.append(self.dice.fresh("v"))
            return f"[[maybe_unused]] U {scope.scalars[-1]} = {value};\n"
        if kind == "library":
            return self.library(scope)
        if kind == "array":
            return self.own_array(scope)
        if kind == "branch":
            test = self.pick(f"{value} % 3", f"{self.pick(*scope.counters() or ['n'])} > 2", "d")
            return f"if ({test}) {{\n{self.statement(copy.deepcopy(scope))}}}\n"
        self.appends += kind == "append"
        return {
            "store": f"{element} = {value};\n",
            "add": f"{element} {self.pick(*'+++-^|')}= {value};\n",
            "sum": self.pick(
                f"{scalar} {self.pick(*'++++-^|&*')}= {value};\n",
                f"{scalar} = {value} {self.pick(*'+++-')} {scalar};\n",
            ),
            "most": self.pick(
                f"{scalar} = {value} > {scalar} ? {value} : {scalar};\n",
                f"{scalar} = std::min<U>({scalar}, {value});\n",
            ),
            "float": self.extremum(scope),
            "observe": f"{element} = {scalar};\n",
            "append": f"if ({value} % 2 && m && n) q[k++] = {self.value(scope)};\n",
            "count": f"h[{value} % 16] += {self.value(scope)};\n",
            "skip": f"if ({value} % 5 == 0) continue;\n",
            "stop": f"if ({value} % 7 == 0) break;\n",
            "assign": f"{scalar} = {value};\n",
        }[kind]

    def stencil(self) -> str:
        source, radius = self.pick("a", "a", "a", "c"), self.pick(1, 2)
        inside = self.dice.chance(0.4)

        def tap() -> str:
            down, right = (self.dice.randint(-radius, radius) for _ in range(2))
            row, column = f"i + {down}", f"j + {right}"
            plain = f"{source}[({row}) * ld + {column}]"
            return plain if inside else self.pick(
                f"({row} >= 0 && {row} < n && {column} >= 0 && {column} < m ? {plain} : 7)",
                f"AT({source}, std::clamp({row}, 0, n - 1), "
                f"std::min(std::max({column}, 0), m - 1))",
                f"AT({source}, ({row} + 2 * n) % n, ({column} + 2 * m) % m)",
            )

        edge = radius * inside
        taps = " + ".join(f"{weight} * {tap()}" for weight in range(1, self.dice.randint(4, 7)))
        return (
            f"for (int i = {edge}; i < n - {edge}; ++i) {{\n"
            f"for (int j = {edge}; j < m - {edge}; ++j) {{\nAT(b, i, j) = {taps};\n}}\n}}\n"
        )


def function(name: str, statements: str, result: str = "t") -> str:
    return (
        f"U {name}_body({PARAMETERS}) {{\n"
        f"U s = 1, t = 2; int k = 0, where = 0; float top = 0;\n{statements}"
        f'print("{name}", &top, 1); return s * 7 + {result} + k + 99 * where;\n}}\n'
        f'void {name}() {{ check("{name}", {name}_body); }}\n'
    )


def generate(dice: Dice, name: str) -> str:
    region = Region(dice)
    body = "".join(
        region.stencil() if dice.chance(0.04) else region.loop(Scope())
        for _ in range(dice.pick(1, 1, 1, 2))
    )
    clause = dice.pick(*[""] * 12, "ordered", "schedule(warp)", "schedule(block)", "if(n > 4)")
    extents = "extent(q[0 : 3 * n * m + 8], h[0 : 16], f[0 : n + m + 256])"
    directive = f"#pragma culoom map_reduce {extents} {clause}"
    return function(name, f"{directive}\n{{\n{body}}}\n", dice.pick("t", "0"))
