"""From a grid of option values to the runs that have to be made."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from mcts_cpu.limits import require_number
from mcts_cpu.problems import load_problems
from mcts_cpu.runs.plan import Plan
from mcts_cpu.runs.records import Json
from mcts_cpu.runs.searcher import model_key

Grid = Mapping[str, Sequence[Any]]

DEFAULT_GRID: Grid = {"c": (0.5, 1.0, 1.4, 2.0), "iterations": (50, 100, 200)}


@dataclass(frozen=True, eq=False)
class Cell:
    """One run, at the largest budget. The smaller ones are read from it."""

    values: Json
    """Of the swept options, but for the iterations."""
    plan: Plan
    budgets: Sequence[int]

    @property
    def label(self) -> str:
        return label_of(self.values)

    @property
    def folder_name(self) -> str:
        """The label where every file system can tell it from the others, else marked by a hash."""
        name = self.label.replace(", ", "_") or "run"
        plain = file_name(name)
        digest = hashlib.sha256(ascii(name).encode()).hexdigest()[:8]
        return name if plain == name else f"{plain}_{digest}"


def cells_of(options: Json, grid: Grid) -> list[Cell]:
    """Those that can share a loaded model are neighbours."""
    axes = {name: list(dict.fromkeys(values)) for name, values in grid.items()}
    budgets = axes.pop("iterations", [options["iterations"]])
    require_number("iterations", min(budgets), at_least=1)
    load = cache(load_problems)
    by_model: dict[str, list[Cell]] = {}
    for combination in product(*axes.values()):
        values = dict(zip(axes, combination, strict=True))
        plan = Plan.of(options | values | {"iterations": max(budgets)}, load)
        # A greedy run has one iteration, whatever is asked for.
        own_budgets = sorted({min(budget, plan.settings.search.iterations) for budget in budgets})
        by_model.setdefault(model_key(plan.settings), []).append(Cell(values, plan, own_budgets))
    return [cell for cells in by_model.values() for cell in cells]


def label_of(values: Json) -> str:
    return ", ".join(f"{name.replace('_', '-')}={shown(value)}" for name, value in values.items())


def shown(value: object) -> str:
    """An option's value as it is typed."""
    if isinstance(value, tuple):
        return "+".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def file_name(text: str) -> str:
    """Users' text never becomes a path."""
    return re.sub(r"[^a-z0-9=_.-]+", "-", text.lower())[:80].strip(".-")
