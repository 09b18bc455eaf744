"""The entry point to every checking method."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, fields, replace
from functools import partial
from inspect import signature
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcts_cpu import limits
from mcts_cpu.check.judging.askbd import fit_reference
from mcts_cpu.check.judging.grading import Judge, grade
from mcts_cpu.check.splitting import as_steps
from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.check.verdicts import CheckResult
from mcts_cpu.core.driver import Task, drive
from mcts_cpu.core.requests import Meter
from mcts_cpu.engine.options import EngineOptions
from mcts_cpu.errors import InputError, UnknownOption, WrongType
from mcts_cpu.notation.text import require_text

if TYPE_CHECKING:
    from mcts_cpu.engine.engine import Engine

METHODS = ("symbolic", "direct", "askbd", "hybrid")
# The prompts need a model that follows instructions, so `auto` has no smaller fallback.
DEFAULT_MODEL = "qwen2.5-1.5b"
_ENGINE_OPTIONS = [field.name for field in fields(EngineOptions)]


@dataclass(frozen=True)
class Submission:
    """A problem, its solution as steps or as one text, and a model method's optional reference."""

    problem: str
    steps: str | Sequence[str]
    reference: str | None = None


class Checker(AbstractContextManager["Checker"]):
    """Checks solutions by one of `METHODS`. Use it in a `with` block, which frees the model.

    Every method but `symbolic` loads `model` with `engine_options`, the fields of `EngineOptions`.
    `cot` has it reason before each verdict. `on_stage(row index, title, text)` hears of each stage.

    Raises:
        InputError: an option is wrong or the model cannot be loaded. For an unknown keyword it
            is an `UnknownOption`, which is also a TypeError.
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
        for name in engine_options:
            if name not in _ENGINE_OPTIONS:
                raise UnknownOption(name, [*signature(Checker).parameters, *_ENGINE_OPTIONS])
        require_text(method=method)
        if not (on_stage is None or callable(on_stage)):
            raise WrongType(f"on_stage must be a function, not {type(on_stage).__name__}")
        limits.require_choice("method", method, METHODS)
        limits.require_number("temperature", temperature, at_least=0)
        if cot and method == "symbolic":
            raise InputError("cot needs a model: choose the method direct, askbd or hybrid")
        self.method = method
        self._judge = partial(Judge, cot=cot, seed=seed, temperature=temperature)
        self._on_stage = on_stage
        self._resources = ExitStack()
        if method != "symbolic":
            require_text(model=model, quant=quant or "")
            if not isinstance(seed, Integral):
                raise WrongType(f"seed must be a whole number, not {seed!r}")
            engine = load_engine(find_model(model, quant), **engine_options)
            self._engine: Engine = self._resources.enter_context(engine)

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def check_many(self, submissions: Iterable[Submission]) -> Iterator[CheckResult | InputError]:
        """Results in input order. An `InputError` stands for a row that could not be checked."""
        if not isinstance(submissions, Iterable):
            raise WrongType("check_many takes a list of submissions")
        if self.method == "symbolic":
            return map(_check_without_model, submissions)
        return self._check_with_model(submissions)

    def _check_with_model(
        self, submissions: Iterable[Submission]
    ) -> Iterator[CheckResult | InputError]:
        from mcts_cpu.policy.chat import Chat

        chat = Chat(self._engine)

        def task(row: int, submission: Submission) -> Task[CheckResult | InputError]:
            on_stage = partial(self._on_stage, row) if self._on_stage else None
            judge = self._judge(chat, Meter(), on_stage=on_stage)
            try:
                return (yield from detect(self.method, judge, _validated(submission)))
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
    """Return a verdict on each step of a solution to `problem`.

    `solution` is a list of steps, or a text to split. A model method grades it against
    `reference`, if given. The other keywords are those of `Checker`, which checks many at once.

    Raises:
        InputError: the input is empty, too long or not text, or `Checker` refuses an option.
    """
    submission = _validated(Submission(problem, solution, reference))
    if reference and method == "symbolic":
        raise InputError("a reference needs a model: choose the method direct, askbd or hybrid")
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

    return Engine(path, EngineOptions(**engine_options))


def require_size(name: str, size: int, unit: str = "characters") -> None:
    """Refuse a solution or a reference that has too many characters, or too many steps."""
    limit = limits.MAX_SOLUTION_STEPS if unit == "steps" else limits.MAX_SOLUTION_CHARACTERS
    if size > limit:
        raise InputError(f"the {name} has {size:,} {unit}; the limit is {limit:,}")


def _check_without_model(submission: Submission) -> CheckResult | InputError:
    try:
        submission = _validated(submission)
        return check_symbolic(submission.problem, submission.steps)
    except InputError as error:
        return error


def _validated(submission: Submission) -> Submission:
    """The submission with its steps as a tuple, or an InputError that says what is amiss."""
    if not isinstance(submission, Submission):
        raise WrongType(f"a row must be a Submission, not {type(submission).__name__}")
    reference = "" if submission.reference is None else submission.reference
    require_text(reference=reference)
    limits.require_problem(submission.problem)
    if isinstance(submission.steps, str):
        require_size("solution", len(submission.steps))
    steps = as_steps(submission.steps)
    if not any(step.strip() for step in steps):
        raise InputError("the solution is empty")
    require_size("solution", len(steps), "steps")
    require_size("solution", sum(map(len, steps)))
    require_size("reference", len(reference))
    return replace(submission, steps=steps)
