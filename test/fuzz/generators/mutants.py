"""Mutants of the accepted forms, and of short regions, which are mostly accepted."""

from . import forms, loops, short
from .dice import Dice
from .mutation import mutate

HEAD, TAIL = loops.HEAD, loops.TAIL
MAY_BE_UNDEFINED = True


def generate(dice: Dice, name: str) -> str:
    text = forms.written(dice, name, variety=0) if dice.chance(0.7) else short.generate(dice, name)
    return mutate(dice, text, HEAD)
