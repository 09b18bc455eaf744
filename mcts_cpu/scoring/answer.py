"""What an answer says, as far as that can be read without SymPy."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from mcts_cpu.notation.number_words import NUMBER_WORDS, SCALES
from mcts_cpu.notation.numerals import read_decimal_comma, read_number
from mcts_cpu.notation.typography import tidy, without_text_commands
from mcts_cpu.notation.units import split_units
from mcts_cpu.notation.words import has_words, is_prose, spelled

MAX_ANSWER_CHARACTERS = 1000

Value = Fraction | str  # an exact number, or LaTeX for the worker

_LABELLED_CHOICE = re.compile(r"(?:\\text\{ ?)?\(?([A-E])(?:\)|[.:] )[ :]*\}? ?(.+)")
_CLOCK = re.compile(r"0?(\d{1,2}:[0-5]\d)")


@dataclass(frozen=True)
class Answer:
    spelling: str
    """The text, less its typography. Answers that are spelled alike are equal."""
    value: Value | None = None
    """None for words and prose, which are never read as mathematics."""
    units: frozenset[str] = frozenset()
    letters: tuple[str, ...] | None = None
    """The words, choice letters, clock time or hexadecimal digits, where that is all there is."""
    choice: tuple[str, ...] | None = None
    """The letter in front of a value, as in ``(B) 12``."""
    as_list: str | None = None
    """The other reading of ``100,200``, whose value is one number."""
    as_decimal: Fraction | None = None
    """The other reading of ``2,5``, whose value is a list."""


@lru_cache(maxsize=65536)
def read_answer(text: str, *, boxed: bool) -> Answer:
    """Read a box's content, or text that has no box and so may be mere prose."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        return Answer(text.strip())
    if text.isdecimal():
        return Answer(text, Fraction(text))
    text = tidy(text)
    spelling = re.sub(r"(?<!\d) | (?!\d)", "", text)
    if letters := spelled(text):
        if len(letters) == 1 and letters[0] in NUMBER_WORDS:
            return Answer(spelling, Fraction(NUMBER_WORDS[letters[0]]))
        is_algebra = r"\text" not in text and not has_words(text)
        return Answer(spelling, text if is_algebra else None, letters=letters)

    if re.fullmatch(r"\\text\{[^{}]*\}", text):
        text, boxed = without_text_commands(text), False
    choice = None
    if labelled := _LABELLED_CHOICE.fullmatch(text):
        choice, text = (labelled[1].lower(),), labelled[2]
    latex, units = split_units(text)
    if not latex or (not boxed and is_prose(latex)):
        return Answer(spelling.casefold(), choice=choice)
    if clock := _CLOCK.fullmatch(latex):
        return Answer(spelling, clock[1], units, letters=(clock[1],))
    if re.fullmatch(r"[\dA-F]*[A-F][\dA-F]*", latex) and (units or read_number(latex) is None):
        # With a base these are digits; without one they may also be a product.
        return Answer(spelling, None if units else latex, units, letters=(latex.lower(),))

    number = read_number(latex)
    if number is None and re.fullmatch(r"[\d. ]+", latex):
        return Answer(spelling)  # math_verify would add "1 2" up
    value = latex if number is None else number
    for scale in sorted(units & SCALES.keys()):
        value = scaled(value, Fraction(SCALES[scale]))
    could_be_list = number is not None and re.fullmatch(r"-?\d+(?:,[1-9]\d\d)+", latex)
    return Answer(
        spelling,
        value,
        units.difference(SCALES),
        choice=choice,
        as_list=latex.replace(",", ", ") if could_be_list else None,
        as_decimal=read_decimal_comma(latex) if number is None else None,
    )


def scaled(value: Value, factor: Fraction) -> Value:
    if isinstance(value, Fraction):
        return value * factor
    return rf"({value}) \cdot {to_latex(factor)}"


def to_latex(value: Value) -> str:
    if isinstance(value, str) or value.denominator == 1:
        return str(value)
    return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
