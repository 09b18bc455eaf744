"""What a search leaves to its strategy: where to go, what to answer, and when to stop."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from mcts_cpu.core.driver import Task
from mcts_cpu.core.state import State
from mcts_cpu.errors import InputError
from mcts_cpu.search.moves import Move, Rollout
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.solution import Support
from mcts_cpu.search.tally import Tally

Reward = Callable[[State], float | Task[float]]
"""Scores a finished solution from 0 to 1."""


def as_reward(value: float) -> float:
    with suppress(TypeError, ValueError):
        if 0 <= float(value) <= 1:
            return float(value)
    raise InputError(f"a reward must be from 0 to 1, not {value!r}")


class Strategy(ABC):
    """Steers the search of one tree. A subclass need only define `select` and `score`."""

    @cached_property
    def tally(self) -> Tally:
        """The one count of the rollouts' answers."""
        return Tally()

    @abstractmethod
    def select(self, root: MCTSNode) -> Move | None:
        """The next rollout, or None if there is none to make."""

    @abstractmethod
    def score(self, state: State) -> float | Task[float]:
        """What a finished solution counts for, from 0 to 1."""

    def observe(self, rollout: Rollout) -> None:
        """Take note of a rollout, once its reward is in the tree."""
        self.tally.add(rollout)

    def best(self, root: MCTSNode) -> MCTSNode:
        """The end of the solution that leads."""
        return root.most_visited_leaf()

    def support(self, root: MCTSNode, best: MCTSNode) -> Support:
        """How far the best solution can be trusted."""
        return self.tally.support(best.state)

    def reason_to_stop(self, root: MCTSNode) -> str | None:
        """Why to stop before the iterations run out, if there is a reason."""
        return None

    def first_routes(self, root: MCTSNode) -> list[MCTSNode]:
        """The routes that are each tried once, before any is tried again."""
        return root.routes

    def rollouts_needed(self, root: MCTSNode) -> int:
        """How many more rollouts must end before it can stop. They may be written together."""
        return 1

    def revisit(self, root: MCTSNode) -> MCTSNode | None:
        """A finished solution to give one more visit, once no more tokens may be spent."""
        return None
