"""Numbers as people write them: reading one, and writing a value the same way."""

import re
import unicodedata
from dataclasses import dataclass

from sympy import Expr, Integer, Rational

MAX_DIGITS = 60

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_MULTIPLES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}

_ONES = "|".join(_SMALL.split()[1:10])
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{_ONES}))?|{_SMALL.replace(' ', '|')})\b"
_MULTIPLE = rf"(?:{'|'.join(_MULTIPLES)})\b"
_SEPARATOR = r"(?:,\\!|\{,\}|\\,|[, \u00a0\u2009\u202f])"
# A space and a slash make a mixed number instead: 2 100/300.
_GROUPED = rf"[1-9][0-9]{{0,2}}(?:(?! [0-9]{{3}}/){_SEPARATOR}[0-9]{{3}}(?![0-9]))+"
VULGAR = "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"

_MIXED = re.compile(r"([0-9]+)(?: ([0-9]+)/([0-9]+)| ?\\[dt]?frac\{([0-9]+)\}\{([0-9]+)\})")
_DECIMAL_COMMA = re.compile(r"[0-9]+(?:,|\{,\})[0-9]+")
_THOUSANDS = re.compile(rf"{_GROUPED}(?:\.[0-9]+)?")
_THREE_PLACES = re.compile(r"(?:[1-9][0-9]{0,2}\.|[1-9][0-9]*,)[0-9]{3}")

NUMERAL = "|".join(
    [
        r"[0-9]+(?: [0-9]+/[0-9]+(?![0-9]|\.[0-9])| ?\\[dt]?frac\{[0-9]+\}\{[0-9]+\})",
        rf"(?:[0-9]+ ?)?[{VULGAR}]",
        _THOUSANDS.pattern,
        r"(?<![0-9],)[0-9]+(?:,|\{,\})[0-9]+(?![0-9]|[,.][0-9])",
        r"[0-9]+(?:\.[0-9]+)?|(?<![\w.)])\.[0-9]+",
        rf"(?ai:\b{_BELOW_100}(?: {_MULTIPLE}(?: (?:and )?{_BELOW_100})?){{0,6}})",
    ]
)


@dataclass(frozen=True)
class Numeral:
    """A written number."""

    value: Rational
    places: int = 0  # digits after the decimal mark
    rival: Rational | None = None  # what else it can mean: 1,250 may be 1.25
    decimal_comma: bool = False


def read_numeral(text: str) -> Numeral | None:
    """The number that a match of NUMERAL stands for, or None if it has no safe reading."""
    if text[0].isalpha():
        return Numeral(Integer(_read_words(text)))
    if len(text) > MAX_DIGITS:
        return None
    if text.isdecimal():
        return Numeral(Integer(int(text)))
    if text[-1] in VULGAR:
        above, below = unicodedata.normalize("NFKC", text[-1]).split("\u2044")
        return Numeral(int(text[:-1] or 0) + Rational(int(above), int(below)))
    if mixed := _MIXED.fullmatch(text):
        whole, top, bottom = (int(part) for part in mixed.groups() if part)
        if top >= bottom:
            return None
        return Numeral(whole + Rational(top, bottom), rival=Rational(whole * top, bottom))
    digits = int(re.sub("[^0-9]", "", text))
    comma = not _THOUSANDS.fullmatch(text) and bool(_DECIMAL_COMMA.fullmatch(text))
    places = len(re.split("[.,}]", text)[-1]) if comma or "." in text else 0
    rival = Rational(digits, 1 if places else 1000) if _THREE_PLACES.fullmatch(text) else None
    return Numeral(Rational(digits, 10**places), places, rival, comma)


def _read_words(text: str) -> int:
    total = group = 0
    for word in re.split("[- ]", text.casefold()):
        if word == "hundred":
            group *= 100
        elif word in _MULTIPLES:
            total, group = total + group * _MULTIPLES[word], 0
        else:
            group += _WORDS.get(word, 0)
    return total + group


def write_like(value: Expr, model: str = "") -> str:
    """An exact value in the style of the number `model`; empty if it has no short form."""
    if not value.is_Rational or max(abs(value.p), value.q) >= 10**MAX_DIGITS:
        return ""
    sign, top, bottom = "-" if value.p < 0 else "", abs(value.p), value.q
    if bottom > 1 and (latex := re.search(r"\\[dt]?frac", model)):
        return f"{sign}{latex[0]}{{{top}}}{{{bottom}}}"
    places = next((n for n in range(9) if 10**n % bottom == 0), None)
    if bottom > 1 and ("/" in model or places is None):
        return f"{sign}{top}/{bottom}" if bottom < 10**4 else ""
    model = model.lstrip("-−– $\\")
    written = read_numeral(model) if re.fullmatch(NUMERAL, model) else None
    if written and written.decimal_comma and written.rival and bottom == 1:
        return f"{sign}{top:,}"  # 1000,000 is a million with a comma missing.
    places = max(places or 0, written.places if written else 0)
    whole, decimals = divmod(top * 10**places // bottom, 10**places)
    separator = re.search(_SEPARATOR, model) if _THOUSANDS.fullmatch(model) else None
    text = f"{whole:,}".replace(",", separator[0] if separator else "")
    mark = "," if written and written.decimal_comma else "."
    return f"{sign}{text}{mark}{decimals:0{places}}" if places else sign + text


def show(value: Expr, model: str = "") -> str:
    """A value for a message: exact where that is short, else approximate."""
    return write_like(value, model) or f"about {value.evalf(6)!s}"
