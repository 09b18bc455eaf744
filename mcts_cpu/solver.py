"""The Python way in: load a model once, then solve problems with it."""

import os
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from mcts_cpu.core.driver import T, Task, complete, drive
from mcts_cpu.core.state import Policy
from mcts_cpu.errors import InputError
from mcts_cpu.solving.attempt import Attempt
from mcts_cpu.solving.settings import Settings
from mcts_cpu.solving.solution import Solution
from mcts_cpu.solving.workbench import Workbench, find_model


class Solver:
    """Takes the options of `solve` as keywords, such as `iterations=32` or `repair=False`.

    `reward` is "vote", "askbd", "answer", or a function that scores a finished `state` from
    0 to 1 by its `problem`, `solution` and `answer`. Use a solver from one thread at a time.
    """

    def __init__(self, model: str | os.PathLike[str] = "auto", **options: Any) -> None:
        settings = Settings.of(model=os.fspath(model), **options)
        self._bench = Workbench(settings, find_model(settings))
        for warning in self._bench.warnings:
            warnings.warn(warning, stacklevel=2)

    @property
    def policy(self) -> Policy:
        """The model's steps, for `run_mcts` and the phases."""
        return self._bench.policy(repair=self._bench.settings.repairs)

    def solve(
        self,
        problem: str,
        *,
        answer: str | None = None,
        time_limit: float | None = None,
        on_progress: Callable[[Solution], None] | None = None,
    ) -> Solution:
        """Search one problem. After `time_limit` seconds or Ctrl-C, give the best answer so far.

        `answer` is the reference that `reward="answer"` needs.
        """
        attempt = self._attempt(problem, answer)
        if on_progress:
            attempt.on_iteration = lambda attempt: on_progress(attempt.solution())
        return self._bench.finish(attempt, time_limit=time_limit)

    def solve_many(
        self,
        problems: Iterable[str],
        *,
        answers: Iterable[str] | None = None,
        time_limit: float | None = None,
    ) -> list[Solution]:
        """Search several problems in shared batches. `time_limit` holds for each of them."""
        if isinstance(problems, str):
            raise TypeError("solve_many takes several problems; use solve for one")
        problems = list(problems)
        references = [None] * len(problems) if answers is None else list(answers)
        if len(references) != len(problems):
            raise InputError(f"{len(problems)} problems were given with {len(references)} answers")
        # All are set up first, so that a bad problem is refused before any work is done.
        attempts = list(map(self._attempt, problems, references))
        tasks = (attempt.run(time_limit=time_limit) for attempt in attempts)
        solutions = dict(drive(tasks, self._bench.engine, self._bench.parallel))
        return [solutions[index] for index in range(len(problems))]

    def complete(self, task: Task[T]) -> T:
        """Run `expand`, `rollout`, `uct_search`, or a generator of yours that yields from them."""
        return complete(task, self._bench.engine)

    def close(self) -> None:
        """Free the model."""
        self._bench.close()

    def __enter__(self) -> "Solver":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _attempt(self, problem: str, answer: str | None) -> Attempt:
        if answer is None and self._bench.settings.is_guided:
            raise InputError('reward="answer" needs the reference answer')
        return self._bench.attempt(problem, None if answer is None else str(answer))
