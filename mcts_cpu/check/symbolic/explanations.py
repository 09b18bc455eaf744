"""Ways to explain a suspect number. Each returns a finding, or None if it does not apply."""

from collections.abc import Callable
from dataclasses import replace

from mcts_cpu.check.symbolic.derivations import Source
from mcts_cpu.check.symbolic.knowledge import unit_factors
from mcts_cpu.check.symbolic.quantities import ALIKE, CLOSE, SLIP, gap, phrases_at
from mcts_cpu.check.symbolic.suspects import Suspect
from mcts_cpu.check.symbolic.working import Finding
from mcts_cpu.check.verdicts import Verdict

Explanation = Callable[[Suspect], Finding | None]

INNOCENT = Finding(Verdict.correct, "", 0)


def worked_out_in_words(suspect: Suspect) -> Finding | None:
    """As in "half of the 24 is 12, and 12 - 3 = 9"."""
    is_shown = suspect.is_in_prose and suspect.is_derived_in_words
    has_rival = suspect.comes_with_story or suspect.nearest(suspect.ledger.unused, SLIP)
    return INNOCENT if is_shown and (suspect.leftovers_explained or not has_rival) else None


def small_count(suspect: Suspect) -> Finding | None:
    return INNOCENT if suspect.may_be_count else None


def announced_as_new_fact(suspect: Suspect) -> Finding | None:
    return made_up(suspect) if suspect.is_announced and suspect.leftovers_explained < 2 else None


def backed_only_by_story(suspect: Suspect) -> Finding | None:
    has_other_cause = suspect.leftovers_explained or suspect.nearest(suspect.displaced, CLOSE)
    return made_up(suspect) if suspect.comes_with_story and not has_other_cause else None


def follows_from_several_leftovers(suspect: Suspect) -> Finding | None:
    return _underived(suspect) if suspect.leftovers_explained > 1 else None


def multiple_of_leftover(suspect: Suspect) -> Finding | None:
    way = suspect.derivation
    is_telling = not suspect.may_be_count or suspect.nearest(suspect.displaced, ALIKE)
    return _underived(suspect) if way and way.leftovers and way.is_natural and is_telling else None


def follows_from_leftover(suspect: Suspect) -> Finding | None:
    return _underived(suspect) if suspect.leftovers_explained and not suspect.may_be_count else None


def follows_from_used_values(suspect: Suspect) -> Finding | None:
    return _tentative(_underived(suspect))


def replaces_namesake(suspect: Suspect) -> Finding | None:
    """It counts the same thing as a condition that no step mentions."""
    return _misquoted(suspect, suspect.nearest(suspect.namesakes(suspect.ledger.ignored), ALIKE))


def slip_for_ignored_condition(suspect: Suspect) -> Finding | None:
    amounts = [source for source in suspect.ledger.ignored if not source.quantity.scales]
    return _misquoted(suspect, suspect.nearest(amounts, CLOSE))


def slip_for_leftover(suspect: Suspect) -> Finding | None:
    return _misquoted(suspect, suspect.nearest(suspect.displaced, SLIP))


def resembles_leftover(suspect: Suspect) -> Finding | None:
    found = _misquoted(suspect, suspect.nearest(suspect.displaced, ALIKE))
    is_weak = suspect.may_be_count and not suspect.nearest(suspect.displaced, CLOSE)
    return _tentative(found) if is_weak else found


def resembles_used_namesake(suspect: Suspect) -> Finding | None:
    """A condition that is needed twice can be right once and misquoted once."""
    return _misquoted(suspect, suspect.nearest(suspect.namesakes(suspect.ledger.recent), ALIKE))


def resembles_used_value(suspect: Suspect) -> Finding | None:
    within = SLIP if suspect.derivation else CLOSE
    return _misquoted(suspect, suspect.nearest(suspect.ledger.recent, within))


def misquotes_wording(suspect: Suspect) -> Finding | None:
    """It repeats a condition in the problem's own words, with another number."""
    ledger = suspect.ledger
    mentions = [number for number in suspect.step.prose if number.value == suspect.value]
    phrases = {phrase for number in mentions for phrase in phrases_at(number, suspect.step.text)}
    quoted = [
        source
        for source in ledger.recent
        if phrases and not source.step and phrases & phrases_at(source.quantity, ledger.problem)
    ]
    if not quoted or any(source.quantity.value == suspect.value for source in quoted):
        return None
    if suspect.leftovers_explained > 1:  # "has 21 sweets", after eating 4 of 25
        return None
    return _misquoted(suspect, suspect.nearest(filter(ledger.is_unused, quoted), within=1))


def misquotes_conversion(suspect: Suspect) -> Finding | None:
    """It is near the factor between two units of the problem, and that factor goes unused."""
    for factor in unit_factors(suspect.ledger.problem):
        is_near = gap(factor, suspect.value) <= CLOSE
        if is_near and not suspect.ledger.mentions[factor] and not suspect.is_in_prose:
            evidence = f"uses {suspect.number.text} in place of {factor}, which converts the units"
            return Finding(Verdict.reference, evidence, suspect.value, tentative=True)
    return None


def crowds_out_result(suspect: Suspect) -> Finding | None:
    """A step works out a value, and then a like one is used instead."""
    inputs = suspect.derivation.inputs if suspect.derivation else ()
    dropped = [source for source in suspect.ledger.unused if source.step and source not in inputs]
    return _misquoted(suspect, suspect.nearest(dropped, CLOSE))


def crowds_out_condition(suspect: Suspect) -> Finding | None:
    if suspect.value <= 2 or suspect.value in suspect.ledger.implied:
        return None
    dropped = [s for s in suspect.ledger.unused if not s.step and not s.quantity.scales]
    return _misquoted(suspect, suspect.nearest(dropped, CLOSE))


def contradicts_own_words(suspect: Suspect) -> Finding | None:
    """The step speaks of one value, and calculates with another."""
    if suspect.is_in_prose or suspect.value == 1:
        return None
    ledger = suspect.ledger
    only_here = {value for value in suspect.prose_values if ledger.mentions[value] == 1}
    named = [s for s in ledger.unused if s.quantity.value in only_here and not s.quantity.scales]
    return _misquoted(suspect, suspect.nearest(named, CLOSE))


def familiar(suspect: Suspect) -> Finding | None:
    return INNOCENT if suspect.is_familiar or suspect.number.scales else None


def mental_step(suspect: Suspect) -> Finding | None:
    """A result that is stated without its calculation: "She keeps 12"."""
    way = suspect.derivation
    is_derived = suspect.leftovers_explained or suspect.is_derived_in_words
    is_credible = way and (way.is_natural or not suspect.is_conclusion)
    return INNOCENT if is_derived and is_credible else None


def miscopies_result(suspect: Suspect) -> Finding | None:
    """It stands for the result just reached, and is not that result rounded."""
    ledger, way = suspect.ledger, suspect.derivation
    results = [source for source in suspect.own_results if ledger.is_unused(source)]
    if suspect.is_conclusion and not (way and len(way.inputs) > 1):
        latest = [s for s in ledger.recent[-1:] if 0 < s.step == suspect.step_number - 1]
        results = [s for s in latest if s.quantity.value not in suspect.prose_values]
    unlike = [source for source in results if abs(source.quantity.value - suspect.value) >= 1]
    return _misquoted(suspect, suspect.nearest(unlike, ALIKE))


def made_up(suspect: Suspect) -> Finding:
    evidence = f"{suspect.number.text} comes neither from the problem nor from an earlier step"
    return Finding(Verdict.hallucination, evidence, suspect.value)


def _misquoted(suspect: Suspect, source: Source | None) -> Finding | None:
    evidence = f"uses {suspect.number.text} in place of {source}"
    return Finding(Verdict.reference, evidence, suspect.value) if source else None


def _underived(suspect: Suspect) -> Finding | None:
    if suspect.derivation is None:
        return None
    evidence = f"{suspect.number.text} is {suspect.derivation.text}, which no step works out"
    return Finding(Verdict.missing_step, evidence, suspect.value)


def _tentative(finding: Finding | None) -> Finding | None:
    return finding and replace(finding, tentative=True)
