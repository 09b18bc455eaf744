"""Ways to explain an untraced number. Each returns a finding, or None if it does not apply."""

from collections.abc import Callable
from dataclasses import replace

from mcts_cpu.check.symbolic.derivations import Source
from mcts_cpu.check.symbolic.knowledge import unit_factors
from mcts_cpu.check.symbolic.quantities import ALIKE, CLOSE, SLIP, phrases_at, relative_gap
from mcts_cpu.check.symbolic.steps import Finding
from mcts_cpu.check.symbolic.untraced import UntracedNumber
from mcts_cpu.check.verdicts import Verdict

Explanation = Callable[[UntracedNumber], Finding | None]

NO_ERROR = Finding(Verdict.correct, "", 0)


def worked_out_in_words(untraced: UntracedNumber) -> Finding | None:
    """As in "half of the 24 is 12, and 12 - 3 = 9"."""
    is_shown = untraced.is_in_prose and untraced.is_derived_in_words
    has_other_cause = untraced.cites_new_fact or untraced.nearest(untraced.known.unused, SLIP)
    return NO_ERROR if is_shown and (untraced.unused_inputs or not has_other_cause) else None


def small_count(untraced: UntracedNumber) -> Finding | None:
    return NO_ERROR if untraced.may_be_count else None


def announced_as_new_fact(untraced: UntracedNumber) -> Finding | None:
    return made_up(untraced) if untraced.is_announced and untraced.unused_inputs < 2 else None


def rests_only_on_new_fact(untraced: UntracedNumber) -> Finding | None:
    has_other_cause = untraced.unused_inputs or untraced.nearest(untraced.replaceable, CLOSE)
    return made_up(untraced) if untraced.cites_new_fact and not has_other_cause else None


def follows_from_several_unused(untraced: UntracedNumber) -> Finding | None:
    return _underived(untraced) if untraced.unused_inputs > 1 else None


def multiple_of_unused(untraced: UntracedNumber) -> Finding | None:
    way = untraced.derivation
    is_telling = not untraced.may_be_count or untraced.nearest(untraced.replaceable, ALIKE)
    return (
        _underived(untraced)
        if way and way.unused_inputs and way.is_natural and is_telling
        else None
    )


def follows_from_unused(untraced: UntracedNumber) -> Finding | None:
    return _underived(untraced) if untraced.unused_inputs and not untraced.may_be_count else None


def follows_from_used_values(untraced: UntracedNumber) -> Finding | None:
    return _tentative(_underived(untraced))


def replaces_same_noun(untraced: UntracedNumber) -> Finding | None:
    """It counts the same thing as a condition that no step mentions."""
    return _misquoted(
        untraced, untraced.nearest(untraced.with_same_noun(untraced.known.ignored), ALIKE)
    )


def slip_for_ignored_condition(untraced: UntracedNumber) -> Finding | None:
    amounts = [source for source in untraced.known.ignored if not source.quantity.scales]
    return _misquoted(untraced, untraced.nearest(amounts, CLOSE))


def slip_for_unused(untraced: UntracedNumber) -> Finding | None:
    return _misquoted(untraced, untraced.nearest(untraced.replaceable, SLIP))


def resembles_unused(untraced: UntracedNumber) -> Finding | None:
    found = _misquoted(untraced, untraced.nearest(untraced.replaceable, ALIKE))
    is_weak = untraced.may_be_count and not untraced.nearest(untraced.replaceable, CLOSE)
    return _tentative(found) if is_weak else found


def resembles_used_same_noun(untraced: UntracedNumber) -> Finding | None:
    """A condition that is needed twice can be right once and misquoted once."""
    return _misquoted(
        untraced, untraced.nearest(untraced.with_same_noun(untraced.known.recent), ALIKE)
    )


def resembles_used_value(untraced: UntracedNumber) -> Finding | None:
    within = SLIP if untraced.derivation else CLOSE
    return _misquoted(untraced, untraced.nearest(untraced.known.recent, within))


def misquotes_wording(untraced: UntracedNumber) -> Finding | None:
    """It repeats a condition in the problem's own words, with another number."""
    known = untraced.known
    mentions = [number for number in untraced.step.prose if number.value == untraced.value]
    phrases = {phrase for number in mentions for phrase in phrases_at(number, untraced.step.text)}
    quoted = [
        source
        for source in known.recent
        if phrases and not source.step and phrases & phrases_at(source.quantity, known.problem)
    ]
    if not quoted or any(source.quantity.value == untraced.value for source in quoted):
        return None
    if untraced.unused_inputs > 1:  # "has 21 sweets", after eating 4 of 25
        return None
    return _misquoted(untraced, untraced.nearest(filter(known.is_unused, quoted), within=1))


def misquotes_conversion(untraced: UntracedNumber) -> Finding | None:
    """It is near the factor between two units of the problem, and that factor goes unused."""
    for factor in unit_factors(untraced.known.problem):
        is_near = relative_gap(factor, untraced.value) <= CLOSE
        if is_near and not untraced.known.mentions[factor] and not untraced.is_in_prose:
            evidence = f"uses {untraced.number.text} in place of {factor}, which converts the units"
            return Finding(Verdict.reference, evidence, untraced.value, tentative=True)
    return None


def replaces_result(untraced: UntracedNumber) -> Finding | None:
    """A step works out a value, and then a like one is used instead."""
    inputs = untraced.derivation.inputs if untraced.derivation else ()
    dropped = [source for source in untraced.known.unused if source.step and source not in inputs]
    return _misquoted(untraced, untraced.nearest(dropped, CLOSE))


def replaces_condition(untraced: UntracedNumber) -> Finding | None:
    if untraced.value <= 2 or untraced.value in untraced.known.implied:
        return None
    dropped = [s for s in untraced.known.unused if not s.step and not s.quantity.scales]
    return _misquoted(untraced, untraced.nearest(dropped, CLOSE))


def contradicts_own_words(untraced: UntracedNumber) -> Finding | None:
    """The step speaks of one value, and calculates with another."""
    if untraced.is_in_prose or untraced.value == 1:
        return None
    known = untraced.known
    only_here = {value for value in untraced.prose_values if known.mentions[value] == 1}
    named = [s for s in known.unused if s.quantity.value in only_here and not s.quantity.scales]
    return _misquoted(untraced, untraced.nearest(named, CLOSE))


def familiar(untraced: UntracedNumber) -> Finding | None:
    return NO_ERROR if untraced.is_familiar or untraced.number.scales else None


def mental_step(untraced: UntracedNumber) -> Finding | None:
    """A result that is stated without its calculation: "She keeps 12"."""
    way = untraced.derivation
    is_derived = untraced.unused_inputs or untraced.is_derived_in_words
    is_credible = way and (way.is_natural or not untraced.is_conclusion)
    return NO_ERROR if is_derived and is_credible else None


def miscopies_result(untraced: UntracedNumber) -> Finding | None:
    """It stands for the result just reached, and is not that result rounded."""
    known, way = untraced.known, untraced.derivation
    results = [source for source in untraced.own_results if known.is_unused(source)]
    if untraced.is_conclusion and not (way and len(way.inputs) > 1):
        latest = [s for s in known.recent[-1:] if 0 < s.step == untraced.step_number - 1]
        results = [s for s in latest if s.quantity.value not in untraced.prose_values]
    unlike = [source for source in results if abs(source.quantity.value - untraced.value) >= 1]
    return _misquoted(untraced, untraced.nearest(unlike, ALIKE))


def made_up(untraced: UntracedNumber) -> Finding:
    evidence = f"{untraced.number.text} comes neither from the problem nor from an earlier step"
    return Finding(Verdict.hallucination, evidence, untraced.value)


def _misquoted(untraced: UntracedNumber, source: Source | None) -> Finding | None:
    evidence = f"uses {untraced.number.text} in place of {source}"
    return Finding(Verdict.reference, evidence, untraced.value) if source else None


def _underived(untraced: UntracedNumber) -> Finding | None:
    if untraced.derivation is None:
        return None
    evidence = f"{untraced.number.text} is {untraced.derivation.text}, which no step works out"
    return Finding(Verdict.missing_step, evidence, untraced.value)


def _tentative(finding: Finding | None) -> Finding | None:
    return finding and replace(finding, tentative=True)
