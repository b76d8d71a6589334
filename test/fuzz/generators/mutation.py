"""Mutates a region: swaps an operand or an operator, shifts a subscript, or moves a statement.

A mutant compiles, but may have undefined behaviour, which the sanitizers find in its original. So
the region's clauses must assert no more than that each access is within its allocation.
"""

import re

from .dice import Dice
from .source import Region, Source, before

OPERATORS = [("+", "-", "*"), ("+=", "-=", "*=", "^=", "="), ("<", "<=", ">", ">="), ("&&", "||")]


def is_visible(region: Region, span: range, at: int) -> bool:
    """Whether the span's variables mean the same at another token."""
    visible = region.visible(at)
    used = region.uses(span)
    return used is not None and all(visible.get(each.name) is each for each in used)


def swap_name(dice: Dice, region: Region) -> str | None:
    at = dice.choice(region.span)
    if not (old := region.variable(at)) or (old.is_counter and region.is_in_header(at)):
        return None
    others = [
        new.name for new in region.visible(at).values()
        if new is not old and (new.type, new.rank) == (old.type, old.rank)
        and new.qualifiers <= old.qualifiers
    ]
    return region.source.edited((range(at, at + 1), dice.choice(others))) if others else None


def swap_operand(dice: Dice, region: Region) -> str | None:
    """Reads some element or scalar that the region uses elsewhere."""
    operands = [each for each in region.operands() if not region.is_in_header(each.start)]
    if not operands:
        return None
    old = dice.choice(operands)

    def kind(span: range) -> str:
        return region.visible(span.start)[region.words[span.start]].type

    others = [
        new for new in filter(None, map(region.element, region.span))
        if kind(new) == kind(old) and is_visible(region, new, old.start)
        and "++" not in region.source.spelled(new)
    ]
    return region.source.edited((old, region.source.spelled(dice.choice(others or [old]))))


def swap_operator(dice: Dice, region: Region) -> str | None:
    if not (operands := region.operands()):
        return None
    at = dice.choice(operands).start - 1
    is_binary = region.words[at - 1] == "]" or region.element(at - 1)
    for family in OPERATORS:
        if is_binary and region.words[at] in family and not region.is_in_header(at):
            return region.source.edited((range(at, at + 1), dice.choice(family)))
    return None


def shift_subscript(dice: Dice, region: Region) -> str | None:
    if not (subscripts := region.subscripts()):
        return None
    span = dice.choice(subscripts)
    shifted = f"({region.source.spelled(span)}) {dice.pick('+ 1', '- 1', '+ 2', '+ d')}"
    return region.source.edited((span, shifted))


def move_statement(dice: Dice, region: Region) -> str | None:
    places = region.boundaries()
    starts = [at for at in places if region.variable(at) or region.words[at] == "if"]
    if not starts:
        return None
    span = region.source.statement(dice.choice(starts))
    places = [at for at in places
              if not span.start <= at <= span.stop and is_visible(region, span, at)]
    if not places:
        return None
    moved = region.source.spelled(span) + "\n"
    return region.source.edited((span, ""), (before(dice.choice(places)), moved))


def mutate(dice: Dice, text: str, context: str) -> str:
    # No sanitizer here finds the use of an uninitialized element.
    text = re.sub(r"\b(U \w+\[\d+\]);", r"\1 = {};", text)
    for _ in range(dice.pick(1, 1, 2)):
        source = Source(text, context)
        region = Region(source, source.directives[0])
        for _ in range(50):
            mutation = dice.pick(swap_name, swap_name, swap_name, swap_operand, swap_operand,
                                 swap_operator, shift_subscript, move_statement)
            if (mutant := mutation(dice, region)) and mutant != source.text:
                text = mutant
                break
    return text
