"""D (standard solutions) and D′ (alternative ones), each correct and with each of four errors."""

import hashlib
import json
import random
from collections.abc import Iterable
from dataclasses import dataclass

from mcts_cpu.check.bias.expressions import operations_of, value_of
from mcts_cpu.check.bias.extraction import extract
from mcts_cpu.check.bias.givens import read_givens
from mcts_cpu.check.bias.injection import ERRORS, inject
from mcts_cpu.check.bias.permutation import permute
from mcts_cpu.check.bias.steps import explain, verify, work_out
from mcts_cpu.check.verdicts import Verdict
from mcts_cpu.core.reading import Reading
from mcts_cpu.errors import InputError
from mcts_cpu.problems.reading import read_table
from mcts_cpu.problems.table import HeaderNames

STANDARD, ALTERNATIVE = "standard", "alternative"
ROUTES = (STANDARD, ALTERNATIVE)
LABELS = (Verdict.correct, *ERRORS)


@dataclass(frozen=True)
class Solution:
    steps: tuple[str, ...]
    error_step: int | None


@dataclass(frozen=True)
class Case:
    """One problem with its ten labelled solutions."""

    number: int
    """The problem's row in its source, from 1."""
    problem: str
    solutions: dict[tuple[str, Verdict], Solution]
    """By route and label."""

    def correct_text(self, route: str) -> str:
        return "\n".join(self.solutions[route, Verdict.correct].steps)


def read_gsm8k(source: str) -> list[tuple[str, str]]:
    """Each question with its worked answer, from a file or the Hub."""
    table = read_table(source, HeaderNames(("question",), ("answer",)), Reading())
    questions, answers = table.column("question"), table.column("answer")
    if not (questions and answers):
        raise table.missing("answer" if questions else "question", "the study needs GSM8K's two")
    return [(questions.text(row), answers.text(row)) for row in table.rows]


def build_cases(gsm8k: Iterable[tuple[str, str]], *, size: int = 200, seed: int = 0) -> list[Case]:
    """Draw `size` usable problems from pairs of question and worked answer."""
    sources = list(enumerate(gsm8k, 1))
    random.Random(seed).shuffle(sources)
    cases = []
    for number, (problem, answer) in sources:
        if case := _build_case(number, problem, answer, random.Random(f"{seed} {number}")):
            cases.append(case)
            if len(cases) == size:
                return cases
    raise InputError(
        f"{size} problems were asked for, but only {len(cases)} of {len(sources)} are usable; "
        "each needs GSM8K's <<3*4=12>> notes and a second route to its answer"
    )


def to_jsonl(cases: Iterable[Case]) -> str:
    """The labelled rows, in the schema that `check` reads."""
    rows = (
        {
            "id": f"{case.number}-{route}-{label.value}",
            "problem": case.problem,
            "steps": solution.steps,
            "error_step": solution.error_step,
            "error_type": label.value if solution.error_step else None,
            "standard_solution": case.correct_text(STANDARD),
        }
        for case in cases
        for (route, label), solution in case.solutions.items()
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def fingerprint(cases: Iterable[Case]) -> str:
    return hashlib.sha256(to_jsonl(cases).encode()).hexdigest()[:12]


def _build_case(number: int, problem: str, answer: str, rng: random.Random) -> Case | None:
    givens = read_givens(problem)
    standard = extract(answer, givens)
    alternative = permute(standard[-1], rng) if standard else None
    if not standard or not alternative:
        return None
    solutions = {}
    for route, operations in zip(ROUTES, (standard, operations_of(alternative)), strict=True):
        lines = work_out(operations)
        steps = explain(lines, givens)
        if not verify(steps, value_of(standard[-1])):
            return None
        solutions[route, Verdict.correct] = Solution(steps, None)
        for error in ERRORS:
            corrupted = inject(error, lines, givens, rng)
            if corrupted is None:
                return None
            solutions[route, error] = Solution(explain(corrupted[0], givens), corrupted[1])
    return Case(number, problem, solutions)
