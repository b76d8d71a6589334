"""Kernels under coalesce, on arrays of exact sizes.

Each thread writes only its own row or element. Near misses have barriers, early exits, odd blocks,
or one array for two parameters.
"""

import math

from .dice import Dice

HEAD = """\
#include "device.h"
#define AT(m, i, j) m[(i) * p + (j)]
template <class T> __device__ T &at(T *m, int i, int j, int p) { return m[i * p + j]; }
template <class T> __device__ T get(const T *m, int j) { return m[j]; }
inline __device__ int gx() { return blockIdx.x * blockDim.x + threadIdx.x; }
template <class K, class... A> void launch(K kernel, dim3 grid, dim3 block, A &&...a) {
  kernel<<<grid, block>>>(a...);
}
inline __device__ int gy() { return blockIdx.y * blockDim.y + threadIdx.y; }
"""


class Kernel:
    """a and b have n rows of c elements, p apart. x has c elements, and o has n."""

    def __init__(self, dice: Dice) -> None:
        self.dice, self.pick = dice, dice.pick
        self.type = self.pick("int", "int", "float", "double", "long long")
        self.index = self.pick("int", "int", "unsigned", "size_t", "long")
        self.rows, self.columns = self.pick(1, 5, 33, 70, 97), self.pick(9, 31, 32, 40, 67)
        self.pitch = self.columns + self.pick(0, 0, 1, 7)

    def thread(self, axis: str) -> str:
        return self.pick(
            f"blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis}", f"g{axis}()",
            f"threadIdx.{axis} + ({self.index})blockDim.{axis} * blockIdx.{axis}",
        )

    def in_row(self, array: str, column: str = "") -> str:
        k = column or self.pick(*["k"] * 4, "k - 1", "k + 1", "c - 1 - k", "0", "k / 2", "c - 1")
        return self.pick(
            f"{array}[i * p + ({k})]", f"{array}[({k}) + p * i]", f"{array}r[{k}]",
            f"(*({array} + (size_t)i * p + ({k})))", f"at({array}, i, {k}, p)",
            f"AT({array}, i, {k})",
        )

    def row_statement(self) -> str:
        first, second = (
            self.pick(*map(self.in_row, "aab"), "get(a + i * p, k)", "x[k]") for _ in range(2)
        )
        own, any_own = self.in_row("b", "k"), self.in_row("b")
        return self.pick(
            f"s += {first};", f"s = s / 2 + {first};", f"{any_own} = {first} - {second};",
            f"{own} += {first};", f"{own}++;", f"if ({first} > 9) {any_own} = s;",
            f"if ({first} == 77) break;", f"if (k % 3 == i % 3) {own} = 1;",
            f"{own} = s = {first};", f"if ({first} == 98) return;", f"s += max({first}, {second});",
            f"{{ {self.type} &e = {own}; s += {first}; e = s; }}",
        ) + "\n"

    def walk_statement(self, shifts: list[str]) -> str:
        """Its accesses move together, so its loop can be strip-mined."""
        first, second = (self.in_row(self.pick(*"aab"), self.dice.choice(shifts)) for _ in range(2))
        own = self.in_row("b", shifts[0])
        return self.pick(
            f"s += {first};", f"{own} = {first} - {second};", f"{own} += {first};", f"{own} = s;",
            f"if ({first} > 9) s -= {first};", f"if (c > 31) {own} = {first};",
            f"if (k % 4 == 1) s += {second};", "if (s == 3) continue;",
        ) + "\n"

    def row_loop(self) -> str:
        walks: list[list[str]] = [[], [], ["k"], ["k", "k - 1", "k + 1"], ["c - 1 - k", "c - k"]]
        shifts = self.dice.choice(walks)
        body = "".join(
            self.walk_statement(shifts) if shifts else self.row_statement()
            for _ in range(self.dice.randint(1, 3))
        )
        k = f"{self.index} k"
        if self.dice.chance(0.15):
            return f"{{ {k} = 1; while (k + 1 < c) {{\n{body}k += 2; }} }}\n"
        header = self.pick(
            f"{k} = 1; k < c - 1; ++k", f"{k} = c - 2; k > 0; k--", f"{k} = 1; k != c - 1; ++k",
            f"{k} = 1; k < c - 1 && k <= i; ++k", f"{k} = i + 1; k < c - 1; ++k",
            f"{k} = 1; k + 1 < c; k += 2", f"{k} = 1; c - 2 >= k; ++k, s++",
            f"int j = 0; j < 3; ++j) for ({k} = 1; k < c - 1; ++k",
        )
        return f"for ({header}) {{\n{body}}}\n"

    def by_rows(self) -> tuple[str, str]:
        """Returns the body and the launch's shape."""
        body = (
            f"const {self.type} *ar = a + i * p; {self.type} *br = b + i * p, s = 0;\n"
            + "".join(self.row_loop() for _ in range(self.dice.randint(1, 2))) + "o[i] = s;\n"
        )
        first = self.pick("", "", "", "__syncthreads(); ") + f"{self.index} i = {self.thread('x')};"
        if self.dice.chance(0.3):
            loop = f"for (; i < n; i += gridDim.x * blockDim.x) {{\n{body}}}\n"
            return f"{first} {loop}", f"1, {self.pick(8, 32)}"
        threads = self.pick(32, 48, 64, 256)
        guarded = self.pick(f"if (i >= n) return;\n{body}", f"if (i < n) {{\n{body}}}\n")
        return f"{first} {guarded}", f"{math.ceil(self.rows / threads)}, {threads}"

    def plane_statement(self) -> str:
        first, second = (
            self.pick(
                "a[i * p + j]", "a[j * n + i]", "a[j * n + i]", "get(a, j * n + i)", "x[j]",
                "(i > 0 ? a[j * n + i - 1] : 0)", "(j + 1 < c ? a[i * p + j + 1] : 1)",
                "int(threadIdx.x)", "int(blockIdx.y)",
            ) for _ in range(2)
        )
        own = self.pick("b[i * p + j]", "b[j * n + i]", "at(b, j, i, n)")
        return self.pick(
            f"{own} = {first} + {second};", f"{own} += {first};", f"if (i < j) {own} -= {first};",
            f"if ({first} > 0) {own} = {second};", f"for (int k = 0; k < 3; ++k) {own} -= {first};",
            f"if (a[i * p + j] > 0) return;\n{own} = 3;",
        ) + "\n"

    def by_elements(self) -> tuple[str, str]:
        work, index = self.plane_statement(), self.index
        x, y = self.thread("x"), self.thread("y")
        if self.dice.chance(0.25):
            threads = self.pick(64, 100)
            split = self.pick("i = t / c, j = t % c", "j = t / n, i = t - j * n")
            return (
                f"{index} t = {x}, {split}; if (t < n * c) {{\n{work}}}\n",
                f"{math.ceil(self.rows * self.columns / threads)}, {threads}",
            )
        wide, high = self.pick((32, 8), (16, 16), (64, 1), (5, 7), (1, 32))
        along, across, each = self.columns, self.rows, 1
        guarded = f"if (i < n && j < c) {{\n{work}}}\n"
        if self.dice.chance(0.3):
            each = self.pick(1, 2, 4)
            body = self.pick(
                f"{index} j = {x}; for (int q = 0; q {self.pick('<', '!=')} {each}; ++q) {{ "
                f"{index} i = (blockIdx.y * {each} + q) * blockDim.y + threadIdx.y; {guarded}}}\n",
                f"for ({index} i = {y}; i < n; i += blockDim.y * gridDim.y) "
                f"for ({index} j = {x}; j < c; j += blockDim.x * gridDim.x) {{\n{work}}}\n",
            )
        else:
            if self.dice.chance(0.5):
                x, y, along, across = y, x, across, along
            body = (
                f"{index} j = {x}, i = {y}; " + self.pick("", "", "", "__syncthreads(); ")
                + self.pick(guarded, f"if (i >= n || j >= c) return;\n{work}")
            )
        grid = f"{math.ceil(along / wide)}, {math.ceil(across / (high * each))}"
        return body, f"dim3({grid}), dim3({wide}, {high})"


def generate(dice: Dice, name: str) -> str:
    kernel, by_rows = Kernel(dice), dice.chance(0.55)
    body, shape = kernel.by_rows() if by_rows else kernel.by_elements()
    clause = dice.pick("", "", "", "using(tile)", "using(copy)", *["using(swap)"] * (not by_rows))
    index, element = kernel.index, kernel.type
    size = (kernel.rows - 1) * kernel.pitch + kernel.columns
    start = dice.pick(
        *[f"{name}_kernel<<<{shape}>>>("] * 4, f"launch({name}_kernel, {shape}, ",
        f"auto *kernel = {name}_kernel; kernel<<<{shape}>>>(",
    )
    return (
        f"#pragma culoom coalesce {clause}\n__global__ void {name}_kernel({index} n, {index} c, "
        f"{index} p, const {element} *a, {element} *b, const {element} *x, {element} *o) {{\n"
        f"{body}}}\nvoid {name}() {{\n{dice.pick('const', 'volatile')} int n = {kernel.rows}, "
        f"c = {kernel.columns}, p = {kernel.pitch};\n"
        f'Device<{element}> a("{name} a", {size}), b("{name} bb", {size}), x("{name} x", c), '
        f'o("{name} o", n);\n'
        f"{start}n, c, p, {'b' if by_rows and dice.chance(0.15) else 'a'}, b, x, o);\n}}\n"
    )
