"""Reads an answer that has no parts: a number with its units, an expression, or words."""

import re
from fractions import Fraction

from mcts_cpu.notation.answer_units import FACTORS, split_units
from mcts_cpu.notation.brackets import split_outside
from mcts_cpu.notation.number_words import NUMBER_IN_WORDS, read_words
from mcts_cpu.notation.numerals import read_number, without_grouping_commas
from mcts_cpu.notation.typography import without_text_commands
from mcts_cpu.notation.words import LONE_WORD, has_words, is_prose, spelled
from mcts_cpu.scoring.answer import Scalar, scaled

CHOICE_LETTERS = "A-K"

_CLOCK = re.compile(r"0?(\d{1,2}:[0-5]\d)")
_SPELLED_NUMBER = re.compile(rf"({NUMBER_IN_WORDS})(?:[ -](\w+))?")
# Whatever math_verify would read as a list, a set or a relation, of which it keeps only a part.
_STRUCTURE = r"[=<>;]|\\(?:[lgn]e|approx|in|cup|cap|setminus)\b|\\\{|,$"


def spelling_of(text: str) -> str:
    return re.sub(r"(?<!\d) | (?!\d)", "", without_text_commands(text))


def read_scalar(text: str, *, boxed: bool) -> Scalar:
    """Read tidied text. Where nobody boxed it, words make it prose and not a product of letters."""
    spelling, plain = spelling_of(text), without_text_commands(text)
    if in_words := _SPELLED_NUMBER.fullmatch(plain):
        text = f"{read_words(in_words[1])} {in_words[2] or ''}".strip()
    elif letters := spelled(text):
        if r"\text" in text or has_words(text):
            return Scalar(spelling, letters=letters)
        is_choice = re.fullmatch(f"[{CHOICE_LETTERS}]", letters.upper())
        return Scalar(spelling, text, letters=letters if is_choice else None)

    latex, units = split_units(text)
    sentence = _read_sentence(plain) if is_prose(plain) else ()
    if not latex or split_outside(latex, _STRUCTURE)[1] or (not boxed and is_prose(latex)):
        return Scalar(spelling, sentence=sentence)
    if clock := _CLOCK.fullmatch(latex):
        return Scalar(spelling, clock[1], units, letters=clock[1])
    number = read_number(latex)
    if re.fullmatch(r"[\dA-F]*[A-F][\dA-F]*", latex) and (units or number is None):
        # With a base these are digits; without one they may also be a product.
        return Scalar(spelling, None if units else latex, units, letters=latex)
    if number is None and re.fullmatch(r"[\d. ]+", latex):
        return Scalar(spelling)  # math_verify would add "1 2" up
    value = without_grouping_commas(latex) if number is None else number
    for word in sorted(units & FACTORS.keys()):
        value = scaled(value, FACTORS[word])
    return Scalar(spelling, value, units.difference(FACTORS), sentence=sentence)


def exact(number: Fraction) -> Scalar:
    return Scalar(str(number), number)


def _read_sentence(text: str) -> tuple[Scalar, ...]:
    parts = [part.strip(" .,:!") for part in re.split(f"({LONE_WORD})", text)]
    return tuple(
        Scalar(part.casefold()) if at % 2 or is_prose(part) else read_scalar(part, boxed=True)
        for at, part in enumerate(parts)
        if part
    )
