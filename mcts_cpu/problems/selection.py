"""Choosing some of a set's rows."""

import random
from collections.abc import Iterable, Sequence
from typing import Any

from mcts_cpu.core.reading import Selection
from mcts_cpu.errors import InputError
from mcts_cpu.problems.table import name_key, quoted


def select_problems(problems: Iterable[Any], choice: Selection, seed: int = 0) -> list[Any]:
    """Filter, shuffle, skip `offset` and take `n`, so that a larger `n` extends a smaller one."""
    everything, n, offset = list(problems), choice.n, choice.offset
    chosen = _keep(_keep(everything, "subject", choice.subject), "level", choice.level)
    if choice.shuffle:
        random.Random(seed).shuffle(chosen)
    available = f"there are {len(chosen)} problems" if len(chosen) != 1 else "there is 1 problem"
    if len(chosen) < len(everything):
        available += f" of that subject and level ({len(everything)} in all)"
    if offset >= len(chosen):
        raise InputError(f"--offset {offset} leaves nothing: {available}")
    if n is not None and offset + n > len(chosen):
        after = f", {len(chosen) - offset} after --offset {offset}" if offset else ""
        raise InputError(f"--n {n} is too many: {available}{after}")
    return chosen[offset:][:n]


def _keep(items: list[Any], field: str, wanted: Sequence[object]) -> list[Any]:
    if not wanted:
        return items
    present = sorted({getattr(item, field) for item in items} - {None})
    for value in wanted:
        if _key(value) not in map(_key, present):
            choices = ", ".join(quoted(str(each)) for each in present[:20])
            others = f"there are {choices}" if present else f"none has a {field}"
            raise InputError(f"--{field} {quoted(str(value))} matches no problem: {others}")
    keys = set(map(_key, wanted))
    return [item for item in items if _key(getattr(item, field)) in keys]


def _key(value: object) -> object:
    return name_key(value.replace("&", "and")) if isinstance(value, str) else value
