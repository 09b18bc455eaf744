"""Look for one operation that leads from known values to a value that appears unexplained."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

from mcts_cpu.check.symbolic.knowledge import ALWAYS_KNOWN
from mcts_cpu.check.symbolic.quantities import Quantity, round_off
from mcts_cpu.notation.units import unit_of

MAX_TERMS = 8  # the latest unused values that a longer sum is looked for among
MAX_MIXED_TERMS = 4


@dataclass(frozen=True, eq=False)
class Source:
    """A condition of the problem (step 0) or the result of a step."""

    quantity: Quantity
    step: int

    def __str__(self) -> str:
        origin = f"step {self.step}" if self.step else "the problem"
        return f"{self.quantity.text} from {origin}"


@dataclass(frozen=True)
class Derivation:
    """A calculation that no step shows."""

    text: str
    inputs: tuple[Source, ...]
    unused_inputs: int  # how many of its inputs the solution has no other use for
    is_natural: bool  # a product or quotient with a condition or a unit's size, seldom chance


def derive(
    value: float, sources: Sequence[Source], unused: Sequence[Source], constants: set[float]
) -> Derivation | None:
    """The likeliest way to a value: the one that accounts for the most unused values."""
    found = [
        Derivation(
            text, inputs, sum(s in unused and s.quantity.value != 1 for s in inputs), is_natural
        )
        for text, inputs, is_natural in [
            *_from_pairs(value, sources, constants),
            *_sums(value, unused),
            *_two_operations(value, unused),
        ]
    ]
    return max(
        found, key=lambda way: (way.unused_inputs, len(way.inputs), -len(way.text)), default=None
    )


def _from_pairs(
    value: float, sources: Sequence[Source], constants: set[float]
) -> Iterator[tuple[str, tuple[Source, ...], bool]]:
    terms: list[tuple[float, Source | None]] = [(c, None) for c in sorted(constants) if c]
    terms += [(factor, source) for source in sources for factor in source.quantity.factors]
    terms.sort(key=lambda term: -term[0])
    for (a, first), (b, second) in combinations([term for term in terms if term[0]], 2):
        if first is second:
            continue
        outcomes = [(a * b, a, "×", b), (a / b, a, "÷", b), (b / a, b, "÷", a)]
        outcomes += [(a + b, a, "+", b), (a - b, a, "-", b)]
        for outcome, x, sign, y in outcomes:
            if abs(outcome - value) > 1e-8 * value:
                continue
            inputs = tuple(source for source in (first, second) if source)
            as_written = all(source.quantity.value in (a, b) for source in inputs)
            is_cued = len(inputs) == 2 or (b if first else a) not in ALWAYS_KNOWN
            can_add = as_written and _are_addable(inputs) and (len(inputs) == 2 or b == 1)
            if sign in "×÷" or can_add:
                yield f"{x:.10g} {sign} {y:.10g}", inputs, sign in "×÷" and is_cued


def _are_addable(terms: Sequence[Source]) -> bool:
    """Years are not added to marbles, nor dollars to hours."""
    units = [unit_of(term.quantity.unit) for term in terms if term.quantity.noun]
    return len({unit and unit.dimension for unit in units}) <= 1


def _sums(value: float, unused: Sequence[Source]) -> Iterator[tuple[str, tuple[Source, ...], bool]]:
    terms = [source for source in unused if not source.quantity.scales][-MAX_TERMS:]
    for size in (3, 4):
        for group in combinations(terms, size):
            if round_off(sum(source.quantity.value for source in group)) == value:
                yield " + ".join(source.quantity.text for source in group), group, False


def _two_operations(
    value: float, unused: Sequence[Source]
) -> Iterator[tuple[str, tuple[Source, ...], bool]]:
    """Such as "2 less than 4 times 125". Among more values, one would fit by chance."""
    terms = [source for source in unused if source.quantity.value != 1]
    for group in permutations(terms, 3) if len(terms) <= MAX_MIXED_TERMS else ():
        a, b, c = (source.quantity.value for source in group)
        outcomes = {"{} × {} + {}": a * b + c, "{} × {} - {}": a * b - c, "{} - {} - {}": a - b - c}
        outcomes |= {"{} × {} × {}": a * b * c, "({} + {}) × {}": (a + b) * c}
        for pattern, outcome in outcomes.items():
            if round_off(outcome) == value:
                yield pattern.format(*(source.quantity.text for source in group)), group, False
