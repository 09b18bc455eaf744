"""Follow a linear equation in one unknown from one line to the next."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Expr, Integer

from mcts_cpu.arithmetic.ambiguity import is_plain_arithmetic
from mcts_cpu.arithmetic.equalities import Equality, literal_value
from mcts_cpu.arithmetic.evidence import show
from mcts_cpu.arithmetic.expressions import Node, Unreadable, evaluate
from mcts_cpu.check.symbolic.quantities import round_off
from mcts_cpu.check.symbolic.steps import Finding, ParsedStep
from mcts_cpu.check.verdicts import Verdict

_FOLLOWS = re.compile(
    r"\W{0,9}(?:[a-z]{1,20}\W{1,9})?"
    r"(?:so|thus|therefore|hence|(?:which |this )?(?:gives|means)|Rightarrow|implies)"
    r"\W*|\s*(?:→|⇒|[-=]>)\s*",
    re.IGNORECASE,
)
_NEW_CASE = re.compile(r"\b(?:or|if|when|case|let|try|suppose|second|other|next)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Equation:
    """A linear equation and its root."""

    text: str
    unknown: str
    root: Expr
    is_solved: bool  # it reads "x = 4"


def follow_equations(problem: str, steps: Sequence[ParsedStep]) -> dict[int, Finding]:
    """Find the steps that rewrite the equation before into one with another root."""
    findings: dict[int, Finding] = {}
    previous = None
    for number, step in enumerate(steps, 1):
        sides = [claim.equality for claim in step.claims]
        equalities = [e for e in sides if e.left.variables or e.right.variables]
        if not equalities or not is_plain_arithmetic(step.text, problem):
            previous, equalities = None, []
        end = None
        for equality in equalities:
            if end is None:
                follows = not _NEW_CASE.search(step.text)
            else:
                follows = bool(_FOLLOWS.fullmatch(step.text, end, equality.left.start))
            current = _linear(equality, step.text)
            if follows and previous and current and (finding := _compare(previous, current)):
                findings.setdefault(number, finding)
            # After two equations side by side, we cannot tell which the next one comes from.
            previous = current if follows or end is None else None
            end = equality.right.end
    return findings


def _compare(previous: _Equation, current: _Equation) -> Finding | None:
    gap = abs(previous.root - current.root)
    rounded = not previous.root.is_Integer and (gap < 1 if current.is_solved else gap * 100 < 1)
    if previous.is_solved or previous.unknown != current.unknown or gap == 0 or rounded:
        return None
    evidence = (
        f"{previous.text} gives {previous.unknown} = {show(previous.root)}, "
        f"not {show(current.root)}"
    )
    return Finding(Verdict.calculation, evidence, round_off(abs(float(current.root))))


def _linear(equality: Equality, text: str) -> _Equation | None:
    left, right = equality.left, equality.right
    unknowns = left.variables | right.variables
    plain = left.whole and right.whole and equality.sign == "="
    if len(unknowns) > 1 or not plain or max(_degree(left.tree), _degree(right.tree)) > 1:
        return None
    if any(token.kind == "%" for token in left.tokens + right.tokens):
        return None

    def gap(x: int) -> Expr:
        sides = [
            evaluate(side.tree, lambda token: literal_value(token) if token.numeral else Integer(x))
            for side in (left, right)
        ]
        return sides[0] - sides[1]

    try:
        offset, slope = gap(0), gap(1) - gap(0)
    except Unreadable:
        return None
    if not (slope.is_Rational and offset.is_Rational) or slope == 0:
        return None
    is_solved = (
        left.tree.kind == "variable"
        and right.is_number
        and (not right.operations or equality.is_continued)
    )
    written = " ".join(text[left.start : right.end].split())
    return _Equation(written, unknowns.pop(), -offset / slope, is_solved)


def _degree(node: Node) -> int:
    """The degree in the variables; 2 stands for anything that is not linear."""
    degrees = [_degree(operand) for operand in node.operands]
    if not any(degrees):
        return int(node.kind == "variable")
    if node.kind in ("+", "-", "negate"):
        return max(degrees)
    return sum(degrees) if node.kind == "*" or node.kind == "/" and not degrees[1] else 2
