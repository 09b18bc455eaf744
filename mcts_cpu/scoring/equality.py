"""Decides whether two answers are the same. Each function here may raise TimeoutError."""

import re
from collections.abc import Sequence
from fractions import Fraction

from mcts_cpu.notation.units import PERCENT
from mcts_cpu.scoring.answer import (
    INTERVALS,
    Ambiguous,
    Answer,
    Choice,
    Group,
    Relation,
    Scalar,
    Solved,
    Value,
    likely,
    scaled,
)
from mcts_cpu.scoring.reading import names_of
from mcts_cpu.scoring.regions import as_region, bounds, is_region, members
from mcts_cpu.scoring.values import approximate, same_relation, same_value


def matches(given: Answer, reference: Answer) -> bool:
    if given.spelling and given.spelling == reference.spelling:
        return True
    if isinstance(given, Ambiguous) or isinstance(reference, Ambiguous):
        # Two second meanings never meet: 100,200 is not 200,100.
        pairs = [(likely(given), likely(reference))]
        if isinstance(given, Ambiguous) and not given.is_for_references:
            pairs.append((given.other, likely(reference)))
        if isinstance(reference, Ambiguous):
            pairs.append((likely(given), reference.other))
        return any(matches(*pair) for pair in pairs)
    if isinstance(given, Group) and isinstance(reference, Choice) and _all_match(given, reference):
        return True
    if isinstance(given, Choice) or isinstance(reference, Choice):
        return _same_choice(given, reference)
    if is_region(given) or is_region(reference):
        return _same_region(given, reference)
    return _same_statement(given, reference)


def approximate_values(answer: Answer) -> set[float | None]:
    """Each real number that an answer may stand for, and None for anything else.

    Equal answers share one of these.
    """
    if isinstance(answer, Scalar) and answer.value is not None:
        values = {approximate(value) for value in _readings(answer, against=Scalar(""))}
        return values | {None} if answer.letters or answer.sentence else values
    parts: Sequence[Answer | None] = ()
    if isinstance(answer, Ambiguous):
        parts = answer.likely, answer.other
    elif isinstance(answer, Choice | Solved):
        parts = [answer.value]
    elif isinstance(answer, Relation):
        parts = answer.sides
    elif isinstance(answer, Group) and answer.kind not in INTERVALS:
        parts = answer.items[:1]
    return {None, *(value for part in parts if part for value in approximate_values(part))}


def _same_choice(given: Answer, reference: Answer) -> bool:
    """The letter decides, unless the numbers beside it differ. With one letter, the value does."""
    (our_letter, ours), (their_letter, theirs) = _as_choice(given), _as_choice(reference)
    if our_letter and their_letter:
        are_numbers = _number(ours) is not None and _number(theirs) is not None
        return our_letter == their_letter and (not are_numbers or _both_match(ours, theirs))
    return _both_match(ours, theirs)


def _as_choice(answer: Answer) -> tuple[str | None, Answer | None]:
    if isinstance(answer, Choice):
        return answer.letter, answer.value
    letters = answer.letters if isinstance(answer, Scalar) else None
    return (letters, None) if letters and len(letters) == 1 else (None, answer)


def _both_match(given: Answer | None, reference: Answer | None) -> bool:
    return bool(given and reference and matches(given, reference))


def _same_region(given: Answer, reference: Answer) -> bool:
    ours, theirs = as_region(given, "and"), as_region(reference, "and")
    if ours and theirs:
        our_bounds, their_bounds = list(bounds(ours)), list(bounds(theirs))
        places = {bound.value: _number(bound.value) for bound in our_bounds + their_bounds}
        names = {bound.name for bound in our_bounds + their_bounds} - {None}
        known = {end: place for end, place in places.items() if place is not None}
        if len(names) < 2 and len(known) == len(places):
            # The same ends are needed too: any two contradictions are the same empty set.
            ends = [bound.value for bound in our_bounds], [bound.value for bound in their_bounds]
            return _members(given, known) == _members(reference, known) and _cover(*ends)
        given, reference = ours, theirs
    if isinstance(given, Group) and isinstance(reference, Group):
        is_alike = (given.kind == "or") == (reference.kind == "or")
        return is_alike and is_region(given) and _paired(given.items, reference.items)
    if isinstance(given, Solved) and isinstance(reference, Solved) and _same_name(given, reference):
        return given.sign == reference.sign and matches(given.value, reference.value)
    return _same_relation(given, reference)


def _members(answer: Answer, places: dict[Answer, float]) -> list[bool]:
    """A comma is `and`, unless that leaves nothing: x < 1, x > 3."""
    regions = filter(None, (as_region(answer, comma) for comma in ("and", "or")))
    readings = [members(each, sorted(set(places.values())), places.__getitem__) for each in regions]
    return next(filter(any, readings), readings[0])


def _same_statement(given: Answer, reference: Answer) -> bool:
    if isinstance(given, Group) and isinstance(reference, Group):
        return _same_group(given, reference)
    if isinstance(given, Solved) and isinstance(reference, Solved) and _same_name(given, reference):
        return any(matches(ours, _stated(reference.value)[0]) for ours in _stated(given.value))
    if _is_equation(given) and _is_equation(reference):
        return _same_relation(given, reference)
    if (
        isinstance(given, Group)
        and not isinstance(reference, Group)
        and _all_match(given, reference)
    ):
        return True
    if isinstance(given, Solved | Relation):
        return any(matches(ours, reference) for ours in _stated(given) if ours is not given)
    if isinstance(reference, Solved) or (isinstance(reference, Relation) and _is_value(reference)):
        return any(
            matches(given, theirs) for theirs in _stated(reference) if theirs is not reference
        )
    if isinstance(reference, Group):
        return reference.kind in ("{}", "or") and _all_match(given, reference)
    return (
        isinstance(given, Scalar)
        and isinstance(reference, Scalar)
        and _same_scalar(given, reference)
    )


def _same_name(given: Solved, reference: Solved) -> bool:
    return given.name == reference.name or None in (given.name, reference.name)


def _is_equation(answer: Answer) -> bool:
    return isinstance(answer, Solved | Relation)


def _all_match(given: Answer, reference: Answer) -> bool:
    """Whether a group only says one thing, as ``{5}`` and ``1/2 or 0.5`` do, but not ``2, 2``."""
    group = given if isinstance(given, Group) else reference
    assert isinstance(group, Group)
    is_repeat = group.kind != "or" and len({item.spelling for item in group.items}) < len(
        group.items
    )
    if group.kind in INTERVALS or is_repeat or names_of(group) or not group.items:
        return False
    pairs = ((item, reference) if group is given else (given, item) for item in group.items)
    return all(matches(*pair) for pair in pairs)


def _same_group(given: Group, reference: Group) -> bool:
    if given.kind in INTERVALS and reference.kind in INTERVALS:
        return given.kind == reference.kind and _in_order(given.items, reference.items)
    if given.kind in INTERVALS or reference.kind in INTERVALS:
        point, other = (given, reference) if given.kind in INTERVALS else (reference, given)
        if other.kind == "{}" and len(other.items) == 1:
            return matches(*((point, *other.items) if point is given else (*other.items, point)))
        is_plain = other.kind == "," and not any(isinstance(item, Solved) for item in other.items)
        if point.kind != "()" or not (is_plain or names_of(other)):
            return False
        return _in_order(_by_name(given), _by_name(reference))
    our_names, their_names = _variables(given), _variables(reference)
    if bool(our_names) != bool(their_names):
        is_plain = {given.kind, reference.kind} <= {",", "and", ";"}
        return is_plain and _in_order(_by_name(given), _by_name(reference))
    if given.kind == reference.kind == "{}":
        return _cover(given.items, reference.items)
    return _paired(given.items, reference.items)


def _variables(group: Group) -> bool:
    """Whether a list gives different unknowns, and not the roots x_1 and x_2 of one."""
    return len({name.partition("_")[0] for name in names_of(group)}) > 1


def _by_name(group: Group) -> Sequence[Answer]:
    """``y = 2, x = 1`` is the point (1, 2). Names that are not a run keep their order."""
    names = names_of(group)
    initials = "".join(sorted({name[0] for name in names}))
    if not names or initials not in "abcdefghijklmnopqrstuvwxyz":
        return group.items
    return [group.items[names.index(name)] for name in sorted(names)]


def _in_order(given: Sequence[Answer], reference: Sequence[Answer]) -> bool:
    return len(given) == len(reference) and all(map(matches, given, reference))


def _paired(given: Sequence[Answer], reference: Sequence[Answer]) -> bool:
    """Whether the items match one for one, in some order."""
    if len(given) != len(reference):
        return False
    left = list(reference)
    for ours in given:
        alike_first = sorted(left, key=lambda theirs: theirs.spelling != ours.spelling)  # noqa: B023
        if not (partner := next((each for each in alike_first if matches(ours, each)), None)):
            return False
        left.remove(partner)
    return True


def _cover(given: Sequence[Answer], reference: Sequence[Answer]) -> bool:
    return all(any(matches(ours, theirs) for theirs in reference) for ours in given) and all(
        any(matches(ours, theirs) for ours in given) for theirs in reference
    )


def _stated(answer: Answer) -> list[Answer]:
    """What an equation gives as a result: its last side, and before that the side it rounds."""
    if isinstance(answer, Solved):
        return [answer.value]
    if not isinstance(answer, Relation) or not all(map(_is_maths, answer.sides)):
        return [answer]
    *_, before, last = answer.sides
    if _rounds(before, last, answer.sign):
        return [before, last]
    if answer.sign != "=":
        return [before if _number(before) is not None else last]
    if _number(before) is None:  # x^2 - 4 = 0 is still to be solved
        return [answer if last.spelling == "0" and re.search(".[-+]", before.spelling) else last]
    return [last if matches(before, last) or _units(before) != _units(last) else answer]


def _is_value(relation: Relation) -> bool:
    """Whether a reference is a result written twice, as 1/2 = 0.5, rather than a statement."""
    *_, before, last = relation.sides
    is_plain = isinstance(_value(before), Fraction)
    return relation.sign != "=" or is_plain or _rounds(before, last, relation.sign)


def _rounds(exact: Answer, rounded: Answer, sign: str) -> bool:
    digits = re.match(r"[^\d]*\d[\d,]*(?:\.(\d+))?", rounded.spelling)
    value, near = _number(exact), _number(rounded)
    if value is None or near is None or not digits or not isinstance(_value(rounded), Fraction):
        return False
    if PERCENT in _units(rounded) - _units(exact):
        value *= 100
    return bool(digits[1] or sign != "=") and abs(value - near) < 10.0 ** -len(digits[1] or "")


def _same_relation(given: Answer, reference: Answer) -> bool:
    ours, theirs = _two_sides(given), _two_sides(reference)
    if isinstance(given, Relation) and isinstance(reference, Relation):
        if _is_value(given) and _is_value(reference) and not is_region(given):
            return matches(_stated(given)[0], _stated(reference)[0]) if _states(given) else False
        if all(_number(side) is not None for side in given.sides + reference.sides):
            # Both 2^2 = 4 and 1 + 3 = 4 are true, but they do not say the same.
            numbers = (sorted(re.findall(r"[\d.]+", each.spelling)) for each in (given, reference))
            same_sides = _in_order if given.sign in ("<", r"\le") else _paired
            is_alike = given.sign == reference.sign and next(numbers) == next(numbers)
            return is_alike and same_sides(given.sides, reference.sides)
    elif isinstance(reference, Solved) and _number(reference.value) is not None:
        # An unsolved equation is no solution, but 6π ≈ 18.85 is one.
        is_value = isinstance(given, Relation) and _number(given.sides[0]) is not None
        return is_value and not is_region(reference) and matches(given, reference.value)
    if not ours or not theirs or ours[0] != theirs[0]:
        return False
    return same_relation(ours[0], ours[1] + theirs[1])


def _states(relation: Relation) -> bool:
    return _stated(relation)[0] is not relation


def _two_sides(answer: Answer) -> tuple[str, list[Value]] | None:
    """A relation's sign, which is never `>`, and its sides."""
    if isinstance(answer, Solved):
        sign, sides = answer.sign, [answer.name, _value(answer.value)]
    elif isinstance(answer, Relation):
        sign, sides = answer.sign, list(map(_value, answer.sides))
    else:
        return None
    known = [side for side in sides if side is not None]
    turned = {">": "<", r"\ge": r"\le"}.get(sign)
    return (
        (turned or sign, known[:: -1 if turned else 1]) if len(known) == len(sides) == 2 else None
    )


def _same_scalar(given: Scalar, reference: Scalar) -> bool:
    if given.sentence and _in_order(given.sentence, reference.sentence):
        return True
    if not (given.units <= reference.units or reference.units <= given.units):
        return False
    if given.letters and given.letters == reference.letters:
        return True
    if given.value is None or reference.value is None:
        return False
    if given.letters and reference.letters and ":" in given.spelling:
        return False  # 4:30 and 2:15 are the same only as ratios
    return any(
        same_value(ours, theirs)
        for ours in _readings(given, against=reference)
        for theirs in _readings(reference, against=given)
    )


def _readings(answer: Scalar, *, against: Scalar) -> list[Value]:
    assert answer.value is not None
    if PERCENT in answer.units and not against.units:
        return [answer.value, scaled(answer.value, Fraction(1, 100))]
    return [answer.value]


def _is_maths(answer: Answer) -> bool:
    return not isinstance(answer, Scalar) or answer.value is not None


def _value(answer: Answer | None) -> Value | None:
    answer = answer and likely(answer)
    return answer.value if isinstance(answer, Scalar) else None


def _number(answer: Answer | None) -> float | None:
    value = _value(answer)
    return None if value is None else approximate(value)


def _units(answer: Answer) -> frozenset[str]:
    return answer.units if isinstance(answer, Scalar) else frozenset()
