"""Values that mental arithmetic puts in the place of a condition."""

import re
from collections.abc import Sequence

from mcts_cpu.check.symbolic.quantities import Quantity, round_off, values_of
from mcts_cpu.check.symbolic.steps import ParsedStep
from mcts_cpu.notation.units import unit_of

_IN_COMPANY = re.compile(r"\b(?:(?:[A-Z]\w*|s?he|me) and(?: [a-z]+)?|with (?:his|her|my|their)) $")


def substitutes(
    given: Quantity, problem: str, steps: Sequence[ParsedStep], known: set[float]
) -> set[float]:
    """The operands that do a condition's work, if the solution never writes it down."""
    operands = values_of(operand for step in steps for operand in step.operands)
    if given.scales or given.value in operands:
        return set()
    if given.value + 1 in operands and _IN_COMPANY.search(problem[: given.start][-40:]):
        return {given.value + 1}  # Jo and her 4 friends are 5
    later: set[float] = set()
    for step in reversed(steps):
        values = values_of(step.operands)
        for rounded in values - known:
            if _is_round(rounded, given.value):
                rest = round_off(abs(given.value - rounded))
                if rest in later - known:
                    return {rounded, rest}  # 28 as 20 and 8, or as 30 less 2
                if (
                    corrections := {round_off(rest * factor) for factor in values - {rounded}}
                    & later
                ):
                    return {rounded, *corrections}  # 6 × 19 as 6 × 20 less 6
        later |= values
    return set()


def mixed_measure(larger: Quantity, smaller: Quantity) -> set[float]:
    """An amount such as "1 hour 45 minutes", in either of its units."""
    big, small = unit_of(larger.unit), unit_of(smaller.unit)
    is_adjacent = smaller.start - larger.start <= len(f"{larger.text} kilometres and ")
    if not (big and small and is_adjacent and big.dimension == small.dimension):
        return set()
    ratio = float(big.size / small.size)
    total = larger.value * ratio + smaller.value
    return {round_off(total), round_off(total / ratio)} if ratio > 1 else set()


def _is_round(value: float, original: float) -> bool:
    """Whether it is a round number of about the original's size."""
    unit = 10 if original.is_integer() else 1
    return value % unit == 0 and original / 2 <= value <= original * 2
