"""The signs and LaTeX commands that maths is typed with, and one plain spelling for them."""

import re
import unicodedata
from typing import Any

from mcts_cpu.notation.code import code_as_latex

MINUS = "-−–"
TIMES = "×·⋅"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
VULGAR = "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
ALL_VULGAR = VULGAR + "⅐⅑⅒"
FUNCTIONS = "sin|cos|tan|log|ln"
SIZING = "left|right|[bB]igg?[lr]?|displaystyle"
FONTS = "text|textbf|textrm|mathrm|mathbf|mbox"

_SYMBOLS = str.maketrans(
    dict.fromkeys(MINUS + "—‐‑", "-")
    | dict.fromkeys("°º˚", r"^\circ ")
    | dict.fromkeys(TIMES, r"\cdot ")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff", "")
    | {"×": r"\times ", "÷": "/", "⁄": "/", "’": "'", "π": r"\pi ", "∞": r"\infty "}
    | {"≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "±": r"\pm ", "∪": r"\cup ", "∅": r"\emptyset "}
    | {"⩽": r"\le ", "⩾": r"\ge ", "∓": r"\mp ", "∩": r"\cap ", "∈": r"\in ", "≈": r"\approx "}
    | {"ℝ": r"\mathbb{R}", "⟨": "(", "⟩": ")", "∣": "|", "、": ","}
)
_ROUGHLY = r"(?:\\approx|(?:\\text\{ ?)?(?:about|roughly|approx(?:imately|\.)?))"
_SYNONYMS = {
    **{r"\\le ": "leq|leqslant", r"\\ge ": "geq|geqslant", r"\\ne ": "neq", "<": "lt", ">": "gt"},
    **{r"\\emptyset ": "varnothing", r"\\setminus ": "backslash", "|": "mid|[lr]?vert"},
    **{"(": "langle", ")": "rangle", r"\\{": "lbrace", r"\\}": "rbrace", ":": "colon"},
    **{" or ": "lor|vee", " and ": "land|wedge", r"\\approx ": "simeq|doteq"},
}
_REWRITES: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<!\\)\$(?=\S)([^$]*[^\s$\\])\$(?!\d)|(?<!\\)\\[()]", r"\1"),
        (rf"\\(?:{SIZING}|middle|rm|bf)(?![a-zA-Z])", ""),
        *((rf"\\(?:{names})(?![a-zA-Z])", plain) for plain, names in _SYNONYMS.items()),
        (r"<=|=<", r"\\le "),
        (r">=", r"\\ge "),
        (r"(?<=[a-z ])!=", r"\\ne "),
        (r"\+/-|(?:^|(?<==)|(?<== ))\+-", r"\\pm "),
        (r"\\[dtc]frac", r"\\frac"),
        (rf"\\(?:{FONTS}|text(?:it|sf|tt|normal))\s*\{{", r"\\text{"),
        (r"\\text\{\s*\\text\{([^{}]*)\}\s*\}", r"\\text{\1}"),
        (r"(?<!\\)\\!\s*", ""),
        (r"\{,\}", ","),
        (r"(?<!\\)\\(?:[,;: ]|q?quad\b)|~", " "),
        (r"\s+", " "),
        (r"\\text\{ ?\}", ""),
        (r"\\text\{ ?(\\?[%$]|[-\d.,/]+) ?\}", r"\1"),
        (r"\\text\{ ?([,;]?) ?(?i:(and|or)) ?\}", lambda m: f"{m[1]} {m[2].lower()} "),
        (r"\\text\{ ?([ei])\}|\\operatorname\{([ei])\}", r" \1\2"),
        (r"√ ?(\d+(?:\.\d+)?|[a-z])", r"\\sqrt{\1}"),
        (rf"(?<![\\a-zA-Z])(pi|sqrt|(?:arc)?(?:{FUNCTIONS})h?|exp)(?![a-zA-Z])", r"\\\1"),
        (r"(?i)(?<![\\a-z])(?:inf(?:inity)?|oo)\b", r"\\infty"),
        (r"(?<=\d)(?:\^\{?)?(?:\\text\{ ?)?(?:st|nd|rd|th)\}{0,2}(?=$| ?\\text| \w{3})", ""),
        # math_verify would add 2(3) up, as if it were a mixed number.
        (r"(?<![\^_\w])(\d+) ?\((?=\d|\\frac)", r"\1 \\cdot ("),
        (rf"(?<=\S) ?(?:\\text\{{ ?)?\( ?{_ROUGHLY}[ }}]*([-\d.,]+)[ }}]*\)\}}?$", r" \\approx \1"),
        (r"^ ?(?:=|\\approx) ?", ""),
        (r"(?<!\.) ?\. ?$", ""),
    ]
]
_WRAPPED = re.compile(
    r"\$+([^$]*)\$+\.?|\\\((.*)\\\)\.?|\\\[(.*)\\\]\.?|\*\*(.*)\*\*\.?", re.DOTALL
)
_TEXT = re.compile(r"\\text\{([^{}]*)\}")


def tidy(answer: str) -> str:
    """Drop delimiters, spacing and fonts, and spell Unicode signs and Python as LaTeX."""
    answer = answer.strip()
    while wrapped := _WRAPPED.fullmatch(answer):
        answer = "".join(wrapped.groups("")).strip()
    # NFKC alone would turn 3½ into 31/2 and 2³ into 23.
    answer = re.sub(f"[{ALL_VULGAR}]", r" \g<0>", answer)
    answer = re.sub(f"[{SUPERSCRIPTS}⁻]+", r"^{\g<0>}", answer)
    answer = unicodedata.normalize("NFKC", answer.translate(_SYMBOLS)).translate(_SYMBOLS)
    answer = code_as_latex(answer)
    for pattern, replacement in _REWRITES:
        answer = pattern.sub(replacement, answer)
    return " ".join(answer.split())


def without_text_commands(answer: str) -> str:
    r"""Replace each ``\text{…}`` by what it holds."""
    return " ".join(_TEXT.sub(r" \1 ", answer).split())
