"""The signs and LaTeX commands that maths is typed with, and one plain spelling for them."""

import re
import unicodedata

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
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"\\(?:{SIZING}|rm|bf)(?![a-zA-Z])", ""),
        (r"\\[dtc]frac", r"\\frac"),
        (rf"\\(?:{FONTS}|text(?:it|sf|tt|normal))\s*\{{", r"\\text{"),
        (r"\\text\{\s*\\text\{([^{}]*)\}\s*\}", r"\\text{\1}"),
        (r"(?<!\\)\\!\s*", ""),
        (r"\{,\}", ","),
        (r"(?<!\\)\\(?:[,;: ]|q?quad\b)|~", " "),
        (r"\s+", " "),
        (r"\\text\{ ?\}", ""),
        (r"\\text\{ ?(\\?[%$]|[-\d.,/]+) ?\}", r"\1"),
        (r"\\text\{ ?(and|or) ?\}", r" \1 "),
        (r"(?<![\\a-zA-Z])sqrt ?\(([^()]*)\)|√ ?\(([^()]*)\)", r"\\sqrt{\1\2}"),
        (r"√ ?(\d+(?:\.\d+)?|[a-z])", r"\\sqrt{\1}"),
        (rf"(?<![\\a-zA-Z])(pi|sqrt|{FUNCTIONS})(?![a-zA-Z])", r"\\\1"),
        (r"(?i)(?<![\\a-z])inf(?:inity)?\b", r"\\infty"),
        (r"(?<=\d)(?:\^\{?)?(?:\\text\{ ?)?(?:st|nd|rd|th)\}{0,2}$", ""),
        # math_verify would add 2(3) up, as if it were a mixed number.
        (r"(?<![\^_\w])(\d+) ?\((?=\d|\\frac)", r"\1 \\cdot ("),
        (r"\\approx(?![a-z])", "="),
        (r"^ ?= ?", ""),
        (r"(?<!\.) ?\. ?$", ""),
    ]
]
_WRAPPED = re.compile(
    r"\$+([^$]*)\$+\.?|\\\((.*)\\\)\.?|\\\[(.*)\\\]\.?|\*\*(.*)\*\*\.?", re.DOTALL
)
_TEXT = re.compile(r"\\text\{([^{}]*)\}")


def tidy(answer: str) -> str:
    """Drop delimiters, spacing and fonts, and spell Unicode signs as LaTeX."""
    answer = answer.strip()
    while wrapped := _WRAPPED.fullmatch(answer):
        answer = "".join(wrapped.groups("")).strip()
    # NFKC alone would turn 3½ into 31/2 and 2³ into 23.
    answer = re.sub(f"[{ALL_VULGAR}]", r" \g<0>", answer)
    answer = re.sub(f"[{SUPERSCRIPTS}⁻]+", r"^{\g<0>}", answer)
    answer = unicodedata.normalize("NFKC", answer.translate(_SYMBOLS)).translate(_SYMBOLS)
    for pattern, replacement in _REWRITES:
        answer = pattern.sub(replacement, answer)
    return " ".join(answer.split())


def without_text_commands(answer: str) -> str:
    r"""Replace each ``\text{…}`` by what it holds."""
    return " ".join(_TEXT.sub(r" \1 ", answer).split())
