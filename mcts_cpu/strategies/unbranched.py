"""The blind search without its branches and forks, to measure what those add."""

from mcts_cpu.search.branching import BranchingVote
from mcts_cpu.search.moves import Move, Rollout
from mcts_cpu.search.node import MCTSNode
from mcts_cpu.search.strategy import Reward, Strategy
from mcts_cpu.strategies import Traits

TRAITS = Traits(takes_reward=False, thinks_in_disputes=True)


class Unbranched(BranchingVote):
    def select(self, root: MCTSNode) -> Move | None:
        move = super().select(root)
        return move and move._replace(forks_at=None)

    def observe(self, rollout: Rollout) -> None:
        self.tally.add(rollout)


def make(_reward: Reward | None) -> Strategy:
    return Unbranched()
