"""Constants that a solver may use without being told them."""

import re
from functools import lru_cache

ALWAYS_KNOWN = frozenset({0.0, 1.0, 2.0, 100.0})

_FACTS: dict[str, tuple[float, ...]] = {
    "seconds|minute|hour|[ap]m\\b|mph": (60, 3600, 24, 12),
    "week|(?:mon|tues|wednes|thurs|fri|satur|sun)day|fortnight": (7, 5, 52, 14),
    "month|january|february|march|april|june|july|august|(?:sept|nov|dec)ember|october": (
        (12, 4, 28, 30, 31)
    ),
    "year|annual|annum": (12, 52, 365, 366, 4),
    "decade|centur": (10, 100),
    "inch|foot|feet|ft\\b|yard": (12, 3, 36),
    "mile": (5280, 1760),
    "(?:kilo|centi|milli)?(?:met|lit)(?:er|re)|(?:kilo|milli)?gram|[kcm]m\\b|kg|ml": (10, 1000),
    "pound|ounce|oz|lb|tons?\\b": (16, 2000),
    "gallon|quarts?\\b|pint|cups?\\b": (4, 8, 16, 128),
    "cents?\\b|penn[yi]": (0.01,),
    "nickel": (5, 0.05, 20),
    "dime": (10, 0.1),
    "quarters": (25, 0.25, 4),
    "percent": (0.01, 0.1, 10),
    "dozen": (12, 6),
    "thousand|million": (1000, 10**6),
    "legs?\\b|paws?\\b|wheel|tires?\\b|tyre": (3, 4, 6, 8),
    "finger|toes?\\b|nail": (5, 10, 20),
    "square|rectang|triang|pentagon|hexagon|octagon|cube|sides?\\b|dice|die\\b": (3, 4, 5, 6, 8),
    "angle|degree|circle|circular": (90, 180, 360, 3.14),
    "cards?\\b|deck": (52, 13, 4),
    "alphabet": (26,),
}
_TOPIC = re.compile("|".join(f"({words})" for words in _FACTS))


def common_knowledge(words: set[str]) -> set[float]:
    """The constants that go with what some words speak of, such as 60 with hours."""
    return set(ALWAYS_KNOWN).union(*map(_constants, words))


@lru_cache(maxsize=20_000)
def _constants(word: str) -> tuple[float, ...]:
    topic = _TOPIC.match(word)
    return list(_FACTS.values())[topic.lastindex - 1] if topic and topic.lastindex else ()
