"""The scorer's child process: compares LaTeX with math_verify.

Only expressions and matrices come here: it loses parts of lists, sets and relations.
"""

import logging
import re
import zlib
from dataclasses import replace
from functools import lru_cache
from typing import Any

import sympy
from math_verify import LatexExtractionConfig, parse, verify

from mcts_cpu.core.worker import serve

DIGITS = 50
TOLERANCE = sympy.Rational(1, 10**40)

# Units are gone by now, and math_verify would take the "ab" of "2ab" for one.
_LATEX = LatexExtractionConfig(
    boxed_match_priority=0,
    normalization_config=replace(LatexExtractionConfig().normalization_config, units=False),
)
_CAPITAL = re.compile(
    r"\\(?:text|operatorname|mathbb|begin|end)\{[^{}]*\}"
    r"|(?P<capital>[A-Z]|\\(?:Delta|Theta|Lambda|Sigma|Phi|Psi|Omega)\b)(?P<index>_\w|_\{[^{}]*\})?"
    r"|\\[a-zA-Z]+|\^\{?T\b|_\w|_\{[^{}]*\}"
)


def equal(prediction: str, gold: str) -> bool:
    """Ask math_verify, unless the numbers differ: it rounds, so tiny ones all look alike to it."""
    ours, theirs = _evaluate(prediction), _evaluate(gold)
    if len(ours) == len(theirs) and not all(map(_close, ours, theirs)):
        return False
    return verify(_parse(gold), _parse(prediction), timeout_seconds=None)


def approximate(latex: str) -> float | None:
    """Return the value of an answer that is one real number, else None."""
    numbers, parsed = _evaluate(latex), _parse(latex)[0]
    if len(numbers) != 1 or parsed.is_Matrix or {s.name for s in parsed.free_symbols} - {"i"}:
        return None
    real, imaginary = numbers[0].as_real_imag()
    return float(real) if abs(imaginary) <= abs(real) * TOLERANCE else None


def proportion(sign: str, *sides: str) -> bool:
    """Whether two relations, each with a variable, are the same once all is on one side."""
    a, b, c, d = (_exact(_parse(side)[0]) for side in sides)
    ours, theirs = a - b, c - d
    if sign == "=":  # y = 1/x is xy = 1
        ours, theirs = (each.as_numer_denom()[0] for each in (ours, theirs))
    first, *others = (_number(ours, at) / _number(theirs, at) for at in ("", "a", "b"))
    is_constant = first.is_finite and first != 0 and all(_close(first, other) for other in others)
    return is_constant and (sign in ("=", r"\ne") or bool(first > 0))


@lru_cache(maxsize=4096)
def _parse(latex: str) -> list[Any]:
    boxed = rf"\boxed{{{_CAPITAL.sub(_renamed, latex)}}}"
    return parse(boxed, [_LATEX], extraction_mode="first_match", parsing_timeout=None)


def _renamed(found: re.Match[str]) -> str:
    """Give a capital a name of its own. To math_verify R is r, E is e and I is imaginary."""
    if not found["capital"]:
        return found[0]
    index = (found["index"] or "").strip("_{}")
    return f" u_{{{zlib.crc32((found['capital'] + index).encode())}}}"


def _close(a: Any, b: Any) -> bool:
    return bool(a == b or (a.is_finite and b.is_finite and abs(a - b) <= abs(a) * TOLERANCE))


@lru_cache(maxsize=4096)
def _evaluate(latex: str) -> list[Any]:
    """Return the values of an answer's entries at a fixed point, where they are known."""
    try:
        parsed = _exact(_parse(latex)[0])
        return [_number(entry) for entry in (parsed if parsed.is_Matrix else [parsed])]
    except Exception:  # SymPy raises many kinds; math_verify then decides alone
        return []


def _exact(expression: Any) -> Any:
    exact = {decimal: sympy.Rational(str(decimal)) for decimal in expression.atoms(sympy.Float)}
    return expression.xreplace(exact).doit()


def _number(expression: Any, salt: str = "") -> Any:
    point = {symbol: _stand_in(symbol.name, salt) for symbol in expression.free_symbols}
    number = expression.evalf(DIGITS, subs=point, strict=True)
    if number is sympy.nan or not all(part.is_Number for part in number.as_real_imag()):
        raise ValueError(number)
    return number


def _stand_in(name: str, salt: str) -> Any:
    spread = zlib.crc32((salt + name).encode()) ** 2 % 2**32
    return sympy.I if name == "i" else sympy.Rational(spread + 2**32, 2**32 + 15)


if __name__ == "__main__":
    logging.disable()
    equal(r"\frac{x}{2} + \sqrt{3}", "y")  # slow first-use imports belong before the handshake
    serve(equal, approximate, proportion)
