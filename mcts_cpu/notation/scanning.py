"""Cut prose and LaTeX into numbers, signs and words, keeping their positions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from mcts_cpu.notation.numerals import NUMERAL, Numeral, read_numeral
from mcts_cpu.notation.typography import (
    FONTS,
    FUNCTIONS,
    MINUS,
    SIZING,
    SUPERSCRIPTS,
    TIMES,
    VULGAR,
)
from mcts_cpu.notation.units import CURRENCIES

_CURRENCIES = "".join(CURRENCIES)
_LETTER = rf"[^\W\d_{SUPERSCRIPTS}{VULGAR}]"
_FACTORS = {
    "half of": "½",
    "a third of": "⅓",
    "a quarter of": "¼",
    "twice": "2",
    "double": "2",
    "triple": "3",
}
_POWERS = {"squared": "2", "cubed": "3"}
_KINDS = {
    "marker": r"(?m:^[ \t]*(?:[-*•–]|\(?(?:[0-9]{1,2}|[a-z])\))[ \t]+(?![-+*/=×÷]))",
    "skip": rf"[^\S\n]+|\\(?:{SIZING}|boxed|fbox)(?![a-zA-Z])"
    r"|\\[,;:! ()$]|\^\{?\\circ\}?|&(?= ?(?:=|\\approx))|(?<==)&"
    rf"|(?!\$\$)[°~`{_CURRENCIES}]|(?<=[0-9])-(?={_LETTER}{{2}})",
    "^": r"\^|(?<=[0-9)])\*\*(?=[0-9(])|(?<=[0-9)] )\*\*(?= [0-9(])",
    "emphasis": r"\*\*",
    "factor": rf"(?ai:\b(?:{'|'.join(_FACTORS)})(?= \$?[0-9][0-9.,]{{0,20}} ?(?:=|is |equals )))",
    "number": NUMERAL,
    "power": rf"[{SUPERSCRIPTS}]+|\b(?:squared|cubed)\b",
    "stop": r"[=-]+>|[→⇒⟹]|\\(?:[Rr]ightarrow|Longrightarrow|implies|q?quad|therefore)\b"
    r"|[,;\"“”—]|\.(?![.\\])|(?<! ):(?![0-9(])|:(?= *\n)"
    r"|\\(?:begin|end)\{(?:align|eq|gather)\w*\*?\}",
    "line": r"\n|\\\\|\\\[|\\\]|\$\$",
    "unknown": rf"[<>!:/]=|\\not ?=|=/=|!!+|\.\.+|\b(?:{FUNCTIONS}|mod|gcd|lcm|pi|choose)\b",
    "=": r"==?|＝|\b(?:equals|is equal to)\b",
    "≈": r"≈|\\approx\b",
    "+": r"\+|\bplus\b",
    "-": rf"[{MINUS}]|\bminus\b",
    "*": rf"[*{TIMES}∙∗✕]|\\(?:times|cdot)(?![a-zA-Z])|\bmultiplied by\b",
    "/": r"[/÷⁄]|\\div(?![a-zA-Z])|\bdivided by\b",
    ":": ":",
    "(": r"[(\[{]",
    ")": r"[)\]}]",
    "%": r"\\?%|\bper ?cent\b",
    "!": "!",
    "frac": r"\\[dtc]?frac(?![a-zA-Z])",
    "binom": r"\\[dt]?binom(?![a-zA-Z])",
    "sqrt": r"\\?sqrt(?![a-zA-Z])|√",
    "word": rf"{_LETTER}+(?:['’]{_LETTER}+|-{_LETTER}{{2,}})*",
    "other": r"\\[a-zA-Z]+|(?s:.)",
}
_PLAIN_KINDS = {"marker": "stop", "other": "unknown"}
_KIND_OF_GROUP = ["", *_KINDS]
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _KINDS.values()))
# Most of a text is plain words and whole numbers, which need not try every pattern above.
_COMMON = re.compile(r" *(?:([A-Za-z]+)(?=[ ,.:])|([0-9]+)(?![0-9,.{\\]| ?[^ -~]| [0-9\\]|\)))")
_TEXT_COMMAND = re.compile(rf"(\\(?:{FONTS}) ?\{{)([^{{}}]{{0,200}})\}}")
_PREFIXES = tuple(_CURRENCIES.replace("¢", ""))
_OPENS_PHRASE = frozenset(
    ["is", "multiplied", "divided", "per", *(phrase.split()[0] for phrase in _FACTORS)]
)


@dataclass
class Token:
    """A piece of text. An operator's kind is its plain sign, however it was written."""

    kind: str
    text: str
    start: int
    end: int
    numeral: Numeral | None = None
    unit: tuple[str, ...] = ()  # the words that follow a number, with "$" for a currency sign


def scan(text: str) -> list[Token]:
    """The tokens of a text. What only affects its look, such as `\\left` or `$`, is dropped."""
    text = _TEXT_COMMAND.sub(lambda m: " " * len(m[1]) + m[2] + " ", text)
    tokens: list[Token] = []
    for token in _pieces(text):
        if token.kind == "power":
            digits = "".join(str(SUPERSCRIPTS.find(sign)) for sign in token.text)
            tokens.append(Token("^", "", token.start, token.start))
            token.kind, token.text = "number", _POWERS.get(token.text, digits)
        if token.kind == "factor":
            factor = _FACTORS[token.text.lower()]
            tokens.append(Token("number", factor, token.start, token.end, read_numeral(factor)))
            token = Token("*", "", token.end, token.end)
        if token.kind == "number":
            token.numeral = read_numeral(token.text)
            token.kind = "number" if token.numeral else "unknown"
            if text[max(0, token.start - 60) : token.start].rstrip(" ").endswith(_PREFIXES):
                token.unit = ("$",)
        # A calculation goes on over a line break next to a sign.
        previous = tokens[-1].kind if tokens else ""
        if token.kind in ("=", "≈", "+", "*") and previous == "line":
            tokens.pop()
        if token.kind != "line" or previous not in ("+", "-", "*", "=", "line"):
            tokens.append(token)
    return tokens


def _pieces(text: str) -> Iterator[Token]:
    position = 0
    while position < len(text):
        match = _COMMON.match(text, position)
        if match and (match[2] or _is_plain_word(match[1])):
            group = 2 if match[2] else 1
            yield Token("number" if match[2] else "word", match[group], *match.span(group))
        elif match := _TOKEN.match(text, position):
            kind = _KIND_OF_GROUP[match.lastindex or 0]
            if kind not in ("skip", "emphasis"):
                yield Token(_PLAIN_KINDS.get(kind, kind), match[0], *match.span())
        position = match.end() if match else len(text)


@lru_cache(maxsize=20_000)
def _is_plain_word(word: str) -> bool:
    match = _TOKEN.match(word)
    is_word = match is not None and _KIND_OF_GROUP[match.lastindex or 0] == "word"
    return is_word and word.lower() not in _OPENS_PHRASE
