"""Look for one operation that leads from known values to a value that appears unexplained."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

from mcts_cpu.check.symbolic.knowledge import ALWAYS_KNOWN
from mcts_cpu.check.symbolic.quantities import Quantity, round_off
from mcts_cpu.notation.units import unit_of

MAX_TERMS = 8  # the latest unused values that a longer sum is looked for among
MAX_MIXED_TERMS = 4  # among more values, two operations would fit by chance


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
    is_natural: bool = False  # times or over a condition or a unit's size, which is seldom chance


def amounts(sources: Iterable[Source]) -> list[Source]:
    """Those that are not a share or a multiple of something else."""
    return [source for source in sources if not source.quantity.scales]


def derive(
    value: float, sources: Sequence[Source], unused: Sequence[Source], constants: set[float]
) -> Derivation | None:
    """The likeliest way to a value: the one that accounts for the most unused values."""
    ways = [*_from_pairs(value, sources, constants), *_from_unused(value, unused)]

    def merit(way: Derivation) -> tuple[int, int, int]:
        explained = sum(source in unused and source.quantity.value != 1 for source in way.inputs)
        return explained, len(way.inputs), -len(way.text)

    return max(ways, key=merit, default=None)


def _from_pairs(
    value: float, sources: Sequence[Source], constants: set[float]
) -> Iterator[Derivation]:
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
                yield Derivation(f"{x:.10g} {sign} {y:.10g}", inputs, sign in "×÷" and is_cued)


def _are_addable(terms: Sequence[Source]) -> bool:
    """Years are not added to marbles, nor dollars to hours."""
    units = [unit_of(term.quantity.unit) for term in terms if term.quantity.noun]
    return len({unit and unit.dimension for unit in units}) <= 1


def _from_unused(value: float, unused: Sequence[Source]) -> Iterator[Derivation]:
    """A longer sum, or two operations, as in "2 less than 4 times 125"."""
    for size in (3, 4):
        for group in combinations(amounts(unused)[-MAX_TERMS:], size):
            if round_off(sum(source.quantity.value for source in group)) == value:
                yield Derivation(" + ".join(source.quantity.text for source in group), group)
    terms = [source for source in unused if source.quantity.value != 1]
    for group in permutations(terms, 3) if len(terms) <= MAX_MIXED_TERMS else ():
        a, b, c = (source.quantity.value for source in group)
        outcomes = {"{} × {} + {}": a * b + c, "{} × {} - {}": a * b - c, "{} - {} - {}": a - b - c}
        outcomes |= {"{} × {} × {}": a * b * c, "({} + {}) × {}": (a + b) * c}
        for pattern, outcome in outcomes.items():
            if round_off(outcome) == value:
                yield Derivation(pattern.format(*(source.quantity.text for source in group)), group)
