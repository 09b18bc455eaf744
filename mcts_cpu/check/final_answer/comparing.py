"""Compares what a piece of work concludes with a key of one value."""

import re
from collections.abc import Sequence
from itertools import pairwise

from mcts_cpu.algebra import fault_of_form, variables_of
from mcts_cpu.check.final_answer.amounts import compare_amounts, differ_only_in_unit, is_within
from mcts_cpu.check.final_answer.conclusions import Conclusion, Stated, stated_in
from mcts_cpu.check.final_answer.keys import Key
from mcts_cpu.check.final_answer.outcome import RIGHT, UNREAD, WRONG, Graded, Outcome, best, worst
from mcts_cpu.check.final_answer.sentences import Sentence
from mcts_cpu.check.final_answer.times import compare_times
from mcts_cpu.notation import Node, typed
from mcts_cpu.notation.amounts import is_compound, is_number
from mcts_cpu.notation.tree import with_each_sign
from mcts_cpu.notation.values import value_of

_ASKS_LARGER = re.compile(r"(?:larg|bigg|great|high)e(?:r|st)|\bmore\b", re.IGNORECASE)
_ASKS_SMALLER = re.compile(r"(?:small|low)e(?:r|st)|\bless\b|\bleast\b", re.IGNORECASE)
_HEDGE = Outcome(False, "more than one answer")
_LEFT_OVER = re.compile("left|rem|remaind.r|remaining|spare|over")


def compare_one(found: Sequence[Conclusion], key: Key, problem: str) -> Outcome:
    """Where a sentence leaves open which number is meant, it counts only if all say the same."""
    outcomes = [_conclusion(each, key, problem) for each in found]
    if {True, False} <= {outcome.is_right for outcome in outcomes}:
        return Outcome(None, "one of several numbers in its sentence")
    return best(outcomes)


def compare_remainders(sentences: Sequence[Sentence], found: Conclusion, key: Key) -> Graded:
    """The remainder may be put in words: "27 with 2 left over"."""
    wanted = [*map(value_of, key.values[0].operands)]
    *others, last = (each.node.without("unit", "brackets") for each in found.values)
    if last.kind == "remainder" and not found.is_whole:
        return found.text, UNREAD
    if any(each.kind == "remainder" and typed(each) != typed(last) for each in others):
        return found.text, _HEDGE
    parts = list(last.operands) if last.kind == "remainder" else [last]
    if parts == [last] and any(_LEFT_OVER.fullmatch(w) for s in sentences[-2:] for w in s.words):
        parts = [v.node for s in sentences[-2:] for each in stated_in(s) for v in each.values][-2:]
    values = [*map(value_of, parts)]
    text = " remainder ".join(map(typed, parts))
    if last.kind == "remainder" or values == wanted:
        return text, Outcome(values == wanted)
    is_other = len(values) == 1 and values[0] is not None and values[0] // 1 != wanted[0]
    return text, WRONG if is_other else Outcome(None, "written in another way than the key")


def _conclusion(found: Conclusion, key: Key, problem: str) -> Outcome:
    """Several values are a hedge, unless they agree or the question asks for one by name."""
    if not found.is_whole or found.is_row:
        return UNREAD
    values, names = found.values, {each.name.text for each in found.values if each.name}
    if len(names) > 1:
        asked = _asked_letter(problem)
        named = [each for each in values if asked and each.name and each.name.text == asked]
        if not named:
            return compare_one([found._replace(values=(each,)) for each in values], key, problem)
        values = tuple(named)
    outcomes = [
        _value(value._replace(node=signed), key, problem)
        for value in values
        for signed in with_each_sign(value.node)
    ]
    if len(outcomes) == 1 or not any(each.is_right for each in outcomes):
        return worst(outcomes)
    if WRONG in outcomes:
        return _HEDGE
    if any(differ_only_in_unit(one.node, other.node) for one, other in pairwise(values)):
        return Outcome(None, "given with two different units")
    return UNREAD if UNREAD in outcomes else RIGHT


def _asked_letter(problem: str) -> str:
    """The `y` of "…, and find y"; empty if the question names no letter."""
    request = re.split(r"(?i)\bfind|\bwhat|\bfor\b", problem)[-1]
    letter = re.search(r"\b[a-zA-Z]\b", request)
    return letter[0] if letter else ""


def _asked_side(comparison: Node, problem: str) -> Node | None:
    """The `0.7` of `0.7 > 0.65`, if the question asks for the larger."""
    wants_larger = bool(_ASKS_LARGER.search(problem))
    wants_smaller = bool(_ASKS_SMALLER.search(problem))
    if comparison.text not in ("<", ">", "≤", "≥") or wants_larger == wants_smaller:
        return None
    left, right = comparison.operands
    is_left_larger = comparison.text in (">", "≥")
    return left if is_left_larger == wants_larger else right


def _value(stated: Stated, key: Key, problem: str) -> Outcome:
    node, variables = stated.node, variables_of(problem)
    if key.kind == "time":
        return compare_times(node, key.values[0], problem)
    if node.kind == "remainder":
        return _with_remainder(stated, key.values[0], problem)
    if node.kind == "relation" and not node.symbols and len(node.operands) == 2:
        if not (side := _asked_side(node, problem)):
            return UNREAD
        node = side
    if node.symbols:
        return WRONG if node.symbols <= {name for name in variables if name.islower()} else UNREAD
    name = stated.name
    if name and name.operands and name.symbols & variables and re.search("(?i)solve", problem):
        return Outcome(False, f"not yet the value of {min(name.symbols)}")
    if key.kind == "range":
        return is_within(node, key.values[0], key.values[1], problem)
    is_rewritten = name and not is_number(key.values[0]) and value_of(name) == value_of(node)
    forms = [node, name] if name and is_rewritten else [node]  # as in 60 = 2 × 2 × 3 × 5
    return best(_amount(form, wanted, problem) for form in forms for wanted in key.values)


def _amount(given: Node, key: Node, problem: str) -> Outcome:
    outcome = compare_amounts(given, key, problem)
    if outcome in (WRONG, UNREAD) or is_compound(given):
        return outcome
    fault = fault_of_form(problem, given, key)
    return Outcome(False, fault) if fault else outcome


def _with_remainder(given: Stated, key: Node, problem: str) -> Outcome:
    """A quotient and its remainder, where the key is one number."""
    (quotient, remainder), wanted = map(value_of, given.node.operands), value_of(key)
    if re.search(r"(?i)\bremainder|left over", problem):
        division = value_of(given.name) if given.name else None
        if remainder == wanted and division is not None and division // 1 != quotient:
            return Outcome(None, "the right remainder of a wrong division")
        return Outcome(remainder == wanted)
    is_near = wanted is not None and (quotient == wanted // 1 or remainder == wanted)
    return Outcome(None, "written in another way than the key") if is_near else WRONG
