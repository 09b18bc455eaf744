"""Everything that the model methods say to a model.

The instructions are system messages, so they head every prompt and are evaluated once.
"""

from collections.abc import Sequence

from mcts_cpu.check.verdicts import Verdict

SPLIT = """\
Separate a maths problem into the facts it gives and the question it asks. Copy every number \
exactly, put one fact on each line, and solve nothing. For example:
Conditions:
- A crate holds 6 melons.
- Ida has 4 crates and sells 9 melons.
Question: How many melons does Ida have left?"""
CONDITIONS_CUE = "Conditions:\n-"
QUESTION_CUE = "Question:"

ASK = """\
For each step of a solution, say in one line what the step concludes. Then write, in one line, the \
question that the step answers. The question must not give away the step's result. For example:
Step 1 concludes: Ida starts with 24 melons.
Question 1: How many melons does Ida start with?"""
CONCLUSION_CUE = "Step {number} concludes:"
STEP_QUESTION_CUE = "Question {number}:"

ANSWER = """\
Answer the questions in order, from the conditions and your own earlier answers. Give each answer \
in one line of plain text that shows the calculation. For example:
Answer 1: 4 crates of 6 melons make 4 * 6 = 24 melons."""
ANSWER_CUE = "Answer {number}:"

_GRADE = """\
Grade each step of a solution to a maths problem. Any valid method is acceptable, however unusual. \
The verdicts are:
correct: nothing is wrong with the step.
calculation: the operands are right but the result is wrong.
reference: it misquotes a condition of the problem or an earlier result.
missing_step: it uses a value that follows from what is known but was never derived.
hallucination: it uses a fact or number that is made up or contradicts the problem.
secondary: it is wrong only because an earlier step was."""
_WITH_REFERENCE = "Compare the solution with the reference, which may take another route."
_WITH_REASONING = """\
Before each verdict, reason in one line: where does each number come from, and what does the \
calculation really give?"""
REASONING_CUE = "Step {number} reasoning:"
VERDICT_CUE = "Step {number} verdict:"
EVIDENCE_CUE = ", because"

LOCATE = """\
A solution to a maths problem ends in a wrong answer. Find its first wrong step: the first that \
misreads the problem, reasons falsely or miscalculates. The reference is right, but may take \
another route."""
MISTAKE_CUE = "The solution's mistake is that"
PLACE_CUE = "That mistake is first made in Step"
KIND_CUE = " That step"
KINDS = {
    Verdict.reference: " misreads the problem",
    Verdict.calculation: " has wrong arithmetic",
    Verdict.missing_step: " leaves something out",
    Verdict.hallucination: " assumes something false",
}

SOLVE = "Solve the maths problem step by step."


def grading_instructions(*, cot: bool, with_reference: bool) -> str:
    parts = [_GRADE]
    if with_reference:
        parts.append(_WITH_REFERENCE)
    if cot:
        parts.append(_WITH_REASONING)
    return "\n".join(parts)


def solution_message(problem: str, steps: Sequence[str], reference: str | None = None) -> str:
    parts = [f"Problem:\n{problem}"]
    if reference:
        parts.append(f"Reference:\n{reference}")
    return "\n\n".join([*parts, f"Solution:\n{numbered('Step', steps)}"])


def questions_message(conditions: str, questions: Sequence[str]) -> str:
    return f"Conditions:\n{conditions}\n\n{numbered('Question', questions)}"


def numbered(noun: str, items: Sequence[str]) -> str:
    return "\n".join(f"{noun} {number}: {item}" for number, item in enumerate(items, 1))
