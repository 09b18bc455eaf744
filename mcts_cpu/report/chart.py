"""Scales curves of accuracy against cost to the chart's area."""

import math
from collections.abc import Sequence

from mcts_cpu.report.figures import Point

_MOST_TICKS = 6


class Chart:
    width, height = 480, 190

    def __init__(self, curves: Sequence[Sequence[Point]]) -> None:
        points = [point for curve in curves for point in curve]
        highest = max((max(p.accuracy, p.counting or 0) for p in points), default=0)
        self.token_ticks = _ticks(max([_MOST_TICKS, *(point.tokens for point in points)]))
        self.percent_ticks = _ticks(max(10, 100 * highest))

    def x(self, tokens: float) -> float:
        return round(self.width * tokens / self.token_ticks[-1], 1)

    def y(self, accuracy: float) -> float:
        return round(self.height * (1 - 100 * accuracy / self.percent_ticks[-1]), 1)

    def line(self, curve: Sequence[Point], figure: str) -> str:
        return " ".join(f"{self.x(p.tokens)},{self.y(getattr(p, figure))}" for p in curve)


def _ticks(top: float) -> range:
    """Round numbers from 0 to the first that reaches `top`."""
    unit = 10 ** math.floor(math.log10(top / _MOST_TICKS))
    step = next(n * unit for n in (1, 2, 5, 10) if n * unit * _MOST_TICKS >= top)
    return range(0, math.ceil(top / step) * step + 1, step)
