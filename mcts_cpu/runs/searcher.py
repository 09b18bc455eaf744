"""What searches a run's problems, and the searcher that does so in this process."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from mcts_cpu.core.driver import Task, drive
from mcts_cpu.core.requests import BudgetSpent
from mcts_cpu.models.catalogue import CATALOGUE
from mcts_cpu.models.resolve import find_copy
from mcts_cpu.problems import Problem
from mcts_cpu.runs.records import Outcome, search_problem
from mcts_cpu.search.batch import Batch
from mcts_cpu.search.solution import Solution
from mcts_cpu.settings import Settings
from mcts_cpu.solver import Solver

Job = tuple[int, Problem]
"""A problem, after its position in the run."""

OnIteration = Callable[[Problem, Solution], None]


@dataclass(frozen=True)
class Loaded:
    """What is known only once the model has loaded."""

    settings: Settings
    """With the model's own name, and the defaults that depend on it filled in."""
    sha256: str | None = None
    """None for the stub."""
    layers_on: str | None = None
    warning: str | None = None


class Searcher(Protocol):
    decode_seconds: float
    """Spent inside the model on the outcomes given so far."""

    def load(self, settings: Settings, sha256: str | None = None) -> Loaded:
        """Get ready to search with these settings, and if possible with the file of `sha256`."""

    def outcomes(
        self, jobs: Iterable[Job], on_iteration: OnIteration, deadline: float = math.inf
    ) -> Iterator[Outcome]:
        """Each job's outcome, once, until `time.monotonic` passes the deadline."""

    def close(self) -> None: ...


def model_key(settings: Settings) -> str:
    """Is equal for settings that one loaded model can serve."""
    return repr((settings.model, settings.quant, settings.engine, settings.policy.thought_room))


def pin_auto(settings: Settings, name: str) -> Settings:
    """What `auto` stands for changes with what is on disk, so it gives way to a model's name."""
    is_auto = settings.model.strip().lower() == "auto"
    return replace(settings, model=name) if is_auto and name in CATALOGUE else settings


class LocalSearcher:
    """Holds one model at a time, for as long as the settings that it is given can use it."""

    def __init__(self) -> None:
        self.decode_seconds = 0.0
        self._solver: Solver | None = None
        self._keys: set[str] = set()

    def load(self, settings: Settings, sha256: str | None = None) -> Loaded:
        held = self._solver.model if self._solver else None
        if model_key(settings) not in self._keys or (held and sha256 not in (None, held.sha256)):
            self.close()
        copy = find_copy(settings.model, sha256) if sha256 and not self._solver else None
        self._solver = solver = Solver.of(settings, self._solver, model=copy)
        self._keys.add(model_key(settings))
        if solver.model is None or solver.engine is None:
            return Loaded(solver.settings)
        self._keys.add(model_key(pin_auto(settings, solver.model.name)))
        named, warning = replace(solver.settings, model=solver.model.name), solver.warnings
        return Loaded(named, solver.model.sha256, solver.engine.placement, "; ".join(warning))

    def outcomes(
        self,
        jobs: Iterable[Job],
        on_iteration: OnIteration,
        deadline: float = math.inf,
        *,
        most_at_once: int | None = None,
    ) -> Iterator[Outcome]:
        """A job is taken only when the batch has room for it."""
        assert self._solver is not None
        solver, engine = self._solver, self._solver.engine
        parallel = min(solver.parallel, most_at_once or solver.parallel)
        batch, begun = Batch(parallel), list[Problem]()

        def begin(job: Job) -> Task[Outcome]:
            begun.append(job[1])
            return batch.hold(search_problem(solver, *job, batch))

        def on_progress(index: int, so_far: Solution) -> None:
            on_iteration(begun[index], so_far)
            if time.monotonic() > deadline:
                raise BudgetSpent

        offset = self.decode_seconds - (engine.decode_seconds if engine else 0.0)
        with suppress(BudgetSpent):
            for _, outcome in drive(map(begin, jobs), engine, parallel, on_progress):
                self.decode_seconds = offset + (engine.decode_seconds if engine else 0.0)
                yield outcome

    def close(self) -> None:
        if self._solver:
            self._solver.close()
        self._solver, self._keys = None, set()
