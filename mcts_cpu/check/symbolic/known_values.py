"""What a solution knows at each step, and what it never makes use of."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mcts_cpu.check.symbolic.derivations import Source
from mcts_cpu.check.symbolic.knowledge import common_knowledge
from mcts_cpu.check.symbolic.mental_arithmetic import mixed_measure, substitutes
from mcts_cpu.check.symbolic.quantities import Quantity, conversions, round_off, values_of
from mcts_cpu.check.symbolic.steps import ParsedStep, words_of
from mcts_cpu.notation.units import units_in

MAX_SOURCES = 30  # the latest values that a derivation or a misquotation is looked for among


class KnownValues:
    """Starts from the problem, and is told the steps one by one."""

    def __init__(self, problem: str, givens: list[Quantity], steps: Sequence[ParsedStep]) -> None:
        self.problem = problem
        self.steps = steps
        self.givens = givens
        self.words = words_of(problem)
        self.units = units_in(problem).union(*(units_in(step.text) for step in steps))
        self.sources = [Source(given, 0) for given in self.givens]
        self.stated: set[float] = set()  # values as they were written
        self.implied: set[float] = set()  # their other forms, such as 0.8 for 20%
        self.used_mentally: set[float] = set()  # conditions behind a value that is only stated
        self.constants = common_knowledge(self.words)
        self.uses_left = Counter(given.value for given in self.givens)
        self.mentions = Counter(value for step in steps for value in values_of(step.numbers))
        self._last_use = {value: n for n, step in enumerate(steps, 1) for value in step.used}
        self._has_percentages = any("percent" in s.words for s in steps) or "percent" in self.words
        self._forms: dict[Quantity, frozenset[float]] = {}
        self._learn(self.givens)
        self._used_givens = self._find_used_givens()
        self._allow_mental_arithmetic()

    def _allow_mental_arithmetic(self) -> None:
        """Count a condition as used where mental arithmetic takes it in another shape."""
        known = values_of(self.givens) | values_of(r for s in self.steps for r in s.results)
        for given in self.givens[-MAX_SOURCES:]:
            if values := substitutes(given, self.problem, self.steps, known):
                self._accept(values, given)
        for larger, smaller in pairwise(self.givens):
            if values := mixed_measure(larger, smaller) & self.mentions.keys():
                self._accept(values, larger, smaller)

    def _accept(self, values: set[float], *conditions: Quantity) -> None:
        self.stated |= values
        self.uses_left.update(values)
        self.used_mentally |= values_of(conditions)
        self._used_givens |= values_of(conditions)

    def _find_used_givens(self) -> set[float]:
        """The values that are used where no fresh result of a step accounts for them."""
        used: set[float] = set()
        fresh: set[float] = set()
        for step in self.steps:
            used |= step.used - fresh
            fresh = fresh - step.used | values_of(step.results)
        return used

    def record(self, number: int) -> None:
        """Take a step's values as known from now on."""
        step = self.steps[number - 1]
        self._learn(step.numbers + step.results)
        self.sources += [Source(result, number) for result in step.results]
        self.uses_left.update({result.value for result in step.results})
        self.uses_left.subtract({operand.value for operand in step.operands})
        self.words |= step.words

    def _learn(self, numbers: list[Quantity]) -> None:
        self.stated |= values_of(numbers)
        self.implied.update(*map(self.forms, numbers))

    def forms(self, number: Quantity) -> frozenset[float]:
        """The ways to write a number, in the units that the problem and the solution use."""
        if number not in self._forms:
            forms = number.forms
            if number.scales and number.text.isalpha() and not self._has_percentages:
                forms = frozenset(number.factors)  # "twice" is 200 only among percentages
            self._forms[number] = forms | conversions(number, self.units)
        return self._forms[number]

    @property
    def recent(self) -> list[Source]:
        return self.sources[-MAX_SOURCES:]

    @property
    def unused(self) -> list[Source]:
        return [source for source in self.recent if self.is_unused(source)]

    @property
    def ignored(self) -> list[Source]:
        """The conditions that no step so much as mentions."""
        return [source for source in self.unused if not self.mentions[source.quantity.value]]

    def is_unused(self, source: Source) -> bool:
        """Whether no calculation takes it up. A word such as "one" is seldom a condition."""
        quantity = source.quantity
        if quantity.text.isalpha() and quantity.value <= 1 and not quantity.scales:
            return False
        forms = self.forms(quantity) | {quantity.value}
        if source.step == 0:
            return forms.isdisjoint(self._used_givens)
        return not any(self.is_used_after(form, source.step - 1) for form in forms)

    def is_used_after(self, value: float, number: int) -> bool:
        return self._last_use.get(value, 0) > number

    def is_stated(self, number: Quantity) -> bool:
        """Whether it was given or worked out, or is such a value rounded."""
        if (
            number.value in self.stated
            or number.scales
            and round_off(number.value / 100) in self.stated
        ):
            return True
        places = len(number.text.partition(".")[2])
        return any(
            not value.is_integer() and 0 < round_off(abs(value - number.value) * 10**places) < 1
            for source in self.recent
            for value in source.quantity.forms
            if places or value == source.quantity.value > 1
        )
