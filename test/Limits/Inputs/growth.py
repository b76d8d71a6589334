"""usage: growth.py FACTOR SHAPE=SIZE...

Fails if ten times a size takes more than FACTOR times the processor time or the memory.
"""

import os
import subprocess
import sys
import tempfile

from sized import SHAPES


def cost(text: str) -> tuple[float, int]:
    with tempfile.NamedTemporaryFile("w", suffix=".cu") as source:
        print(text, file=source, flush=True)
        child = subprocess.Popen(["culoom", source.name], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


for argument in sys.argv[2:]:
    shape, size = argument.split("=")
    small, large = (cost(SHAPES[shape](int(size) * scale)) for scale in (1, 10))
    time, memory = (more / less for less, more in zip(small, large))
    print(f"{shape}: {time:.1f} times the time, {memory:.1f} times the memory")
    assert max(time, memory) <= float(sys.argv[1])
