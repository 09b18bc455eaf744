"""A baseline: independent samples, of which the best scored is the answer."""

import math

from mcts_cpu.core.driver import Task
from mcts_cpu.core.state import State
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.strategy import Move, Reward, Rollout, Strategy


def likelihood(state: State) -> float:
    """The geometric mean of the tokens' probabilities. A guess scores nothing."""
    tokens = sum(step.written for step in state.steps)
    if state.answer is None or state.is_forced or not tokens:
        return 0.0
    return math.exp(sum(step.logprob for step in state.steps) / tokens)


class BestOfN(Strategy):
    def __init__(self, reward: Reward) -> None:
        self._reward = reward
        self._leaves: list[MCTSNode] = []

    def select(self, root: MCTSNode) -> Move:
        return Move(root, sampled=True)

    def score(self, state: State) -> float | Task[float]:
        return self._reward(state)

    def observe(self, rollout: Rollout) -> None:
        self._leaves.append(rollout.leaf)

    def best(self, root: MCTSNode) -> MCTSNode:
        return max(self._leaves, key=lambda leaf: leaf.q)

    def is_over(self, root: MCTSNode) -> bool:
        return root.options.early_stop and self.best(root).q >= 1


def make(reward: Reward | None) -> Strategy:
    return BestOfN(reward or likelihood)
