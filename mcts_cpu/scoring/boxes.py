"""Finds the final answer that a solution has boxed."""

import re

from mcts_cpu.limits import require_text

BOX_COMMAND = re.compile(r"\\(?:boxed|fbox|framebox)")
_BOX = rf"\\?{BOX_COMMAND.pattern}(?![a-zA-Z])\s*"
# What may follow a box that has no braces of its own: a number, a letter or one command.
_UNBRACED = (
    r"-?\d+(?:[./]\d+|,\d{3})*"
    r"|[a-zA-Z](?![a-zA-Z])"
    r"|-?\\(?:[dt]?frac|sqrt|text)(?:\{[^{}]*\})+"
    r"|-?\\(?:pi|infty)\b"
)
_TOKEN = re.compile(rf"{_BOX}(?:(?P<box>\{{)|(?P<unbraced>{_UNBRACED}))|\\.|[{{}}]", re.DOTALL)
_FILLER = re.compile(
    r"[\s{}~$]|\\[,;:! ]|\\phantom\{[^{}]*\}|\\(?:q?quad|text|mathrm|boxed|fbox)(?![a-zA-Z])"
)


def last_box(text: str) -> str | None:
    r"""Return the content of the last complete, non-empty ``\boxed{…}``, or None.

    Of boxes inside one another, the innermost counts. The time is linear in the text.
    """
    return _last_filled(text, _scan(text)[0])


def ends_inside_box(text: str) -> bool:
    return _scan(text)[1]


def _scan(text: str) -> tuple[dict[int, int], bool]:
    """Where the content of each complete box starts and ends, and whether one is still open."""
    require_text(solution=text)
    if "box" not in text:
        return {}, False
    open_braces: list[int | None] = []  # where a box's content starts; None for other braces
    boxes: dict[int, int] = {}
    for token in _TOKEN.finditer(text):
        if token["unbraced"]:
            boxes[token.start("unbraced")] = token.end()
        elif token["box"]:
            open_braces.append(token.end())
        elif token[0] == "{":
            open_braces.append(None)
        elif token[0] == "}" and open_braces and (start := open_braces.pop()) is not None:
            boxes[start] = token.start()
    return boxes, any(start is not None for start in open_braces)


def _last_filled(text: str, boxes: dict[int, int]) -> str | None:
    blank_until: dict[int, int] = {}  # nested empty boxes are skipped, not read again
    for start in sorted(boxes, reverse=True):
        position, end = start, boxes[start]
        while position < end and (filler := _FILLER.match(text, position, end)):
            position = blank_until.get(filler.end(), filler.end())
        if position < end:
            return text[start:end].strip()
        blank_until[start] = end
    return None
