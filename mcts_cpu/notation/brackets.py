"""Cuts maths at the signs that stand outside every bracket."""

import re
from itertools import accumulate

_TOKEN = re.compile(r"(?P<opens>\\begin\b|\\?\{|[(\[])|(?P<closes>\\end\b|\\?\}|[)\]])|\\\\")


def split_outside(
    text: str, separator: str, whole: re.Pattern[str] | None = None
) -> tuple[list[str], list[str]]:
    """Return a text's parts, and the separators between them. No match of `whole` is cut."""
    masked = whole.sub(lambda kept: "0" * len(kept[0]), _masked(text)) if whole else _masked(text)
    found = list(re.finditer(separator, masked))
    starts = [0, *(match.end() for match in found)]
    ends = [*(match.start() for match in found), len(text)]
    parts = [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]
    return parts, [match[0].strip() for match in found]


def unwrap(text: str) -> tuple[str, str] | None:
    """Return the pair of brackets around a whole text, such as `(]`, and what they hold."""
    found = re.fullmatch(r"(\\?\{|[(\[])(.*?)(\\?\}|[)\]])", text)
    if not found or _masked(text)[found.start(2) : found.end(2)].strip("\0"):
        return None
    return found[1][-1] + found[3][-1], found[2].strip()


def nesting(text: str) -> int:
    steps = (bool(token["opens"]) - bool(token["closes"]) for token in _TOKEN.finditer(text))
    return max(accumulate(steps, lambda depth, step: max(0, depth + step), initial=0))


def _masked(text: str) -> str:
    """The text with what is inside brackets blanked. Any bracket closes any other, as in [0, 1)."""
    masked, depth, start = list(text), 0, 0
    for token in _TOKEN.finditer(text):
        if token["opens"]:
            start, depth = start if depth else token.end(), depth + 1
        elif token["closes"] and depth and not (depth := depth - 1):
            masked[start : token.start()] = "\0" * (token.start() - start)
    return "".join(masked[:start]) + "\0" * (len(text) - start) if depth else "".join(masked)
