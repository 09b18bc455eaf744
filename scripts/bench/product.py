"""This product: its searches, side by side on one engine, as the `run` command has them."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from mcts_cpu.core.driver import Task, complete, drive
from mcts_cpu.core.state import Policy
from mcts_cpu.engine.context import Context
from mcts_cpu.solving.workbench import Workbench

from .measuring import Measurement, PeakMemory, Tally, start_scorer, warm_up_request
from .scripted import ScriptedPolicy
from .workloads import Question, Workload

Call = tuple[str, tuple[Any, ...]]
"""A method of `Context`, and its arguments."""


@dataclass(frozen=True)
class Recording:
    warm_up: list[Call]
    timed: list[Call]


class _Workbench(Workbench):
    def __init__(self, workload: Workload) -> None:
        super().__init__(workload.settings, workload.model)
        self._script = workload.script

    def policy(self, *, repair: bool, reference: str | None = None) -> Policy:
        if self._script:
            return ScriptedPolicy(self._script, self.settings.policy, self.engine)
        return super().policy(repair=repair, reference=reference)


def run(workload: Workload, on_start: Callable[[], None] = lambda: None) -> Measurement:
    memory = PeakMemory()
    start_scorer()
    ends: list[float] = []

    def warm_up() -> Task[None]:
        yield warm_up_request(bench.policy(repair=False))

    def search(question: Question) -> Task[Tally]:
        attempt = bench.attempt(*question)
        attempt.on_iteration = lambda _attempt: ends.append(time.perf_counter() - started)
        yield from attempt.run()
        rollouts = sum(not each.rollout.start.is_terminal for each in attempt.search.history)
        return Tally.of(rollouts, attempt.meter)

    with closing(_Workbench(workload)) as bench:
        engine = bench.engine
        assert engine is not None
        complete(warm_up(), engine)
        on_start()
        decoded_before, started = engine.decode_seconds, time.perf_counter()
        tallies = dict(drive(map(search, workload.questions), engine, bench.parallel))
        return Measurement(
            seconds=time.perf_counter() - started,
            decode_seconds=engine.decode_seconds - decoded_before,
            peak_bytes=memory.finish(),
            tallies=[tallies[index] for index in sorted(tallies)],
            iteration_ends=ends,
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
