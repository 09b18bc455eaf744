"""Parts an answer's value from what is written around it: units, a number base, other words."""

import re
from collections import Counter
from fractions import Fraction

from mcts_cpu.notation.number_words import DENOMINATORS, NUMBER_WORDS, SCALES
from mcts_cpu.notation.typography import without_text_commands
from mcts_cpu.notation.units import ANSWER_UNITS, CURRENCIES, PERCENT
from mcts_cpu.notation.words import SENTENCE_WORD, has_words, is_word

_PARTS = DENOMINATORS | {"halve": 2, "hundredth": 100, "thousandth": 1000}
FACTORS = {word: Fraction(n) for word, n in (SCALES | {"lakh": 10**5, "crore": 10**7}).items()}
FACTORS |= {word: Fraction(1, n) for word, n in _PARTS.items()}
"""The units that change the value itself."""

_OTHER_WORD = "word "
_SI_PREFIXES = {"": "", "k": "kilo", "M": "mega", "G": "giga", "m": "milli"}
_SI_NAMES = {"J": "joule", "W": "watt", "N": "newton", "V": "volt", "Hz": "hertz", "Pa": "pascal"}
# Letter case tells a milliwatt from a megawatt.
_SI_UNITS = {
    spelling: ("physics", prefix + symbol)
    for prefix, long_prefix in _SI_PREFIXES.items()
    for symbol, name in _SI_NAMES.items()
    for spelling in (prefix + symbol, long_prefix + name)
}
_MEASURES = ("time", "length", "mass", "volume", "physics")
_POWERS_BEFORE = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}
_RESPELLINGS = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in [
        (r"\\text|\\cdot|[.{}()]", " "),
        (r"\b([ap]) +m\b", r"\1m"),
        (r"\bmph\b", "mile/hour"),
        (r"\bkm?ph\b", "km/hour"),
        (r"\bper cent\b", PERCENT),
        (r"\bper\b", "/"),
        (r"(?<=\w) +squared\b", "^2"),
        (r"(?<=\w) +cubed\b", "^3"),
        (r"\b(?:anti|counter)[ -]?(?=clockwise)", "counter"),
        (r"\b(north|south|non)[ -](?=\w)", r"\1"),
    ]
]

_DEGREE = r"(?:\^ ?\{ ?\\circ ?\}|\^ ?\\circ|\\degree)"
_SIGNS = {unit: re.compile(sign) for sign, unit in CURRENCIES.items()} | {
    "dollar": re.compile(r"\\?\$"),
    "euro": re.compile(r"€|\\euro\b"),
    "lb": re.compile(r"£|\\pounds\b"),
    PERCENT: re.compile(r"\\?%"),
    "degree": re.compile(_DEGREE),
}
_TEMPERATURE = re.compile(rf"({_DEGREE}|degrees?) ?(?:\\text\{{ ?([CF]) ?\}}|([CF])\b)")
_TRIGONOMETRY = re.compile(r"\\(?:sin|cos|tan|cot|sec|csc)")
_UNIT_FRACTION = re.compile(r"\\frac\{(\\text\{[^{}]*\})\}\{(\\text\{[^{}]*\}(?:\^\{?\d\}?)?)\}$")
_POWER = r"(?:\^(?:\{-?[1-3]\}|-?[1-3]))?"
_LABEL = rf"\\text\{{(?:[^{{}}\d^]|\^\{{?-?[1-3]\}}?)*\}}{_POWER}|(?<![\\a-zA-Z])[^\W\d_]+{_POWER}"
_LABELS = re.compile(rf"(?:{_LABEL})(?:(?:[ ./-]+|(?<=\}})| ?\\cdot ?)(?:{_LABEL}))*$")
_ASIDE = re.compile(r"(?<=[\d}%]) ?\(((?:\\text\{)?[^\W\d_][^()]*)\)$")
_CHANGES_A_VALUE = re.compile(r"[\d\\+*=]|\b(?:or|not|minus|plus|times|least|most|more|less)\b")
_BASE = re.compile(
    r"(?<![\w\\])\(?(\d[\dA-Za-z.]*|[A-F][\dA-F]+)\)? ?"
    r"(?:_ ?\{? ?(?:\\text\{ ?)?|\(?(?:\\text\{ ?)?(?:in )?base[ }]*)(\d+|[a-z]{3,})(?: ?[})])*$"
)
_SUBSCRIPT = re.compile(r"(?<![\w\\])(\d+)_(?:\{(\d+)\}|(\d+))")


def split_units(answer: str) -> tuple[str, frozenset[str]]:
    """Return the value of a tidied answer, and one name for each thing that qualifies it."""
    if based := _BASE.match(answer, answer.startswith("-")):
        base = NUMBER_WORDS.get(based[2], based[2])
        return answer[: based.start()] + based[1].upper(), frozenset({f"base {base}"})
    units = {f"base {short or long}" for _, short, long in _SUBSCRIPT.findall(answer)}
    value = _UNIT_FRACTION.sub(r"\1/\2", _SUBSCRIPT.sub(r"\1", answer))
    if scale := _TEMPERATURE.search(value):
        units.add("celsius" if "C" in scale.groups() else "fahrenheit")
        value = _TEMPERATURE.sub(r"\1 ", value).strip()
    for unit, sign in _SIGNS.items():
        if sign.search(value) and not (unit == "degree" and _TRIGONOMETRY.search(value)):
            value = " ".join(sign.sub(" " * (unit in (PERCENT, "degree")), value).split())
            units.add(unit)
    value = re.sub(r" ?\( ?\)$", "", value)  # as of 25 (%)
    aside = _ASIDE.search(value)
    plain = f"{value[: aside.start()]} {aside[1].strip()}" if aside else value
    labels = _LABELS.search(plain)
    if labels and _are_labels(labels[0], before=plain[: labels.start()]):
        value = plain[: labels.start()].strip()
        units.update(_names(_tokens(labels[0])))
    elif aside and has_words(aside[1]) and not _CHANGES_A_VALUE.search(aside[1]):
        value = value[: aside.start()]
    return value, frozenset(units)


def is_unit(text: str) -> bool:
    """Whether some words after a number name a known unit, as `apples` does not."""
    return any(not name.startswith(_OTHER_WORD) for name in split_units(f"1 {text}")[1])


def _tokens(labels: str) -> list[str]:
    plain = without_text_commands(labels)
    for pattern, replacement in _RESPELLINGS:
        plain = pattern.sub(replacement, plain)
    return re.findall(r"[^\W\d_]+|-?\d|/", plain)


def _unit(word: str) -> tuple[str, str] | None:
    spellings = word, word.lower(), word.lower().removesuffix("s") if len(word) > 2 else ""
    known = (_SI_UNITS.get(each) or ANSWER_UNITS.get(each) for each in spellings)
    return next(filter(None, known), None)


def _names(tokens: list[str]) -> set[str]:
    """Units of measure make one name together, so that km/h is not km with something added."""
    names, powers = set(), Counter[str]()
    sign = power = 1
    for at, (token, following) in enumerate(zip(tokens, [*tokens[1:], ""], strict=True)):
        dimension, name = _unit(token) or ("", token.lower().removesuffix("s"))
        if token == "/":
            sign = -1
        elif name in _POWERS_BEFORE and following:
            power = _POWERS_BEFORE[name]
        elif dimension in _MEASURES and name != "lb":  # Pounds are money as well.
            powers[name] += sign * (int(following) if following[-1:].isdecimal() else power)
            power = 1
        elif dimension or (name in FACTORS and not at and (not following or name not in _PARTS)):
            names.add(name)
        elif token.isalpha() and name not in ("unit", "of"):
            names.add(_OTHER_WORD + (re.sub("(?:ie|[ey])$", "", name) if token[2:] else token))
    measure = " ".join(f"{name}^{power}" for name, power in sorted(powers.items()))
    return names | {measure} - {""}


def _are_labels(labels: str, *, before: str) -> bool:
    words = [token for token in _tokens(labels) if token.isalpha()]
    if not re.search(r"(?:[\d})]|\\pi) ?$", before) or not 0 < len(words) <= 4:
        return False
    if any(SENTENCE_WORD.fullmatch(word) and word != "A" for word in words):
        return False
    if labels.startswith(r"\text"):
        return True
    if len(words[0]) == 1:  # 5 m is a length, but 5m and 2 h are products
        return (
            words[0] in "mglLJNWV"
            and bool(re.fullmatch(r"-?[\d.,/ ]+ ", before))
            and (words[1:] in ([], ["s"]))
        )
    return all(
        _unit(word) or word in ("sq", "cu", "of", "s") or is_word(word) for word in words
    ) and (before.endswith(" ") or bool(_unit(words[0])))
