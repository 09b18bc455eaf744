"""Search without a reference answer: rollouts vote, and the tree decides where to sample next."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from mcts_cpu.core.driver import Task
from mcts_cpu.core.state import Policy, State
from mcts_cpu.search.loop import Search
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.options import SearchOptions
from mcts_cpu.search.phases import Rollout, uct_search

SAFE_CHANCE = 0.95

_FIRST_DRAWS = 4
"""The tree branches only after this many independent rollouts, which settle an easy problem."""


@dataclass(frozen=True, kw_only=True)
class VoteDesign:
    root_share: float
    """The share of rollouts that start afresh from the root. Only they are independent."""
    starts_greedy: bool
    weigh: Callable[[State], float]
    """How much a solution's vote counts."""
    safe_chance: float = SAFE_CHANCE


def lead_chance(leader: int, runner_up: int) -> float:
    """The chance that the leader is truly the likelier of two answers, under a flat prior."""
    tosses = leader + runner_up + 1
    return sum(math.comb(tosses, heads) for heads in range(leader + 1)) / 2**tosses


def is_safe(tally: Mapping[str | None, int], leader: str | None, chance: float) -> bool:
    rivals = (count for answer, count in tally.items() if answer not in (leader, None))
    return (
        leader is not None and lead_chance(tally.get(leader, 0), max(rivals, default=0)) >= chance
    )


class _VoteNode(MCTSNode):
    """Under a vote a repeated step is a sample like any other, and a revisit tells nothing."""

    root_share = 1.0

    def has_room(self) -> bool:
        return self.parent is None or super().has_room()

    def is_closed(self) -> bool:
        return self.is_exhausted

    def is_fully_expanded(self) -> bool:
        if self.parent is not None:
            return super().is_fully_expanded()
        rollouts = self.visits + self.open_visits
        is_due = rollouts < _FIRST_DRAWS or self.draws <= self.root_share * rollouts
        return not is_due and not all(child.is_closed() for child in self.children)


class VoteSearch(Search):
    """A node's vote is the mean of its children's, weighted by how often each was sampled.

    Visits play no part in it. UCB1 returns to what already agrees, so counting visits would let
    the early leader vote for itself.
    """

    def __init__(
        self, state: State, policy: Policy, options: SearchOptions, design: VoteDesign
    ) -> None:
        root = _VoteNode(state, options=options)
        root.root_share = design.root_share
        super().__init__(root, policy, self._agreement)
        self._design = design
        self._votes: dict[MCTSNode, dict[str, float]] = {}
        self._spokesman: dict[str, MCTSNode] = {}
        """The weightiest solution for each answer."""

    def best(self) -> MCTSNode:
        leader = self._leader()
        return super().best() if leader is None else self._spokesman[leader]

    def is_settled(self) -> bool:
        return is_safe(self.tally(), self._leader(), self._design.safe_chance)

    def _leader(self) -> str | None:
        votes = self._votes.get(self.root, {})
        # Rounding lets a tie go to the answer that was found first.
        return max(self._spokesman, key=lambda answer: round(votes[answer], 12), default=None)

    def _cycle(self) -> Task[Rollout | None]:
        greedy = self._design.starts_greedy
        return uct_search(self.root, self._policy, self._reward, sampled=True, starts_greedy=greedy)

    def _revisit_best(self, iterations: int) -> None:
        """A revisit would be a second vote."""

    def _agreement(self, state: State) -> float:
        """The reward: the share of the vote so far that this solution's answer holds."""
        votes, answer = self._votes.get(self.root), self.pooled_answer(state)
        if answer is None:
            return 0.0
        return votes.get(answer, 0.0) / sum(votes.values()) if votes else 1.0

    def _record(self, rollout: Rollout) -> None:
        leaf, answer = rollout.leaf, self.pooled_answer(rollout.leaf.state)
        self._votes[leaf] = {}
        if answer is not None:
            self._votes[leaf][answer] = weight = self._design.weigh(leaf.state)
            if weight > self._votes[self._spokesman.setdefault(answer, leaf)][answer]:
                self._spokesman[answer] = leaf
        for node in list(leaf.lineage())[1:]:
            self._votes[node] = self._mean_vote(node.children)
        super()._record(rollout)

    def _mean_vote(self, children: Iterable[MCTSNode]) -> dict[str, float]:
        voters = [child for child in children if child in self._votes]
        samples = sum(child.multiplicity for child in voters)
        mean: dict[str, float] = defaultdict(float)
        for child in voters:
            for answer, vote in self._votes[child].items():
                mean[answer] += vote * child.multiplicity / samples
        return mean
