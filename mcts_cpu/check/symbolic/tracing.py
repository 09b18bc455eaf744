"""Trace each operand to the problem, an earlier step or common knowledge.

Nothing here is proven. Each kind of suspect number has a list of explanations, the most telling
first, and the first that applies decides.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mcts_cpu.check.symbolic import explanations as why
from mcts_cpu.check.symbolic.explanations import INNOCENT, Explanation
from mcts_cpu.check.symbolic.ledger import Ledger
from mcts_cpu.check.symbolic.quantities import Quantity, values_of
from mcts_cpu.check.symbolic.suspects import Suspect
from mcts_cpu.check.symbolic.working import Finding
from mcts_cpu.check.verdicts import Verdict

# A value that nothing states or implies.
_UNKNOWN_OPERAND = [
    why.misquotes_wording,
    why.worked_out_in_words,
    why.announced_as_new_fact,
    why.backed_only_by_story,
    why.follows_from_several_leftovers,
    why.crowds_out_result,
    why.multiple_of_leftover,
    why.replaces_namesake,
    why.slip_for_leftover,
    why.follows_from_leftover,
    why.resembles_leftover,
    why.resembles_used_namesake,
    why.misquotes_conversion,
    why.small_count,
    why.resembles_used_value,
    why.follows_from_used_values,
    why.made_up,
]
# A constant of the subject, or another form of a known value.
_FAMILIAR_OPERAND = [
    why.misquotes_wording,
    why.announced_as_new_fact,
    why.worked_out_in_words,
    why.follows_from_several_leftovers,
    why.crowds_out_result,
    why.crowds_out_condition,
]
# A known value that has had its use, and may now stand for something else.
_REUSED_OPERAND = [
    why.misquotes_wording,
    why.announced_as_new_fact,
    why.contradicts_own_words,
]
# A number outside any calculation, which the solution goes on with.
_BARE_STATEMENT = [
    why.misquotes_wording,
    why.mental_step,
    why.announced_as_new_fact,
    why.familiar,
    why.replaces_namesake,
    why.miscopies_result,
    why.crowds_out_result,
    why.slip_for_ignored_condition,
]
_BARE_CONCLUSION = [why.mental_step, why.familiar, why.miscopies_result]
# A number that no calculation takes up.
_ASIDE = [why.mental_step, why.announced_as_new_fact]
# Algebra makes new numbers in ways that we do not follow, so only a misquoted condition shows.
_IN_ALGEBRA = [why.misquotes_wording, why.mental_step, why.familiar, why.slip_for_ignored_condition]


def trace_steps(ledger: Ledger) -> dict[int, Finding]:
    """For each step that has a value without a source, what explains it best."""
    findings = {}
    for number, step in enumerate(ledger.steps, 1):
        if step.has_algebra:
            found = list(_in_algebra(ledger, number))
        else:
            found = [*_in_operands(ledger, number), *_in_prose(ledger, number)]
        if errors := [finding for finding in found if finding.verdict.is_error]:
            findings[number] = min(errors, key=lambda finding: finding.tentative)
        ledger.record(number)
    return {n: finding for n, finding in findings.items() if not finding.tentative} or findings


def _in_algebra(ledger: Ledger, number: int) -> Iterator[Finding]:
    step = ledger.steps[number - 1]
    for stated in step.numbers:
        if not ledger.is_stated(stated) and stated.value not in values_of(step.results):
            yield _explain(Suspect(stated, number, ledger), _IN_ALGEBRA)


def _in_operands(ledger: Ledger, number: int) -> Iterator[Finding]:
    step = ledger.steps[number - 1]
    for operand in step.operands:
        made = {form for r in step.results if r.start < operand.start for form in r.forms}
        if operand.value in made:
            continue
        if ledger.is_stated(operand):
            uses = sum(other.value == operand.value for other in step.operands)
            if uses > ledger.uses_left[operand.value]:
                yield _explain_known(Suspect(operand, number, ledger), _REUSED_OPERAND)
        elif not operand.parts:
            yield _explain_unstated(Suspect(operand, number, ledger))
        elif operand.value not in ledger.implied:
            for part in map(Quantity.plain, operand.parts):
                if part.value not in made and not ledger.is_stated(part):
                    yield _explain_unstated(Suspect(part, number, ledger))


def _in_prose(ledger: Ledger, number: int) -> Iterator[Finding]:
    step = ledger.steps[number - 1]
    worked = values_of(step.operands).union(*(result.forms for result in step.results))
    for stated in step.prose:
        if stated.value in worked or ledger.is_stated(stated):
            continue
        suspect = Suspect(stated, number, ledger)
        if suspect.derivation and len(suspect.derivation.inputs) > 1:
            ledger.used_mentally |= values_of(s.quantity for s in suspect.derivation.inputs)
        if suspect.is_conclusion:
            yield _explain(suspect, _BARE_CONCLUSION)
        elif ledger.is_used_after(stated.value, number):
            yield _explain(suspect, _BARE_STATEMENT)
        elif suspect.is_announced:
            yield replace(_explain(suspect, _ASIDE), tentative=True)


def _explain_unstated(suspect: Suspect) -> Finding:
    if suspect.is_familiar:
        return _explain_known(suspect, _FAMILIAR_OPERAND)
    return _explain(suspect, _UNKNOWN_OPERAND)


def _explain_known(suspect: Suspect, explanations: Sequence[Explanation]) -> Finding:
    """The value may well be right, so only a made-up fact is a firm finding."""
    finding = _explain(suspect, explanations)
    return finding if finding.verdict is Verdict.hallucination else replace(finding, tentative=True)


def _explain(suspect: Suspect, explanations: Sequence[Explanation]) -> Finding:
    return next(filter(None, (explain(suspect) for explain in explanations)), INNOCENT)
