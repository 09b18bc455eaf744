"""Decides whether two answers are the same, and asks the worker only where it must."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Real
from typing import Any

from mcts_cpu.errors import InputError, WrongType
from mcts_cpu.limits import require_text
from mcts_cpu.notation.units import PERCENT
from mcts_cpu.scoring.answer import Answer, Value, read_answer, scaled, to_latex
from mcts_cpu.scoring.boxes import BOX_COMMAND, last_box
from mcts_cpu.scoring.scorer import shared_scorer

Number = float | Fraction | Decimal

_HUNDREDTH = Fraction(1, 100)


def is_correct(prediction: str | Number | None, gold: str | Number) -> bool:
    r"""Return whether a prediction gives the reference answer, `gold`.

    Each is a number, a bare answer, or text whose last ``\boxed{…}`` holds one. A prediction of
    None is wrong. A model's thought is not read. A comparison that times out counts as unequal.

    Raises:
        InputError: an argument is neither text nor a number.
        ScorerError: the worker process cannot start, or keeps dying.
    """
    reference = _final_answer(gold, "reference")
    given = None if prediction is None else _final_answer(prediction, "prediction")
    try:
        return given is not None and reference is not None and matches(given, reference)
    except TimeoutError:
        return False


def counting_solves(gold: str | Number, tries: int) -> bool:
    """Return whether one of the guesses 0, 1, …, ``tries`` − 1 is graded as correct."""
    if not isinstance(tries, Real):
        raise WrongType(f"tries must be a number, not {type(tries).__name__}")
    reference = _final_answer(gold, "reference")
    try:
        values = approximate_values(reference) if reference else set()
    except TimeoutError:
        return False
    guesses = {int(value) for value in values if value is not None and value.is_integer()}
    return any(is_correct(str(guess), gold) for guess in guesses if 0 <= guess < tries)


def matches(given: Answer, reference: Answer) -> bool:
    """Compare two answers, or raise TimeoutError."""
    if given.spelling == reference.spelling:
        return bool(given.spelling)
    if not (given.units <= reference.units or reference.units <= given.units):
        return False
    if given.choice and reference.choice and given.choice != reference.choice:
        return False
    letters = given.letters or given.choice
    if letters and letters == (reference.letters or (given.letters and reference.choice)):
        return True
    if given.value is None or reference.value is None:
        return False
    if given.letters and reference.letters and ":" in given.spelling:
        return False  # 4:30 and 2:15 are the same only as ratios
    return any(
        _same_value(ours, theirs)
        for ours in _readings(given, against=reference)
        for theirs in _readings(reference, against=given, decimal_comma=True)
    )


def approximate_values(answer: Answer) -> set[float | None]:
    """Return each real number that an answer may stand for, and None for anything else.

    Equal answers share one of these. Raises TimeoutError if the answer cannot be evaluated.
    """
    if answer.value is None:
        return {None}
    values = {_approximate(answer.value)}
    if answer.as_decimal is not None:
        values.add(_approximate(answer.as_decimal))
    if PERCENT in answer.units:
        values.add(_approximate(scaled(answer.as_decimal or answer.value, _HUNDREDTH)))
    if answer.as_list or answer.choice or answer.letters:
        values.add(None)
    return values


def _final_answer(text: Any, name: str) -> Answer | None:
    if isinstance(text, Real | Decimal) and not isinstance(text, bool):
        try:
            return Answer(str(text), Fraction(str(text)))  # 0.1 as it is written, not as a double
        except ValueError:
            raise InputError(f"the {name} is infinite, NaN or too long a number") from None
    require_text(**{name: text})
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    if (content := last_box(text)) is not None:
        return read_answer(content, boxed=True)
    return None if BOX_COMMAND.search(text) else read_answer(text, boxed=False)


def _readings(answer: Answer, *, against: Answer, decimal_comma: bool = False) -> list[Value]:
    """Return what an answer may mean, where the other answer settles what a comma is."""
    value = answer.value
    assert value is not None
    against_list = isinstance(against.value, str) and "," in against.value
    if against_list and answer.as_list:
        value = answer.as_list
    elif not against_list and answer.as_decimal is not None:
        if not decimal_comma:
            return []
        value = answer.as_decimal
    if PERCENT in answer.units and not against.units:
        return [value, scaled(value, _HUNDREDTH)]
    return [value]


def _same_value(given: Value, reference: Value) -> bool:
    if given == reference:
        return True
    if isinstance(given, Fraction) and isinstance(reference, Fraction):
        return False
    if isinstance(given, Fraction) or isinstance(reference, Fraction):
        # One cached evaluation turns away all the wrong numbers that a search comes up with.
        ours, theirs = _approximate(given), _approximate(reference)
        if ours is not None and theirs is not None and ours != theirs:
            return False
    return _ask("equal", to_latex(given), to_latex(reference))


def _approximate(value: Value) -> float | None:
    if isinstance(value, str):
        return _ask("approximate", value)
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _ask(*request: str) -> Any:
    reply = _cached_reply(request)
    if reply is TimeoutError:
        raise TimeoutError
    return reply


@lru_cache(maxsize=65536)
def _cached_reply(request: tuple[str, ...]) -> Any:
    try:
        return shared_scorer().ask(*request)
    except TimeoutError:
        return TimeoutError  # kept like any reply, so that a hang is paid for once
