"""One problem's search, with its limits on tokens and time."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from mcts_cpu.core.driver import Task
from mcts_cpu.core.requests import BudgetSpent
from mcts_cpu.core.state import State
from mcts_cpu.limits import require_number
from mcts_cpu.search.loop import Search
from mcts_cpu.solving.settings import Settings
from mcts_cpu.solving.solution import Alternative, Solution

_RESCUE_TOKENS = 16
"""Held back from --max-tokens until there is an answer, so that one can still be forced."""


class Attempt:
    def __init__(self, search: Search, settings: Settings, *, simulated: bool) -> None:
        self.search = search
        self.settings = settings
        self.meter = search.root.state.prompt.meter
        self.on_iteration: Callable[[Attempt], None] = lambda _attempt: None
        self._simulated = simulated

    def run(self, *, width: int = 1, time_limit: float | None = None) -> Task[Solution]:
        require_number("time-limit", time_limit, above=0)
        meter, cap = self.meter, self.settings.max_tokens or math.inf
        meter.max_tokens = cap - min(_RESCUE_TOKENS, cap)
        meter.deadline = time.monotonic() + (time_limit or math.inf)

        def after_iteration() -> None:
            meter.max_tokens = cap
            self.on_iteration(self)

        self.search.on_iteration = after_iteration
        if time_limit or self.settings.max_tokens:
            # Under a limit, one finished solution is worth more than several begun.
            yield from self.search.run(1)
        yield from self.search.run(self.settings.iterations, width)
        if not self.search.history:
            meter.max_tokens, meter.deadline = cap, math.inf
            with suppress(BudgetSpent):
                yield from self.search.conclude()
        self.search.root.drop_unvisited()
        return self.solution()

    @property
    def budget_share(self) -> float:
        """How near the search is to its limit of iterations or of tokens, from 0 to 1."""
        tokens = self.meter.generated_tokens / (self.settings.max_tokens or math.inf)
        return max(tokens, len(self.search.history) / self.settings.iterations)

    def stop(self) -> None:
        """Have `run` end as it would at its time limit."""
        self.meter.deadline = -math.inf

    def solution(self) -> Solution:
        """The best answer so far."""
        search = self.search
        best: State = search.history[-1].best.state if search.history else search.root.state
        confidence, shares, independent = None, {}, 0
        if not self.settings.is_guided:
            tally = search.tally()
            independent = tally.total()
            shares = {each: n / independent for each, n in tally.most_common() if each is not None}
            confidence = shares.pop(search.pooled_answer(best) or "", 0.0)
        return Solution(
            answer=best.answer,
            solution=best.solution.strip(),
            forced=best.is_forced,
            confidence=confidence,
            alternatives=tuple(Alternative(*share) for share in shares.items()),
            independent_rollouts=independent,
            iterations=len(search.history),
            generated_tokens=self.meter.generated_tokens,
            simulated=self._simulated,
            tree=search.root,
            repairs=best.repairs,
        )
