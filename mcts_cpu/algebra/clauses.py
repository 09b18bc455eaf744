"""Finds the stretches of maths in a line, and whether the writer asserts each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mcts_cpu.algebra.expressions import Node
from mcts_cpu.algebra.parsing import Notation, Unreadable, parse
from mcts_cpu.algebra.tokens import OPERAND_ENDS, OPERATORS, RELATIONS, tokenize
from mcts_cpu.notation.scanning import Token

MAX_LINE_CHARACTERS = 2000

_FEW_WORDS = 6
_SUPPOSES = re.compile(
    r"\b(?:if|whether|suppos|assum|try|tri(?:ed|al|es)|test|check|verif|guess|case|when|for|at"
    r"|either|maybe)(?:e|es|ed|ing|y|ying)?\b",
    re.IGNORECASE,
)
_DENIES = re.compile(
    r"\b(?:not?|nope|never|cannot|cant|\w+n['’]t|doesnt|isnt|reject\w*|discard\w*|ignor\w*|fails?"
    r"|exclud\w*|extraneous|invalid|impossible|undefined|false|wrong|contradict\w*|too)\b|[✗❌≠]",
    re.IGNORECASE,
)
_CONCLUDES = frozenset({"so", "therefore", "thus", "hence", "answer", "only"})
# Beside one of these words, a stretch of maths is only a part of what is meant.
_INFIX = "times|plus|minus|over|per|mod|modulo|remainder|rem|sec|cosec|csc|cot|sinh|cosh|tanh"
_BEGINS_EARLIER = re.compile(f"{_INFIX}|by|twice|half|than|root|power|lim|negative")
_ENDS_LATER = re.compile(f"{_INFIX}|more|less|squared|cubed|divided|multiplied|out|of|recurring")
BOUNDS = r"(?:from|between) (?:[a-z] ?= ?)?(\S+) (?:to|and) (?:[a-z] ?= ?)?([^\s,]*\w)"
_BOUNDS = re.compile(rf"(?<=[\]xt]),? ?\(?{BOUNDS}\)?")
_LOWERED = re.compile(r"(?<![\w^])([a-z])_?(?:[12₁₂]|\{[12](?:,2)?\}|1[,/]2)(?= ?=)")
_TABLE = re.compile(r"\\begin\{(?:array|tabular|\w?matrix)|\[asy\]")
_JOINS = (",", "or", "and")


class Side(NamedTuple):
    values: tuple[Node, ...]
    """Several for `±3` and for `2 or 3`."""
    text: str

    @property
    def node(self) -> Node:
        return self.values[0]

    @property
    def symbols(self) -> frozenset[str]:
        return self.node.symbols

    @property
    def is_number(self) -> bool:
        return all(value.bare.kind == "number" for value in self.values)


class Chain(NamedTuple):
    """`a = b = c`, `1 < x < 4`, or one side alone."""

    sides: tuple[Side, ...]
    signs: tuple[str, ...]
    join: str = ""
    """What stands between it and the chain before."""


@dataclass(frozen=True)
class Clause:
    """Chains that stand together, as in `x = 2 or x = 3`. None, if it cannot be read."""

    chains: tuple[Chain, ...]
    text: str
    before: str
    """The line up to the clause."""
    after: str
    continues: bool = False
    """It begins with an equals sign that nothing stands before."""
    is_supposed: bool = False
    is_denied: bool = False
    is_terse: bool = True
    """Its line is working, not prose."""

    @property
    def stands_alone(self) -> bool:
        """Whether its line is nothing else, but for a word such as "so" or "answer"."""
        words = set(re.findall(r"\w+", f"{self.before} {self.after}".lower()))
        return words <= _CONCLUDES | {"the", "is", "ans", "final"}

    @property
    def is_asserted(self) -> bool:
        return not (self.is_supposed or self.is_denied)


def denies(text: str) -> bool:
    return bool(_DENIES.search(text))


def read_clauses(line: str, notation: Notation) -> list[Clause]:
    if len(line) > MAX_LINE_CHARACTERS or _TABLE.search(line):
        return [Clause((), line, "", "", is_terse=False)]
    line = _BOUNDS.sub(r"_{\1}^{\2}", line)
    if _LOWERED.search(line) and notation.prefers(
        "x1 and x2 as roots", bool(re.search("[a-z]_?[1₁{]", line))
    ):
        line = _LOWERED.sub(lambda m: m[1] if m[1] in notation.variables else m[0], line)
    text, tokens = tokenize(line, notation)
    is_terse = sum(token.kind == "word" for token in tokens) <= _FEW_WORDS
    clauses = []
    for start, end in _runs(tokens):
        run, before, after = tokens[start:end], tokens[:start], tokens[end:]
        continues = run[0].kind in ("=", "≈") and not (before and before[-1].kind != "stop")
        try:
            _require_whole(before, run, after)
            chains = _chains(run[run[0].kind in ("=", "≈") :], text, notation)
        except (Unreadable, RecursionError):
            chains = ()
        lead, sentence = _scopes(text, before, run, after)
        clause = Clause(
            chains,
            _text_of(run, text),
            text[: run[0].start],
            text[run[-1].end :].lstrip("\u200b°"),
            continues,
            is_supposed=bool(_SUPPOSES.search(lead))
            or re.match(r"\s*\?", text[run[-1].end :]) is not None,
            is_denied=denies(sentence),
            is_terse=is_terse,
        )
        clauses.append(clause)
    return clauses


def _runs(tokens: list[Token]) -> Iterator[tuple[int, int]]:
    """The stretches between words and stops, less stray joins and the brackets of an aside."""
    start = 0
    for end in range(len(tokens) + 1):
        if end < len(tokens) and tokens[end].kind not in ("word", "stop"):
            continue
        first, last = start, end
        while first < last and tokens[first].kind in (*_JOINS, ")", ":"):
            first += 1
        while first < last and tokens[last - 1].kind in (*_JOINS, "(", ":"):
            last -= 1
        if first < last:
            yield first, last
        start = end + 1


def _scopes(
    text: str, before: list[Token], run: list[Token], after: list[Token]
) -> tuple[str, str]:
    """A supposition lasts to the end of its line, or a conclusion. A denial has its sentence."""
    conclusions = [token.end for token in before if token.text in _CONCLUDES]
    ends = [token.start for token in after if token.text in (*_CONCLUDES, ".", ";")]
    stops = [token.end for token in before if token.text in (".", ";")]
    lead = text[: run[0].start]
    if conclusions and denies(lead):
        lead = lead[conclusions[-1] :]
    return lead, text[max([0, *conclusions, *stops]) : min([len(text), *ends])]


def _require_whole(before: list[Token], run: list[Token], after: list[Token]) -> None:
    previous, following = before[-1:], after[:1]
    if previous and previous[0].kind == "word":
        is_amount = len(before) > 1 and before[-2].kind in OPERAND_ENDS | OPERATORS
        is_apart = len(run) > 1 and run[0].end < run[1].start
        kinds = [token.kind for token in run[:2]]
        if (
            _BEGINS_EARLIER.fullmatch(previous[0].text)
            or previous[0].end == run[0].start  # As in gcd(4, 6).
            and run[0].kind != "="
            or is_apart
            and (kinds == ["number", "symbol"] or kinds[0] in OPERATORS)
            or is_amount
            and previous[0].text in ("of", "is", "to", "in")
        ):
            raise Unreadable
    if following and following[0].kind == "word":
        goes_on = after[1:2] and after[1].kind in OPERATORS | RELATIONS and after[1].kind != "-"
        if goes_on or _ENDS_LATER.fullmatch(following[0].text) or following[0].start == run[-1].end:
            raise Unreadable


def _chains(run: list[Token], text: str, notation: Notation) -> tuple[Chain, ...]:
    chains: list[Chain] = []
    for join, tokens in _items(run):
        cuts = [at for at, token in enumerate(tokens) if token.kind in RELATIONS]
        parts = [tokens[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
        sides = tuple(_side(part, text, notation) for part in parts)
        if chains and not cuts and not sides[0].symbols and not chains[-1].sides[-1].symbols:
            *earlier, last = chains[-1].sides  # A further value, as in "x = 2 or 3".
            last = Side(last.values + sides[0].values, f"{last.text} or {sides[0].text}")
            chains[-1] = chains[-1]._replace(sides=(*earlier, last))
        else:
            chains.append(Chain(sides, tuple(tokens[at].kind for at in cuts), join))
    return tuple(chains)


def _items(run: list[Token]) -> Iterator[tuple[str, list[Token]]]:
    """Parts a list. A wide gap parts it too, and so does the space in `x = 2 y = 3`."""
    join, item, depth = "", list[Token](), 0
    for token, following in zip(run, [*run[1:], None], strict=False):
        depth += (token.kind == "(") - (token.kind == ")")
        if token.kind in _JOINS and not depth:
            if item:
                yield join, item
            join, item = token.kind, []
            continue
        if item and item[-1].kind in OPERAND_ENDS and any(t.kind in RELATIONS for t in item):
            gap = token.start - item[-1].end
            assigns = token.kind == "symbol" and following and following.kind == "="
            if gap and assigns or gap > 1 and token.kind in ("number", "symbol"):
                yield join, item
                join, item = ",", []
        item.append(token)
    yield join, item


def _side(tokens: list[Token], text: str, notation: Notation) -> Side:
    node = parse(tokens, notation)
    signs = ("+", "-") if node.has("±") else ("",)
    values = (node.map(lambda each: _with_sign(each, sign)) for sign in signs)  # noqa: B023
    return Side(tuple(values), _text_of(tokens, text))


def _with_sign(node: Node, sign: str) -> Node:
    if node.kind != "±":
        return node
    if node.operands[0].text != "0":
        return node._replace(kind=sign)
    return node.operands[1] if sign == "+" else Node("negate", node.operands[1:])


def _text_of(tokens: list[Token], text: str) -> str:
    return " ".join(text[tokens[0].start : tokens[-1].end].replace("\u200b", "").split())
