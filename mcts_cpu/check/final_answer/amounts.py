"""Compares two amounts, allowing for their units and for rounding."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from mcts_cpu.check.final_answer.outcome import RIGHT, UNREAD, WRONG, Outcome, best
from mcts_cpu.notation import Node, numbers_in
from mcts_cpu.notation.amounts import is_compound
from mcts_cpu.notation.units import Unit, factor_of, find_unit, powers_of
from mcts_cpu.notation.values import Value, magnitude, value_of

_ASKS_ROUNDING = re.compile(
    r"\bround|nearest|\bsig|decimal places?|\d ?(?:d\.? ?p|s\.? ?f)\b", re.IGNORECASE
)
# "In" asks for a unit where no number follows. The power of cm^3 is none.
_ASKS_UNIT = re.compile(
    r"\b(?:many|(?:in|into|to)(?![^.?]*(?<![\^m])\d)) (?:square |cubic )?([a-zA-Z]+|£)"
)
_ASKS_PERCENT = re.compile(r"per ?cent[^.?]*[.?]?\s*$", re.IGNORECASE)
_ENOUGH_FIGURES = 3
_OTHER_UNIT = Outcome(None, "the right number with another unit")


class _Measure(NamedTuple):
    dimension: str
    power: int
    size: Fraction


class Amount(NamedTuple):
    value: Value
    units: dict[str, int]
    """The power of each unit, by its name."""
    is_percent: bool
    places: int | None
    """Its decimal places, if it is written as a decimal or a whole number."""

    @property
    def size(self) -> Fraction:
        sizes = (_measure(name).size ** power for name, power in self.units.items())
        return math.prod(sizes, start=Fraction(1))

    @property
    def dimensions(self) -> set[tuple[str, int]]:
        measures = ((_measure(name), power) for name, power in self.units.items())
        return {(each.dimension, each.power * power) for each, power in measures}

    @property
    def figures(self) -> int:
        return len(str(round(magnitude(self.value) * 10 ** (self.places or 0))))

    def value_in(self, other: "Amount") -> Value:
        """Its value in the other's unit, if they measure the same thing. Otherwise its own."""
        is_alike = self.dimensions == other.dimensions
        return self.value * self.size / other.size if is_alike else self.value


def amount_of(node: Node) -> Amount | None:
    """None unless it is a number, with at most one unit."""
    if is_compound(node):
        first, rest = map(amount_of, node.operands)
        if not (first and rest):
            return None
        return first._replace(value=first.value + rest.value * rest.size / first.size, places=None)
    words = {each.text for each in node.walk() if each.kind == "unit"}
    unit = min(words, default="").split()
    is_percent = node.bare.kind == "%"
    plain = (node.without("%") if is_percent else node).without("unit")
    value = None if plain.has("sin", "cos", "tan") else value_of(plain)
    if value is None or len(words) > 1 or magnitude(value) > 1e100:
        return None
    numeral, factor = plain.bare.numeral, factor_of(unit)
    places = None
    if numeral and numeral.form not in ("recurring", "fraction", "mixed") and not factor:
        places = numeral.places
    units = {name: n for name, n in powers_of(unit)[0].items() if not factor_of([name])}
    if "£" in units:  # £5.50p
        units.pop("p", None)
    return Amount(value * (factor or 1), units, is_percent, places)


def compare_amounts(given: Node, key: Node, problem: str) -> Outcome:
    ours, theirs = amount_of(given), amount_of(key)
    if not (ours and theirs):
        return UNREAD
    factor = factor_of(given.words) if given.kind == "unit" else None
    is_asked_in_it = factor and given.words[-1].removesuffix("s") in problem.lower()
    if factor and is_asked_in_it and ours.value / factor == theirs.value:
        return RIGHT  # "How many dozen?" is answered by 7 dozen.
    if _other_period(given) == theirs.value or _other_period(key) == ours.value:
        return RIGHT  # "0.63 recurring" may repeat both its digits.
    if ours.value == theirs.value and _has_stray_scale(ours, theirs, problem):
        return _OTHER_UNIT
    if given.has("°") != key.has("°") and _is_same_angle(ours.value, theirs.value):
        return Outcome(None, "the same angle in another unit")
    return best(_by_unit(each, theirs, problem) for each in _as_shares(ours, theirs, problem))


def is_within(given: Node, low: Node, high: Node, problem: str) -> Outcome:
    ours, lower, upper = map(amount_of, (given, low, high))
    if not (ours and lower and upper):
        return UNREAD
    measure = upper if upper.units else lower
    ours, measure = _in_sterling(ours, measure), _in_sterling(measure, ours)
    least, most = lower.value_in(measure), upper.value_in(measure)
    if not any(
        least <= each.value_in(measure) <= most for each in _as_shares(ours, upper, problem)
    ):
        return WRONG
    return _OTHER_UNIT if _units_clash(ours, measure) else RIGHT


def differ_only_in_unit(first: Node, second: Node) -> bool:
    """As `5 cm` does from `5 m` and from `5 kg`."""
    one, other = amount_of(first), amount_of(second)
    if not (one and other and one.units and other.units and one.value == other.value):
        return False
    one, other = _in_sterling(one, other), _in_sterling(other, one)
    return _units_clash(one, other) or one.value_in(other) != other.value


def _has_stray_scale(ours: Amount, theirs: Amount, problem: str) -> bool:
    """As `0.25%` has for 0.25, and `5 tens` for 5, where the question speaks of neither."""
    if ours.is_percent and not theirs.is_percent:
        return magnitude(theirs.value) < 1 and not re.search(r"(?i)%|per ?cent", problem)
    return "tens" in ours.units.keys() - theirs.units.keys() and "tens" not in problem


def _is_same_angle(one: Value, other: Value) -> bool:
    smaller, larger = sorted([magnitude(one), magnitude(other)])
    return smaller > 0 and math.isclose(math.degrees(smaller), larger)


def _other_period(node: Node) -> Fraction | None:
    numeral = node.bare.numeral
    return numeral.alternative if numeral and numeral.form == "recurring" else None


def _measure(name: str) -> _Measure:
    """A litre counts as a cubed length, so that it can be held against 1000 cm³."""
    unit = find_unit(name) or Unit(name, Fraction(1))
    if unit.dimension == "volume":
        return _Measure("length", 3, unit.size / 10**6)
    return _Measure(unit.dimension, 1, unit.size)


def _as_shares(ours: Amount, theirs: Amount, problem: str) -> list[Amount]:
    """25% is also 0.25, and 0.25 is also 25% unless a percentage is asked for."""
    places = ours.places
    if ours.is_percent and not theirs.is_percent:
        places = None if places is None else places + 2
        return [ours, ours._replace(value=ours.value / 100, places=places)]
    if theirs.is_percent and not ours.is_percent and not _ASKS_PERCENT.search(problem):
        places = None if places is None else max(0, places - 2)
        return [ours, ours._replace(value=ours.value * 100, places=places)]
    return [ours]


def _by_unit(ours: Amount, theirs: Amount, problem: str) -> Outcome:
    ours, theirs = _in_sterling(ours, theirs), _in_sterling(theirs, ours)
    as_written = _by_value(ours, theirs, problem)
    if not (ours.units and theirs.units):
        if as_written.is_right is False and _may_be_converted(ours, theirs, problem):
            return Outcome(None, "perhaps in another unit")
        return as_written
    if ours.dimensions != theirs.dimensions:
        return _OTHER_UNIT if as_written.is_right and _units_clash(ours, theirs) else as_written
    is_pence = ours.units == {"p": 1} and theirs.units != ours.units
    if as_written.is_right and is_pence and ours.places == 2:  # 2.50p
        return Outcome(None, "pounds written as pence")
    if ours.size == theirs.size:
        return as_written
    converted = _by_value(Amount(ours.value_in(theirs), {}, False, None), theirs, problem)
    asked = {unit.name for word in _ASKS_UNIT.findall(problem) if (unit := find_unit(word))}
    if converted.is_right and asked & (theirs.units.keys() - ours.units.keys()):
        is_copied = ours.value in numbers_in(problem)
        return Outcome(False if is_copied else None, "not in the unit that was asked for")
    return converted


def _units_clash(ours: Amount, theirs: Amount) -> bool:
    """Whether they measure different things. `£5` only says less than `£5 per hour`."""
    says_less = ours.units.items() < theirs.units.items()
    says_more = ours.units.items() > theirs.units.items()
    return ours.dimensions != theirs.dimensions and not (says_less or says_more)


def _in_sterling(amount: Amount, other: Amount) -> Amount:
    is_money = amount.units == {"lb": 1} and other.dimensions == {("money", 1)}
    return amount._replace(units={"£": 1}) if is_money else amount


def _may_be_converted(ours: Amount, theirs: Amount, problem: str) -> bool:
    """Whether the one without a unit is the other in a unit that the question or money has."""
    named, bare = (ours, theirs) if ours.units else (theirs, ours)
    units = filter(None, map(find_unit, [*re.findall(r"[a-zA-Z]+", problem), "p", "£"]))
    measures = (_measure(unit.name) for unit in units)
    sizes = {each.size for each in measures if {(each.dimension, each.power)} == named.dimensions}
    is_copied = ours.value in numbers_in(problem)
    return not is_copied and any(named.value * named.size == bare.value * size for size in sizes)


def _by_value(ours: Amount, theirs: Amount, problem: str) -> Outcome:
    gap = magnitude(ours.value - theirs.value)
    is_asked = bool(_ASKS_ROUNDING.search(problem))
    noise = 1e-12 * magnitude(theirs.value) if isinstance(gap, float) else 0
    if gap <= noise:
        lacks_zero = ours.places is not None and ours.places < (theirs.places or 0)
        is_doubtful = is_asked and lacks_zero and not theirs.units
        return Outcome(None, "without its last zero") if is_doubtful else RIGHT
    is_finer = ours.places is None or ours.places > (theirs.places or 0)
    if theirs.places is not None and is_finer and gap * 10**theirs.places <= 0.5:
        return Outcome(False, "not rounded as asked") if is_asked else _rounds_to_key(ours, theirs)
    # A decimal may be rounded or cut short.
    if not ours.places or gap * 10**ours.places >= 1 or ours.figures < _ENOUGH_FIGURES - 1:
        return WRONG
    is_rounded = gap * 10**ours.places <= 0.5
    if theirs.places is not None:
        is_coarser = ours.places < theirs.places and is_rounded and not is_asked
        return Outcome(None, "rounded more than the key") if is_coarser else WRONG
    if not is_rounded and magnitude(ours.value) > magnitude(theirs.value):  # 0.334 for 1/3
        return Outcome(None, "near the key, but not a rounding of it")
    asks_decimal = "decimal" in problem.replace("decimal pl", "")
    is_precise = ours.figures >= _ENOUGH_FIGURES and not asks_decimal
    if is_precise or (is_asked and is_rounded):
        return RIGHT
    return Outcome(None, "rounded, and the key is exact")


def _rounds_to_key(ours: Amount, theirs: Amount) -> Outcome:
    """An answer such as 3.1416, where the key is 3.14 and the question asks for no rounding."""
    if not theirs.places:
        return WRONG
    is_endless = isinstance(ours.value, float) or 10**20 % ours.value.denominator != 0
    is_long = is_endless or ours.figures > _ENOUGH_FIGURES
    needed = _ENOUGH_FIGURES - 1 if is_long else _ENOUGH_FIGURES
    if theirs.figures >= needed:
        return RIGHT
    return Outcome(None, "near the key, which may be rounded")
