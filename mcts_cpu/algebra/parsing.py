"""Parses tokens into an expression. No text is ever run as code."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from mcts_cpu.algebra.expressions import PERIODIC, Node, apply, number, substitute
from mcts_cpu.algebra.tokens import OPERAND_STARTS, Reader
from mcts_cpu.notation.numerals import read_numeral
from mcts_cpu.notation.scanning import Token

MAX_TOKENS = 150

_PI = Node("number", text="π", value=math.pi, slack=0.002)  # 3.14 and 22/7 pass for it.
_E = Node("number", text="e", value=math.e)
_DEGREE = Node("number", text="°", value=math.pi / 180)


class Unreadable(Exception):
    """The tokens are no expression."""


@dataclass
class Notation(Reader):
    """Adds what the question settles about the meaning of an expression."""

    definitions: dict[str, Node] = field(default_factory=dict)
    """What `y` or `f` stands for in dy/dx and f(2)."""
    exact: set[str] = field(default_factory=set)
    """The question's own numbers, which are not rounded."""
    in_degrees: bool | None = None


def parse(tokens: list[Token], notation: Notation) -> Node:
    if not 0 < len(tokens) <= MAX_TOKENS:
        raise Unreadable
    parser = _Parser(tokens, notation)
    parts = [parser.sum()]
    while parser.accept(":"):
        parts.append(parser.sum())
    if parser.peek():
        raise Unreadable
    return apply("ratio", *parts) if parts[1:] else parts[0]


def variable_of(node: Node) -> str:
    """The variable with respect to which it would be differentiated or integrated."""
    return min(node.symbols) if len(node.symbols) == 1 else "x"


class _Parser:
    def __init__(self, tokens: list[Token], notation: Notation) -> None:
        self.tokens, self.notation = tokens, notation
        self.index = self.open_bars = 0

    def peek(self, offset: int = 0) -> str:
        at = self.index + offset
        return self.tokens[at].kind if 0 <= at < len(self.tokens) else ""

    def take(self, kind: str = "") -> Token:
        if not self.peek() or kind not in ("", self.peek()):
            raise Unreadable
        self.index += 1
        return self.tokens[self.index - 1]

    def accept(self, kind: str) -> bool:
        return self.peek() == kind and bool(self.take())

    def glued(self, offset: int = 0) -> bool:
        """Whether a token touches the one before it."""
        at = self.index + offset
        return bool(self.peek(offset)) and self.tokens[at - 1].end == self.tokens[at].start

    def sign(self, is_leading: bool) -> str:
        is_pair = (self.peek(), self.peek(1)) == ("+", "-") and self.glued(1)
        if is_pair and (is_leading or self.notation.prefers("+- as ±", not self.glued(2))):
            self.index += 2
            return "±"
        return self.take().kind

    def sum(self) -> Node:
        node = self.product()
        while self.peek() in ("+", "-", "±"):
            node = apply(self.sign(False), node, self.product())
        return node

    def product(self) -> Node:
        node = self.signed(self.factors)
        while self.peek() in ("*", "/"):
            sign = self.take()
            if sign.kind == "*":
                node = apply("*", node, self.signed(self.factors))
                continue
            divisor = self.signed(self.power)
            if sign.text == "÷" and self.peek() == "/" and self.tokens[self.index].text == "/":
                divisor = apply(self.take().kind, divisor, self.power())  # 6 ÷ 1/2
            if not self.multiplies():
                node = apply("/", node, divisor)
            elif node.symbols or divisor.symbols or sign.text == "÷":
                is_under = self.notation.prefers("x/2y as x/(2y)", self.glued())
                node = self.divide(node, divisor, is_under)
            else:
                is_under = self.peek() == "function" and self.glued()
                node = self.divide(node, divisor, self.notation.prefers("1/2x as 1/(2x)", is_under))
        return node

    def divide(self, top: Node, bottom: Node, is_under: bool) -> Node:
        if is_under:
            return apply("/", top, self.factors(bottom))
        return self.factors(apply("/", top, bottom))

    def signed(self, operand: Callable[[], Node]) -> Node:
        if self.peek() not in ("+", "-", "±"):
            return operand()
        sign, node = self.sign(True), self.signed(operand)
        if sign == "±":
            return apply("±", number(0), node)
        return apply("negate", node) if sign == "-" else node

    def multiplies(self) -> bool:
        """Whether a factor follows with no sign before it."""
        if self.peek() == "number":
            return self.peek(-1) == ")" and self.glued()
        return self.peek() in OPERAND_STARTS or self.peek() == "|" and not self.open_bars

    def factors(self, node: Node | None = None) -> Node:
        node = node or self.power()
        while self.multiplies():
            node = apply("*", node, self.power())
        if self.peek() != "unit":
            return node
        unit = self.take().text
        if self.peek() == "^" or self.peek() == "number" and self.glued():
            self.accept("^")
            unit += "^" + self.take("number").text
        return Node("unit", (node,), unit)

    def power(self) -> Node:
        node = self.atom()
        if self.peek() in ("%", "!"):
            node = apply(self.take().kind, node)
        if self.accept("choose"):
            return apply("choose", node, self.atom())
        if self.peek(-1) == "symbol" and self.peek() == "number" and self.glued():
            if self.tokens[self.index].text not in ("2", "3"):
                raise Unreadable
            return apply("^", node, self.atom())  # x2, with the raising lost
        if not self.accept("^"):
            return node
        exponent = self.signed(self.power)
        if self.peek(-1) == "number" and self.glued():
            is_fraction = (self.peek(), self.peek(1)) == ("/", "number")
            if self.peek() == "symbol" and self.notation.prefers("^2x", not node.symbols):
                exponent = apply("*", exponent, self.atom())
            elif is_fraction and self.notation.prefers("^1/2", exponent.bare.text == "1"):
                exponent = apply(self.take().kind, exponent, self.atom())
        return apply("^", node, exponent)

    def atom(self) -> Node:
        token = self.take()
        match token.kind:
            case "number":
                return self.numeral(token.text)
            case "constant":
                return _PI
            case "symbol":
                return self.symbol(token.text)
            case "money":
                return Node("unit", (self.atom(),), token.text)
            case "(":
                node = self.sum()
                self.take(")")
                return (
                    Node("between", (node, *ends), variable_of(node))
                    if (ends := self.bounds())
                    else node
                )
            case "|":
                self.open_bars += 1
                node = self.sum()
                self.take("|")
                self.open_bars -= 1
                return apply("abs", node)
            case "frac":
                return apply("/", self.atom(), self.atom())
            case "function":
                return self.function(token.text)
            case "d/d":
                return self.derivative(token.text)
            case "∫":
                return self.integral()
        raise Unreadable

    def numeral(self, text: str) -> Node:
        if not (numeral := read_numeral(text)):
            raise Unreadable
        value, slack = numeral.value, 0.0
        if numeral.alternative and "/" not in text and self.notation.prefers("thousands", False):
            value = numeral.alternative
        elif numeral.places and value * 10**numeral.places > 9 and text not in self.notation.exact:
            slack = 0.5 / 10**numeral.places
        return Node("number", text=text, value=float(value), slack=slack)

    def symbol(self, name: str) -> Node:
        if name == "e" and (self.peek() == "^" or self.notation.prefers("e", self.is_calculus())):
            return _E
        if name == "i":
            raise Unreadable  # Values here are real.
        if self.accept("_"):
            return Node("symbol", text=f"{name}_{self.atom().text}")
        node = self.notation.definitions.get(name)
        is_applied = name in "fghPF" and self.peek() == "(" and self.glued()
        if self.peek() != "'" and not (is_applied and (node or name in "fgPF")):
            return Node("symbol", text=name)
        if node is None:
            raise Unreadable
        variable = variable_of(node)
        while self.accept("'"):
            node = Node("derivative", (node,), variable)
        if self.peek() != "(" or (argument := self.atom()).text == variable:
            return node
        if node.kind == "derivative":
            raise Unreadable
        return substitute(node, {variable: argument})

    def is_calculus(self) -> bool:
        return self.notation.in_degrees is False or any(t.text == "ln" for t in self.tokens)

    def function(self, name: str) -> Node:
        name = {"√": "sqrt", "∛": "cbrt"}.get(name, name).replace("arc", "a")
        if name in ("sqrt", "cbrt"):
            return self.root(name)
        base = self.base() if name == "log" else None
        exponent = self.signed(self.atom) if self.accept("^") else None
        if name in PERIODIC and exponent and exponent.kind == "negate":
            name, exponent = "a" + name, None
        argument = self.argument()
        if base:
            node = apply("/", apply("ln", argument), apply("ln", base))
        elif name == "exp":
            node = apply("^", _E, argument)
        elif name in PERIODIC and _PI not in argument.walk() and self.in_degrees():
            node = apply(name, apply("*", argument, _DEGREE))
        elif name[1:] in PERIODIC and self.in_degrees():
            node = apply("/", apply(name, argument), _DEGREE)
        else:
            node = apply(name, argument)
        return apply("^", node, exponent) if exponent else node

    def in_degrees(self) -> bool:
        settled = self.notation.in_degrees
        return self.notation.prefers("degrees", True) if settled is None else settled

    def root(self, name: str) -> Node:
        is_indexed = self.peek() == "(" and self.tokens[self.index].text == "["
        degree = self.atom() if is_indexed else number(3) if name == "cbrt" else None
        node = self.atom()
        if self.peek(-1) != ")" and self.peek() == "symbol" and self.glued():
            node = self.factors(node) if self.notation.prefers("√2x", True) else node
        return apply("^", node, apply("/", number(1), degree)) if degree else apply("sqrt", node)

    def base(self) -> Node:
        if self.accept("_"):
            return self.atom()
        following = self.peek(1) if self.peek() == "number" and self.glued() else ""
        if following in ("(", "number"):
            return self.atom()
        if following == "symbol" and self.notation.prefers("log2x", not self.glued(1)):
            return self.atom()
        return number(10) if self.notation.prefers("log to base 10", not self.is_calculus()) else _E

    def argument(self) -> Node:
        """What follows a function's name: a bracket, or the `2x` of `sin 2x`."""
        if self.peek() in ("(", "|"):
            return self.atom()
        node = self.signed(self.power)
        while self.peek() in ("symbol", "constant") and (
            self.glued() or node.text in ("2", "3", "4")
        ):
            node = apply("*", node, self.power())
        if _PI in node.walk() and self.accept("/"):
            node = apply("/", node, self.atom())
        return node

    def derivative(self, text: str) -> Node:
        top, bottom = text.replace("^", "").replace("\u200b", "").split("/")
        name = top.lstrip("d2")
        node = self.notation.definitions.get(name) if name else self.factors()
        if node is None:
            raise Unreadable
        for _ in range(2 if "2" in top else 1):
            node = Node("derivative", (node,), bottom[1])
        return node

    def integral(self) -> Node:
        bounds = self.bounds()
        integrand = self.sum()
        variable = self.take().text if self.peek() == "differential" else variable_of(integrand)
        bounds = bounds or self.bounds()
        return Node("integral", (integrand, *bounds), variable)

    def bounds(self) -> tuple[Node, ...]:
        if not self.accept("_"):
            return ()
        lower = self.signed(self.atom)
        self.take("^")
        return lower, self.signed(self.atom)
