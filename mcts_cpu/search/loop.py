"""The search loop: cycles of the four phases, within limits on iterations, tokens and time."""

import itertools
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from mcts_cpu.core.driver import Group, Task, complete, report, result_of
from mcts_cpu.core.requests import BudgetSpent
from mcts_cpu.core.state import Policy, State
from mcts_cpu.errors import WrongType
from mcts_cpu.search.batch import Batch
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.options import SearchOptions
from mcts_cpu.search.phases import backpropagate, iterate
from mcts_cpu.search.solution import Alternative, Iteration, Solution
from mcts_cpu.search.strategy import Reward, Rollout, Strategy, Uct
from mcts_cpu.search.vote import Tally

_RESCUE_TOKENS = 16
"""Held back from --max-tokens until there is an answer, so that one can still be forced."""


@dataclass
class Search:
    """One tree. No decision reads the budget, so a short search is the beginning of a long one."""

    root: MCTSNode
    policy: Policy
    strategy: Strategy
    is_vote: bool = False
    """Whether no reward steers the rollouts, so that their agreement is evidence."""
    is_simulated: bool = False
    history: list[Iteration] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.meter = self.root.state.prompt.meter
        self._max_tokens = self.root.options.max_tokens or math.inf
        self._tally = Tally()
        self._is_interrupted = False
        self._begun = itertools.count()
        self.stop_reason: str | None = None

    def run(
        self, *, width: int = 1, time_limit: float | None = None, batch: Batch | None = None
    ) -> Task[Solution]:
        """Search, reporting a `Solution` after each iteration.

        Up to `width` are open at a time, as far as a shared `batch` has room for more than one.
        """
        meter, iterations = self.meter, self.root.options.iterations
        meter.max_tokens = max(0, self._max_tokens - _RESCUE_TOKENS)
        meter.deadline = min(meter.deadline, time.monotonic() + (time_limit or math.inf))
        # Under a limit, one finished solution is worth more than several begun.
        begins_alone = bool(time_limit or self.root.options.max_tokens or batch)
        try:
            yield from self._search(width, batch or Batch(), begins_alone)
        except BudgetSpent:
            is_late = time.monotonic() > meter.deadline
            self.stop_reason = (
                "interrupt" if self._is_interrupted else "time" if is_late else "tokens"
            )
            while 0 < len(self.history) < iterations and (top := self.strategy.revisit(self.root)):
                yield from self._visit(Rollout(top, top, top.q))
        if not self.history:
            with suppress(BudgetSpent):
                yield from self._conclude()
        self.root.drop_unvisited()
        return self.solution()

    def stop(self) -> None:
        """Have `run` end as it would at its time limit."""
        self.meter.deadline, self._is_interrupted = -math.inf, True

    def watch(self, on_text: Callable[[str], None]) -> None:
        """Show the whole text of the first solution each time that it grows or is repaired."""
        first = (self.root.routes or [self.root])[0].state
        followed: list[tuple[State, int | None]] = []

        def watcher(state: State, draw: int | None, text: str) -> None:
            last, its_draw = followed[0] if followed else (first, draw)
            if draw == its_draw and state.startswith(last):
                followed[:] = [(state, draw)]
                on_text(state.solution + text)

        self.root.state.prompt.watchers.append(watcher)

    def solution(self) -> Solution:
        """The best answer so far."""
        best = self.history[-1].best.state if self.history else self.root.state
        counts = self._tally.counts
        shares = {each: n / counts.total() for each, n in counts.most_common() if each is not None}
        answer = self._tally.pooled(best) if self.is_vote else None
        return Solution(
            answer=best.answer,
            solution=best.solution.strip(),
            forced=best.is_forced,
            repairs=best.repairs,
            confidence=shares.pop(answer or "", 0.0) if self.is_vote else None,
            routes=tuple(sorted(filter(None, self._tally.routes[answer]))) if answer else (),
            stop_reason=self.stop_reason,
            alternatives=tuple(Alternative(*share) for share in shares.items()),
            independent_rollouts=counts.total(),
            iterations=len(self.history),
            generated_tokens=self.meter.generated_tokens,
            simulated=self.is_simulated,
            tree=self.root,
            history=tuple(self.history),
        )

    def _search(self, width: int, batch: Batch, begins_alone: bool) -> Task[None]:
        """Begin an iteration whenever one ends. Those that the end overtakes are dropped."""
        spent, has_found, borrowed = None, True, 0
        try:
            with Group() as group:
                while not self.stop_reason:
                    if has_found and not spent:
                        room = min(width, 1 + borrowed + batch.free, self._worth_opening())
                        count = 1 if begins_alone and not self.history else max(1, int(room))
                        group.add(self._iterate() for _ in range(count - len(group)))
                    batch.free += borrowed
                    borrowed = len(group) - 1
                    batch.free -= borrowed
                    ends = (yield from group.wait()).values()
                    for error in (end.value for end in ends if end.kind == "failed"):
                        if not isinstance(spent := error, BudgetSpent):
                            raise error
                    if has_found := any(end.value is True for end in ends):
                        self.stop_reason = self._reason_to_stop()
                    if not (self.stop_reason or group):
                        if spent:
                            raise spent
                        self.stop_reason = None if has_found else "exhausted"
        finally:
            batch.free += borrowed

    def _worth_opening(self) -> float:
        """How many iterations may be open at once."""
        # The first of each route may agree, and then no other is needed.
        untried = sum(not route.visits for route in self.root.routes)
        done, spent = len(self.history), self.meter.generated_tokens
        # Rollouts that share the last tokens would all be cut short.
        affordable = (self._max_tokens - spent) * done / spent if done and spent else math.inf
        return min(untried or math.inf, self.root.options.iterations - done, affordable)

    def _reason_to_stop(self) -> str | None:
        if self.strategy.is_over(self.root):
            is_rewarded = self.history[-1].best.q >= 1 or not self.root.is_exhausted
            return "agreement" if self.is_vote else "reward" if is_rewarded else "exhausted"
        return "iterations" if len(self.history) >= self.root.options.iterations else None

    def _iterate(self) -> Task[bool]:
        begun = next(self._begun)
        if rollout := (yield from iterate(self.root, self.policy, self.strategy)):
            yield from self._record(rollout, begun)
        return rollout is not None

    def _conclude(self) -> Task[None]:
        """Force an answer from the longest path, unscored, when no rollout could finish."""
        self.meter.max_tokens, self.meter.deadline = self._max_tokens, math.inf
        for each in list(self.root.descendants()):
            for step in each.unfinished:
                each.child_for(step)
        origins = self.root.routes or [self.root]
        nodes = (node for origin in origins for node in origin.descendants())
        node = max(nodes, key=lambda node: len(node.state.solution))
        if not node.is_terminal:
            node = node.child_for((yield from result_of(self.policy.conclude(node.state))))
        yield from self._visit(Rollout(self.root, node, 0.0))

    def _visit(self, rollout: Rollout) -> Task[None]:
        backpropagate(rollout.leaf, rollout.reward)
        self.strategy.observe(rollout)
        yield from self._record(rollout, next(self._begun))

    def _record(self, rollout: Rollout, begun: int) -> Task[None]:
        self.meter.max_tokens = self._max_tokens
        if self.is_vote:
            self._tally.add(rollout)
        best = self.strategy.best(self.root)
        self.history.append(Iteration(rollout, best, self.meter.generated_tokens, begun=begun))
        self.history[-1] = self.history[-1]._replace(unsure=self.solution().unsure)
        yield from report(self.solution())


def root_of(problem: str, policy: Policy, options: SearchOptions) -> MCTSNode:
    root = MCTSNode(policy.start(problem), options=options)
    for start in policy.routes(root.state):
        root.add_route(start)
    return root


def run_mcts(
    root_state: State,
    num_iterations: int = 100,
    *,
    policy: Policy,
    reward: Reward | None = None,
    strategy: Strategy | None = None,
    c: float = 1.4,
    max_children: int = 5,
    early_stop: bool = True,
) -> MCTSNode:
    """Search from `root_state`, which `policy.start(problem)` gives, and return the tree's root.

    Give a `reward`, which scores a finished state from 0 to 1, or a `strategy` of your own.
    Under a reward the answer is `root.most_visited_leaf().state.answer`.
    """
    if not isinstance(root_state, State):
        raise WrongType("root_state must come from policy.start(problem)")
    if strategy is None and callable(reward):
        strategy = Uct(reward)
    elif strategy is None or reward is not None:
        raise WrongType("run_mcts takes either a function as reward, or a strategy")
    options = SearchOptions(
        iterations=num_iterations, c=c, max_children=max_children, early_stop=early_stop
    )
    search = Search(MCTSNode(root_state, options=options), policy, strategy)
    return complete(search.run(), getattr(policy, "engine", None)).tree
