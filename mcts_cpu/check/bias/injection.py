"""Put one error of a given kind into a correct solution."""

import math
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from mcts_cpu.check.bias.steps import Line, work_out
from mcts_cpu.check.verdicts import Verdict

ERRORS = (Verdict.calculation, Verdict.reference, Verdict.missing_step, Verdict.hallucination)

_NUDGES = (-10, -5, -3, -2, -1, 1, 2, 3, 5, 10)


def inject(
    error: Verdict, lines: Sequence[Line], givens: Collection[Fraction], rng: random.Random
) -> tuple[list[Line], int] | None:
    """The wrong solution and its first wrong step, from 1; None if no step can take the error."""
    for index in rng.sample(range(len(lines)), len(lines)):
        if error is Verdict.missing_step:
            corrupted = _omit(lines, index, givens)
        else:
            corrupted = _corrupt(error, lines, index, givens, rng)
        if corrupted:
            return corrupted
    return None


def _omit(
    lines: Sequence[Line], index: int, givens: Collection[Fraction]
) -> tuple[list[Line], int] | None:
    """Drop a step. The error is at the first step that uses its result."""
    dropped, kept = lines[index], [*lines[:index], *lines[index + 1 :]]
    for number, line in enumerate(kept, 1):
        if dropped.operation in (line.operation.left, line.operation.right):
            # Nothing is missing if the same number can be had from elsewhere.
            return None if dropped.result in _known(kept[: number - 1], givens) else (kept, number)
    return None


def _corrupt(
    error: Verdict,
    lines: Sequence[Line],
    index: int,
    givens: Collection[Fraction],
    rng: random.Random,
) -> tuple[list[Line], int] | None:
    candidates = list(_wrong_lines(error, lines[index], _known(lines[:index], givens)))
    for wrong in rng.sample(candidates, len(candidates)):
        try:
            corrupted = work_out([line.operation for line in lines], wrong)
        except ZeroDivisionError:
            continue
        if all(line.result > 0 for line in corrupted) and corrupted[-1].result != lines[-1].result:
            return corrupted, index + 1
    return None


def _wrong_lines(error: Verdict, line: Line, known: set[Fraction]) -> Iterator[Line]:
    if error is Verdict.calculation:
        yield from (replace(line, slip=value - line.result) for value in _near(line.result))
    elif error is Verdict.reference:
        yield from (replace(line, left=value) for value in _near(line.left) if value not in known)
        yield from (replace(line, right=value) for value in _near(line.right) if value not in known)
    else:
        amounts = (_unit(line.result) * count for count in range(3, 20))
        yield from (replace(line, invented=value) for value in amounts if value not in known)


def _known(earlier: Sequence[Line], givens: Collection[Fraction]) -> set[Fraction]:
    return {*givens, *(line.result for line in earlier)}


def _near(value: Fraction) -> list[Fraction]:
    nudged = (value + nudge * _unit(value) for nudge in _NUDGES)
    return [other for other in nudged if value / 2 <= other <= value * 2]


def _unit(value: Fraction) -> Fraction:
    """The size of a believable slip: 1 for 7 or 48, 10 for 350, 0.1 for 0.25."""
    digits = math.floor(math.log10(value))
    return Fraction(10) ** (digits - 1 if digits > 0 else digits)
