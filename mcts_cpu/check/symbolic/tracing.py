"""Trace each operand to the problem, an earlier step or common knowledge.

Nothing here is proven. Each kind of untraced number has a list of explanations, the most telling
first, and the first that applies decides.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mcts_cpu.check.symbolic import explanations as why
from mcts_cpu.check.symbolic.explanations import NO_ERROR, Explanation
from mcts_cpu.check.symbolic.known_values import KnownValues
from mcts_cpu.check.symbolic.quantities import Quantity, values_of
from mcts_cpu.check.symbolic.steps import Finding
from mcts_cpu.check.symbolic.untraced import UntracedNumber
from mcts_cpu.check.verdicts import Verdict

# A value that nothing states or implies.
_UNKNOWN_OPERAND = [
    why.worked_out_in_words,
    why.announced_as_new_fact,
    why.rests_only_on_new_fact,
    why.follows_from_several_unused,
    why.replaces_result,
    why.slip_for_unused,
    why.follows_from_unused,
    why.resembles_unused,
    why.small_count,
    why.resembles_used_value,
    why.follows_from_used_values,
    why.made_up,
]
# A constant of the subject, or another form of a known value.
_FAMILIAR_OPERAND = [
    why.announced_as_new_fact,
    why.worked_out_in_words,
    why.follows_from_several_unused,
    why.replaces_result,
]
# A known value that has had its use, and may now stand for something else.
_REUSED_OPERAND = [
    why.announced_as_new_fact,
    why.contradicts_own_words,
]
# A number outside any calculation, which the solution goes on with.
_BARE_STATEMENT = [
    why.mental_step,
    why.announced_as_new_fact,
    why.familiar,
    why.miscopies_result,
    why.replaces_result,
    why.slip_for_ignored_condition,
]
_BARE_CONCLUSION = [why.mental_step, why.familiar, why.miscopies_result]
# A number that no calculation takes up.
_ASIDE = [why.mental_step, why.announced_as_new_fact]
# Algebra makes new numbers in ways that we do not follow, so only a misquoted condition shows.
_IN_ALGEBRA = [why.mental_step, why.familiar, why.slip_for_ignored_condition]


def trace_steps(known: KnownValues) -> dict[int, Finding]:
    """For each step that has a value without a source, what explains it best."""
    findings = {}
    for number, step in enumerate(known.steps, 1):
        if step.has_algebra:
            found = list(_in_algebra(known, number))
        else:
            found = [*_in_operands(known, number), *_in_prose(known, number)]
        if errors := [finding for finding in found if finding.verdict.is_error]:
            findings[number] = min(errors, key=lambda finding: finding.tentative)
        known.record(number)
    return {n: finding for n, finding in findings.items() if not finding.tentative} or findings


def _in_algebra(known: KnownValues, number: int) -> Iterator[Finding]:
    step = known.steps[number - 1]
    for stated in step.numbers:
        if not known.is_stated(stated) and stated.value not in values_of(step.results):
            yield _explain(UntracedNumber(stated, number, known), _IN_ALGEBRA)


def _in_operands(known: KnownValues, number: int) -> Iterator[Finding]:
    step = known.steps[number - 1]
    for operand in step.operands:
        made = {form for r in step.results if r.start < operand.start for form in r.forms}
        if operand.value in made:
            continue
        if known.is_stated(operand):
            uses = sum(other.value == operand.value for other in step.operands)
            if uses > known.uses_left[operand.value]:
                yield _explain_known(UntracedNumber(operand, number, known), _REUSED_OPERAND)
        elif not operand.parts:
            yield _explain_unstated(UntracedNumber(operand, number, known))
        elif operand.value not in known.implied:
            for part in map(Quantity.plain, operand.parts):
                if part.value not in made and not known.is_stated(part):
                    yield _explain_unstated(UntracedNumber(part, number, known))


def _in_prose(known: KnownValues, number: int) -> Iterator[Finding]:
    step = known.steps[number - 1]
    worked = values_of(step.operands).union(*(result.forms for result in step.results))
    for stated in step.prose:
        if stated.value in worked or known.is_stated(stated):
            continue
        untraced = UntracedNumber(stated, number, known)
        if len(untraced.inputs) > 1:
            known.used_mentally |= values_of(s.quantity for s in untraced.inputs)
        if untraced.is_conclusion:
            yield _explain(untraced, _BARE_CONCLUSION)
        elif known.is_used_after(stated.value, number):
            yield _explain(untraced, _BARE_STATEMENT)
        elif untraced.is_announced:
            yield replace(_explain(untraced, _ASIDE), tentative=True)


def _explain_unstated(untraced: UntracedNumber) -> Finding:
    if untraced.is_familiar:
        return _explain_known(untraced, _FAMILIAR_OPERAND)
    return _explain(untraced, _UNKNOWN_OPERAND)


def _explain_known(untraced: UntracedNumber, explanations: Sequence[Explanation]) -> Finding:
    """The value may well be right, so only a made-up fact is a firm finding."""
    finding = _explain(untraced, explanations)
    return finding if finding.verdict is Verdict.hallucination else replace(finding, tentative=True)


def _explain(untraced: UntracedNumber, explanations: Sequence[Explanation]) -> Finding:
    return next(filter(None, (explain(untraced) for explain in explanations)), NO_ERROR)
