"""An expression as it was written, and its value at a point."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

Point = Mapping[str, float]

NOISE = 1e-9
"""Values that differ by less than this share differ only through floating point."""

CALCULUS = ("derivative", "integral", "between")
PERIODIC = ("sin", "cos", "tan")


class Node(NamedTuple):
    """An operation on its operands, or a leaf: a `number` or a `symbol`."""

    kind: str
    operands: tuple["Node", ...] = ()
    text: str = ""
    """A leaf as it was written, a unit, or the variable of a derivative or an integral."""
    value: float = 0.0
    slack: float = 0.0
    """How far a number may have been rounded."""

    def walk(self) -> Iterator["Node"]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def map(self, change: Callable[["Node"], "Node"]) -> "Node":
        """Apply a change to every node, the leaves first."""
        return change(self._replace(operands=tuple(each.map(change) for each in self.operands)))

    def has(self, *kinds: str) -> bool:
        return any(node.kind in kinds for node in self.walk())

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset(node.text for node in self.walk() if node.kind == "symbol")

    @property
    def has_indefinite_integral(self) -> bool:
        return any(node.kind == "integral" and not node.operands[1:] for node in self.walk())

    @property
    def bare(self) -> "Node":
        """Without its sign and its unit."""
        return self.operands[0].bare if self.kind in ("negate", "unit") else self


def number(value: float) -> Node:
    return Node("number", text=show(value), value=value)


def apply(kind: str, *operands: Node) -> Node:
    return Node(kind, operands)


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    return node.map(lambda each: values.get(each.text, each) if each.kind == "symbol" else each)


def value_at(node: Node, point: Point) -> float | None:
    """None where it is undefined, not real or too large."""
    try:
        value = _evaluate(node, point)
    except (ArithmeticError, ValueError, KeyError):
        return None
    return value if math.isfinite(value) else None


def gap_at(left: Node, right: Node, point: Point, *, exactly: bool = False) -> float | None:
    """The left less the right. It is 0 if rounding can explain it, unless `exactly`."""
    a, b = value_at(left, point), value_at(right, point)
    if a is None or b is None:
        return None
    if math.isclose(a, b, rel_tol=NOISE):
        return 0.0
    if not exactly and abs(a - b) <= _margin(left, a, point) + _margin(right, b, point):
        return 0.0
    return a - b


def show(value: float) -> str:
    """A short decimal or a simple fraction where that is exact, else four figures."""
    fraction = Fraction(value).limit_denominator(1000)
    if math.isclose(value, float(f"{value:.6g}"), rel_tol=NOISE) or value == round(value):
        return f"{value + 0:.12g}"
    return str(fraction) if math.isclose(fraction, value, rel_tol=NOISE) else f"{value:.4g}…"


def show_point(point: Point, names: frozenset[str]) -> str:
    return ", ".join(f"{name} = {show(point[name])}" for name in sorted(names))


def _margin(node: Node, value: float, point: Point) -> float:
    """How far the value moves when each rounded number does."""
    margin = 0.0
    for leaf in {leaf for leaf in node.walk() if leaf.slack}:
        moved = value_at(_nudged(node, leaf), point)
        margin += 0.0 if moved is None else abs(moved - value)
    return margin


def _nudged(node: Node, leaf: Node) -> Node:
    moved = leaf._replace(value=leaf.value - leaf.slack)
    return node.map(lambda each: moved if each == leaf else each)


def _evaluate(node: Node, point: Point) -> float:
    if node.kind == "number":
        return node.value
    if node.kind == "symbol":
        return point[node.text]
    return _OPERATIONS[node.kind](*[_evaluate(operand, point) for operand in node.operands])


def _add(a: float, b: float) -> float:
    """What cancels gives exactly 0, so that a pole or the edge of a domain is seen as one."""
    return 0.0 if abs(a + b) < 1e-12 * abs(a) else a + b


def _power(base: float, exponent: float) -> float:
    fraction = Fraction(exponent).limit_denominator(99) if base < 0 else None
    if fraction and fraction.denominator % 2 and math.isclose(fraction, exponent):
        return math.pow(-base, exponent) * (-1 if fraction.numerator % 2 else 1)
    return math.pow(base, exponent)


def _snapped(function: Callable[[float], float]) -> Callable[[float], float]:
    return lambda x: 0.0 if abs(value := function(x)) < 1e-13 else value


def _factorial(n: float) -> float:
    return math.gamma(n + 1)


_sin, _cos = _snapped(math.sin), _snapped(math.cos)
_OPERATIONS: dict[str, Callable[..., float]] = {
    "+": _add,
    "-": lambda a, b: _add(a, -b),
    "*": operator.mul,
    "/": operator.truediv,
    "^": _power,
    "negate": operator.neg,
    "unit": operator.pos,
    "%": lambda a: a / 100,
    "!": _factorial,
    "choose": lambda n, k: _factorial(n) / _factorial(k) / _factorial(n - k),
    "abs": abs,
    "sqrt": math.sqrt,
    "ln": _snapped(math.log),
    "sin": _sin,
    "cos": _cos,
    "tan": lambda x: _sin(x) / _cos(x),
    "asin": math.asin,
    "acos": math.acos,
    "atan": math.atan,
}
