"""Compares and evaluates single values, and asks the worker only where it must."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

from mcts_cpu.scoring.answer import Value, to_latex
from mcts_cpu.scoring.scorer import shared_scorer


def same_value(given: Value, reference: Value) -> bool:
    if given == reference:
        return True
    if isinstance(given, Fraction) and isinstance(reference, Fraction):
        return False
    # One cached evaluation turns away all the wrong numbers that a search comes up with.
    ours, theirs = approximate(given), approximate(reference)
    if ours is not None and theirs is not None and ours != theirs:
        return False
    return bool(_ask("equal", to_latex(given), to_latex(reference)))


def same_relation(sign: str, sides: list[Value]) -> bool:
    """Whether the first two sides are related as the last two are."""
    return bool(_ask("proportion", sign, *map(to_latex, sides)))


def approximate(value: Value) -> float | None:
    if isinstance(value, str):
        return _ask("approximate", value)
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _ask(*request: str) -> Any:
    reply = _cached_reply(request)
    if reply is TimeoutError:
        raise TimeoutError
    return reply


@lru_cache(maxsize=65536)
def _cached_reply(request: tuple[str, ...]) -> Any:
    try:
        return shared_scorer().ask(*request)
    except TimeoutError:
        return TimeoutError  # kept like any reply, so that a hang is paid for once
