"""Parse tokens into an expression and evaluate it. No text is ever run as code."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sympy import Expr, Integer, Rational, integer_nthroot

from mcts_cpu.notation.scanning import Token

MAX_TOKENS = 300
MAX_DEPTH = 25
MAX_BITS = 4096
MAX_FACTORIAL = 400
ROOT_DIGITS = 50


class Unreadable(Exception):
    """The tokens are no expression, or its value is undefined or too large to work out."""


@dataclass(frozen=True)
class Node:
    """An operation on its operands, or a number or variable with its token."""

    kind: str
    operands: tuple["Node", ...] = ()
    token: Token | None = None

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, leaves in reading order."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.operands))


def parse(tokens: list[Token]) -> tuple[Node, int]:
    """The expression that the tokens begin with, and how many of them it takes."""
    if len(tokens) > MAX_TOKENS:
        raise Unreadable
    parser = _Parser(tokens)
    return parser.sum(), parser.index


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.index = 0
        self.depth = 0

    def peek(self, offset: int = 0) -> str:
        index = self.index + offset
        return self.tokens[index].kind if index < len(self.tokens) else ""

    def take(self) -> Token:
        if not self.peek():
            raise Unreadable
        self.index += 1
        return self.tokens[self.index - 1]

    def glued(self, offset: int = 0) -> bool:
        """Whether a token touches the one before it."""
        index = self.index + offset
        return self.tokens[index - 1].end == self.tokens[index].start

    def sum(self) -> Node:
        node = self.product()
        while self.peek() in ("+", "-") and self.peek(1):
            node = Node(self.take().kind, (node, self.product()))
        return node

    def product(self) -> Node:
        node = self.signed()
        while True:
            if self.peek() in ("*", "/", ":") and self.peek(1):
                loose = self.tokens[self.index].text != "/" or not self.glued()
                sign = self.take().kind
                node = Node(
                    "*" if sign == "*" else "/", (node, self.divisor(sign != "*" and loose))
                )
            elif self.implies_product():
                if node.kind == "/" and self.tokens[self.index - 1].kind == "number":
                    raise Unreadable  # people disagree about 6/2(1+2)
                node = Node("*", (node, self.power()))
            else:
                return node

    def implies_product(self) -> bool:
        if self.peek() == "(":
            return self.glued() or self.peek(-1) == ")" or self.tokens[self.index].text == "{"
        if self.peek() == "number":
            return self.peek(-1) in (")", "!") and self.glued()
        return self.peek() in ("variable", "sqrt", "frac", "binom")

    def divisor(self, loose: bool) -> Node:
        """The next factor; in "6 ÷ 1/2" it is the whole fraction."""
        node = self.signed()
        if loose and self.peek() == "/" and self.peek(1) == "number" and self.glued():
            slash = self.tokens[self.index].text == "/"
            if slash and self.glued(1):
                return Node(self.take().kind, (node, self.power()))
        return node

    def signed(self) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unreadable
        if self.peek() == "-":
            self.take()
            node = Node("negate", (self.signed(),))
        else:
            node = self.power()
        self.depth -= 1
        return node

    def power(self) -> Node:
        node = self.atom()
        if self.peek() in ("%", "!"):
            node = Node(self.take().kind, (node,))
        if self.peek() == "^":
            node = Node(self.take().kind, (node, self.signed()))
        return node

    def atom(self) -> Node:
        token = self.take()
        if token.kind in ("number", "variable"):
            return Node(token.kind, token=token)
        if token.kind == "(":
            node = self.sum()
            if self.take().kind != ")":
                raise Unreadable
            return node
        if token.kind in ("frac", "binom") and self.peek() == "(":
            return Node("/" if token.kind == "frac" else "binom", (self.atom(), self.argument()))
        if token.kind == "sqrt":
            indexed = self.peek() == "(" and self.tokens[self.index].text == "["
            degree = (self.atom(),) if indexed else ()
            return Node("root", (self.argument(), *degree))
        raise Unreadable

    def argument(self) -> Node:
        if self.peek() not in ("(", "number", "variable"):
            raise Unreadable
        return self.atom()


def evaluate(node: Node, leaf: Callable[[Token], Expr], *, percent: bool = True) -> Expr:
    """The value of an expression, given its leaves'. Only an irrational root is inexact."""
    if node.token:
        return leaf(node.token)
    values = [evaluate(operand, leaf, percent=percent) for operand in node.operands]
    value = values[0] if node.kind == "%" and not percent else _OPERATIONS[node.kind](*values)
    if _bits(value) > MAX_BITS:
        raise Unreadable
    return value


def _bits(value: Expr) -> int:
    if value.is_Rational:
        return max(value.p.bit_length(), value.q.bit_length())
    return 1 + int(abs(value)).bit_length() + int(1 / abs(value)).bit_length()


def _divide(top: Expr, bottom: Expr) -> Expr:
    if bottom.is_zero:
        raise Unreadable
    return top / bottom


def _power(base: Expr, exponent: Expr) -> Expr:
    if not exponent.is_Rational or _bits(base) * abs(exponent.p) > 2 * MAX_BITS:
        raise Unreadable
    if base.is_zero and exponent <= 0:
        raise Unreadable
    return _root(base, Integer(exponent.q)) ** exponent.p if exponent.q > 1 else base**exponent


def _root(value: Expr, degree: Expr | None = None) -> Expr:
    n = 2 if degree is None else _whole(degree, 100)
    if n == 0 or value < 0 and n % 2 == 0:
        raise Unreadable
    sign, value = (-1, -value) if value < 0 else (1, value)
    if value.is_Rational:
        top, top_exact = integer_nthroot(value.p, n)
        bottom, bottom_exact = integer_nthroot(value.q, n)
        if top_exact and bottom_exact:
            return sign * Rational(top, bottom)
    return sign * value.evalf(ROOT_DIGITS) ** Rational(1, n).evalf(ROOT_DIGITS)


def _whole(value: Expr, most: int) -> int:
    if not value.is_Integer or not 0 <= value.p <= most:
        raise Unreadable
    return value.p


_OPERATIONS: dict[str, Callable[..., Expr]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": _divide,
    "^": _power,
    "negate": lambda a: -a,
    "%": lambda a: a / 100,
    "!": lambda n: Integer(math.factorial(_whole(n, MAX_FACTORIAL))),
    "binom": lambda n, k: Integer(math.comb(_whole(n, 10**6), _whole(k, MAX_FACTORIAL))),
    "root": _root,
}
