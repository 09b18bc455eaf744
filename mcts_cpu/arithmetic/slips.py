"""Find a false result in a step, and the exact value to put in its place."""

from dataclasses import dataclass

from mcts_cpu.arithmetic.equalities import Side
from mcts_cpu.arithmetic.judging import judge_text
from mcts_cpu.arithmetic.numerals import write_like


@dataclass(frozen=True)
class Slip:
    """`text[start:end]` is a false result; `replacement` is the true one, or empty."""

    start: int
    end: int
    replacement: str
    evidence: str = ""


def find_slip(text: str, context: str = "", earlier: str = "") -> Slip | None:
    """The first provably false `expression = number` in a text, if there is one.

    `context` is the problem's text, which may speak of another base or a modulus.
    """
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
        start, end = _span(result)
        written = text[start:end]
        replacement = write_like(claim.exact, written)
        if "$" in written:  # "-$5": the sign of the currency stands inside the span
            currency = "\\$" if "\\$" in written else "$"
            digits = replacement.lstrip("-")
            replacement = replacement.removesuffix(digits) + currency + digits if digits else ""
        return Slip(start, end, replacement, claim.evidence)
    return None


def _span(result: Side) -> tuple[int, int]:
    """Where a result stands, without the box or brackets around it or its percent sign."""
    tokens = [token for token in result.tokens if token.kind != "%"]
    while tokens[0].kind == "(":
        tokens = tokens[1:-1]
    return tokens[0].start, tokens[-1].end
