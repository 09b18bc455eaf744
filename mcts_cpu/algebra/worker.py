"""The child process in which SymPy solves, differentiates and integrates."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import Any

import sympy
from sympy.solvers.solvers import unrad

from mcts_cpu.algebra.expressions import Node
from mcts_cpu.core.worker import serve

_CONSTANTS = {"π": sympy.pi, "e": sympy.E}
_FUNCTIONS = {name: getattr(sympy, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan")}
_FUNCTIONS |= {"abs": sympy.Abs, "ln": sympy.log, "+": sympy.Add, "*": sympy.Mul, "^": sympy.Pow}
_OPERATIONS: dict[str, Callable[..., Any]] = _FUNCTIONS | {
    "-": operator.sub,
    "/": operator.truediv,
    "negate": operator.neg,
    "unit": operator.pos,
    "%": lambda a: a / 100,
    "!": sympy.factorial,
    "choose": sympy.binomial,
    "sqrt": sympy.sqrt,
}


def zeros(node: list[Any]) -> list[float]:
    """The real zeros of an algebraic expression, with those that squaring it would add."""
    expression = _to_sympy(node)
    found = []
    for variant in _without_bars(expression):
        if not variant.free_symbols:
            continue
        [unknown] = variant.free_symbols
        if not variant.is_rational_function(unknown):
            variant, change_of_variable = unrad(variant, unknown)
            assert not change_of_variable
        polynomial = sympy.Poly(variant.as_numer_denom()[0], unknown)
        is_small = polynomial.degree() <= 2
        found += sympy.roots(polynomial) if is_small else polynomial.sqf_part().nroots(n=20)
    return [value for value in map(_real, found) if value is not None]


def solutions(nodes: list[list[Any]]) -> list[dict[str, float]]:
    """Where all the expressions are 0, if that is at single points."""
    expressions = list(map(_to_sympy, nodes))
    unknowns = sorted(set().union(*(each.free_symbols for each in expressions)), key=str)
    found = sympy.solve(expressions, unknowns, dict=True, simplify=False)
    points = [{str(unknown): _real(each[unknown]) for unknown in unknowns} for each in found]
    return [point for point in points if None not in point.values()]  # type: ignore[misc]


def calculated(node: list[Any]) -> Node:
    """The expression with its derivatives and integrals worked out."""
    return _from_sympy(_to_sympy(node))


def _without_bars(expression: sympy.Expr) -> list[sympy.Expr]:
    bars = list(expression.atoms(sympy.Abs))
    choices = product(*([(bar, bar.args[0]), (bar, -bar.args[0])] for bar in bars))
    return [expression.subs(choice) for choice in choices]


def _real(value: sympy.Expr) -> float | None:
    number = complex(value.evalf(20))
    return number.real if abs(number.imag) <= 1e-12 * abs(number) else None


def _to_sympy(node: list[Any]) -> sympy.Expr:
    kind, operands, text, value, _ = node
    if kind == "number":
        return _CONSTANTS.get(text) or sympy.Rational(Fraction(value).limit_denominator(10**12))
    values = list(map(_to_sympy, operands))
    variable = sympy.Symbol(text, real=True)
    match kind:
        case "symbol":
            return variable
        case "derivative":
            return values[0].diff(variable)
        case "integral":
            return sympy.integrate(values[0], (variable, *values[1:]))
        case "between":
            return values[0].subs(variable, values[2]) - values[0].subs(variable, values[1])
    return _OPERATIONS[kind](*values)


def _from_sympy(expression: sympy.Expr) -> Node:
    if expression.is_number:
        return Node("number", text=str(expression), value=float(expression))
    if expression.is_Symbol:
        return Node("symbol", text=expression.name)
    operands = tuple(map(_from_sympy, expression.args))
    if expression.func is sympy.exp:
        return Node("^", (Node("number", text="e", value=float(sympy.E)), *operands))
    [kind] = [name for name, function in _FUNCTIONS.items() if expression.func is function]
    if len(operands) == 1:
        return Node(kind, operands)
    return reduce(lambda a, b: Node(kind, (a, b)), operands)


if __name__ == "__main__":
    serve(zeros, solutions, calculated)
