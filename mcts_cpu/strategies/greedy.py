"""A baseline: the greedy solution. The settings hold it to one iteration."""

from mcts_cpu.search.strategy import Reward, Strategy
from mcts_cpu.search.vote import Vote


def make(_reward: Reward | None) -> Strategy:
    return Vote()
