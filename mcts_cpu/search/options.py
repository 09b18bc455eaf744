"""How a tree grows."""

from dataclasses import dataclass

from mcts_cpu.limits import require_number


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    c: float = 1.4
    """UCB1's weight on exploration."""
    max_children: int = 5
    widening: bool = True
    """Hold a node to about the square root of its visits in children, so that late steps are
    retried before every early one has been."""
    sampled_rollouts: bool = False
    """Sample all the steps of a rollout, not only its first. A vote always does."""
    early_stop: bool = True
    """End once the answer is verified or, under a vote, statistically safe."""

    def __post_init__(self) -> None:
        require_number("c", self.c, at_least=0)
        require_number("max-children", self.max_children, whole=True, at_least=1)
