"""Cuts a line of working, typed or in LaTeX, into maths and words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from mcts_cpu.notation.numerals import NUMERAL
from mcts_cpu.notation.scanning import Token
from mcts_cpu.notation.typography import FONTS, MINUS, SIZING, SUPERSCRIPTS, TIMES, VULGAR
from mcts_cpu.notation.units import find_unit
from mcts_cpu.notation.words import is_word

OPERAND_ENDS = frozenset({"number", "symbol", "constant", ")", "%", "!", "unit"})
OPERAND_STARTS = frozenset({"number", "symbol", "constant", "(", "function", "frac", "∫", "d/d"})
OPERATORS = frozenset("+-*/^±")
RELATIONS = frozenset("=≈<>≤≥≠")

_RAISED = SUPERSCRIPTS + "⁺⁻ⁿˣ"
_PLAIN_DIGITS = str.maketrans(_RAISED + "₀₁₂₃₄₅₆₇₈₉", "0123456789+-nx0123456789")
_COMMANDS = {
    **{"*": "times|cdot", "÷": "div", "±": "pm", "≤": "leq?|leqslant", "≥": "geq?|geqslant"},
    **{"≠": "neq?", "≈": "approx", "<": "lt", ">": "gt", "π": "pi", "θ": "theta", "∫": "int"},
    **{"⇒": "[Rr]ightarrow|Longrightarrow|implies|iff|therefore", "|": "[lr]?vert", "  ": "q?quad"},
    **{"": f"{SIZING}|boxed", "α": "alpha", "β": "beta"},
}
_LABEL = r"(?:\d ?[x×*]? ?)?\(\d\)(?: ?[x×*] ?\d+)?"
_REWRITES: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"\\(?:{FONTS})\s*\{{([^{{}}]*)\}}", r" \1 "),
        (r"\^\s*\{?\\circ\}?|º", "°"),
        *((rf"\\(?:{names})(?![a-zA-Z])", sign) for sign, names in _COMMANDS.items()),
        (r"\\\\|\\[\[\]]|\$\$|\\(?:begin|end)\{(?:align|eq|gather|cases)\w*\*?\}", "\n"),
        (r"\\frac\{(d\^?2?\w?)\}\{(d\w\^?2?)\}", r"\1/\2"),
        (r"\\[()!]|\\?\$|&|`|(?<![\w)])\*\*(?! )|\*\*(?=\s*$|[.,:]| [a-z]{2})|\\(?=%)", ""),
        (r"\\[,;: ]|\u00a0", " "),
        (r"\\(?=sqrt|(?:arc)?(?:sin|cos|tan)|l[no]|exp)", " "),
        (f"[{MINUS}]", "-"),
        (f"[{TIMES}∙∗✕]", "×"),
        (r"\*\*", "^"),
        (f"[{_RAISED}]{{2,}}", lambda m: f"^({m[0].translate(_PLAIN_DIGITS)})"),
        (f"[{_RAISED}]", lambda m: f"^{m[0].translate(_PLAIN_DIGITS)}\u200b"),
        ("[₀-₉]+", lambda m: f"_{m[0].translate(_PLAIN_DIGITS)}\u200b"),
        ("<=|=<|⩽", "≤"),
        (">=|⩾", "≥"),
        (r"(?<=[a-z ])!=|=/=", "≠"),
        (r"\+/-", "±"),
        (r"<?[-=]+>|[→⟹⇔∴]", "⇒"),
        (r"<<[^<>]*>>", ""),
        (r"\b(?:[LS] ?=|[a-z] ?∈) ?\\?\{([^{}\\]+)\\?\}", lambda m: m[1].replace(";", " or ")),
        (r"(?im)^[ \t#•]*(?:step ?\d+[.:)]?|\d{1,2}\)|\d{1,2}\.(?= )|[a-d]\)|\* )", ""),
        # The equations' labels, as in "(1) × 2 - (2): 3x = 6" and "3x = 6 ... (3)".
        (rf"(?m)(?:^|(?<=[a-z]{{2}} )){_LABEL}(?: ?[-+] ?{_LABEL})*(?=:| +[\w(]| +-\w)", " ;"),
        (r"(?m)(?<=\d) +\([1-9]\) *$", ""),
    ]
]
_MARGIN_NOTE = re.compile(
    r"(?<=[\w)°\u200b])(?:\s+[(\[] ?(?:[-+×*÷/:] ?|x ?(?=-?\d))-?\w[\w./]*(?: [a-z ]+)?[)\]]"
    r"|(?:\s+|\s*[.…-]{2,}\s*)[(\[][1-9][)\]]"
    r"|\s+(?:\||//) ?[-+×*÷/:] ?\(?-?[\w./]+\)?|\s{2,}[-+×*÷/:] ?-?[\w./]+(?: [a-z ]+)?)\s*$",
    re.MULTILINE,
)
_BULLET = re.compile(r"^ *- ", re.MULTILINE)
_FUNCTION = r"(?:arc)?(?:sin|cos|tan)|sqrt|cbrt|log|ln|exp|abs"
_NAME = re.compile(rf"{_FUNCTION}|pi|theta|.", re.IGNORECASE)
_KINDS = {
    "space": r"[^\S\n]+|[\u200b°]",
    "d/d": r"d(?:\^2\u200b?|2)?[a-zA-Z]?/d[a-z](?:\^2\u200b?|2)?",
    "choose": r"(?<=\d)C(?=\d)",
    "number": rf"(?![a-zA-Z])(?:{NUMERAL})",
    "letters": rf"[^\W\d_{VULGAR}]+(?:['’][a-z]+)?",
    "frac": r"\\[dtc]?frac(?![a-zA-Z])",
    "function": "[√∛]",
    "stop": r"[\n;?⇒✓✔✗❌\"]|\.(?!\.)|(?<! ):(?!\S)|:$",
    "(": r"[(\[{]",
    ")": r"[)\]}]",
    "*": "[*×]",
    "/": "[/÷⁄]",
    "money": "[£€]",
    "sign": r"[-+±^_|!%,:'∫=≈<>≤≥≠]",
    "unknown": r"\\[a-zA-Z]+|\.+|.",
}
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _KINDS.values()))
_KIND_OF_GROUP = ["", *_KINDS]
_STANDS_ALONE = re.compile(
    r"(?<![\w'’\\])(?<!\d )(?<!\w/)([a-zA-Z])(?= ?[-+=^²³/<>≤≥)])|[-+=(] ?([a-zA-Z])(?![\w'’ ])"
    r"|\d(x)(?= ?[-+=^²³/<>≤≥)]|$)"
)


@dataclass
class Reader:
    """What is known of a piece of work, and how its ambiguous notation is being read."""

    variables: set[str]
    has_units: bool = True
    reversed: frozenset[str] = frozenset()
    met: set[str] = field(default_factory=set)

    def prefers(self, reading: str, usually: bool) -> bool:
        """Settle an ambiguity, and note it, so that the other reading can be tried."""
        self.met.add(reading)
        return usually != (reading in self.reversed)


def variables_in(text: str) -> set[str]:
    """The letters that cannot be a unit or a times sign where they stand."""
    return {"".join(groups) for groups in _STANDS_ALONE.findall(text)}


def tokenize(line: str, reader: Reader) -> tuple[str, list[Token]]:
    """The line in a plain spelling, without numbering and notes in the margin, and its tokens."""
    text = line
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    if _MARGIN_NOTE.search(text) and reader.prefers("a note in the margin", True):
        text = _MARGIN_NOTE.sub("", text)
    if _BULLET.search(text) and reader.prefers("a bullet", True):
        text = _BULLET.sub("", text)
    pieces = list(_pieces(text, reader))
    tokens: list[Token] = []
    for at, token in enumerate(pieces):
        if token.kind == "letters":
            tokens += _read_letters(token, _last(tokens), pieces[at + 1 : at + 3], reader)
        else:
            tokens.append(token)
    for at, token in enumerate(tokens):
        if token.text in ("x", "X") and _is_times(tokens[at - 1 : at + 3] if at else [], reader):
            token.kind = "*"
    return text, tokens


def _last(tokens: list[Token]) -> Token:
    return tokens[-1] if tokens else Token("stop", "", -1, -1)


def _pieces(text: str, reader: Reader) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        kind = _KIND_OF_GROUP[match.lastindex or 0]
        pair = re.fullmatch(r"(\d+),(\d+)", match[0]) if kind == "number" else None
        if pair and reader.prefers("a list without spaces", False):
            comma = match.start() + len(pair[1])
            yield Token("number", pair[1], match.start(), comma)
            yield Token(",", ",", comma, comma + 1)
            yield Token("number", pair[2], comma + 1, match.end())
        elif kind != "space":
            yield Token(match[0] if kind == "sign" else kind, match[0], *match.span())


def _read_letters(token: Token, before: Token, ahead: list[Token], reader: Reader) -> list[Token]:
    """A run of letters is a word, a unit, or a product of symbols and functions."""
    word, after = token.text, _last(ahead[:1])
    names = list(_NAME.finditer(word))
    letters = [name[0] for name in names if len(name[0]) == 1 and name[0] != "π"]
    is_known = set(letters) <= reader.variables
    is_glued = before.end == token.start and before.kind in OPERAND_ENDS | OPERATORS | {"="}
    if word.lower() in ("or", "and"):
        return [Token(word.lower(), word, token.start, token.end)]
    if word == "of" and before.kind == "%":
        return [Token("*", word, token.start, token.end)]
    is_unit = word.islower() and (find_unit(word) or word == "units" or is_glued and word in "pc")
    if reader.has_units and is_unit and not is_known and before.kind in OPERAND_ENDS:
        return [Token("unit", word, token.start, token.end)]
    if re.fullmatch("d[a-z]", word) and not is_known and before.kind in OPERAND_ENDS | {"=", "∫"}:
        return [Token("differential", word[1], token.start, token.end)]
    beside_sign = {before.kind, after.kind} & (OPERATORS | RELATIONS)
    if len(letters) == len(names) > 1 and not is_known and word.isupper() and len(word) == 2:
        return [Token("symbol", word, token.start, token.end)]  # A segment, AB.
    if len(letters) > 1:
        is_maths = (
            len(letters) <= 4
            and word.isascii() | is_known
            and not re.fullmatch("st|nd|rd|th|dp|sf|[LR]HS|ans", word)
            and (is_glued and len(letters) < 4 or is_known or not is_word(word))
            and (is_glued or bool(beside_sign))
            or len(word) == 2
            and before.kind == "+"
        )
    elif word in ("a", "A", "I"):
        is_maths = is_glued or after.kind not in ("letters", "number") or before.kind in OPERATORS
    else:
        is_maths = len(word) == 1 or is_known or is_glued or after.kind != "letters"
    if not is_maths:
        return [Token("word", word.lower(), token.start, token.end)]
    return [_named(name[0], token.start + name.start(), reader) for name in names]


def _named(name: str, start: int, reader: Reader) -> Token:
    text = {"pi": "π", "theta": "θ"}.get(name.lower(), name)
    kind = "function" if len(text) > 1 else "constant" if text == "π" else "symbol"
    if (
        kind == "function"
        or text in "XY"
        and {text, text.lower()} & reader.variables == {text.lower()}
    ):
        text = text.lower()  # A phone turns x into X.
    return Token(kind, text, start, start + len(name))


def _is_times(around: list[Token], reader: Reader) -> bool:
    """Whether the second of these tokens, an x, stands for ×."""
    if len(around) < 3 or around[0].kind not in OPERAND_ENDS:
        return False
    before, x, after, *rest = around
    is_spaced = before.end < x.start and x.end < after.start
    if after.kind == "-" and rest:
        return after.end == rest[0].start and (is_spaced or "x" not in reader.variables)
    if after.kind not in OPERAND_STARTS | {"money"}:
        return False
    if is_spaced or "x" not in reader.variables:
        return True
    is_power = after.text in ("2", "3") and x.end == after.start
    return after.kind == "number" and not (is_power and reader.prefers("x2 as a power", False))
