"""Units of measure: their spellings and sizes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from mcts_cpu.notation.number_words import SCALES

PERCENT = "percent"
CURRENCIES = {"$": "dollar", "€": "euro", "£": "lb", "¥": "yen", "₹": "rupee", "¢": "cent"}

# Each entry is a size and the spellings of one unit, without regular plurals. A spelling marked
# + counts only inside a calculation, and one marked ? only after an answer.
_TABLE = {
    "time": """1 s sec second | 60 min minute | 3600 h hr hour | 86400 day | 604800 week
        2628000 month | 31536000 yr year""",
    "length": """0.001 mm millimeter millimetre | 0.01 cm centimeter centimetre
        0.1 +dm +decimeter +decimetre | 1 m meter metre | 1000 km kilometer kilometre
        0.0254 ?in inch ?inche +inches | 0.3048 ft foot feet | 0.9144 yd yard | 1609.344 mi mile""",
    "mass": """0.001 mg milligram | 1 g gram | 1000 kg kilogram +kilo | 1000000 +tonne
        28.349523125 oz ounce | 453.59237 lb pound | 907184.74 +ton""",
    "volume": """1 ml milliliter millilitre | 1000 l liter litre | 4.92892159375 +tsp +teaspoon
        14.78676478125 +tbsp +tablespoon | 236.5882365 +cup | 473.176473 +pint
        946.352946 +quart | 3785.411784 gal gallon""",
    "money": """0.01 cent +penny +pennies +pence | 0.05 +nickel | 0.1 +dime | 0.25 +quarter
        1 dollar ?usd +$ | 1 euro ?eur""",
    "count": """1/100 +hundredth | 1/10 +tenth | 1/8 +eighth | 1/6 +sixth | 1/5 +fifth
        1/4 +fourth | 1/3 +third | 1/2 +half +halves | 1 +ones | 2 +pair | 10 +tens"""
    + "".join(f" | {size} {word}" for word, size in SCALES.items()),
    "unconverted": """1 ?percent ?pct | 1 ?degree ?deg | 1 ?radian ?rad | 1 ?am | 1 ?pm
        1 ?north | 1 ?south | 1 ?east | 1 ?west | 1 ?celsius ?centigrade | 1 ?fahrenheit""",
}
_ENTRIES = [
    (dimension, *entry.split())
    for dimension, entries in _TABLE.items()
    for entry in re.split(r"[|\n]", entries)
]


@dataclass(frozen=True)
class Unit:
    """A unit: what it measures, and its size among the units for that."""

    dimension: str
    size: Fraction


_UNITS = {
    spelling: Unit(dimension, Fraction(size))
    for dimension, size, *names in _ENTRIES
    for name in (name.lstrip("+") for name in names if name[0] != "?")
    for spelling in ([name, name + "s"] if len(name) > 1 else [name])
}
ANSWER_UNITS = {
    name.lstrip("?"): (dimension, names[0].lstrip("?"))
    for dimension, _, *names in _ENTRIES
    for name in names
    if name[0] != "+"
}
"""For each spelling that may follow an answer, its dimension and its first spelling."""


def find_unit(word: str) -> Unit | None:
    """The unit that a word names."""
    return _UNITS.get(word.lower())


@lru_cache(maxsize=64)
def units_in(text: str) -> frozenset[Unit]:
    """The units that a text names."""
    return frozenset(filter(None, map(find_unit, set(re.findall(r"[A-Za-z]+|\$", text)))))


def unit_of(words: Iterable[str]) -> Unit | None:
    """The unit of a number, given the words that go with it. "$3 million" counts millions."""
    found = [unit for unit in map(find_unit, list(words)[:2]) if unit]
    counts = [unit for unit in found if unit.dimension == "count"]
    return next(iter(counts + found), None)


def differ_in_size(first: Unit | None, second: Unit | None) -> bool:
    """Whether two units measure the same thing on different scales, as hours and minutes do."""
    return bool(first and second and first.dimension == second.dimension and first != second)
