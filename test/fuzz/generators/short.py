"""The shortest regions of loops.py, which are the cheapest to rewrite and compile."""

from . import loops
from .dice import Dice

HEAD, TAIL = loops.HEAD, loops.TAIL
MOST_CHARACTERS = 200


def generate(dice: Dice, name: str) -> str:
    while len(body := loops.Region(dice).loop(loops.Scope())) > MOST_CHARACTERS:
        pass
    return loops.function(name, f"#pragma culoom map_reduce {loops.WHOLE_EXTENTS}\n{body}")
