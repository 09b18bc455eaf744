"""Find the equalities in a text: which tokens belong to each side of each sign."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from sympy import Expr, Rational, nan

from mcts_cpu.arithmetic.expressions import Node, Unreadable, evaluate, parse
from mcts_cpu.notation.scanning import Token
from mcts_cpu.notation.tokens import OPERATORS, RELATIONS, tokenize

_NOTE = re.compile(r"<<([^<>\n]{0,300})>>")
_PROSE = frozenset({"word", "stop", "line"})
_PLAIN_NUMBER = re.compile(r"[( -]*(?:number(?: / number)?|frac(?: \( number \)){2})[ )%]*")


@dataclass(frozen=True)
class Side:
    """An expression on one side of an equals sign."""

    tokens: list[Token]
    tree: Node
    whole: bool  # false if it may be only a part of what the writer meant

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @cached_property
    def numbers(self) -> list[Token]:
        return [token for token in self.tokens if token.kind == "number"]

    @cached_property
    def variables(self) -> set[str]:
        return {token.text for token in self.tokens if token.kind == "variable"}

    @cached_property
    def operations(self) -> set[str]:
        return {node.kind for node in self.tree.walk() if node.operands} - {"negate", "%"}

    @cached_property
    def is_number(self) -> bool:
        """Whether it is a number or a simple fraction, with nothing left to work out."""
        kinds = " ".join(token.kind for token in self.tokens)
        signs = {token.text for token in self.tokens if token.kind == "/"}
        return bool(_PLAIN_NUMBER.fullmatch(kinds)) and signs <= {"/"}

    @cached_property
    def value(self) -> Expr:
        """Its exact value; `nan` if it has a variable or cannot be worked out."""
        try:
            return evaluate(self.tree, literal_value)
        except Unreadable:
            return nan


@dataclass(frozen=True)
class Equality:
    """One link of a chain `a = b = c`."""

    left: Side
    right: Side
    sign: str  # "=", "≈" or "is"
    continues: bool  # its left side is the right side of another sign
    is_continued: bool  # its right side is the left side of another sign


def literal_value(token: Token) -> Expr:
    """The value of a number as it stands."""
    if token.numeral is None:
        raise Unreadable
    return Rational(*token.numeral.value.as_integer_ratio())


def find_equalities(text: str) -> list[Equality]:
    """The equalities in a text, in reading order, with those in GSM8K's `<<…>>` notes."""
    found = list(_in_tokens(tokenize(_NOTE.sub(lambda note: " " * len(note[0]), text))))
    for note in _NOTE.finditer(text):
        tokens = tokenize(note[1])
        for token in tokens:
            token.start, token.end = token.start + note.start(1), token.end + note.start(1)
        found += _in_tokens(tokens)
    return sorted(found, key=lambda equality: equality.right.start)


def _in_tokens(tokens: list[Token]) -> Iterator[Equality]:
    for is_prose, group in groupby(tokens, key=lambda token: token.kind in _PROSE):
        if not is_prose:
            yield from _in_chain(list(group))


def _in_chain(tokens: list[Token]) -> Iterator[Equality]:
    signs = [index for index, token in enumerate(tokens) if token.kind in RELATIONS]
    edges = [-1, *signs, len(tokens)]
    previous = None
    for number, index in enumerate(signs):
        before, after = tokens[edges[number] + 1 : index], tokens[index + 1 : edges[number + 2]]
        continues = previous is not None and len(previous.tokens) == len(before)
        left = previous if continues else _side_ending(before)
        right = previous = _side_beginning(after)
        if left and right:
            is_continued = number + 1 < len(signs) and len(right.tokens) == len(after)
            yield Equality(left, right, tokens[index].kind, continues, is_continued)


def _side_ending(tokens: list[Token]) -> Side | None:
    """The expression that the tokens end with."""
    start, depth = len(tokens), 0
    while start and tokens[start - 1].kind != "unknown":
        kind = tokens[start - 1].kind
        depth += (kind == ")") - (kind == "(")
        if depth < 0 or kind == "number" and start < len(tokens) and tokens[start].numeral:
            break
        start -= 1
    whole = start == 0 or depth < 0 and start == 1 and tokens[0].text != "{"
    tokens = tokens[start:]
    if len(tokens) > 1 and tokens[0].kind in OPERATORS and not _is_negative(tokens):
        # After a label's colon the calculation is complete; after another sign it is not.
        whole, tokens = whole and tokens[0].kind == ":", tokens[1:]
    try:
        tree, length = parse(tokens)
    except Unreadable:
        return None
    return Side(tokens, tree, whole) if length == len(tokens) else None


def _is_negative(tokens: list[Token]) -> bool:
    sign, operand = tokens[:2]
    return sign.kind == "-" and operand.start - sign.end <= ("$" in operand.unit)


def _side_beginning(tokens: list[Token]) -> Side | None:
    """The expression that the tokens begin with."""
    try:
        tree, length = parse(tokens)
    except Unreadable:
        return None
    rest = [token.text for token in tokens[length:]]
    return Side(tokens[:length], tree, whole=rest in ([], [")"], ["}"], ["]"], ["("], [":"]))
