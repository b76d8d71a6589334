"""Programs of many regions, any of which can be left out."""

import abc
import bisect
import importlib
import re
from collections.abc import Callable
from pathlib import Path

from generators.dice import Dice
from generators.source import Source
from generators.surroundings import disguise

# What generated text has, with or without culoom.
QUIET = "".join(
    f'#pragma GCC diagnostic ignored "-W{name}"\n'
    for name in "unused unused-parameter unused-but-set-variable tautological-compare type-limits "
    "unknown-pragmas".split()
) + "#pragma nv_diag_suppress 111, 128, 177, 186, 550, 20199\n"

Regions = dict[str, str]


def marked(name: str, text: str) -> str:
    """Comments would not do as marks, since culoom's text goes before a function's comments."""
    return f'static_assert(true, "{name}");\n{text}\nstatic_assert(true, "");\n'


def owners(text: str) -> Callable[[int], str]:
    """Gives the region of each line of a program, rewritten or not. Shared lines have ""."""
    marks: list[tuple[int, str]] = [(0, "")] + [
        (number, mark[1]) for number, line in enumerate(text.split("\n"), 1)
        if (mark := re.fullmatch(r'static_assert\(true, "(\w*)"\);', line))
    ]
    starts = [number for number, _ in marks]
    return lambda line: marks[bisect.bisect(starts, line) - 1][1]


class Program(abc.ABC):
    regions: Regions
    may_be_undefined = False

    @abc.abstractmethod
    def text(self, regions: Regions) -> str:
        ...


class Generated(Program):
    """It runs the region that its argument names, or all."""

    def __init__(self, generator: str, seed: str, count: int, disguised: float) -> None:
        module = importlib.import_module(f"generators.{generator}")
        self.head, self.tail = module.HEAD, getattr(module, "TAIL", "")
        self.may_be_undefined = getattr(module, "MAY_BE_UNDEFINED", False)
        self.regions = {}
        for name in (f"region{number}" for number in range(count)):
            dice = Dice(f"{seed} {name}")
            text = module.generate(dice, name)
            if dice.chance(disguised):
                text = disguise(dice, text, self.head, name)
            self.regions[name] = text

    def text(self, regions: Regions) -> str:
        calls = "".join(f'  if (argc < 2 || !strcmp(argv[1], "{name}")) {name}();\n'
                        for name in regions)
        return (
            f"// ALSO: --seed 11\n{QUIET}{self.head}"
            f"{''.join(marked(*each) for each in regions.items())}{self.tail}"
            f"int main(int argc, char **argv) {{\n{calls}}}\n"
        )


class Disguised(Program):
    """An execution test. Its declarations with directives are the regions.

    One that is left out is as the test has it.
    """

    def __init__(self, path: Path, seed: str) -> None:
        text = re.sub(r"^// (RUN|COUNT|ALSO).*\n", "", path.read_text(), flags=re.M)
        source, done = Source(text, ""), 0
        self.pieces: Regions = {"head": f"// MAY-FALL-BACK\n{QUIET}#include <cmath>\n"}
        self.regions = {}
        for directive in source.directives:
            if "einsum" in source.words[directive] or source.tokens[directive].start() < done:
                continue
            span, name = source.declaration(directive), f"region{len(self.regions)}"
            start, own = source.tokens[span.start].start(), source.spelled(span)
            self.pieces |= {f"before {name}": text[done:start], name: own}
            self.regions[name] = disguise(Dice(f"{seed} {name}"), own, text[:start], name)
            done = start + len(own)
        self.pieces["tail"] = text[done:]

    def text(self, regions: Regions) -> str:
        return "".join(
            marked(name, regions[name]) if name in regions else piece
            for name, piece in self.pieces.items()
        )
