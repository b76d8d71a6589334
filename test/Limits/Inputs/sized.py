"""usage: sized.py SHAPE SIZE. Prints an annotated file that is large in one way."""

import sys
from collections.abc import Callable


def region(body: str, name: str = "f", loop: str = "for (int i = 0; i < n; ++i)") -> str:
    return (
        f"int {name}(int n, int m, const int *a, int *b) {{\n  int s = 0;\n"
        f"#pragma culoom map_reduce\n  {loop} {{\n{body}\n  }}\n  return s;\n}}\n"
    )


def kernel(directive: str, body: str, name: str = "k") -> str:
    shared = "#pragma culoom warp\n__shared__ int row[32];\n" * (directive == "warp")
    return (
        "#pragma culoom coalesce\n" * (directive == "coalesce")
        + f"__global__ void {name}(int n, const int *a, int *b) {{\n{shared}"
        f"int t = threadIdx.x, s = 0;\n{body}\nb[t] = s;\n}}\n"
        f"void {name}_run(int n, int *a, int *b) {{ {name}<<<1, 32>>>(n, a, b); }}\n"
    )


def lines(size: int, line: Callable[[int], str]) -> str:
    return "\n".join(map(line, range(size)))


SHUFFLE = "row[t] = a[t] + s; __syncwarp(); s += row[t ^ 1]; __syncwarp();"
WALK = "for (int j = 0; j < n; ++j) s += a[t * n + j];"
SHAPES: dict[str, Callable[[int], str]] = {
    "regions": lambda size: lines(size, lambda k: region(f"s += a[i] * {k};", f"f{k}")),
    "statements": lambda size: region(lines(size, lambda k: f"b[i] = b[i] * 3 + a[i + {k}];")),
    "temporaries": lambda size: region(
        lines(size, lambda k: f"int v{k + 1} = {f'v{k}' if k else 1} ^ a[i]; s += v{k + 1};")
    ),
    "stores": lambda size: region(lines(size, lambda k: f"b[i * {size} + {k}] = a[i];")),
    "nests": lambda size: region(
        lines(size, lambda k: f"for (int i = 0; i < n; ++i) b[i] += a[i] * {k};"), loop=""
    ),
    "depth": lambda size: region(
        lines(size - 1, lambda k: f"for (int j{k} = 0; j{k} < m; ++j{k})") + " s += a[i];"
    ),
    "remainders": lambda size: region(lines(size, lambda k: (
        f"if ((i + m) % {k + 3} == i / {k + 5} % {k + 2} || (i * 3 + n) % {k + 7} < m / {k + 2}) {{"
        f" b[i / {k + 2} + (i + n) % {k + 11}] = b[(i + m) / {k + 3}];"
    )) + "}" * size),
    "warps": lambda size: lines(size, lambda k: kernel("warp", SHUFFLE, f"k{k}")),
    "shuffles": lambda size: kernel("warp", lines(size, lambda _: SHUFFLE)),
    "unrolling": lambda size: kernel(
        "warp", lines(size, lambda k: f"for (int j{k} = 0; j{k} < 100; ++j{k})") + f"{{{SHUFFLE}}}"
    ),
    "kernels": lambda size: lines(size, lambda k: kernel("coalesce", WALK, f"k{k}")),
    "walks": lambda size: kernel("coalesce", lines(size, lambda _: WALK)),
}

if __name__ == "__main__":
    print(SHAPES[sys.argv[1]](int(sys.argv[2])))
