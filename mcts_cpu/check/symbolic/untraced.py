"""A number with no evident source, and the clues to where it came from."""

from collections.abc import Iterable
from functools import cached_property

from mcts_cpu.check.symbolic.derivations import Derivation, Source, amounts, derive
from mcts_cpu.check.symbolic.knowledge import common_knowledge
from mcts_cpu.check.symbolic.known_values import MAX_SOURCES, KnownValues
from mcts_cpu.check.symbolic.new_facts import announces, argues_from_new_fact
from mcts_cpu.check.symbolic.quantities import Quantity, relative_gap, values_of

SMALL_COUNT = 10  # up to here a number may come from counting the things that are named


class UntracedNumber:
    """A number in a step, seen when the steps before it have been recorded.

    A condition or a result is *unused* if no calculation takes it up.
    """

    def __init__(self, quantity: Quantity, step_number: int, known: KnownValues) -> None:
        self.quantity = quantity
        self.value = quantity.value
        self.step_number = step_number
        self.known = known
        self.step = known.steps[step_number - 1]
        self.own_results = [Source(result, step_number) for result in self.step.results]
        self.prose_values = values_of(self.step.prose)
        self.constants = known.constants | common_knowledge(self.step.words)

    @property
    def is_familiar(self) -> bool:
        """Whether it is a constant of the subject, or another form of a known value."""
        return self.value in self.constants or self.value in self.known.implied

    @property
    def may_be_count(self) -> bool:
        return self.value <= SMALL_COUNT and self.value.is_integer()

    @property
    def is_in_prose(self) -> bool:
        return self.value in self.prose_values

    @property
    def is_conclusion(self) -> bool:
        return self.step_number == len(self.known.steps) and not self.step.claims

    @cached_property
    def is_announced(self) -> bool:
        return announces(self.step, self.quantity, self.known.words)

    @cached_property
    def cites_new_fact(self) -> bool:
        return self.is_announced or argues_from_new_fact(self.step, self.known.words)

    @cached_property
    def derivation(self) -> Derivation | None:
        earlier = [own for own in self.own_results if own.quantity.start < self.quantity.start]
        sources = (self.known.recent + earlier)[-MAX_SOURCES:]
        unused = [source for source in sources if self.known.is_unused(source)]
        return derive(self.value, sources, unused, self.constants)

    @property
    def inputs(self) -> tuple[Source, ...]:
        return self.derivation.inputs if self.derivation else ()

    @property
    def unused_inputs(self) -> int:
        """How many unused values its derivation finds a use for."""
        return sum(s.quantity.value != 1 and self.known.is_unused(s) for s in self.inputs)

    @property
    def is_derived_in_words(self) -> bool:
        """Whether the step names a value that it follows from."""
        return any(source.quantity.value in self.prose_values for source in self.inputs)

    @cached_property
    def replaceable(self) -> list[Source]:
        """What it may stand in for: unused values, and those that the step only names."""
        named = self.prose_values - values_of(self.step.operands)
        only_named = [s for s in amounts(self.known.recent) if s.quantity.value in named]
        return self.known.unused + only_named

    def nearest(self, sources: Iterable[Source], within: float) -> Source | None:
        """The source nearest in size, if the gap is small enough."""
        gaps = [
            (relative_gap(self.value, value), source)
            for source in sources
            for value in (
                source.quantity.forms if source.quantity.scales else [source.quantity.value]
            )
            if value != self.value
        ]
        smallest, source = min(gaps, key=lambda pair: pair[0], default=(1.0, None))
        return source if smallest <= within else None
