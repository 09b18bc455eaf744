"""Find a false result in a step, and the exact value to put in its place."""

import re
from dataclasses import dataclass

from sympy import Expr

from mcts_cpu.arithmetic.equalities import Side, find_equalities, literal_value
from mcts_cpu.arithmetic.judging import judge_text
from mcts_cpu.limits import require_text
from mcts_cpu.notation.numerals import write_like
from mcts_cpu.notation.scanning import scan

_TESTING = re.compile(r"\b(?:check|verif|test|whether|(?:see|determine) if)", re.IGNORECASE)
_LEAD_IN = 200  # characters before an equality in which a test of it may be announced


@dataclass(frozen=True)
class Slip:
    """`text[start:end]` is a false result; `replacement` is the true one, or empty."""

    start: int
    end: int
    replacement: str
    evidence: str = ""


def find_slip(text: str, context: str = "", earlier: str = "") -> Slip | None:
    """The first provably false `expression = number` in a text whose number is what is wrong.

    `context` is the problem's text, which may speak of another base or a modulus. `earlier` is
    all that the writer had before it when it began the text.
    """
    require_text(step=text, context=context, earlier=earlier)
    if "=" not in text:
        return None
    chain: list[Side] = []
    for claim in judge_text(text, context):
        equality, result = claim.equality, claim.equality.right
        chain = [*chain[-20:], equality.left] if equality.continues else [equality.left]
        if claim.exact is None or equality.sign != "=" or not result.is_number:
            continue
        # In "a = b = n" with a = n, the mistake lies in b and the result is right.
        if any(side.value == result.value for side in chain):
            continue
        # A number that was known may be what is being tested for, or be right and badly derived.
        # What follows it then goes on in the same way.
        before = earlier + text[: chain[0].start]
        if _TESTING.search(before[-_LEAD_IN:]) or result.value in _values_in(before):
            return None
        start, end = _span(result)
        if re.match(",[0-9]", text[end : end + 2]):
            continue  # As in 1,00,000, where only the number's beginning has been read.
        written = text[start:end]
        replacement = write_like(claim.exact, written)
        if "$" in written:  # "-$5": the sign of the currency stands inside the span
            currency = "\\$" if "\\$" in written else "$"
            digits = replacement.lstrip("-")
            replacement = replacement.removesuffix(digits) + currency + digits if digits else ""
        return Slip(start, end, replacement, claim.evidence)
    return None


def _values_in(text: str) -> set[Expr]:
    """The numbers of a text, and what the right sides of its equations come to."""
    numbers = {literal_value(token) for token in scan(text) if token.numeral}
    return numbers | {equality.right.value for equality in find_equalities(text)}


def _span(result: Side) -> tuple[int, int]:
    """Where a result stands, without the box or brackets around it or its percent sign."""
    tokens = [token for token in result.tokens if token.kind != "%"]
    while tokens[0].kind == "(":
        tokens = tokens[1:-1]
    return tokens[0].start, tokens[-1].end
