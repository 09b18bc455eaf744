"""What a search returns."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.strategy import Rollout

_FEWEST_SURE_VOTES = 3


class Alternative(NamedTuple):
    answer: str
    share: float
    """Of the independent rollouts."""


class Iteration(NamedTuple):
    rollout: Rollout
    best: MCTSNode
    """The solution that would be given if the search ended here."""
    generated_tokens: int
    """Spent so far."""


@dataclass(frozen=True, kw_only=True)
class Solution:
    """The answer that a search gives, the evidence for it, and its cost."""

    answer: str | None
    """The content of the final box, or None if no rollout reached one."""
    solution: str
    """The worked steps that end in the answer."""
    forced: bool
    """Whether the model had to be made to answer before it had finished."""
    confidence: float | None
    """The share of the independent rollouts that agree. None in an answer-guided search."""
    alternatives: tuple[Alternative, ...]
    """The runners-up, best first."""
    independent_rollouts: int
    """How many rollouts the shares are taken over."""
    iterations: int
    generated_tokens: int
    simulated: bool
    """Whether this came from the stub, and so says nothing about the problem."""
    tree: MCTSNode = field(repr=False, compare=False)
    repairs: tuple[str, ...] = ()
    """The false arithmetic that was replaced in the solution as the model wrote it."""
    history: tuple[Iteration, ...] = field(default=(), repr=False, compare=False)

    @property
    def rollouts(self) -> int:
        """The iterations that wrote a solution. The others visited one again."""
        return sum(not each.rollout.is_revisit for each in self.history)

    @property
    def unsure(self) -> bool:
        """Whether fewer than three independent rollouts, or no more than half, agree."""
        if self.confidence is None:
            return self.tree.most_visited_leaf().q < 1
        votes = round(self.confidence * self.independent_rollouts)
        return votes < _FEWEST_SURE_VOTES or self.confidence <= 0.5
