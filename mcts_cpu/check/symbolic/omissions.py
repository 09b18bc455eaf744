"""Notice a condition that bears on the answer and that the solution never touches."""

import re

from mcts_cpu.check.symbolic.known_values import KnownValues
from mcts_cpu.check.symbolic.new_facts import topics
from mcts_cpu.check.symbolic.quantities import CLOSE, Quantity, relative_gap, values_of
from mcts_cpu.check.symbolic.steps import Finding, words_of
from mcts_cpu.check.verdicts import Verdict
from mcts_cpu.notation.units import find_unit

_CLAUSE_END = re.compile(r"[.?!;,] | and | while | but ")
_ASKS = re.compile(r"\b(?:how|what)\b[^.]*$", re.IGNORECASE)


def find_omission(known: KnownValues) -> dict[int, Finding]:
    """The first calculation, if the solution goes ahead without one of the conditions."""
    problem, steps = known.problem, known.steps
    first = next((n for n, step in enumerate(steps, 1) if step.operands), None)
    if first is None or any(step.has_algebra for step in steps):
        return {}
    touched = _touched_conditions(known)
    nouns = {given.noun for given in touched} | {r.noun for step in steps for r in step.results}
    for given in known.givens:
        if given in touched or not _matters(given, nouns - {""}):
            continue
        peers = [other for other in touched if other.noun == given.noun]
        if not _is_passed_over(given, peers, problem):
            if mix_up := _find_mix_up(given, known):
                return mix_up
            evidence = f"should a step use {given.text} from the problem?"
            return {first: Finding(Verdict.missing_step, evidence, given.value)}
    return {}


def _find_mix_up(omitted: Quantity, known: KnownValues) -> dict[int, Finding]:
    """A like condition that serves in two steps has stood in for the omitted one in one of them."""
    for other in known.givens:
        uses = [
            (number, step)
            for number, step in enumerate(known.steps, 1)
            for operand in step.operands
            if operand.value == other.value
        ]
        is_alike = (
            relative_gap(other.value, omitted.value) <= CLOSE and other.scales == omitted.scales
        )
        if is_alike and len(uses) == len(dict(uses)) == 2 and known.uses_left[other.value] < 0:
            subject = topics(words_of(_clause(omitted, known.problem)))
            subject -= topics(words_of(_clause(other, known.problem)))
            number, _ = max(reversed(uses), key=lambda use: len(subject & topics(use[1].words)))
            evidence = f"should {other.text} be {omitted.text} from the problem?"
            return {number: Finding(Verdict.reference, evidence, other.value)}
    return {}


def _touched_conditions(known: KnownValues) -> list[Quantity]:
    """Those that a step mentions in some form, or uses in the head."""
    shares = {given.value for given in known.givens if given.parts}
    numbers = [number for step in known.steps for number in step.numbers]
    mentioned = values_of(n for n in numbers if n.value not in shares) | {n.value for n in numbers}
    mentioned |= known.used_mentally
    return [g for g in known.givens if (known.forms(g) - {1} | {g.value}) & mentioned]


def _matters(given: Quantity, nouns: set[str]) -> bool:
    """A factor does, and so does an amount of something that the solution counts."""
    is_slight = given.value <= 1 or given.text.isalpha() and given.value <= 2
    adds = not {"more", "new", "fewer", "less", "additional"}.isdisjoint(given.unit[:2])
    return given.scales or not is_slight and (adds or given.noun in nouns)


def _is_passed_over(given: Quantity, peers: list[Quantity], problem: str) -> bool:
    """Whether the question picks out each like amount, by a word that this one lacks.

    "How many on Monday and Tuesday?" passes over Wednesday's pages.
    """
    question = _ASKS.search(problem.strip().rstrip(".")[-300:])
    own = words_of(_clause(given, problem))
    if given.scales or not peers or not question or "than" in own:
        return False
    asked = words_of(question[0])
    if own <= asked or asked & {"left", "remain", "remaining"}:
        return False
    wanted = topics({word for word in asked if not find_unit(word)})
    others = [topics(words_of(_clause(peer, problem))) for peer in peers]
    is_named = wanted & topics(own).difference(*others)
    return not is_named and all(wanted & other - topics(own) for other in others)


def _clause(given: Quantity, problem: str) -> str:
    before = _CLAUSE_END.split(problem[max(0, given.start - 200) : given.start])[-1]
    return before + _CLAUSE_END.split(problem[given.start : given.start + 200])[0]
