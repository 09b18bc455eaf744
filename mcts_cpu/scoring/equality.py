"""Decides whether two answers are the same. Each function here may raise TimeoutError."""

from collections.abc import Sequence

from mcts_cpu.scoring.answer import (
    INTERVALS,
    Ambiguous,
    Answer,
    Choice,
    Group,
    Relation,
    Scalar,
    Solved,
    likely,
)
from mcts_cpu.scoring.reading import names_of
from mcts_cpu.scoring.regions import as_region, bounds, is_region, members
from mcts_cpu.scoring.relations import is_value, same_relation, stated
from mcts_cpu.scoring.values import approximate, number_of, readings, same_scalar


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
    if isinstance(given, Group) and isinstance(reference, Choice) and _only_says(given, reference):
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
        values = {approximate(value) for value in readings(answer, against=Scalar(""))}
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
        are_numbers = number_of(ours) is not None and number_of(theirs) is not None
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
        places = {bound.value: number_of(bound.value) for bound in our_bounds + their_bounds}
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
    return same_relation(given, reference)


def _members(answer: Answer, places: dict[Answer, float]) -> list[bool]:
    """A comma is `and`, unless that leaves nothing: x < 1, x > 3."""
    regions = filter(None, (as_region(answer, comma) for comma in ("and", "or")))
    readings = [members(each, sorted(set(places.values())), places.__getitem__) for each in regions]
    return next(filter(any, readings), readings[0])


def _same_statement(given: Answer, reference: Answer) -> bool:
    if isinstance(given, Group) and isinstance(reference, Group):
        return _same_group(given, reference)
    if isinstance(given, Solved) and isinstance(reference, Solved) and _same_name(given, reference):
        ours, theirs = stated(given.value), stated(reference.value)
        # Two rounded values never meet: they may stand for different exact ones.
        return any(matches(ours[i], theirs[j]) for i, j in ((0, 0), (0, -1), (-1, 0)))
    if isinstance(given, Solved | Relation) and isinstance(reference, Solved | Relation):
        return same_relation(given, reference)
    if isinstance(given, Group) and _only_says(given, reference):
        return True
    if isinstance(given, Solved | Relation):
        return any(matches(ours, reference) for ours in stated(given) if ours is not given)
    if isinstance(reference, Solved) or is_value(reference):
        return any(matches(given, each) for each in stated(reference) if each is not reference)
    if isinstance(reference, Group):
        return reference.kind in ("{}", "or") and _only_says(reference, given)
    return same_scalar(given, reference)


def _same_name(given: Solved, reference: Solved) -> bool:
    return given.name == reference.name or None in (given.name, reference.name)


def _only_says(group: Group, answer: Answer) -> bool:
    """Whether a group gives one answer, as ``{5}`` and ``1/2 or 0.5`` do, but not ``2, 2``."""
    has_repeats = len({item.spelling for item in group.items}) < len(group.items)
    if group.kind in INTERVALS or (has_repeats and group.kind != "or") or names_of(group):
        return False
    return bool(group.items) and all(matches(item, answer) for item in group.items)


def _same_group(given: Group, reference: Group) -> bool:
    if given.kind in INTERVALS and reference.kind in INTERVALS:
        return given.kind == reference.kind and _in_order(given.items, reference.items)
    if given.kind in INTERVALS or reference.kind in INTERVALS:
        point, other = (given, reference) if given.kind in INTERVALS else (reference, given)
        if other.kind == "{}":
            return _only_says(other, point)
        is_plain = other.kind == "," and not any(isinstance(item, Solved) for item in other.items)
        if point.kind != "()" or not (is_plain or names_of(other)):
            return False
        return _in_order(_by_name(given), _by_name(reference))
    if _has_unknowns(given) != _has_unknowns(reference):
        is_plain = {given.kind, reference.kind} <= {",", "and", ";"}
        return is_plain and _in_order(_by_name(given), _by_name(reference))
    if given.kind == reference.kind == "{}":
        return _cover(given.items, reference.items)
    return _paired(given.items, reference.items)


def _has_unknowns(group: Group) -> bool:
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
        alike_first = [each for each in left if each.spelling == ours.spelling] + left
        if not (partner := next((each for each in alike_first if matches(ours, each)), None)):
            return False
        left.remove(partner)
    return True


def _cover(given: Sequence[Answer], reference: Sequence[Answer]) -> bool:
    return all(any(matches(ours, theirs) for theirs in reference) for ours in given) and all(
        any(matches(ours, theirs) for ours in given) for theirs in reference
    )
