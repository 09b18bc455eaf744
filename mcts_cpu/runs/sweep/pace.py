"""How far each cell has got, how long the rest will take, and how far the next round goes."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from statistics import fmean

from mcts_cpu.runs.records import Json
from mcts_cpu.runs.summary import first_gap

_GROWTH = 5
"""A short round fills batches badly, so rounds grow fast."""

_SHARE_OF_TIME_LEFT = 2 / 3
"""A round that the time limit cuts short adds nothing to the comparison."""


@dataclass
class Headway:
    """One cell's."""

    planned: int
    done: set[int] = field(default_factory=set)
    seconds: float = 0.0

    def add(self, record: Json) -> None:
        self.done.add(record["index"])
        self.seconds = record["run_seconds"]

    @property
    def left(self) -> int:
        return self.planned - len(self.done)


def common_count(cells: Collection[Headway]) -> int:
    """How many problems every cell has finished, without a gap: the quick ones are the easy."""
    gaps = [first_gap(cell.done) for cell in cells if cell.left]
    return min(gaps, default=max(cell.planned for cell in cells))


def seconds_left(cells: Collection[Headway]) -> float | None:
    rates = _rates(cells)
    return sum(rate * cell.left for rate, cell in zip(rates, cells, strict=True)) if rates else None


def next_target(cells: Collection[Headway], seconds_allowed: float) -> int:
    """How many problems each cell is to have finished after the next round."""
    done = common_count(cells)
    affordable = seconds_allowed * _SHARE_OF_TIME_LEFT / max(sum(_rates(cells)), 1e-9)
    return max(done + 1, math.floor(min(done * _GROWTH, done + affordable)))


def _rates(cells: Collection[Headway]) -> list[float]:
    """Each cell's seconds a problem, the mean standing in where there is none yet."""
    known = [cell.seconds / len(cell.done) for cell in cells if cell.done]
    if not known:
        return []
    return [cell.seconds / len(cell.done) if cell.done else fmean(known) for cell in cells]
