"""Copies the benchmark's output, adding torch.compile's time to the rows that it can do.

It follows the harness: results are checked first, inputs move through memory from call to call,
and a time is the median over batches of calls.
"""

# mypy: disable-error-code="import"

import itertools
import math
import statistics
import sys
from collections.abc import Callable
from typing import Any

import torch

from report import parse_row

Operation = Callable[..., Any]
Shapes = list[tuple[int, ...]]

# The inputs of successive calls span this much, which is more than any L2 cache.
SPAN_BYTES = 1 << 28
SAMPLES, CALLS = 15, 8


def stencil(x: Any) -> Any:
    return x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:] - 4 * x[1:-1, 1:-1]


def problem(family: str, size: tuple[int, ...]) -> tuple[Operation, Shapes] | None:
    if family in ("product", "half product"):
        m, n, depth = size
        return (lambda a, b: a @ b), [(m, depth), (depth, n)]
    functional = torch.nn.functional
    problems: dict[str, tuple[Operation, Shapes]] = {
        "sum": (lambda x: x.sum(), [size]),
        "max": (lambda x: x.max(), [size]),
        "argmax": (lambda x: x.argmax(), [size]),
        "dot": (lambda x, y: (x * y).sum(), [size, size]),
        "sum, min and max": (lambda x: torch.stack([x.sum(), x.min(), x.max()]), [size]),
        "saxpy": (lambda x, y: 0.5 * x + y, [size, size]),
        "row sums": (lambda x: x.sum(1), [size]),
        "column sums": (lambda x: x.sum(0), [size]),
        "matvec": (lambda a, x: a @ x, [size, size[1:]]),
        "transpose": (lambda x: x.t().contiguous(), [size]),
        "softmax": (lambda x: x.softmax(1), [size]),
        "layer norm": (lambda x: functional.layer_norm(x, size[1:]), [size]),
        "stencil": (stencil, [size]),
    }
    return problems.get(family)


def microseconds(operation: Operation, shapes: Shapes, dtype: Any) -> float:
    copies = math.ceil(SPAN_BYTES / (4 * sum(math.prod(shape) for shape in shapes)))
    inputs = [
        [torch.randint(-4, 5, shape, device="cuda", dtype=dtype) for shape in shapes]
        for _ in range(min(copies, SAMPLES * CALLS))
    ]
    torch.compiler.reset()
    compiled = torch.compile(operation, dynamic=False)
    torch.testing.assert_close(compiled(*inputs[0]), operation(*inputs[0]))

    turns = itertools.cycle(inputs)
    events = [torch.cuda.Event(enable_timing=True) for _ in range(SAMPLES + 1)]
    for event in events:
        for arguments in itertools.islice(turns, CALLS):
            compiled(*arguments)
        event.record()
    torch.cuda.synchronize()
    batches = (float(start.elapsed_time(end)) for start, end in itertools.pairwise(events))
    return statistics.median(batches) * 1000 / CALLS


def with_torch(line: str) -> str:
    row = parse_row(line)
    if not row:
        return line
    family, text = row.family_and_size()
    base, _, power = text.partition("^")
    if not base.replace("x", "").isdigit():
        return line
    size = (int(base) ** int(power),) if power else tuple(map(int, base.split("x")))
    found = problem(family, size)
    if not found:
        return line
    time = microseconds(*found, torch.half if family == "half product" else torch.float)
    return f"{line} | torch  {time:7.1f} {time / row.microseconds:5.2f}x"


if __name__ == "__main__":
    # The benchmark has the GPU to itself until its output ends.
    for each in sys.stdin.read().splitlines():
        print(with_torch(each), flush=True)
