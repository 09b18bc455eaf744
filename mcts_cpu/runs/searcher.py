"""Where a run's problems are searched: in this process, or on a cluster."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Protocol

from mcts_cpu.core.driver import drive
from mcts_cpu.errors import InputError
from mcts_cpu.problems import Problem
from mcts_cpu.runs.records import Outcome, search_problem
from mcts_cpu.solving.attempt import Attempt
from mcts_cpu.solving.settings import Settings
from mcts_cpu.solving.workbench import Workbench, find_model, thought_room

Job = tuple[int, Problem]
"""A problem, after its position in the run."""

OnIteration = Callable[[Problem, Attempt], None]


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


def open_searcher(scheduler: str | None, notify: Callable[[str], None]) -> "closing[Searcher]":
    if scheduler is None:
        return closing(LocalSearcher())
    try:
        from mcts_cpu.runs.cluster import ClusterSearcher
    except ModuleNotFoundError as error:
        raise InputError(
            f"--scheduler needs the cluster extra ({error}): pip install '.[cluster]' "
            "in the project's folder"
        ) from error
    return closing(ClusterSearcher(scheduler, notify))


def model_key(settings: Settings) -> str:
    """Is equal for settings that one loaded model can serve."""
    return repr((settings.model, settings.quant, settings.engine, thought_room(settings)))


class LocalSearcher:
    """Holds one model at a time, for as long as the settings that it is given can use it."""

    def __init__(self) -> None:
        self.decode_seconds = 0.0
        self._bench: Workbench | None = None
        self._key = ""

    def load(self, settings: Settings) -> Loaded:
        if self._bench and self._key == model_key(settings):
            self._bench = self._bench.with_settings(settings)
        else:
            self.close()
            self._bench, self._key = Workbench(settings, find_model(settings)), model_key(settings)
        bench, model = self._bench, self._bench.model_file
        if model is None or bench.engine is None:
            return Loaded(bench.settings)
        named = replace(bench.settings, model=model.name)
        return Loaded(named, model.sha256, bench.engine.placement, "; ".join(bench.warnings))

    def outcomes(
        self,
        jobs: Iterable[Job],
        on_iteration: OnIteration,
        deadline: float = math.inf,
        *,
        most_at_once: int | None = None,
    ) -> Iterator[Outcome]:
        """A job is taken only when the batch has room for it."""
        assert self._bench is not None
        bench, engine = self._bench, self._bench.engine

        def after_iteration(problem: Problem, attempt: Attempt) -> None:
            on_iteration(problem, attempt)
            if time.monotonic() > deadline:
                raise _TimeIsUp

        tasks = (search_problem(bench, *job, after_iteration) for job in jobs)
        parallel = min(bench.parallel, most_at_once or bench.parallel)
        offset = self.decode_seconds - (engine.decode_seconds if engine else 0.0)
        with suppress(_TimeIsUp):
            for _, outcome in drive(tasks, engine, parallel):
                self.decode_seconds = offset + (engine.decode_seconds if engine else 0.0)
                yield outcome

    def close(self) -> None:
        if self._bench:
            self._bench.close()
        self._bench = None


class _TimeIsUp(BaseException):
    """Not an Exception, so that the driver lets it through at once, as it does Ctrl-C."""
