"""95 % intervals for accuracies and for their differences."""

import math
from collections.abc import Sequence

_Z = 1.96


def wilson_interval(right: int, count: int) -> tuple[float, float]:
    centre = (right + _Z**2 / 2) / (count + _Z**2)
    spread = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4) / (count + _Z**2)
    return max(0.0, centre - spread), min(1.0, centre + spread)


def paired_difference(first: Sequence[bool], second: Sequence[bool]) -> tuple[float, float, float]:
    """The first's accuracy less the second's on the same problems, with its interval.

    Bonett and Price's adjustment keeps the interval honest when few problems differ.
    """
    wins = sum(a and not b for a, b in zip(first, second, strict=True))
    losses = sum(b and not a for a, b in zip(first, second, strict=True))
    count = len(first) + 2
    centre = (wins - losses) / count
    spread = _Z * math.sqrt(((wins + losses + 2) / count - centre**2) / count)
    return (wins - losses) / len(first), centre - spread, centre + spread
