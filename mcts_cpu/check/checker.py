"""One door to every checking method."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcts_cpu import limits
from mcts_cpu.check.judging.askbd import fit_reference
from mcts_cpu.check.judging.grading import Judge, grade
from mcts_cpu.check.splitting import split_steps
from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.check.verdicts import CheckResult
from mcts_cpu.errors import InputError

if TYPE_CHECKING:
    from mcts_cpu.core.driver import Task
    from mcts_cpu.engine.engine import Engine

METHODS = ("symbolic", "direct", "askbd", "hybrid")
# The prompts need a model that follows instructions, so `auto` has no smaller fallback.
DEFAULT_MODEL = "qwen2.5-1.5b"


@dataclass(frozen=True)
class Submission:
    """A solution to check. A model method grades it against `reference`, if there is one."""

    problem: str
    steps: tuple[str, ...]
    reference: str | None = None


class Checker:
    """Checks solutions by one method. Use it in a `with` block, which frees the model.

    `on_stage(row index, title, text)` is told each stage of a model method as it ends.
    `engine_options` are the fields of `EngineOptions`.
    """

    def __init__(
        self,
        method: str = "symbolic",
        *,
        cot: bool = False,
        model: str = "auto",
        quant: str | None = None,
        seed: int = 0,
        temperature: float = 0.0,
        on_stage: Callable[[int, str, str], None] | None = None,
        **engine_options: Any,
    ) -> None:
        limits.require_choice("method", method, METHODS)
        limits.require_number("temperature", temperature, at_least=0)
        if cot and method == "symbolic":
            raise InputError("cot needs a model: choose the method direct, askbd or hybrid")
        self.method = method
        self._judge = partial(Judge, cot=cot, seed=seed, temperature=temperature)
        self._on_stage = on_stage
        self._resources = ExitStack()
        if method != "symbolic":
            engine = load_engine(find_model(model, quant), **engine_options)
            self._engine = self._resources.enter_context(engine)

    def __enter__(self) -> Checker:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def check_many(self, submissions: Iterable[Submission]) -> Iterator[CheckResult | InputError]:
        """Results in input order. An `InputError` stands for a row that could not be checked."""
        if self.method == "symbolic":
            return map(_check_without_model, submissions)
        return self._check_with_model(submissions)

    def _check_with_model(
        self, submissions: Iterable[Submission]
    ) -> Iterator[CheckResult | InputError]:
        from mcts_cpu.core.driver import drive
        from mcts_cpu.core.requests import Meter
        from mcts_cpu.policy.chat import Chat

        chat = Chat(self._engine)

        def task(row: int, submission: Submission) -> Task[CheckResult | InputError]:
            on_stage = partial(self._on_stage, row) if self._on_stage else None
            judge = self._judge(chat, Meter(), on_stage=on_stage)
            try:
                _require_within_limits(submission)
                return (yield from detect(self.method, judge, submission))
            except InputError as error:
                return error

        tasks = (task(row, submission) for row, submission in enumerate(submissions))
        finished, due = {}, 0
        for row, outcome in drive(tasks, self._engine, parallel=self._engine.parallel):
            finished[row] = outcome
            while due in finished:
                yield finished.pop(due)
                due += 1


def check_solution(
    problem: str,
    solution: str | Sequence[str],
    *,
    method: str = "symbolic",
    cot: bool = False,
    reference: str | None = None,
    model: str = "auto",
    **options: Any,
) -> CheckResult:
    """Give a verdict on each step of a solution: a list of steps, or a text to split.

    `options` are those of `Checker`, which is the way to check many with one model.
    """
    if isinstance(solution, str):
        _require_short("solution", len(solution))
        solution = split_steps(solution)
    if reference and method == "symbolic":
        raise InputError("a reference needs a model: choose the method direct, askbd or hybrid")
    submission = Submission(problem, tuple(solution), reference)
    _require_within_limits(submission)
    with Checker(method, cot=cot, model=model, **options) as checker:
        [outcome] = checker.check_many([submission])
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def detect(method: str, judge: Judge, submission: Submission) -> Task[CheckResult]:
    """One model method on one solution."""
    problem, steps = submission.problem, submission.steps
    settled = {}
    if method == "hybrid":
        symbolic = enumerate(check_symbolic(problem, steps).steps, 1)
        settled = {n: step for n, step in symbolic if step.proven and step.verdict.is_error}
    reference = (submission.reference or "").strip()
    if not reference and method != "direct" and len(settled) < len(steps):
        reference = yield from fit_reference(judge, problem, steps)
    return (yield from grade(judge, problem, steps, reference, settled))


def find_model(model: str, quant: str | None) -> Path:
    from mcts_cpu.models import resolve_model

    return resolve_model(DEFAULT_MODEL if model == "auto" else model, quant=quant).path


def load_engine(path: Path, **engine_options: Any) -> Engine:
    from mcts_cpu.engine.engine import Engine
    from mcts_cpu.engine.options import EngineOptions

    return Engine(path, EngineOptions(**engine_options))


def _check_without_model(submission: Submission) -> CheckResult | InputError:
    try:
        _require_within_limits(submission)
        return check_symbolic(submission.problem, submission.steps)
    except InputError as error:
        return error


def _require_within_limits(submission: Submission) -> None:
    limits.require_problem(submission.problem)
    steps = submission.steps
    if not all(isinstance(step, str) for step in steps):
        raise InputError("every step of the solution must be text")
    if not any(step.strip() for step in steps):
        raise InputError("the solution is empty")
    if len(steps) > limits.MAX_SOLUTION_STEPS:
        raise InputError(
            f"the solution has {len(steps):,} steps; the limit is {limits.MAX_SOLUTION_STEPS:,}"
        )
    _require_short("solution", sum(map(len, steps)))
    _require_short("reference", len(submission.reference or ""))


def _require_short(name: str, characters: int) -> None:
    if characters > limits.MAX_SOLUTION_CHARACTERS:
        raise InputError(
            f"the {name} has {characters:,} characters; "
            f"the limit is {limits.MAX_SOLUTION_CHARACTERS:,}"
        )
