"""Numbers as people write them: reading one exactly, and writing a value the same way.

`NUMERAL` finds a number in prose, where a space or a comma may as well part two of them.
`read_number` is given a text that is one number or none, so it accepts more forms.
"""

import re
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational

from mcts_cpu.notation.number_words import NUMBER_IN_WORDS, read_words
from mcts_cpu.notation.typography import MINUS, VULGAR, tidy

MAX_DIGITS = 60

_LEADING_GROUP = "[1-9][0-9]{0,2}"
_SEPARATOR = r"(?:,\\!|\{,\}|\\,|[, \u00a0\u2009\u202f])"
# A space and a slash make a mixed number instead: 2 100/300.
_THOUSANDS = re.compile(
    rf"{_LEADING_GROUP}(?:(?! [0-9]{{3}}/){_SEPARATOR}[0-9]{{3}}(?![0-9]))+(?:\.[0-9]+)?"
)
# Points that can only part thousands: 1.200,50 and 1.200.000.
_GERMAN = re.compile(
    rf"{_LEADING_GROUP}(?:(?:\.[0-9]{{3}})+,[0-9]+|(?:\.[0-9]{{3}}){{2,}}(?![0-9]))"
)
_ANY_GROUPING = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:(?:[, ']\d{3})+|(?:,\d\d)+,\d{3})(?![\d,/])")
COMMA_GROUPED = re.compile(
    r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:(?:,\d{3})+|(?:,\d\d)+,\d{3})(?!\d|,\d)"
)
_THREE_PLACES = re.compile(rf"(?:{_LEADING_GROUP}\.|[1-9][0-9]*,)[0-9]{{3}}")
_DECIMAL_COMMA = re.compile(r"-?(?:\d+|[1-9]\d{0,2}(?:[. ]\d{3})+),\d+")
_DECIMAL = r"[-+]?(?:\d+\.?\d*|\.\d+)"
_SCIENTIFIC = re.compile(
    rf"({_DECIMAL})(?:[eE]([-+]?\d{{1,3}})|\s*(?:\\times|\\cdot|[x*])\s*10\^\{{?(-?\d{{1,3}})\}}?)?"
)
_SLASH = re.compile(rf"(?:(\d+)[ -](?=\d+/))?({_DECIMAL})\s*/\s*({_DECIMAL})")
_FRAC = re.compile(rf"(\d+)?\s*\\[dt]?frac\s*(\d|\{{{_DECIMAL}\}})\s*(\d|\{{{_DECIMAL}\}})")
_REPEATING = re.compile(r"(\d*)\.(\d*)\\(?:overline|bar)\s*\{?(\d+)\}?")
_POINT_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}(\.\d{3})+")
_SURE_POINT = re.compile(r"[-+−]?\d*\.\d+")
_SURE_COMMA = re.compile(r"(?![-+−]?[1-9]\d{0,2},\d{3}$)[-+−]?\d[\d. ]*,\d+")

NUMERAL = "|".join(
    [
        r"[0-9]+(?: [0-9]+/[0-9]+(?![0-9]|\.[0-9])| ?\\[dt]?frac\{[0-9]+\}\{[0-9]+\})",
        rf"(?:[0-9]+ ?)?[{VULGAR}]",
        _GERMAN.pattern,
        _THOUSANDS.pattern,
        r"(?<![0-9],)[0-9]+(?:,|\{,\})[0-9]+(?![0-9]|[,.][0-9])",
        r"[0-9]+(?:\.[0-9]+)?|(?<![\w.)])\.[0-9]+",
        NUMBER_IN_WORDS,
    ]
)


@dataclass(frozen=True)
class Numeral:
    """A written number."""

    value: Fraction
    places: int = 0  # digits after the decimal mark
    alternative: Fraction | None = None  # what else it can mean: 1,250 may be 1.25
    decimal_comma: bool = False


def read_numeral(text: str) -> Numeral | None:
    """The number that a match of NUMERAL stands for, or None if it has no safe reading."""
    if text[0].isalpha():
        return Numeral(Fraction(read_words(text)))
    if len(text) > MAX_DIGITS:
        return None
    if _GERMAN.fullmatch(text):
        return read_numeral(text.replace(".", ""))
    if text.isdecimal():
        return Numeral(Fraction(int(text)))
    if parts := _fraction_parts(tidy(text) if text[-1] in VULGAR else text):
        whole, above, below = parts
        if above >= below:
            return None
        product = None if text[-1] in VULGAR else whole * above / below
        return Numeral(whole + above / below, alternative=product)
    digits = int(re.sub("[^0-9]", "", text))
    comma = "," in text and not _THOUSANDS.fullmatch(text)
    places = len(re.split("[.,}]", text)[-1]) if comma or "." in text else 0
    alternative = Fraction(digits, 1 if places else 1000) if _THREE_PLACES.fullmatch(text) else None
    return Numeral(Fraction(digits, 10**places), places, alternative, comma)


def read_number(text: str) -> Fraction | None:
    """Return the value of an integer, decimal, fraction or mixed number, else None."""
    text = _ANY_GROUPING.sub(lambda number: re.sub(r"\D", "", number[0]), text)
    if text.startswith("-") and "--" not in text:
        size = _read_unsigned(text[1:].lstrip())
        return None if size is None else -size
    return _read_unsigned(text)


def without_grouping_commas(text: str) -> str:
    return COMMA_GROUPED.sub(lambda number: number[0].replace(",", ""), text)


def _read_unsigned(text: str) -> Fraction | None:
    if match := _SCIENTIFIC.fullmatch(text):
        return Fraction(match[1]) * Fraction(10) ** int(match[2] or match[3] or 0)
    if parts := _fraction_parts(text):
        whole, above, below = parts
        # Only a proper fraction makes a mixed number.
        if below and (not re.match(r"\d+(?:[ -]\d|\s*\\)", text) or 0 < above < below):
            return whole + above / below
    elif match := _REPEATING.fullmatch(text):
        whole_digits, head, period = match.groups()
        tail = Fraction(int(period), (10 ** len(period) - 1) * 10 ** len(head))
        return Fraction(f"0{whole_digits}.{head}0") + tail
    return None


def _fraction_parts(text: str) -> list[Fraction]:
    """The whole part, numerator and denominator of a fraction; empty for other text."""
    match = _SLASH.fullmatch(text) or _FRAC.fullmatch(text)
    return [Fraction(part.strip("{}")) for part in match.groups("0")] if match else []


def read_whole_number(text: str) -> int | None:
    """Read a count or an index, which a spreadsheet may have saved as `3.0` or `3,0`."""
    found = re.fullmatch(r"(-?\d{1,9})(?:[.,]0+)?", text.replace("−", "-"))
    return int(found[1]) if found else None


def have_decimal_commas(texts: list[str]) -> bool:
    """Whether the decimals among some numbers all have commas, so that `1.200` is 1200."""
    telling = [text for text in texts if not _POINT_GROUPED.fullmatch(text)]
    return any(map(_SURE_COMMA.fullmatch, telling)) and not any(map(_SURE_POINT.fullmatch, telling))


def with_decimal_points(text: str) -> str:
    """Turn each `2,5` of a text into `2.5`, and leave `2,500` as it is."""

    def write(found: re.Match[str]) -> str:
        is_decimal = read_number(found[0]) is None and _DECIMAL_COMMA.fullmatch(found[0])
        return re.sub("[. ]", "", found[0]).replace(",", ".") if is_decimal else found[0]

    return re.sub(r"(?:[1-9]\d{0,2}(?: \d{3})+|[\d.]+),\d+", write, text)


def without_grouping_points(text: str) -> str:
    return text.replace(".", "") if _POINT_GROUPED.fullmatch(text) else text


def write_like(value: object, model: str = "") -> str:
    """An exact value in the style of the number `model`; empty if it has no short form."""
    if not isinstance(value, Rational):
        return ""
    sign, top, bottom = "-" if value < 0 else "", abs(int(value.numerator)), int(value.denominator)
    if max(top, bottom) >= 10**MAX_DIGITS:
        return ""
    if bottom > 1 and (latex := re.search(r"\\[dt]?frac", model)):
        return f"{sign}{latex[0]}{{{top}}}{{{bottom}}}"
    places = next((n for n in range(9) if 10**n % bottom == 0), None)
    if bottom > 1 and ("/" in model or places is None):
        return f"{sign}{top}/{bottom}" if bottom < 10**4 else ""
    model = model.lstrip(MINUS + " $\\")
    written = read_numeral(model) if re.fullmatch(NUMERAL, model) else None
    if written and written.decimal_comma and written.alternative and bottom == 1:
        return f"{sign}{top:,}"  # 1000,000 is a million with a comma missing.
    places = max(places or 0, written.places if written else 0)
    whole, decimals = divmod(top * 10**places // bottom, 10**places)
    separator = re.search(_SEPARATOR, model) if _THOUSANDS.fullmatch(model) else None
    text = f"{whole:,}".replace(",", separator[0] if separator else "")
    mark = "," if written and written.decimal_comma else "."
    return f"{sign}{text}{mark}{decimals:0{places}}" if places else sign + text
