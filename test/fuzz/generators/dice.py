"""Seeded choices."""

import random
from typing import TypeVar

Item = TypeVar("Item")


class Dice(random.Random):
    names = 0

    def pick(self, *choices: Item) -> Item:
        return self.choice(choices)

    def weighted(self, weights: dict[Item, float]) -> Item:
        return self.choices(list(weights), list(weights.values()))[0]

    def chance(self, share: float) -> bool:
        return self.random() < share

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"
