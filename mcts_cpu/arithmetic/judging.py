"""Decide whether an equality holds. It is false only if no fair reading makes it true."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from sympy import Expr, Rational, nan

from mcts_cpu.arithmetic.ambiguity import NEARBY, is_ambiguous, speaks_of_rounding
from mcts_cpu.arithmetic.equalities import Equality, Side, find_equalities, literal_value
from mcts_cpu.arithmetic.evidence import display, explain
from mcts_cpu.arithmetic.expressions import Unreadable, evaluate
from mcts_cpu.limits import require_text
from mcts_cpu.notation.scanning import Token
from mcts_cpu.notation.units import find_unit, unit_of, units_in

_REMAINDER = re.compile(
    r"(?:\\text\{|[\s$,(\\)}])*(?:[a-z]+,? ){0,3}?(?:(?:remainder|rem\.?|rest|r)"
    r"(?:\W| of| is|text){0,12}([0-9]{1,30})|(?:with|and) ([0-9]{1,30}) (?:\w+ )?(?:left|remain))",
    re.IGNORECASE,
)
_ROOT_ERROR = Rational(1, 10**30)


@dataclass(frozen=True)
class Claim:
    """An equality and what exact arithmetic says of it."""

    equality: Equality
    holds: bool | None  # None where it cannot be judged
    exact: Expr | None = None  # what the stated result of a false one should be
    evidence: str = ""


def judge_text(text: str, context: str = "") -> list[Claim]:
    """Judge every equality in a text. The context is the problem that it belongs to."""
    require_text(step=text, context=context)
    return [_judge(equality, text, context) for equality in find_equalities(text)]


def _judge(equality: Equality, text: str, context: str) -> Claim:
    left, right = equality.left, equality.right
    if right.tree.kind == "!" and len(right.tokens) == 2 and right.value != left.value:
        right = Side(right.tokens[:1], right.tree.operands[0], right.whole)  # an exclamation
        equality = Equality(left, right, equality.sign, equality.continues, False)
    if left.value is nan or right.value is nan:
        return Claim(equality, None)
    remainder = _REMAINDER.match(text, right.end, right.end + NEARBY)
    if remainder and left.tree.kind == "/" and not right.operations:
        return _judge_remainder(equality, int(remainder[1] or remainder[2]), text, context)
    if any(_agree(a, b, equality) for a, b in _readings(left, right)):
        return Claim(equality, True if left.operations or right.operations else None)
    if (
        remainder
        or is_ambiguous(equality, text, context)
        or _may_be_rounded(equality, speaks_of_rounding(text) or speaks_of_rounding(context))
        or _may_be_converted(equality, text[max(0, left.start - 500) : right.end + 500], context)
    ):
        return Claim(equality, None)
    if not left.operations:
        return Claim(equality, False, None, explain(right, right.value, left, text))
    exact = _exact_result(left, right)
    return Claim(equality, False, exact, explain(left, exact, right, text))


def _judge_remainder(equality: Equality, remainder: int, text: str, context: str) -> Claim:
    top, bottom = (evaluate(part, literal_value) for part in equality.left.tree.operands)
    quotient = equality.right.value
    if top == quotient * bottom + remainder:
        return Claim(equality, True)
    if equality.left.value == quotient:
        return Claim(equality, None)
    natural = top.is_Integer and bottom.is_Integer and quotient.is_Integer and top * bottom > 0
    if not natural or is_ambiguous(equality, text, context):
        return Claim(equality, None)
    evidence = (
        f"{display(equality.left, text)} is {top // bottom} remainder {top % bottom}, "
        f"not {quotient} remainder {remainder}"
    )
    return Claim(equality, False, None, evidence)


def _readings(left: Side, right: Side) -> Iterator[tuple[Expr, Expr]]:
    """The pairs of values that the two sides can fairly be taken for."""
    yield left.value, right.value
    starts = [right.tree]  # in a running chain, 5 + 3 = 8 × 2 = 16, only the start is equal
    is_fraction = right.is_number and (right.tokens[0].kind == "frac" or abs(right.value) < 1)
    while starts[-1].kind in ("+", "-", "*", "/") and not is_fraction:
        starts.append(starts[-1].operands[0])
    leaves: list[Callable[[Token], Expr]] = [literal_value]
    numbers = left.numbers + right.numbers
    if any(number.numeral and number.numeral.alternative for number in numbers):
        leaves.append(_alternative_value)
    if any(unit_of(number.unit) for number in numbers):
        leaves.append(_measured_value)
    has_percent = any(token.kind == "%" for token in left.tokens + right.tokens)
    percents = [(True, True), (True, False), (False, False)] if has_percent else [(True, True)]
    for leaf in leaves:
        for on_left, on_right in percents:
            with suppress(Unreadable):
                value = evaluate(left.tree, leaf, percent=on_left)
                for tree in starts[:1] + starts[1:][-3:]:
                    yield value, evaluate(tree, leaf, percent=on_right)


def _alternative_value(token: Token) -> Expr:
    return Rational(token.numeral and token.numeral.alternative or literal_value(token))


def _measured_value(token: Token) -> Expr:
    unit = unit_of(token.unit)
    return literal_value(token) * (unit.size if unit else 1)


def _places(side: Side) -> int:
    numeral = side.numbers[0].numeral
    return numeral.places if numeral else 0


def _agree(value: Expr, stated: Expr, equality: Equality) -> bool:
    """Whether the values are equal, or one is the other cut or rounded to its decimals."""
    if value == stated:
        return True
    gap = abs(value - stated)
    if not (value.is_Rational and stated.is_Rational) and gap <= _ROOT_ERROR * max(1, abs(value)):
        return True
    left, right = equality.left, equality.right
    places = _places(right) or (0 if left.operations else _places(left))
    if right.tree.kind == "%" and stated == right.value:
        gap *= 100
    if places and (not right.operations or equality.is_continued or not left.operations):
        # Past twelve places the digits come from floating point.
        return bool(gap * 10 ** min(places, 12) < 1)
    return equality.sign == "≈" and bool(gap <= abs(value) / 50 or gap < 1 < abs(value))


def _may_be_rounded(equality: Equality, announced: bool) -> bool:
    """Whether the result is near enough for rounding, of itself or of an operand, to explain."""
    left, right = equality.left, equality.right
    value = _exact_result(left, right)
    stated = right.value * (100 if right.tree.kind == "%" else 1)
    gap = abs(value - stated)
    whole = stated.is_Integer and not right.operations
    if whole and gap < 1 and (announced or left.operations & {"/", "root"}):
        return True
    if whole and announced and stated != 0:
        digits = str(abs(stated.p))
        if gap < 10 ** (len(digits) - len(digits.rstrip("0"))):
            return True
    numbers = left.numbers + (right.numbers if right.operations else [])
    places = [n.numeral.places for n in numbers if n.numeral and n.numeral.value.denominator > 4]
    inexact = [count for count in places if count >= 2]
    if inexact and (left.operations | right.operations) - {"+", "-"}:
        if whole and gap < Rational(1, 2) and gap <= abs(value) / 50:
            return True
        return bool((min(inexact) > 2 or announced) and gap <= abs(value) / 500)
    return bool(inexact and right.operations and gap <= abs(value) / 500)


def _may_be_converted(equality: Equality, text: str, context: str) -> bool:
    """As in "30 × 4 = 2 hours", where minutes were spoken of."""
    left, right = equality.left, equality.right
    if right.value.is_zero:
        return False
    own = [unit_of(number.unit) for number in right.numbers + left.numbers]
    units = {unit for unit in own if unit}
    if len({unit.dimension for unit in units}) < len(units) and not _is_measured_sum(left, right):
        rates = any("per" in number.unit for number in left.numbers)
        if left.operations & {"+", "-"} and not rates:
            return True
    mentioned = units_in(text) | units_in(context)
    factors = {
        unit.size / other.size
        for unit in units
        for other in mentioned
        if unit.dimension == other.dimension
    }
    factors |= {unit.size for unit in mentioned if unit.dimension == "count" and unit.size >= 1000}
    factors |= {unit.size for unit in units if unit.dimension == "count"}
    if find_unit("month") in units and find_unit("day") in mentioned:
        factors.add(Fraction(30))
    if any(sign in passage for sign in ("%", "percent") for passage in (text, context)):
        factors.add(Fraction(100))
    return any(
        _agree(left.value * scale, right.value, equality)
        for factor in factors - {1}
        for scale in (factor, 1 / factor)
    )


def _is_measured_sum(left: Side, right: Side) -> bool:
    """Whether every number of a sum has a unit, and all measure the same thing."""
    units = [unit_of(number.unit) for number in left.numbers + right.numbers]
    dimensions = {unit and unit.dimension for unit in units}
    plain = left.operations <= {"+", "-"} and not right.operations
    return plain and len(dimensions) == 1 and None not in dimensions


def _exact_result(left: Side, right: Side) -> Expr:
    """The value of the left side, in the unit of the right side."""
    unit = unit_of(right.numbers[0].unit)
    if unit and _is_measured_sum(left, right):
        return evaluate(left.tree, _measured_value) / unit.size
    if right.tree.kind != "%":
        return left.value
    # "3/4 = 70%" means hundredths, "3/4 × 100 = 70%" does not.
    return min(left.value * 100, left.value, key=lambda value: abs(value - right.value * 100))
