"""Say in a few words why an equality is false."""

from sympy import Expr

from mcts_cpu.arithmetic.equalities import Side
from mcts_cpu.notation.numerals import write_like
from mcts_cpu.notation.units import unit_of


def show(value: Expr, model: str = "") -> str:
    """A value for a message: exact where that is short, else approximate."""
    return write_like(value, model) or f"about {value.evalf(6)!s}"


def display(side: Side, text: str) -> str:
    """A side as a reader would like to see it: its signs made plain, without its units."""
    if any(token.kind in ("frac", "binom", "sqrt") or token.text == "{" for token in side.tokens):
        return " ".join(text[side.start : side.end].split())
    signs = {"*": " × ", "+": " + ", "-": " - ", ":": " ÷ ", "^": "^", "%": "%"}
    pieces = []
    for before, token in zip([None, *side.tokens], side.tokens, strict=False):
        piece = signs.get(token.kind, token.text)
        if token.kind == "/" and token.text != "/":
            piece = " ÷ "
        if token.kind == "-" and (before is None or before.kind not in ("number", ")", "%", "!")):
            piece = "-"
        pieces.append(piece)
    return "".join(pieces)


def explain(worked: Side, exact: Expr, stated: Side, text: str) -> str:
    """As in "5 × 11 is 55, not 50"."""
    written = display(stated, text) if stated.operations or stated.tree.kind != "number" else ""
    written = written or stated.numbers[0].text
    percent = "%" if stated.tree.kind == "%" else ""
    value = show(exact, written if stated.is_number else "")
    shown = display(worked, text)
    is_sum = worked.operations <= {"+", "-"}
    if is_sum and len({unit_of(number.unit) for number in worked.numbers} - {None}) > 1:
        units = [word for word in worked.numbers[-1].unit[:1] if word != "$"]
        shown = " ".join([*text[worked.start : worked.end].split(), *units])
    return f"{shown} is {value}{percent}, not {written}"
