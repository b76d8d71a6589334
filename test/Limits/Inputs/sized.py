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


def chain(size: int, step: str, first: str = "i") -> str:
    """Declares v0 to vSIZE. In `step`, {v} is the one before and {k} its number."""
    return f"int v0 = {first};\n" + lines(
        size, lambda k: f"int v{k + 1} = {step.format(v=f'v{k}', k=k + 2)};"
    )


def arrays(size: int) -> str:
    names = ", ".join(f"const float *x{k}, float *y{k}" for k in range(size))
    body = lines(size, lambda k: f"y{k}[i] = x{k}[i] * 2;")
    return (
        f"void f(int n, {names}) {{\n#pragma culoom map_reduce\n"
        f"for (int i = 0; i < n; ++i) {{\n{body}\n}}\n}}\n"
    )


# Steps of a chain in which each value is used more than once.
STEPS = {
    "mixes": "({v} ^ {v} >> {k} % 7) & 1023",
    "choices": "{v} > m + {k} ? {v} - m : {v} + {k}",
    "clamps": "max(min({v} + {k}, m), n - {v})",
    "quotients": "{v} / {k} + {v} % 7",
    "products": "{v} * {v} % m",
}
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
    "conflicts": lambda size: region(lines(size, lambda k: (
        f"if ((i + m) % {k + 3} == i / {k + 5} % {k + 2} || i < m / {k + 2}) continue;"
    )) + "b[i + 1] = b[i] * b[i];"),
    "warps": lambda size: lines(size, lambda k: kernel("warp", SHUFFLE, f"k{k}")),
    "shuffles": lambda size: kernel("warp", lines(size, lambda _: SHUFFLE)),
    "unrolling": lambda size: kernel(
        "warp", lines(size, lambda k: f"for (int j{k} = 0; j{k} < 100; ++j{k})") + f"{{{SHUFFLE}}}"
    ),
    "kernels": lambda size: lines(size, lambda k: kernel("coalesce", WALK, f"k{k}")),
    "walks": lambda size: kernel("coalesce", lines(size, lambda _: WALK)),
    "planes": lambda size: region(lines(size, lambda k: f"b[{k} * m + i] = a[i];")),
    "updates": lambda size: region(lines(size, lambda k: f"b[{k} * m + i] += a[{k} * m + i];")),
    "scattered": lambda size: region(lines(size, lambda k: f"b[{k * k} * m + i] += a[i];")),
    "arrays": arrays,
    "sieve": lambda size: region(
        lines(size, lambda k: f"if (i % {k + 2} == 1) continue;") + "b[i] = a[i] + 1;"
    ),
    "skips": lambda size: region(
        lines(size, lambda k: f"if (i == m + {k * k}) continue; b[i] += a[i + {k}];")
    ),
    "filters": lambda size: region(
        lines(size, lambda k: f"if (a[i + {k}] == 0 || i == {k}) continue;") + "b[i] = 1;"
    ),
    "cases": lambda size: region(
        lines(size, lambda k: f"if (i % m == {k} && i != n - {k}) b[i] = a[i + {k}]; else")
        + " b[i] = 0;"
    ),
    "counts": lambda size: region(
        "int j = i;" + lines(size, lambda k: f"if (i > m * {k} + {k * k}) ++j;") + "b[i] = a[j];"
    ),
    "flags": lambda size: region(
        "bool v = i > m;"
        + lines(size, lambda k: f"v = v ? i < n - {k} : (!v && i % {k + 2} == 0);")
        + "if (v) b[i] = a[i];"
    ),
    "simplex": lambda size: region(
        lines(size - 1, lambda k: f"for (int j{k} = 0; j{k} < {f'j{k - 1}' if k else 'i'}; ++j{k})")
        + f" b[i] += a[{' + '.join(f'j{k}' for k in range(size - 1))}];"
    ),
    "tensor": lambda size: region(
        "int v0 = i;"
        + lines(size - 1, lambda k: (
            f"for (int j{k} = 0; j{k} < m + {k}; ++j{k}) {{ int v{k + 1} = v{k} * (m + {k}) + j{k};"
        ))
        + f"b[v{size - 1}] = a[v{size - 1}];" + "}" * (size - 1)
    ),
    "warp_cases": lambda size: kernel("warp", "row[t] = a[t]; __syncwarp();" + lines(
        size, lambda k: f"if (n == {k} && t != {k}) s = row[t ^ {k % 32}]; else") + " s = 1;"
    ),
    "coalesce_cases": lambda size: kernel("coalesce", lines(
        size, lambda k: f"if (t % {k + 2} == 1 || n == {k}) return; s += a[t * n + {k}];") + WALK
    ),
}


def add_chains(name: str, step: str) -> None:
    SHAPES[name] = lambda size: region(chain(size, step) + f"b[i] = a[v{size}];")
    SHAPES[f"guarding_{name}"] = lambda size: region(
        chain(size, step) + f"if (v{size} > 3) b[i] = a[i];"
    )
    SHAPES[f"warp_{name}"] = lambda size: kernel("warp", (
        "int m = n + 5;" + chain(size, step, "t")
        + f"row[t] = a[t]; __syncwarp(); s = row[v{size} & 31];"
    ))
    SHAPES[f"coalesce_{name}"] = lambda size: kernel("coalesce", (
        "int m = n + 5;" + chain(size, step, "t")
        + f"for (int j = 0; j < n; ++j) if (v{size} != j) s += a[v{size} * n + j] + a[t * n + j];"
    ))


for each in STEPS.items():
    add_chains(*each)

if __name__ == "__main__":
    print(SHAPES[sys.argv[1]](int(sys.argv[2])))
