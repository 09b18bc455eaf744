"""Proofs first, then final answers, and the model's opinion only on where the work went wrong.

A small model that grades step by step passes most errors. Told that there is one, it finds it.
"""

from collections.abc import Sequence

from mcts_cpu.check.judging import prompts
from mcts_cpu.check.judging.grading import Judge, grade
from mcts_cpu.check.judging.solve_first import Reference, settle
from mcts_cpu.check.verdicts import CheckResult, StepVerdict, Verdict, as_question
from mcts_cpu.core.driver import Task

_REASON_TOKENS = 80


def check_hybrid(
    judge: Judge, problem: str, steps: Sequence[str], reference: Reference
) -> Task[CheckResult]:
    final = reference.grade(problem, steps)
    verdicts = settle(problem, steps, reference, final)
    proven = {n: step for n, step in enumerate(verdicts, 1) if step.certainty == "proven"}
    if final is None:
        return (yield from grade(judge, problem, steps, reference.working, proven))
    if not final.is_right and 1 not in proven:
        index, kind, reason = yield from _locate(judge, problem, verdicts, reference.working)
        if not any(number <= index + 1 for number in proven):
            evidence = f"{reference.contrast(final)}; {reason}".rstrip("; ")
            verdicts[index] = StepVerdict(steps[index], kind, as_question(evidence))
    return CheckResult(tuple(verdicts))


def _locate(
    judge: Judge, problem: str, verdicts: Sequence[StepVerdict], reference: str
) -> Task[tuple[int, Verdict, str]]:
    """The model names the mistake before it picks the step, which finds more than picking alone."""
    steps = [step.text for step in verdicts]
    message = prompts.solution_message(problem, steps, reference)
    reason, conversation = yield from judge.write(
        judge.chat.begin(prompts.LOCATE, message), prompts.MISTAKE_CUE, max_tokens=_REASON_TOKENS
    )
    numbers = [f" {number}." for number in range(1, len(steps) + 1)]
    index, conversation = yield from judge.chat.choose(
        conversation.then(prompts.PLACE_CUE), numbers, **judge.sampling
    )
    kinds = dict(prompts.KINDS)
    if verdicts[index].verdict is Verdict.correct:
        del kinds[Verdict.calculation]  # Its sums were checked.
    kind, _ = yield from judge.chat.choose(
        conversation.then(prompts.KIND_CUE), list(kinds.values()), **judge.sampling
    )
    judge.show("The mistake", f"Step {index + 1}: {reason}")
    # The line often ends by announcing a calculation that was cut off.
    if not reason.endswith(".") and ". " in reason:
        reason = reason.rpartition(". ")[0] + "."
    return index, list(kinds)[kind], reason
