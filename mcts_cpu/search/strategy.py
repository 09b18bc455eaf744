"""What a search leaves to its strategy, and the strategy of plain UCT."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

from mcts_cpu.core.driver import Task
from mcts_cpu.core.state import State
from mcts_cpu.errors import InputError
from mcts_cpu.search.node import MCTSNode, select

Reward = Callable[[State], float | Task[float]]
"""Scores a finished solution from 0 to 1."""


def as_reward(value: float) -> float:
    with suppress(TypeError, ValueError):
        if 0 <= float(value) <= 1:
            return float(value)
    raise InputError(f"a reward must be from 0 to 1, not {value!r}")


class Move(NamedTuple):
    """Where a rollout begins, and how it is written."""

    start: MCTSNode
    expands: bool = False
    """Sample its first step until that is one which `start` lacks."""
    sampled: bool = False
    """Sample its other steps, rather than take the greedy ones."""


class Rollout(NamedTuple):
    start: MCTSNode
    leaf: MCTSNode
    reward: float
    is_greedy: bool = False

    @property
    def is_revisit(self) -> bool:
        """Whether a finished solution was only visited again, and nothing written."""
        return self.start is self.leaf


class Strategy(Protocol):
    """Steers the search of one tree. A subclass need only define `select` and `score`."""

    def select(self, root: MCTSNode) -> Move | None:
        """The next rollout, or None if there is none to make."""

    def score(self, state: State) -> float | Task[float]:
        """What a finished solution counts for, from 0 to 1."""

    def observe(self, rollout: Rollout) -> None:
        """Is told each rollout, once its reward is in the tree."""

    def best(self, root: MCTSNode) -> MCTSNode:
        """The end of the solution that leads."""
        return root.most_visited_leaf()

    def is_over(self, root: MCTSNode) -> bool:
        """Whether to stop before the iterations run out."""
        return False

    def revisit(self, root: MCTSNode) -> MCTSNode | None:
        """A finished solution to give one more visit, once no more tokens may be spent."""
        return None


class Uct(Strategy):
    """Follows UCB1 under a reward, and answers with the most-visited path."""

    def __init__(self, reward: Reward, *, sampled: bool = False, starts_greedy: bool = True):
        self._reward = reward
        self._sampled = sampled
        self._starts_greedy = starts_greedy
        self._leaves: list[MCTSNode] = []

    def select(self, root: MCTSNode) -> Move | None:
        start = select(root, root.options.c)
        if root.is_closed() or start.is_fully_expanded() and not start.is_terminal:
            return None  # All is tried, or iterations in flight are writing what is not.
        if self._starts_greedy and start.is_origin and not (start.visits or start.open_visits):
            return Move(start)
        expands = not (self._sampled or start.is_terminal)
        return Move(start, expands, self._sampled or root.options.sampled_rollouts)

    def score(self, state: State) -> float | Task[float]:
        return self._reward(state)

    def observe(self, rollout: Rollout) -> None:
        self._leaves.append(rollout.leaf)

    def is_over(self, root: MCTSNode) -> bool:
        if root.is_exhausted:
            # Revisits cost no tokens, and still have to carry the best solution to the top.
            return self.revisit(root) is None
        return root.options.early_stop and self.best(root).q >= 1

    def revisit(self, root: MCTSNode) -> MCTSNode | None:
        top = max(self._leaves, key=lambda leaf: leaf.q)
        return top if self.best(root).q < top.q else None
