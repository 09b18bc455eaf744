"""Compare final answers with a solution that was made apart, and only then look for the step.

A judge that has read the working tends to repeat its mistake, and so does AskBD's reference.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from mcts_cpu.check.final_answer import FinalAnswer, find_final_answer, grade_final_answer
from mcts_cpu.check.splitting import as_steps
from mcts_cpu.check.symbolic import check_symbolic
from mcts_cpu.check.symbolic.quantities import Quantity, find_quantities
from mcts_cpu.check.symbolic.steps import ParsedStep
from mcts_cpu.check.verdicts import CheckResult, StepVerdict, Verdict, as_question
from mcts_cpu.notation import numbers_in
from mcts_cpu.scoring.boxes import boxed_answer
from mcts_cpu.search.solution import Solution

_RIGHT_SUM_WRONG_METHOD = "the arithmetic is right, but the method does not answer the question"


@dataclass(frozen=True)
class Reference:
    name: str
    working: str
    answers: Sequence[str]
    """The likeliest first. Work that ends in any of them is not accused."""

    @classmethod
    def found(cls, solution: Solution) -> "Reference":
        answers = [] if solution.forced or solution.answer is None else [solution.answer]
        if answers and (solution.confidence or 0) <= 0.5:
            answers += [each.answer for each in solution.alternatives]
        return cls("the model's own solution", solution.solution, answers)

    @classmethod
    def given(cls, problem: str, text: str) -> "Reference":
        found = find_final_answer(problem, as_steps(text)) or ""
        answer = boxed_answer(text) or (found if numbers_in(found) else None)
        return cls("the reference", text, [answer] if answer else [])

    def grade(self, problem: str, steps: Sequence[str]) -> FinalAnswer | None:
        """The work's final answer against ours. None if either has none, or it is in doubt."""
        grades = [grade_final_answer(problem, steps, answer) for answer in self.answers]
        if any(grade.is_right is None for grade in grades):
            grades = [grade for grade in grades if grade.is_right]
        ranked = sorted(grades, key=lambda grade: not grade.is_right)
        return next((grade for grade in ranked if grade.given is not None), None)

    def contrast(self, final: FinalAnswer) -> str:
        return f"{self.name} ends in {final.expected}, not {final.given}"


def settle(
    problem: str, steps: Sequence[str], reference: Reference, final: FinalAnswer | None
) -> list[StepVerdict]:
    """Proven errors stand. What the symbolic method only suspects gives way."""
    verdicts = [
        step
        if step.proven or step.verdict is Verdict.correct
        else StepVerdict(step.text, Verdict.unchecked)
        for step in check_symbolic(problem, steps).steps
    ]
    if final and final.is_right and not verdicts[-1].proven:
        evidence = f"{reference.name} also ends in {final.expected}"
        verdicts[-1] = StepVerdict(steps[-1], Verdict.correct, evidence)
    return verdicts


def compare(problem: str, steps: Sequence[str], reference: Reference) -> CheckResult:
    final = reference.grade(problem, steps)
    verdicts = settle(problem, steps, reference, final)
    if final and not final.is_right:
        index, stray = _parting(problem, steps, reference.working)
        if not any(step.proven for step in verdicts[: index + 1]):
            evidence = reference.contrast(final) + (f", and has no {stray.text}" if stray else "")
            if verdicts[index].verdict is Verdict.correct:
                evidence = f"{_RIGHT_SUM_WRONG_METHOD}: {evidence}"
            verdicts[index] = StepVerdict(steps[index], Verdict.method, as_question(evidence))
    return CheckResult(tuple(verdicts))


def _parting(problem: str, steps: Sequence[str], reference: str) -> tuple[int, Quantity | None]:
    """The first step to work out a value that the reference lacks, or else to mention one."""
    known = {form for number in find_quantities(f"{problem}\n{reference}") for form in number.forms}
    parsed = [ParsedStep(step, problem) for step in steps]
    results = [(index, each) for index, step in enumerate(parsed) for each in step.results]
    numbers = [(index, each) for index, step in enumerate(parsed) for each in step.numbers]
    strays = (found for found in results + numbers if not found[1].forms & known)
    return next(strays, (len(steps) - 1, None))
