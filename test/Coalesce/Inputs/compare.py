"""Compares predicted sectors with the simulator's, for kernels that are launched once each.

usage: compare.py EXPLANATION STATS-BEFORE STATS-AFTER
"""

import json
import math
import re
import sys
from pathlib import Path

TOLERANCE = 0.05


def sectors(launch):
    return launch["load_sectors"] + launch["store_sectors"]


log, before, after = (Path(name).read_text() for name in sys.argv[1:])
gains = re.findall(r"gain: ([\d.]+) sectors a warp in place of ([\d.]+)", log)
clones = json.loads(after)["launches"]
for (now, was), launch in zip(gains, json.loads(before)["launches"], strict=True):
    name = launch["kernel"].split("(")[0]
    warps = math.prod(launch["grid"] + launch["block"]) / 32
    # Only the last kernel has copies.
    own = [each for each in clones if name + "_coalesced" in each["kernel"]]
    own += [each for each in clones if "transposeTiles" in each["kernel"] and name == "copied"]
    counted = [sectors(launch) / warps, sum(map(sectors, own)) / warps]
    agrees = all(math.isclose(float(a), b, rel_tol=TOLERANCE) for a, b in zip([was, now], counted))
    print(f"{name}: {'agrees' if agrees else 'differs'}: {was} and {now}, counted {counted}")
