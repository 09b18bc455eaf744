"""A model's text as Markdown for a notebook: its formulas typeset, and no markup obeyed."""

import re

_FORMULA = re.compile(r"\\\[(?P<display>.+?)\\\]|\\\((?P<inline>.+?)\\\)", re.DOTALL)
# Markdown has tags, links and images, and MathJax has links too.
_ACTIVE = re.compile(r"<(?=[^\s=\d])|\](?=[(:])|\\(?=href|require|style|class|cssId)")


def as_markdown(text: str) -> str:
    """Notebooks read dollars, but not brackets, as the ends of a formula.

    A space disarms markup, and changes the meaning of neither a formula nor a program.
    """
    text = _FORMULA.sub(lambda m: f"$${m[1]}$$" if m[1] else f"${m[2].strip()}$", text)
    return _ACTIVE.sub(r"\g<0> ", text)
