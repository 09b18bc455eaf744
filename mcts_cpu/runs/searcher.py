"""What searches a run's problems, and the searcher that does so in this process."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from mcts_cpu.core.driver import Task, drive
from mcts_cpu.core.requests import BudgetSpent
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

    def load(self, settings: Settings) -> Loaded:
        """Get ready to search with these settings."""

    def outcomes(
        self, jobs: Iterable[Job], on_iteration: OnIteration, deadline: float = math.inf
    ) -> Iterator[Outcome]:
        """Each job's outcome, once, until `time.monotonic` passes the deadline."""

    def close(self) -> None: ...


def model_key(settings: Settings) -> str:
    """Is equal for settings that one loaded model can serve."""
    return repr((settings.model, settings.quant, settings.engine, settings.policy.thought_room))


class LocalSearcher:
    """Holds one model at a time, for as long as the settings that it is given can use it."""

    def __init__(self) -> None:
        self.decode_seconds = 0.0
        self._solver: Solver | None = None
        self._key = ""

    def load(self, settings: Settings) -> Loaded:
        if self._key != model_key(settings):
            self.close()
        self._solver = solver = Solver.of(settings, self._solver)
        self._key = model_key(settings)
        if solver.model is None or solver.engine is None:
            return Loaded(solver.settings)
        named, warning = (
            replace(solver.settings, model=solver.model.name),
            "; ".join(solver.warnings),
        )
        return Loaded(named, solver.model.sha256, solver.engine.placement, warning)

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
        self._solver = None
