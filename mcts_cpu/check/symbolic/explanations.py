"""Ways to explain an untraced number. Each returns a finding, or None if it does not apply."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from mcts_cpu.check.symbolic.derivations import Source, amounts
from mcts_cpu.check.symbolic.quantities import ALIKE, CLOSE, SLIP
from mcts_cpu.check.symbolic.steps import Finding
from mcts_cpu.check.symbolic.untraced import UntracedNumber
from mcts_cpu.check.verdicts import Verdict

Explanation = Callable[[UntracedNumber], Finding | None]

NO_ERROR = Finding(Verdict.correct, "", 0)


def made_up(number: UntracedNumber) -> Finding:
    evidence = f"where does {number.quantity.text} come from?"
    return Finding(Verdict.hallucination, evidence, number.value)


def _underived(number: UntracedNumber) -> Finding | None:
    if number.derivation is None:
        return None
    evidence = (
        f"is a step missing that works out {number.quantity.text} as {number.derivation.text}?"
    )
    return Finding(Verdict.missing_step, evidence, number.value)


def _misquoted(number: UntracedNumber, sources: Iterable[Source], within: float) -> Finding | None:
    source = number.nearest(sources, within)
    evidence = f"should {number.quantity.text} be {source}?"
    return Finding(Verdict.reference, evidence, number.value) if source else None


def _tentative(finding: Finding | None) -> Finding | None:
    return finding and replace(finding, tentative=True)


def _when(
    clue: Callable[[UntracedNumber], object], explain: Explanation = lambda _: NO_ERROR
) -> Explanation:
    """Apply an explanation only where there is a clue for it. By default the number passes."""
    return lambda number: explain(number) if clue(number) else None


def _misquotes(sources: Callable[[UntracedNumber], Iterable[Source]], within: float) -> Explanation:
    """Take the number for a misquotation of the nearest source, if that is near enough."""
    return lambda number: _misquoted(number, sources(number), within)


small_count = _when(lambda n: n.may_be_count)
familiar = _when(lambda n: n.is_familiar or n.quantity.scales)
announced_as_new_fact = _when(lambda n: n.is_announced and n.unused_inputs < 2, made_up)
follows_from_several_unused = _when(lambda n: n.unused_inputs > 1, _underived)
follows_from_unused = _when(lambda n: n.unused_inputs and not n.may_be_count, _underived)
slip_for_unused = _misquotes(lambda n: n.replaceable, SLIP)
slip_for_ignored_condition = _misquotes(lambda n: amounts(n.known.ignored), CLOSE)


def worked_out_in_words(number: UntracedNumber) -> Finding | None:
    """As in "half of the 24 is 12, and 12 - 3 = 9"."""
    is_shown = number.is_in_prose and number.is_derived_in_words
    has_other_cause = number.cites_new_fact or number.nearest(number.known.unused, SLIP)
    return NO_ERROR if is_shown and (number.unused_inputs or not has_other_cause) else None


def rests_only_on_new_fact(number: UntracedNumber) -> Finding | None:
    has_other_cause = number.unused_inputs or number.nearest(number.replaceable, CLOSE)
    return made_up(number) if number.cites_new_fact and not has_other_cause else None


def follows_from_used_values(number: UntracedNumber) -> Finding | None:
    return _tentative(_underived(number))


def resembles_unused(number: UntracedNumber) -> Finding | None:
    found = _misquoted(number, number.replaceable, ALIKE)
    is_weak = number.may_be_count and not number.nearest(number.replaceable, CLOSE)
    return _tentative(found) if is_weak else found


def resembles_used_value(number: UntracedNumber) -> Finding | None:
    return _misquoted(number, number.known.recent, SLIP if number.derivation else CLOSE)


def replaces_result(number: UntracedNumber) -> Finding | None:
    """A step works out a value, and then a like one is used instead."""
    dropped = [s for s in number.known.unused if s.step and s not in number.inputs]
    return _misquoted(number, dropped, CLOSE)


def contradicts_own_words(number: UntracedNumber) -> Finding | None:
    """The step speaks of one value, and calculates with another."""
    if number.is_in_prose or number.value == 1:
        return None
    known = number.known
    only_here = {value for value in number.prose_values if known.mentions[value] == 1}
    named = [source for source in amounts(known.unused) if source.quantity.value in only_here]
    return _misquoted(number, named, CLOSE)


def mental_step(number: UntracedNumber) -> Finding | None:
    """A result that is stated without its calculation: "She keeps 12"."""
    way = number.derivation
    is_derived = number.unused_inputs or number.is_derived_in_words
    is_credible = way and (way.is_natural or not number.is_conclusion)
    return NO_ERROR if is_derived and is_credible else None


def miscopies_result(number: UntracedNumber) -> Finding | None:
    """It stands for the result just reached, and is not that result rounded."""
    known = number.known
    results = [source for source in number.own_results if known.is_unused(source)]
    if number.is_conclusion and len(number.inputs) < 2:
        latest = [s for s in known.recent[-1:] if 0 < s.step == number.step_number - 1]
        results = [s for s in latest if s.quantity.value not in number.prose_values]
    unlike = [source for source in results if abs(source.quantity.value - number.value) >= 1]
    return _misquoted(number, unlike, ALIKE)
