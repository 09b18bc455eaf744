"""The tree search: UCT under a reward, and else a vote that branches and weighs solutions."""

from mcts_cpu.check.vote import CheckedVote
from mcts_cpu.search.step_reward import BoundedUct, StepReward
from mcts_cpu.search.strategy import Reward, Strategy, Uct


def make(reward: Reward | None) -> Strategy:
    if isinstance(reward, StepReward):
        return BoundedUct(reward)
    return Uct(reward) if reward else CheckedVote()
