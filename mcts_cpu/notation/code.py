"""Maths as it is typed into Python or a calculator, respelled as LaTeX. Nothing is run."""

import re

_INSIDE = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))*"
_MODULE = r"\b(?:np|numpy|c?math|sp|sympy)\."
_NAME = r"(?<![\\a-zA-Z])"
_EXPONENT = rf"-?(?:\d+(?:\.\d+)?(?!\.?\d)|[a-zA-Z]+\b|\({_INSIDE}\))(?:\^\{{[^{{}}]*\}})?"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"{_MODULE}log\(", "ln("),
        (rf"{_MODULE}E\b", "e"),
        (rf"{_MODULE}(?=[a-zA-Z])", ""),
        (rf"{_NAME}log(2|10)\(", r"\\log_{\1}("),
        (rf"{_NAME}a(sin|cos|tan)\(", r"arc\1("),
        (rf"(?:\\sqrt|{_NAME}sqrt|√) ?\(({_INSIDE})\)", r"\\sqrt{\1}"),
        (rf"(\\sqrt\[\w+\]) ?\(({_INSIDE})\)", r"\1{\2}"),
        (rf"{_NAME}[aA]bs\(({_INSIDE})\)", r"|\1|"),
        (rf"{_NAME}factorial\(({_INSIDE})\)", r"(\1)!"),
        (rf"{_NAME}(?:Fraction|Rational)\((-?\d+), ?(-?\d+)\)", r"\\frac{\1}{\2}"),
        # Powers group to the right, so the last is taken first.
        (rf"(?<=[\w)}}|]) ?\*\* ?({_EXPONENT})(?! ?\*\*)", r"^{\1}"),
    ]
]


def code_as_latex(text: str) -> str:
    for pattern, replacement in _REWRITES:
        count = 1
        while count:  # An outer call hides those inside it.
            text, count = pattern.subn(replacement, text)
    return text
