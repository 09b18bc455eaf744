"""This product: its searches, side by side on one engine, as the `run` command has them."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from mcts_cpu.core.driver import Task, complete, drive
from mcts_cpu.engine.context import Context
from mcts_cpu.engine.scheduler import Slot
from mcts_cpu.rewards import matches
from mcts_cpu.search.batch import Batch
from mcts_cpu.solver import Solver

from .measuring import Measurement, PeakMemory, Tally, start_scorer, warm_up_request
from .scripted import ScriptedPolicy
from .workloads import Question, Workload

Call = tuple[str, tuple[Any, ...]]
"""A method of `Context`, and its arguments."""


@dataclass(frozen=True)
class Recording:
    warm_up: list[Call]
    timed: list[Call]

    @property
    def slots(self) -> list[Slot]:
        return [slot for name, given in self.timed if name == "decode" for slot in given[0]]


def run(workload: Workload, on_start: Callable[[], None] = lambda: None) -> Measurement:
    memory = PeakMemory()
    start_scorer()
    ends: list[float] = []
    answers: list[tuple[str | None, str]] = []

    def warm_up() -> Task[None]:
        yield warm_up_request(scripted or solver.policy)

    def search(question: Question) -> Task[Tally]:
        search = solver.search(*question, policy=scripted)
        solution = yield from search.run(width=width, batch=batch)
        answers.append((solution.answer, question.answer))
        return Tally.of(solution.rollouts, search.meter)

    def on_iteration(*_progress: object) -> None:
        ends.append(time.perf_counter() - started)

    with Solver.of(workload.settings) as solver:
        engine, script = solver.engine, workload.script
        scripted = ScriptedPolicy(script, solver.settings.policy, engine) if script else None
        assert engine is not None
        complete(warm_up(), engine)
        on_start()
        decoded_before, started = engine.decode_seconds, time.perf_counter()
        batch, width = Batch(solver.parallel), solver.settings.search.width
        tasks = (batch.hold(search(question)) for question in workload.questions)
        tallies = dict(drive(tasks, engine, solver.parallel, on_iteration))
        return Measurement(
            seconds=time.perf_counter() - started,
            decode_seconds=engine.decode_seconds - decoded_before,
            peak_bytes=memory.finish(),
            tallies=[tallies[index] for index in sorted(tallies)],
            iteration_ends=ends,
            right=sum(bool(matches(*each)) for each in answers),
        )


def run_recorded(workload: Workload) -> tuple[Measurement, Recording]:
    """Also note all that the engine asked of llama.cpp, for the bare loop to repeat."""
    warm_up: list[Call] = []
    with _noting_calls() as calls:

        def on_start() -> None:
            warm_up.extend(calls)
            calls.clear()

        return run(workload, on_start), Recording(warm_up, calls)


@contextmanager
def _noting_calls() -> Iterator[list[Call]]:
    calls: list[Call] = []

    def noting(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(context: Context, *arguments: Any) -> Any:
            calls.append((method.__name__, arguments))
            return method(context, *arguments)

        return call

    with ExitStack() as stack:
        for name, method in vars(Context).items():
            if callable(method) and not name.startswith("_") and name != "close":
                stack.enter_context(patch.object(Context, name, noting(method)))
        yield calls
