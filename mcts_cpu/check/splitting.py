"""Cut a solution, as it was typed or pasted, into steps."""

import re
from collections.abc import Iterable, Mapping, Set

from mcts_cpu.errors import WrongType
from mcts_cpu.limits import require_text

# Display maths stays in one step, however many lines it takes.
_DISPLAY = (
    r"\$\$(?:[^$]|\$(?!\$)){1,2000}\$\$|\\\[(?:(?!\\[\[\]]).){0,2000}\\\]"
    r"|\\begin\{(\w+\*?)\}(?:(?!\\begin\{\1\}).){0,2000}?\\end\{\1\}"
)
_INLINE = r"\\\((?:(?!\\[()]).){0,500}\\\)"
_MATHS = re.compile(f"{_DISPLAY}|{_INLINE}", re.DOTALL)
_LINE_BREAK = re.compile(r"[\n\r\v\f\x85\u2028\u2029]")
_NUMBERING = re.compile(
    r"(?<!\S)(?:(?i:step) ?([0-9]{1,3})[:.)]?(?=\s)|\(([0-9]{1,3})\)(?=\s)"
    r"|([0-9]{1,3})(?:\)|\.(?=\s)))(?!\s*(?:[=+*/×÷·^]|$))"
)
_ONLY_NUMBERING = re.compile(r"[#* ]*(?:(?i:step) ?[0-9]{1,3}[:.)]?|\(?[0-9]{1,3}[.)])[* ]*")
_SENTENCE_END = re.compile(r"(?:[.?]|(?<![0-9)])!)[\"”’)]?(?=\s)|[;。]")
_ABBREVIATION = re.compile(
    r"\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|approx|e\.g|i\.e|cf|Fig|Eq|Rs)\.$|(?<=[a-z] )[A-Z]\.$"
)
_UNIT = re.compile(r"\b(?:[ap]\.m|etc|No|no|min|sec|hrs?|ft|in|oz|lbs?|sq|mi|yd|cm|km|kg)\.$")


def as_steps(solution: object) -> tuple[str, ...]:
    """The steps of a text, or of a list of texts. Raises InputError for anything else."""
    if isinstance(solution, str):
        return tuple(split_steps(solution))
    if not isinstance(solution, Iterable) or isinstance(solution, bytes | Mapping | Set):
        kind = type(solution).__name__
        raise WrongType(f"the solution must be text or a list of steps, not {kind}")
    steps = tuple(solution)
    if not all(isinstance(step, str) for step in steps):
        raise WrongType("every step of the solution must be text")
    return steps


def split_steps(solution: str) -> list[str]:
    """Split on lines; a single line on its numbering; failing that, on its sentences."""
    require_text(solution=solution)
    solution = solution.strip()
    # Cuts are looked for in a copy whose maths is blanked out.
    plain = _MATHS.sub(lambda maths: "M" * len(maths[0]), solution)
    lines = [match.end() for match in _LINE_BREAK.finditer(plain)]
    cuts = lines or _numbered_starts(plain) or _sentence_starts(plain)
    pieces = (solution[a:b].strip() for a, b in zip([0, *cuts], [*cuts, None], strict=True))
    return _attach_numbering([piece for piece in pieces if piece])


def _numbered_starts(text: str) -> list[int]:
    """Where the items 1, 2, 3… begin. A result that ends a sentence ("= 2. Then") is none."""
    starts: list[int] = []
    depth = scanned = 0
    for match in _NUMBERING.finditer(text):
        between = text[scanned : match.start()]
        depth, scanned = depth + between.count("(") - between.count(")"), match.end()
        before = text[max(0, match.start() - 10) : match.start()].rstrip()
        closes_bracket = depth > 0 and match[3] and match[0].endswith(")")
        depth -= bool(closes_bracket)
        is_value = closes_bracket or re.search(r"(?:[-=+*/×÷·−]|\b(?:x|is|by|of))$", before)
        opens_list = bool(starts) or not before or before[-1] in ".:!?"
        if int(match[match.lastindex or 0]) == len(starts) + 1 and opens_list and not is_value:
            starts.append(match.start())
    return starts if len(starts) > 1 else []


def _sentence_starts(text: str) -> list[int]:
    starts = []
    for match in _SENTENCE_END.finditer(text):
        before = text[max(0, match.end() - 12) : match.end()]
        following = text[match.end() : match.end() + 20].lstrip()[:1]
        unit_goes_on = _UNIT.search(before) and not following.isupper()
        if not (_ABBREVIATION.search(before) or unit_goes_on or before.endswith(("..", "\\;"))):
            starts.append(match.end())
    return starts


def _attach_numbering(pieces: list[str]) -> list[str]:
    """Join a piece that is only "2." or "Step 2:" to the step that it numbers."""
    steps: list[str] = []
    for piece in pieces:
        if steps and _ONLY_NUMBERING.fullmatch(steps[-1]):
            steps[-1] += " " + piece
        else:
            steps.append(piece)
    return steps
