"""The search loop: cycles of the four phases, within limits on iterations, tokens and time."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field

from mcts_cpu.core.driver import Task, complete, gather, report, result_of
from mcts_cpu.core.requests import BudgetSpent
from mcts_cpu.core.state import Policy, State
from mcts_cpu.errors import WrongType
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
    is_blind: bool = False
    """Whether agreement among the rollouts is evidence, and so is counted."""
    is_simulated: bool = False
    history: list[Iteration] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.meter = self.root.state.prompt.meter
        self._max_tokens = self.root.options.max_tokens or math.inf
        self._tally = Tally()

    def run(self, *, width: int = 1, time_limit: float | None = None) -> Task[Solution]:
        """Search with `width` iterations open at a time, reporting a `Solution` after each."""
        meter, iterations = self.meter, self.root.options.iterations
        meter.max_tokens = max(0, self._max_tokens - _RESCUE_TOKENS)
        meter.deadline = min(meter.deadline, time.monotonic() + (time_limit or math.inf))
        # Under a limit, one finished solution is worth more than several begun.
        count = 1 if time_limit or self.root.options.max_tokens else min(width, iterations)
        try:
            while count and any((yield from gather(self._iterate() for _ in range(count)))):
                left = 0 if self.strategy.is_over(self.root) else iterations - len(self.history)
                count = min(width, left)
        except BudgetSpent:
            while 0 < len(self.history) < iterations and (top := self.strategy.revisit(self.root)):
                yield from self._visit(Rollout(top, top, top.q))
        if not self.history:
            with suppress(BudgetSpent):
                yield from self._conclude()
        self.root.drop_unvisited()
        return self.solution()

    def stop(self) -> None:
        """Have `run` end as it would at its time limit."""
        self.meter.deadline = -math.inf

    def solution(self) -> Solution:
        """The best answer so far."""
        best = self.history[-1].best.state if self.history else self.root.state
        counts = self._tally.counts
        shares = {each: n / counts.total() for each, n in counts.most_common() if each is not None}
        return Solution(
            answer=best.answer,
            solution=best.solution.strip(),
            forced=best.is_forced,
            repairs=best.repairs,
            confidence=shares.pop(self._tally.pooled(best) or "", 0.0) if self.is_blind else None,
            alternatives=tuple(Alternative(*share) for share in shares.items()),
            independent_rollouts=counts.total(),
            iterations=len(self.history),
            generated_tokens=self.meter.generated_tokens,
            simulated=self.is_simulated,
            tree=self.root,
            history=tuple(self.history),
        )

    def _iterate(self) -> Task[bool]:
        if rollout := (yield from iterate(self.root, self.policy, self.strategy)):
            yield from self._record(rollout)
        return rollout is not None

    def _conclude(self) -> Task[None]:
        """Force an answer from the longest path, unscored, when no rollout could finish."""
        self.meter.max_tokens, self.meter.deadline = self._max_tokens, math.inf
        node = max(self.root.descendants(), key=lambda node: len(node.state))
        if not node.is_terminal:
            node = node.child_for((yield from result_of(self.policy.conclude(node.state))))
        yield from self._visit(Rollout(self.root, node, 0.0))

    def _visit(self, rollout: Rollout) -> Task[None]:
        backpropagate(rollout.leaf, rollout.reward)
        self.strategy.observe(rollout)
        yield from self._record(rollout)

    def _record(self, rollout: Rollout) -> Task[None]:
        self.meter.max_tokens = self._max_tokens
        if self.is_blind:
            self._tally.add(rollout)
        best = self.strategy.best(self.root)
        self.history.append(Iteration(rollout, best, self.meter.generated_tokens))
        yield from report(self.solution())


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
